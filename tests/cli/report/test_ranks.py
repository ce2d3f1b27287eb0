"""The report `ranks`."""
import pytest
from support.jobs import ALL_REDUCE, job, rank_file, write_job
from support.training_run import US, host, kernel, launched, pick


def slow(late_rank, by, steps=range(100)):
    return lambda rank, step: by if rank == late_rank and step in steps else 0


def stragglers(rows):
    return [row["rank"] for row in rows if row["straggler"]]


def test_a_late_rank_comes_first_whatever_the_clocks_say(sonde):
    folder = write_job(sonde.folder / "job", 4, delay=slow(2, 190))
    rows = sonde.rows("ranks", "--strict", folder)
    assert pick(rows, "rank", "late_ns", "behind_ns", "collectives", "late_steps", "straggler") == [
        (2, 12 * 190, 12 * 190, 12, 4, 1), (0, 0, 0, 12, 0, 0), (1, 0, 0, 12, 0, 0), (3, 0, 0, 12, 0, 0)]
    assert rows[0]["behind_share"] == pytest.approx(190 / 1200)
    assert sonde.rows("ranks", "--threads", 1, folder) == rows
    assert pick(sonde.rows("ranks", "--step", 1, folder)[:1], "rank", "late_ns") == [(2, 3 * 190)]


def test_collectives_on_the_host_count_where_the_devices_have_none(sonde):
    def with_gloo(rank, events):
        joined = 300 if rank == 1 else 10
        return [host(f"ProfilerStep#{step}", step * 1000, step * 1000 + 1000, "user_annotation") for step in (0, 1)] + [
            host(name, step * 1000 + joined, step * 1000 + 400, "user_annotation", thread)
            for step in (0, 1) for thread, name in enumerate(["gloo:all_reduce", "gloo:all_reduce", "gloo:recv"], 2)]
    rows = sonde.rows("ranks", write_job(sonde.folder / "gloo", 3, edit=with_gloo))
    assert pick(rows, "rank", "collectives", "late_ns", "straggler") == [(1, 4, 580, 1), (0, 4, 0, 0), (2, 4, 0, 0)]
    assert "Rank 1 (gloo/worker1.json) keeps the others waiting" in sonde.run("report", "gloo").stdout
    both = write_job(sonde.folder / "both", 3, edit=lambda rank, events: events + [
        host("gloo:barrier", events[-1]["ts"] + rank, events[-1]["ts"] + 9, "user_annotation")])
    assert pick(sonde.rows("ranks", both), "collectives", "late_ns") == [(12, 0)] * 3


@pytest.mark.parametrize("options, late", [
    ({}, 0), ({"delay": slow(1, 30)}, 12 * 30), ({"delay": slow(1, 5000, steps=[0])}, 3 * 5000)])
def test_slight_or_passing_lateness_is_measured_but_names_nobody(sonde, options, late):
    rows = sonde.rows("ranks", write_job(sonde.folder / "job", 4, **options))
    assert (rows[0]["late_ns"], stragglers(rows)) == (late * US, [])


def test_jitter_makes_every_rank_late_and_none_a_straggler(sonde):
    rows = sonde.rows("ranks", write_job(sonde.folder / "even", 32, jitter=100))
    assert min(row["late_ns"] for row in rows) > 0 and stragglers(rows) == []
    assert stragglers(sonde.rows("ranks", write_job(sonde.folder / "odd", 32, jitter=100, delay=slow(17, 150)))) == [17]


def test_two_ranks_that_take_turns_at_being_late_cancel_out(sonde):
    late = [(0, 200), (0, 200), (1, 500), (0, 200)]
    folder = write_job(sonde.folder / "job", 2, delay=lambda rank, step: late[step][1] * (rank == late[step][0]))
    assert pick(sonde.rows("ranks", folder), "rank", "late_ns", "behind_ns", "straggler") == [
        (0, 3 * 600, 3 * 100, 0), (1, 3 * 500, 0, 0)]


def test_ranks_are_compared_within_their_group_and_convert_keeps_it(sonde):
    folder = write_job(sonde.folder / "job", 4, delay=slow(3, 300), group_of=lambda rank: str(rank // 2))
    (sonde.folder / "own").mkdir()
    for path in folder.iterdir():
        sonde.run("convert", path, "-o", f"own/{path.name}")
    for inputs in (folder, "own"):
        assert pick(sonde.rows("ranks", inputs), "rank", "world_size", "late_ns") == [
            (3, 4, 3600), (0, 4, 0), (1, 4, 0), (2, 4, 0)]


def without_last_collective(events):
    last = [event for event in events if event["name"] == ALL_REDUCE][-1]
    return [event for event in events if event is not last]


def test_a_step_that_differs_is_left_out_for_that_rank_alone(sonde):
    folder = write_job(sonde.folder / "job", 3, delay=slow(2, 200),
                       edit=lambda rank, events: without_last_collective(events) if rank == 0 else events)
    assert pick(sonde.rows("ranks", folder), "rank", "collectives", "late_ns") == [(2, 12, 2400), (0, 9, 0), (1, 12, 0)]
    note = sonde.notes(folder)["collectives_unmatched"]
    assert (note["input"], note["count"]) == (None, 2)
    assert "worker0.json" in note["message"] and "step 3" in note["message"]


def test_lateness_is_null_where_nothing_matches(sonde):
    folder = write_job(sonde.folder / "job", 2, steps=1,
                       edit=lambda rank, events: without_last_collective(events) if rank else events)
    assert [(row["late_ns"], row["straggler"]) for row in sonde.rows("ranks", folder)] == [(None, None)] * 2
    assert "[collectives_unmatched" in sonde.run("report", "-r", "ranks", "--strict", folder, status=1).stderr


def test_missing_and_repeated_ranks_warn_but_one_file_does_not(sonde):
    folder = write_job(sonde.folder / "job", 4)
    assert sonde.notes(folder / "worker0.json", "--strict")["rank_alone"]["severity"] == "info"
    (folder / "worker3.json").write_bytes((folder / "worker2.json").read_bytes())
    result = sonde.run("report", "-r", "ranks,notes", "--strict", folder, status=1)
    assert result.stderr.count("3 of 4 ranks") == 1 and "[rank_repeated]" in result.stderr
    assert "ranks_missing" in result.stdout.partition("\nNotes\n")[2]


@pytest.mark.parametrize("around, arguments, late", [
    ("nccl:send", {}, None), ("nccl:all_to_all", {}, 500 * US),
    ("forward", {"Collective name": "recv"}, None), ("forward", {"Collective name": "all_to_allv"}, 500 * US)])
def test_a_send_is_no_collective_but_an_all_to_all_made_of_sends_is(sonde, around, arguments, late):
    for rank in range(2):
        work = kernel("ncclDevKernel_SendRecv", 100 + 500 * rank, 1000, **arguments)
        events = [host(around, 0, 50, "user_annotation"), *launched(10, work)]
        sonde.write(f"job/{rank}.json", rank_file(events, rank=rank))
    assert sonde.rows("ranks", "job")[0]["late_ns"] == late
    assert ("no_collectives" in sonde.notes("job")) == (late is None)


def test_an_input_with_two_devices_is_as_late_as_the_later(sonde):
    for rank, starts in enumerate([(100, 110), (100, 400)]):
        events = [kernel(ALL_REDUCE, start, 1000, device=device) for device, start in enumerate(starts)]
        sonde.write(f"job/{rank}.json", rank_file(events, rank=rank))
    assert pick(sonde.rows("ranks", "job"), "rank", "collectives", "late_ns") == [(1, 1, 290), (0, 1, 0)]


def test_the_rank_comes_from_the_file_then_a_side_file_then_the_path(sonde):
    stated, beside, named, unknown = job(4)
    sonde.write("job/rank9.json", rank_file(stated, rank=0))
    sonde.write("job/rank8_ascend_pt/ASCEND_PROFILER_OUTPUT/trace_view.json", rank_file(beside))
    sonde.write("job/rank8_ascend_pt/profiler_info_1.json", "{}")
    sonde.write("job/rank_7/trace.rank-2.json", rank_file(named))
    sonde.write("job/frank5.json", rank_file(unknown))
    assert {row["rank"] for row in sonde.rows("ranks", "job")} == {0, 1, 2, None}
    assert [row["input"] for row in sonde.rows("notes", "job") if row["code"] == "rank_from_name"] == [
        "job/rank_7/trace.rank-2.json"]


@pytest.mark.parametrize("steps", [1, 4])
def test_a_straggler_of_one_step_comes_with_a_doubt(sonde, steps):
    job = write_job(sonde.folder / "job", 3, steps=steps, delay=lambda rank, step: 200 * (rank == 1))
    said = sonde.run("report", job).stdout
    assert "Rank 1 " in said and ("rests on one step" in said) == (steps == 1)
