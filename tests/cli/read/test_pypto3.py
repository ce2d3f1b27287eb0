"""PyPTO 3's swimlane records."""
import json

import pytest

from support import swimlanes

WORK = {"matmul": 2000, "bias": 1000, "relu": 2800}
RECORDS = "run/l2_swimlane_records.json"


@pytest.fixture(autouse=True)
def capture(sonde):
    for name, text in swimlanes.files().items():
        sonde.write(f"run/{name}", text)


def work(sonde):
    return sonde.column("work", "total_ns", "run")


def test_tasks_cores_and_phases(sonde):
    sonde.write("run/merged_swimlane_1.json", '{"traceEvents": [{"ph": "X", "name": "a", "ts": 1, "dur": 1}]}')
    assert work(sonde) == WORK and len(sonde.rows("info", "run")) == 1
    assert {row["unit"]: (row["units"], row["span_ns"], row["unit_busy_ns"])
            for row in sonde.rows("devices", "run")} == {"cube": (1, 5000, 2000), "vector": (3, 5000, 3800)}
    assert sonde.column("slices", "total_ns", "run") == {**WORK, "dispatch": 300, "submit": 40}
    assert sonde.rows("work", "--by", "shape", "run")[0]["name"].endswith("FLOAT32[16,128]")
    assert not sonde.run("report", "run").stderr


def test_every_block_waits_for_the_last_row_of_its_predecessor(sonde):
    edges = sonde.query("select a.name as a, b.name as b from flow join slice a on a.id = from_id "
                        "join slice b on b.id = to_id", "run")
    assert edges == [{"a": "matmul", "b": "relu"}] * 2
    assert [row["name"] for row in sonde.rows("critical-path", "run") if row["name"] in WORK] == ["matmul", "relu"]
    assert sonde.column("gaps", "total_ns", "--by", "unit", "run", key="cause")["dependency"] == 800


def test_later_releases(sonde):
    records = swimlanes.records("chip_swimlane_level")
    records["aicore_tasks"] = [[*row, 3] for row in records["aicore_tasks"]]
    records["scheduler_tasks"] = {"records": [[*row, 3] for row in records.pop("aicpu_tasks")]}
    records["scheduler_records"] = {"streams": [{"records": records.pop("aicpu_scheduler_phases")[1],
                                                 "capture": {"dropped": 2}}]}
    records["host_device_uploads"] = [{"start_host_ns": 1, "end_host_ns": 2}]
    (sonde.folder / RECORDS).unlink()
    sonde.write("run/chip_swimlane_records.json", json.dumps(records, indent=1))
    assert work(sonde) == WORK and sonde.column("slices", "total_ns", "run")["dispatch"] == 300
    assert set(sonde.notes("run")) == {"phases_dropped", "host_phases_skipped"}


def test_the_first_releases(sonde):
    tasks = [dict(task_id=swimlanes.FIRST, func_id=kernel, core_id=core, core_type=kind, start_time_us=0,
                  end_time_us=1.5)
             for kernel, core, kind in ((2, 0, "aic"), (-1, 2, "aiv"))]
    sonde.write(RECORDS, json.dumps({"l2_perf_level": 1, "tasks": tasks}))
    assert work(sonde) == {"relu": 1500, "bias": 1500}
    assert [row["unit"] for row in sonde.rows("devices", "run")] == ["cube", "vector"]


def test_missing_side_files_say_why_names_are_missing(sonde):
    sonde.write("run/name_map_y.json", "{}")
    assert work(sonde) == {"kernel 0": 2000, "kernel 1": 1000, "kernel 2": 2800}
    assert "several" in sonde.notes("run")["kernel_names_missing"]["message"]
    (sonde.folder / "run/deps.json").unlink()
    assert work(sonde) == {"task": 5800} and "task_graph_missing" in sonde.notes("run")


def test_whole_numbers_that_a_tool_saved_with_a_point(sonde):
    sonde.write(RECORDS, json.dumps(json.loads(json.dumps(swimlanes.records()), parse_int=float)))
    assert work(sonde) == WORK and "task_damaged" not in sonde.notes("run")


def test_losses_cuts_and_a_missing_rate(sonde):
    records = swimlanes.records()
    del records["aicore_tasks"][0]
    text = json.dumps(records)
    sonde.write(RECORDS, text)
    assert sonde.notes("run")["core_records_lost"]["count"] == 1
    sonde.write(RECORDS, text[:text.index('"aicpu_tasks"') - 12])
    assert work(sonde) == {"bias": 1000, "relu": 1000} and "cut_short" in sonde.notes("run")
    sonde.write(RECORDS, text.replace("clock_freq_hz", "rate"))
    assert "clock_freq_hz" in sonde.run("report", "run", status=3).stderr


@pytest.mark.parametrize("indent", [None, 8])
def test_a_file_of_many_pieces(sonde, indent):
    count, records = 10_000, swimlanes.records()
    starts = range(swimlanes.ORIGIN, swimlanes.ORIGIN + 100 * count, 100)
    records["aicore_tasks"] = [[0, swimlanes.FIRST, turn, start, start + 7, 5] for turn, start in enumerate(starts)]
    records["aicpu_tasks"] = [[0, turn, start - 1, start + 9] for turn, start in enumerate(starts)]
    records["aicpu_scheduler_phases"] = [[{"kind": "scan", "start_cycles": start, "end_cycles": start + 2}
                                          for start in starts]]
    text = json.dumps({"unknown": "x" * 500_000, **records}, indent=indent, sort_keys=True)
    sonde.write(RECORDS, text)
    assert sonde.column("slices", "total_ns", "run") == {"matmul": 140 * count, "scan": 40 * count, "submit": 40}
    assert not {"cut_short", "core_records_lost"} & set(sonde.notes("run"))
    text = json.dumps(records, indent=indent)
    sonde.write(RECORDS, text[:text.index(str(starts[9000]))])
    assert work(sonde) == {"matmul": 140 * 9000} and "cut_short" in sonde.notes("run")
