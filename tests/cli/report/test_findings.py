"""The findings that lead the summary: each alarm when its fault is there, and none when it is not."""
import json
import shlex

import pytest
from support.faulty_job import job
from support.findings import alarms, findings, findings_of
from support.memstat import Report
from support.perf_data import Recording
from support.training_run import host, kernel, launched, trace


def follow(sonde, finding):
    """The rows that the finding's command gives."""
    program, command, *arguments = shlex.split(finding["command"])
    assert program == "sonde"
    return next(iter(json.loads(sonde.run(command, "--format", "json", *arguments).stdout)["reports"].values()))


def samples(lost=0, count=200):
    data = Recording()
    data.mmap(7, 0x1000, 0x1000, "/opt/app")
    for time in range(count):
        data.sample(0x1010, time=100 + time)
    if lost:
        data.lost(lost, time=400)
    return data.file()


def allocations(leak):
    report = Report()
    block = report.malloc(4096)
    if not leak:
        report.free(block)
    return report.text()


def without_steps(contents):
    return contents.replace("ProfilerStep#", "pass ")


HEALTHY = {
    "deep queue": job(),
    "start-up before the steps": job(start_up=500_000),
    "start-up without steps": without_steps(job(start_up=500_000)),
    "a slow first step": job(gemms=lambda step: 10 if step else 50),
    "steps that all differ": job(gemms=lambda step: 2 ** step),
    "tiny kernels in a full queue": job(gemms=lambda step: 100, gemm=12),
    "pinned copies": job(copy=8000, copy_name="Memcpy HtoD (Pinned -> Device)"),
    "a small pageable copy": job(copy=300),
    "a short collective": job(all_reduce=1000),
    "one lost sample": samples(lost=1),
    "everything released": allocations(leak=False),
}


@pytest.mark.parametrize("name", HEALTHY)
def test_health_raises_no_alarm(sonde, name):
    found = findings(sonde, HEALTHY[name])
    assert found and not alarms(found)


FAULTS = {
    "host_bound": (job(loading=lambda step: 30_000), "the host was in prepare"),
    "input_bound": (job(loading=lambda step: 30_000, loader="enumerate(DataLoader)#_Iter.__next__"),
                    "led by enumerate(DataLoader)#_Iter.__next__"),
    "launch_bound": (job(gemms=lambda step: 50, gemm=5, launch_every=25), "250 runs average 5.00 µs"),
    "blocking_syncs": (job(sync=True), "blocked 49 times"),
    "pageable_copies": (job(copy=5000), "30.0 ms in 6 copies, 20.0% of the work"),
    "moving_data": (job(copy=80_000, copy_name="Memcpy DtoD"), "moving data (80.0%)"),
    "exposed_communication": (job(all_reduce=20_000), "takes 50.0% of the time"),
    "slow_step": (job(gemms=lambda step: 30 if step == 3 else 10), "Step 3 took 60.0 ms"),
    "lost_samples": (samples(lost=50), "20.0% of the samples (50)"),
    "leaks": (allocations(leak=True), "4.00 KiB leaked in 1 block"),
}


@pytest.mark.parametrize("code", FAULTS)
def test_a_fault_raises_its_alarm_with_a_command_that_runs(sonde, code):
    contents, words = FAULTS[code]
    found = findings(sonde, contents)
    assert set(alarms(found)) - {"host_bound"} == {code} - {"host_bound"}
    assert found[code]["alarm"] and words in found[code]["text"]
    assert follow(sonde, found[code])


def test_the_command_shows_the_time_that_the_sentence_counts(sonde):
    found = findings(sonde, job(loading=lambda step: 30_000, start_up=900_000))["host_bound"]
    assert "idle for 54.5% of the time after warm-up" in found["text"]  # 4 waits of 30 ms, 5 steps of 20 ms
    first = follow(sonde, found)[0]
    assert (first["name"], first["total_ns"]) == ("prepare", 120_000_000)


def test_a_slow_first_step_does_not_hide_a_later_one(sonde):
    found = findings(sonde, job(gemms=lambda step: {0: 90, 4: 20}.get(step, 10)))
    assert "Step 0" in found["slow_first_step"]["text"] and "Step 4" in found["slow_step"]["text"]


def test_slow_steps_that_recur_are_counted(sonde):
    found = findings(sonde, job(steps=20, gemms=lambda step: 30 if step % 6 == 5 else 10))
    assert found["slow_step"]["text"].endswith("2 other steps were slow too.")


def test_a_wait_outside_any_slice_blames_none(sonde):
    events = [event for i in range(20) for event in launched(1000 * i, kernel("k", 1000 * i + 5, 1000 * i + 305))]
    assert "was in no recorded slice" in findings(sonde, trace(events))["host_bound"]["text"]


def test_holes_in_a_trace_are_told_without_blame(sonde):
    events = [event for i in range(20) for event in launched(10 * i, kernel("k", 1000 * i + 5, 1000 * i + 305))]
    found = findings(sonde, trace(events))
    assert not alarms(found) and "the trace shows no cause" in found["idle_unexplained"]["text"]


def test_holes_that_a_selection_makes_are_not_idle_time(sonde):
    events = [event for i in range(20)
              for event in launched(1000 * i, kernel("ab"[i % 2], 1000 * i + 5, 1000 * i + 999))]
    assert list(findings(sonde, trace(events), "--name", "a")) == ["device_busy", "heaviest_work"]


def test_a_copy_engine_is_not_an_idle_device(sonde):
    copies = [event for at in (0, 4500, 9000)
              for event in launched(at, kernel("copy", at + 5, at + 50, device=1, category="gpu_memcpy"))]
    found = findings(sonde, trace([kernel("k", 0, 9000), *copies]))
    assert not alarms(found) and found["device_busy"]["text"].startswith("GPU 0 was busy")


def test_a_straggler_comes_before_what_it_causes(sonde):
    for rank in range(4):
        late = rank == 2
        sonde.write(f"job/{rank}.json", job(gemm=3000 if late else 2000, all_reduce=500 if late else 10_500))
    first, second, *_ = findings_of(sonde, "job")
    assert (first["code"], second["code"]) == ("straggler", "exposed_communication")
    assert "job/2.json" in first["text"] and follow(sonde, first)[0]["input"] == "job/2.json"


def test_a_slight_straggler_comes_after_a_costlier_fault(sonde):
    for rank in range(4):
        late = rank == 2
        sonde.write(f"job/{rank}.json", job(loading=lambda step: 100_000, loader="enumerate(DataLoader)#next",
                                            gemm=3000 if late else 2000, all_reduce=500 if late else 10_500))
    assert [each["code"] for each in findings_of(sonde, "job")[:3]] == ["input_bound", "host_bound", "straggler"]


def test_equal_ranks_have_no_straggler(sonde):
    for rank in range(2):
        sonde.write(f"job/{rank}.json", job(all_reduce=500))
    found = {each["code"]: each for each in findings_of(sonde, "job")}
    assert "no_straggler" in found and not alarms(found)


def test_the_command_keeps_the_inputs_and_selection(sonde):
    name = sonde.write("-it's $a trace", job(loading=lambda step: 30_000)).name
    first, *_ = findings_of(sonde, "--track", "* *", "--from", "1ms", "--top", "3", "--", name)
    assert shlex.split(first["command"]) == ["sonde", "report", *first["arguments"], "--track", "* *", "--", name]
    assert follow(sonde, first)


def test_people_see_alarms_first(sonde):
    name = sonde.write("t.json", job(all_reduce=20_000)).name
    _, alarm, command, *_ = sonde.run("report", name).stdout.splitlines()
    assert alarm.startswith("! Communication") and command == "  sonde report -r devices,work t.json"
    assert f"**{alarm[2:]}**\n\n  {command}\n" in sonde.run("report", "--format", "markdown", name).stdout


def test_named_reports_have_no_findings(sonde):
    output = sonde.run("report", "-r", "info", "--format", "json", sonde.write("t", trace([host("a", 0, 1)]))).stdout
    assert list(json.loads(output)) == ["schema", "reports"]


def test_samples_name_their_leader_and_warn_when_few(sonde):
    assert "few_samples" not in findings(sonde, samples())
    found = findings(sonde, samples(count=5))
    assert "/opt/app leads with 100" in found["hottest_code"]["text"]
    assert "only 5 samples" in found["few_samples"]["text"]


@pytest.mark.parametrize("computing, code, text", [
    (1000, "idle_between_steps", " No operator runs there for 89.0% of the time. The thread that steps spends 89.9% of "
     "that in sleep, inside load."), (9000, "between_steps", "")])
def test_time_between_steps_that_return_at_once(sonde, computing, code, text):
    events = [event for at in range(0, 60_000, 10_000) for event in (
        host(f"ProfilerStep#{at}", at, at + 100, "user_annotation"),
        host("dot", at + 100, at + 100 + computing, thread=2),
        host("load", at + 1500, at + 9900, "python_function"), host("sleep", at + 1600, at + 9600, "python_function"))]
    assert findings(sonde, trace(events))[code]["text"] == (
        "A step begins every 10.0 ms, and 99.0% of that lies between steps." + text)
