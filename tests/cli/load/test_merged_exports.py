"""An export reads back as the inputs that it was made from."""
import gzip
import json

import pytest

from support import measures, staggered, timelines
from support.cli import ROOT
from support.memstat import FLUSH, Report
from support.sql_totals import query
from support.staggered import WALL, write_ranks
from support.training_run import host, kernel, launched, pick, trace
from support.view import View

REPORTS = "info,slices,work,tracks,devices,gaps,steps,launches,ranks,critical-path,events,hot,memory,leaks,cycles"
STORED = ROOT / "tests/compatibility/export-1"
both_formats = pytest.mark.parametrize("export", ["job.pftrace", "job.json"])


def reports(sonde, *arguments, **options):
    return sonde.tables(REPORTS, *arguments, without=["format"], **options)


def findings(sonde, path):
    found = json.loads(sonde.run("report", "--format", "json", path).stdout)["findings"]
    return json.loads(json.dumps(found).replace(f' {path}"', '"'))


def check_job(sonde, path, ranks=(1, 0), **options):
    found = reports(sonde, path, **options)
    assert pick(found["ranks"], "input", "rank", "late_ns", "straggler") == [
        ("ranks/worker1.json", ranks[0], 1200, 1), ("ranks/worker0.json", ranks[1], 0, 0)]
    assert pick(found["steps"], "input", "step", "start_ns", "duration_ns") == [
        (f"ranks/worker{rank}.json", step, 300 + 1000 * step, 1000) for step in range(4) for rank in (0, 1)]
    assert [row["device"] for row in found["devices"]] == ["GPU 0", "GPU 0"]
    return found


@both_formats
def test_ranks_come_back_in_every_command(sonde, export):
    sonde.run("convert", write_ranks(sonde), "-o", export)
    expected = check_job(sonde, "ranks")
    assert reports(sonde, export) == expected
    assert reports(sonde, "-", input=gzip.compress((sonde.folder / export).read_bytes())) == expected
    assert findings(sonde, export) == findings(sonde, "ranks")
    assert "passed" in sonde.run("diff", "--fail-above", "0%", "ranks", export).stderr.lower()
    assert query(sonde, "SELECT name, rank, world_size, start_ns, zero_unix_nanos FROM input", export) == [
        (f"ranks/worker{rank}.json", rank, 2, 300_000 * rank, WALL + 5_000_000) for rank in (0, 1)]
    for again in "again.pftrace", "again.json":
        sonde.run("convert", export, "-o", again)
        assert reports(sonde, again) == expected
    with View(sonde, export) as merged, View(sonde, "ranks") as sources:
        assert merged.ask("layout") == sources.ask("layout")


@both_formats
def test_a_summary_has_a_part_for_each_input(sonde, export):
    sonde.run("convert", write_ranks(sonde), "-o", export)
    said = [sonde.run("summarize", "--shard", f"{shard}/2", "-o", "summary", export).stderr for shard in (1, 0)]
    assert "summarised 0 inputs" in said[0] and "summarised 2 inputs" in said[1]
    assert "2 already done" in sonde.run("summarize", "-o", "summary", export).stderr
    assert check_job(sonde, "summary") == reports(sonde, "ranks")


@both_formats
def test_inputs_of_every_kind_stay_apart(sonde, export):
    for copy in "ab":
        leaky = Report()
        leaky.malloc(ord(copy))
        sonde.write(f"in/{copy} (leaky).json", leaky.text())
        sonde.write(f"in/{copy}-cycles.json", measures.trace(measures.dispatch(ord(copy))))
        sonde.write(f"in/{copy}-training.json", timelines.document(timelines.training()))
    for name in "slower", "unchanged-0":
        sonde.write(f"in/{name}.data.gz", (ROOT / f"tests/recordings/{name}.data.gz").read_bytes())
    sonde.run("convert", "in", "-o", export)
    found = reports(sonde, export)
    assert len(found["info"]) == 8 and found == reports(sonde, "in")
    assert {row["input"]: row["bytes"] for row in found["leaks"]} == {"in/a (leaky).json": 97, "in/b (leaky).json": 98}
    for table in "slice", "counter", "sample":
        sql = f"SELECT input_id, count(*) FROM {table} GROUP BY 1"
        assert query(sonde, sql, export) == query(sonde, sql, "in")


@both_formats
def test_ranks_without_wall_time_keep_their_shared_clock(sonde, export):
    write_ranks(sonde, wall=None)
    for rank in 0, 1:
        sonde.run("convert", f"ranks/worker{rank}.json", "-o", f"{rank}{export}")
    assert query(sonde, "SELECT start_ns, zero_unix_nanos FROM input", f"0{export}", f"1{export}") == [
        (0, None), (300_000, None)]
    assert {row["start_ns"] for row in sonde.rows("steps", "--step", 0, f"0{export}", f"1{export}")} == {300_000}


@both_formats
def test_an_input_without_wall_time_gains_none_from_its_neighbour(sonde, export):
    sonde.write("tied.json", staggered.document([host("a", 0, 10)]))
    sonde.write("loose.json", staggered.document([host("b", 0, 10)], wall=None))
    sonde.run("convert", "tied.json", "loose.json", "-o", export)
    assert "loose.json has no wall time" in sonde.run("convert", export, "-o", "again.json").stderr


@both_formats
def test_a_name_that_is_taken_gets_the_exports_in_front(sonde, export):
    sonde.run("convert", write_ranks(sonde), "-o", export)
    assert [row["input"] for row in sonde.rows("info", export, "ranks/worker1.json")] == [
        "ranks/worker0.json", f"{export}:ranks/worker1.json", "ranks/worker1.json"]


@both_formats
def test_a_list_longer_than_the_files_head_is_found(sonde, export):
    names = [f"in/{'long' * 50}/{'name' * 50}{number:03}.json" for number in range(200)]
    for number, name in enumerate(names):
        sonde.write(name, trace([host("a", 0, number + 1)]))
    sonde.run("convert", "in", "-o", export)
    assert pick(sonde.rows("info", "-", input=(sonde.folder / export).read_bytes()), "input", "span_ns") == [
        (name, number + 1) for number, name in enumerate(names)]


def test_json_that_another_tool_wrote_again_still_splits(sonde):
    sonde.run("convert", write_ranks(sonde), "-o", "job.json")
    members = json.loads((sonde.folder / "job.json").read_text())
    check_job(sonde, sonde.write("again.json", json.dumps(dict(reversed(members.items())), indent=8)))


@both_formats
def test_unfinished_slices_keep_their_mark_and_length(sonde, export):
    never_ends = {"ph": "B", "name": "open", "pid": 100, "tid": 2, "ts": 10}
    sonde.write("run.json", trace([never_ends, host("ProfilerStep#1", 0, 50, "user_annotation"),
                                   *launched(20, kernel("gemm", 60, 90))]))
    sql = "SELECT name, duration_ns FROM slice WHERE unfinished"
    for flags, length in ([], 80_000), (["--step", 1], 40_000):
        sonde.run("convert", "run.json", *flags, "-o", export)
        assert query(sonde, sql, export) == [("open", length)]


@both_formats
def test_flags_that_names_do_not_give_are_kept(sonde, export):
    sonde.write("run.json", trace([{**host("call", 0, 5), "sonde": {"class": "launch", "work_lost": True}},
                                   {**kernel("migration", 10, 20), "sonde": {"class": "memory", "spontaneous": True}}]))
    sonde.run("convert", "run.json", "-o", export)
    events = json.loads(sonde.run("convert", export, "--format", "json", "-o", "-").stdout)["traceEvents"]
    assert {event["name"]: event["sonde"] for event in events if event["ph"] == "X"} == {
        "call": {"class": "launch", "work_lost": True},
        "migration": {"class": "memory", "kind": "copy", "spontaneous": True}}


@both_formats
def test_work_keeps_its_step_op_and_scope_even_where_it_has_none(sonde, export):
    """`crossing` does not hold the second launch until both are clipped."""
    sonde.write("run.json", trace([
        host("ProfilerStep#1", 100, 300, "user_annotation"), *launched(50, kernel("early", 150, 160), thread=2),
        host("forward", 110, 150, "user_annotation"), host("aten::mm", 120, 140),
        *launched(125, kernel("gemm", 170, 180)),
        host("crossing", 190, 202, thread=3), *launched(200, kernel("bare", 185, 250, stream=8), thread=3)]))
    sql = "SELECT name, step, op, scope FROM work ORDER BY name"
    for flags in [], ["--side", "device"], ["--until", "151us"]:
        sonde.run("convert", "run.json", *flags, "-o", export)
        assert query(sonde, sql, export) == [
            ("bare", 1, None, None), ("early", None, None, None), ("gemm", 1, "aten::mm", "forward")]


@both_formats
def test_the_outcome_of_the_command_and_each_inputs_warnings_are_kept(sonde, export):
    entry = {"source": "", "elapsed_ns": 3 * 10**9, "exit_status": 139, "warnings": ["first", "second"]}
    sonde.write("run.json", json.dumps({"sonde_inputs": [entry], "traceEvents": [host("a", 0, 5)]}))
    sonde.write("other.json", trace([host("b", 0, 5)]))
    sonde.run("convert", "run.json", "other.json", "-o", export)
    run, other = json.loads(sonde.run("convert", export, "--format", "json", "-o", "-").stdout)["sonde_inputs"]
    assert (run["elapsed_ns"], run["exit_status"]) == (3 * 10**9, 139) and "elapsed_ns" not in other
    assert run["warnings"] == ["the input that this was made from had a warning: first; and second"]
    assert other["warnings"] == []


@both_formats
def test_a_leak_check_that_is_unknown_stays_so(sonde, export):
    report = Report()
    for _ in range(FLUSH):
        report.free(report.malloc(8))
    sonde.write("clean.json", report.text())
    sonde.write("killed.json", report.killed())
    for inputs in ["killed.json"], ["clean.json", "killed.json"], ["killed.json", "clean.json"]:
        sonde.run("convert", *inputs, "-o", export)
        assert "leaks are unknown" in sonde.run("report", "--fail-on-leak", export, status=1).stderr
    sonde.run("convert", "clean.json", "-o", export)
    sonde.run("report", "--fail-on-leak", export)
    sonde.write("cut", (sonde.folder / export).read_bytes()[:-100])
    assert "leaks are unknown" in sonde.run("report", "--fail-on-leak", "cut", status=1).stderr


@both_formats
def test_an_input_that_a_cut_took_away_is_named(sonde, export):
    sonde.run("convert", write_ranks(sonde), "-o", export)
    whole = (sonde.folder / export).read_bytes()
    notes = sonde.rows("notes", sonde.write("cut", whole[:len(whole) // 3]))
    assert {row["input"] for row in notes if row["code"] == "cut_short"} == {"ranks/worker0.json", "ranks/worker1.json"}


@pytest.mark.parametrize("name, ranks", [("job.pftrace", (1, 0)), ("job.json.gz", (None, None)),
                                         ("listed.pftrace", (1, 0)), ("listed.json.gz", (1, 0))])
def test_stored_exports_split(sonde, name, ranks):
    """The first release's JSON holds no ranks."""
    check_job(sonde, STORED / name, ranks)
    check_job(sonde, "-", ranks, input=(STORED / name).read_bytes())


def test_brackets_in_the_names_of_one_inputs_processes_do_not_split_it(sonde):
    names = [{"ph": "M", "name": "process_name", "pid": pid, "args": {"name": f"Renderer ({pid})"},
              "sonde": {"side": "host"}} for pid in (1, 2)]
    events = ",\n".join(json.dumps(event) for event in names + [{**host("a", 0, 5), "pid": pid} for pid in (1, 2)])
    sonde.write("old.json", f'{{"displayTimeUnit":"ns","traceEvents":[\n{events}\n],"sonde":{{"version":1}}}}')
    assert pick(sonde.rows("tracks", "old.json"), "input", "group") == [
        ("old.json", "Renderer (1)"), ("old.json", "Renderer (2)")]
