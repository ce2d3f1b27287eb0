"""Recordings made by the real perf, read by both tools. docs/formats/perf.md explains each allowed difference."""
import os
import re
import struct
import subprocess
from collections import Counter

import pytest
from support.machine import require_namespaces, require_perf, turn_to_record
from support.programs import compile_program, output_of

UNKNOWN = "[unknown]"
MMAP, COMM, FORK, MMAP2 = 1, 3, 7, 10
RECORD = ["perf", "record", "--no-bpf-event", "-e", "cpu-clock", "-F", "997"]
# The delay leaves out the dynamic loader's start, where perf's unwinder gives up early.
DWARF = ["--call-graph", "dwarf", "-D", "30", "-m", "256"]


def setup_module():
    require_perf("-g")  # some kernels refuse a user call chains


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("programs")
    compile_program("spin.c", folder / "spin", "-fno-omit-frame-pointer")
    compile_program("spin.c", folder / "spin-no-fp", "-O2", "-fomit-frame-pointer")
    compile_program("family.cpp", folder / "family", "-fno-omit-frame-pointer", "-pthread")
    return folder


@pytest.fixture(autouse=True)
def private_perf_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("DEBUGINFOD_URLS", "")


@pytest.fixture(autouse=True)
def turn(request):
    with turn_to_record(whole_machine=request.function is test_beside_a_recording_of_everything):
        yield


def plain(name):
    """Each tool has its own way to write an address that has no symbol, and perf misnames linkage stubs."""
    name = re.sub(r"\([\w ,]*\)$", "", name)  # some builds of perf keep a C++ function's parameters
    return UNKNOWN if re.search(r"(^|\+)0x[0-9a-f]+$|^0+$|@plt$|^_init$", name) else name


def perf_functions(path):
    report = output_of("perf", "report", "-i", path, "--stdio", "--no-children", "-g", "none", "-q", "-w", "20,500",
                       "-F", "sample,sym")
    counts = Counter()
    for count, name in re.findall(r"^ *(\d+) +\[.\] (.*?) *$", report, re.MULTILINE):
        counts[plain(name)] += int(count)
    return counts


def perf_samples(path):
    """Yields each sample's stack, and the same with None for callers whose address is at a function's edge."""
    script = output_of("perf", "script", "-i", path, "--no-inline", "-F", "comm,ip,sym,symoff,dso")
    for sample in filter(str.strip, script.split("\n\n")):
        comm, *lines = sample.strip("\n").splitlines()
        exact, loose, previous_in_kernel = [], [], None
        for line in lines:
            address, name, offset, module = re.fullmatch(r"\s*(\w+) (.*?)(\+0x\w+)? \((\S*)\)", line).groups()
            in_kernel = int(address, 16) >= 2**63 and module != UNKNOWN
            at_edge = in_kernel == previous_in_kernel and (offset == "+0x0" or (name == UNKNOWN != module))
            exact.append(plain(name))
            loose.append(None if at_edge else plain(name))
            previous_in_kernel = in_kernel
        yield (comm.strip(), *exact[::-1]), (comm.strip(), *loose[::-1])


def sonde_stacks(sonde, path):
    """As perf has them: with no inlined frames, and no mark on those that are incomplete."""
    nodes = {row["id"]: row for row in sonde.query(
        "select s.id, caller_id, s.function, inlined from stack s join frame on frame.id = frame_id", path)}

    def names(node):
        if node is None or nodes[node]["function"] == "[incomplete stack]":
            return ()
        return names(nodes[node]["caller_id"]) + (plain(nodes[node]["function"]),) * (not nodes[node]["inlined"])
    return Counter((row["comm"], *names(row["stack_id"])) for row in sonde.query("select * from sample", path))


def sonde_functions(sonde, path):
    return Counter(stack[-1] for stack in sonde_stacks(sonde, path).elements())


def assert_same_stacks(ours, samples):
    def take(pattern):
        for stack, count in ours.items():
            if count and len(stack) == len(pattern) and all(a in (b, None) for a, b in zip(pattern, stack)):
                ours[stack] -= 1
                return True
        return False

    differing = [loose for exact, loose in samples if not take(exact)]
    differing.sort(key=lambda loose: loose.count(None))
    assert ([loose for loose in differing if not take(loose)], +ours) == ([], {})


def assert_agrees_with_perf(sonde, path, path_for_perf=None):
    functions = sonde_functions(sonde, path)
    assert functions == perf_functions(path_for_perf or path)
    assert_same_stacks(sonde_stacks(sonde, path), perf_samples(path_for_perf or path))
    return functions


@pytest.mark.parametrize("flags", [[], ["-z"], ["--threads"], ["--threads", "-z"], ["--buildid-mmap"]], ids=" ".join)
def test_frame_pointers(sonde, programs, flags):
    path = sonde.folder / "perf.data"
    output_of(*RECORD, "-g", *flags, "-o", path, programs / "spin")
    assert assert_agrees_with_perf(sonde, path).most_common(1)[0][0] == "leaf"


def test_dwarf(sonde, programs):
    path = sonde.folder / "perf.data"
    output_of(*RECORD, *DWARF, "-o", path, programs / "spin-no-fp")
    assert_agrees_with_perf(sonde, path)
    through_libc = [stack for stack in sonde_stacks(sonde, path) if "compare" in stack]
    assert through_libc and all(stack[1] == "_start" and "sort_numbers" in stack for stack in through_libc)


def test_pipe(sonde, programs):
    stream = subprocess.run([*RECORD, "-g", "-o", "-", programs / "spin"], capture_output=True, check=True).stdout
    path = sonde.write("perf.data", stream)
    assert "leaf" in assert_agrees_with_perf(sonde, path)
    assert sonde.folded("-", input=stream) == sonde.folded(path)


def test_forking_cpp_program(sonde, programs):
    path = sonde.folder / "perf.data"
    output_of(*RECORD, "-g", "-o", path, programs / "family")
    assert_agrees_with_perf(sonde, path)
    assert {("family", "family::Worker<int>::step"), ("helper", "family::Worker<long>::step"),
            ("child", "family::Worker<double>::step")} <= {(stack[0], stack[-1]) for stack in sonde_stacks(sonde, path)}


def test_counter_group(sonde, programs):
    path = sonde.folder / "perf.data"
    output_of("perf", "record", "--no-bpf-event", "-e", "{cpu-clock,page-faults}:S", "-o", path, programs / "spin")
    expected = {}
    for period, event in map(str.split, output_of("perf", "script", "-i", path, "-F", "period,event").splitlines()):
        samples, weight = expected.get(event[:-1], (0, 0))
        expected[event[:-1]] = samples + 1, weight + int(period)
    assert expected == {row["event"]: (row["samples"], row["weight"])
                        for row in sonde.rows("events", path) if row["samples"]}


def test_counter_group_in_an_overwritten_ring(sonde, programs):
    path = sonde.folder / "perf.data"
    output_of("perf", "record", "--no-bpf-event", "-e", "{cpu-clock,task-clock}:S", "--overwrite", "-m", "2",
              "--sample-cpu", "-o", path, programs / "spin")
    changes = {}
    for line in output_of("perf", "script", "-i", path, "-F", "cpu,period,event").splitlines():
        cpu, period, event = line.split()
        changes.setdefault((event[:-1], cpu), []).append(int(period))
    expected = Counter()
    for (event, _), periods in changes.items():
        expected[event] += sum(periods[1:])
    assert expected == {row["event"]: row["weight"] for row in sonde.rows("events", path) if row["samples"]}


def join_chunks(chunks, path):
    """Makes the one file that perf would have written, since it cannot carry anything from chunk to chunk."""
    first, data = chunks[0].read_bytes(), b""
    for chunk in chunks:
        contents = chunk.read_bytes()
        at, size = struct.unpack_from("QQ", contents, 40)
        end = at + size
        while at < end:
            kind, _, size = struct.unpack_from("IHH", contents, at)
            record, at = contents[at:at + size], at + size
            repeated = kind in (MMAP, COMM, FORK, MMAP2) and record.endswith(bytes(8))  # it has no time
            data += b"" if repeated and chunk != chunks[0] else record
    start, size = struct.unpack_from("QQ", first, 40)
    features = bytearray(first[start + size:])
    for entry in range(int.from_bytes(first[72:104], "little").bit_count()):
        struct.pack_into("Q", features, 16 * entry, struct.unpack_from("Q", features, 16 * entry)[0] + len(data) - size)
    path.write_bytes(first[:48] + struct.pack("Q", len(data)) + first[56:start] + data + features)
    return path


@pytest.mark.parametrize("flags", [[], ["--buildid-mmap"], ["-z"]], ids=" ".join)
def test_chunks_of_a_forking_program(sonde, programs, flags):
    folder = sonde.folder / "run"
    folder.mkdir()
    # By size, perf overwrites a chunk that ends in the same hundredth of a second. By time, it never closes one after
    # a slow start.
    script = '"$0" 1500 & for _ in 1 2; do sleep 0.5; kill -USR2 $PPID; done; wait; sleep 0.1'
    output_of(*RECORD, "-g", "--switch-output=signal", *flags, "-o", folder / "perf.data",
              "sh", "-c", script, programs / "family")
    chunks = sorted(folder.iterdir())
    assert len(chunks) > 1
    functions = assert_agrees_with_perf(sonde, folder, join_chunks(chunks, sonde.folder / "joined"))
    assert "family::Worker<double>::step" in functions


def test_beside_a_recording_of_everything(sonde, programs):
    """The kernel marks these mappings as having build ids, because the outer recording's have them."""
    require_perf("--all-cpus")
    path = sonde.folder / "perf.data"
    output_of("perf", "record", "--no-bpf-event", "-e", "dummy", "--all-cpus", "--buildid-mmap",
              "-o", sonde.folder / "everything", "--", *RECORD, "-B", "-N", "--no-buildid-mmap", "-o", path,
              programs / "spin", 50)
    assert "leaf" in sonde_functions(sonde, path)


def test_a_binary_rebuilt_after_a_recording_with_no_build_ids(sonde):
    binary = compile_program("spin.c", sonde.folder / "spin")
    path = sonde.folder / "perf.data"
    output_of(*RECORD, "-B", "-N", "--no-buildid-mmap", "-o", path, binary, 50)
    os.utime(binary, (1000, 1000))
    os.utime(path, (2000, 2000))
    os.link(binary, sonde.folder / "as perf does for its cache")
    assert "leaf" in sonde_functions(sonde, path)
    os.utime(binary, (3000, 3000))
    assert "leaf" not in sonde_functions(sonde, path)
    os.replace(compile_program("spin.c", sonde.folder / "new", "-DSTEPS=7"), binary)
    os.utime(binary, (1000, 1000))
    assert "leaf" not in sonde_functions(sonde, path)
    assert "binary_unproven" in sonde.notes(path)


def without_descriptions(stream):
    """As perf wrote streams before 4.14: with no records of features (80) or of events' names (78)."""
    kept, at = stream[:16], 16
    while at < len(stream):
        kind, _, size = struct.unpack_from("IHH", stream, at)
        size += struct.unpack_from("I", stream, at + 8)[0] if kind == 66 else 0
        kept += b"" if kind in (78, 80) else stream[at:at + size]
        at += size
    return kept


def test_tracepoints_in_a_stream_have_their_names(sonde):
    require_namespaces()  # perf mounts tracefs, which must not outlast the test
    events = ["sched:sched_process_exec", "sched:sched_process_exit"]
    stream = subprocess.run(["unshare", "--mount", "perf", "record", "--no-bpf-event", "-e", ",".join(events),
                             "-o", "-", "--", "sh", "-c", "exec true"], capture_output=True, check=True).stdout
    for contents in (stream, without_descriptions(stream)):
        assert sonde.column("events", "samples", "-", key="event", input=contents) == dict(zip(events, (2, 1)))
