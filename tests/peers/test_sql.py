"""`sonde query`, the SQLite export and DuckDB on the CSV export all give the built-in reports' totals."""
import contextlib
import glob
import json
import os
import sqlite3

import pytest

from support.peers import location, run_offline
from support.sql_totals import AWKWARD_NAMES, added_up, as_exported, query, reported, write_profiles

PATTERN = os.environ.get("SONDE_PROFILES")


def duckdb(*statements):
    """The rows of each statement that gives any."""
    text, tables = run_offline(location("DUCKDB"), "-json", "-c", ";".join(statements)), []
    while text := text.lstrip():
        rows, end = json.JSONDecoder().raw_decode(text)
        tables.append(rows)
        text = text[end:]
    return tables


def compare(sonde, path):
    sonde.run("convert", path, "-o", "out.db")
    sonde.run("convert", path, "-o", "out.csv")
    expected = list(reported(sonde, path))
    packed = [f"SELECT coalesce(to_json(list(t)), '[]') AS found FROM ({total.sql}) t" for total, _ in expected]
    from_csv = duckdb(f"IMPORT DATABASE '{sonde.folder}/out.csv'", *packed)
    with contextlib.closing(sqlite3.connect(sonde.folder / "out.db")) as database:
        for (total, rows), [duck] in zip(expected, from_csv, strict=True):
            assert added_up(total, database.execute(total.sql)) == added_up(total, rows), total
            assert added_up(total, map(dict.values, duck["found"])) == added_up(total, rows, as_exported), total
            if rows:
                assert added_up(total, query(sonde, total.sql, path)) == added_up(total, rows), total


def test_made_up_profiles(sonde):
    compare(sonde, write_profiles(sonde))


def test_live_recordings(sonde, recording):
    compare(sonde, recording)


def test_readers_need_no_options(sonde):
    profiles = write_profiles(sonde)
    sonde.run("convert", profiles, "-o", "out.csv")
    expected = [[name and as_exported(name), ns, parent] for name, ns, parent in
                query(sonde, "SELECT name, duration_ns, parent_id FROM slice ORDER BY id", profiles)]
    assert {as_exported(name) for name in AWKWARD_NAMES} <= {row[0] for row in expected}
    path = sonde.folder / "out.csv/slice.csv"
    [rows] = duckdb(f"SELECT name, duration_ns, parent_id FROM '{path}'")
    assert [list(row.values()) for row in rows] == expected
    script = "import pandas, sys; print(pandas.read_csv(sys.argv[1])[sys.argv[2:]].to_json(orient='values'))"
    output = run_offline(location("NOTEBOOK_PYTHON"), "-c", script, path, "name", "duration_ns", "parent_id")
    assert json.loads(output) == expected


if PATTERN:
    assert glob.glob(PATTERN), f"nothing matches {PATTERN}"

    @pytest.mark.parametrize("path", sorted(map(os.path.abspath, glob.glob(PATTERN))))
    def test_given_profiles(sonde, path):
        refusal = sonde.run("report", "-r", "info", path, status=None)
        if refusal.returncode == 3:
            assert sonde.run("query", "SELECT 1", path, status=3).stderr == refusal.stderr
        else:
            compare(sonde, path)
