"""Putting a device's times on the recording host's clock."""
import json
import re
from decimal import Decimal

import pytest

from support.perf_data import SAMPLE_ID_ALL, Event, Recording
from support.programs import compile_program, false_time, output_of
from support.sshd import Network, Sshd

SECOND = 10**9
HOST = 1_700_000_000 * SECOND
UNREAD = -2**63
USE_CLOCK, MONOTONIC, MONOTONIC_RAW = 1 << 25, 1, 4


def host_times(sonde, capture):
    """The wall times of each process's samples, by pid."""
    trace = json.loads(sonde.run("convert", "--format", "json", "-o", "-", capture).stdout, parse_float=Decimal)
    times = {}
    for event in trace["traceEvents"]:
        if event["ph"] == "P":
            times.setdefault(event["pid"], []).append(trace["baseTimeNanoseconds"] + int(event["ts"] * 1000))
    return times


class OnClock(Recording):
    def __init__(self, clock):
        self.clock = clock
        super().__init__(Event(flags=SAMPLE_ID_ALL | USE_CLOCK))

    def attr(self, event):
        whole = super().attr(event)
        return whole[:92] + self.pack("i", self.clock) + whole[96:]


def corrected(sonde, readings, clock=MONOTONIC):
    """The host's milliseconds for samples at the device's seconds 90, 100, 150.5, 201 and 211.

    `readings` holds the seconds of its monotonic clock, its wall clock and the host's. perf saw a wall time of 5 at
    the device's second 100.
    """
    data = OnClock(clock)
    data.features[29] = data.pack("IIQQ", 1, clock, HOST + 5 * SECOND, 100 * SECOND)
    for tenths in 900, 1000, 1505, 2010, 2110:
        data.sample(0x1000, time=tenths * SECOND // 10)
    sonde.write("run/dut/perf/perf.data", data.file())
    stored = [{"monotonic_ns": UNREAD if monotonic is None else round(monotonic * SECOND),
               "wall_ns": UNREAD if wall is None else HOST + wall * SECOND,
               "host_wall_ns": HOST + host * SECOND} for monotonic, wall, host in readings]
    other_boot = {"id": "other", "clock": [{"monotonic_ns": 150 * SECOND, "wall_ns": HOST, "host_wall_ns": 1}]}
    sonde.write("run/manifest.json", json.dumps({"sonde_capture": 1, "status": "complete", "targets": [{
        "name": "dut", "address": "ssh://dut", "boots": [other_boot, {"id": "this", "clock": stored}],
        "sources": [{"name": "perf", "boot": "this", "folder": "dut/perf"}]}]}))
    times, = host_times(sonde, "run").values()
    return [(instant - HOST) / 10**6 for instant in times]


# The device is 5 s ahead, and counts 101 s while the host counts 100. Beyond the readings the offset stays.
@pytest.mark.parametrize("readings, clock", [
    pytest.param([(100, 5, 0), (201, 106, 100)], MONOTONIC, id="both clocks"),
    pytest.param([(None, 5, 0), (None, 106, 100)], MONOTONIC, id="wall time alone"),
    pytest.param([(100, None, 0), (201, None, 100)], MONOTONIC, id="monotonic time alone"),
    pytest.param([(100, 5, 0), (201, 9999, 100)], MONOTONIC, id="wall time set meanwhile"),
    pytest.param([(7, 5, 0), (8, 106, 100)], MONOTONIC_RAW, id="samples on another clock"),
    pytest.param([(100, 5, 0), (None, None, 30), (201, 106, 100)], MONOTONIC, id="a reading that failed")])
def test_offset_and_drift_are_corrected(sonde, readings, clock):
    assert corrected(sonde, readings, clock) == [-10000, 0, 50000, 100000, 110000]


def test_a_late_reading_of_the_monotonic_clock_does_not_part_samples_from_wall_times(sonde):
    assert corrected(sonde, [(100.003, 5, 0), (201.001, 106, 100)]) == [-10000, 0, 50000, 100000, 110000]


@pytest.mark.parametrize("host_lag", [0, 3], ids=["local", "remote"])
def test_a_wait_between_perfs_two_readings_does_not_move_its_samples(sonde, host_lag):
    readings = [(99.992, 5, 5 - host_lag), (200.992, 106, 106 - host_lag)]
    assert corrected(sonde, readings)[1] == 5008 - 1000 * host_lag


def test_one_reading_corrects_the_offset(sonde):
    assert corrected(sonde, [(100, 5, 0)]) == [-10000, 0, 50500, 101000, 111000]


def test_clocks_that_could_not_be_read_are_left_alone_with_a_warning(sonde):
    assert corrected(sonde, [(None, None, 0)]) == [-5000, 5000, 55500, 106000, 116000]
    assert "ssh://dut" in sonde.notes("run")["clock_unread"]["message"]


def record_beside_local(sonde, environment):
    """Returns the manifest, and the device's readings in it."""
    spin = compile_program("spin.c", sonde.folder / "spin")
    with Network() as network, Sshd(network, sonde.folder / "dut", environment=environment) as device:
        sonde.run("record", "-o", "run", "--on", "local", *device.options, "--", spin, "200")
    manifest = json.loads((sonde.folder / "run/manifest.json").read_text())
    return manifest, next(target for target in manifest["targets"] if target["name"] == "dut")["boots"][0]["clock"]


def stamps_of(sonde, target):
    """(the kernel's time, pid) for each sample, in order, as perf reads them."""
    lines = output_of("perf", "script", "--ns", "-F", "pid,time,event", "-i",
                      sonde.folder / f"run/{target}/perf/perf.data")
    return sorted((int(Decimal(stamp.rstrip(":")) * SECOND), int(pid))
                  for pid, stamp, event in map(str.split, lines.splitlines()) if event != "waits:")


def worst_misalignment(sonde):
    """Both targets' samples are stamped by this one kernel, so equal stamps are one instant."""
    exported = host_times(sonde, "run")
    stamp, pid = stamps_of(sonde, "local")[0]
    local_shift = min(exported[pid]) - stamp
    stamps = stamps_of(sonde, "dut")
    placed = sorted(instant for pid in {pid for _, pid in stamps} for instant in exported[pid])
    return max(abs(instant - stamp - local_shift) for instant, (stamp, _) in zip(placed, stamps, strict=True))


def perf_offset(sonde, target):
    """Wall time less monotonic time, as perf read them. It is too small by whatever passed between the two."""
    header = output_of("perf", "report", "--header-only", "-i", sonde.folder / f"run/{target}/perf/perf.data")
    wall, monotonic = map(Decimal, re.search(r"= (\S+) \(TOD\) = (\S+)", header).groups())
    return int((wall - monotonic) * SECOND)


def test_a_target_that_is_five_seconds_off_and_drifts_lines_up_with_a_local_one(sonde):
    _, readings = record_beside_local(sonde, false_time("+5 x1.5"))
    first, last = (reading["wall_ns"] - reading["host_wall_ns"] for reading in readings)
    uncertainty = max(reading["uncertainty_ns"] for reading in readings)
    assert first > 5 * SECOND - uncertainty and last - first > SECOND // 10 - 2 * uncertainty
    assert worst_misalignment(sonde) <= uncertainty


def test_a_target_that_shows_only_its_wall_time_lines_up_too(sonde):
    manifest, readings = record_beside_local(sonde, false_time("+5"))
    for reading in readings:
        assert abs(reading["wall_ns"] - reading["host_wall_ns"] - 5 * SECOND) <= reading["uncertainty_ns"]
        del reading["monotonic_ns"]
    sonde.write("run/manifest.json", json.dumps(manifest))
    perf_delay = max(perf_offset(sonde, "local") + 5 * SECOND - perf_offset(sonde, "dut"), 0)
    assert worst_misalignment(sonde) <= max(reading["uncertainty_ns"] for reading in readings) + perf_delay


def test_a_date_with_whole_seconds_widens_the_uncertainty(sonde):
    second = HOST // SECOND
    sonde.write("programs/date", f"#!/bin/sh\necho {second}.%N\n").chmod(0o755)
    _, readings = record_beside_local(sonde, {"PATH": f"{sonde.folder}/programs:/usr/bin"})
    assert readings[0]["wall_ns"] == second * SECOND + SECOND // 2 and readings[0]["uncertainty_ns"] > SECOND // 2
