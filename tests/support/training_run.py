"""Small traces in PyTorch's JSON, for the tests of reports. Times are in microseconds."""
import json

US = 1000


def host(name, start, end, category="cpu_op", thread=1, **arguments):
    return {"ph": "X", "cat": category, "name": name, "pid": 100, "tid": thread, "ts": start, "dur": end - start,
            "args": arguments}


def kernel(name, start, end, stream=7, device=0, category="kernel", **arguments):
    return {"ph": "X", "cat": category, "name": name, "pid": device, "tid": stream, "ts": start, "dur": end - start,
            "args": {"device": device, "stream": stream, **arguments}}


def launched(at, work, thread=1):
    """The work, and a call of 4 µs that launches it."""
    work["args"]["correlation"] = correlation = 1000 * at + thread
    return [host("cudaLaunchKernel", at, at + 4, "cuda_runtime", thread, correlation=correlation), work]


def trace(events):
    names = [{"ph": "M", "name": "thread_name", "pid": pid, "tid": tid,
              "args": {"name": f"thread {tid}" if pid == 100 else f"stream {tid}"}}
             for pid, tid in sorted({(event["pid"], event["tid"]) for event in events})]
    return json.dumps({"schemaVersion": 1, "traceEvents": names + events})


def two_steps():
    """
    thread 1   step 1 at 0-100, step 2 at 100-300
    stream 7   gemm 20-50, reduce 55-70 and add 90-150 from step 1; gemm 200-240 from step 2
    stream 8   a collective 130-180 and a copy 185-195, both from step 2
    """
    return trace([
        host("ProfilerStep#1", 0, 100, "user_annotation"),
        host("forward", 5, 95, "user_annotation"),
        host("aten::mm", 10, 40), *launched(12, kernel("gemm", 20, 50)), *launched(20, kernel("reduce", 55, 70)),
        host("aten::add", 60, 90), *launched(80, kernel("add", 90, 150)),
        host("ProfilerStep#2", 100, 300, "user_annotation"),
        host("c10d::allreduce_", 110, 130), *launched(112, kernel("ncclAllReduce", 130, 180, stream=8)),
        host("aten::copy_", 140, 160), *launched(142, kernel("Memcpy DtoH", 185, 195, 8, category="gpu_memcpy")),
        host("aten::mm", 170, 190), *launched(172, kernel("gemm", 200, 240)),
    ])


def pick(rows, *columns):
    """The columns of each row, with times in microseconds."""
    return [tuple(row[column] / US if column.endswith("_ns") else row[column] for column in columns) for row in rows]
