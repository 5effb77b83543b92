"""Every reader into every filter, report and writer: CPU time for each event, and peak memory."""

import dataclasses
import json
import pathlib
from collections.abc import Callable

import race_calls
import race_firefox
import race_gotrace
import race_jfr
import race_nsys
import race_perf
import race_pprof
import race_spans
import race_system
import repeat
from inputs import CORPUS, FIXTURES, Inputs, write_repeated_profile
from measure import Cost, Failed, Pipeline, median, run, warm_memory
from races import count, piped

EVENTS = 1_000_000
WORST_CELLS = 10
COLUMNS = 7  # of one part of a table

# A filter or a writer should take no more than this many times evstat's CPU time.
MOST_OVER_EVSTAT = 3

# A column's heading, and its command. The first is the one that the others are compared with.
PROGRAMS = {
    "stat": "evstat",
    "gpu": "evgpu",
    "ev": "any2ev",
    "cut-d": "evcut -d 10us",
    "cut-B": "evcut -B 10M",
    "sort": "evsort",
    "merge": "evmerge",
    "tag": "evtag",
    "json": "ev2json",
    "pftr": "ev2pftrace",
    "spall": "ev2spall",
    "speed": "ev2speedscope",
    "csv": "ev2csv",
    "fold": "ev2fold",
    "pprof": "ev2pprof",
    "svg": "ev2svg",
    "index": "evindex -o /dev/null",
    "view": "evview",
    "info": "evinfo",
    "tree": "evtree",
}

Maker = Callable[[Inputs], pathlib.Path]


@dataclasses.dataclass
class Format:
    name: str
    fixture: str
    large: Maker
    can_be_made: bool = CORPUS is not None


def repeated(trace: repeat.RealTrace, name: str, bytes_of_an_event: float = float("inf")) -> Maker:
    def make(inputs: Inputs) -> pathlib.Path:
        events = EVENTS * inputs.scale
        return inputs.kept(name, lambda path: trace.write(path, events, events * bytes_of_an_event))

    return make


real_json = repeated(repeat.PYTORCH, "real.json")
real_counters = repeated(repeat.SDK, "sdk.pftrace")
real_android = repeated(repeat.ANDROID, "android.pftrace")


def converted(program: str, name: str) -> Maker:
    """For a format of which the corpus has no long trace with many names."""
    return lambda inputs: inputs.kept(name, lambda path: piped([program, "-q", real_json(inputs)])(path))


real_track_events = converted("ev2pftrace", "real.pftrace")


def real_cpuprofile(inputs: Inputs) -> pathlib.Path:
    assert CORPUS
    source = CORPUS / "cpuprofile/node20.cpuprofile"
    times = EVENTS * inputs.scale // count("^X", ["cpuprof2ev", source])
    return inputs.kept(
        "real.cpuprofile", lambda path: write_repeated_profile(path, json.loads(source.read_bytes()), times)
    )


FORMATS = [
    Format("ev", "every-kind.ev", converted("json2ev", "real.ev")),
    Format("JSON", "page.json", real_json),
    Format("Perfetto", "frames.pftrace", real_track_events),
    Format("Perfetto SDK", "sdk.pftrace", real_counters),
    Format("Android", "late-frame.pftrace", real_android),
    Format("system", "probes.pftrace", race_system.trace_of, can_be_made=True),
    Format("ftrace", "late-frame.ftrace", repeated(repeat.SYSTRACE, "real.ftrace")),
    Format("XSpace", "train.xplane.pb", repeated(repeat.TENSORFLOW, "real.xplane.pb")),
    Format("Fuchsia", "calls.fxt", repeated(repeat.GO, "real.fxt")),
    Format("cpuprofile", "build.cpuprofile", real_cpuprofile),
    Format("heapprofile", "server.heapprofile", race_spans.heap_of, can_be_made=True),
    Format("OTLP", "shop.otlp.jsonl", race_spans.spans_of, can_be_made=True),
    Format("ninja", "app.ninja_log", race_spans.ninja_log_of, can_be_made=True),
    Format("Spall", "engine.spall", converted("ev2spall", "real.spall")),
    Format("speedscope", "worker.speedscope.json", converted("ev2speedscope", "real.speedscope.json")),
    Format("SPE", "perf.data", Inputs.spe, can_be_made=True),
    Format("perf.data", "cpu.data", race_perf.recording_of, bool(race_perf.RACES)),
    Format("perf script", "cpu.perf.txt", repeated(repeat.PERF_SCRIPT, "real.perf.txt", 200)),
    Format("Go trace", "pipeline.gotrace", race_gotrace.trace_of, bool(race_gotrace.RACES)),
    Format("Firefox", "browser.firefox.json", race_firefox.samply_profile_of, race_firefox.HAS_SAMPLY),
    Format("pprof", "heap.pprof", race_pprof.profile_of, can_be_made=True),
    Format("Nsight", "report.sqlite", race_nsys.export_of, can_be_made=True),
    Format("JFR", "shop.jfr", race_jfr.recording_of, bool(race_jfr.RACES)),
    Format("folded", "server.folded", repeated(repeat.FOLDED, "real.folded", 200)),
    Format("cProfile", "words.prof", race_calls.profile_of, can_be_made=True),
    Format("strace", "build.strace", race_calls.log_of, race_calls.CAN_TRACE),
]


@dataclasses.dataclass
class Row:
    name: str
    events: int
    cells: dict[str, Cost | None]  # None where the program refuses, as evgpu does a trace with no device


def measure_row(name: str, source: pathlib.Path, rounds: int, folder: pathlib.Path) -> Row:
    events = count("^[^#]", ["any2ev", "-q", source])
    costs: dict[str, list[Cost]] = {heading: [] for heading in PROGRAMS}
    for _ in range(rounds):
        for heading, command in PROGRAMS.items():
            warm_memory(min(source.stat().st_size / 1e6, 200), folder)
            try:
                costs[heading].append(run(Pipeline([[*command.split(), "-q", source]])))
            except Failed as failure:
                if failure.status != 1:
                    raise
    return Row(name, events, {heading: median(runs) if runs else None for heading, runs in costs.items()})


Figure = Callable[[Row, Cost], float]


def over_evstat(row: Row, cost: Cost) -> float:
    evstat = row.cells["stat"]
    return cost.cpu / evstat.cpu if evstat else 0


def print_table(title: str, rows: list[Row], figure: Figure, places: int = 0) -> None:
    print(f"\n{title}")
    for start in range(0, len(PROGRAMS), COLUMNS):
        headings = list(PROGRAMS)[start : start + COLUMNS]
        print(f"\n{'':12}" + "".join(f"{heading:>7}" for heading in headings))
        for row in rows:
            costs = (row.cells[heading] for heading in headings)
            print(f"{row.name:12}" + "".join(f"{figure(row, c):7.{places}f}" if c else f"{'-':>7}" for c in costs))
    cells = ((figure(row, cost), row.name, heading) for row in rows for heading, cost in row.cells.items() if cost)
    print("\nThe worst cells")
    for value, name, heading in sorted(cells, reverse=True)[:WORST_CELLS]:
        print(f"{value:8.{places}f}  {PROGRAMS[heading]} on {name}", flush=True)


def report_small(folder: pathlib.Path, rounds: int) -> None:
    rows = [measure_row(each.name, FIXTURES / each.fixture, rounds, folder) for each in FORMATS]
    print_table("Small inputs: CPU time in ms", rows, lambda row, cost: 1e3 * cost.cpu, 1)
    print_table("Small inputs: peak MB", rows, lambda row, cost: cost.megabytes, 1)


def report_large(inputs: Inputs, rounds: int, only: list[str] | None) -> None:
    formats = [each for each in FORMATS if each.can_be_made and (not only or each.name in only)]
    rows = [measure_row(each.name, each.large(inputs), rounds, inputs.folder) for each in formats]
    size = f"Large inputs, at scale {inputs.scale}"
    print(f"\n{size}: events\n", *(f"{row.name:12}{row.events:11,}" for row in rows), sep="\n")
    print_table(f"{size}: CPU time in ns for each event", rows, lambda row, cost: 1e9 * cost.cpu / row.events)
    print_table(f"{size}: peak MB", rows, lambda row, cost: cost.megabytes)
    print_table(f"{size}: CPU time over evstat's", rows, over_evstat, 1)
    ratios = [over_evstat(row, cost) for row in rows for cost in row.cells.values() if cost]
    print(f"{sum(ratio > MOST_OVER_EVSTAT for ratio in ratios)} of {len(ratios)} cells are over {MOST_OVER_EVSTAT}")
