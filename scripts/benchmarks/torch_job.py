"""A small training job on the CPU, with faults that can be switched on. It writes FOLDER/rankN.json.

usage: torch_job.py FOLDER [slow-loader] [slow-operator] [late-rank] [distributed]
"""
import os
import sys
import time
from collections.abc import Iterator

import torch  # type: ignore[import]
from torch import nn
from torch.profiler import profile, record_function, schedule  # type: ignore[import]

FAULTS = sys.argv[2:]
RANK, STEPS, BATCH, WIDTH = int(os.environ.get("RANK", 0)), 30, 256, 512


class Batches(torch.utils.data.IterableDataset):  # type: ignore[misc]
    def __iter__(self) -> Iterator[torch.Tensor]:
        batch = torch.randn(BATCH, WIDTH)
        while True:
            if "slow-loader" in FAULTS:
                time.sleep(0.03)
            yield batch


class Net(nn.Module):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential(*(part for _ in range(8) for part in (nn.Linear(WIDTH, WIDTH), nn.GELU())))

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        if "slow-operator" in FAULTS:
            torch.sort(x.repeat(3, 1).detach(), dim=0)
        return self.layers(x)


def main() -> None:
    torch.set_num_threads(1)
    model = Net()
    if "distributed" in FAULTS:
        torch.distributed.init_process_group("gloo", f"file://{sys.argv[1]}/meeting", rank=RANK, world_size=2)
        model = nn.parallel.DistributedDataParallel(model, bucket_cap_mb=2)
    optimizer = torch.optim.SGD(model.parameters(), lr=1e-3)
    batches = iter(torch.utils.data.DataLoader(Batches(), batch_size=None))
    with profile(schedule=schedule(wait=3, warmup=3, active=STEPS, repeat=1), record_shapes=True,
                 on_trace_ready=lambda done: done.export_chrome_trace(f"{sys.argv[1]}/rank{RANK}.json")) as profiler:
        for _ in range(6 + STEPS):
            batch = next(batches)
            if "late-rank" in FAULTS and RANK == 1:
                with record_function("logging"):
                    time.sleep(0.04)
            model(batch).square().mean().backward()
            optimizer.step()
            optimizer.zero_grad()
            profiler.step()


main()
