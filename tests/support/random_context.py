"""Holds evtag's -t, -p, -w and -c to a plain search, on seeded streams in any order with any overlaps."""

import random
import subprocess

MARKS = "-t", "-p", "-w"


def context(marks, reach, start, end, place):
    """The number of the mark: the nearest, and then the latest begun."""
    for shared in (2, 1, 0)[: MARKS.index(reach) + 1]:
        for number, (begin, finish, where) in reversed(list(enumerate(marks, 1))):
            is_child = begin == start and where == place
            if where[:shared] == place[:shared] and begin <= start:
                if end <= finish or (start < finish and not is_child):
                    return number


def tagged(text, *options):
    result = subprocess.run(["evtag", "-q", *options], input=text, text=True, capture_output=True, check=True)
    for line in result.stdout.splitlines()[1:-1]:
        _, start, length, process, track, name, *fields = line.split("\t")
        args = dict(field.split("=") for field in fields)
        number = int(args["within.number"]) if "within" in args else None
        yield int(args["n"]), int(start), int(start) + int(length), (int(process), int(track)), number


for seed in range(18):
    rng = random.Random(seed)
    slices = []
    for n in range(150):
        start = rng.randrange(-20, 200 if seed < 12 else -15)  # the last seeds crowd a few instants
        place = rng.randrange(3), rng.randrange(2)
        slices.append((rng.choice(["mark", "other"]), start, start + rng.randrange(rng.choice([3, 12, 60])), place))
    text = "".join(f"X\t{a}\t{b - a}\t{p}\t{t}\t{name}\tn={n}\n" for n, (name, a, b, (p, t)) in enumerate(slices))
    marks = sorted((one[1:] for one in slices if one[0] == "mark"), key=lambda mark: (mark[0], -mark[1]))
    reach = MARKS[seed % 3]

    expected = [(n, *one[1:], context(marks, reach, *one[1:])) for n, one in enumerate(slices)]
    assert list(tagged(text, reach, "mark")) == expected, seed

    pieces = tagged(text, "-c", reach, "mark")
    found = [(n, time, number) for n, start, end, _, number in pieces for time in range(start, end)]
    assert found == [
        (n, time, context(marks, reach, time, time + 0.5, place))
        for n, (_, start, end, place) in enumerate(slices)
        for time in range(start, end)
    ], seed
