"""Shared by all tests of whole commands. $SONDE names the program under test."""
import os
import sys
from pathlib import Path

import pytest

sys.path.insert(0, str(Path(__file__).parent))

from support.cli import Sonde  # noqa: E402
from support.machine import require_perf  # noqa: E402
from support.sshd import Network, Sshd  # noqa: E402

PHONE_TESTS = {"test_android.py", "test_capture_nx.py", "test_nx_record.py"}


@pytest.fixture
def sonde(tmp_path):
    """Runs sonde in an empty folder of its own, which is also tmp_path."""
    return Sonde(tmp_path)


@pytest.fixture(scope="session")
def real_perf():
    require_perf()


@pytest.fixture
def network():
    with Network() as opened:
        yield opened


@pytest.fixture
def device(network, tmp_path):
    with Sshd(network, tmp_path / "dut") as booted:
        yield booted


def pytest_collection_modifyitems(items):
    """Booting a phone is slow, so a run that samples the faults takes one case of each such test too."""
    first = {}
    if int(os.environ.get("SONDE_FAULT_STRIDE", 1)) > 1:
        items[:] = [item for item in items
                    if item.path.name not in PHONE_TESTS or first.setdefault(item.function, item) is item]


def pytest_sessionfinish(session):
    skipped = session.config.pluginmanager.get_plugin("terminalreporter").stats.get("skipped")
    if skipped and os.environ.get("CI"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


@pytest.fixture(autouse=True)
def own_ledger(tmp_path_factory, monkeypatch):
    """Recordings note themselves in the user's state folder, which tests must leave alone."""
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))
