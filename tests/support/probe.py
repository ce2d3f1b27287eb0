"""libsonde-probe's API, called as a runtime would."""
import ctypes
from pathlib import Path

from support.cli import PROGRAM

LIBRARY = Path(PROGRAM).with_name("libsonde-probe.so.1")
OK, UNSUPPORTED, INVALID_ARGUMENT, WRONG_STATE, PLUGIN_FAILED, NO_EVENTS, OUT_OF_MEMORY, CANNOT_WRITE = range(8)


def api_of(plugin):
    entry = ctypes.CDLL(str(plugin)).GetPjrtApi
    entry.restype = ctypes.c_void_p
    return entry()


class Profiler:
    """profiler.start() calls sonde_pjrt_start, and so on."""

    def __init__(self, api):
        self.library = ctypes.CDLL(str(LIBRARY))
        self.library.sonde_pjrt_open.restype = ctypes.c_void_p
        self.library.sonde_pjrt_error.restype = ctypes.c_char_p
        self.handle = ctypes.c_void_p(self.library.sonde_pjrt_open(ctypes.c_void_p(api)))

    def __getattr__(self, name):
        return lambda *arguments: getattr(self.library, f"sonde_pjrt_{name}")(self.handle, *arguments)

    def collected(self):
        start, size = ctypes.c_void_p(), ctypes.c_size_t()
        assert self.collect(ctypes.byref(start), ctypes.byref(size)) == OK, self.error()
        return ctypes.string_at(start, size.value)
