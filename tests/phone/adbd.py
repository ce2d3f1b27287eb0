"""The device's end of the adb protocol, as far as `adb shell`, `exec-out`, `push` and `pull` need it.

It runs whatever it is sent, so only `boot` starts it, inside private namespaces. Each line of its input names a
mode, and is echoed once that holds. It ends with its input.
"""
import contextlib
import os
import pty
import queue
import signal
import socket
import struct
import subprocess
import sys
import threading
import tty

ENVIRONMENT = {"PATH": "/system/bin", "TMPDIR": "/data/local/tmp", "HOME": "/"}
PIECE = 65536
STDIN, STDOUT, STDERR, EXIT, CLOSE_STDIN = range(5)
PUBLIC_KEY = 3


def background(function, *arguments):
    thread = threading.Thread(target=function, args=arguments, daemon=True)
    thread.start()
    return thread


def spawn(command, **descriptors):
    words = ["/system/bin/sh", "-c", command] if command else ["/system/bin/sh"]
    return subprocess.Popen(words, env=ENVIRONMENT, cwd="/", start_new_session=True, **descriptors)


class Stream:
    def __init__(self, link, mine, theirs):
        self.link, self.mine, self.theirs = link, mine, theirs
        self.pending, self.closed = b"", False
        self.inbox, self.acknowledged, self.writing = queue.Queue(), threading.Semaphore(0), threading.Lock()

    def read(self, size):
        while len(self.pending) < size:
            data = self.inbox.get()
            if data is None:
                raise EOFError
            self.link.send(b"OKAY", self.mine, self.theirs)
            self.pending += data
        data, self.pending = self.pending[:size], self.pending[size:]
        return data

    def write(self, data):
        with self.writing:
            if not self.closed:
                self.link.send(b"WRTE", self.mine, self.theirs, data)
                self.acknowledged.acquire()

    def close(self):
        self.closed = True
        self.inbox.put(None)
        self.acknowledged.release()


def serve_shell(stream, command):
    """When the stream closes, the command alone gets SIGHUP, and its pipes are closed."""
    process = spawn(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE, bufsize=0)

    def relay(pipe, kind):
        with pipe:
            while (data := pipe.read(PIECE)) and not stream.closed:
                stream.write(struct.pack("<BI", kind, len(data)) + data)

    def feed():
        with contextlib.suppress(EOFError):
            while True:
                kind, size = struct.unpack("<BI", stream.read(5))
                data = stream.read(size)
                with contextlib.suppress(OSError, ValueError):
                    if kind == STDIN:
                        process.stdin.write(data)
                    elif kind == CLOSE_STDIN:
                        process.stdin.close()
        process.send_signal(signal.SIGHUP)
        process.stdin.close()

    background(feed)
    relays = [background(relay, process.stdout, STDOUT), background(relay, process.stderr, STDERR)]
    status = process.wait()
    for thread in relays:
        thread.join()
    stream.write(struct.pack("<BIB", EXIT, 1, status if status >= 0 else 128 - status))


def serve_terminal(stream, command, raw):
    outer, inner = pty.openpty()
    if raw:
        tty.setraw(inner)
    process = spawn(command, stdin=inner, stdout=inner, stderr=inner)
    os.close(inner)
    with contextlib.suppress(OSError):
        while not stream.closed and (data := os.read(outer, PIECE)):
            stream.write(data)
    if stream.closed:
        process.send_signal(signal.SIGHUP)
    os.close(outer)
    process.wait()


def counted(word, data):
    return word + struct.pack("<I", len(data)) + data


def sync_stat(stream, path):
    try:
        status = os.lstat(path)
        stream.write(b"STAT" + struct.pack("<III", status.st_mode, status.st_size, int(status.st_mtime)))
    except OSError:
        stream.write(b"STAT" + bytes(12))


def sync_pull(stream, path):
    with open(path, "rb") as file:
        while data := file.read(PIECE):
            stream.write(counted(b"DATA", data))
    stream.write(counted(b"DONE", b""))


def sync_push(stream, request):
    path, mode = request.rsplit(b",", 1)
    pieces = []
    while (head := struct.unpack("<4sI", stream.read(8)))[0] == b"DATA":
        pieces.append(stream.read(head[1]))
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(path, "wb") as file:
        file.writelines(pieces)
    os.chmod(path, int(mode) & 0o777)
    stream.write(counted(b"OKAY", b""))


def serve_sync(stream):
    requests = {b"STAT": sync_stat, b"RECV": sync_pull, b"SEND": sync_push}
    try:
        while (head := struct.unpack("<4sI", stream.read(8)))[0] in requests:
            requests[head[0]](stream, stream.read(head[1]))
    except OSError as error:
        stream.write(counted(b"FAIL", error.strerror.encode()))


class Link:
    def __init__(self, connection, mode):
        self.connection, self.mode = connection, mode
        self.sending, self.streams, self.opened = threading.Lock(), {}, 0

    def send(self, command, first, second, data=b""):
        number = int.from_bytes(command, "little")
        with self.sending, contextlib.suppress(OSError):
            if self.mode != "stalled":
                self.connection.sendall(
                    struct.pack("<6I", number, first, second, len(data), 0, number ^ 0xFFFFFFFF) + data)

    def serve(self, stream, request):
        service, _, command = request.partition(":")
        name, *options = service.split(",")
        with contextlib.suppress(EOFError):
            if name == "shell" and "v2" in options:
                serve_shell(stream, command)
            elif name in ("shell", "exec"):
                serve_terminal(stream, command, raw=name == "exec")
            elif name == "sync":
                serve_sync(stream)
        del self.streams[stream.mine]
        stream.close()
        self.send(b"CLSE", stream.mine, stream.theirs)

    def greet(self, kind):
        if self.mode == "unauthorized" and kind != PUBLIC_KEY:
            self.send(b"AUTH", 1, 0, os.urandom(20))
        elif self.mode in ("online", "old"):
            features = b"shell_v2,cmd,fixed_push_mkdir" if self.mode == "online" else b""
            self.send(b"CNXN", 0x01000001, 1 << 20, b"device::ro.product.model=StandIn;features=" + features)

    def take(self, command, first, second, data):
        stream = self.streams.get(second)
        if command in (b"CNXN", b"AUTH"):
            self.greet(first)
        elif command == b"OPEN":
            self.opened += 1
            stream = self.streams[self.opened] = Stream(self, self.opened, first)
            self.send(b"OKAY", stream.mine, first)
            background(self.serve, stream, os.fsdecode(data.rstrip(b"\0")))
        elif stream and command == b"WRTE":
            stream.inbox.put(data)
        elif stream and command == b"OKAY":
            stream.acknowledged.release()
        elif stream and command == b"CLSE":
            stream.close()

    def run(self):
        with self.connection, self.connection.makefile("rb") as file, contextlib.suppress(OSError):
            while self.mode != "cut" and len(head := file.read(24)) == 24:
                command, first, second, size = struct.unpack("<4sIII", head[:16])
                data = file.read(size)
                if self.mode != "stalled":
                    self.take(command, first, second, data)
        for stream in list(self.streams.values()):
            stream.close()


class Daemon:
    def __init__(self, port):
        self.listener, self.mode, self.links = socket.create_server(("127.0.0.1", port)), "cut", []

    def accept(self):
        while True:
            connection, _ = self.listener.accept()
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self.links.append(Link(connection, self.mode))
            background(self.links[-1].run)

    def change(self, mode):
        self.mode = mode
        for link in self.links:
            link.mode = mode if mode == "stalled" else "cut"
            if mode != "stalled":
                with contextlib.suppress(OSError):
                    link.connection.shutdown(socket.SHUT_RDWR)


def main():
    daemon = Daemon(int(sys.argv[1]))
    background(daemon.accept)
    for line in sys.stdin:
        daemon.change(line.strip())
        print(daemon.mode, flush=True)


if __name__ == "__main__":
    main()
