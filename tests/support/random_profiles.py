"""Valid profiles of every format, made from a seed. Times have few values to choose from, so they often coincide."""
import json
import random

from support import gpu_databases, memstat, nx_capture, perf_data, timelines, xspace

NAMES = ["gemm", "aten::mm", "ncclAllReduce", "void f<int>(float*)", 'say "hi", \\', "层 é 🙂", "a;b c", "x" * 300]


class Maker:
    """Each format's method writes about `size` events into the folder, and returns the input's path."""

    def __init__(self, folder, seed, size=40, names=NAMES):
        self.folder, self.chance, self.size, self.names = folder, random.Random(seed), size, names
        self.pick = self.chance.choice
        folder.mkdir(parents=True, exist_ok=True)

    def save(self, name, contents):
        path = self.folder / name
        path.write_bytes(contents.encode() if isinstance(contents, str) else contents)
        return path

    def save_json(self, name, value):
        return self.save(name, json.dumps(value, ensure_ascii=self.pick([False, True]), indent=self.pick([None, 1])))

    def name(self):
        return self.pick(self.names)

    def interval(self):
        return self.chance.randrange(2 * self.size), self.pick([0, 1, 1, 2, 3, 5, 20, 60])

    def value(self):
        return self.pick([0, -7, 2**53 + 1, 2**64 - 1, 0.1, 1e300, "", self.name()])

    def pytorch(self):
        length = self.size // 2
        events = [timelines.event(f"ProfilerStep#{step}", step * length, length, "user_annotation")
                  for step in range(self.chance.randrange(5))]
        for number in range(1, self.size // 3):
            start, duration = self.interval()
            work = timelines.kernel(self.name(), start + self.pick([-1, 0, 0.001, 6, 30]), duration,
                                    self.pick([7, 8]), correlation=number)
            work["cat"] = self.pick(["kernel", "kernel", "gpu_memcpy", "gpu_user_annotation"])
            events += [work, timelines.launch(start, number),
                       timelines.event(self.name(), *self.interval(), self.pick(["cpu_op", "user_annotation"]),
                                       tid=self.pick([1, 2]), **{self.name(): self.value()})]
        self.chance.shuffle(events)
        return self.save("pytorch.json", timelines.document(events, baseTimeNanoseconds=self.pick([0, 17 * 10**17])))

    def chrome(self):
        events = [{"ph": "M", "name": f"{kind}_name", "pid": 1, "tid": 1, "args": {"name": self.name()}}
                  for kind in ("process", "thread")]
        for number in range(self.size):
            start, duration = self.interval()
            event = {"name": self.name(), "cat": self.name(), "pid": self.pick([1, 2]), "tid": self.pick([1, 2]),
                     "ts": start}
            whole = {**event, "ph": "X", "dur": duration, "args": {self.name(): self.value()}}
            other = {**whole, "tid": 3, "ts": start + self.pick([0, 4])}
            begin, end = self.pick(["BE", "be"])
            events += self.pick([
                [whole], [whole, other, *timelines.flow(number, whole, other)], [{**event, "ph": "i"}],
                [{**event, "ph": begin, "id": number}, {**event, "ph": end, "id": number, "ts": start + duration}],
                [{**event, "ph": "C", "args": {"value": duration / 3}}],
                [{**event, "ph": "P", "sf": self.chance.randrange(4)}]])
        frames = {number: {"name": self.name(), "category": self.name(), **({"parent": number // 2} if number else {})}
                  for number in range(4)}
        return self.save_json("chrome.json", {"stackFrames": frames, "traceEvents": events})

    def xspace(self):
        host, device = xspace.Plane("/host:CPU"), xspace.Plane("/device:TPU:0")
        for plane, line in (host, self.name()), (host, "main"), (device, "XLA Ops"), (device, "XLA Modules"):
            events = [plane.event_ps(self.name(), start * 10**6 + self.pick([0, 1, 999]), duration * 10**6,
                                     flops=duration, hlo_category=self.name(), note=self.value())
                      for start, duration in (self.interval() for _ in range(self.size // 4))]
            plane.line(line, *events, timestamp=self.pick([0, 5]))
        return self.save("run.xplane.pb", xspace.space(host, device, xspace.environment(17 * 10**17)))

    def perf(self, form="file"):
        data = perf_data.Recording()
        for number in range(self.size):
            pid, time = self.pick([7, 8]), 1000 * self.interval()[0] + 1
            if number % 8 == 0:
                data.comm(pid, self.name()[:15], time=time)
                data.mmap(pid, 0x1000, 0x800, f"/absent/{self.name()}", time=time * self.pick([0, 1]))
            chain = [0x1000 + 0x200 * self.chance.randrange(6) for _ in range(self.chance.randrange(1, 5))]
            data.sample(chain[0], pid, pid + self.pick([0, 10]), time, self.pick([1, 999, 2**40]),
                        chain=[perf_data.IN_USER, *chain])
        return self.save("perf.data", getattr(data, form)())

    def perf_pipe(self):
        return self.perf("pipe")

    def memstat(self):
        report = memstat.Report()
        for _ in range(self.size):
            time, tag = report.time + self.pick([0, 0.001, 1]), self.name().replace('"', "").replace("\\", "") + " 1"
            if report.live and self.pick([False, True]):
                report.free(self.pick(list(report.live)), tag, time)
            else:
                report.malloc(self.pick([8, 8, 4096, 2**33]), tag, self.pick(memstat.MODES), time)
        return self.save("memstat.json", report.text(rocm54=self.pick([False, True])))

    def pypto(self):
        cores = [{"blockIdx": block, "coreType": kind, "tasks": []} for block, kind in enumerate(["AIC", "AIV", "AIV"])]
        for number in range(self.size):
            start, duration = self.interval()
            self.pick(cores)["tasks"].append({"taskId": number, "seqNo": 0, "leafIndex": number % 3,
                                              "execStart": 50 * (start + 1), "execEnd": 50 * (start + 1 + duration)})
        return self.save_json("tilefwk_L1_prof_data.json", cores)

    def pypto_machine(self):
        def stamps(*names):
            return [{"name": name.format(turn), "end": 10000 * turn + 1000 * place + self.chance.randrange(1, 999)}
                    for turn in range(3) for place, name in enumerate(names)]
        core = ["BEGIN_{}", "DEV_TASK_WAIT_RCV_FIRST_LEAF_TASK_{}(0)", "DEV_TASK_ALL_LEAF_TASK_EXEC_{}(0)",
                "WAIT_EXIT_NOTIFY_{}"]
        lanes = [("AICPU-CTRL", ["BEGIN_{}", "INIT_{}", "EXIT_{}"]), ("SCHED1-AIC", core), ("SCHED1-AIV", core)]
        return self.save_json("machine_runtime_operator_trace_0.json", [
            {"blockIdx": block, "coreType": kind, "freq": 50, "tasks": stamps(*names)}
            for block, (kind, names) in enumerate(lanes)])

    def database(self, tables):
        for row in (row for rows in tables.values() for row in rows if row.get("start") and row.get("end")):
            start, duration = self.interval()
            row.update(start=1000 * (start + 1), end=1000 * (start + 1 + duration))
        return gpu_databases.write(self.folder / "run.db", tables)

    def nsys(self):
        return self.database(gpu_databases.nsys_tables())

    def rocpd(self):
        return self.database(gpu_databases.rocpd_tables())

    def stripes(self):
        return [[nx_capture.task(nx_active=self.chance.randrange(50, 99), ce_active=self.chance.randrange(50))
                 for _ in range(self.pick([1, 3]))] for _ in range(3)]

    def nx(self):
        chains = [(40, [0, 1], [(self.name(), self.name())]), (41, [2], [("AvgPool2D", self.name())])]
        pipeline = nx_capture.Pipeline([self.stripes(), self.stripes()], self.name(),
                                       nx_capture.frame(nx_capture.DATABASE_MAGIC, nx_capture.database(chains)))
        return nx_capture.write_capture(self.folder / "nx", pipelines=[pipeline])

    def nx_runner(self):
        commands = [{"Command type": "DataGraphDispatch", "Command name": self.name(), "Iteration": 1 + number % 3,
                     "Cycle count before command": 400 * start, "Cycle count after command": 400 * (start + duration),
                     "Timestamp Period": 2.5} for number in range(self.size) for start, duration in [self.interval()]]
        return self.save_json("profiling.json", {"Timestamps": commands})


TIMELINES = ["pytorch", "chrome", "xspace", "pypto", "nsys", "rocpd", "nx_runner"]
FORMATS = [*TIMELINES, "perf", "perf_pipe", "pypto_machine", "memstat", "nx"]
