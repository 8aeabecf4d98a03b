"""A job to capture from. usage: training_job.py jax|tensorflow PORT

Takes steps until its standard input closes. A line there changes what it does: "idle" records
nothing, "work" takes small steps, and "flood" takes steps that hold much text. Each is echoed.
"""

import select
import sys
from collections.abc import Callable
from typing import Any

Step = Callable[..., None]


def start_jax(port: int) -> Step:
    import jax

    double = jax.jit(lambda x: x @ x)
    x = jax.numpy.ones((8, 8))

    def step(**arguments: Any) -> None:
        with jax.profiler.TraceAnnotation("train_step", **arguments):
            double(x).block_until_ready()

    step()
    jax.profiler.start_server(port)
    return step


def start_tensorflow(port: int) -> Step:
    import tensorflow as tf

    x = tf.ones((8, 8))

    def step(**arguments: Any) -> None:
        with tf.profiler.experimental.Trace("train_step", **arguments):
            tf.matmul(x, x)

    step()
    tf.profiler.experimental.server.start(port)
    return step


def main() -> None:
    step = {"jax": start_jax, "tensorflow": start_tensorflow}[sys.argv[1]](int(sys.argv[2]))
    mode, number = "work", 0
    print(mode, flush=True)
    while True:
        if select.select([sys.stdin], [], [], 0.01)[0]:
            mode = sys.stdin.readline().strip()
            if not mode:
                return
            print(mode, flush=True)
        if mode != "idle":
            number += 1
            step(number=number, text=f"step {number} " * (100_000 if mode == "flood" else 1))


if __name__ == "__main__":
    main()
