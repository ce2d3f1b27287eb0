"""Live perf recordings, made once for all the peers."""
import subprocess
from pathlib import Path

import pytest
from support.machine import turn_to_record

RECORDINGS = {
    "frame-pointers": "-e cpu-clock -F 2000 -g",
    "dwarf": "-e cpu-clock -F 500 --call-graph dwarf -k monotonic",
    "no-stacks": "-e cpu-clock -F 2000",
    "two-events": "-e cpu-clock/freq=2000/ -e page-faults/period=2/ -g",
}


@pytest.fixture(scope="session")
def workload(tmp_path_factory):
    program = tmp_path_factory.mktemp("workload") / "workload"
    subprocess.run(["g++", "-O0", "-g", "-pthread", Path(__file__).with_name("workload.cc"), "-o", program], check=True)
    return program


@pytest.fixture(scope="session", params=RECORDINGS)
def recording(request, workload):
    data = workload.with_name(f"{request.param}.data")
    with turn_to_record():
        subprocess.run(["perf", "record", "-q", "-N", *RECORDINGS[request.param].split(), "-o", data, "--", workload],
                       check=True, timeout=120)
    return data
