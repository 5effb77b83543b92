"""evstat against sqlite3, on an export of Nsight Systems. Recording one needs a GPU, so a script makes it."""

import collections
import pathlib
import random
import re

from inputs import Inputs
from races import Peer, Race, Totals, count, installed, piped, table_totals

import make_nsys

STEPS = 50
LAUNCHES = 1200  # in each step of each rank
OPERATORS, KERNELS = 60, 150  # names
TABLES = ["StringIds", "NVTX_EVENTS", "CUPTI_ACTIVITY_KIND_RUNTIME", "CUPTI_ACTIVITY_KIND_KERNEL"]


def write_export(path: pathlib.Path, steps: int) -> None:
    """With the mix of PyTorch's emit_nvtx(): for each kernel, two calls and four or five ranges."""
    rng = random.Random(1)
    export, ranks = make_nsys.training(0)
    for launch in range(steps * LAUNCHES):
        for rank in ranks:
            rank.base = 60_000_000 + 100 * launch
            if launch % LAUNCHES == 0:
                rank.range(f"ProfilerStep#{launch // LAUNCHES}", 0, 100 * LAUNCHES)
            for depth in range(rng.randrange(4, 6)):
                seq = f", seq = {launch}" if depth == 0 else ""
                rank.operator(f"aten::op_{rng.randrange(OPERATORS)}{seq}", 1 + depth, 90 - 2 * depth)
            rank.call("cudaStreamIsCapturing_v10000", 10, 1)
            rank.call("cudaLaunchKernel_v7000", 20, rng.randrange(3, 20))
            kernel = f"void at::native::elementwise_kernel<{rng.randrange(KERNELS)}, {'at::native::Functor, ' * 8}int>"
            rank.kernel(kernel, 40, rng.randrange(1, 100))
    export.write(path, 4096)


def printed_totals(printed: pathlib.Path) -> Totals:
    """Each table's rows have their own number of columns."""
    names = {len(columns): (table, columns) for table in TABLES for columns in [make_nsys.TABLES[table].split()]}
    strings: dict[str, str] = {}
    lengths = collections.defaultdict(list)
    for line in printed.read_text().splitlines():
        values = line.split("|")
        table, columns = names[len(values)]
        row = dict(zip(columns, values))
        if table == "StringIds":
            strings[row["id"]] = row["value"]
        else:
            name = row.get("text") or strings[row.get("nameId") or row["demangledName"]]
            lengths[re.sub(r", (seq|op_id) = .*|_v[0-9]+$", "", name)].append(int(row["end"]) - int(row["start"]))
    return {name: (len(each), sum(each)) for name, each in lengths.items()}


def export_of(inputs: Inputs) -> pathlib.Path:
    return inputs.kept("seeded.sqlite", lambda path: write_export(path, STEPS * inputs.scale))


def summary(inputs: Inputs) -> Race:
    source = export_of(inputs)
    printing = piped(["sqlite3", "-readonly", source, *(f"SELECT * FROM {table}" for table in TABLES)])
    peer = Peer("sqlite3", installed("sqlite3"), printing,
                lambda ours, theirs: table_totals(ours) == printed_totals(theirs))
    return Race("evstat report.sqlite", source, count("^X", ["nsys2ev", source]), piped(["evstat", source]), [peer])


RACES = [summary]
