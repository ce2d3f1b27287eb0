"""sonde summarize, and reading what it stores."""
import gzip
import json
import os
import random
import shutil
import tarfile

import pytest
from support import summaries
from support.cli import ROOT
from support.jobs import write_job
from support.nx_capture import write_capture
from support.protobuf import varint
from support.summaries import choices, outcome, parts

VERSION_1 = ROOT / "tests/compatibility/summary-1"


def write_mixture(folder):
    write_job(folder, 3, steps=5, delay=lambda rank, step: 300 * (rank == 1))
    write_capture(folder / "nx")
    for chunk, name in enumerate(["slower", "unchanged-0"]):
        shutil.copy(ROOT / f"tests/recordings/{name}.data.gz", folder / f"perf.data.202601010000000{chunk}")
    (folder / "cut.json").write_text((folder / "worker0.json").read_text()[:3000])
    (folder / "broken.json").write_text("no profile")
    memory = [{"ph": "i", "name": "[memory]", "pid": 1, "tid": 1, "ts": time,
               "args": {"Bytes": size, "Addr": 64, "Total Allocated": max(size, 0), "Device Type": 1, "Device Id": 0}}
              for time, size in [(1, 512), (9, -512)]]
    (folder / "memory.json").write_text(json.dumps({"traceEvents": memory}))


def summarize(sonde, *options, **more):
    return sonde.run("summarize", "-o", "sum", *options, "job", **more).stderr


def assert_same(sonde, *options):
    assert outcome(sonde, "report", *options, "sum") == outcome(sonde, "report", *options, "job")


@pytest.fixture
def job(sonde):
    return write_job(sonde.folder / "job", 6)


def test_shards_give_every_table_and_warning_of_the_inputs(sonde):
    write_mixture(sonde.folder / "job")
    for shard in 2, 1, 0:
        summarize(sonde, "--shard", f"{shard}/3")
    for choice in choices(sonde, "report"):
        assert_same(sonde, "--format", "json", *choice)
    for form in ["--format", "markdown"], ["--format", "csv", "-r", "slices"], ["--strict"], ["--fail-on-leak"]:
        assert_same(sonde, *form)
    write_job(sonde.folder / "other", 3, delay=lambda rank, step: 100)
    for choice in choices(sonde, "diff"):
        assert outcome(sonde, "diff", *choice, "sum", "other") == outcome(sonde, "diff", *choice, "job", "other")


def test_a_second_run_does_only_what_is_missing_or_changed(sonde, job):
    assert "shard 1/3: summarised 2 inputs" in summarize(sonde, "--shard", "1/3")
    result = sonde.run("report", "--strict", "sum", status=1)
    assert "sum lacks 4 of its 6 inputs (job/worker" in result.stderr
    assert sonde.notes("sum")["summary_incomplete"]["count"] == 4
    assert "summarised 4 inputs in sum; 2 already done" in summarize(sonde)
    (job / "worker2.json").write_text((job / "worker2.json").read_text().replace("gemm", "conv"))
    assert "summarised 1 input in sum; 5 already done" in summarize(sonde)
    assert len(parts(sonde.folder / "sum")) == 6
    assert_same(sonde)


def test_a_shard_does_not_open_the_files_of_others(sonde, job):
    summarize(sonde, "--shard", "0/6")
    for path in job.iterdir():
        os.utime(path, ns=(0, path.stat().st_mtime_ns))
    summarize(sonde, "--shard", "1/6")
    opened = [path for path in job.iterdir() if path.stat().st_atime]
    if not opened:
        pytest.skip("this file system keeps no access times")
    assert len(opened) == 1


@pytest.mark.parametrize("variables, said", [
    ({"SLURM_PROCID": "0", "SLURM_NTASKS": "3"}, "sonde: summarised 6"),
    ({"SLURM_PROCID": "2", "SLURM_STEP_NUM_TASKS": "3"}, "shard 2/3: summarised 2"),
    ({"PMI_RANK": "1", "PMI_SIZE": "2", "SLURM_PROCID": "0", "SLURM_STEP_NUM_TASKS": "1"}, "shard 1/2: summarised 3")])
def test_the_launcher_chooses_the_shard(sonde, job, variables, said):
    assert said in summarize(sonde, env=variables)


def test_selection_is_stored_and_must_agree(sonde, job):
    summarize(sonde, "--name", "gemm")
    assert sonde.rows("slices", "sum") == sonde.rows("slices", "--name", "gemm", "job")
    assert outcome(sonde, "diff", "sum", "sum") == outcome(sonde, "diff", "--name", "gemm", "job", "job")
    assert "other options: --name gemm" in summarize(sonde, "--shard", "1/2", status=3)
    assert "sonde summarize --step 1 -o" in sonde.run("report", "--step", "1", "sum", status=2).stderr
    assert "select the same" in sonde.run("diff", "sum", "job", status=2).stderr


def test_a_finding_that_narrows_names_the_profiles(sonde):
    write_job(sonde.folder / "job", 1, steps=8, delay=lambda rank, step: 5000 * (step == 5))
    summarize(sonde)
    assert "sonde report -r slices --step 5 job" in sonde.run("report", "sum").stdout


def test_summaries_mix_with_inputs_and_travel_in_archives(sonde, job):
    files = [f"job/worker{rank}.json" for rank in range(6)]
    sonde.run("summarize", "-o", "sum", *files[:4])
    with tarfile.open(sonde.folder / "sum.tar", "w") as archive:
        archive.add(sonde.folder / "sum", "sum")
    assert sonde.rows("ranks", "sum.tar", *files[4:]) == sonde.rows("ranks", "job")
    assert sonde.rows("work", "sum", "job") == sonde.rows("work", "job")
    for path in "sum", "sum.tar":
        assert "it is a summary" in sonde.run("convert", "-o", "out.json", path, status=3).stderr
    assert "no stacks" in sonde.run("diff", "-o", "out.svg", "sum", "job", status=3).stderr
    assert "not among these inputs" in sonde.run("summarize", "-o", "sum", *files[4:], status=3).stderr


def test_damage_is_named_and_mended(sonde, job):
    summarize(sonde)
    part = parts(sonde.folder / "sum")[0]
    whole = part.read_bytes()
    for broken in whole[:-3], whole[:-8] + b"\0\0\0\0" + whole[-4:], b"":
        part.write_bytes(broken)
        assert f"{part.name}: this file of a summary is damaged" in sonde.run("report", "sum", status=3).stderr
    part.write_bytes(gzip.compress(b"sonde summary\n\x02"))
    assert "summary format 2" in sonde.run("report", "sum", status=3).stderr
    part.write_bytes(whole)
    summaries.edit_sections(part, lambda fields: None if fields[0][1] == b"launches" else fields)
    assert "report 'launches'" in sonde.run("report", "-r", "launches", "sum", status=3).stderr
    assert_same(sonde)
    assert "summarised 1 input" in summarize(sonde)


def test_crafted_tallies_crash_nothing(sonde):
    folder = shutil.copytree(VERSION_1, sonde.folder / "sum")
    chance = random.Random(1)
    every = choices(sonde, "report")[1]
    for _ in range(int(os.environ.get("SONDE_CRAFTED", 30))):
        part = chance.choice(parts(folder))
        whole = part.read_bytes()
        target, at = chance.choice([(fields, at) for fields in summaries.sections(part)
                                    for at, (number, value) in enumerate(fields)
                                    if number == summaries.TALLY and summaries.decode(value)[1][1]])
        roles, (_, rows) = summaries.decode(target[at][1])
        start = chance.randrange(min(len(rows), 30))
        odd = rows[:start] + varint(chance.choice([1, 14, 2001, 2**40])) + rows[summaries.take_varint(rows, start)[1]:]
        tally = summaries.encode([roles, (2, chance.choice([b"", odd, odd]))])
        crafted = [*target[:at], (summaries.TALLY, tally), *target[at + 1:]]
        summaries.edit_sections(part, lambda fields: crafted if fields == target else fields)
        by = ["--by", target[1][1].decode()] if target[1][1] else []
        commands = [["diff", *by, "sum"]] if target[0][1].startswith(b"diff") else [["report"], ["report", *every, *by]]
        for command in commands:
            assert sonde.run(*command, "sum", status=None).returncode in (0, 3), (command, crafted)
        part.write_bytes(whole)


def test_a_version_1_summary_still_opens(sonde):
    """Never make this fixture again. Reports may gain columns, so only those that it knows are compared."""
    for command, expected in json.loads(gzip.decompress(VERSION_1.with_suffix(".json.gz").read_bytes())).items():
        words = [VERSION_1 if word == "DIR" else word for word in command.split()]
        tables = json.loads(sonde.run(*words).stdout)["reports"]
        for name, rows in expected.items():
            assert [{column: row[column] for column in rows[0]} for row in tables[name]] == rows, (command, name)


def test_shapes_change_only_in_ways_that_older_summaries_survive(sonde, job):
    summarize(sonde)
    now = summaries.shapes(parts(sonde.folder / "sum")[0])
    for identity, tallies in summaries.shapes(parts(VERSION_1)[0]).items():
        assert len(now.get(identity, [])) == len(tallies), f"{identity} needs a migration"
        for old, new in zip(tallies, now[identity]):
            assert new.startswith(old) and all(role > 3 for role in new[len(old):]), f"{identity} needs a migration"
    from_the_call_tree = {"callers", "callees", "top-down", "bottom-up"}
    reports = set(choices(sonde, "report")[1][1].split(",")) - from_the_call_tree - {"notes"}
    assert {name.decode() for name, _, _ in now} >= reports | {"call-tree"}


def test_a_summary_that_lacks_its_row_of_info_is_not_divided_by(sonde):
    write_job(sonde.folder / "job", 1)
    summarize(sonde)

    def without_rows(fields):
        return [(number, summaries.encode([summaries.decode(value)[0], (2, b"")])
                 if number == summaries.TALLY and fields[0][1] == b"info" else value) for number, value in fields]

    summaries.edit_sections(parts(sonde.folder / "sum")[0], without_rows)
    assert sonde.run("report", "sum").stdout.startswith("0 inputs")


def test_a_second_run_warns_as_the_first_did(sonde, job):
    (job / "cut.json").write_text((job / "worker0.json").read_text()[:3000])
    first, second = (summarize(sonde, "--strict", status=1).splitlines() for _ in range(2))
    assert "[cut_short]" in first[0] and first[:-1] == second[:-1] and "7 already done" in second[-1]


def test_a_slice_named_like_its_input_keeps_its_name(sonde):
    for folder in "ab":
        sonde.write(f"{folder}/train", json.dumps([{"ph": "X", "name": "train", "pid": 1, "ts": 0, "dur": 5}]))
        sonde.run("summarize", "-o", f"../{folder}.summary", "train", cwd=sonde.folder / folder)
    assert sonde.column("slices", "count", "a.summary", "b.summary") == {"train": 2}
    assert len({row["input"] for row in sonde.rows("info", "a.summary", "b.summary")}) == 2
