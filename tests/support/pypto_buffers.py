"""An Ascend device's memory, built from PyPTO's documented offsets, and libsonde-probe's dumper over it."""
import ctypes
import mmap
import struct

from support.probe import LIBRARY

RELEASE, JUNE, AUGUST = 200, 202606, 202608
SIZE = {RELEASE: 518_424, JUNE: 6_966_424, AUGUST: 10_801_624}
TASKS = {RELEASE: 198_424, JUNE: 3_846_424, AUGUST: 7_681_624}
SETS = {JUNE: 4_406_424, AUGUST: 8_241_624}
WAITS = {JUNE: 5_686_424, AUGUST: 9_521_624}
NO_STITCH = 0xFFFFFFFF
COPY_FAILED, DAMAGED = 8, 9
COPY = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_uint64, ctypes.c_size_t, ctypes.c_int)


class Description(ctypes.Structure):
    _fields_ = [("size", ctypes.c_size_t), ("buffers", ctypes.POINTER(ctypes.c_uint64)),
                ("aicpu_trace", ctypes.c_uint64), ("copy", COPY), ("copy_context", ctypes.c_void_p),
                *((name, ctypes.c_uint32) for name in
                  "layout cubes vectors usable_cubes aicpus schedulers ticks_per_microsecond reserved".split())]


def address_of(memory):
    return ctypes.addressof(ctypes.c_char.from_buffer(memory))


class Device:
    """Two cube cores, of which one is usable, and four vector cores: buffers 0 to 2 are in use, and 6 is the AICPU."""

    def __init__(self, layout):
        self.layout = layout
        self.buffers = [mmap.mmap(-1, SIZE[layout]) for _ in range(7)]
        self.trace = mmap.mmap(-1, 200 * 58_512)
        self.free = [[SETS.get(layout), WAITS.get(layout)] for _ in self.buffers]
        self.copies, self.failing_copy = [], None
        for core in range(3):
            self.put(core, 0, *(("q", 1) if layout == RELEASE else ("hhi", 1, 1, core == 0)))

    def put(self, core, offset, form, *values):
        struct.pack_into("<" + form, self.buffers[core], offset, *values)

    def count_up(self, core, offset, form):
        count, = struct.unpack_from("<" + form, self.buffers[core], offset)
        self.put(core, offset, form, count + 1)
        return count

    def task_counts(self):
        return [struct.unpack_from("<q", memory, 8)[0] for memory in self.buffers]

    def add_task(self, core, task, start, end, stitch=0, leaf=0, sets=(), waits=()):
        offset = TASKS[self.layout] + (32 if self.layout == RELEASE else 56) * self.count_up(core, 8, "q")
        if self.layout == RELEASE:
            self.put(core, offset, "hhiqqq", stitch, leaf, task, start, end, -1)
            return
        self.put(core, offset, "hhiqqQQQhh", stitch, leaf, task, start, end, 0, *self.free[core], len(sets), len(waits))
        for kind, stamps in enumerate((sets, waits)):
            self.put(core, self.free[core][kind], f"{len(stamps)}Q", *stamps)
            self.free[core][kind] += 8 * len(stamps)

    def set_rounds(self, count):
        self.put(0, 16, "q", count)

    def add_core_stamp(self, core, turn, phase, time, stitch=NO_STITCH):
        if self.layout != AUGUST:
            slots, stitches, counts = (200, 2_560_024, 3_840_024) if self.layout == JUNE else (10, 128_024, 192_024)
            slot = (turn * 8 + phase) * slots + self.count_up(core, counts + 4 * (turn * 8 + phase), "I")
            self.put(core, 24 + 8 * slot, "q", time)
            self.put(core, stitches + 4 * slot, "I", stitch)
        else:
            start = 24 + 38_408 * turn
            self.put(core, start + 8 + 24 * self.count_up(core, start, "Q"), "QQQ", phase, stitch, time)

    def set_thread_stamps(self, thread, turn, phase, *times):
        start = (7496 if self.layout == RELEASE else 58_512) * turn
        if 4 <= phase <= 9 and self.layout == RELEASE:
            offset = 728 + 160 * (6 * thread + phase - 4)
            self.trace[start + 7448 + 6 * thread + phase - 4] = len(times)
        elif 4 <= phase <= 9:
            offset, times = 624 + 1608 * (6 * thread + phase - 4), (len(times), *times)
        else:
            offset = 8 * (13 * thread + phase)
        struct.pack_into(f"<{len(times)}Q", self.trace, start + offset, *times)

    def copy(self, _, host, device, size, to_device):
        self.copies.append((size, to_device))
        inside = any(0 <= device - address_of(memory) <= len(memory) - size for memory in (*self.buffers, self.trace))
        if not inside or len(self.copies) == self.failing_copy:
            return 507
        ctypes.memmove(*((device, host) if to_device else (host, device)), size)
        return 0

    def describe(self, **changes):
        members = dict(size=ctypes.sizeof(Description), buffers=(ctypes.c_uint64 * 7)(*map(address_of, self.buffers)),
                       aicpu_trace=address_of(self.trace), copy=COPY(self.copy), layout=self.layout, cubes=2, vectors=4,
                       usable_cubes=1, aicpus=4, schedulers=1, ticks_per_microsecond=50)
        return Description(**{**members, **changes})


class Dumper:
    """dumper.dump_tasks(folder) calls sonde_pypto_dump_tasks, and so on. `status` is that of setting the device."""

    def __init__(self, device, **changes):
        self.library = ctypes.CDLL(str(LIBRARY))
        self.library.sonde_pypto_open.restype = ctypes.c_void_p
        self.handle = ctypes.c_void_p(self.library.sonde_pypto_open())
        self.description = device.describe(**changes)
        self.status = self.library.sonde_pypto_set_device(self.handle, ctypes.byref(self.description))

    def __getattr__(self, name):
        function = getattr(self.library, f"sonde_pypto_{name}")
        if name in ("path", "error", "warning"):
            function.restype = ctypes.c_char_p
            return lambda: function(self.handle).decode()
        return lambda path, *more: function(self.handle, bytes(path), *more)
