"""Headless Chromium and Firefox, with no network but loopback."""
import ctypes
import fcntl
import functools
import json
import os
import re
import shutil
import socket
import struct
import tempfile
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

from selenium import webdriver
from selenium.webdriver.chrome.service import Service as ChromeService
from selenium.webdriver.common.by import By
from selenium.webdriver.firefox.service import Service as FirefoxService
from selenium.webdriver.support.wait import WebDriverWait


@functools.cache
def leave_network():
    """Moves this process, and so all that it starts, to a network of its own."""
    new_user, new_network = 0x10000000, 0x40000000
    user, group = os.getuid(), os.getgid()
    if ctypes.CDLL(None, use_errno=True).unshare(new_network | (new_user if user else 0)):
        raise OSError(ctypes.get_errno(), "cannot make a network namespace")
    if user:
        for name, text in (("setgroups", "deny"), ("uid_map", f"{user} {user} 1"), ("gid_map", f"{group} {group} 1")):
            Path("/proc/self", name).write_text(text)
    set_flags, up = 0x8914, 1  # SIOCSIFFLAGS, IFF_UP
    with socket.socket() as handle:
        fcntl.ioctl(handle, set_flags, struct.pack("16sH22x", b"lo", up))


class Browser:
    """What the two have in common. Each gives `start`, `requests` and `errors`."""

    def __init__(self):
        leave_network()
        self.folder = Path(tempfile.mkdtemp())
        self.downloads = self.folder / "downloads"
        self.downloads.mkdir()
        self.driver = self.start()

    def quit(self):
        self.driver.quit()
        shutil.rmtree(self.folder)

    def open(self, page, fragment=""):
        """Loads a Path or a URL afresh, and waits for its first view."""
        self.driver.get("about:blank")
        self.driver.get((page.resolve().as_uri() if isinstance(page, Path) else page) + (fragment and "#" + fragment))
        self.wait(lambda: self.all("#top") or self.check_console())
        self.rest()

    def open_in_frame(self, page, width, fragment=""):
        """No window can be as narrow as a phone."""
        frame = page.with_name("frame.html")
        frame.write_text(f'<iframe src="{page.name}#{fragment}" width={width} height=700 style="border: 0"></iframe>')
        self.driver.get(frame.as_uri())
        self.driver.switch_to.frame(self.find("iframe"))
        self.find("#top")
        self.rest()

    def address(self):
        """What follows the #."""
        return dict(parse_qsl(urlsplit(self.driver.current_url).fragment))

    def wait(self, condition):
        return WebDriverWait(self.driver, 20, poll_frequency=0.02).until(lambda _: condition())

    def all(self, selector):
        return self.driver.find_elements(By.CSS_SELECTOR, selector)

    def find(self, selector):
        """Waits for it to appear."""
        return self.wait(lambda: self.all(selector))[0]

    def run(self, script, *arguments):
        return self.driver.execute_script(script, *arguments)

    def texts(self, selector):
        return self.run("return [...document.querySelectorAll(arguments[0])].map(node => node.textContent)", selector)

    def actions(self):
        return webdriver.ActionChains(self.driver, duration=0)

    def press(self, *keys):
        self.actions().send_keys(*keys).perform()

    def views(self):
        return [tab.get_attribute("data-view") for tab in self.all("#top [data-view]")]

    def show(self, view):
        self.find(f"#top [data-view={view}]").click()
        self.rest()

    def click(self, selector):
        self.find(selector).click()
        self.rest()

    def rest(self):
        """Waits until the view in sight has all that it asked for."""
        self.settle()
        self.wait(lambda: not self.all(".view:not([hidden]):is([aria-busy=true], :has(aside[aria-busy=true]))"))
        self.settle()

    def cells(self, rows):
        return self.run("return [...document.querySelectorAll(arguments[0])]"
                        ".map(row => [...row.cells].map(cell => cell.textContent))", rows)

    def figures(self, rows):
        """The exact ones of each row, by its name."""
        return dict(self.run("""return [...document.querySelectorAll(arguments[0])].map(row => [
            (row.querySelector(".name") ?? row.cells[0]).textContent,
            [...row.querySelectorAll("data")].map(figure => Number(figure.value))])""", rows))

    def download(self, selector, folder):
        """Clicks, and moves what that saves into the folder."""
        self.find(selector).click()
        [saved] = self.wait(lambda: [each for each in self.downloads.glob("window.*")
                                     if each.suffix in (".json", ".pftrace") and each.stat().st_size])
        return Path(shutil.move(saved, folder / saved.name))

    def settle(self):
        """Waits until what was asked for has been drawn."""
        self.driver.execute_async_script("requestAnimationFrame(() => requestAnimationFrame(arguments[0]))")

    def screenshot(self, path):
        self.settle()
        self.driver.save_screenshot(str(path))

    def check_console(self):
        errors = self.errors()
        assert not errors, "\n".join(errors)


class Chromium(Browser):
    def start(self):
        options = webdriver.ChromeOptions()
        for argument in ("--headless", "--disable-gpu", "--disable-dev-shm-usage", "--window-size=1400,900"):
            options.add_argument(argument)
        if os.getuid() == 0:
            options.add_argument("--no-sandbox")
        options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
        driver = webdriver.Chrome(service=ChromeService("/usr/bin/chromedriver"), options=options)
        driver.execute_cdp_cmd("Page.setDownloadBehavior", {"behavior": "allow", "downloadPath": str(self.downloads)})
        return driver

    def requests(self):
        """The addresses asked for since the last call, but for those in the browser's own memory."""
        messages = [json.loads(entry["message"])["message"] for entry in self.driver.get_log("performance")]
        urls = [each["params"]["request"]["url"] for each in messages if each["method"] == "Network.requestWillBeSent"]
        return [url for url in urls if not url.startswith(("blob:", "data:", "about:", "chrome:"))]

    def errors(self):
        """Those on the console since the last call."""
        return [entry["message"] for entry in self.driver.get_log("browser") if entry["level"] == "SEVERE"]


class Firefox(Browser):
    """$FIREFOX_PREFIX is a folder whose bin has geckodriver and FirefoxApp."""

    def start(self):
        programs = Path(os.environ["FIREFOX_PREFIX"], "bin")
        options = webdriver.FirefoxOptions()
        options.binary_location = str(programs / "FirefoxApp/firefox")
        for argument in ("--headless", "--width=1400", "--height=900"):
            options.add_argument(argument)
        for name, value in (("browser.download.folderList", 2), ("browser.download.dir", str(self.downloads)),
                            ("browser.download.alwaysOpenPanel", False), ("general.smoothScroll", False)):
            options.set_preference(name, value)
        self.log, self.logged = self.folder / "log", 0
        service = FirefoxService(str(programs / "geckodriver"), log_path=str(self.log),
                                 env={**os.environ, "HOME": str(self.folder)})
        return webdriver.Firefox(service=service, options=options)

    def requests(self):
        """The addresses that the page in hand has asked for."""
        urls = self.run("return [location.href, ...performance.getEntriesByType('resource').map(each => each.name)]")
        return [url.partition("#")[0] for url in urls if not url.startswith(("blob:", "data:", "about:"))]

    def errors(self):
        """Those of the page since the last call. The browser logs its own too."""
        log = self.log.read_text(errors="replace")
        new, self.logged = log[self.logged:], len(log)
        return re.findall(r"^JavaScript error: (?:blob:|file:|http:|page\.js).*", new, re.MULTILINE)
