"""The main table: Sonde beside its peers, and beside itself on inputs ten times the size."""
import shlex
from dataclasses import dataclass
from pathlib import Path
from typing import Optional

from . import peers
from .inputs import Inputs
from .measure import Command, Cost, medians, print_heading, print_row, verdict

GROWTH_GOAL = 11


@dataclass(frozen=True)
class Row:
    kind: str  # of input
    work: str  # sonde's arguments; the input follows them
    peer: Optional[peers.Peer]  # None compares the gzipped input with the plain one
    goal: float = 0  # times faster than the peer
    goal_mib: int = 0  # for the generated input at scale 1
    files: tuple[str, ...] = ()  # of an input that is a folder, to give in its place
    writes_file: bool = False  # which -o names

    def __str__(self) -> str:
        return f"{self.kind}{'' if self.peer else ' gzipped'}, `{self.work}`"

    def path(self, inputs: Inputs) -> Path:
        if self.files:
            return inputs.linked(self.kind)
        return inputs.plain(self.kind) if self.peer else inputs.gzipped(self.kind)

    def command(self, sonde: str, inputs: Inputs, path: Path) -> Command:
        output = inputs.scratch / "output" if self.writes_file else None
        return Command([sonde, *shlex.split(self.work), *(["-o", str(output)] if output else []),
                        *(str(path / name) for name in self.files or ["."])], writes=output)


SUM_BY_NAME = "select name, count(*), sum(duration_ns) from slice group by 1"
ROWS = [
    Row("kineto", "report -r slices", peers.SIMDJSON, goal=6, goal_mib=40),
    Row("kineto", "report", peers.SIMDJSON, goal=2.5, goal_mib=100),
    Row("kineto", "convert --format perfetto -o -", peers.SIMDJSON, goal=1.8),
    Row("kineto", f"query '{SUM_BY_NAME}'", peers.SIMDJSON, goal=1.2),
    Row("kineto", "convert --format sqlite", peers.SIMDJSON, goal=0.2, writes_file=True),
    Row("kineto", "convert --step 303 --format perfetto -o -", peers.SIMDJSON, goal_mib=64),
    Row("kineto", "report -r slices", peers.PERFETTO),
    Row("kineto", "report", peers.HOLISTIC),
    Row("kineto", "report -r slices", None),
    Row("xspace", "report -r slices", peers.GZIP, goal=10),
    Row("xspace", "report -r slices", peers.PROFILE_DATA),
    Row("perf", "report -r hot", peers.PERF_REPORT, goal=4),
    Row("perf", "convert --format folded -o -", peers.PERF_SCRIPT, goal=40),
    Row("dwarf", "convert --format folded -o -", peers.PERF_SCRIPT, goal=7),
    Row("pypto", f"compat draw-swim-lane {peers.SWIM_LANE_FLAGS}", peers.SWIM_LANE, goal=60, files=peers.PYPTO_FILES),
    Row("memstat", "compat rocsparse-memstat", peers.MEMSTAT, writes_file=True),
]


def compare(row: Row, sonde: str, inputs: Inputs, tools: peers.Tools, runs: int) -> None:
    path = row.path(inputs)
    peer = row.peer.command(tools, path) if row.peer else row.command(sonde, inputs, inputs.plain(row.kind))
    if not peer:
        return
    own, other = medians([row.command(sonde, inputs, path), peer], runs)
    ratio = other.seconds / own.seconds
    goals = [f"{row.goal:g}x: {verdict(ratio >= row.goal)}"] if row.goal else []
    if row.goal_mib and row.kind not in inputs.own and inputs.scale == 1:
        goals.append(f"{row.goal_mib} MiB: {verdict(own.mib <= row.goal_mib)}")
    print_row(str(row), row.peer.name if row.peer else "Sonde on the plain file", str(own), str(other), f"{ratio:.2f}x",
              "; ".join(goals))


def print_peers(rows: list[Row], sonde: str, inputs: Inputs, tools: peers.Tools, runs: int) -> None:
    print_heading("Work", "Peer", "Sonde's cost", "Peer's cost", "Faster by", "Goal")
    for row in rows:
        if inputs.has(row.kind):
            compare(row, sonde, inputs, tools, runs)


def growth(small: Cost, large: Cost) -> list[str]:
    time, memory = large.seconds / small.seconds, large.mib / small.mib
    return [f"{time:.1f}x", f"{memory:.1f}x", f"{GROWTH_GOAL}x: {verdict(max(time, memory) <= GROWTH_GOAL)}"]


def print_scale(rows: list[Row], sonde: str, inputs: Inputs, runs: int) -> None:
    larger = Inputs({}, inputs.folder, inputs.scale * 10, inputs.scratch / "larger")
    larger.scratch.mkdir()
    print_heading("Work", f"Scale {inputs.scale:g}", f"Scale {larger.scale:g}", "Time", "Memory", "Goal")
    for row in {str(row): row for row in rows}.values():
        small, large = medians([row.command(sonde, each, row.path(each)) for each in (inputs, larger)], runs)
        print_row(str(row), str(small), str(large), *growth(small, large))
