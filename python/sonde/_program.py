"""Finding the program, and spelling its options."""
from __future__ import annotations

import os
import shutil
import signal
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NoReturn

from ._errors import Error

CARRIED = Path(__file__).with_name("program") / "bin" / "sonde"


def program() -> str:
    """The one in the package. Only a checkout lacks that."""
    found = str(CARRIED) if CARRIED.exists() else os.environ.get("SONDE") or shutil.which("sonde")
    if not found:
        raise Error("the program sonde is not in this package", "install it with pip, or set SONDE to its path")
    return found


def flags(options: Mapping[str, object]) -> Iterator[str]:
    for name, value in options.items():
        flag = "--" + name.rstrip("_").replace("_", "-")
        if value is True:
            yield flag
        elif isinstance(value, Mapping):
            yield from (f"{flag}={key}={item}" for key, item in value.items())
        elif isinstance(value, (list, tuple)):
            yield from (f"{flag}={item}" for item in value)
        elif value is not None and value is not False:
            yield f"{flag}={value}"


def main() -> NoReturn:
    """The command. What it records must not inherit what Python changes as it starts."""
    for number in signal.SIGPIPE, signal.SIGXFSZ:
        signal.signal(number, signal.SIG_DFL)
    settings = (setting.partition(b"=") for setting in Path("/proc/self/environ").read_bytes().split(b"\0"))
    os.execve(program(), ["sonde", *sys.argv[1:]], {name: value for name, _, value in settings if name})
