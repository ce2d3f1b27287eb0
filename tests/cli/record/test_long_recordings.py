"""--rotate, --on-chunk, --detach and several targets, with the real perf."""
import json
import os
import re
import shutil
import signal
import subprocess

import pytest

from support.cli import PROGRAM
from support.programs import wrap_tool
from support.waiting import wait_until

pytestmark = pytest.mark.usefixtures("real_perf")
BUSY = ["sh", "-c", "while :; do :; done"]


def chunks(sonde, folder="run/local/perf"):
    return sorted((sonde.folder / folder).glob("perf.data.*"))


def manifest(sonde):
    return json.loads((sonde.folder / "run/manifest.json").read_text())


def samples(sonde):
    return sum(row["samples"] for row in sonde.rows("info", "run"))


@pytest.fixture(autouse=True)
def run_root(tmp_path_factory, monkeypatch):
    root = tmp_path_factory.mktemp("root")
    monkeypatch.setenv("SONDE_RUN_ROOT", str(root))
    yield root
    assert not list(root.iterdir())


def test_a_capture_can_be_read_while_it_grows_and_each_chunk_is_handed_on(sonde):
    hook = 'cp "$1" "copies/$SONDE_TARGET-${SONDE_CHUNK##*/}"'
    (sonde.folder / "copies").mkdir()
    sonde.run("record", "--detach", "--rotate", "1s", "--on-chunk", hook, "-F", "500", "-o", "run", "--", *BUSY)
    try:
        wait_until(lambda: len(chunks(sonde)) >= 2, "two chunks")
        so_far = samples(sonde)
        assert so_far > 0 and "capture_unfinished" in sonde.notes("run")
    finally:
        summary = sonde.run("stop", "run").stdout
    assert "Samples by function" in summary and samples(sonde) >= so_far
    assert manifest(sonde)["status"] == "complete" and "capture_unfinished" not in sonde.notes("run")
    copies = sorted((sonde.folder / "copies").iterdir())
    assert [copy.name for copy in copies] == [f"local-{chunk.name}" for chunk in chunks(sonde)]
    assert [copy.read_bytes() for copy in copies] == [chunk.read_bytes() for chunk in chunks(sonde)]
    assert len(sonde.rows("info", "run")) == 1


def test_a_last_chunk_with_the_name_of_the_one_before_does_not_replace_it(sonde):
    """perf does that when it is stopped within a hundredth of a second of a rotation."""
    perf = shutil.which("perf")
    wrapper = sonde.write("bin/perf", f"""#!/bin/sh
        {perf} "$@" || exit
        [ "$1" != record ] || {{ {perf} record -q -N -F 1 -o last true && mv last perf.data.[0-9]*; }}""")
    wrapper.chmod(0o755)
    sonde.run("record", "--rotate", "100s", "--duration", "1s", "-F", "999", "-o", "run", *BUSY,
              env={**os.environ, "PATH": f"{wrapper.parent}:{os.environ['PATH']}"})
    earlier, last = (sonde.rows("info", chunk)[0]["samples"] for chunk in chunks(sonde))
    assert earlier > 10 > last


def test_a_failing_hook_is_a_warning_and_costs_no_data(sonde):
    result = sonde.run("record", "-q", "--rotate", "1s", "--duration", "1500ms", "--on-chunk", "exit 4",
                       "-o", "run", *BUSY)
    assert "on_chunk_failed" in result.stderr
    assert sonde.notes("run")["on_chunk_failed"]["count"] == len(chunks(sonde)) > 0


def test_a_hook_that_starts_as_the_command_is_ended_is_not_ended_with_it(sonde):
    """The second hook is due while Sonde lists processes, and is slow to leave Sonde's session."""
    wrap_tool(sonde, "cat", "tail -n 1 /proc/$PPID/cmdline | grep -aq family_state && "
                            f": >{sonde.folder}/listing && sleep 0.5 && set -- /proc/[0-9]*/stat")
    slow = wrap_tool(sonde, "setsid", "case $* in *copies*) sleep 1 ;; esac")
    hook = 'until [ -e listing ]; do sleep 0.05; done; mkdir -p copies; cp "$1" copies'
    sonde.run("record", "--detach", "--rotate", "1s", "--waits", "none", "--on-chunk", hook, "-o", "run", *BUSY,
              env=slow)
    try:
        wait_until(lambda: len(chunks(sonde)) >= 2, "two chunks")
    finally:
        sonde.run("stop", "run")
    assert sorted(os.listdir(sonde.folder / "copies")) == [chunk.name for chunk in chunks(sonde)]


def test_a_terminal_gets_a_status_line(sonde):
    terminal, its_end = os.openpty()
    recorder = subprocess.Popen([PROGRAM, "record", "--rotate", "1s", "-o", "run", *BUSY], cwd=sonde.folder,
                                stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=its_end)
    os.close(its_end)
    shown = b""
    try:
        # Several chunks can come at once.
        while not re.search(rb"local: [1-9]\d* chunks?,", shown):
            assert len(chunks(sonde)) < 30, shown
            shown += os.read(terminal, 4096)
    finally:
        recorder.terminate()
    assert recorder.wait(90) == 128 + signal.SIGTERM
    os.close(terminal)
    assert b"\r\x1b[K" in shown


def test_a_detached_recording_lets_go_of_its_caller_s_pipes(sonde):
    sonde.run("record", "--detach", "-o", "run", "sh", "-c", "echo hello; while :; do :; done")
    log = sonde.folder / "run/sonde.log"
    wait_until(lambda: "hello" in log.read_text(), "the command's output")
    assert sonde.run("stop", "-q", "run").stdout == ""
    assert manifest(sonde)["status"] == "complete"
    sonde.run("stop", "run")  # again, after it has ended


def test_a_detached_recording_that_cannot_begin_says_why(sonde):
    assert "command not found" in sonde.run("record", "--detach", "-o", "run", "no-such-program", status=125).stderr
    assert not (sonde.folder / "run").exists()


def test_stop_tells_a_killed_recording_from_a_wrong_folder(sonde):
    sonde.run("record", "--detach", "-o", "run", "sh", "-c", "echo $PPID >pid.new; mv pid.new pid; while :; do :; done")
    wait_until((sonde.folder / "pid").exists, "the command")
    os.kill(int((sonde.folder / "pid").read_text()), signal.SIGKILL)
    assert "sonde restore" in sonde.run("stop", "run", status=123).stderr
    sonde.run("restore")
    assert (sonde.folder / "run/local/perf/perf.data").exists()
    assert "not the capture of a detached recording" in sonde.run("stop", ".", status=125).stderr


@pytest.mark.parametrize("words, complaint", [
    (["--rotate", "1500ms"], "whole seconds"), (["--lease", "10ms"], "at least 1s"),
    (["--on", "local", "--on", "local"], "twice"), (["--ssh-config", "absent"], "not a file"),
    (["--app", "a", "--all-cpus"], "cannot be combined")])
def test_usage(sonde, words, complaint):
    assert complaint in sonde.run("record", *words, "true", status=2).stderr
