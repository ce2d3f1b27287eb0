"""The page's tables."""
import json

from support import measures
from support.page import convert, sections_of
from support.timelines import document, event, kernel, training
from support.training_run import two_steps


def open_report(sonde, browser, contents, fragment):
    browser.open(convert(sonde, sonde.write("run.json", contents)), "view=reports&" + fragment)


def column(browser, name):
    return browser.texts(f"#view-reports [data-column={name}]")


def test_figures_read_as_in_the_terminal(sonde, browser):
    # Some lie exactly between two roundings.
    lengths = [0.001, 0.999, 1.125, 1.375, 9.995, 12.25, 99.95, 100.5, 999.5, 1234.5, 2.5e6, 4e9]
    open_report(sonde, browser, document([event(f"op{i}", 0, length, tid=i) for i, length in enumerate(lengths)]),
                "report=slices")
    lines = sonde.run("report", "-r", "slices", "--format", "markdown", "run.json").stdout.splitlines()
    printed = [[cell.strip(" `") for cell in line.strip("|").split("|")] for line in lines if "op" in line]
    shown = browser.run("return [...document.querySelectorAll('#view-reports .row')]"
                        ".map(row => [...row.cells].map(cell => cell.textContent))")
    assert len(shown) == len(lengths) and [[*row[1:-1], row[0]] for row in shown] == printed


def test_sorting_and_filtering_are_kept_in_the_address(sonde, browser):
    open_report(sonde, browser, two_steps(), "report=work")
    names = [row["name"] for row in sonde.rows("work", "run.json")]
    assert column(browser, "name") == names
    browser.find("[data-sort=name]").click()
    assert column(browser, "name") == sorted(names, key=str.lower) != names
    browser.find("[data-sort=name]").click()
    browser.find("#view-reports input").send_keys("REDUCE")
    browser.wait(lambda: "filter=REDUCE" in browser.driver.current_url)
    browser.open(browser.driver.current_url)
    assert column(browser, "name") == ["reduce", "ncclAllReduce"]
    browser.find("[data-key=op]").click()
    assert column(browser, "name") == ["c10d::allreduce_"] and browser.address()["sort"] == "-name"
    browser.driver.back()
    browser.wait(lambda: column(browser, "name") == ["reduce", "ncclAllReduce"])


def test_a_short_name_opens_to_the_whole(sonde, browser):
    whole = "void tile::gemm<float, 128>(float const*, int)"
    open_report(sonde, browser, document([kernel(whole, 0, 5)]), "report=work")
    assert column(browser, "name") == ["tile::gemm<…>"]
    browser.find("#view-reports .whole").click()
    assert column(browser, "name") == [whole]


def test_integers_that_a_double_would_round_are_exact(sonde, browser):
    stripes = [(0, "7", "1", [2**60 + 1, 1, 2, 3]), (1, "7", "2", [2**60 + 3, 4, 5, 6])]
    open_report(sonde, browser, measures.trace(measures.dispatch(stripes=stripes)), "report=cycles&sort=cycles")
    assert column(browser, "cycles") == [f"{2**60 + 1:,}", f"{2**60 + 3:,}"]
    assert column(browser, "mac_active") == []
    browser.find("#every-column").click()
    assert column(browser, "mac_active") == ["1", "4"]


def test_every_table_equals_its_report_among_several_inputs(sonde):
    later = [{**each, "ts": each["ts"] + 700} for each in training()]
    inputs = sonde.write("a.json", document(training())), sonde.write("b.json", document(later))
    tables = sections_of(convert(sonde, *inputs))["reports"]
    assert len(tables) > 10
    for table in tables:
        names = [each["name"] for each in table["columns"]]
        rows = [dict(zip(names, (cell[1] if isinstance(cell, list) else cell for cell in row)))
                for row in table["rows"]]
        assert rows == sonde.rows(table["report"], *(["--by", table["key"]] if table["key"] else []), *inputs)


def test_a_long_text_is_cut_between_characters(sonde):
    tables = sections_of(convert(sonde, sonde.write("run.json", document([kernel("€" * 2000, 0, 5)]))))["reports"]
    [row] = next(table["rows"] for table in tables if table["report"] == "work")
    assert [cell[1] for cell in row if isinstance(cell, list)] == ["€" * 1333 + "…"]


def test_long_tables_are_cut_and_say_so(sonde, browser):
    count = 3000
    open_report(sonde, browser, document([kernel(f"{i} " + "<" * 300, 10 * i, 5) for i in range(count)]), "report=work")
    held = sections_of(convert(sonde, "run.json"))
    assert len(json.dumps([held["overview"], held["reports"]]).replace("<", r"\u003c")) < 1_300_000
    omitted = next(table["omitted"] for table in held["reports"] if table["report"] == "work")
    assert f"the last {omitted:,} rows" in browser.find(".omitted").text
    for button in browser.all("#view-reports .all"):
        button.click()
    assert 0 < len(column(browser, "name")) == count - omitted
