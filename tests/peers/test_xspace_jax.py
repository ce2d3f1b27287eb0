"""A real JAX profile, larger than JAX's own converter keeps, judged by JAX's reader."""
import collections
import json
import shutil
from pathlib import Path

import pytest

from support import perfetto
from support.peers import location, run_offline

Profile = collections.namedtuple("Profile", "folder file counts")


@pytest.fixture(scope="module")
def profile(tmp_path_factory):
    folder = tmp_path_factory.mktemp("logs")
    counts = json.loads(run_offline(location("JAX_PYTHON"), Path(__file__).with_name("jax_workload.py"), folder))
    assert sum(counts.values()) > 1_500_000
    return Profile(folder, next(folder.rglob("*.xplane.pb")), counts)


def test_every_event_is_reported(sonde, profile):
    assert sonde.column("slices", "count", "--strict", profile.file) == profile.counts
    assert [row["step"] for row in sonde.rows("steps", profile.file)] == list(range(20))


def test_every_event_reaches_perfetto(sonde, profile):
    sonde.run("convert", "-o", "out.pftrace", profile.file)
    rows = perfetto.query(sonde.folder / "out.pftrace", "SELECT name, count(*) AS events FROM slice GROUP BY name")
    assert {row["name"]: row["events"] for row in rows} == profile.counts


def test_every_event_reaches_json(sonde, profile):
    sonde.run("convert", "-o", "out.json", profile.file)
    with open(sonde.folder / "out.json") as file:
        # Keeping only the names saves a gigabyte.
        trace = json.load(file, object_hook=lambda item: item["name"] if item.get("ph") in ("X", "i", "b") else
                          None if "ph" in item else item)
    assert collections.Counter(filter(None, trace["traceEvents"])) == profile.counts


def test_the_log_folder_is_one_input_for_each_host(sonde, profile):
    logs = shutil.copytree(profile.folder, sonde.folder / "logs")
    assert list(logs.rglob("*.trace.json.gz"))
    shutil.copy(profile.file, next(logs.rglob("*.xplane.pb")).with_name("second-host.xplane.pb"))
    inputs = [(row["format"], row["slices"]) for row in sonde.rows("info", logs)]
    assert inputs == [("xspace", sum(profile.counts.values()))] * 2
