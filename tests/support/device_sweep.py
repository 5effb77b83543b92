"""Holds evgpu and evtag to a sweep over a trace's own JSON, which shares no code or method with them.

usage: device_sweep.py devices|steps|gaps|ops TRACE.json.gz <TSV
"""

import collections
import csv
import gzip
import json
import re
import sys
from decimal import Decimal

CATEGORIES = {"kernel", "gpu_memcpy", "gpu_memset", "Kernel", "Memcpy", "Memset"}
FIGURES = "span", "idle", "compute", "communication", "memory", "overlap"

question, path = sys.argv[1:]
events = json.load(gzip.open(path), parse_float=Decimal)["traceEvents"]
names = {
    (e["pid"], e.get("tid") if e["name"] == "thread_name" else None): e["args"]["name"]
    for e in events
    if e.get("name") in ("process_name", "thread_name")
}
slices = [e for e in events if e.get("ph") == "X"]
for e in slices:
    e["start"], e["end"] = 1000 * Decimal(e["ts"]), 1000 * (Decimal(e["ts"]) + Decimal(e["dur"]))


def device_of(e):
    process, track = names.get((e["pid"], None), ""), names.get((e["pid"], e["tid"]), "")
    if e.get("cat") in CATEGORIES:
        return f"GPU:{e['args']['device']}"
    if ("/device:GPU" in process and track.startswith("Stream")) or ("/device:TPU" in process and track == "XLA Ops"):
        return process.split("/device:")[1]


def class_of(e):
    if re.match("nccl|all-reduce", e["name"]):
        return "communication"
    return "memory" if re.match("Memcpy|Memset|CopyDevice|.*[Ff]illBuffer|copy-", e["name"]) else "compute"


def sweep(work, others=()):
    """The figures, and the idle stretches. The device's other work fills gaps and hides communication."""
    first, last = min(e["start"] for e in work), max(e["end"] for e in work)
    kinds = [(e, class_of(e)) for e in work] + [(e, "other " + class_of(e)) for e in others]
    edges = sorted(
        (min(max(e[edge], first), last), change, kind)
        for e, kind in kinds
        for edge, change in (("start", 1), ("end", -1))
    )
    running, totals, gaps = collections.Counter(), collections.Counter(), []
    for (time, change, kind), (until, _, _) in zip(edges, edges[1:]):
        running[kind] += change
        active = ["span", *(kind for kind, count in running.items() if count > 0)]
        if len(active) == 1 and until > time:
            active.append("idle")
            gaps.append(until - time)
        if ("compute" in active or "other compute" in active) and "communication" in active:
            active.append("overlap")
        totals.update(dict.fromkeys(active, until - time))
    return [totals[figure] for figure in FIGURES], gaps


work = [e for e in slices if device_of(e)]
calls = {e["args"]["correlation"]: e for e in slices if e.get("cat") in ("cuda_runtime", "cuda_driver", "Runtime")}
steps = [e for e in slices if e["name"].startswith("ProfilerStep#") and e.get("cat") != "gpu_user_annotation"]


def step_of(e):
    call = calls.get(e["args"]["correlation"])
    return next((s["name"].split("#")[1] for s in steps if call and s["start"] <= call["start"] < s["end"]), "-")


def operators():
    """The innermost operator or annotation around each call, by a stack for each thread."""
    around, stacks = {}, collections.defaultdict(list)
    hosts = [e for e in slices if e.get("cat") in ("cpu_op", "Operator", "user_annotation") and e not in steps]
    for e in sorted(hosts + list(calls.values()), key=lambda e: (e["start"], -e["end"])):
        stack = stacks[e["pid"], e["tid"]]
        while stack and stack[-1]["end"] <= e["start"] and stack[-1]["end"] < e["end"]:
            stack.pop()
        if "correlation" not in e["args"]:
            stack.append(e)
        elif stack:
            around[e["args"]["correlation"]] = stack[-1]["name"]
    return around


rows = list(csv.DictReader(sys.stdin, delimiter="\t", quoting=csv.QUOTE_NONE))
groups = collections.defaultdict(list)
for e in work:
    groups[device_of(e), step_of(e) if question == "steps" else None].append(e)
if question == "ops":
    around, expected = operators(), collections.defaultdict(lambda: [0])
    for e in work:
        expected[around.get(e["args"]["correlation"], "-")][0] += e["end"] - e["start"]
    found = {row["op"]: [Decimal(row["total_ns"])] for row in rows}
elif question == "gaps":
    expected = {"longest": sorted((gap for some in groups.values() for gap in sweep(some)[1]), reverse=True)[:10]}
    found = {"longest": [Decimal(row["idle_ns"]) for row in rows]}
else:
    expected = {}
    for (device, step), some in groups.items():
        others = [e for key in groups if key[0] == device and key[1] != step for e in groups[key]]
        expected[device, step] = sweep(some, others)[0]
        if step == "-":
            expected[device, step][FIGURES.index("idle")] = 0
    found = {(row["device"], row.get("step")): [Decimal(row[f"{figure}_ns"]) for figure in FIGURES] for row in rows}

# XLA writes its times through a double, and a duration of 0 as a picosecond.
tolerance = 0 if calls else Decimal(len(work)) / 500
assert expected and expected.keys() == found.keys(), (sorted(expected), sorted(found))
for key, figures in expected.items():
    assert len(figures) == len(found[key]), (key, figures, found[key])
    assert all(abs(a - b) <= tolerance for a, b in zip(figures, found[key])), (key, figures, found[key])
