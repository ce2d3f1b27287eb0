"""sonde record, against the real perf."""
import json
import os
import pty
import shlex
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest

from support.cli import PROGRAM, ROOT
from support.programs import wrap_tool
from support.waiting import wait_until

pytestmark = pytest.mark.usefixtures("real_perf")
SPIN = r"""
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

static volatile long sink;
void NAME(void) { for (int i = 0; i < 1000000; i++) sink += i; }
void ask_time(void) { struct timespec t; for (int i = 0; i < 10000; i++) clock_gettime(CLOCK_MONOTONIC, &t); }
void enter_kernel(void) { for (int i = 0; i < 10000; i++) getppid(); }

static void (*generate(void))(void) {
#ifdef __aarch64__
  unsigned code[] = {0x52a00200, 0x71000400, 0x54ffffe1, 0xd65f03c0};
#else
  unsigned char code[] = {0xb9, 0, 0, 0x10, 0, 0xff, 0xc9, 0x75, 0xfc, 0xc3};
#endif
  char *page = mmap(0, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), path[64];
  memcpy(page, code, sizeof code);
  __builtin___clear_cache(page, page + sizeof code);
  sprintf(path, "/tmp/perf-%d.map", getpid());
  FILE *map = fopen(path, "w");
  fprintf(map, "%lx %zx generated_loop\n", (unsigned long)page, sizeof code);
  fclose(map);
  puts(path);
  return (void (*)(void))page;
}

// Works for 0.2 s of CPU time, or with "forever" prints its pid then and goes on.
int main(int count, char **words) {
  const char *mode = count > 1 ? words[1] : "";
  void (*work)(void) = !strcmp(mode, "jit") ? generate() : !strcmp(mode, "vdso") ? ask_time
                       : !strcmp(mode, "kernel") ? enter_kernel : NAME;
  while (clock() < CLOCKS_PER_SEC / 5) work();
  if (strcmp(mode, "forever")) return 0;
  printf("%d\n", getpid());
  fflush(stdout);
  for (alarm(120);;) work();
}
"""


def compile_spin(path, name="busy_loop", flags=("-O0",)):
    command = ["gcc", *flags, f"-DNAME={name}", "-Wl,--build-id", "-o", path, "-x", "c", "-"]
    subprocess.run(command, input=SPIN.encode(), check=True)


def processes_in(folder):
    """The pids whose working folder is inside `folder`, as those of perf and its shells are."""
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        try:
            if os.readlink(process / "cwd").startswith(f"{folder}/"):
                found.append(int(process.name))
        except OSError:
            pass
    return found


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


def hottest(sonde, capture="run"):
    samples = sonde.column("hot", "self_samples", capture)
    return max(samples, key=samples.get)


def manifest(sonde):
    return json.loads((sonde.folder / "run/manifest.json").read_text())


def stored(sonde, path):
    return sonde.folder / "run/local/symbols" / str(path).lstrip("/")


@pytest.fixture(autouse=True)
def run_root(tmp_path_factory, monkeypatch):
    """Where perf works. Every test must leave it with no files and no processes."""
    root = tmp_path_factory.mktemp("root")
    monkeypatch.setenv("SONDE_RUN_ROOT", str(root))
    yield root
    wait_until(lambda: not processes_in(root), "perf and its shells to end")
    assert not list(root.iterdir())


@pytest.fixture(scope="module")
def built_spin(tmp_path_factory):
    path = tmp_path_factory.mktemp("built") / "spin"
    compile_spin(path)
    return path


@pytest.fixture
def spin(built_spin, tmp_path):
    return Path(shutil.copy(built_spin, tmp_path))


@pytest.fixture
def start(tmp_path):
    """Starts a process in the background, and ends it after the test."""
    started = []

    def start_one(*words, **options):
        options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        started.append(subprocess.Popen(list(map(str, words)), cwd=tmp_path, text=True, **options))
        return started[-1]

    yield start_one
    for process in started:
        process.terminate()
        process.wait()


def test_a_command_is_recorded_with_stacks_and_summarised(sonde, spin):
    result = sonde.run("record", "-o", "run", "--", spin)
    assert "busy_loop" in result.stderr and not result.stdout
    assert result.stderr.endswith(sonde.run("report", "run").stdout)
    assert any(stack.endswith("main;busy_loop") for stack in sonde.folded("run"))
    assert (sonde.folder / "run/local/logs/perf.log").read_text()


def test_perf_itself_reads_the_same_samples(sonde, spin):
    sonde.run("record", "-o", "run", "sh", "-c", f"{spin} & {spin}; wait")
    script = ["perf", "script", "-G", "-F", "pid,ip,sym", "-i", sonde.folder / "run/local/perf/perf.data"]
    lines = [line for line in subprocess.check_output(script, text=True).splitlines() if "busy_loop" in line]
    assert len(lines) == sonde.column("hot", "self_samples", "run")["busy_loop"]
    assert len({line.split()[0] for line in lines}) == 2


def test_the_manifest_ties_the_samples_to_wall_time(sonde, spin):
    before = time.time_ns()
    sonde.run("record", "-o", "run", "--on", "local", "--with", "perf", spin, "it's")
    after = time.time_ns()
    described = manifest(sonde)
    assert (described["sonde_capture"], described["status"]) == (1, "complete")
    assert described["command"] == [str(spin), "it's"]
    (target,) = described["targets"]
    assert (target["kernel"], target["architecture"]) == (os.uname().release, os.uname().machine)
    (source,), (boot,) = target["sources"], target["boots"]
    assert source["boot"] == boot["id"] and "unfetched" not in source
    first, last = boot["clock"]
    assert before < first["wall_ns"] < last["wall_ns"] < after
    script = ["perf", "script", "-G", "-F", "time", "-i", sonde.folder / "run" / source["folder"] / "perf.data"]
    times = [float(word.rstrip(":")) * 1e9 for word in subprocess.check_output(script, text=True).split()]
    assert first["monotonic_ns"] < min(times) < max(times) < last["monotonic_ns"]


def test_a_newer_capture_is_refused_by_name(sonde):
    sonde.write("run/manifest.json", '{"sonde_capture": 2, "written_by": "sonde 9.0"}')
    assert "version 2 capture, written by sonde 9.0" in sonde.run("report", "run", status=3).stderr


def test_the_command_waits_for_a_slow_perf(sonde, spin):
    sonde.run("record", "-o", "run", spin, env=wrap_tool(sonde, "perf", '[ "$1" = record ] && sleep 1'))
    assert hottest(sonde) == "busy_loop"


def test_a_kernel_without_build_ids_in_maps(sonde, spin):
    refusal = "Failed: no support to record build id in mmap events, update your kernel."
    old_kernel = wrap_tool(sonde, "perf",
                           f'case "$*" in *--buildid-mmap*) echo "{refusal}" >&2; exit 234; esac')
    sonde.run("record", "-o", "run", spin, env=old_kernel)
    assert "--buildid-mmap" not in manifest(sonde)["targets"][0]["sources"][0]["command"]
    spin.unlink()
    assert hottest(sonde) == "busy_loop"


def test_events_and_frequency(sonde, spin):
    sonde.run("record", "-o", "run", "--event", "task-clock", "--event", "page-faults", "--frequency", "250", spin)
    events = {row["event"].split(":")[0]: row for row in sonde.rows("events", "run")}
    assert set(events) == {"task-clock", "page-faults"}
    assert events["task-clock"]["weight"] == events["task-clock"]["samples"] * 10**9 // 250


def test_a_lowered_frequency_is_a_warning(sonde):
    result = sonde.run("record", "-q", "-o", "run", "--frequency", "100000000", "true")
    assert "less often than asked" in result.stderr
    assert result.stderr.count("less often than asked") == 1
    assert sonde.notes("run")["frequency_lowered"]["severity"] == "warning"


@pytest.mark.parametrize("options", [[], ["--event", "cycles"]])
def test_falling_back_from_cycles_is_said(sonde, spin, options):
    result = sonde.run("record", "-o", "run", *options, spin)
    event = sonde.rows("events", "run")[0]["event"].split(":")[0]
    assert (f"fell back to {event}" in result.stderr) == event.endswith("-clock")
    assert (("event_replaced" if options else "event_fell_back") in sonde.notes("run")) == event.endswith("-clock")


def test_what_a_newer_perf_changes_by_itself_is_noted(sonde):
    """It falls back to task-clock, puts u after other modifiers, and goes on without an event that it cannot open."""
    dropped = "Failure to open event 'x' on PMU 'cpu' which will be removed."
    newer = wrap_tool(sonde, "perf",
                      f'[ "$1" != record ] || {{ echo "{dropped}" >&2; set -- "$@" -e task-clock:Hu; }}')
    assert "fell back to task-clock" in sonde.run("record", "-o", "run", "true", env=newer).stderr
    notes = sonde.notes("run")
    assert "kernel_not_sampled" in notes and dropped in notes["event_dropped"]["message"]


@pytest.mark.parametrize("how, has_callers", [("dwarf", True), ("dwarf,16384", True), ("none", False)])
def test_call_graphs_without_frame_pointers(sonde, how, has_callers):
    compile_spin(sonde.folder / "spin", flags=["-O1", "-fno-inline", "-fomit-frame-pointer"])
    sonde.run("record", "-o", "run", "--call-graph", how, "-F", "500", "./spin")
    (sonde.folder / "spin").unlink()
    stacks = [stack for stack in sonde.folded("run") if stack.endswith("busy_loop")]
    assert stacks
    assert any("_start;" in stack and "main;busy_loop" in stack for stack in stacks) == has_callers


def test_a_pid_is_recorded_and_left_running(sonde, spin, start):
    process = start(spin, "forever")
    process.stdout.readline()
    sonde.run("record", "-o", "run", "--pid", process.pid, "--duration", "500ms")
    assert process.poll() is None
    assert hottest(sonde) == "busy_loop"


def test_a_recording_ends_with_its_pid(sonde, start):
    process = start("sleep", "120")
    recorder = start(PROGRAM, "record", "-o", "run", "--pid", process.pid)
    assert "recording into run" in recorder.stderr.readline()
    process.terminate()
    assert recorder.wait(60) == 0
    assert manifest(sonde)["status"] == "complete"


def test_all_cpus_sees_other_processes_or_says_how_to_allow_it(whole_machine, sonde, spin, start):
    start(spin, "forever").stdout.readline()
    probe = subprocess.run(["perf", "record", "-N", "-a", "-o", "-", "true"], capture_output=True)
    allowed = probe.returncode == 0
    result = sonde.run("record", "-o", "run", "--all-cpus", "-F", "500", "sleep", "0.5", status=0 if allowed else 125)
    if allowed:
        assert "busy_loop" in sonde.column("hot", "self_samples", "run")
    else:
        assert "kernel.perf_event_paranoid=0" in result.stderr


@pytest.mark.parametrize("script, status", [("exit 7", 7), ("kill -USR1 $$", 128 + signal.SIGUSR1)])
def test_the_status_is_the_commands(sonde, script, status):
    sonde.run("record", "-o", "run", "sh", "-c", script, status=status)
    assert manifest(sonde)["status"] == "complete"


def test_the_command_keeps_its_input_output_and_words(sonde):
    words = ["a b", "$(false)", "'", "-o", ""]
    script = 'cat; printf "[%s]" "$@"; echo complaint >&2'
    result = sonde.run("record", "-q", "-o", "it's a run", "sh", "-c", script, "sh", *words, input=b"typed\n")
    assert result.stdout == "typed\n" + "".join(f"[{word}]" for word in words)
    assert result.stderr == "complaint\n"


def test_ctrl_c_on_a_terminal_keeps_the_recording(sonde, spin, start):
    controller, terminal = pty.openpty()
    script = f"test -t 0 && test -t 1 && read word </dev/tty && exec {spin} $word"
    words = ["setsid", "--ctty", PROGRAM, "record", "-q", "-o", "run", "sh", "-c", script]
    recorder = start(*words, stdin=terminal, stdout=terminal)
    os.close(terminal)
    with open(controller, "r+b", buffering=0) as screen:
        screen.write(b"forever\n")
        assert screen.readline().strip() == b"forever"
        pid = int(screen.readline())
        screen.write(b"\x03")
        assert recorder.wait(60) == 128 + signal.SIGINT
    assert not is_running(pid)
    assert manifest(sonde)["status"] == "complete"
    assert hottest(sonde) == "busy_loop"


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_signals_keep_the_recording_and_end_the_command(sonde, spin, start, number):
    recorder = start("env", "--default-signal", PROGRAM, "record", "-o", "run", spin, "forever")
    pid = int(recorder.stdout.readline())
    recorder.send_signal(number)
    assert recorder.wait(60) == 128 + (signal.SIGINT if number == signal.SIGINT else signal.SIGTERM)
    assert not is_running(pid)
    assert hottest(sonde) == "busy_loop"
    assert not [note for note in sonde.notes("run").values() if note["severity"] == "warning"]


def test_an_interrupt_before_the_start_leaves_nothing(sonde, start):
    slow = wrap_tool(sonde, "perf", f'[ "$1" = record ] && : >{sonde.folder}/starting && exec sleep 120')
    recorder = start(PROGRAM, "record", "-o", "run", "touch", "ran", env=slow)
    wait_until((sonde.folder / "starting").exists, "the recording")
    recorder.terminate()
    assert recorder.wait(60) == 125
    assert not (sonde.folder / "run").exists() and not (sonde.folder / "ran").exists()


@pytest.mark.parametrize("prelude", ["", "trap '' TERM;"])
def test_duration_ends_the_command_after_the_capture_is_safe(sonde, prelude):
    result = sonde.run("record", "-q", "-o", "run", "--duration", "1s",
                       "sh", "-c", f"{prelude} echo $$; exec sleep 120")
    assert not is_running(int(result.stdout))
    assert manifest(sonde)["status"] == "complete"


def test_the_capture_is_complete_before_the_command_is_signalled(sonde):
    script = "trap 'cat run/manifest.json; exit 9' TERM; while :; do sleep 0.1; done"
    result = sonde.run("record", "-q", "-o", "run", "--duration", "1s", "sh", "-c", script)
    (source,) = json.loads(result.stdout)["targets"][0]["sources"]
    assert source["version"] and "unfetched" not in source


def test_keep_running(spin, start):
    recorder = start(PROGRAM, "record", "-q", "--duration", "100ms", "--keep-running", spin, "forever")
    pid = int(recorder.stdout.readline())
    assert recorder.wait(60) == 0
    assert is_running(pid)
    os.kill(pid, signal.SIGKILL)


def test_another_perf_is_left_alone(sonde, spin, start):
    bystander = start("perf", "record", "-N", "-o", "other.data", "--", spin, "forever")
    bystander.stdout.readline()
    sonde.run("record", "-o", "run", "--duration", "200ms", spin, "forever")
    assert bystander.poll() is None


def test_the_guard_cleans_up_when_sonde_is_killed_and_restore_fetches(sonde, spin, start, run_root):
    recorder = start(PROGRAM, "record", "-o", "run", spin, "forever")
    pid = int(recorder.stdout.readline())
    assert processes_in(run_root)
    recorder.kill()
    wait_until(lambda: not processes_in(run_root), "perf and its shells to end")
    wait_until(lambda: not is_running(pid), "the command to end")
    assert "sonde restore" in sonde.run("report", "run", status=3).stderr
    sonde.run("restore")
    assert hottest(sonde) == "busy_loop"
    assert "recording_interrupted" in sonde.notes("run")


def test_a_killed_perf_is_a_failure_but_the_command_finishes(sonde, start, run_root):
    recorder = start(PROGRAM, "record", "-o", "run", "sh", "-c", "echo began; read _; echo done", stdin=subprocess.PIPE)
    recorder.stdout.readline()
    (stat,) = run_root.glob("*/perf/current/stat")
    os.kill(int(stat.read_text().split()[0]), signal.SIGKILL)
    assert any("runs on unrecorded" in line for line in recorder.stderr)
    output, _ = recorder.communicate("\n", timeout=60)
    assert (recorder.returncode, output) == (125, "done\n")
    assert manifest(sonde)["status"] == "failed"


def test_a_capture_reads_the_same_after_a_rebuild_and_a_move(sonde, spin):
    sonde.run("record", "-o", "run", spin)
    before = sonde.folded("run")
    compile_spin(spin, name="renamed_loop")
    (sonde.folder / "run").rename(sonde.folder / "moved")
    assert sonde.folded("moved") == before
    assert hottest(sonde, "moved") == "busy_loop"


def test_a_separate_debug_file_is_stored(sonde, spin):
    split = "objcopy --only-keep-debug spin spin.debug && objcopy --strip-all --add-gnu-debuglink=spin.debug spin"
    subprocess.run(split, shell=True, check=True, cwd=sonde.folder)
    sonde.run("record", "-o", "run", spin)
    spin.unlink()
    spin.with_suffix(".debug").unlink()
    assert hottest(sonde) == "busy_loop"


def test_a_binary_replaced_during_the_run_is_not_stored(sonde, spin):
    compile_spin(sonde.folder / "other", name="other_loop")
    result = sonde.run("record", "-q", "-o", "run", "sh", "-c", "./spin && mv other spin")
    assert f"{spin}: it is not the build that ran" in result.stderr
    assert not stored(sonde, spin).exists()
    assert "symbols_not_stored" in sonde.notes("run")
    assert "other_loop" not in sonde.column("hot", "self_samples", "run")


def test_a_removed_binary_is_taken_from_its_process(sonde, spin, start):
    recorder = start(PROGRAM, "record", "-q", "-o", "run", spin, "forever")
    recorder.stdout.readline()
    spin.unlink()
    recorder.terminate()
    recorder.wait(60)
    assert hottest(sonde) == "busy_loop"


def test_a_jit_map_is_stored(sonde, spin):
    jit_map = Path(sonde.run("record", "-q", "-o", "run", spin, "jit").stdout.strip())
    jit_map.unlink()
    assert hottest(sonde) == "generated_loop"


def test_the_vdso_is_stored(sonde, spin):
    sonde.run("record", "-o", "run", spin, "vdso")
    assert b"clock_gettime" in stored(sonde, "[vdso]").read_bytes()


def test_kernel_symbols_are_stored_when_the_kernel_is_hit(sonde, spin):
    sonde.run("record", "-o", "run", spin, "kernel")
    hit = "[kernel.kallsyms]" in sonde.column("hot", "self_samples", "--by", "module", "run")
    assert hit != ("kernel_not_sampled" in sonde.notes("run"))
    assert not hit or b" _stext\n" in stored(sonde, "/proc/kallsyms").read_bytes()


def test_default_names_never_collide(sonde):
    for _ in range(3):
        sonde.run("record", "true")
    assert len(list(sonde.folder.glob("sonde-*/manifest.json"))) == 3


def test_an_existing_folder_is_never_overwritten(sonde):
    kept = sonde.write("run/precious", "kept")
    assert "never overwritten" in sonde.run("record", "-o", "run", "true", status=125).stderr
    assert list(kept.parent.iterdir()) == [kept]


@pytest.mark.parametrize("words, cause, fix", [
    (["--event", "no-such-event", "touch", "ran"], "no-such-event", "perf list"),
    (["--pid", "2147483647"], "no process has the pid 2147483647", "pgrep"),
    (["no-such-program"], "no-such-program: command not found", "spelling"),
    (["./absent"], "./absent: cannot run it: No such file", "check the path"),
    (["/etc/passwd"], "cannot run it: Permission denied", "permissions"),
    (["-o", "absent/run", "touch", "ran"], "absent/run: cannot make the capture folder", "its folder exists"),
])
def test_a_failed_start_says_why_and_leaves_nothing(sonde, words, cause, fix):
    message = sonde.run("record", *words, status=125).stderr
    assert cause in message and fix in message
    assert not list(sonde.folder.iterdir())


def test_without_perf(sonde):
    for tool in "sh uname cat sed tr rm mkdir mkfifo mv ln sleep setsid sha256sum readlink".split():
        (sonde.folder / tool).symlink_to(shutil.which(tool))
    bare = {**os.environ, "PATH": str(sonde.folder)}
    message = sonde.run("record", "-o", "run", "/bin/true", env=bare, status=125).stderr
    assert "perf is not installed" in message and "linux-perf" in message
    assert not (sonde.folder / "run").exists()


def test_an_old_perf(sonde):
    old = wrap_tool(sonde, "perf", "echo perf version 5.10.209; exit")
    assert "5.12 or later" in sonde.run("record", "true", env=old, status=125).stderr


def in_namespace(sonde, script):
    """Runs a script as root of a private user namespace, which may mount but has no privilege for perf."""
    script = f"sonde={shlex.quote(PROGRAM)}; {script}"
    return subprocess.run(["unshare", "-rm", "sh", "-c", script], cwd=sonde.folder, capture_output=True, text=True,
                          timeout=120)


def test_a_forbidden_recording_names_the_setting(sonde):
    result = in_namespace(sonde, f'"$sonde" record -o run --pid {os.getpid()} --duration 1s')
    assert result.returncode == 125
    assert "sudo sysctl kernel.perf_event_paranoid=1" in result.stderr
    assert not (sonde.folder / "run").exists()


def test_a_user_without_privilege_gets_stacks(sonde, spin):
    result = in_namespace(sonde, '"$sonde" record -o run ./spin')
    assert result.returncode == 0, result.stderr
    assert any(stack.endswith("main;busy_loop") for stack in sonde.folded("run"))
    paranoia = int(Path("/proc/sys/kernel/perf_event_paranoid").read_text())
    assert ("kernel_not_sampled" in sonde.notes("run")) == (paranoia >= 2)


def test_a_full_disk_under_perf(sonde, spin):
    result = in_namespace(sonde, 'mount -t tmpfs -o size=256k none "$SONDE_RUN_ROOT" && '
                                 '"$sonde" record -o run --call-graph dwarf ./spin')
    assert result.returncode == 125
    assert "ran out of disk space" in result.stderr and "SONDE_RUN_ROOT" in result.stderr
    assert manifest(sonde)["status"] == "failed"


def test_a_full_disk_under_the_capture_loses_nothing(sonde, spin, run_root):
    result = in_namespace(sonde, "mkdir small && mount -t tmpfs -o size=64k none small && "
                                 '"$sonde" record -o small/run --call-graph dwarf ./spin')
    (data,) = run_root.glob("*/perf/perf.data")
    assert result.returncode == 123
    assert "No space left" in result.stderr and str(data.parent) in result.stderr
    assert hottest(sonde, data) == "busy_loop"
    shutil.rmtree(data.parents[1])


@pytest.mark.parametrize("words, complaint", [
    ([], "nothing to record"),
    (["--pid", "1", "--all-cpus"], "cannot be combined"),
    (["--pid", "me"], "not a process id"),
    (["--call-graph", "dwarf,70000", "true"], "65528"),
    (["--duration", "0", "true"], "more than zero"),
    (["--frequency", "0", "true"], "frequency"),
    (["--on", "elsewhere", "true"], "elsewhere"),
    (["--with", "pjrt", "--pjrt-option", "key=" + "x" * 5000, "true"], "up to 4095 bytes"),
    (["--with", "perf,other", "true"], "other"),
])
def test_usage(sonde, words, complaint):
    assert complaint in sonde.run("record", *words, status=2).stderr
    assert not list(sonde.folder.iterdir())


def test_the_bundled_example_reads_without_warnings(sonde):
    example = ROOT / "examples/recording"
    assert any(stack.endswith("main;count_distinct_primes;is_prime") for stack in sonde.folded(example))
    assert not sonde.run("report", example).stderr
