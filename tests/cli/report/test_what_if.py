"""Predictions against a simulated job that is run again with the change."""
import json
from dataclasses import replace

import pytest
from support.findings import findings_of
from support.random_profiles import Maker
from support.samples import SAMPLES
from support.simulated_job import Job, step_time, write_job
from support.training_run import US, host, kernel, launched, trace

BOUND_BY = {"device": Job(kernel=400, host=30, transfer=500), "host": Job(kernel=20, host=80, transfer=100),
            "network": Job(kernel=150, host=30, transfer=4000), "loader": Job(200, 30, 300, loading=20000),
            "device-with-a-full-queue": Job(kernel=400, host=10, transfer=500, syncs=False, steps=16),
            "all-alike": Job(kernel=70, host=50, transfer=500, ranks=4, syncs=False)}
CHANGES = [{"faster": {glob: factor}} for glob in ("gemm*", "nccl*", "enumerate*") for factor in (0.2, 0.7, 2, 20)] + [
    {"host_faster": factor} for factor in (0.2, 0.7, 2, 10)] + [{"faster": {"gemm*": 3, "nccl*": 2}, "host_faster": 2}]


def what_if(sonde, *arguments):
    return json.loads(sonde.run("what-if", "--format", "json", *arguments).stdout)["reports"]["what-if"]


def flags_of(faster=(), host_faster=1):
    return [f"--host-faster={host_faster}", *(f"--faster={glob}={faster[glob]}" for glob in faster)]


@pytest.mark.slow
@pytest.mark.parametrize("seed", [1, 2])
@pytest.mark.parametrize("waits", ["stated", "calls", "none"])
@pytest.mark.parametrize("bound", BOUND_BY)
def test_predictions_are_within_5_percent(sonde, bound, waits, seed):
    job = replace(BOUND_BY[bound], waits=waits, seed=seed)
    write_job(sonde.folder / "job", job)
    errors = {}
    for change in CHANGES:
        row, = what_if(sonde, *flags_of(**change), "job")
        assert row["measured_ns"] == pytest.approx(step_time(job), rel=1e-3)
        errors[str(change)] = row["predicted_ns"] / step_time(replace(job, **change)) - 1
    print(f"worst error: {max(map(abs, errors.values())):.4f}")
    assert not {change: error for change, error in errors.items() if abs(error) > 0.05}


@pytest.mark.parametrize("ranks", [2, 4])
def test_no_stragglers(sonde, ranks):
    job = Job(kernel=400, host=30, transfer=500, straggler=1.5, ranks=ranks)
    best = what_if(sonde, write_job(sonde.folder / "job", job))[0]
    assert best["scenario"] == "no straggler"
    assert best["predicted_ns"] == pytest.approx(step_time(replace(job, straggler=1)), rel=0.05)


@pytest.mark.parametrize("bound, fix", [("host", "a host twice as fast"), ("network", "communication hidden"),
                                        ("loader", "no data loading")])
def test_the_best_fix_comes_first_and_ends_the_summary(sonde, bound, fix):
    write_job(sonde.folder / "job", BOUND_BY[bound])
    rows = what_if(sonde, "job")
    assert rows[0]["scenario"] == fix and rows[-1]["change_share"] == 0
    first = [finding for finding in findings_of(sonde, "job") if finding["code"] == "what_if"][0]
    assert fix in first["text"] and first["command"] == f"sonde what-if {rows[0]['options']} job"
    least = float(first["text"].split("would take at least ")[1].split("%")[0]) / 100
    assert -0.001 < -rows[0]["change_share"] - least < 0.06


def test_hidden_communication_still_takes_its_time(sonde):
    row, = what_if(sonde, "--hide-communication", write_job(sonde.folder / "job", BOUND_BY["network"]))
    assert row["predicted_ns"] == pytest.approx(4 * 4000 * US, rel=0.05)


@pytest.mark.parametrize("output", ["predicted.pftrace", "predicted.json"])
def test_the_predicted_timeline_has_the_predicted_steps(sonde, output):
    job = write_job(sonde.folder / "job", BOUND_BY["device"])
    row, = what_if(sonde, "--faster", "gemm*=2", "--host-faster", "2", "-o", output, job)
    again, = what_if(sonde, "--host-faster", "1", output)
    assert again["measured_ns"] == pytest.approx(row["predicted_ns"], abs=2)
    before, after = (sonde.column("work", "total_ns", path) for path in (job, output))
    assert after["gemm"] == pytest.approx(before["gemm"] / 2, abs=200) and after["relu"] == before["relu"]
    assert sum(row["skewed"] for row in sonde.rows("launches", output)) == 0
    assert "gemm" in sonde.run("diff", job, output).stdout


def test_it_says_what_it_inferred(sonde):
    for waits, inferred in ("stated", False), ("calls", True):
        write_job(sonde.folder / "job", replace(BOUND_BY["network"], waits=waits))
        assert ("inferred_" in sonde.run("what-if", "job").stderr) == inferred
    assert "replay_lacks_ranks" in sonde.run("what-if", "job/rank0.json").stderr


def test_operators_at_their_roofline(sonde):
    """The product needs 200 µs at the peak, and takes 1,000."""
    product = {"Input Dims": [[1000, 1000], [1000, 1000]], "Input type": ["float", "float"]}
    path = sonde.write("t.json", trace([host("aten::mm", 0, 10, **product), *launched(2, kernel("gemm", 10, 1010))]))
    best = what_if(sonde, "--peak-flops", "10T", "--peak-bandwidth", "1T", path)[0]
    assert (best["scenario"], best["predicted_ns"]) == ("aten::mm at its roofline", 210 * US)
    assert what_if(sonde, "--faster-op", "aten::mm=4", path)[0]["predicted_ns"] == 260 * US
    assert what_if(sonde, "--faster", "aten::mm=4", path)[0]["predicted_ns"] == 258.5 * US
    assert "change_unmatched" in sonde.run("what-if", "--at-roofline", path).stderr


def test_a_graph_of_tasks_moves_to_its_next_longest_path(sonde):
    """The join waits for both branches, so a quicker long one gains only down to the short one."""
    def task(name, start, end, core):
        return kernel(name, start, end, stream=core)
    tasks = [task("long", 0, 100, 1), task("short", 0, 70, 2), task("join", 101, 111, 3)]
    flows = [{"ph": phase, "id": number, "cat": "dep", "name": "dep", "pid": 0, "tid": each["tid"], "ts": each["ts"],
              "bp": "e"}
             for number in (0, 1) for phase, each in (("s", tasks[number]), ("f", tasks[2]))]
    row, = what_if(sonde, "--faster", "long=10", sonde.write("t.json", trace(tasks + flows)))
    assert (row["measured_ns"], row["predicted_ns"]) == (111 * US, 81 * US)


@pytest.mark.parametrize("flags, complaint", [(["--faster", "gemm"], "GLOB=FACTOR"), (["--host-faster", "0"], "factor"),
                                              (["--step", "1"], "whole traces"), (["--op", "x"], "--at-roofline"),
                                              (["-o", "out.what"], "extension")])
def test_misuse(sonde, flags, complaint):
    assert complaint in sonde.run("what-if", *flags, SAMPLES["trace-json"](sonde.folder), status=2).stderr


def test_a_profile_with_no_timeline(sonde):
    assert "no slices to replay" in sonde.run("what-if", SAMPLES["perf"](sonde.folder), status=3).stderr


def test_slices_that_overlap_on_two_threads_are_sped_up_once(sonde):
    path = sonde.write("t.json", trace([host("pass", 0, 1000), host("autograd::engine::pass", 0, 1000, thread=2)]))
    assert what_if(sonde, "--faster", "*pass=2", path)[0]["predicted_ns"] == 500 * US


def test_a_trace_that_does_not_explain_its_delays(sonde):
    path = sonde.write("t.json", trace([*launched(1, kernel("a", 10, 20)), *launched(6, kernel("b", 5000, 5010))]))
    assert "replay_unexplained" in sonde.run("what-if", path).stderr
    assert "what_if" not in [finding["code"] for finding in findings_of(sonde, path)]


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("form", ["pytorch", "chrome", "xspace", "rocpd", "pypto"])
def test_any_trace_replays_unchanged_and_its_prediction_reads_back(sonde, form, seed):
    path = getattr(Maker(sonde.folder / "made", seed), form)()
    row, = what_if(sonde, "--faster", "*=1", path)
    assert row["predicted_ns"] == row["measured_ns"]
    for output, factor in ("faster.pftrace", 7), ("slower.json", 0.3):
        what_if(sonde, "--faster", f"*={factor}", "--hide-communication", "-o", output, path)
        assert sonde.column("work", "count", output) == sonde.column("work", "count", path)
        assert sonde.rows("info", output)[0]["slices"] == sonde.rows("info", path)[0]["slices"]


def test_a_rank_waits_for_gloo_with_no_call_to_show_it(sonde):
    """Rank 1 logs for 4 ms before each collective, and rank 0 is silent until that has ended."""
    for rank, logging in (0, 0), (1, 4000):
        events = []
        for step, at in enumerate(range(0, 28000, 7000)):
            asked = at + logging + 1000
            events += [host(f"ProfilerStep#{step}", at, at + 7000, "user_annotation"),
                       host("logging", at, at + logging, "user_annotation"), host("aten::mm", at + logging, asked),
                       host("c10d::allreduce_", asked, asked + 10), host("aten::add_", at + 6050, at + 7000),
                       host("gloo:all_reduce", asked + 50, at + 6000, "user_annotation", thread=2)]
        sonde.write(f"job/rank{rank}.json", trace(events))
    for flags in ["--faster", "logging=1e6"], ["--no-stragglers"]:
        assert what_if(sonde, *flags, "job")[0]["predicted_ns"] == pytest.approx(3000 * US, rel=0.01)
    assert what_if(sonde, "--faster", "gloo*=2", "job")[0]["predicted_ns"] == pytest.approx(6525 * US, rel=0.01)
