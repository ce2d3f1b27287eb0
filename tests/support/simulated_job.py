"""A data-parallel training job, simulated event by event, so that it can be run again with a change.

It shares nothing with Sonde's replay: it goes forward from durations, where that goes back from a trace. Times are in
microseconds. Each rank has a main thread, an autograd thread, a stream that computes and one that communicates.
"""
import fnmatch
import json
import random
from dataclasses import dataclass, field

COMPUTE, NETWORK, MAIN, AUTOGRAD = 7, 20, 1, 2
QUEUE_ROOM = 300
ALL_REDUCE = "ncclDevKernel_AllReduce_Sum_f32_RING_LL"


@dataclass(frozen=True)
class Job:
    kernel: float  # the mean time of a layer's largest kernel
    host: float  # and of the host's work for each launch
    transfer: float
    loading: float = 300
    waits: str = "stated"  # or "calls", with no word of their streams, or "none"
    syncs: bool = True  # at the end of each step
    ranks: int = 2
    straggler: float = 1  # how many times slower the last rank's kernels are
    steps: int = 8
    layers: int = 12
    seed: int = 0
    faster: dict = field(default_factory=dict)  # factors by glob
    host_faster: float = 1


class Rank:
    def __init__(self, job, number):
        self.job, self.number, self.chance = job, number, random.Random(f"{job.seed} {number}")
        self.now, self.thread, self.events, self.calls = 100.0, MAIN, [], 0
        self.free, self.awaited = {COMPUTE: 0, NETWORK: 0}, {COMPUTE: 0, NETWORK: 0}
        self.ends, self.step_ends = [], []
        self.clock = self.chance.randrange(10**6)  # ranks' clocks differ

    def about(self, mean):
        return mean * self.chance.uniform(0.8, 1.2)

    def sped_up(self, name, time):
        for glob, factor in self.job.faster.items():
            time /= factor if fnmatch.fnmatchcase(name, glob) else 1
        return time

    def add(self, name, category, start, end, stream=None, **arguments):
        self.events.append({"ph": "X", "name": name, "cat": category, "pid": 0 if stream else 100,
                            "tid": stream or self.thread, "ts": round(start + self.clock, 3),
                            "dur": round(round(end + self.clock, 3) - round(start + self.clock, 3), 3),
                            "args": arguments | ({"stream": stream, "device": 0} if stream else {})})

    def think(self, mean):
        self.now += self.about(mean) / self.job.host_faster

    def call(self, name, until=0):
        start, self.calls = self.now, self.calls + 1
        self.think(4)
        self.now = max(self.now, until + self.about(4))
        if self.job.waits != "none" or "Event" not in name:
            self.add(name, "cuda_runtime", start, self.now, correlation=self.calls)
        return start

    def launch(self, stream):
        """Returns when its work can begin."""
        self.call("cudaLaunchKernel", self.ends[-QUEUE_ROOM] if len(self.ends) >= QUEUE_ROOM else 0)
        return max(self.now + self.about(5), self.free[stream] + self.about(1.5), self.awaited[stream] + self.about(3))

    def run(self, name, stream, start, end, **arguments):
        self.add(name, "kernel", start, end, stream, correlation=self.calls, **arguments)
        self.free[stream] = end
        self.ends += [end] * (stream == COMPUTE)

    def operator(self, op, kernel, mean):
        begun = self.now
        self.think(self.job.host * 0.8)
        start = self.launch(COMPUTE)
        slowness = self.job.straggler if self.number == self.job.ranks - 1 else 1
        self.run(kernel, COMPUTE, start, start + self.sped_up(kernel, self.about(mean) * slowness))
        self.think(self.job.host * 0.1)
        self.add(op, "cpu_op", begun, self.now)
        self.think(self.job.host * 0.1)

    def make_wait(self, stream, other):
        self.call("cudaEventRecord")
        start = self.call("cudaStreamWaitEvent")
        self.awaited[stream] = max(self.awaited[stream], self.free[other])
        if self.job.waits == "stated":
            self.add("Stream Wait Event", "cuda_sync", start, start, stream, correlation=self.calls,
                     wait_on_stream=other, wait_on_cuda_event_record_corr_id=self.calls - 1)

    def forward(self):
        self.step_start = self.now
        self.now += self.sped_up("enumerate(DataLoader)#", self.about(self.job.loading)) / self.job.host_faster
        self.add("enumerate(DataLoader)#", "user_annotation", self.step_start, self.now)
        for _ in range(self.job.layers):
            self.operator("aten::mm", "gemm", self.job.kernel)
            self.operator("aten::relu", "relu", self.job.kernel / 5)
        self.think(50)

    def backward_layer(self):
        self.thread, begun = AUTOGRAD, self.now
        self.think(5)
        for kernel in "gemm_input", "gemm_weight":
            self.operator("aten::mm", kernel, self.job.kernel)
        self.add("autograd::engine::evaluate_function: MmBackward0", "cpu_op", begun, self.now)

    def finish_step(self, step):
        self.make_wait(COMPUTE, NETWORK)
        self.thread = MAIN
        self.think(50)
        begun = self.now
        for _ in range(3):
            self.operator("aten::add_", "update", self.job.kernel / 2)
        self.add("Optimizer.step#SGD.step", "user_annotation", begun, self.now)
        self.step_ends.append(max(self.free.values()))
        if self.job.syncs:
            start = self.call("cudaStreamSynchronize", self.free[COMPUTE])
            if self.job.waits == "stated":
                self.add("Stream Sync", "cuda_sync", start, self.now, COMPUTE, correlation=self.calls)
        self.think(20)
        self.add(f"ProfilerStep#{step}", "user_annotation", self.step_start, self.now)


def all_reduce(ranks, job):
    starts = []
    for rank in ranks:
        rank.make_wait(NETWORK, COMPUTE)
        starts.append(rank.launch(NETWORK))
    end = max(starts) + ranks[0].sped_up(ALL_REDUCE, ranks[0].about(job.transfer))
    message = {"Collective name": "allreduce", "In msg nelems": 2**20, "Out msg nelems": 2**20, "dtype": "Float",
               "Group size": job.ranks}
    for rank, start in zip(ranks, starts):
        rank.run(ALL_REDUCE, NETWORK, start, end, **message)


def simulate(job):
    ranks = [Rank(job, number) for number in range(job.ranks)]
    for step in range(job.steps):
        for rank in ranks:
            rank.forward()
        for layer in range(job.layers):
            for rank in ranks:
                rank.backward_layer()
            if layer % 3 == 2:
                all_reduce(ranks, job)
        for rank in ranks:
            rank.finish_step(step)
    return ranks


def step_time(job):
    """In nanoseconds."""
    return 1000 * max((rank.step_ends[-1] - rank.step_ends[0]) / (job.steps - 1) for rank in simulate(job))


def write_job(folder, job):
    folder.mkdir(exist_ok=True)
    for rank in simulate(job):
        (folder / f"rank{rank.number}.json").write_text(json.dumps({
            "distributedInfo": {"rank": rank.number, "world_size": job.ranks}, "traceEvents": rank.events}))
    return folder
