"""Interrupts a recording at every step in turn. Whatever happens, the device ends as it was found and no data is lost.

`pytest -s` prints the number of cases.
"""
import itertools
import os
import signal
import time

import pytest

from support.fault_devices import AdbDevice, ChromeOsDevice, NxDevice, QuickDevice, SshDevice
from support.faults import (AS_FOUND, COMMAND_STATUS, ENDS_ITSELF, NEEDS_RESTORE, WITH_BOTH, WITH_CHUNKS, WITH_COMMAND,
                            Injector, Rig, brief_cut, lasting_cut, power_cut, reboot, run_all, sighup, sigint, sigkill,
                            sigterm)
from support.relay import AFTER, BEFORE, DURING

SIGNALS = (sigint, sigterm, sighup)
# A caught signal is noticed only once the answer has come, so for those one moment is as good as another.
MOMENTS = {sigint: [BEFORE], sigterm: [DURING], sighup: [AFTER], sigkill: [BEFORE, AFTER], brief_cut: [DURING, AFTER],
           lasting_cut: [AFTER], reboot: [BEFORE, AFTER], power_cut: [AFTER]}
BEFORE_ANY_CHANGE = ("login 1", "device_describe 1")
LATE_POLL = "perf_switches_poll after command_release 1"  # only once the recording is 0.4 s old
# The first comes only if the command's output was still open when its end was seen.
BY_CHANCE = ("command_poll after piece_send", LATE_POLL)


def usual_status(scenario):
    return COMMAND_STATUS if scenario.has_command else 0


def possible_statuses(scenario, fault, step):
    if fault in (sigkill, power_cut):
        return {-signal.SIGKILL}
    if fault in SIGNALS:
        return {usual_status(scenario), AS_FOUND, 128 + (signal.SIGINT if fault is sigint else signal.SIGTERM)}
    if step in BEFORE_ANY_CHANGE:
        return {AS_FOUND}
    if fault is lasting_cut:
        return {AS_FOUND if step == "journal_list 1" else NEEDS_RESTORE}
    if fault is brief_cut:
        return {usual_status(scenario)}
    return {AS_FOUND} if scenario.has_command else {0, AS_FOUND}


def check_nothing_was_missed(rig, scenario):
    assert rig.manifest()["status"] == "complete"
    if scenario.has_command:
        assert (rig.device.state / "ran").read_text() == "once\n"
        assert rig.output.count("output\n") == 1


def interrupt(rig, scenario, fault, step, moment):
    injector = Injector(rig, scenario, fault, step, moment)
    if step == LATE_POLL:
        injector.pauses["command_release 1"] = 0.5
    # The lease is also how long Sonde tries to reconnect.
    status = rig.finish(rig.start_recording(scenario, "1s" if fault in (sigkill, lasting_cut) else "60s"))
    rig.relay.settle()
    assert injector.injected, "the step never came"
    assert status in possible_statuses(scenario, fault, step)
    began = "recording into" in rig.said and "before the recording began" not in rig.said
    if status in (NEEDS_RESTORE, -signal.SIGKILL):
        assert status != NEEDS_RESTORE or (rig.ledger() and "sonde restore" in rig.said)
        # Android's settings outlast a reboot, and the guard does not.
        if not (fault is power_cut and isinstance(rig.device, NxDevice)):
            rig.check_guard()
        if fault is lasting_cut:
            rig.device.restore_link()
        Injector(rig)
        rig.run("restore")
    rig.check_as_found()
    if status == AS_FOUND and not began and not rig.capture.exists():
        return
    if isinstance(rig.device, NxDevice):
        assert (began and rig.check_nx_capture()) or status != 0
    else:
        assert rig.check_capture() or not began or fault in (reboot, power_cut) or isinstance(rig.device, SshDevice)
    if fault is brief_cut:
        check_nothing_was_missed(rig, scenario)


def undisturbed_steps(kind, scenario):
    with Rig(kind) as rig:
        Injector(rig, scenario)
        assert rig.finish(rig.start_recording(scenario)) == usual_status(scenario), rig.log
        rig.check_as_found()
        assert rig.check_nx_capture() if kind is NxDevice else rig.check_capture()
        check_nothing_was_missed(rig, scenario)
        return rig.relay.steps.seen


@pytest.mark.parametrize("scenario", [WITH_COMMAND, WITH_CHUNKS], ids=["command", "chunks"])
def test_every_fault_at_every_step(scenario):
    steps = [step for step in undisturbed_steps(QuickDevice, scenario) if not step.startswith(BY_CHANCE)]
    assert len(steps) >= 15
    if scenario.has_command:
        steps.append(LATE_POLL)
    run_all([(interrupt, QuickDevice, scenario, fault, step, moment)
             for step in steps for fault, moments in MOMENTS.items() for moment in moments])


@pytest.mark.parametrize("kind, scenario, steps", [
    (SshDevice, WITH_BOTH, ["perf_start 1", "rm 1", "perf_control 1"]),
    (ChromeOsDevice, WITH_BOTH, ["perf_start 1", "rm 1", "journal_undo 1"]),
    (AdbDevice, WITH_COMMAND, ["simpleperf_start 2", "command_release 1", "journal_undo 1"]),
], ids=["ssh", "chromeos", "adb"])
def test_every_fault_with_the_real_clients(kind, scenario, steps):
    run_all([(interrupt, kind, scenario, fault, step, AFTER) for step in steps for fault in MOMENTS
             if fault is not power_cut])


def test_faults_throughout_an_nx_capture():
    """Each case boots a phone, so the steps take turns at the faults. $SONDE_ALL_FAULTS asks for every pair."""
    steps = undisturbed_steps(NxDevice, ENDS_ITSELF)
    assert {"nx_install 1", "nx_launch 1", "journal_undo 1"} <= set(steps)
    ways = [(fault, moment) for fault, moments in MOMENTS.items() for moment in moments]
    if os.environ.get("SONDE_ALL_FAULTS"):
        cases = [(step, way) for step in steps for way in ways]
    else:
        # One upload, and one download, is like another.
        unlike = [step for step in steps if not step.startswith("piece") or step.endswith(" 1")]
        cases = [*zip(unlike, itertools.cycle(ways)),
                 *(("nx_launch 1", (fault, moments[-1])) for fault, moments in MOMENTS.items())]
    run_all([(interrupt, NxDevice, ENDS_ITSELF, fault, step, moment) for step, (fault, moment) in cases])


def test_the_checks_can_fail():
    with Rig(QuickDevice) as rig:
        Injector(rig, WITH_CHUNKS, sigkill, "piece_send 1", AFTER)
        rig.finish(rig.start_recording(WITH_CHUNKS, "1s"))

        def complaint(check):
            rig.patience = 0
            with pytest.raises(AssertionError) as caught:
                check()
            rig.patience = 60
            return str(caught.value)

        assert complaint(rig.check_as_found).startswith("processes")
        rig.check_guard()
        assert complaint(rig.check_as_found).startswith("files")
        assert complaint(rig.check_capture).startswith("the capture lacks")
        entry, = rig.ledger()
        text = entry.read_text()
        rig.run("restore")
        rig.check_as_found()
        assert rig.check_capture() == 6
        entry.write_text(text)
        assert complaint(rig.check_as_found).startswith("the ledger")
        rig.device.reboot()
        rig.processes = {pid + 1000: name for pid, name in rig.processes.items()}
        assert complaint(rig.check_running_state).startswith("processes")


def test_the_phone_is_really_changed_meanwhile():
    with Rig(AdbDevice) as rig:
        Injector(rig, WITH_COMMAND, sigkill, "command_release 1", AFTER)
        rig.finish(rig.start_recording(WITH_COMMAND, "1s"))
        assert rig.device.settings()["security.perf_harden"] == "0" != rig.settings["security.perf_harden"]
        rig.check_guard()


def test_a_perf_that_starts_more_slowly_than_a_chunk_lasts_is_told_to_rotate():
    with Rig(QuickDevice) as rig:
        injector = Injector(rig, WITH_CHUNKS, lambda rig: time.sleep(1), "perf_start 1", AFTER)
        steps = set()
        rig.relay.observe(lambda step, moment: (steps.add(step), injector(step, moment)))
        assert rig.finish(rig.start_recording(WITH_CHUNKS)) == 0
        assert "sampler_signal" in steps
        assert [row["samples"] for row in rig.sonde.rows("info", rig.capture)] == [6]
