"""Builds perf.data files for tests. It shares no code or constants with the reader.

    data = Recording()
    data.comm(7, "app")
    data.mmap(7, 0x1000, 0x1000, "/bin/app")
    data.sample(0x1010, pid=7, time=5)
    data.file()    # or data.pipe()

Each method that adds a record appends its bytes to `records`, which tests may rearrange.
"""
import struct
from dataclasses import dataclass

import zstandard

(IP, TID, TIME, ADDR, READ, CALLCHAIN, ID, CPU, PERIOD, STREAM_ID, RAW, BRANCH_STACK, REGS_USER, STACK_USER, WEIGHT,
 DATA_SRC, IDENTIFIER) = (1 << bit for bit in range(17))
USUAL = IP | TID | TIME | PERIOD | CALLCHAIN
READ_ENABLED, READ_RUNNING, READ_ID, READ_GROUP, READ_LOST = (1 << bit for bit in range(5))
BRANCH_CALL_STACK, BRANCH_HW_INDEX, BRANCH_COUNTERS = 1 << 11, 1 << 17, 1 << 19
INHERIT, EXCLUDE_KERNEL, EXCLUDE_HYPERVISOR, SAMPLE_ID_ALL = 1 << 1, 1 << 5, 1 << 6, 1 << 18
MAPPINGS, SWITCHES, WRITE_BACKWARD, BUILD_ID = 1 << 8, 1 << 26, 1 << 27, 1 << 34
KERNEL, USER, HYPERVISOR, GUEST_KERNEL, GUEST_USER = range(1, 6)
IN_HYPERVISOR, IN_KERNEL, IN_USER, IN_USER_LATER = (2**64 - number for number in (32, 128, 512, 640))
IN_GUEST, IN_GUEST_USER = 2**64 - 2048, 2**64 - 2560
NOBODY = 2**32 - 1
KERNEL_TEXT = 0xFFFFFFFF81000000
FILE_KERNEL, FILE_MODULE, FILE_ELF, FILE_DEX, FILE_SYMBOL_MAP = range(5)


@dataclass
class Event:
    name: str | None = "cycles"  # None leaves it out of the descriptions
    type: int = 0
    config: int = 0
    ids: tuple = ()
    fields: int = USUAL
    period: int = 1000
    read_format: int = 0
    flags: int = SAMPLE_ID_ALL
    branch_type: int = 0
    registers: int = 0


def padded(text, multiple=8):
    raw = text if isinstance(text, bytes) else text.encode()
    return raw + bytes(multiple - len(raw) % multiple)


def varint(number):  # not from support.protobuf: the stand-in phone imports this file alone
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def protobuf(*fields):
    """Encodes (number, integer or bytes) pairs, leaving out zeros."""
    return b"".join(varint(number << 3) + varint(value) if isinstance(value, int) else
                    varint(number << 3 | 2) + varint(len(value)) + value for number, value in fields if value != 0)


class Compressor:
    """One zstd stream that is never ended, as perf record -z writes."""

    def __init__(self):
        self.stream = zstandard.ZstdCompressor().compressobj()

    def add(self, raw):
        return self.stream.compress(raw) + self.stream.flush(zstandard.COMPRESSOBJ_FLUSH_BLOCK)


class Recording:
    def __init__(self, *events, big_endian=False, long_bits=64, attr_size=128, machine="x86_64"):
        self.events = events or (Event(),)
        self.order = ">" if big_endian else "<"
        self.long_bits, self.attr_size = long_bits, attr_size
        self.records = []
        self.features = {3: self.string("device"), 4: self.string("6.1.0-test"), 6: self.string(machine)}
        named = [event for event in self.events if event.name]
        if named:
            self.features[12] = self.pack("II", len(named), attr_size) + b"".join(
                self.attr(event) + self.pack("I", len(event.ids)) + self.string(event.name) + self.words(event.ids)
                for event in named)

    # Encoding

    def pack(self, layout, *values):
        return struct.pack(self.order + layout, *values)

    def words(self, values):
        return self.pack(f"{len(values)}Q", *values)

    def string(self, text):
        return self.pack("I", len(padded(text, 64))) + padded(text, 64)

    def attr(self, event):
        flags = event.flags.to_bytes(8, "little")
        if self.order == ">":
            flags = bytes(int(f"{byte:08b}"[::-1], 2) for byte in flags)
        whole = self.pack("IIQQQQ", event.type, self.attr_size, event.config, event.period, event.fields,
                          event.read_format) + flags + bytes(24) + self.words([event.branch_type, event.registers])
        return whole.ljust(self.attr_size, b"\0")[:self.attr_size]

    def encode(self, kind, body=b"", misc=0):
        return self.pack("IHH", kind, misc, 8 + len(body)) + body

    def selected(self, event, *fields):
        return b"".join(encoded for bit, encoded in fields if event.fields & bit)

    # Records

    def record(self, kind, body=b"", misc=0):
        self.records.append(self.encode(kind, body, misc))

    def kernel_record(self, kind, body, misc=0, time=0, pid=0, tid=None, event=0):
        """A record with no time is one that perf made up, and has id 0."""
        event = self.events[event]
        identifier = self.words([event.ids[0] if event.ids and time else 0])
        if event.flags & SAMPLE_ID_ALL:
            body += self.selected(event, (TID, self.pack("II", pid, tid or pid)), (TIME, self.words([time])),
                                  (ID, identifier), (STREAM_ID, bytes(8)), (CPU, bytes(8)), (IDENTIFIER, identifier))
        self.record(kind, body, misc)

    def comm(self, pid, name, tid=None, is_exec=False, **trailer):
        self.kernel_record(3, self.pack("II", pid, tid or pid) + padded(name), is_exec << 13, **trailer)

    def fork(self, pid, parent, tid=None, time=0, synthesized=False, kind=7):
        self.kernel_record(kind, self.pack("IIIIQ", pid, parent, tid or pid, parent, time), synthesized << 13, time)

    def exit(self, pid, time):
        self.fork(pid, pid, time=time, kind=4)

    def mmap(self, pid, start, length, path, offset=0, build_id=None, protection=5, misc=USER, old=False, flags=2,
             **trailer):
        body = self.pack("IIQQQ", pid, pid, start, length, offset)
        if build_id:
            misc |= 1 << 14
        if not old:
            body += (bytes([len(build_id), 0, 0, 0]) + build_id if build_id else b"").ljust(24, b"\0")
            body += self.pack("II", protection, flags)
        self.kernel_record(1 if old else 10, body + padded(str(path)), misc, **trailer)

    def kernel_map(self, start=KERNEL_TEXT, length=0x1000000, path="[kernel.kallsyms]_text", offset=None):
        self.mmap(NOBODY, start, length, path, start if offset is None else offset, misc=KERNEL, old=True)

    def kernel_symbol(self, start, length, name, time, removed=False):
        self.kernel_record(17, self.pack("QIHH", start, length, 1, removed) + padded(name), time=time)

    def switch_out(self, time, pid=7, tid=None, preempted=False):
        self.kernel_record(14, b"", 1 << 13 | preempted << 14, time, pid, tid)

    def switch_in(self, time, pid=7, tid=None):
        self.kernel_record(14, b"", 0, time, pid, tid)

    def lost(self, count, time):
        self.kernel_record(2, self.words([0, count]), time=time)

    def lost_samples(self, count, time=0, misc=0):
        self.kernel_record(13, self.words([count]), misc, time)

    def deferred_chain(self, cookie, chain, **trailer):
        self.kernel_record(22, self.words([cookie, len(chain), *chain]), **trailer)

    def counters(self, event, totals):
        """`totals` holds (id, running total) pairs."""
        def present(*pairs):
            return [value for bit, value in pairs if event.read_format & bit]
        times = present((READ_ENABLED, 77), (READ_RUNNING, 66))
        members = [[total, *present((READ_ID, identifier), (READ_LOST, 0))] for identifier, total in totals]
        if event.read_format & READ_GROUP:
            return self.words([len(members), *times, *sum(members, [])])
        return self.words([members[0][0], *times, *members[0][1:]])

    def branches(self, event, sources):
        index = [5] if event.branch_type & BRANCH_HW_INDEX else []
        counters = [9] * len(sources) if event.branch_type & BRANCH_COUNTERS else []
        return self.words([len(sources), *index, *(word for source in sources for word in (source, 1, 0)), *counters])

    def sample(self, ip, pid=7, tid=None, time=100, period=1, mode=USER, chain=(), event=0, identifier=None,
               totals=((0, 0),), branches=(), registers=(), abi=2, stack=b"", unused_stack=b"", raw=b"tracepoint!!"):
        event = self.events[event]
        identifier = self.words([identifier or (event.ids or [0])[0]])
        copy = self.words([len(stack + unused_stack)]) + stack + unused_stack
        self.record(9, self.selected(
            event, (IDENTIFIER, identifier), (IP, self.words([ip])), (TID, self.pack("II", pid, tid or pid)),
            (TIME, self.words([time])), (ADDR, self.words([0xADD])), (ID, identifier), (STREAM_ID, self.words([99])),
            (CPU, self.pack("II", 1, 0)), (PERIOD, self.words([period])), (READ, self.counters(event, totals)),
            (CALLCHAIN, self.words([len(chain), *chain])), (RAW, self.pack("I", len(raw)) + raw),
            (BRANCH_STACK, self.branches(event, branches)),
            (REGS_USER, self.words([abi, *registers] if registers else [0])),
            (STACK_USER, copy + (self.words([len(stack)]) if stack + unused_stack else b"")),
            (WEIGHT, self.words([3])), (DATA_SRC, self.words([4]))), mode)

    def compress(self, compressor=None, piece=100, kind=81):
        """Replaces the records by compressed ones that ignore their boundaries, with rounds in between."""
        compressor = compressor or Compressor()
        raw, self.records = b"".join(self.records), []
        for start in range(0, len(raw), piece):
            packed = compressor.add(raw[start:start + piece])
            self.record(kind, packed if kind == 81 else self.words([len(packed)]) + padded(packed))
            self.record(68)

    # Features

    def build_id_entry(self, path, build_id, sized=True, mode=USER):
        field = build_id.ljust(20, b"\0") + bytes([len(build_id) if sized else 0, 0, 0, 0])
        return self.encode(67, self.pack("i", -1) + field + padded(str(path)), mode | sized << 15)

    def build_id(self, *arguments, **options):
        self.features[2] = self.features.get(2, b"") + self.build_id_entry(*arguments, **options)

    def tracing_data(self, systems):
        """`systems` holds the ids of each system's tracepoints, by name. The first is ftrace."""
        def file(text):
            return self.words([len(text)]) + text.encode()

        def formats(ids):
            return self.pack("I", len(ids)) + b"".join(file(f"name: {name}\nID: {number}\nformat:\n")
                                                       for name, number in ids.items())
        (_, ftrace), *others = systems.items()
        return (b"\x17\x08Dtracing0.6\0" + self.pack("BBI", self.order == ">", 8, 4096) + b"header_page\0" +
                file("page") + b"header_event\0" + file("event") + formats(ftrace) + self.pack("I", len(others)) +
                b"".join(padded(name, 1) + formats(ids) for name, ids in others) + bytes(16))

    # simpleperf

    def simpleperf_record(self, kind, body):
        size = 8 + len(body)
        whole = self.pack("IHH", kind, size >> 16, size & 0xFFFF) + body
        if size <= 0xFFFF:
            self.records.append(whole)
            return
        for start in range(0, size, 60000):
            self.record(32772, whole[start:start + 60000])
        self.record(32773)

    def meta(self, **pairs):
        self.features[129] = b"".join(f"{key}\0{value}\0".encode() for key, value in pairs.items())

    def symbols(self, version, path, kind, symbols, lowest=0, anchor=None):
        """A FILE (version 1) or FILE2 entry. `symbols` holds (address, length, name)."""
        if version == 1:
            tail = self.pack("IQ", 1, 0) if kind == FILE_DEX else b"" if anchor is None else self.words([anchor])
            entry = padded(path, 1) + self.pack("IQI", kind, lowest, len(symbols)) + b"".join(
                self.pack("QI", address, length) + padded(name, 1) for address, length, name in symbols) + tail
        else:
            tail = [] if anchor is None else [(6 if kind == FILE_ELF else 7, protobuf((1, anchor)))]
            entry = protobuf((1, path.encode()), (2, kind), (3, lowest), *(
                (4, protobuf((1, address), (2, length), (3, name.encode()))) for address, length, name in symbols),
                *tail)
        bit = 128 if version == 1 else 132
        self.features[bit] = self.features.get(bit, b"") + self.pack("I", len(entry)) + entry

    # Whole files

    def magic(self):
        return self.words([int.from_bytes(b"PERFILE2", "little")])

    def bitmap(self):
        bits, width = sum(1 << feature for feature in self.features), self.long_bits
        return b"".join(self.pack("Q" if width == 64 else "I", bits >> shift & 2**width - 1)
                        for shift in range(0, 256, width))

    def file(self, finished=True, gap=0, attrs_last=False, entry_padding=0, event_types=()):
        types = b"".join(self.words([config]) + padded(name, 64) for config, name in event_types)
        front, table = types, b""
        for event in self.events:
            table += self.attr(event) + bytes(entry_padding) + self.words([104 + len(front), 8 * len(event.ids)])
            front += self.words(event.ids)
        table_at = 104 + len(front)
        front += (b"" if attrs_last else table) + bytes(gap)
        data = b"".join(self.records)
        index, sections = b"", b""
        sections_at = 104 + len(front) + len(data) + 16 * len(self.features)
        for _, section in sorted(self.features.items()) if finished else ():
            index += self.words([sections_at + len(sections), len(section)])
            sections += section
        if attrs_last:
            table_at = sections_at + len(sections)
            sections += table
        header = self.words([104, len(table) // len(self.events), table_at, len(table), 104 + len(front),
                             len(data) if finished else 0, 104, len(types)])
        return self.magic() + header + self.bitmap() + front + data + index + sections

    def pipe(self, names_first=False):
        attrs = b"".join(self.encode(64, self.attr(event) + self.words(event.ids)) for event in self.events)
        features = b"".join(self.encode(80, self.words([bit]) + body) for bit, body in sorted(self.features.items()))
        features += self.encode(80, self.words([32]))
        preamble = features + attrs if names_first else attrs + features
        return self.magic() + self.words([16]) + preamble + b"".join(self.records)

    def directory(self, folder, parts):
        """`parts` holds the records of data.0, data.1 and so on."""
        self.features[24] = self.words([1])
        folder.mkdir()
        (folder / "data").write_bytes(self.file())
        for number, records in enumerate(parts):
            (folder / f"data.{number}").write_bytes(b"".join(records))
        return folder


def with_app(*events, **options):
    """A recording in which process 7, "app", has /opt/app mapped at 0x1000."""
    data = Recording(*events, **options)
    data.comm(7, "app")
    data.mmap(7, 0x1000, 0x1000, "/opt/app")
    return data
