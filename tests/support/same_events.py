"""Hold the ev text on standard input to a file of it: the same events, to the nanosecond.

Usage: same_events.py EXPECTED.ev
Begins are paired with ends, and counters split into series, here and not by evtools. Lanes are not
compared, nor the tracks of async slices, nor how long an open slice lasts.
"""

import collections
import decimal
import math
import re
import sys
from collections.abc import Iterable, Iterator

Fields = dict[str, object]

NUMBER = re.compile(r"-?[\d.e+-]+|nan|-?inf")


def typed(value: str) -> object:
    """A double has many spellings, and a text may have a quote that it does not need."""
    if re.fullmatch(r"-?\d+(\.\d+|(\.\d+)?[eE][-+]?\d+)", value):
        return float(value)
    is_text = not re.fullmatch(r"-?\d+|0x[\da-f]+|true|false|null|nan|-?inf|[\[{].*", value)
    return "'" + value.removeprefix("'") if is_text else value


def rounded(time: decimal.Decimal) -> int:
    return math.floor(time + decimal.Decimal("0.5"))


def row(kind: str, times: list[decimal.Decimal], place: list[str], fields: Fields) -> str:
    process, track, name = place
    if kind == "X" and "@id" in fields:
        track = "async"
    kept = sorted((key, str(value)) for key, value in fields.items() if key != "@lane")
    return str((kind, [rounded(time) for time in times], process, track, name, kept))


def rows(text: Iterable[str]) -> Iterator[str]:
    lines = [line.rstrip("\n").split("\t") for line in text if line[0] not in "#PT"]
    begins: dict[object, list[tuple[decimal.Decimal, list[str], Fields]]] = {}
    timed = [(decimal.Decimal(0 if line[0] == "M" else line[1]), line) for line in lines]
    for time, (kind, _, duration, *rest) in sorted(timed, key=lambda each: each[0]):
        place = rest[:3]
        fields = {k: v if k[:1] == "@" else typed(v) for k, v in (f.split("=", 1) for f in rest[3:])}
        scope = None if fields.get("@scope") == "global" else place[0]
        key = (scope, fields.get("@cat"), fields.get("@id"), "async")
        stack = begins.setdefault(key if kind in "be" else (*place[:2], fields.get("@lane")), [])
        attributes = {key: value for key, value in fields.items() if key.startswith("@")}
        arguments = {key: value for key, value in fields.items() if key not in attributes}
        if kind in "Bb":
            stack.append((time, place, fields))
        elif kind in "Ee" and stack:
            named = [i for i, begin in enumerate(stack) if kind == "e" and begin[1][2] == place[2]]
            start, place, fields = stack.pop(named[-1] if named else -1)
            yield row("X", [start, time], place, fields | arguments)
        elif kind == "X" and fields.get("@open") not in ("end", "both"):
            yield row("X", [time, time + decimal.Decimal(duration)], place, fields)
        elif kind == "C":
            numbers = {k: v for k, v in arguments.items() if NUMBER.fullmatch(str(v))}
            yield from (row("C", [time], place, attributes | {k: v}) for k, v in numbers.items())
        elif kind not in "Ee":
            yield row(kind, [time], place, fields)
    for start, place, fields in (begin for stack in begins.values() for begin in stack):
        yield row("X", [start], place, fields | {"@open": "end"})


def main() -> int:
    with open(sys.argv[1], encoding="utf-8") as file:
        expected = collections.Counter(rows(file))
    with open(sys.stdin.fileno(), encoding="utf-8") as file:
        found = collections.Counter(rows(file))
    faults = [f"missing {each}" for each in expected - found][:5]
    faults += [f"extra {each}" for each in found - expected][:5]
    print(*faults, sep="\n", end="")
    return 1 if faults or not expected else 0


if __name__ == "__main__":
    sys.exit(main())
