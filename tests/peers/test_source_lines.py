"""Files, lines and inlined frames are those of llvm-symbolizer, which shares no code with libdw."""
import json
import os
import random
import re
import subprocess
from pathlib import Path

import pytest
from support import perf_data
from support.programs import PROGRAMS, build_id_of, map_binary, output_of

CPP, RUST = PROGRAMS / "inlining.cpp", Path(__file__).with_name("workload.rs")
BUILDS = {
    "gcc": ["g++", "-O2", "-g", CPP],
    "gcc-dwarf-4": ["g++", "-O3", "-gdwarf-4", "-gz", CPP],
    "gcc-lto": ["g++", "-O2", "-g", "-flto", CPP],
    "gcc-split": ["g++", "-O2", "-g", "-gsplit-dwarf", CPP],
    "clang": ["clang++", "-O2", "-g", CPP],
    "clang-lines-only": ["clang++", "-O2", "-gline-tables-only", CPP],
    "rustc": ["/usr/bin/rustc", "-O", "-g", RUST],
}


def their_chains(binary, addresses):
    """(file, line) from the innermost frame outward."""
    output = subprocess.run(["llvm-symbolizer", "--output-style=JSON", f"--obj={binary}"], text=True, check=True,
                            input="".join(f"{address:#x}\n" for address in addresses), capture_output=True).stdout
    return [[(os.path.normpath(frame["FileName"]), frame["Line"]) for frame in json.loads(line)["Symbol"]]
            for line in output.splitlines()]


def our_chains(sonde, binary, addresses):
    data = perf_data.Recording(perf_data.Event(fields=perf_data.USUAL & ~perf_data.CALLCHAIN))
    map_binary(data, binary, binary, build_id=build_id_of(binary))
    for time, address in enumerate(addresses, 1):
        data.sample(address, time=time)
    path = sonde.write("perf.data", data.file())
    nodes = {row["id"]: row for row in sonde.query("select * from stack", path)}

    def chain(node):
        return [] if node is None else [(os.path.normpath(nodes[node]["file"] or ""), nodes[node]["line"] or 0),
                                        *chain(nodes[node]["caller_id"])]
    return [chain(row["stack_id"]) for row in sonde.query("select * from sample order by time_ns", path)]


@pytest.mark.parametrize("build", BUILDS)
def test_lines_and_inlined_frames(sonde, build):
    binary = sonde.folder / "program"
    output_of(*BUILDS[build], "-o", binary, cwd=sonde.folder)
    starts = [int(found, 16) for found in re.findall(r"^ +(\w+):", output_of("objdump", "-d", "-j.text", binary), re.M)]
    addresses = random.Random(1).sample(starts, min(len(starts), 3000))
    pairs = [(ours, theirs) for ours,
             theirs in zip(our_chains(sonde, binary, addresses), their_chains(binary, addresses))
             if theirs[0][1]]
    differing = [pair for pair in pairs if pair[0] != pair[1]]
    print(f"{len(differing)} of {len(pairs)} differ")
    assert len(pairs) > 500 and any(len(theirs) > 3 for _, theirs in pairs)
    assert len(differing) <= 0.005 * len(pairs), differing[:3]
