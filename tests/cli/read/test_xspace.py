"""Reading XSpace files, built here field by field."""
import gzip
import json
import random

import pytest

from support.protobuf import field, header
from support.xspace import Plane, Ref, environment, hlo_op, programs, space

EPOCH = 1_760_000_000 * 10**9


@pytest.fixture
def save(sonde):
    return lambda *planes, **remarks: sonde.write("host.xplane.pb", space(*planes, **remarks))


def thread(*spans, name="main", **options):
    host = Plane("/host:CPU")
    return host.line(name, *(host.event(*span) for span in spans), **options)


def classes(sonde, path):
    return {row["name"]: row["class"] for row in sonde.rows("slices", path)}


def work(sonde, path, by):
    return sonde.column("work", "total_ns", "--by", by, path)


def warnings(sonde, *arguments):
    return {code for code, note in sonde.notes(*arguments).items() if note["severity"] == "warning"}


def gpu_job():
    host, gpu = Plane("/host:CPU"), Plane("/device:GPU:0", gpu_device_name="H100", memory_bandwidth=10**12)
    host.kind("dense/MatMul:MatMul", display="MatMul")
    host.line("python",
              host.event("train", 0, 100, _r=1, step_num=7),
              host.event("$model.py:12 layer", 5, 50),
              host.event("attention", 8, 40),
              host.event("dense/MatMul:MatMul", 10, 30, shape="(float[4,8])"),
              host.event("cuLaunchKernel", 20, 5, correlation_id=1),
              host.event("train", 100, 100, _r=1, step_num="8"),
              host.event("cuGraphLaunch", 110, 5, correlation_id=2),
              host.event("cuStreamSynchronize", 120, 70, correlation_id=3))
    gpu.line("Stream #1(Compute)",
             gpu.event("gemm", 150, 40, correlation_id=1),
             gpu.event("ncclAllReduce", 200, 20, correlation_id=2),
             gpu.event("copy", 220, 10, correlation_id=2, memcpy_details="kind:Unknown size:4096 dest:2"))
    gpu.line("XLA Ops", gpu.event("dot.1", 150, 90, correlation_id=1), id=-559038737)
    return host, gpu


def test_threads_and_nesting(sonde, save):
    host = Plane("/host:CPU")
    host.kind("%long = f32[] add()", display="short")
    host.line("raw", host.event("%long = f32[] add()", 10, 30), host.event("outer", 0, 100), display="shown")
    host.line("idle")
    path = save(host, Plane("/device:GPU:0"))
    assert sonde.column("slices", "self_ns", path) == {"outer": 70, "short": 30}
    assert [(row["group"], row["track"]) for row in sonde.rows("tracks", path)] == [("/host:CPU", "shown")]
    assert sonde.rows("info", path)[0]["format"] == "xspace"
    assert not warnings(sonde, path)


@pytest.mark.parametrize("first_id", [0, 10**6, -5, 1 << 63])
def test_ids_can_be_anything(sonde, save, first_id):
    host = Plane("/host:CPU", first_id=first_id)
    host.line("main", host.event("A", 0, 5, step_num=3), host.event("B", 5, 5), id=first_id)
    assert classes(sonde, save(host)) == {"A": "step", "B": "other"}


def test_rounding_keeps_nesting(sonde, save):
    host = Plane("/host:CPU")
    host.line("main", host.event_ps("outer", 400, 10_200), host.event_ps("first", 1_600, 4_500),
              host.event_ps("last", 6_100, 4_500), host.event_ps("early", -2_600, 1_000))
    assert sonde.column("slices", "self_ns", save(host)) == {"outer": 2, "first": 4, "last": 5, "early": 1}


def test_raw_plugin_output(sonde):
    host, tracer = thread(("outer", 0, 100), id=9, timestamp=EPOCH), Plane("/host:CUPTI")
    tracer.line("main", tracer.event("inner", 0, 30), id=9, timestamp=EPOCH + 10)
    path = sonde.write("raw", space(host, tracer) + b"\0")
    assert sonde.column("slices", "self_ns", path) == {"outer": 70, "inner": 30}
    assert "trailing_zero" in sonde.notes(path) and not warnings(sonde, path)


@pytest.mark.parametrize("stated, span, warned", [(True, 1010, set()), (False, 10, {"clocks_mixed"})])
def test_lines_mix_conventions(sonde, save, stated, span, warned):
    host = thread(("relative", 0, 10))
    host.line("other", host.event("absolute", 0, 10), timestamp=EPOCH + 1000)
    path = save(host, *[environment(EPOCH)] * stated)
    assert sonde.rows("info", path)[0]["span_ns"] == span
    assert warnings(sonde, path) == warned


def test_host_classes(sonde, save):
    expected = {"$profiler.py:101 start_trace": "bookkeeping", "$profiler.py:213 stop_trace": "bookkeeping",
                "$mine.py:3 start_trace": "other", "$api.py:9 block_until_ready": "sync", "forward": "annotation",
                "Executor::Run": "other", "MemoryAllocation": "memory"}
    host = thread(*((name, 10 * i, 5) for i, name in enumerate(expected)))
    host.line("pool", host.event("dot.1", 0, 5, hlo_op=Ref("dot.1")), host.event("dce", 5, 5, _src="pass.cc"),
              host.event("DoEnqueueProgram", 10, 5, _pt=12, _p=1))
    assert classes(sonde, save(host)) == {**expected, "dot.1": "operator", "dce": "other", "DoEnqueueProgram": "launch"}


def test_gpu_work_follows_its_launch(sonde, save):
    path = save(*gpu_job())
    assert work(sonde, path, "category") == {"compute": 40, "communication": 20, "memory": 10}
    keys = {"op": "MatMul", "scope": "attention", "source": "model.py:12", "shape": "MatMul (float[4,8])"}
    for by, name in keys.items():
        assert work(sonde, path, by) == {name: 40, None: 30}
    assert sonde.column("work", "bytes", path)["copy"] == 4096
    assert sonde.column("steps", "busy_ns", path, key="step") == {7: 40, 8: 30}
    assert sonde.rows("info", path)[0]["flows"] == 3
    assert classes(sonde, path)["cuStreamSynchronize"] == "sync"


def test_classes_do_not_depend_on_what_is_asked_for(sonde, save):
    path = save(*gpu_job())
    alone, together = (sonde.run("report", "-r", reports, "--format", "json", path).stdout
                       for reports in ("slices", "slices,work,steps"))
    assert json.loads(alone)["reports"]["slices"] == json.loads(together)["reports"]["slices"]


def test_ops_are_looked_up_in_the_hlo(sonde, save):
    gpu = Plane("/device:GPU:0")
    gpu.line("Stream #1",
             gpu.event("a", 0, 1, hlo_op="old", program_id=-7, tf_op="XlaModule:"),
             gpu.event("b", 1, 2, hlo_op=Ref("new"), hlo_module="jit_f", name="jit(f)/stated"),
             gpu.event("c", 3, 4, hlo_op="old", program_id=8))
    ops = [hlo_op("old", "jit(f)/add", "a.py", 3, dimensions=(8, 300)), hlo_op("new", "jit(f)/mul", frame=2)]
    path = save(gpu, programs(-7, "jit_f", ops, [("x.py", 1), ("b.py", 9)]))
    assert work(sonde, path, "op") == {"old": 5, "new": 2}
    assert work(sonde, path, "scope") == {"jit(f)/add": 1, "jit(f)/stated": 2, None: 4}
    assert work(sonde, path, "source") == {"a.py:3": 1, "b.py:9": 2, None: 4}
    assert work(sonde, path, "shape") == {"old f32[8,300]": 1, "new f32[]": 2, None: 4}


def test_kernels_stand_in_for_the_ops_that_a_command_buffer_hides(sonde, save):
    gpu = Plane("/device:GPU:0")
    gpu.line("Stream #1", gpu.event("wrapped_tanh", 0, 1, hlo_op="command_buffer_1"),
             gpu.event("gemm", 1, 2, hlo_op="command_buffer_1"), gpu.event("gemm", 3, 4, hlo_op="dot.3"))
    path = save(gpu)
    assert work(sonde, path, "op") == {"wrapped_tanh": 1, "gemm": 2, "dot.3": 4}
    assert sonde.notes(path)["op_from_kernel"]["count"] == 2


def test_tpu_lines(sonde, save):
    tpu = Plane("/device:TPU:0", peak_teraflops_per_second=918.0)
    tpu.kind("%fusion = f32[]", display="fusion", hlo_category="loop fusion", flops=100, tf_op="jit(f)/add:")
    for name in "copy-start", "copy-done", "all-reduce":
        tpu.kind(name, hlo_category=name, bytes_accessed=64)
    tpu.line("XLA Modules", tpu.event("jit_f(1)", 0, 100), tpu.event("jit_f(1)", 200, 100))
    tpu.line("XLA Ops", tpu.event("%fusion = f32[]", 0, 10), tpu.event("copy-start", 10, 1),
             tpu.event("copy-done", 20, 30), tpu.event("%fusion = f32[]", 200, 10, flops=5),
             tpu.event("all-reduce", 220, 7))
    tpu.line("Async XLA Ops", tpu.event("wide", 10, 80, _a=1), tpu.event("narrow", 20, 10, _a=1))
    tpu.line("Steps", tpu.event("0", 0, 300))
    path = save(tpu)
    device, = sonde.rows("devices", path)
    assert [device[f"{part}_ns"] for part in ("busy", "compute", "memory", "communication")] == [58, 20, 31, 7]
    assert sonde.column("work", "flops", "--by", "op", path)["fusion"] == 105
    assert sonde.column("work", "bytes", path) == {"fusion": None, "copy-start": None, "copy-done": 64,
                                                   "all-reduce": 64}
    assert work(sonde, path, "scope") == {"jit(f)/add": 20, None: 38}
    assert sonde.column("steps", "busy_ns", path, key="step") == {0: 41, 1: 17}
    assert sonde.column("slices", "self_ns", path)["wide"] == 80


def test_jit_calls_stand_in_for_steps(sonde, save):
    path = save(thread(*(("PjitFunction(f)", start, 10) for start in (0, 20, 40))))
    assert len(sonde.rows("steps", path)) == 3


def test_producers_consumers_and_flows(sonde, save):
    host = Plane("/host:CPU")
    host.line("a", host.event("Send", 0, 5, _pt=15, _p=-1), host.event("Out", 10, 5, flow=9 << 2 | 2))
    host.line("b", host.event("Take", 6, 1, _ct=15, _c=(1 << 64) - 1), host.event("OtherType", 8, 1, _ct=2, _c=-1),
              host.event("Through", 20, 5, flow=9 << 2 | 3), host.event("In", 30, 5, flow=9 << 2 | 1))
    assert sonde.rows("info", save(host))[0]["flows"] == 3


def test_aggregated_events(sonde, save):
    host = thread(("Timed", 0, 10))
    host.line("sums", host.event_ps("Summed", None, 900_000, occurrences=3, min_duration_ps=100_000,
                                    self_duration_ps=600_000))
    path = save(host)
    row, = (row for row in sonde.rows("slices", path) if row["name"] == "Summed")
    assert (row["count"], row["total_ns"], row["self_ns"], row["min_ns"]) == (3, 900, 600, 100)
    assert sonde.rows("info", path)[0]["span_ns"] == 10


def test_counter_samples_are_not_slices(sonde, save):
    tpu = Plane("/device:TPU:0")
    tpu.line("_counters_", tpu.event("power", 500, watts=3.5))
    path = save(thread(("A", 0, 10)), tpu)
    assert list(classes(sonde, path)) == ["A"]
    assert sonde.rows("info", path)[0]["span_ns"] == 500


def test_the_producers_own_remarks(sonde, save):
    notes = sonde.notes(save(thread(("A", 0, 1)), errors=["no CUPTI"], warnings=["dropped 5", "dropped 9"]))
    assert "no CUPTI" in notes["producer_error"]["message"]
    assert "dropped 5; dropped 9" in notes["producer_warning"]["message"]
    assert "no CUPTI; it holds no events" in sonde.run("report", save(errors=["no CUPTI"]), status=3).stderr


def test_threads_do_not_change_results(sonde, save):
    host, gpu = Plane("/host:CPU"), Plane("/device:GPU:0")
    host.line("main", *(host.event(f"Call{i}", i * 10, 5, correlation_id=i) for i in range(40_000)))
    gpu.line("Stream #1", *(gpu.event(f"k{i % 7}", i * 10 + 6, 3, correlation_id=i, hlo_op=f"op{i}")
                            for i in range(40_000)))
    for i in range(5000):
        host.line(f"t{i}", host.event("Short", i, 1))
    path = save(host, gpu)
    one, four = (sonde.run("report", "-r", "info,slices,work,tracks,notes", "--format", "json", "--threads", threads,
                           path).stdout for threads in (1, 4))
    assert one == four
    info, = json.loads(one)["reports"]["info"]
    assert (info["slices"], info["flows"], info["tracks"]) == (85_000, 40_000, 5002)
    for threads in 1, 4:
        sonde.run("convert", "--threads", threads, "-o", f"{threads}.pftrace", path)
    assert (sonde.folder / "1.pftrace").read_bytes() == (sonde.folder / "4.pftrace").read_bytes()


def test_offsets_beyond_four_gibibytes(sonde):
    path, hole = sonde.write("huge", space(thread(("Before", 0, 1)))), 5 << 30
    with path.open("r+b") as file:
        file.seek(0, 2)
        file.write(header(99, hole))
        file.seek(hole, 1)
        file.write(space(thread(("After", 5, 1))))
    assert set(classes(sonde, path)) == {"Before", "After"}


def test_pipes_compression_and_folders(sonde):
    data = space(thread(("A", 0, 7)))
    assert sonde.column("slices", "total_ns", "-", input=gzip.compress(data)) == {"A": 7}
    for host in "ab":
        sonde.write(f"logs/plugins/profile/run/{host}.xplane.pb", data)
    assert len(sonde.rows("info", "logs")) == 2


def test_a_cut_file_gives_what_it_has(sonde):
    data = space(thread(("A", 0, 7), ("B", 10, 7)))
    path = sonde.write("cut", data[:data.index(b"A") - 12])
    assert sonde.column("slices", "total_ns", path) == {"event 1": 7}
    assert warnings(sonde, path) == {"cut_short", "event_unnamed"}
    assert "cut short" in sonde.run("report", sonde.write("cut", data[:18]), status=3).stderr


def test_a_bad_event_costs_only_itself(sonde, save):
    host = Plane("/host:CPU")
    host.line("main", host.event("A", 0, 1), field(4, b"\x08"), host.event("B", 5, -3), field(77, "unknown"))
    path = save(host)
    assert sonde.column("slices", "total_ns", path) == {"A": 1, "B": 0}
    assert warnings(sonde, path) == {"event_damaged", "duration_invalid"}


def test_random_damage_is_survived(sonde):
    data, generator = space(*gpu_job(), programs(1, "m", [hlo_op("a", "b", frame=1)], [("c", 1)])), random.Random(1)
    for _ in range(60):
        damaged = bytearray(data[:generator.choice([None, generator.randrange(20, len(data))])])
        for _ in range(3):
            damaged[generator.randrange(len(damaged))] = generator.randrange(256)
        result = sonde.run("convert", "--input-format", "xspace", "-o", "out.pftrace", sonde.write("bad", damaged),
                           status=None)
        assert result.returncode in (0, 3), result.stderr


@pytest.mark.parametrize("options", [(), ("--input-format", "xspace")])
def test_text_conversion_is_named(sonde, options):
    path = sonde.write("ruined", space(*gpu_job()).decode(errors="replace"))
    assert "conversion to text" in sonde.run("report", *options, path, status=3).stderr


@pytest.mark.parametrize("contents, words", [
    (b"\0", "recorded nothing"),
    (bytes.fromhex("83af70d10d884a3f") + bytes(56), ".xplane.pb"),
    (b"NVIDIA Tegra Profiler Report 2025", "Nsight Systems"),
])
def test_relatives_are_named(sonde, contents, words):
    assert words in sonde.run("report", sonde.write("file", contents), status=3).stderr


def test_a_perfetto_trace_is_not_taken_for_one(sonde, save):
    sonde.run("convert", "-o", "out.pftrace", save(*gpu_job()))
    assert sonde.rows("info", "out.pftrace")[0]["format"] == "perfetto"
