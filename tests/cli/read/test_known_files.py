"""A file that Sonde knows but cannot read is named, with what to do."""
import bz2
import lzma
import shutil

import pytest
from support import perf_data
from support.samples import SAMPLES, trace_json

PAGE = b"\n<!doctype HTML>\n<html><title>Sign in</title>"
KNOWN = [
    (b"NVIDIA Tegra Profiler Report 2024@5", "Nsight Systems", "nsys export"),
    (b"NVR\0\2\0\0\0\x08\7", "Nsight Compute", "ncu --import"),
    (bytes.fromhex("83af70d10d884a3f") + bytes(56), "Riegeli", ".xplane.pb"),
    (b"\x40\1\0\0\x08\0\0\0ED00", "ETDump", "Inspector"),
    (b"\x1c\0\0\0ET12", ".pte", "record"),
    (b"VGF1" + bytes(124), "VGF", "--with nx"),
    (lzma.compress(b"{}"), "xz", "xz -dc"),
    (bz2.compress(b"{}"), "bzip2", "bzip2 -dc"),
    (b"\4\x22\x4d\x18\x64\x40", "lz4", "lz4 -dc"),
    (b"7z\xbc\xaf\x27\x1c\0\4", "7z", "7z x"),
    (b"Rar!\x1a\7\1\0", "RAR", "unrar"),
    (b"PK\5\6" + bytes(18), "nothing in it", "pack"),
    (b"version https://git-lfs.github.com/spec/v1\n", "LFS", "git lfs pull"),
    (PAGE, "web page", "download"),
    (b'<?xml version="1.0"?>\n<Error><Code>AccessDenied</Code></Error>', "server's error", "download"),
    (b"\0\5\26\7\0\2\0\0", "macOS", "._"),
    (b"# tracer: nop\n#\n", "ftrace", "Perfetto"),
    (b"#\n# Total Lost Samples: 0\n#\n# Samples: 4K of event 'cycles'\n", "perf report", "perf.data"),
    (b"    sh 11199  2418.072704:     250000 cpu-clock:  7f6f main+0x1f (/bin/sh)\n", "perf script", "perf.data"),
    (b"# ========\n#\napp 7/8 [001] 5.000000001: cycles: \n\t7f6f f<a, b, c> (/a)\n", "perf script", "perf.data"),
    (b"seqNo,taskId,rootIndex\n", "task graph", "folder"),
    (b'{"entryhash": "1", "functions": []}', "PyPTO's program", "folder"),
    (b'{"sonde_capture": 1, "targets": []}', "manifest", "folder"),
    (b"PERFFILE" + bytes(96), "before Linux 3.4", "newer perf"),
    (bytes(4096), "zero bytes", "whole"),
]


def refusal(sonde, path):
    cause, fix = sonde.run("report", path, status=3).stderr.split("fix: ")
    return cause.partition(f"{path}: ")[2], fix


@pytest.mark.parametrize("contents, what, advice", KNOWN, ids=[row[1] for row in KNOWN])
def test_a_foreign_file(sonde, contents, what, advice):
    cause, fix = refusal(sonde, sonde.write("profile", contents))
    assert what in cause and advice in fix


@pytest.mark.parametrize("output, inside, what", [
    ("o.html", "", "page that Sonde wrote"), ("o.svg", "", "SVG"), ("o.csv", "slice.csv", "CSV"),
    ("o.sqlite", "", "database that Sonde wrote")])
def test_an_export(sonde, output, inside, what):
    sonde.run("convert", "-o", output, trace_json(sonde.folder))
    assert what in refusal(sonde, sonde.folder / output / inside)[0]


@pytest.mark.parametrize("form, what", [("json", "report that Sonde wrote"), ("csv", "CSV")])
def test_a_report(sonde, form, what):
    report = sonde.run("report", "--format", form, trace_json(sonde.folder)).stdout
    assert what in refusal(sonde, sonde.write("saved", report))[0]


def test_one_file_of_a_summary(sonde):
    assert "folder" in refusal(sonde, SAMPLES["summary"](sonde.folder / "s") / "index.sonde-summary")[1]


def test_a_folder_warns_only_of_files_that_may_hide_a_profile(sonde):
    path = trace_json(sonde.folder / "run")
    sonde.write("run/index.html", PAGE)
    assert "file_unreadable" not in sonde.notes("run")
    sonde.write("run/rank1.xz", lzma.compress(path.read_bytes()))
    assert "rank1.xz was skipped: it is compressed with xz" in sonde.notes("run")["file_unreadable"]["message"]


def test_a_link_to_nothing(sonde):
    (sonde.folder / "latest").symlink_to("runs/7")
    assert "link to runs/7" in refusal(sonde, "latest")[0]


def redirected(data, encoding):
    """PowerShell decodes a program's output by the console's code page, and writes it out in lines."""
    return data.decode("cp437").replace("\n", "\r\n").encode(encoding)


@pytest.mark.parametrize("name", ["perf", "xspace", "perfetto", "nsys", "gztar", "zip"])
def test_a_binary_file_after_a_windows_redirect(sonde, name):
    path = SAMPLES.get(name, trace_json)(sonde.folder / "run")
    if name not in SAMPLES:
        path = sonde.folder / shutil.make_archive(sonde.folder / "packed", name, path.parent)
    for encoding in "utf-16", "utf-8-sig":
        cause, fix = refusal(sonde, sonde.write("copy", redirected(path.read_bytes(), encoding)))
        assert "PowerShell" in cause and "adb pull" in fix


@pytest.mark.parametrize("name", ["perf", "xspace", "perfetto", "nsys"])
def test_a_binary_file_whose_line_ends_were_changed(sonde, name):
    data = SAMPLES[name](sonde.folder / "run").read_bytes()
    assert "CRLF" in refusal(sonde, sonde.write("copy", data.replace(b"\n", b"\r\n")))[0]


def test_a_number_that_looks_like_a_line_end(sonde):
    data = perf_data.Recording()
    for _ in range(50):
        data.sample(0x1000, pid=0x0A0D)
    assert sonde.rows("info", sonde.write("perf.data", data.file()))[0]["samples"] == 50


def test_damaged_compression_is_named_where_too_little_precedes_it(sonde):
    stored_block_then_junk = b"\x1f\x8b\x08" + bytes(7) + b"\0\1\0\xfe\xffP\7"
    assert "gzip data is corrupt" in refusal(sonde, sonde.write("perf.data.gz", stored_block_then_junk))[0]
