"""The charts of steps, ranks, the roofline, modules, collectives and gains, against the commands."""
import json

from support import jobs, simulated_job
from support.lanes import Lanes
from support.page import convert, sections_of
from support.timelines import document, event, kernel, launch
from support.training_run import US, two_steps
from support.view import View


def point_at(browser, node):
    browser.run("arguments[0].scrollIntoView({block: 'center'})", node)
    return browser.actions().move_to_element(node)


def test_a_steps_causes_add_up_to_its_period_and_it_leads_to_the_timeline(sonde, browser):
    page = convert(sonde, sonde.write("t.json", two_steps()))
    # Its number, start and end; compute, communication, copies, data, the host and the rest.
    assert sections_of(page)["devices"]["inputs"][0]["steps"] == [
        [1, *(US * time for time in (20, 150, 105, 0, 0, 0, 14, 11))],
        [2, *(US * time for time in (150, 240, 40, 30, 10, 0, 0, 10))]]
    assert sonde.rows("steps", "t.json")[1]["period_ns"] == 90 * US
    browser.open(page, "view=devices")
    point_at(browser, browser.find(".step:nth-of-type(2)")).perform()
    assert browser.texts("#tooltip dd")[:2] == ["40.0 µs (44.4%)", "30.0 µs (33.3%)"]
    browser.actions().click().perform()
    browser.rest()
    assert browser.texts(".panel h2") == ["90.0 µs selected"]


def test_the_heat_map_marks_the_straggler(sonde, browser):
    jobs.write_job(sonde.folder / "job", 4, delay=lambda rank, step: 200 * (rank == 2))
    browser.open(convert(sonde, "job"), "view=devices")
    browser.find(".cell")
    warm = browser.run("""return [...document.querySelectorAll(".cell")].filter(cell =>
        cell.querySelector("rect").getAttribute("style").includes("orange"))
        .map(cell => cell.getAttribute("aria-label"))""")
    assert sonde.rows("ranks", "job")[0]["rank"] == 2 and {label.partition(",")[0] for label in warm} == {"rank 2"}


def test_a_ranges_slices_over_several_ranks_are_the_reports(sonde, browser, page_of):
    jobs.write_job(sonde.folder / "job", 3, delay=lambda rank, step: 100 * rank)
    lanes = Lanes(browser, page_of("job")).open("range=100000_900000")
    rows = sonde.rows("slices", "--from", "100us", "--until", "900us", "job")
    assert lanes.sums() == {row["name"]: [row["count"], row["total_ns"], row["self_ns"]] for row in rows} != {}


def test_cores_divide_their_span_as_the_reports_do(sonde, browser):
    tasks = [{"taskId": i, "seqNo": 0, "leafIndex": i, "execStart": 100 * i + 1, "execEnd": 100 * i + 61}
             for i in range(2)]
    sonde.write("out/tilefwk_L1_prof_data.json", json.dumps([{"blockIdx": 0, "coreType": "AIC", "tasks": tasks}]))
    browser.open(convert(sonde, "out"), "view=devices")
    assert sonde.rows("devices", "out")[0]["utilization"] == 0.75
    assert browser.texts(".cores .chart-legend span") == ["busy 75.0%", "otherwise idle 25.0%"]


def model():
    """A small and a large product in a module, and a collective."""
    events = [event("nn.Module: Net_0", 0, 900, "python_function")]
    for at, size in enumerate((64, 2048)):
        start = 10 + 400 * at
        shapes = {"Input Dims": [[size, size]] * 2, "Input type": ["float"] * 2}
        events += [event(f"nn.Module: Linear_{at}", start, 60, "python_function"),
                   event("aten::mm", start + 5, 50, **shapes),
                   launch(start + 10, at + 1), kernel(f"gemm_{size}", start + 30, 20 + 300 * at, correlation=at + 1)]
    message = {"Collective name": "allreduce", "In msg nelems": 1 << 20, "Out msg nelems": 1 << 20, "Group size": 4,
               "dtype": "Float"}
    return document([*events, launch(910, 3), kernel("ncclDevKernel_AllReduce", 950, 100, 8, correlation=3, **message)])


def test_a_point_of_the_roofline_leads_to_its_kernel(sonde, browser):
    peaks = ["--peak-flops", "100T", "--peak-bandwidth", "1000G"]
    browser.open(convert(sonde, *peaks, sonde.write("t.json", model())), "view=devices")
    assert "is level at 100 TFLOP/s" in browser.texts(".roofline > .chart-remark")[0]
    browser.find(".roofline circle")
    for circle, size in zip(browser.all(".roofline circle"), (2048, 64), strict=True):
        point_at(browser, circle).click().perform()
        [row] = [row for row in sonde.rows("roofline", *peaks, "t.json") if row["flops"] == 2 * size**3]
        assert browser.figures(".picked-call tbody tr") == {f"gemm_{size}": [row["total_ns"]]}
        assert f"{row['peak_share']:.1%}" in browser.find(".picked-call dl").text
    browser.click(".picked-call td [data-leads]")
    assert browser.texts(".panel h2") == ["gemm_64"]


def test_modules_and_collectives_are_the_reports(sonde, browser):
    browser.open(convert(sonde, sonde.write("t.json", model())), "view=devices")
    assert {name.rstrip(" →"): figures[0] for name, figures in browser.figures(".modules tbody tr").items()} == {
        row["name"] or "(outside any module)": row["total_ns"] for row in sonde.rows("modules", "t.json")}
    point_at(browser, browser.find(".collectives circle")).perform()
    [row] = sonde.rows("collectives", "t.json")
    assert browser.texts("#tooltip dd")[:2] == ["4.00 MiB", f"{row['bus_bytes_per_s'] / 1e9:.1f} GB/s"]
    browser.actions().click().perform()
    browser.rest()
    assert browser.texts(".panel h2") == ["ncclDevKernel_AllReduce"]


def what_if(sonde, *arguments):
    return json.loads(sonde.run("what-if", "--format", "json", *arguments).stdout)["reports"]["what-if"]


def test_gains_are_ranked_and_a_change_of_ones_own_is_drawn_under_the_real_run(sonde, browser):
    simulated_job.write_job(sonde.folder / "job", simulated_job.Job(kernel=200, host=30, transfer=100))
    with View(sonde, "job") as view:
        browser.open(view.address, "view=devices")
        assert [(row[0], row[2].replace("−", "-")) for row in browser.cells(".gains tbody tr")] == [
            (row["scenario"], f"{row['change_share']:.1%}".replace("-0.0", "0.0"))
            for row in what_if(sonde, "job") if row["options"]]
        name = sonde.rows("work", "--by", "kernel", "job")[0]["name"]
        browser.find(".gains [name=glob]").send_keys(name)
        browser.click(".gains [name=predict]")
        [row] = what_if(sonde, "--faster", f"{name}=2", "-o", "predicted.pftrace", "job")
        assert f"({row['change_share']:.1%})".replace("-", "−") in browser.find(".prediction").text

        words = {"what-if": f"--faster\n{name}=2"}
        groups = view.ask("layout", **words)["groups"]
        assert [group.get("predicted", False) for group in groups] == sorted([False, True] * (len(groups) // 2))
        for predicted, source in (False, "job"), (True, "predicted.pftrace"):
            origins = [track["origin"] for group in groups
                       for track in group["tracks"] if predicted and "predicted" in group]
            rows = view.ask("sum", start=0, until=10**12, origins=",".join(map(str, origins)), **words)["rows"]
            assert {row["name"]: row["total"] for row in rows} == sonde.column("slices", "total_ns", source)

        browser.open(view.address, "view=timeline&what-if=--faster%0Anonsense")
        assert "GLOB=FACTOR" in browser.find(".notice.problem").text
        browser.click("[name=real]")
        assert not browser.all(".predicted") and browser.all(".track")
        browser.driver.get("about:blank")
