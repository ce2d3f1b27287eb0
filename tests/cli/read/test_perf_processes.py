"""Placing samples: call chains, order, processes, maps, the kernel, JIT code, chunks and simpleperf."""
import random
import resource

import pytest
from support import perf_data as p
from support.perf_data import KERNEL_TEXT, Event, Recording, with_app

MODULE = 0xFFFFFFFFC0000000
KALLSYMS = f"""0000000000000000 A fixed_percpu_data
{KERNEL_TEXT:x} T _text
{KERNEL_TEXT + 0x100:x} T do_syscall
{KERNEL_TEXT + 0x200:x} t an_alias
{KERNEL_TEXT + 0x200:x} T vfs_read
{KERNEL_TEXT + 0x300:x} T _etext
{MODULE:x} t ext4_read\t[ext4]
"""


@pytest.fixture
def data():
    return with_app()


def stacks(sonde, recording, *flags):
    return sonde.folded(*flags, sonde.write("perf.data", recording.file()))


def hot(sonde, key):
    return {name: count for name, count in sonde.column("hot", "self_samples", "--by", key, "perf.data").items()
            if count}


def with_kallsyms(sonde, text=KALLSYMS):
    return "--kallsyms", sonde.write("kallsyms", text)


def test_chain_through_the_kernel(sonde, data):
    data.kernel_map()
    data.sample(KERNEL_TEXT + 0x200, mode=p.KERNEL,
                chain=[p.IN_KERNEL, KERNEL_TEXT + 0x200, KERNEL_TEXT + 0x200, p.IN_USER, 0x1010, 0x1020, 0, 0x99999])
    assert stacks(sonde, data, *with_kallsyms(sonde)) == {
        "app;[unknown];[unknown];app+0x1f;app+0x10;do_syscall;vfs_read": 1}


def test_long_chains_that_share_their_outer_callers(sonde, data):
    generator, expected = random.Random(3), {}
    for _ in range(500):
        offsets = [generator.choice([0x10, 0x10, 0x10, 0x20]) for _ in range(generator.randrange(1, 15))]
        callers = [0x1001 + offset for offset in reversed(offsets[:-1])]
        data.sample(0x1000 + offsets[-1], chain=[p.IN_USER, 0x1000 + offsets[-1], *callers])
        stack = ";".join(["app", *(f"app+{offset:#x}" for offset in offsets)])
        expected[stack] = expected.get(stack, 0) + 1
    assert stacks(sonde, data) == expected


def test_markers_and_not_addresses_choose_the_maps(sonde, data):
    data.kernel_map()
    data.sample(0x1010, chain=[p.IN_USER, 0x1010, KERNEL_TEXT + 0x110])
    data.sample(0x1010, mode=p.KERNEL, period=2)
    data.sample(0x1010, mode=p.HYPERVISOR, period=4, chain=[p.IN_HYPERVISOR, 0x1010, p.IN_USER, 0x1020])
    data.sample(0x1010, mode=p.GUEST_USER, period=8, chain=[p.IN_GUEST, p.IN_GUEST_USER, 0x1010])
    assert stacks(sonde, data, *with_kallsyms(sonde)) == {
        "app;[unknown];app+0x10": 1, "app;[unknown]": 10, "app;app+0x20;[unknown]": 4}


def test_deferred_chains(sonde, data):
    data.kernel_map()
    for tid, cookie in (7, 1), (7, 1), (7, 2), (8, 1):
        data.sample(KERNEL_TEXT + 0x100, tid=tid, mode=p.KERNEL,
                    chain=[p.IN_KERNEL, KERNEL_TEXT + 0x100, p.IN_USER_LATER, cookie])
    data.deferred_chain(1, [0x1010, 0x1020], pid=7, time=200)
    data.deferred_chain(1, [0x1030], pid=7, tid=8, time=200)
    assert stacks(sonde, data, *with_kallsyms(sonde)) == {
        "app;app+0x1f;app+0x10;do_syscall": 2, "app;do_syscall": 1, ":8;app+0x30;do_syscall": 1}
    assert sonde.notes("perf.data")["deferred_chain_missing"]["count"] == 1


def test_lbr_call_stacks(sonde):
    data = with_app(Event(fields=p.USUAL | p.BRANCH_STACK, branch_type=p.BRANCH_CALL_STACK | p.BRANCH_HW_INDEX))
    data.kernel_map()
    data.sample(0x1010, chain=[p.IN_USER, 0x1010, 0xBAD], branches=[0x1100, 0x1200])
    data.sample(KERNEL_TEXT + 0x100, mode=p.KERNEL, chain=[p.IN_KERNEL, KERNEL_TEXT + 0x100, p.IN_USER, 0x1010, 0xBAD],
                branches=[0x1100])
    assert stacks(sonde, data, *with_kallsyms(sonde)) == {
        "app;app+0x200;app+0x100;app+0x10": 1, "app;app+0x100;app+0x10;do_syscall": 1}


def test_time_and_not_file_order_decides(sonde):
    data = Recording()
    data.sample(0x1010, time=300, period=1)
    data.record(68)
    data.record(68)
    data.mmap(7, 0x1000, 0x1000, "/new", time=200)
    data.sample(0x1010, time=150, period=2)
    data.mmap(7, 0x1000, 0x1000, "/old", time=100)
    data.sample(0x1010, time=50, period=4)
    data.comm(7, "synthesized last")
    assert stacks(sonde, data) == {
        "synthesized last;new+0x10": 1, "synthesized last;old+0x10": 2, "synthesized last;[unknown]": 4}


@pytest.mark.parametrize("event", [Event(flags=0), Event(fields=p.USUAL & ~p.TIME)])
def test_file_order_decides_without_times(sonde, event):
    data = with_app(event)
    data.sample(0x1010, time=900)
    data.fork(8, 7)
    data.mmap(7, 0x1000, 0x1000, "/new")
    data.sample(0x1010, time=100, period=2)
    data.sample(0x1010, pid=8, time=100, period=4)
    assert stacks(sonde, data) == {"app;app+0x10": 5, "app;new+0x10": 2}


def test_a_new_map_splits_an_old_one(sonde, data):
    data.mmap(7, 0x1400, 0x400, "/lib/middle", offset=0x5000, old=True, time=10)
    for address in 0x13FF, 0x1400, 0x17FF, 0x1800, 0x2000:
        data.sample(address)
    assert set(stacks(sonde, data)) == {
        "app;app+0x3ff", "app;middle+0x5000", "app;middle+0x53ff", "app;app+0x800", "app;[unknown]"}


def test_the_offset_of_the_vdso_means_nothing(sonde, data):
    data.mmap(7, 0x7000, 0x1000, "[vdso]", offset=0x7000)
    data.sample(0x7010)
    assert stacks(sonde, data) == {"app;[vdso]+0x10": 1}


def test_build_ids_of_a_guest_and_of_the_kernel_by_its_file(sonde, data):
    data.kernel_map()
    data.build_id("/boot/vmlinux-6.1", b"\1" * 20, mode=p.KERNEL)
    data.build_id("/opt/app", b"\2" * 20)
    data.build_id("/opt/app", b"\3" * 20, mode=p.GUEST_USER)
    data.sample(KERNEL_TEXT, mode=p.KERNEL, chain=[p.IN_KERNEL, KERNEL_TEXT, p.IN_USER, 0x1010])
    sonde.write("perf.data", data.file())
    found = sonde.run("query", "--format", "csv", "select build_id from frame order by 1", "perf.data").stdout
    assert found.split()[1:] == ["01" * 20, "02" * 20]


@pytest.mark.parametrize("in_raw_data", [False, True])
def test_off_cpu_time(sonde, in_raw_data):
    fields = p.USUAL | p.IDENTIFIER
    data = with_app(Event(ids=(1,), fields=fields), Event("offcpu-time", 1, 10, (2,), fields | p.RAW * in_raw_data))
    data.sample(0x1010, time=100)
    chain = [p.IN_USER, 0x1020, 0x1031]
    for time in 150, 2**64 - 2**32:
        if in_raw_data:
            raw = data.pack("II", 7, 7) + data.words([500, len(chain), *chain, 0]) + bytes(4)
            data.sample(KERNEL_TEXT, pid=0, mode=p.KERNEL, time=time, event=1, raw=raw)
        else:
            data.sample(0x1020, time=time, period=500, chain=chain, event=1)
    assert stacks(sonde, data, "--metric", "offcpu-time") == {"app;app+0x30;app+0x20": 1000}
    assert sonde.rows("info", "perf.data")[0]["span_ns"] == 50
    assert sonde.notes("perf.data")["off_cpu_untimed"]["count"] == 1


def test_fork_exec_exit_and_reuse(sonde, data):
    data.fork(8, 7, time=10)
    data.mmap(7, 0x1000, 0x1000, "/parent-only", time=20)
    data.sample(0x1001, pid=8, time=30)
    data.comm(8, "tool", is_exec=True, time=40)
    data.mmap(8, 0x1000, 0x2000, "/bin/tool", time=41)
    data.sample(0x1002, pid=8, time=50)
    data.exit(8, time=60)
    data.sample(0x1003, pid=8, time=61)
    data.fork(8, 7, time=70)
    data.sample(0x1004, pid=8, time=80)
    data.sample(0x2005, pid=8, time=80)
    assert set(stacks(sonde, data)) == {
        "app;app+0x1", "tool;tool+0x2", "tool;tool+0x3", "app;parent-only+0x4", "app;[unknown]"}


def test_threads_share_maps_but_not_names(sonde, data):
    data.fork(7, 7, tid=9, time=10)
    data.mmap(7, 0x3000, 0x1000, "/late", time=15)
    data.sample(0x3001, tid=9, time=20)
    data.comm(7, "worker", tid=9, time=30)
    data.sample(0x3002, tid=9, time=40)
    data.sample(0x3003, time=40)
    assert set(stacks(sonde, data)) == {"app;late+0x1", "worker;late+0x2", "app;late+0x3"}
    assert list(hot(sonde, "process").values()) == [3]
    assert sorted(hot(sonde, "thread").values()) == [1, 2]


def test_a_synthesized_fork_copies_no_maps(sonde, data):
    data.fork(8, 7, synthesized=True)
    data.comm(8, "daemon")
    data.sample(0x1010, pid=8)
    assert stacks(sonde, data) == {"daemon;[unknown]": 1}


def test_odd_threads(sonde, data):
    data.comm(9, b"caf\xe9 with a long name")
    for pid in 0, 9, 55, p.NOBODY:
        data.sample(0x1010, pid=pid)
    sonde.write("perf.data", data.file())
    assert set(hot(sonde, "comm")) == {"swapper", "caf\ufffd with a long name", ":55", ":-1"}


def test_random_histories_match_a_plain_replay(sonde):
    generator = random.Random(2)
    data, maps, expected = Recording(), {}, {}
    for time in range(1, 3000):
        pid, other, page, choice = (generator.randrange(1, limit) for limit in (6, 6, 30, 20))
        if choice == 1 and pid != other:
            data.fork(pid, other, time=time)
            maps[pid] = dict(maps.get(other, {}))
        elif choice < 5:
            data.mmap(pid, page << 12, other << 12, f"/m{time}", time=time)
            maps.setdefault(pid, {}).update({page + i: f"m{time}+{i << 12:#x}" for i in range(other)})
        else:
            data.sample(page << 12, pid, time=time)
            stack = f":{pid};" + maps.get(pid, {}).get(page, "[unknown]")
            expected[stack] = expected.get(stack, 0) + 1
    generator.shuffle(data.records)
    assert stacks(sonde, data) == expected


@pytest.mark.parametrize("extent", [
    {}, {"length": 2**64 - 1}, {"start": 0x15600000, "length": 2**63, "offset": KERNEL_TEXT},
    {"start": 0, "length": 2**64 - 1, "path": "[kernel.kallsyms]"}, None], ids=str)
def test_kernel_and_modules_whatever_the_map_says(sonde, data, extent):
    data.kernel_map(MODULE, 0x1000, "/lib/modules/ext4.ko.gz", 0)
    if extent is not None:
        data.kernel_map(**extent)
    data.sample(KERNEL_TEXT + 0x1FF, mode=p.KERNEL)
    data.sample(MODULE + 8, mode=p.KERNEL)
    assert set(stacks(sonde, data, *with_kallsyms(sonde))) == {"app;do_syscall", "app;ext4_read"}
    assert hot(sonde, "module") == {"[kernel.kallsyms]": 1, "/lib/modules/ext4.ko.gz": 1}


@pytest.mark.parametrize("offset", [None, 0], ids=["perf", "simpleperf"])
def test_kallsyms_of_another_boot(sonde, data, offset):
    data.kernel_map(KERNEL_TEXT + 0x200000, offset=offset)
    data.kernel_map(MODULE, 0x1000, "/lib/modules/other.ko", 0)
    data.sample(KERNEL_TEXT + 0x200100, mode=p.KERNEL)
    data.sample(MODULE + 8, mode=p.KERNEL)
    assert set(stacks(sonde, data, *with_kallsyms(sonde))) == {"app;do_syscall", "app;other.ko+0x8"}
    assert "kernel_modules_moved" in sonde.notes(*with_kallsyms(sonde), "perf.data")


def test_kernel_without_usable_symbols(sonde, data):
    data.kernel_map()
    data.build_id("[kernel.kallsyms]", b"another kernel", mode=p.KERNEL)
    data.sample(KERNEL_TEXT + 0x100, mode=p.KERNEL)
    assert stacks(sonde, data) == {"app;[kernel.kallsyms]+0x100": 1}
    assert "kernel_symbols_missing" in sonde.notes("perf.data")
    hidden = with_kallsyms(sonde, "0000000000000000 T _text\n0000000000000000 T do_syscall\n")
    assert sonde.notes(*hidden, "perf.data")["kernel_symbols_hidden"]["severity"] == "warning"
    assert "no-such-file" in sonde.run("report", "--kallsyms", "no-such-file", "perf.data", status=None).stderr


def test_kallsyms_that_perf_cached_before_the_kernel_was_replaced(sonde, data, monkeypatch):
    data.kernel_map()
    data.build_id("[kernel.kallsyms]", b"\xab" * 20, mode=p.KERNEL)
    data.sample(KERNEL_TEXT + 0x100, mode=p.KERNEL)
    sonde.write(f"home/.debug/.build-id/ab/{'ab' * 19}/kallsyms", KALLSYMS)
    monkeypatch.setenv("HOME", str(sonde.folder / "home"))
    assert stacks(sonde, data) == {"app;do_syscall": 1}


def test_kallsyms_in_symfs_or_kcore_dir(sonde, data):
    data.kernel_map()
    data.sample(KERNEL_TEXT + 0x100, mode=p.KERNEL)
    sonde.write("root/proc/kallsyms", KALLSYMS)
    assert stacks(sonde, data, "--symfs", "root") == {"app;do_syscall": 1}
    sonde.write("run/kcore_dir/kallsyms", KALLSYMS)
    sonde.write("run/data", data.file())
    assert sonde.folded("run") == {"app;do_syscall": 1}


def test_32_bit_kernel_with_modules_below_it(sonde):
    data = with_app(machine="armv7l")
    data.kernel_map(0x80008200, 0x7FFF7DFF, "[kernel.kallsyms]_stext")
    data.kernel_map(0x7F000000, 0x1000, "/lib/modules/wifi.ko", 0)
    for address in 0x80008310, 0x7F000010, 0x1010:
        data.sample(address, mode=p.KERNEL)
    flags = with_kallsyms(sonde, "80008200 T _stext\n80008300 T idle\n80008308 t $a\n7f000000 t scan\t[wifi]\n")
    assert set(stacks(sonde, data, *flags)) == {"app;idle", "app;scan", "app;[unknown]"}


def test_bpf_programs_come_and_go(sonde, data):
    data.kernel_map()
    data.kernel_symbol(MODULE, 0x100, "bpf_prog_first", time=10)
    data.kernel_symbol(MODULE, 0x100, "bpf_prog_first", time=30, removed=True)
    data.kernel_symbol(MODULE, 0x100, "bpf_prog_second", time=40)
    data.sample(MODULE + 4, mode=p.KERNEL, time=20)
    data.sample(MODULE + 4, mode=p.KERNEL, time=50)
    assert set(stacks(sonde, data)) == {"app;bpf_prog_first", "app;bpf_prog_second"}


@pytest.mark.parametrize("name, flags", [("//anon", 2), ("/memfd:jit (deleted)", 1), ("/dev/zero (deleted)", 1),
                                         ("[heap]", 2), ("/mnt/huge/code", 0x40001)])
def test_jit_map(sonde, data, name, flags):
    data.mmap(7, 0x50000, 0x1000, name, offset=0x50000, flags=flags)
    sonde.write("root/tmp/perf-7.map", "50200 100 stale\n0x50000 0x10 LazyCompile:*add app.js:1:9\n"
                "not a line\n501f0 20 fresh\n50400 10 half writ")
    for address in 0x50008, 0x50208, 0x50218, 0x50408:
        data.sample(address)
    sonde.write("perf.data", data.file())
    names = set(sonde.column("hot", "self_samples", "--symfs", "root", "perf.data"))
    assert [name[-8:] for name in names - {"add (app.js:1)", "fresh", "stale"}] == ["+0x50408"]
    assert len(names) == 4
    assert "jit_map_missing" in sonde.notes("perf.data")


def three_chunks():
    """A child is forked in the first, and the others repeat only the original target."""
    chunks = [with_app(), with_app(), with_app()]
    chunks[0].fork(8, 7, time=10**9)
    chunks[0].comm(8, "child", time=10**9 + 1)
    chunks[0].mmap(8, 0x5000, 0x1000, "/lib/plugin", time=10**9 + 2)
    for number, chunk in enumerate(chunks):
        chunk.sample(0x5000 + number, pid=8, time=(2 + number) * 10**9, chain=[p.IN_USER, 0x5000 + number, 0x1011])
    return chunks


def write_chunks(sonde, chunks, hours=(1, 2, 3)):
    return [sonde.write(f"run/perf.data.20240101{hour:02}000000", chunk.file()) for hour, chunk in zip(hours, chunks)]


CHUNK_STACKS = {f"child;app+0x10;plugin+0x{number}": 1 for number in range(3)}


@pytest.mark.parametrize("hours", [(1, 2, 3), (2, 3, 1)])
def test_chunks_carry_process_state(sonde, hours):
    paths = write_chunks(sonde, three_chunks(), hours)
    assert sonde.folded("run") == sonde.folded(*reversed(paths)) == CHUNK_STACKS
    assert [row["samples"] for row in sonde.rows("info", "run")] == [3]
    assert [row["samples"] for row in sonde.rows("events", "run")] == [3]


def test_compressed_chunks_share_one_stream(sonde):
    chunks, compressor = three_chunks(), p.Compressor()
    for chunk in chunks:
        chunk.compress(compressor)
    paths = write_chunks(sonde, chunks)
    assert sonde.folded("run") == sonde.folded(*reversed(paths)) == CHUNK_STACKS
    assert "cannot be decoded" in sonde.run("report", *paths[1:], status=3).stderr


def test_chunk_left_by_a_killed_perf_and_an_unreadable_one(sonde):
    chunks = three_chunks()
    write_chunks(sonde, chunks[:2])
    sonde.write("run/perf.data", chunks[2].file(finished=False))
    sonde.write("run/perf.data.2024010109000000", chunks[2].file()[:120])
    assert sonde.folded("run") == CHUNK_STACKS
    assert {"unfinished", "chunk_unreadable"} <= set(sonde.notes("run"))


def test_compressed_chunk_left_by_a_killed_perf(sonde):
    chunks, compressor = three_chunks(), p.Compressor()
    for chunk in chunks:
        chunk.compress(compressor)
    write_chunks(sonde, chunks[:2])
    sonde.write("run/perf.data", chunks[2].file(finished=False))
    assert sonde.folded("run") == CHUNK_STACKS


def test_more_chunks_than_the_soft_limit_on_open_files(sonde, data):
    data.sample(0x1010)
    write_chunks(sonde, [data] * 60, range(60))
    hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    assert sonde.folded("run", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (40, hard))) == {
        "app;app+0x10": 60}


@pytest.mark.parametrize("compressed", [False, True])
def test_a_later_chunk_does_not_rewrite_the_past(sonde, compressed):
    first, second, compressor = with_app(), Recording(), p.Compressor()
    first.sample(0x1001, time=10**9)
    first.comm(7, "tool", is_exec=True, time=10**9 + 10)
    first.mmap(7, 0x1000, 0x1000, "/bin/tool", time=10**9 + 20)
    second.comm(7, "tool")
    second.mmap(7, 0x1000, 0x1000, "/bin/tool")
    second.sample(0x1002, time=10**9 + 30)
    if compressed:
        first.compress(compressor)
        second.compress(compressor)
    write_chunks(sonde, [first, second])
    assert sonde.folded("run") == {"app;app+0x1": 1, "tool;tool+0x2": 1}


@pytest.mark.parametrize("version", [1, 2])
def test_simpleperf_symbols(sonde, version):
    data = Recording(Event(None, 1, 0))
    data.meta(clockid="monotonic", event_type_info="cpu-clock:u,1,0")
    data.comm(7, "com.example.application")
    data.kernel_map(0, 2**64 - 1, "[kernel.kallsyms]")
    data.symbols(version, "[kernel.kallsyms]", p.FILE_KERNEL, [(KERNEL_TEXT, 16, "schedule")])
    data.kernel_map(MODULE, 0x1000, "/vendor/wlan.ko", 0)
    data.symbols(version, "/vendor/wlan.ko", p.FILE_MODULE, [(0x48, 4, "scan")], lowest=0x40, anchor=0x100)
    data.mmap(7, 0x10000, 0x1000, "/base.apk!/lib/libx.so", offset=0x3000)
    data.symbols(version, "/base.apk!/lib/libx.so", p.FILE_ELF, [(0x8010, 4, "_ZN1x4drawEv")], 0x8000, 0x3100)
    data.mmap(7, 0x20000, 0x1000, "/base.vdex", offset=0x1000, protection=1)
    data.symbols(version, "/base.vdex", p.FILE_DEX, [(0x1020, 4, "Main.run")])
    data.mmap(7, 0x30000, 0x100, "perf.data_jit_app_cache:24-99", offset=24, protection=0x4005)
    data.symbols(version, "perf.data_jit_app_cache:24-99", p.FILE_ELF, [(0x30000, 16, "Main.hot")], 0x30000, 0)
    data.symbols(version, "perf-7.map", p.FILE_SYMBOL_MAP, [(0x40000, 16, "script")])
    data.sample(MODULE + 0x108, mode=p.KERNEL,
                chain=[p.IN_KERNEL, MODULE + 0x108, KERNEL_TEXT + 4, p.IN_USER, 0x10110, 0x20022, 0x30004, 0x40004])
    assert stacks(sonde, data) == {"com.example.application;script;Main.hot;Main.run;x::draw;schedule;scan": 1}
    assert [row["event"] for row in sonde.rows("events", "perf.data")] == ["cpu-clock:u"]
    assert sonde.notes("perf.data") == {}


def test_simpleperf_jit_map_of_a_process_that_started_meanwhile(sonde, data):
    data.fork(8, 7, time=10)
    data.symbols(2, "perf-8.map", p.FILE_SYMBOL_MAP, [(0x800, 16, "below"), (0x4000, 16, "above")])
    data.sample(0x808, pid=8, chain=[p.IN_USER, 0x808, 0x4008, 0x1011])
    data.sample(0x808, pid=7)
    assert stacks(sonde, data) == {"app;app+0x10;above;below": 1, "app;[unknown]": 1}


def test_simpleperf_maps_at_address_zero_do_not_hide_the_kernel(sonde, data):
    data.kernel_map(0, 2**64 - 1, "[bpf]")
    data.kernel_map(KERNEL_TEXT, 2**64 - 1 - KERNEL_TEXT, "[kernel.kallsyms]_stext", 0)
    data.kernel_map(0, 2**64 - 1, "/vendor/hidden.ko")
    data.kernel_map(MODULE, 0x1000, "[wlan]", 0)
    symbols = [(KERNEL_TEXT - 0x1000, 16, "bpf_prog"), (KERNEL_TEXT, 16, "schedule"), (MODULE, 16, "scan")]
    data.symbols(2, "[kernel.kallsyms]", p.FILE_KERNEL, symbols)
    for address, _, _ in symbols:
        data.sample(address, mode=p.KERNEL)
    assert set(stacks(sonde, data)) == {"app;bpf_prog", "app;schedule", "app;scan"}
    assert hot(sonde, "module") == {"[kernel.kallsyms]": 2, "[wlan]": 1}
    assert sonde.notes("perf.data") == {}


def test_chains_unwound_on_the_device_hold_calls_and_not_return_addresses(sonde):
    data = with_app(Event(fields=p.USUAL | p.REGS_USER | p.STACK_USER, registers=2**33 - 1))
    data.mmap(7, 0x20000, 0x1000, "/framework.jar", protection=1)
    data.symbols(2, "/framework.jar", p.FILE_DEX, [(0x10, 16, "View.measure"), (0x20, 4, "View.draw")])
    data.sample(0x1010, chain=[p.IN_USER, 0x1010, 0x20020])
    assert stacks(sonde, data) == {"app;View.draw;app+0x10": 1}


def test_simpleperf_elf_entry_with_no_tail(sonde, data):
    data.mmap(7, 0x10000, 0x1000, "/lib/old.so", offset=0x3000)
    data.symbols(1, "/lib/old.so", p.FILE_ELF, [(0x8010, 4, "old")], 0x8000)
    data.sample(0x10010)
    assert stacks(sonde, data) == {"app;old": 1}


def test_simpleperf_says_what_it_dropped_itself(sonde, data):
    data.meta(record_stat="sample_record_count=1,kernelspace_lost_records=0,userspace_lost_samples=5")
    data.sample(0x10010)
    assert sonde.notes(sonde.write("perf.data", data.file()))["samples_lost"]["count"] == 5


def test_simpleperf_split_kallsyms_and_late_ids(sonde):
    data = with_app(Event(None, ids=(1,), fields=p.USUAL | p.ID), Event(None, 0, 1, ids=(2,), fields=p.USUAL | p.ID))
    text = ("".join(f"{KERNEL_TEXT + 0x1000 + i:x} t filler{i}\n" for i in range(6000)) + KALLSYMS).encode()
    data.simpleperf_record(32769, data.pack("I", len(text)) + text)
    data.simpleperf_record(32774, data.words([1, 1, 50]))
    data.sample(KERNEL_TEXT + 0x100, mode=p.KERNEL, identifier=50)
    assert stacks(sonde, data, "--metric", "instructions") == {"app;do_syscall": 1}


def test_a_long_line_of_forks_sees_each_ancestor_as_it_was_at_the_fork(sonde):
    data, depth = Recording(), 300
    for level in range(1, depth + 1):
        data.mmap(level, 0x1000 * level, 0x1000, f"/lib/{level}", time=10 * level)
        data.fork(level + 1, level, time=10 * level + 1)
        data.mmap(level, 0x1000, 0x1000 * depth, "/lib/after", time=10 * level + 2)
    data.mmap(depth + 1, 0x2000, 0x1000, "/lib/own", time=10 * depth + 5)
    for level in range(1, depth + 1):
        data.sample(0x1000 * level, pid=depth + 1, time=10 * depth + 9)
    modules = sonde.column("hot", "self_samples", "--by", "module", sonde.write("perf.data", data.file()))
    assert modules == {f"/lib/{'own' if level == 2 else level}": 1 for level in range(1, depth + 1)}
