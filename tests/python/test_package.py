"""The Python package, as a notebook's user meets it."""
import gzip
import os
import signal
import threading
import warnings
from pathlib import Path

import duckdb
import nbclient
import nbformat
import pyarrow
import pytest
import sonde as package
from support.cli import ROOT
from support.machine import children_of
from support.simulated_job import Job, write_job
from support.sql_totals import AWKWARD_NAMES, write_profiles
from support.training_run import host, trace, two_steps

ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n"


@pytest.fixture
def profile(sonde):
    with package.open(sonde.write("t.json", two_steps())) as opened:
        yield opened


@pytest.mark.parametrize("name, options, flags", [
    ("work", {"by": "op"}, ["--by=op"]), ("slices", {"step": 2}, ["--step=2"]),
    ("slices", {"from_": "50us", "name": ["gemm", "a*"]}, ["--from=50us", "--name=gemm", "--name=a*"]),
    ("steps", {"step_name": "aten::mm"}, ["--step-name=aten::mm"]), ("gaps", {"top": 1}, ["--top=1"])])
def test_reports_are_the_commands(sonde, profile, name, options, flags):
    assert profile.report(name, **options).to_pylist() == sonde.rows(name, *flags, profile.paths[0]) != []


def test_the_inputs_are_read_once(sonde):
    packed = sonde.write("t.json.gz", gzip.compress(two_steps().encode()))
    with package.open(packed, step=1) as profile:
        packed.unlink()
        assert profile.report("work")["total_ns"].to_pylist() == [60_000, 30_000, 15_000]
        assert profile.query("SELECT count(*) AS n FROM work", step=2).to_pylist() == [{"n": 3}]
        assert profile.table("work").num_rows == 3 and "GPU" in str(profile)


def test_command_lines_reach_reports_and_no_export(sonde):
    busy = "i=0; while [ $i -lt 200000 ]; do i=$((i + 1)); done"
    sonde.run("record", "-o", "run", "--", "sh", "-c", busy, "alpha-word")
    with package.open(sonde.folder / "run") as profile:
        assert "alpha-word" in profile.report("hot", by="process")["command"][0].as_py()
        for name in "out.json", "out.pftrace", "out.sqlite":
            profile.convert(sonde.folder / name)
            assert b"alpha-word" not in (sonde.folder / name).read_bytes()
        profile.convert(sonde.folder / "out.html")
    sonde.run("convert", "-o", "plain.html", sonde.folder / "run")
    assert (sonde.folder / "out.html").read_bytes() == (sonde.folder / "plain.html").read_bytes()


def test_types_do_not_depend_on_the_rows(profile):
    wanted = pyarrow.schema({"name": "string", "duration_ns": "int64"})
    for condition in "1", "0":
        assert profile.query(f"SELECT name, duration_ns FROM slice WHERE {condition}").schema == wanted
    assert profile.report("hot").schema.field("self_weight").type == "int64"
    assert profile.query("SELECT 1 AS a, 1 AS b, NULL AS c UNION ALL SELECT 2.5, 'x', NULL").to_pydict() == {
        "a": [1.0, 2.5], "b": ["1", "x"], "c": [None, None]}


def test_many_batches_with_awkward_texts(sonde):
    names = [AWKWARD_NAMES[at % 5] if at % 3 else "" for at in range(70_000)]
    text = trace([host(name, at, at + 1) for at, name in enumerate(names)]).encode().replace(b"slash", b"sl\xffsh")
    with package.open(sonde.write("t.json", text)) as profile:
        table = profile.table("slice")
    table.validate(full=True)
    assert table["name"].to_pylist() == [name.replace("slash", "sl\ufffdsh") or None for name in names]
    assert table["start_ns"].to_pylist() == list(range(0, 70_000_000, 1000))


def test_summary_what_if_and_diff(sonde):
    write_job(sonde.folder / "before", Job(200, 30, 300, loading=20000, ranks=1))
    write_job(sonde.folder / "after", Job(200, 30, 300, ranks=1))
    with package.open(sonde.folder / "before") as before:
        assert before.summary().to_pylist()[0]["code"] == "input_bound"
        assert before.what_if()["options"][0].as_py() == "--no-data-loading"
        predicted, = before.what_if(faster={"enumerate*": 1000})["predicted_ns"].to_pylist()
        total = package.diff(before, sonde.folder / "after", "steps").to_pylist()[0]
    assert total["is_total"] and total["after"] == pytest.approx(predicted, rel=0.05)


def test_a_summary_folder_gives_reports_and_refuses_queries(sonde):
    sonde.run("summarize", "-o", "stored", sonde.write("t.json", two_steps()))
    with package.open(sonde.folder / "stored") as profile:
        assert profile.report("work")["name"][0].as_py() == "gemm"
        with pytest.raises(package.InputError, match="holds totals and no events"):
            profile.table("slice")


def test_errors_carry_their_fix(sonde, profile):
    with pytest.raises(package.UsageError, match="no column 'nam'") as caught:
        profile.query("SELECT nam FROM slice")
    assert caught.value.fix == "did you mean 'name'?"
    with pytest.raises(package.UsageError, match="did you mean '--step'"):
        profile.report("work", stepp=1)
    with pytest.raises(package.InputError, match="-missing: cannot open"):
        package.open("-missing")
    assert profile.report("info").num_rows == 1


def test_a_note_is_one_warning_at_the_users_line(sonde):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        with package.open(sonde.write("t.json", two_steps()[:-100])) as profile:
            profile.report("slices")
    assert [(each.message.code, each.filename) for each in caught] == [("cut_short", __file__)]


def while_it_runs(profile, action):
    def act():
        while not (workers := children_of(profile._session.process.pid)):
            pass
        action(workers[0])
    threading.Thread(target=act, daemon=True).start()


def test_a_command_that_is_killed_or_interrupted_leaves_the_profile_usable(profile):
    while_it_runs(profile, lambda worker: os.kill(worker, signal.SIGKILL))
    with pytest.raises(package.Error, match="SIGKILL"):
        profile.query(ENDLESS)
    while_it_runs(profile, lambda _: signal.pthread_kill(threading.main_thread().ident, signal.SIGINT))
    with pytest.raises(KeyboardInterrupt):
        profile.query(ENDLESS)
    assert profile.query("SELECT 7 AS n").to_pylist() == [{"n": 7}]


def test_the_end_of_the_child_is_an_exception(profile):
    profile._session.process.kill()
    with pytest.raises(package.Error, match="opened again"):
        profile.report("info")
    profile.close()
    with pytest.raises(package.Error, match="closed"):
        profile.report("info")


def test_nothing_outlives_a_profile(sonde, monkeypatch):
    sonde.write("in/t.json", two_steps())
    os.system(f"tar -C {sonde.folder} -cf {sonde.folder}/t.tar in")
    monkeypatch.setenv("TMPDIR", str(sonde.write("tmp/.keep", "").parent))
    profile = package.open(sonde.folder / "t.tar")
    assert profile.report("work").num_rows == profile.report("work").num_rows == 5
    process = Path(f"/proc/{profile._session.process.pid}")
    del profile
    assert not process.exists() and os.listdir(sonde.folder / "tmp") == [".keep"]


@pytest.mark.filterwarnings("ignore::sonde.Note")
def test_parquet_is_partitioned_by_input(sonde):
    out = sonde.folder / "out"
    with package.open(write_profiles(sonde)) as profile:
        profile.to_parquet(out, step=99)
        profile.to_parquet(out)
        for name in profile.tables:
            table = profile.table(name)
            found = duckdb.sql(f"SELECT {', '.join(f'{chr(34)}{column}{chr(34)}' for column in table.column_names)} "
                               f"FROM read_parquet('{out}/{name}/*/*.parquet')").fetchall()
            assert name == "note" or found == [tuple(row.values()) for row in table.to_pylist()], name
        assert not duckdb.sql(f"FROM '{out}/argument/*/*.parquet' a JOIN '{out}/slice/*/*.parquet' s "
                              "ON s.id = slice_id WHERE a.input_id != s.input_id").fetchall()
        assert sorted(os.listdir(out / "slice")) == ["input_id=0", "input_id=1"]
        sonde.write("out/mine.txt", "")
        with pytest.raises(package.InputError, match="no part of an older export"):
            profile.to_parquet(out)


def test_names_stay_text_in_a_notebook(sonde):
    with package.open(sonde.write("t.json", trace([host("<img src=x>\"", 0, 9)]))) as profile:
        assert "&lt;img" in profile._repr_mimebundle_()["text/html"]
        assert profile.view()._repr_html_().count("<") == 2


def test_the_example_notebook(sonde, network, monkeypatch):
    write_job(sonde.folder / "run", Job(200, 30, 300, loading=20000, ranks=1))
    monkeypatch.setenv("JUPYTER_RUNTIME_DIR", str(sonde.folder))
    notebook = nbformat.read(ROOT / "examples/training.ipynb", 4)
    nbclient.NotebookClient(notebook, timeout=120, resources={"metadata": {"path": str(sonde.folder)}}).execute()
    shown = [output.data.get("text/html", "") for cell in notebook.cells for output in cell.get("outputs", [])
             if "data" in output]
    assert "Waiting for data" in shown[0] and any("<iframe" in text for text in shown)
