"""ev2fold on a real recording by Linux perf, against perf script printing the same samples."""

import collections
import pathlib
import random
import re

from inputs import Inputs
from measure import Command, Pipeline, run, works
from races import Peer, Race, count, piped

SAMPLES = 200_000
PERIOD_NS = 50_000
FUNCTIONS = 400


def workload(seconds: float) -> str:
    """A C program that walks a seeded call graph, up to 24 deep, for so much CPU time."""
    rng = random.Random(1)
    names = [f"{rng.choice(['parse', 'plan', 'scan', 'join', 'emit'])}_stage_{i}" for i in range(FUNCTIONS)]
    lines = ["#include <time.h>", "#include <unistd.h>", "volatile unsigned long sum;"]
    lines += [f"void {name}(unsigned dice, int depth);" for name in names]
    for name in names:
        usual, rare = rng.sample(names, 2)
        lines.append(
            f"void {name}(unsigned dice, int depth) {{ dice = dice * 1664525 + 1013904223;"
            f" for (int i = 0; i < {rng.randrange(200)}; i++) sum += i;"
            f" if (depth) (dice >> 28 ? {usual} : {rare})(dice, depth - 1); else getppid(); sum++; }}"
        )
    lines.append(
        f"int main(void) {{ for (unsigned i = 0; i % 256 || clock() < {seconds} * CLOCKS_PER_SEC; i++)"
        f" {names[0]}(i * 2654435761u, 8 + i % 17); }}"
    )
    return "\n".join(lines)


def record(path: pathlib.Path, samples: int) -> None:
    """The kernel may lower the rate, so this goes on until it has enough."""
    seconds = 1.05 * samples * PERIOD_NS / 1e9
    while True:
        program = path.with_name(f"perf-workload-{samples}")
        source = program.with_suffix(".c")
        source.write_text(workload(seconds))
        run(Pipeline([["cc", "-O1", "-fno-inline", "-fno-omit-frame-pointer", "-o", program, source]]))
        path.unlink(missing_ok=True)
        run(Pipeline([["perf", "record", "-e", "cpu-clock", "-c", str(PERIOD_NS), "-g", "-o", path, program]]))
        got = count("^I", ["perf2ev", path])
        if got >= samples:
            return
        seconds *= 1.05 * samples / got


def own_stacks(stacks: collections.Counter[tuple[str, ...]]) -> collections.Counter[tuple[str, ...]]:
    """The two name a frame without a symbol differently, so only the workload's frames are compared."""
    kept: collections.Counter[tuple[str, ...]] = collections.Counter()
    for frames, weight in stacks.items():
        kept[tuple(frame for frame in frames if "_stage_" in frame)] += weight
    return kept


def agree(folded: pathlib.Path, script: pathlib.Path) -> bool:
    ours: collections.Counter[tuple[str, ...]] = collections.Counter()
    theirs: collections.Counter[tuple[str, ...]] = collections.Counter()
    for line in folded.read_text().splitlines():
        stack, weight = line.rsplit(" ", 1)
        ours[tuple(stack.split(";"))] += int(weight)
    frames: list[str] = []
    with script.open() as lines:
        for line in lines:
            if frame := re.match(r"\t *\w+ (\w+)", line):
                frames.append(frame[1])
            elif line == "\n":
                theirs[tuple(reversed(frames))] += PERIOD_NS
                frames.clear()
    return own_stacks(ours) == own_stacks(theirs)


def recording_of(inputs: Inputs) -> pathlib.Path:
    return inputs.kept("cpu-clock.data", lambda path: record(path, SAMPLES * inputs.scale))


def perf(inputs: Inputs) -> Race:
    source = recording_of(inputs)
    script: Command = ["perf", "script", "-i", source]
    peer = Peer("perf script", True, piped(script), agree)
    return Race("ev2fold perf.data", source, count("^I", ["perf2ev", source]), piped(["ev2fold", source]), [peer])


# Only a real recording will do, and many machines do not allow one.
RACES = [perf] if works(["perf", "record", "--no-bpf-event", "-N", "-e", "cpu-clock", "-g", "-o", "-", "true"]) else []
