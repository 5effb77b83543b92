"""Reading JSON, against simdjson and DuckDB; and the same trace compressed, or with names that are not plain."""

import os
import pathlib

from inputs import HERE, Inputs
from measure import Command, works
from races import Peer, Race, count, duckdb, ev_of, installed, json_of, piped, same_after, same_table, table_totals

SIMDJSON = pathlib.Path(os.environ.get("SIMDJSON", "/usr"))

# What is added to every name, as ev spells it.
ENDINGS = {"accent": "é", "escape": "\\\\"}


def simdjson(folder: pathlib.Path, source: pathlib.Path) -> Peer:
    program, code = folder / "simdjson_totals", HERE / "simdjson_totals.cpp"
    library: Command = [f"-I{SIMDJSON}/include", f"-L{SIMDJSON}/lib", f"-Wl,-rpath,{SIMDJSON}/lib", "-lsimdjson"]
    present = program.exists() or works(["c++", "-O3", "-march=native", "-std=c++17", "-o", program, code, *library])
    return Peer("simdjson", present, piped([program, source]), same_table)


def same_numbers(ours: pathlib.Path, theirs: pathlib.Path) -> bool:
    return sorted(table_totals(ours).values()) == sorted(table_totals(theirs).values())


def renamed_ev(inputs: Inputs, kind: str) -> pathlib.Path:
    program = 'BEGIN { FS = OFS = "\t" } $1 == "X" { $6 = $6 ENVIRON["ENDING"] } 1'
    return inputs.kept(f"{kind}.ev", piped(["env", f"ENDING={ENDINGS[kind]}", "awk", program, ev_of(inputs)]))


def renamed_json(inputs: Inputs, kind: str) -> pathlib.Path:
    return inputs.kept(f"{kind}.json", piped(["ev2json", renamed_ev(inputs, kind)]))


def stat_json(inputs: Inputs) -> Race:
    source = json_of(inputs)
    query = f"""
        select count(*), round(1000 * sum(event.dur))::bigint, event.name
        from (select unnest(traceEvents) as event from read_json('{source}',
            columns = {{traceEvents: 'struct(ph varchar, name varchar, dur double)[]'}},
            maximum_object_size = {source.stat().st_size}))
        where event.ph = 'X' group by all"""

    def gzipped() -> pathlib.Path:
        return inputs.kept("trace.json.gz", piped(["gzip", "-c", source]))

    def coded() -> pathlib.Path:
        """As Python's json module writes an accent."""
        return inputs.kept("coded.json", piped(["sed", "s/é/\\\\u00e9/", renamed_json(inputs, "accent")]))

    others = {
        "from gzip": gzipped,
        "an accent in every name": lambda: renamed_json(inputs, "accent"),
        "the accent as \\u00e9": coded,
        "an escape in every name": lambda: renamed_json(inputs, "escape"),
    }
    peers = [
        Peer.as_pipeline(["json2ev", source], ["evstat"]),
        *(Peer.on_other_input(name, ["evstat"], make, same_numbers) for name, make in others.items()),
        simdjson(inputs.folder, source),
        Peer("DuckDB", installed("duckdb"), piped(duckdb(query)), same_table),
    ]
    events = count("^X", ["cat", ev_of(inputs)])
    return Race("evstat trace.json", source, events, piped(["evstat", source]), peers, close=True)


def cut_names(inputs: Inputs) -> Race:
    source = ev_of(inputs)
    cut: Command = ["evcut", "-d", "10us"]
    others = {
        "an accent in every name": lambda: renamed_ev(inputs, "accent"),
        "an escape in every name": lambda: renamed_ev(inputs, "escape"),
    }
    peers = [Peer.on_other_input(name, cut, make, same_after(["cut", "-f", "1-5"])) for name, make in others.items()]
    return Race("evcut -d 10us x.ev", source, count("^X", ["cat", source]), piped([*cut, source]), peers, close=True)


RACES = [stat_json, cut_names]
