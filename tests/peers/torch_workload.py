"""Runs models once under PyTorch's FLOP counter and once under its profiler, and writes both results to a folder."""
import json
import sys

import torch
from torch import nn
from torch.nn.functional import scaled_dot_product_attention
from torch.profiler import profile
from torch.utils.checkpoint import checkpoint
from torch.utils.flop_counter import FlopCounterMode, sdpa_backward_flop_count, sdpa_flop_count

ATEN = torch.ops.aten


class Attention(nn.Module):
    def __init__(self):
        super().__init__()
        self.project = nn.Linear(32, 96)

    def forward(self, x):
        query, key, value = self.project(x).unflatten(-1, (3, 4, 8)).permute(2, 0, 3, 1, 4)
        return scaled_dot_product_attention(query, key, value).transpose(1, 2).flatten(2) @ x.transpose(1, 2)


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.convolutions = nn.Sequential(
            nn.Conv2d(3, 8, 3, stride=2, padding=1), nn.ReLU(), nn.Conv2d(8, 16, (3, 5), dilation=(2, 1), bias=False),
            nn.ConvTranspose2d(16, 32, 4, stride=2, output_padding=1))
        self.attention = Attention()

    def forward(self, x):
        features = checkpoint(self.convolutions, x, use_reentrant=False, early_stop=False)
        return self.attention(features.flatten(2).transpose(1, 2))


def step():
    torch.manual_seed(0)
    Net()(torch.randn(2, 3, 20, 24)).sum().backward()


# The counter has the formulas for attention, but does not apply them to the CPU's kernel.
ON_THE_CPU = {
    ATEN._scaled_dot_product_flash_attention_for_cpu: lambda *shapes, **_: sdpa_flop_count(*shapes[:3]),
    ATEN._scaled_dot_product_flash_attention_for_cpu_backward: lambda *shapes,
    **_: sdpa_backward_flop_count(*shapes[:4])}
with FlopCounterMode(display=False, custom_mapping=ON_THE_CPU) as counter:
    step()
with open(f"{sys.argv[1]}/flops", "w") as out:
    json.dump({str(op).replace(".", "::"): flops for op, flops in counter.get_flop_counts()["Global"].items()}, out)
with profile(record_shapes=True, with_stack=True, profile_memory=True) as profiler:
    step()
profiler.export_chrome_trace(f"{sys.argv[1]}/trace.json")
