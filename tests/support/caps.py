"""Running sonde with little memory, processor time or disk."""
import os
import resource
import subprocess
from pathlib import Path

from support.cli import PROGRAM
from support.machine import require_namespaces

MIB = 1 << 20
# AddressSanitizer reserves terabytes of addresses, so its own allocator has to set the cap.
SANITIZED = b"__asan_init" in Path(PROGRAM).read_bytes()


def capped(memory, seconds=20, sanitizer_cap="hard_rss_limit_mb"):
    """Options for `sonde.run`. Past `seconds` of processor time, a signal ends the program."""
    def apply():
        resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        if not SANITIZED:
            resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
    # A refused allocation is logged like a finding. A true finding still shows in the exit status.
    options = f"exitcode=99:allocator_may_return_null=1:quarantine_size_mb=16:{sanitizer_cap}={memory // MIB}"
    return {"preexec_fn": apply, "env": {**os.environ, "ASAN_OPTIONS": options}}


def on_small_disk(folder, kibibytes, *arguments):
    """Runs in `folder`, with a private tmpfs as `disk` and as TMPDIR. Gives the result, and the paths left there."""
    require_namespaces()
    (folder / "disk").mkdir(exist_ok=True)
    # A tmpfs of size 0 has no limit, so one page is taken.
    script = f"""mount -t tmpfs -o size={kibibytes + 4}k none disk && echo >disk/taken || exit
                 "$@"; status=$?; rm disk/taken; find disk -mindepth 1 >left; exit $status"""
    result = subprocess.run(["unshare", "--mount", "sh", "-c", script, "sh", PROGRAM, *map(str, arguments)], cwd=folder,
                            env={**os.environ, "TMPDIR": str(folder / "disk")}, stdin=subprocess.DEVNULL,
                            capture_output=True, text=True, errors="replace", timeout=120)
    return result, (folder / "left").read_text().split()
