"""Building XSpace files. Times are in nanoseconds unless a name ends in _ps."""
from support.protobuf import field, varint


class Ref(str):
    """A text that is stored once, among the names of stats."""


class Plane:
    def __init__(self, name, first_id=1, **stats):
        self.name, self.first_id = name, first_id
        self.lines, self.kinds, self.kind_ids, self.stat_ids = [], [], {}, {}
        self.own_stats = self.stats(6, stats)

    def stat_id(self, name):
        return self.stat_ids.setdefault(name, self.first_id + len(self.stat_ids))

    def stat(self, name, value):
        if isinstance(value, Ref):
            encoded = field(7, self.stat_id(value))
        elif isinstance(value, int):
            encoded = field(3 if value >= 1 << 63 else 4, value)
        else:
            encoded = field({float: 2, str: 5, bytes: 6}[type(value)], value)
        return field(1, self.stat_id(name)) + encoded

    def stats(self, number, stats):
        """A list of values gives the stat once for each."""
        return b"".join(field(number, self.stat(name, value)) for name, values in stats.items()
                        for value in (values if isinstance(values, list) else [values]))

    def kind(self, name, /, display=None, key=None, **stats):
        """Declares the metadata of the events with this name. Events without any get a plain one."""
        key = self.kind_ids[name] = self.first_id + len(self.kinds) if key is None else key
        metadata = field(1, key) + field(2, name) + field(4, display) + self.stats(5, stats)
        self.kinds.append(field(4, field(1, key) + field(2, metadata)))
        return key

    def event_ps(self, name, offset, duration, /, occurrences=None, **stats):
        key = self.kind_ids[name] if name in self.kind_ids else self.kind(name)
        return field(4, field(1, key) + field(2, offset) + field(3, duration or None) + self.stats(4, stats)
                     + field(5, occurrences))

    def event(self, name, start, duration=0, /, **stats):
        return self.event_ps(name, start * 1000, duration * 1000, **stats)

    def line(self, name, *events, id=None, timestamp=None, display=None):
        id = len(self.lines) + 1 if id is None else id
        self.lines.append(field(3, field(1, id) + field(2, name) + field(3, timestamp) + b"".join(events)
                                + field(11, display)))
        return self

    def encode(self):
        names = (field(5, field(1, key) + field(2, field(1, key) + field(2, name)))
                 for name, key in self.stat_ids.items())
        return field(2, self.name) + b"".join([*self.lines, *self.kinds, *names, self.own_stats])


def space(*planes, errors=(), warnings=()):
    return b"".join([*(field(1, plane.encode()) for plane in planes), *(field(2, text) for text in errors),
                     *(field(3, text) for text in warnings)])


def environment(start):
    return Plane("Task Environment", profile_start_time=start)


def tpu(teraflops, gigabytes, *events, flops, size):
    """A device with peaks and one op, "dot". Each event is (microseconds, None), or (microseconds, runs) for a sum."""
    plane = Plane("/device:TPU:0", peak_teraflops_per_second=teraflops, peak_hbm_bw_gigabytes_per_second=gigabytes)
    plane.kind("dot", flops=flops, bytes_accessed=size)
    return space(plane.line("XLA Ops", *(plane.event_ps("dot", None if runs else i * 10**9, length * 10**6, runs)
                                         for i, (length, runs) in enumerate(events))))


def hlo_op(name, scope, file=None, line=None, frame=None, dimensions=()):
    """An instruction whose result is f32."""
    shape = field(2, 11) + field(3, b"".join(map(varint, dimensions)))
    return field(1, name) + field(3, shape) + field(7, field(2, scope) + field(3, file) + field(4, line)
                                                    + field(15, frame))


def programs(program_id, module, ops, frames=()):
    """The metadata plane for one program. `frames` are (file, line), and count from 1."""
    index = b"".join(field(1, file) + field(3, field(1, number) + field(3, line)) + field(4, field(1, number))
                     for number, (file, line) in enumerate(frames, 1))
    proto = field(1, field(1, module) + field(3, b"".join(field(2, op) for op in ops)) + field(17, index))
    plane = Plane("/host:metadata")
    plane.kind(f"{module}({program_id})", key=program_id, **{"Hlo Proto": proto})
    return plane
