"""Seeded traces of many frames, and cuts of them, which must be the same with an index as without.

usage: random_index.py trace SEED >FILE
       random_index.py compare SEED PLAIN INDEXED

Times are multiples of 100 ns, and so are the edges of windows, so that many things tie.
"""

import collections
import random
import subprocess
import sys

STEP = 100
SPAN = 200_000  # steps


def line(kind, time, length, process, track, name, *fields):
    when = "-" if time is None else time * STEP
    return "\t".join(map(str, [kind, when, "-" if length is None else length * STEP, process, track, name, *fields]))


def padding(dice):
    return "note=" + "x" * dice.randrange(40, 400)


def any_length(dice):
    return int(2 ** (dice.random() ** 3 * 18)) - 1


def slices(dice, process, track, count, uses_begins):
    for time in sorted(dice.randrange(SPAN) for _ in range(count)):
        length = any_length(dice)
        for _ in range(dice.choice([1] * 9 + [3])):  # of slices with the same edges, the first is the parent
            name = dice.choice(["load", "parse", "gemm", "copy"]) if dice.randrange(200) else f"step{time % 7}"
            fields = [f"@cat={dice.choice('ab')}", f"rows={dice.randrange(9)}", padding(dice)]
            if uses_begins and dice.randrange(3) == 0:
                yield line("B", time, None, process, track, name, *fields)
                if dice.randrange(300):
                    yield line("E", time + length, None, process, track, "", "late=1")
            else:
                yield line("X", time, length, process, track, name, *fields, *["@open=end"] * (dice.randrange(99) == 0))
        if dice.randrange(9) == 0:
            yield line("I", time + dice.randrange(3), None, process, track, "tick", padding(dice))


def scheduling(dice):
    time = 0
    while time < SPAN:
        length = any_length(dice) % 500
        yield line("X", time, length, "CPUs", "CPU 0", "worker", "@cat=sched", padding(dice))
        time += length + dice.randrange(60)


def counters(dice):
    yield line("C", 3, None, 1, "-", "set once", "value=7")
    for time in sorted(dice.randrange(SPAN // 20) * 20 for _ in range(9000)):
        keys = dice.sample(["used", "free", "peak"], dice.randrange(1, 3))
        name = f"heap{int(dice.random() ** 9 * 40)}"
        values = (f"{key}={dice.randrange(99)}" for key in keys)
        yield line("C", time, None, 1, dice.choice("-12"), name, *values, "@description=" + "x" * 90)


def flows(dice):
    for _ in range(3000):
        time, number = dice.randrange(SPAN), dice.randrange(1500)
        for kind in dice.choice(["sf", "sf", "stf", "sttf", "s", "f", "tf"]):
            binding = ["@bind=next"] * (dice.randrange(9) == 0)
            yield line(kind, time, None, 1, dice.randrange(1, 4), "hop", f"@id={number}", *binding, padding(dice))
            time += any_length(dice)


def asyncs(dice):
    def pair(number, time, length):
        name = dice.choice(["fetch", "wait"])
        yield line("b", time, None, 2, 1, name, "@cat=net", f"@id={number}", padding(dice))
        if dice.randrange(5) == 0:
            yield line("n", time + length // 2, None, 2, 1, "byte", "@cat=net", f"@id={number}")
        if number == "long" or dice.randrange(200):
            yield line("e", time + length, None, 2, 2, dice.choice([name, ""]), "@cat=net", f"@id={number}", "rows=3")

    yield from pair("long", SPAN // 4, SPAN // 4)  # with what lies in it, a group of several frames
    for _ in range(1200):
        yield from pair("long", SPAN // 4 + dice.randrange(SPAN // 5), dice.randrange(30))
    for number in range(1500):
        time = dice.randrange(SPAN)
        for length in (any_length(dice) for _ in range(dice.randrange(1, 4))):  # each begins as the last ends
            yield from pair(number, time, length)
            time += length


def samples(dice, track, times):
    for time in times:
        yield line("I", time, None, 3, track, "leaf", f"@stack=main;f{dice.randrange(5)};leaf", padding(dice))


def trace(seed):
    dice = random.Random(seed)
    parts = [slices(dice, 1, 1, 6000, False), slices(dice, 1, 2, 2500, True), slices(dice, 1, 2, 1500, False)]
    parts += [slices(dice, 1 + track % 2, track, 40, track % 3 == 0) for track in range(3, 90)]
    parts += [scheduling(dice), counters(dice), flows(dice), asyncs(dice), samples(dice, "untimed", [0] * 30)]
    parts += [samples(dice, "timed", [0, 0, *range(SPAN // 2, SPAN, 70)])]
    lines = [each for part in parts for each in part]
    if seed % 3 == 1:
        dice.shuffle(lines)
    if seed % 3 == 2:
        lines.sort(key=lambda each: int(each.split("\t")[1]))
    for name in ["T\t-\t-\t1\t1\tfirst", "T\t-\t-\t1\t2\tworker", "P\t-\t-\t2\t-\tserver", "T\t-\t-\t1\t1\tmain"]:
        lines.insert(dice.randrange(len(lines)) if "main" not in name else len(lines), name)
    return lines


def options(dice):
    start = dice.randrange(SPAN // 20) * 20 * STEP
    end = start + 20 * STEP * int(2 ** (dice.random() * 12))
    windows = [f"-b {start}ns -e {end}ns"] * 4 + [f"-b +{start}ns -e +{end}ns -z", f"-b {start}ns", f"-e {end}ns", ""]
    windows += [f"-w step{dice.randrange(7)} -n {dice.randrange(1, 4)}", f"-w load -n {dice.randrange(1, 3000)}"]
    windows += [f"-w fetch -n {dice.randrange(1, 2000)}", "-w parse -w track=worker -W rows=3 -n 40", "-w none"]
    choices = ["-i track=main", "-i track=45", "-x process=1", "-i process=server", "-i step3", "-i heap3 -i wait"]
    choices += [f"-d {STEP * any_length(dice) + 1}ns", "-d 20us", "-t counters", "-T counters,flows", "-t samples"]
    choices += ["-a used>90", "-i track=none", "-i tpyo", "-N 5000", "-t cpus"]
    return " ".join([dice.choice(windows), *dice.sample(choices, dice.choice([0, 1, 1, 2]))]).split()


def cut(arguments, path):
    with open(path, "rb") as file:
        done = subprocess.run(["evcut", *arguments], stdin=file, capture_output=True, text=True)
    lines = done.stdout.splitlines()
    said = [each for each in done.stderr.splitlines() if " in this part of the trace" not in each]
    return done.returncode, said, lines[-1], collections.Counter(lines[:-1])


def compare(seed, plain, indexed):
    dice = random.Random(seed)
    for arguments in (options(dice) for _ in range(int(sys.argv[5]) if len(sys.argv) > 5 else 25)):
        *wanted, wanted_lines = cut(arguments, plain)
        *got, got_lines = cut(arguments, indexed)
        if wanted != got or wanted_lines != got_lines:
            differences = [list(each)[:3] for each in (wanted_lines - got_lines, got_lines - wanted_lines)]
            sys.exit(f"evcut {' '.join(arguments)}\nwanted {wanted}\ngot {got}\nlost, added: {differences}")


if sys.argv[1] == "trace":
    print(*trace(int(sys.argv[2])), sep="\n")
else:
    compare(int(sys.argv[2]), *sys.argv[3:5])
