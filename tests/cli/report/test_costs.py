"""Operators' costs, modules, phases, collectives, and the operators of replayed graphs."""
import json

import pytest
from support.findings import findings_of
from support.samples import SAMPLES
from support.simulated_job import Job, write_job
from support.training_run import US, host, kernel, launched, pick, trace

H100 = {"id": 0, "name": "NVIDIA H100 80GB HBM3"}
HALF, FLOAT, LIST, SCALAR = "c10::BFloat16", "float", "ScalarList", "Scalar"


def arguments(*given):
    """Each is a tensor's (type, dimensions), or a scalar's text."""
    return {"Input Dims": [each[1] if isinstance(each, tuple) else [] for each in given],
            "Input type": [each[0] if isinstance(each, tuple) else each and SCALAR for each in given],
            "Concrete Inputs": ["" if isinstance(each, tuple) else each for each in given]}


def on(device, events):
    return json.dumps(json.loads(trace(events)) | {"deviceProperties": [device]})


def call(op, given, at=0, time=1000, name="k", **more):
    return [host(op, at, at + 10, **given, **more), *launched(at + 1, kernel(name, at + 10, at + 10 + time))]


QKV = [(HALF, [2, 16, 4, 8])] * 3
COSTS = [
    ("aten::mm", arguments((HALF, [2, 3]), (HALF, [3, 5])), 60, 2 * (6 + 15 + 10)),
    ("aten::mm", arguments((HALF, [2, 3]), (HALF, [3, 5]), (HALF, [2, 5])), 60, 62),
    ("aten::bmm", arguments((FLOAT, [7, 2, 3]), (FLOAT, [7, 3, 5])), 420, 4 * 7 * 31),
    ("aten::addmm", arguments((FLOAT, [5]), (FLOAT, [2, 3]), (FLOAT, [3, 5]), "1", "1"), 60, 4 * 36),
    ("aten::addmm", arguments((FLOAT, [5]), (FLOAT, [2, 3]), (FLOAT, [3, 5]), "0", "1"), 60, 4 * 31),
    ("aten::_scaled_mm", arguments(("c10::Float8_e4m3fn", [2, 3]), ("c10::Float8_e4m3fn", [3, 5])), 60, 21 + 20),
    ("aten::_grouped_mm", arguments((HALF, [6, 3]), (HALF, [2, 3, 5]), ("int", [2])), 180, 2 * (18 + 30 + 30)),
    ("aten::cudnn_convolution",
     arguments((FLOAT, [1, 4, 8, 8]), (FLOAT, [6, 2, 3, 3]), "[1, 1]", "[2, 2]", "[1, 1]", "2"),
     2 * 16 * 108, 4 * (256 + 108 + 96)),
    ("aten::cudnn_convolution", arguments((FLOAT, [1, 4, 8, 8]), (FLOAT, [6, 2, 3, 3]), "", "", "", ""), None, None),
    ("aten::cudnn_convolution_transpose",
     arguments((FLOAT, [1, 4, 5]), (FLOAT, [4, 3, 2]), "[0]", "[1]", "[2]", "[1]", "1"),
     2 * 5 * 24, 4 * (20 + 24 + 33)),
    ("aten::_flash_attention_forward", arguments(*QKV, "", "", "16", "16", "0.", "True"), 2 * 8 * 128 * 16,
     2 * 4 * 1024),
    ("aten::_flash_attention_forward", arguments(*[(HALF, [32, 4, 8])] * 3, "", "", "16", "16", "0.", "True"), None,
     None),
    ("aten::mul", arguments((HALF, [4, 1]), (FLOAT, [5])), 20, 8 + 20 + 80),
    ("aten::mul", arguments((HALF, [4, 5]), ("double", [])), 20, 80),
    ("aten::mul", arguments((HALF, [4, 5]), (HALF, [4, 5])) | {"Input Strides": [[5, 1], [0, 1]]}, 20, 40 + 10 + 40),
    ("aten::lt", arguments(("long int", [6]), "3"), 6, 48 + 6),
    ("aten::sum", arguments((FLOAT, [4, 5]), "[-1]"), 20, 80 + 16),
    ("aten::copy_", arguments((HALF, [8]), (FLOAT, [8])), 0, 48),
    ("triton_poi_fused_add_0", arguments((HALF, [8]), (HALF, [8]), "8"), None, 32),
    ("triton_poi_fused_add_0", arguments((HALF, [8])) | {"kernel_flop": 70, "kernel_num_gb": "0.5"}, 70, 5 * 10**8),
    ("aten::mm", {"Input Dims": "2,3;\r\n3,5", "Input type": "float;\r\nfloat"}, 60, 124),
    ("aten::mm", {"Input Dims": [[2, 3], [3, 5]]}, None, None),
    ("aten::mm", arguments((FLOAT, [2**40, 2**40]), (FLOAT, [2**40, 2**40])), None, None),
    ("aten::sort", arguments((FLOAT, [8])), None, None)]


@pytest.mark.parametrize("op, given, flops, size", COSTS, ids=[row[0] for row in COSTS])
def test_costs(sonde, op, given, flops, size):
    assert pick(sonde.rows("roofline", sonde.write("t.json", trace(call(op, given)))), "op", "flops", "bytes") == [
        (op, flops, size)]


def product(size, dtype=HALF):
    return arguments((dtype, [size, size]), (dtype, [size, size]))


def test_bounds_and_the_time_that_is_lost(sonde):
    path = sonde.write("t.json", on(H100, [
        *call("aten::mm", product(4096)), *call("aten::relu", arguments((HALF, [335_000_000])), 2000, 500),
        *call("aten::mm", product(8), 3000, 3), *call("aten::sort", {}, 4000, 497)]))
    rows = sonde.rows("roofline", path)
    ideal = round(2 * 4096**3 / 989.4e3)
    assert [(row["bound"], row["ideal_ns"], row["headroom_ns"]) for row in rows] == [
        ("compute", ideal, 1000 * US - ideal), ("memory", 400 * US, 100 * US), ("launch", 0, 3 * US),
        (None, None, None)]
    assert "Costs cover 75.1%" in sonde.run("report", "-r", "roofline", path).stdout
    text, = (finding["text"] for finding in findings_of(sonde, path) if finding["code"] == "peak_share")
    assert "30.6 TFLOP/s, 3.2% of its peak" in text


@pytest.mark.parametrize("device, name, peak", [
    (H100, "sgemm", 67), (H100, "cutlass_tensorop_s1688gemm", 494.7), ({"name": "NVIDIA H100 PCIe"}, "k", 51.2),
    ({"name": "NVIDIA A10"}, "k", 31.2), ({"name": "NVIDIA H100 NVL"}, "k", None),
    ({"name": "NVIDIA A1000"}, "k", None),
    ({"name": "", "computeMajor": 9, "computeMinor": 4, "numSms": 304, "totalGlobalMem": 192 << 30}, "k", 163.4)])
def test_peaks(sonde, device, name, peak):
    row, = sonde.rows("roofline", sonde.write("t.json", on(device | {"id": 0}, call(
        "aten::mm", product(4096, FLOAT), time=10**5, name=name))))
    assert row["ideal_ns"] == (peak and round(2 * 4096**3 / peak / 1e3))


def test_flags_give_the_peaks_of_a_cpu_whose_operators_count_once(sonde):
    path = sonde.write("t.json", trace([
        host("aten::linear", 0, 110), host("aten::addmm", 5, 105, **arguments((FLOAT, [50]), *[(FLOAT, [50, 50])] * 2)),
        host("aten::copy_", 6, 9, **arguments(*[(FLOAT, [50, 50])] * 2))]))
    assert pick(sonde.rows("roofline", path), "op", "total_ns", "flops_per_s", "bound") == [
        ("aten::addmm", 100, 2.5e9, None), ("aten::linear", 10, None, None)]
    row = sonde.rows("roofline", "--peak-flops", "10G", "--peak-bandwidth", "5GB/s", path)[0]
    assert (row["bound"], row["ideal_ns"]) == ("compute", 25 * US)
    assert "such as 312T" in sonde.run("report", "--peak-flops", "312", path, status=2).stderr


def test_a_call_of_several_pieces_counts_once(sonde):
    path = sonde.write("t.json", trace([
        host("aten::mm", 0, 30, **product(10)), *launched(1, kernel("Memset", 10, 12, category="gpu_memset", bytes=4)),
        *launched(6, kernel("gemm", 20, 50)), *launched(12, kernel("split", 50, 58))]))
    assert pick(sonde.rows("roofline", path), "count", "total_ns", "flops", "bytes") == [(1, 40, 2000, 600)]
    assert pick(sonde.rows("work", "--by", "op", path), "flops", "bytes") == [(2000, 600)]
    assert {row["flops_per_s"] for row in sonde.rows("work", path)} == {None}


def test_a_copy_from_the_host_is_not_held_to_the_device_s_memory(sonde):
    row, = sonde.rows("roofline", sonde.write("t.json", on(H100, [
        host("aten::copy_", 0, 9, **arguments(*[(FLOAT, [8])] * 2)),
        *launched(1, kernel("Memcpy HtoD", 10, 20, category="gpu_memcpy", bytes=32))])))
    assert row["ideal_ns"] is None


def module(name, start, end, thread=1):
    return host(f"nn.Module: {name}", start, end, "python_function", thread)


def autograd(number, thread):
    return {"Sequence number": number, "Fwd thread id": thread}


def backward(number, start, end):
    return host("autograd::engine::evaluate_function: XBackward0", start, end, thread=2, **autograd(number, 1))


@pytest.fixture
def training(sonde):
    """The backward pass of the norm runs it again."""
    def work(op, at, time, thread=1, **given):
        return [host(op, at, at + 8, thread=thread, **given),
                *launched(at + 1, kernel("k", 10 * at, 10 * at + time), thread)]
    return sonde.write("t.json", trace([
        module("Net_0", 0, 100), module("Linear_0", 5, 30), *work("aten::mm", 10, 1, **autograd(5, 0)),
        module("Block_0", 40, 90), module("Norm_12", 45, 80), *work("aten::native_layer_norm", 50, 2, **autograd(6, 0)),
        backward(6, 200, 260), module("Norm_12", 205, 230, 2), *work("aten::native_layer_norm", 210, 4, 2),
        *work("aten::native_layer_norm_backward", 240, 8, 2), backward(5, 300, 330), *work("aten::mm", 310, 16, 2),
        host("Optimizer.step#SGD.step", 400, 450, "user_annotation"), *work("aten::add_", 410, 32)]))


@pytest.mark.parametrize("export", [None, "out.json", "out.pftrace"])
def test_modules_phases_and_kinds(sonde, training, export):
    if export:
        sonde.run("convert", "-o", export, training)
    path = export or training

    def times(key):
        return {name: time // US for name, time in sonde.column("work", "total_ns", "--by", key, path).items()}
    assert times("module") == {"Linear": 17, "Norm": 14, None: 32}
    assert times("phase") == {"forward": 3, "backward": 28, "optimizer": 32}
    assert times("kind") == {"matmul": 17, "normalization": 14, "elementwise": 32}
    assert [(row["path"], row["total_ns"] // US, row["recomputed_ns"])
            for row in sonde.rows("modules", "--by", "instance", path)] == [
        (None, 32, None), ("Net_0", 31, 4 * US), ("Net_0/Linear_0", 17, None), ("Net_0/Block_0", 14, 4 * US),
        ("Net_0/Block_0/Norm_12", 14, 4 * US)]


@pytest.mark.parametrize("key, name", [("module", "Norm"), ("phase", "backward"), ("kind", "matmul")])
def test_diff_takes_the_same_keys(sonde, training, key, name):
    tables = json.loads(sonde.run("diff", "-r", "work", "--by", key, "--format", "json", training, training).stdout)
    assert name in [row["name"] for row in tables["reports"]["work"]]


def test_the_summary_says_how_to_record_what_is_missing(sonde, training):
    def advice(path):
        return [finding["text"] for finding in findings_of(sonde, path) if finding["code"] == "record_more"]
    assert advice(training) == ["For operators' costs, record with torch.profiler.profile(record_shapes=True)."]
    assert "(with_stack=True)" in advice(sonde.write("u.json", trace(call("aten::mm", product(8)))))[0]


BATCHES = ["execute_context_2(90)_generation_0(0)", "execute_9_context_1(sq5)_generation_4(sq4)", "step[DECODE bs=3]"]


def test_a_server_s_batches_are_steps(sonde):
    events = [host("step[MIXED bs=5]", 102, 190, "user_annotation")]
    for number, name in enumerate(BATCHES):
        events += [host(name, 100 * number, 100 * number + 95, "user_annotation"), *call("op", {}, 100 * number + 5, 9)]
    path = sonde.write("t.json", trace(events))
    assert pick(sonde.rows("steps", path), "step", "start_ns") == [(0, 0), (1, 100), (2, 200)]
    assert sonde.column("work", "count", "--by", "phase", path) == {"prefill": 1, "mixed": 1, "decode": 1}


def capture(sizes, named=True):
    events = []
    for size in sizes:
        at = 1000 * size
        events += [host(f"capture_{size}_FULL", at, at + 90, "user_annotation"), module("Linear_0", at + 9, at + 31),
                   host("cudaStreamBeginCapture", at + 1, at + 2, "cuda_runtime"),
                   host("cudaStreamEndCapture", at + 80, at + 81, "cuda_runtime")]
        for start, op, name in (at + 10, "aten::mm", "gemm"), (at + 40, "aten::relu", "relu"):
            events += [host(op, start, start + 20, **arguments((HALF, [size, 10]), (HALF, [10, 10]))),
                       host("cudaLaunchKernel", start + 1, start + 5, "cuda_runtime",
                            **({"kernel": name} if named else {}))]
    return trace(events + call("warm_up", {}))


def replay(*kernels):
    return trace([host("step[DECODE bs=5]", 0, 100, "user_annotation"),
                  host("cudaGraphLaunch", 5, 9, "cuda_runtime", correlation=1),
                  *(kernel(name, 10 + 10 * i, 15 + 10 * i, correlation=1) for i, name in enumerate(kernels))])


@pytest.mark.parametrize("named", [True, False])
@pytest.mark.parametrize("place, inputs",
                         [("run/capture_traces/bs.json", ["run"]), ("run/graph_capture.json", ["run/t.json"]),
                          ("other/capture.json", ["run/t.json", "other/capture.json"])])
def test_a_replayed_graph_gets_the_operators_of_its_capture(sonde, place, inputs, named):
    sonde.write(place, capture([16, 8, 4], named))
    sonde.write("run/t.json", replay("gemm", "relu"))
    assert sonde.column("work", "flops", "--by", "op", *inputs) == {"aten::mm": 2 * 8 * 100, "aten::relu": 80}
    assert sonde.column("work", "count", "--by", "module", *inputs) == {"Linear": 1, None: 1}
    assert len(sonde.rows("devices", *inputs)) == 1


@pytest.mark.parametrize("kernels", [["gemm"], ["gemm", "gelu"]])
def test_a_graph_that_differs_is_not_joined(sonde, kernels):
    sonde.write("run/capture.json", capture([8]))
    sonde.write("run/t.json", replay(*kernels))
    assert list(sonde.column("work", "count", "--by", "op",
                             "run")) == [None] and "graph_unmatched" in sonde.notes("run")


@pytest.mark.parametrize("name, counts, size, factor", [
    ("allreduce", (100, 100), 400, 1.5), ("_allgather_base", (25, 100), 400, 0.75),
    ("_reduce_scatter_base", (100, 25), 400, 0.75),
    ("broadcast", (100, 100), 400, 1), ("recv", (0, 50), 200, 1), ("barrier", (1, 1), 0, None)])
def test_bandwidths(sonde, name, counts, size, factor):
    stated = {"Collective name": name, "In msg nelems": counts[0], "Out msg nelems": counts[1], "dtype": "Float",
              "Group size": 4}
    row, = sonde.rows("collectives", sonde.write("t.json", trace([kernel("ncclDevKernel_Generic", 0, 2, **stated)])))
    assert (row["message_bytes"], row["bus_bytes_per_s"]) == (size, factor and factor * size / 2e-6)


def test_older_traces_state_the_size_around_the_launch(sonde):
    events = [host("nccl:all_reduce", 0, 9, "user_annotation", **arguments((HALF, [64]))),
              *launched(1, kernel("ncclKernel_SendRecv", 10, 20)),
              host("c10d::_allgather_base_", 30, 50, **arguments((FLOAT, [80]), (FLOAT, [10]))),
              host("nccl:_all_gather_base", 31, 49, "user_annotation", **arguments((FLOAT, [10]))),
              *launched(32, kernel("ncclKernel_AllGather", 50, 55))]
    assert pick(sonde.rows("collectives", sonde.write("t.json", trace(events))), "collective", "message_bytes",
                "group_size") == [
        ("all_reduce", 128, None), ("all_gather", 320, None)]


def test_all_ranks_tell_the_transfer_from_the_wait(sonde):
    job = write_job(sonde.folder / "job", Job(kernel=400, host=30, transfer=500, straggler=1.5))
    early, late = sonde.rows("collectives", job)
    assert early["transfer_ns"] == late["total_ns"] == pytest.approx(32 * 500 * US, rel=0.1) and late["wait_ns"] == 0
    assert early["wait_ns"] == early["total_ns"] - late["total_ns"] > 0
    assert sonde.rows("collectives", job / "rank0.json")[0]["transfer_ns"] is None
    closing = [finding for finding in findings_of(sonde, "job") if finding["code"] == "what_if"][0]
    assert closing["command"] == "sonde what-if --no-stragglers job"


def test_the_key_module_alone_picks_the_report_that_fits(sonde, training):
    for path, report in (training, "work"), (SAMPLES["perf"](sonde.folder), "hot"):
        assert list(json.loads(sonde.run("report", "--by", "module", "--format", "json",
                                         path).stdout)["reports"]) == [report]


def test_torch_npu_launches_through_operators_of_its_own(sonde):
    path = sonde.write("t.json", trace([host("aten::mm", 0, 30, **product(10)), *call("aclnnMm", {}, 2, 5),
                                        *call("aclnnCast", {}, 15, 1)]))
    assert pick(sonde.rows("roofline", path), "op", "count", "total_ns", "flops") == [("aten::mm", 1, 6, 2000)]


def test_the_wait_for_work_from_before_the_recording_is_not_judged(sonde):
    """The first launches return at once, and their kernels begin 100 ms later."""
    late = [event for i in range(20) for event in (
        host("aten::mm", 100 + 20 * i, 110 + 20 * i, **product(4096)),
        *launched(101 + 20 * i, kernel("k", 100_000 + 1000 * i, 101_000 + 1000 * i)))]
    path = sonde.write("t.json", on(H100, [*call("aten::sort", {}, time=5), *late]))
    text, = (finding["text"] for finding in findings_of(sonde, path) if finding["code"] == "peak_share")
    assert text == "After warm-up, the device achieved 137 TFLOP/s, 13.9% of its peak."
    result = sonde.run("what-if", "--format", "json", "--faster", "k=2", path)
    row, = json.loads(result.stdout)["reports"]["what-if"]
    assert (row["measured_ns"], row["predicted_ns"]) == (20_000 * US, 10_000 * US)
    assert "the first 100 ms are left out" in result.stderr


def test_a_query_for_costs_alone_gets_them(sonde):
    path = sonde.write("t.json", trace(call("aten::mm", product(4))))
    assert sonde.query("SELECT flops FROM work", path) + sonde.query("SELECT bytes FROM work", path) == [
        {"flops": 128}, {"bytes": 96}]
