"""Shards as Open MPI deals them."""
import re
import subprocess

from support.cli import PROGRAM
from support.jobs import write_job
from support.summaries import choices


def test_256_ranks_summarised_by_4_processes_report_the_same_bytes(sonde):
    write_job(sonde.folder / "job", 256, jitter=30, delay=lambda rank, step: 300 * (rank == 77))
    launch = ["mpirun.openmpi", "--allow-run-as-root", "--oversubscribe", "-n", "4",
              PROGRAM, "summarize", "-o", "sum", "job"]
    result = subprocess.run(["unshare", "-rn", "sh", "-c", 'ip link set lo up && exec "$@"', "sh", *launch],
                            cwd=sonde.folder, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=120)
    assert result.returncode == 0, result.stderr
    assert sorted(re.findall(r"shard (\d)/4: summarised 64 inputs", result.stderr)) == list("0123")
    for choice in [], ["--format", "json"], ["--format", "json", *choices(sonde, "report")[1]]:
        direct, stored = (sonde.run("report", *choice, path) for path in ("job", "sum"))
        assert "worker77" in direct.stdout
        assert re.sub(r"(sonde report .*) sum\b", r"\1 job", stored.stdout) == direct.stdout
        assert stored.stderr == direct.stderr
