"""Sonde as its users get it: from the package, and from a clone. The checkout is out of sight while it runs."""
import json
import os
import re
import shutil

import pytest

from support.cli import ROOT
from support.machine import require_namespaces
from support.programs import compile_program, output_of

# What is written to the system's folders goes to layers, which the next command sees again.
ENTER = """
layers=$1 checkout=$2 && shift 2
for folder in /etc /usr /var/cache /var/lib/dpkg /var/log; do
  mkdir -p "$layers$folder/upper" "$layers$folder/work"
  mount -t overlay overlay -o "lowerdir=$folder,upperdir=$layers$folder/upper,workdir=$layers$folder/work" $folder
done
mount -t tmpfs tmpfs "$checkout"
exec "$@"
"""


class System:
    """This machine, as it would be after an installation under `prefix`."""

    def __init__(self, folder, prefix):
        require_namespaces()
        self.folder, self.prefix = folder, prefix

    def run(self, *command, cwd=None):
        environment = {"PATH": "/usr/local/bin:/usr/sbin:/usr/bin", "HOME": str(self.folder)}
        return output_of("unshare", "--mount", "sh", "-ec", ENTER, "sh", self.folder / "layers", ROOT, *command,
                         cwd=cwd or self.folder, env=environment)

    def slices(self, path):
        output = self.run("sonde", "report", "-r", "slices", "--format", "json", path)
        return {row["name"]: row["count"] for row in json.loads(output)["reports"]["slices"]}


@pytest.fixture(scope="module")
def from_package(tmp_path_factory, package):
    system = System(tmp_path_factory.mktemp("from-package"), "/usr")
    system.run("dpkg", "--install", package)
    return system


@pytest.fixture(scope="module")
def from_clone(tmp_path_factory):
    system = System(tmp_path_factory.mktemp("from-clone"), "/usr/local")
    clone = system.folder / "clone"
    output_of("git", "clone", "--depth=1", ROOT.as_uri(), clone)
    system.run(clone / "scripts/build", "-DCMAKE_BUILD_TYPE=None")
    system.run("cmake", "--install", clone / "build")
    system.run("ldconfig")
    shutil.rmtree(clone)
    return system


@pytest.fixture(params=["from_package", "from_clone"])
def system(request):
    system = request.getfixturevalue(request.param)
    assert system.run("sh", "-c", "command -v sonde") == f"{system.prefix}/bin/sonde\n"
    return system


@pytest.fixture(scope="module")
def plugin(tmp_path_factory):
    return compile_program("pjrt_plugin.c", tmp_path_factory.mktemp("plugin") / "libplugin.so", "-shared", "-fPIC")


@pytest.fixture(scope="module")
def host(plugin):
    return compile_program("pjrt_host.c", plugin.with_name("host"), "-Wl,-rpath,$ORIGIN", "-rdynamic")


def test_the_main_job(system, tmp_path, real_perf):
    output_of("gcc", "-O0", "-g", "-o", tmp_path / "numbers", ROOT / "examples/numbers.c")
    system.run("sonde", "record", "-o", "run", "--", "./numbers", cwd=tmp_path)
    assert "sift_down" in system.run("sonde", "report", "run", cwd=tmp_path)
    system.run("sonde", "convert", "run", "-o", "run.html", cwd=tmp_path)
    page = (tmp_path / "run.html").read_text()
    assert page.lower().startswith("<!doctype html>") and page.rstrip().endswith("</html>")


def test_the_probe_is_preloaded(system, host, tmp_path):
    system.run("sonde", "record", "--with", "pjrt", "-o", tmp_path / "run", "--", host, "load", "work", "work")
    assert system.slices(tmp_path / "run") == {"work": 2}


def test_a_moved_installation_finds_its_probe(host, tmp_path):
    """The loader knows nothing of this folder, so only the program's own search can succeed."""
    output_of("cmake", "--install", ROOT / "build", "--prefix", tmp_path / "first")
    moved, system = (tmp_path / "first").rename(tmp_path / "moved"), System(tmp_path, None)
    system.run(moved / "bin/sonde", "record", "--with", "pjrt", "-o", "run", "--", host, "load", "work")
    assert "work" in system.run(moved / "bin/sonde", "report", "run")
    library = next(moved.rglob("libsonde-probe.so"))
    flags = output_of("pkg-config", "--cflags", "--libs", "sonde-probe",
                      env={**os.environ, "PKG_CONFIG_PATH": str(library.with_name("pkgconfig"))})
    system.run("gcc", moved / "share/doc/sonde/examples/probe/capture.c", *flags.split())


@pytest.mark.parametrize("recipe", [
    "cmake -G Ninja -S $0 -B . && cmake --build .",
    "cc $0/capture.c -o capture $(pkg-config --cflags --libs sonde-probe)",
    "g++ -Wall -Wextra -Werror -xc++ $0/capture.c -o capture $(pkg-config --cflags --libs sonde-probe)",
], ids=["cmake", "pkg-config", "c++"])
def test_the_example_builds_and_captures(system, plugin, tmp_path, recipe):
    system.run("sh", "-c", recipe, f"{system.prefix}/share/doc/sonde/examples/probe", cwd=tmp_path)
    system.run("./capture", plugin, "example.xplane.pb", "Work", cwd=tmp_path)
    assert system.slices(tmp_path / "example.xplane.pb") == {"work": 1}


def test_man_and_the_shells_find_their_files(system):
    assert "sonde record" in system.run("man", "sonde")
    script = ". /usr/share/bash-completion/bash_completion; _completion_loader sonde; complete -p sonde"
    assert "-F _sonde" in system.run("bash", "-c", script)
    assert system.run("zsh", "-fc", "autoload compinit; compinit -uD; echo $_comps[sonde]") == "_sonde\n"


def test_the_package_depends_on_each_library_that_it_loads(package, from_package):
    depends = {entry.split()[0] for entry in output_of("dpkg-deb", "--field", package, "Depends").split(",")}
    needed = re.findall(r"NEEDED.*\[(.*)\]", from_package.run("readelf", "-d", "/usr/bin/sonde"))
    assert "libisal.so.2" in needed
    for library in needed:
        owners = re.findall(r"^[^: ]+", output_of("dpkg-query", "--search", f"*/{library}"), re.MULTILINE)
        assert depends & set(owners), library


def test_the_packaged_program_is_hardened(from_package):
    described = from_package.run("readelf", "--wide", "--dynamic", "--dyn-syms", "--segments", "/usr/bin/sonde")
    for sign in "GNU_RELRO", "BIND_NOW", "__stack_chk_fail", "printf_chk":
        assert sign in described


def test_the_package_is_whole_and_leaves_nothing_behind(package, tmp_path):
    system = System(tmp_path, "/usr")
    system.run("dpkg", "--install", package)
    assert system.run("dpkg", "--verify", "sonde") == ""
    assert "libsonde-probe.so.1" in system.run("ldconfig", "--print-cache")
    system.run("dpkg", "--purge", "sonde")
    assert not list((tmp_path / "layers/usr").rglob("*sonde*"))
