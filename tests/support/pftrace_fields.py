"""Take fields out of a Perfetto trace, with no help from evtools.

Usage: pftrace_fields.py packets NUMBER... <IN >OUT   leaves out each packet that has one of these fields
       pftrace_fields.py private <IN >OUT             leaves out every field that is not Perfetto's
"""

import sys
from collections.abc import Iterator

PRIVATE = {25974, 25975, 25976}
HAVE_ORIGIN = {60, 126}


def read_varint(data: bytes, at: int) -> tuple[int, int]:
    value = shift = 0
    while True:
        value |= (data[at] & 127) << shift
        shift += 7
        at += 1
        if data[at - 1] < 128:
            return value, at


def varint(value: int) -> bytes:
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + varint(value >> 7)


def fields(data: bytes) -> Iterator[tuple[int, bytes, bytes]]:
    """The number, the contents and all the bytes of each."""
    at = 0
    while at < len(data):
        start = at
        tag, at = read_varint(data, at)
        if tag & 7 in (0, 2):
            value, at = read_varint(data, at)
        size = value if tag & 7 == 2 else {0: 0, 1: 8, 5: 4}[tag & 7]
        at += size
        yield tag >> 3, data[at - size:at], data[start:at]


def message(number: int, contents: bytes) -> bytes:
    return varint(number << 3 | 2) + varint(len(contents)) + contents


def public(data: bytes, parents: set[int]) -> bytes:
    return b"".join(message(number, public(contents, set())) if number in parents else whole
                    for number, contents, whole in fields(data) if number not in PRIVATE)


def main() -> None:
    numbers = {int(each) for each in sys.argv[2:]}
    for _, packet, whole in fields(sys.stdin.buffer.read()):
        if sys.argv[1] == "private":
            sys.stdout.buffer.write(message(1, public(packet, HAVE_ORIGIN)))
        elif numbers.isdisjoint(number for number, _, _ in fields(packet)):
            sys.stdout.buffer.write(whole)


if __name__ == "__main__":
    main()
