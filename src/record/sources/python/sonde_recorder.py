"""What recording any framework takes, inside the user's process. It never prints, and never lets an exception out.

It talks to Sonde through files in the source's folder:

    settings    from Sonde, as JSON
    begin, end  appear when the window opens and closes
    PID.stat    a copy of /proc/PID/stat, by which Sonde knows whether the process lives
    PID.state   one line, with tabs between the fields of `report`

A process goes from `waiting` through `recording` and `saving` to `saved`. Any other state is last too, and says why
there is no trace. outcomes.c puts each in words.
"""
from __future__ import annotations

import atexit
import collections
import contextlib
import functools
import json
import os
import signal
import sys
import threading
import time
from typing import Any, Callable, Iterator

LOOK_SECONDS = 0.05
# Unless the user says otherwise, a process may double in size within these bounds. Writing takes seven times as much.
LEAST_GROWTH_LIMIT, GREATEST_GROWTH_LIMIT = 256 << 20, 1 << 30
PAGE_BYTES = os.sysconf("SC_PAGE_SIZE")


def private_memory() -> int:
    with open("/proc/self/statm") as file:
        _, resident, shared = map(int, file.read().split()[:3])
    return (resident - shared) * PAGE_BYTES


class Growth:
    """A bound on what a profiler holds, which none will tell.

    The program's own use rises and falls, but the profiler's only rises. So this compares the least of the last few
    readings with the most before the profiler started."""

    def __init__(self) -> None:
        self.before = 0
        self.recent: collections.deque[int] = collections.deque(maxlen=8)

    def forget(self) -> None:
        self.before = private_memory()
        self.recent.clear()

    def watch_program(self) -> None:
        self.before = max(self.before, private_memory())

    def measure(self) -> int:
        self.recent.append(private_memory())
        return min(self.recent) - self.before


class Recorder:
    """A subclass drives one profiler. A thread watches the window and the limits, so no signal is needed."""

    extension: str

    def __init__(self, folder: str) -> None:
        self.folder = folder
        with open(self.path("settings")) as file:
            self.settings: dict[str, int] = json.load(file)
        self.growth_divisor = 1
        self.version = ""
        self.state = "waiting"
        self.reset()
        atexit.register(self.finish, "exit")
        os.register_at_fork(after_in_child=self.after_fork)

    def reset(self) -> None:
        self.lock = threading.RLock()
        self.growth = Growth()
        self.is_watched = self.is_starting = False
        self.steps = self.slowdown_percent = 0
        self.ending = self.file = self.message = ""

    def look(self) -> None:
        """Called now and then, with the lock, while the window is open."""
        raise NotImplementedError

    def start_profiler(self) -> None:
        raise NotImplementedError

    def stop_and_export(self, path: str) -> bool:
        """Returns whether there was any work to write."""
        raise NotImplementedError

    def forget_parents_profiler(self) -> None:
        raise NotImplementedError

    def path(self, name: str) -> str:
        return os.path.join(self.folder, name)

    def growth_limit(self) -> int:
        usual = min(max(self.growth.before, LEAST_GROWTH_LIMIT), GREATEST_GROWTH_LIMIT)
        return self.settings["max_growth"] << 20 or usual // self.growth_divisor

    def is_open(self) -> bool:
        return os.path.exists(self.path("begin")) and not os.path.exists(self.path("end"))

    def report(self, state: str) -> None:
        self.state = state
        fields = (state, self.ending, self.steps, self.slowdown_percent, self.version, self.file, self.message)
        stem = self.path(str(os.getpid()))
        with contextlib.suppress(OSError):
            with open("/proc/self/stat", "rb") as stat, open(f"{stem}.partial", "wb") as copy:
                copy.write(stat.read())
            os.replace(f"{stem}.partial", f"{stem}.stat")
            with open(f"{stem}.partial", "w", encoding="utf-8", errors="replace") as file:
                print(*(" ".join(str(field).split()) for field in fields), sep="\t", file=file)
            os.replace(f"{stem}.partial", f"{stem}.state")

    @contextlib.contextmanager
    def guarded(self) -> Iterator[None]:
        with self.lock:
            try:
                yield
            except Exception as error:
                self.message = f"{type(error).__name__}: {error}"
                self.finish("failure")
                if self.state != "saved":
                    self.report("failed")

    def watch(self) -> None:
        """Announces the process, and starts its thread."""
        if self.is_watched:
            return
        self.is_watched = True
        self.report(self.state)
        threading.Thread(target=self.keep_watch, name="sonde", daemon=True).start()

    def keep_watch(self) -> None:
        signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
        while self.state in ("waiting", "recording"):
            with self.guarded():
                if self.is_open():
                    self.look()
                elif os.path.exists(self.path("end")) or not os.path.exists(self.folder):
                    self.finish("window")
                if self.state == "waiting":
                    self.growth.watch_program()
                elif self.state == "recording" and self.growth.measure() > self.growth_limit():
                    self.finish("memory")
            sys.setprofile(None)  # A Python tracer follows every thread, and this one is no part of the program.
            time.sleep(LOOK_SECONDS)

    def start(self) -> None:
        self.is_starting = True
        try:
            self.start_profiler()
        finally:
            self.is_starting = False
        self.growth.watch_program()
        self.report("recording")
        # A child of multiprocessing skips atexit.
        if "multiprocessing.util" in sys.modules:
            sys.modules["multiprocessing.util"].Finalize(None, self.finish, ("exit",), exitpriority=100)

    def has_recorded(self) -> bool:
        return self.state in ("recording", "saving")

    def finish(self, ending: str) -> None:
        """After a KeyboardInterrupt it is called again, at exit, and goes on from where it was."""
        with self.lock:
            if not self.is_watched or not (self.has_recorded() or self.state == "waiting"):
                return
            self.ending = self.ending or ending
            if not self.has_recorded():
                return self.report("missed")
            self.report("saving")
            try:
                self.save()
            except Exception as error:
                self.message = f"{type(error).__name__}: {error}"
                self.report("failed")

    def save(self) -> None:
        rank = next((os.environ[name] for name in ("RANK", "SLURM_PROCID", "OMPI_COMM_WORLD_RANK")
                     if os.environ.get(name, "").isdigit()), None)
        partial = self.path(f"{os.getpid()}.export")
        if not self.stop_and_export(partial):
            return self.report("idle")
        self.file = f"{f'rank{rank}-' if rank else ''}pid{os.getpid()}{self.extension}"
        os.replace(partial, self.path(self.file))
        self.report("saved")

    def after_fork(self) -> None:
        """Most children only load data, so a child says nothing until `watch` is called."""
        inherits_profiler = self.state != "waiting"
        if self.state == "recording":
            self.forget_parents_profiler()
        self.reset()
        self.state = "forked" if inherits_profiler else "waiting"

    def yield_to(self, owner: Any, name: str) -> None:
        """Two profilers at once would crash, so this one is over when the program calls that function."""
        original: Callable[..., Any] = getattr(owner, name)

        @functools.wraps(original)
        def yielding(*arguments: Any, **keywords: Any) -> Any:
            with self.lock:
                if not self.is_starting:
                    self.finish("yielded")
            return original(*arguments, **keywords)
        setattr(owner, name, yielding)
