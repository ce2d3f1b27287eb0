"""sonde view: its guards, its answers, and how it starts and ends."""
import os
import re
import signal
import socket
import stat
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from support.timelines import document, tangle, training
from support.view import View

NO_BROWSER = {name: value for name, value in os.environ.items()
              if name not in ("BROWSER", "DISPLAY", "WAYLAND_DISPLAY")}


@pytest.fixture
def trace(sonde):
    return sonde.write("trace.json", document(training())).name


@pytest.fixture
def view(sonde, trace):
    with View(sonde, trace) as running:
        yield running


def whole_window(view, **more):
    layout = view.ask("layout")
    tracks = ",".join(str(track["id"]) for group in layout["groups"] for track in group["tracks"])
    return view.ask("window", start=0, until=layout["end"], pixels=4000, tracks=tracks, **more)


def test_it_listens_on_loopback_alone(view):
    sockets = {os.readlink(path) for path in Path(f"/proc/{view.process.pid}/fd").iterdir()}
    rows = [line.split() for table in Path("/proc/net").glob("tcp*") for line in table.read_text().splitlines()[1:]]
    assert [row[1] for row in rows if f"socket:[{row[9]}]" in sockets] == [f"0100007F:{view.port:04X}"]


def test_every_path_needs_the_token_and_each_run_has_its_own(sonde, trace, view):
    assert re.fullmatch("/[0-9a-f]{32}/", view.root)
    nearly = view.root[:-2] + ("1/" if view.root[-2] == "0" else "0/")
    with View(sonde, trace) as other:
        for root in "/", other.root, nearly, view.root[:-2] + "/", view.root[:-1] + "0/":
            for path in "", "layout", "trace?from=0&until=1":
                response = view.request(root + path)
                assert response.status == 403 and b"sonde view printed" in response.body


def test_the_host_must_be_loopback_on_any_port(view):
    for host in "localhost:1234", "LOCALHOST", "127.0.0.1:8", "[::1]:8400":
        assert view.request(view.root + "layout", headers={"Host": host}).status == 200
    for host in "", "site.example", "localhost.example", "127.0.0.1.example:80", "localhost:80@site.example":
        assert view.request(view.root + "layout", headers={"Host": host}).status == 403


def test_it_serves_no_files_and_answers_only_get(view, trace):
    for path in trace, f"../{trace}", f"%2e%2e/{trace}", "layout/":
        assert view.request(view.root + path).status == 404
    for method in "POST", "PUT", "DELETE", "OPTIONS":
        response = view.request(view.root + "layout", method)
        assert (response.status, response.getheader("Allow")) == (405, "GET")


def test_requests_are_bounded(view):
    assert view.request(view.root + "layout", headers={"Content-Length": str(1 << 40)}).status == 400
    assert view.request(view.root + "layout", headers={"Transfer-Encoding": ""}).status == 400
    try:
        assert view.request(view.root + "layout?" + "x" * 300_000).status == 414
    except ConnectionError:  # it may hang up before all is sent
        pass
    assert view.ask("window", start=0, until=10**7, pixels=100, tracks="0," * 1000 + "0") == \
        view.ask("window", start=0, until=10**7, pixels=100, tracks="0")


def test_headers_keep_the_address_and_the_data_from_other_sites(view):
    for path in view.root, view.root + "layout", "/":
        headers = view.request(path).headers
        assert headers["Referrer-Policy"] == "no-referrer" and headers["Cache-Control"] == "no-store"
        assert headers["X-Content-Type-Options"] == "nosniff"
        assert headers["Cross-Origin-Resource-Policy"] == "same-origin"
        assert "frame-ancestors 'none'" in headers["Content-Security-Policy"]
        assert "Access-Control-Allow-Origin" not in headers


def test_bad_parameters_are_named_and_extreme_ones_are_answered(view):
    assert b"until" in view.get("window", 400, start=0, pixels=1)
    assert b"from" in view.get("trace", 400, start="1e99", until=1)
    assert b"origins" in view.get("sum", 400, start=0, until=1, origins="0,-1")
    view.get("slice", 404, id=10**15)
    least, most = -2**63 + 1, 2**63 - 1
    for start, until in (least, most), (most, least), (most, most), (0, 0):
        view.ask("window", start=start, until=until, pixels=until, tracks="0,1,4000000000", counters="7")
        view.ask("sum", start=start, until=until)
        view.ask("stacks", metric=0, start=start, until=until, origins="0,4000000000")
        view.get("stacks", 404, metric=start or -1, start=0, until=1)
        view.ask("search", text=b"\xff\0", current=start, time=until, backwards=1)
        view.get("trace", start=start, until=until)


def test_answers_agree_with_the_report(sonde, trace, view):
    totals = sonde.column("slices", "total_ns", trace)
    window, seen = whole_window(view), dict.fromkeys(totals, 0)
    for row in window["rows"]:
        for name, duration in zip(row["names"], row["durations"]):
            seen[window["names"][name]] += duration
    assert seen == totals
    assert {row["name"]: row["total"] for row in view.ask("sum", start=0, until=10**7)["rows"]} == totals
    result = view.ask("search", text="GEMM", current=-1, time=1_000_000, backwards=0)
    assert (result["count"], result["found"]["start"]) == (3, 1_050_000)
    assert view.ask("slice", id=result["found"]["id"])["duration"] == 300_000


def test_a_window_is_exported_as_convert_would_and_the_profile_stays_whole(sonde, trace, view):
    before = whole_window(view)
    for start, until in (1_100_000, 2_100_000), (0, 4_000_000):
        sonde.run("convert", trace, "--from", f"{start}ns", "--until", f"{until}ns", "-o", "expected.pftrace")
        assert view.get("trace", start=start, until=until) == (sonde.folder / "expected.pftrace").read_bytes()
    assert whole_window(view) == before


def test_an_export_that_cannot_be_written_says_why(sonde, trace):
    with View(sonde, trace, env={**os.environ, "TMPDIR": str(sonde.folder / "absent")}) as view:
        assert b"set TMPDIR" in view.get("trace", 500, start=0, until=1)


def test_threads_give_the_same_answers_at_once_as_in_turn(sonde):
    with View(sonde, sonde.write("tangle.json", document(tangle(1, 1000)))) as view:
        questions = [lambda: whole_window(view, search="slice 1"), lambda: view.get("trace", start=5000, until=50000),
                     lambda: view.get(""), lambda: view.get("section", name="reports"),
                     lambda: view.get("sum", start=0, until=10**6)] * 2
        with ThreadPoolExecutor(8) as pool:
            assert list(pool.map(lambda ask: ask(), questions)) == [ask() for ask in questions]


def test_a_busy_port_is_an_error_and_is_free_again_afterwards(sonde, trace, view):
    stderr = sonde.run("view", "--no-open", "--port", view.port, trace, status=3).stderr
    assert f"cannot listen on port {view.port}" in stderr and "another --port" in stderr
    view.get("layout")
    with socket.create_connection(("127.0.0.1", view.port)):
        view.stop(signal.SIGTERM)
    with View(sonde, trace, "--port", view.port) as again:
        assert again.port == view.port


def test_mistakes_print_no_address(sonde, trace):
    sonde.run("view", "--port", 65536, trace, status=2)
    assert sonde.run("view", "--no-open", "absent.json", status=3).stdout == ""


@pytest.mark.parametrize("environment", [{}, {"BROWSER": "no-such-browser"}])
def test_without_a_browser_it_prints_the_ssh_line(sonde, trace, environment):
    with View(sonde, trace, opens=True, env={**NO_BROWSER, **environment}) as view:
        pass
    assert f"ssh -N -L {view.port}:127.0.0.1:{view.port} " in view.stderr
    assert ("BROWSER names no program" in view.stderr) == bool(environment)


@pytest.mark.parametrize("environment, first", [({"BROWSER": "no-such-browser:xdg-open --new %s"}, ["--new"]),
                                                ({"DISPLAY": ":99"}, [])])
def test_the_browser_gets_a_private_file_and_not_the_token(sonde, trace, environment, first):
    os.mkfifo(sonde.folder / "opened")
    sonde.write("bin/xdg-open", '#!/bin/sh\necho "$@" > opened\n').chmod(0o755)
    with View(sonde, trace, opens=True, env={**NO_BROWSER, **environment, "PATH": str(sonde.folder / "bin")}) as view:
        *flags, file = subprocess.check_output(["cat", "opened"], cwd=sonde.folder, text=True, timeout=60).split()
        assert flags == first and view.root.strip("/") not in file
        assert view.address in Path(file).read_text()
        assert stat.S_IMODE(Path(file).parent.stat().st_mode) == 0o700
    assert not Path(file).parent.exists() and "ssh" not in view.stderr


def test_sections_are_given_by_name(view):
    assert view.ask("section", name="timeline") == {"layout": view.ask("layout")}
    view.get("section", 404, name="other")
