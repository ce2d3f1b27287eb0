"""Tests of the page. They take their process off the network, so they run apart from other tests."""
import os

import pytest

from support.browser import Chromium, Firefox
from support.page import convert
from support.view import View


@pytest.fixture(scope="session", params=[Chromium, Firefox], ids=["chromium", "firefox"])
def started(request):
    if request.param is Firefox and "FIREFOX_PREFIX" not in os.environ:
        pytest.skip("scripts/test-peers installs Firefox")
    browser = request.param()
    yield browser
    browser.quit()


@pytest.fixture
def browser(started):
    """An error on its console fails the test."""
    started.requests()
    yield started
    started.check_console()


@pytest.fixture(params=["file", "served"])
def page_of(request, sonde, browser):
    """Gives the page for some arguments, once as a file and once served."""
    views = []

    def make(*arguments):
        if request.param == "file":
            return convert(sonde, *arguments)
        views.append(View(sonde, *arguments))
        return views[-1].address

    yield make
    if views:
        browser.rest()
        browser.driver.get("about:blank")
    for view in views:
        view.stop()
