"""Each piece of work: our pipeline, its peers, and how their outputs must agree."""

import dataclasses
import filecmp
import os
import pathlib
import shutil
import sys
from collections.abc import Callable

from inputs import HERE, JAX_PYTHON, NODE_MODULES, Inputs, has_jax
from measure import Command, Cost, Pipeline, run, text_of

Runner = Callable[[pathlib.Path], Cost]  # given where the output goes


@dataclasses.dataclass
class Peer:
    name: str
    present: bool
    run: Runner
    agrees: Callable[[pathlib.Path, pathlib.Path], bool]  # our output, and the peer's
    rival: bool = True  # else it is a yardstick, and stays out of the chart


@dataclasses.dataclass
class Race:
    name: str
    source: pathlib.Path
    events: int
    run: Runner
    peers: list[Peer]
    to_file: bool = False  # else timed runs write to /dev/null
    suffix: str = ""
    close: bool = False  # so that it takes more rounds to tell


def piped(*commands: Command) -> Runner:
    return lambda output: run(Pipeline(list(commands), output))


def installed(program: str) -> bool:
    return shutil.which(program) is not None


def count(pattern: str, *commands: Command) -> int:
    return int(text_of(*commands, ["grep", "-ac", pattern]))


def totals(path: pathlib.Path) -> dict[str, tuple[int, float]]:
    """The count and total time of each name in any trace."""
    heading, *rows = (line.split("\t") for line in text_of(["any2ev", "-k", path], ["evstat", "-k"]).splitlines())
    name, number, total = (
        next(i for i, title in enumerate(heading) if title.startswith(start)) for start in ("name", "count", "total")
    )
    return {row[name]: (int(row[number]), float(row[total])) for row in rows}


def same_totals(ours: dict[str, tuple[int, float]], theirs: dict[str, tuple[int, float]]) -> bool:
    return ours.keys() == theirs.keys() and all(
        n == theirs[name][0] and abs(ns - theirs[name][1]) <= n for name, (n, ns) in ours.items()
    )


def ev_of(inputs: Inputs) -> pathlib.Path:
    source = inputs.xspace()
    return inputs.kept(source.name.split("-", 1)[1] + ".ev", piped(["xplane2ev", source]))


def xla(source: pathlib.Path, less_gzip: bool) -> Peer:
    def convert(output: pathlib.Path) -> Cost:
        said = output.with_suffix(".said")
        whole = piped([JAX_PYTHON, HERE / "with_jax.py", "convert", source, output])(said)
        wall, cpu, packing = map(float, said.read_text().split())
        return Cost(wall - less_gzip * packing, cpu - less_gzip * packing, whole.megabytes)

    name = "XLA, less its gzip" if less_gzip else "XLA"
    return Peer(name, has_jax(), convert, lambda ours, theirs: same_totals(totals(ours), totals(theirs)))


def xplane(inputs: Inputs) -> Race:
    source = inputs.xspace()
    ours = piped(["xplane2ev", "-s", source], ["ev2json"])
    events = count("^X", ["xplane2ev", source])
    return Race("xplane2ev | ev2json", source, events, ours, [xla(source, True)], True)


def xplane_gzip(inputs: Inputs) -> Race:
    race = xplane(inputs)

    def ours(output: pathlib.Path) -> Cost:
        return run(Pipeline([["xplane2ev", "-s", race.source], ["ev2json", "-o", output]]))

    return Race("xplane2ev | ev2json, gzip", race.source, race.events, ours, [xla(race.source, False)], True, ".gz")


def against_json(source: pathlib.Path, events: int, name: str, write: Callable[[str], Runner]) -> Race:
    peer = Peer(
        name.format("ev2json"), True, write("ev2json"), lambda a, b: same_totals(totals(a), totals(b)), rival=False
    )
    return Race(name.format("ev2pftrace"), source, events, write("ev2pftrace"), [peer], to_file=True, close=True)


def perfetto(inputs: Inputs) -> Race:
    source = ev_of(inputs)
    return against_json(source, count("^X", ["cat", source]), "{}", lambda writer: piped([writer, source]))


def xplane_perfetto(inputs: Inputs) -> Race:
    reader: Command = ["xplane2ev", inputs.xspace()]
    return against_json(inputs.xspace(), count("^X", reader), "xplane2ev | {}", lambda writer: piped(reader, [writer]))


def cpuprofile(inputs: Inputs) -> Race:
    source = inputs.cpuprofile()
    frames = count("^X", ["cpuprof2ev", source])
    xform = os.environ.get("XFORM", "")
    model = NODE_MODULES / "@paulirish/trace_engine/models/cpu_profile/CPUProfileDataModel.js"

    def run_xform(output: pathlib.Path) -> Cost:
        cost = run(Pipeline([[xform, "-spall", source]]))
        source.with_suffix(".spall").replace(output)
        return cost

    def alike(ours: pathlib.Path, theirs: pathlib.Path) -> bool:
        """xform shifts samples by one, closes the stack for each collection, and drops its last buffer."""
        mine, other = totals(ours), totals(theirs)
        shared = mine.keys() & other.keys()
        times = [sum(side[name][1] for name in shared) for side in (mine, other)]
        return len(shared) > 0.95 * len(mine) and 0.7 < times[1] / times[0] < 1.1

    peers = [
        Peer("xform", installed(xform), run_xform, alike),
        Peer(
            "DevTools' model",
            model.exists(),
            piped(["node", "--max-old-space-size=16000", HERE / "devtools.mjs", model, source]),
            lambda ours, theirs: count("^X", ["spall2ev", ours]) == int(theirs.read_text()),
        ),
    ]
    return Race("cpuprof2ev | ev2spall", source, frames, piped(["cpuprof2ev", source], ["ev2spall"]), peers, True)


def fuchsia(inputs: Inputs) -> Race:
    source = inputs.fxt()
    between = inputs.kept("seeded.fxt.ev", piped(["fxt2ev", source]))
    out = inputs.kept("seeded.fxt.json", piped(["ev2json", between]))

    def copy(output: pathlib.Path) -> Cost:
        return run(Pipeline([["cat", source]]), Pipeline([["cat", between], ["cat"]]), Pipeline([["cat", out]], output))

    peer = Peer(
        "the copy limit", True, copy, lambda ours, theirs: filecmp.cmp(ours, theirs, shallow=False), rival=False
    )
    events = count("^[BE]", ["cat", between])
    return Race("fxt2ev | ev2json", source, events, piped(["fxt2ev", source], ["ev2json"]), [peer], True)


def spe(inputs: Inputs) -> Race:
    source = inputs.spe()
    fields = "pid,tid,cpu,time,addr,weight,ip,phys_addr"

    def same_latencies(ours: pathlib.Path, theirs: pathlib.Path) -> bool:
        add_up = 'END { printf "%d %.0f", n, sum }'
        mine = text_of(["awk", "-F", "\tlat=", "NF > 1 { n++; sum += $2 }" + add_up, ours])
        return mine == text_of(["awk", "{ n++; sum += $5 }" + add_up, theirs])

    script = piped(["perf", "script", "-i", source, "--itrace=i1i", "--ns", "-F", fields])
    peer = Peer("perf script", installed("perf"), script, same_latencies)
    return Race("spe2ev", source, count("^I", ["spe2ev", source]), piped(["spe2ev", source]), [peer])


def chrome_json(inputs: Inputs) -> Race:
    space = inputs.xspace()
    converter = xla(space, True)
    if converter.present:
        source = inputs.kept("xla.json", converter.run)
    else:
        source = inputs.kept("seeded.json", piped(["xplane2ev", "-s", space], ["ev2json"]))
    load = (
        "import json, sys; t = json.load(open(sys.argv[1])); print(sum(e.get('ph') == 'X' for e in t['traceEvents']))"
    )
    peers = [
        Peer(
            "jq",
            installed("jq"),
            piped(["jq", "-c", ".traceEvents[]", source]),
            lambda ours, theirs: count("^X", ["cat", ours]) == count('"ph":"X"', ["cat", theirs]),
        ),
        Peer(
            "json.load",
            True,
            piped([sys.executable, "-c", load + "; sys.stdout.flush(); import os; os._exit(0)", source]),
            lambda ours, theirs: count("^X", ["cat", ours]) == int(theirs.read_text()),
        ),
    ]
    return Race("json2ev", source, count("^X", ["json2ev", source]), piped(["json2ev", source]), peers)


def ev_race(
    inputs: Inputs, ours: Command, name: str, theirs: Command, digest: Callable[[pathlib.Path], object]
) -> Race:
    source = ev_of(inputs)
    peer = Peer(name, installed(str(theirs[0])), piped([*theirs, source]), lambda a, b: digest(a) == digest(b))
    return Race(" ".join(map(str, ours)), source, count("^X", ["cat", source]), piped([*ours, source]), [peer])


def cut(inputs: Inputs) -> Race:
    awk: Command = ["mawk", "-F", "\t", "/^[#PTM]/ || $3 >= 10000"]
    return ev_race(
        inputs, ["evcut", "-d", "10us"], "mawk", awk, lambda path: text_of(["grep", "-v", "^#", path], ["cksum"])
    )


def stat(inputs: Inputs) -> Race:
    program = (
        '$1 == "X" { n[$6]++; t[$6] += $3 }'
        ' END { print "count, total, name"; for (k in n) printf "%d\\t%.0f\\t%s\\n", n[k], t[k], k }'
    )

    def digest(path: pathlib.Path) -> object:
        return sorted(
            (row[-1], row[0], round(float(row[1])))
            for row in (line.split("\t") for line in path.read_text().splitlines()[1:])
        )

    return ev_race(inputs, ["evstat"], "mawk", ["mawk", "-F", "\t", program], digest)


def sort(inputs: Inputs) -> Race:
    def digest(path: pathlib.Path) -> object:
        return text_of(["grep", "^X", path], ["cut", "-f", "2"], ["cksum"])

    return ev_race(inputs, ["evsort"], "GNU sort", ["sort", "-s", "-S", "64M", "-t", "\t", "-k", "2,2n"], digest)


RACES = [xplane, xplane_gzip, perfetto, xplane_perfetto, cpuprofile, fuchsia, spe, chrome_json, cut, stat, sort]
