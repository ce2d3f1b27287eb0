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


def ascend_tables():
    """An operator enqueues a kernel, which runs inside a wrapper. A collective of two parts, and a copy, follow."""
    names = ["aten::mm", "Enqueue", "Dequeue@mm", "launch", "MatMul", "AI_CORE", "hcom_allReduce__210_0_1", "SDMA",
             "MEMCPY_ASYNC", "ProfilerStep#3", "EVENT_WAIT", "group"]
    text = {name: (1 << 29) + index for index, name in enumerate(names)}

    def call(name, start, end, tid, connection, **more):
        return dict(startNs=str(WALL + start), endNs=str(WALL + end), globalTid=50 << 32 | tid, name=text[name],
                    connectionId=connection, **more)

    def task(number, kind, start, end, stream, connection):
        return dict(startNs=WALL + start, endNs=WALL + end, deviceId=2, streamId=stream, taskId=number, contextId=0,
                    connectionId=connection, globalTaskId=number, taskType=text[kind])

    return {
        "STRING_IDS": [dict(id=number, value=name) for name, number in text.items()],
        "PYTORCH_API": [call("ProfilerStep#3", 0, 2000, 50, None, type=50001),
                        call("aten::mm", 10, 60, 50, None, type=50001),
                        call("Enqueue", 20, 30, 50, 1, type=50002), call("Dequeue@mm", 70, 100, 51, 2, type=50002)],
        "CONNECTION_IDS": [dict(id=1, connectionId=9), dict(id=2, connectionId=9)],
        "CANN_API": [call("launch", 80, 90, 51, 7)],
        "TASK": [task(1, "AI_CORE", 195, 705, 4, 7), task(2, "AI_CORE", 200, 700, 4, 7),
                 task(3, "SDMA", 600, 700, 5, 8),
                 task(4, "SDMA", 800, 900, 5, 8), task(5, "EVENT_WAIT", 710, 950, 4, -1),
                 task(6, "MEMCPY_ASYNC", 1000, 1040, 4, -1)],
        "COMPUTE_TASK_INFO": [dict(globalTaskId=2, name=text["MatMul"])],
        "COMMUNICATION_OP": [dict(opName=text["hcom_allReduce__210_0_1"], startNs=WALL + 600, endNs=WALL + 900,
                                  connectionId=8, groupName=text["group"], count=16, dataType=4)],
        "ENUM_HCCL_DATA_TYPE": [dict(id=4, name="FP32")],
        "RANK_DEVICE_MAP": [dict(rankId=5, deviceId=2)],
        "OP_MEMORY": [dict(name=text["aten::mm"], size=512, deviceId=2, streamPtr=1, allocationTime=WALL + 15,
                           allocationTotalAllocated=2560, allocationTotalReserved=4096, releaseTime=WALL + 990,
                           releaseTotalAllocated=2048, releaseTotalReserved=4096)]}


def rocprof_json(launches=1):
    def record(kind, start, end, number, **more):
        return dict(kind=kind, operation=0, thread_id=50, correlation_id={"internal": number + 1},
                    start_timestamp=1000 * number + start, end_timestamp=1000 * number + end, stream_id={"handle": 0},
                    **more)

    numbers = range(launches)
    return json.dumps({"rocprofiler-sdk-tool": [{
        "metadata": {"pid": 50, "command": ["/bin/train"]},
        "agents": [{"id": {"handle": 8}, "type": 1},
                   {"id": {"handle": 9}, "type": 2, "gpu_index": 1, "name": "gfx942"}],
        "strings": {"buffer_records": [{"operations": ["hipLaunchKernel"]},
                                       {"operations": ["MEMORY_COPY_HOST_TO_DEVICE"]}]},
        "kernel_symbols": [{"kernel_id": 3, "kernel_name": "gemm.kd"}],
        "buffer_records": {
            "hip_api": [record(0, 10, 30, number) for number in numbers],
            "kernel_dispatch": [record(2, 40, 540, number, dispatch_info={
                "agent_id": {"handle": 9}, "queue_id": {"handle": 1}, "kernel_id": 3}) for number in numbers],
            "memory_copy": [record(1, 0, 80, launches, src_agent_id={"handle": 8}, dst_agent_id={"handle": 9},
                                   bytes=64)]}}]})
