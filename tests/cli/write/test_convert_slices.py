"""Converting traces of slices. tests/peers has what needs another program to judge."""
import random
import xml.etree.ElementTree as ElementTree

import pytest

from support.timelines import document, event, kernel, tangle, training
from support.xspace import tpu

STEP = "main;ProfilerStep#N"
GEMM = f"{STEP};forward;aten::mm;cudaLaunchKernel;gemm"
CLAMP = f"{STEP};forward;aten::relu;cudaLaunchKernel;clamp"
SVG = "{http://www.w3.org/2000/svg}"


@pytest.fixture
def trace(sonde):
    return sonde.write("trace.json", document(training()))


def test_work_is_under_its_launch_and_steps_are_one(sonde, trace):
    assert sonde.folded(trace) == {GEMM: 900_000, CLAMP: 150_000}
    assert sonde.folded(trace, "--count") == {GEMM: 3, CLAMP: 3}


def test_work_without_a_launch_is_under_its_device(sonde):
    trace = sonde.write("trace.json", document(training() + [kernel("stray", 400, 7)]))
    stacks = sonde.folded(trace)
    assert stacks[sonde.rows("devices", trace)[0]["device"] + ";stray"] == 7000
    assert sum(stacks.values()) == sum(sonde.column("work", "total_ns", trace).values())


def test_host_time_is_self_time(sonde, trace):
    assert sonde.folded(trace, "--metric", "host") == {
        STEP: 1_500_000,
        f"{STEP};forward": 1_080_000,
        f"{STEP};forward;aten::mm": 285_000,
        f"{STEP};forward;aten::mm;cudaLaunchKernel": 15_000,
        f"{STEP};forward;aten::relu": 105_000,
        f"{STEP};forward;aten::relu;cudaLaunchKernel": 15_000,
    }


def test_crossing_children_are_taken_out_once(sonde):
    trace = sonde.write("trace.json", document([event("outer", 0, 100), event("a", 10, 30), event("b", 20, 40)]))
    assert sonde.folded(trace) == {"main;outer": 50_000, "main;outer;a": 30_000, "main;outer;b": 40_000}


def test_bookkeeping_is_left_out(sonde):
    own = event("PyTorch Profiler (0)", 0, 5000, "Trace", "Spans", "PyTorch Profiler")
    assert sonde.folded(sonde.write("trace.json", document([own, event("a", 10, 30)]))) == {"main;a": 30_000}


def test_hidden_slices_remain_as_callers(sonde, trace):
    assert sonde.folded(trace, "--side", "device") == {GEMM: 900_000, CLAMP: 150_000}
    assert sonde.folded(trace, "--name", "aten::mm") == {GEMM: 900_000}
    assert sonde.folded(trace, "--name", "aten::mm", "--side", "host") == {f"{STEP};forward;aten::mm": 285_000}


def test_a_step_keeps_work_that_outlasts_it(sonde, trace):
    assert sonde.folded(trace, "--step", "2") == {GEMM: 300_000, CLAMP: 50_000}


def test_a_time_window_clips_weights(sonde, trace):
    assert sonde.folded(trace, "--from", "100us", "--until", "1ms") == {GEMM: 250_000, CLAMP: 20_000}


def test_inputs_add_up(sonde, trace):
    assert sonde.folded(trace, sonde.write("other.json", document(training()))) == {GEMM: 1_800_000, CLAMP: 300_000}


def test_the_other_metric_is_mentioned(sonde, trace):
    assert "--metric host" in sonde.run("convert", trace, "-o", "out.svg").stderr
    assert "host, device" in sonde.run("convert", trace, "-o", "bad.svg", "--metric", "cycles", status=3).stderr
    assert not (sonde.folder / "bad.svg").exists()


def test_device_frames_have_their_own_colour(sonde, trace):
    picture = ElementTree.fromstring(sonde.run("convert", trace, "--format", "flamegraph", "-o", "-").stdout)
    hues = {box.get("data-label"): int(box.find(f"{SVG}rect").get("fill")[4:].split(",")[0])
            for box in picture.iter(f"{SVG}g") if box.get("data-label")}
    assert {name for name, hue in hues.items() if 90 < hue < 180} == {"gemm", "clamp"}


def test_very_deep_nesting(sonde):
    trace = sonde.write("trace.json", document([event("again", i, 100_000 - 2 * i) for i in range(50_000)]))
    sonde.run("convert", trace, "-o", "out.pftrace")
    assert sonde.column("slices", "count", "out.pftrace") == {"again": 50_000}
    sonde.run("convert", trace, "-o", "out.svg")
    assert "are not drawn" in (sonde.folder / "out.svg").read_text()


def test_perfetto_output_does_not_depend_on_threads(sonde):
    trace = sonde.write("trace.json", document(tangle(1, 60_000)))
    for threads in (1, 4):
        sonde.run("convert", trace, "--threads", threads, "-o", f"{threads}.pftrace")
    assert (sonde.folder / "1.pftrace").read_bytes() == (sonde.folder / "4.pftrace").read_bytes()


@pytest.mark.parametrize("threads", [1, 4])
def test_many_folded_stacks_come_back_in_order_on_any_threads(sonde, threads):
    chance = random.Random(1)
    stacks = sorted({("main", *chance.choices("abc", k=chance.randint(1, 30))) for _ in range(20_000)})
    lines = [f"{';'.join(stack)} {1 + i}" for i, stack in enumerate(stacks)]
    path = sonde.write("in.folded", "\n".join(lines[::-1]) + "\n")
    sonde.run("convert", path, "--threads", threads, "-o", "out.folded")
    assert [line[line.index("main"):] for line in (sonde.folder / "out.folded").read_text().splitlines()] == lines


def test_sums_are_in_stacks_but_not_on_a_timeline(sonde):
    trace = sonde.write("tpu.xplane.pb", tpu(1.0, 1.0, (10, None), (60, 3), flops=1, size=1))
    assert list(sonde.folded(trace).values()) == [70_000]
    assert list(sonde.folded(trace, "--count").values()) == [4]
    assert "only as sums" in sonde.run("convert", trace, "-o", "out.pftrace", "--strict", status=1).stderr
