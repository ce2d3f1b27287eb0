"""With too little memory or disk, a command gives its whole result, or an error and no output."""
import gzip
import os
import shutil

import pytest
import zstandard

from support import gpu_databases, memstat, training_run
from support.caps import MIB, SANITIZED, capped, on_small_disk
from support.cli import ROOT, Sonde
from support.jobs import write_job
from support.packing import unpacked

STEPS = int(os.environ.get("SONDE_CAP_STEPS", 10))
FORMATS = ["perfetto", "json", "pprof", "folded", "flamegraph", "html", "sqlite", "csv"]
# OUT is the output.
WRITING = {
    **{form: ["convert", "--format", form, "-o", "OUT", "job"] for form in FORMATS},
    "summarize": ["summarize", "-o", "OUT", "job"],
    "diff": ["diff", "-o", "OUT.html", "job/worker0.json", "job/worker1.json"],
    "compat": ["compat", "rocsparse-memstat", "-o", "OUT", "memstat.json"],
}
READING = {
    "query": ["query", "SELECT count(*), max(a.name) FROM slice a JOIN slice b ON a.parent_id = b.id", "job"],
    **{name: ["report", "-r", "info,hot,slices,notes", "--format", "json", name]
       for name in ("run.zst", "job.zip", "run.sqlite", "run.sqlite.gz", "capture")},
}


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    write_job(folder / "job", 2, steps=40)
    shutil.make_archive(folder / "job", "zip", folder / "job")
    # With no stated size, the decoder needs its whole window.
    window = zstandard.ZstdCompressionParameters(window_log=23)
    packer = zstandard.ZstdCompressor(compression_params=window).compressobj()
    (folder / "run.zst").write_bytes(packer.compress((folder / "job/worker0.json").read_bytes()) + packer.flush())
    database = gpu_databases.write(folder / "run.sqlite", gpu_databases.nsys_tables())
    (folder / "run.sqlite.gz").write_bytes(gzip.compress(database.read_bytes()))
    shutil.copytree(ROOT / "tests/compatibility/capture-1", folder / "capture")
    report = memstat.Report()
    for size in range(1, 200):
        report.malloc(size)
    (folder / "memstat.json").write_text(report.text())
    return folder


def words_of(name, folder):
    words = [word.replace("OUT", f"{folder}/out") for word in {**WRITING, **READING}[name]]
    return words if name == "compat" else [*words, "--threads", "4"]


def attempt(inputs, name, disk, options):
    """The result, and the files that it leaves. Those are then removed."""
    disk.mkdir()
    options["env"] = {**options.get("env", os.environ), "TMPDIR": str(disk)}
    result = Sonde(inputs).run(*words_of(name, disk), status=None, **options)
    left = {path.relative_to(disk): path.is_file() and unpacked(path.read_bytes()) for path in disk.rglob("*")}
    shutil.rmtree(disk)
    return result, left


@pytest.fixture(scope="module")
def least_memory(inputs):
    """With less, the system cannot load the program."""
    low, high = 0, 256 * MIB
    while not SANITIZED and high - low > 1 << 14:
        middle = (low + high) // 2
        starts = Sonde(inputs).run("--version", status=None, **capped(middle)).returncode == 0
        low, high = (low, middle) if starts else (middle, high)
    return high + (1 << 15)


@pytest.mark.parametrize("name", [*WRITING, *READING])
def test_any_cap_on_memory(inputs, least_memory, tmp_path, name):
    """The caps lie closest at the bottom. Under most of them, some threads cannot start."""
    whole, files = attempt(inputs, name, tmp_path / "disk", {})
    assert whole.returncode == 0, whole.stderr
    caps = [least_memory + int(40 * MIB * (step / STEPS) ** 3) for step in range(STEPS + 1)]
    refusals = 0
    for cap in [MIB] if SANITIZED else caps:
        result, left = attempt(inputs, name, tmp_path / "disk", capped(cap, sanitizer_cap="max_allocation_size_mb"))
        if result.returncode == 0:
            assert (result.stdout, left) == (whole.stdout, files), cap
            continue
        refusals += 1
        assert (result.returncode, result.stderr.count(": out of memory\n  fix: ")) == (3, 1), (cap, result.stderr)
        # A summary keeps its whole parts, from which the next run goes on.
        assert left.items() <= files.items() if name == "summarize" else not left or left == files, cap
    assert refusals or SANITIZED


def test_a_query_that_spills_to_a_full_disk_is_no_mistake_in_the_sql(inputs):
    sql = """WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 3000)
             SELECT count(DISTINCT zeroblob(2000) || i) FROM n"""
    result, left = on_small_disk(inputs, 16, "query", sql, "memstat.json")
    assert (result.returncode, left) == (3, []) and "set TMPDIR" in result.stderr


@pytest.mark.parametrize("name", [*WRITING, "job.zip", "run.sqlite.gz"])
def test_a_full_disk(inputs, name):
    for kibibytes in (0, 4, 16, 64, 256, 1024, 4096):
        result, left = on_small_disk(inputs, kibibytes, *words_of(name, "disk"))
        if result.returncode == 0:
            break
        assert "space" in result.stderr or "disk is full" in result.stderr, result.stderr
        assert result.returncode == (1 if name == "compat" else 3) and "fix: " in result.stderr
        assert all(name == "summarize" and path.endswith(("/out", ".sonde-summary")) for path in left), left
    assert result.returncode == 0 and kibibytes > 0


@pytest.mark.parametrize("words, advised, left_out", [
    pytest.param(["report"], "-r", "--threads", id="summary"), (["report", "-r", "slices"], "sonde convert", "(-r)"),
    (["convert", "-o", "out.json"], "--step", "(-r)"),
    (["convert", "--step", "1", "-o", "out.json"], "memory", "--step")])
def test_a_want_of_memory_names_the_file_and_advises_what_was_not_tried(sonde, least_memory, words, advised, left_out):
    sonde.write("big.json", '[{"ph": "X", "ts": 1, "dur": 1, "pid": 1, "tid": 1, "name": "%s"}]' % ("x" * 50 * MIB))
    cap = capped(8 * MIB if SANITIZED else least_memory + 24 * MIB, sanitizer_cap="max_allocation_size_mb")
    message, _, fix = sonde.run(*words, "big.json", status=3, **cap).stderr.partition("fix:")
    assert "big.json: out of memory" in message and advised in fix and left_out not in fix


def test_a_trace_too_big_to_convert_can_still_be_cut(sonde, least_memory):
    """Every operator has a long argument of its own."""
    events = [training_run.host(f"ProfilerStep#{step}", 10_000 * step, 10_000 * (step + 1), "user_annotation")
              for step in range(1, 300)]
    events += [training_run.host("aten::mm", 100 * at, 100 * at + 50, text=f"{at:2000}") for at in range(100, 30_000)]
    words = "convert", "--threads", "1", "-o", "out.pftrace", sonde.write("big.json", training_run.trace(events))
    cap = {} if SANITIZED else capped(least_memory + 48 * MIB, sanitizer_cap="max_allocation_size_mb")
    sonde.run(*words, status=0 if SANITIZED else 3, **cap)
    sonde.run(*words, "--step", "7", **cap)
    assert sonde.column("slices", "count", "out.pftrace") == {"ProfilerStep#7": 1, "aten::mm": 100}
