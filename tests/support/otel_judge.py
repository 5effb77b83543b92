"""Print what a table of spans implies, in the form that one of our programs would.

    otel_judge.py totals | stacks | arrows | spans TABLE

A row of the table has a span's id, parent, service, name, start, end, status and number of events.
With "bound", it reads ev text in place of a table, and prints the arrows as ev(5) attaches them.
"""

import collections
import pathlib
import sys

what, path = sys.argv[1:]
rows = [line.split("\t") for line in pathlib.Path(path).read_text(encoding="utf-8").splitlines()]
Span = collections.namedtuple("Span", "id parent service name start end status events")


def bound():
    slices, points = collections.defaultdict(list), collections.defaultdict(dict)
    for row in rows:
        fields = dict(field.split("=", 1) for field in row[6:])
        lane = (*row[3:5], fields.get("@lane"))
        if row[0] == "X":
            slices[lane].append((int(row[1]), int(row[1]) + int(row[2]), fields["span_id"].lstrip("'")))
        elif row[0] in "sf":
            points[fields["@id"]][row[0]] = (int(row[1]), lane)

    def innermost(time, lane):
        return max((start, -end, id) for start, end, id in slices[lane] if start <= time <= end)[2]

    for flow in points.values():
        assert flow["s"][0] <= flow["f"][0]
        yield f"{innermost(*flow['s'])}|{innermost(*flow['f'])}"


def self_time(span, children):
    """The sum of the stretches between edges that no child covers."""
    inner = {edge for child in children for edge in (child.start, child.end) if span.start < edge < span.end}
    edges = sorted({span.start, span.end} | inner)
    return sum(b - a for a, b in zip(edges, edges[1:]) if not any(c.start <= a and b <= c.end for c in children))


def implied():
    spans = {row[0]: Span(*row[:4], *map(int, row[4:])) for row in rows}
    children = collections.defaultdict(list)
    totals, stacks = collections.defaultdict(lambda: [0, 0, 0]), collections.Counter()
    for span in spans.values():
        children[span.parent].append(span)
    for span in spans.values():
        own, parent = self_time(span, children[span.id]), spans.get(span.parent)
        totals[span.name] = [a + b for a, b in zip(totals[span.name], (1, span.end - span.start, own))]
        if what == "arrows" and parent and (span.start >= parent.start or span.end > parent.start):
            yield f"{parent.id}|{span.id}"
        if what == "spans":
            yield "|".join(map(str, span))
        stack = span.name
        while parent:
            stack, parent = f"{parent.name};{stack}", spans.get(parent.parent)
        stacks[stack] += own
    if what == "totals":
        yield from ("\t".join(map(str, [*figures, name])) for name, figures in totals.items())
    if what == "stacks":
        yield from (f"{stack} {ns}" for stack, ns in stacks.items() if ns)


print(*sorted(bound() if what == "bound" else implied()), sep="\n")
