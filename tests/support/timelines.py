"""Small made-up traces, in PyTorch's dialect of trace JSON. Times are microseconds."""
import json
import random

HOST, DEVICE = 100, 0
START = 1_000_000


def event(name, start, duration, category="cpu_op", pid=HOST, tid=1, **arguments):
    return {"ph": "X", "cat": category, "name": name, "pid": pid, "tid": tid, "ts": START + start, "dur": duration,
            "args": arguments}


def kernel(name, start, duration, stream=7, **arguments):
    return event(name, start, duration, "kernel", DEVICE, stream, device=DEVICE, stream=stream, **arguments)


def launch(start, correlation):
    return event("cudaLaunchKernel", start, 5, "cuda_runtime", correlation=correlation)


def flow(number, source, target):
    return [{"ph": phase, "cat": "link", "name": "link", "id": number, "bp": "e",
             **{key: end[key] for key in ("pid", "tid", "ts")}} for phase, end in (("s", source), ("f", target))]


def document(events, **top):
    names = [{"ph": "M", "name": "process_name", "pid": HOST, "args": {"name": "python"}},
             {"ph": "M", "name": "thread_name", "pid": HOST, "tid": 1, "args": {"name": "main"}}]
    return json.dumps({"schemaVersion": 1, **top, "traceEvents": names + events})


def training():
    """Three steps of 1000 µs. In each, aten::mm launches 300 µs of gemm, and aten::relu 50 µs of clamp."""
    events = []
    for step in range(3):
        at = 1000 * step
        events += [event(f"ProfilerStep#{step + 1}", at, 1000, "user_annotation"),
                   event("forward", at + 10, 500, "user_annotation"),
                   event("aten::mm", at + 20, 100), launch(at + 30, 2 * step + 1),
                   event("aten::relu", at + 200, 40), launch(at + 210, 2 * step + 2),
                   kernel("gemm", at + 50, 300, correlation=2 * step + 1),
                   kernel("clamp", at + 980, 50, correlation=2 * step + 2)]
    return events


def tangle(seed, count):
    """Slices that nest, cross, touch and coincide, since they have few moments to choose from."""
    chance = random.Random(seed)
    return [chance.choice([event, kernel])(f"slice {chance.randrange(count // 4)}", chance.randrange(count // 10),
                                           chance.choice([0, 0, 1, 2, 3, 5, 20, 60]), index=index)
            for index in range(count)]


def busy(seed, count):
    """One thread of properly nested slices, in three levels. Each names its parent."""
    chance = random.Random(seed)
    events, at = [event("all", 0, 0, parent="")], 1
    while len(events) < count:
        length, name = chance.choice([3, 4, 9, 9, 9, 200]), f"slice {chance.randrange(40)}"
        events += [event(name, at, length, parent="all"),
                   event(f"slice {chance.randrange(40)}", at + 1, chance.randrange(length - 1), parent=name)]
        at += length + chance.choice([0, 1, 1, 2, 300])
    events[0]["dur"] = at + 1
    return events
