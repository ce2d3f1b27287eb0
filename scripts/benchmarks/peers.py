"""The tools that Sonde is compared with. Each function gives a command, or None where the tool is missing."""
import functools
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Optional

from .inputs import MAKE_INPUT
from .measure import Command

PYPTO_FILES = "tilefwk_L1_prof_data.json", "dyn_topo.txt", "program.json"
SWIM_LANE_FLAGS = "--label_type=1 --time_convert_denominator=1800"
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
    python: str  # for the peers other than JAX
    scripts: Optional[Path]  # a folder that holds the vendors' own
    scratch: Path


@dataclass(frozen=True)
class Peer:
    name: str
    command: Callable[[Tools, Path], Optional[Command]]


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
    return in_python(tools.python, "hta", HTA, folder)


def installed(*words: str) -> Optional[Command]:
    return Command(words) if shutil.which(words[0]) else None


def simdjson(tools: Tools, path: Path) -> Optional[Command]:
    source, program = MAKE_INPUT.with_name("simdjson_sum.cc"), tools.scratch / "simdjson_sum"
    is_built = program.exists() or succeeds("g++", "-O2", "-march=native", str(source), "-lsimdjson", "-o",
                                            str(program))
    return Command([str(program), str(path)]) if is_built else None


def vendor_script(tools: Tools, name: str, *words: str) -> Optional[Command]:
    script = tools.scripts and next(tools.scripts.rglob(name), None)
    return Command([*offline(), tools.python, str(script), *words]) if script else None


def swim_lane(tools: Tools, path: Path) -> Optional[Command]:
    return vendor_script(tools, "draw_swim_lane.py", *(str(path / name) for name in PYPTO_FILES),
                         *SWIM_LANE_FLAGS.split())


SIMDJSON = Peer("simdjson", simdjson)
GZIP = Peer("`gzip -1`, as a baseline", lambda _, path: installed("gzip", "-1", "-c", str(path)))
PERFETTO = Peer("Perfetto's trace processor", trace_processor)
HOLISTIC = Peer("Holistic Trace Analysis", hta)
PROFILE_DATA = Peer("`jax.profiler.ProfileData`", lambda tools, path: in_python(tools.jax_python, "jax", JAX, path))
SWIM_LANE = Peer("`draw_swim_lane.py`", swim_lane)
MEMSTAT = Peer("`rocsparse-memstat.py`", lambda tools, path: vendor_script(
    tools, "rocsparse-memstat.py", "-o", str(tools.scratch / "theirs.csv"), str(path)))
PERF_REPORT = Peer("`perf report --stdio --no-children -g none`", lambda _, path: installed(
    "perf", "report", "--stdio", "--no-children", "-g", "none", "-i", str(path)))
PERF_SCRIPT = Peer("`perf script --no-inline`",
                   lambda _, path: installed("perf", "script", "--no-inline", "-i", str(path)))
