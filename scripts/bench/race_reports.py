"""evgpu and evtag beside evstat, on a seeded trace in the shape of PyTorch's. Each may take twice evstat's time."""

import json
import pathlib
import random
import shutil
import tempfile

from inputs import Inputs
from measure import Command, text_of
from races import Peer, Race, count, piped

import make_pytorch as pytorch

STEPS = 80  # about 500,000 events
LAUNCHES_IN_A_STEP = 900


def add_step(rank: pytorch.Rank, step: int, rng: random.Random) -> None:
    time = free = step * 100_000
    rank.host("user_annotation", f"ProfilerStep#{step}", time, 99_000)
    for i in range(LAUNCHES_IN_A_STEP):
        thread, kind = int(i >= LAUNCHES_IN_A_STEP // 3), rng.randrange(120)
        if i % 100 == 0:
            rank.host("user_annotation", f"layer {i // 100}", time, 10_000, thread)
        for depth in range(rng.randrange(1, 6)):
            facts = {"External id": rank.correlation, "Sequence number": i, "Ev Idx": 5 * rank.correlation + depth}
            rank.host("cpu_op", f"aten::op_{kind + depth}", time + 2 * depth, 90 - 4 * depth, thread, **facts)
        name = pytorch.ALL_REDUCE if kind < 2 else f"{pytorch.RELU}, {kind}" if kind > 9 else "Memcpy DtoD"
        start, length = max(free, time + 40), rng.randrange(5, 150)
        shape = {"grid": [kind, 1, 1], "block": [256, 1, 1], "registers per thread": 32, "shared memory": 0}
        rank.launch(time + 20, name, start, length * (10 if kind < 2 else 1), thread, **shape)
        free = free if kind < 2 else start + length
        time += 100


def seeded_trace(path: pathlib.Path, scale: int) -> None:
    rank, rng = pytorch.Rank(0), random.Random(1)
    with path.open("w") as file, tempfile.TemporaryFile("w+", dir=path.parent) as later:
        file.write(rank.head())
        for step in range(STEPS * scale):
            add_step(rank, step, rng)
            for events, to in ((rank.operators, file), (rank.activities, later)):
                to.writelines(json.dumps(event) + ",\n" for event in events)
                events.clear()
        later.seek(0)
        shutil.copyfileobj(later, file)
        file.write(",\n".join(map(json.dumps, rank.names())) + "\n]}\n")


def rows(table: str) -> list[dict[str, str]]:
    heading, *lines = (line.split("\t") for line in table.splitlines())
    return [dict(zip(heading, line)) for line in lines]


def race(inputs: Inputs, ours: Command, as_text: bool) -> Race:
    source = inputs.kept("pytorch.json", lambda path: seeded_trace(path, inputs.scale))
    text = inputs.kept("pytorch.ev", piped(["json2ev", source]))
    if as_text:
        source = text

    def agrees(output: pathlib.Path, totals: pathlib.Path) -> bool:
        """Both must have seen every launch."""
        launches = sum(int(row["count"]) for row in rows(totals.read_text()) if row["name"].startswith("cuda"))
        if ours[0] == "evtag":
            return launches == int(text_of(["grep", "-c", "\tstep=.*\top=aten::.*\twork=", output]))
        return launches == sum(int(row["count"]) for row in rows(output.read_text()))

    peer = Peer("evstat", True, piped(["evstat", source]), agrees, rival=False)
    events = count("^[Xsf]", ["cat", text])
    name = " ".join(map(str, ours)) + (" x.ev" if as_text else " x.json")
    return Race(name, source, events, piped([*ours, source]), [peer], close=as_text)


def gpu(inputs: Inputs) -> Race:
    return race(inputs, ["evgpu"], False)


def gpu_text(inputs: Inputs) -> Race:
    return race(inputs, ["evgpu"], True)


def gpu_steps(inputs: Inputs) -> Race:
    return race(inputs, ["evgpu", "-s"], False)


def gpu_steps_text(inputs: Inputs) -> Race:
    return race(inputs, ["evgpu", "-s"], True)


def tag(inputs: Inputs) -> Race:
    return race(inputs, ["evtag"], False)


def tag_text(inputs: Inputs) -> Race:
    return race(inputs, ["evtag"], True)


RACES = [gpu, gpu_text, gpu_steps, gpu_steps_text, tag, tag_text]
