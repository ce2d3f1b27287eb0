"""sonde record --with pypto, around a script that writes what PyPTO would."""
import json
import os

import pytest

from support import swimlanes
from support.sshd import Network, Sshd

TASKS = '[{"blockIdx": 0, "coreType": "AIC", "tasks": [{"taskId": 1, "execStart": 50, "execEnd": 100}]}]'
RANKS = f"""cd "$TILE_FWK_OUTPUT_DIR" || exit
for rank in output_1 'output 2'; do
  mkdir -p "$rank/kernels"
  echo '{TASKS}' >"$rank/tilefwk_L1_prof_data.json"
  echo "$DUMP_DEVICE_PERF" >"$rank/kernels/switch"
done
"""
COLLECTED = {f"{rank}/{name}": text for rank in ("output_1", "output 2")
             for name, text in (("tilefwk_L1_prof_data.json", TASKS), ("kernels/switch", "true"))}


def record(sonde, script, *options, **more):
    return sonde.run("record", "-q", "--with", "pypto", "-o", "run", *options, "--", "sh", "-c", script, **more)


def captured(sonde):
    """The source's files, and the codes of its notes."""
    source, = json.loads((sonde.folder / "run/manifest.json").read_text())["targets"][0]["sources"]
    folder = sonde.folder / "run" / source["folder"]
    files = {str(path.relative_to(folder)): path.read_text().strip() for path in folder.rglob("*") if path.is_file()}
    return files, {note["code"] for note in source.get("notes", [])}


def test_each_rank_keeps_its_folder(sonde):
    record(sonde, RANKS)
    assert captured(sonde) == (COLLECTED, {"pypto_last_launch"})


def test_over_ssh(sonde):
    with Network() as network, Sshd(network, sonde.folder / "dut") as device:
        record(sonde, RANKS, *(option for option in device.options if option != "--"))
        assert captured(sonde)[0] == COLLECTED and not device.leftovers()


def test_a_missing_task_file_names_the_option_and_keeps_the_rest(sonde):
    result = record(sonde, RANKS + "rm ./*/*.json", status=None)
    assert result.returncode and "runtime_debug_mode=1" in result.stderr and "sonde restore" not in result.stderr
    assert set(captured(sonde)[0]) == {"output_1/kernels/switch", "output 2/kernels/switch"}


def test_a_rank_without_tasks_is_a_warning(sonde):
    assert "output_1 has no tilefwk" in record(sonde, RANKS + "rm output_1/*.json").stderr


def test_ending_before_the_command_is_a_warning(sonde):
    record(sonde, RANKS + "exec sleep 60", "--duration", "2s")
    assert captured(sonde) == (COLLECTED, {"pypto_last_launch", "pypto_still_running"})


@pytest.mark.parametrize("option", ["--delay=1s", "--keep-running"])
def test_what_cannot_work_is_refused_before_the_command_runs(sonde, option):
    result = record(sonde, "touch ran", option, status=None)
    assert result.returncode and option.partition("=")[0] in result.stderr and not (sonde.folder / "ran").exists()


@pytest.mark.parametrize("base", [None, "my builds"])
def test_pypto_3s_new_records_are_collected_from_where_it_writes(sonde, base):
    for name, text in swimlanes.files().items():
        sonde.write(f"made/{name}", text)
        os.utime(sonde.write(f"{base or 'build_output'}/old/dfx_outputs/{name}", text), (0, 0))
    script = 'sleep 0.1; to=${PYPTO_PROG_BUILD_DIR:-build_output}/new/dfx_outputs; mkdir -p "$to"; cp made/* "$to"'
    record(sonde, script, env={**os.environ, **({"PYPTO_PROG_BUILD_DIR": base} if base else {})})
    assert captured(sonde) == ({f"new/dfx_outputs/{name}": text for name, text in swimlanes.files().items()}, set())
    assert sonde.column("work", "total_ns", "run")["matmul"] == 2000
