"""Interrupting Sonde at a chosen step, and checking what it leaves behind."""
import json
import os
import shutil
import signal
import subprocess
import tempfile
import threading
import time
import traceback
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from support.cli import PROGRAM, Sonde
from support.fault_devices import STAND_INS
from support.relay import AFTER, Cut, Relay

AS_FOUND, NEEDS_RESTORE, COMMAND_STATUS = 125, 123, 7
WORKERS = 10  # a case mostly sleeps
# It has a child in the background, and runs until the test has seen enough.
COMMAND = """echo once >>"$0/ran"; echo output; sleep 9999 &
until [ -e "$0/enough" ]; do sleep 0.1; done; kill $!; exit 7"""


@dataclass(frozen=True)
class Scenario:
    """A recording, which is ended once a step with `last` in its name has followed one with `first`."""
    options: tuple
    has_command: bool
    first: str
    last: str


WITH_COMMAND = Scenario((), True, "command_release", "_state")
WITH_CHUNKS = Scenario(("--all-cpus", "--rotate", "1s"), False, "perf_start", "rm ")
WITH_BOTH = Scenario(("--rotate", "1s", "--event", "cpu-clock:u"), True, "command_release", "rm ")
ENDS_ITSELF = Scenario((), False, "never", "never")


class Rig:
    """A host with an empty ledger, a relay and a device."""

    def __init__(self, kind):
        # A socket's path must be short.
        self.folder = Path(tempfile.mkdtemp(prefix="sonde-faults-"))
        self.capture, self.sonde, self.started = self.folder / "capture", Sonde(self.folder), []
        self.starting = threading.Lock()  # or the first request could reach the relay before its process is listed
        self.device = kind(self.folder / "device")
        self.relay = Relay(self.folder / "relay", self.device.far_end)
        self.files, self.settings, self.processes = self.device.files(), self.device.settings(), self.device.processes()
        self.patience, self.log = 60, ""

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self.started:
            process.kill()
            process.wait()
        self.device.close()
        self.relay.close()
        shutil.rmtree(self.folder)

    def start(self, *arguments, host="host", launcher=(), **options):
        environment = {**self.device.environment, "PATH": f"{STAND_INS}/host:{os.environ['PATH']}",
                       "RELAY": str(self.folder / "relay"), "XDG_STATE_HOME": str(self.folder / host)}
        with self.starting:
            self.process = subprocess.Popen(
                [*self.device.launcher, *launcher, "env", "--default-signal", PROGRAM, *map(str, arguments)],
                cwd=self.folder, env=environment, start_new_session=True, text=True,
                **{"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options})
            self.started.append(self.process)
        return self.process

    def finish(self, process):
        self.output, self.said = process.communicate(timeout=2 * self.patience)
        self.log += f"{self.said}[status {process.returncode}]\n"
        return process.returncode

    def run(self, *arguments, status=0, **options):
        """Returns its messages."""
        assert self.finish(self.start(*arguments, **options)) == status, self.log
        return self.said

    def start_recording(self, scenario, lease="60s", **options):
        command = ("--", "sh", "-c", COMMAND, self.device.state_there) if scenario.has_command else ()
        return self.start("record", *self.device.options, "-o", self.capture, "--lease", lease, *scenario.options,
                          *command, **options)

    def end_recording(self, scenario):
        if scenario.has_command:
            (self.device.state / "enough").touch()
        else:
            self.send(signal.SIGINT)

    def send(self, number):
        """To the whole group, as a terminal does."""
        with self.starting:
            os.killpg(self.started[-1].pid, number)

    def reboot(self, *identity):
        self.device.reboot(*identity)
        self.processes = self.device.processes()

    def ledger(self):
        return list(self.folder.glob("host/sonde/*"))

    def eventually(self, look, expected, what):
        deadline = time.monotonic() + self.patience
        while (found := look()) != expected:
            assert time.monotonic() < deadline, f"{what}: {found}, and not {expected}"
            time.sleep(0.02)

    def check_running_state(self):
        self.eventually(self.device.processes, self.processes, "processes")
        assert self.device.settings() == self.settings, f"settings: {self.device.settings()}"

    def check_guard(self):
        self.relay.settle()
        self.device.let_time_pass()
        self.check_running_state()
        self.device.stop_time()

    def check_as_found(self):
        """No time passes on the device, so a guard gets no chance to help."""
        self.relay.settle()
        self.check_running_state()
        assert self.device.files() == self.files, f"files: {self.device.files()}"
        assert not self.ledger(), "the ledger is not empty"

    def outline(self, recording):
        """What must survive when the copies of stacks are unwound."""
        return self.sonde.tables("events,threads", "-", input=recording, without=["input"])

    def check_capture(self, capture=None):
        """Returns the number of samples."""
        capture = capture or self.capture
        stored = {path.name: path.read_bytes() for path in capture.glob("*/*/perf.data*")}
        for name, contents in self.device.finished_chunks().items():
            assert name in stored, f"the capture lacks {name}"
            assert stored[name] == contents or self.outline(stored[name]) == self.outline(contents), f"{name} differs"
        assert not list(capture.rglob(".sonde-*")), "the capture holds half a download"
        if not stored:
            return 0
        assert "unfetched" not in (capture / "manifest.json").read_text(), "the manifest waits for more"
        return sum(row["samples"] for row in self.sonde.rows("info", capture))

    def check_nx_capture(self):
        """Returns whether the runner had finished."""
        stored = {path.name: path.read_bytes() for path in self.capture.glob("*/nx/capture/**/*.bin")}
        for name, contents in self.device.finished_chunks().items():
            assert stored.get(name) == contents, f"the capture lacks {name}"
        assert not list(self.capture.rglob(".sonde-*")), "the capture holds half a download"
        return bool(self.device.finished_chunks())

    def manifest(self):
        return json.loads((self.capture / "manifest.json").read_text())


# Faults. Each takes the rig, and raises Cut if the connection does not survive it.

def sigint(rig):
    rig.send(signal.SIGINT)


def sigterm(rig):
    rig.send(signal.SIGTERM)


def sighup(rig):
    rig.send(signal.SIGHUP)


def sigkill(rig):
    rig.send(signal.SIGKILL)
    raise Cut


def brief_cut(rig):
    rig.device.cut_link()
    rig.device.restore_link()
    raise Cut


def lasting_cut(rig):
    rig.device.cut_link()
    raise Cut


def reboot(rig):
    rig.reboot()
    raise Cut


def power_cut(rig):
    """The host and the device both go down."""
    rig.send(signal.SIGKILL)
    reboot(rig)


class Injector:
    """A relay's observer. It injects one fault, and ends the scenario's recording when that is due."""

    def __init__(self, rig, scenario=None, fault=None, step=None, moment=None):
        self.rig, self.scenario, self.fault, self.place = rig, scenario, fault, (step, moment)
        self.injected, self.armed_in = False, None
        self.pauses = {}  # by step, the seconds for which its answer is held back
        rig.relay.observe(self)

    def __call__(self, step, moment):
        if step.startswith(("rm ", "journal_")):
            self.rig.device.finished_chunks()
        if (step, moment) == self.place and not self.injected:
            self.injected = True
            self.fault(self.rig)
        if not self.scenario or moment != AFTER:
            return
        time.sleep(self.pauses.get(step, 0))
        function = step.partition(" after ")[0]
        # The bystanders are new after each reboot.
        if self.scenario.first in function:
            self.armed_in = self.rig.processes
        elif self.scenario.last in function and self.armed_in is self.rig.processes:
            self.armed_in = None
            self.rig.end_recording(self.scenario)


def failure_of(case):
    function, kind, *arguments = case
    with Rig(kind) as rig:
        try:
            function(rig, *arguments)
        except Exception:
            names = ", ".join(getattr(argument, "__name__", str(argument)) for argument in arguments)
            return f"{names}\n{traceback.format_exc(limit=-3)}{rig.log}steps: {rig.relay.steps.seen}\n"


def run_all(cases):
    """Each case is a function, a kind of device, and the function's arguments after the rig."""
    cases = cases[::int(os.environ.get("SONDE_FAULT_STRIDE", 1))]
    with ProcessPoolExecutor(WORKERS) as pool:
        failures = list(filter(None, pool.map(failure_of, cases)))
    print(f"{len(cases)} cases")
    assert not failures, f"{len(failures)} of {len(cases)} cases failed\n\n" + "\n".join(failures[:8])
