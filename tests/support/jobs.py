"""Made-up jobs of many ranks, in PyTorch's dialect of trace JSON. Times are microseconds."""
import random

from support.training_run import host, kernel, launched, trace

ALL_REDUCE = "ncclDevKernel_AllReduce_Sum_f32_RING_LL"
COMPUTE, TRANSFER = 800, 200


def job(ranks, steps=4, layers=3, delay=lambda rank, step: 0, jitter=0, group_of=lambda rank: "0"):
    """
    Yields each rank's events. In each layer every rank computes, and then joins an all-reduce that ends when the last
    of its group has arrived and the transfer is done. `delay` lengthens a rank's compute in each layer of a step.
    Every rank's clock is set differently.
    """
    chance = random.Random(1)
    groups = [group_of(rank) for rank in range(ranks)]
    arrivals = {(step, layer): [COMPUTE + delay(rank, step) + chance.randint(0, jitter) for rank in range(ranks)]
                for step in range(steps) for layer in range(layers)}
    for rank, group in enumerate(groups):
        events, now = [], 1_000_000 + 7919 * (rank * 5 % 11)
        for step in range(steps):
            begun = now
            for layer in range(layers):
                arrived = arrivals[step, layer]
                end = now + 10 + max(time for time, other in zip(arrived, groups) if other == group) + TRANSFER
                joined = now + 10 + arrived[rank]
                collective = kernel(ALL_REDUCE, joined, end, stream=20, **{"Process Group Name": group})
                events += [*launched(now + 1, kernel("gemm", now + 10, joined)), *launched(now + 6, collective)]
                now = end
            events.append(host(f"ProfilerStep#{step}", begun, now, "user_annotation"))
        yield events


def rank_file(events, **distributed):
    text = trace(events)
    if not distributed:
        return text
    members = ", ".join(f'"{key}": {value}' for key, value in distributed.items())
    return '{"distributedInfo": {' + members + "}, " + text[1:]


def write_job(folder, ranks, edit=lambda rank, events: events, **options):
    """One file for each rank. `edit` may change a rank's events; `options` are those of `job`."""
    folder.mkdir(parents=True, exist_ok=True)
    for rank, events in enumerate(job(ranks, **options)):
        (folder / f"worker{rank}.json").write_text(rank_file(edit(rank, events), rank=rank, world_size=ranks))
    return folder
