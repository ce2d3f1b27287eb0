"""Why a device stood idle, or a step was slow: a cause is named only where the trace shows it."""
import pytest
from support.faulty_job import job
from support.findings import alarms, findings
from support.gpu_databases import global_id, nsys_tables, write
from support.training_run import host, kernel, launched, pick, trace
from support.xspace import Plane, space

LOADER = "enumerate(DataLoader)#_MultiProcessingDataLoaderIter.__next__"


def rounds(late, latency, count=20):
    """Kernels of 1 ms. Each launch of 4 µs begins `late` into its gap, and its kernel `latency` after it."""
    period = 1000 + late + 4 + latency
    return [event for i in range(count) for event in launched(
        period * i + 5000 + late, kernel("k", period * i + 5004 + late + latency, period * (i + 1) + 5000))]


def test_a_gap_divides_where_the_launch_returns(sonde):
    path = sonde.write("t", trace(rounds(late=96, latency=900)))
    assert pick(sonde.rows("gaps", path), "cause", "total_ns", "after_launch_ns") == [("host_wait", 19_000, 17_100)]
    unlaunched = sonde.write("t", trace([kernel("a", 0, 1), kernel("b", 5, 6)]))
    assert sonde.rows("gaps", unlaunched)[0]["after_launch_ns"] is None


@pytest.mark.parametrize("late, latency, expected", [(16, 2000, ["launch_latency"]), (-30, 2000, ["launch_latency"]),
                                                     (2000, 5, ["host_bound"]),
                                                     (2000, 1000, ["host_bound", "launch_latency"])])
def test_the_host_is_blamed_only_until_its_launch_returns(sonde, late, latency, expected):
    assert alarms(findings(sonde, trace(rounds(late, latency)))) == expected


def test_the_sentence_on_latency_adds_up(sonde):
    text = findings(sonde, trace(rounds(late=96, latency=900)))["launch_latency"]["text"]
    assert "idle for 48.7% of the time, 90.0% of that after the launch had returned: 19 times, for 900 µs" in text


def full_queue(count=40):
    return [launched(1000 * i, kernel("gemm", 1000 * i + 10, 1000 * i + 1005)) for i in range(count)]


@pytest.mark.parametrize("is_lost", [lambda i: 10 <= i < 30, lambda i: i % 2 and i < 39])
def test_lost_kernels_are_a_warning_and_no_fault_of_the_host(sonde, is_lost):
    events = [event for i, pair in enumerate(full_queue()) for event in pair[:2 - bool(is_lost(i))]]
    found = findings(sonde, trace(events))
    assert not alarms(found) and "whose kernels were not recorded" in found["idle_unexplained"]["text"]
    note = sonde.notes("t")["work_lost"]
    assert (note["severity"], note["count"]) == ("warning", sum(bool(is_lost(i)) for i in range(40)))


def runtime(name, start, end, correlation):
    return host(name, start, end, "cuda_runtime", correlation=correlation)


NOT_LOST = {
    "still queued at the end": [runtime("cudaLaunchKernel", 50_000, 50_004, 7)],
    "captured into a graph": [runtime("cudaStreamBeginCapture", 100, 101, 6), runtime("cudaLaunchKernel", 110, 114, 7),
                              runtime("cudaStreamEndCapture", 120, 121, 8)],
    "the driver's call inside the runtime's": [runtime("cuLaunchKernel", 1001, 1003, 7)],
    "a call that launches nothing": [runtime("cudaEventQuery", 100, 101, 7)],
}


@pytest.mark.parametrize("name", NOT_LOST)
def test_not_every_call_without_a_kernel_lost_one(sonde, name):
    events = [event for pair in full_queue() for event in pair] + NOT_LOST[name]
    assert "work_lost" not in sonde.notes(sonde.write("t", trace(events)))


def test_the_last_kernels_are_lost_if_the_host_waited_for_them(sonde):
    events = [*full_queue(1)[0], runtime("cudaLaunchKernel", 50, 54, 7), runtime("cudaDeviceSynchronize", 60, 3000, 8)]
    assert sonde.notes(sonde.write("t", trace(events)))["work_lost"]["count"] == 1


def test_page_migrations_are_no_sign_of_missing_data(sonde, tmp_path):
    copies = [{"start": 10**6 * i, "end": 10**6 * i + 9000, "deviceId": 0, "streamId": 7, "globalPid": global_id(50),
               "bytes": 4096, "copyKind": 11} for i in range(1, 20)]
    tables = nsys_tables()
    del tables["NVTX_EVENTS"]
    tables["CUPTI_ACTIVITY_KIND_MEMCPY"] += copies
    found = findings(sonde, write(tmp_path / "db", tables).read_bytes())
    assert "page_migrations" in found and "idle_unexplained" not in found


def test_gaps_in_a_full_queue_are_the_devices_own(sonde):
    events = [event for i in range(500) for event in launched(5 * i, kernel("k", 3000 + 10 * i, 3006 + 10 * i))]
    found = findings(sonde, trace(events))
    assert not alarms(found) and "100.0% of that in brief gaps" in found["kernel_gaps"]["text"]


def test_a_tpu_that_waits_says_in_what(sonde):
    tpu = Plane("/device:TPU:0")
    tpu.kind("infeed.1", hlo_category="infeed")
    tpu.kind("dot", hlo_category="convolution")
    ops = [op for i in range(10) for op in (tpu.event("infeed.1", 10**7 * i, 9 * 10**6),
                                            tpu.event("dot", 10**7 * i + 9 * 10**6, 10**6))]
    found = findings(sonde, space(tpu.line("XLA Ops", *ops)))
    assert set(alarms(found)) == {"input_bound", "device_waits"}
    assert "90.0 ms, 90.0% of the time" in found["input_bound"]["text"]


def test_a_pause_in_warm_up_is_explained_without_alarm(sonde):
    found = findings(sonde, job(start_up=6_000_000))
    assert not alarms(found)
    assert "6.00 s, 98.0% of its span" in found["idle_in_warm_up"]["text"]
    assert "100.0% of the pause in profiler start-up" in found["idle_in_warm_up"]["text"]


def cpu_steps(lengths, loading=0, loader_thread=1):
    events, now = [], 0
    for number, length in enumerate(lengths):
        events += [host(f"ProfilerStep#{number}", now, now + length, "user_annotation"),
                   host("aten::mm", now + loading, now + length)]
        if loading:
            events.append(host(LOADER, now, now + loading, "user_annotation", loader_thread))
        now += length
    return events


def test_a_slow_loader_is_named_without_a_device_and_an_idle_helper_is_not(sonde):
    helper = host("queue.py(171): get", 0, 60_000, "python_function", thread=2)
    found = findings(sonde, trace([*cpu_steps([10_000] * 6, loading=6000), helper]))
    assert "30.0 ms, 60.0% of the time in steps after the first" in found["input_bound"]["text"]
    assert found["longest_slice"]["text"].startswith("Helper threads aside, enumerate(DataLoader)")


def test_untraced_time_is_told_of_all_steps_and_no_one_step_leads(sonde):
    def steps(traced):
        return findings(sonde, trace([event for i in range(5) for event in (
            host(f"ProfilerStep#{i}", 10_000 * i, 10_000 * (i + 1), "user_annotation"),
            host("aten::mm", 10_000 * i, 10_000 * i + traced))]))

    found = steps(traced=1000)
    assert "90.0% of their time in no other slice" in found["outside_slices"]["text"]
    assert "45.0 ms of 50.0 ms" in found["outside_slices"]["text"]
    assert found["longest_slice"]["text"] == "Steps aside, aten::mm has the most self time: 5.00 ms in 5 slices."
    assert "outside_slices" not in steps(traced=8000)


def test_a_thread_that_only_waits_does_not_lead_where_nothing_marks_steps(sonde):
    events = [host("parse", 0, 500, "function"),
              host("<built-in method acquire of _thread.lock object at 0x7f>", 0, 900, "python_function", thread=2)]
    assert "parse has the most self time" in findings(sonde, trace(events))["longest_slice"]["text"]


def test_loading_that_holds_nobody_up_is_no_alarm(sonde):
    assert not alarms(findings(sonde, trace(cpu_steps([10_000] * 6, loading=6000, loader_thread=2))))
    busy = [event for i in range(6) for event in launched(10_000 * i + 7000, kernel("k", 10_000 * i + 7010,
                                                                                    10_000 * i + 17_005))]
    assert not alarms(findings(sonde, trace(cpu_steps([10_000] * 6, loading=6000) + busy)))


@pytest.mark.parametrize("slow", [1, 4, 5, 7])
def test_more_slow_steps_do_not_silence_the_alarm(sonde, slow):
    lengths = [10_000] * (10 - slow) + [200_000 + 30_000 * i for i in range(slow)]
    text = findings(sonde, trace(cpu_steps(lengths)))["slow_step"]["text"]
    assert "10.0 ms" in text and (slow == 1 or f"{slow - 1} other steps were slow too" in text)


@pytest.mark.parametrize("lengths", [range(10_000, 30_000, 2000), [10_000] * 7 + [20, 21]], ids=["all differ", "stubs"])
def test_steps_without_a_usual_length_or_with_stubs_are_not_slow(sonde, lengths):
    assert not alarms(findings(sonde, trace(cpu_steps(lengths))))


@pytest.fixture
def paused(sonde):
    """Work at 0-1 ms, 10-11 ms and 11.5-12 ms."""
    return sonde.write("t", trace([*launched(0, kernel("a", 0, 1000)), host("save", 1000, 9900, "user_annotation"),
                                   *launched(9900, kernel("b", 10_000, 11_000)),
                                   *launched(9910, kernel("c", 11_500, 12_000))]))


def test_pauses_are_listed_with_their_times(sonde, paused):
    assert pick(sonde.rows("pauses", paused), "start_ns", "duration_ns", "cause", "after_launch_ns", "host_slice",
                "next_work") == [(1000, 9000, "host_wait", 96, "save", "b"), (11_000, 500, "other", 500, None, "c")]


@pytest.mark.parametrize("start, end, idle", [(2000, 6000, 4000), (500, 6000, 5000), (9000, 11_200, 1200)])
def test_a_window_keeps_the_gaps_that_its_edges_cut(sonde, paused, start, end, idle):
    window = ["--from", f"{start}us", "--until", f"{end}us", paused]
    assert pick(sonde.rows("devices", *window), "span_ns", "idle_ns") == [(end - start, idle)]
    for key in "device", "track", "host-slice":
        rows = sonde.rows("gaps", "--by", key, *window)
        assert (sum(row["total_ns"] for row in rows), rows[0]["cause"]) == (1000 * idle, "host_wait")


def test_the_summary_of_a_window_inside_a_gap_says_why(sonde, paused):
    found = findings(sonde, paused.read_text(), "--from", "2ms", "--until", "6ms")
    assert "the host was in save (100.0% of the wait, by self time)" in found["host_bound"]["text"]


def waiting_for_a_collective(wake_up, calls):
    events = [*launched(10, kernel("gemm", 20, 1000)), *launched(20, kernel("ncclAllReduce", 1000, 1100, stream=20)),
              *launched(50, kernel("add", 1100 + wake_up, 1500))]
    return events + [runtime(name, at, at + 1, at) for name, at in calls]


@pytest.mark.parametrize("calls, waited", [([("hipEventRecord", 30), ("hipStreamWaitEvent", 35)], True),
                                           ([("hipStreamWaitEvent", 35)], True), ([], False),
                                           ([("hipEventRecord", 15), ("hipStreamWaitEvent", 17)], False)])
def test_the_critical_path_follows_the_event_calls_however_slow_the_wake_up(sonde, calls, waited):
    path = sonde.write("t", trace(waiting_for_a_collective(80, calls)))
    assert ("ncclAllReduce" in [row["name"] for row in sonde.rows("critical-path", path)]) == waited


def test_a_wait_for_the_first_launches_may_be_work_from_before_the_recording(sonde):
    events = [*launched(10, kernel("copy", 20, 23, stream=2, category="gpu_memcpy")),
              *launched(120, kernel("mm", 500_000, 1_000_000))]
    found = findings(sonde, trace(events))
    text = found["idle_in_warm_up"]["text"]
    assert not alarms(found) and "shows no work for 500 ms" in text and "earlier work that is not recorded" in text
    path = sonde.column("critical-path", "total_ns", "--by", "activity", "t", key="activity")
    assert path["unrecorded"] == 499_876_000 and "launch_delay" not in path


def test_holes_in_a_graph_are_told_and_cast_doubt_on_exposed_communication(sonde):
    events = [host("cudaGraphLaunch", 0, 10, "cuda_runtime", correlation=1)]
    for i in range(30):
        events.append(kernel("ncclAllReduce" if i % 2 else "mm", 20 + 3000 * i, 1020 + 3000 * i, correlation=1))
    found = findings(sonde, trace(events))
    assert "For 100.0% of it the next work was part of a launched graph" in found["idle_unexplained"]["text"]
    assert "the trace lacks" in found["exposed_communication"]["text"]


def marked_step(number, start, end):
    return host(f"ProfilerStep#{number}", start, end, "user_annotation")


def test_a_lone_step_that_launches_late_says_so(sonde):
    events = [marked_step(6, 0, 400_000), host("preprocess", 0, 150_000, "user_annotation"),
              *launched(200_000, kernel("mm", 200_010, 400_000))]
    finding = findings(sonde, trace(events))["idle_before_first_launch"]
    assert finding["text"] == ("Nothing was launched in the first 200 ms, 50.0% of the time in steps. "
                               "The host spent 75.0% of that in preprocess, by self time.")
    still_busy = events + [kernel("earlier", 0, 200_000)]
    assert "idle_before_first_launch" not in findings(sonde, trace(still_busy))


def test_steps_whose_work_overlaps_give_their_pace(sonde):
    events = []
    for i in range(5):
        start = 10_000 * i
        events += [marked_step(i, start, start + 10_000),
                   *launched(start + 1, kernel("prefetch", start + 10, start + 20, stream=9)),
                   *launched(start + 6, kernel("mm", start + 10_010, start + 20_010))]
    assert "a median of 20.0 ms. Those spans overlap, and one ends every 10.0 ms." in findings(
        sonde, trace(events))["steps"]["text"]
    assert [row["period_ns"] for row in sonde.rows("steps", "t")] == [None] + [10_000_000] * 4


def test_work_without_an_operator_is_put_down_to_its_missing_launch(sonde):
    events = [kernel("earlier", 0, 400), host("aten::mm", 5, 20), *launched(10, kernel("gemm", 400, 1000))]
    assert findings(sonde, trace(events))["heaviest_work"]["text"].endswith(
        "No operator is known for 40.0%, mostly work whose launch is not in the trace.")
