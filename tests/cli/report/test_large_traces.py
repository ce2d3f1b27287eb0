"""Traces so large that threads share their tables, against sums made here."""
import collections
import random

import pytest

from support.training_run import host, kernel, launched, trace


def random_job(launches):
    """Four threads take turns to launch on two streams. Some kernels are rare, and some just frequent."""
    generator, events = random.Random(1), []
    for number in range(launches):
        at, thread, kind = 100 * number, 1 + number % 4, int(generator.expovariate(1 / 12))
        events.append(host(f"aten::op{kind % 7}", at, at + 10, thread=thread))
        start = at + generator.randrange(20, 30)
        work = kernel(f"k{kind}", start, start + generator.randrange(1, 60), 7 + number % 2)
        events += launched(at + 2, work, thread)
    return events


@pytest.mark.parametrize("threads", [1, 3])
def test_threads_share_the_slices_and_the_work(sonde, threads):
    events = random_job(70_000)
    path = sonde.write("t.json", trace(events))
    durations, by_op = collections.defaultdict(list), collections.Counter()
    for operator, call, work in zip(events[::3], events[1::3], events[2::3], strict=True):
        by_op[operator["name"]] += work["dur"] * 1000
        for event in operator, call, work:
            durations[event["name"]].append(event["dur"] * 1000)

    rows = sonde.rows("slices", "--threads", threads, path)
    assert {row["name"]: (row["count"], row["total_ns"]) for row in rows} == {
        name: (len(times), sum(times)) for name, times in durations.items()}
    for row in rows:
        times = sorted(durations[row["name"]])
        assert row["p50_ns"] == pytest.approx(times[(len(times) - 1) // 2], rel=0.01)
    owned = sonde.query("SELECT op, sum(duration_ns) AS ns FROM work GROUP BY op", "--threads", threads, path)
    assert {row["op"]: row["ns"] for row in owned} == by_op
