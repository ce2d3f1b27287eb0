"""pprof, folded stacks, speedscope and V8's profiles."""
import gzip
import json

import pytest
from support import samplers
from support.samples import SAMPLES


def lines(sonde, path):
    return sonde.column("hot", "self_samples", "--by", "line", path)


def test_pprof(sonde):
    path = sonde.write("cpu.pb.gz", gzip.compress(samplers.pprof()))
    assert sonde.column("hot", "total_weight", path) == {"main": 40e6, "parse": 30e6, "draw": 10e6}
    assert lines(sonde, path) == {"app.go:21": 3, "app.go:30": 1, "app.go:7": 0, "app.go:8": 0}
    assert sonde.query("select function from frame where inlined", path) == [{"function": "parse"}]
    assert {(row["time_ns"], row["count"]) for row in sonde.query("select * from sample", path)} == {(None, 3),
                                                                                                     (None, 1)}


def test_each_type_of_value_is_an_event(sonde):
    path = sonde.write("heap.pb", samplers.pprof(types=((6, 2), (7, 2))))
    assert sonde.column("events", "weight", path, key="event") == {"parse": 4, "draw": 40e6}


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_folded_stacks_of_py_spy(sonde, line_end):
    path = sonde.write("stacks", samplers.FOLDED.replace("\n", line_end))
    assert sonde.column("hot", "total_samples", path) == {"main (app.py)": 4, "parse (app.py)": 3, "größe (ui.py)": 1}
    assert lines(sonde, path) == {"app.py:2": 2, "app.py:3": 1, "ui.py:5": 1, "app.py:9": 0, "app.py:10": 0}


def test_a_folded_line_with_no_count_is_named(sonde):
    path = sonde.write("out.folded", "a;b 2\na;c\na;read_[k] 1\n")
    assert "line 2" in sonde.notes(path)["stack_lines_skipped"]["message"]
    assert sonde.column("hot", "module", path)["read"] == "[kernel.kallsyms]"


def test_speedscope_sampled_and_evented(sonde):
    path = sonde.write("run.json", json.dumps(samplers.SPEEDSCOPE))
    assert sonde.column("hot", "self_weight", path) == {"parse": 3_030_000, "draw": 1e6, "main (app.py)": 10_000}


def test_a_v8_sample_lasts_until_the_next(sonde):
    profile = samplers.CPUPROFILE | {"timeDeltas": [100, 50, 200, -100]}
    path = sonde.write("run.cpuprofile", json.dumps(profile))
    assert sonde.column("hot", "self_weight", path) == {
        "parse (app.js:5)": 250_000, "(anonymous) (app.js:9)": 150_000, "main (app.js:1)": 0}


@pytest.mark.parametrize("name", ["pprof", "speedscope", "cpuprofile"])
def test_a_file_that_is_cut_short(sonde, name):
    path = SAMPLES[name](sonde.folder)
    path.write_bytes(path.read_bytes()[:-12])
    assert "cut short" in sonde.run("report", path, status=3).stderr


@pytest.mark.parametrize("name", ["pprof", "folded", "speedscope", "cpuprofile"])
@pytest.mark.parametrize("export", ["out.json", "out.pftrace", "out.pprof"])
def test_counts_and_lines_survive_an_export(sonde, name, export):
    path = SAMPLES[name](sonde.folder)
    sonde.run("convert", "-o", export, path)
    assert lines(sonde, export) == lines(sonde, path)
    assert sonde.column("hot", "total_weight", export) == sonde.column("hot", "total_weight", path)


def test_an_export_beside_its_profile_is_not_counted_again(sonde):
    SAMPLES["perf"](sonde.folder / "run")
    sonde.run("convert", "-o", "run/out.pprof", "run")
    assert [row["format"] for row in sonde.rows("info", "run")] == ["perf"]


def test_samples_with_no_times_cannot_be_cut_by_time(sonde):
    result = sonde.run("report", "-r", "hot", "--from", "1ms", SAMPLES["folded"](sonde.folder), status=None)
    assert "no times" in result.stderr + result.stdout
