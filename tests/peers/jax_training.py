"""A training loop in JAX that knows nothing of Sonde, and whose data is slow to load."""
import sys
import time

import jax
import jax.numpy as jnp
import numpy


def load_batch(step):
    time.sleep(0.03)
    return numpy.full((64, 256), step % 7 / 7, numpy.float32)


@jax.jit
def train_step(weights, batch):
    loss, slope = jax.value_and_grad(lambda w: jnp.mean((jnp.tanh(batch @ w) - 0.5) ** 2))(weights)
    return weights - 0.1 * slope, loss


weights = jnp.zeros((256, 256))
for step in range(150 if "long" in sys.argv else 30):
    if step == 20 and "crash" in sys.argv:
        raise RuntimeError("planted")
    if step == 20 and "own-profiler" in sys.argv:
        with jax.profiler.trace("own"):
            train_step(weights, load_batch(step))[1].block_until_ready()
    weights, loss = train_step(weights, load_batch(step))
    print(step, float(loss), flush=True)
print(float(jnp.sum(weights)))
