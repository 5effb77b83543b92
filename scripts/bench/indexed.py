"""evindex, and what its index spares, on a real trace that is repeated to 1, 10 and 100 million events."""

import pathlib
import sys

import matrix
import repeat
from inputs import CORPUS, Inputs
from measure import Command, Cost, Pipeline, median, run, text_of
from race_perfetto import TRACE_PROCESSOR

MILLIONS = (1, 10, 100)

# The JSON of any larger one goes through a pipe.
MOST_STORED = 10

INDEXING_ROUNDS = 3

# A window or a picture is quick, so it is run this many times as often.
QUICK_FACTOR = 5

# A window starts this far into the middle copy, where both the host and the GPU are busy.
PHASE_NS = 30_000_000

WINDOW_NS = 1_000_000
PICTURES = {"all": 0, "30 s": 30 * 10**9, "1 s": 10**9, "100 ms": 10**8, "10 ms": 10**7, "1 ms": 10**6, "10 us": 10**4}


def in_turns(commands: list[Command], rounds: int) -> list[Cost]:
    costs = [[run(Pipeline([command])) for command in commands] for _ in range(rounds + 1)]
    return [median(list(column)) for column in zip(*costs[1:])]


def json_of(folder: pathlib.Path, millions: int) -> Command:
    """The command that prints it."""
    if millions <= MOST_STORED:
        return ["cat", matrix.real_json(Inputs(folder, millions))]
    return [sys.executable, __file__, str(millions)]


def index_of(folder: pathlib.Path, millions: int) -> pathlib.Path:
    return folder / f"{millions}x-real.ev.zst"


def report_indexing(folder: pathlib.Path, millions: int, rounds: int) -> None:
    source, indexed = json_of(folder, millions), index_of(folder, millions)
    if millions > MOST_STORED:
        peak = folder / "peak"
        cost = run(Pipeline([source, ["/usr/bin/time", "-o", peak, "-f", "%M", "evindex"]], indexed))
        ours = Cost(cost.wall, cost.cpu, int(peak.read_text()) * 1024 / 1e6)
    else:
        ours = median([run(Pipeline([["evindex", "-o", "-", source[1]]], indexed)) for _ in range(rounds)])
    line = f"{millions:9}{ours.wall:9.2f}{ours.megabytes:9.0f}{indexed.stat().st_size / 1e6:9.0f}"
    if millions <= MOST_STORED:
        line += f"{indexed.stat().st_size / int(text_of(['gzip', '-c', source[1]], ['wc', '-c'])):9.2f}"
    if millions <= MOST_STORED and TRACE_PROCESSOR:
        theirs = run(Pipeline([[TRACE_PROCESSOR, "-Q", "select 1", source[1]]]))
        line += f"{theirs.wall:9.1f}{theirs.megabytes:9.0f}{theirs.wall / ours.wall:9.1f}"
    print(line, flush=True)


def window_of(millions: int, length_ns: int, period_ns: int, events_of_a_copy: int) -> Command:
    start = millions * 10**6 // events_of_a_copy // 2 * period_ns + PHASE_NS
    return ["-b", f"+{start}ns", "-e", f"+{start + length_ns}ns"] if length_ns else []


def on_the_clock(window: Command, origin_ns: int) -> Command:
    """So that a scan need not first look for the start of the trace."""
    return [f"{origin_ns + int(str(word)[1:-2])}ns" if str(word).startswith("+") else word for word in window]


def timed_events(command: Command) -> list[str]:
    return sorted(line for line in text_of(command).splitlines() if line[0] not in "#PTM")


def report(folder: pathlib.Path, rounds: int) -> None:
    if not CORPUS:
        print("\nThe index is timed only with EVTOOLS_CORPUS")
        return
    print("\nIndexing JSON, and native Perfetto loading it\n")
    print(" millions   wall s  peak MB   out MB  of gzip   wall s  peak MB    times")
    for millions in MILLIONS:
        report_indexing(folder, millions, min(rounds, INDEXING_ROUNDS))

    times = [int(float(line.split("\t")[1])) for line in timed_events(["any2ev", CORPUS / repeat.PYTORCH.name])]
    period_ns = repeat.PYTORCH.parts(1)[1]
    text = matrix.converted("json2ev", "real.ev")(Inputs(folder, MOST_STORED))
    sources = [(MOST_STORED, text), *((millions, index_of(folder, millions)) for millions in MILLIONS)]
    windows = [on_the_clock(window_of(m, WINDOW_NS, period_ns, len(times)), min(times)) for m, _ in sources]
    cuts: list[Command] = [["evcut", *window, source] for window, (_, source) in zip(windows, sources)]
    scanned = timed_events(cuts[0])
    if not scanned or scanned != timed_events(cuts[1 + MILLIONS.index(MOST_STORED)]):
        sys.exit("the window has other events with the index than without")
    scan, *costs = in_turns(cuts[:1], rounds) + in_turns(cuts[1:], rounds * QUICK_FACTOR)
    print(f"\nA window of 1 ms, which has {len(scanned)} events\n\n millions  wall ms  peak MB    times")
    print(f"{MOST_STORED:9}{1e3 * scan.wall:9.1f}{scan.megabytes:9.1f}        1  from ev text")
    for millions, cost in zip(MILLIONS, costs):
        print(f"{millions:9}{1e3 * cost.wall:9.1f}{cost.megabytes:9.1f}{scan.wall / cost.wall:9.0f}")

    print("\nA picture of 200 by 50: wall ms and peak MB\n\n" + " " * 9 + "".join(f"{m:>8} million" for m in MILLIONS))
    for name, length_ns in PICTURES.items():
        view: Command = ["evview", "--width", "200", "--rows", "50"]
        views = [[*view, *window_of(m, length_ns, period_ns, len(times)), index_of(folder, m)] for m in MILLIONS]
        costs = in_turns(views, rounds * QUICK_FACTOR)
        print(f"{name:>9}" + "".join(f"{1e3 * cost.wall:10.1f}{cost.megabytes:6.1f}" for cost in costs), flush=True)


if __name__ == "__main__":
    sys.stdout.buffer.writelines(repeat.PYTORCH.parts(int(sys.argv[1]) * 10**6)[0])
