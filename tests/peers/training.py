"""A training loop that knows nothing of Sonde. Its data is slow to load. Its arguments name what else it does."""
import os
import signal
import sys
import threading
import time

import torch
from torch import nn


class SlowData(torch.utils.data.Dataset):
    def __len__(self):
        return 4 * (1 if "brief" in sys.argv else 14)

    def __getitem__(self, index):
        time.sleep(0.012)
        return torch.full((64,), index % 7 / 7), torch.tensor([index % 3 / 3])


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.layers = nn.Sequential(nn.Linear(64, 128), nn.ReLU(), nn.Dropout(0.1), nn.Linear(128, 1))

    def forward(self, batch):
        return self.layers(batch)


def disturb(step):
    if "spins" in sys.argv:
        time.sleep(0.05)
        with torch.profiler.record_function("spin"):
            end = time.thread_time() + 0.02
            while time.thread_time() < end:
                pass
        time.sleep(0.05)
    if step == 5 and "crash" in sys.argv:
        raise RuntimeError("planted")
    if step == 5 and "killed" in sys.argv:
        os.kill(os.getpid(), signal.SIGKILL)
    if step == 5 and "terminated" in sys.argv:
        os.kill(os.getpid(), signal.SIGTERM)
    if step == 5 and "interrupted" in sys.argv:
        os.killpg(0, signal.SIGINT)
        time.sleep(60)
    while step == 5 and "evaluates-for-ever" in sys.argv:
        torch.ones(4).sum()
    if step == 4 and "own-profiler" in sys.argv or step == 0 and "own-profiler-first" in sys.argv:
        with torch.profiler.profile() as own:
            torch.ones(4, 4) @ torch.ones(4, 4)
        print(sorted(event.name for event in own.events()))


def train(_rank=None):
    torch.manual_seed(0)
    torch.set_num_threads(1)
    model = Net()
    if "RANK" in os.environ:
        torch.distributed.init_process_group("gloo")
        model = nn.parallel.DistributedDataParallel(model)
    if "compile" in sys.argv:
        model = torch.compile(model, backend="aot_eager")
    optimizer = torch.optim.AdamW(model.parameters())
    schedule = torch.optim.lr_scheduler.StepLR(optimizer, 3)
    step_optimizer = torch.compile(optimizer.step, backend="eager") if "compile-step" in sys.argv else optimizer.step
    loader = torch.utils.data.DataLoader(SlowData(), batch_size=4, num_workers=2 if "workers" in sys.argv else 0)
    for step, (inputs, targets) in enumerate(loader):
        disturb(step)
        optimizer.zero_grad()
        loss = nn.functional.mse_loss(model(inputs), targets)
        loss.backward()
        step_optimizer()
        schedule.step()
        if os.environ.get("RANK", "0") == "0" and not _rank:
            print(step, loss.item(), flush=True)
    if "compile" in sys.argv or "compile-step" in sys.argv:
        print(dict(torch._dynamo.utils.counters["stats"]))
    if "RANK" in os.environ:
        torch.distributed.destroy_process_group()


def serve():
    model = Net().eval()
    for _ in range(10**9 if "for-ever" in sys.argv else 50):
        model(torch.ones(8, 64))


if __name__ == "__main__":
    if "serve" in sys.argv:
        # With more threads than processors, one is likely to be within the profiler's code as that stops.
        for _ in range(8 if "for-ever" in sys.argv else 1):
            threading.Thread(target=serve).start()
    elif "thread" in sys.argv:
        threading.Thread(target=train).start()
    elif "fork" in sys.argv or "spawn" in sys.argv:
        torch.multiprocessing.start_processes(train, nprocs=2, start_method="fork" if "fork" in sys.argv else "spawn")
    else:
        train()
