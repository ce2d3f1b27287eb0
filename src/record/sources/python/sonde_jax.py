"""Records JAX's profiler for a stretch in which the program runs and does not compile, or for a window of time.

Nothing in JAX says what a step is, but it says when it compiles. Each compilation ends a stretch. The first stretch
that lasts STEADY_SECONDS is the trace, or else the longest one.
"""
from __future__ import annotations

import glob
import mmap
import os
import shutil
import sys
import time
from typing import Any

from sonde_recorder import Recorder

STEADY_SECONDS = 3.0
QUIET_SECONDS = 0.1  # Compilations come in bursts, and a profiler is slow to start.
GROWTH_DIVISOR = 4  # for its Python tracer, as in sonde_torch.py


def runs_programs(path: str) -> bool:
    with open(path, "rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as trace:
        return trace.find(b"PjitFunction(") >= 0 or trace.find(b"Executable::Execute") >= 0


class JaxRecorder(Recorder):
    extension = ".xplane.pb"

    def __init__(self, jax: Any, folder: str) -> None:
        self.jax = jax
        super().__init__(folder)
        self.version = jax.__version__
        self.growth_divisor = GROWTH_DIVISOR

    def reset(self) -> None:
        super().reset()
        self.compilations = 0  # under way
        self.compiled_at = self.stretch_began = self.longest = 0.0
        self.is_running = False

    def install(self) -> None:
        for module in (self.jax.profiler, sys.modules["jax._src.profiler"]):
            self.yield_to(module, "start_trace")
            self.yield_to(module, "start_server")
        if not self.settings["by_time"]:
            self.jax.monitoring.register_scalar_listener(lambda event, *_, **__: self.hear(event, 1))
            self.jax.monitoring.register_event_duration_secs_listener(lambda event, *_, **__: self.hear(event, -1))
        self.watch()

    def hear(self, event: str, change: int) -> None:
        if not event.startswith("/jax/core/compile/"):
            return
        with self.guarded():
            self.watch()
            if self.state == "recording":
                self.end_stretch()
                self.report("waiting")
            self.compilations = max(self.compilations + change, 0)
            self.compiled_at = time.monotonic()

    def look(self) -> None:
        now = time.monotonic()
        if self.state == "waiting":
            # Starting the profiler would set the devices up, before the program has said how.
            is_set_up = sys.modules["jax._src.xla_bridge"].backends_are_initialized()
            if is_set_up and not self.compilations and now - self.compiled_at > QUIET_SECONDS:
                self.growth.forget()
                self.start()
        elif not self.settings["by_time"] and now - self.stretch_began > STEADY_SECONDS:
            self.end_stretch()
            if self.longest > STEADY_SECONDS:
                self.finish("steady")
            else:
                self.report("waiting")

    def start_profiler(self) -> None:
        self.jax.profiler.start_trace(self.path(f"{os.getpid()}.stretch"))
        self.is_running = True
        self.stretch_began = time.monotonic()

    def end_stretch(self) -> None:
        if not self.is_running:
            return
        length, folder = time.monotonic() - self.stretch_began, self.path(f"{os.getpid()}.stretch")
        self.is_running = False
        self.jax.profiler.stop_trace()
        trace, = glob.glob(f"{glob.escape(folder)}/plugins/profile/*/*.xplane.pb")
        if length > self.longest and runs_programs(trace):
            self.longest = length
            os.replace(trace, self.path(f"{os.getpid()}.longest"))
        shutil.rmtree(folder)

    def has_recorded(self) -> bool:
        return super().has_recorded() or (self.state == "waiting" and self.longest > 0)

    def stop_and_export(self, path: str) -> bool:
        self.end_stretch()
        if self.longest and not os.path.exists(path):
            os.replace(self.path(f"{os.getpid()}.longest"), path)
        return self.longest > 0

    def forget_parents_profiler(self) -> None:
        sys.setprofile(None)


def arm(jax: Any, folder: str) -> None:
    recorder = JaxRecorder(jax, folder)
    with recorder.guarded():
        recorder.install()
