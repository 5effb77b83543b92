"""Each piece of work: our command, its peers, and how their outputs must agree."""

import dataclasses
import filecmp
import functools
import os
import pathlib
import shutil
import sys
from collections.abc import Callable

from inputs import HERE, JAX_PYTHON, NODE_MODULES, Inputs, has_jax
from measure import Command, Cost, Pipeline, run, text_of

Runner = Callable[[pathlib.Path], Cost]  # given where the output goes
Check = Callable[[pathlib.Path, pathlib.Path], bool]  # given our output, and the peer's
Totals = dict[str, tuple[int, float]]  # the count and total time of each name


@dataclasses.dataclass
class Peer:
    name: str
    present: bool
    run: Runner
    agrees: Check
    rival: bool = True  # else it is only there for scale, and stays out of the chart

    @staticmethod
    def as_pipeline(*commands: Command) -> "Peer":
        """Our own programs, with ev text between them."""
        return Peer(" | ".join(str(command[0]) for command in commands), True, piped(*commands), same_bytes, False)

    @staticmethod
    def on_other_input(name: str, command: Command, source: Callable[[], pathlib.Path], agrees: Check) -> "Peer":
        """Our own command, on an input that is made only if this peer runs."""
        return Peer(name, True, lambda output: piped([*command, source()])(output), agrees, False)


@dataclasses.dataclass
class Race:
    name: str
    source: pathlib.Path
    events: int
    run: Runner
    peers: list[Peer]
    _: dataclasses.KW_ONLY
    suffix: str = ""  # of the output files
    close: bool = False  # so that it takes more rounds to tell
    threads: bool = True  # whether to run it with one thread too


def piped(*commands: Command) -> Runner:
    return lambda output: run(Pipeline(list(commands), output))


def installed(program: str) -> bool:
    return shutil.which(program) is not None


def count(pattern: str, *commands: Command) -> int:
    return count_once(pattern, *(tuple(command) for command in commands))


@functools.cache
def count_once(pattern: str, *commands: tuple[str | pathlib.Path, ...]) -> int:
    return int(text_of(*(list(command) for command in commands), ["grep", "-ac", pattern]))


def duckdb(query: str) -> Command:
    return ["duckdb", "-noheader", "-list", "-separator", "\t", "-c", query]


def same_bytes(ours: pathlib.Path, theirs: pathlib.Path) -> bool:
    return filecmp.cmp(ours, theirs, shallow=False)


def parse_totals(table: str) -> Totals:
    """As evstat prints them: the count and total come first, and the name last. The heading is optional."""
    rows = (line.split("\t") for line in table.splitlines())
    return {row[-1]: (int(row[0]), float(row[1])) for row in rows if row[0] != "count"}


def table_totals(table: pathlib.Path) -> Totals:
    return parse_totals(table.read_text(encoding="utf-8"))


def totals(trace: pathlib.Path) -> Totals:
    return parse_totals(text_of(["evstat", "-k", trace]))


def same_totals(ours: Totals, theirs: Totals) -> bool:
    return ours.keys() == theirs.keys() and all(
        n == theirs[name][0] and abs(ns - theirs[name][1]) <= n for name, (n, ns) in ours.items()
    )


def same_table(ours: pathlib.Path, theirs: pathlib.Path) -> bool:
    return same_totals(table_totals(ours), table_totals(theirs))


def same_slices(ours: pathlib.Path, theirs: pathlib.Path) -> bool:
    return same_totals(totals(ours), totals(theirs))


def ev_of(inputs: Inputs) -> pathlib.Path:
    source = inputs.xspace()
    return inputs.kept(source.name.split("-", 1)[1] + ".ev", piped(["xplane2ev", source]))


def json_of(inputs: Inputs) -> pathlib.Path:
    return inputs.kept("trace.json", piped(["ev2json", ev_of(inputs)]))


def xla(source: pathlib.Path, less_gzip: bool) -> Peer:
    def convert(output: pathlib.Path) -> Cost:
        said = output.with_suffix(".said")
        whole = piped([JAX_PYTHON, HERE / "with_jax.py", "convert", source, output])(said)
        wall, cpu, packing = map(float, said.read_text().split())
        return Cost(wall - less_gzip * packing, cpu - less_gzip * packing, whole.megabytes)

    name = "XLA, less its gzip" if less_gzip else "XLA"
    return Peer(name, has_jax(), convert, same_slices)


def xplane(inputs: Inputs) -> Race:
    source = inputs.xspace()
    peers = [
        Peer.as_pipeline(["xplane2ev", source], ["ev2json"]),
        Peer.on_other_input("cat of the output", ["cat"], lambda: json_of(inputs), same_slices),
        xla(source, True),
    ]
    events = count("^X", ["cat", ev_of(inputs)])
    return Race("ev2json x.xplane.pb", source, events, piped(["ev2json", source]), peers, close=True)


def xplane_gzip(inputs: Inputs) -> Race:
    source = inputs.xspace()

    def writing(*commands: Command) -> Runner:
        return lambda output: run(Pipeline([*commands[:-1], [*commands[-1], "-o", output]]))

    pipeline = Peer("xplane2ev | ev2json", True, writing(["xplane2ev", source], ["ev2json"]), same_slices, False)
    events = count("^X", ["cat", ev_of(inputs)])
    peers = [pipeline, xla(source, False)]
    return Race("ev2json x.xplane.pb, to gzip", source, events, writing(["ev2json", source]), peers, suffix=".gz")


def against_json(inputs: Inputs, name: str, source: pathlib.Path) -> Race:
    peer = Peer("ev2json", True, piped(["ev2json", source]), same_slices, rival=False)
    events = count("^X", ["cat", ev_of(inputs)])
    return Race(name, source, events, piped(["ev2pftrace", source]), [peer], close=True)


def perfetto(inputs: Inputs) -> Race:
    return against_json(inputs, "ev2pftrace x.ev", ev_of(inputs))


def xplane_perfetto(inputs: Inputs) -> Race:
    return against_json(inputs, "ev2pftrace x.xplane.pb", inputs.xspace())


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
        Peer.as_pipeline(["cpuprof2ev", source], ["ev2spall"]),
        Peer("xform", installed(xform), run_xform, alike),
        Peer(
            "DevTools' model",
            model.exists(),
            piped(["node", "--max-old-space-size=16000", HERE / "devtools.mjs", model, source]),
            lambda ours, theirs: count("^X", ["spall2ev", ours]) == int(theirs.read_text()),
        ),
    ]
    return Race("ev2spall x.cpuprofile", source, frames, piped(["ev2spall", source]), peers)


def fuchsia(inputs: Inputs) -> Race:
    source = inputs.fxt()

    def copy(output: pathlib.Path) -> Cost:
        text = inputs.kept("seeded.fxt.ev", piped(["fxt2ev", source]))
        json = inputs.kept("seeded.fxt.json", piped(["ev2json", text]))
        return run(Pipeline([["cat", source]]), Pipeline([["cat", text], ["cat"]]), Pipeline([["cat", json]], output))

    peers = [Peer.as_pipeline(["fxt2ev", source], ["ev2json"]), Peer("the copy limit", True, copy, same_bytes, False)]
    events = count("^[BE]", ["fxt2ev", source])
    return Race("ev2json x.fxt", source, events, piped(["ev2json", source]), peers, close=True)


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
    source = json_of(inputs)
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
    return Race("json2ev", source, count("^X", ["cat", ev_of(inputs)]), piped(["json2ev", source]), peers)


def ev_race(inputs: Inputs, ours: Command, *peers: Peer) -> Race:
    source = ev_of(inputs)
    name = " ".join(map(str, ours)) + " x.ev"
    return Race(name, source, count("^X", ["cat", source]), piped([*ours, source]), list(peers), close=True)


def same_after(*commands: Command) -> Check:
    def digest(path: pathlib.Path) -> str:
        return text_of(["cat", path], *commands, ["cksum"])

    return lambda ours, theirs: digest(ours) == digest(theirs)


def cut(inputs: Inputs) -> Race:
    awk = piped(["mawk", "-F", "\t", "/^[#PTM]/ || $3 >= 10000", ev_of(inputs)])
    peer = Peer("mawk", installed("mawk"), awk, same_after(["grep", "-v", "^#"]))
    return ev_race(inputs, ["evcut", "-d", "10us"], peer)


def stat(inputs: Inputs) -> Race:
    program = '$1 == "X" { n[$6]++; t[$6] += $3 } END { for (k in n) printf "%d\\t%.0f\\t%s\\n", n[k], t[k], k }'
    query = f"""
        select count(*), sum(dur::bigint), name
        from read_csv('{ev_of(inputs)}', delim = '\\t', quote = '', auto_detect = false, strict_mode = false,
            columns = {{kind: varchar, ts: varchar, dur: varchar, pid: varchar, tid: varchar, name: varchar}})
        where kind = 'X' group by all"""
    return ev_race(
        inputs,
        ["evstat"],
        Peer("mawk", installed("mawk"), piped(["mawk", "-F", "\t", program, ev_of(inputs)]), same_table),
        Peer("DuckDB", installed("duckdb"), piped(duckdb(query)), same_table),
    )


def sort(inputs: Inputs) -> Race:
    theirs = piped(["sort", "-s", "-S", "64M", "-t", "\t", "-k", "2,2n", ev_of(inputs)])
    return ev_race(inputs, ["evsort"], Peer("GNU sort", True, theirs, same_after(["grep", "^X"], ["cut", "-f", "2"])))


def fold(inputs: Inputs) -> Race:
    return ev_race(inputs, ["ev2fold"])


def text_to_json(inputs: Inputs) -> Race:
    return ev_race(inputs, ["ev2json"])


RACES = [xplane, xplane_gzip, perfetto, xplane_perfetto, cpuprofile, fuchsia, spe, chrome_json]
RACES += [cut, stat, sort, fold, text_to_json]
