"""The page's flame graph, memory, cycles and comparison, against what the commands print."""
import re

import pytest
from selenium.webdriver import Keys

from support import measures
from support.memstat import FLUSH, Report
from support.page import convert, sections_of
from support.training_run import host, kernel, launched, trace

HOSTILE = "</script><img src=x onerror=window.ran=1>"
ROW = 21  # pixels, in the flame graph


def printed(sonde, *arguments):
    """The rows of a command's Markdown tables, by heading."""
    rows, headings = [], None
    for line in sonde.run(*arguments, "--format", "markdown", "--top", "0").stdout.splitlines():
        values = [value.strip().replace("\\", "").strip("`") for value in line.strip("|").split("|")]
        if not line.startswith("|"):
            headings = None
        elif not headings:
            headings = values
        elif "--" not in values[0]:
            rows.append(dict(zip(headings, values)))
    return rows


def training(steps=3, wobble=0, **lengths):
    """In microseconds. Every kernel is `wobble` longer in odd steps."""
    events = []
    for step in range(1, steps + 1):
        events.append(host(f"ProfilerStep#{step}", step * 1000, step * 1000 + 1000, "user_annotation"))
        for at, (name, length) in zip(range(step * 1000 + 10, step * 1000 + 1000, 200), lengths.items()):
            events += launched(at, kernel(name, at + 5, at + 5 + length + step % 2 * wobble))
    return trace(events)


def status(browser):
    return browser.texts(".flame-status > :not(.link)")


def test_only_the_charts_that_have_data_appear(sonde):
    charts = {"flame", "memory", "cycles", "comparison"}
    assert charts & set(sections_of(convert(sonde, sonde.write("t.json", training(gemm=100))))) == {"flame"}
    assert charts & set(sections_of(convert(sonde, sonde.write("n.json", measures.trace(measures.dispatch()))))) == {
        "flame", "cycles"}


def test_flame_graph_matches_the_report_and_keeps_its_state(sonde, browser):
    profile = sonde.write("t.json", training(gemm=150, relu=50))
    gemm = next(row for row in printed(sonde, "report", "-r", "work", profile) if "gemm" in row.values())
    figures = f"{gemm['time']} ({gemm['share']})"
    browser.open(convert(sonde, profile), "view=flame")
    browser.press("/", "GEMM")
    assert browser.texts(".flame-matched") == [f"Matched: {figures}"]
    browser.press(Keys.ENTER, *[Keys.DOWN] * 4)
    assert status(browser) == ["gemm", f"Total {figures}", f"Self {figures}"]
    browser.press(Keys.RIGHT, Keys.ENTER)
    browser.wait(lambda: "frame=" in browser.driver.current_url)
    browser.open(browser.driver.current_url)
    assert status(browser)[0] == "relu" and browser.texts(".flame-matched") == [f"Matched: {figures}"]
    browser.press(Keys.ESCAPE, Keys.ESCAPE)
    assert status(browser)[0] == "all" and browser.texts(".flame-matched") == [""]
    browser.click(".flame option[value=host]")
    assert status(browser)[1] == "Total 3.00 ms (100.0%)"


def test_a_box_shows_its_name_as_text_and_zooms_on_click(sonde, browser):
    browser.open(convert(sonde, sonde.write("t.json", training(**{HOSTILE: 150, "relu": 50}))), "view=flame")
    canvas = browser.find(".flame canvas")

    def point(across):
        size = canvas.size
        return browser.actions().move_to_element_with_offset(
            canvas, int(size["width"] * (across - 0.5)), size["height"] // 2 - ROW // 2)

    point(0.9).perform()
    assert browser.texts("#tooltip strong") == ["relu"]
    point(0.1).click().perform()
    point(0.9).perform()
    assert browser.texts("#tooltip strong") == [HOSTILE] and browser.run("return window.ran") is None


def test_nested_matches_count_once(sonde, browser):
    events = [host("walk", 0, 60), host("walk", 10, 50), host("rest", 60, 100)]
    browser.open(convert(sonde, sonde.write("t.json", trace(events))), "view=flame&frames=walk")
    assert browser.texts(".flame-matched") == ["Matched: 60.0 µs (60.0%)"]


def test_light_stacks_are_shortened_but_keep_their_innermost_function(sonde, browser):
    events = [host("heavy", 1e6, 1.02e6)]
    for i in range(6000):
        events += [host(f"{'long_name_' * 60}{i}", i * 10, i * 10 + 1), host("leaf", i * 10, i * 10 + 0.999)]
    browser.open(convert(sonde, sonde.write("t.json", trace(events))), "view=flame&frames=leaf")
    assert browser.texts(".flame-matched") == ["Matched: 5.99 ms (23.1%)"]
    assert status(browser)[1] == "Total 26.0 ms (100.0%)"
    assert "light stacks lost their inner callers" in browser.texts(".flame .chart-remark")[0]


def test_memory_matches_the_reports(sonde, browser):
    report = Report()
    report.malloc(3000, HOSTILE)
    report.free(report.malloc(9000, "b.cpp 2"))
    report.free(report.malloc(70, "c.cpp 3", "host"))
    profile = sonde.write("r.json", report.text())
    browser.open(convert(sonde, profile), "view=memory")
    browser.find(".peak-label")
    pools = printed(sonde, "report", "-r", "memory", profile)
    assert browser.texts(".peak-label") == [f"Peak {pool['peak']} at {pool['at']}" for pool in pools]
    assert browser.cells("[data-pool=device] .holders tbody tr") == [
        ["b.cpp 2", "", "8.79 KiB", "75.0%", "1"], [HOSTILE, "", "2.93 KiB", "25.0%", "1"]]
    leak, = printed(sonde, "report", "-r", "leaks", profile)
    assert browser.cells(".leaks tbody tr") == [[HOSTILE, leak["bytes"], leak["allocated at"]]]
    assert len(browser.all(".memory-plot .leak")) == 1 and browser.texts(".memory-pool .chart-caution") == []


def test_memory_zooms_by_dragging_and_by_keys_and_the_address_keeps_it(sonde, browser):
    def times():
        return [int(end) for end in browser.address().get("times", "").split("_") if end]

    points = [{"ph": "i", "name": "[memory]", "pid": 100, "tid": 1, "ts": at, "args": {
        "Device Type": 1, "Device Id": 0, "Addr": 8, "Bytes": change, "Total Allocated": max(change, 0)}}
        for at, change in ((100, 4096), (200, -4096))]
    browser.open(convert(sonde, sonde.write("t.json", trace([host("all", 0, 1000), *points]))), "view=memory")
    chart = browser.find(".memory-plot")
    room = chart.size["width"] - 66 - 28
    browser.actions().move_to_element_with_offset(chart, 19, 0).click_and_hold().move_by_offset(
        room // 4, 0).release().perform()
    assert browser.wait(times) == pytest.approx([500_000, 750_000], abs=2000) and not browser.all(".peak")

    browser.open(browser.driver.current_url.partition("#")[0], "view=memory&times=150000_550000")
    assert browser.texts(".tick")[::4] == ["150 µs", "350 µs", "550 µs"] and not browser.all(".peak")
    browser.find(".memory-plot").send_keys("aw")
    browser.wait(lambda: times() == [150_000, 350_000])
    browser.find("#view-memory [name=fit]").click()
    browser.wait(lambda: times() == [])
    assert browser.texts(".peak-label") == ["Peak 4.00 KiB at 100 µs"]


def test_memory_says_what_is_guessed_or_unknown(sonde, browser):
    report = Report()
    report.malloc(8, "a 1")
    report.free(report.malloc(8, "b 1"))
    for _ in range(FLUSH):
        report.free(report.malloc(100, "c 1"))
    browser.open(convert(sonde, sonde.write("r.json", report.killed())), "view=memory")
    assert "a guess" in browser.texts(".holders .chart-caution")[0]
    assert browser.texts(".leaks .chart-caution") == ["Unknown: the input is cut short."]


def test_merged_points_keep_a_brief_peak(sonde):
    report = Report()
    for i in range(6000):
        report.free(report.malloc(10**6 if i == 4321 else 100 + i % 7))
    profile = sonde.write("r.json", report.text())
    pool, = sections_of(convert(sonde, profile))["memory"]["pools"]
    points = list(zip(pool["points"][::2], pool["points"][1::2]))
    row, = sonde.rows("memory", profile)
    assert pool["merged"] and len(points) <= 3600 and points[-1][1] == 0
    assert max(points, key=lambda point: point[1]) == (row["peak_at_ns"], row["peak_bytes"])


def test_cycles_match_the_report(sonde, browser):
    profile = sonde.write("n.json", measures.trace(measures.dispatch()))
    browser.open(convert(sonde, profile), "view=cycles")
    rows = sonde.rows("cycles", profile)
    assert browser.cells(".chain") == [
        [row["chain"], row["operators"] + (row["labels"] or ""), "", str(row["cycles"]), f"{row['share']:.1%}",
         *(f"{row[top]}{row[top + '_share']:.1%}" if row[top] else "" for top in ("top_active", "top_stall"))]
        for row in rows]
    browser.find(".chain button").send_keys(Keys.ENTER)
    assert [(row[0], int(row[2])) for row in browser.cells(".counters .chart-table tbody tr")] == [
        (name, rows[0][name]) for name in ("vec_active", "mac_active", "read_stall")]
    assert not re.search(r"\d [nµm]?s\b", browser.find("#view-cycles").text)


def test_dispatches_add_up_but_activity_stays_apart(sonde, browser):
    profile = sonde.write("n.json", measures.trace(measures.dispatch(0), measures.dispatch(1), measures.activity()))
    browser.open(convert(sonde, profile), "view=cycles")
    assert browser.texts(".cycles-pipeline > .chart-remark") == [
        "900 cycles in 1 chain, over one dispatch.", "800 cycles in 3 chains, over 2 dispatches, added up."]
    assert len(browser.all(".cycles-pipeline .chart-caution")) == 1


@pytest.fixture
def runs(sonde):
    return (sonde.write("before.json", training(4, 4, steady=50, slower=100, faster=100, old=30)),
            sonde.write("after.json", training(4, 4, steady=51, slower=160, faster=60, **{HOSTILE: 40})))


def check_comparison(sonde, browser, sides):
    sonde.run("diff", "-o", "diff.html", *sides)
    browser.open(sonde.folder / "diff.html")
    assert " ".join(browser.texts(".sentence")).split() == sonde.run("diff", *sides).stdout.split("\n\n")[0].split()
    rows = printed(sonde, "diff", *sides)
    assert [text.replace("−", "-") for text in browser.texts(".comparison-total strong")] == [
        row["percent"] for row in rows if "total" in row]
    shown = browser.cells(".comparison-changes tbody tr")
    assert [[text.replace("−", "-") or "-" for text in row[2:7]] for row in shown] == [
        [row[name] for name in ("before", "after", "change", "percent", "noise")] for row in rows if "kernel" in row]
    assert {row[0]: row[-1] for row in shown} == {
        "slower": "", "faster": "", "steady": "within noise", "old": "removed", HOSTILE: "added"}


def test_a_comparison_matches_the_tables_and_has_a_flame_graph(sonde, browser, runs):
    check_comparison(sonde, browser, runs)
    assert browser.views() == ["comparison", "flame"] and browser.requests()[1:] == []
    browser.all(".comparison-changes .toolbar button")[2].click()
    assert browser.texts(".comparison-changes td.name") == ["old"]
    browser.show("flame")
    browser.press("/", "slower")
    assert browser.texts(".flame-matched") == ["Matched: 102 µs → 162 µs, +60.0 µs (+58.8%)"]


def test_a_comparison_sorts_and_filters(sonde, browser, runs):
    sonde.run("diff", "-o", "diff.html", *runs)
    browser.open(sonde.folder / "diff.html")
    browser.click(".comparison-changes [data-sort=change]")
    assert browser.texts(".comparison-changes td.name") == ["slower", HOSTILE, "steady", "old", "faster"]
    browser.press("/", "ER")
    browser.wait(lambda: browser.address().get("filter") == "ER")
    browser.open(browser.driver.current_url)
    assert browser.texts(".comparison-changes td.name") == ["slower", HOSTILE, "faster"]


def test_counters_are_explained_where_their_names_allow(sonde, browser):
    text = measures.trace(measures.dispatch()).replace("read_stall", "ve_src1_ce_stall").replace("vec_active",
                                                                                                 "ir_active")
    browser.open(convert(sonde, sonde.write("n.json", text)), "view=cycles")
    browser.click(".chain button")
    assert browser.texts(".counter small") == [
        "the input reader was working", "",
        "the vector engine waited for its second input, from the convolution engine"]


def test_summaries_compare_without_a_flame_graph(sonde, browser, runs):
    for run in runs:
        sonde.run("summarize", "-o", run.stem, run)
    check_comparison(sonde, browser, ["before", "after"])
    assert browser.views() == ["comparison"]
    assert "summaries hold no stacks" in browser.find(".comparison-verdict").text


def test_a_failed_gate_still_writes_the_page_from_a_pipe(sonde, runs):
    sonde.run("diff", "-o", "diff.html", "--fail-above", "1%", runs[0], "-", input=training(slower=900).encode(),
              status=1)
    sections = sections_of(sonde.folder / "diff.html")
    assert sections["comparison"]["sentences"].startswith("Failed") and "flame" in sections


@pytest.mark.parametrize("arguments, code, words", [
    (["--top", "3"], 2, "apply to the table"), (["--metric", "cycles"], 3, "no metric 'cycles'")])
def test_what_a_comparison_cannot_show_is_refused(sonde, runs, arguments, code, words):
    assert words in sonde.run("diff", "-o", "diff.html", *arguments, *runs, status=code).stderr
    assert not (sonde.folder / "diff.html").exists()
