"""Made-up files and programs under the names that the manual's commands use."""
import gzip
import json
import shutil

from support import gpu_databases, memstat, snapshots, xspace
from support.cli import ROOT, Sonde
from support.jobs import write_job
from support.nx_capture import write_capture
from support.nx_phone import make_layer, make_workload
from support.perf_data import CPU, USUAL, Event, Recording
from support.programs import PROGRAMS, compile_program
from support.training_run import host, kernel, launched, trace

# Whatever the manual runs under sonde record. It does what the source that records it looks for.
WORKLOAD = """#!/bin/sh
if [ -n "$ROCSPARSE_MEMSTAT" ]; then {parts}/spin 20 && exec {parts}/solver 3 exit
elif [ -n "$TILE_FWK_OUTPUT_DIR" ]; then cp -R {files}/output/. "$TILE_FWK_OUTPUT_DIR"
elif [ -n "$VK_LAYER_CAPTURE_FOLDER" ]; then
  mkdir -p "$VK_LAYER_CAPTURE_FOLDER" && cp -R {files}/capture/. "$VK_LAYER_CAPTURE_FOLDER"
elif work=${{PYTHONPATH%%/hook*}} && [ -e "$work/settings" ]; then
  cp {files}/trace.json "$work/pid1.json" && printf 'saved\\tsteps\\t5\\t0\\t1\\tpid1.json\\n' >"$work/1.state"
  exec {parts}/spin 30
else
  case $LD_PRELOAD in *sonde-probe*) exec {parts}/host $HOST_STEPS ;; esac
  exec {parts}/spin 30
fi
"""
WORKLOADS_ON_PATH = "make", "python", "python3", "rocsparse-bench", "torchrun"
WORKLOADS_IN_FOLDER = "app", "program", "serve", "solver", "old/numbers", "new/numbers"
# It starts two tasks, however many are asked for.
SRUN = """#!/bin/sh
shift 2
for task in 0 1; do SLURM_PROCID=$task SLURM_STEP_NUM_TASKS=2 "$@" || exit; done
"""


def write_script(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    path.chmod(0o755)


def training_trace():
    """Twelve steps of 300 ms."""
    events = []
    for step in range(12):
        now = step * 300_000
        events.append(host(f"ProfilerStep#{step}", now, now + 300_000, "user_annotation"))
        for op, name in ("aten::mm", "gemm"), ("aten::fill_", "fill<FillFunctor>"), ("aten::sdpa", "flash_attn_fwd"):
            events += [host(op, now + 10, now + 90, **{"Input Dims": [[64, 64]]}),
                       *launched(now + 20, kernel(name, now + 100, now + 50_000))]
            now += 90_000
        events.append({"ph": "i", "name": "[memory]", "pid": 100, "tid": 1, "ts": step * 300_000 + 50, "args": {
            "Device Type": 1, "Device Id": 0, "Addr": step + 1, "Bytes": 512, "Total Allocated": 512 * (step + 1)}})
    return trace(events)


def jax_space():
    threads, gpu = xspace.Plane("/host:CPU"), xspace.Plane("/device:GPU:0")
    threads.line("python", *(event for step in range(5) for event in (
        threads.event("train", step * 1000, 900, step_num=step),
        threads.event("cuLaunchKernel", step * 1000 + 10, 20, correlation_id=step + 1))))
    gpu.line("Stream #7", *(gpu.event(name, step * 1000 + start, 200, correlation_id=step + 1, source="model.py:9")
                            for step in range(5) for name, start in (("fusion", 100), ("copy", 500))))
    return xspace.space(threads, gpu)


def write_traces(files):
    text = training_trace()
    for name in "trace.json", "before/trace.json", "after/trace.json", "slow/trace.json", "leaky/trace.json":
        files.write(name, text)
    files.write("trace.json.gz", gzip.compress(text.encode()))
    files.write("logs/plugins/profile/today/host.xplane.pb", jax_space())
    for name in "ranks", "traces":
        write_job(files.folder / name, 2, steps=6)
    shutil.make_archive(files.folder / "ranks", "gztar", files.folder, "ranks")
    files.write("snapshot.pickle", snapshots.training().pickled())
    gpu_databases.write(files.folder / "run.sqlite", gpu_databases.nsys_tables())
    gpu_databases.write(files.folder / "rocpd/50_results.db", gpu_databases.rocpd_tables())
    samples = Recording(Event(fields=USUAL | CPU))
    samples.comm(7, "app")
    samples.mmap(7, 0x1000, 0x1000, "/bin/app")
    samples.sample(0x1010, pid=7, time=5)
    files.write("perf.data", samples.file())


def write_pypto(files):
    tasks = [{"seqNo": 0, "taskId": n, "execStart": 100 * n + 100, "execEnd": 100 * n + 150} for n in (0, 1)]
    stamps = [{"name": name, "end": end} for name, end in (("BEGIN_0", 10), ("INIT_0", 20), ("EXIT_0", 300))]
    contents = {
        "tilefwk_L1_prof_data.json": json.dumps([{"blockIdx": 0, "coreType": "AIC", "tasks": tasks}]),
        "dyn_topo.txt": "seqNo,taskId,rootIndex,rootHash,opmagic,leafIndex,leafHash,coreType,psgId,successors\n"
                        "0,0,0,1,100,0,2,1,0,1\n0,1,0,1,101,0,2,1,0\n",
        "program.json": json.dumps({"functions": [{"hash": "2", "func_magicname": "matmul", "operations": []}]}),
        "machine_trace_perf_data_0.json": json.dumps(
            [{"blockIdx": 0, "coreType": "AICPU-CTRL", "freq": 50, "tasks": stamps}])}
    for name, text in contents.items():
        files.write(name, text)
        files.write(f"output/output_1/{name}", text)


def write_nx(files):
    write_capture(files.folder / "capture")
    shutil.make_archive(files.folder / "capture", "tar", files.folder, "capture")
    make_layer(files.folder)
    make_workload(files.folder / "model")
    make_workload(files.folder / "workspace/workload")
    files.write("profiling.json", json.dumps({"Timestamps": [{
        "Command type": "DataGraphDispatch", "Iteration": 1, "Cycle count before command": 10,
        "Cycle count after command": 90, "Timestamp Period": 2.5}]}))


def write_memstat(files):
    report = memstat.Report()
    report.free(report.malloc(4096))
    report.malloc(64)
    for name in "rocsparse_memstat.json", "memstat/rocsparse_memstat.json":
        files.write(name, report.text())


def build_programs(files, parts, on_path):
    compile_program("spin.c", parts / "spin", "-g")
    shutil.copytree(PROGRAMS, files / "src")
    compile_program(str(ROOT / "examples/numbers.c"), files / "numbers", "-O2", "-g")
    compile_program("pjrt_plugin.c", parts / "libplugin.so", "-shared", "-fPIC", "-O0")
    compile_program("pjrt_host.c", parts / "host", "-Wl,-rpath,$ORIGIN", "-rdynamic")
    compile_program("memstat_library.c", parts / "librocsparse.so", "-shared", "-fPIC", "-DWITH_MEMSTAT")
    compile_program("memstat_program.c", parts / "solver", f"-L{parts}", "-lrocsparse", "-Wl,-rpath,$ORIGIN")
    for path in [on_path / name for name in WORKLOADS_ON_PATH] + [files / name for name in WORKLOADS_IN_FOLDER]:
        write_script(path, WORKLOAD.format(parts=parts, files=files))
    write_script(on_path / "srun", SRUN)
    write_script(on_path / "gsutil", '#!/bin/sh\ntest -s "$2" && touch uploaded\n')


def prepare(root):
    """Fills root/files, and root/bin with programs for $PATH."""
    files = Sonde(root / "files")
    build_programs(files.folder, root / "parts", root / "bin")
    for write in write_traces, write_pypto, write_nx, write_memstat:
        write(files)
    files.run("record", "-q", "-o", "run", "--", "./program")
    files.run("record", "-q", "-o", "numbers-run", "--", "./numbers")
    files.run("convert", "trace.json", "-o", "chrome.pftrace")
    files.run("convert", "run", "--format", "perfetto", "-o", "android.perfetto-trace")
    for name in "job.summary", "last-week.summary":
        files.run("summarize", "-o", name, "traces")
