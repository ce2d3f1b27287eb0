"""Profiles a JAX program into the folder given, and prints how many events of each name JAX's own reader finds."""
import collections
import json
import sys
from pathlib import Path

import jax
import jax.numpy as jnp

STEPS, CALLS_PER_STEP = 20, 80_000


@jax.jit
def multiply(matrix):
    return jnp.tanh(matrix @ matrix)


def tick():
    pass


matrix = multiply(jnp.ones((64, 64)))
with jax.profiler.trace(sys.argv[1]):
    for step in range(STEPS):
        with jax.profiler.StepTraceAnnotation("train", step_num=step):
            for _ in range(CALLS_PER_STEP):
                tick()
            multiply(matrix).block_until_ready()

profile = jax.profiler.ProfileData.from_file(str(next(Path(sys.argv[1]).rglob("*.xplane.pb"))))
print(json.dumps(collections.Counter(
    event.name for plane in profile.planes for line in plane.lines for event in line.events)))
