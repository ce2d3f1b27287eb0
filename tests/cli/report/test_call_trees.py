"""Callers, callees, the two trees, and annotated source."""
import os
import shutil

import pytest
from support import perf_data
from support.programs import PROGRAMS, addresses_in, build_id_of, compile_program, map_binary, output_of

STACKS = "main;parse;alloc 30\nmain;parse;parse;alloc 10\nmain;parse 5\nmain;draw;alloc 20\nmain;draw 35\n"


@pytest.fixture
def stacks(sonde):
    return sonde.write("out.folded", STACKS)


def tree(sonde, report, *arguments):
    return [(row["depth"], row["name"], row["total_samples"]) for row in sonde.rows(report, *arguments)]


def test_callers(sonde, stacks):
    assert sonde.column("callers", "samples", "--of", "al*", stacks) == {"parse": 40, "draw": 20}


def test_a_recursive_function(sonde, stacks):
    assert sonde.column("callers", "samples", "--of", "parse", stacks) == {"main": 45, "parse": 10}
    assert sonde.column("callees", "samples", "--of", "parse", stacks)["alloc"] == 40


def test_top_down(sonde, stacks):
    assert tree(sonde, "top-down", stacks) == [(0, "main", 100), (1, "draw", 55), (2, "alloc", 20), (1, "parse", 45),
                                               (2, "alloc", 30), (2, "parse", 10), (3, "alloc", 10)]


def test_bottom_up(sonde, stacks):
    assert tree(sonde, "bottom-up", stacks)[:6] == [(0, "alloc", 60), (1, "parse", 40), (2, "main", 30),
                                                    (2, "parse", 10),
                                                    (3, "main", 10), (1, "draw", 20)]


def test_sorting_by_total(sonde, stacks):
    assert list(sonde.column("hot", "total_samples", "--sort", "total", stacks).items()) == [
        ("main", 100), ("alloc", 60), ("draw", 55), ("parse", 45)]


def test_callers_of_what(sonde, stacks):
    assert "--of" in sonde.run("report", "-r", "callers", stacks, status=2).stderr


def sample_functions(sonde, binary, addresses):
    data = perf_data.Recording()
    map_binary(data, binary, binary, build_id=build_id_of(binary))
    for address in addresses:
        data.sample(address)
    return sonde.write("perf.data", data.file())


@pytest.fixture
def leaf_samples(sonde):
    """Three on the line that opens leaf, and one on that which opens recurse."""
    source = shutil.copy(PROGRAMS / "spin.c", sonde.folder)
    binary = compile_program(source, sonde.folder / "spin", "-O0", "-g")
    addresses = addresses_in(binary)
    return sample_functions(sonde, binary, [addresses["leaf"]] * 3 + [addresses["recurse"]])


def test_annotate(sonde, leaf_samples):
    result = sonde.run("annotate", "leaf", leaf_samples)
    marked, = [line for line in result.stdout.splitlines() if "75.0%" in line and "{" in line]
    assert "static void leaf(int steps) {" in marked and "changed" not in result.stdout + result.stderr


def test_annotate_says_that_the_source_has_changed(sonde, leaf_samples):
    source = sonde.write("spin.c", "\n" + (PROGRAMS / "spin.c").read_text())
    os.utime(source, (2**32, 2**32))
    result = sonde.run("annotate", "leaf", leaf_samples)
    assert "changed" in result.stdout + result.stderr


def test_annotate_finds_a_source_that_has_moved(sonde, leaf_samples):
    (sonde.folder / "elsewhere").mkdir()
    (sonde.folder / "spin.c").rename(sonde.folder / "elsewhere/spin.c")
    result = sonde.run("annotate", "leaf", leaf_samples)
    assert "--source-dir" in result.stdout + result.stderr
    assert "static void leaf" in sonde.run("annotate", "--source-dir", "elsewhere", "leaf", leaf_samples).stdout


def test_stripped_code_has_a_row_for_each_function(sonde):
    binary = compile_program("spin.c", sonde.folder / "spin", "-O0")
    leaf, recurse = map(addresses_in(binary).get, ("leaf", "recurse"))
    output_of("strip", binary)
    path = sample_functions(sonde, binary, [leaf, leaf + 4, leaf + 9, recurse + 1])
    assert sonde.column("hot", "self_samples", path) == {f"spin+{leaf:#x}": 3, f"spin+{recurse:#x}": 1}


@pytest.mark.parametrize("packing", ["zlib", "zstd"])
def test_packed_debug_sections(sonde, leaf_samples, packing):
    plain = sonde.rows("hot", "--by", "line", leaf_samples)
    output_of("objcopy", f"--compress-debug-sections={packing}", sonde.folder / "spin")
    assert sonde.rows("hot", "--by", "line", leaf_samples) == plain and plain[0]["name"].endswith("spin.c:11")
