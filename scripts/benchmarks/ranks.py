"""Whether one process needs more memory for a job of many ranks than for one of few."""
import sys
from pathlib import Path

from .inputs import ROOT
from .measure import Command, Cost, measure, print_heading, print_row, verdict

FEW, MANY = 8, 256
ALLOWED_GROWTH = 1.2
OPERATORS = 8000  # in a rank at scale 1, each with its launch and its kernel


def write_ranks(folder: Path, ranks: int, operators: int) -> None:
    """The steps and collectives of a made-up job, with many small operators in each step."""
    sys.path.insert(0, str(ROOT / "tests"))
    from support.jobs import job, rank_file  # type: ignore[import]
    from support.training_run import host, kernel, launched  # type: ignore[import]

    filling = []
    for index in range(operators):
        start = 1_000_000 + 10 * index
        filling += [host(f"aten::op{index % 100}", start, start + 8, "cpu_op"),
                    *launched(start + 1, kernel(f"kernel{index % 100}", start + 5, start + 6 + index % 7, stream=30))]
    folder.mkdir()
    for rank, events in enumerate(job(ranks, layers=24, jitter=40)):
        (folder / f"worker{rank}.json").write_text(rank_file(events + filling, rank=rank, world_size=ranks))


def costs(sonde: str, job: Path) -> dict[str, Cost]:
    summary = f"{job}.summary"
    commands = {"report": ["report", str(job)], "summarize": ["summarize", "-o", summary, str(job)],
                "report on the summary": ["report", summary]}
    return {name: measure(Command([sonde, *words, "--threads", "1"])) for name, words in commands.items()}


def print_ranks(sonde: str, scale: float, scratch: Path) -> None:
    for ranks in FEW, MANY:
        write_ranks(scratch / str(ranks), ranks, round(OPERATORS * scale))
    print(f"A rank is {(scratch / str(FEW) / 'worker0.json').stat().st_size / 1e6:.1f} MB.\n")
    few, many = costs(sonde, scratch / str(FEW)), costs(sonde, scratch / str(MANY))
    print_heading("Command", f"{FEW} ranks", f"{MANY} ranks", "Memory grows", "Goal")
    for name in few:
        growth = many[name].mib / few[name].mib
        print_row(name, str(few[name]), str(many[name]), f"{growth - 1:+.0%}", verdict(growth <= ALLOWED_GROWTH))
