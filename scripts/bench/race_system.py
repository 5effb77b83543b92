"""pftrace2ev on a seeded Android system trace, against the WebAssembly build of Perfetto's engine loading it."""

import dataclasses
import os
import pathlib
import random

from inputs import HERE, Inputs
from measure import Command, Cost, text_of
from races import Peer, Race, installed, piped

import make_ftrace as ftrace
from wire import varint

EVENTS = 3_000_000
CPUS = 8
THREADS = 1200
PERIOD = 2**28  # ns: the first four bytes of a varint
FIRST_PERIOD = 0x3F7DF7  # the next four, which occur nowhere else
BUNDLE_EVENTS = 400

TASKS = {1000 + i: (1000 + i // 12 * 12, f"task{1000 + i}") for i in range(THREADS)}


def turn(rng: random.Random, at: int, cpu: int, tid: int, calls: int) -> list[ftrace.Event]:
    """What a thread does while it has a CPU, 2 us apart."""
    pid = TASKS[tid][0]
    events = []
    depth = rng.choice([0, 0, 0, 1, 1, 4])
    for _ in range(depth):
        events.append(ftrace.marker(0, cpu, tid, f"B|{pid}|render stage {rng.randrange(500)}"))
    if rng.random() < 0.2:
        events.append(ftrace.marker(0, cpu, tid, f"C|{pid}|queued buffers|{rng.randrange(4)}"))
    if rng.random() < 0.4:
        events.append(ftrace.happens(0, cpu, tid, "rss_stat", member=1, size=rng.randrange(2**30), curr=1, mm_id=pid))
    if rng.random() < 0.15:
        events += [ftrace.transaction(0, cpu, tid, calls, pid, flags=0x11), ftrace.received(0, cpu, tid, calls)]
    if rng.random() < 0.15:
        events.append(ftrace.happens(0, cpu, tid, "cpu_frequency", state=rng.randrange(3, 28) * 10**5, cpu_id=cpu))
    events += [ftrace.marker(0, cpu, tid, f"E|{pid}") for _ in range(depth)]
    return [dataclasses.replace(event, at=at + 2000 * (i + 1)) for i, event in enumerate(events)]


def period_of(cpu: int) -> list[ftrace.Event]:
    """The kinds of event come in about the shares that they have while an app starts. It ends idle."""
    rng = random.Random(cpu)
    own = list(TASKS)[cpu::CPUS]
    events: list[ftrace.Event] = []
    at, running = rng.randrange(1000, 9000), 0
    while at < PERIOD - ftrace.MS or running:
        rests = running and (rng.random() < 0.35 or at >= PERIOD - ftrace.MS)
        following = 0 if rests else rng.choice([tid for tid in own[: rng.choice([8, 8, 40, 150])] if tid != running])
        if not running:
            events.append(ftrace.happens(at, cpu, 0, "cpu_idle", state=2**32 - 1, cpu_id=cpu))
        if following:
            events.append(ftrace.waking(at + 1000, cpu, running, following, cpu))
        events.append(ftrace.switch(at + 5000, cpu, running, rng.choice("SSSSSSID") if running else "R", following))
        if following:
            events += turn(rng, at + 5000, cpu, following, cpu * 10**6 + len(events))
        else:
            events.append(ftrace.happens(at + 6000, cpu, 0, "cpu_idle", state=1, cpu_id=cpu))
        at, running = events[-1].at + rng.randrange(3000, 200_000), following
    return events


def write_trace(path: pathlib.Path, scale: int) -> None:
    """One period is encoded, and then repeated with other high bytes in its times."""
    template, count = b"", 0
    for cpu in range(CPUS):
        events = [dataclasses.replace(event, at=FIRST_PERIOD * PERIOD + event.at) for event in period_of(cpu)]
        count += len(events)
        for start in range(0, len(events), BUNDLE_EVENTS):
            template += ftrace.bundles(events[start:start + BUNDLE_EVENTS], compacted=True)
    with path.open("wb") as file:
        file.write(ftrace.kernel() + ftrace.process_tree(TASKS))
        for number in range(-(-EVENTS * scale // count)):
            file.write(template.replace(varint(FIRST_PERIOD), varint(FIRST_PERIOD + number)))


def trace_of(inputs: Inputs) -> pathlib.Path:
    return inputs.kept("system.pftrace", lambda path: write_trace(path, inputs.scale))


def system(inputs: Inputs) -> Race:
    source = trace_of(inputs)
    totals = (
        "select (select count(*) from slice), (select count(*) from counter), count(*), sum(max(dur, 0))"
        " from thread_state"
    )
    query: Command = ["node", HERE.parent.parent / "tests/support/perfetto_sql.mjs", "--time", source, totals]

    def load(output: pathlib.Path) -> Cost:
        """Only the loading counts, not the engine's start or the query."""
        said = output.with_suffix(".said")
        whole = piped(["sh", "-c", 'said=$1; shift; exec "$@" 2>"$said"', "sh", said, *query])(output)
        seconds = float(said.read_text())
        return Cost(seconds, min(seconds, whole.cpu), whole.megabytes)

    def agrees(ours: pathlib.Path, theirs: pathlib.Path) -> bool:
        add_up = """
            $7 == "@cat=thread_state" { states++; if ($NF != "@open=end") ns += $3; next }
            $1 == "X" && $4 != "CPUs" { slices++ }
            $1 == "C" { values++ }
            END { printf "%d|%d|%d|%.0f\\n", slices, values, states, ns }"""
        return text_of(["awk", "-F", "\t", add_up, ours]) == theirs.read_text()

    present = installed("node") and "PERFETTO_UI" in os.environ
    peer = Peer("Perfetto v47, as WebAssembly", present, load, agrees)
    return Race("pftrace2ev, a system trace", source, EVENTS * inputs.scale, piped(["pftrace2ev", source]), [peer])


RACES = [system]
