"""pyarrow, pandas, polars and DuckDB read every table of the Arrow export, with the totals that the reports give."""
import json
import os
from pathlib import Path

import duckdb
import pandas
import polars
import pyarrow
import pytest
import sonde as package
from support.sql_totals import added_up, reported, write_profiles

pytestmark = pytest.mark.filterwarnings("ignore::sonde.Note")


def corpus_inputs():
    """Each input that a case takes a report of."""
    corpus = os.environ.get("SONDE_CORPUS")
    return sorted({(path.parent / check["input"]).resolve() for path in Path(corpus).glob("*/*/expected.json")
                   for check in json.loads(path.read_text())["checks"] if "report" in check} if corpus else [])


def check_readers_agree(path, table):
    """Each library reads the file itself."""
    table.validate(full=True)
    for frame in pandas.read_feather(path, dtype_backend="pyarrow"), polars.read_ipc(path):
        assert pyarrow.table(frame).cast(table.schema).equals(table), path


def compare(sonde, path):
    sonde.run("convert", path, "-o", "out.arrow")
    database = duckdb.connect(config={"threads": 1})
    with package.open(path) as profile:
        for name in profile.tables:
            table = pyarrow.ipc.open_file(sonde.folder / f"out.arrow/{name}.arrow").read_all()
            check_readers_agree(sonde.folder / f"out.arrow/{name}.arrow", table)
            assert profile.table(name).equals(table), name
            database.register(name, table)
        for total, rows in reported(sonde, path):
            assert added_up(total, database.sql(total.sql).fetchall()) == added_up(total, rows), total
            report = profile.report(total.report, by=total.by or None).select(f"{total.keys} {total.figures}".split())
            assert [list(row.values()) for row in report.to_pylist()] == rows, total


def test_made_up_profiles(sonde):
    compare(sonde, write_profiles(sonde))
    sonde.run("convert", "profiles/a.json", "-o", "out.arrow")
    sonde.write("out.arrow/slice.arrow", "mine")
    assert "no part of an older export" in sonde.run("convert", "profiles", "-o", "out.arrow", status=3).stderr


if corpus_inputs():
    @pytest.mark.parametrize("path", corpus_inputs(), ids=lambda path: "/".join(path.parts[-3:]))
    def test_the_corpus(sonde, path):
        compare(sonde, path)
