"""Sonde and Perfetto's importer agree on a trace that Chromium records."""
import subprocess

from support import perfetto

TASKS = "ThreadControllerImpl::RunTask"


def test_chromium(sonde):
    trace = sonde.folder / "chrome.pftrace"
    subprocess.run(["unshare", "-rn", "chromium", "--headless", "--no-sandbox", "--disable-gpu",
                    f"--user-data-dir={sonde.folder / 'profile'}", "--trace-startup=toplevel",
                    "--trace-startup-format=proto", f"--trace-startup-file={trace}", "--dump-dom", "data:text/html,x"],
                   check=True, capture_output=True, timeout=120)
    (expected,) = perfetto.query(trace, f"""
        SELECT count(*) AS count, sum(dur < 0) AS open, sum(max(dur, 0)) AS total FROM slice WHERE name = '{TASKS}'""")
    assert sonde.column("slices", "count", trace)[TASKS] == expected["count"] > 0
    # Sonde counts a slice that never ended up to the end of the trace.
    extra = sonde.column("slices", "total_ns", trace)[TASKS] - expected["total"]
    assert 0 <= extra <= expected["open"] * sonde.rows("info", trace)[0]["span_ns"]
