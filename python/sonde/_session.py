"""The child process that holds a profile. src/cli/commands/session.c describes the messages."""
from __future__ import annotations

import mmap
import os
import select
import socket
import subprocess
import tempfile
import threading
import weakref
from collections.abc import Sequence
from typing import IO, NamedTuple

from ._errors import Error, UsageError, failure
from ._program import program

CANCELLED = b"\xff"


class Answer(NamedTuple):
    output: mmap.mmap | bytes
    said: str


def memory_file() -> IO[bytes]:
    # Not every build of Python has memfd_create.
    return open(os.memfd_create("sonde"), "r+b") if hasattr(os, "memfd_create") else tempfile.TemporaryFile()


def text_of(file: IO[bytes]) -> str:
    file.seek(0)
    return file.read().decode(errors="replace")


def collect(status: int, output: IO[bytes], errors: IO[bytes]) -> Answer:
    if status:
        raise failure(status, text_of(errors))
    is_empty = not os.fstat(output.fileno()).st_size
    return Answer(b"" if is_empty else mmap.mmap(output.fileno(), 0, access=mmap.ACCESS_READ), text_of(errors))


def run_alone(words: Sequence[str]) -> Answer:
    with memory_file() as output, memory_file() as errors:
        ended = subprocess.run([program(), *words], stdin=subprocess.DEVNULL, stdout=output, stderr=errors)
        return collect(ended.returncode, output, errors)


def end(process: subprocess.Popen[bytes], connection: socket.socket, owner: int) -> None:
    connection.close()
    if os.getpid() == owner:
        process.terminate()
        process.wait()


class Session:
    def __init__(self, words: Sequence[str]) -> None:
        self.lock, self.owner = threading.Lock(), os.getpid()
        self.connection, theirs = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        self.replies = select.poll()
        self.replies.register(self.connection, select.POLLIN)
        with theirs, memory_file() as errors:
            # In a session of its own, so that interrupting a notebook's cell does not end it.
            self.process = subprocess.Popen([program(), "session", *words], stdin=theirs.fileno(),
                                            stdout=subprocess.DEVNULL, stderr=errors, start_new_session=True)
            self.close = weakref.finalize(self, end, self.process, self.connection, self.owner)
            theirs.close()
            try:
                if not self.connection.recv(1):
                    raise failure(self.process.wait(), text_of(errors))
            except BaseException:
                self.close()
                raise
            self.said = text_of(errors)

    def run(self, words: Sequence[str]) -> Answer:
        if any("\0" in word for word in words):
            raise UsageError("an argument holds a NUL")
        if not self.close.alive or os.getpid() != self.owner:
            raise Error("the profile is closed, or belongs to another process", "open it again")
        request = b"".join(os.fsencode(word) + b"\0" for word in words)
        with self.lock, memory_file() as output, memory_file() as errors:
            status = self.ask(request, [output.fileno(), errors.fileno()])
            if not status:
                raise failure(self.process.wait(), "The profile must be opened again.")
            return collect(status[0], output, errors)

    def ask(self, request: bytes, descriptors: list[int]) -> bytes:
        try:
            socket.send_fds(self.connection, [request], descriptors)
            # Python can miss a signal that comes just before a wait, so no wait is long.
            while not self.replies.poll(200):
                pass
            return self.connection.recv(1)
        except ConnectionError:
            return b""
        except BaseException:  # An interrupt. No reply to this request may be taken for the next one's.
            self.connection.send(b"cancel")
            while self.connection.recv(1) not in (CANCELLED, b""):
                pass
            raise
