"""Holds evstat and evtree to what pstats finds in a profile. Run it with the Python that recorded that.

usage: pstats_agrees.py PROFILE TOLERANCE FUNCTION...

Calls and self times must be exact. An inclusive time may be off by TOLERANCE, as a share of all the
time. The callers and callees of each FUNCTION are held to the same.
"""

import pstats
import subprocess
import sys


def table(*command):
    """The rows that a command makes of the profile's ev text."""
    output = subprocess.run(command, input=TEXT, stdout=subprocess.PIPE, text=True, check=True).stdout
    heading, *rows = (line.split("\t") for line in output.splitlines())
    return [dict(zip(heading, row)) for row in rows]


def labels():
    """The name that each function has in the text, which says where it is too."""
    found = {}
    for line in TEXT.splitlines():
        if line.startswith("I\t"):
            columns = line.split("\t")
            fields = dict(field.split("=", 1) for field in columns[6:])
            found.setdefault((fields.get("file", ""), int(fields.get("line", 0))), set()).add(columns[5])
    result = {}
    for key, figures in STATS.items():
        name = getattr(key[2], "co_name", key[2])
        if figures[1]:
            place = found["" if key[0] == "~" else key[0], key[1]]
            (result[key],) = {name} & place or {label for label in place if label.startswith(name + " ")}
    return result


def assert_near(what, ours, seconds, slack):
    assert abs(int(ours) - seconds * 1e9) <= slack, f"{what}: {ours} ns, but pstats has {seconds} s"


path, tolerance, *focused = sys.argv[1:]
STATS = pstats.Stats(path).stats
TEXT = subprocess.check_output(["pstats2ev", "-q", path], text=True)
LABELS = labels()
SLACK = len(STATS) + float(tolerance) * 1e9 * sum(figures[2] for figures in STATS.values())

rows = {row["name"]: row for row in table("evstat")}
assert len(set(LABELS.values())) == len(LABELS) > 0
assert {name for name, row in rows.items() if row["count"] != "0"} == set(LABELS.values())
for key, label in LABELS.items():
    _, calls, own, inclusive, _ = STATS[key]
    assert int(rows[label]["count"]) == calls, f"{label}: {rows[label]['count']} calls, but pstats has {calls}"
    assert_near(f"self of {label}", rows[label]["self_ns"], own, 1)
    assert_near(f"inclusive of {label}", rows[label]["inclusive_ns"], inclusive, SLACK)

for label in focused:
    (key,) = (key for key in LABELS if LABELS[key] == label)
    edges = {}
    for other in LABELS.keys() - {key}:
        for relation, caller, callee in ("caller", other, key), ("callee", key, other):
            if caller in STATS[callee][4]:
                edges[relation, LABELS[other]] = STATS[callee][4][caller]
    focus = table("evtree", "-f", label)
    related = {(row["relation"], row["name"]): row for row in focus if row["relation"] in ("caller", "callee")}
    assert related.keys() == edges.keys(), f"{label}: {sorted(related)}, but pstats has {sorted(edges)}"
    for relation, edge in edges.items():
        assert_near(f"{relation} of {label}", related[relation]["inclusive_ns"], edge[3], SLACK)
