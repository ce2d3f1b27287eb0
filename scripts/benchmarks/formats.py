"""Generated inputs in the vendors' other formats, with about the mix of events that real ones have."""
import fnmatch
import json
import sqlite3
import struct
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path

from .measure import Command, medians, print_heading, print_row, verdict
from .shapes import field, varint

RATE_GOAL = 300  # MB/s
DATABASE_GOAL = 2  # times SELECT *
START = 10**15


def snapshot(count: int) -> Iterator[bytes]:
    """Each block has three entries and two stacks of 64 frames, which are shared, as with C++ frames on."""
    words = "action addr size time_us frames alloc free_requested free_completed filename name line".split()
    get = {word: b"h%c" % slot for slot, word in enumerate(words)}

    def text(word: str) -> bytes:
        return b"\x8c%c%s" % (len(word), word.encode())

    frames = b"".join(b"}\x94(" + get["filename"] + text(f"/app/layer{line % 9}.py") + get["name"] + text("forward")
                      + get["line"] + b"M" + struct.pack("<H", line) + b"u" for line in range(700))
    stacks = [b"]\x94(" + b"".join(b"j" + struct.pack("<I", len(words) + (first + depth * 7) % 700) if depth % 2 else
                                   b"h%c" % (len(words) + depth) for depth in range(64)) + b"e" for first in range(500)]
    yield (b"\x80\x04}(" + text("segments") + b"]" + text("shared") + b"("
           + b"".join(text(word) + b"\x94" for word in words) + frames + b"t" + text("device_traces") + b"]](")

    def entry(action: str, block: int, time: int, stack: bytes) -> bytes:
        return (b"}\x94(" + get["action"] + get[action] + get["addr"] + b"\x8a\x08"
                + struct.pack("<q", (block % 4096) << 20)
                + get["size"] + b"J" + struct.pack("<i", 512 * (block % 500 + 1)) + get["time_us"] + b"\x8a\x08"
                + struct.pack("<q", START + time) + get["frames"] + stack + b"u")

    for block in range(count + 1000):
        if block < count:
            yield entry("alloc", block, block, stacks[block % 500])
        if block >= 1000:
            yield entry("free_requested", block - 1000, block, stacks[block % 50])
            yield entry("free_completed", block - 1000, block, b"]\x94") + b"e(" * (block % 333 == 0)
    yield b"eau."


def system_trace(count: int) -> Iterator[bytes]:
    """A bundle has 100 switches, 60 wakings, 100 marks and 100 events of other kinds."""
    marks = [field(2, 1000 + mark // 2)
             + field(3, field(2, b"E|1000\n" if mark % 2 else b"B|1000|drawFrame %d\n" % mark))
             for mark in range(100)]
    other = field(2, 1000) + field(301, field(1, 3) + field(2, 123456789) + field(3, 1) + field(4, 99999))
    for index in range(count):
        cpu, time = index % 8, START + index // 8 * 1_000_000 + index % 8
        tids = [varint(1000 + 50 * cpu + (index + turn) % 50) for turn in range(160)]
        compact = (field(5, b"worker") + field(1, varint(time) + varint(9000) * 99) + field(2, b"\1" * 100)
                   + field(3, b"".join(tids[:100])) + field(4, b"x" * 100) + field(6, bytes(100))
                   + field(7, varint(time + 5) + varint(9000) * 59) + field(8, b"".join(tids[1:61]))
                   + field(9, bytes(60))
                   + field(10, b"x" * 60) + field(11, bytes(60)))
        stamps = [field(1, time + 9000 * turn + cpu * 100) for turn in range(0, 100, 2)]
        events = b"".join(field(2, stamps[turn // 2] + mark) + field(2, stamps[turn // 2] + other)
                          for turn, mark in enumerate(marks))
        yield field(1, field(10, 2) + field(1, field(1, cpu) + field(4, compact) + events))


def rocm_trace(count: int) -> Iterator[bytes]:
    for track, name in (1, b"THREAD 0"), (2, b"COMPUTE AGENT [1] QUEUE [0] (GPU)"):
        yield field(1, field(10, 1) + field(60, field(1, track) + field(2, name)))
    arguments = b"".join(field(4, field(10, name) + field(3, 2))
                         for name in b"begin_ns end_ns delta_ns agent queue".split())
    kinds = (1, b"hip_api", b"hipLaunchKernel"), (2, b"kernel_dispatch", b"Cijk_Alik_Bljk_BBS_BH_MT256x256x64.kd")
    begins = [field(9, 1) + field(11, track) + field(22, kind) + field(23, name) + arguments
              for track, kind, name in kinds]
    for index in range(count):
        for track, begin in enumerate(begins, 1):
            time = START + 1000 * index + 100 * track
            yield field(1, field(10, 1) + field(8, time) + field(11, begin + field(36, index + 1)))
            yield field(1, field(10, 1) + field(8, time + 90) + field(11, field(9, 2) + field(11, track)))


def rocprof_json(count: int) -> Iterator[bytes]:
    tables = {"metadata": {"pid": 7}, "agents": [{"id": {"handle": 9}, "type": 2}],
              "strings": {"buffer_records": [{"operations": ["hipLaunchKernel"]}]},
              "kernel_symbols": [{"kernel_id": 3, "kernel_name": "gemm"}]}
    record = (b'{"size":64,"kind":0,"operation":0,"thread_id":7,"correlation_id":{"internal":%d,"external":0},'
              b'"start_timestamp":%d,"end_timestamp":%d,"stream_id":{"handle":0}%s},')
    dispatch = (b',"dispatch_info":{"size":72,"agent_id":{"handle":9},"queue_id":{"handle":1},"kernel_id":3,'
                b'"workgroup_size":{"x":256,"y":1,"z":1},"grid_size":{"x":65536,"y":1,"z":1}}')
    yield b'{"rocprofiler-sdk-tool":[%s,"buffer_records":{' % json.dumps(tables)[:-1].encode()
    for name, more in (b"hip_api", b""), (b"kernel_dispatch", dispatch):
        yield b'"%s":[' % name
        for index in range(count):
            time = START + 1000 * index + 100 * bool(more)
            yield (record % (index + 1, time, time + 90, more))[:-1 if index == count - 1 else None]
        yield b"]}}]}" if more else b"],"


def swimlanes(count: int) -> Iterator[bytes]:
    metadata = {"clock_freq_hz": 50_000_000, "core_types": ["aic"] * 24 + ["aiv"] * 48}
    yield b'{\n  "chip_swimlane_level": 2,\n  "metadata": %s' % json.dumps(metadata).encode()
    for key in b"aicore_tasks", b"aicpu_tasks":
        yield b',\n  "%s": [' % key
        for index in range(count):
            core, turn = divmod(index, count // 72 + 1)
            time = 4 * 10**12 + 100 * turn
            yield b"," * bool(index) + (
                b"\n    [%d, %d, %d, %d, %d, 5]" % (core, (1 << 32) + index, turn, time, time + 80)
                if key == b"aicore_tasks" else b"\n    [%d, %d, %d, %d]" % (core, turn, time - 9, time + 90))
        yield b"\n  ]"
    yield b"\n}\n"


ASCEND_TABLES = {
    "PYTORCH_API": "'' || t startNs, '' || (t + 50) endNs, 7 globalTid, 1 name, i connectionId, 50001 type, "
                   "-1 sequenceNumber, 0 fwdThreadId, null inputDtypes, null inputShapes",
    "CONNECTION_IDS": "i id, i connectionId",
    "CANN_API": "t + 60 startNs, t + 70 endNs, 10000 type, 8 globalTid, i connectionId, 2 name",
    "TASK": "t + 100 startNs, t + 600 endNs, 0 deviceId, i connectionId, i globalTaskId, 7 globalPid, 3 taskType, "
            "0 contextId, 2 streamId, i taskId, 0 modelId",
    "COMPUTE_TASK_INFO": "4 name, i globalTaskId, 20 blockDim, 0 mixBlockDim, 3 taskType, 4 opType, null inputShapes"}


def write_ascend(path: Path, count: int) -> None:
    with closing(sqlite3.connect(path)) as database:
        database.execute("CREATE TABLE STRING_IDS (id INTEGER PRIMARY KEY, value)")
        database.executemany("INSERT INTO STRING_IDS VALUES (?, ?)",
                             enumerate(["", "aten::mm", "launch", "AI_CORE", "MatMul"]))
        for table, columns in ASCEND_TABLES.items():
            database.execute(f"CREATE TABLE {table} AS WITH RECURSIVE n(i, t) AS (SELECT 1, {START} UNION ALL "
                             f"SELECT i + 1, t + 1000 FROM n WHERE i < {count}) SELECT {columns} FROM n")
        database.commit()


def writer(make: Callable[[int], Iterator[bytes]]) -> Callable[[Path, int], None]:
    def write(path: Path, count: int) -> None:
        with path.open("wb") as file:
            file.writelines(make(count))
    return write


# Each one's writer, its count at scale 1, and the report that takes all that it holds.
FORMATS = {"torch-memory": (writer(snapshot), 172_000, "memory"),
           "perfetto, a system trace": (writer(system_trace), 3000, "slices,threads"),
           "perfetto, from rocprofv3": (writer(rocm_trace), 80_000, "work"),
           "rocprof-json": (writer(rocprof_json), 80_000, "work"),
           "pypto3": (writer(swimlanes), 200_000, "work"),
           "ascend": (write_ascend, 100_000, "work")}


def print_formats(pattern: str, sonde: str, scale: float, runs: int, scratch: Path) -> None:
    print_heading("Format", "Size", "Cost", "At ten times the size", "Rate there", "Its summary", "Goal")
    for name, (write, count, reports) in FORMATS.items():
        if not fnmatch.fnmatch(name, pattern):
            continue
        paths = scratch / "small", scratch / "large"
        for path, factor in zip(paths, (1, 10)):
            path.unlink(missing_ok=True)
            write(path, int(count * scale * factor))
        commands = [*(Command([sonde, "report", "-r", reports, str(path)]) for path in paths),
                    Command([sonde, "report", str(paths[1])])]
        if name == "ascend":
            commands.append(Command(["sqlite3", str(paths[1]), *(f"SELECT * FROM {table}" for table in ASCEND_TABLES)]))
        small, large, summary, *select = medians(commands, runs)
        rate = paths[1].stat().st_size / large.seconds / 1e6
        goal = (f"{large.seconds / select[0].seconds:.2f} times `sqlite3`'s `SELECT *`: "
                + verdict(large.seconds <= DATABASE_GOAL * select[0].seconds) if select
                else f"{RATE_GOAL} MB/s: {verdict(rate >= RATE_GOAL)}")
        print_row(name, f"{paths[0].stat().st_size / 1e6:.0f} MB", str(small), str(large), f"{rate:,.0f} MB/s",
                  str(summary), goal)
