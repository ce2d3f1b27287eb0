"""A live run of PyTorch on the CPU."""
import json
from pathlib import Path

import pytest
from support.peers import location, run_offline


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("torch")
    run_offline(location("TORCH_PYTHON"), Path(__file__).with_name("torch_workload.py"), folder)
    return folder


def test_flops_equal_those_of_its_own_counter(sonde, run):
    expected = json.loads((run / "flops").read_text())
    found = {}
    for row in sonde.rows("roofline", run / "trace.json"):
        if row["kind"] in ("matmul", "convolution", "attention"):
            found[row["op"]] = found.get(row["op"], 0) + row["flops"]
    assert found == expected and len(found) == 6


def test_modules_with_their_backward_passes_and_what_was_recomputed(sonde, run):
    rows = {row["path"]: row for row in sonde.rows("modules", run / "trace.json")}
    convolution, attention = rows["Net/Sequential/Conv2d"], rows["Net/Attention/Linear"]
    assert 0 < convolution["recomputed_ns"] < convolution["backward_ns"] and convolution["forward_ns"]
    assert attention["backward_ns"] and attention["recomputed_ns"] is None
    assert attention["flops"] >= 3 * 2 * 2 * 15 * 19 * 32 * 96


def test_memory_by_module(sonde, run):
    held = sonde.column("memory", "allocated_bytes", "--by", "module", run / "trace.json", key="site")
    assert held["Conv2d"] >= 2 * 8 * 10 * 12 * 4 and "aten::empty" not in held
