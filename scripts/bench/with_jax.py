"""What the benchmark needs of JAX, run by a Python that has it.

capture STEPS OUT.xplane.pb    profiles a training loop
convert IN.xplane.pb OUT.json  runs XLA's converter; prints its wall and CPU time, and gzip's share
"""

import gzip
import os
import pathlib
import sys
import tempfile
import time
import zlib

from jaxlib import _profiler


def capture(steps: int, output: pathlib.Path) -> None:
    import jax

    def error(layers: list[jax.Array], batch: jax.Array) -> jax.Array:
        activations = batch
        for layer in layers:
            activations = jax.numpy.tanh(activations @ layer)
        return ((activations - batch) ** 2).mean()

    def descend(layers: list[jax.Array], batch: jax.Array) -> list[jax.Array]:
        return list(jax.tree.map(lambda w, slope: w - slope / 64, layers, jax.grad(error)(layers, batch)))

    step = jax.jit(descend)
    batch, *layers = jax.random.normal(jax.random.key(1), (7, 32, 32))
    step(layers, batch)
    session = _profiler.ProfilerSession()
    for number in range(steps):
        with jax.profiler.StepTraceAnnotation("train", step_num=number):
            layers = jax.block_until_ready(step(layers, batch))
    output.write_bytes(session.stop())


def convert(source: pathlib.Path, output: pathlib.Path) -> None:
    # Or it would drop all events past a million, and so do less work.
    os.environ["TF_PROFILER_TRACE_VIEWER_MAX_EVENTS"] = str(10**9)
    session = _profiler.ProfilerSession()
    session.stop()
    with tempfile.TemporaryDirectory(dir=output.parent) as folder:
        wall, cpu = time.perf_counter(), time.process_time()
        session.export(source.read_bytes(), folder)
        wall, cpu = time.perf_counter() - wall, time.process_time() - cpu

        # It cannot be told not to compress, so the same work is timed again by itself.
        (packed,) = pathlib.Path(folder).rglob("*.json.gz")
        packer, packing = zlib.compressobj(), 0.0
        with gzip.open(packed) as text, output.open("wb") as plain:
            while chunk := text.read(1 << 18):
                plain.write(chunk)
                start = time.process_time()
                packer.compress(chunk)
                packing += time.process_time() - start
    print(wall, cpu, packing)


if __name__ == "__main__":
    if sys.argv[1] == "capture":
        capture(int(sys.argv[2]), pathlib.Path(sys.argv[3]))
    else:
        convert(pathlib.Path(sys.argv[2]), pathlib.Path(sys.argv[3]))
