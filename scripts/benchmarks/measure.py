"""Timing commands, and printing Markdown tables."""
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Optional


@dataclass(frozen=True)
class Command:
    words: Sequence[str]
    times_itself: bool = False  # its last line of output is the seconds that count
    writes: Optional[Path] = None  # removed before each run, since replacing a large file takes time of its own


@dataclass(frozen=True)
class Cost:
    seconds: float
    mib: float
    cpu_seconds: float = 0

    def __str__(self) -> str:
        return f"{self.seconds:.3f} s, {self.mib:.0f} MiB"


def run(command: Command, prefix: Sequence[str] = ()) -> float:
    output = subprocess.PIPE if command.times_itself else subprocess.DEVNULL
    if command.writes:
        command.writes.unlink(missing_ok=True)
    start = time.perf_counter()
    result = subprocess.run([*prefix, *command.words], stdin=subprocess.DEVNULL, stdout=output, stderr=subprocess.PIPE)
    seconds = time.perf_counter() - start
    if result.returncode:
        sys.exit(f"bench: {shlex.join(command.words)} failed with status {result.returncode}:\n"
                 + result.stderr.decode(errors="replace"))
    return float(result.stdout.split()[-1]) if command.times_itself else seconds


def measure(command: Command) -> Cost:
    # A child's peak includes its parent's size at the fork, so the parent is GNU time and not Python.
    with tempfile.NamedTemporaryFile("r") as usage:
        seconds = run(command, ["time", "-f", "%M %U %S", "-o", usage.name])
        kib, user, system = map(float, usage.read().split())
        return Cost(seconds, kib / 1024, user + system)


def medians(commands: Sequence[Command], runs: int) -> list[Cost]:
    """The commands take turns, after one run each that warms the cache."""
    rounds = [[measure(command) for command in commands] for _ in range(runs + 1)][1:]
    return [Cost(statistics.median(cost.seconds for cost in costs), statistics.median(cost.mib for cost in costs))
            for costs in zip(*rounds)]


def timed_rounds(commands: Sequence[Command], runs: int) -> list[list[float]]:
    """Seconds by round and command, for commands so short that starting GNU time would show."""
    return [[run(command) for command in commands] for _ in range(runs + 1)][1:]


def median_seconds(commands: Sequence[Command], runs: int) -> list[float]:
    return [statistics.median(seconds) for seconds in zip(*timed_rounds(commands, runs))]


def print_row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def print_heading(*cells: str) -> None:
    print_row(*cells)
    print_row(*["---"] * len(cells))


def verdict(met: bool) -> str:
    return "met" if met else "missed"
