"""Holds evtag's -l to a plain search, on seeded streams in any order, with any overlaps and reused ids."""

import collections
import random
import subprocess

Slice = collections.namedtuple("Slice", "cat name start end thread id")


def call_of(work, calls):
    """The latest call with the id that starts by the work's time."""
    return next(call for call in reversed(calls) if call.id == work.id and call.start <= work.start)


def operator_of(call, operators):
    """The latest begun around the call, unless it is a shorter one that starts with it."""
    for one in reversed(operators):
        if one.thread == call.thread and one.start <= call.start:
            if call.end <= one.end or one.start < call.start < one.end:
                return one.name


def random_slices(rng, usual):
    def add(cat, name, start, length, id=0):
        slices.append(Slice(cat, name, start, start + length, rng.randrange(2), id))

    slices = []
    for n in range(3000):
        # Slices of one length overlap like stairs. After each flight of them, longer ones show again.
        length = rng.choices([usual, rng.randrange(usual), rng.randrange(100)], [30, 30, 1])[0]
        add("cpu_op", f"op{n}" * rng.randrange(4), n // 10 + n // 500 * 10 - 20, length)
    for n in range(900):
        start, id = rng.randrange(-30, 350), rng.randrange(1, 90)
        add("cuda_runtime", "launch", start, rng.randrange(4), id)
        add("kernel", f"k{n}", start + rng.choice([0, 1, 30]), rng.randrange(4), id)
    rng.shuffle(slices)
    return slices


def line_of(one):
    process = 0 if one.cat == "kernel" else 9
    fields = f"@cat={one.cat}" + (f"\tcorrelation={one.id}" if one.id else "")
    return f"X\t{one.start}\t{one.end - one.start}\t{process}\t{one.thread}\t{one.name}\t{fields}\n"


for seed, usual_length in enumerate([1, 1, 2, 5, 40]):
    slices = random_slices(random.Random(seed), usual_length)
    operators = sorted((one for one in slices if one.cat == "cpu_op"), key=lambda one: (one.start, -one.end))
    calls = sorted((one for one in slices if one.cat == "cuda_runtime"), key=lambda one: one.start)
    text = "".join(map(line_of, slices))
    result = subprocess.run(["evtag", "-q", "-l"], input=text, text=True, capture_output=True, check=True)
    kernels = (line.split("\t")[6:] for line in result.stdout.splitlines() if "\twork=" in line)
    found = [dict(field.split("=") for field in fields).get("op") for fields in kernels]
    assert found == [operator_of(call_of(one, calls), operators) for one in slices if one.cat == "kernel"], seed
