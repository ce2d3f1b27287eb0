"""Reading Perfetto traces: other people's, and Sonde's own."""
import json
import math
import struct
import subprocess
import zlib
from pathlib import Path

import pytest
import zstandard

from support import measures, timelines, training_run
from support.cli import PROGRAM, ROOT
from support.protobuf import field, message
from support.sql_totals import query

BEGIN, END, INSTANT, COUNTER = 1, 2, 3, 4
CLEARED, NEEDS_STATE = field(13, 1), field(13, 2)


def packet(more=b"", **fields):
    return field(1, field(10, 1) + more + message(**fields))


def event(time, kind, name=None, more=b"", **fields):
    return packet(more, _8=time, _11=message(_9=kind, _11=1, _23=name, **fields))


def legacy(time, phase, name, **fields):
    return packet(_8=time, _11=message(_23=name, _6=message(_2=ord(phase), **fields)))


OLD_THREAD = packet(CLEARED, _44=message(_1=10, _2=11))
THREAD = packet(_60=message(_1=1, _4=message(_1=10, _2=11, _5="main")))
NESTED = event(10, BEGIN, "outer") + event(20, BEGIN, "inner") + event(50, END) + event(110, END)


def totals(sonde, contents):
    return sonde.column("slices", "total_ns", sonde.write("trace", contents))


def flows(sonde, contents):
    sql = "SELECT a.name || b.name FROM flow JOIN slice a ON a.id = from_id JOIN slice b ON b.id = to_id"
    return sorted(pair for pair, in query(sonde, sql, sonde.write("trace", contents)))


@pytest.mark.parametrize("contents", [THREAD + NESTED, NESTED + THREAD, packet(_50=zlib.compress(THREAD + NESTED)),
                                      packet(_133=zstandard.compress(THREAD + NESTED))],
                         ids=["plain", "described late", "deflate", "zstd"])
def test_slices(sonde, contents):
    assert totals(sonde, contents) == {"outer": 100, "inner": 30}
    assert [row["track"] for row in sonde.rows("tracks", "trace")] == ["main"]


def test_chromes_older_phases(sonde):
    contents = (OLD_THREAD + legacy(1000, "X", "whole", _3=2)
                + legacy(1500, "s", "hop", _6=7) + legacy(4000, "B", "paired") + legacy(4100, "f", "hop", _6=7, _12=1)
                + legacy(4500, "E", "paired") + legacy(2000, "b", "async", _6=1) + legacy(9000, "e", "async", _6=1)
                + legacy(9500, "O", "object"))
    assert totals(sonde, contents) == {"whole": 2000, "paired": 500, "async": 7000}
    assert [(row["tracks"], row["flows"]) for row in sonde.rows("info", "trace")] == [(2, 1)]
    assert "'object'" in sonde.notes("trace")["events_skipped"]["message"]


def test_a_flow_on_an_end_belongs_to_the_slice_that_it_ends(sonde):
    contents = (THREAD + event(5, END, _36=7) + event(10, BEGIN, "a") + event(20, INSTANT, "b", _36=7)
                + event(25, BEGIN, "c") + event(30, END, _36=[7, 8]) + event(40, END, _42=8)
                + event(50, INSTANT, "d", _42=7) + event(60, INSTANT, "e", _36=7))
    assert flows(sonde, contents) == ["ac", "bc", "cd"]
    notes = sonde.notes("trace")
    assert notes["flow_without_slice"]["count"] == notes["flow_one_ended"]["count"] == 1


def test_an_old_flow_can_have_many_ends_and_begin_again(sonde):
    into, out, both = 1, 2, 3
    stops = zip("abcdef", [out, into, into, out, both, into])
    contents = b"".join(legacy(time, "I", name, _8=7, _13=way) for time, (name, way) in enumerate(stops, 1))
    assert flows(sonde, OLD_THREAD + contents) == ["ab", "ac", "de", "ef"]


def test_old_ids_hold_within_their_scope_and_name(sonde):
    contents = (OLD_THREAD + legacy(1, "b", "p", _6=1, _7="x") + legacy(2, "b", "q", _6=1, _7="y")
                + legacy(11, "e", "p", _6=1, _7="x") + legacy(22, "e", "q", _6=1, _7="y"))
    assert totals(sonde, contents) == {"p": 10, "q": 20}
    points = [("a", "s", "one"), ("b", "s", "two"), ("c", "f", "one"), ("d", "f", "two")]
    contents = b"".join(legacy(time * 5000, "X", name, _3=1) + legacy(time * 5000, phase, flow, _6=1, _12=1)
                        for time, (name, phase, flow) in enumerate(points, 1))
    assert flows(sonde, OLD_THREAD + contents) == ["ac", "bd"]


def test_what_events_and_samples_carry_and_is_not_read_is_noted(sonde):
    contents = THREAD + event(1, INSTANT, "a", _12=5, _56=1) + packet(_8=2, _66=message(_2=5, _3=6, _7=9))
    assert {"counter_without_track", "arguments_skipped", "followers_skipped"} <= set(
        sonde.notes(sonde.write("trace", contents)))


@pytest.mark.parametrize("number, name", [(0, "samples"), (3, "task-clock"), (13, "cache-misses"), (19, "ref-cycles")])
def test_sampled_counters_have_perfs_names(sonde, number, name):
    contents = packet(CLEARED, _59=message(_12=message(_1=message(_4=number)))) + packet(_8=2, _66=message(_2=5, _3=6))
    assert query(sonde, "SELECT name, counts_time FROM event", sonde.write("trace", contents)) == [(name, number == 3)]


def test_interning_defaults_and_an_incremental_clock(sonde):
    clocks = message(_1=[message(_1=6, _2=5000), message(_1=64, _2=5, _3=1, _4=1000)])
    start = packet(CLEARED, _6=clocks, _59=message(_58=64, _11=message(_11=1)), _12=message(_2=message(_1=1, _2="a")))
    events = (packet(NEEDS_STATE, _8=2, _11=message(_9=BEGIN, _10=1)) + packet(_8=3)
              + packet(NEEDS_STATE, _8=4, _11=message(_9=END)))
    assert totals(sonde, THREAD + start + events) == {"a": 7000}


def test_losses_and_skipped_packets_are_named(sonde):
    lost = event(200, INSTANT, "lost", NEEDS_STATE + field(42, 1))
    contents = packet(CLEARED) + THREAD + NESTED + lost + packet(_38=field(1, 0)) * 2 + packet(_37=field(1, 0))
    assert "lost" not in totals(sonde, contents)
    notes = sonde.notes("trace")
    assert notes["packets_lost"]["count"] == notes["packets_without_state"]["count"] == 1
    assert "2 battery, 1 profile_packet" in notes["packets_skipped"]["message"]


def test_arguments_counters_and_flows(sonde):
    nested = message(_10="a", _11=message(_10="b", _12=[message(_4=-1), message(_6="x")]))
    contents = (THREAD + packet(_60=message(_1=2, _2="load", _8=message(_4=10, _5=1)))
                + event(1, INSTANT, "from", _4=nested, _36=7) + event(2, INSTANT, "to", _42=7)
                + event(3, INSTANT, "apart", _36=7) + packet(_8=4, _11=message(_9=COUNTER, _11=2, _30=3)) * 2)
    sonde.run("convert", sonde.write("trace", contents), "-o", "out.json")
    events = json.loads((sonde.folder / "out.json").read_text())["traceEvents"]
    assert [e["args"] for e in events if e["name"] == "from"] == [{"a.b[0]": -1, "a.b[1]": "x"}]
    assert [e["args"]["value"] for e in events if e["ph"] == "C"] == [30, 60]
    assert [e["ph"] for e in events if e["ph"] in "sf"] == ["s", "f"]


def test_a_counter_value_that_is_no_number_is_noted(sonde):
    infinite = message(_9=COUNTER, _11=2) + b"\xe1\x02" + struct.pack("<d", math.inf)
    contents = (packet(_60=message(_1=2, _2="load", _8=b"")) + packet(_8=4, _11=infinite)
                + packet(_8=5, _11=message(_9=COUNTER, _11=2, _30=3)))
    sonde.run("convert", sonde.write("trace", contents), "-o", "out.json")
    events = json.loads((sonde.folder / "out.json").read_text())["traceEvents"]
    assert [e["args"]["value"] for e in events if e["ph"] == "C"] == [3]
    assert sonde.notes("trace")["counter_not_number"]["count"] == 1


def test_samples_with_symbols_added_later(sonde):
    interned = message(_5=message(_1=1, _2="_Z4mainv"), _17=message(_1=1, _2="app"), _19=message(_1=1, _7=1),
                       _6=[message(_1=1, _2=1, _3=1, _4=16), message(_1=2, _3=1, _4=32)], _7=message(_1=1, _2=[1, 2]))
    contents = (packet(CLEARED, _12=interned, _59=message(_12=message(_1=message(_4=10))))
                + b"".join(packet(_8=n, _66=message(_1=0, _2=5, _3=6, _4=1, _6=n)) for n in (100, 250))
                + packet(_2=message(_2=message(_1=6, _2="worker", _3=5)))
                + packet(_61=message(_1="/app", _3=message(_1=32, _2=message(_1="leaf"))))
                + packet(_44=message(_1=5, _2=6, _6=1)) + packet(_54=message(_1=[1, 1, 1], _2=[1, 1, 1])))
    assert sonde.folded("--metric", "cycles", sonde.write("trace", contents)) == {"worker;main;leaf": 250}
    assert sonde.folded("--metric", "samples", "trace") == {"worker;main;leaf": 3}


def test_a_cut_file_gives_what_it_holds(sonde):
    assert totals(sonde, (THREAD + NESTED + event(200, INSTANT, "last"))[:-3]) == {"outer": 100, "inner": 30}
    assert "cut_short" in sonde.notes("trace")


def test_every_report_survives_the_round_trip(sonde):
    sonde.write("in/training.json", timelines.document(timelines.training()))
    sonde.write("in/steps.json", training_run.two_steps())
    sonde.write("in/tangle.json", timelines.document(timelines.tangle(1, 200)))
    sonde.write("in/cycles.json", measures.trace(measures.dispatch()))
    sonde.write("in/perf.data.gz", (ROOT / "tests/recordings/slower.data.gz").read_bytes())
    output = subprocess.run([ROOT / "scripts/check-round-trip", Path(PROGRAM).parent, sonde.folder / "in"],
                            capture_output=True, text=True, check=False)
    assert output.stdout + output.stderr == "5 of 5 inputs give the same model and reports\n"


@pytest.fixture
def own(sonde):
    sonde.run("convert", sonde.write("run.json", training_run.two_steps()), "-o", "own.pftrace")
    return (sonde.folder / "own.pftrace").read_bytes()


def test_exports_joined_end_to_end_are_read_as_one_with_a_warning(sonde, own):
    sonde.write("both.pftrace", own * 2)
    once = sonde.column("work", "total_ns", "run.json")
    assert sonde.column("work", "total_ns", "both.pftrace") == {name: 2 * time for name, time in once.items()}
    assert sonde.notes("both.pftrace")["inputs_merged"]["severity"] == "warning"


def test_a_later_version_is_read_as_a_viewer_would(sonde, own):
    assert totals(sonde, own.replace(field(7663, field(1, 1)), field(7663, field(1, 2)))).keys() == \
        sonde.column("slices", "total_ns", "run.json").keys()
    assert "newer_version" in sonde.notes("trace")


def test_damage_to_its_own_files_is_survived(sonde, own):
    for at in range(40, len(own), len(own) // 25):
        for damaged in own[:at], own[:at] + bytes([own[at] ^ 0x15]) + own[at + 1:]:
            result = sonde.run("report", "--input-format", "perfetto", sonde.write("bad", damaged), status=None)
            assert result.returncode == 0 or "nothing could be read" in result.stderr, (at, result.stderr)
