"""The dump of PyPTO's device buffers, and the file in which they are saved."""
import ctypes
import json
import random
import struct
import subprocess
from pathlib import Path

import pytest

from support.cli import PROGRAM
from support.probe import CANNOT_WRITE, INVALID_ARGUMENT, OK, UNSUPPORTED, WRONG_STATE
from support.programs import compile_program
from support.pypto_buffers import AUGUST, COPY, COPY_FAILED, DAMAGED, JUNE, RELEASE, SETS, TASKS, WAITS, Device, Dumper

EDGE = 0x101_0000_0000  # where the low 32 bits wrap; they change sign at SIGN
SIGN = 0x100_8000_0000


def task(number, start, end, stitch=0, leaf=0, syncs=()):
    events = [dict(type=f"CV_SYNC_{kind}", idx=index, time=time) for kind, index, time in syncs]
    return dict(taskId=number, execStart=start, execEnd=end, seqNo=stitch, leafIndex=leaf,
                **({"syncEvents": events} if events else {}))


def lane(block, kind, *stamps):
    return dict(blockIdx=block, coreType=kind, freq=50, tasks=[dict(name=name, end=end) for name, end in stamps])


EXPECTED_TASKS = [
    dict(blockIdx=0, coreType="AIC", tasks=[
        task(7, SIGN - 9, SIGN + 9, 1, 3, [("WAIT", 0, SIGN - 1), ("SET", 0, SIGN + 1)]),
        task(8, EDGE - 9, EDGE + 9, 1, 4, [("SET", 0, EDGE - 1), ("WAIT", 0, EDGE), ("SET", 2, EDGE + 1)])]),
    dict(blockIdx=2, coreType="AIV", tasks=[task(65537, EDGE, EDGE + 50)]),
    dict(blockIdx=6, coreType="AI-CPU", tasks=[task(9, EDGE + 60, EDGE + 70)])]


def expected_rounds(layout):
    stamps = [("BEGIN_0", EDGE - 5), ("DEV_TASK_ALL_LEAF_TASK_EXEC_0(3)", EDGE + 5), ("BEGIN_1", EDGE + 99)]
    return [lane(0, "AICPU-CTRL", ("BEGIN_0", 10), ("DEV_TASK_BUILD_0(0)", 11), ("DEV_TASK_BUILD_0(1)", 12)),
            lane(1, "AICPU-SCHED", ("DEV_TASK_SEND_FIRST_LEAF_TASK_1", 20), ("DEV_TASK_RSP_1(0)", 21), ("EXIT_1", 22)),
            lane(2, "AICPU"), lane(1, "SCHED1-AIC"),
            lane(2, "SCHED1-AIV", *(sorted(stamps) if layout == JUNE else stamps)), lane(3, "SCHED1-AIV")]


@pytest.fixture(params=[JUNE, AUGUST])
def device(request, capfd):
    device = Device(request.param)
    device.add_task(0, 7, SIGN - 9, SIGN + 9, 1, 3, sets=[SIGN + 1], waits=[SIGN - 1])
    device.add_task(0, 8, EDGE - 9, EDGE + 9, 1, 4, sets=[EDGE - 1, 0, EDGE + 1], waits=[EDGE])
    device.add_task(2, 65537, EDGE, EDGE + 50)
    device.add_task(6, 9, EDGE + 60, EDGE + 70)
    device.set_rounds(2)
    for stamps in (0, 0, 0, 10), (0, 0, 4, 11, 12), (1, 1, 6, 20), (1, 1, 9, 21), (1, 1, 12, 22):
        device.set_thread_stamps(*stamps)
    for stamp in (0, 0, EDGE - 5), (0, 4, EDGE + 5, 3), (1, 0, EDGE + 99):
        device.add_core_stamp(1, *stamp)
    yield device
    assert capfd.readouterr() == ("", "")


def written(dumper):
    return json.loads(Path(dumper.path()).read_text())


def decode(path):
    return subprocess.run([Path(PROGRAM).parent / "tests/unit/drive_pypto", path], capture_output=True, text=True)


def test_tasks_are_written_and_their_counts_reset(device, tmp_path):
    dumper = Dumper(device)
    assert dumper.dump_tasks(tmp_path) == OK and (dumper.error(), dumper.warning()) == ("", "")
    assert dumper.path() == f"{tmp_path}/tilefwk_L1_prof_data.json" and written(dumper) == EXPECTED_TASKS
    assert device.task_counts() == [0] * 7
    assert sum(size for size, to_device in device.copies if not to_device) == 4 * 24 + 4 * 56 + 6 * 8
    assert dumper.dump_rounds(tmp_path, 1) == OK and written(dumper) == expected_rounds(device.layout)


def test_rounds_are_written_once_each_even_when_a_poll_misses_the_fiftieth(device, tmp_path):
    dumper = Dumper(device)
    for turn in range(200):
        device.add_core_stamp(0, turn, 1, 1000 + turn)
    for count, is_last, due in (49, 0, ()), (53, 0, range(53)), (99, 0, ()), (100, 0, range(53, 100)), (100, 1, ()), \
            (101, 1, range(100, 101)), (230, 0, range(101, 200)):
        device.set_rounds(count)
        device.copies.clear()
        assert dumper.dump_rounds(tmp_path, is_last) == OK
        if due:
            assert dumper.path() == f"{tmp_path}/machine_trace_perf_data_{due[0]}.json"
            assert written(dumper)[3] == lane(1, "SCHED1-AIC", *((f"INIT_{turn}", 1000 + turn) for turn in due))
        else:
            assert dumper.path() == "" and device.copies == [(24, 0)]
        assert ("200 rounds" in dumper.warning()) == (count > 200)
    device.set_rounds(1)
    assert dumper.dump_rounds(tmp_path, 1) == WRONG_STATE


def test_full_cores_and_unfinished_tasks_are_reported(device, tmp_path):
    for number in range(10000):
        device.add_task(1, number, 5, 6 if number else 0)
    dumper = Dumper(device)
    assert dumper.save_raw(tmp_path / "raw") == OK
    assert decode(tmp_path / "raw").stderr.split() == ["task_limit_reached", "task_unfinished"]
    assert dumper.dump_tasks(tmp_path) == OK and len(written(dumper)[1]["tasks"]) == 9999
    assert "limit of 10000 tasks" in dumper.warning() and "1 task(s) had not finished" in dumper.warning()


def test_after_a_failure_nothing_is_written_back_and_the_dump_can_be_repeated(device, tmp_path):
    dumper = Dumper(device)
    for device.failing_copy in range(1, 10):
        device.copies.clear()
        assert dumper.dump_tasks(tmp_path) == COPY_FAILED and "code 507" in dumper.error()
        assert len(device.copies) == device.failing_copy and not list(tmp_path.iterdir())
    device.failing_copy = None
    assert dumper.dump_tasks(tmp_path / "absent") == CANNOT_WRITE and "absent" in dumper.error()
    assert dumper.dump_tasks(tmp_path) == OK and written(dumper) == EXPECTED_TASKS


def test_damaged_buffers_are_errors(device, tmp_path):
    record, dumper = TASKS[device.layout], Dumper(device)
    count = (3_840_024, "I", 201) if device.layout == JUNE else (24, "Q", 1601)
    for offset, form, value in [(8, "q", -1), (8, "q", 10001), (16, "q", -1), (4, "i", 7), (record + 48, "h", -1),
                                (record + 32, "Q", 0), (record + 32, "Q", 2**64 - 8), count,
                                (record + 32, "Q", SETS[device.layout] + 1), (record + 32, "Q", WAITS[device.layout])]:
        sound, = struct.unpack_from(form, device.buffers[0], offset)
        device.put(0, offset, form, value)
        assert dumper.save_raw(tmp_path / "raw") == DAMAGED and "buffer 0" in dumper.error()
        device.put(0, offset, form, sound)
    struct.pack_into("<Q", device.trace, 624, 201)
    assert dumper.dump_rounds(tmp_path, 1) == DAMAGED and "AICPU" in dumper.error()
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("change", [dict(size=8), dict(layout=1), dict(cubes=0), dict(usable_cubes=3), dict(reserved=1),
                                    dict(vectors=2**32 - 1), dict(buffers=None), dict(ticks_per_microsecond=0)])
def test_an_impossible_device_is_refused(change, tmp_path):
    dumper = Dumper(Device(JUNE), **change)
    assert dumper.status == INVALID_ARGUMENT and dumper.error()
    assert dumper.dump_tasks(tmp_path) == WRONG_STATE


def test_saved_buffers_decode_to_the_same_files(device, tmp_path):
    assert Dumper(device).save_raw(tmp_path / "raw") == OK and not any(to_device for _, to_device in device.copies)
    assert json.loads(decode(tmp_path / "raw").stdout) == [EXPECTED_TASKS, expected_rounds(device.layout)]


def test_a_damaged_file_is_an_error_or_still_json(device, tmp_path):
    path, chance = tmp_path / "raw", random.Random(1)
    assert Dumper(device).save_raw(path) == OK
    sound = path.read_bytes()
    for contents, cause in [(sound[:20], "header"), (sound[:-1], "cut short"), (sound + b"x", "bytes follow"),
                            (sound[:8] + b"\2" + sound[9:], "version 2"), (sound[:40] + bytes(4), "lacks 24 bytes")]:
        path.write_bytes(contents)
        result = decode(path)
        assert result.returncode == 1 and cause in result.stderr
    for place in chance.sample(range(600), 30):
        path.write_bytes(sound[:place] + b"\xff" + sound[place + 1:])
        result = decode(path)
        assert "saved PyPTO buffers" in result.stderr if result.returncode else len(json.loads(result.stdout)) == 2


def test_the_default_copy_is_the_runtimes_in_relaxed_mode(tmp_path):
    device = Device(AUGUST)
    device.add_task(0, 1, 2, 3)
    assert Dumper(device, copy=COPY()).status == UNSUPPORTED
    runtime = compile_program("ascend_runtime.c", tmp_path / "libruntime.so", "-shared", "-fPIC",
                              "-Wl,-soname,libruntime.so")
    library = ctypes.CDLL(str(runtime))
    dumper = Dumper(device, copy=COPY())
    assert dumper.dump_tasks(tmp_path) == COPY_FAILED and "107030" in dumper.error()

    # This one has no code, and gives the first's, so that both see one mode.
    subprocess.run(["gcc", "-shared", "-Wl,-soname,libascendcl.so,--no-as-needed", runtime, "-o", tmp_path / "acl.so"],
                   check=True)
    ctypes.CDLL(str(tmp_path / "acl.so"))
    dumper = Dumper(device, copy=COPY())
    assert dumper.dump_tasks(tmp_path) == OK and written(dumper)[0]["tasks"] == [task(1, 2, 3)]
    assert list((ctypes.c_int * 4).in_dll(library, "copies_of_kind")) == [0, 1, 5, 0]
    assert ctypes.c_int.in_dll(library, "capture_mode").value == 0


def test_buffers_reach_the_model_the_same_through_json_and_saved(device, sonde):
    dumper, folder = Dumper(device), sonde.folder / "out"
    folder.mkdir()
    assert dumper.save_raw(sonde.folder / "raw") == dumper.dump_tasks(folder) == dumper.dump_rounds(folder, 1) == OK
    for source in "raw", "out":
        assert sonde.column("work", "total_ns", source) == {"leaf 3": 18 * 20, "leaf 4": 18 * 20, "leaf 0": 60 * 20}
        assert sonde.column("devices", "units", source, key="unit") == {"cube": 1, "vector": 2, "aicpu": 1}
        assert sonde.column("slices", "count", source).items() >= {"CV_SYNC_SET": 3, "CV_SYNC_WAIT": 2}.items()


def test_the_layout_of_release_0_2_0(tmp_path):
    device = Device(RELEASE)
    device.add_task(0, 7, EDGE, EDGE + 9, 1, 3)
    device.add_task(0, 8, EDGE + 10, EDGE + 19, 1, 4)
    device.add_task(2, 9, EDGE, EDGE + 50)
    device.set_rounds(2)
    device.set_thread_stamps(6, 1, 6, 20, 21)
    device.set_thread_stamps(6, 1, 12, 22)
    device.add_core_stamp(2, 1, 4, EDGE + 5, 3)
    dumper = Dumper(device, aicpus=8, schedulers=2)
    assert dumper.dump_rounds(tmp_path, 1) == OK and dumper.dump_tasks(tmp_path) == OK
    cores = json.loads((tmp_path / "tilefwk_L1_prof_data.json").read_text())
    assert [(core["coreType"], [(each["taskId"], each["subGraphId"], each["execEnd"] - EDGE) for each in core["tasks"]])
            for core in cores] == [("AIC", [(7, 3, 9), (8, 4, 19)]), ("AIV", [(9, 0, 50)])]
    assert json.loads((tmp_path / "machine_trace_perf_data_0.json").read_text())[6:] == [
        lane(6, "AICPU", *(("DEV_TASK_SEND_FIRST_CALLOP_TASK_1", end) for end in (20, 21)), ("EXIT_1", 22)),
        lane(1, "SCHED1-AIC"), lane(2, "SCHED1-AIV"),
        lane(3, "SCHED2-AIV", ("DEV_TASK_ALL_CALLOP_TASK_EXEC_1(3)", EDGE + 5))]
    assert not any(device.task_counts())
