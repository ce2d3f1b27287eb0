"""The index behind the swimlanes, against plain calculations over every slice."""
import random
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.timelines import HOST, START, busy, document, event, kernel, tangle, training
from support.view import View

CAP = 10 ** 12


def ids_of(layout, kind):
    return ",".join(str(each["id"]) for group in layout["groups"] for each in group[kind])


def runs(view, start, until, pixels, search=""):
    """By track and row: (start, duration, name, id, count, flags)."""
    window = view.ask("window", start=start, until=until, pixels=pixels, search=search,
                      tracks=ids_of(view.ask("layout"), "tracks"))
    return {(row["track"], row["row"]): list(zip(row["starts"], row["durations"],
                                                 [window["names"][name] for name in row["names"]],
                                                 row["ids"], row["counts"], row["flags"]))
            for row in window["rows"]}


def every_slice(view, count):
    return [view.ask("slice", id=number) for number in range(count)]


def merged(slices, start, until, width, search):
    def matches(each):
        return search in each["name"] or search in dict(each["arguments"]).get("parent", "")

    found = []
    for each in slices:
        if each["start"] > until or (each["start"] < start and each["start"] + each["duration"] <= start):
            continue
        cell = each["start"] // width if each["duration"] < width else object()
        if not found or found[-1][0] != cell:
            found.append((cell, []))
        found[-1][1].append(each)
    return [(run[0]["start"], run[-1]["start"] + run[-1]["duration"] - run[0]["start"],
             max(each["duration"] for each in run), len(run), any(map(matches, run)))
            for _, run in found]


@pytest.mark.parametrize("events", [tangle(1, 400), busy(2, 700)], ids=["tangle", "busy"])
def test_windows_hold_every_slice_and_merge_only_within_a_pixel(sonde, events):
    chance = random.Random(3)
    with View(sonde, sonde.write("t.json", document(events))) as view:
        slices, end = every_slice(view, len(events)), view.ask("layout")["end"]
        zero = min(each["ts"] for each in events)
        assert [(each["name"], each["start"], each["duration"]) for each in slices] == [
            (each["name"], (each["ts"] - zero) * 1000, each["dur"] * 1000) for each in events]
        rows = defaultdict(list)
        for each in sorted(slices, key=lambda each: (each["start"], each["duration"])):
            rows[each["track"], each["row"]].append(each)
        for row in rows.values():
            assert all(a["start"] + a["duration"] <= b["start"] for a, b in zip(row, row[1:]))
        for _ in range(30):
            start, until = sorted(chance.sample(range(-1000, end + 2000, 500), 2))
            pixels, search = chance.choice([1, 2, 7, 100, 3000]), chance.choice(["slice 1", "ce 23", "absent"])
            width = max((until - start) // pixels, 1)
            expected = {key: merged(row, start, until, width, search) for key, row in rows.items()}
            assert {key: [(at, length, slices[number]["duration"], count, bool(flags & 2))
                          for at, length, _, number, count, flags in row]
                    for key, row in runs(view, start, until, pixels, search.upper()).items()
                    } == {key: row for key, row in expected.items() if row}


def test_a_slice_that_crosses_its_sibling_stays_below_its_parent(sonde):
    events = [event("first", 0, 10), event("parent", 5, 95), event("child", 20, 30), event("crosser", 40, 30),
              event("next", 90, 30)]
    with View(sonde, sonde.write("t.json", document(events))) as view:
        assert [each["row"] for each in every_slice(view, 5)] == [0, 1, 2, 3, 0]


def test_self_times_and_whole_sums_are_the_reports(sonde):
    path = sonde.write("t.json", document(tangle(4, 300)))
    with View(sonde, path) as view:
        rows = view.ask("sum", start=0, until=CAP)["rows"]
        by_slice = Counter()
        for each in every_slice(view, 300):
            by_slice[each["name"], "device" if each["class"] == "compute" else "host"] += each["self"]
    for ours, theirs in (("count", "count"), ("total", "total_ns"), ("self", "self_ns")):
        assert {(row["name"], row["side"]): row[ours] for row in rows} == {
            (row["name"], row["side"]): row[theirs] for row in sonde.rows("slices", path)}
    assert dict(by_slice) == {(row["name"], row["side"]): row["self"] for row in rows}
    assert [row["self"] for row in rows] == sorted((row["self"] for row in rows), reverse=True)


def test_sums_are_clipped_to_the_range_in_a_track_of_many_chunks(sonde):
    events = busy(5, 40000)
    chance = random.Random(6)
    with View(sonde, sonde.write("t.json", document(events))) as view:
        for _ in range(6):
            start, until = sorted(chance.sample(range(events[0]["dur"]), 2))
            totals, selves = Counter(), Counter()
            for each in events:
                inside = max(min(each["ts"] - START + each["dur"], until) - max(each["ts"] - START, start), 0) * 1000
                totals[each["name"]] += inside
                selves[each["name"]] += inside
                selves[each["args"]["parent"]] -= inside
            rows = view.ask("sum", start=start * 1000, until=until * 1000)["rows"]
            assert {row["name"]: (row["total"], row["self"]) for row in rows if row["total"]} == {
                name: (total, selves[name]) for name, total in totals.items() if total}


@pytest.mark.parametrize("backwards", [0, 1])
def test_search_visits_each_match_once_in_order_and_wraps(sonde, backwards):
    events = tangle(7, 200)
    matches = {number for number, each in enumerate(events) if "slice 1" in each["name"]}
    with View(sonde, sonde.write("t.json", document(events))) as view:
        visited = []
        for _ in range(len(matches) + 1):
            answer = view.ask("search", text="Slice 1", current=visited[-1]["id"] if visited else -1,
                              time=CAP * backwards, backwards=backwards)
            assert answer["count"] == len(matches)
            visited.append(answer["found"])
            assert answer["ordinal"] - 1 == (-len(visited) if backwards else len(visited) - 1) % len(matches)
        assert view.ask("search", text="absent", current=-1, time=0, backwards=backwards) == {
            "count": 0, "ordinal": 0, "found": None}
    assert visited.pop() == visited[0]
    assert {each["id"] for each in visited} == matches
    assert [each["start"] for each in visited] == sorted((each["start"] for each in visited), reverse=bool(backwards))


def test_work_has_its_op_step_and_flows_and_the_path_is_flagged(sonde):
    with View(sonde, sonde.write("t.json", document(training()))) as view:
        found = view.ask("search", text="gemm", current=-1, time=10 ** 6, backwards=0)["found"]
        gemm = view.ask("slice", id=found["id"])
        assert gemm["arguments"][:2] == [["op", "aten::mm"], ["step", "2"]]
        assert ["correlation", "3"] in gemm["arguments"] and gemm["class"] == "compute"
        [flow] = gemm["flows"]
        assert (flow["kind"], flow["outgoing"], flow["other"]["start"]) == ("launch", False, 1030000)
        [back] = view.ask("slice", id=flow["other"]["id"])["flows"]
        assert back["outgoing"] and back["other"]["id"] == gemm["id"]
        assert not any(flags for row in runs(view, 0, 10 ** 8, 1).values() for *_, flags in row)
        view.get("path")
        on_path = {(name, at) for row in runs(view, 0, 4 * 10 ** 6, 4000).values()
                   for at, _, name, _, _, flags in row if flags & 1}
        assert ("clamp", 2980000) in on_path and not any(name == "forward" for name, _ in on_path)
        assert any(flags & 1 for row in runs(view, 0, 10 ** 8, 1).values() for *_, flags in row)


def test_threads_ask_for_windows_while_the_path_is_found(sonde):
    """One stream's kernels are all on the path, so a window has all of it or none."""
    with View(sonde, sonde.write("t.json", document([kernel("gemm", at, 1) for at in range(5000)]))) as view:
        def flags():
            return {flags for row in runs(view, 0, 5 * 10 ** 6, 20).values() for *_, flags in row}

        with ThreadPoolExecutor(4) as pool:
            answers = list(pool.map(lambda at: view.ask("path") if at % 4 == 1 else flags(), range(12)))
        assert all(answer in (None, {0}, {1}) for answer in answers) and flags() == {1}


def test_a_selection_leaves_hidden_slices_out(sonde):
    path = sonde.write("t.json", document(training()))
    with View(sonde, path, "--step", "2") as view:
        shown = Counter(name for row in runs(view, 0, 4 * 10 ** 6, 4000).values() for _, _, name, *_ in row)
    assert shown == sonde.column("slices", "count", path, "--step", "2")


def test_counters_keep_their_extremes_and_the_point_before(sonde):
    chance = random.Random(8)
    points = [(time, chance.randrange(-999, 999) / 2) for time in chance.sample(range(1, 5000), 1500)]
    events = [event("all", 0, 5000)] + [{"ph": "C", "name": "load", "pid": HOST, "ts": START + time,
                                         "args": {"value": value}} for time, value in points]
    with View(sonde, sonde.write("t.json", document(events))) as view:
        for pixels in (1, 4, 1000):
            [series] = view.ask("window", start=10 ** 6, until=4 * 10 ** 6, pixels=pixels, counters="0")["series"]
            cells = {None: [max(point for point in points if point[0] < 1000)]}
            for time, value in sorted(points):
                if 1000 <= time <= 4000:
                    cells.setdefault(time // (3000 // pixels), []).append((time, value))
            assert list(zip(series["times"], series["least"], series["most"], series["last"])) == [
                (cell[0][0] * 1000, min(value for _, value in cell), max(value for _, value in cell), cell[-1][1])
                for cell in cells.values()]


@pytest.mark.parametrize("threads, sides", [(8, ["host", "device"]), (9, ["device", "host"])])
def test_devices_lead_when_the_host_has_many_threads(sonde, threads, sides):
    events = [event("op", 0, 5, tid=tid + 1) for tid in range(threads)] + [kernel("gemm", 1, 2)]
    with View(sonde, sonde.write("t.json", document(events))) as view:
        assert [group["side"] for group in view.ask("layout")["groups"]] == sides
