"""A file answers the swimlanes' questions as the server does, and stays small."""
import json
import random

import pytest

from support.cli import ROOT
from support.page import convert, sections_of
from support.timelines import HOST, START, busy, document, event, tangle, training
from support.view import View

OPEN_SOURCE = """
    window.opened = loaded.then(({linked}) => {
      const data = JSON.parse(document.getElementById("data").textContent);
      return linked["timeline/source.js"].openSource({...data, section: async name => data.sections[name]});
    });"""
ASK = """
    const [calls, done] = arguments;
    const answer = async (source, [name, ...values]) => typeof source[name] !== "function" ? source[name]
      : name === "trace" ? new TextDecoder().decode((await source.trace(...values)).bytes) : source[name](...values);
    opened.then(source => Promise.all(calls.map(call => answer(source, call))))
      .then(answers => done(JSON.stringify(answers)), error => done(String(error)));"""


def open_source(browser, page):
    """Has the page's own loader start source.js."""
    browser.open(page)
    loader = (ROOT / "web/page_loader.js").read_text()
    loader = loader.replace('"app.js", ""', '"timeline/source.js", "openSource"')
    browser.run(loader.replace("import(", "window.loaded = import("))
    browser.run(OPEN_SOURCE)
    return lambda *calls: json.loads(browser.driver.execute_async_script(ASK, calls))


def by_name(answer):
    return {row["name"] + "*" * (row["side"] == "device"): (row["count"], row["total"], row["self"])
            for row in answer["rows"]}


def counter(count):
    return [{"ph": "C", "name": "load", "pid": HOST, "ts": START + 7 * at, "args": {"value": at * at % 13 / 2}}
            for at in range(count)]


def samples():
    return json.dumps({
        "stackFrames": {"1": {"name": "main"}, "2": {"name": "slice 1 ÄÖ", "parent": "1"}},
        "traceEvents": [{"ph": "P", "name": "cpu-clock", "pid": 1, "tid": 1, "ts": at * at % 97, "sf": at % 2 + 1,
                         "sonde": {"weight_ns": 500}} for at in range(60)]})


@pytest.mark.parametrize("inputs", [[document(tangle(1, 200))], [document(busy(2, 300) + counter(200))],
                                    [document(training()), samples()]], ids=["tangle", "busy", "two inputs"])
def test_both_sources_agree(sonde, browser, inputs):
    paths = [sonde.write(f"{number}.json", text) for number, text in enumerate(inputs)]
    ask = open_source(browser, convert(sonde, *paths))
    [layout] = ask(["layout"])
    tracks, counters = ([each for group in layout["groups"] for each in group[kind]] for kind in ("tracks", "counters"))
    uses = [track["use"] for track in tracks if "use" in track]
    chance = random.Random(3)
    ranges = [[0, layout["end"]]] + [sorted(chance.sample(range(0, layout["end"], 500), 2)) for _ in range(8)]
    count = sum(track["count"] for track in tracks)
    calls = [["layout"], *(["slice", number] for number in chance.sample(range(count), 25))]
    for start, until in ranges:
        text = chance.choice(["SLICE 1", "äö", "m", "", '"slice 1"', "s…e 2", "3"])
        calls += [["window", {"from": start, "until": until, "pixels": chance.choice([3, 40, 2000]), "search": text,
                              "tracks": [each["id"] for each in tracks],
                              "counters": [each["id"] for each in counters + uses]}],
                  *(["search", text, current, start, backwards] for current in (-1, chance.randrange(count))
                    for backwards in (False, True))]
    sums = [["sum", *each, chance.choice([[], [0]])] for each in ranges]
    answers, file_sums = ask(*calls), ask(*sums)
    with View(sonde, *paths) as view:
        ask = open_source(browser, view.address)
        ask(["findPath"])
        for call, ours, theirs in zip(calls, answers, ask(*calls)):
            assert ours == theirs, call
        assert not file_sums[0]["approximate"]
        for ours, theirs in zip(file_sums, ask(*sums)):
            known = 2 if ours["approximate"] else 3
            assert {name: row[:known] for name, row in by_name(ours).items()} == {
                name: row[:known] for name, row in by_name(theirs).items()}
        browser.driver.get("about:blank")


def test_a_files_window_is_a_trace_with_flows(sonde, browser):
    ask = open_source(browser, convert(sonde, sonde.write("t.json", document(training()))))
    [text] = ask(["trace", 1_040_000, 1_900_000])
    assert sonde.column("slices", "total_ns", sonde.write("window.json", text)) == {
        "ProfilerStep#2": 860000, "forward": 470000, "aten::mm": 80000, "aten::relu": 40000,
        "cudaLaunchKernel": 5000, "gemm": 300000}
    [text] = ask(["trace", 1_000_001, 1_900_000])
    assert [each["ts"] for each in json.loads(text)["traceEvents"] if each["ph"] in "sf"] == [1030, 1050]


def test_arguments_of_short_slices_go_first(sonde, browser):
    chance = random.Random(4)
    events = [event("op", 5000 * at, at + 1, blob=chance.randbytes(4000).hex()) for at in range(2500)]
    page = convert(sonde, sonde.write("t.json", document(events)))
    assert page.stat().st_size < 10e6 and "page_arguments_left_out" in page.read_text()
    merged_below, shortest, longest = open_source(browser, page)(["mergedBelow"], ["slice", 0], ["slice", 2499])
    assert merged_below == 0
    assert shortest["argumentsLeftOut"] and not longest["argumentsLeftOut"]
    assert ["blob", events[-1]["args"]["blob"]] in longest["arguments"]


def test_a_track_takes_a_few_bytes(sonde):
    def size(tracks):
        events = [event("op", 0, 1, tid=tid) for tid in range(tracks)]
        return len(sections_of(convert(sonde, sonde.write("t.json", document(events))))["timeline"]["layout"])

    assert size(5000) - size(1) < 5000 * 12


def test_what_does_not_fit_is_merged_and_still_adds_up(sonde, browser):
    chance = random.Random(5)
    events = [event("all", 0, 30000)] + [event(chance.randbytes(500).hex(), at, 1) for at in range(20000)]
    page = convert(sonde, sonde.write("t.json", document(events)))
    assert page.stat().st_size < 10e6 and "page_slices_merged" in page.read_text()
    merged_below, window, total = open_source(browser, page)(
        ["mergedBelow"],
        ["window", {"from": 0, "until": 3e7, "pixels": 100, "search": "", "tracks": [0], "counters": []}],
        ["sum", 0, 3e7, []])
    assert 1000 < merged_below <= 20000
    assert [sum(row["counts"]) for row in window["rows"]] == [1, 20000]
    assert window["rows"][1]["starts"][-1] + window["rows"][1]["durations"][-1] == 20_000_000
    assert by_name(total)["all"] == (1, 30_000_000, 10_000_000)
    assert [sum(row[key] for row in total["rows"]) for key in ("count", "self")] == [20001, 30_000_000]
