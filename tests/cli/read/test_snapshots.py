"""PyTorch's memory snapshots, and what the reports on memory make of them."""
import gzip
import json
import os
import pickle

import pytest

from support.findings import findings
from support.snapshots import START_US, Allocator, training


def held(sonde, contents, *flags, column="at_pool_peak_bytes"):
    rows = sonde.rows("memory", "--by", "site", *flags, sonde.write("s", contents))
    return {row["site"] and row["site"].rpartition(":")[2]: row[column] for row in rows if row[column]}


@pytest.mark.parametrize("protocol", [2, 3, 4, 5])
def test_the_peak_and_who_held_it(sonde, protocol):
    contents = training().pickled(protocol)
    pool, = sonde.rows("memory", sonde.write("s", gzip.compress(contents)))
    assert [pool[name] for name in ("pool", "peak_bytes", "peak_at_ns", "allocations", "frees", "end_bytes")] == [
        "device:1", 3900, 5000, 18, 16, 3000]
    assert held(sonde, contents) == {"10": 1000, "20": 900, "30": 2000}


def test_a_late_start_counts_the_blocks_from_before(sonde):
    contents = training(steps=1).pickled(first=6)
    assert held(sonde, contents) == {"10": 1000, None: 900, "30": 2000}
    pool, = sonde.rows("memory", "s")
    assert (pool["peak_bytes"], pool["allocations"], pool["frees"]) == (3900, 0, 4)
    assert set(sonde.notes("s")) == {"history_begins_late", "bytes_as_requested"}


def test_without_times_order_is_kept_and_no_time_is_claimed(sonde):
    contents = training().pickled(times=False)
    assert held(sonde, contents) == {"10": 1000, "20": 900, "30": 2000}
    assert sonde.rows("memory", "s")[0]["peak_at_ns"] is None
    assert sonde.query("select count(time_ns) as n from allocation", "s") == [{"n": 0}]
    assert "allocations_unselectable" in sonde.notes("--at", "1us", "s")


def test_without_a_history_or_completions(sonde):
    assert held(sonde, training().pickled(first=1000)) == {"10": 1000, "30": 2000}
    assert "history_missing" in sonde.notes("s")
    allocator = training()
    allocator.history = [entry for entry in allocator.history if entry["action"] != "free_completed"]
    assert held(sonde, allocator.pickled(), column="end_bytes") == {"10": 1000, "30": 2000}


@pytest.mark.parametrize("lacking", [["address"], ["address", "requested_size"]])
def test_older_releases_keep_a_blocks_frames_in_a_list_of_holders(sonde, lacking):
    snapshot = training().snapshot(first=1000)
    for block in snapshot["segments"][0]["blocks"]:
        block["history"] = [{"addr": block["address"], "real_size": block["requested_size"],
                             "frames": block.pop("frames")}]
        for key in lacking:
            del block[key]
    assert held(sonde, pickle.dumps(snapshot)) == {"10": 1000, "30": 2000}
    assert sonde.run("report", "s").stdout.startswith("s: torch-memory\n")


def test_a_history_that_misses_the_dump_is_a_warning(sonde):
    allocator = training()
    del allocator.history[-2:]
    assert sonde.notes(sonde.write("s", allocator.pickled()))["history_disagrees"]["severity"] == "warning"


@pytest.mark.parametrize("file, site", [
    ("C:\\work\\train.py", "C:/work/train.py:5"), ("<ipython-input-3-ab>", "<ipython-input-3-ab>:5"),
    ("/env/site-packages/transformers/llama.py", "/app/train.py:99")])
def test_the_site_is_the_users_own_line(sonde, file, site):
    allocator = Allocator()
    allocator.alloc(64, 5)
    allocator.history[0]["frames"] = allocator.stack(5, file)
    assert [row["site"]
            for row in sonde.rows("memory", "--by", "site", sonde.write("s", allocator.pickled()))] == [site]


def test_stacks_moments_flame_graphs_and_diff(sonde):
    contents = training().pickled()
    assert held(sonde, contents, "--at", "2us", column="end_bytes") == {"10": 1000, "20": 300}
    assert sonde.rows("memory", "--by", "stack", "s")[0]["site"] == (
        "forward (linear.py:125) < step (train.py:30) < <module> (train.py:99)")
    assert sonde.folded("s") == {"device:1 memory;<module> (train.py);step (train.py);forward (linear.py)": 3900}
    sonde.write("leaky", training(leak=50).pickled())
    assert "train.py:25: +200 B" in sonde.run("diff", "--by", "site", "s", "leaky").stdout


@pytest.mark.parametrize("form", ["json", "perfetto"])
@pytest.mark.parametrize("times", [True, False])
def test_exports_read_back(sonde, form, times):
    allocator = training(leak=50)
    allocator.add("oom", 5000, 40, device_free=10)
    sonde.run("convert", sonde.write("s", allocator.pickled(first=3, times=times)), "--format", form, "-o", "export")
    original, export = (sonde.tables("memory,growth,out-of-memory", "--by", "stack", name, without={"input"})
                        for name in ("s", "export"))
    assert original == export and all(original.values())


def test_growth_names_the_leak_and_not_the_first_steps_state(sonde):
    found = findings(sonde, training(leak=50).pickled())
    assert "grows by 50 B" in found["memory_grows"]["text"] and "train.py:25" in found["memory_grows"]["text"]
    assert "memory_grows" not in findings(sonde, training().pickled())


def test_the_layers_of_one_pass_are_no_growth(sonde):
    allocator = Allocator()
    kept = [allocator.alloc(100, 20) for _ in range(12)]
    for address in reversed(kept):
        for gradient in allocator.alloc(100, 0), allocator.alloc(300, 0):
            allocator.free(gradient)
        allocator.free(address)
    assert "memory_grows" not in findings(sonde, allocator.pickled())


def test_growth_goes_by_the_steps_of_a_trace(sonde):
    events = []
    for step in range(5):
        block = {"Device Type": 0, "Device Id": -1, "Addr": step + 1, "Bytes": 4096,
                 "Total Allocated": 4096 * (step + 1)}
        events += [dict(ph="X", cat="user_annotation", name=f"ProfilerStep#{step}", pid=1, tid=1, ts=100 * step,
                        dur=100),
                   dict(ph="X", cat="cpu_op", name="aten::clone", pid=1, tid=1, ts=100 * step + 10, dur=10),
                   dict(ph="i", cat="cpu_instant_event", name="[memory]", pid=1, tid=1, ts=100 * step + 15, s="t",
                        args=block)]
    finding = findings(sonde, json.dumps({"traceEvents": events}))["memory_grows"]
    assert finding["alarm"] and "4.00 KiB with each step, over the last 4" in finding["text"]
    assert sonde.column("growth", "bytes_per_repeat", "t", key="site") == {"aten::clone": 4096}


@pytest.mark.parametrize("request_size, words", [(500_000, "fragmentation is the cause"), (2 << 20, "too little even")])
def test_running_out_of_memory(sonde, request_size, words):
    allocator = training(steps=1)
    last = allocator.alloc(7, 35)
    allocator.add("oom", request_size, 40, device_free=1000)
    allocator.free(last)
    finding = findings(sonde, allocator.pickled())["out_of_memory"]
    assert finding["alarm"] and words in finding["text"] and "from /app/train.py:40" in finding["text"]
    assert held(sonde, allocator.pickled(), column="at_failure_bytes") == {"10": 1000, "30": 2000, "35": 7}
    failure, = sonde.rows("out-of-memory", "s")
    assert [failure[name] for name in ("requested_bytes", "live_bytes", "reserved_bytes", "device_free_bytes")] == [
        request_size, 3007, 1 << 20, 1000]
    assert sonde.rows("memory", "s")[0]["allocations"] == 7


def test_only_growth_beside_unused_bytes_is_fragmentation(sonde):
    allocator = Allocator(reserved=1000)
    allocator.alloc(400, 10)
    assert "memory_reserved" in findings(sonde, allocator.pickled())
    allocator.reserve(1000)
    allocator.alloc(700, 20)
    assert "it had 600 B unused" in findings(sonde, allocator.pickled())["memory_fragmented"]["text"]
    assert sonde.rows("memory", "t")[0]["reserved_peak_bytes"] == 2000


def test_annotations_are_slices(sonde):
    marks = [{"stage": stage, "name": "Optimizer.step", "device": 0, "time_us": START_US + at}
             for stage, at in (("START", -5), ("END", 4))]
    contents = pickle.dumps({**training().snapshot(), "external_annotations": marks})
    assert sonde.column("slices", "total_ns", sonde.write("s", contents)) == {"Optimizer.step": 4000}


class Command:
    def __reduce__(self):
        return os.mkdir, ("ran",)


def test_code_is_refused_and_never_run(sonde):
    contents = pickle.dumps({"segments": [Command()]}, 2)
    result = sonde.run("report", sonde.write("s", contents), status=3)
    assert f"opcode 0x63 at byte {contents.index(b'cposix')}" in result.stderr and not (sonde.folder / "ran").exists()


def test_other_pickles_cuts_cycles_and_endless_sharing(sonde):
    assert "no memory snapshot" in sonde.run("report", sonde.write("run/o.pkl", pickle.dumps({"a": 1})),
                                             status=3).stderr
    whole = training().pickled()
    sonde.write("run/s.pickle", whole)
    assert len(sonde.rows("info", "run")) == 1
    assert "cut short" in sonde.run("report", sonde.write("s", whole[:-200]), status=3).stderr
    snapshot = training().snapshot()
    snapshot["device_traces"][0].append(snapshot)
    assert held(sonde, pickle.dumps(snapshot)) == {"10": 1000, "20": 900, "30": 2000}
    snapshot["device_traces"] = [training(100).history] * 10_000
    assert "shared so often" in sonde.run("report", sonde.write("s", pickle.dumps(snapshot)), status=3).stderr


def test_values_may_lie_across_reads(sonde):
    allocator = training(steps=3000)
    allocator.history[9]["user_metadata"] = "x" * 700_000
    assert sonde.rows("memory", sonde.write("s", allocator.pickled()))[0]["allocations"] == 12_002
