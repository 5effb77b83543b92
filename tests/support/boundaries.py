"""Print the lengths at which a file could be cut with no reader able to see it.

These come from the framing of each format alone.
"""

import pathlib
import re
import struct
import sys
from collections.abc import Callable, Iterator

Step = Callable[[bytes, int], int]


def number(data: bytes, at: int, layout: str) -> int:
    return int(struct.unpack_from("<" + layout, data, at)[0])


def fxt_record(data: bytes, at: int) -> int:
    header = number(data, at, "Q")
    return at + 8 * (header >> 4 & (2**32 - 1 if header & 15 == 15 else 4095))


def jfr_chunk(data: bytes, at: int) -> int:
    return at + int.from_bytes(data[at + 8:at + 16], "big")


def protobuf_field(data: bytes, at: int) -> int:
    length = shift = 0
    while True:
        at += 1
        length |= (data[at] & 127) << shift
        shift += 7
        if data[at] < 128:
            return at + 1 + length


def spall_record(data: bytes, at: int) -> int:
    if number(data, 8, "Q") == 3:
        return at + 20 + number(data, at, "I")
    return at + (20 + data[at + 18] + data[at + 19] if data[at] == 3 else 17)


def go_generation(data: bytes, at: int) -> int:
    """Each batch has three numbers, and then its records after their length."""
    end_mark = 52
    while data[at] != end_mark:
        at += len(re.findall(rb"(?:[\x80-\xff]*[\0-\x7f]){4}", data[at:at + 41])[0])
        at = protobuf_field(data, at - 1)
    return at + 1


def perf_record(data: bytes, at: int) -> int:
    auxtrace = 71
    payload = number(data, at + 8, "Q") if number(data, at, "I") == auxtrace else 0
    return at + number(data, at + 6, "H") + payload


def spe_record(data: bytes, at: int) -> int:
    """Or one byte of the padding between records."""
    if data[at] == 0:
        return at + 1
    while True:
        at += data[at] & 0xE0 == 0x20
        header = data[at]
        at += 1 + (1 << (header >> 4 & 3) if header >= 0x20 else 0)
        if header in (0x01, 0x71):
            return at


def walk(data: bytes, at: int, step: Step) -> Iterator[int]:
    while at < len(data):
        yield at
        at = step(data, at)


def boundaries(path: pathlib.Path) -> Iterator[int]:
    data = path.read_bytes()
    steps: dict[str, tuple[int, Step]] = {
        ".fxt": (0, fxt_record),
        ".jfr": (0, jfr_chunk),
        ".gotrace": (16, go_generation),
        ".pb": (0, protobuf_field),
        ".pftrace": (0, protobuf_field),
        ".spall": (32, spall_record),
        ".spe": (0, spe_record),
    }
    if path.suffix in steps:
        yield from (at for at in walk(data, *steps[path.suffix]) if at)
    elif path.suffix == ".data" and number(data, 8, "Q") == 16:
        yield from walk(data, 16, perf_record)
    elif path.name.endswith(".perf.txt"):
        # An empty line ends a sample, but need not follow the last if its root is known, nor the only one.
        yield from (line.end() for line in re.finditer(rb"\)\n", data[:data.index(b"\n\n") + 1]))
        for gap in re.finditer(rb"\n\n", data):
            yield from range(gap.start(), gap.end() + 1)
    elif path.suffix == ".folded":
        yield from (at for at in range(len(data)) if re.search(rb" [0-9]+\n?\Z", data[:at]))
    elif path.suffix in (".ftrace", ".jsonl", ".ninja_log"):
        yield from (at for at in range(1, len(data)) if b"\n" in data[at - 1:at + 1])
    elif path.suffix == ".strace":
        yield from (end.end() for end in re.finditer(rb"\n|[0-9]>(?=\n)|\+\+\+(?=\n)", data))
    elif path.suffix in (".json", ".cpuprofile", ".heapprofile"):
        yield from range(len(data.rstrip()), len(data))


if __name__ == "__main__":
    print(*boundaries(pathlib.Path(sys.argv[1])), sep="\n")
