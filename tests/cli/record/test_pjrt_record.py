"""sonde record --with pjrt, around the program and the plugin in tests/programs."""
import json
import os
import shutil
import signal
import subprocess

import pytest

from support.cli import PROGRAM, ROOT
from support.programs import compile_program, output_of
from support.protobuf import field
from support.sshd import Network, Sshd

RUNPATH = "-Wl,-rpath,$ORIGIN,--enable-new-dtags"
HOST_ONLY = {"annotations_guessed", "pjrt_no_device"}


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    folder = tmp_path_factory.mktemp("host")
    compile_program("pjrt_plugin.c", folder / "libplugin.so", "-shared", "-fPIC", "-O0")
    return compile_program("pjrt_host.c", folder / "host", RUNPATH, "-rdynamic")


def record(sonde, *arguments, behaviour="", **options):
    environment = {**os.environ, "PLUGIN": behaviour, "PLUGIN_LOG": str(sonde.folder / "log")}
    return sonde.run("record", "--with", "pjrt", "-o", "run", *arguments, env=environment, **options)


def events(sonde):
    """How many each process has."""
    return sorted(row["slices"] for row in sonde.rows("info", "run"))


@pytest.mark.parametrize("behaviour, steps, counts", [
    ("", "load work work work", [3]),
    ("two-calls old-chain", "load work work", [2]),
    ("lazy-statics", "load work", [1]),
    ("", "load work exit-from-thread", [1]),
    ("", "load work load work unload", [2]),
    ("", "load work fork work", [2]),
    ("", "fork load work", [1, 1]),
    ("", "open fork initialize work", [1, 1]),
    ("short-table", "open work", [1]),
])
def test_each_process_that_loads_a_plugin_gets_a_file(sonde, host, behaviour, steps, counts):
    assert "work" in record(sonde, host, *steps.split(), behaviour=behaviour).stderr
    assert events(sonde) == counts and set(sonde.notes("run")) == HOST_ONLY


@pytest.mark.parametrize("behaviour, steps, kernels", [
    ("", "open work initialize work", 1),
    ("constant-table", "open table initialize table work", 1),
    ("", "open open table initialize work", 1),
    ("", "open initialize work initialize work", 2),
    ("second-attempt", "open initialize work initialize work", 1),
    ("", "open threads", 8),
])
def test_the_profiler_starts_once_the_plugin_is_initialized(sonde, host, behaviour, steps, kernels):
    behaviour += " device"
    alone = output_of(host, *steps.split(), env={"PLUGIN": behaviour})
    assert record(sonde, "-q", host, *steps.split(), behaviour=behaviour).stdout == alone
    assert sonde.column("slices", "count", "run") == {"work": kernels, "kernel": kernels}
    assert (sonde.folder / "log").read_text().split().count("create") == 1
    assert not [code for code in sonde.notes("run") if code.startswith("pjrt_")]


def test_a_window_that_opens_first_waits_for_the_plugin(sonde, host):
    record(sonde, "--delay", "200ms", host, *"open sleep sleep work initialize work".split(), behaviour="device")
    assert sonde.column("slices", "count", "run") == {"work": 1, "kernel": 1}


@pytest.mark.parametrize("level, warned", [(1, True), (0, False)])
def test_a_device_with_no_events_is_a_warning_if_they_were_wanted(sonde, host, level, warned):
    said = record(sonde, f"--pjrt-option=device_level={level}", host, "load", "work", behaviour="device idle").stderr
    assert ("only the host's events" in said) == ("pjrt_no_device" in sonde.notes("run")) == warned


def test_an_unused_plugin_is_a_warning_and_hides_no_other_loss(sonde, host):
    assert "died" in record(sonde, "sh", "-c", '"$0" load _exit; "$0" open', host, status=125).stderr
    shutil.rmtree(sonde.folder / "run", ignore_errors=True)
    record(sonde, "sh", "-c", '"$0" load work; "$0" open', host)
    assert events(sonde) == [1] and "pjrt_uninitialized" in sonde.notes("run")


def test_the_program_finds_what_it_found_before_and_keeps_its_status(sonde, host):
    steps = "look-up", "load", "look-up", "work"
    assert record(sonde, "-q", host, *steps, "fail", status=7).stdout == output_of(host, *steps)


def test_a_program_with_address_sanitizer_accepts_the_probe(sonde, host):
    sanitized = compile_program("pjrt_host.c", host.with_name("sanitized"), "-fsanitize=address")
    record(sonde, "env", f"LD_LIBRARY_PATH={host.parent}", sanitized, "load", "work")
    assert events(sonde) == [1]


@pytest.mark.parametrize("behaviour, steps, words", [
    ("", "", "loaded no PJRT plugin"),
    ("no-profiler", "load work", "libplugin.so has no profiler"),
    ("", "load", "recorded no events"),
    ("", "open work", "no call of PJRT_Plugin_Initialize had returned"),
    ("fail-initialize", "load work", "PJRT_Plugin_Initialize failed"),
    ("", "load work _exit", "died before its capture was collected"),
    ("", "load work kill", "died before its capture was collected"),
    ("fail-create", "load work", "create failed with code 13: the device is on fire"),
    ("fail-start", "load work", "start failed with code 13: the device is on fire"),
    ("fail-collect", "load work", "collect_data failed with code 13: the device is on fire"),
])
def test_an_empty_capture_fails_and_says_why(sonde, host, behaviour, steps, words):
    assert words in record(sonde, host, *steps.split(), behaviour=behaviour, status=125).stderr


def test_a_static_program_is_told_apart(sonde, host):
    static = compile_program("pjrt_host.c", host.with_name("static"), "-static")
    assert "did not load Sonde's probe" in record(sonde, static, status=125).stderr


def test_a_failed_stop_keeps_the_data_with_a_warning(sonde, host):
    record(sonde, host, "load", "work", behaviour="fail-stop")
    assert events(sonde) == [1] and "on fire" in sonde.notes("run")["pjrt_failed"]["message"]


def test_one_lost_process_among_several_is_a_warning(sonde, host):
    record(sonde, "sh", "-c", '"$0" load work _exit; "$0" load work', host)
    assert events(sonde) == [1] and "pjrt_died" in sonde.notes("run")


def test_the_window_leaves_out_what_came_before(sonde, host):
    record(sonde, "--delay", "2s", host, *"load work work sleep sleep sleep sleep work".split())
    assert events(sonde) == [1]


def test_the_capture_is_saved_before_the_duration_ends_the_program(sonde, host):
    record(sonde, "--duration", "1s", host, "load", "work-for-ever")
    assert events(sonde)[0] > 0 and set(sonde.notes("run")) == {*HOST_ONLY, "command_cut_short"}


def test_a_program_that_ends_before_the_window_is_a_failure(sonde, host):
    assert "outside the window" in record(sonde, "--delay", "100s", host, "load", "work", status=125).stderr


def test_ctrl_c_keeps_what_was_recorded(sonde, host):
    command = [PROGRAM, "record", "--with", "pjrt", "-o", "run", host, "load", "work", "ready", "work-for-ever"]
    with subprocess.Popen(command, cwd=sonde.folder, stdout=subprocess.PIPE, start_new_session=True) as recorder:
        assert recorder.stdout.readline() == b"ready\n"
        os.killpg(recorder.pid, signal.SIGINT)
        assert recorder.wait(60) == 128 + signal.SIGINT
    assert events(sonde)[0] > 0 and set(sonde.notes("run")) == {*HOST_ONLY, "command_cut_short"}


def test_options_reach_the_plugin(sonde, host):
    options = [f"--pjrt-option={option}" for option in ("host_level=3", "device_level=0", "n=12", "b=true", "s=a=b")]
    record(sonde, *options, host, "load", "work")
    advanced = [field(12, field(1, key) + field(2, value))
                for key, value in [("n", field(3, 12)), ("b", field(2, 1)), ("s", field(1, "a=b"))]]
    assert "1003180028013801" + b"".join(advanced).hex() in (sonde.folder / "log").read_text().split()


@pytest.mark.parametrize("option", ["host_level=4", "device_level=on", "bare", "=1"])
def test_a_bad_option_is_refused(sonde, option):
    assert "--pjrt-option" in record(sonde, "--pjrt-option", option, "true", status=2).stderr


def test_samples_and_events_share_a_clock_and_a_window(sonde, host, real_perf):
    steps = ["load", *["work"] * 10, *["sleep"] * 3, *["work"] * 20, "sleep"]
    record(sonde, "--with", "perf", "--delay", "2s", "-e", "cpu-clock", host, *steps)
    trace = json.loads(sonde.run("convert", "run", "--format", "json", "-o", "-").stdout)
    works = [event for event in trace["traceEvents"] if event["name"] == "work"]
    frames = trace["stackFrames"]

    def is_in_work(key):
        return key and (frames[key]["name"] in ("Work", "now") or is_in_work(frames[key].get("parent")))
    times = [event["ts"] for event in trace["traceEvents"] if "sf" in event and is_in_work(str(event["sf"]))]
    begin, end = min(work["ts"] for work in works), max(work["ts"] + work["dur"] for work in works)
    assert len(works) == 20 and times
    assert begin - 1000 < min(times) and max(times) < end + 1000


def test_a_target_that_cannot_load_the_probe_says_what_to_install(sonde, host):
    shutil.copy(PROGRAM, sonde.folder)
    sonde.write("libsonde-probe.so.1", "built for another machine")
    result = subprocess.run(["./sonde", "record", "--with", "pjrt", host], cwd=sonde.folder, capture_output=True)
    assert result.returncode == 125 and b"install its libsonde-probe.so.1" in result.stderr


def test_over_ssh_the_probe_is_sent_along_and_removed(sonde, host):
    with Network() as network, Sshd(network, sonde.folder / "dut") as device:
        record(sonde, *device.options, host, "load", "work", "work")
        assert events(sonde) == [2] and not device.leftovers()


def test_the_hook_works_on_arm64(sonde):
    cross = dict(compiler="aarch64-linux-gnu-gcc")
    compile_program("pjrt_plugin.c", sonde.folder / "libplugin.so", "-shared", "-fPIC", **cross)
    host = compile_program("pjrt_host.c", sonde.folder / "host", RUNPATH, "-rdynamic", **cross)
    probe = sonde.folder / "probe.so"
    output_of(cross["compiler"], "-O2", "-D_GNU_SOURCE", "-shared", "-fPIC", "-fvisibility=hidden", f"-I{ROOT}/src",
              f"-I{ROOT}/include", *ROOT.glob("src/probe/*.c"), "-o", probe)
    emulator, steps = ["qemu-aarch64", "-L", "/usr/aarch64-linux-gnu"], [host, "look-up", "load", "work", "work"]
    sonde.write("begin", "")
    preloaded = output_of(*emulator, "-E", f"LD_PRELOAD={probe},SONDE_PJRT_FOLDER={sonde.folder}", *steps)
    assert preloaded == output_of(*emulator, *steps)
    assert sonde.column("slices", "count", *sonde.folder.glob("*.xplane.pb")) == {"work": 2}
