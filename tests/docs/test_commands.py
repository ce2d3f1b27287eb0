"""Runs every command that the manual and the help show, in a network namespace with stand-in devices."""
import contextlib
import functools
import os
import re
import shlex
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from support import manual_files
from support.cli import PROGRAM, ROOT, Sonde
from support.machine import turn_to_record
from support.manual import PAGES, RUNS_SONDE, mentions_of, scripts_of
from support.nx_phone import install_app, install_runner
from support.phone import AdbHost
from support.sshd import Sshd
from support.waiting import wait_until

# Commands that do not run Sonde, by how they begin, and why they are not run here.
NOT_RUN = {
    "scripts/demo": "scripts/test-release runs it in a fresh system",
    "scripts/test": "it is what runs this test",
    "scripts/build": "CI builds in the same way",
    "scripts/package": "scripts/test-install runs it",
    "pip install": "scripts/test-install builds the wheel with pip, and installs it",
    "tar -xf": "scripts/test-install unpacks the tarball",
    "sudo apt install": "scripts/test-install installs the package",
    "sudo cmake --install": "scripts/test-install installs a clone",
    "sudo ldconfig": "likewise",
    "cc ": "scripts/test-install and manual_files.py build the examples",
    "cmake --install": "tests/cli/compat/test_shims.py installs the build",
    "package=": "it needs PyPTO installed; tests/cli/compat/test_shims.py runs the shims as PyPTO does",
    "scripts=": "likewise",
    "cp --backup": "likewise",
    "go tool pprof": "tests/peers/test_pprof.py runs it",
    "nsys": "it needs NVIDIA's tool and a GPU; its output is made up",
    "rocprofv3": "it needs AMD's tool and a GPU; its output is made up",
}
RUN_TOO = ("mkdir",)
PROGRAMS = {start.split()[0] for start in (*NOT_RUN, *RUN_TOO)}
# Besides a real process for 1234, these are the only changes to what is shown. Samples of the whole machine are few,
# since each can bring another program's binary into the capture.
CHEAPER = {r"--duration \w+\b(?!.* -- )": "--duration 300ms", r"--delay \w+": "--delay 100ms",
           r"--rotate \w+": "--rotate 1s", r"--frequency \d+": "--frequency 9", "--all-cpus": "--all-cpus -F 9"}
# Where `run` is not the usual recording by perf.
RUN_FOLDERS = {"slow-program.md": "numbers-run", "memory.md": "memstat", "rocpd.md": "rocpd"}
NEEDS_PHONE = re.compile("adb://|capture-nx")
GATES = re.compile("--fail-above|--fail-on-leak")


@pytest.fixture(scope="module")
def prepared(tmp_path_factory, real_perf):
    root = tmp_path_factory.mktemp("manual")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_STATE_HOME", str(root / "state"))
        manual_files.prepare(root)
    return root


class Bench:
    """Runs scripts, each in a new folder. Devices are started when a command first names one."""

    def __init__(self, prepared, folder, network, stack):
        self.files, self.folder, self.network, self.stack = prepared / "files", folder, network, stack
        self.programs, self.scripts, self.sshd, self.adb = prepared / "bin", 0, None, None
        self.environment = {
            "PATH": f"{folder}/bin:{self.programs}:{Path(PROGRAM).parent}:{os.environ['PATH']}", "HOME": str(folder),
            "NX_WORKSPACE": "workspace"}

    def start_sshd(self):
        """Every host name leads to it."""
        self.network.next_port = 2221
        device = Sshd(self.network, self.folder / "dut", environment={
            "PATH": f"{self.programs}:/usr/bin:/bin", "HOST_STEPS": "load work"})
        for name, line in ("passwd", "me:x:0:0::/run/home:/bin/sh\n"), ("shadow", "me:*:::::::\n"):
            (device.folder / name).write_text((device.folder / name).read_text() + line)
        for name in manual_files.WORKLOADS_IN_FOLDER:
            manual_files.write_script(device.home / name, (self.files / name).read_text())
        device.config.write_text(device.config.read_text().replace("Host dut", "Host *"))
        manual_files.write_script(self.folder / "bin/ssh",
                                  f'#!/bin/sh\nexec {shutil.which("ssh")} -F {device.config} "$@"\n')
        self.sshd = self.stack.enter_context(device)

    def start_phone(self):
        self.adb = self.stack.enter_context(AdbHost(self.folder / "adb"))
        self.environment |= {name: value for name, value in self.adb.environment.items() if name.startswith("ADB_")}
        phone = self.adb.plug_in()
        install_runner(phone)
        install_app(phone, "com.example.game")
        phone.start("com.example.game")

    def start_process(self):
        process = self.stack.enter_context(subprocess.Popen([self.programs.parent / "parts/spin", "60000"]))
        self.stack.callback(process.kill)
        return f"--pid {process.pid}"

    def adapt(self, command):
        if "ssh://" in command and not self.sshd:
            self.start_sshd()
        if NEEDS_PHONE.search(command) and not self.adb:
            self.start_phone()
        self.environment["HOST_STEPS"] = "load sleep work" if "--delay" in command else "load work"
        for pattern, cheaper in CHEAPER.items():
            command = re.sub(pattern, cheaper, command)
        return re.sub("--pid 1234", lambda _: self.start_process(), command)

    def make_folder(self, script, run_folder):
        """It has the files that the script names, but not those that it makes."""
        self.scripts += 1
        folder, text = self.folder / str(self.scripts), "\n".join(script).replace("$NX_WORKSPACE", "workspace")
        folder.mkdir()
        made = " ".join(re.findall(r"(?:record|summarize)\b.* -o (\S+)", text) + re.findall("mkdir (.*)", text)).split()
        for name in set(re.findall(r"[\w.-]+", text)) & set(os.listdir(self.files)) - set(made):
            source = self.files / (run_folder if name == "run" else name)
            (shutil.copytree if source.is_dir() else shutil.copy)(source, folder / name)
        return folder

    def run_command(self, command, folder):
        log = folder.with_suffix(".log")
        is_ready = readiness_of(command, folder, log)
        with open(log, "w") as output, subprocess.Popen(
                ["env", "--default-signal", "bash", "-eo", "pipefail", "-c", "exec " * bool(is_ready) + command],
                cwd=folder, env=self.environment, stdin=subprocess.DEVNULL, stdout=output, stderr=output,
                preexec_fn=self.adb.enter if NEEDS_PHONE.search(command) else None) as process:
            try:
                if is_ready:
                    wait_until(lambda: process.poll() is not None or is_ready(), command, 120)
                    process.send_signal(signal.SIGINT)
                status = process.wait(120)
            finally:
                process.kill()
        said = log.read_text(errors="replace")
        print(f"$ {command}\n{said}")
        assert status == 0 or status in (1, 4) and GATES.search(command), f"{command}\n{said}"
        assert not re.search("error:|selection leaves nothing|nothing to compare", said), f"{command}\n{said}"

    def run(self, script, run_folder="run"):
        folder = self.make_folder(script, run_folder)
        with turn_to_record(whole_machine=any("--all-cpus" in command for command in script)):
            for command in script:
                if RUNS_SONDE.search(command) or command.startswith(RUN_TOO):
                    self.run_command(self.adapt(command), folder)
                else:
                    assert command.startswith(tuple(NOT_RUN)), f"neither run nor in NOT_RUN: {command}"


def readiness_of(command, folder, log):
    """For a command that runs until Ctrl-C: how to tell that it has done its job."""
    if command.startswith("sonde view"):
        return lambda: "serving until" in log.read_text()
    if "--on-chunk" in command:
        return (folder / "uploaded").exists
    if "--rotate" in command:
        return lambda: any(folder.glob("*/*/perf/perf.data.*"))
    return None


@pytest.fixture
def bench(prepared, tmp_path, network):
    with contextlib.ExitStack() as stack:
        yield Bench(prepared, tmp_path, network, stack)


@functools.cache
def help_of(*command):
    return Sonde(ROOT).run(*command, "--help").stdout


def command_names():
    return re.findall(r"^  (\S+)", help_of().partition("Commands:\n")[2].partition("\n\n")[0], re.M)


@pytest.mark.parametrize("page", [page for page in PAGES if any(scripts_of(page.read_text(), PROGRAMS))],
                         ids=lambda page: str(page.relative_to(ROOT)))
def test_code_blocks(bench, page):
    for script in scripts_of(page.read_text(), PROGRAMS):
        bench.run(script, RUN_FOLDERS.get(page.name, "run"))


def test_examples_in_the_help(bench):
    for text in [help_of(), *map(help_of, command_names())]:
        examples = re.findall(r"^  (.*)", text.partition("\nExamples:\n")[2], re.M)
        assert examples
        for example in examples:
            bench.run([example])


def test_commands_within_sentences(bench):
    """One that names its input is run. The rest are parts of commands, whose options must exist."""
    for mention in sorted({mention for page in PAGES for mention in mentions_of(page.read_text())}):
        _, name, *words = shlex.split(re.sub(r"[][]", "", mention))
        known = help_of(name) + "--help"
        options = [] if name == "compat" else re.findall(r" (--?[a-z][\w-]*)", mention.partition(" -- ")[0])
        assert name.startswith("--") or set(options) <= set(re.findall(r"(?<!\w)--?[\w-]+", known)), mention
        if name != "record" and any(word.startswith("trace.json") for word in words):
            bench.run([mention])


def test_no_command_in_a_code_block_is_overlooked():
    """Wherever a line has one outside a sentence's backquotes or a heading, it was taken for running."""
    pattern = re.compile(rf"^(?!#).*\bsonde (?:{'|'.join(command_names())})\b.*", re.M)
    for page in PAGES:
        text = page.read_text()
        taken = "\n".join(command for script in scripts_of(text, PROGRAMS) for command in script)
        for line in pattern.findall(re.sub("`[^`]*`", "", text.replace("```", ""))):
            assert line.strip().removeprefix("$ ") in taken, f"{page.name}: {line}"
