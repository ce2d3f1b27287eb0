"""Inputs with cycles, as Sonde's own trace JSON."""
import json

COUNTERS = {"all_active": "whole", "mac_active": "active", "vec_active": "active", "read_stall": "stall"}
CHAINS = {"1": ("Conv2D, Rescale", "net/conv, net/relu"), "2": ("Add", "net/add"), "3": ("Resize", "")}
# Stripe, cascade, chain, and the counters. Chains 1 and 2 take turns.
STRIPES = [(0, "7", "1", [100, 80, 10, 5]), (1, "7", "2", [40, 0, 30, 0]), (2, "7", "1", [200, 20, 140, 25]),
           (5, "8", "3", [60, 1, 2, 50])]
KERNEL = {"ph": "X", "name": "inference", "cat": "kernel", "pid": 0, "tid": 7, "ts": 0, "dur": 10}


def dispatch(number=0, pipeline=0, stripes=STRIPES, counters=COUNTERS, **members):
    return {"pipeline": pipeline, "id": number, "name": "net", "device": "NPU", "counters": counters, **members,
            "stripes": [{"stripe": stripe, "cascade": cascade, "chain": chain, "operators": CHAINS[chain][0],
                         "labels": CHAINS[chain][1], "cycles": values[0], "counters": values}
                        for stripe, cascade, chain, values in stripes]}


def activity():
    counters = {"unit_0": "active", "unit_1": "active"}
    return dispatch(stripes=[(0, "7", "2", [900, 0])], counters=counters, accumulated=True)


def trace(*dispatches, events=()):
    return json.dumps({"traceEvents": events, "sonde": {"version": 1, "dispatches": dispatches}})
