"""Small databases in the schemas of Nsight Systems and rocprofv3. A table is a list of rows, each a dict."""
import json
import sqlite3
from contextlib import closing

NO_ID = 0xFFFFFFFF
WALL = 1_700_000_000_000_000_000


def fill(connection, tables):
    for name, rows in tables.items():
        columns = list(dict.fromkeys(key for row in rows for key in row))
        connection.execute(f'CREATE TABLE "{name}" ({", ".join(map(json.dumps, columns))})')
        connection.executemany(f'INSERT INTO "{name}" VALUES ({",".join("?" * len(columns))})',
                               [[row.get(column) for column in columns] for row in rows])
    connection.commit()


def write(path, tables, script=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("PRAGMA synchronous = OFF")
        fill(connection, tables)
        connection.executescript(script)
    return path


def global_id(pid, tid=0):
    return 1 << 48 | pid << 24 | tid


def nsys_tables(pids=(50,), environment="HOME=/root"):
    """In one step, each process runs a kernel, makes a second stream wait for it, reduces and copies."""
    strings = {}

    def string(text):
        return strings.setdefault(text, len(strings))

    tables = {}

    def add(table, **row):
        tables.setdefault(table, []).append(row)

    for pid in pids:
        thread, gpu = global_id(pid, pid + 1), {"globalPid": global_id(pid), "deviceId": 0}
        add("PROCESSES", globalPid=global_id(pid), name="/usr/bin/python3")
        add("ThreadNames", globalTid=thread, nameId=string("trainer"))
        add("TARGET_INFO_CUDA_DEVICE", pid=pid, cudaId=0, gpuId=3)
        for start, end, text in [(0, 2000, "step 7"), (10, 500, "forward"),
                                 (90, 150, "aten::mm, seq = 1, op_id = 9, sizes = [[2, 3]], input_op_ids = [(0,0)]")]:
            add("NVTX_EVENTS", start=start, end=end, eventType=59, text=text, globalTid=thread)
        add("NVTX_EVENTS", start=600, eventType=34, textId=string("ready"), globalTid=thread)
        calls = [(100, 20, "cudaLaunchKernel_v7000"), (200, 5, "cudaEventRecord_v3020"),
                 (210, 5, "cudaStreamWaitEvent_v3020"),
                 (220, 20, "cuLaunchKernelEx"), (250, 20, "cudaMemcpyAsync_v3020"),
                 (700, 1000, "cudaStreamSynchronize_v3020")]
        for call, (start, length, name) in enumerate(calls, 1):
            add("CUPTI_ACTIVITY_KIND_RUNTIME", start=start, end=start + length, globalTid=thread, correlationId=call,
                nameId=string(name))
        for start, end, stream, call, name in [(130, 1000, 7, 1, "gemm"),
                                               (1010, 1500, 9, 4, "ncclDevKernel_AllReduce")]:
            add("CUPTI_ACTIVITY_KIND_KERNEL", start=start, end=end, streamId=stream, correlationId=call,
                demangledName=string(name), gridX=64, **gpu)
        add("CUPTI_ACTIVITY_KIND_MEMCPY", start=1510, end=1690, streamId=9, correlationId=5, bytes=4096, copyKind=2,
            srcKind=2, dstKind=1, **gpu)
        add("CUPTI_ACTIVITY_KIND_CUDA_EVENT", streamId=7, correlationId=2, eventId=1, **gpu)
        add("CUPTI_ACTIVITY_KIND_SYNCHRONIZATION", streamId=9, correlationId=3, eventId=1, **gpu)
        add("CUPTI_ACTIVITY_KIND_SYNCHRONIZATION", streamId=9, correlationId=6, eventId=NO_ID, **gpu)
        for start, address, size, operation in [(20, 16, 300, 0), (30, 32, 200, 0), (40, 16, 300, 1)]:
            add("CUDA_GPU_MEMORY_USAGE_EVENTS", start=start, address=address, bytes=size, memKind=2,
                memoryOperationType=operation, **gpu)
    add("TARGET_INFO_GPU", id=3, name="NVIDIA H100")
    add("TARGET_INFO_SESSION_START_TIME", utcEpochNs=WALL)
    add("TARGET_INFO_SYSTEM_ENV", name="DeviceEnvironment", value=environment)
    return {"StringIds": [{"id": number, "value": text} for text, number in strings.items()], **tables}


def rocpd_tables(suffix="_0000_aaaa", pid=50, environment=None):
    """One step with two kernels, a copy, a mark and two blocks of memory."""
    strings, events = {}, []

    def string(text):
        return strings.setdefault(text, len(strings) + 1)

    def event(category, call, message=None):
        events.append({"id": len(events) + 1, "category_id": string(category), "stack_id": call, "correlation_id": 0,
                       "extdata": json.dumps({"message": message} if message else {})})
        return len(events)

    def timed(start, end, **row):
        return {"start": start, "end": end, "pid": 1, "tid": 2, **row}

    def region(start, end, name, call, message=None):
        category = "MARKER_CORE_RANGE_API" if message else "HIP_RUNTIME_API_EXT"
        return timed(start, end, name_id=string(name), event_id=event(category, call, message))

    tables = {
        "info_node": [{"id": 1, "hostname": "node"}],
        "info_process": [{"id": 1, "pid": pid, "command": "./train --fast",
                          "environment": json.dumps(environment or {})}],
        "info_thread": [{"id": 2, "tid": pid + 1}],
        "info_agent": [{"id": 0, "type": "CPU", "type_index": 0},
                       {"id": 4, "type": "GPU", "type_index": 1, "product_name": "MI300X"}],
        "info_kernel_symbol": [{"id": 1, "display_name": "gemm"}, {"id": 2, "kernel_name": "ncclDevKernel_Generic"}],
        "region": [region(100, 120, "hipLaunchKernel", 3), region(200, 220, "hipExtLaunchKernel", 4),
                   region(250, 270, "hipMemcpyAsync", 5), region(700, 1700, "hipDeviceSynchronize", 6),
                   region(0, 2000, "roctxThreadRangeA", 1, "step 7"),
                   region(10, 150, "roctxThreadRangeA", 2, 'for"ward')],
        "arg": [{"event_id": 1, "name": "sharedMemBytes", "value": "48"}],
        "kernel_dispatch": [timed(start, end, agent_id=4, kernel_id=kernel, stream_id=kernel, queue_id=1,
                                  grid_size_x=64,
                                  event_id=event("KERNEL_DISPATCH", kernel + 2))
                            for start, end, kernel in [(130, 1000, 1), (1010, 1500, 2)]],
        "memory_copy": [timed(1510, 1690, name_id=string("MEMORY_COPY_HOST_TO_DEVICE"), src_agent_id=0, dst_agent_id=4,
                              size=4096,
                              stream_id=2, event_id=event("MEMORY_COPY", 5))],
        "track": [{"id": 1, "pid": 1, "tid": 2}],
        "sample": [{"track_id": 1, "timestamp": 600, "event_id": event("MARKER_CORE_RANGE_API", 7, "ready")}],
        "memory_allocate": [timed(40, 41, type="FREE", level="REAL", address=16, size=0),
                            timed(20, 21, type="ALLOC", level="REAL", agent_id=4, address=16, size=300),
                            timed(30, 31, type="ALLOC", level="REAL", agent_id=4, address=32, size=200)],
        "event": events,
    }
    tables["string"] = [{"id": number, "string": text} for text, number in strings.items()]
    return {f"rocpd_{name}{suffix}": rows for name, rows in tables.items()}
