"""Sums of samples and stacks in the timeline, the flame graph and the call tree, against the reports."""
import json
import random

import pytest
from selenium.webdriver import Keys

from support.cli import ROOT
from support.lanes import Lanes
from support.page import convert
from support.timelines import document, kernel, training
from support.view import View

RECORDING = ROOT / "examples/recording"
WINDOW, WINDOW_FLAGS = "range=1000000_7000000", ["--from", "1ms", "--until", "7ms"]


def sampled(events, count=400, seed=1):
    """Two threads, with recursion. Events map names to the key of their weights, which vary widely."""
    chance = random.Random(seed)
    frames = {"0": {"name": "main"}}
    for number in range(1, 40):
        frames[str(number)] = {"name": f"f{chance.randrange(9)}", "parent": str(chance.randrange(number)),
                               "sonde": {"file": "/built/here/app.c", "line": 10 + chance.randrange(12)}}
    names = [{"ph": "M", "name": "thread_name", "pid": 1, "tid": tid, "args": {"name": f"t{tid}"}} for tid in (1, 2)]
    return json.dumps({"stackFrames": frames, "traceEvents": names + [
        {"ph": "P", "name": name, "pid": 1, "tid": chance.choice([1, 2]), "ts": 25 * at, "sf": chance.randrange(40),
         "sonde": {key: chance.choice([1, 700, 20000])}} for at in range(count) for name, key in events.items()]})


def hot(sonde, event, *arguments):
    return {row["name"]: [row["self_weight"], row["total_weight"]]
            for row in sonde.rows("hot", *arguments) if row["event"] == event}


@pytest.mark.parametrize("events, ranks", [
    ({"cpu-clock": "weight_ns"}, 1), ({"cycles": "weight", "cache-misses": "weight"}, 1), ({"cycles": "weight"}, 3)],
    ids=["time", "several events", "several inputs"])
def test_a_ranges_functions_have_the_reports_weights(sonde, browser, page_of, events, ranks):
    inputs = [sonde.write(f"rank{rank}.json", sampled(events, seed=rank)) for rank in range(ranks)]
    lanes = Lanes(browser, page_of(*inputs)).open(WINDOW)
    for event in events:
        if len(events) > 1:
            lanes.click(f"[name=sum] [value={event}]")
        shown, expected = browser.figures(".sum tbody tr"), hot(sonde, event, *WINDOW_FLAGS, *inputs)
        assert shown == expected and any(self != total for self, total in expected.values())
        selves = [int(each.get_attribute("value")) for each in browser.all(".sum td:nth-child(2) data")]
        assert selves == sorted(selves, reverse=True)


def test_the_tree_and_the_flame_graph_follow_the_timelines_range_and_tracks(sonde, browser, page_of):
    path = sonde.write("t.json", sampled({"cycles": "weight"}))
    lanes = Lanes(browser, page_of(path)).open(WINDOW)
    lanes.click('.lane[title^="t2"] .name')
    expected = hot(sonde, "cycles", *WINDOW_FLAGS, "--track", "t2", path)
    assert browser.figures(".sum tbody tr") == expected != hot(sonde, "cycles", *WINDOW_FLAGS, path)
    browser.show("calls")
    browser.click(".calls [name=self]")
    assert browser.figures(".calls-tree tbody tr") == {name: both[::-1] for name, both in expected.items()}
    browser.show("flame")
    assert browser.texts(".flame-status span")[0] == f"Total {expected['main'][1]:,} (100.0%)"
    browser.click(".flame [name=whole-run]")
    total = hot(sonde, "cycles", "--track", "t2", path)["main"][1]
    assert browser.texts(".flame-status span")[0].startswith(f"Total {total:,} ")


def test_the_host_and_the_device_follow_a_range_that_cuts_their_slices(sonde, browser, page_of):
    path = sonde.write("t.json", document(training()))
    page, rows = page_of(path), sonde.rows("slices", "--from", "1100us", "--until", "2205us", path)
    for side in "host", "device":
        browser.open(page, f"view=calls&tree=self&metric={side}&range=1100000_2205000")
        assert {name: self for name, (_, self) in browser.figures(".calls-tree tbody tr").items() if self} == {
            row["name"].replace("#2", "#N").replace("#3", "#N"): sum(
                each["self_ns"] for each in rows if each["name"][:12] == row["name"][:12])
            for row in rows if row["side"] == side}


def test_callers_callees_and_the_inverted_tree_are_the_reports(sonde, browser):
    path = sonde.write("t.json", sampled({"cycles": "weight"}))
    browser.open(convert(sonde, path), "view=calls&function=f3&tree=bottom-up")
    for button in browser.all(".calls-function .chart-table > .link"):
        button.click()
    for report in "callers", "callees":
        expected = sonde.column(report, "weight", "--of", "f3", path)
        assert browser.figures(f".{report} tbody tr") == {name: [weight] for name, weight in expected.items()} != {}
    rows = sonde.rows("bottom-up", path)
    under_first = rows[1:next(at for at, row in enumerate(rows) if at and row["depth"] == 0)]
    assert browser.figures('.calls-tree [aria-level="1"]') == {
        row["name"]: [row["total_weight"]] for row in rows if row["depth"] == 0}
    assert browser.figures('.calls-tree [aria-level="2"]') == {
        row["name"]: [row["total_weight"]] for row in under_first if row["depth"] == 1}


def test_keys_walk_the_tree_and_pick_the_function(sonde, browser):
    browser.open(convert(sonde, RECORDING), "view=calls&frames=is_prime")
    browser.click(".calls-tree mark")
    assert browser.texts(".calls-function h2") == ["is_prime"]
    browser.press(Keys.LEFT, Keys.LEFT)
    browser.rest()
    assert browser.texts(".calls-function h2") == ["count_distinct_primes"] and not browser.all(".calls-tree mark")


def test_a_functions_lines_are_those_of_annotate_and_a_file_has_their_text_only_if_asked(sonde, browser):
    sonde.write("src/app.c", "".join(f"\tline({number}, '<b>');\n" for number in range(1, 41)))
    folder, path = ["--source-dir", "src"], sonde.write("t.json", sampled({"cycles": "weight"}))
    rows = json.loads(sonde.run("annotate", "--format", "json", *folder, "f3", path).stdout)["reports"]["annotate"]
    expected = [[*(f"{row[key]:.1%}" if row[key] else "" for key in ("self_share", "total_share")), str(row["line"]),
                 row["source"] or ""] for row in rows]

    def listing(page):
        browser.open(page, "view=calls&function=f3")
        return browser.cells(".listing tbody tr")

    assert listing(convert(sonde, path)) == [[*row[:3], ""] for row in expected if row[1]]
    assert listing(convert(sonde, path, "--embed-source", *folder)) == expected
    with View(sonde, path, *folder) as view:
        assert listing(view.address) == expected
        assert view.ask("source", file=str(sonde.write("secret.txt", "no frame names this")))["lines"] == []


def test_a_thread_has_its_cpu_use_and_a_chart_of_its_stacks(sonde, browser, page_of):
    frames = {"1": {"name": "main"}, "2": {"name": "parse", "parent": "1"}, "3": {"name": "emit", "parent": "1"}}
    moments = [(at, 2) for at in range(0, 400, 10)] + [(at, 3) for at in (*range(400, 600, 10), *range(800, 1001, 10))]
    path = sonde.write("t.json", json.dumps({"stackFrames": frames, "traceEvents": [
        {"ph": "M", "name": "thread_name", "pid": 1, "tid": 1, "args": {"name": "app"}},
        *({"ph": "P", "name": "cpu-clock", "pid": 1, "tid": 1, "ts": at, "sf": frame, "sonde": {"weight_ns": 10000}}
          for at, frame in moments)]}))
    lanes = Lanes(browser, page_of(path)).open("window=0_1000000")
    calls = []
    for place in (0.2, "app (stacks)", 1), (0.5, "app (stacks)", 1), (0.5, "app (stacks)", 0):
        lanes.point(*place).click().perform()
        lanes.rest()
        calls.append((lanes.selected(), *lanes.figures()[:2]))
    assert calls == [("parse", 0, 400000), ("emit", 400000, 200000), ("main", 0, 600000)]
    for share, use in (0.3, "100%"), (0.7, "0%"):
        lanes.point(share, "app").perform()
        assert use in browser.texts("#tooltip dd")


def test_a_files_download_keeps_samples_as_samples(sonde, browser):
    path = sonde.write("t.json", sampled({"cycles": "weight", "cpu-clock": "weight_ns"}))
    saved = Lanes(browser, convert(sonde, path)).open(WINDOW).browser.download("[name=download]", sonde.folder)
    assert sonde.rows("slices", saved) == []
    for event in "cycles", "cpu-clock":
        assert hot(sonde, event, saved) == hot(sonde, event, *WINDOW_FLAGS, path)


def test_a_file_with_too_many_samples_estimates_a_range_and_says_so(sonde, browser):
    path = sonde.write("t.json", sampled({"cycles": "weight"}, count=200_000))
    page = convert(sonde, path)
    browser.open(page, "view=calls&tree=total")
    assert browser.figures(".calls-tree tbody tr") == {name: both[::-1]
                                                       for name, both in hot(sonde, "cycles", path).items()}
    browser.open(page, "view=calls&tree=total&range=1000000000_3000000000")
    assert "Estimated" in browser.texts(".stacks-header .chart-remark")[0] and page.stat().st_size < 10e6
    for name, (_, total) in hot(sonde, "cycles", "--from", "1s", "--until", "3s", path).items():
        assert browser.figures(".calls-tree tbody tr")[name][0] == pytest.approx(total, rel=0.05)


def test_instances_of_one_template_have_their_own_labels_and_are_found_by_them(sonde, browser, page_of):
    names = [f"void at::(anonymous namespace)::each<4, at::{functor}Functor<float> >(int)"
             for functor in ("Add", "Mul")]
    page = page_of(sonde.write("t.json", document([kernel(name, 100 * at, 10 + at) for at, name in enumerate(names)])))
    browser.open(page, "view=calls&tree=self")
    label = browser.texts(".calls-tree tbody .name")[0]
    assert label == "at::each<…MulFunctor…>" and label in sonde.run("report", "-r", "work", "t.json").stdout
    for typed, count, time in (label, 1, "11.0"), ("at::each<…>", 2, "21.0"), ("at::each<4, at::Add", 1, "10.0"):
        browser.open(page, "view=flame")
        browser.press("/", typed)
        assert browser.texts(".flame-matched")[0].startswith(f"Matched: {time} µs")
        browser.open(page, "view=reports&report=work")
        browser.press("/", typed)
        assert len(browser.all("#view-reports .row")) == count
        lanes = Lanes(browser, page).open()
        lanes.search(typed)
        assert lanes.texts(".matches")[0].startswith(f"{count} match")
