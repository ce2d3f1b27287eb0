"""Past each limit in docs/reference/limits.md, the answer is clear and takes little memory and processor time."""
import gzip
import os
import struct
import tarfile
import zlib

import pytest
import zstandard

from support import gpu_databases
from support.archives import tarred, zipped
from support.caps import MIB, capped
from support.perf_data import FILE_ELF, Compressor, Recording
from support.system_traces import app_start
from support.protobuf import field, header
from support.training_run import two_steps

RUN = two_steps().encode()
EXPANDS = "expands to over 2,000 times its size"
EVENT = b'{"ph": "X", "name": "a", "ts": 1, "dur": 1, "pid": 1, "tid": 1'


def run(sonde, *arguments, status=0, memory=200):
    return sonde.run("report", "-r", "info", "--threads", 1, *arguments, status=status, **capped(memory * MIB))


def assert_refused(sonde, path, cause, *options, **more):
    result = run(sonde, *options, path, status=3, **more)
    assert not result.stdout and all(words in result.stderr for words in (path.name, cause, "fix: ")), result.stderr


def zstd_run(byte, blocks):
    """A frame in which every four bytes stand for 128 KiB."""
    block = (1 << 17 << 3 | 2).to_bytes(3, "little") + byte
    return b"\x28\xb5\x2f\xfd\x00\x38" + block * blocks + b"\1\0\0"


def tar_of(name, contents):
    return tarred({name: contents}, "w")


def test_a_stream_that_expands_to_gigabytes(sonde):
    bomb = zstandard.compress(b'{"traceEvents": [' + EVENT + b"}]}" + bytes(1 << 17)) + zstd_run(b" ", 1 << 16)
    assert_refused(sonde, sonde.write("bomb", bomb), EXPANDS, memory=800)


def test_layers_of_compression_count_together(sonde):
    """This format is spooled to disk."""
    bomb = gzip.compress(Recording().file()) + gzip.compress(bytes(MIB)) * 8192
    assert_refused(sonde, sonde.write("bomb", gzip.compress(bomb, 1)), EXPANDS)


def test_too_many_layers_of_compression(sonde):
    contents = RUN
    for _ in range(4):
        contents = gzip.compress(contents)
    run(sonde, sonde.write("four", contents))
    assert_refused(sonde, sonde.write("five", gzip.compress(contents)), "more than 4 times over")


def test_compressed_perf_records_that_expand_to_gigabytes(sonde):
    data, compressor = Recording(), Compressor()
    rounds = (struct.pack("<IHH", 68, 0, 1 << 15).ljust(1 << 15, b"\0")) * 32
    for _ in range(400):
        data.record(81, compressor.add(rounds))
    assert_refused(sonde, sonde.write("bomb", data.file()), EXPANDS)


def test_compressed_perfetto_packets_that_expand_to_gigabytes(sonde):
    def packet(payload):
        return field(1, field(10, 1) + payload)
    inner = packet(field(33, bytes(4 * MIB)))
    assert_refused(sonde, sonde.write("bomb", packet(field(133, zstandard.compress(inner))) * 2000), EXPANDS,
                   "--input-format", "perfetto")
    run(sonde, "--input-format", "perfetto",
        sonde.write("fair", packet(field(50, zlib.compress(inner))) * 2 + app_start()))


def test_a_sparse_archive_entry(sonde):
    entry = tarfile.TarInfo("hole")
    entry.pax_headers = {"GNU.sparse.size": str(400 * MIB), "GNU.sparse.map": f"{400 * MIB - 1},1"}
    entry.size = 1
    assert_refused(sonde, sonde.write("bomb.tar", entry.tobuf() + b"x".ljust(1536, b"\0")), EXPANDS)


def test_an_archive_entry_larger_than_the_disk(sonde):
    entry = tarfile.TarInfo("huge")
    entry.size = 1 << 55
    assert_refused(sonde, sonde.write("bomb.tar", entry.tobuf() + bytes(4096)), "over half of the free space")


def test_archives_nest_only_once(sonde):
    outer = zipped({"inner.tar": tar_of("innermost.tar", tar_of("run.json", RUN))})
    assert_refused(sonde, sonde.write("outer.zip", outer), "to read an archive, name it")


def test_deep_folders_in_an_archive(sonde):
    run(sonde, sonde.write("fair.tar", tar_of("d/" * 100 + "run.json", RUN)))
    assert_refused(sonde, sonde.write("deep.tar", tar_of("d/" * 101 + "run.json", RUN)), "over 100 deep")


def test_deep_folders_and_loops(sonde):
    sonde.write("top/" + "d/" * 100 + "run.json", RUN)
    sonde.write("top/" + "d/" * 101 + "run.json", RUN)
    (sonde.folder / "top/d/around").symlink_to("..")
    assert "over 100 deep" in run(sonde, "top").stderr
    assert len(sonde.rows("info", "top")) == 1 and "input_repeated" in sonde.notes("top")


def test_deep_json(sonde):
    nest = b"[" * 1_000_000 + b'"\\n"' + b"]" * 1_000_000
    assert_refused(sonde, sonde.write("head.json", b'{"traceEvents": 0, "a": ' + nest + b"}"), "not valid at byte")
    events = b"[" + EVENT + b"}, " + EVENT + b', "args": {"a": ' + nest + b"}}]"
    assert "were left out" in run(sonde, sonde.write("event.json", events)).stderr
    manifest = sonde.write("run/manifest.json", b'{"sonde_capture": 1, "a": ' + nest + b"}")
    assert_refused(sonde, manifest.parent, "not valid at byte")


def test_an_event_that_never_ends(sonde):
    endless = gzip.compress(b"[" + EVENT + b', "cat": "') + gzip.compress(b"a" * MIB) * 8192
    assert_refused(sonde, sonde.write("endless", endless), "longer than 64.0 MiB", memory=500)


@pytest.mark.parametrize("name, start", [("manifest.json", b'{"sonde_capture": 1'), ("index.sonde-summary", b""),
                                         ("l2_swimlane_records.json", b'{"aicore_tasks": [')])
def test_a_file_too_large_to_hold(sonde, name, start):
    path = sonde.write(f"folder/{name}", start)
    os.truncate(path, 1 << 31)
    assert_refused(sonde, path.parent, "would have to be held at once")


@pytest.mark.parametrize("form", ["xspace", "perfetto"])
def test_a_field_that_declares_more_than_the_file_has(sonde, form):
    assert_refused(sonde, sonde.write("short", header(1, 1 << 50) + bytes(100)), "cut short", "--input-format", form)


def test_a_database_value_that_is_too_long(sonde):
    path = gpu_databases.write(sonde.folder / "run.sqlite", gpu_databases.nsys_tables(),
                               f"INSERT INTO StringIds VALUES (999, zeroblob({64 * MIB + 1}))")
    assert "too big" in run(sonde, path).stderr


def test_a_symbol_that_demangles_to_terabytes(sonde):
    """Each template's two arguments are the one before."""
    name = "_Z1fI1AIiiE" + "".join(f"S0_IS{digit}_S{digit}_E" for digit in "123456789ABCDEFGHIJKLMNOPQRSTUVWXY") + "Evv"
    data = Recording()
    data.meta(simpleperf_version="1")
    data.symbols(1, "/lib/a.so", FILE_ELF, [(0x1000, 0x100, name)], 0x1000, 0x1000)
    data.mmap(7, 0x1000, 0x1000, "/lib/a.so", offset=0x1000)
    data.sample(0x1010)
    rows = sonde.rows("hot", "--threads", 1, sonde.write("perf.data", data.file()), **capped(200 * MIB))
    assert [row["name"] for row in rows] == [name]
