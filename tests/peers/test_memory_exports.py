"""Perfetto's importer and Go's pprof find the memory that Sonde exported."""
import re

import pytest

from support import perfetto
from support.memstat import Report
from support.peers import location, run_offline


@pytest.fixture
def report(sonde):
    report = Report()
    block = report.malloc(700, "a.cpp 1")
    report.malloc(8, "b.cpp 2", "host")
    report.malloc(50, "b.cpp 2")
    report.free(block)
    report.free(report.malloc(20, "a.cpp 1"))
    return sonde.write("report.json", report.text())


@pytest.mark.parametrize("output", ["out.pftrace", "out.json"])
def test_each_pool_is_a_counter_track(sonde, report, output):
    sonde.run("convert", report, "-o", output)
    assert perfetto.import_errors(sonde.folder / output) == []
    rows = perfetto.query(sonde.folder / output,
                          "SELECT name, value FROM counter JOIN counter_track t ON t.id = track_id ORDER BY ts")
    assert [row["value"] for row in rows if "device" in row["name"]] == [700, 750, 50, 70, 50]
    assert [row["value"] for row in rows if "host" in row["name"]] == [8]


@pytest.mark.parametrize("metric, expected", [("peak-bytes", {"a.cpp 1": "700", "b.cpp 2": "58"}),
                                              ("allocated-bytes", {"a.cpp 1": "720", "b.cpp 2": "58"}),
                                              ("leaked-bytes", {"b.cpp 2": "58"})])
def test_pprof_has_bytes_by_site(sonde, report, metric, expected):
    sonde.run("convert", report, "-o", "out.pprof")
    output = run_offline(location("PPROF"), "-top", "-symbolize=none", f"-sample_index={metric}",
                         sonde.folder / "out.pprof")
    assert {site: size for size, site in re.findall(r"^ *(\d+)B .*% +(\S+ \d)$", output, re.MULTILINE)} == expected
