"""From a finding or a row to its cause, and pages that are of a selection."""
import json

import pytest
from selenium.webdriver import Keys

from support import memstat, snapshots
from support.cli import ROOT
from support.page import convert, sections_of
from support.timelines import document, event, kernel, launch, training
from support.training_run import two_steps


def starved():
    """Five steps, in which the device waits for `prepare`, longest in the fourth. The first also compiles."""
    events, at = [], 0
    for step in range(1, 6):
        start = at
        for name, length in [("compile", 9000)] * (step == 1) + [("prepare", 2000 + 500 * (step == 4))]:
            events += [launch(at + 1, at + 1), kernel("gemm", at + 10, 20, correlation=at + 1),
                       event(name, at + 8, length)]
            at += length + 10
        events += [launch(at, at), kernel("gemm", at + 8, 900, correlation=at),
                   event(f"ProfilerStep#{step}", start, at + 1000 - start, "user_annotation")]
        at += 1000
    return document(events)


def test_an_alarm_shows_its_own_figures_and_leads_to_its_longest_gap(sonde, browser, page_of):
    path = sonde.write("t.json", starved())
    alarm = json.loads(sonde.run("report", "--format", "json", path).stdout)["findings"][0]
    [own] = json.loads(sonde.run("report", "--format", "json", *alarm["arguments"], path).stdout)["reports"].values()
    assert "--from" in alarm["arguments"] and "compile" in sonde.column("gaps", "total_ns", "--by", "host-slice", path)
    browser.open(page_of(path))
    browser.click(".alarm summary")
    assert [(row["name"], f"{row['total_ns']:,} ns") for row in own] == list(zip(
        browser.texts(".alarm [data-column=name]"),
        (cell.get_attribute("title") for cell in browser.all(".alarm [data-column=total_ns]"))))
    browser.click(".alarm .leads [data-leads=timeline]")
    assert browser.texts(".panel h2") == ["2.49 ms selected"] and browser.texts(".sum tbody .link")[0] == "prepare"


@pytest.mark.parametrize("fragment, row, heading", [
    ("report=steps", 2, "200 µs selected"), ("report=pauses", 1, "20.0 µs selected"), ("report=work", 1, "gemm"),
    ("report=work&by=op&filter=add", 1, "aten::add"), ("report=slices&filter=forward", 1, "forward"),
    ("report=gaps&by=device&filter=host_wait", 1, "20.0 µs selected")])
def test_a_row_leads_to_its_place(sonde, browser, fragment, row, heading):
    browser.open(convert(sonde, sonde.write("t.json", two_steps())), f"view=reports&{fragment}")
    browser.click(f"#view-reports .row:nth-child({row}) [data-leads]")
    assert browser.texts(".panel h2") == [heading]
    browser.driver.back()
    browser.wait(browser.find("#view-reports").is_displayed)


def test_a_row_of_a_track_scrolls_to_it(sonde, browser):
    events = [event("op", 0, 1 + (tid == 70), tid=tid) for tid in range(2, 150)]
    browser.open(convert(sonde, sonde.write("t.json", document(events))), "view=reports&report=tracks")
    name = browser.texts("#view-reports [data-column=track]")[0]
    browser.click("#view-reports [data-leads]")
    assert browser.find(f'.lane[title^="{name}"]').rect["y"] == pytest.approx(browser.find("canvas").rect["y"] + 28,
                                                                              abs=1)


def test_the_hottest_function_is_one_click_from_its_callers(sonde, browser):
    browser.open(convert(sonde, ROOT / "examples/recording"))
    assert browser.texts(".summary .section") == ["CPU time in user code"]
    browser.click("[data-code=hottest_code] [data-leads=calls]")
    assert browser.texts(".calls-function h2, .callers td.name") == ["is_prime", "count_distinct_primes"]


def test_a_page_of_a_selection_says_so_above_every_view(sonde, browser, page_of):
    browser.open(page_of("--name", "cla*", "--step", 2, sonde.write("t.json", document(training()))))
    assert "Busy with the selected work" in browser.texts(".figures dt")
    assert "Utilization" not in browser.texts(".figures dt")
    for view in browser.views():
        browser.show(view)
        assert "step 2, names like cla*" in browser.find("#selection").text


def test_sorting_a_summarys_table_sorts_the_whole_report(sonde, browser):
    events = [kernel(f"long {at}", 1000 * at, 500 + at) for at in range(12)] + [kernel("brief", 20000 + 5 * at, 1)
                                                                                for at in range(9)]
    browser.open(convert(sonde, sonde.write("t.json", document(events))))
    assert "brief" not in browser.texts(".summary [data-column=name]")
    browser.click(".summary:last-of-type [data-sort=count]")
    names = browser.texts(".summary:last-of-type [data-column=name]")
    assert names[0] == "brief" and len(names) == 10


def test_the_profilers_own_span_is_in_no_table(sonde):
    span = event("PyTorch Profiler (0)", 0, 5000, "Trace", pid="Spans", tid="PyTorch Profiler")
    page = convert(sonde, sonde.write("t.json", document([*training(), span])))
    assert sonde.rows("slices", "t.json")[0]["class"] == "bookkeeping"
    assert "PyTorch Profiler" not in json.dumps([sections_of(page)[name] for name in ("overview", "reports")])


def test_holders_at_any_moment_are_the_reports_and_open_to_their_stacks(sonde, browser):
    path = sonde.write("snapshot.pickle", snapshots.training(leak=1 << 20).pickled())
    page, [pool] = convert(sonde, path), sonde.rows("memory", path)
    for at in pool["peak_at_ns"] // 3 // 1000 * 1000, pool["peak_at_ns"] - 1000:
        browser.open(page, f"view=memory&at={at}")
        rows = [row for row in sonde.rows("memory", "--at", f"{at}ns", path) if row["end_bytes"]]
        total = sum(row["end_bytes"] for row in rows)
        assert {row[0].split("/")[-1]: row[3] for row in browser.cells(".holders tbody tr")} == {
            (row["site"] or "unknown site").split("/")[-1]: f"{row['end_bytes'] / total:.1%}" for row in rows} != {}
    browser.click(".holders td .link")
    stacks = [row["site"] for row in sonde.rows("memory", "--by", "stack", path)]
    assert browser.texts(".stacks pre")[0].replace("\n", " < ") in stacks and len(browser.all(".memory-plot .band")) > 1
    browser.find(".memory-plot").send_keys(Keys.RIGHT)
    browser.wait(lambda: browser.texts(".holders h3")[0].startswith("Live at the peak"))


def test_a_long_history_still_has_the_exact_holders_of_its_peak(sonde, browser):
    report = memstat.Report()
    report.malloc(3000, "kept 1")
    for at in range(35000):
        report.free(report.malloc(*((9000, "spike 2") if at == 23456 else (10 + at % 7, f"churn {at % 50}"))))
    browser.open(convert(sonde, sonde.write("r.json", report.text())), "view=memory")
    assert [(row[0], row[3])
            for row in browser.cells(".holders tbody tr")] == [("spike 2", "75.0%"), ("kept 1", "25.0%")]
    assert "only at some moments" in browser.find(".memory-pool").text


def test_a_snapshot_without_times_has_no_timeline(sonde):
    path = sonde.write("snapshot.pickle", snapshots.training().pickled(times=False))
    assert {"memory", "timeline"} & set(sections_of(convert(sonde, path))) == {"memory"}


def test_blocks_from_before_a_history_without_times_are_not_drawn_as_growth(sonde):
    path = sonde.write("snapshot.pickle", snapshots.training(steps=1).pickled(first=6, times=False))
    pool, = sections_of(convert(sonde, path))["memory"]["pools"]
    assert dict(zip(pool["points"][::2], pool["points"][1::2])) == {0: 3900, 1: 3800, 2: 3600, 3: 3400, 4: 3000}
