"""The swimlanes, in the file and in the served page."""
import json
import random
from urllib.parse import urlsplit

import pytest
from selenium.webdriver import Keys
from selenium.webdriver.common.actions.action_builder import ActionBuilder
from selenium.webdriver.common.actions.wheel_input import ScrollOrigin

from support.lanes import RULER, Lanes, file_of
from support.system_traces import frame
from support.timelines import document, event, flow, kernel, training
from support.training_run import US, two_steps
from support.view import View


@pytest.fixture
def file(sonde, browser):
    return file_of(sonde, browser, two_steps())


@pytest.fixture
def lanes(sonde, browser, page_of):
    return Lanes(browser, page_of(sonde.write("trace.json", two_steps())))


def test_a_clicked_slice_has_the_reports_figures_and_its_flow_can_be_followed(sonde, lanes):
    lanes.open("window=0_300000").point(75 / 300, "thread 1", 2).perform()
    assert "aten::add" in lanes.browser.find("#tooltip").text
    lanes.point(75 / 300, "thread 1", 2).click().perform()
    lanes.rest()
    [row] = sonde.rows("slices", "--name", "aten::add", "--side", "host", "trace.json")
    assert (lanes.selected(), lanes.figures()) == ("aten::add", [60 * US, row["total_ns"], row["self_ns"]])

    lanes.point(120 / 300, "stream 7").click().perform()
    lanes.rest()
    assert lanes.selected() == "add"
    terms = lanes.texts("[data-part=arguments] dl > *")
    assert terms[terms.index("correlation") + 1] == "80001"
    lanes.click("[data-part=flows] button")
    assert (lanes.selected(), lanes.figures()[0]) == ("cudaLaunchKernel", 80 * US)


def test_a_dragged_range_sums_as_the_report_does(sonde, lanes):
    lanes.open("window=0_300000").point(0.1).click_and_hold().move_by_offset(400, 0).release().perform()
    start, end = lanes.browser.wait(lambda: lanes.browser.address().get("range")).split("_")
    lanes.rest()
    rows = sonde.rows("slices", "--from", f"{start}ns", "--until", f"{end}ns", "trace.json")
    assert abs(int(start) - 30 * US) < US and len(rows) > 5
    assert lanes.sums() == {row["name"]: [row["count"], row["total_ns"], row["self_ns"]] for row in rows}


def test_a_sum_can_be_of_one_group_and_the_address_keeps_which(lanes):
    device = {"gemm": [1, 30 * US, 30 * US], "reduce": [1, 15 * US, 15 * US]}
    assert set(lanes.open("range=0_80000").sums()) > set(device)
    lanes.click(".about [name=tracks] option[value*='.']")
    assert lanes.sums() == device
    tracks = lanes.browser.wait(lambda: lanes.browser.address().get("tracks"))
    assert lanes.open(f"range=0_80000&tracks={tracks}").sums() == device


def test_all_groups_fold_and_going_to_one_unfolds_it(sonde, browser):
    events = [event("op", 0, 5, pid=pid, tid=tid) for pid in range(1, 41) for tid in (1, 2)]
    lanes = file_of(sonde, browser, document(events)).open()
    lanes.click("[name=fold]")
    assert lanes.texts(".track") == [] and lanes.texts("[name=fold]") == ["Unfold all"]
    lanes.click("[name=fold]")
    lanes.click("[name=group] option:nth-child(21)")
    assert lanes.texts("[name=fold]") == ["Fold all"]
    assert browser.find("[data-key=g19]").rect["y"] == lanes.canvas.rect["y"] + RULER
    lanes.click("[name=fold]")
    lanes.click("[name=group] option:nth-child(4)")
    assert len(lanes.texts(".track")) == 2 and lanes.texts(".heading[aria-expanded=true] .name") == ["Process 3"]


def test_frames_are_coloured_by_their_outcome(sonde, browser):
    on_time, app_late, compositor_late, dropped = 1, 64, 16, 1024
    lanes = file_of(sonde, browser, b"".join(frame(i + 1, 1000 + 100 * i, 1100 + 100 * i, jank) for i, jank in
                                             enumerate([on_time, app_late, compositor_late, dropped])))
    lanes.open("window=0_400")
    green, orange, yellow = [0x44, 0xBB, 0x99], [0xEE, 0x88, 0x66], [0xEE, 0xDD, 0x88]
    assert [lanes.colour((i + 0.9) / 4, "Frames: Main")[:3] for i in range(4)] == [green, orange, yellow, orange]


def test_search_counts_dims_the_rest_and_steps_round(lanes):
    places = [(45 / 300, "stream 7"), (140 / 300, "stream 7")]
    lanes.open("window=0_300000")
    gemm, add = (lanes.colour(*place) for place in places)
    lanes.search("GEMM")
    assert lanes.texts(".matches") == ["2 matches"]
    assert lanes.colour(*places[0]) == gemm and lanes.colour(*places[1]) != add
    starts, ordinals = [], []
    for button in ("next", "next", "next", "previous"):
        lanes.click(f"[name={button}]")
        starts.append(lanes.figures()[0] / US)
        ordinals += lanes.texts(".matches")
    assert starts == [20, 200, 20, 200] and ordinals == ["1 of 2", "2 of 2"] * 2


def test_the_address_restores_the_view(lanes):
    def picture():
        return lanes.picture(), lanes.texts(".panel")

    lanes.open("window=10000_250000&range=20000_90000")
    lanes.search("aten")
    lanes.press(Keys.ENTER)
    lanes.click("[data-key=g1]")
    lanes.browser.wait(lambda: {"window", "range", "find", "slice", "folds"} <= set(lanes.browser.address()))
    before = picture()
    lanes.open(urlsplit(lanes.browser.driver.current_url).fragment)
    assert picture() == before
    assert len(lanes.texts("[aria-expanded=false]")) == 1


def test_an_address_that_makes_no_sense_still_gives_lanes(file):
    file.open("window=9_1&range=x&slice=99999&folds=g99_zz&scroll=NaN")
    assert len(file.texts(".track")) == 3 and file.texts(".extent") == ["300 µs in view"]


def test_zoom_and_pan_by_keys_and_mouse(file):
    file.open("window=100000_200000").press("w")
    start, end = file.window_where(lambda start, end: end - start < 90 * US)
    file.press("d")
    file.window_where(lambda later, _: later > start)

    file.open("window=100000_200000")
    origin = ScrollOrigin.from_element(file.canvas, *file.offset(0.25))
    file.browser.actions().scroll_from_origin(origin, 0, -100).perform()
    start, end = file.window_where(lambda start, end: end - start < 90 * US)
    assert start + (end - start) / 4 == pytest.approx(125 * US, abs=200)

    file.open("window=100000_200000").point(0.5, "stream 8").click_and_hold().perform()
    file.point(0.25, "stream 8").release().perform()
    assert file.window_where(lambda start, _: start > 100 * US) == pytest.approx([125 * US, 225 * US], abs=200)
    file.press("f")
    assert file.texts(".extent") == ["300 µs in view"]


def test_ctrl_and_the_wheel_zoom_and_so_do_two_fingers(file):
    wheel = file.open("window=100000_200000").browser.actions().key_down(Keys.CONTROL)
    wheel.scroll_from_origin(ScrollOrigin.from_element(file.canvas), 0, 100).key_up(Keys.CONTROL).perform()
    file.window_where(lambda start, end: start < 90 * US and end > 210 * US)

    box, fingers = file.open("window=100000_200000").canvas.rect, ActionBuilder(file.browser.driver)
    x, y = round(box["x"] + box["width"] / 2), round(box["y"] + 300)
    for name, start, end in ("still", 0, 0), ("moving", 100, 200):
        finger = fingers.add_pointer_input("touch", name)
        finger.create_pointer_move(0, x + start, y)
        finger.create_pointer_down(button=0)
        finger.create_pointer_move(0, x + end, y)
        finger.create_pointer_up(0)
    fingers.perform()
    assert file.window_where(lambda start, _: start > 100 * US) == pytest.approx([125 * US, 175 * US], abs=400)


def test_a_hostile_name_stays_text_in_the_tooltip_and_the_panels(sonde, browser):
    name = '</script><img src=x onerror="window.ran=1">'
    lanes = file_of(sonde, browser, document([event(name, 0, 100, **{name: name})]))
    lanes.open().point(0.5, "main").perform()
    assert name in browser.find("#tooltip").text
    lanes.press(Keys.DOWN)
    assert lanes.selected() == name and lanes.texts("[data-part=arguments] dl > *").count(name) >= 2
    lanes.press("m")
    assert list(lanes.sums()) == [name]
    assert not browser.all("img") and browser.run("return window.ran") is None


def test_keys_reach_slices_and_follow_flows(file):
    file.open("path=off")
    names = []
    for key in (Keys.DOWN, Keys.DOWN, Keys.DOWN, Keys.RIGHT, Keys.DOWN, "]", Keys.LEFT, "["):
        file.press(key)
        names.append(file.selected())
    assert names == ["ProfilerStep#1", "forward", "aten::mm", "aten::add", "cudaLaunchKernel", "add", "reduce",
                     "cudaLaunchKernel"]


def test_keys_step_through_slices_too_small_to_see(sonde, browser):
    lanes = file_of(sonde, browser, document([event(f"tiny {i}", i, 0.5) for i in range(9)] + [event("far", 1e7, 1)]))
    lanes.open().search("tiny 8")
    lanes.press(Keys.ENTER, Keys.ESCAPE, Keys.RIGHT)
    assert lanes.selected() == "far"
    lanes.press(Keys.LEFT, Keys.LEFT)
    assert lanes.selected() == "tiny 7"


def test_a_file_that_has_merged_slices_says_so(sonde, browser):
    chance = random.Random(1)
    lanes = file_of(sonde, browser, document([event(chance.randbytes(5000).hex(), at, 1) for at in range(2000)]))
    lanes.open("range=102500_902500")
    assert "sonde view" in lanes.texts(".merged")[0] and lanes.texts(".approximate")


def test_the_critical_path_can_be_switched_off(lanes):
    assert lanes.open().texts(".merged") == []
    highlighted = lanes.picture()
    lanes.click("[name=path]")
    assert lanes.picture() != highlighted
    lanes.press("c")
    assert lanes.picture() == highlighted


def test_search_reaches_a_folded_row_among_thousands_of_tracks(sonde, browser):
    name = "void space::deepest<int, 3>(float*, int)"
    deep = [event(name if depth == 39 else "call", depth, 100 - 2 * depth, tid=2000) for depth in range(40)]
    lanes = file_of(sonde, browser, document([event("work", 0, 100, tid=tid) for tid in range(1, 2000)] + deep))
    lanes.open().search("deepest")
    assert len(lanes.texts(".track")) < 100
    lanes.press(Keys.ENTER)
    assert lanes.selected() == "space::deepest<…>" and name in lanes.texts("[data-part=figures] dd")
    assert lanes.texts(".track .link") == ["Show fewer rows"]


def test_the_served_page_shortens_a_name_as_the_terminal_does(sonde, browser):
    name = "void (anonymous namespace)::space::kernel<int, 3>(float*, int)"
    trace = sonde.write("trace.json", document([event(name, 0, 100)]))
    with View(sonde, trace) as view:
        lanes = Lanes(browser, view.address)
        lanes.open().search("kernel")
        lanes.press(Keys.ENTER)
        shown = lanes.selected()
        browser.driver.get("about:blank")
    assert shown == "space::kernel<…>" and shown in sonde.run("report", "-r", "slices", trace).stdout


def test_threads_that_share_a_name_show_their_ids(sonde, browser):
    names = {41: "worker", 42: "worker", 43: "loader"}
    events = [event("work", 0, 100, tid=tid) for tid in names]
    events += [{"ph": "M", "name": "thread_name", "pid": events[0]["pid"], "tid": tid, "args": {"name": name}}
               for tid, name in names.items()]
    lanes = file_of(sonde, browser, document(events)).open()
    assert lanes.texts(".track .name") == ["worker 41", "worker 42", "loader"]


def test_a_download_is_the_range_while_that_is_in_sight_and_else_the_window(sonde, lanes):
    def saved(fragment):
        file = lanes.open(fragment).browser.download("#view-timeline [name=download]", sonde.folder)
        return sonde.column("slices", "total_ns", file)

    assert saved("range=210000_260000") == {"gemm": 30 * US, "ProfilerStep#2": 50 * US}
    assert saved("range=10000_20000&window=230000_280000") == {"gemm": 10 * US, "ProfilerStep#2": 50 * US}


def test_perfetto_is_opened_on_the_click_and_given_the_trace_once_it_answers(file):
    file.open("range=196000_260000").browser.run("""window.open = address => ({
        pings: 0,
        postMessage(message, origin) {
          const loaded = this.pings > 2;
          if (message === "PING") {
            const source = ++this.pings > 2 ? this : {}; // at first, another tab answers
            dispatchEvent(Object.assign(new Event("message"), {data: "PONG", origin: address, source}));
          } else window.handed = [loaded, origin, new TextDecoder().decode(message.perfetto.buffer)];
        }})""")
    file.click("[name=perfetto]")
    loaded, origin, trace = file.browser.wait(lambda: file.browser.run("return window.handed"))
    assert loaded and origin == "https://ui.perfetto.dev"
    assert "gemm" in {each["name"] for each in json.loads(trace)["traceEvents"]}
    assert file.browser.requests() == [file.page.as_uri()]


def test_sums_keep_the_sides_apart_and_leave_out_the_profilers_own_span(sonde, browser, page_of):
    span = event("PyTorch Profiler (0)", 0, 100, "Trace", pid="Spans", tid="PyTorch Profiler")
    events = [span, event("copy", 0, 30), event("other", 30, 10), kernel("copy", 10, 50)]
    lanes = Lanes(browser, page_of(sonde.write("t.json", document(events)))).open("range=0_100000")
    assert [(row[0], *row[3:]) for row in browser.cells(".sum tbody tr")] == [
        ("copy", "50.0 µs", "100.0%", "device"), ("copy", "30.0 µs", "75.0%", "host"),
        ("other", "10.0 µs", "25.0%", "host")]
    assert lanes.texts(".heading[aria-expanded=false] .name") == lanes.texts(".heading .name")[-1:] == ["Spans"]


def test_the_keys_keep_to_the_critical_path_and_dependencies_are_told_apart(sonde, browser, page_of):
    tasks = [kernel("task", 0, length, stream) for stream, length in enumerate((10, 40, 20), 1)]
    last = kernel("last", 50, 10, 4)
    events = [*tasks, last, kernel("after", 60, 10, 4),
              *(end for at, task in enumerate(tasks) for end in flow(at + 1, task, last))]
    lanes = Lanes(browser, page_of(sonde.write("t.json", document(events)))).open()
    lanes.search("after")
    lanes.press(Keys.ENTER, Keys.ESCAPE, "[")
    assert lanes.selected() == "last" and len(lanes.texts(".on-path")) == 1
    assert [text.partition(", ")[2] for text in lanes.texts("[data-part=flows] small")] == [
        "ended 10.0 µs before", "ended 30.0 µs before", "ended 40.0 µs before", "starts 0 ns after"]
    lanes.press("[")
    assert lanes.figures()[:2] == [0, 40 * US]


def test_a_double_click_low_in_the_lanes_fits_the_slice_and_selects_no_text(sonde, browser):
    lanes = file_of(sonde, browser, document([event("op", 10 * tid, 300, tid=tid) for tid in range(2, 60)])).open()
    name = next(label.get_attribute("title").split("\n")[0] for label in browser.all(".track")
                if label.rect["y"] > lanes.canvas.rect["y"] + lanes.canvas.rect["height"] - 120)
    lanes.point(0.35, name).click().pause(0.15).click().perform()
    lanes.window_where(lambda start, end: end - start == 330 * US)
    assert browser.run("return String(getSelection())") == ""


def test_back_undoes_a_zoom(file):
    file.open("window=100000_200000").press("w")
    file.window_where(lambda start, end: end - start < 90 * US)
    file.browser.driver.back()
    file.browser.wait(lambda: file.texts(".extent") == ["100 µs in view"])


def test_a_click_selects_a_gap_and_a_drag_snaps_to_slices(lanes):
    lanes.open("window=0_300000").point(175 / 300, "stream 7").click().perform()
    lanes.rest()
    assert (lanes.selected(), lanes.texts(".gap .link")) == ("A gap of 50.0 µs", ["add", "gemm"])
    assert lanes.sums()["ncclAllReduce"][1] == 30 * US
    lanes.point(89.5 / 300).click_and_hold().move_to_element_with_offset(lanes.canvas,
                                                                         *lanes.offset(240.5 / 300)).release().perform()
    lanes.browser.wait(lambda: lanes.browser.address().get("range") == "90000_240000")


def test_a_pinned_track_stays_in_sight(sonde, browser):
    lanes = file_of(sonde, browser, document([event(f"op {tid}", 0, 100, tid=tid) for tid in range(1, 200)])).open()
    lanes.point(0.5, "main").perform()
    browser.run("arguments[0].click()", browser.find('.lane[title^="main"] .pin'))
    lanes.press(Keys.PAGE_DOWN, Keys.PAGE_DOWN)
    browser.wait(lambda: {"scroll", "pins"} <= set(browser.address()))
    assert browser.find('.lane[title^="main"]').rect["y"] == lanes.canvas.rect["y"] + RULER
    lanes.point(0.5, "main").click().perform()
    lanes.rest()
    assert lanes.selected() == "op 1"


def test_the_panel_can_be_resized(file):
    panel = file.open("range=0_80000").browser.find(".panel")
    before = panel.rect["height"]
    file.browser.actions().drag_and_drop_by_offset(file.browser.find(".grip"), 0, -150).perform()
    assert panel.rect["height"] == pytest.approx(before + 150, abs=3)


@pytest.mark.parametrize("text, count", [("aten::mm", 6), ('"aten::m"', 0), ("needle", 1), ("4242", 1), ("424", 0),
                                         ("cpu_op", 0), ("matmul", 0), ('"matmul"', 3)])
def test_search_reaches_arguments_and_operators(sonde, browser, page_of, text, count):
    events = [*training(), event("tagged", 600, 5, note="a Needle here", size=4242)]
    lanes = Lanes(browser, page_of(sonde.write("t.json", document(events)))).open(f"find={text}")
    assert lanes.texts(".matches")[0].split()[0] == str(count)
