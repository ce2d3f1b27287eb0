"""Times that cannot be true are repaired or left out, with a warning. Odd ones that can be true stay."""
import json

import pytest
from support.training_run import host, kernel, launched, pick, trace
from support.xspace import Plane, space

NOW, SECOND = 1_700_000_000_000_000, 1_000_000
DAY = 86_400 * SECOND


def steady(count=20, start=NOW, with_launches=True):
    """Kernels of 400 µs, one each millisecond."""
    pairs = [launched(start + 1000 * i, kernel("gemm", start + 1000 * i + 20, start + 1000 * i + 420))
             for i in range(count)]
    for number, (call, work) in enumerate(pairs, 1):
        call["args"]["correlation"] = work["args"]["correlation"] = number
    return [event for pair in pairs for event in pair[not with_launches:]]


def read(sonde, events):
    path = sonde.write("t", trace(events))
    warnings = {code for code, note in sonde.notes(path).items() if note["severity"] == "warning"}
    return pick(sonde.rows("devices", path), "span_ns", "busy_ns")[0], warnings


@pytest.mark.parametrize("with_launches", [True, False])
@pytest.mark.parametrize("change", [{"ts": 0}, {"ts": 0, "dur": NOW + 5420}, {"ts": NOW - DAY}, {"ts": NOW + 3 * DAY},
                                    {"dur": 2 * DAY}], ids=str)
def test_a_kernel_far_from_the_rest_is_left_out(sonde, change, with_launches):
    events = steady(with_launches=with_launches)
    [event for event in events if event["cat"] == "kernel"][5].update(change)
    assert read(sonde, events) == ((19_400, 19 * 400), {"time_impossible"})


def test_times_count_from_the_true_start_in_every_report(sonde):
    strays = [kernel("lost", 0, 9), kernel("range", 0, NOW, category="gpu_user_annotation")]
    path = sonde.write("t", trace(steady() + strays))
    assert pick(sonde.rows("info", path), "span_ns") == [(19_420,)]
    assert sonde.column("slices", "count", "--until", "5ms", path)["gemm"] == 5


def test_a_kernel_at_zero_is_caught_soon_after_the_time_base(sonde):
    assert read(sonde, [*steady(start=5 * SECOND), kernel("lost", 0, 9)]) == ((19_400, 8000), {"time_impossible"})


def test_other_formats_are_repaired_too(sonde):
    gpu = Plane("/device:GPU:0")
    gpu.line("Stream #1", gpu.event("lost", 0, 5), *(gpu.event("gemm", 10**13 + 100 * i, 50) for i in range(9)))
    assert sonde.column("work", "total_ns", sonde.write("t", space(gpu))) == {"gemm": 450}


def test_a_device_on_another_clock_keeps_its_work_and_blames_no_host(sonde):
    events = steady()
    for event in events[1::2]:
        event["ts"] -= DAY
    assert read(sonde, events) == ((19_400, 8000), {"device_clock_apart"})
    assert [row["cause"] for row in sonde.rows("gaps", "t")] == ["other"]


def test_a_kernel_that_outlasts_later_ones_ends_where_the_next_begins(sonde):
    events = steady()
    events[3]["dur"] = 50_000
    assert read(sonde, events) == ((19_400, 19 * 400 + 1000), {"duration_overrun"})
    assert sonde.column("slices", "self_ns", "t")["gemm"] == (19 * 400 + 1000) * 1000


def beside_a_collective():
    return steady(40) + [kernel("ncclAllReduce", NOW + 10_000 * i + 10, NOW + 10_000 * i + 3000) for i in range(4)]


POSSIBLE = {
    "neighbours overlap by a microsecond": [kernel("k", 100 * i, 100 * i + 101) for i in range(20)],
    "a tiny kernel falls inside its neighbour": [*steady(), kernel("tiny", NOW + 418, NOW + 419)],
    "a graph's branch runs beside the rest each time": beside_a_collective(),
    "a copy runs beside kernels": [*steady(), kernel("Memcpy", NOW + 10, NOW + 9000, category="gpu_memcpy")],
    "a queue runs on long after the host": [event for i in range(5) for event in launched(
        9 * i + 1, kernel("k", 50 + 100 * SECOND * i, 100 * SECOND * (i + 1)))],
    "the host pauses for minutes": steady() + [host("sleep", NOW, NOW + 600 * SECOND), kernel("k", NOW + 600 * SECOND,
                                                                                              NOW + 601 * SECOND)],
    "times count from the first event": [host("load", 0, 30 * SECOND), *steady(start=30 * SECOND)],
}


@pytest.mark.parametrize("name", POSSIBLE)
def test_what_can_be_true_is_left_alone(sonde, name):
    assert not read(sonde, POSSIBLE[name])[1]
    assert sum(sonde.column("work", "total_ns", "t").values()) == sum(
        1000 * event["dur"] for event in POSSIBLE[name] if event["pid"] == 0)


@pytest.mark.parametrize("form", ["json", "perfetto"])
def test_an_exports_first_slice_is_at_zero_without_being_stray(sonde, form):
    kernels = [dict(ph="X", cat="kernel", name=name, pid=0, tid=7, ts=ts, dur=90, args={"device": 0, "stream": 7})
               for name, ts in (("early", 10**9), ("late", 10**9 + 2 * 10**6))]
    sonde.run("convert", sonde.write("t", json.dumps({"traceEvents": kernels})), "--format", form, "-o", "export")
    assert sonde.column("work", "total_ns", "export") == {"early": 90_000, "late": 90_000}
