"""
Seeded traces, each in two spellings that mean the same: "quick" takes a format's tuned path, and
"general" cannot. Usage: random_traces.py lines|slices|xspace|fxt|pftrace
"""

import pathlib
import random
import sys

import make_fxt as fxt
import make_pftrace as pf
import make_xspace as xspace
from wire import field

dice = random.Random(1)

PIECES = ["a", "key", "x" * 29, "é", "©", "€", "😀", "\\\\", "\\t", "\\x01", "\\x41", '"', "'", "@", "=", " "]
VALUES = [
    "", "0", "7", "007", "-3", "1.5", "-0.25", "1e5", "1e999", "0x1f", "0xg", "1" * 15, "9" * 16, "9" * 25, "true",
    "false", "null", "nan", "-inf", "truest", "'12", "'", "[1,2]", "[oops", '{"a":1}', "{", "-", "0.000001234",
]


def text():
    return "".join(dice.choices(PIECES, [30, 30, 10] + [1] * 13, k=dice.randrange(4)))


def line(kind, time, duration, fields):
    places = dice.choices(["1", "2", "-", "'7", "stream", "a label of 16 ch", "a label of 17 ch."], k=2)
    return "\t".join([kind, time, duration if kind == "X" else "-", *places, text(), *fields])


def fields():
    known = {"@cat": 4, "@lane": 0.2, "@own": 0.2, "a": 1, "b": 1, "step": 1, text(): 6}
    keys = dice.choices(list(known), known.values(), k=dice.randrange(5))
    return [key + "=" + dice.choice([text(), dice.choice(VALUES)]) for key in keys]


def number():
    return str(dice.getrandbits(dice.randrange(1, 66))) + dice.choice(["", "", ".5", ".001", ".12345"])


def lines():
    """The general reader takes any line that ends in a carriage return. One in five is damaged."""
    for _ in range(20000):
        made = bytearray(line(dice.choice("XXBEICsTM"), number(), number(), fields()).encode())
        if dice.random() < 0.2:
            made[dice.randrange(len(made))] = dice.choice(b"\t\t\t=a-\\\x00\x7f\x80\xc2\xc3")
        yield made + b"\n", made + b"\r\n"


def slices():
    """The general writer takes any event with a lane, and lane 0 is no lane."""
    now = 0
    for _ in range(20000):
        now = max(now + dice.getrandbits(dice.randrange(1, 32)) - 100, 0)
        duration = dice.getrandbits(dice.randrange(1, 40))
        chosen = [one for one in fields() if not one.startswith("@lane")]
        made = line(dice.choice("XBE"), *(f"{ps // 1000}.{ps % 1000:03}" for ps in (now, duration)), chosen)
        yield f"{made}\n".encode(), f"{made}\t@lane=0\n".encode()


def stat(name, kind):
    values = {xspace.DOUBLE: dice.random(), xspace.REF: dice.randrange(1, 11), xspace.STRING: text(), xspace.OPAQUE: ""}
    return xspace.stat(name, kind, values.get(kind, dice.getrandbits(dice.choice([1] * 20 + [12, 64]))))


def stat_layout():
    kinds = [xspace.UINT, xspace.INT, xspace.REF] * 8 + [xspace.DOUBLE, xspace.STRING, xspace.OPAQUE]
    return [(dice.randrange(1, 11), dice.choice(kinds)) for _ in range(dice.choice([0, 1, 2, 3, 5, 17, 40]))]


def spaces():
    """The general reader takes any event with an unknown field. Stat 10 and event 4 have no names."""
    names = xspace.stat_names("z", "a", "m", "a", "_pt", "_p", "correlation_id", "long_name", "step_name")
    own = [xspace.stat(number, xspace.INT, 5) for number in (1, 3, 6)]
    names += xspace.event_metadata(1, "bare") + xspace.event_metadata(2, "long", "short", *own)
    names += xspace.event_metadata(3, "MemoryAllocation")
    heads = [field(1, dice.randrange(1, 5)) + field(2, at or None) + field(3, at % 3 or None) for at in range(10000)]
    layouts = [stat_layout() for _ in range(60)]
    events = [head + b"".join(field(4, stat(*one)) for one in dice.choice(layouts)) for head in heads]
    yield tuple(
        xspace.plane(0, "/host:CPU", xspace.line(1, "t", 0, *(field(4, event + extra) for event in events)), names)
        for extra in (b"", field(9, 1))
    )


def calls():
    """The general reader takes any record with a word to spare. Index 3 is never defined."""
    yield fxt.MAGIC, fxt.MAGIC
    for ticks in range(20000):
        index = dice.randrange(1, 3)
        if dice.random() < 0.05:
            others = [fxt.string(index, text()), fxt.thread(index, 1, ticks), fxt.rate(dice.choice([3, 10**9]))]
            yield (dice.choice(5 * others + [fxt.provider(index, "p"), fxt.section(index)]),) * 2
        time = dice.choice([ticks] * 50 + [2**63])
        who, category, name = dice.choices(range(4), [1, 20, 20, 1], k=3)
        kind = dice.choice([fxt.BEGIN, fxt.END])
        yield tuple(fxt.event(kind, time, name, who=who or (4, 5), category=category, last=last) for last in (None, 0))


# 34 is the tag of an annotation. The last iid is never defined.
IIDS = [1, 2, 3, 34, 900]
UUIDS = [1, 2, 3, 34, 2**64 - 1, None]
ANNOTATION_NAMES = ["a", "b=", "@id", "avg ms", "url", "line"]
JSON_TEXTS = ["[1, 2]", ' "a\\u0041" ', "{", "", "7"]


def sequence_state(on):
    """What changes the meaning of the events after it."""
    words = ["Total x", "ev.flow", text(), text()]
    names = [field(kind, pf.m(f1=iid, f2=dice.choice(words))) for kind in (1, 2, 29) for iid in IIDS[:4]]
    keys = [field(3, pf.m(f1=iid, f2=name)) for iid, name in enumerate(ANNOTATION_NAMES, 1)]
    uuid = dice.choice(UUIDS[:5])
    return dice.choice([
        pf.packet(on=on, f13=1, f12=b"".join(names + keys)),
        pf.packet(on=on, f13=1, f12=b"".join(names + keys)),
        pf.packet(on=on, f12=dice.choice(names)),
        pf.packet(on=on, f59=pf.m(f11=pf.m(f11=uuid), f58=dice.choice([None, None, 3]))),
        pf.packet(on=on, f60=pf.m(f1=uuid, f4=pf.m(f1=1, f2=dice.randrange(1, 3)))),
        pf.packet(on=on, f60=pf.m(f1=uuid, f2="shared")),
        pf.packet(on=on, f60=pf.m(f1=uuid, f14=text(), f8=pf.m(f3=1, f4=dice.choice([None, 3]), f5=dice.randrange(2)))),
        pf.packet(on=on, f44=pf.m(f1=5, f2=dice.randrange(5, 7))),
        pf.packet(on=3, f60=pf.m(f1=3, f25974=pf.m(f1="p", f2=f"t{dice.random()}", f3=2, f9=dice.choice([None, 5])))),
        pf.packet(on=on, f42=1) if dice.random() < 0.1 else b"",
        pf.packet(on=on, f33=b"") if dice.random() < 0.1 else b"",
    ])


def annotation():
    value = dice.choice([
        *[field(4, dice.choice([0, 34, -1]))] * 9, field(2, 1), pf.fixed(5, 1 << 62), field(6, text()), field(7, 255),
        field(9, dice.choice(JSON_TEXTS)), field(17, dice.choice(IIDS)), field(11, pf.m(f1=1, f3=2)), b"", b"\x20",
    ])
    return field(1, dice.choices(range(1, 8), [30, 30, 1, 1, 1, 1, 1])[0]), value


def track_events():
    """The general reader takes a packet with its time last, a packed field, and an annotation with more."""
    now = 10**6
    for number in range(40000):
        if number % 50 == 0:
            on = dice.randrange(1, 4)
        if number < 40 or dice.random() < 0.01:
            yield (sequence_state(dice.randrange(1, 4)),) * 2
        if number == 20000:
            yield (pf.snapshot((3, 0), (6, 7)),) * 2
        now += dice.choices([0, 1, 100, 2**32], [30, 30, 100, 1])[0]
        time = field(8, dice.choices([now, now - 500, 2**63], [200, 10, 1])[0])
        start = pf.m(
            f9=dice.choices(range(6), [1, 40, 40, 10, 1, 1])[0], f11=dice.choice(UUIDS),
            f10=dice.choices(IIDS, [30, 30, 30, 30, 1])[0], f3=dice.choice([None, 1, 2]),
        )
        extras = [field(23, text()), field(6, field(14, 3)), pf.fixed(47, number // 99), field(30, 1)]
        start += dice.choice([b""] * 30 + extras)
        if dice.random() < 0.1:
            value = [field(30, dice.getrandbits(dice.choice([3, 64]))), pf.fixed(44, dice.getrandbits(64))]
            start = pf.m(f9=4, f11=dice.choice([*UUIDS, 0])) + b"".join(dice.choices(value, k=dice.randrange(3)))
        arguments = [annotation() for _ in range(dice.randrange(3))]
        quick = start + b"".join(field(4, name + value) for name, value in arguments)
        general = start + b"".join(field(4, field(99, 0) + name + value) for name, value in arguments) + field(48, b"")
        flags = dice.choice([b"", field(13, 2)])
        yield field(1, time + flags + pf.m(f11=quick, f10=on)), field(1, pf.m(flags, time, f10=on, f11=general))


parts = list({"lines": lines, "slices": slices, "xspace": spaces, "fxt": calls, "pftrace": track_events}[sys.argv[1]]())
for side, name in enumerate(["quick", "general"]):
    pathlib.Path(name).write_bytes(b"".join(part[side] for part in parts))
