"""What `sonde report` says when it is not told what to show."""
import json

from support.training_run import host, kernel, launched, trace, two_steps


def summary(sonde, contents, *arguments):
    lead, *tables = sonde.run("report", sonde.write("t.json", contents).name, *arguments).stdout.split("\n\n")
    return lead, [table.splitlines()[0] for table in tables if not table.startswith("With ")]


def test_it_leads_with_the_device_and_its_main_op(sonde):
    lead, titles = summary(sonde, two_steps())
    assert lead.startswith("t.json: ")
    assert "busy for 185 µs, 84.1% of the 220 µs" in lead
    assert "aten::mm leads with 41.5% of the 205 µs of work, spread over 2 kernel names." in lead
    assert "40.0% of it is hidden behind compute" in lead
    assert "2 steps take 100 µs and 200 µs." in lead
    assert titles == ["Devices", "Device work by op", "Device work by kernel"]


def test_hidden_communication(sonde):
    lead, _ = summary(sonde, trace([kernel("gemm", 0, 100), kernel("ncclAllReduce", 70, 110, stream=8)]))
    assert "75.0% of it is hidden behind compute" in lead


def test_a_device_that_mostly_moves_data(sonde):
    lead, titles = summary(sonde, trace([kernel("Memcpy HtoD", 0, 90, category="gpu_memcpy"), kernel("k", 90, 100)]))
    assert "moving data (90.0%)" in lead
    assert "idle" not in lead and "Communication" not in lead
    assert titles == ["Devices", "Device work by kernel"]


def test_a_long_wait_on_the_host_is_not_the_story(sonde):
    path = sonde.write("t.json", trace([host("warm_up", 0, 9_000_000, "python_function"),
                                        *launched(9, kernel("k", 20, 50))]))
    output = sonde.run("report", path).stdout
    assert "k leads with 100" in output and "The rest of the 9.00 s" in output and "warm_up" not in output


def test_without_a_device_it_shows_slices(sonde):
    lead, titles = summary(sonde, trace([host("PyTorch Profiler (0)", 0, 900, "Trace", 2), host("outer", 0, 100),
                                         host("inner", 10, 90)]))
    assert "inner has the most self time: 80.0 µs in 1 slice." in lead
    assert "CPU time" not in lead
    assert titles == ["Slices"]


def test_several_inputs(sonde):
    for rank in range(2):
        sonde.write(f"job/{rank}.json", two_steps())
    output = sonde.run("report", "job").stdout
    assert output.startswith("2 inputs") and "each of 2 devices was busy for 185 µs" in output


def test_programs_get_the_same_tables_by_name(sonde):
    output = sonde.run("report", "--format", "json", sonde.write("t.json", two_steps())).stdout
    assert list(json.loads(output)["reports"]) == ["info", "devices", "work"]


def test_a_name_cannot_add_lines(sonde):
    lead, _ = summary(sonde, trace([kernel("a\nb" + "c" * 500, 0, 1)]))
    assert len(lead.splitlines()) == 3 and max(map(len, lead.splitlines())) < 120


def test_numbered_uses_of_one_op_are_added_up(sonde):
    lead, _ = summary(sonde, trace([kernel("attend.1", 0, 40), kernel("attend.22", 40, 70), kernel("dot.3", 70, 100)]))
    assert "Counting 1 other with the same name but for the number, it is 70.0%." in lead


def test_an_average_does_not_hide_unequal_devices(sonde):
    lead, _ = summary(sonde, trace([kernel("k", 0, 100), kernel("k", 0, 10, device=1), kernel("k", 90, 100, device=1)]))
    assert "from 20.0% busy to 100" in lead
