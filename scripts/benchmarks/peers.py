"""The tools that Sonde is compared with. Each function gives a command, or None where the tool is missing."""
import functools
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Optional

from .measure import Command

QUERY = "select name, count(*), sum(dur) from slice group by name order by 3 desc limit 25;\n"
HTA = """
import sys, time
from hta.trace_analysis import TraceAnalysis
start = time.perf_counter()
TraceAnalysis(trace_dir=sys.argv[1]).get_temporal_breakdown(visualize=False)
print(time.perf_counter() - start)
"""
JAX = """
import collections, sys, time
from jax.profiler import ProfileData
start = time.perf_counter()
totals = collections.defaultdict(float)
for plane in ProfileData.from_file(sys.argv[1]).planes:
    for line in plane.lines:
        for event in line.events:
            totals[event.name] += event.duration_ns
print(time.perf_counter() - start)
"""


@dataclass(frozen=True)
class Tools:
    jax_python: str
    hta_python: str
    scratch: Path


@dataclass(frozen=True)
class Peer:
    name: str
    command: Callable[[Tools, Path], Optional[Command]]
    # Its time on the generated input, in runs of gzip -1 on the generated xspace input.
    baseline: Optional[float] = None


def succeeds(*words: str) -> bool:
    return bool(shutil.which(words[0])) and not subprocess.run(words, capture_output=True).returncode


@functools.cache
def offline() -> tuple[str, ...]:
    """The words that run a command with no network. JAX would otherwise look for cloud accelerators."""
    for words in ("unshare", "-n"), ("unshare", "-rn"):
        if succeeds(*words, "true"):
            return words
    raise SystemExit("bench: peers written in Python run with no network, and `unshare -rn` is not allowed here")


def in_python(python: str, module: str, program: str, path: Path) -> Optional[Command]:
    if not succeeds(python, "-c", f"import importlib.util as u; exit(not u.find_spec('{module}'))"):
        return None
    return Command([*offline(), "env", "JAX_PLATFORMS=cpu", python, "-c", program, str(path)], times_itself=True)


def trace_processor(tools: Tools, path: Path) -> Optional[Command]:
    query = tools.scratch / "query.sql"
    query.write_text(QUERY)
    return installed("trace_processor_shell", "-q", str(query), str(path))


def hta(tools: Tools, path: Path) -> Optional[Command]:
    folder = Path(tempfile.mkdtemp(dir=tools.scratch))  # it reads every trace in a folder
    (folder / "trace.json").symlink_to(path.resolve())
    return in_python(tools.hta_python, "hta", HTA, folder)


def installed(*words: str) -> Optional[Command]:
    return Command(words) if shutil.which(words[0]) else None


# Where gzip -1 takes 3.2 s / 3.5, Perfetto v58 takes 3.2 s and Holistic Trace Analysis 70 s.
PERFETTO = Peer("Perfetto's trace processor", trace_processor, baseline=3.5)
HOLISTIC = Peer("Holistic Trace Analysis", hta, baseline=3.5 * 70 / 3.2)
PROFILE_DATA = Peer("`jax.profiler.ProfileData`", lambda tools, path: in_python(tools.jax_python, "jax", JAX, path))
SWIM_LANE = Peer("`draw_swim_lane.py`", lambda tools, path: None, baseline=23)
MEMSTAT = Peer("`rocsparse-memstat.py`", lambda tools, path: None, baseline=3.7)
PERF_REPORT = Peer("`perf report --stdio --no-children -g none`", lambda _, path: installed(
    "perf", "report", "--stdio", "--no-children", "-g", "none", "-i", str(path)))
PERF_SCRIPT = Peer("`perf script --no-inline`",
                   lambda _, path: installed("perf", "script", "--no-inline", "-i", str(path)))
