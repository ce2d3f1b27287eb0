"""Writes each fuzz target's seeds, and a dictionary of the words that its parser looks for.

usage: SONDE=PROGRAM seeds.py FOLDER
"""
import gzip
import io
import json
import re
import sqlite3
import sys
import tarfile
import tempfile
import zipfile
import zlib
from contextlib import closing
from pathlib import Path

import zstandard

sys.path[:0] = [str(Path(__file__).parents[1] / folder) for folder in ("", "cli/compat", "cli/read", "cli/report")]

import test_costs  # noqa: E402
import test_machine_perf_trace  # noqa: E402
import test_nx_read  # noqa: E402
import test_perfetto_read  # noqa: E402
import test_pypto  # noqa: E402
import test_trace_json  # noqa: E402
import test_xspace  # noqa: E402
from support import (gpu_databases, jobs, measures, memstat, nx_capture, perf_data, programs,  # noqa: E402
                     pypto_buffers, samplers, simulated_job, snapshots, swimlanes, system_traces, timelines,
                     training_run, xspace)
from support.cli import ROOT, Sonde  # noqa: E402


def pack(files):
    """As packed.c reads it. `files` has the contents of each name."""
    pieces = []
    for name, contents in files.items():
        contents = contents.encode() if isinstance(contents, str) else contents
        gaps = [gap.span() for gap in re.finditer(b"\0{1000,}", contents)]
        for start, end in zip([0, *(end - 1 for _, end in gaps)], [*(start for start, _ in gaps), len(contents)]):
            pieces.append(f"\n==> {name}{f' {start}' if start else ''} <==\n".encode() + contents[start:end])
    return b"".join(pieces)


def files_in(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in sorted(folder.rglob("*")) if path.is_file()}


def recording(*events, **options):
    data = perf_data.Recording(*events, **options)
    data.comm(7, "app")
    data.kernel_map()
    data.mmap(7, 0x1000, 0x1000, "/bin/app", build_id=b"\1" * 20)
    data.fork(8, 7, time=5)
    data.mmap(8, 0x4000, 0x1000, "//anon", time=6)
    data.kernel_symbol(perf_data.KERNEL_TEXT + 0x2000000, 64, "bpf_prog", time=7)
    data.sample(0x1010, time=10, chain=[perf_data.IN_KERNEL, perf_data.KERNEL_TEXT + 8, perf_data.IN_USER, 0x1010],
                totals=((1, 5), (2, 6)), branches=[0x1020], registers=[0x7000, 0x1010] * bool(events), stack=bytes(16))
    data.sample(0x4010, pid=8, time=20, chain=[perf_data.IN_USER_LATER, 3], event=len(data.events) - 1)
    data.deferred_chain(3, [0x1010], time=21, pid=8)
    data.switch_out(22)
    data.switch_in(24)
    data.switch_out(26, preempted=True)
    data.lost(3, 30)
    data.exit(8, 40)
    data.build_id("/bin/app", b"\1" * 20)
    return data


def perf(sonde):
    full = [perf_data.Event(name, ids=(number,), fields=(1 << 17) - 1, read_format=31, registers=3 << 7,
                            flags=perf_data.SAMPLE_ID_ALL | perf_data.SWITCHES,
                            branch_type=perf_data.BRANCH_CALL_STACK) for number, name in enumerate("ab", 1)]
    yield from (recording().file(), recording().pipe(), recording(*full).file(), recording(big_endian=True).file())
    data = recording()
    data.compress()
    yield data.file()
    for version in 1, 2:
        data = recording(machine="aarch64")
        data.meta(simpleperf_version="1", event_type_info="cpu-clock,0,0", clockid="monotonic")
        data.symbols(version, "/bin/app", perf_data.FILE_ELF, [(0, 64, "_ZN3app4mainEv")], anchor=0)
        yield data.file()
    data = recording()
    yield pack(files_in(data.directory(sonde.folder / "threads", [data.records[-5:]])))
    yield pack({"perf.data.2024010100000000": recording().file(), "perf.data.2024010100000001": recording().file()})


def memory(sonde):
    report = memstat.Report()
    report.free(report.malloc(64))
    report.malloc(4096, mode="host")
    yield from (report.text(), report.text(rocm54=True))


def gpu_job():
    return xspace.space(*test_xspace.gpu_job())


def traces():
    return [training_run.two_steps(), *map(timelines.document, (timelines.training(), timelines.tangle(1, 20))),
            measures.trace(measures.dispatch(), measures.activity(), events=[measures.KERNEL])]


def exports(sonde, form):
    for contents in *traces(), recording().file(), next(memory(sonde)), gpu_job():
        sonde.run("convert", sonde.write("in", contents).name, "--format", form, "-o", "export")
        yield (sonde.folder / "export").read_bytes()


def trace_json(sonde):
    yield from (*traces(), *exports(sonde, "json"))
    yield json.dumps(test_trace_json.random_events(1, 30)[:15])
    yield json.dumps({"traceEvents": test_trace_json.kineto()})
    job = simulated_job.Job(100, 30, 200, steps=2, layers=3, waits="calls")
    yield pack(files_in(simulated_job.write_job(sonde.folder / "simulated", job)))
    for row in range(0, len(test_costs.COSTS), 4):
        yield test_costs.on(test_costs.H100,
                            [event for at, (op, given, _, _) in enumerate(test_costs.COSTS[row:row + 4])
                             for event in test_costs.call(op, given, 20 * at)])
    yield pack({"capture.json": test_costs.capture([4, 8]), "run.json": test_costs.replay("gemm", "relu")})
    yield pack(files_in(jobs.write_job(sonde.folder / "job", 3, steps=2, layers=1)))


def pypto(sonde):
    test_pypto.three_tasks(sonde)
    test_pypto.write_program(sonde)
    sonde.write("out/machine_trace_perf_data_0.json", json.dumps(test_machine_perf_trace.LAUNCH))
    for variant in test_pypto.HEADERS:
        test_pypto.write_topology(sonde, {0: [1, 2], 1: [2], 2: []}, variant)
        yield pack(files_in(sonde.folder / "out"))
    for layout in pypto_buffers.RELEASE, pypto_buffers.JUNE, pypto_buffers.AUGUST:
        device = pypto_buffers.Device(layout)
        device.add_task(0, 1, 100, 200, sets=[150])
        device.add_task(1, 2, 120, 260, waits=[160])
        device.set_rounds(1)
        device.add_core_stamp(0, 0, 0, 90)
        device.set_thread_stamps(1, 0, 4, 95, 99)
        assert pypto_buffers.Dumper(device).save_raw(sonde.folder / "raw") == 0
        yield pack({"raw": (sonde.folder / "raw").read_bytes()})


def nx(sonde):
    for mode in 0, 1:
        yield pack(files_in(nx_capture.write_capture(sonde.folder / f"nx{mode}", mode, generation=mode + 1)))


def nx_dump(sonde):
    for mode, stripes in nx_capture.DEFAULT_STRIPES.items():
        yield pack({f"Graph_Pipeline_0_Statistics_{mode}.bin": nx_capture.statistics(stripes, mode),
                    "Graph_Pipeline_0_Debug_Database.bin": nx_capture.database(nx_capture.DEFAULT_CHAINS)})


def nx_runner(sonde):
    yield json.dumps({"Memory Usage": [{"Command name": "a", "Session memory [bytes]": 64, "Iteration": 0}],
                      "Timestamps": [test_nx_read.command(1, 0, 100, "a"), test_nx_read.command(2, 120, 160)]})
    timer = {"name": "Submit", "value": 3, "unit": "microseconds"}
    yield json.dumps({"Run Scenario": {"counters": [timer, timer]}, "Total Scenario Time": 12,
                      "Uncategorized": [timer]})


def database_file(tables):
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.execute("PRAGMA page_size = 512")
        gpu_databases.fill(connection, tables)
        return connection.serialize()


def databases(tables):
    """As the text that database.c reads. Damaged files would crowd these out, so they are seeds of `archive`."""
    lines = []
    for name, rows in tables.items():
        columns = list(dict.fromkeys(key for row in rows for key in row))
        lines += [[f"#{name}", *columns], *([str(row.get(column, "")) for column in columns] for row in rows)]
    yield pack({"run.tables": "\n".join(map("\t".join, lines))})


def xspaces(sonde):
    yield gpu_job()
    yield xspace.tpu(100.0, 800.0, (5, None), (20, 4), flops=10**6, size=4096)
    tpu = xspace.Plane("/device:TPU:0")
    tpu.kind("fusion.1", program_id=5, hlo_category=xspace.Ref("loop fusion"))
    tpu.line("Steps", tpu.event("1", 0, 90, step_num=1)).line("XLA Modules", tpu.event("jit_f(5)", 5, 50, run_id=2))
    tpu.line("XLA Ops", tpu.event("fusion.1", 10, 20))
    ops = [xspace.hlo_op("fusion.1", "jit(f)/add", frame=1, dimensions=[2, 3])]
    yield xspace.space(tpu, xspace.programs(5, "jit_f", ops, [("f.py", 3)]),
                       xspace.environment(10**18), errors=["lost"])


def perfetto(sonde):
    plain = test_perfetto_read.THREAD + test_perfetto_read.NESTED
    yield from (plain, test_perfetto_read.packet(_50=zlib.compress(plain)), *exports(sonde, "perfetto"))
    yield system_traces.app_start()


def memory_snapshots(sonde):
    allocator = snapshots.training(leak=8)
    allocator.reserve(64)
    allocator.add("oom", 5000, 40, device_free=10)
    yield from (allocator.pickled(), allocator.pickled(2, first=3, times=False))


def archives(sonde):
    text = next(memory(sonde)).encode()
    for form in tarfile.GNU_FORMAT, tarfile.PAX_FORMAT:
        with tarfile.open(fileobj=(out := io.BytesIO()), mode="w", format=form) as tar:
            for name, kind in ("run/" + "é" * 60, tarfile.REGTYPE), ("run/link", tarfile.SYMTYPE):
                entry = tarfile.TarInfo(name)
                entry.type, entry.size = kind, len(text) * (kind == tarfile.REGTYPE)
                tar.addfile(entry, io.BytesIO(text))
        yield (packed := out.getvalue()[:tar.offset])
    for method in zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED:
        with zipfile.ZipFile(out := io.BytesIO(), "w") as archive:
            archive.writestr(zipfile.ZipInfo("run/report.json"), text, method)
        yield out.getvalue()
    yield from (gzip.compress(packed, mtime=0), gzip.compress(text, 0, mtime=0) * 2, zstandard.compress(text),
                text.decode().encode("utf-16"), database_file(gpu_databases.nsys_tables()))


def binaries(sonde):
    """Small pages keep them within the length that the fuzzer tries."""
    def library(*flags):
        return programs.compile_program("names.c", sonde.folder / "names", "-shared", "-fPIC", "-nostdlib",
                                        "-Wl,-z,max-page-size=16,-z,common-page-size=16", *flags)
    yield library().read_bytes()
    yield library("-g", "-O2").read_bytes()
    yield library("-g1", "-gz", "-fno-asynchronous-unwind-tables").read_bytes()
    yield programs.shrink_to_mini_debug_info(library()).read_bytes()
    debug = sonde.write("names.debug", library("-Wl,--build-id=none").read_bytes())
    programs.output_of("objcopy", "--strip-all", f"--add-gnu-debuglink={debug}", debug, sonde.folder / "stripped")
    yield pack({"program": (sonde.folder / "stripped").read_bytes(), debug.name: debug.read_bytes()})
    arm64 = bytearray(library().read_bytes())
    arm64[18] = 183  # only the machine's number, so that no cross compiler is needed
    yield bytes(arm64)
    yield "ffffffff81000000 T _text\nffffffff81000040 t idle\nffffffffc0000000 t probe\t[driver]\n"
    yield "4000 100 jitted\n4080 10 _ZN3app4mainEv\n4100 9 py::f:/a.py\n4200 9 JS:*f /a.js:1:2\n"


def manifests(sonde):
    clock = [{"monotonic_ns": time, "wall_ns": 10**18 + time, "host_wall_ns": 10**18 + 2 * time, "uncertainty_ns": 9}
             for time in (5, 5000)]
    sources = [{"name": name, "boot": "b", "folder": f"dut/{name}", "symbols": "dut/symbols", "command": [name],
                "notes": [{"severity": "warning", "code": "lost", "count": 2, "message": "some were lost"}]}
               for name in ("perf", "pjrt")]
    target = {"name": "dut", "address": "ssh://dut", "boots": [{"id": "b", "clock": clock}], "sources": sources}
    manifest = {"sonde_capture": 1, "status": "complete", "command": ["true"], "targets": [target]}
    yield json.dumps(manifest).encode() + pack({
        "dut/perf/perf.data": recording().pipe(), "dut/pjrt/run.xplane.pb": gpu_job(),
        "dut/symbols/tmp/perf-8.map": "4000 100 jitted\n"})


def journals(sonde):
    yield json.dumps({"sonde_run": 1, "address": "local", "identity": "i", "folder": "/var/tmp/sonde-1",
                      "capture": "/run%25", "target": "local"})
    yield from ("guarded\n/var/tmp/sonde-1\nuser@host\n", "failed cannot set it\nvalue_changed_meanwhile it did\n")


def summaries(sonde):
    """The folders that the tests keep, since a new one depends on when and where it is made. One part in each."""
    for folder in sorted(path for path in (ROOT / "tests/compatibility").glob("summary-*") if path.is_dir()):
        files = {name: gzip.decompress(contents) for name, contents in files_in(folder).items()}
        index = files.pop("index.sonde-summary")
        yield from (index + pack({name: part}) for name, part in files.items())
        yield index + pack(files)


# Each target's seeds, and the sources that hold its words.
TARGETS = {
    "perf": (perf, "read/perf/**/*.c"),
    "memstat": (memory, "read/memstat/*.c"),
    "trace-json": (trace_json, "read/trace_json/*.c", "read/names/*.c", "read/names/costs/*.c"),
    "pypto": (pypto, "read/pypto/*.c"),
    "pypto3": (lambda sonde: [pack(swimlanes.files())], "read/pypto3/*.c"),
    "nx": (nx, "read/nx/*.c"),
    "nx-dump": (nx_dump, "read/nx/*.c"),
    "nx-runner": (nx_runner, "read/nx/runner.c"),
    "nsys": (lambda sonde: databases(gpu_databases.nsys_tables()), "read/nsys/*.c"),
    "rocpd": (lambda sonde: databases(gpu_databases.rocpd_tables()), "read/rocpd/*.c"),
    "rocprof-json": (lambda sonde: [gpu_databases.rocprof_json()], "read/rocpd/json.c"),
    "ascend": (lambda sonde: databases(gpu_databases.ascend_tables()), "read/ascend/*.c"),
    "torch-memory": (memory_snapshots, "read/snapshot/*.c"),
    "xspace": (xspaces, "read/xspace/*.[ch]"),
    "perfetto": (perfetto, "read/perfetto/**/*.c"),
    "pprof": (lambda sonde: [samplers.pprof()],),
    "folded": (lambda sonde: [samplers.FOLDED], "read/samplers/folded.c"),
    "speedscope": (lambda sonde: [json.dumps(samplers.SPEEDSCOPE)], "read/samplers/speedscope.c"),
    "cpuprofile": (lambda sonde: [json.dumps(samplers.CPUPROFILE)], "read/samplers/cpuprofile.c"),
    "json": (nx_runner, "wire/json.c"),
    "protobuf": (xspaces,),
    "archive": (archives, "read/refusal.c"),
    "elf": (binaries, "symbols/*.c"),
    "manifest": (manifests, "capture/manifest.c"),
    "journal": (journals, "device/journal.c", "device/ledger.c"),
    "summary": (summaries,),
}


def dictionary(patterns):
    sources = "".join(path.read_text() for pattern in patterns for path in sorted((ROOT / "src").glob(pattern)))
    words = {"1e308", "null", *re.findall(r'"([\w:/#.\[\]-][\w :/#.\[\]-]{0,30})"', sources, re.ASCII)}
    return "".join(f'"{word}"\n' for word in sorted(words) if not word.endswith(".h"))


def main(folder):
    out = Sonde(Path(folder))
    for target, (make, *patterns) in TARGETS.items():
        with tempfile.TemporaryDirectory() as scratch:
            for number, seed in enumerate(make(Sonde(Path(scratch)))):
                out.write(f"{target}/{number}", seed)
        out.write(f"{target}.dict", dictionary(patterns))


if __name__ == "__main__":
    main(sys.argv[1])
