"""rocpd's rows that are not what they seem: untimed ones, started ranges, and scratch memory."""
import json

import pytest

from support.gpu_databases import rocpd_tables, rocprof_json, write


def add_range(tables, name, text, start, end, category="MARKER_CORE_RANGE_API"):
    strings, events = tables["rocpd_string"], tables["rocpd_event"]
    strings += [{"id": len(strings) + 1, "string": name}, {"id": len(strings) + 2, "string": category}]
    events.append({"id": len(events) + 1, "category_id": len(strings), "extdata": json.dumps({"message": text})})
    tables["rocpd_region"].append({"start": start, "end": end, "pid": 1, "tid": 2, "name_id": len(strings) - 1,
                                   "event_id": len(events)})


def test_rows_that_were_never_timed_are_left_out(sonde, tmp_path):
    tables, boot = rocpd_tables(""), 10**12
    tables["rocpd_info_process"][0]["start"] = boot
    for name in ("kernel_dispatch", "memory_copy", "region", "memory_allocate", "sample"):
        rows = tables[f"rocpd_{name}"]
        times = [key for key in ("start", "end", "timestamp") if key in rows[0]]
        for row in rows:
            row.update({key: row[key] + boot for key in times})
        rows.append(rows[0] | dict.fromkeys(times, 0))
    tables["rocpd_region"].append(tables["rocpd_region"][0] | {"start": 0})
    path = write(tmp_path / "a", tables)
    (info,), (device,), note = sonde.rows("info", path), sonde.rows("devices", path), sonde.notes(path)["time_invalid"]
    assert (info["span_ns"], info["slices"], device["span_ns"]) == (2000, 10, 1560)
    assert (note["severity"], note["count"]) == ("warning", 6)


@pytest.mark.parametrize("name, start, end", [("roctxProcessRangeA", 50, 140), ("roctxRangeStartA", 50, 140),
                                              ("roctxProcessRangeA", 50, 300), ("request", 160, 260)])
def test_a_started_range_neither_nests_nor_owns_launches(sonde, tmp_path, name, start, end):
    tables = rocpd_tables("")
    add_range(tables, name, "request", start, end)
    path = write(tmp_path / "a", tables)
    assert sonde.column("work", "total_ns", "--by", "scope", path) == {'for"ward': 870, None: 670}
    own = sonde.column("slices", "self_ns", path)
    assert (own["request"], own['for"ward']) == (end - start, 120)


def test_a_range_that_is_named_by_its_text_and_nests_is_a_pushed_one(sonde, tmp_path):
    tables = rocpd_tables("")
    add_range(tables, "reduce", "reduce", 160, 240)
    add_range(tables, "PAGE_MIGRATE", None, 230, 900, category="KFD_PAGE_MIGRATE")
    assert sonde.column("work", "total_ns", "--by", "scope", write(tmp_path / "a", tables))["reduce"] == 490


@pytest.mark.parametrize("operations, expected", [
    ([("ALLOC", 4, None, 1000), ("FREE", None, None, 0), ("ALLOC", 4, None, 3000), ("RECLAIM", None, None, 0)],
     {"GPU 1 scratch": (3000, 0)}),
    ([("ALLOC", 4, 1, 1000), ("ALLOC", 4, 2, 200), ("FREE", 4, 1, 0), ("FREE", 4, 3, 0)],
     {"GPU 1 scratch": (1200, 200)}),
    # rocprofv3 gives every release the agent, and in some versions the size, of the first block.
    ([("ALLOC", 4, 1, 1000), ("ALLOC", 5, 2, 200), ("FREE", 4, 2, 1000)],
     {"GPU 1 scratch": (1000, 1000), "GPU 2 scratch": (200, 0)}),
    ([("ALLOC", 4, 0, 1000), ("ALLOC", 5, 0, 200), ("FREE", 4, 0, 0)],
     {"GPU 1 scratch": (1000, 0), "GPU 2 scratch": (200, 200)}),
], ids=["in turn", "by queue", "wrong agent", "by agent"])
def test_scratch_memory_is_freed(sonde, tmp_path, operations, expected):
    tables = rocpd_tables("")
    tables["rocpd_info_agent"].append({"id": 5, "type": "GPU", "type_index": 2})
    tables["rocpd_memory_allocate"] = [
        {"start": time, "end": time, "type": kind, "level": "SCRATCH", "agent_id": agent, "queue_id": queue,
         "address": 0, "size": size} for time, (kind, agent, queue, size) in enumerate(operations, 1)]
    rows = sonde.rows("memory", write(tmp_path / "a", tables))
    assert {row["pool"]: (row["peak_bytes"], row["end_bytes"]) for row in rows} == expected


@pytest.mark.parametrize("sort_keys", [False, True])
def test_rocprofv3s_own_json(sonde, sort_keys):
    path = sonde.write("1_results.json", json.dumps(json.loads(rocprof_json(2)), sort_keys=sort_keys))
    assert sonde.column("work", "total_ns", path) == {"gemm": 1000, "MEMORY_COPY_HOST_TO_DEVICE": 80}
    assert [(row["device"], row["model"]) for row in sonde.rows("devices", path)] == [("GPU 1", "gfx942")]
    assert sonde.query("select count(launch_id) as launched from work", path) == [{"launched": 2}]


def test_cut_json_gives_what_it_holds_and_yields_to_the_database(sonde, tmp_path):
    text = rocprof_json(2)
    sonde.write("run/1_results.json", text[:text.index('"memory_copy"') - 30])
    assert sonde.column("work", "total_ns", "run") == {"gemm": 500} and "cut_short" in sonde.notes("run")
    write(tmp_path / "run/1_results.db", rocpd_tables())
    assert [row["format"] for row in sonde.rows("info", "run")] == ["rocpd"]
