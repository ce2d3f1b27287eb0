"""What a recording with no flags gives for ordinary programs, with the real perf."""
import json
import os
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from support.cli import PROGRAM
from support.findings import findings_of
from support.machine import turn_to_record
from support.programs import compile_program, output_of
from support.waiting import wait_until

INCOMPLETE = "[incomplete stack]"
COUNTING = "with recursive n(i) as (select 1 union all select i + 1 from n limit 2000000) select sum(i * i % 7) from n"


@pytest.fixture(scope="module")
def programs(tmp_path_factory, real_perf):
    folder = tmp_path_factory.mktemp("programs")
    compile_program("inlining.cpp", folder / "inlining", "-O2", "-g")
    compile_program("waiting.c", folder / "waiting", "-O2", "-pthread")
    compile_program("spin.c", folder / "spin", "-O2", "-g")
    return folder


@pytest.fixture(autouse=True)
def turn():
    with turn_to_record():
        yield


@pytest.fixture(params=["local", "ssh"])
def on(request):
    return request.getfixturevalue("device").options if request.param == "ssh" else []


def record(sonde, *arguments, **options):
    sonde.run("record", "-q", "-o", "run", *arguments, **options)


def totals(sonde):
    return sonde.column("hot", "total_share", "--top", "0", "run")


def stored_bytes(sonde):
    return b"".join(path.read_bytes() for path in (sonde.folder / "run").rglob("*") if path.is_file())


def has_stack_copies(path):
    return "STACK_USER" in output_of("perf", "evlist", "-v", "-i", path)


@pytest.mark.parametrize("command, function", [
    (["sqlite3", ":memory:", COUNTING], "sqlite3VdbeExec"),
    (["sh", "-c", "xz -9 < /usr/bin/perl > /dev/null"], "lzma_code"),
    (["/usr/bin/python3", "-c", "sum(len(str(i)) for i in range(5_000_000))"], "Py_BytesMain"),
    (["{}/inlining", "800000"], "main"),
    (["{}/waiting", "recurse", "600"], "main")], ids=["sqlite3", "xz", "python3", "c++", "recursion"])
def test_stacks_are_whole(sonde, programs, command, function):
    record(sonde, "--", *(word.replace("{}", str(programs)) for word in command))
    shares = totals(sonde)
    assert shares.get(INCOMPLETE, 0) <= 0.02 and shares[function] > 0.9


def test_names_stacks_and_lines_outlive_the_binary(sonde, programs, on):
    program = Path(shutil.copy(programs / "inlining", sonde.folder))
    record(sonde, *on, "--", program, "400000")
    program.unlink()
    assert sonde.rows("hot", "run")[0]["name"] == "(anonymous namespace)::scramble"
    assert sonde.rows("hot", "--by", "line", "run")[0]["name"].endswith("inlining.cpp:12")
    assert sonde.column("callers", "share", "--of", "leaf", "run") == {"middle": 1}
    assert len(stored_bytes(sonde)) < 1 << 20


def test_no_copy_of_a_stack_is_kept_and_perf_reads_what_is(sonde, programs, on):
    sonde.write("secret", "hunter2-" * 4)
    script = f"TOKEN=$(cat {sonde.folder}/secret) exec {programs}/spin 300"
    record(sonde, *on, "--", "sh", "-c", script)
    data, = sonde.folder.glob("run/*/perf/perf.data")
    assert not has_stack_copies(data) and b"hunter2" not in stored_bytes(sonde)
    assert "hunter2" not in output_of("perf", "script", "-D", "-i", data)
    stacks = output_of("perf", "script", "-i", data, "--symfs", data.parents[1] / "symbols", "-F", "ip,sym")
    sorting = [stack.split()[1::2] for stack in stacks.split("\n\n") if " compare" in stack]
    assert sorting and all("main" in stack for stack in sorting)


def test_explicit_dwarf_keeps_the_copies_and_still_unwinds_them(sonde, programs):
    program = Path(shutil.copy(programs / "spin", sonde.folder))
    record(sonde, "--call-graph", "dwarf", "-F", "500", "--", program)
    program.unlink()
    assert has_stack_copies(sonde.folder / "run/local/perf/perf.data") and totals(sonde)["main"] > 0.9


def test_broken_frame_pointers_are_said_first(sonde):
    record(sonde, "--call-graph", "fp", "--", "sqlite3", ":memory:", COUNTING)
    found = [finding["code"] for finding in findings_of(sonde, "run")]
    assert "broken_stacks" in found[:2] and "hottest_caller" not in found and totals(sonde)[INCOMPLETE] > 0.8


def test_a_running_process(sonde, programs):
    with subprocess.Popen([programs / "spin", "60000"]) as process:
        try:
            record(sonde, "--pid", process.pid, "--duration", "500ms")
        finally:
            process.kill()
    assert totals(sonde)["main"] > 0.98 and not has_stack_copies(sonde.folder / "run/local/perf/perf.data")


def test_chunks_of_a_child_are_unwound(sonde, programs, on):
    record(sonde, *on, "--rotate", "1s", "--", "sh", "-c", f"{programs}/spin 2500; true")
    chunks = list(sonde.folder.glob("run/*/perf/perf.data.*"))
    assert len(chunks) > 2 and not any(map(has_stack_copies, chunks)) and totals(sonde)["main"] > 0.95


def test_restoring_unwinds_too(sonde, programs):
    command = [PROGRAM, "record", "-o", "run", "--", "sh", "-c", f"{programs}/spin 300; touch done; sleep 60"]
    with subprocess.Popen(command, cwd=sonde.folder, stdin=subprocess.DEVNULL) as process:
        wait_until((sonde.folder / "done").exists, "the program to end")
        process.send_signal(signal.SIGKILL)
    sonde.run("restore")
    assert totals(sonde)["main"] > 0.9 and not has_stack_copies(sonde.folder / "run/local/perf/perf.data")


def test_processes_of_one_name_show_their_command_lines_in_reports_alone(sonde, programs, on):
    sonde.write("Makefile", f"all: a b\na:\n\t{programs}/spin 900 alpha-word\nb:\n\t{programs}/spin 600 $$KEY\n")
    sonde.write("key", "hunter2-secret")
    record(sonde, *on, "--", "sh", "-c", f"cd {sonde.folder}; KEY=$(cat key) make -s -j2")
    commands = [row["command"] for row in sonde.rows("hot", "--by", "process", "run")[:2]]
    assert commands == ["spin 900 alpha-word", "spin 600 $KEY"] and b"hunter2" not in stored_bytes(sonde)
    for output in "out.json", "out.pftrace", "out.sqlite":
        sonde.run("convert", "-o", output, "run")
        assert b"alpha-word" not in (sonde.folder / output).read_bytes()


def test_a_contended_lock_comes_before_an_idle_pool(sonde, programs, on):
    record(sonde, *on, "--", programs / "waiting", "contend", "40")
    first = sonde.rows("waits", "run")[0]
    assert (first["name"], first["waited_in"], first["threads"]) == ("update_ledger", "pthread_mutex_lock", 4)
    assert sonde.rows("waits", "--sort", "total", "run")[0]["name"] == "idle_in_pool"
    threads = sonde.rows("threads", "--top", "0", "run")
    assert len(threads) == 37
    for row in threads:
        assert sum(row[f"{state}_ns"] for state in ("running", "runnable", "sleeping", "blocked")) == row["lifetime_ns"]
    assert findings_of(sonde, "run")[0]["code"] == "mostly_waiting"


def test_a_process_that_sleeps_throughout(sonde):
    with subprocess.Popen(["sleep", "60"]) as process:
        try:
            record(sonde, "--pid", process.pid, "--duration", "500ms")
        finally:
            process.kill()
    thread, = sonde.rows("threads", "run")
    assert thread["sleeping_ns"] == thread["lifetime_ns"] > 4e8


def test_stacks_of_waits_stop_when_they_cost_too_much(sonde, programs):
    record(sonde, "--", "timeout", "3", programs / "waiting", "ping-pong", "100000000", status=124)
    assert "wait_stacks_stopped" in sonde.notes("run")
    last, = sonde.query("select max(start_ns) as timed, max(iif(stack_id is null, 0, start_ns)) as with_stack "
                        "from thread_state", "run")
    assert 0 < last["with_stack"] < last["timed"] - 5e8


def test_node_has_names_and_leaves_no_map(sonde, on, request):
    script = sonde.write("app.js", "function fib(n) { return n < 2 ? n : fib(n - 1) + fib(n - 2) }\nfib(38)\n"
                                   f"require('fs').writeFileSync('{sonde.folder}/pid', `${{process.pid}}`)\n")
    record(sonde, *on, "--", "node", script)
    assert sonde.rows("hot", "run")[0]["name"] == "fib (app.js:1)" and totals(sonde).get(INCOMPLETE, 0) < 0.05
    root = f"/proc/{request.getfixturevalue('device').init}/root" if on else ""
    assert not os.path.exists(f"{root}/tmp/perf-{(sonde.folder / 'pid').read_text()}.map")
    assert json.loads((sonde.folder / "run/manifest.json").read_text())["status"] == "complete"
