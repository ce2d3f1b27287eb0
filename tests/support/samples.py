"""One small input of every format. Each function fills a folder, and returns the file in it that a user could name."""
import json

from support import gpu_databases, memstat, nx_capture, perf_data, samplers, snapshots, swimlanes
from support.cli import Sonde
from support.training_run import host, trace, two_steps
from support.xspace import tpu

TOPOLOGY = [["seqNo", "taskId", "rootIndex", "rootHash", "opmagic", "leafIndex", "leafHash", "coreType", "psgId",
             "wrapId", "staticSuccCount", "successors"],
            *([1, id, 0, 2**64 - 3, 100, 0, 2**63 + 5, 1, 0, -1, len(after), *after]
              for id, after in enumerate([[1, 2, 3], [2, 3], [3], []]))]
LANES = [{"blockIdx": 0, "coreType": "AICPU-CTRL", "freq": 50,
          "tasks": [{"name": name, "end": end} for name, end in [("BEGIN_0", 100), ("INIT_0", 150), ("EXIT_0", 900)]]}]


def write(folder, name, contents):
    return Sonde(folder).write(name, json.dumps(contents) if isinstance(contents, (dict, list)) else contents)


def table(rows, separator=","):
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


def trace_json(folder):
    events = json.loads(two_steps())["traceEvents"] + [host("größe 模型 😀", 1, 2, thread=2)]
    return write(folder, "run.json", json.dumps(json.loads(trace(events)), ensure_ascii=False).replace("}, ", "},\n"))


def perf(folder):
    data = perf_data.Recording()
    data.comm(7, "app")
    data.mmap(7, 0x1000, 0x1000, "/opt/app")
    for i in range(1, 40):
        data.sample(0x1000 + i, time=i << 8 | 10, period=i)
    return write(folder, "perf.data", data.file())


def xspace(folder):
    return write(folder, "host.xplane.pb", tpu(100.0, 800.0, (5, None), (7, None), flops=900, size=300))


def perfetto(folder):
    source = trace_json(folder)
    Sonde(folder).run("convert", "-o", "run.pftrace", source.name)
    source.unlink()
    return folder / "run.pftrace"


def nsys(folder):
    return gpu_databases.write(folder / "run.sqlite", gpu_databases.nsys_tables())


def rocpd(folder):
    return gpu_databases.write(folder / "1_results.db", gpu_databases.rocpd_tables())


def rocprof_json(folder):
    return write(folder, "1_results.json", gpu_databases.rocprof_json())


def ascend(folder):
    return gpu_databases.write(folder / "msprof_1.db", gpu_databases.ascend_tables())


def snapshot(folder):
    return write(folder, "snapshot.pickle", snapshots.training().pickled())


def pypto3(folder):
    return [write(folder, name, text) for name, text in swimlanes.files().items()][0]


def memstat_report(folder):
    report = memstat.Report()
    report.free(report.malloc(4096, time=0.5))
    report.malloc(100, mode="host")
    return write(folder, "rocsparse_memstat.json", report.text())


def pypto(folder):
    call = {"opmagic": 100, "calleehash": str(2**63 + 5), "ioperands": [], "ooperands": []}
    write(folder, "dyn_topo.txt", table(TOPOLOGY))
    write(folder, "program.json", {"functions": [
        {"hash": str(2**64 - 3), "graphtype": 2, "func_magicname": "root", "operations": [call]},
        {"hash": str(2**63 + 5), "graphtype": 3, "func_magicname": "matmul", "operations": []}]})
    return write(folder, "tilefwk_L1_prof_data.json", [
        {"blockIdx": id, "coreType": "AIV",
         "tasks": [{"taskId": id, "seqNo": 1, "execStart": 100 * id, "execEnd": 100 * id + 50}]} for id in range(4)])


def pypto_machine(folder):
    return write(folder, "machine_trace_perf_data_0.json", LANES)


def nx(folder):
    nx_capture.write_capture(folder, pipelines=[nx_capture.Pipeline(info="0\n1\n2\n")])
    return folder / "capture.json"


def nx_dump(folder):
    write(folder, "Graph_Pipeline_0_Debug_Database.bin", nx_capture.database(nx_capture.DEFAULT_CHAINS))
    return write(folder, "Graph_Pipeline_0_Statistics_1.bin", nx_capture.statistics(nx_capture.DEFAULT_STRIPES[1]))


def nx_runner(folder):
    return write(folder, "profiling.json", {"Timestamps": [
        {"Command type": "DataGraphDispatch", "Iteration": 1, "Cycle count before command": 10,
         "Cycle count after command": 90, "Timestamp Period": 2.5}]})


def pprof(folder):
    return write(folder, "cpu.pb", samplers.pprof())


def folded(folder):
    return write(folder, "stacks.txt", samplers.FOLDED)


def speedscope(folder):
    return write(folder, "run.json", samplers.SPEEDSCOPE)


def cpuprofile(folder):
    return write(folder, "run.cpuprofile", samplers.CPUPROFILE)


def capture(folder):
    """Only its manifest says that it failed."""
    perf(folder / "dut/perf")
    write(folder, "manifest.json", {
        "sonde_capture": 1, "status": "failed", "command": ["train", *(f"shard-{i}" for i in range(500))],
        "targets": [{"name": "dut", "address": "ssh://dut", "boots": [],
                     "sources": [{"name": "perf", "boot": "this", "folder": "dut/perf"}]}]})
    return folder


def summary(folder):
    source = trace_json(folder.with_name("summarized"))
    Sonde(source.parent).run("summarize", "-o", folder, source.name)
    return folder


SAMPLES = {"trace-json": trace_json, "perf": perf, "xspace": xspace, "perfetto": perfetto, "nsys": nsys, "rocpd": rocpd,
           "memstat": memstat_report, "pypto": pypto, "pypto-machine": pypto_machine, "nx": nx, "nx-dump": nx_dump,
           "nx-runner": nx_runner, "pprof": pprof, "folded": folded, "speedscope": speedscope, "cpuprofile": cpuprofile,
           "rocprof-json": rocprof_json, "ascend": ascend, "torch-memory": snapshot, "pypto3": pypto3,
           "capture": capture, "summary": summary}
