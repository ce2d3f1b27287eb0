"""Recording real PyTorch and JAX programs that know nothing of Sonde."""
import json
import os
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from support.cli import ROOT
from support.findings import first_finding
from support.machine import turn_to_record
from support.peers import location
from support.waiting import wait_until

HERE = Path(__file__).parent
pytestmark = pytest.mark.usefixtures("network")


def torch(*words):
    return [location("TORCH_PYTHON"), HERE / "training.py", *words]


def torchrun(*words):
    """Nothing here looks the machine's name up."""
    return ["env", "GLOO_SOCKET_IFNAME=lo", location("TORCH_PYTHON"), "-m", "torch.distributed.run",
            "--nproc-per-node=2", "--master-addr=127.0.0.1", "--master-port=29500",
            HERE / "training.py", *words]


def jax(*words):
    return [location("JAX_PYTHON"), HERE / "jax_training.py", *words]


def record(sonde, command, *options, source="torch", **how):
    return sonde.run("record", "--with", source, "-o", "run", "-q", *options, "--", *command, start_new_session=True,
                     **how)


def plainly(sonde, command):
    return subprocess.run(command, capture_output=True, text=True, cwd=sonde.folder, timeout=120)


def own_lines(text):
    return [line for line in text.splitlines() if not line.startswith("sonde: ")]


def steps_of(sonde):
    return [row["step"] for row in sonde.rows("steps", "run")]


def test_a_training_loop(sonde):
    plain, recorded = plainly(sonde, torch()), record(sonde, torch())
    assert recorded.stdout == plain.stdout != "" and own_lines(recorded.stderr) == own_lines(plain.stderr)
    assert steps_of(sonde) == [2, 3, 4, 5, 6] and first_finding(sonde, "run")["code"] == "input_bound"
    modules = {row["path"]: row for row in sonde.rows("modules", "run")}
    assert modules["Net/Sequential/Linear"]["backward_ns"] and modules["Net/Sequential/Dropout"]["forward_ns"]
    assert sum(row["flops"] for row in sonde.rows("roofline", "run") if row["op"] == "aten::addmm") == (
        5 * 2 * 4 * (64 * 128 + 128))
    parents = sonde.query("SELECT p.name FROM slice s JOIN slice p ON p.id = s.parent_id "
                          "WHERE s.name GLOB 'Optimizer.step*'", "run")
    assert [row["name"] for row in parents] == [f"ProfilerStep#{step}" for step in range(2, 7)]
    assert not sonde.rows("memory", "run")


@pytest.mark.parametrize("recorded, later, warns", [([30, 31, 45, 29, 30], [20, 22, 20, 19, 20], True),
                                                    ([30, 8, 45, 29, 30], [20, 40, 20, 6, 9], False)])
def test_uneven_steps_are_not_taken_for_the_profilers_cost(sonde, recorded, later, warns):
    program = sonde.write("steps.py", f"""import time, torch
optimizer, now = torch.optim.SGD([torch.nn.Parameter(torch.ones(1))]), 0
time.perf_counter = lambda: now
for length in {[50, 50, *recorded, *later]}:
    now += length
    torch.ones(3).sum()
    optimizer.step()
""")
    errors = record(sonde, [location("TORCH_PYTHON"), program]).stderr
    assert ("trace_slowed_program" in errors) == ("took 50% longer" in errors) == warns


def test_the_guides_example_has_the_leak_that_they_find(sonde):
    record(sonde, [location("TORCH_PYTHON"), ROOT / "examples/train.py"], "--torch-memory")
    scores = 8 * 64 * 1000 * 4
    assert [(row["site"], row["bytes_per_repeat"]) for row in sonde.rows("growth", "run")] == [("aten::addmm", scores)]


def test_flags_choose_the_steps_and_what_they_hold(sonde):
    record(sonde, torch("thread"), "--skip-steps=12", "--steps=3", "--torch-memory", "--torch-stacks")
    assert steps_of(sonde) == [12, 13] and sonde.rows("memory", "run")[0]["allocations"] > 20
    assert any(name.endswith("__getitem__") for name in sonde.column("slices", "count", "run"))


@pytest.mark.parametrize("command, ranks", [(torchrun, [0, 1]), (lambda: torch("fork"), [None, None]),
                                            (lambda: torch("spawn"), [None, None])], ids=["torchrun", "fork", "spawn"])
def test_each_rank_has_a_trace(sonde, command, ranks):
    assert record(sonde, command()).stdout == plainly(sonde, command()).stdout != ""
    assert [row["rank"] for row in sonde.query("SELECT rank FROM input", "run")] == ranks
    assert sorted(steps_of(sonde)) == sorted([2, 3, 4, 5, 6] * 2)
    assert first_finding(sonde, "run")["code"] == "input_bound"


@pytest.mark.parametrize("word", ["workers", "compile", "compile-step"])
def test_workers_and_compiled_code_do_as_they_did(sonde, word):
    """The last line of a compiling program counts its graphs."""
    plain, recorded = plainly(sonde, torch(word)), record(sonde, torch(word))
    assert recorded.stdout == plain.stdout != "" and len(own_lines(recorded.stderr)) == len(own_lines(plain.stderr))
    assert steps_of(sonde) == [2, 3, 4, 5, 6] and first_finding(sonde, "run")["code"] == "input_bound"


@pytest.mark.parametrize("word, status", [("crash", 1), ("terminated", 128 + signal.SIGTERM),
                                          ("interrupted", 128 + signal.SIGINT)])
def test_a_program_that_ends_early_keeps_its_status_and_its_whole_steps(sonde, word, status):
    assert len(record(sonde, torch(word), status=status).stdout.splitlines()) == 5
    assert steps_of(sonde) == [2, 3, 4] and "3 whole steps" in sonde.notes("run")["trace_fewer_steps"]["message"]


def test_it_yields_to_the_programs_own_profiler(sonde):
    assert record(sonde, torch("own-profiler")).stdout == plainly(sonde, torch("own-profiler")).stdout
    assert steps_of(sonde) == [2, 3] and "trace_yielded" in sonde.notes("run")


@pytest.mark.parametrize("command, reason", [
    (lambda: torch("own-profiler-first"), "a profiler of its own"), (lambda: torch("brief"), "only 1 step,"),
    (lambda: torch("killed"), "died before its trace"),
    (lambda: [location("TORCH_PYTHON"), "-c", "import torch"], "no step of an optimizer"),
    (lambda: [location("TORCH_PYTHON"), "-c", "pass"], "did not import torch"),
    (lambda: [location("TORCH_PYTHON"), "-I", "-c", "pass"], "python -I")], ids=lambda given: given if isinstance(
        given, str) else "")
def test_it_says_why_there_is_no_trace(sonde, command, reason):
    assert reason in record(sonde, command(), status=125).stderr


def test_a_server_is_recorded_for_a_window(sonde):
    record(sonde, torch("serve"), "--duration=10m")
    counts = sonde.column("slices", "count", "run")
    assert counts["aten::addmm"] == 2 * counts["nn.Module: Net_0"] == 100 and not steps_of(sonde)


@pytest.mark.parametrize("option, words", [("--duration=10m", ["serve", "for-ever"]),
                                           ("--steps=5", ["evaluates-for-ever"])])
def test_memory_is_bounded(sonde, option, words):
    sonde.run("record", "--with=torch", "-o", "run", "--detach", option, "--max-growth=16", "--", *torch(*words))
    try:
        wait_until(lambda: list(sonde.folder.glob("run/local/torch/*.json")), "the trace")
    finally:
        sonde.run("stop", "run")
    assert "trace_memory_limit" in sonde.notes("run")
    late, = sonde.query("SELECT max(start_ns + duration_ns) - (SELECT start_ns + duration_ns FROM slice WHERE "
                        "name GLOB 'PyTorch Profiler*') AS ns FROM slice WHERE class IN ('operator', 'other')", "run")
    assert late["ns"] < 1e6


def test_over_ssh_and_on_one_clock_with_perf(real_perf, sonde, device):
    with turn_to_record():
        # torchrun and PyTorch leave folders of their own in TMPDIR.
        record(sonde, ["env", f"TMPDIR={sonde.folder}", *torchrun("spins")], *device.options, "--call-graph=none",
               source="perf,torch")
    assert sorted(row["format"] for row in sonde.rows("info", "run")) == ["perf", "trace-json", "trace-json"]
    assert not device.leftovers()
    # Ten spins take 20 ms of processor each, between sleeps. Only on one clock do they hold their 800 samples.
    row, = sonde.query("""
        SELECT count(*) AS samples FROM slice l JOIN track lt ON lt.id = l.track_id JOIN track t ON t.tid = lt.tid
        JOIN sample s ON s.track_id = t.id AND s.time_ns BETWEEN l.start_ns AND l.start_ns + l.duration_ns
        WHERE l.name = 'spin'""", "run")
    assert row["samples"] > 400


def test_jax(sonde):
    plain, recorded = plainly(sonde, jax()), record(sonde, jax(), source="jax")
    assert recorded.stdout == plain.stdout != "" and own_lines(recorded.stderr) == own_lines(plain.stderr)
    finding = first_finding(sonde, "run")
    assert finding["code"] == "idle_between_steps" and "load_batch" in finding["text"]
    assert not any("compile" in name for name in sonde.column("slices", "count", "run"))


def test_jax_is_recorded_for_three_seconds(sonde):
    record(sonde, jax("long"), source="jax")
    assert 2.9e9 < sonde.rows("info", "run")[0]["span_ns"] < 4.4e9


@pytest.mark.parametrize("word, status", [("crash", 1), ("own-profiler", 0)])
def test_jax_keeps_what_came_before_the_end(sonde, word, status):
    record(sonde, jax(word), source="jax", status=status)
    assert 3 < len(steps_of(sonde)) <= 20
    assert len(list(sonde.folder.glob("own/**/*.xplane.pb"))) == (word == "own-profiler")


def test_the_users_sitecustomize_runs_behind_two_hooks(sonde):
    sonde.write("mine/sitecustomize.py", "MARK = 'mine'")
    script = "import sitecustomize, sys, json; print(json.dumps([sitecustomize.MARK, sys.path]))"
    command, environment = [location("TORCH_PYTHON"), "-c", script], os.environ | {"PYTHONPATH": "mine"}
    result = record(sonde, command, source="torch,jax", env=environment, status=125)
    assert result.stdout == subprocess.check_output(command, env=environment, cwd=sonde.folder, text=True)
    assert json.loads(result.stdout)[0] == "mine"
    assert "did not import torch" in result.stderr


def test_doctor_finds_the_framework(sonde):
    path = f"{Path(location('TORCH_PYTHON')).parent}:{os.environ['PATH']}"
    said = sonde.run("doctor", env=os.environ | {"PATH": path}).stdout
    lines = [" ".join(line.split()) for line in said.splitlines()]
    assert f"torch version 2.13.0, for {shutil.which('python', path=path)}" in lines
    assert any(line.startswith("jax not installed") for line in lines)
