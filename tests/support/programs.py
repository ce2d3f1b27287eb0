"""Compiling the programs in tests/programs, and asking binutils about the results."""
import lzma
import os
import re
import shutil
import subprocess
from pathlib import Path

PROGRAMS = Path(__file__).resolve().parents[1] / "programs"


def output_of(*command, **options):
    result = subprocess.run(list(map(str, command)), capture_output=True, stdin=subprocess.DEVNULL, **options)
    assert result.returncode == 0, result.stderr.decode(errors="replace")
    return result.stdout.decode(errors="replace")


def compile_program(source, binary, *flags, compiler=None):
    binary.parent.mkdir(parents=True, exist_ok=True)
    compiler = compiler or ("g++" if source.endswith(".cpp") else "gcc")
    output_of(compiler, "-O1", "-Wl,--build-id", PROGRAMS / source, "-o", binary, *flags)
    return binary


def shrink_to_mini_debug_info(binary, prefix="", pack=lzma.compress):
    """Strips it as Fedora and Android do: what is not exported goes, packed, into .gnu_debugdata."""
    inner = binary.with_suffix(".mini")
    exported = output_of(prefix + "nm", "-D", "--defined-only", "--format=just-symbols", binary).split()
    output_of(prefix + "objcopy", "--only-keep-debug", *(f"--strip-symbol={name}" for name in exported), binary, inner)
    inner.write_bytes(pack(inner.read_bytes()))
    output_of(prefix + "objcopy", "--strip-all", f"--add-section=.gnu_debugdata={inner}", binary)
    return binary


def build_id_of(binary):
    return bytes.fromhex(re.search(r"Build ID: (\w+)", output_of("readelf", "-n", binary))[1])


def addresses_in(binary):
    lines = (line.split() for line in output_of("readelf", "-sW", binary).splitlines())
    return {line[7]: int(line[1], 16) for line in lines if len(line) > 7 and line[3] == "FUNC"}


def code_segment(binary):
    """The file offset, address and size of the executable segment."""
    found = re.search(r"LOAD +(\w+) (\w+) \w+ (\w+) \w+ R E", output_of("readelf", "-lW", binary))
    return tuple(int(number, 16) for number in found.groups())


def map_binary(recording, binary, path, base=0, pid=7, **options):
    """Adds the mapping that the loader would make for the binary's code."""
    offset, address, size = code_segment(binary)
    recording.mmap(pid, base + address, size, path, offset, **options)


def wrap_tool(sonde, tool, script):
    """An environment in which `script` runs before the real tool. It also has the tools wrapped earlier."""
    wrapper = sonde.write(f"bin/{tool}", f'#!/bin/sh\n{script}\nexec {shutil.which(tool)} "$@"\n')
    wrapper.chmod(0o755)
    return {**os.environ, "PATH": f"{wrapper.parent}:{os.environ['PATH']}"}


def false_time(setting):
    """Variables that make a program's wall time wrong, in libfaketime's notation."""
    return {"LD_PRELOAD": str(next(Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1"))), "FAKETIME": setting,
            "FAKETIME_DONT_FAKE_MONOTONIC": "1", "NO_FAKE_STAT": "1"}
