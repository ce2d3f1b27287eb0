"""What only the served page does."""
import os
import subprocess
from pathlib import Path

import pytest

from support.page import convert
from support.timelines import document, event, training
from support.view import View

DRAWN = "#view-timeline[aria-busy=false] canvas"


@pytest.fixture
def trace(sonde):
    return sonde.write("trace.json", document(training()))


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    """Its sections come late. It is cut short, which is a warning."""
    path = tmp_path_factory.mktemp("large") / "large.json"
    path.write_text(document(training() + [event("tick", 4000 + index, 0.5) for index in range(50_000)])[:-20])
    return path


def wait_for_every_view(browser):
    browser.find("#top nav:not([aria-busy])")


def test_the_file_given_to_the_browser_leads_to_the_page(sonde, browser, trace):
    os.mkfifo(sonde.folder / "opened")
    program = sonde.write("browser", '#!/bin/sh\nprintf %s "$1" > opened\n')
    program.chmod(0o755)
    with View(sonde, trace, opens=True, env={**os.environ, "BROWSER": str(program)}) as view:
        file = subprocess.check_output(["cat", "opened"], cwd=sonde.folder, text=True, timeout=60)
        browser.open(Path(file))
        assert browser.driver.current_url.startswith(view.address)


def test_it_asks_its_own_server_alone_and_downloads_the_window(sonde, browser, trace):
    with View(sonde, trace) as view:
        browser.open(view.address, "view=timeline&window=1100000_1900000")
        browser.find(DRAWN)
        browser.download("#view-timeline [name=download]", sonde.folder)
        assert {url[:len(view.address)] for url in browser.requests()} == {view.address}
    assert sonde.column("slices", "total_ns", "window.pftrace") == \
        sonde.column("slices", "total_ns", trace, "--from", "1100us", "--until", "1900us")


def test_it_says_when_the_server_has_gone(sonde, browser, trace):
    with View(sonde, trace) as view:
        browser.open(view.address, "view=timeline")
        browser.find(DRAWN)
        assert browser.all("#server-failure") == []
    browser.find("#view-timeline [name=in]").click()
    assert "The server has gone" in browser.find("#server-failure").text
    browser.find(DRAWN)
    browser.driver.get("about:blank")
    assert all("net::ERR_" in message for message in browser.errors())


def test_a_large_profile_opens_on_its_swimlanes_and_ends_up_with_all_that_the_file_has(sonde, browser, large):
    def contents():
        warnings = browser.texts("#warnings")
        browser.show("overview")
        return browser.views(), warnings, browser.texts("#view-overview")

    browser.open(convert(sonde, large))
    expected = contents()
    assert expected[1]
    with View(sonde, large) as view:
        assert b'"sections":{}' in view.get("")
        browser.open(view.address)
        wait_for_every_view(browser)
        assert browser.find(DRAWN).is_displayed()
        assert contents() == expected

        browser.open(view.address, "view=overview")
        wait_for_every_view(browser)
        assert browser.find("#view-overview").is_displayed()
        assert contents() == expected
