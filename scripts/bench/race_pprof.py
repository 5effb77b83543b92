"""evstat against go tool pprof -top, on a seeded CPU profile in the shape of a large Go service's."""

import gzip
import pathlib
import random

from inputs import Inputs
from measure import Command, works
from races import Peer, Race, piped

from wire import field, varint

SAMPLES = 200_000
FUNCTIONS = 5000
CALL_SITES = 4  # in each function
PERIOD_NS = 10_000_000


def packed(number: int, values: list[int]) -> bytes:
    return field(number, b"".join(map(varint, values)))


def write_profile(path: pathlib.Path, samples: int) -> None:
    """Each stack is a walk of 8 to 40 steps through one call graph, so nearly all differ."""
    rng = random.Random(1)
    strings = ["", "samples", "count", "cpu", "nanoseconds"]
    sites = FUNCTIONS * CALL_SITES
    callees = [rng.randrange(FUNCTIONS) for _ in range(sites)]
    parts = [field(1, field(1, 1) + field(2, 2)), field(1, field(1, 3) + field(2, 4))]
    for _ in range(samples):
        function, stack = 0, []
        for _ in range(rng.randrange(8, 41)):
            site = function * CALL_SITES + min(int(rng.expovariate(1)), CALL_SITES - 1)
            stack.append(site + 1)
            function = callees[site]
        hits = 1 + int(rng.expovariate(0.5))
        parts.append(field(2, packed(1, stack[::-1]) + packed(2, [hits, hits * PERIOD_NS])))
    for site in range(sites):
        line = field(1, 1 + site // CALL_SITES) + field(2, 10 + site % 900)
        parts.append(field(4, field(1, site + 1) + field(3, 0x400000 + 16 * site) + field(4, line)))
    for function in range(FUNCTIONS):
        package = f"example.org/shop/internal/part{function % 97}"
        parts.append(field(5, field(1, function + 1) + field(2, len(strings)) + field(4, len(strings) + 1)))
        strings += [f"{package}.(*Handler).step{function}", f"{package}/file{function % 13}.go"]
    parts += [field(6, text) for text in strings]
    path.write_bytes(gzip.compress(b"".join(parts), compresslevel=1, mtime=0))


def agree(ours: pathlib.Path, theirs: pathlib.Path) -> bool:
    rows = (line.split("\t") for line in ours.read_text().splitlines()[1:])
    top = (line.replace("ns ", " ").split() for line in theirs.read_text().split("cum%\n")[1].splitlines())
    return {row[4]: (row[0], row[2]) for row in rows} == {row[5]: (row[0], row[3]) for row in top}


def profile_of(inputs: Inputs) -> pathlib.Path:
    return inputs.kept("seeded.pprof", lambda path: write_profile(path, SAMPLES * inputs.scale))


def top(inputs: Inputs) -> Race:
    source = profile_of(inputs)
    pprof: Command = ["go", "tool", "pprof", "-top", "-unit=ns", "-nodefraction=0", "-symbolize=none", source]
    # Go builds the tool on its first use, which must not be the run that is timed.
    peer = Peer("go tool pprof", works(["go", "tool", "-n", "pprof"]), piped(pprof), agree)
    return Race("evstat cpu.pprof", source, SAMPLES * inputs.scale, piped(["evstat", source]), [peer])


RACES = [top]
