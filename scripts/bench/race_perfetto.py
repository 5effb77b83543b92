"""evstat against the native build of Perfetto's engine, which TRACE_PROCESSOR names, on the same question."""

import csv
import dataclasses
import os
import pathlib
from collections.abc import Callable

import matrix
import race_json
import race_system
import repeat
from inputs import CORPUS, Inputs
from measure import text_of
from races import Peer, Race, count, ev_of, piped, same_totals, table_totals

TRACE_PROCESSOR = os.environ.get("TRACE_PROCESSOR", "")

# Real traces of PyTorch, as plain JSON, with colons between their paths.
PYTORCH_TRACES = [pathlib.Path(path) for path in os.environ.get("PYTORCH_TRACES", "").split(":") if path]

PYTORCH_BYTES = 60e6
TOTALS = "select count(*), sum(dur), name from slice group by name"
COUNTERS = "select count(*), avg(value), name from counter join counter_track t on track_id = t.id group by name"


def same_counts(ours: pathlib.Path, theirs: pathlib.Path) -> bool:
    """Nine in ten of its names must have our count. It drops slices that cross, and escapes text in another way."""
    mine = {name: str(n) for name, (n, _) in table_totals(ours).items()}
    with theirs.open(encoding="utf-8", errors="replace", newline="") as file:
        _, *rows = (row for row in csv.reader(file) if len(row) == 3)
    return sum(mine.get(name) == n for n, _, name in rows) > 0.9 * len(rows)


def nearly_same_table(ours: pathlib.Path, theirs: pathlib.Path) -> bool:
    """evstat keeps a GPU's annotations apart from the host's of the same name, and has rows for instants."""
    mine, other = table_totals(ours), table_totals(theirs)
    alike = sum(name in mine and same_totals({name: mine[name]}, {name: other[name]}) for name in other)
    return alike > 0.98 * len(other)


def native_perfetto(source: pathlib.Path, query: str) -> Peer:
    build = text_of([TRACE_PROCESSOR, "--version"]).split()[:2] if TRACE_PROCESSOR else ["Perfetto"]
    load = piped([TRACE_PROCESSOR, "-Q", query, source])
    return Peer(" ".join(["native", *build]), bool(TRACE_PROCESSOR), load, same_counts)


def stat_race(name: str, source: pathlib.Path, *peers: Peer, query: str = TOTALS) -> Race:
    events = count("^[^#]", ["any2ev", "-q", source])
    return Race(name, source, events, piped(["evstat", source]), [*peers, native_perfetto(source, query)])


def track_events(inputs: Inputs) -> Race:
    return stat_race("evstat, real track events", matrix.real_track_events(inputs))


def sdk_counters(inputs: Inputs) -> Race:
    return stat_race("evstat, the SDK's counters", matrix.real_counters(inputs), query=COUNTERS)


def android(inputs: Inputs) -> Race:
    return stat_race("evstat, a real Android trace", matrix.real_android(inputs))


def jax_track_events(inputs: Inputs) -> Race:
    text = ev_of(inputs)
    source = inputs.kept("twice.pftrace", piped(["evmerge", "-l", "a", "-l", "b", text, text], ["ev2pftrace", "-q"]))
    return stat_race("evstat, JAX as track events", source)


def stat_system(inputs: Inputs) -> Race:
    return stat_race("evstat, a system trace", race_system.trace_of(inputs))


def pytorch_race(name: str, source_of: Callable[[Inputs], pathlib.Path]) -> Callable[[Inputs], Race]:
    def pytorch(inputs: Inputs) -> Race:
        source = source_of(inputs)
        simdjson = dataclasses.replace(race_json.simdjson(inputs.folder, source), agrees=nearly_same_table)
        return dataclasses.replace(stat_race(f"evstat {name}", source, simdjson), close=True)

    return pytorch


def repeated_pytorch(inputs: Inputs) -> pathlib.Path:
    return inputs.kept("qwen.json", lambda path: repeat.PYTORCH.write(path, 2**62, PYTORCH_BYTES * inputs.scale))


def as_it_is(path: pathlib.Path) -> Callable[[Inputs], pathlib.Path]:
    return lambda inputs: path


RACES = [jax_track_events, stat_system, *(pytorch_race(path.name, as_it_is(path)) for path in PYTORCH_TRACES)]
if CORPUS:
    RACES += [track_events, sdk_counters, android, pytorch_race("qwen.json", repeated_pytorch)]
