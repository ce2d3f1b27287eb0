"""What a recording with no flags costs a program that only computes."""
import json
import shutil
import statistics
import subprocess
from pathlib import Path

from .inputs import ROOT
from .measure import print_heading, print_row, verdict

GOAL_SLOWDOWN, GOAL_LOST = 0.05, 0.005
COUNTING = "with recursive n(i) as (select 1 union all select i + 1 from n limit 8000000) select sum(i * i % 7) from n"


def programs(scratch: Path) -> dict[str, list[str]]:
    for compiler, source in ("g++", "inlining.cpp"), ("gcc", "waiting.c"):
        subprocess.run([compiler, "-O2", "-g", "-pthread", ROOT / "tests/programs" / source, "-o",
                        scratch / Path(source).stem], check=True)
    return {"sqlite3": ["sqlite3", ":memory:", COUNTING],
            "xz": ["xz", "-9", "--stdout", "/usr/bin/perl"],
            "python3": ["/usr/bin/python3", "-c", "sum(len(str(i)) for i in range(20_000_000))"],
            "C++, -O2": [str(scratch / "inlining"), "3000000"],
            "Recursion, 400 deep": [str(scratch / "waiting"), "recurse", "2500"]}


def seconds_of(program: list[str], around: list[str], scratch: Path) -> float:
    """The program's own wall time, without Sonde's before and after it."""
    subprocess.run([*around, "time", "--format=%e", f"--output={scratch / 'time'}", *program], check=True,
                   stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
    return float((scratch / "time").read_text())


def shares_of(sonde: str, capture: Path) -> tuple[float, float]:
    """Of whole stacks, and of lost samples."""
    reports = json.loads(subprocess.run([sonde, "report", "-r", "hot,events,notes", "--top", "0", "--format", "json",
                                         capture], check=True, capture_output=True).stdout)["reports"]
    incomplete = sum(row["total_share"] for row in reports["hot"] if row["name"] == "[incomplete stack]")
    lost = sum(row["count"] for row in reports["notes"] if row["code"] == "samples_lost")
    return 1 - incomplete, lost / (lost + reports["events"][0]["samples"])


def print_overhead(sonde: str, runs: int, scratch: Path) -> None:
    capture = scratch / "run"
    print_heading("Program", "Alone", "Slower by", "Lost", "Whole stacks", "Goals")
    for name, program in programs(scratch).items():
        pairs, shares = [], []
        for _ in range(runs):
            shutil.rmtree(capture, ignore_errors=True)
            pairs.append((seconds_of(program, [], scratch),
                          seconds_of(program, [sonde, "record", "-q", "-o", str(capture), "--"], scratch)))
            shares.append(shares_of(sonde, capture))
        slowdown = statistics.median(recorded / alone - 1 for alone, recorded in pairs)
        whole, lost = min(share for share, _ in shares), max(share for _, share in shares)
        print_row(name, f"{statistics.median(alone for alone, _ in pairs):.2f} s", f"{slowdown:.1%}", f"{lost:.1%}",
                  f"{whole:.1%}", verdict(slowdown <= GOAL_SLOWDOWN and lost <= GOAL_LOST))
