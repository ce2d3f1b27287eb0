"""Recording other people's processes: the kernel is not asked for build ids, and still no name is wrong."""
import os
import struct
import subprocess

import pytest

from support.cli import PROGRAM
from support.machine import require_namespaces, require_perf, turn_to_record
from support.perf_data import BUILD_ID
from support.programs import build_id_of, compile_program, false_time, wrap_tool

EVERYTHING = ["record", "-q", "-o", "run", "--all-cpus", "-F", "500"]
ROTATIONS = pytest.mark.parametrize("rotate", [[], ["--rotate", "1s"]], ids=["whole", "rotated"])
# Each of these leaves another build at ./app.
REPLACEMENTS = {"renamed": "mv other app", "overwritten": "cat other >app", "with-old-time": "cp -p other app",
                "made-anew": "rm app && cp -p other app"}


@pytest.fixture(autouse=True)
def private_home(tmp_path, monkeypatch):
    require_perf("--all-cpus")
    monkeypatch.setenv("HOME", str(tmp_path))
    with turn_to_record(whole_machine=True):  # or it would see another test run's programs, by the same names
        yield
    assert not (tmp_path / ".debug").exists()


def build(sonde, name, *flags):
    """Its hottest function is NAME_leaf, at the same address in every build."""
    return compile_program("spin.c", sonde.folder / name, f"-Dleaf={name}_leaf", *flags)


def leaves_by_thread(sonde):
    stacks = (stack.split(";") for stack in sonde.folded("run"))
    return {(frames[0], frames[-1]) for frames in stacks if frames[-1] in ("app_leaf", "other_leaf")}


def attr_flags(path):
    data = path.read_bytes()
    entry_size, start, size = struct.unpack_from("QQQ", data, 16)
    return [struct.unpack_from("Q", data, at + 40)[0] for at in range(start, start + size, entry_size)]


@pytest.mark.parametrize("subject", [["--all-cpus"], ["--all-cpus", "--rotate", "1s"], ["--pid", os.getpid()]])
def test_the_kernel_is_not_asked_for_build_ids(sonde, subject):
    """Asking spoils other recordings of the same processes, though not on every kernel."""
    sonde.write(".perfconfig", "[record]\nbuild-id = mmap\n")
    sonde.run("record", "-o", "run", *subject, "true")
    flags = [flags for path in (sonde.folder / "run/local/perf").iterdir() for flags in attr_flags(path)]
    assert flags and not any(one & BUILD_ID for one in flags)


@ROTATIONS
@pytest.mark.parametrize("flags", [[], ["-Wl,--build-id=none"]], ids=["build-id", "none"])
def test_an_unchanged_binary_is_stored_with_no_remark(sonde, rotate, flags):
    app = build(sonde, "app", *flags)
    # The link is what a colleague's perf makes for its cache.
    sonde.run(*EVERYTHING, *rotate, "sh", "-c", f"./app {2500 if rotate else 200} && ln app cached")
    build_id = b"" if flags else build_id_of(app)
    app.unlink()
    notes = sonde.notes("run")
    assert "stored_unproven" not in notes and str(app) not in str(notes)
    assert ("app", "app_leaf") in leaves_by_thread(sonde)
    assert build_id.hex() in sonde.run("convert", "--format", "json", "-o", "-", "run").stdout


@ROTATIONS
@pytest.mark.parametrize("replace", REPLACEMENTS.values(), ids=REPLACEMENTS)
def test_a_binary_replaced_after_it_ran_lends_no_names(sonde, rotate, replace):
    app, _ = build(sonde, "app"), build(sonde, "other")
    result = sonde.run(*EVERYTHING, *rotate, "sh", "-c", f"./app 100 && {replace}")
    assert ("app", "other_leaf") not in leaves_by_thread(sonde)
    # A chunk may have ended just in time.
    assert ("app", "app_leaf") in leaves_by_thread(sonde) or "symbols_not_stored" in sonde.notes("run")
    assert rotate or "warning" in result.stderr and not (sonde.folder / f"run/local/symbols{app}").exists()


@pytest.mark.parametrize("flags", [[], ["-Wl,--build-id=none"]], ids=["build-id", "none"])
@pytest.mark.parametrize("stored_first", [False, True])
def test_two_builds_in_one_inode_are_told_apart(sonde, flags, stored_first):
    app, _ = build(sonde, "app", *flags), build(sonde, "other", *flags)
    # A link names the thread after itself, and the mapping after its target.
    (sonde.folder / "first").symlink_to(app)
    (sonde.folder / "second").symlink_to(app)
    wait = f"until [ -e 'run/local/symbols{app}' ]; do sleep 0.1; done" if stored_first else ":"
    sonde.run(*EVERYTHING, *(["--rotate", "1s"] if stored_first else []), "sh", "-c",
              f"./first 200; {wait}; cat other >app; ./second 200")
    app.unlink()
    found = {pair for pair in leaves_by_thread(sonde) if pair[0] in ("first", "second")}
    assert found == {("first", "app_leaf") if stored_first else ("second", "other_leaf")}, sonde.notes("run")
    assert "symbols_not_stored" in sonde.notes("run")


def test_a_program_run_as_soon_as_it_is_written_is_named_though_perf_waited_between_its_clocks(sonde):
    app, _ = build(sonde, "app"), build(sonde, "other")
    slow_clock = "export " + " ".join(map("=".join, false_time("-0.009").items()))
    sonde.run(*EVERYTHING, "sh", "-c", "cat other >app; ./app 200", env=wrap_tool(sonde, "perf", slow_clock))
    app.unlink()
    assert ("app", "other_leaf") in leaves_by_thread(sonde), sonde.notes("run")


def test_dwarf_stacks_unwind_through_files_known_by_inode(sonde):
    app = build(sonde, "app", "-fomit-frame-pointer")
    sonde.run("record", "-o", "run", "--all-cpus", "-F", "200", "--call-graph", "dwarf", app)
    app.unlink()
    assert any(";_start;" in stack and stack.endswith("app_leaf") for stack in sonde.folded("run"))


def test_a_removed_program_is_taken_from_its_pid(sonde):
    app = build(sonde, "app")
    with subprocess.Popen([app, "100000"]) as process:
        try:
            app.unlink()
            sonde.run("record", "-o", "run", "--pid", process.pid, "--duration", "300ms")
        finally:
            process.kill()
    assert ("app", "app_leaf") in leaves_by_thread(sonde)


@pytest.mark.parametrize("xino", ["on", "off"])
def test_a_binary_on_an_overlay(sonde, xino):
    require_namespaces()
    build(sonde, "app")
    script = ("mkdir lower top merged && mv app lower && mount -t tmpfs none top && mkdir top/upper top/work && "
              f"mount -t overlay -o lowerdir=lower,upperdir=top/upper,workdir=top/work,xino={xino} none merged && "
              'exec "$@" merged/app')
    subprocess.run(["unshare", "--mount", "sh", "-c", script, "sh", PROGRAM, *EVERYTHING], cwd=sonde.folder, check=True)
    assert ("app", "app_leaf") in leaves_by_thread(sonde)
