"""Perfetto's importer finds what Sonde exported."""
import subprocess
from collections import Counter

import pytest

from support import perfetto

SAMPLES_WITH_STACKS = """
    WITH RECURSIVE
      named AS MATERIALIZED (
        SELECT c.id, c.parent_id, f.name FROM stack_profile_callsite c JOIN stack_profile_frame f ON f.id = c.frame_id),
      path(id, stack) AS (
        SELECT id, name FROM named WHERE parent_id IS NULL
        UNION ALL SELECT named.id, stack || ';' || name FROM named JOIN path ON named.parent_id = path.id)
    SELECT thread.name || ';' || stack AS stack
    FROM perf_sample JOIN thread USING (utid) LEFT JOIN path ON path.id = callsite_id"""


@pytest.fixture
def trace(sonde, recording):
    sonde.run("convert", recording, "-o", "out.pftrace")
    return sonde.folder / "out.pftrace"


def test_imports_without_errors(trace):
    assert perfetto.import_errors(trace) == []


def test_every_stack_arrives(sonde, recording, trace):
    expected = Counter()
    for event in sonde.column("events", "samples", recording, key="event"):
        expected.update(sonde.folded("--count", "--metric", event, recording))
    assert any("work::spin" in stack for stack in expected)
    assert Counter(row["stack"] for row in perfetto.query(trace, SAMPLES_WITH_STACKS)) == expected


def test_samples_have_the_threads_and_spacing_that_perf_gives(recording, trace):
    def from_first(samples):
        first = min(samples)[0]
        return sorted((time - first, thread) for time, thread in samples)

    script = subprocess.check_output(["perf", "script", "-G", "--ns", "-F", "pid,tid,time", "-i", recording], text=True)
    expected = [(int(time.strip(":").replace(".", "")), thread) for thread, time in map(str.split, script.splitlines())]
    rows = perfetto.query(
        trace, "SELECT ts, pid, tid FROM perf_sample JOIN thread USING (utid) JOIN process USING (upid)")
    assert from_first([(row["ts"], f"{row['pid']}/{row['tid']}") for row in rows]) == from_first(expected)


def test_the_judge_notices_a_bad_trace(sonde):
    event_with_no_sequence = bytes.fromhex("0a06 4001 5a02 4803")
    errors = perfetto.import_errors(sonde.write("bad.pftrace", event_with_no_sequence))
    assert "track_event_tokenizer_errors" in [row["name"] for row in errors]
    with pytest.raises(AssertionError, match="no such table"):
        perfetto.query(sonde.folder / "bad.pftrace", "SELECT * FROM absent")
