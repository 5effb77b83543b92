"""Read a Spall file as its viewer does, with none of evtools' code, and fail where it would.

Usage: spall_slices.py FILE            print pid|tid|depth|start|end|name|args, in order of begins
       spall_slices.py FILE SLICES.ev  exit 0 if it holds just these slices, to the nanosecond
"""

import collections
import dataclasses
import decimal
import math
import struct
import sys

from escapes import unescape

decimal.getcontext().prec = 40
Thread = tuple[int, int]


@dataclasses.dataclass
class Slice:
    thread: Thread
    depth: int
    start: int
    name: bytes
    args: bytes
    end: int = -1


class Viewer:
    def __init__(self, data: bytes) -> None:
        self.data = data
        self.at = 0
        self.slices: list[Slice] = []
        self.stacks: dict[Thread, list[Slice]] = collections.defaultdict(list)
        self.latest: dict[Thread, int] = collections.defaultdict(int)
        magic, version, tick, zero = self.take("<QQdQ")
        assert (magic, zero) == (0x0BADF00D, 0) and (version, tick) in [(1, 0.001), (3, 1.0)]
        while self.at < len(data):
            self.read_v1_record() if version == 1 else self.read_buffer()
        assert not any(self.stacks.values()), "a slice never ends"

    def take(self, layout: str) -> tuple:
        self.at += struct.calcsize(layout)
        return struct.unpack_from(layout, self.data, self.at - struct.calcsize(layout))

    def edge(self, kind: int, thread: Thread, ticks: float) -> None:
        assert kind in (3, 4), f"a record of type {kind}"
        assert ticks == int(ticks) and self.latest[thread] <= ticks < 2**63, "a bad time"
        self.latest[thread] = int(ticks)
        stack = self.stacks[thread]
        if kind == 4:
            stack.pop().end = int(ticks)
            return
        name, args = self.take("%ds%ds" % self.take("BB"))
        stack.append(Slice(thread, len(stack), int(ticks), name, args))
        self.slices.append(stack[-1])
        assert len(stack) < 2**16, "too deep"

    def read_v1_record(self) -> None:
        kind, pid, tid, ticks = self.take("<BxIId" if self.data[self.at] == 3 else "<BIId")
        self.edge(kind, (pid, tid), ticks)

    def read_buffer(self) -> None:
        size, tid, pid, _ = self.take("<IIIQ")
        assert size + 20 <= 10 << 20, "a buffer is too large"
        end = self.at + size
        while self.at < end:
            (kind,) = self.take("B")
            if kind in (8, 9):
                self.take("%ds" % self.take("B"))
                assert self.at < end, "a name is last in its buffer"
            else:
                self.edge(kind, (pid, tid), *self.take("<Q"))
        assert self.at == end, "a record runs past its buffer"


def caption(name: bytes, fields: dict[bytes, bytes]) -> bytes:
    path = fields.get(b"url", b"").removeprefix(b"'").removeprefix(b"file://")
    whole = unescape(name + b": " + path if path else name)
    return whole if len(whole) <= 255 else whole[:255].decode(errors="ignore").encode()


def expected_slices(path: str) -> list[tuple[int, int, bytes]]:
    """Pairs as ev(5) says. A begin with no end lasts as its track does; an async one, as all do."""
    with open(path, "rb") as file:
        lines = [line[:-1].split(b"\t") for line in file if line[:1] not in b"#PTM"]
    found = []
    stacks = collections.defaultdict(list)
    latest: dict[object, decimal.Decimal] = {}
    for line in sorted(lines, key=lambda line: decimal.Decimal(line[1].decode())):
        kind, time, duration, process, track, name, *rest = line
        fields = dict(field.split(b"=", 1) for field in rest)
        start = decimal.Decimal(time.decode())
        end = start + decimal.Decimal(duration.decode()) if kind == b"X" else start
        for scope in (process, track), "all":
            latest[scope] = max(end, latest.get(scope, end))
        key: tuple = ((process, track), fields.get(b"@lane"))
        if kind in b"be":
            is_global = fields.get(b"@scope") == b"global"
            key = ("all", is_global or process, fields.get(b"@cat"), fields.get(b"@id"))
        if kind == b"X":
            found.append((start, end, name, fields))
        elif kind in b"Bb":
            stacks[key].append((start, name, fields))
        elif kind in b"Ee" and stacks[key]:
            begun, name, first = stacks[key].pop()
            found.append((begun, end, name, first | fields))
    found += [(s, latest[key[0]], n, f) for key, stack in stacks.items() for s, n, f in stack]
    half = decimal.Decimal("0.5")
    return [(math.floor(s + half), math.floor(e + half), caption(n, f)) for s, e, n, f in found]


def main() -> None:
    with open(sys.argv[1], "rb") as file:
        slices = Viewer(file.read()).slices
    if len(sys.argv) == 2:
        for s in slices:
            figures = (*s.thread, s.depth, s.start, s.end)
            sys.stdout.buffer.write(b"%d|%d|%d|%d|%d|%s|%s\n" % (*figures, s.name, s.args))
        return
    want = sorted(expected_slices(sys.argv[2]))
    origin = want[0][0] if want and not 0 <= want[0][0] < 2**52 else 0
    got = sorted((s.start + origin, s.end + origin, s.name) for s in slices)
    assert got == want, f"differ in {sorted(set(got) ^ set(want))[:6]}"
    print(len(got))


if __name__ == "__main__":
    main()
