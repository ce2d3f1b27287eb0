"""The flame graph in a real browser.

The browser and its driver must share a network namespace, so each test runs this file again inside one, and
that run calls the named scenario.
"""
import fcntl
import socket
import struct
import sys
from pathlib import Path

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys

from support.cli import ROOT
from support.peers import run_offline
from support.timelines import document, event, training

HOSTILE = ['"><script>window.ran = 1</script>', "]]></title><image href='x' onerror='window.ran = 1'/>",
           '" onmouseover="window.ran = 1" a="', "&lt;\x01\uffff"]


def box(browser, label):
    return browser.find_element(By.CSS_SELECTOR, f'g[data-label="{label}"] rect')


def press(browser, keys):
    webdriver.ActionChains(browser).send_keys(keys).perform()


def click(browser, element):
    webdriver.ActionChains(browser).move_to_element(element).click().perform()


def zoom_and_search(browser):
    def width(label):
        return float(box(browser, label).get_attribute("width"))

    assert abs(width("clamp") * 7 - width("all")) < 1
    click(browser, box(browser, "aten::relu"))
    assert width("clamp") == width("all") and not box(browser, "gemm").is_displayed()
    press(browser, Keys.ESCAPE)
    assert width("clamp") < width("gemm") and box(browser, "gemm").is_displayed()
    press(browser, "/mm$")
    assert [match.get_attribute("data-label") for match in browser.find_elements(By.CSS_SELECTOR, ".match")] == [
        "aten::mm", "gemm"]
    assert browser.find_element(By.ID, "details").text == "Matches: 85.7%"
    press(browser, "(")
    assert browser.find_elements(By.CSS_SELECTOR, ".match") == []


def touch_every_box(browser):
    boxes = browser.find_elements(By.CSS_SELECTOR, '#boxes > g[data-depth="2"] rect')
    assert len(boxes) == len(HOSTILE)
    shown = ""
    for element in boxes:
        click(browser, element)
        shown += browser.find_element(By.ID, "details").text
        press(browser, Keys.ESCAPE)
    assert all(name in shown for name in HOSTILE[:3])
    assert browser.execute_script("return [window.ran, document.querySelectorAll('script, image').length]") == [None, 1]


def visit(sonde, events, scenario):
    sonde.run("convert", sonde.write("trace.json", document(events)), "-o", "out.svg")
    run_offline("env", f"PYTHONPATH={ROOT}/tests", sys.executable, __file__,
                scenario.__name__, sonde.folder / "out.svg")


def test_zoom_and_search(sonde):
    visit(sonde, training(), zoom_and_search)


def test_hostile_names_run_nothing(sonde):
    visit(sonde, [event(name, 10 * i, 10) for i, name in enumerate(HOSTILE)], touch_every_box)


def bring_up_loopback():
    set_flags, up = 0x8914, 1  # SIOCSIFFLAGS, IFF_UP
    with socket.socket() as handle:
        fcntl.ioctl(handle, set_flags, struct.pack("16sH22x", b"lo", up))


def main(scenario, picture):
    bring_up_loopback()
    options = webdriver.ChromeOptions()
    for argument in ("--headless", "--no-sandbox", "--disable-gpu", "--window-size=1200,700"):
        options.add_argument(argument)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(service=Service("/usr/bin/chromedriver"), options=options) as browser:
        browser.get(Path(picture).as_uri())
        globals()[scenario](browser)
        assert browser.get_log("browser") == []


if __name__ == "__main__":
    main(*sys.argv[1:])
