"""Shared by all tests of whole commands. $SONDE names the program under test."""
import itertools
import os
import signal
import sys
from collections import defaultdict
from pathlib import Path

import pytest

sys.path.insert(0, str(Path(__file__).parent))

from support.cli import Sonde  # noqa: E402
from support.machine import require_perf, turn_to_record  # noqa: E402
from support.sshd import Network, Sshd  # noqa: E402

# Their cases wait for devices, or start Sonde many times on much the same path through its code.
SLOW_FILES = {f"test_{name}" for name in (
    "adb_transport android capture_nx chromeos doctor help journal_values killed_outputs known_files "
    "memstat_record nx_record odd_files perf_builds pjrt_record properties record record_neighbours "
    "record_transparency restore shapes ssh terminal transports").split()}
# What only `scripts/test --all` installs, or what needs root. Single tests of other files carry the mark themselves.
SYSTEM_PLACES = {"record", "device", "test_capture_nx.py", "test_commands.py", "test_perf_live.py"}
SYSTEM_FIXTURES = {"real_perf", "network", "whole_machine"}


@pytest.fixture
def sonde(tmp_path):
    """Runs sonde in an empty folder of its own, which is also tmp_path."""
    return Sonde(tmp_path)


@pytest.fixture(scope="session")
def real_perf():
    require_perf()


@pytest.fixture
def whole_machine():
    with turn_to_record(whole_machine=True):
        yield


@pytest.fixture
def network():
    with Network() as opened:
        yield opened


@pytest.fixture
def device(network, tmp_path):
    with Sshd(network, tmp_path / "dut") as booted:
        yield booted


def pytest_configure(config):
    # A shell's background job ignores SIGINT, and every program under test would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    config.addinivalue_line("markers", "slow: is in one of the slow files, or like them")
    config.addinivalue_line("markers", "system: needs perf, ssh, adb, a cross compiler or the like")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """With $SONDE_CASE_STRIDE, each file keeps only one in that many of its slow cases."""
    stride, turns = int(os.environ.get("SONDE_CASE_STRIDE", 1)), defaultdict(itertools.count)
    for item in items:
        if item.path.stem in SLOW_FILES:
            item.add_marker("slow")
        if SYSTEM_PLACES & set(item.path.parts[-2:]) or SYSTEM_FIXTURES & set(item.fixturenames):
            item.add_marker("system")
    items[:] = [item for item in items if not item.get_closest_marker("slow") or next(turns[item.path]) % stride == 0]


def pytest_sessionfinish(session):
    skipped = session.config.pluginmanager.get_plugin("terminalreporter").stats.get("skipped")
    if skipped and os.environ.get("CI"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


@pytest.fixture(autouse=True)
def own_ledger(tmp_path_factory, monkeypatch):
    """Recordings note themselves in the user's state folder, which tests must leave alone."""
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))
