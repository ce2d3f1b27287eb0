"""Narrow screens, and scrolling by keys."""
import pytest
from selenium.webdriver import Keys

from support import memstat
from support.cli import ROOT
from support.page import convert
from support.timelines import document, kernel, training

NAMES = {"overview": ".findings li > p", "timeline": ".sum tbody .link", "calls": ".calls-tree tbody .name",
         "memory": ".holders td.name", "reports": "#view-reports td.name"}
FIGURES = {"timeline": ".sum tbody .share", "calls": ".calls-tree tbody .share", "memory": ".holders td.figure",
           "reports": "#view-reports td.figure"}


@pytest.fixture
def page(sonde):
    report = memstat.Report()
    report.malloc(512, "library/src/a_rather_long_file_name.cpp 72")
    kernels = [kernel(f"kernel_with_a_long_name_that_goes_on_and_on_{at}", 4000 + 900 * at, 800) for at in range(80)]
    return convert(sonde, sonde.write("t.json", document(training() + kernels)), sonde.write("r.json", report.text()),
                   ROOT / "examples/recording")


def test_every_view_keeps_its_names_and_figures_at_420_pixels(browser, page):
    browser.open_in_frame(page, 420, "range=0_9000000000000000000&sum=slices")
    for view in browser.views():
        browser.show(view)
        assert browser.run("const view = document.querySelector('.view:not([hidden])');"
                           "return [document.documentElement.scrollWidth,"
                           " view.scrollWidth - view.clientWidth]") == [420, 0], view
        if view in NAMES:
            box = max((each.rect for each in browser.all(NAMES[view])[:8]), key=lambda box: box["width"])
            assert box["width"] > 100 and box["x"] < 330, view
        if view in FIGURES:
            box = browser.find(FIGURES[view]).rect
            assert box["x"] + box["width"] <= 420, view


@pytest.mark.parametrize("view, scroller, key", [
    ("overview", "#view-overview", Keys.PAGE_DOWN), ("overview", "#view-overview", Keys.DOWN),
    ("reports", "#view-reports .card", Keys.PAGE_DOWN), ("reports", "#view-reports .card", Keys.DOWN)])
def test_keys_scroll_a_view_at_once(browser, page, view, scroller, key):
    browser.open(page)
    browser.show(view)
    browser.press(key)
    browser.wait(lambda: browser.find(scroller).get_property("scrollTop") > 0)
