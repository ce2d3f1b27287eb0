"""Perfetto's traces of a whole machine."""
import pytest

from support.findings import findings
from support.page import convert
from support.protobuf import message
from support.system_traces import (DEAD, SLEEPING, app_start, bundle, compact, event, frame, kernel, mark, packet,
                                   switch, waking)

STATES = "running_ns", "runnable_ns", "sleeping_ns", "blocked_ns"


def threads(sonde, contents):
    return [(row["pid"], row["tid"], *map(row.get, STATES))
            for row in sonde.rows("threads", sonde.write("t", contents))]


def totals(sonde, contents):
    return sonde.column("slices", "total_ns", sonde.write("t", contents))


def points(sonde):
    return [tuple(row.values()) for row in sonde.query("select name, time_ns, value from counter", "t")]


def test_a_thread_is_followed_across_cpus(sonde):
    assert threads(sonde, app_start()) == [(10, 11, 500, 100, 200, 100)]
    assert sonde.rows("threads", "t")[0]["process"] == "com.example"
    assert totals(sonde, app_start())["draw|list"] == 550
    assert points(sonde) == [("CPU 3 frequency (MHz)", 300, 1800)]


def test_the_summary_tells_of_frames_and_threads_and_not_of_an_idle_machine(sonde):
    found = findings(sonde, app_start() + frame(3, 950, 0, 1) + frame(4, 910, 920, 128)
                     + bundle(0, switch(10**9, 0, 0, 11)))
    assert list(found) == ["janky_frames", "busiest_thread"]
    assert found["janky_frames"]["text"].startswith("1 of 3 frames")
    layer, = sonde.rows("frames", "t")
    assert (layer["layer"], layer["app_late"], layer["max_ns"]) == ("Main", 1, 600)


@pytest.mark.parametrize("wakings, words", [([waking(20 * 10**6, 6)], "waited the longest for a CPU, for 80.0 ms"),
                                            ([], "was preempted the longest, for 5.00 ms")])
def test_only_wakings_show_who_waited_longest_for_a_cpu(sonde, wakings, words):
    contents = bundle(0, switch(10**6, 0, 0, 5), switch(2 * 10**6, 5, 0, 6), switch(7 * 10**6, 6, SLEEPING, 5),
                      *wakings, switch(10**8, 5, SLEEPING, 6))
    assert words in findings(sonde, contents)["busiest_thread"]["text"]
    sonde.run("summarize", "-o", "stored", "t")
    assert words in sonde.run("report", "stored").stdout
    assert words in convert(sonde, "t").read_text()


def test_frames_and_their_deadlines_are_not_where_the_time_went(sonde):
    expected = (packet(_8=100, _76=message(_3=message(_1=9, _2=9, _4=10, _5="Main")))
                + packet(_8=5000, _76=message(_5=message(_1=9))))
    assert list(findings(sonde, expected + frame(3, 100, 700, 64))) == ["janky_frames"]
    assert sonde.column("slices", "class", "t")["Expected frame"] == "bookkeeping"
    assert list(sonde.folded("t").values()) == [600]


@pytest.mark.parametrize("release, bits, state", [
    ("5.10.0", 0x100, 1), ("5.10.0", 0x80, 2), ("5.10.0", 0x4, 2), ("4.9.1", 0x1000, 1), ("4.9.1", 0x402, 2),
    ("3.18.0", 0x400, 1), ("", 0x800, 1), ("", 0x2, 3)])
def test_a_states_bits_depend_on_the_kernel(sonde, release, bits, state):
    (_, _, *times), = threads(sonde, kernel(release) + bundle(0, switch(10, 5, bits, 0), switch(40, 0, 0, 5)))
    assert times == [30 * (index == state) for index in range(4)]


def test_a_tid_that_is_used_again_is_another_thread(sonde):
    def life(time, name):
        return (event(time, 1, _235=message(_1=5, _2=name, _3=0)), switch(time + 1, 0, 0, 5),
                mark(time + 2, 5, f"B|5|{name}"), switch(time + 9, 5, DEAD, 0))
    contents = bundle(0, *life(10, "first"), *life(100, "second"))
    assert threads(sonde, contents) == [(5, 5, 8, 1, 0, 0)] * 2
    assert totals(sonde, contents) == {"first": 7, "second": 7}


def test_losses_and_events_from_before_the_start_count_nowhere(sonde):
    contents = (packet(_8=50, _69=message(_2=1))
                + bundle(0, waking(10, 5), _4=compact([(100, 0, 5), (150, SLEEPING, 6)]))
                + bundle(0, _3=1, _4=compact([(900, SLEEPING, 7), (930, 0, 0)])))
    assert [row[1:4] for row in threads(sonde, contents)] == [(5, 50, 0), (7, 30, 0)]
    assert sonde.notes("t")["packets_lost"]["severity"] == "warning"


def test_the_kernels_own_clock_keeps_its_first_offset(sonde):
    contents = (bundle(0, mark(10, 5, "B|5|a"), _5=2, _6=20, _7=1020)
                + bundle(1, mark(40, 5, "E"), _5=2, _6=50, _7=1090))
    assert totals(sonde, contents) == {"a": 30}


def test_every_kind_of_mark(sonde):
    texts = ["E|5", "S|5|load|1", "S|5|load|2", "S|5|load|1", "F|5|load|1", "G|5|jobs|sort|7", "C|5|queue|12|extra",
             "I|5|tap", "N|5|jobs|ready", "H|5|jobs|7", "F|5|load|2", "B|5|open", "hello"]
    contents = bundle(0, *(mark(10 * (at + 1), 5 + at % 2, text) for at, text in enumerate(texts)),
                      event(130, 9, _331=message(_1=1, _2="driver", _3=9)), event(150, 9, _331=message(_1=2)))
    assert totals(sonde, contents) == {"load": 30 + 80, "sort": 40, "tap": 0, "ready": 0, "open": 30, "driver": 20}
    assert points(sonde) == [("queue", 60, 12)]
    assert {code: (note["severity"], note["count"]) for code, note in sonde.notes("t").items()} == {
        "marks_cut_off": ("info", 2), "ftrace_events_skipped": ("info", 1)}


def test_gpu_stages_are_work_and_counters_look_back(sonde):
    lists = message(_2=message(_1="Graphics"), _3=[message(_1="Binning"), message(_1="Render")])
    names = message(_24=[message(_1=1, _2="Compute"), message(_1=2, _2="Dispatch")])
    descriptor = message(_1=message(_1=4, _2="Busy"))
    contents = (packet(_8=100, _53=message(_2=50, _3=0, _4=1, _7=lists))
                + packet(_8=200, _12=names, _53=message(_2=30, _13=1, _14=2))
                + packet(_8=100, _52=message(_1=descriptor, _2=message(_1=4, _2=0)))
                + packet(_8=230, _52=message(_2=message(_1=4, _3=0.5))))
    assert sonde.column("work", "total_ns", sonde.write("t", contents)) == {"Render": 50, "Dispatch": 30}
    assert {row["track"] for row in sonde.rows("tracks", "t")} == {"Graphics", "Compute"}
    assert points(sonde) == [("Busy", 0, 0.5)]


@pytest.mark.parametrize("contents", [packet(_8=5, _38=b"\1\2"), '{"traceEvents": []}'])
def test_an_input_that_gives_nothing_is_an_error(sonde, contents):
    for path in sonde.write("run/empty", contents), "run":
        assert "nothing could be read" in sonde.run("report", path, status=3).stderr
    sonde.write("run/full", app_start())
    assert sonde.notes("run")["no_events"]["severity"] == "warning"


def rocm_slice(start, end, track, category, name, flow, **arguments):
    annotations = [message(_10=key, _4=value) for key, value in arguments.items()]
    return (packet(_8=start, _11=message(_9=1, _11=track, _22=category, _23=name, _36=flow, _4=annotations))
            + packet(_8=end, _11=message(_9=2, _11=track)))


def test_rocms_kernels_and_copies_are_work(sonde):
    contents = (packet(_60=message(_1=1, _2="THREAD 0")) + packet(_60=message(_1=2, _2="STREAM [0]"))
                + rocm_slice(10, 20, 1, "hip_api", "hipLaunchKernel", 7)
                + rocm_slice(30, 80, 2, "kernel_dispatch", "gemm.kd", 7, agent=2)
                + rocm_slice(90, 100, 2, "memory_copy", "MEMORY_COPY_DEVICE_TO_HOST", 8, src_agent=2, copy_bytes=64))
    assert sonde.column("work", "total_ns", sonde.write("t", contents)) == {"gemm": 50,
                                                                            "MEMORY_COPY_DEVICE_TO_HOST": 10}
    device, = sonde.rows("devices", "t")
    assert (device["compute_ns"], device["memory_ns"]) == (50, 10)
    assert sonde.query("select count(launch_id) as launched from work", "t") == [{"launched": 1}]


def test_events_are_whole_across_the_batches_in_which_they_are_played(sonde):
    count = 40_000
    switches = [(10 * turn, SLEEPING, 5 * (turn % 2)) for turn in range(1, 2 * count + 1)]
    contents = bundle(0, mark(15, 5, "B|5|long"), mark(20 * count - 5, 5, "E"), _4=compact(switches))
    assert threads(sonde, contents) == [(5, 5, 10 * count, 0, 10 * (count - 1), 0)]
    assert totals(sonde, contents) == {"long": 20 * count - 20}
