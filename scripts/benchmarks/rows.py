"""The main table: Sonde beside its peers, and beside itself on inputs ten times the size."""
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
    goal: float  # times faster than the peer
    goal_mib: Optional[float] = None  # for the generated input at scale 1; it grows with larger inputs
    goal_share: Optional[float] = None  # of the input's size, in memory
    files: tuple[str, ...] = ()  # of an input that is a folder, to give in its place
    writes_file: bool = False  # which -o names

    def __str__(self) -> str:
        return f"{self.kind}{'' if self.peer else ' gzipped'}, `{self.work}`"

    def path(self, inputs: Inputs) -> Path:
        if self.files:
            return inputs.linked(self.kind)
        return inputs.plain(self.kind) if self.peer else inputs.gzipped(self.kind)

    def command(self, sonde: str, inputs: Inputs, path: Path) -> Command:
        output = ["-o", str(inputs.scratch / "output")] if self.writes_file else []
        return Command([sonde, *self.work.split(), *output, *(str(path / name) for name in self.files or ["."])])


ROWS = [
    Row("kineto", "report -r slices", peers.PERFETTO, goal=15, goal_share=0.2),
    Row("kineto", "report", peers.HOLISTIC, goal=200),
    Row("kineto", "convert --format perfetto -o -", peers.PERFETTO, goal=4, goal_share=1),
    Row("kineto", "report -r slices", None, goal=0.5),
    Row("xspace", "report -r slices", peers.PROFILE_DATA, goal=10, goal_mib=100),
    Row("perf", "report -r hot", peers.PERF_REPORT, goal=3, goal_mib=60),
    Row("perf", "convert --format folded -o -", peers.PERF_SCRIPT, goal=30),
    Row("pypto", "compat draw-swim-lane --label_type=1 --time_convert_denominator=1800", peers.SWIM_LANE, goal=50,
        goal_mib=100, files=("tilefwk_L1_prof_data.json", "dyn_topo.txt", "program.json")),
    Row("pypto", "report", peers.SWIM_LANE, goal=150),
    Row("memstat", "compat rocsparse-memstat", peers.MEMSTAT, goal=15, goal_mib=50, writes_file=True),
]
USUAL_MIB = {"xspace": 76, "perf": 100, "pypto": 22, "memstat": 117}  # the generated inputs at scale 1, rounded up


def memory_goal(row: Row, path: Path) -> Optional[float]:
    mib = sum((path / name).stat().st_size for name in row.files or ["."]) / 2**20
    if row.goal_mib:
        return row.goal_mib * max(1, mib / USUAL_MIB[row.kind])
    return row.goal_share and row.goal_share * mib


def choose_peer(row: Row, sonde: str, inputs: Inputs, tools: peers.Tools) -> tuple[str, Optional[Command], float]:
    """A name, a command, and for a stand-in the factor that turns its time into the peer's."""
    if not row.peer:
        return "Sonde on the plain file", row.command(sonde, inputs, inputs.plain(row.kind)), 0
    command = row.peer.command(tools, row.path(inputs))
    if command or not row.peer.baseline or row.kind in inputs.own:
        return row.peer.name, command, 0
    stand_in = Command(["gzip", "-1", "-c", str(inputs.generated("xspace", inputs.scale))])
    return f"{row.peer.name}, estimated as {row.peer.baseline:.3g} times `gzip -1`", stand_in, row.peer.baseline


def compare(row: Row, sonde: str, inputs: Inputs, tools: peers.Tools, runs: int) -> None:
    path = row.path(inputs)
    name, peer, factor = choose_peer(row, sonde, inputs, tools)
    cost, *others = medians([row.command(sonde, inputs, path), *([peer] if peer else [])], runs)
    mib = memory_goal(row, path)
    memory = f"; under {mib:.0f} MiB: {verdict(cost.mib < mib)}" if mib else ""
    if not others:
        return print_row(str(row), name, str(cost), "not installed", "", f"{row.goal:g}x{memory}")
    seconds = others[0].seconds * (factor or 1)
    ratio = seconds / cost.seconds
    print_row(str(row), name, str(cost), f"{seconds:.3f} s (estimate)" if factor else str(others[0]), f"{ratio:.2f}x",
              f"{row.goal:g}x: {verdict(ratio >= row.goal)}{memory}")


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
    for row in rows:
        small, large = medians([row.command(sonde, each, row.path(each)) for each in (inputs, larger)], runs)
        print_row(str(row), str(small), str(large), *growth(small, large))
