"""What some tests need of the machine. Without it they are skipped, which fails CI."""
import functools
import subprocess
from unittest import SkipTest


@functools.cache
def succeeds(*command):
    return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True).returncode == 0


def require_namespaces():
    if not succeeds("unshare", "--net", "--mount-proc", "--pid", "--uts", "--fork", "true"):
        raise SkipTest("stand-in devices need namespaces: run the tests as root (in a container, with --privileged)")


def require_perf(*options):
    if not succeeds("perf", "record", "-N", "-e", "cpu-clock", *options, "-o", "-", "--", "true"):
        raise SkipTest("perf may not record this here: sudo sysctl kernel.perf_event_paranoid=1")
