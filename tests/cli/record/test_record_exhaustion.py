"""When the host's disk or memory runs out, a recording says so, loses nothing, and leaves the device as it was."""
import contextlib
import os
import resource
import subprocess

import pytest

from support.caps import SANITIZED
from support.fault_devices import QuickDevice
from support.faults import NEEDS_RESTORE, WITH_CHUNKS, Injector, Rig
from support.programs import compile_program
from support.relay import AFTER, BEFORE

FAILED, ALL_SAMPLES = 125, 6


@pytest.fixture
def rig():
    with Rig(QuickDevice) as rig:
        yield rig


class SmallDisk:
    """A tmpfs for the rig's capture, in the private mount namespace of a process that ends with its input."""

    def __init__(self, rig):
        self.holder = subprocess.Popen(
            ["unshare", "--mount", "sh", "-c", "mkdir disk && mount -t tmpfs -o size=256k none disk && echo && read _"],
            cwd=rig.folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert self.holder.stdout.readline() == b"\n"
        self.folder = rig.folder / "disk-from-outside"
        self.folder.symlink_to(f"/proc/{self.holder.pid}/cwd/disk")
        rig.device.launcher = ("nsenter", f"--target={self.holder.pid}", "--mount", "--wd")
        rig.capture = rig.folder / "disk/capture"

    def fill(self, *_):
        with contextlib.suppress(OSError):
            (self.folder / "filler").write_bytes(bytes(1 << 20))

    def free(self):
        (self.folder / "filler").unlink()


@pytest.fixture
def disk(rig):
    disk = SmallDisk(rig)
    yield disk
    disk.holder.communicate()


def check_restored(rig, capture):
    Injector(rig)
    rig.run("restore")
    rig.check_as_found()
    assert rig.check_capture(capture) == ALL_SAMPLES


@pytest.mark.parametrize("options", [(), ("--detach",)])
def test_a_disk_that_is_full_from_the_start(rig, disk, options):
    disk.fill()
    said = rig.run("record", *rig.device.options, "-o", rig.capture, "--all-cpus", *options, status=FAILED)
    assert "No space left" in said and "fix: " in said
    rig.check_as_found()
    assert os.listdir(disk.folder) == ["filler"]


def test_a_disk_that_fills_under_a_detached_recording(rig, disk):
    Injector(rig, None, disk.fill, "perf_control 1", BEFORE)
    rig.run("record", *rig.device.options, "-o", rig.capture, "--detach", *WITH_CHUNKS.options)
    assert "No space left" in rig.run("stop", rig.capture, status=NEEDS_RESTORE)
    rig.check_running_state()
    assert "No space left" in rig.run("restore", status=NEEDS_RESTORE)
    disk.free()
    check_restored(rig, disk.folder / "capture")


def record_until_memory_runs_out(rig, step, least_refused):
    """After the step, allocations of `least_refused` bytes or more fail. Gives the exit status and the fix."""
    no_reserve = compile_program("no_reserve.c", rig.folder / "no_reserve.so", "-shared", "-fPIC")
    limit = 2**50 + least_refused
    Injector(rig, WITH_CHUNKS, lambda rig: resource.prlimit(rig.process.pid, resource.RLIMIT_DATA, (limit, limit)),
             step, AFTER)
    status = rig.finish(rig.start_recording(WITH_CHUNKS, launcher=("env", f"LD_PRELOAD={no_reserve}")))
    assert not list(rig.capture.rglob(".sonde-*"))
    return status, rig.said.partition(": out of memory\n  fix: ")[2]


if not SANITIZED:  # AddressSanitizer has a malloc of its own
    def test_memory_that_runs_out_part_way(rig):
        status, fix = record_until_memory_runs_out(rig, "perf_start 1", 0)
        assert status == NEEDS_RESTORE and "sonde restore" in fix, rig.log
        check_restored(rig, rig.capture)

    def test_memory_that_runs_out_in_the_summary(rig):
        status, fix = record_until_memory_runs_out(rig, "journal_remove 1", 512 << 10)  # the ending needs less
        assert status == FAILED and "sonde report" in fix, rig.log
        rig.check_as_found()
        assert rig.check_capture() == ALL_SAMPLES
