"""Writes rocSPARSE's memstat reports in the library's exact bytes, faults included."""

MODES = ("device", "host", "managed")
FLUSH = 128  # the library writes this many rows at a time
HEADER = ('{ \n"legend": [ "index", "time", "nbytes_device", "nbytes_host", "nbytes_managed", "mode", "op", "nbytes",'
          '  "tag" ],\n"results": [ \n')


def block_fields(mode, op, size, tag):
    return f'   "mode": "{mode}",   "op"  : "{op}",   "nbytes" : "{size}",    "tag": "{tag}" }}'


class Report:
    """Times are milliseconds. Without one, an operation comes a millisecond after the last."""

    def __init__(self):
        self.rows = []
        self.live = {}  # by index: mode, size and tag
        self.totals = dict.fromkeys(MODES, 0)
        self.time = 0

    def malloc(self, size, tag="library/src/handle.cpp 72", mode="device", time=None):
        """Returns the block, for `free`."""
        self.totals[mode] += size
        self.add_row(mode, "malloc", size, tag, time)
        self.live[len(self.rows)] = mode, size, tag
        return len(self.rows)

    def free(self, block, tag="library/src/handle.cpp 140", time=None):
        mode, size, _ = self.live.pop(block)
        self.totals[mode] -= size
        self.add_row(mode, "free", size, tag, time)

    def add_row(self, mode, op, size, tag, time):
        self.time = self.time + 1 if time is None else time
        totals = "".join(f' "nbytes_{name}" : "{total}",' for name, total in self.totals.items())
        self.rows.append(f' {{   "index": "{len(self.rows) + 1}",  "time": "{self.time:g}",{totals}'
                         + block_fields(mode, op, size, tag))

    def flushes(self):
        return [",\n".join(self.rows[first:first + FLUSH]) for first in range(0, len(self.rows) + 1, FLUSH)]

    def text(self, rocm54=False):
        """After a normal exit. ROCm 5.3 and 5.4 forget to open a list of leaks."""
        leaks = ",\n".join(f' {{   "index": "{index}",' + block_fields(mode, "malloc", size, tag)
                           for index, (mode, size, tag) in self.live.items())
        opening = "" if rocm54 and leaks else '"leaks": ['
        return HEADER + ", \n".join(self.flushes()) + f"], \n{opening}{leaks}]}}\n"

    def killed(self):
        """After a crash: only whole flushes, and no ending. Needs at least FLUSH rows."""
        return HEADER + ", \n".join(self.flushes()[:-1])
