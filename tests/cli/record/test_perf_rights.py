"""What Sonde says when the kernel refuses a recording, or stops following a privileged program."""
import errno
import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from support.cli import PROGRAM
from support.machine import require_perf, turn_to_record
from support.perf_data import MAPPINGS, SAMPLE_ID_ALL, Event, with_app
from support.programs import compile_program

NOBODY = 65534
AS_USER = ["setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"]
AS_CONTAINED_ROOT = ["setpriv", "--bounding-set=-all"]


@pytest.fixture(scope="module")
def programs(real_perf):
    """A folder that only root and the test's user can enter, which the test's own folders do not allow."""
    if os.getuid() != 0:
        pytest.skip("becoming another user needs root")
    with tempfile.TemporaryDirectory(dir="/var/tmp") as name:
        folder = Path(name)
        os.chown(folder, 0, NOBODY)
        folder.chmod(0o750)
        shutil.copy(PROGRAM, folder / "sonde")
        compile_program("refuse_perf.c", folder / "refuse_perf")
        compile_program("spin.c", folder / "plain")
        for program, mode in ("setuid", 0o4755), ("setgid", 0o2755), ("unreadable", 0o711):
            Path(shutil.copy(folder / "plain", folder / program)).chmod(mode)
        yield folder


@pytest.fixture
def run(programs):
    """Runs words in a new folder that anyone may write to, with those programs on the path."""
    folder = Path(tempfile.mkdtemp(dir=programs))
    folder.chmod(0o777)
    settings = {**os.environ, "PATH": f"{programs}:{os.environ['PATH']}",
                **dict.fromkeys(["HOME", "XDG_STATE_HOME", "SONDE_RUN_ROOT"], str(folder))}

    def run_words(*words, status=0):
        result = subprocess.run(list(map(str, words)), cwd=folder, env=settings, capture_output=True, text=True,
                                stdin=subprocess.DEVNULL, timeout=120)
        assert result.returncode == status, result.stderr
        return result

    return run_words


def notes_of(run, path):
    rows = json.loads(run("sonde", "report", "-r", "notes", "--format", "json", path).stdout)["reports"]["notes"]
    return {row["code"]: row for row in rows}


@pytest.mark.parametrize("command, names, count", [
    (["setuid", "1000"], "setuid", 1),
    (["sh", "-c", "setuid 9; plain 9; sh -c 'setgid 9; unreadable 9; setuid 9'"], "setuid, setgid, unreadable", 4)])
def test_a_privileged_program_is_named(run, command, names, count):
    with turn_to_record():
        assert f"the time in {names} and" in run(*AS_USER, "sonde", "record", "-q", "-o", "run", *command).stderr
    note = notes_of(run, "run")["privileged_exec"]
    assert (note["severity"], note["count"]) == ("warning", count) and "--all-cpus" in note["message"]


def test_it_is_named_in_a_recording_by_perf_itself(run):
    with turn_to_record():
        run(*AS_USER, "perf", "record", "-N", "--no-bpf-event", "-e", "cpu-clock", "-o", "perf.data",
            "sh", "-c", "setuid 9; plain 50")  # a file with no sample is refused
    assert "the time in setuid and" in notes_of(run, "perf.data")["privileged_exec"]["message"]


@pytest.mark.parametrize("words", [
    [*AS_USER, "sonde", "record", "-o", "run", "sh", "-c", "for _ in $(seq 200); do env true; done; plain 50"],
    ["sonde", "record", "-o", "run", "setuid", "50"],
    ["sonde", "record", "-o", "run", "--all-cpus", *AS_USER, "setuid", "200"]], ids=["short", "root", "all-cpus"])
def test_no_warning_when_nothing_is_missing(run, words):
    require_perf("--all-cpus")
    with turn_to_record():
        run(*words)
    assert "privileged_exec" not in notes_of(run, "run")
    assert "leaf" in run("sonde", "report", "-r", "hot", "--top", "0", "run").stdout


@pytest.mark.parametrize("flags, lost, exit_after, warned", [
    (MAPPINGS, 0, 5_000_000, True), (MAPPINGS, 3, 10_000, True), (MAPPINGS, 3, 5_000_000, False),
    (0, 0, 10_000, False)])
def test_mappings_that_were_lost_or_never_asked_for_prove_nothing(sonde, flags, lost, exit_after, warned):
    data = with_app(Event(flags=SAMPLE_ID_ALL | flags))
    data.sample(0x1010)
    data.exit(7, 1000 + exit_after)  # another processor's records can come first
    data.comm(7, "sudo", is_exec=True, time=1000)
    data.lost(lost, 2000)
    assert ("privileged_exec" in sonde.notes(sonde.write("perf.data", data.file()))) == warned


@pytest.mark.parametrize("code", [errno.EPERM, errno.EACCES], ids=errno.errorcode.get)
@pytest.mark.parametrize("who, fix", [([], "seccomp"), (AS_CONTAINED_ROOT, "--cap-add PERFMON"), (AS_USER, "as root")],
                         ids=["root", "contained-root", "user"])
def test_the_fix_for_a_refusal_suits_the_user(run, who, fix, code):
    refused = [*who, "refuse_perf", code, "sonde"]
    recording = run(*refused, "record", "true", status=125).stderr
    assert "does not allow this recording" in recording
    assert code == errno.EACCES or "sysctl" not in recording
    for said in recording, run(*refused, "doctor").stdout.partition("perf is not allowed to count them")[2]:
        assert fix in said and ("as root" in said) == (who == AS_USER)


@pytest.mark.parametrize("complaint, fix", [
    ("The instructions event is not supported.", "perf list"),
    ("Invalid event (msr/tsc/) in per-thread mode, enable system wide with '-a'.", "--all-cpus"),
    ("The sys_perf_event_open() syscall failed for event (cycles): Function not implemented", "CONFIG_PERF_EVENTS")])
def test_the_reason_is_picked_out_of_what_perf_7_says(sonde, complaint, fix):
    sonde.write("said", "perf_event_open(..., 0) failed unexpectedly with error 38 (Function not implemented)\n"
                        "Error:\nFailure to open event 'x' on PMU 'cpu' which will be removed.\n"
                        f"{complaint}\nError:\nFailure to open any events for recording.\n")
    sonde.write("bin/perf", '#!/bin/sh\n[ "$1" = record ] || exec echo perf version 7.2\n'
                            f"cat {sonde.folder}/said >&2; exit 255\n").chmod(0o755)
    settings = {**os.environ, "PATH": f"{sonde.folder}/bin:{os.environ['PATH']}"}
    message = sonde.run("record", "true", env=settings, status=125).stderr
    assert f"perf failed: {complaint}\n" in message and fix in message


def test_an_ordinary_user_gets_whole_stacks_and_the_times_of_waits(run):
    run(*AS_USER, "sonde", "record", "-o", "run", "--", "sh", "-c", "plain 300; sleep 0.3")
    tables = json.loads(run("sonde", "report", "-r", "hot,waits", "--format", "json", "run").stdout)["reports"]
    assert {row["name"]: row["total_share"] for row in tables["hot"]}["main"] > 0.9
    assert sum(row["total_ns"] for row in tables["waits"]) > 3e8
    is_restricted = int(Path("/proc/sys/kernel/perf_event_paranoid").read_text()) >= 2
    assert ("perf_event_paranoid=1" in run("sonde", "report", "-r", "waits", "run").stdout) == is_restricted
