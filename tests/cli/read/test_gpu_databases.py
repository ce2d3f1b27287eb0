"""The readers of Nsight Systems' export and of rocpd, and how any SQLite file is treated."""
import gzip
import json
import random
import shutil
import sqlite3
from contextlib import closing

import pytest

from support.gpu_databases import fill, global_id, nsys_tables, rocpd_tables, write

both = pytest.mark.parametrize("make", [nsys_tables, rocpd_tables])


def totals(sonde, *arguments, **options):
    return sonde.column("slices", "total_ns", *arguments, **options)


def events(sonde, path):
    return json.loads(sonde.run("convert", "--format", "json", "-o", "-", path).stdout)["traceEvents"]


def named(sonde, path, name):
    return next(event for event in events(sonde, path) if event.get("name") == name)


def test_nsys_slices(sonde, tmp_path):
    path = write(tmp_path / "a", nsys_tables())
    assert totals(sonde, path) == {
        "step 7": 2000, "forward": 490, "aten::mm": 60, "ready": 0, "cudaLaunchKernel": 20, "cudaEventRecord": 5,
        "cudaStreamWaitEvent": 5, "cuLaunchKernelEx": 20, "cudaMemcpyAsync": 20, "cudaStreamSynchronize": 1000,
        "gemm": 870, "ncclDevKernel_AllReduce": 490, "Memcpy DtoH (Device -> Pinned)": 180}
    assert named(sonde, path, "gemm")["args"]["gridX"] == 64
    assert sonde.column("work", "total_ns", "--by", "op", path)["aten::mm"] == 870
    assert sonde.column("work", "total_ns", "--by", "scope", path)["forward"] == 1540


def test_rocpd_slices(sonde, tmp_path):
    path = write(tmp_path / "a", rocpd_tables())
    assert totals(sonde, path) == {
        "step 7": 2000, 'for"ward': 140, "ready": 0, "hipLaunchKernel": 20, "hipExtLaunchKernel": 20,
        "hipMemcpyAsync": 20,
        "hipDeviceSynchronize": 1000, "gemm": 870, "ncclDevKernel_Generic": 490, "MEMORY_COPY_HOST_TO_DEVICE": 180}
    assert named(sonde, path, "gemm")["args"]["grid_size_x"] == 64
    assert named(sonde, path, "hipLaunchKernel")["args"]["sharedMemBytes"] == "48"
    assert sonde.column("work", "total_ns", "--by", "scope", path)['for"ward'] == 870


@pytest.mark.parametrize("make, gpu", [(nsys_tables, "GPU 3"), (rocpd_tables, "GPU 1")])
def test_devices_steps_and_memory(sonde, tmp_path, make, gpu):
    path = write(tmp_path / "a", make())
    (device,) = sonde.rows("devices", path)
    assert device["device"] == gpu
    assert (device["compute_ns"], device["communication_ns"], device["memory_ns"]) == (870, 490, 180)
    assert [row["step"] for row in sonde.rows("steps", path)] == [7]
    (pool,) = sonde.rows("memory", path)
    assert (pool["pool"], pool["peak_bytes"], pool["end_bytes"]) == (gpu, 500, 200)


def test_nsys_waits_become_flows(sonde, tmp_path):
    tables = nsys_tables()

    def flows(name):
        return sum(event["ph"] == "s" for event in events(sonde, write(tmp_path / name, tables)))

    assert flows("all") == 5
    del tables["CUPTI_ACTIVITY_KIND_CUDA_EVENT"]
    assert flows("no_events") == 4
    assert sonde.notes(tmp_path / "no_events")["nsys_wait_unmatched"]["count"] == 1
    del tables["CUPTI_ACTIVITY_KIND_SYNCHRONIZATION"]
    assert flows("launches") == 3


def test_nsys_graphs_open_ranges_and_bad_rows(sonde, tmp_path):
    tables = nsys_tables()
    tables["CUPTI_ACTIVITY_KIND_GRAPH_TRACE"] = [{"start": 1700, "end": 1800, "globalPid": global_id(50), "deviceId": 0,
                                                  "graphId": 2}]
    tables["NVTX_EVENTS"] += [{"eventType": 59, "globalTid": global_id(50, 51), **row} for row in [
        {"start": 1900, "text": "open"}, {"start": "soon", "text": "untimed"},
        {"start": 5, "end": 1, "text": "backward"}]]
    tables["SCHED_EVENTS"] = [{"start": 1}] * 3
    path = write(tmp_path / "a", tables)
    found, notes = totals(sonde, path), sonde.notes(path)
    assert [found.get(name) for name in ("CUDA graph 2", "open", "untimed", "backward")] == [100, 100, None, 0]
    assert {"nsys_graphs_whole", "time_invalid", "duration_invalid"} <= set(notes)
    assert "SCHED_EVENTS (3)" in notes["table_skipped"]["message"]


@pytest.mark.parametrize("tables", [nsys_tables(pids=(50, 60)), rocpd_tables("") | rocpd_tables("_b", 60)])
def test_processes_that_share_a_file_and_a_gpu_keep_their_own_ids(sonde, tmp_path, tables):
    path = write(tmp_path / "a", tables)
    assert totals(sonde, path)["gemm"] == 2 * 870
    assert len(sonde.rows("devices", path)) == 1
    assert [row["peak_bytes"] for row in sonde.rows("memory", path)] == [500, 500]
    launchers = [event["tid"] for event in events(sonde, path) if event["ph"] == "s"]
    assert launchers.count(51) == launchers.count(61) == 3


def test_rank_comes_from_the_environment_and_nothing_else_does(sonde, tmp_path):
    for tables in (nsys_tables(environment="KEY=secret;SLURM_PROCID=0;RANK=5;WORLD_SIZE=8"),
                   rocpd_tables(environment={"KEY": "secret", "PMI_RANK": "5", "PMI_SIZE": "8"})):
        path = write(tmp_path / next(iter(tables)), tables)
        assert [row["rank"] for row in sonde.rows("ranks", path)] == [5]
        assert "secret" not in json.dumps(events(sonde, path))


@both
def test_schema_far_into_a_compressed_file_or_pipe(sonde, tmp_path, make):
    path = write(tmp_path / "a", {f"padding{n}" + "x" * 300: [{"a": 1}] for n in range(40)} | make())
    assert path.read_bytes().find(b"CUPTI" if make is nsys_tables else b"rocpd_info_process") > 65536
    packed = gzip.compress(path.read_bytes())
    assert totals(sonde, sonde.write("b", packed))["gemm"] == totals(sonde, "-", input=packed)["gemm"] == 870


@both
def test_write_ahead_log_is_read_and_nothing_is_touched(sonde, tmp_path, make):
    folder = tmp_path / "copy"
    folder.mkdir()
    with closing(sqlite3.connect(tmp_path / "a")) as connection:
        connection.executescript("PRAGMA synchronous = OFF; PRAGMA journal_mode = WAL")
        fill(connection, make())
        for name in ("a", "a-wal"):
            shutil.copy(tmp_path / name, folder)
    before = {path.name: path.read_bytes() for path in folder.iterdir()}
    assert totals(sonde, folder)["gemm"] == 870
    assert "database_log_read" in sonde.notes(folder)
    assert {path.name: path.read_bytes() for path in folder.iterdir()} == before
    assert totals(sonde, tmp_path / "a")["gemm"] == 870  # in WAL mode, with no log


@pytest.mark.parametrize("change, copies, notes", [
    (lambda log: log, 1, {"database_log_read"}),
    (lambda log: log + log[32:40] + bytes(5000), 1, {"database_log_read"}),  # left from before the log was restarted
    (lambda log: log[:-100], 0, {"database_log_read", "database_unfinished"}),
    (lambda log: log[:-1] + bytes([log[-1] ^ 1]), 0, {"database_log_read", "database_unfinished"}),
    (lambda log: log[:24] + bytes(8) + log[32:], 0, {"database_unfinished"}),
    (lambda log: log[:32], 0, set()),
], ids=["whole", "stale-end", "cut", "damaged", "damaged-header", "no-frames"])
def test_a_log_that_sqlite_drops_in_silence_is_warned_about(sonde, tmp_path, change, copies, notes):
    path = write(tmp_path / "a", nsys_tables(), "PRAGMA journal_mode = WAL")
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript("""PRAGMA synchronous = OFF; UPDATE PROCESSES SET name = 'python';
            INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL SELECT * FROM CUPTI_ACTIVITY_KIND_KERNEL""")
        copy = sonde.write("b", path.read_bytes())
        sonde.write("b-wal", change((tmp_path / "a-wal").read_bytes()))
    assert totals(sonde, copy)["gemm"] == 870 * (1 + copies)
    assert {code for code in sonde.notes(copy) if code.startswith("database_")} == notes


def test_journal_is_warned_about(sonde, tmp_path):
    path = write(tmp_path / "a", nsys_tables())
    sonde.write("a-journal", b"\xd9\xd5\x05\xf9")
    assert sonde.notes(path)["database_unfinished"]["severity"] == "warning"


def test_the_files_own_sql_never_runs(sonde, tmp_path):
    path = write(tmp_path / "a", nsys_tables(), """
        CREATE VIEW OSRT_API AS WITH RECURSIVE n(start) AS (SELECT 1 UNION ALL SELECT start FROM n) SELECT start FROM n;
        ALTER TABLE CUPTI_ACTIVITY_KIND_KERNEL ADD COLUMN gridY AS (gridX + 1);""")
    assert "gridY" not in named(sonde, path, "gemm")["args"]
    assert "table_damaged" not in sonde.notes(path)


def test_cut_short_keeps_the_rows_before(sonde, tmp_path):
    path = write(tmp_path / "a", nsys_tables(), "INSERT INTO NVTX_EVENTS SELECT * FROM NVTX_EVENTS;" * 9)
    path.write_bytes(path.read_bytes()[:-5000])
    assert {"cut_short", "table_damaged"} <= set(sonde.notes(path))
    found = totals(sonde, path)
    assert found["gemm"] == 870 and 0 < found["forward"] < 490 * 512


@both
def test_damage_never_crashes(sonde, tmp_path, make):
    whole, chance = write(tmp_path / "a", make()).read_bytes(), random.Random(1)
    used = [at for at, byte in enumerate(whole) if byte and at > 4096]
    for _ in range(15):
        damaged = bytearray(whole)
        for at in chance.sample(used, 12):
            damaged[at] = chance.randrange(256)
        assert sonde.run("report", sonde.write("b", damaged), status=None).returncode in (0, 3)


@pytest.mark.parametrize("tables, words", [
    ({"bookmarks": [{"a": 1}]}, "not one of rocprofv3"),
    ({"rocpd_op": [{"a": 1}], "rocpd_string": [{"a": 1}]}, "rpd2tracing"),
    ({"StringTable": [{"a": 1}], "CUPTI_ACTIVITY_KIND_KERNEL": [{"a": 1}]}, "nvprof"),
    ({"rocpd_info_process": [{"a": 1}], "rocpd_region": [{"start_id": 1}]}, "version 4"),
])
def test_other_databases_are_named(sonde, tmp_path, tables, words):
    assert words in sonde.run("report", write(tmp_path / "a", tables), status=3).stderr


def test_folder_passes_over_unrelated_databases_and_exported_reports(sonde, tmp_path):
    write(tmp_path / "run/report.sqlite", nsys_tables())
    write(tmp_path / "run/other.db", {"bookmarks": [{"a": 1}]})
    write(tmp_path / "run/own.db", {"slice": [{"a": 1}]}, "PRAGMA application_id = 0x536F6E64")
    sonde.write("run/report.nsys-rep", "NVIDIA Tegra Profiler Report")
    assert [row["format"] for row in sonde.rows("info", "run")] == ["nsys"]
    assert "file_unreadable" not in sonde.notes("run")
    assert "Sonde wrote" in sonde.run("report", "run/own.db", status=3).stderr
