"""A step or a window of a PyTorch trace is converted without reading the rest into memory, to the same result."""
import pytest

from support.training_run import host, kernel, launched, trace

STEP = 10_000  # microseconds
START = 10**6


def run_of(steps, lag, marks_steps=True, more=()):
    """Each kernel runs `lag` after its launch. The padding spreads the steps over many blocks of the file."""
    events = list(more)
    for step in range(steps):
        now = START + step * STEP
        events.append(host(f"ProfilerStep#{step}" if marks_steps else "batch", now, now + STEP, "user_annotation"))
        for layer in range(40):
            at, backward = now + 200 * layer + 10, layer >= 20
            name = "autograd::engine::evaluate_function: MmBackward0" if backward else "aten::mm"
            events += [host(f"nn.Module: Layer{layer}_0", at - 5, at + 150, "python_function")] * (not backward)
            events += [host(name, at, at + 100, padding="x" * 2000,
                            **{"Sequence number": 20 * step + layer % 20, "Fwd thread id": int(backward)}),
                       *launched(at + 10, kernel(f"gemm{layer % 3}", at + lag, at + lag + 150))]
    return trace(events)


def exported(sonde, *arguments, **options):
    """Without the lines that name the input."""
    output = sonde.run("convert", "--format", "json", "-o", "-", *arguments, **options)
    return [line for line in output.stdout.splitlines()[1:] if "sonde_inputs" not in line], output.stderr.count("\n")


@pytest.mark.parametrize("marks_steps", [True, False])
@pytest.mark.parametrize("lag", [30, 25 * STEP])
def test_a_cut_equals_that_of_the_whole(sonde, lag, marks_steps):
    text = run_of(100, lag, marks_steps)
    sonde.write("t.json", text)
    windows = [["--from", f"{start}ms", "--until", f"{start + 3}ms"] for start in (0, 505, 995)]
    for selection in *windows, *(["--step", step] for step in (0, 50, 99, 500)):
        assert exported(sonde, *selection, "t.json") == exported(sonde, *selection, "-", input=text.encode()), selection


def test_blocks_that_were_allocated_long_before_keep_their_sites(sonde):
    block = {"ph": "i", "name": "[memory]", "pid": 100, "tid": 1, "ts": START + 12, "args": {
        "Device Type": 1, "Device Id": 0, "Addr": 8, "Bytes": 512, "Total Allocated": 512}}
    sonde.run("convert", "--step", 50, "-o", "cut.json", sonde.write("t.json", run_of(60, 30, more=[block])))
    assert sonde.column("memory", "end_bytes", "--by", "site", "cut.json", key="site") == {"aten::mm": 512}
