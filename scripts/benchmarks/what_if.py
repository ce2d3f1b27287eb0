"""Predictions against real runs of PyTorch on the CPU, recorded before and after a fault is removed."""
import json
import os
import statistics
import subprocess
import tempfile
from pathlib import Path

from .measure import print_heading, print_row, verdict

GOAL = 0.1
JOB = Path(__file__).with_name("torch_job.py")
# glibc's thresholds otherwise follow the largest block freed, so a fault's tensors would speed up all the rest.
SETTINGS = {"GLOO_SOCKET_IFNAME": "lo", "MALLOC_MMAP_THRESHOLD_": str(2**25), "MALLOC_TRIM_THRESHOLD_": str(2**30)}
# The fault, what else the job is given, and the change that stands for its removal.
CASES: list[tuple[str, list[str], list[str]]] = [
    ("slow-loader", [], ["--no-data-loading"]),
    ("slow-operator", [], ["--faster", "aten::sort=1e6", "--faster", "aten::repeat=1e6"]),
    ("slow-loader", ["distributed"], ["--no-data-loading"]),
    ("late-rank", ["distributed"], ["--faster", "logging=1e6"]),
    ("late-rank", ["distributed"], ["--no-stragglers"])]


def record(python: str, words: list[str], scratch: Path) -> str:
    """With no network but loopback."""
    folder = tempfile.mkdtemp(dir=scratch)
    ranks = range(2 if "distributed" in words else 1)
    script = "ip link set lo up; " + "".join(f'RANK={rank} "$@" & ' for rank in ranks) + "wait"
    subprocess.run(["unshare", "-rn", "sh", "-c", script, "sh", python, JOB, folder, *words], check=True,
                   env=os.environ | SETTINGS, capture_output=True)
    return folder


def replay(sonde: str, flags: list[str], folder: str) -> dict[str, int]:
    output = subprocess.run([sonde, "what-if", "--format", "json", *flags, folder], check=True, capture_output=True)
    row: dict[str, int] = json.loads(output.stdout)["reports"]["what-if"][0]
    return row


def print_errors(sonde: str, python: str, runs: int, scratch: Path) -> None:
    print_heading("Fault", "Change", "Before", "Predicted", "After", "Error", f"Goal of {GOAL:.0%}")
    for fault, others, flags in CASES:
        rounds = [(replay(sonde, flags, record(python, [fault, *others], scratch)),
                   replay(sonde, ["--host-faster", "1"], record(python, others, scratch))) for _ in range(runs)]
        before, predicted, after = (statistics.median(pair[side][key] for pair in rounds) / 1e6
                                    for side, key in [(0, "measured_ns"), (0, "predicted_ns"), (1, "measured_ns")])
        error = statistics.median(faulty["predicted_ns"] / mended["measured_ns"] - 1 for faulty, mended in rounds)
        print_row(", ".join([fault, *others]), f"`{' '.join(flags)}`",
                  *(f"{time:.1f} ms" for time in (before, predicted, after)),
                  f"{error:+.1%}", verdict(abs(error) <= GOAL))
