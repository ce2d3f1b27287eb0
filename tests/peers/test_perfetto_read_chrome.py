"""Sonde and Perfetto's importer agree on a trace that Chromium records."""
import subprocess
from collections import Counter

from support import perfetto
from support.sql_totals import query

TASKS = "ThreadControllerImpl::RunTask"
CATEGORIES = "toplevel,toplevel.flow,graphics.pipeline"  # the last gives flows on the ends of slices


def test_chromium(sonde):
    trace = sonde.folder / "chrome.pftrace"
    subprocess.run(["unshare", "-rn", "chromium", "--headless", "--no-sandbox", "--disable-gpu",
                    f"--user-data-dir={sonde.folder / 'profile'}", f"--trace-startup={CATEGORIES}",
                    "--trace-startup-format=proto", f"--trace-startup-file={trace}", "--dump-dom", "data:text/html,x"],
                   check=True, capture_output=True, timeout=120)
    # Sonde keeps one flow for each pair of different slices.
    (expected,) = perfetto.query(trace, f"""
        SELECT count(*) AS count, sum(dur < 0) AS open, sum(max(dur, 0)) AS total,
          (SELECT group_concat(printf('%s>%s %d', a.name, b.name, b.ts - a.ts), char(10))
           FROM (SELECT DISTINCT slice_out, slice_in FROM flow WHERE slice_out != slice_in)
           JOIN slice a ON a.id = slice_out JOIN slice b ON b.id = slice_in) AS flows
        FROM slice WHERE name = '{TASKS}'""")
    assert sonde.column("slices", "count", trace)[TASKS] == expected["count"] > 0
    # Sonde counts a slice that never ended up to the end of the trace.
    extra = sonde.column("slices", "total_ns", trace)[TASKS] - expected["total"]
    assert 0 <= extra <= expected["open"] * sonde.rows("info", trace)[0]["span_ns"]
    flows = query(sonde, """SELECT printf('%s>%s %d', a.name, b.name, b.start_ns - a.start_ns)
                            FROM flow JOIN slice a ON a.id = from_id JOIN slice b ON b.id = to_id""", trace)
    assert Counter(flow for flow, in flows) == Counter(expected["flows"].split("\n"))
