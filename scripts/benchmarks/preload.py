"""What preloading the probe costs a program that loads no plugin."""
import statistics
import sys
from pathlib import Path

from .measure import Command, print_heading, print_row, timed_rounds, verdict

GOAL_SECONDS = 0.005
PROGRAMS = {"true": ["true"], "Python with ctypes and ssl": [sys.executable, "-c", "import ctypes, ssl"]}


def print_preload(sonde: str, runs: int, scratch: Path) -> None:
    settings = [f"LD_PRELOAD={Path(sonde).resolve().with_name('libsonde-probe.so.1')}", f"SONDE_PJRT_FOLDER={scratch}"]
    print_heading("Program", "Alone", "Added", f"Goal of {GOAL_SECONDS * 1000:g} ms")
    for name, words in PROGRAMS.items():
        rounds = timed_rounds([Command(["env", *words]), Command(["env", *settings, *words])], 20 * runs)
        if not (scratch / "present").exists():
            sys.exit("bench: the probe was not loaded; run scripts/build")
        alone = statistics.median(plain for plain, _ in rounds)
        # By pairs, since a machine's speed drifts by far more than the probe adds.
        added = statistics.median(preloaded - plain for plain, preloaded in rounds)
        print_row(name, f"{alone * 1000:.2f} ms", f"{added * 1000:.2f} ms", verdict(added < GOAL_SECONDS))
