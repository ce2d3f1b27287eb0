"""The wheel in a new environment, and the tarball in a root that has glibc 2.28 and none of Sonde's libraries."""
import os
import shutil
from pathlib import Path

import pytest

from support.archives import zipped
from support.cli import ROOT
from support.machine import require_namespaces, turn_to_record
from support.peers import location
from support.programs import output_of
from support.training_run import two_steps


@pytest.fixture
def program(tmp_path):
    output_of("gcc", "-O0", "-g", "-o", tmp_path / "numbers", ROOT / "examples/numbers.c")
    return tmp_path / "numbers"


def test_the_wheel_gives_the_command_and_the_module(package, program, tmp_path, real_perf):
    output_of(location("NOTEBOOK_PYTHON"), "-m", "venv", "--system-site-packages", tmp_path / "new")
    output_of(tmp_path / "new/bin/pip", "install", "--no-index", *Path(package).parent.glob("*.whl"))
    with turn_to_record():
        output_of(tmp_path / "new/bin/sonde", "record", "-o", "run", "--", program, cwd=tmp_path)
    script = "import sonde; print(sonde.__file__, sonde.open('run').report('hot').to_pandas()['name'].tolist())"
    said = output_of(tmp_path / "new/bin/python", "-c", script, cwd=tmp_path)
    assert said.startswith(str(tmp_path / "new")) and "sift_down" in said
    show = ["sh", "-c", "env; grep SigIgn /proc/$$/status"]
    plain, recorded = (output_of(*before, *show, cwd=tmp_path, env={"PATH": "/usr/bin", "HOME": str(tmp_path)})
                       for before in ([], [tmp_path / "new/bin/sonde", "record", "--call-graph=none", "--"]))
    assert sorted(recorded.splitlines()) == sorted(plain.splitlines())


def test_the_tarball_needs_only_an_old_glibc(package, program, tmp_path, real_perf):
    require_namespaces()
    root = tmp_path / "root"
    sysroot, = Path(location("NOTEBOOK_PYTHON")).parents[2].glob("sysroot_*-2.28/*-conda-linux-gnu/sysroot")
    shutil.copytree(sysroot / "lib64", root / "lib64", symlinks=True,
                    ignore=shutil.ignore_patterns("*.a", "gconv", "locale"))
    (root / "lib").symlink_to("lib64")
    (root / "tmp").mkdir()
    (root / "tmp/trace.json").write_text(two_steps(), encoding="utf-16")
    output_of("tar", "-xf", *Path(package).parent.glob("*.tar.gz"), "-C", root, "--strip-components=1")
    with turn_to_record():
        output_of(root / "bin/sonde", "record", "-o", root / "tmp/run", "--", program)
    output_of("chown", "-R", "65534:65534", root / "tmp")
    (root / "proc").mkdir()

    def inside(*words):
        enter = 'mount -t proc proc "$0/proc" && exec chroot --userspec=65534:65534 "$0" /bin/sonde "$@"'
        return output_of("unshare", "--mount", "sh", "-c", enter, root, *words, env={"PATH": os.environ["PATH"]})
    assert "sift_down" in inside("report", "/tmp/run") and "gemm" in inside("report", "/tmp/trace.json")
    assert inside("query", "--format=csv", "SELECT count(*) AS n FROM work", "/tmp/trace.json").split() == ["n", "6"]
    (root / "tmp/trace.zip").write_bytes(zipped({"trace.json": two_steps().encode()}))
    assert "gemm" in inside("report", "/tmp/trace.zip")
    inside("convert", "/tmp/run", "-o", "/tmp/run.html")
    assert (root / "tmp/run.html").read_text().rstrip().endswith("</html>")
    assert list(root.glob("share/doc/sonde/licences/elfutils-*/*"))
