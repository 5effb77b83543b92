"""Hold the ev text on standard input to a CSV of name,count,total_ns, within 2 ns a slice.

Usage: totals.py ANSWERS.csv [NAME=COUNT,TOTAL_NS]...
Each further argument replaces a row on which the judge is wrong. A slice that never ends adds no
time. The stream may have names that the answers lack. Pairing is done here, not by evtools.
"""

import collections
import csv
import decimal
import sys
from collections.abc import Iterator

from escapes import unescape


def slices(lines: list[list[bytes]]) -> Iterator[tuple[bytes, decimal.Decimal]]:
    nothing = decimal.Decimal(0)
    timed = [(decimal.Decimal(c[1].decode()), c) for c in lines if c[0] in b"XBEIbne"]
    stacks: dict[object, list[tuple[bytes, decimal.Decimal]]] = collections.defaultdict(list)
    for time, (kind, _, duration, process, track, name, *rest) in sorted(timed, key=lambda t: t[0]):
        fields = dict(field.split(b"=", 1) for field in rest)
        key: object = (process, track, fields.get(b"@lane"))
        if kind in b"be":
            scope = None if fields.get(b"@scope") == b"global" else process
            key = ("async", scope, fields.get(b"@cat"), fields.get(b"@id"))
        if kind in b"Bb":
            stacks[key].append((unescape(name), time))
        elif kind in b"Ee" and stacks[key]:
            begun, start = stacks[key].pop()
            yield begun, time - start
        elif kind == b"X" and b"@open" not in fields:
            yield unescape(name), decimal.Decimal(duration.decode())
        elif kind in b"XIn":
            yield unescape(name), nothing
    yield from ((name, nothing) for stack in stacks.values() for name, _ in stack)


def main() -> int:
    with open(sys.argv[1], newline="", encoding="utf-8", errors="replace") as file:
        answers = {name: (int(n), int(ns)) for name, n, ns in list(csv.reader(file))[1:]}
    for correction in sys.argv[2:]:
        name, figures = correction.rsplit("=", 1)
        count, total = figures.split(",")
        answers[name] = int(count), int(total)

    found: dict[str, list[decimal.Decimal]] = collections.defaultdict(list)
    for name, duration in slices([line[:-1].split(b"\t") for line in sys.stdin.buffer]):
        found[name.decode(errors="replace")].append(duration)
    faults = [
        f"{name!r}: expected {n} in {ns} ns, got {len(found[name])} in {sum(found[name])} ns"
        for name, (n, ns) in answers.items()
        if len(found[name]) != n or abs(sum(found[name]) - ns) > 2 * n
    ]
    print(*faults, sep="\n", end="")
    return 1 if faults or not answers else 0


if __name__ == "__main__":
    sys.exit(main())
