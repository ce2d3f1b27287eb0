"""Tests of the page. They take their process off the network, so they run apart from other tests."""
import pytest

from support.browser import Browser


@pytest.fixture(scope="session")
def chromium():
    started = Browser()
    yield started
    started.driver.quit()


@pytest.fixture
def browser(chromium):
    """An error on its console fails the test."""
    chromium.requests()
    yield chromium
    chromium.check_console()
