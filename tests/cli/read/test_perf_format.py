"""The container: headers, events, the fields of samples, losses, compression and damage."""
import gzip
import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import perf_data as p
from support.perf_data import Event, Recording, with_app

STACKS = {"app;app+0x2ff;app+0x10": 5, "app;app+0x20": 7}


def small(*events, **options):
    data = with_app(*events, **options)
    data.sample(0x1010, time=100, period=5, chain=[p.IN_USER, 0x1010, 0x1300])
    data.sample(0x1020, time=350, period=7)
    return data


def events_of(sonde, contents):
    return {row["event"]: (row["samples"], row["weight"])
            for row in sonde.rows("events", sonde.write("perf.data", contents))}


def warnings_of(sonde, *paths):
    return {code: note["count"] for code, note in sonde.notes(*paths).items() if note["severity"] == "warning"}


@pytest.mark.parametrize("form", ["file", "pipe"])
@pytest.mark.parametrize("writer", [{}, {"big_endian": True}, {"big_endian": True, "long_bits": 32},
                                    {"attr_size": 64}, {"attr_size": 80}, {"attr_size": 136}, {"attr_size": 200}],
                         ids=str)
def test_every_writer_gives_the_same_profile(sonde, form, writer):
    contents = getattr(small(Event("my event"), **writer), form)()
    assert events_of(sonde, contents) == {"my event": (2, 12)}
    assert sonde.folded("perf.data") == STACKS
    assert warnings_of(sonde, "perf.data") == {}


@pytest.mark.parametrize("layout", [{"gap": 4000}, {"attrs_last": True}, {"entry_padding": 8}], ids=str)
def test_offsets_are_followed(sonde, layout):
    data = small(Event("a", ids=(1,), fields=p.USUAL | p.ID), Event("b", ids=(2,), fields=p.USUAL | p.ID))
    data.sample(0x1010, event=1, period=3)
    assert events_of(sonde, data.file(**layout)) == {"a": (2, 12), "b": (1, 3)}


def test_header_with_no_feature_bitmap(sonde):
    data = small()
    contents = data.file()
    assert events_of(sonde, contents[:8] + data.words([72]) + contents[16:]) == {"cycles": (2, 12)}


def test_info(sonde):
    [row] = sonde.rows("info", sonde.write("any name", small().file()))
    assert (row["format"], row["span_ns"], row["tracks"], row["samples"], row["lost_samples"]) == ("perf", 250, 1, 2, 0)


def test_standard_input_and_gzip(sonde):
    assert sonde.folded("-", input=small().pipe()) == STACKS
    assert sonde.folded("-", input=small().file()) == STACKS
    assert sonde.folded(sonde.write("perf.data.gz", gzip.compress(small().file()))) == STACKS


@pytest.mark.parametrize("big_endian", [False, True])
@pytest.mark.parametrize("extra", [p.ID, p.ID | p.ADDR | p.CPU | p.STREAM_ID, p.IDENTIFIER | p.ID | p.CPU])
def test_records_find_their_event_by_id(sonde, extra, big_endian):
    data = with_app(Event("a", ids=tuple(range(100, 400)), fields=p.USUAL | extra),
                    Event("b", ids=(5, 6), fields=p.USUAL | extra), big_endian=big_endian)
    data.comm(7, "renamed", time=200, event=1)
    data.sample(0x1010, identifier=399, period=2)
    data.sample(0x1010, identifier=6, period=3, time=300)
    data.sample(0x1010, identifier=77)
    assert events_of(sonde, data.file()) == {"a": (1, 2), "b": (1, 3)}
    assert sonde.folded("--metric", "b", "perf.data") == {"renamed;app+0x10": 3}
    assert warnings_of(sonde, "perf.data") == {"sample_damaged": 1}


def test_events_with_different_fields_and_a_hidden_dummy(sonde):
    least = p.IDENTIFIER | p.IP | p.TID | p.TIME
    data = with_app(Event("dummy:u", 1, 9, (1,), least), Event("a", ids=(2,), fields=least, period=4000),
                    Event("b", ids=(3,), fields=least | p.CPU | p.PERIOD | p.RAW))
    data.comm(7, "renamed", time=200, event=2)
    data.sample(0x1010, event=1)
    data.sample(0x1020, event=2, period=9, time=201)
    assert events_of(sonde, data.file()) == {"a": (1, 4000), "b": (1, 9)}
    assert sonde.folded("--metric", "a", "perf.data") == {"app;app+0x10": 4000}
    assert sonde.folded("--metric", "b", "perf.data") == {"renamed;app+0x20": 9}


@pytest.mark.parametrize("big_endian", [False, True])
@pytest.mark.parametrize("name, event", [
    ("cycles", Event(None)), ("cpu-clock", Event(None, 1, 0)), ("L1-dcache-load-misses", Event(None, 3, 0x10000)),
    ("raw 0x1a8", Event(None, 4, 0x1A8)), ("cycles", Event(None, 0, 4 << 32)),
    ("instructions:upp", Event(None, 0, 1, flags=p.SAMPLE_ID_ALL | p.EXCLUDE_KERNEL | p.EXCLUDE_HYPERVISOR | 2 << 15))])
def test_names_spelled_from_the_attr(sonde, name, event, big_endian):
    assert list(events_of(sonde, small(event, big_endian=big_endian).file())) == [name]


def test_the_best_source_of_a_name_wins(sonde):
    data = small(Event(None, 2, 316, ids=(4,)))
    assert list(events_of(sonde, data.file(event_types=[(316, "sched:from_table")]))) == ["sched:from_table"]
    data.record(65, data.words([316]) + p.padded("sched:from_record"))
    assert list(events_of(sonde, data.pipe())) == ["sched:from_record"]
    data.records.insert(0, data.encode(78, data.words([2, 4]) + p.padded("updated")))
    data.record(78, data.words([0, 4]) + p.padded("a unit"))
    assert list(events_of(sonde, data.pipe())) == ["updated"]
    data.features = Recording(Event("described", 2, 316, ids=(4,))).features
    assert list(events_of(sonde, data.pipe(names_first=True))) == ["described"]


def test_two_events_of_one_name_are_not_added_up(sonde):
    data = small(Event("cycles", ids=(1,), fields=p.USUAL | p.ID), Event("cycles", ids=(2,), fields=p.USUAL | p.ID))
    data.sample(0x1010, event=1, period=3)
    assert events_of(sonde, data.file()) == {"cycles": (2, 12), "cycles#2": (1, 3)}


@pytest.mark.parametrize("branch_type", [0, p.BRANCH_HW_INDEX, p.BRANCH_HW_INDEX | p.BRANCH_COUNTERS])
def test_a_sample_with_every_field(sonde, branch_type):
    data = with_app(Event(fields=2**17 - 1, read_format=p.READ_ID, branch_type=branch_type, registers=0xFF0FFF))
    data.sample(0x1010, chain=[p.IN_USER, 0x1010, 0x1300], totals=[(1, 5)], branches=[2**40, 2**41])
    data.sample(0x1020, totals=[(1, 12)], registers=[2**50] * 20)
    assert sonde.folded(sonde.write("perf.data", data.file())) == STACKS
    assert warnings_of(sonde, "perf.data") == {}


@pytest.mark.parametrize("extra", [0, p.READ_ENABLED | p.READ_RUNNING, p.READ_ENABLED | p.READ_LOST])
def test_a_group_gives_one_sample_for_each_member_that_changed(sonde, extra):
    shape = {"fields": p.USUAL | p.ID | p.READ, "read_format": p.READ_GROUP | p.READ_ID | extra}
    data = with_app(Event("leader", ids=(1, 2), **shape), Event("member", ids=(3, 4), **shape))
    data.sample(0x1010, totals=[(1, 100), (3, 10)])
    data.sample(0x1010, totals=[(2, 50), (4, 0)], identifier=2)
    data.sample(0x1020, totals=[(1, 250), (3, 10)])
    data.sample(0x1030, totals=[(1, 300), (3, 17)])
    assert events_of(sonde, data.file()) == {"leader": (4, 350), "member": (2, 17)}
    assert sonde.folded("--metric", "member", "perf.data") == {"app;app+0x10": 10, "app;app+0x30": 7}


def test_a_single_counter(sonde):
    data = with_app(Event(fields=p.USUAL | p.READ, read_format=p.READ_ENABLED | p.READ_ID | p.READ_LOST))
    for totals in (1, 40), (2, 5), (1, 100):
        data.sample(0x1010, totals=[totals])
    assert events_of(sonde, data.file()) == {"cycles": (3, 105)}


def test_totals_are_compared_in_order_of_time(sonde):
    data = with_app(Event(fields=p.USUAL | p.READ, read_format=p.READ_ID))
    for time, ip, total in (300, 0x1030, 70), (100, 0x1010, 10), (200, 0x1020, 30):
        data.sample(ip, time=time, totals=[(1, total)])
    path = sonde.write("perf.data", data.file())
    assert sonde.folded(path) == {"app;app+0x10": 10, "app;app+0x20": 20, "app;app+0x30": 40}


@pytest.mark.parametrize("fields, injected", [(p.USUAL, False), (p.USUAL, True), (p.USUAL & ~p.TIME, False)])
def test_an_overwritten_ring_counts_from_its_oldest_sample(sonde, fields, injected):
    data = with_app(Event(fields=fields | p.READ, read_format=p.READ_ID, flags=p.SAMPLE_ID_ALL | p.WRITE_BACKWARD))
    newest_first = [(300, 0x1030, 9070), (200, 0x1020, 9030), (100, 0x1010, 9010)]
    for time, ip, total in sorted(newest_first) if injected else newest_first:
        data.sample(ip, time=time, totals=[(1, total)])
    path = sonde.write("perf.data", data.file())
    assert sonde.folded(path) == {"app;app+0x20": 20, "app;app+0x30": 40}
    assert sonde.notes(path)["counter_start_unknown"]["count"] == 1


def test_each_dump_of_a_ring_counts_on_its_own(sonde):
    (sonde.folder / "dumps").mkdir()
    for dump in 1, 2:
        data = with_app(Event(fields=p.USUAL | p.READ, read_format=p.READ_ID, flags=p.SAMPLE_ID_ALL | p.WRITE_BACKWARD))
        for step in 2, 1, 0:
            data.sample(0x1010, time=1000 * dump + step, totals=[(1, 9000 * dump + 10 * step)])
        sonde.write(f"dumps/perf.data.202601010000000{dump}", data.file())
    assert [(row["samples"], row["weight"]) for row in sonde.rows("events", "dumps")] == [(4, 40)]


@pytest.mark.parametrize("overflows, hardware, closing, lost", [
    ([30, 12], [], [], 42), ([30], [4], [], 34), ([30, 12], [], [40, 10], 50), ([], [], [0], 0)])
def test_losses_are_counted_once(sonde, overflows, hardware, closing, lost):
    data = small()
    for count in overflows:
        data.lost(count, time=200)
    for count in hardware:
        data.lost_samples(count, time=210)
    for count in closing:
        data.lost_samples(count)
    assert sonde.rows("info", sonde.write("perf.data", data.file()))[0]["lost_samples"] == lost
    assert warnings_of(sonde, "perf.data") == ({"samples_lost": lost} if lost else {})


def test_filtering_is_no_loss_but_throttling_and_missing_maps_are_warnings(sonde):
    data = small()
    data.lost_samples(9, misc=1 << 15)
    data.kernel_record(5, data.words([200, 0, 0]), time=200)
    data.mmap(7, 0x9000, 0x1000, "/lib/last", misc=p.USER | 1 << 12)
    assert warnings_of(sonde, sonde.write("perf.data", data.file())) == {"throttled": 1, "maps_incomplete": 1}
    assert sonde.notes("perf.data")["samples_filtered"]["count"] == 9


def test_unknown_records_features_and_payloads_are_skipped(sonde):
    data = small()
    payload = data.records[-1]
    data.records[2:2] = [data.encode(200, b"odd"), data.encode(30, bytes(16)), data.encode(5000, bytes(8)),
                         data.encode(66, data.pack("I", len(payload))) + payload,
                         data.encode(71, data.words([len(payload), 0, 0, 0, 0])) + payload]
    data.features.update({1: b"formats", 5: b"", 40: b"new", 255: b"newer"})
    for contents in data.file(), data.pipe():
        assert sonde.folded(sonde.write("perf.data", contents)) == STACKS
        assert warnings_of(sonde, "perf.data") == {}
        counts = sonde.column("notes", "count", "perf.data", key="code")
        assert (counts["hardware_trace_skipped"], counts["record_unknown"]) == (1, 3)


@pytest.mark.parametrize("text", [b"[ perf record: Woken up 1 times to write data ]\n", b"Warning: text\n" * 9000],
                         ids=["short", "long"])
def test_text_after_a_stream_is_reported(sonde, text):
    assert sonde.folded(sonde.write("perf.data", small().pipe() + text)) == STACKS
    assert f"last {len(text)} bytes" in sonde.notes("perf.data")["cut_short"]["message"]


@pytest.mark.parametrize("form", ["file", "pipe"])
@pytest.mark.parametrize("kind, piece", [(81, 13), (83, 13), (81, 10000)])
def test_compressed_records(sonde, form, kind, piece):
    data = small()
    data.compress(kind=kind, piece=piece)
    assert sonde.folded(sonde.write("perf.data", getattr(data, form)())) == STACKS
    assert warnings_of(sonde, "perf.data") == {}


def test_runs_of_samples_across_reads_and_between_other_records(sonde):
    data = with_app(Event(fields=p.USUAL & ~p.TIME))
    for number in range(3):
        data.mmap(7, 0x1000, 0x1000, f"/lib{number}")
        data.sample(0x1010)
        data.records += data.records[-1:] * (5000 * number)
    assert sonde.folded(sonde.write("perf.data", data.file())) == {
        "app;lib0+0x10": 1, "app;lib1+0x10": 5001, "app;lib2+0x10": 10001}


def test_one_compressed_record_can_hold_megabytes(sonde):
    data = small()
    data.records += data.records[-1:] * 50000
    data.compress(piece=10**7)
    assert events_of(sonde, data.file()) == {"cycles": (50002, 12 + 7 * 50000)}


def test_damaged_compression_keeps_what_came_before(sonde):
    data = small()
    data.compress()
    data.record(81, b"\xff" * 40)
    assert sonde.folded(sonde.write("perf.data", data.file())) == STACKS
    assert warnings_of(sonde, "perf.data") == {"compression_damaged": 1}


def test_a_compressed_record_that_overstates_its_length(sonde):
    data = small()
    data.record(83, data.words([100]) + bytes(8))
    assert warnings_of(sonde, sonde.write("perf.data", data.file())) == {"record_damaged": 1}


@pytest.mark.parametrize("compressed", [False, True])
def test_directory(sonde, compressed):
    head, first, second = Recording(), Recording(), Recording()
    head.comm(7, "app")
    first.sample(0x1010, period=5, chain=[p.IN_USER, 0x1010, 0x1300])
    second.mmap(7, 0x1000, 0x1000, "/opt/app", time=50)
    second.sample(0x1020, period=7)
    if compressed:
        first.compress()
        second.compress()
    folder = head.directory(sonde.folder / "run", [first.records, [], second.records])
    assert sonde.folded(folder) == sonde.folded(folder / "data") == sonde.folded("data", cwd=folder) == STACKS
    assert warnings_of(sonde, folder) == {}
    assert "are not all beside it" in sonde.run("report", sonde.write("alone", head.file()), status=3).stderr


def test_directory_that_lacks_a_part(sonde):
    data = small()
    samples, data.records = data.records[2:], data.records[:2]
    folder = data.directory(sonde.folder / "run", [samples[:1], [], samples[1:]])
    (folder / "data.1").unlink()
    assert sonde.folded(folder) == STACKS
    assert warnings_of(sonde, folder) == {"parts_missing": 1}


def test_unfinished_directory(sonde):
    data = small()
    samples, data.records = data.records[2:], data.records[:2]
    folder = data.directory(sonde.folder / "run", [samples])
    (folder / "data").write_bytes(data.file(finished=False))
    assert sonde.folded(folder) == STACKS
    assert warnings_of(sonde, folder) == {"unfinished": 1}


def test_unfinished_file(sonde):
    contents = small(Event("never written")).file(finished=False)
    assert events_of(sonde, contents) == {"cycles": (2, 12)}
    assert warnings_of(sonde, "perf.data") == {"unfinished": 1}
    assert events_of(sonde, contents[:-3]) == {"cycles": (1, 5)}


def test_finished_file_with_no_records(sonde):
    assert "nothing could be read" in sonde.run("report", sonde.write("perf.data", Recording().file()), status=3).stderr
    data = Recording()
    data.comm(7, "app")
    assert sonde.rows("info", sonde.write("perf.data", data.file()))[0]["samples"] == 0


@pytest.mark.parametrize("form", ["file", "pipe"])
def test_a_cut_file_gives_its_whole_samples_and_a_warning(sonde, form):
    data = small()
    contents = getattr(data, form)()
    ends = [contents.index(record) + len(record) for record in data.records]
    readable_from = 104 + 144 if form == "file" else 16 + 136

    def check(length):
        path = sonde.write(f"cut{length}", contents[:length])
        if length < readable_from:
            assert path.name in sonde.run("report", path, status=3).stderr
            return
        run = sonde.run("report", "-r", "info,notes", "--format", "json", path, status=None)
        if length < ends[2] and "nothing could be read" in run.stderr:
            return
        result = run.stdout.replace(" ", "")
        assert f'"samples":{sum(end <= length for end in ends[2:])},' in result
        # A stream that ends between records cannot be told from a whole one.
        assert "cut_short" in result or (form == "pipe" and length % 4 == 0)

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(check, [*range(0, len(contents), 13), *(end - 1 for end in ends)]))


def test_damaged_bytes_never_crash(sonde):
    shape = {"fields": 2**17 - 1, "read_format": 31, "registers": 0xFF0FFF, "branch_type": p.BRANCH_CALL_STACK}
    data = with_app(Event("a", ids=(1,), **shape), Event("b", ids=(2,), **shape))
    data.kernel_map()
    data.fork(8, 7, time=5)
    data.kernel_symbol(0x500, 16, "bpf", time=6)
    data.deferred_chain(1, [0x1010], time=7, pid=8)
    data.sample(0x505, pid=8, mode=p.KERNEL, chain=[p.IN_KERNEL, 0x505, p.IN_USER_LATER, 1], totals=[(1, 5), (2, 6)])
    data.sample(0x1010, branches=[0x1020], registers=[0x1010] * 20, stack=bytes(32), totals=[(1, 9)])
    data.build_id("/opt/app", b"x" * 20)
    for version in 1, 2:
        data.symbols(version, "/opt/app", p.FILE_ELF, [(0, 100, "f")], anchor=0)

    def check(seed):
        generator = random.Random(seed)
        contents = bytearray(data.pipe() if seed % 2 else data.file())
        for _ in range(12):
            contents[generator.randrange(16, len(contents))] = generator.choice([0, 1, 8, 0x7F, 0x80, 0xFF])
        result = sonde.run("report", "-r", "hot,info", sonde.write(f"damaged{seed}", contents), status=None)
        assert result.returncode in (0, 3), (seed, result.stderr)

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(check, range(120)))


def test_any_number_of_threads_gives_the_same_output(sonde):
    generator = random.Random(1)
    data = with_app()
    for time in range(1, 20000):
        pid = generator.randrange(7, 12)
        if time % 500 == 0:
            data.mmap(pid, 0x1000, 0x800, f"/lib/{time}", time=time)
            data.comm(pid, f"name{time}", time=time)
        chain = [0x1000 + 0x200 * generator.randrange(8) for _ in range(generator.randrange(1, 5))]
        data.sample(chain[0], pid, time=time + generator.randrange(300), period=time, chain=[p.IN_USER, *chain])
    path = sonde.write("perf.data", data.file())
    for command in ["report", "-r", "hot,info,notes", "--format", "json"], ["convert", "--format", "folded", "-o", "-"]:
        assert sonde.run(*command, "--threads", 1, path).stdout == sonde.run(*command, "--threads", 4, path).stdout
    assert sum(sonde.folded("--threads", 4, path).values()) == sum(range(20000))


@pytest.mark.parametrize("threads", [1, 4])
def test_stacks_that_threads_and_events_share_keep_their_own_weights(sonde, threads):
    generator, expected = random.Random(1), [Counter(), Counter()]
    data = with_app(*(Event(name, 0, i, (i + 1,), p.USUAL | p.IDENTIFIER) for i, name in enumerate("ab")))
    data.comm(7, "helper", tid=8)
    turns = [(generator.choice([7, 8]), generator.randrange(2), generator.choices([0x10, 0x20, 0x30], k=5))
             for _ in range(10_000)]
    for time, (tid, event, offsets) in enumerate(turns + [(7, 0, [0x40])] * 70_000, 1):  # more than a 16-bit count
        leaf, *callers = (0x1000 + offset for offset in offsets)
        data.sample(leaf, tid=tid, time=time, period=time, event=event,
                    chain=[p.IN_USER, leaf, *(address + 1 for address in callers)])
        frames = ["app" if tid == 7 else "helper", *(f"app+{offset:#x}" for offset in offsets[::-1])]
        expected[event][";".join(frames)] += time
    path = sonde.write("perf.data", data.file())
    assert [sonde.folded("--threads", threads, "--metric", name, path) for name in "ab"] == expected
