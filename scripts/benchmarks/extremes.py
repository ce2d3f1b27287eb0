"""Adversarial shapes, small files, and the parse rate of real files."""
import fnmatch
import gzip
import re
from pathlib import Path

from .inputs import is_gzipped
from .measure import Command, Cost, measure, median_seconds, print_heading, print_row, verdict
from .shapes import SHAPES, Shape

WORKS = [
    "report",
    "report -r info,notes,slices,work,tracks,devices,gaps,steps,events,hot,critical-path,rounds --format csv",
    "report -r work --by scope",
    "report -r gaps --by host-slice --name k",
    "report --from 100us --track * --name * --min-duration 1ns",
    "report -r roofline,modules,collectives",
    *(f"convert --format {name} -o -" for name in ("perfetto", "json", "pprof", "folded", "flamegraph", "html")),
]
SHAPE_STEP = 4  # linear work then grows 4 times, and quadratic work 16 times
SHAPE_GOAL = 8
TOO_SHORT = 0.1  # seconds of CPU time, which GNU time counts in hundredths
LATENCY_GOAL = 0.010
LARGE = 100_000_000  # bytes
STRING_OR_SPACE = re.compile(rb'("(?:[^"\\]|\\.)*")|\s+', re.DOTALL)


def works_for(shape: Shape) -> list[str]:
    quadratic = {"folded", "pprof"} if shape.deep else {"pprof"} if shape.wide else set()
    return [work for work in WORKS if quadratic.isdisjoint(work.split())]


def growth(small: Cost, large: Cost) -> float:
    return large.cpu_seconds / max(small.cpu_seconds, TOO_SHORT / SHAPE_STEP)


def print_shapes(pattern: str, sonde: str, scale: float, scratch: Path) -> None:
    print_heading("Shape", "Size", "Summary", "Slowest work", "Its cost", "Steepest work",
                  f"Its CPU time against 1/{SHAPE_STEP} of the size")
    paths = [scratch / "small", scratch / "large"]
    for name in fnmatch.filter(SHAPES, pattern):
        shape = SHAPES[name]
        size = max(round(shape.size * scale), 100)
        for path, count in zip(paths, (size // SHAPE_STEP, size)):
            path.write_bytes(shape.make(count))
        costs = {work: [measure(Command([sonde, *work.split(), str(path)])) for path in paths]
                 for work in works_for(shape)}
        slowest = max(costs, key=lambda work: costs[work][1].seconds)
        steepest = max(costs, key=lambda work: growth(*costs[work]))
        ratio = growth(*costs[steepest])
        print_row(name, f"{size:,}", str(costs["report"][1]), f"`{slowest}`", str(costs[slowest][1]), f"`{steepest}`",
                  f"{ratio:.1f}x; under {SHAPE_GOAL}x: {verdict(ratio < SHAPE_GOAL)}")


def small_files(scratch: Path) -> list[Path]:
    for name in ("json-steps", "xspace-names", "perf-mappings"):
        (scratch / name).write_bytes(SHAPES[name].make(1000))
    return sorted(scratch.iterdir())


def print_latency(paths: list[Path], sonde: str, runs: int) -> None:
    print_heading("File", "Size", "Summary", "Goal")
    for path, seconds in zip(paths, median_seconds([Command([sonde, "report", str(path)]) for path in paths], runs)):
        print_row(f"{path.parent.name}/{path.name}", f"{path.stat().st_size / 1000:,.0f} kB", f"{seconds * 1e3:.1f} ms",
                  f"{LATENCY_GOAL * 1e3:g} ms: {verdict(seconds <= LATENCY_GOAL)}")


def print_rates(paths: list[Path], sonde: str, runs: int, scratch: Path) -> None:
    """Rates are net of start-up, which is the time for a trace of one event."""
    print_heading("File", "Size", "As it is", "Minified size", "Minified")
    files = [scratch / name for name in ("tiny", "plain", "minified")]
    files[0].write_bytes(SHAPES["json-names"].make(1))
    for path in paths:
        data = gzip.decompress(path.read_bytes()) if is_gzipped(path) else path.read_bytes()
        forms = [data, STRING_OR_SPACE.sub(rb"\1", data)] if re.match(rb'\s*(\[\s*)?{\s*"', data) else [data]
        for file, form in zip(files[1:], forms):
            file.write_bytes(form)
        commands = [Command([sonde, "report", "-r", "slices", str(file)]) for file in files[:len(forms) + 1]]
        start_up, *times = median_seconds(commands, runs if len(data) > LARGE else 5 * runs)
        cells = [cell for form, seconds in zip(forms, times)
                 for cell in (f"{len(form) / 1e6:.2f} MB", rate(len(form), seconds - start_up))]
        print_row(f"{path.parent.name}/{path.name}", *[*cells, "", ""][:4])


def rate(size: int, seconds: float) -> str:
    return f"{size / seconds / 1e6:,.0f} MB/s" if seconds > 0.0005 else "too small to time"
