"""How soon a profile's slices are in pandas."""
import os
from pathlib import Path

from .inputs import ROOT
from .measure import Command, medians, print_heading, print_row, verdict

GOAL_SECONDS = 1.5
SCRIPT = """import sys, time, pandas, pyarrow, sonde
start = time.perf_counter()
sonde.open(sys.argv[1]).table("slice").to_pandas()
print(time.perf_counter() - start)
"""


def print_notebook(sonde: str, python: str, path: Path, runs: int) -> None:
    words = ["env", f"PYTHONPATH={ROOT / 'python'}", f"SONDE={os.path.abspath(sonde)}", python, "-c", SCRIPT, str(path)]
    cost, = medians([Command(words, times_itself=True)], runs)
    print_heading("Work", "Cost", f"Goal of {GOAL_SECONDS} s")
    print_row("`sonde.open(...).table(\"slice\").to_pandas()`", str(cost), verdict(cost.seconds <= GOAL_SECONDS))
