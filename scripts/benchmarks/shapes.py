"""Inputs with the shapes that make a careless reader quadratic. Each function takes a size and gives a file."""
import struct
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Union

# Trace JSON


def trace(events: Iterable[str]) -> bytes:
    return ('{"traceEvents":[\n' + ",\n".join(events) + "]}").encode()


def host(name: str, start: int, duration: int, tid: int = 1, pid: int = 1, category: str = "cpu_op",
         arguments: str = "") -> str:
    return (f'{{"ph":"X","cat":"{category}","name":"{name}","pid":{pid},"tid":{tid},"ts":{start},"dur":{duration},'
            f'"args":{{{arguments}}}}}')


def kernel(name: str, start: int, duration: int, stream: int = 7, device: int = 0, correlation: int = 0) -> str:
    return host(name, start, duration, stream, device, "kernel",
                f'"device":{device},"stream":{stream},"correlation":{correlation}')


def launch(start: int, correlation: int) -> str:
    return host("cudaLaunchKernel", start, 1, category="cuda_runtime", arguments=f'"correlation":{correlation}')


def point(phase: str, time: int, identifier: int, tid: int = 1) -> str:
    return f'{{"ph":"{phase}","cat":"c","name":"n","id":{identifier},"pid":1,"tid":{tid},"ts":{time},"bp":"e"}}'


def nested(count: int, room: int = 1) -> Iterator[str]:
    return (host(f"level{i % 100}", i, 2 * (count - i) + room) for i in range(count))


def launches(count: int, start: int = 0) -> Iterator[str]:
    for i in range(count):
        yield launch(start + 4 * i, i + 1)
        yield kernel("k", start + 4 * i + 2, 1, correlation=i + 1)


def deep_launches(count: int) -> bytes:
    return trace([*nested(count // 2, room=count), *launches(count // 4, start=count // 2)])


def deep_flows(count: int) -> bytes:
    bottom = count // 2
    return trace([*nested(bottom, room=count), *(point("sf"[i % 2], bottom + i, i // 2) for i in range(bottom))])


def one_flow(count: int) -> bytes:
    return trace(event for i in range(count // 2)
                 for event in (host("a", 4 * i, 2, tid=i % 4), point("stf"[i % 3], 4 * i + 1, 1, tid=i % 4)))


def steps(count: int) -> bytes:
    marks = (host(f"ProfilerStep#{i}", 4 * i, 4, category="user_annotation") for i in range(count // 3))
    return trace([*marks, *launches(count // 3)])


def huge_event(count: int) -> bytes:
    return trace([host("x" * count, 0, 5, arguments=",".join(f'"key{i}":"value{i}"' for i in range(count)))])


# XSpace


def varint(value: int) -> bytes:
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + varint(value >> 7)


def field(number: int, value: Union[int, bytes]) -> bytes:
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    return varint(number << 3 | 2) + varint(len(value)) + value


def event(start: int, duration: int, name: int = 0) -> bytes:
    return field(4, field(1, name + 1) + field(2, start * 10**6) + field(3, duration * 10**6))


def line(events: Iterable[bytes], number: int = 0) -> bytes:
    return field(3, field(1, number + 1) + field(2, b"Stream #%d" % number) + b"".join(events))


def plane(lines: Iterable[bytes], names: int = 1, title: bytes = b"/host:CPU") -> bytes:
    kinds = (field(4, field(1, i + 1) + field(2, field(1, i + 1) + field(2, b"name%d" % i))) for i in range(names))
    return field(1, field(2, title) + b"".join([*lines, *kinds]))


# perf.data


def record(kind: int, body: bytes) -> bytes:
    return struct.pack("<IHH", kind, 2, 8 + len(body)) + body


def side_record(kind: int, body: bytes, time: int) -> bytes:
    return record(kind, body + struct.pack("<IIQQ", 0, 0, time, 1))


def mapping(pid: int, address: int, number: int, time: int) -> bytes:
    path = (b"/absent/lib%d.so" % number).ljust(32, b"\0")
    return side_record(1, struct.pack("<IIQQQ", pid, pid, address, 4096, 0) + path, time)


def fork(pid: int, parent: int, time: int) -> bytes:
    return side_record(7, struct.pack("<IIIIQ", pid, parent, pid, parent, time), time)


def sample(pid: int, address: int, time: int, source: int = 0) -> bytes:
    return record(9, struct.pack("<QQIIQQ", source + 1, address, pid, pid, time, 1))


def recording(records: Iterable[bytes], events: int = 1) -> bytes:
    """In the pipe format. Samples hold an id, an address, a thread, a time and a period."""
    attrs = (record(64, struct.pack("<IIQQQQQ16xQ", 4, 64, i, 1, 0x10107, 0, 1 << 18, i + 1)) for i in range(events))
    return b"PERFILE2" + struct.pack("<Q", 16) + b"".join([*attrs, *records])


def mappings(count: int, address: Callable[[int], int]) -> bytes:
    return recording(mapping(1, address(i), i, 2 * i + 1) + sample(1, address(i), 2 * i + 2) for i in range(count))


def forks(count: int, parent: Callable[[int], int], maps: int) -> bytes:
    first = (mapping(1, 4096 * (i + 1), i, 1) for i in range(maps))
    return recording([*first, *(fork(i + 2, parent(i), 2 * i + 2) + sample(i + 2, 4096, 2 * i + 3)
                                for i in range(count))])


@dataclass(frozen=True)
class Shape:
    make: Callable[[int], bytes]
    size: int = 1_000_000
    deep: bool = False  # folded stacks and pprof spell out every stack, so those files are quadratic in depth
    wide: bool = False  # pprof gives every stack a value for every event


SHAPES = {
    "json-tracks": Shape(lambda n: trace(host("a", i, 1, tid=i) for i in range(n))),
    "json-processes": Shape(lambda n: trace(host("a", i, 1, pid=i) for i in range(n))),
    "json-names": Shape(lambda n: trace(host(f"name{i}", 10 * i, 1 + i % 7) for i in range(n))),
    "json-kernels": Shape(lambda n: trace(kernel(f"name{i}", 10 * i, 1 + i % 7, stream=i) for i in range(n))),
    "json-devices": Shape(lambda n: trace(kernel("k", i, 1, device=i) for i in range(n)), 100_000),
    "json-idle-devices": Shape(lambda n: trace(kernel("k", 10**4 * (i % 2), 1, device=i // 2) for i in range(n)),
                               200_000),
    "json-one-start": Shape(lambda n: trace(kernel("k", 5, 1) for _ in range(n)), 400_000),
    "json-overlap": Shape(lambda n: trace(host("a", i, n) for i in range(n)), 100_000),
    "json-overlap-work": Shape(lambda n: trace(kernel("k", i, n) for i in range(n)), 100_000),
    "json-deep": Shape(lambda n: trace(nested(n)), deep=True),
    "json-deep-launches": Shape(deep_launches, deep=True),
    "json-deep-flows": Shape(deep_flows, deep=True),
    "json-unclosed": Shape(lambda n: trace(point("B", i, 0) for i in range(n)), deep=True),
    "json-async": Shape(lambda n: trace(point("be"[2 * i // n], i, 1) for i in range(n)), deep=True),
    "json-reverse": Shape(lambda n: trace(reversed([*launches(n // 2)]))),
    "json-one-flow": Shape(one_flow),
    "json-steps": Shape(steps),
    "json-huge-event": Shape(huge_event),
    "xspace-tracks": Shape(lambda n: plane(line([event(i, 1)], i) for i in range(n))),
    "xspace-names": Shape(lambda n: plane([line(event(2 * i, 1, i) for i in range(n))], n, b"/device:GPU:0")),
    "xspace-devices": Shape(
        lambda n: b"".join(plane([line([event(i, 1)])], 1, b"/device:GPU:%d" % i) for i in range(n)), 100_000),
    "xspace-overlap": Shape(lambda n: plane([line(event(i, n) for i in range(n))]), 100_000),
    "xspace-deep": Shape(lambda n: plane([line(event(i, 2 * (n - i)) for i in range(n))]), deep=True),
    "xspace-reverse": Shape(lambda n: plane([line(event(2 * (n - i), 1) for i in range(n))])),
    "perf-processes": Shape(lambda n: recording(sample(i + 1, 4096, i + 1) for i in range(n))),
    "perf-mappings": Shape(lambda n: mappings(n, lambda i: 4096 * (n - i)), 100_000),
    "perf-remapping": Shape(lambda n: mappings(n, lambda i: 4096), 100_000),
    "perf-forks": Shape(lambda n: forks(n, lambda i: 1, maps=n), 100_000),
    "perf-fork-chain": Shape(lambda n: forks(n, lambda i: i + 1, maps=1), 100_000),
    "perf-mapping-chain": Shape(lambda n: recording(
        fork(i + 1, i, 3 * i) * bool(i) + mapping(i + 1, 4096 * (i + 1), i, 3 * i + 1) + sample(i + 1, 4096, 3 * i + 2)
        for i in range(n)), 200_000),
    "perf-events": Shape(lambda n: recording((sample(1, 4096 + i, i + 1, i) for i in range(n)), events=n), 40_000,
                         wide=True),
    "perf-reverse": Shape(lambda n: recording(sample(1, 4096 + i, n - i) for i in range(n))),
}
