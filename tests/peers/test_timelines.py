"""Perfetto's importer and Go's pprof find in converted timelines what Sonde's model holds."""
import json
from collections import Counter
from decimal import Decimal

import pytest

from support.cli import ROOT
from support.perfetto import IMPORT_ERRORS, query
from support.timelines import HOST, START, document, event, flow, kernel, launch, tangle, training
from test_pprof import top

CORPUS = ROOT.parent / "shared/corpus"


def corpus_cases():
    """The inputs of each case, less those that must be refused."""
    for path in sorted([*CORPUS.glob("xspace/*/expected.json"), *CORPUS.glob("trace-json/*/expected.json")]):
        names = {check["input"] for check in json.loads(path.read_text())["checks"] if "report" in check}
        if names:
            yield pytest.param([path.parent / name for name in (["."] if "." in names else sorted(names))],
                               id=path.parent.name)


def imported(sonde, *arguments, **queries):
    """Converts, and returns each query's rows as tuples. The importer is slow to start, so it starts once."""
    sonde.run("convert", "-o", "out.pftrace", *arguments)
    queries["errors"] = f"SELECT name, value FROM ({IMPORT_ERRORS})"
    parts = [f"SELECT '{name}' AS query, *{', NULL' * (4 - columns_of(sql))} FROM ({sql})"
             for name, sql in queries.items()]
    results = {name: [] for name in queries}
    header = "SELECT 0 AS query, 0 AS a, 0 AS b, 0 AS c, 0 AS d WHERE 0"
    for row in query(sonde.folder / "out.pftrace", " UNION ALL ".join([header, *parts])):
        name, *cells = row.values()
        results[name].append(tuple(cells[:columns_of(queries[name])]))
    assert results.pop("errors") == []
    return results


def columns_of(sql):
    return sql.partition(" FROM ")[0].count(", ") + 1


def model_slices(sonde, *arguments):
    """Name, start and duration, moved as for Perfetto if any start is negative."""
    output = sonde.run("convert", "--format", "json", "-o", "-", *arguments).stdout
    slices = [(row["name"], int(row["ts"] * 1000), int(row.get("dur", 0) * 1000))
              for row in json.loads(output, parse_float=Decimal)["traceEvents"] if row["ph"] in ("X", "i")]
    shift = -min([0, *(start for _, start, _ in slices)])
    return Counter((name, start + shift, duration) for name, start, duration in slices)


def check_timeline(sonde, *arguments, **queries):
    found = imported(sonde, *arguments, slices="SELECT ifnull(name,''), ts, dur FROM slice",
                     flows="SELECT count(*) FROM flow", **queries)
    theirs, ours = Counter(found["slices"]), model_slices(sonde, *arguments)
    assert (list(theirs - ours)[:5], list(ours - theirs)[:5]) == ([], [])
    return found


def check_whole(sonde, *arguments, **queries):
    """For selections that mean the same to a report as to a merged timeline."""
    found, info = check_timeline(sonde, *arguments, **queries), sonde.rows("info", *arguments)
    assert found["flows"] == [(sum(row["flows"] for row in info),)]
    return found


def check_profile(sonde, *arguments):
    sonde.run("convert", "-o", "out.pprof", *arguments)
    work = sonde.column("work", "total_ns", *arguments)
    expected = sum(work.values()) if work else sum(sonde.folded(*arguments).values())
    total, own, _ = top(sonde.folder / "out.pprof", "device" if work else "host")
    assert total == expected
    return own


CASES = {
    "training": training,
    "tangle": lambda: tangle(1, 3000),
    "several-pieces": lambda: tangle(2, 20_000),
    "deep": lambda: [event("again", i, 2000 - 2 * i) for i in range(700)],
    "one-moment": lambda: [event(f"at once {i}", 5, i % 2) for i in range(1400)],
    "odd-names": lambda: [event(name, i, 1) for i, name in enumerate(["", "é\n\"", "long" * 100_000])],
}


@pytest.mark.parametrize("case", [*CASES, *corpus_cases()])
def test_same_slices_flows_and_totals(sonde, case):
    inputs = [sonde.write("trace.json", document(CASES[case]()))] if isinstance(case, str) else case
    check_whole(sonde, *inputs)
    check_profile(sonde, *inputs)


@pytest.mark.parametrize("flags", ["--step 2", "--from 100us --until 1215us", "--side device"])
def test_selections(sonde, flags):
    trace = sonde.write("trace.json", document(training() + tangle(3, 3000)))
    assert check_whole(sonde, trace, *flags.split())["slices"]
    check_profile(sonde, trace, *flags.split())


@pytest.mark.parametrize("case", [*(case for case in corpus_cases() if case.id == "kineto-cuda-ns"), "training"])
def test_cuts_of_one_input(sonde, case):
    [trace] = [sonde.write("trace.json", document(training()))] if isinstance(case, str) else case
    span = sonde.rows("info", trace)[0]["span_ns"]
    assert check_whole(sonde, trace, "--step", sonde.rows("steps", trace)[-1]["step"])["slices"]
    assert check_whole(sonde, trace, "--from", f"{span // 3}ns", "--until", f"{span // 2}ns")["slices"]


def test_merged_inputs_stay_apart(sonde):
    ranks = [sonde.write(f"rank{rank}.json", document(training(), baseTimeNanoseconds=10**18 + 7000 * rank))
             for rank in range(2)]
    found = check_whole(sonde, *ranks, threads="SELECT DISTINCT upid, utid FROM thread WHERE name = 'main'",
                        starts="SELECT ts FROM slice WHERE name = 'ProfilerStep#1'")
    assert found["flows"] == [(12,)]
    assert len({process for process, _ in found["threads"]}) == 2
    assert found["starts"] == [(0,), (7000,)]


ONE_OF_EACH_FORMAT = {case.values[0][0].relative_to(CORPUS).parts[0]: case.values[0] for case in corpus_cases()}


@pytest.mark.parametrize("others", [[], *([sum(ONE_OF_EACH_FORMAT.values(), [])] if ONE_OF_EACH_FORMAT else [])])
def test_formats_merge(sonde, others):
    inputs = [sonde.write("trace.json", document(training())), ROOT / "examples/recording", *others]
    found = check_whole(sonde, *inputs, samples="SELECT count(*) FROM perf_sample")
    assert found["samples"] == [(sum(row["samples"] for row in sonde.rows("info", *inputs)),)]


def test_flows_of_every_shape(sonde):
    source, together, instant = event("source", 0, 10), event("together", 0, 5, tid=2), event("instant", 20, 0, tid=3)
    events = [source, together, instant, *flow(1, source, together), *flow(2, source, instant),
              launch(50, 1), kernel("early", 40, 5, correlation=1),
              launch(60, 2), kernel("prompt", 60, 5, correlation=2), kernel("twin", 70, 5, correlation=2)]
    trace = sonde.write("trace.json", document(events))
    found = check_whole(sonde, trace, arrows="SELECT a.name, b.name FROM flow "
                        "JOIN slice a ON a.id = slice_out JOIN slice b ON b.id = slice_in")
    assert set(found["arrows"]) == {("source", "together"), ("source", "instant"), ("early", "cudaLaunchKernel"),
                                    ("cudaLaunchKernel", "prompt"), ("cudaLaunchKernel", "twin")}
    assert "the other way" in sonde.run("convert", trace, "-o", "out.pftrace").stderr


def test_an_instant_before_zero(sonde):
    own = {"ph": "i", "s": "g", "name": "Iteration Start: PyTorch Profiler", "pid": "Traces",
           "tid": "Trace PyTorch Profiler", "ts": START - 40}
    found = check_whole(sonde, sonde.write("trace.json", document([own, event("a", 0, 10)])))
    assert sorted(start for _, start, _ in found["slices"]) == [0, 40_000]


def test_arguments_counters_and_tracks(sonde):
    events = [event("a", 0, 10, count=-3, ratio=0.5, on=True, text="a", shape=[[2, 3]], big=2**64 - 1),
              kernel("b", 0, 10), {"ph": "M", "name": "thread_name", "pid": HOST, "tid": 9, "args": {"name": "idle"}},
              *({"ph": "C", "name": "queue", "pid": HOST, "ts": START + i, "args": {"depth": i}} for i in range(3)),
              *({"ph": "i", "name": "[memory]", "cat": "cpu_instant_event", "pid": HOST, "tid": 1, "ts": START + at,
                 "args": {"Device Type": 1, "Device Id": 0, "Addr": 64, "Bytes": size, "Total Allocated": total}}
                for at, size, total in [(4, 512, 512), (6, -512, 0)])]
    trace = sonde.write("trace.json", document(events))
    found = imported(sonde, trace,
                     arguments="SELECT key, display_value FROM args JOIN slice USING (arg_set_id) WHERE name = 'a'",
                     categories="SELECT category FROM slice WHERE name IN ('a', 'b')",
                     points="SELECT ts, value, unit FROM counter JOIN counter_track t ON t.id = track_id",
                     threads="SELECT pid, process.name, tid, thread.name FROM thread JOIN process USING (upid) "
                             "WHERE thread.name NOT NULL AND tid > 0",
                     streams="SELECT t.name FROM slice s JOIN track t ON t.id = track_id WHERE s.name = 'b'")
    assert dict(found["arguments"]) == {"debug.count": "-3", "debug.ratio": "0.5", "debug.on": "true",
                                        "debug.text": "a", "debug.shape": "[[2,3]]", "debug.big": "-1"}
    assert sorted(found["categories"]) == [("cpu_op",), ("kernel",)]
    assert found["points"] == [(0, 0, None), (1000, 1, None), (2000, 2, None), (4000, 512, "bytes"), (6000, 0, "bytes")]
    assert found["threads"] == [(HOST, "python", 1, "main")]
    assert found["streams"] == [(sonde.rows("tracks", trace, "--side", "device")[0]["track"],)]


def test_pprof_has_each_kernel_and_the_host(sonde):
    own = check_profile(sonde, sonde.write("trace.json", document(training())))
    assert {name: time for name, time in own.items() if time} == {"gemm": 900_000, "clamp": 150_000}
    total, _, inclusive = top(sonde.folder / "out.pprof", "host")
    assert (total, inclusive["aten::mm"]) == (3_000_000, 300_000)
