"""Finding, trusting and reading binaries, and unwinding through them."""
import lzma
import re
import shutil
import struct
import subprocess

import pytest
from support import perf_data as p
from support.archives import without_libarchive
from support.perf_data import Event, Recording
from support.programs import (addresses_in, build_id_of, code_segment, compile_program, map_binary, output_of,
                              shrink_to_mini_debug_info)

BASE = 0x5500000000
ARM64 = "aarch64-linux-gnu-gcc"


@pytest.fixture(scope="module")
def spin(tmp_path_factory):
    return compile_program("spin.c", tmp_path_factory.mktemp("programs") / "spin", "-g", "-fPIE", "-pie")


def record(sonde, binary, path, addresses, base=BASE, **options):
    data = Recording()
    map_binary(data, binary, path, base, **options)
    for address in addresses:
        data.sample(base + address)
    sonde.write("perf.data", data.file())
    return data


def record_leaf(sonde, binary, path):
    return record(sonde, binary, path, [addresses_in(binary)["leaf"]], build_id=build_id_of(binary))


def functions(sonde, *flags):
    return set(sonde.column("hot", "self_samples", *flags, "perf.data"))


def install(sonde, binary, path):
    return sonde.write(path, binary.read_bytes())


@pytest.mark.parametrize("flags", [["-fPIE", "-pie"], ["-no-pie"], ["-static"], ["-Wl,--section-start=.text=0x812340"]])
def test_any_layout_of_segments(sonde, flags):
    binary = compile_program("spin.c", sonde.folder / "spin", *flags)
    data = Recording()
    for offset, address, size in re.findall(r"LOAD +(\w+) (\w+) \w+ (\w+)", output_of("readelf", "-lW", binary)):
        data.mmap(7, BASE + int(address, 16), int(size, 16), binary, int(offset, 16), build_id_of(binary))
    data.sample(BASE + addresses_in(binary)["leaf"])
    sonde.write("perf.data", data.file())
    assert functions(sonde) == {"leaf"}


@pytest.mark.parametrize("source", ["table", "unsized table", "stream"])
def test_short_build_ids_from_every_source(sonde, source):
    binary = compile_program("spin.c", sonde.folder / "spin", "-Wl,--build-id=md5")
    data = record(sonde, binary, binary, [addresses_in(binary)["leaf"]])
    if source == "stream":
        data.records.append(data.build_id_entry(binary, build_id_of(binary)))
    else:
        data.build_id(binary, build_id_of(binary), sized=source == "table")
    sonde.write("perf.data", data.pipe() if source == "stream" else data.file())
    assert functions(sonde) == {"leaf"}


@pytest.mark.parametrize("big_endian", [False, True])
@pytest.mark.parametrize("major", [0, 8, 20, 254, 259])
def test_a_device_number_marked_as_a_build_id_is_not_taken_for_one(sonde, spin, major, big_endian):
    data = Recording(big_endian=big_endian)
    map_binary(data, spin, spin, BASE, misc=p.USER | 1 << 14)
    data.records[0] = data.records[0][:40] + data.pack("IIQQ", major, 17, 2**40 + 5, 2**31) + data.records[0][64:]
    data.sample(BASE + addresses_in(spin)["leaf"])
    sonde.write("perf.data", data.file())
    assert functions(sonde, "--symfs", "/") == {"leaf"}
    assert list(sonde.notes("--symfs", "/", "perf.data")) == ["build_id_mark_ignored"]


def test_a_build_id_that_looks_like_a_device_number_counts_where_it_was_asked_for(sonde):
    binary = compile_program("spin.c", sonde.folder / "spin", "-Wl,--build-id=0x0100000002030405")
    data = Recording(Event(flags=p.SAMPLE_ID_ALL | p.BUILD_ID))
    map_binary(data, binary, binary, BASE, build_id=build_id_of(binary))
    data.sample(BASE + addresses_in(binary)["leaf"])
    sonde.write("perf.data", data.file())
    assert functions(sonde) == {"leaf"}


def test_a_rebuilt_binary_is_refused(sonde, spin):
    binary = install(sonde, spin, "spin")
    record_leaf(sonde, binary, binary)
    compile_program("spin.c", binary, "-DSTEPS=7")
    offset, address, _ = code_segment(spin)
    for flags in [], ["--symfs", "/"]:
        assert functions(sonde, *flags) == {f"spin+{addresses_in(spin)['leaf'] - address + offset:#x}"}
        note = sonde.notes(*flags, "perf.data")["build_id_mismatch"]
        assert note["severity"] == "warning" and str(binary) in note["message"]
    install(sonde, spin, f"root{binary}")
    assert functions(sonde, "--symfs", "root") == {"leaf"}
    assert sonde.notes("--symfs", "root", "perf.data") == {}


def test_two_builds_at_one_path(sonde, spin):
    data = record_leaf(sonde, spin, spin)
    map_binary(data, spin, spin, BASE, pid=8, build_id=b"an earlier build")
    data.sample(BASE + addresses_in(spin)["leaf"], pid=8)
    sonde.write("perf.data", data.file())
    assert {name.split("+")[0] for name in functions(sonde)} == {"leaf", "spin"}


def test_with_no_build_id_only_the_user_can_vouch_for_a_file(sonde, spin):
    record(sonde, spin, spin, [addresses_in(spin)["leaf"]])
    assert "leaf" not in functions(sonde)
    assert "binary_unproven" in sonde.notes("perf.data")
    assert functions(sonde, "--symfs", "/") == {"leaf"}


@pytest.mark.parametrize("mapped, copy", [("/opt/spin", "opt/spin"), ("/opt/spin", "spin"),
                                          ("/opt/spin (deleted)", "opt/spin")])
def test_symfs(sonde, spin, mapped, copy):
    record_leaf(sonde, spin, mapped)
    assert "symbols_missing" in sonde.notes("perf.data")
    install(sonde, spin, f"root/{copy}")
    assert functions(sonde, "--symfs", "root") == {"leaf"}


def test_build_id_of_a_binary_with_no_section_headers(sonde, spin):
    record_leaf(sonde, spin, "/opt/spin")
    contents = bytearray(spin.read_bytes())
    contents[40:48], contents[60:64] = bytes(8), bytes(4)
    sonde.write("root/opt/spin", contents)
    assert list(sonde.notes("--symfs", "root", "perf.data")) == ["binary_stripped"]


def test_damaged_binary(sonde, spin):
    record_leaf(sonde, spin, "/opt/spin")
    for length in 0, 20, 64, 1000, 5000, spin.stat().st_size - 100:
        sonde.write("root/opt/spin", spin.read_bytes()[:length])
        assert "leaf" not in functions(sonde, "--symfs", "root")
        assert sonde.notes("--symfs", "root", "perf.data")


@pytest.mark.parametrize("place", ["opt/spin.debug", "opt/.debug/spin.debug", "usr/lib/debug/opt/spin.debug", "by id"])
def test_stripped_binary_and_its_debug_file(sonde, spin, place):
    binary = install(sonde, spin, "root/opt/spin")
    output_of("objcopy", "--only-keep-debug", spin, sonde.folder / "spin.debug")
    output_of("objcopy", "--strip-all", "--add-gnu-debuglink=spin.debug", binary, cwd=sonde.folder)
    record_leaf(sonde, spin, "/opt/spin")
    assert "leaf" not in functions(sonde, "--symfs", "root")
    assert "binary_stripped" in sonde.notes("--symfs", "root", "perf.data")
    digits = build_id_of(spin).hex()
    place = f"usr/lib/debug/.build-id/{digits[:2]}/{digits[2:]}.debug" if place == "by id" else place
    install(sonde, sonde.folder / "spin.debug", f"root/{place}")
    assert functions(sonde, "--symfs", "root") == {"leaf"}
    assert sonde.notes("--symfs", "root", "perf.data") == {}


@pytest.mark.parametrize("linker_flag", ["-Wl,--build-id", "-Wl,--build-id=none"])
def test_debug_file_of_another_build_is_refused(sonde, linker_flag):
    binary = compile_program("spin.c", sonde.folder / "root/spin", linker_flag, "-g3")
    record(sonde, binary, "/spin", [addresses_in(binary)["leaf"]])
    debug = shutil.copy(binary, binary.with_suffix(".debug"))
    output_of("objcopy", "--strip-all", f"--add-gnu-debuglink={debug}", binary)
    assert functions(sonde, "--symfs", "root") == {"leaf"}
    compile_program("spin.c", debug, linker_flag, "-DSTEPS=7")
    assert "leaf" not in functions(sonde, "--symfs", "root")


def test_mini_debug_info_adds_to_the_exported_symbols(sonde):
    binary = compile_program("spin.c", sonde.folder / "spin", "-rdynamic")
    addresses = addresses_in(binary)
    record(sonde, binary, binary, [addresses["leaf"], addresses["main"]], build_id=build_id_of(binary))
    shrink_to_mini_debug_info(binary)
    assert functions(sonde) == {"leaf", "main"}
    assert sonde.notes("perf.data") == {}


@pytest.mark.parametrize("pack", [
    lambda raw: lzma.compress(raw)[:-200], lambda raw: raw, lambda raw: lzma.compress(raw[1:]),
    lambda raw: lzma.compress(raw) + lzma.compress(bytes(1 << 20)) * 8], ids=["cut", "plain", "not ELF", "huge"])
def test_damaged_mini_debug_info(sonde, spin, pack):
    binary = shrink_to_mini_debug_info(install(sonde, spin, "spin"), pack=pack)
    record_leaf(sonde, spin, binary)
    assert "leaf" not in functions(sonde)
    assert set(sonde.notes("perf.data")) == {"symbols_damaged", "binary_stripped"}


def test_mini_debug_info_without_libarchive(sonde, spin):
    record_leaf(sonde, spin, shrink_to_mini_debug_info(install(sonde, spin, "spin")))
    said = sonde.run("report", "perf.data", env=without_libarchive(sonde.folder))
    assert "need libarchive" in said.stderr


@pytest.mark.parametrize("flags", [[], ["-shared", "-fPIC", "-s"]])
def test_demangling_and_aliases(sonde, flags):
    binary = compile_program("names.c", sonde.folder / "names", *flags)
    wanted = [address for name, address in addresses_in(binary).items() if re.match("_Z|_R|__dl_|weak_alias", name)]
    record(sonde, binary, binary, wanted, build_id=build_id_of(binary))
    assert functions(sonde) == {"space::Box<int>::open", "parse", "core::fmt::write", "mycrate::module::function",
                                "__dl_Config::read", "_Zebra", "strong"}


@pytest.mark.parametrize("prefix, flags", [
    ("", []), ("", ["-Wl,-z,now"]), ("", ["-fcf-protection", "-Wl,-z,ibtplt"]),
    *(pytest.param("aarch64-linux-gnu-", flags, marks=pytest.mark.system) for flags in ([], ["-Wl,-z,pac-plt"]))])
def test_linkage_table_stubs_are_named_as_objdump_names_them(sonde, prefix, flags):
    prefix = prefix or "x86_64-linux-gnu-"
    binary = compile_program("spin.c", sonde.folder / "spin", *flags, compiler=prefix + "gcc")
    stubs = re.findall(r"^(\w+) <(\w+@plt)>:", output_of(prefix + "objdump", "-d", binary), re.MULTILINE)
    data = Recording()
    map_binary(data, binary, binary, BASE, build_id=build_id_of(binary))
    for address, _ in stubs:
        data.sample(BASE + int(address, 16) + 4, period=int(address, 16))
    assert len(stubs) > 2
    assert sonde.folded(sonde.write("perf.data", data.file())) == {
        f":7;{name}": int(address, 16) for address, name in stubs}


def arm64_sample(sonde, *flags, stack_bytes=None, finished=True):
    """Runs an arm64 program that dumps its own state, and makes a recording of that. Returns the state too."""
    binary = compile_program("snapshot_arm64.c", sonde.folder / "root/snapshot", "-static", "-fomit-frame-pointer",
                             *flags, compiler=ARM64)
    state = subprocess.run(["qemu-aarch64", "-cpu", "max", binary], capture_output=True, check=True).stdout
    registers, stack = struct.unpack_from("<33Q", state), state[33 * 8:]
    data = Recording(Event(fields=p.USUAL | p.REGS_USER | p.STACK_USER, registers=2**33 - 1), machine="aarch64")
    map_binary(data, binary, "/snapshot")
    valid = stack[:stack_bytes]
    data.sample(registers[32], registers=registers, stack=valid, unused_stack=stack[len(valid):])
    sonde.write("perf.data", data.file(finished))
    return stack


def assert_whole_arm64_stack(sonde):
    [stack] = sonde.folded("--symfs", "root", "perf.data")
    assert re.fullmatch(r":7;_start;(__libc_start\w+;)+main;recurse;recurse;recurse;variable_frame;leaf", stack)


@pytest.mark.parametrize("flags", [[], ["-g", "-fno-asynchronous-unwind-tables", "-fno-unwind-tables"]])
@pytest.mark.parametrize("protection", ["none", "pac-ret", "pac-ret+leaf+b-key"])
@pytest.mark.system
def test_arm64_unwinding(sonde, protection, flags):
    stack = arm64_sample(sonde, f"-mbranch-protection={protection}", *flags)
    if protection != "none":
        assert any(word >> 48 and 0x400000 <= word % 2**48 < 0x500000 for word in memoryview(stack).cast("Q"))
    assert_whole_arm64_stack(sonde)
    assert sonde.notes("--symfs", "root", "perf.data") == {}


@pytest.mark.system
def test_unwinding_by_the_rules_in_mini_debug_info(sonde):
    arm64_sample(sonde, "-g1", "-fno-asynchronous-unwind-tables", "-fno-unwind-tables")
    shrink_to_mini_debug_info(sonde.folder / "root/snapshot", "aarch64-linux-gnu-")
    assert_whole_arm64_stack(sonde)


@pytest.mark.system
def test_unwinding_an_unfinished_file_which_names_no_architecture(sonde):
    arm64_sample(sonde, finished=False)
    assert_whole_arm64_stack(sonde)


@pytest.mark.system
def test_unwinding_says_why_it_stopped(sonde):
    arm64_sample(sonde, stack_bytes=16)
    assert sonde.folded("--symfs", "root", "perf.data") == {":7;[incomplete stack];variable_frame;leaf": 1}
    assert sonde.notes("--symfs", "root", "perf.data")["stack_truncated"]["severity"] == "warning"
    assert sonde.notes("perf.data")["unwind_binary_missing"]["severity"] == "warning"


@pytest.mark.parametrize("machine, abi", [("riscv64", 2), ("x86_64", 1)])
def test_stacks_that_cannot_be_unwound_are_reported(sonde, machine, abi):
    data = Recording(Event(fields=p.USUAL | p.REGS_USER | p.STACK_USER, registers=0xFF0FFF), machine=machine)
    data.sample(0x1010, registers=[1] * 20, abi=abi, stack=bytes(64))
    assert sonde.notes(sonde.write("perf.data", data.file()))["unwind_unsupported"]["severity"] == "warning"
