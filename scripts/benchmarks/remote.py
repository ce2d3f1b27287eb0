"""Recording over ssh, against the tests' sshd in a private network."""
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

from .inputs import ROOT
from .measure import print_heading, print_row, verdict

sys.path.insert(0, str(ROOT / "tests"))

from support.sshd import Network, Sshd  # type: ignore[import]  # noqa: E402


def seconds_to_start(sonde: str, device: Sshd, capture: Path) -> float:
    """The command is released once perf records, and the device shares this machine's clock."""
    start = time.time()
    result = subprocess.run([sonde, "record", "-q", "-o", capture, *device.options, "--", "date", "+%s.%N"],
                            stdin=subprocess.DEVNULL, capture_output=True, text=True,
                            env={**os.environ, "XDG_STATE_HOME": str(capture.parent / "state")})
    if result.returncode:
        sys.exit(f"bench: the recording failed:\n{result.stderr}")
    return float(result.stdout) - start


def print_start(sonde: str, runs: int, scratch: Path) -> None:
    with Network() as network, Sshd(network, scratch / "device") as device:
        times = [seconds_to_start(sonde, device, scratch / f"capture{run}") for run in range(runs + 1)]
        connections = device.connections() / len(times)
    seconds = statistics.median(times[1:])
    print_heading("Over loopback ssh", "Measured", "Target", "Verdict")
    print_row("Until the recording runs", f"{seconds:.3f} s", "1 s", verdict(seconds <= 1))
    print_row("Connections for a recording", f"{connections:g}", "1", verdict(connections == 1))
