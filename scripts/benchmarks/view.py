"""How soon `sonde view` shows a picture, and how fast it answers windows."""
import http.client
import json
import os
import random
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlencode, urlsplit

from benchmarks.inputs import ROOT
from benchmarks.measure import print_heading, print_row, verdict

WINDOWS, PIXELS = 500, 2560
PICTURE_GOAL, WINDOW_GOAL = 1.0, 0.1  # seconds

# Runs before the page's own script. The swimlanes stop being busy once they have painted the window asked for,
# and that is on the screen by the next frame.
WATCH_FOR_PICTURE = """
window.firstPicture = new Promise(resolve => new MutationObserver(() => {
  if (document.querySelector("#view-timeline[aria-busy=false] canvas"))
    requestAnimationFrame(() => resolve(Date.now() / 1000));
}).observe(document, {subtree: true, attributeFilter: ["aria-busy"]}));
"""


@dataclass(frozen=True)
class Server:
    pid: int
    address: str
    read_at: float  # the address is printed as soon as the input has been read, before anything is indexed

    def cpu_seconds(self) -> float:
        return time.clock_gettime(~self.pid << 3 | 2)  # as clock_getcpuclockid gives it

    def peak_mib(self) -> float:
        return int(Path(f"/proc/{self.pid}/status").read_text().split("VmHWM:")[1].split()[0]) / 1024


@dataclass(frozen=True)
class Time:
    seconds: float
    cpu_seconds: float  # the server's


@contextmanager
def serving(sonde: str, path: Path) -> Iterator[Server]:
    with subprocess.Popen([sonde, "view", "--no-open", os.fspath(path)], stdout=subprocess.PIPE,
                          stderr=subprocess.PIPE, text=True) as process:
        assert process.stdout and process.stderr
        try:
            address = process.stdout.readline().strip()
            if not address:
                sys.exit(f"bench: sonde view failed:\n{process.stderr.read()}")
            yield Server(process.pid, address, time.time())
        finally:
            process.terminate()


def first_picture(browser: Any, sonde: str, path: Path) -> Time:
    with serving(sonde, path) as server:
        cpu = server.cpu_seconds()
        browser.driver.get(f"{server.address}#view=timeline")  # a small profile would open on its overview
        drawn_at = browser.driver.execute_async_script("firstPicture.then(arguments[0])")
        cost = Time(drawn_at - server.read_at, server.cpu_seconds() - cpu)
        browser.driver.get("about:blank")
        browser.check_console()
        return cost


def first_pictures(sonde: str, path: Path, runs: int) -> list[Time]:
    sys.path.insert(0, str(ROOT / "tests"))
    from support.browser import Chromium  # type: ignore[import]

    browser = Chromium()
    try:
        browser.driver.execute_cdp_cmd("Page.addScriptToEvaluateOnNewDocument", {"source": WATCH_FOR_PICTURE})
        return [first_picture(browser, sonde, path) for _ in range(runs)]
    finally:
        browser.quit()


class Client:
    def __init__(self, server: Server) -> None:
        self.server, self.url = server, urlsplit(server.address)
        self.connection = http.client.HTTPConnection(self.url.netloc)

    def close(self) -> None:
        self.connection.close()

    def ask(self, path: str, parameters: dict[str, object]) -> tuple[Any, Time]:
        cpu, start = self.server.cpu_seconds(), time.perf_counter()
        self.connection.request("GET", f"{self.url.path}{path}?{urlencode(parameters)}")
        response = self.connection.getresponse()
        body = response.read()
        cost = Time(time.perf_counter() - start, self.server.cpu_seconds() - cpu)
        if response.status != 200:
            sys.exit(f"bench: {path}: {body.decode()}")
        return json.loads(body), cost


def random_windows(client: Client, searching: bool) -> list[Time]:
    """Of every track at once: the whole, and then zooms down to a microsecond. Each search is a new one."""
    layout, _ = client.ask("layout", {})
    client.ask("path", {})
    everything = {kind: ",".join(str(each["id"]) for group in layout["groups"] for each in group[kind])
                  for kind in ("tracks", "counters")}
    chance, end, names, costs = random.Random(1), max(layout["end"], 1000), ["e"], []
    for index in range(WINDOWS):
        length = round(1000 * (end / 1000) ** chance.random()) if index % 10 else end
        start, name = chance.randint(0, end - length), chance.choice(names)
        search = name[chance.randrange(len(name)):][:chance.randint(1, 12)] if searching else ""
        window, cost = client.ask(
            "window", {"from": start, "until": start + length, "pixels": PIXELS, "search": search, **everything})
        names = [name for name in window["names"] if name] or names
        costs.append(cost)
    return costs


def print_times(work: str, costs: list[Time], goal: float) -> None:
    wall, cpu = [cost.seconds for cost in costs], [cost.cpu_seconds for cost in costs]
    figures = [statistics.median(wall), max(wall), statistics.median(cpu), max(cpu)]
    print_row(work, *(f"{1000 * figure:.0f} ms" for figure in figures),
              f"{1000 * goal:.0f} ms: {verdict(max(wall) < goal)}")


def print_view(sonde: str, path: Path, runs: int) -> None:
    print_heading("Work", "Median", "Worst", "Server's processor time, median", "Worst", "Goal")
    with serving(sonde, path) as server, closing(Client(server)) as client:
        print_times(f"{WINDOWS} windows", random_windows(client, False), WINDOW_GOAL)
        print_times(f"{WINDOWS} windows with a search", random_windows(client, True), WINDOW_GOAL)
        peak = server.peak_mib()
    print_times("First picture, after reading", first_pictures(sonde, path, runs), PICTURE_GOAL)
    print(f"\nThe server's peak memory with its index is {peak:.0f} MiB.")
