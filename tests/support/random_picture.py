"""Seeded traces of slices that nest, and what a picture of one in ASCII must show.

usage: random_picture.py trace SEED >FILE
       random_picture.py bars SEED              as index_file.py prints them
       random_picture.py windows SEED COUNT     a start and an end on each line, in ns
       random_picture.py check SEED START END WIDTH <PICTURE
"""

import random
import re
import sys
from fractions import Fraction

SPAN = 10**9
TRACKS = (11, 22)


def nest(dice, start, end, depth, count):
    """Clusters of short slices lie among long ones, with idle time between."""
    cuts = {int(start + (end - start) * dice.random() ** 3) for _ in range(2 * count)}
    cuts = sorted(cuts | {start + (cut - start) // 5000 for cut in cuts})
    for first, last in zip(cuts[::2], cuts[1::2]):
        yield depth, first, last, f"{dice.choice(['load', 'parse', 'emit'])}{depth}"
        if depth < 2 and last - first > (end - start) // (count + 4):
            yield from nest(dice, first, last, depth + 1, 12)


def slices(seed):
    dice = random.Random(seed)
    busy, sparse = list(nest(dice, 0, SPAN, 0, 9000)), list(nest(dice, 0, SPAN, 0, 10))
    return [(track, *each) for track, some in zip(TRACKS, (busy, sparse)) for each in some]


def check_line(drawn, row, start, end):
    cell = Fraction(end - start, len(drawn))
    touched = set()
    for first, last, name in (each for each in row if each[0] < end and each[1] > start):
        left, right = (max(first, start) - start) / cell, (min(last, end) - start) / cell
        touched |= set(range(int(left), -int(-right // 1)))
        own = drawn[-int(-(left - Fraction(1, 2)) // 1) : -int(-(right - Fraction(1, 2)) // 1)]
        if len(own) >= 2 and last - first >= cell:
            wanted = "[<"[first < start] + name[: len(own) - 2].ljust(len(own) - 2, "=") + "]>"[last > end]
            assert own == wanted, f"{own} is drawn for {wanted}"
    busy = {x for x, glyph in enumerate(drawn) if glyph != " "}
    assert touched <= busy, f"columns {touched - busy} look idle in: {drawn}"
    # A joined bar may reach over the window's edge.
    assert busy - touched <= {0, len(drawn) - 1}, f"columns {busy - touched} look busy in: {drawn}"


def check(seed, start, end, lines):
    """After a heading, the ruler and the process, each title is followed by the lines of its track."""
    width = max(map(len, lines))
    left, rows, track, depth = min(max(width // 5 + 2, 8), 32), {}, None, 0
    for number, row_depth, *each in slices(seed):
        rows.setdefault((number, row_depth), []).append(each)
    unseen = {key for key, row in rows.items() if any(first < end and last > start for first, last, _ in row)}
    for line in lines[3:]:
        title = re.match(r".(\d\d)\b", line)
        if title or line[:left].strip()[:1] in ("", "+"):
            track, depth = (int(title[1]), 0) if title else (track, depth + 1)
            check_line(line.ljust(width)[left:], rows.get((track, depth), []), start, end)
            unseen.discard((track, depth))
    assert not unseen, f"{unseen} are not drawn"


seed = int(sys.argv[2])
if sys.argv[1] == "trace":
    print(*(f"X\t{a}\t{b - a}\t1\t{track}\t{name}" for track, _, a, b, name in slices(seed)), sep="\n")
    print("I\t0\t-\t1\t99\torigin")
elif sys.argv[1] == "bars":
    print(*(f"1\t{track}\t{depth}\t{a}\t{b - a}\t{name}" for track, depth, a, b, name in slices(seed)), sep="\n")
    print("1\t99\t0\t0\t0\torigin")
elif sys.argv[1] == "windows":
    dice, starts = random.Random(seed), [each[2] for each in slices(seed)]
    for length in (int(10 ** dice.uniform(2.5, 9)) for _ in range(int(sys.argv[3]))):
        start = max(dice.choice(starts) - dice.randrange(length), 0)
        print(start, start + length)
else:
    columns = int(sys.argv[5])
    check(seed, int(sys.argv[3]), int(sys.argv[4]), [line.ljust(columns) for line in sys.stdin.read().splitlines()])
