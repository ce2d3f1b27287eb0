"""A capture of PyPTO 3. A mixed task runs on cores 0 and 1, and then, behind a dummy task, one of two blocks."""
import json

FIRST, DUMMY, SECOND = ((1 << 32) + index for index in (1, 2, 3))
ORIGIN = 4 * 10**12


def records(level="l2_swimlane_level"):
    def ticks(rows, columns):
        return [[value + ORIGIN * (index in columns) for index, value in enumerate(row)] for row in rows]
    return {level: 4,
            "metadata": {"clock_freq_hz": 50_000_000, "num_cores": 4, "core_types": ["aic", "aiv", "aiv", "aiv"]},
            "aicore_tasks": ticks([[0, FIRST, 1, 1000, 1100, 5], [1, FIRST, 1, 1010, 1060, 5],
                                   [1, SECOND, 2, 1150, 1200, 5], [2, SECOND, 1, 1160, 1250, 5]], (3, 4)),
            "aicpu_tasks": ticks([[0, 1, 980, 1120], [1, 1, 985, 1080], [1, 2, 1130, 1220], [2, 1, 1130, 1260]],
                                 (2, 3)),
            "aicpu_scheduler_phases": [[], [{"kind": "dispatch", "start_cycles": ORIGIN + 1120,
                                             "end_cycles": ORIGIN + 1135, "tasks_processed": 2}]],
            "aicpu_orchestrator_phases": [[{"submit_idx": 0, "task_id": FIRST, "start_cycles": ORIGIN + 1000,
                                            "end_cycles": ORIGIN + 1002}]]}


def files():
    arguments = [{"dtype": "FLOAT32", "shape": [16, 128]}]
    graph = {"tasks": [{"task_id": str(task), "kernel_ids": kernels, "args": arguments} for task, kernels in (
                 (FIRST, [0, 1, -1]), (DUMMY, [-1, -1, -1]), (SECOND, [-1, -1, 2]))],
             "tensors": [],
             "edges": [{"pred": str(before), "succ": str(after), "source": "explicit"} for before, after in (
                 (0, FIRST), (FIRST, DUMMY), (DUMMY, SECOND), (DUMMY, SECOND))]}
    return {"l2_swimlane_records.json": json.dumps(records()), "deps.json": json.dumps(graph),
            "name_map_x.json": json.dumps({"callable_id_to_name": {"0": "matmul", "1": "bias", "2": "relu"}})}
