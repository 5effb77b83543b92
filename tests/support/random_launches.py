"""Holds evtag's -l to a plain search, on seeded streams in any order, with any overlaps and reused ids."""

import collections
import random
import subprocess

Slice = collections.namedtuple("Slice", "cat name start end thread id")


def call_of(work, slices):
    """The latest call with the id that starts by the work's time."""
    calls = [one for one in slices if one.cat == "cuda_runtime" and one.id == work.id and one.start <= work.start]
    return sorted(calls, key=lambda call: call.start)[-1]


def operator_of(call, operators):
    """The latest begun around the call, unless it is a shorter one that starts with it."""
    for one in reversed(operators):
        if one.thread == call.thread and one.start <= call.start:
            if call.end <= one.end or one.start < call.start < one.end:
                return one.name


def random_slices(rng, longest):
    def add(cat, name, start, length, id=0):
        slices.append(Slice(cat, name, start, start + length, rng.randrange(2), id))

    slices = []
    for n in range(600):
        # Slices of one length overlap like stairs, and never nest.
        add("cpu_op", f"op{n}" * rng.randrange(4), n // 2 - 20, rng.choice([longest, rng.randrange(longest)]))
    for n in range(200):
        start, id = rng.randrange(-30, 300), rng.randrange(1, 20)
        add("cuda_runtime", "launch", start, rng.randrange(4), id)
        add("kernel", f"k{n}", start + rng.choice([0, 1, 30]), rng.randrange(4), id)
    rng.shuffle(slices)
    return slices


def line_of(one):
    process = 0 if one.cat == "kernel" else 9
    fields = f"@cat={one.cat}" + (f"\tcorrelation={one.id}" if one.id else "")
    return f"X\t{one.start}\t{one.end - one.start}\t{process}\t{one.thread}\t{one.name}\t{fields}\n"


for seed, longest in enumerate([1, 2, 5, 5, 40, 200]):
    slices = random_slices(random.Random(seed), longest)
    operators = sorted((one for one in slices if one.cat == "cpu_op"), key=lambda one: (one.start, -one.end))
    text = "".join(map(line_of, slices))
    result = subprocess.run(["evtag", "-q", "-l"], input=text, text=True, capture_output=True, check=True)
    kernels = (line.split("\t")[6:] for line in result.stdout.splitlines() if "\twork=" in line)
    found = [dict(field.split("=") for field in fields).get("op") for fields in kernels]
    assert found == [operator_of(call_of(one, slices), operators) for one in slices if one.cat == "kernel"], seed
