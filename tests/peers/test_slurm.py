"""Tasks as the real Slurm starts them."""
import re
from pathlib import Path

import pytest
from support.cli import PROGRAM
from support.findings import first_finding
from support.jobs import write_job
from support.peers import location
from support.slurm import Slurm

# Task 1 is killed as soon as it has stored an input of its own.
KILLING_ONE = """[ "$SLURM_PROCID" = 1 ] || { until [ -e killed ]; do sleep 0.05; done; exec "$@"; }
"$@" &
until set -- sum/*; [ $# -gt 2 ]; do :; done
kill -KILL $!
wait $!
status=$?
: >killed
exit $status
"""
# srun gives no RANK, so a program takes it from Slurm.
AS_RANK = ('RANK=$SLURM_PROCID WORLD_SIZE=$SLURM_NTASKS MASTER_ADDR=127.0.0.1 MASTER_PORT=29500 GLOO_SOCKET_IFNAME=lo '
           'exec "$@"')


@pytest.fixture(scope="module")
def slurm(tmp_path_factory):
    with Slurm(tmp_path_factory.mktemp("slurm") / "state") as cluster:
        yield cluster


def test_a_task_that_is_killed_is_made_up_for_by_running_again(sonde, slurm):
    write_job(sonde.folder / "job", 256, steps=40, jitter=30, delay=lambda rank, step: 300 * (rank == 77))
    summarize = [PROGRAM, "summarize", "--threads=1", "-o", "sum", "job"]
    first = slurm.run(sonde.folder, "srun", "-n", 4, "--kill-on-bad-exit=0", "sh", "-c", KILLING_ONE, "sh", *summarize)
    assert first.returncode == 137, first.stderr
    assert sorted(re.findall(r"shard (\d)/4: summarised 64 inputs", first.stderr)) == list("023")
    missing = sonde.notes("sum")["summary_incomplete"]["count"]
    again = slurm.run(sonde.folder, "srun", "-n", 3, *summarize)
    assert 0 < sum(map(int, re.findall(r"summarised (\d+) input", again.stderr))) == missing < 64, again.stderr
    direct, stored = (sonde.run("report", "--strict", path).stdout for path in ("job", "sum"))
    assert "worker77" in direct and re.sub(r"(sonde \S+ .*) sum\b", r"\1 job", stored) == direct


def test_a_batch_script_is_one_process(sonde, slurm):
    write_job(sonde.folder / "job", 4)
    result = slurm.run(sonde.folder, "sbatch", "--wait", "-n", 4, "-o", "log", f"--wrap={PROGRAM} summarize -o sum job")
    assert result.returncode == 0 and "summarised 4 inputs" in (sonde.folder / "log").read_text()


def test_the_captures_of_all_tasks_are_one_job(sonde, slurm):
    (sonde.folder / "job").mkdir()
    result = slurm.run(sonde.folder / "job", "srun", "-n", 2, PROGRAM, "record", "-q", "--with", "torch", "--",
                       "sh", "-c", AS_RANK, "sh", location("TORCH_PYTHON"), Path(__file__).with_name("training.py"))
    assert result.returncode == 0, result.stderr
    assert sorted(row["rank"] for row in sonde.rows("ranks", "job")) == [0, 1]
    assert first_finding(sonde, "job")["code"] == "input_bound"
