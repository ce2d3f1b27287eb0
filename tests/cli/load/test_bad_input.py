"""Inputs in every wrapping, and whatever can go wrong with an input, an output or a command line."""
import gzip
import os
import random
import resource
import shutil
import signal
import subprocess

import pytest

from support.cli import PROGRAM
from support.training_run import host, trace, two_steps

RUN = two_steps().encode()
commands = pytest.mark.parametrize("command", [["report"], ["convert", "-o", "out.pftrace"]], ids=lambda c: c[0])


def names_in(folder):
    return sorted(path.name for path in folder.iterdir())


def assert_one_error(result, *words):
    assert not result.stdout and result.stderr.count("sonde: error: ") == 1
    assert all(word in result.stderr for word in words), result.stderr


@commands
@pytest.mark.parametrize("contents, cause", [
    (None, "No such file"), (b"", "empty"), (b"dear diary\n", "not a profile"), (b'{"a": 1}', "not a profile"),
    (b"\x7fELF" + bytes(60), "a program"), (gzip.compress(RUN)[:12], "nothing comes before"),
], ids=["missing", "empty", "text", "other-json", "program", "cut-gzip"])
def test_an_unreadable_input(sonde, tmp_path, command, contents, cause):
    if contents is not None:
        sonde.write("input", contents)
    assert_one_error(sonde.run(*command, "input", status=3), "input: ", cause, "fix: ")
    assert set(names_in(tmp_path)) <= {"input"}


@commands
def test_a_folder_without_profiles(sonde, command):
    sonde.write("folder/notes.txt", "hello")
    assert_one_error(sonde.run(*command, "folder", status=3), "folder: ", "no profile", "fix: ")


def test_one_bad_input_leaves_an_older_output_alone(sonde):
    older = sonde.write("out.pftrace", "older")
    sonde.run("convert", "-o", older, sonde.write("good.json", RUN), sonde.write("bad.json", "?"), status=3)
    assert older.read_text() == "older"


@commands
@pytest.mark.parametrize("wrap", [bytes, gzip.compress])
def test_a_cut_file_gives_what_it_holds_with_a_warning(sonde, command, wrap):
    whole = wrap(trace([host(f"op{i}", i, i + 1) for i in range(3000)]).encode())
    path = sonde.write("cut.json", whole[:len(whole) // 2])
    assert "warning: " in sonde.run(*command, path).stderr
    assert 1000 < sonde.rows("info", path)[0]["slices"] < 2000
    sonde.run(*command, "--strict", path, status=1)


@commands
def test_strict_passes_a_clean_input(sonde, command):
    assert sonde.run(*command, "--strict", sonde.write("run.json", RUN)).stderr == ""


def test_damage_anywhere_is_a_result_or_an_error(sonde):
    generator = random.Random(1)
    for _ in range(60):
        damaged = bytearray(RUN)
        for _ in range(3):
            damaged[generator.randrange(len(damaged))] = generator.choice(b'-9e"{}[],:\0')
        result = sonde.run("report", "-r", "slices,work,tracks,devices,gaps,steps", "--by", "host-slice", "-",
                           input=bytes(damaged), status=None)
        assert result.returncode in (0, 3), result.stderr


@pytest.mark.parametrize("output, cause", [("absent/out", "No such file"), ("run.json/out", "Not a directory"),
                                           ("/dev/full", "No space left")])
def test_an_unwritable_output(sonde, tmp_path, output, cause):
    result = sonde.run("convert", "--format", "perfetto", "-o", output, sonde.write("run.json", RUN), status=3)
    assert_one_error(result, output, cause, "fix: ")
    assert names_in(tmp_path) == ["run.json"]


def test_a_write_that_fails_midway_leaves_no_partial_file(sonde, tmp_path):
    def limit_file_size():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
    result = sonde.run("convert", "-o", "out.pftrace", sonde.write("run.json", RUN), status=3,
                       preexec_fn=limit_file_size)
    assert_one_error(result, "out.pftrace")
    assert names_in(tmp_path) == ["run.json"]


@pytest.mark.parametrize("form", ["table", "csv", "json", "markdown"])
def test_a_report_to_a_full_disk(sonde, form):
    with open("/dev/full", "w") as full:
        result = subprocess.run([PROGRAM, "report", "--format", form, sonde.write("run.json", RUN)], stdout=full,
                                stderr=subprocess.PIPE, text=True)
    assert result.returncode == 3
    assert_one_error(result, "standard output", "No space left")


@pytest.mark.parametrize("output", ["/dev/stdout", "/dev/fd/1", "/proc/self/fd/1"])
@pytest.mark.parametrize("form", ["json", "sqlite"])
def test_an_output_to_a_redirected_stream_adds_to_its_file(sonde, form, output):
    run, log = sonde.write("run.json", RUN), sonde.write("log", "older")
    sonde.run("convert", "--format", form, "-o", "alone", run)
    with log.open("ab") as appending:
        subprocess.run([PROGRAM, "convert", "--format", form, "-o", output, run], stdout=appending, check=True)
    assert log.read_bytes() == b"older" + (sonde.folder / "alone").read_bytes()


def test_a_reader_that_stops_early_is_no_error(sonde):
    reader, writer = os.pipe()
    os.close(reader)
    result = subprocess.run([PROGRAM, "report", sonde.write("run.json", RUN)], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (result.returncode, result.stderr) == (0, b"")


@pytest.mark.parametrize("arguments, word", [
    (["-r", "slice"], "slices"), (["--format", "xml"], "csv"), (["-r", "work", "--by", "comm"], "kernel"),
    (["-r", "steps", "--by", "op"], "--by"), (["--top", "-1"], "--top"), (["--from", "5"], "--from"),
    (["--from", "2s", "--until", "1s"], "before"), (["--side", "left"], "host or device"),
    (["--step", "one"], "--step"), (["--input-format", "xml"], "perf"), (["--colour"], "--colour"),
])
def test_usage_errors(sonde, arguments, word):
    assert_one_error(sonde.run("report", *arguments, sonde.write("run.json", RUN), status=2), word)


@pytest.mark.parametrize("arguments", [["report"], ["convert", "run.json"], ["convert", "-o", "out.what", "run.json"]])
def test_something_is_missing_from_the_command(sonde, arguments):
    sonde.write("run.json", RUN)
    assert_one_error(sonde.run(*arguments, status=2))


@pytest.mark.parametrize("wrap", [bytes, gzip.compress])
def test_a_pipe(sonde, wrap):
    assert sonde.rows("slices", "-", input=wrap(RUN)) == sonde.rows("slices", sonde.write("misleading.data", RUN))


@pytest.mark.parametrize("kind", ["tar", "gztar", "zip"])
def test_an_archive_reads_like_its_folder(sonde, tmp_path, kind):
    sonde.write("job/0.json", RUN)
    sonde.write("job/deeper/1.json.gz", gzip.compress(RUN))
    sonde.write("job/README", "not a profile")
    archive = shutil.make_archive(str(tmp_path / "archive"), kind, tmp_path, "job")
    assert len(sonde.rows("info", archive)) == 2
    assert sonde.rows("slices", archive) == sonde.rows("slices", "job")


def test_an_input_named_twice_counts_once(sonde):
    path = sonde.write("job/run.json", RUN)
    assert len(sonde.rows("info", "job", path)) == 1
