"""The databases of torch_npu and msprof."""
import json

from support.gpu_databases import ascend_tables, write

WORK = {"MatMul": 500, "hcom_allReduce__210_0_1": 300, "MEMCPY_ASYNC": 40}


def test_wrappers_parts_and_waits_are_no_work(sonde, tmp_path):
    path = write(tmp_path / "a.db", ascend_tables())
    assert sonde.column("work", "total_ns", path) == WORK
    device, = sonde.rows("devices", path)
    assert (device["compute_ns"], device["communication_ns"], device["overlap_ns"]) == (500, 300, 100)
    assert sonde.column("slices", "count", path)["SDMA"] == 2
    assert sonde.column("work", "bytes", path)["hcom_allReduce__210_0_1"] == 64
    assert "task_without_operator" not in sonde.notes(path)


def test_operators_steps_ranks_and_memory(sonde, tmp_path):
    path = write(tmp_path / "a.db", ascend_tables())
    assert sonde.column("work", "total_ns", "--by", "op", path)["aten::mm"] == 500
    assert [row["step"] for row in sonde.rows("steps", path)] == [3]
    assert sonde.query("select rank from input", path) == [{"rank": 5}]
    pool, = sonde.rows("memory", path)
    assert (pool["pool"], pool["peak_bytes"], pool["reserved_peak_bytes"]) == ("npu:2", 2560, 4096)


def test_a_folder_with_both_forms_counts_once_and_is_left_as_it_was(sonde, tmp_path):
    folder = tmp_path / "run/ASCEND_PROFILER_OUTPUT"
    write(folder / "ascend_pytorch_profiler_5.db", ascend_tables(), "PRAGMA journal_mode = WAL")
    write(folder / "analysis.db", {"StepTraceTime": [{"step": 3}]})
    sonde.write(folder / "trace_view.json", json.dumps([dict(ph="X", name="MatMul", pid=1, tid=1, ts=1, dur=1)]))
    before = sorted(folder.iterdir())
    assert [row["format"] for row in sonde.rows("info", "run")] == ["ascend"]
    assert sorted(folder.iterdir()) == before
