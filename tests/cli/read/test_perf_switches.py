"""Threads' states, from records of context switches."""
import pytest
from support import perf_data
from support.findings import findings_of
from support.perf_data import IDENTIFIER, IN_USER, SAMPLE_ID_ALL, SWITCHES, USUAL, Event

MS = 10**6
STATES = "select start_ns / 1000000 as start, duration_ns / 1000000 as length, state, function from thread_state"


@pytest.fixture
def data(sonde):
    """One thread runs from 1 to 11 ms, sleeps in fetch until 91, runs until 96, and is preempted until 100."""
    samples = Event("cpu-clock", type=1, ids=(1,), fields=USUAL | IDENTIFIER, flags=SAMPLE_ID_ALL | SWITCHES)
    data = perf_data.Recording(samples, Event("waits", type=1, config=3, ids=(2,), period=1, fields=USUAL | IDENTIFIER))
    data.comm(7, "app")
    data.mmap(7, 0x1000, 0x1000, "//anon", offset=0x1000)
    sonde.write("root/tmp/perf-7.map", "1000 10 main\n1010 10 fetch\n1020 10 compute\n")
    data.switch_in(1 * MS)
    data.sample(0x1021, time=5 * MS, period=15 * MS, chain=[IN_USER, 0x1021, 0x1005])
    data.sample(0x1011, time=11 * MS - 9, event=1, chain=[IN_USER, 0x1011, 0x1005])
    data.switch_out(11 * MS)
    data.switch_in(91 * MS)
    data.switch_out(96 * MS, preempted=True)
    data.switch_in(100 * MS)
    data.exit(7, 101 * MS)
    return data


def save(sonde, data):
    return "--symfs", "root", sonde.write("perf.data", data.file())


def test_states_follow_each_other(sonde, data):
    assert [tuple(row.values()) for row in sonde.query(STATES, *save(sonde, data))] == [
        (0, 10, "running", None), (10, 80, "sleeping", "fetch"), (90, 5, "running", None), (95, 4, "runnable", None),
        (99, 1, "running", None)]


def test_reports_and_the_summary(sonde, data):
    path = save(sonde, data)
    thread, = sonde.rows("threads", *path)
    assert [thread[f"{name}_ns"] // MS for name in ("running", "runnable", "sleeping", "lifetime")] == [16, 4, 80, 100]
    assert sonde.column("waits", "total_ns", *path) == {"fetch": 80 * MS}
    assert sonde.column("events", "samples", *path, key="event") == {"cpu-clock": 1}
    first = findings_of(sonde, *path)[0]
    assert first["code"] == "mostly_waiting" and "80.0%" in first["text"] and "fetch" in first["text"]


def test_elapsed_time_adds_waits_to_samples(sonde, data):
    stacks = sonde.folded("--metric", "elapsed", *save(sonde, data))
    assert stacks["app;main;compute"] == 15 * MS
    assert [value for stack, value in stacks.items() if ";fetch" in stack] == [80 * MS]


def test_a_window_cuts_states(sonde, data):
    thread, = sonde.rows("threads", "--from", "50ms", "--until", "92ms", *save(sonde, data))
    assert (thread["sleeping_ns"], thread["running_ns"]) == (40 * MS, 2 * MS)


def test_a_wait_across_lost_records_is_dropped(sonde, data):
    data.lost(5, 50 * MS)
    assert "sleeping" not in {row["state"] for row in sonde.query(STATES, *save(sonde, data))}


@pytest.mark.parametrize("export", ["out.json", "out.pftrace"])
def test_states_survive_an_export(sonde, data, export):
    path = save(sonde, data)
    sonde.run("convert", "-o", export, *path)
    assert sonde.query(STATES, export) == sonde.query(STATES, *path)
