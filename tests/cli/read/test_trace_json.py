"""Reading trace-event JSON, and reading back what Sonde writes."""
import gzip
import json
import random
from itertools import permutations

import pytest


def x(name, ts, dur, pid=1, tid=1, **more):
    return {"ph": "X", "name": name, "pid": pid, "tid": tid, "ts": ts, "dur": dur, **more}


def at(ph, ts, name="", pid=1, tid=1, **more):
    return {"ph": ph, "name": name, "pid": pid, "tid": tid, "ts": ts, **more}


def meta(kind, pid, tid=0, **args):
    return {"ph": "M", "name": kind, "pid": pid, "tid": tid, "args": args}


def save(sonde, events, name="trace.json", **members):
    return sonde.write(name, json.dumps({"traceEvents": events, **members}))


def totals(sonde, path, *flags):
    return sonde.column("slices", "total_ns", path, *flags)


def classes(sonde, path):
    return {row["name"]: (row["side"], row["class"]) for row in sonde.rows("slices", path)}


def dump(sonde, *arguments):
    return json.loads(sonde.run("convert", "--format", "json", "-o", "-", *arguments).stdout)


def slices_of(trace):
    return [event for event in trace["traceEvents"] if event["ph"] in "Xi"]


def flows_of(trace):
    """Each flow as the names of its two slices."""
    ends = [{}, {}]
    for event in slices_of(trace):
        own = event["sonde"] if isinstance(event["sonde"], dict) else {}
        for names, key in zip(ends, ("starts", "ends")):
            names.update({flow: event["name"] for ids in own.get(key, {}).values() for flow in ids})
    return sorted((name, ends[1][flow]) for flow, name in ends[0].items())


A = '{"ph":"X","name":"a","pid":1,"tid":1,"ts":1,"dur":2}'
B = '{"ph":"X","name":"b","pid":1,"tid":1,"ts":5,"dur":3}'


@pytest.mark.parametrize("text, note, severity", [
    (f"[{A},{B}]", None, None),
    (f'{{"traceEvents":[{{}},{A},{B},{{}}],"other":[1]}}', None, None),
    (f"[{A},{B}", "array_unclosed", "info"),
    (f"[{A},{B},\n", "array_unclosed", "info"),
    (f"[,{A},,{B},]", "json_stray_comma", "info"),
    (f"[{A}\n{B}]", "json_stray_comma", "info"),
    (f'{{"traceEvents":[{A},{B}', "cut_short", "warning"),
    (f'[{A},{B},{{"ph":"X","na', "cut_short", "warning"),
    (f'{{"traceEvents":[{A},{B}],"baseTimeNano', "tail_damaged", "warning"),
    (f'{{"traceEvents":[{A},{B}]}},{A}', "trailing_data", "warning"),
    (f'{{"traceEvents":[{A},{B}],"systemTraceEvents":"sched"}}', "section_skipped", "warning"),
    (f'[{A},{{"ph":"X","ts":0,"dur":9,"name":"5" disk"}},{B}]', "event_damaged", "warning"),
    (f'[{A},{{"ph":"X","name":"cu{{"ph":"X","name":"t","ts":0,"dur":9}},{B}]', "event_damaged", "warning"),
    (f'[{A},{{"ph":"X","name":"q","ts":0,"dur":9,"args":{{"k":"5" disk"}}}},{B}]', "event_damaged", "warning"),
    (f'[{A},{B},{{"ph":"X","cat":"say "hi"","ts":0,"dur":9}}]', "event_damaged", "warning"),
    (f'[{A},{{"ph":"X","name":"q","ts":nan,"dur":9}},{B}]', "time_invalid", "warning"),
    (f'[{A},{{"ph":"X","name":"q","ts":1,"dur":1e30}},{B}]', "time_invalid", "warning"),
    (f'[{A},{{"ph":"O","name":"q","ts":1}},{B}]', "phase_skipped", "info"),
    (f'[{A},{{"ph":"E","pid":1,"tid":9,"ts":1}},{B}]', "end_without_begin", "warning"),
])
def test_containers_and_damage(sonde, text, note, severity):
    path = sonde.write("trace.json", text)
    assert totals(sonde, path) == {"a": 2000, "b": 3000}
    assert {code: row["severity"] for code, row in sonde.notes(path).items()} == ({note: severity} if note else {})


@pytest.mark.parametrize("raw, value, note", [
    (b"N/A", "N/A", "json_bare_word"),
    (b"-Infinity", "-Infinity", "json_bare_word"),
    (b"[1, inf]", [1, "inf"], "json_bare_word"),
    (b'"a\tb\x01"', "a\tb\x01", "json_control_byte"),
    (b'"a\xffb"', "a\ufffdb", "json_invalid_utf8"),
    (rb'"C:\users\tom"', r"C:\users\tom", "json_invalid_escape"),
    (rb'"\ud83d\ude00 \"q\""', '\U0001f600 "q"', None),
    (b"18446744073709551615", 2**64 - 1, None),
    (b"40033060041944727551", 40033060041944727551, None),
    (b"2.0", 2.0, None),
    (b'{"a": [true, null, {"b": "}"}]}', {"a": [True, None, {"b": "}"}]}, None),
])
def test_argument_values(sonde, raw, value, note):
    path = sonde.write("t.json", b'[{"ph":"X","cat":"c","name":"a","ts":1,"dur":2,"args":{"k":' + raw + b',"z":1}}]')
    (event,) = slices_of(dump(sonde, path))
    assert event["args"] == {"k": value, "z": 1} and isinstance(event["args"]["k"], type(value))
    assert list(sonde.notes(path)) == ([note] if note else [])


@pytest.mark.parametrize("layout", [{}, {"indent": 1}, {"separators": (",", ":")}])
def test_arguments_with_many_keys_in_any_order_are_kept(sonde, layout):
    chance = random.Random(1)
    keys = ["k" * size for size in range(1, 40)] + [f'é "{number}"' for number in range(100)]
    values = [0, -7, 10**17, 0.125, "", "text", True, [1, [2]], {"k": {}}]
    chosen = [chance.sample(chance.choice([keys[:6], keys]), chance.randint(1, 6)) for _ in range(4000)]
    arguments = [{key: chance.choice(values) for key in some} for some in chosen]
    events = [x("a", 10 * i, 1, cat="cpu_op", args=args) for i, args in enumerate(arguments)]
    path = sonde.write("t.json", json.dumps(events, **layout))
    assert [event["args"] for event in slices_of(dump(sonde, path))] == arguments


@pytest.mark.parametrize("name", ['say "hi" / there', '5" disk', 'a"', '"', 'f("a", "b")', '{"k": "é", "l": 1}'])
def test_unescaped_quotes_in_a_name_are_kept(sonde, name):
    path = sonde.write("t.json", f'[{A},{{"ph": "X", "name": "{name}",\n "ts": 20, "dur": 9}},{B}]')
    assert totals(sonde, path) == {"a": 2000, "b": 3000, name: 9000}
    assert list(sonde.notes(path)) == ["json_unescaped_quote"]


def test_events_of_many_layouts_are_read_alike(sonde):
    members = ['"ph":"X"', '"name":"a"', '"ts":1', '"dur":2', '"other":[1]']
    events = [("," + space).join(order) + space
              for space in ("", " ", "\n" + " " * 40) for order in permutations(members)]
    path = sonde.write("t.json", "[{" + "},{".join(events * 2) + ",},{" + events[0] + ",}]")
    assert totals(sonde, path) == {"a": 2000 * (2 * len(events) + 1)}
    assert sonde.notes(path)["json_stray_comma"]["count"] == 2


def test_a_damaged_event_is_located(sonde):
    text = f'[{A},{{"ph":"X","cat":"a"b","ts":0,"dur":9}},{B}]'
    assert f"at byte {len(A) + 2}" in sonde.notes(sonde.write("t.json", text))["event_damaged"]["message"]


@pytest.mark.parametrize("text, nanoseconds", [
    ("1.001", 1001), ('"13.459999999999999"', 13460), ("32.98065625", 32981), ("1e3", 1_000_000), ("0.0005", 1),
    ("12345678.9", 12_345_678_900), ('"+2"', 2000), ("1.5E-2", 15), ("7.05", 7050), ("0.5", 500), ("1.5e1", 15_000)])
def test_durations_are_exact(sonde, text, nanoseconds):
    assert totals(sonde, sonde.write("t.json", f'[{{"ph":"X","name":"a","ts":0,"dur":{text}}}]')) == {"a": nanoseconds}


def test_epoch_times_keep_their_nanoseconds(sonde):
    path = save(sonde, [x("a", "1736408883688177.930", 1), x("b", "1736408883688178.931", 1)])
    trace = dump(sonde, path)
    assert trace["baseTimeNanoseconds"] == 1736408883688177930
    assert [event["ts"] for event in slices_of(trace)] == [0, 1.001]


def test_ranks_share_a_clock_through_base_times_that_follow_the_events(sonde):
    save(sonde, [x("a", 10, 1)], "job/rank0.json", baseTimeNanoseconds=1_700_000_000_000_000_000)
    save(sonde, [x("b", 10, 1)], "job/rank1.json", baseTimeNanoseconds=1_700_000_000_000_005_000)
    sonde.write("job/notes.json", '{"not": "a trace"}')
    events = slices_of(dump(sonde, "job"))
    assert [(event["name"], event["ts"]) for event in events] == [("a", 0), ("b", 5)]
    assert events[0]["pid"] != events[1]["pid"]


def test_labels_are_text(sonde):
    path = save(sonde, [x("a", 0, 1, 7, 2**40), x("b", 2, 1, "7", str(2**40)), x("c", 0, 1, "Spans", "stream 7"),
                        x("d", 0, 1, -1, 0), {"ph": "X", "name": "e", "ts": 0, "dur": 1}])
    assert sorted(row["slices"] for row in sonde.rows("tracks", path)) == [1, 1, 1, 2]


def test_begins_pair_with_ends_in_order_of_time(sonde):
    path = save(sonde, [at("E", 10, args={"k": 2, "late": 1}), at("B", 2, "inner"), at("E", 5), at("B", 5, "next"),
                        at("B", 0, "outer", args={"k": 1, "early": 1}), at("E", 6)])
    assert totals(sonde, path) == {"outer": 10000, "inner": 3000, "next": 1000}
    assert slices_of(dump(sonde, path))[0]["args"] == {"early": 1, "k": 2, "late": 1}


def test_unfinished_slices_last_to_the_end(sonde):
    path = save(sonde, [at("B", 0, "outer"), at("X", 1, "no length"), at("E", 4), at("B", 6, "open"), x("z", 9, 1)])
    assert totals(sonde, path) == {"outer": 4000, "no length": 9000, "open": 4000, "z": 1000}
    assert sonde.notes(path)["slice_unfinished"]["count"] == 2


def test_async_slices_match_by_id_and_may_change_thread(sonde):
    path = save(sonde, [at("b", 0, "one", cat="c", id=1), at("b", 1, "two", cat="c", id=2),
                        at("e", 3, "one", tid=2, cat="c", id=1), at("e", 9, "two", cat="c", id=2),
                        at("S", 0, "old", cat="c", id=1), at("F", 7, "old", cat="c", id=1),
                        at("b", 0, "mine", cat="d", id2={"local": "1"}),
                        at(
                            "b", 1, "its", 2, cat="d", id2={"local": "1"}),
                        at("e", 2, "mine", cat="d", id2={"local": "1"}),
                        at("e", 6, "its", 2, cat="d", id2={"local": "1"})])
    assert totals(sonde, path) == {"one": 3000, "two": 8000, "old": 7000, "mine": 2000, "its": 5000}


def test_clang_pairs_nest_and_its_totals_stay_out_of_the_flame_graph(sonde):
    pairs = [at(ph, ts, "Source", cat="Source", id=0, args={"detail": name} if ph == "b" else {})
             for name, start, end in [("inner.h", 0, 2), ("outer.h", 0, 9)] for ph, ts in (("b", start), ("e", end))]
    path = save(sonde, pairs + [x("Total Source", 0, 9, tid=2, args={"count": 1, "avg ms": 0})])
    assert {e["args"]["detail"]: e["dur"] for e in slices_of(dump(sonde, path)) if "detail" in e["args"]} == {
        "inner.h": 2, "outer.h": 9}
    assert sum(sonde.folded(path).values()) == 9000


def test_flows_bind_as_the_format_says(sonde):
    def flow(ph, ts, tid, id, cat="c", **more):
        return at(ph, ts, "f", tid=tid, cat=cat, id=id, **more)
    big = "40033060041944727551"
    path = save(sonde, [
        x("outer", 0, 10), x("ending", 1, 1), x("starting", 2, 1), x("k1", 20, 2, tid=2), x("k2", 30, 2, tid=2),
        x("far", 40, 1, tid=3),
        flow("s", 2, 1, 1), flow("f", 20, 2, 1, bp="e"), flow("f", 31, 2, 1, bp="e"),  # one start, two ends
        flow("s", 5, 1, 1, "other"), flow("f", 21, 2, 1, "other"),  # the next slice to begin
        flow("s", 1, 1, big), flow("t", 20, 2, big), flow("t", 40, 3, big),
        flow("f", 20, 2, big[:-1] + "2", bp="e"),
        x("giver", 50, 1, bind_id="0x1", flow_out=True), x("taker", 52, 1, tid=2, bind_id="0x1", flow_in=True)])
    assert flows_of(dump(sonde, path)) == [("ending", "k1"), ("giver", "taker"), ("k1", "far"), ("outer", "k2"),
                                           ("starting", "k1"), ("starting", "k2")]
    assert sonde.notes(path)["flow_one_ended"]["count"] == 1


def test_counters_are_series(sonde):
    path = save(sonde, [at("C", 1, "mem", args={"used": 1, "free": 2.5}), at("C", 2, "hw", args={"": 3}),
                        at("C", 3, "bw", args={"value": 4, "acc_id": 7}), at("C", 4, "q", id="a", args={"value": 5})])
    assert {e["name"]: e["args"]["value"] for e in dump(sonde, path)["traceEvents"] if e["ph"] == "C"} == {
        "mem used": 1, "mem free": 2.5, "hw": 3, "bw 7": 4, "q a": 5}


def kineto(host=100):
    def on_host(name, cat, ts, dur, **args):
        return x(name, ts, dur, host, host, cat=cat, args=args)

    def on_gpu(name, cat, ts, dur, **args):
        return x(name, ts, dur, 1, 7, cat=cat, args=args)
    return [
        on_host("ProfilerStep#4", "user_annotation", 0, 100), on_host("train.py(12): step", "python_function", 1, 90),
        on_host("forward", "user_annotation", 2, 50), on_host("aten::mm", "cpu_op", 3, 20, **{"Input Dims": [[2, 3]]}),
        on_host("cudaLaunchKernel", "cuda_runtime", 4, 2, correlation=9),
        on_host("cudaMemcpyAsync", "cuda_runtime", 60, 2, correlation=10),
        on_host("cudaStreamSynchronize", "cuda_runtime", 70, 9, correlation=11),
        on_gpu("gemm", "kernel", 110, 10, correlation=9), on_gpu(
            "Memcpy HtoD", "gpu_memcpy", 120, 5, correlation=10, bytes=64),
        on_gpu("custom", "kernel", 130, 3, **{"Collective name": "allreduce"}
               ), on_gpu("Stream Sync", "cuda_sync", 134, 1),
        on_gpu("ProfilerStep#4", "gpu_user_annotation", 110, 25),
        at("s", 4, "ac2g", host, host, cat="ac2g", id=9), at("f", 110, "ac2g", 1, 7, cat="ac2g", id=9, bp="e"),
        at("i", 5, "[memory]", host, host, cat="cpu_instant_event",
           args={"Bytes": 512, "Device Type": 1, "Device Id": 1, "Addr": 255, "Total Allocated": 1024}),
        at("i", 9e9, "Record Window End", "", ""),
        meta("process_name", 1, name="python"), meta("process_labels", 1, labels="GPU 1")]


@pytest.mark.parametrize("host", [100, 1], ids=["apart", "host pid equals the device number"])
def test_kineto(sonde, host):
    path = save(sonde, kineto(host))
    found = classes(sonde, path)
    assert [found[name] for name in ("aten::mm", "cudaLaunchKernel", "cudaStreamSynchronize")] == [
        ("host", "operator"), ("host", "launch"), ("host", "sync")]
    assert [found[name][1] for name in ("gemm", "Memcpy HtoD", "custom", "Stream Sync")] == [
        "compute", "memory", "communication", "sync"]
    assert sonde.column("work", "total_ns", "--by", "op", path) == {"aten::mm": 10000, "allreduce": 3000, None: 5000}
    for key, name in [("scope", "forward"), ("shape", "aten::mm [[2,3]]")]:
        assert sonde.column("work", "total_ns", "--by", key, path) == {name: 10000, None: 8000}
    assert sonde.column("work", "total_ns", "--by", "source", path) == {"train.py:12": 15000, None: 3000}
    assert sonde.column("steps", "busy_ns", path, key="step") == {4: 15000}
    assert [row["device"] for row in sonde.rows("devices", path)] == ["GPU 1"]
    assert [(row["span_ns"], row["flows"]) for row in sonde.rows("info", path)] == [(135000, 2)]
    assert dump(sonde, path)["sonde"]["allocations"] == [
        {"time_ns": 5000, "pool": "cuda:1", "bytes": 512, "total": 1024, "site": "aten::mm", "address": "ff"}]


def test_torch_npu_is_one_device_without_its_derived_tracks(sonde):
    names = {1: "Python", 2: "CANN", 3: "Ascend Hardware", 4: "HCCL", 5: "Overlap Analysis"}
    path = save(sonde, [
        x("aclnnMm", "0", 5, cat="cpu_op"), x("Node@launch", "6", 1,
                                              2), x("MatMul", "10", 4, 3, args={"Task Type": "AI_CORE"}),
        x("EVENT_WAIT", "14", 9, 3, args={"Task Type": "EVENT_WAIT_SQE"}), x("hcom_allReduce", "12", 6, 4, 0),
        x("Reduce_Inline", "13", 1, 4, 1), x("Computing", "10", 4, 5),
        at("s", "0", "t", cat="async_npu", id=1), at("f", "10", "t", 3, cat="async_npu", id=1, bp="e"),
        at("s", "6", "h", 2, cat="HostToDevice", id=1), at("f", "10", "h", 3, cat="HostToDevice", id=1, bp="e"),
        meta("thread_name", 4, 0, name="Group 0 Communication"), meta("thread_name", 4, 1, name="Plane 0"),
        *[meta("process_name", pid, name=name) for pid, name in names.items()],
        *[meta("process_labels", pid, labels="NPU" if pid > 2 else "CPU") for pid in names]])
    (device,) = sonde.rows("devices", path)
    assert [device[key] for key in ("device", "busy_ns", "compute_ns", "overlap_ns")] == ["NPU", 8000, 4000, 2000]
    assert sonde.column("work", "total_ns", "--by", "op", path) == {"aclnnMm": 4000, None: 6000}


def test_rocprof_has_its_exact_times_in_arguments(sonde):
    def exact(name, pid, begin, end):
        return x(name, str(begin // 1000), "1", str(pid), args={"BeginNs": str(begin), "EndNs": str(end)})
    path = save(sonde, [
        {}, exact(
            "hipLaunchKernel", 2, 1100, 5100), exact(
            "mat_mult", 6, 9700, 9950), exact(
            "async-copy", 1, 7000, 7300),
        at("s", 3, "dep", 2, cat="DataFlow", id=0), at("t", 9, "dep", 6, cat="DataFlow", id=0),
        meta("process_name", 1, name="COPY"), meta("process_name", 2, name="CPU HIP API"),
        meta("process_name", 6, name="GPU0")])
    assert totals(sonde, path) == {"hipLaunchKernel": 4000, "mat_mult": 250, "async-copy": 300}
    assert classes(sonde, path) == {"hipLaunchKernel": ("host", "launch"), "mat_mult": ("device", "compute"),
                                    "async-copy": ("device", "memory")}
    assert flows_of(dump(sonde, path)) == [("hipLaunchKernel", "mat_mult")]


def test_jax_device_lines(sonde):
    path = save(sonde, [
        x("train", 0, 9, 701, args={"step_num": "3"}), x("cuLaunchKernel", 1, 1, 701, args={"correlation_id": "5"}),
        x("fusion_1", 20, 2, 1, 13, args={"correlation_id": "5", "hlo_op": "fusion.1"}),
        x("fusion.1", 20, 2, 1, 99, args={"hlo_op": "fusion.1"}),
        meta("process_name", 701, name="/host:CPU"), meta("process_name", 1, name="/device:GPU:0"),
        meta("thread_name", 1, 13, name="Stream #13(Compute)"), meta("thread_name", 1, 99, name="XLA Ops")])
    assert sonde.column("work", "total_ns", "--by", "op", path) == {"fusion.1": 2000}
    assert sonde.column("steps", "busy_ns", path, key="step") == {3: 2000}


def random_events(seed, count):
    """Crossing slices, with arguments that look like the place between two events."""
    rng = random.Random(seed)
    decoys = [[{"name": "a"}, {"name": "b", "ph": "X"}],
              '},{"ph":"X","name":"fake","ts":0,"dur":1},{"ph"', {"k": "\\"}, 1.5]
    events = [x(f"n{rng.randrange(300)}", rng.randrange(count), rng.randrange(50), rng.randrange(3), rng.randrange(4),
                cat=f"c{rng.randrange(3)}", args={"v": rng.choice(decoys)}) for _ in range(count)]
    events[count // 2]["args"] = {"huge": [{"name": str(i)} for i in range(60000)]}
    return events


@pytest.mark.parametrize("layout", [{"separators": (",", ":")}, {"indent": 3,
                         "sort_keys": True}], ids=["minified", "indented"])
def test_blocks_give_one_result_on_any_number_of_threads(sonde, layout):
    events = random_events(1, 30000)
    text = json.dumps({"traceEvents": events, "traceName": "t"}, **layout)
    path, packed = sonde.write("t.json", text), sonde.write("t.gz", gzip.compress(text.encode(), 1))
    expected = {}
    for event in events:
        expected[event["name"]] = expected.get(event["name"], 0) + event["dur"] * 1000
    assert totals(sonde, path) == totals(sonde, packed) == expected
    assert sonde.notes(path) == {}
    assert len({sonde.run("convert", "--format=json", "-o-", f"--threads={n}", path).stdout for n in (1, 2, 7)}) == 1


def test_every_prefix_is_read_in_part_or_refused(sonde):
    text = f'{{"displayTimeUnit":"ms","traceEvents":[{A},\n{B}],"x":1}}'
    for size in range(0, len(text), 3):
        result = sonde.run("report", "-r", "info", "--format", "json", "-", input=text[:size].encode(), status=None)
        whole = (A in text[:size]) + (B in text[:size])
        assert result.returncode == (0 if whole else 3) and result.stderr
        assert not whole or json.loads(result.stdout)["reports"]["info"][0]["slices"] == whole


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be"])
def test_encodings(sonde, encoding):
    assert totals(
        sonde,
        sonde.write(
            "t.txt",
            f"[{A},\r\n{B}]".replace(
                '"a"',
                '"é"').encode(encoding))) == {
        "é": 2000,
        "b": 3000}


def comparable(trace):
    """Flow ids are arbitrary, so flows are compared by their slices."""
    def without_ids(event):
        own = event.get("sonde")
        return {**event, "sonde": {k: v for k, v in own.items() if k not in ("starts", "ends")}
                } if isinstance(own, dict) else event
    events = [without_ids(event) for event in trace["traceEvents"] if event["ph"] not in "sf"]
    return {**trace, "traceEvents": events, "flows": flows_of(trace)}


@pytest.mark.parametrize("events", [kineto() + [at("C", 1, "c",
                         args={"v": 0.1})], random_events(2, 2000)],
                         ids=["kineto", "crossing"])
def test_written_json_reads_back_as_the_same_model(sonde, events):
    original = save(sonde, events, baseTimeNanoseconds=1_700_000_000_000_000_000)
    sonde.run("convert", original, "-o", "copy.json.gz")
    assert comparable(dump(sonde, "copy.json.gz")) == comparable(dump(sonde, original))
    for report in ("slices", "work", "tracks", "devices", "gaps", "steps"):
        copy, first = ([{**row, "input": None} for row in sonde.rows(report, path)]
                       for path in ("copy.json.gz", original))
        assert copy == first


def test_samples_survive_the_round_trip(sonde):
    frames = {"2": {"name": "leaf", "parent": "1", "category": "libc"}, "1": {"name": "main"}}
    original = save(sonde, [at("P", ts, "cycles", sf=sf) for ts, sf in enumerate([2, 2, 1])] +
                    [meta("thread_name", 1, 1, name="t")],
                    stackFrames=frames)
    sonde.run("convert", original, "-o", "copy.json")
    assert sonde.folded(original) == sonde.folded("copy.json") == {"t;main": 1, "t;main;leaf": 2}
    assert sonde.column("hot", "self_samples", "--by", "module", "copy.json") == {"libc": 2, None: 1}


def test_samples_with_no_table_of_frames(sonde):
    path = save(sonde, [at("P", 0, "cycles", sf=2), meta("thread_name", 1, 1, name="t")])
    assert sonde.folded(path) == {"t;[unknown]": 1}
    assert "stack_missing" in sonde.notes(path)


def test_a_copy_remembers_its_original_s_warnings(sonde):
    sonde.run("convert", sonde.write("cut.json", f'{{"traceEvents":[{A}'), "-o", "copy.json")
    assert "cut short" in sonde.notes("copy.json")["original_warning"]["message"]
