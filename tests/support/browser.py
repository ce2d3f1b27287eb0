"""Headless Chromium, with no network but loopback."""
import ctypes
import fcntl
import json
import os
import socket
import struct
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait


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
    def __init__(self):
        leave_network()
        options = webdriver.ChromeOptions()
        for argument in ("--headless", "--disable-gpu", "--disable-dev-shm-usage", "--window-size=1400,900"):
            options.add_argument(argument)
        if os.getuid() == 0:
            options.add_argument("--no-sandbox")
        options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
        self.driver = webdriver.Chrome(service=Service("/usr/bin/chromedriver"), options=options)

    def open(self, page, fragment=""):
        """Loads a Path or a URL afresh, and waits for its first view."""
        self.driver.get("about:blank")
        self.driver.get((page.resolve().as_uri() if isinstance(page, Path) else page) + (fragment and "#" + fragment))
        self.wait(lambda: self.all("#top") or self.check_console())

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
        self.settle()

    def settle(self):
        """Waits until what was asked for has been drawn."""
        self.driver.execute_async_script("requestAnimationFrame(() => requestAnimationFrame(arguments[0]))")

    def screenshot(self, path):
        self.settle()
        self.driver.save_screenshot(str(path))

    def requests(self):
        """The addresses asked for since the last call, but for those in the browser's own memory."""
        messages = [json.loads(entry["message"])["message"] for entry in self.driver.get_log("performance")]
        urls = [each["params"]["request"]["url"] for each in messages if each["method"] == "Network.requestWillBeSent"]
        return [url for url in urls if not url.startswith(("blob:", "data:", "about:", "chrome:"))]

    def check_console(self):
        errors = [entry["message"] for entry in self.driver.get_log("browser") if entry["level"] == "SEVERE"]
        assert not errors, "\n".join(errors)
