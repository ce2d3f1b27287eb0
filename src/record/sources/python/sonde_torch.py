"""Records PyTorch's profiler for some steps of the program's first optimizer, or for a window of time."""
from __future__ import annotations

import collections
import contextlib
import ctypes
import functools
import mmap
import os
import re
import signal
import statistics
import sys
import threading
import time
import weakref
from typing import Any, Callable, Iterator

from sonde_recorder import Recorder

STEPS_COMPARED = 5  # that follow the recording, to tell what it cost
FEWEST_COMPARED = 3  # that were recorded
MAIN_THREAD_PATIENCE = 0.3
THREADS_PATIENCE = 5
STACKS_GROWTH_DIVISOR = 8  # A Python call is small while it is recorded, and as large as an operator when written.


@contextlib.contextmanager
def quiet_kineto() -> Iterator[None]:
    """Kineto reads this as it first starts. Otherwise it adds lines to the program's standard error."""
    is_ours = "KINETO_LOG_LEVEL" not in os.environ
    os.environ.setdefault("KINETO_LOG_LEVEL", "6")
    try:
        yield
    finally:
        if is_ours:
            del os.environ["KINETO_LOG_LEVEL"]


def replace_sigterm_handler(old: Any, new: Any) -> None:
    if threading.current_thread() is threading.main_thread() and signal.getsignal(signal.SIGTERM) == old:
        signal.signal(signal.SIGTERM, new)


class MainThreadCall:
    """Has the main thread call a function between two bytecodes, as for a signal, but without taking a signal."""

    def __init__(self, function: Callable[[], None]) -> None:
        self.callback = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p)(lambda _: function() or 0)
        self.asked_at = time.monotonic()
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(self.callback))  # It may be called at any later time.
        ctypes.pythonapi.Py_AddPendingCall(self.callback, None)


def runnable_threads() -> dict[int, int]:
    """The processor time, in ticks, of each other thread that is running or waiting for a processor."""
    ticks = {}
    for thread in set(map(int, os.listdir("/proc/self/task"))) - {threading.get_native_id()}:
        with contextlib.suppress(OSError), open(f"/proc/self/task/{thread}/stat", "rb") as stat:
            fields = stat.read().rpartition(b")")[2].split()
            if fields[:1] == [b"R"]:
                ticks[thread] = int(fields[11]) + int(fields[12])
    return ticks


def let_threads_move_on() -> None:
    """Returns once every other thread has run or slept since the call."""
    deadline = time.monotonic() + THREADS_PATIENCE
    waiting = runnable_threads().items()
    while waiting and time.monotonic() < deadline:
        time.sleep(0.001)
        waiting = dict(waiting & runnable_threads().items()).items()


def end_open_slices(trace: mmap.mmap) -> None:
    """What was under way at the stop is written as lasting until the profiler had done its own work."""
    times = re.compile(rb'"ts": *([\d.]+),\s*"dur": *([\d.]+)')
    window = times.search(trace, max(trace.rfind(b'"cat": "Trace"'), 0))
    for mark in re.finditer(rb'"finished": *false', trace):
        event = times.search(trace, trace.rfind(b'"ph"', 0, mark.start()), mark.start())
        if window and event:
            length = max(float(window[1]) + float(window[2]) - float(event[1]), 0)
            if length < float(event[2]):
                trace[event.start(2):event.end(2)] = f"{int(length)}".ljust(len(event[2])).encode()


class ModuleMarks:
    """Names each call of a module as PyTorch's Python tracer does.

    That tracer makes Python code up to twelve times slower, and so would change where the time goes."""

    def __init__(self, torch: Any, on_call: Callable[[], None]) -> None:
        self.base = torch.nn.Module
        self.original = original = self.base._call_impl
        mark = getattr(torch._C._profiler, "_RecordFunctionFast", torch.autograd.profiler.record_function)
        numbers: dict[type, dict[int, int]] = collections.defaultdict(dict)
        is_compiling = getattr(torch.compiler, "is_compiling", None) or torch._utils.is_compiling

        @functools.wraps(original)
        def marked(module: Any, /, *arguments: Any, **keywords: Any) -> Any:
            if is_compiling():
                return original(module, *arguments, **keywords)
            on_call()
            of_class = numbers[type(module)]
            with mark(f"nn.Module: {type(module).__name__}_{of_class.setdefault(id(module), len(of_class))}"):
                return original(module, *arguments, **keywords)
        self.base._call_impl = marked

    def remove(self) -> None:
        self.base._call_impl = self.original


class ThreadEnd:
    """Kept in a thread's own storage, it finishes the recording as that thread ends."""

    def __init__(self, recorder: Recorder) -> None:
        self.recorder, self.pid = recorder, os.getpid()

    def __del__(self) -> None:
        if self.recorder.state == "recording" and os.getpid() == self.pid:
            self.recorder.finish("exit")


class TorchRecorder(Recorder):
    extension = ".pt.trace.json"

    def __init__(self, torch: Any, folder: str) -> None:
        self.torch = torch
        super().__init__(folder)
        self.version = torch.__version__
        if self.settings["stacks"]:
            self.growth_divisor = STACKS_GROWTH_DIVISOR

    def reset(self) -> None:
        super().reset()
        self.optimizer: Callable[[], Any] = lambda: None
        self.profile: Any = None
        self.step_mark: Any = None
        self.module_marks: ModuleMarks | None = None
        self.thread: int | None = None  # the only one that can stop the profiler, if there is such a one
        self.of_thread = threading.local()
        self.is_running = False
        self.wanted_ending = ""
        self.start_call: MainThreadCall | None = None
        self.skipped = 0
        self.step_began = 0.0
        self.recorded_times: list[float] = []
        self.later_times: list[float] = []

    def install(self) -> None:
        profilers = self.torch.autograd.profiler
        self.yield_to(profilers.profile, "_prepare_trace")
        for other in (profilers.emit_nvtx, profilers.emit_itt, self.torch.autograd.profiler_legacy.profile):
            self.yield_to(other, "__enter__")
        self.follow_optimizers()
        self.watch()

    def follow_optimizers(self) -> None:
        """PyTorch's public hook runs inside the optimizer's own range, which the steps would then cut across."""
        base = self.torch.optim.Optimizer
        annotate = base.profile_hook_step
        after_step = self.torch._disable_dynamo(lambda optimizer: self.after_step(optimizer))

        def annotate_and_count(step: Callable[..., Any]) -> Callable[..., Any]:
            annotated = annotate(step)

            @functools.wraps(step)
            def counted(optimizer: Any, /, *arguments: Any, **keywords: Any) -> Any:
                result = annotated(optimizer, *arguments, **keywords)
                after_step(optimizer)
                return result
            return counted
        base.profile_hook_step = staticmethod(annotate_and_count)

    def after_step(self, optimizer: Any) -> None:
        with self.guarded():
            if self.optimizer() is None:
                self.optimizer = weakref.ref(optimizer)
            if self.optimizer() is not optimizer:
                return
            self.watch()
            length = time.perf_counter() - self.step_began
            if self.state == "waiting" and self.is_open():
                self.skip_step()
            elif self.state == "recording":
                self.count_step(length)
            elif self.state == "saved" and self.steps >= FEWEST_COMPARED and len(self.later_times) < STEPS_COMPARED:
                self.compare_step(length)
            self.step_began = time.perf_counter()

    def skip_step(self) -> None:
        self.skipped += 1
        self.steps = self.skipped
        if self.skipped < self.settings["skip_steps"]:
            return self.growth.forget()
        self.steps = 0
        self.start()
        self.take_sigterm()
        self.begin_step()

    def count_step(self, length: float) -> None:
        if self.end_step():
            self.steps += 1
            self.recorded_times.append(length)
        else:
            self.skipped += 1
        if self.wanted_ending or self.steps == self.settings["steps"] > 0:
            self.finish(self.wanted_ending or "steps")
        else:
            self.begin_step()

    def compare_step(self, length: float) -> None:
        self.later_times.append(length)
        # Steps differ anyway, as batches do. Then all the recorded ones are seldom the slower: with five, once in 252.
        if len(self.later_times) == STEPS_COMPARED and min(self.recorded_times) > max(self.later_times):
            ratio = statistics.median(self.recorded_times) / statistics.median(self.later_times)
            self.slowdown_percent = round(100 * (ratio - 1))
            self.report(self.state)

    def step_name(self) -> str:
        return f"ProfilerStep#{self.skipped + self.steps}"

    def begin_step(self) -> None:
        self.step_mark = self.torch.autograd.profiler.record_function(self.step_name())
        self.step_mark.__enter__()

    def end_step(self) -> bool:
        mark, self.step_mark = self.step_mark, None
        if mark:
            mark.__exit__(None, None, None)
        return mark is not None

    def take_sigterm(self) -> None:
        """A launcher sends it to every rank when one has failed."""
        replace_sigterm_handler(signal.SIG_DFL, self.finish_and_die)

    def give_back_sigterm(self) -> None:
        replace_sigterm_handler(self.finish_and_die, signal.SIG_DFL)

    def finish_and_die(self, number: int, _: Any) -> None:
        self.finish("exit")
        signal.signal(number, signal.SIG_DFL)
        os.kill(os.getpid(), number)

    def devices_in_use(self) -> list[str]:
        return [name for name in ("cuda", "xpu")
                if getattr(getattr(self.torch, name, None), "is_initialized", bool)()]

    def awaits_its_gpu(self) -> bool:
        """Starting a profiler would set the GPU up, before the program has forked or chosen which one to use."""
        version = self.torch.version
        has_gpu = (version.cuda and os.path.exists("/dev/nvidiactl")) or (version.hip and os.path.exists("/dev/kfd"))
        return bool(has_gpu) and os.environ.get("CUDA_VISIBLE_DEVICES") != "" and not self.devices_in_use()

    def look(self) -> None:
        """Kineto complains unless the thread that loaded it starts it, so that one gets the first chance."""
        if self.state != "waiting" or self.settings["skip_steps"]:
            return
        if self.awaits_its_gpu():
            self.message = "it did not use its GPU"
        elif not self.config(profile_all_threads=True):
            self.message = "it can be recorded only by steps, since its profiler cannot follow every thread"
        elif not self.start_call and threading.current_thread() is not threading.main_thread():
            self.start_call = MainThreadCall(self.start_window)
        elif not self.start_call or time.monotonic() - self.start_call.asked_at > MAIN_THREAD_PATIENCE:
            self.start_window()

    def start_window(self) -> None:
        with self.guarded():
            if self.state == "waiting":
                self.message = ""
                self.start()

    def config(self, **options: bool) -> Any:
        """None where this release lacks one of the options."""
        try:
            return self.torch._C._profiler._ExperimentalConfig(**options)
        except TypeError:
            return None

    def has_compiled(self) -> bool:
        """Compiled code checks that modules are as they were, and would be compiled again."""
        utilities = sys.modules.get("torch._dynamo.utils")
        return bool(utilities and any(utilities.counters.values()))

    def start_profiler(self) -> None:
        profiler, devices = self.torch.profiler, self.devices_in_use()
        options = {"enable_cuda_sync_events": True} if "cuda" in devices else {}
        # Steps are recorded in the usual way: on their thread, and those to which it hands work.
        if self.settings["skip_steps"]:
            self.thread = threading.get_ident()
            self.of_thread.end = ThreadEnd(self)
        else:
            options["profile_all_threads"] = True
        self.profile = profiler.profile(
            activities=[getattr(profiler.ProfilerActivity, name.upper()) for name in ("cpu", *devices)],
            record_shapes=True, profile_memory=bool(self.settings["memory"]), with_stack=bool(self.settings["stacks"]),
            experimental_config=self.config(**options))
        with quiet_kineto():
            self.profile.start()
        self.is_running = True
        if not self.settings["stacks"] and not self.has_compiled():
            self.module_marks = ModuleMarks(self.torch, self.finish_if_wanted)

    def finish(self, ending: str) -> None:
        with self.lock:
            if self.state != "recording" or self.thread in (None, threading.get_ident()):
                super().finish(ending)
                self.give_back_sigterm()
            elif not self.wanted_ending:
                self.wanted_ending = ending
                MainThreadCall(self.finish_if_wanted)

    def finish_if_wanted(self) -> None:
        if self.wanted_ending:
            self.finish(self.wanted_ending)

    def remove_module_marks(self) -> None:
        if self.module_marks:
            self.module_marks.remove()
        self.module_marks = None

    def detach_from_threads(self) -> None:
        """PyTorch frees a profiler of all threads while they still write to it, which can crash the program."""
        kinds = self.torch.profiler.ProfilerActivity
        self.profile.toggle_collection_dynamic(False, [kinds.CPU, kinds.CUDA, kinds.XPU])  # With fewer, it warns.
        let_threads_move_on()

    def stop_and_export(self, path: str) -> bool:
        self.remove_module_marks()
        if self.is_running:
            self.end_step()
            if self.thread is None:
                self.detach_from_threads()
            self.is_running = False
            self.profile.stop()
        if not os.path.exists(path):
            self.profile.export_chrome_trace(path)
        self.profile = None
        with open(path, "r+b") as file, mmap.mmap(file.fileno(), 0) as trace:
            # What follows the last step of the optimizer is no step. The new name is as long as the old.
            name = f'"{self.step_name()}"'.encode()
            while (at := trace.find(name)) >= 0:
                trace[at:at + len(name)] = name.replace(b"ProfilerStep", b"PartialStep ")
            end_open_slices(trace)
            return trace.find(b'"aten::') >= 0 or trace.find(b'"kernel"') >= 0

    def forget_parents_profiler(self) -> None:
        """It cannot be stopped here, and a data loader's worker would fill it for ever."""
        self.remove_module_marks()
        self.give_back_sigterm()
        self.torch.autograd._enable_record_function(False)
        if self.settings["stacks"]:
            sys.setprofile(None)


def arm(torch: Any, folder: str) -> None:
    recorder = TorchRecorder(torch, folder)
    with recorder.guarded():
        recorder.install()
        if recorder.is_open():
            recorder.look()
