"""Hold the ev text of a recording to `jfr print --json`: each event, with its times, thread, stack and values.

usage: jfr_agrees.py EV JSON. Prints how many events there are of each type.
"""

import calendar
import collections
import json
import re
import sys
import time

SAMPLES = {  # the type of each, and the field that is its weight
    "jdk.ExecutionSample": ("execution", None),
    "jdk.NativeMethodSample": ("native", None),
    "jdk.CPUTimeSample": ("cpu-time", "samplingPeriod"),
    "jdk.ObjectAllocationSample": ("allocation", "weight"),
    "jdk.ObjectAllocationInNewTLAB": ("tlab", "tlabSize"),
    "jdk.ObjectAllocationOutsideTLAB": ("tlab", "allocationSize"),
}
LOSSES = ("jdk.DataLoss", "jdk.CPUTimeSamplesLost")
LETTERS = dict(zip("BCDFIJSZ", ["byte", "char", "double", "float", "int", "long", "short", "boolean"], strict=True))

# A JDK may take each chunk's own clock, or that of the first for all. Each is set by a separate reading.
MOST_APART_NS = 50_000_000


def nanoseconds(text):
    """Of a span or a time as Java prints it, or None."""
    if span := re.fullmatch(r"PT(?:(-?\d+)H)?(?:(-?\d+)M)?(?:(-?)(\d+)(?:\.(\d+))?S)?", text):
        hours, minutes, sign, seconds, fraction = span.groups("")
        return (int(hours or 0) * 60 + int(minutes or 0)) * 60 * 10**9 + int(sign + seconds + fraction.ljust(9, "0"))
    if at := re.fullmatch(r"(\d{4}-\d\d-\d\dT\d\d:\d\d)(?::(\d\d)(?:\.(\d+))?)?Z", text):
        minute, seconds, fraction = at.groups("")
        return calendar.timegm(time.strptime(minute, "%Y-%m-%dT%H:%M")) * 10**9 + int(seconds + fraction.ljust(9, "0"))
    return None


def class_name(value):
    name = value["name"].replace("/", ".")
    item = name.lstrip("[")
    return name if item == name else LETTERS.get(item, item[1:-1]) + "[]" * (len(name) - len(item))


def method_name(method):
    return f"{class_name(method['type'])}.{method['name']}"


def thread_name(thread):
    return thread["javaName"] or thread["osName"] or f"virtual thread {thread['javaThreadId']}"


def frames_of(stack):
    """Names and lines, from the root."""
    frames = [(method_name(frame["method"]), max(frame["lineNumber"], 0))
              for frame in stack["frames"] if not frame["method"]["hidden"]] if stack else []
    return [("[truncated]", 0)] * bool(stack and stack["truncated"]) + frames[::-1]


def flatten(key, value):
    if not isinstance(value, dict):
        return {} if value is None else {key: value}
    if "osThreadId" in value:
        return {key: thread_name(value)}
    if "modifiers" in value and "hidden" in value:
        return {key: method_name(value) if "descriptor" in value else class_name(value)}
    return {inner: leaf for name, each in value.items() for inner, leaf in flatten(f"{key}.{name}", each).items()}


def is_absent(value):
    return value in (2**63, -2**63, -2**31) or str(value).startswith(("-999999999-", "PT-2562047788015215H"))


def is_same(ours, theirs, epoch):
    if isinstance(theirs, bool):
        return ours == json.dumps(theirs)
    if isinstance(theirs, float):
        return abs(float(ours) - theirs) <= 1e-7 * abs(theirs)
    if isinstance(theirs, int):
        return any((int(ours, 0) - theirs) % 2**bits == 0 and int(ours, 0) < 2**bits for bits in (8, 16, 32, 64))
    ns = nanoseconds(theirs)
    if ns is None or ours == theirs:
        return ours == theirs
    if theirs.startswith("PT"):
        return ns >= 2**63 - 1 if ours == "inf" else abs(int(ours) - ns) <= 1
    return int(ours) * 10**6 == ns or abs(int(ours) + epoch - ns) <= MOST_APART_NS


def unescape(text):
    data = re.sub(rb"\\x(..)|\\(.)", lambda m: bytes.fromhex(m[1].decode()) if m[1] else
                  {b"t": b"\t", b"n": b"\n", b"r": b"\r", b"\\": b"\\"}[m[2]], text.encode())
    return data.decode(errors="replace")


def read_ev(path):
    """The events by @cat in the order of their times, the names of tracks, and the epoch."""
    events, names, epoch = collections.defaultdict(list), collections.defaultdict(set), None
    with open(path, encoding="utf-8", newline="\n") as file:
        for line in file:
            kind, start, length, _, track, name, *cells = line.rstrip("\n").split("\t")
            fields = {key: unescape(value).removeprefix("'") for key, _, value in (c.partition("=") for c in cells)}
            if kind == "T":
                names[track].add(unescape(name))
            elif kind == "M" and name == "clock":
                epoch = int(fields["epoch"])
            elif "@cat" in fields:
                events[fields["@cat"]].append((int(start), int(length) if kind == "X" else 0, track, fields))
    return events, names, epoch


def check_thread(track, thread, names):
    if not thread:
        assert track not in names
    elif thread["osThreadId"]:
        assert track.partition("/")[0] == str(thread["osThreadId"]) and thread_name(thread) in names[track]
    else:
        assert track == f"0/{thread['javaThreadId']}" and thread_name(thread) in names[track]


def check_sample(fields, frames, weight):
    sources = fields.get("@source", "").split(";")
    lines = [int(source.partition(":")[2] or 0) for source in sources]
    assert list(zip(fields["@stack"].split(";"), lines, strict=True)) == (frames or [("[unknown]", 0)])
    assert is_same(fields["@weight"], weight, 0)


def check(ours, theirs, names, epoch):
    start, length, track, fields = ours
    values = dict(theirs["values"])
    assert abs(start + epoch - nanoseconds(values.pop("startTime"))) <= MOST_APART_NS
    assert abs(length - nanoseconds(values.pop("duration", "PT0S"))) <= 1
    check_thread(track, values.pop("eventThread", None) or values.pop("sampledThread", None), names)
    frames = frames_of(values.pop("stackTrace", None))
    if theirs["type"] in SAMPLES:
        check_sample(fields, frames, values.pop(SAMPLES[theirs["type"]][1], 1))
    elif frames:
        values["stack"] = ";".join(name for name, _ in frames)
    wanted = {key: leaf for name, value in values.items() for key, leaf in flatten(name, value).items()}
    for key in wanted.keys() | {key for key in fields if key[0] != "@"}:
        if key in fields:
            assert is_same(fields[key], wanted[key], epoch) if key in wanted else fields[key] in ("nan", "inf"), key
        else:
            assert is_absent(wanted[key]), key


def main():
    ours, names, epoch = read_ev(sys.argv[1])
    theirs = collections.defaultdict(list)
    with open(sys.argv[2], encoding="utf-8") as file:
        events = json.load(file)["recording"]["events"]
    for event in events:
        type_ = event["type"]
        theirs[SAMPLES[type_][0] if type_ in SAMPLES else "ev.loss" if type_ in LOSSES else type_].append(event)
    # A wait for a lock is a sample too.
    assert [(*event[::2], int(event[3]["@weight"])) for event in ours.pop("lock", [])] == [
        (start, track, length) for start, length, track, _ in ours.get("jdk.JavaMonitorEnter", [])]
    assert {cat: len(each) for cat, each in ours.items()} == {cat: len(each) for cat, each in theirs.items()}
    for cat, left in ours.items():
        # jfr sorts each chunk by the ends of its events, so the first that fits is nearly always the first.
        left.sort(key=lambda event: event[0] + event[1])
        for event in theirs[cat]:
            faults = []
            for i, candidate in enumerate(left):
                try:
                    check(candidate, event, names, epoch)
                except (AssertionError, ValueError) as fault:
                    faults.append(fault)
                else:
                    del left[i]
                    break
            else:
                event["values"].pop("stackTrace", None)
                sys.exit(f"no event is like {event}; the next is {left[0]}: {faults[0]!r}")
    for type_, count in sorted(collections.Counter(event["type"] for event in events).items()):
        print(type_, count)


main()
