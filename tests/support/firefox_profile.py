"""Holds ev text on standard input to the Firefox profile in argv[1], as Python reads that.

Every sample must be there, at its time and depth, with each thread's CPU time; and every edge of every marker.
"""

import collections
import decimal
import json
import sys


def ns(milliseconds):
    return round(milliseconds * 10**6)


def rows(table):
    if "schema" in table:
        return [{key: row[at] for key, at in table["schema"].items() if at < len(row)} for row in table["data"]]
    arrays = {key: array for key, array in table.items() if isinstance(array, list)}
    return [dict(zip(arrays, row)) for row in zip(*arrays.values())]


def threads(profile, start):
    for thread in profile["threads"]:
        yield thread, ns(profile["meta"]["startTime"]) - start
    for process in profile.get("processes", []):
        yield from threads(process, start)


def edges(marker):
    data = marker.get("data") or {}
    if "phase" in marker:
        start, end = marker["startTime"], marker["endTime"]
        return [[("at", start)], [("start", start), ("end", end)], [("start", start)], [("end", end)]][marker["phase"]]
    if data.get("startTime") != data.get("endTime"):
        return [("start", data["startTime"]), ("end", data["endTime"])]
    return [(data.get("interval", "at"), marker["time"])]


def expected(profile):
    found, cpu = collections.Counter(), collections.Counter()
    unit = 1 if profile["meta"].get("sampleUnits", {}).get("threadCPUDelta") == "ns" else 1000
    for thread, shift in threads(profile, ns(profile["meta"]["startTime"])):
        strings = thread.get("stringTable") or thread.get("stringArray")
        depths = []
        for stack in rows(thread["stackTable"]):
            depths.append(1 if stack["prefix"] is None else depths[stack["prefix"]] + 1)
        for sample in rows(thread["samples"]):
            found["sample", ns(sample["time"]) + shift, 1 if sample["stack"] is None else depths[sample["stack"]]] += 1
            if sample.get("threadCPUDelta") is None:
                cpu[thread.get("tid")] = -float("inf")
            cpu[thread.get("tid")] += (sample.get("threadCPUDelta") or 0) * unit
        for marker in rows(thread["markers"]):
            found.update((edge, ns(time) + shift, strings[marker["name"]]) for edge, time in edges(marker))
    return found, collections.Counter(total for total in cpu.values() if total > 0)


def given(lines):
    found, cpu = collections.Counter(), collections.Counter()
    for line in lines:
        kind, time, length, _, track, name, *rest = line.rstrip("\n").split("\t")
        fields = dict(field.split("=", 1) for field in rest)
        if "@stack" in fields:
            found["sample", int(time), fields["@stack"].count(";") + 1] += 1
            cpu[track] += int(fields["@weight"])
        elif kind in "IXBbEe":
            found["at" if kind == "I" else "end" if kind in "Ee" else "start", int(time), name] += 1
        if kind == "X":
            found["end", int(time) + int(length), name] += 1
    return found, collections.Counter(cpu.values())


with open(sys.argv[1], encoding="utf-8") as file:
    wanted, wanted_cpu = expected(json.load(file, parse_float=decimal.Decimal))
got, got_cpu = given(sys.stdin)
assert wanted and got == wanted, (list(wanted - got)[:5], list(got - wanted)[:5])
assert not wanted_cpu - got_cpu, (wanted_cpu, got_cpu)
