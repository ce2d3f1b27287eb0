"""Stands between Sonde and a device's shell, names each request, and lets a test act around it.

tests/faults/host must be first on Sonde's PATH, and $RELAY the relay's socket. Sonde has no hooks for this.
"""
import contextlib
import os
import re
import shlex
import socket
import subprocess
import threading
from collections import Counter

REQUEST_END = re.compile(rb"; echo (\w+)''(\w+) \$\?; }\n\Z")
UPLOAD = re.compile(rb"\{ \{ head -c (\d+) ")
# The first line that is no comment, assignment or part of a function.
CALL = re.compile(r"^ ?'?([a-z_]+)'?(?: |$)", re.MULTILINE)
LEASE_RENEWAL = "echo"
NO_STEPS = (LEASE_RENEWAL, "sampler_signal")  # whether they come depends on the time
BEFORE, DURING, AFTER = "before", "during", "after"


class Cut(Exception):
    """Raised by an observer to end the connection there and then."""


def function_of(request):
    script = request.decode().partition("; sh -c ")[2].rpartition(" 2>&1; ")[0].removesuffix(" </dev/null")
    call = CALL.search(script[1:-1].replace("'\\''", "'") if script[0] == "'" else shlex.split(script)[0])
    return {None: "login", "if": "read_clocks"}.get(call and call[1]) or call[1]  # those two are not calls


class Steps:
    """Gives requests names that are the same in every run, however often it polls.

    The second `rm` is "rm 2". All polls of a kind between two other requests are one step, such as
    "sampler_state after perf_control 1".
    """

    def __init__(self):
        self.seen, self.counts, self.last = [], Counter(), None

    def name(self, function):
        if function.endswith(("_state", "_poll", "_clocks")):
            step = f"{function} after {self.last}"
        else:
            self.counts[function] += 1
            step = self.last = f"{function} {self.counts[function]}"
        if step not in self.seen:
            self.seen.append(step)
        return step


def read_until(descriptor, pattern):
    received = bytearray()
    while not (end := pattern.search(received[-100:])):
        piece = os.read(descriptor, 1 << 20)
        if not piece:
            raise Cut
        received += piece
    return bytes(received), end


def write_all(descriptor, data):
    while data:
        data = data[os.write(descriptor, data):]


def pass_on(source, destination, size):
    while size:
        if not (piece := os.read(source, size)):
            raise Cut
        write_all(destination, piece)
        size -= len(piece)


class Relay:
    """`far_end` turns the client's words into those of the program to relay to. `observer` is called with a step and
    a moment: before the request is passed on, just after that, and when its answer has come and is still held back.
    """

    def __init__(self, path, far_end):
        self.far_end, self.connections, self.errors = far_end, [], []
        self.observe(lambda step, moment: None)
        self.listener = socket.socket(socket.AF_UNIX)
        self.listener.bind(str(path))
        self.listener.listen()
        self.acceptor = threading.Thread(target=self.accept, daemon=True)
        self.acceptor.start()

    def observe(self, observer):
        self.observer, self.steps = observer, Steps()

    def accept(self):
        with contextlib.suppress(OSError):
            while True:
                thread = threading.Thread(target=self.serve, args=self.listener.accept()[:1], daemon=True)
                thread.start()
                self.connections.append(thread)

    def serve(self, client):
        words, descriptors, _, _ = socket.recv_fds(client, 1 << 16, 3)
        if not descriptors:
            return client.close()
        requests, answers, complaints = descriptors
        shell = subprocess.Popen(self.far_end(words.decode().split("\0")), stdin=subprocess.PIPE,
                                 stdout=subprocess.PIPE, stderr=subprocess.PIPE, start_new_session=True)
        try:
            observer, steps = self.observer, self.steps
            while True:
                self.exchange(requests, answers, shell, observer, steps)
        except (Cut, BrokenPipeError):
            pass
        except Exception as error:
            self.errors.append(error)
        shell.stdin.close()
        shell.stdout.close()
        with contextlib.suppress(OSError):
            os.set_blocking(shell.stderr.fileno(), False)
            os.write(complaints, os.read(shell.stderr.fileno(), 4096))
        for descriptor in descriptors:
            os.close(descriptor)
        client.close()
        shell.wait()
        shell.stderr.close()

    @staticmethod
    def exchange(requests, answers, shell, observer, steps):
        request, end = read_until(requests, REQUEST_END)
        function = function_of(request)
        step = function if function in NO_STEPS else steps.name(function)
        observer(step, BEFORE)
        write_all(shell.stdin.fileno(), request)
        observer(step, DURING)
        token = bytes(end[1] + end[2])
        if upload := UPLOAD.match(request):
            write_all(answers, read_until(shell.stdout.fileno(), re.compile(token + rb"\n\Z"))[0])
            pass_on(requests, shell.stdin.fileno(), int(upload[1]))
        answer, _ = read_until(shell.stdout.fileno(), re.compile(token + rb" \d+\n\Z"))
        observer(step, AFTER)
        # The polls that wait for a profiler to start are another step than those that follow.
        if function.endswith("_state") and b"\nrecording\n" in answer and "_start" in steps.last:
            steps.last = "it began"
        write_all(answers, answer)

    def settle(self):
        """Waits until every shell has ended, with whatever it was running."""
        while self.connections:
            self.connections.pop().join()
        assert not self.errors, self.errors

    def close(self):
        self.listener.shutdown(socket.SHUT_RDWR)
        self.acceptor.join()
        self.listener.close()
