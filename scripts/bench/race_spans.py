"""OpenTelemetry's spans and V8's heap profiles, against Python's json module; and a long log of ninja's."""

import json
import pathlib
import random
import sys

from inputs import HERE, NODE_MODULES, Inputs
from measure import Pipeline, run, text_of, works
from races import Peer, Race, count, installed, piped, table_totals

import make_heapprofile
import make_ninja
import make_otlp

REQUESTS = 14_000  # about 100,000 spans in 58 MB

# Each leaves at once, since freeing what it has loaded is no part of reading.
LOAD_SPANS = """
import json, os, sys
batches = [json.loads(line) for line in open(sys.argv[1])]
spans = [s for b in batches for r in b["resourceSpans"] for scope in r["scopeSpans"] for s in scope["spans"]]
print(sum(int(s["endTimeUnixNano"]) - int(s["startTimeUnixNano"]) for s in spans), flush=True)
os._exit(0)"""
LOAD_HEAP = """
import json, os, sys
nodes = [json.load(open(sys.argv[1]))["head"]]
for node in nodes:
    nodes += node["children"]
print(sum(node["selfSize"] for node in nodes), flush=True)
os._exit(0)"""


def write_seeded_spans(path: pathlib.Path, requests: int) -> None:
    rng = random.Random(1)
    more = make_otlp.attributes({"http.request.method": "GET", "server.address": "shop.example", "server.port": 80})

    def request(start: int) -> list[make_otlp.Json]:
        trace, root = rng.getrandbits(128), rng.getrandbits(64)
        calls = [((trace, rng.getrandbits(64), root), f"call {i}", (start + i, start + i + 2)) for i in range(1, 10)]
        calls.append(((trace, root, 0), "GET /cart", (start, start + 20)))
        return [make_otlp.span(*call, attributes=more) for call in calls]

    with path.open("w", encoding="utf-8") as file:
        for first in range(0, requests, 50):
            file.write(make_otlp.batch("web", *(span for i in range(first, first + 50) for span in request(i))))


def spans_of(inputs: Inputs) -> pathlib.Path:
    requests = REQUESTS * inputs.scale
    if not (installed("node") and works(["node", "-e", "require('@opentelemetry/otlp-transformer')"])):
        return inputs.kept("seeded.otlp.jsonl", lambda path: write_seeded_spans(path, requests))
    recorder = HERE.parent.parent / "tests/support/otel_record.mjs"
    return inputs.kept("shop.otlp.jsonl", lambda path: run(Pipeline([["node", recorder, str(requests), path]])))


def write_seeded_heap(path: pathlib.Path, scale: int) -> None:
    rng = random.Random(1)

    def tree(depth: int) -> object:
        function = rng.randrange(3000)
        children = [tree(depth + 1) for _ in range(0 if depth == 60 else 2 if depth % 4 == 1 else 1)]
        size = 0 if children else 1024 * rng.randrange(1, 9)
        return make_heapprofile.node(f"check{function}", "file:///src/compiler.js", function * 40, size, *children)

    head = make_heapprofile.node("(root)", "", -1, 0, *(tree(1) for _ in range(2 * scale)))
    path.write_text(json.dumps({"head": head, "samples": []}, separators=(",", ":")), encoding="utf-8")


def heap_of(inputs: Inputs) -> pathlib.Path:
    typescript = NODE_MODULES / "typescript/lib"

    def capture(path: pathlib.Path) -> None:
        """The compiler checks itself, and finds type errors: its exit status means nothing."""
        profiled = ["--heap-prof", "--heap-prof-interval=4096", f"--heap-prof-dir={path.parent}"]
        check = ["--allowJs", "--checkJs", "--noEmit", "--target", "esnext", f"{typescript}/_tsc.js"]
        works(["node", *profiled, f"--heap-prof-name={path.name}", f"{typescript}/tsc.js", *check])

    if typescript.exists() and inputs.scale == 1:
        return inputs.kept("tsc.heapprofile", capture)
    return inputs.kept("seeded.heapprofile", lambda path: write_seeded_heap(path, inputs.scale))


def ninja_log_of(inputs: Inputs) -> pathlib.Path:
    def write(path: pathlib.Path) -> None:
        rng = random.Random(1)
        ends = range(3000, 3000 + 50 * 200_000 * inputs.scale, 50)
        steps = [(end - rng.randrange(3000), end, [f"obj/part{end % 997}/source{end}.o"]) for end in ends]
        path.write_text("# ninja log v5\n" + make_ninja.build(0, steps), encoding="utf-8")

    return inputs.kept("seeded.ninja_log", write)


def otlp(inputs: Inputs) -> Race:
    source = spans_of(inputs)

    def same_time(ours: pathlib.Path, theirs: pathlib.Path) -> bool:
        return sum(int(ns) for _, ns in table_totals(ours).values()) == int(theirs.read_text())

    peer = Peer("json.loads", True, piped([sys.executable, "-c", LOAD_SPANS, source]), same_time)
    spans = count("^X", ["otlp2ev", "-q", source])
    return Race("evstat x.otlp.jsonl", source, spans, piped(["evstat", "-q", source]), [peer])


def heapprofile(inputs: Inputs) -> Race:
    source = heap_of(inputs)

    def same_bytes(ours: pathlib.Path, theirs: pathlib.Path) -> bool:
        return int(text_of(["awk", '{ sum += $1 } END { printf "%.0f", sum }', ours])) == int(theirs.read_text())

    peer = Peer("json.load", True, piped([sys.executable, "-c", LOAD_HEAP, source]), same_bytes)
    return Race("evstat x.heapprofile", source, count("^I", ["heapprof2ev", source]), piped(["evstat", source]), [peer])


RACES = [otlp, heapprofile]
