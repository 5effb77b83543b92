"""Real traces from EVTOOLS_CORPUS, made long by repeating them in time. Only their times and ids are changed."""

import dataclasses
import gzip
import itertools
import json
import pathlib
import re
import struct
from collections.abc import Callable, Iterable, Iterator

from inputs import CORPUS
from measure import text_of

import wire
from wire import varint

# Bytes that every copy has, or a function from the number of a copy to its own.
Piece = bytes | Callable[[int], bytes]

# Gives the parts of a file from the trace, the nanoseconds from one copy to the next, and the number of copies.
Repeater = Callable[[bytes, int, int], Iterable[bytes]]

# Which fields of a protobuf message hold a time, or messages that do. Of packed deltas, the first is the time.
Times = dict[int, "Times | None"]
PERFETTO_TIMES: Times = {1: {8: None, 6: {1: {2: None}}, 1: {2: {1: None}, 4: {1: None, 7: None}}}}
PERFETTO_STARTS = (33, 69)  # the configuration, and the service's events
PERFETTO_DROPPED = 42
XSPACE_PLANE, XSPACE_LINE, XSPACE_LINE_TIME = 1, 3, 3

IDS_OF_A_COPY = 10**7


def copies_of(pieces: Iterable[Piece], copies: int, between: bytes = b"") -> Iterator[bytes]:
    fewer: list[Piece] = []
    for is_constant, run in itertools.groupby(pieces, lambda piece: isinstance(piece, bytes)):
        fewer += [b"".join(piece for piece in run if isinstance(piece, bytes))] if is_constant else run
    for copy in range(copies):
        yield between if copy else b""
        yield b"".join([piece if isinstance(piece, bytes) else piece(copy) for piece in fewer])


def with_numbers(text: bytes, pattern: bytes, step_of: Callable[[bytes], int]) -> Iterator[Piece]:
    """The pattern's groups are what comes before a number, and the number."""

    def growing(number: int, step: int) -> Piece:
        return lambda copy: b"%d" % (number + copy * step)

    parts = re.split(pattern, text)
    yield parts[0]
    for label, number, rest in zip(parts[1::3], parts[2::3], parts[3::3]):
        yield from (label, growing(int(number), step_of(label)), rest)


def chrome_json(data: bytes, period_ns: int, copies: int) -> Iterator[bytes]:
    text = data.decode()
    start = text.index("[", text.index('"traceEvents"'))
    _, end = json.JSONDecoder().raw_decode(text, start)
    pattern = rb'("(?:ts|id|correlation|External id)": ?)(\d+)'
    events = text[start + 1 : end - 1].encode()
    yield text[: start + 1].encode()
    yield from copies_of(
        with_numbers(events, pattern, lambda key: period_ns // 1000 if b"ts" in key else IDS_OF_A_COPY), copies, b","
    )
    yield text[end - 1 :].encode()


def timed_lines(data: bytes, period_ns: int, copies: int) -> Iterator[bytes]:
    """As ftrace and perf script print them, with any lines of a stack. A page of HTML around them is dropped."""
    pattern = rb"( )(\d+)(?=\.\d{6}: )"
    lines = (line for line in data.splitlines(True) if re.search(pattern, line) or line[:1] in b"\t\n")
    return copies_of(with_numbers(b"".join(lines), pattern, lambda _: period_ns // 10**9 + 1), copies)


def untimed(data: bytes, period_ns: int, copies: int) -> Iterator[bytes]:
    return copies_of([data], copies)


def fuchsia(data: bytes, period_ns: int, copies: int) -> Iterator[bytes]:
    """For a clock that ticks in nanoseconds. An event's second word is its time, and a whole slice's last its end."""

    def time_at(at: int) -> Piece:
        (ticks,) = struct.unpack_from("<Q", data, at)
        return lambda copy: struct.pack("<Q", ticks + copy * period_ns)

    pieces: list[Piece] = []
    at = 0
    while at < len(data):
        (head,) = struct.unpack_from("<Q", data, at)
        end = at + 8 * (head >> 4 & 0xFFF)
        if head & 0xF != 4:
            pieces.append(data[at:end])
        elif head >> 16 & 0xF != 4:
            pieces += [data[at : at + 8], time_at(at + 8), data[at + 16 : end]]
        else:
            pieces += [data[at : at + 8], time_at(at + 8), data[at + 16 : end - 8], time_at(end - 8)]
        at = end
    return copies_of(pieces, copies)


@dataclasses.dataclass
class Field:
    number: int
    tag: bytes
    value: bytes  # without any length
    is_sized: bool

    def head(self, length: int) -> bytes:
        return self.tag + (varint(length) if self.is_sized else b"")

    def whole(self) -> bytes:
        return self.head(len(self.value)) + self.value


def read_varint(data: bytes, at: int) -> tuple[int, int]:
    """The number, and where it ends."""
    end = at + 1
    while data[end - 1] > 127:
        end += 1
    return sum((byte & 127) << 7 * i for i, byte in enumerate(data[at:end])), end


def fields_of(message: bytes) -> Iterator[Field]:
    at = 0
    while at < len(message):
        tag, start = read_varint(message, at)
        number, after = read_varint(message, start) if tag & 7 in (0, 2) else (0, start)
        end = after + {0: 0, 1: 8, 2: number, 5: 4}[tag & 7]
        yield Field(tag >> 3, message[at:start], message[after if tag & 7 == 2 else start : end], tag & 7 == 2)
        at = end


def moved_fields(fields: Iterable[Field], times: Times, period_ns: int) -> Iterator[Piece]:
    def first_moved(value: bytes) -> list[Piece]:
        time, end = read_varint(value, 0)

        def moved(copy: int) -> bytes:
            spelled = varint(time + copy * period_ns)
            assert len(spelled) == end, "the lengths of the messages around it are those of the first copy"
            return spelled

        return [moved, value[end:]]

    for field in fields:
        if field.number not in times or not field.value:
            yield field.whole()
            continue
        inner = times[field.number]
        pieces = list(moved_fields(fields_of(field.value), inner, period_ns)) if inner else first_moved(field.value)
        yield field.head(sum(len(piece if isinstance(piece, bytes) else piece(0)) for piece in pieces))
        yield from pieces


def perfetto(data: bytes, period_ns: int, copies: int) -> Iterator[bytes]:
    """It leaves out what tells where a recording or a sequence starts, so that the copies make one recording."""
    packets = [each for each in fields_of(data) if all(f.number not in PERFETTO_STARTS for f in fields_of(each.value))]
    for each in packets:
        each.value = b"".join(field.whole() for field in fields_of(each.value) if field.number != PERFETTO_DROPPED)
    return copies_of(moved_fields(packets, PERFETTO_TIMES, period_ns), copies)


def xspace(data: bytes, period_ns: int, copies: int) -> Iterator[bytes]:
    """The lines are repeated within their planes."""
    for plane in (field for field in fields_of(data) if field.number == XSPACE_PLANE):
        fields = list(fields_of(plane.value))
        parts = [field.whole() for field in fields if field.number != XSPACE_LINE]
        for line in (list(fields_of(field.value)) for field in fields if field.number == XSPACE_LINE):
            time = sum(read_varint(field.value, 0)[0] for field in line if field.number == XSPACE_LINE_TIME)
            rest = b"".join(field.whole() for field in line if field.number != XSPACE_LINE_TIME)
            starts = (wire.field(XSPACE_LINE_TIME, time + copy * period_ns) for copy in range(copies))
            parts += (wire.field(XSPACE_LINE, start + rest) for start in starts)
        yield plane.head(sum(map(len, parts)))
        yield from parts


@dataclasses.dataclass
class RealTrace:
    name: str  # in the corpus
    repeat: Repeater

    def parts(self, events: int, most_bytes: float = float("inf")) -> tuple[Iterable[bytes], int]:
        """The copies that come nearest to so many events, or to so many bytes if those are fewer; and their period."""
        assert CORPUS
        data = gzip.decompress((CORPUS / self.name).read_bytes())
        rows = (line.split("\t") for line in text_of(["any2ev", "-q", CORPUS / self.name]).split("\n"))
        spans = [(float(row[1]), float(row[2].replace("-", "0"))) for row in rows if row[0][:1] not in "#PTM"]
        length = max(start + duration for start, duration in spans) - min(spans)[0]
        copies = max(round(min(events / len(spans), most_bytes / len(data))), 1)
        period_ns = (int(length) // 10**6 + 1) * 10**6
        return self.repeat(data, period_ns, copies), period_ns

    def write(self, path: pathlib.Path, events: int, most_bytes: float) -> None:
        with path.open("wb") as file:
            file.writelines(self.parts(events, most_bytes)[0])


PYTORCH = RealTrace("training/qwen-h100.json.gz", chrome_json)
ANDROID = RealTrace("system/android12-app-startup.pftrace.gz", perfetto)
SDK = RealTrace("pftrace/sdk-example.pftrace.gz", perfetto)
TENSORFLOW = RealTrace("xspace/tf-nvidia-multiworker.xplane.pb.gz", xspace)
GO = RealTrace("fxt/fxt-go.fxt.gz", fuchsia)
SYSTRACE = RealTrace("system/systrace.html.gz", timed_lines)
PERF_SCRIPT = RealTrace("stacks/system-wide.perf.txt.gz", timed_lines)
FOLDED = RealTrace("stacks/vertx.folded.gz", untimed)
