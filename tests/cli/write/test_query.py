"""sonde query, and the same tables as SQLite and CSV."""
import csv
import gzip
import os
import resource
import signal
import sqlite3

import pytest

from support.cli import ROOT
from support.programs import compile_program
from support.sql_totals import AWKWARD_NAMES, added_up, as_exported, query, reported, write_profiles
from support.timelines import document, event, training


@pytest.fixture
def trace(sonde):
    return sonde.write("t.json", document(training()))


@pytest.mark.parametrize("arguments", [
    ["profiles"], ["profiles/a.json", "--step", "2"], ["profiles/b.json", "--from", "10us", "--name", "slice 1*"],
    [ROOT / "tests/recordings/slower.data.gz", ROOT / "tests/recordings/unchanged-0.data.gz"]])
def test_totals_equal_the_reports(sonde, arguments):
    write_profiles(sonde)
    for total, rows in reported(sonde, *arguments):
        assert added_up(total, query(sonde, total.sql, *arguments)) == added_up(total, rows), total


def test_ids_are_unique_over_inputs_and_join(sonde, trace):
    other = sonde.write("u.json", document(training()))
    sql = """SELECT w.input_id, p.input_id, p.name, s.step, a.int_value FROM work w JOIN slice l ON l.id = w.launch_id
             JOIN slice p ON p.id = l.parent_id JOIN step s ON s.id = w.step_id
             JOIN argument a ON a.slice_id = w.slice_id
             WHERE w.name = 'gemm' AND a.name = 'correlation' AND w.step = 2 ORDER BY 1"""
    assert query(sonde, sql, trace, other) == [(0, 0, "aten::mm", 2, 3), (1, 1, "aten::mm", 2, 3)]


@pytest.mark.parametrize("sql, count", [
    ("work JOIN step USING (step)", 6), ("work NATURAL JOIN aggregate", 0), ("WORK", 6), ("json_each('[1, 2]')", 2),
    ("argument NATURAL JOIN (SELECT 'correlation' AS name)", 12), ("slice WHERE category = 'kernel'", 6),
    ("(SELECT rowid AS r FROM work) JOIN slice ON id = r WHERE side = 'device'", 6)])
def test_whatever_a_query_reads_is_loaded(sonde, trace, sql, count):
    assert query(sonde, f"SELECT count(*) FROM {sql}", trace) == [(count,)]


def test_counters_and_cycles(sonde):
    profiles = write_profiles(sonde)
    assert query(sonde, "SELECT time_ns, value FROM counter", profiles / "a.json") == [(100_000, 2)]
    sql = """SELECT sum(c.cycles) FROM stripe s JOIN stripe_counter c ON stripe_id = id
             WHERE name = 'mac_active' AND chain = '1'"""
    assert query(sonde, sql, profiles) == [(200,)]


def test_no_row_refers_to_a_hidden_slice(sonde, trace):
    sql = "SELECT count(*), count(launch_id), count(op) FROM work"
    assert query(sonde, sql, trace, "--side", "device") == [(6, 0, 6)]


def test_formats(sonde, trace):
    sql = "SELECT name, sum(duration_ns), 0 zero, 0.25 part, 2048 a_bytes FROM work GROUP BY 1 ORDER BY 2 DESC"
    lines = [line.split() for line in sonde.run("query", sql, trace).stdout.splitlines()]
    assert lines[1:3] == [["name", "sum(duration_ns)", "zero", "part", "a_bytes"],
                          ["gemm", "900", "µs", "0", "0.25", "2.00", "KiB"]]
    assert "| gemm | 900 µs | 0 |" in sonde.run("query", "--format", "markdown", sql, trace).stdout
    output = sonde.run("query", "--format", "csv", "SELECT max(1, 2), '=x' a, '' a, NULL b, x'ff' c", trace).stdout
    assert output == '"max(1, 2)",a,a_2,b,c\r\n2,\'=x,,,ff\r\n'


@pytest.mark.parametrize("sql, words", [
    ("SELECT name FROM slices", "did you mean 'slice'?"),
    ("SELECT s.duration FROM slice s", "did you mean 'duration_ns'?"),
    ("SELECT 1 FORM slice", "SELECT 1 FORM slice\nsonde:                 ^"), ("", "no statement"),
    ('SELECT "nmae" FROM slice', "'name'"), ('SELECT 1 FROM slice WHERE name = "aten::mm"', "single quotes"),
    ("mine.sql", "$(cat FILE)"), ("SELECT 1; SELECT 2", "more than one"), ("SELECT ?", "parameters"),
    *((sql, "can only read") for sql in ("ATTACH 'made.db' AS x", "VACUUM INTO 'made.db'", "DELETE FROM slice",
                                         "PRAGMA user_version = 2", "CREATE TABLE t (a)", "BEGIN"))])
def test_mistakes_are_found_before_reading(sonde, sql, words):
    assert words in sonde.run("query", sql, "missing.json", status=2).stderr
    assert not (sonde.folder / "made.db").exists()


@pytest.mark.parametrize("comment", ["-- n = all work", "--all work"])
def test_sql_may_begin_with_a_comment(sonde, trace, comment):
    assert query(sonde, f"{comment}\nSELECT count(*) FROM work", trace) == [(6,)]


def test_a_failure_while_running_prints_no_rows(sonde, trace):
    result = sonde.run("query", "SELECT json(name) FROM slice", trace, status=2)
    assert "malformed JSON" in result.stderr and not result.stdout


def test_both_exports_hold_what_queries_see(sonde):
    profiles = write_profiles(sonde)
    sonde.run("convert", profiles, "-o", "out.db")
    assert "apostrophe" in sonde.run("convert", profiles, "-o", "out/").stderr
    database = sqlite3.connect(sonde.folder / "out.db")
    assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    statistics = "SELECT * FROM sqlite_stat1 ORDER BY tbl, idx"
    written = database.execute(statistics).fetchall()
    assert database.executescript("ANALYZE").execute(statistics).fetchall() == written
    for (table,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT GLOB 'sqlite*'"):
        rows = database.execute(f"SELECT * FROM {table}").fetchall()
        assert sorted(query(sonde, f"SELECT * FROM {table}", profiles), key=str) == sorted(
            (tuple(int(x) if isinstance(x, float) else x for x in row) for row in rows), key=str)
        lines = (sonde.folder / f"out/{table}.csv").read_text().splitlines()
        assert sorted(csv.reader(lines[1:])) == sorted(
            [as_exported(x) if isinstance(x, str) else "" if x is None else str(x) for x in row] for row in rows)
    assert set(AWKWARD_NAMES) <= {name for (name,) in database.execute("SELECT name FROM slice")}


def test_exported_text_is_utf8(sonde):
    sonde.write("t.json", document([event("a#b", 0, 1)]).encode().replace(b"#", b"\xff"))
    sonde.run("convert", "t.json", "-o", "out.db")
    sonde.run("convert", "t.json", "-o", "out.csv")
    assert sqlite3.connect(sonde.folder / "out.db").execute("SELECT name FROM slice").fetchall() == [("a\ufffdb",)]
    assert "a\ufffdb" in (sonde.folder / "out.csv/slice.csv").read_text()


def test_a_database_can_be_gzipped_and_is_no_input(sonde, trace):
    for name in ("out.sqlite", "out.db.gz"):
        sonde.run("convert", trace, "-o", name)
        assert "that Sonde wrote" in sonde.run("report", name, status=3).stderr
    assert gzip.decompress((sonde.folder / "out.db.gz").read_bytes()) == (sonde.folder / "out.sqlite").read_bytes()


def test_a_database_is_written_where_sqlite_cannot_work(sonde, trace):
    no_locks = compile_program("no_locks.c", sonde.folder / "no_locks.so", "-shared", "-fPIC")
    sanitizer = os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0"
    environment = {**os.environ, "LD_PRELOAD": str(no_locks), "ASAN_OPTIONS": sanitizer}
    sonde.run("convert", trace, "-o", "out.db", env=environment)
    deep = sonde.write("/".join(3 * [200 * "x"]) + "/out.db", "")
    sonde.run("convert", trace, "-o", deep)
    assert deep.read_bytes() == (sonde.folder / "out.db").read_bytes()


def test_a_database_with_unfinished_changes_is_not_replaced(sonde, trace):
    sonde.run("convert", trace, "-o", "out.db")
    database = sqlite3.connect(sonde.folder / "out.db", isolation_level=None)
    database.executescript("PRAGMA journal_mode = WAL; CREATE TABLE mine (a)")
    assert "out.db-wal" in sonde.run("convert", trace, "-o", "out.db", status=3).stderr
    database.close()
    sonde.run("convert", trace, "-o", "out.db")


def test_only_an_older_export_is_replaced(sonde, trace):
    sonde.run("convert", trace, "-o", "out.csv")
    sonde.run("convert", trace, "-o", "out.csv", "--step", "1")
    assert len((sonde.folder / "out.csv/step.csv").read_text().splitlines()) == 2
    for name in ("out.csv/mine.txt", "other.csv/slice.csv", "file.csv"):
        mine = sonde.write(name, "mine")
        sonde.run("convert", trace, "-o", name.partition("/")[0], status=3)
        assert mine.read_text() == "mine"
    assert "is a folder" in sonde.run("convert", trace, "--format", "csv", "-o", "-", status=3).stderr
    assert not list(sonde.folder.glob(".sonde*"))


@pytest.mark.parametrize("name", ["out.db", "out.csv"])
def test_a_failed_export_leaves_the_older_one(sonde, trace, name):
    def small_disk():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500))

    def files():
        return {path: path.is_file() and path.read_bytes() for path in sonde.folder.rglob("*")}

    sonde.run("convert", trace, "-o", name, "--step", "1")
    before = files()
    assert name in sonde.run("convert", trace, "-o", name, status=3, preexec_fn=small_disk).stderr
    assert files() == before


@pytest.mark.parametrize("sql", [
    "select name, class, count(*), sum(duration_ns), min(id), group_concat(id) from slice group by 1, 2",
    "select category, name, rowid from slice order by category, name",
    "select distinct class from slice order by 1 desc",
    "select name, count(*) from slice group by name collate nocase", "select name from slice where id = 3",
    "select rowid, name, typeof(int_value), typeof(real_value), text_value from argument", "select name from work"])
def test_a_table_that_is_only_scanned_answers_as_a_stored_one(sonde, trace, sql):
    sonde.run("convert", trace, "-o", "run.db")
    stored = sqlite3.connect(sonde.folder / "run.db").execute(sql).fetchall()
    assert stored and [tuple(row.values()) for row in sonde.query(sql, trace)] == stored
