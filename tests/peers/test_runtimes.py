"""Python's trampolines, and the files that real samplers write."""
import json
import re
from collections import Counter
from pathlib import Path

from support.findings import findings_of
from support.machine import turn_to_record
from support.peers import location, run_offline

PYTHON = """import os, sys
def fib(n):
    return n if n < 2 else fib(n - 1) + fib(n - 2)
def main():
    fib(33)
main()
open("pid", "w").write(str(os.getpid()))
"""
JAVASCRIPT = "function fib(n) { return n < 2 ? n : fib(n - 1) + fib(n - 2) }\nfib(36)\n"


def record_python(sonde, *options):
    with turn_to_record():
        sonde.run("record", "-q", "-o", "run", *options, "--", location("JAX_PYTHON"), sonde.write("app.py", PYTHON))


def test_python_functions_by_trampolines(sonde):
    record_python(sonde, "--python")
    shares = sonde.column("hot", "total_share", "--top", "0", "run")
    assert shares.get("[incomplete stack]", 0) < 0.05 and shares["main (app.py)"] > 0.8
    assert sonde.rows("hot", "run")[0]["name"] == "fib (app.py)"
    assert not Path(f"/tmp/perf-{(sonde.folder / 'pid').read_text()}.map").exists()
    assert sonde.rows("hot", "--interpreter-frames", "run")[0]["name"].startswith("_PyEval_EvalFrame")


def test_a_profile_of_the_interpreter_ends_by_offering_them(sonde):
    record_python(sonde)
    last = findings_of(sonde, "run")[-1]
    assert last["code"] == "python_interpreter" and "--python" in last["text"] + (last["command"] or "")


def test_a_profile_that_node_wrote(sonde):
    run_offline("node", "--cpu-prof", f"--cpu-prof-dir={sonde.folder}", "--cpu-prof-name=run.cpuprofile",
                sonde.write("app.js", JAVASCRIPT))
    profile = json.loads((sonde.folder / "run.cpuprofile").read_text())
    names = {node["id"]: node["callFrame"]["functionName"] for node in profile["nodes"]}
    expected = Counter(map(names.get, profile["samples"]))["fib"]
    assert sonde.column("hot", "self_samples", "run.cpuprofile")["fib (app.js:1)"] == expected > 20


def test_a_profile_that_pprof_wrote(sonde, recording):
    sonde.run("convert", recording, "-o", "ours.pprof")
    run_offline(location("PPROF"), "-proto", "-symbolize=none", f"-output={sonde.folder}/theirs.pb.gz",
                sonde.folder / "ours.pprof")
    ours, theirs = ({(event, name): weight for event, name, weight in map(dict.values, sonde.query(
        "select event, function, sum(weight) from sample group by 1, 2", path))}
                    for path in (recording, "theirs.pb.gz"))
    assert ours == theirs and any(re.match("work::spin", name) for _, name in theirs)
