"""The page as a whole: every format, hostile names, and the frame round the views."""
import importlib
import json

import pytest
from selenium.webdriver.common.keys import Keys

from support import gpu_databases, measures, memstat, nx_capture, perf_data, training_run
from support.cli import PROGRAM, ROOT
from support.page import convert
from support.timelines import document, event, kernel, launch, training
from support.xspace import tpu

HOSTILE = ["</script><script>window.ran = 1</script>", "<!--<script>", "<img src=x onerror='window.ran = 1'>",
           "\" onmouseover=\"window.ran = 1\" '", "</style></title>&lt;${window.ran = 1}\u2028", "__proto__"]


def trace_json(sonde):
    return [sonde.write("run.json", training_run.two_steps())]


def perfetto(sonde):
    sonde.run("convert", *trace_json(sonde), "-o", "run.pftrace")
    return ["run.pftrace"]


def perf(sonde, names=("app",)):
    recording = perf_data.Recording()
    for pid, name in enumerate(names, 7):
        recording.comm(pid, name)
        recording.mmap(pid, 0x1000, 0x1000, f"/missing/{name}")
        for time in 100, 200, 300:
            recording.sample(0x1000 + time, pid, time=time)
    return [sonde.write("perf.data", recording.file())]


def leaks(sonde, tags=("handle.cpp 72",)):
    report = memstat.Report()
    report.free(report.malloc(4096))
    for tag in tags:
        report.malloc(512, tag)
    return [sonde.write("rocsparse_memstat.json", report.text())]


def pypto(sonde):
    tasks = [{"taskId": i, "seqNo": 0, "leafIndex": i, "execStart": 100 * i + 1, "execEnd": 100 * i + 60}
             for i in range(3)]
    sonde.write("out/tilefwk_L1_prof_data.json", json.dumps([{"blockIdx": 0, "coreType": "AIC", "tasks": tasks}]))
    return ["out"]


def nx(sonde):
    nx_capture.write_capture(sonde.folder / "capture")
    return ["capture"]


def nx_dump(sonde):
    sonde.write("dump/Graph_Pipeline_0_Statistics_1.bin", nx_capture.statistics(nx_capture.DEFAULT_STRIPES[1]))
    sonde.write("dump/Graph_Pipeline_0_Debug_Database.bin", nx_capture.database(nx_capture.DEFAULT_CHAINS))
    return ["dump", "--nx-generation", "g2"]


def nx_runner(sonde):
    command = {"Command type": "DataGraphDispatch", "Iteration": 1, "Cycle count before command": 0,
               "Cycle count after command": 100, "Timestamp Period": 2.5}
    return [sonde.write("profiling.json", json.dumps({"Timestamps": [command]}))]


def xspace(sonde):
    return [sonde.write("a.xplane.pb", tpu(1.0, 1.0, (5, None), (7, None), flops=10, size=10))]


def nsys(sonde):
    return [gpu_databases.write(sonde.folder / "a.sqlite", gpu_databases.nsys_tables())]


def rocpd(sonde):
    return [gpu_databases.write(sonde.folder / "a.db", gpu_databases.rocpd_tables())]


FORMATS = {"trace-json": (trace_json, "work"), "perfetto": (perfetto, "work"), "perf": (perf, "hot"),
           "memstat": (leaks, "leaks"), "pypto": (pypto, "work"), "nx": (nx, "cycles"), "nx-dump": (nx_dump, "cycles"),
           "nx-runner": (nx_runner, "steps"), "xspace": (xspace, "work"), "nsys": (nsys, "work"),
           "rocpd": (rocpd, "work")}

# Visits every report by every key, and gives all the text that they showed.
VISIT_REPORTS = """
  let text = "";
  for (const report of document.querySelectorAll("[data-report]")) {
    report.click();
    for (let i = 0; i === 0 || i < document.querySelectorAll(".keys [data-key]").length; i++) {
      document.querySelectorAll(".keys [data-key]")[i]?.click();
      for (const name of document.querySelectorAll("#view-reports .whole")) name.click();
      text += document.querySelector("#view-reports").textContent;
    }
  }
  return text;"""


def open_page(sonde, browser, *inputs, fragment=""):
    browser.open(convert(sonde, *inputs), fragment)


def visit_every_view(browser):
    for view in browser.views():
        browser.show(view)
        assert browser.run("return document.querySelector('.view:not([hidden])').childElementCount"), view
    browser.show("reports")
    return browser.run(VISIT_REPORTS)


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_loads_every_view_with_no_request(sonde, browser, name):
    make, report = FORMATS[name]
    inputs = make(sonde)
    open_page(sonde, browser, *inputs)
    summary = json.loads(sonde.run("report", "--format", "json", *inputs).stdout)
    assert summary["reports"]["info"][0]["format"] == name
    assert browser.texts(".findings li > p") == [finding["text"] for finding in summary["findings"]]
    visit_every_view(browser)
    assert browser.all(f"[data-report={report}]")
    assert {url.partition("#")[0] for url in browser.requests()} == {(sonde.folder / "page.html").as_uri()}


def test_hostile_names_stay_text_in_every_view(sonde, browser):
    events = [event("bad byte", 900, 5)]
    for i, name in enumerate(HOSTILE):
        events += [event(name, 100 * i, 90, tid=i, **{name: name}), launch(100 * i, i + 1),
                   kernel(name, 100 * i + 9, 50, correlation=i + 1),
                   {"ph": "M", "name": "thread_name", "pid": 100, "tid": i, "args": {"name": name}},
                   {"ph": "C", "name": name, "pid": 100, "ts": 1_000_000, "args": {"value": 1}}]
    trace = sonde.write(HOSTILE[2] + ".json", document(events).encode().replace(b"bad byte", b"bad \xff\xc0"))
    chains = measures.trace(measures.dispatch()).replace("net/add", HOSTILE[0])
    open_page(sonde, browser, trace, *perf(sonde, HOSTILE[:3]), *leaks(sonde, HOSTILE[:3]),
              sonde.write("cycles.json", chains))
    shown = visit_every_view(browser)
    assert all(name in shown for name in [*HOSTILE, "bad \ufffd\ufffd"])
    assert browser.run("return [window.ran, document.images.length, document.scripts.length]") == [None, 0, 3]


def run_in_page(sonde, browser, script):
    """As a part of the page's own code, since Firefox lets a driver's scripts past the policy."""
    page = convert(sonde, *trace_json(sonde))
    page.write_text(page.read_text().replace("function onTheme() {", "function onTheme() {" + json.dumps(script)[1:-1]))
    browser.open(page)
    browser.press("t")


def test_the_policy_refuses_requests_and_other_scripts(sonde, browser):
    run_in_page(sonde, browser, """
      window.refused = [];
      addEventListener("securitypolicyviolation", event => window.refused.push(event.effectiveDirective));
      document.body.append(Object.assign(document.createElement("script"), {text: "window.ran = 1"}));
      new Image().src = "http://127.0.0.1:1/picture";
      fetch("http://127.0.0.1:1/data").catch(() => {});""")
    browser.wait(lambda: set(browser.run("return window.refused")) == {"connect-src", "img-src", "script-src-elem"})
    assert browser.run("return window.ran") is None
    browser.errors()


def test_an_error_of_the_page_is_noticed(sonde, browser):
    run_in_page(sonde, browser, "planted();")
    assert "planted" in browser.wait(browser.errors)[0]


def test_keys_switch_the_view_and_theme_and_show_help(sonde, browser):
    open_page(sonde, browser, *trace_json(sonde))
    background = "return getComputedStyle(document.body).backgroundColor"
    light = browser.run(background)
    browser.press(str(browser.views().index("reports") + 1), "t", "?")
    assert browser.find("#view-reports").is_displayed() and "Light or dark" in browser.find("#keys").text
    browser.press(Keys.ESCAPE)
    browser.wait(lambda: "theme=dark" in browser.driver.current_url and not browser.all("#keys"))
    browser.driver.refresh()
    assert browser.find("#view-reports").is_displayed() and browser.run(background) != light
    browser.press("/", "t1")
    assert browser.find("#view-reports input").get_attribute("value") == "t1"


def test_a_warning_shows_above_every_view_and_leads_to_the_notes(sonde, browser):
    path = sonde.write("cut.json", document(training())[:-30])
    open_page(sonde, browser, path, fragment="view=reports")
    notes = sonde.rows("notes", path)
    assert notes[0]["severity"] == "warning" and notes[0]["message"] in browser.find("#warnings").text
    browser.find("#warnings").click()
    assert browser.texts("#view-notes [data-column=code]") == [note["code"] for note in notes]


def test_an_alarm_comes_first_and_leads_to_its_report(sonde, browser):
    open_page(sonde, browser, *leaks(sonde))
    first = browser.find(".findings li")
    assert (first.get_attribute("class"), first.get_attribute("data-code")) == ("alarm", "leaks")
    browser.find(".findings .link:not([data-leads])").click()
    assert browser.texts("#view-reports [aria-current=true]") == browser.texts("[data-report=leaks]")
    assert not browser.all("[data-report=work]")
    browser.driver.back()
    browser.wait(first.is_displayed)


def test_it_works_in_a_notebooks_frame(sonde, browser, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "python")
    monkeypatch.setenv("SONDE", PROGRAM)
    with importlib.import_module("sonde").open(*trace_json(sonde)) as profile:
        browser.driver.get(sonde.write("notebook.html", profile.view()._repr_html_()).as_uri())
    browser.driver.switch_to.frame(browser.find("iframe"))
    browser.find("#top")
    for view in browser.views():
        browser.show(view)
        assert f"view={view}" in browser.run("return location.hash")
