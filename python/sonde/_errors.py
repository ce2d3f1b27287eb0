"""What the program says on standard error, as exceptions and warnings."""
from __future__ import annotations

import logging
import re
import signal

WARNING = re.compile(r"sonde: warning: (.* \[(\w+)(?: ×[\d,]+)?\])")
USAGE, INPUT, SIGNALLED = 2, 3, 128


class Error(Exception):
    """A failure, and in `fix` what to do about it, if that is known."""

    def __init__(self, message: str, fix: str | None = None) -> None:
        super().__init__(message, fix)
        self.message, self.fix = message, fix

    def __str__(self) -> str:
        return f"{self.message}\n  fix: {self.fix}" if self.fix else self.message


class UsageError(Error, ValueError):
    """An option, a name or the SQL is wrong."""


class InputError(Error):
    """A file cannot be read or written."""


class Note(UserWarning):
    """A figure may be wrong or incomplete. The manual's list of notes explains each `code`."""

    code = ""


def notes_in(said: str) -> list[Note]:
    """Other lines, such as what a replay assumed, are logged."""
    notes = []
    for line in said.splitlines():
        if match := WARNING.fullmatch(line):
            notes.append(Note(match[1]))
            notes[-1].code = match[2]
        else:
            logging.getLogger("sonde").info("%s", line.removeprefix("sonde: "))
    return notes


def failure(status: int, said: str) -> Error:
    if status < 0 or status > SIGNALLED:
        number = abs(status) % SIGNALLED
        return Error(f"the program was ended by {signal.Signals(number).name}. {said}".strip(),
                     "if memory ran out, open fewer inputs, or a folder made by sonde summarize"
                     if number == signal.SIGKILL else None)
    lines = said.splitlines()
    causes = [line.removeprefix("sonde: error: ") for line in lines if line.startswith("sonde: error: ")]
    fixes = [line.removeprefix("  fix: ") for line in lines if line.startswith("  fix: ")]
    others = [line.removeprefix("sonde: ") for line in lines if not line.startswith(("sonde: error: ", "  fix: "))]
    kind = {USAGE: UsageError, INPUT: InputError}.get(status, Error)
    return kind("\n".join(causes + others), fixes[-1] if fixes else None)
