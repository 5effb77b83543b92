"""Hold the ev text of `gotrace2ev -a`, on standard input, to the events that `go tool trace -d` printed to a file.

Go puts an event 1 ns after the one before if it is no later. That is undone, and times are compared in ticks.
"""

import collections
import re
import sys

TICK = 64
STATES = {"Sleeping": "Waiting", "Idle": "Waiting", "Preempted": "Runnable"}
RANGES = {"GC concurrent mark phase": "GC cycle", "GC incremental sweep": "GC sweep", "GC mark assist": "GC assist"}
METRICS = {"/sched/gomaxprocs:threads": "GOMAXPROCS", "/memory/classes/heap/objects:bytes": "heap",
           "/gc/heap/goal:bytes": "heap goal"}


def printed_events(path):
    with open(path, encoding="utf-8") as file:
        records = re.split(r"^(?=M=)", file.read(), flags=re.MULTILINE)[1:]
    printed = time = 0
    for record in records:
        line = record.split("\n")[0]
        event = {key: value.strip('"') for key, value in re.findall(r'(\w+)=("[^"]*"|\S+)', line)}
        frames = re.findall(r"^\t(\S*) @ \w+\n\t\t(.*)", record.split("\nStack=")[-1], re.MULTILINE)
        time = time if int(event["Time"]) == printed + 1 else int(event["Time"]) // TICK
        printed = int(event["Time"])
        yield line.split()[3], time, event, line, frames


def expected(path):
    states, begun = {}, collections.defaultdict(list)
    for kind, time, event, line, frames in printed_events(path):
        own = event["G"].replace("-1", "0")
        if kind == "StateTransition" and "GoID" in event:
            goroutine = event["GoID"]
            old, new = re.search(r"(\w+)->(\w+)", line).groups()
            if old == new:
                continue
            if goroutine in states:
                yield *states.pop(goroutine), time
            is_woken = new == "Runnable" and old not in ("Running", "Undetermined")
            if new != "NotExist":
                states[goroutine] = (
                    new, goroutine, event["P"] if new == "Running" else None, event["Reason"],
                    ("0" if old == "Syscall" else own) if is_woken else None, None if old == "Undetermined" else time)
        elif kind.startswith(("Range", "Region")):
            name = event.get("Type") or RANGES.get(event["Name"]) or f"stop the world: {event['Name'][16:-1]}"
            place = own if "Type" in event else event["Scope"][10:-1] if name == "GC assist" else None
            starts = begun[name, place, event.get("Scope") if name == "GC sweep" else None]
            if kind.endswith("End"):
                yield name, place, starts.pop() if starts else None, time
            elif kind.endswith("Begin") or not starts:
                starts.append(time if kind.endswith("Begin") else None)
        elif kind == "Metric":
            yield METRICS[event["Name"]], re.search(r"\((\d+)\)", event["Value"])[1], time
        elif kind == "Log":
            yield event["Category"], own, event["Task"], event["Message"], time
        elif kind == "TaskBegin":
            yield event["Type"], own, event["ID"], time
        elif kind == "TaskEnd":
            yield "end", None, event["ID"], time
        elif kind == "Label":
            yield event["Label"], own, time
        elif kind == "StackSample":
            yield "sample", own, *(";".join(parts) for parts in zip(*reversed(frames)))
    yield from ((*state, None) for state in states.values())
    yield from ((name, place, start, None) for (name, place, _), starts in begun.items() for start in starts)


def given(lines):
    for line in lines:
        kind, time, length, _, track, name, *rest = line.rstrip("\n").split("\t")
        if kind not in "XCIbe":
            continue
        fields = dict(field.split("=", 1) for field in rest)
        category, edges = fields.get("@cat"), fields.get("@open")
        own = fields.get("goroutine", track.removeprefix("state ").replace("scheduler", "0"))
        start = None if edges in ("start", "both") else int(time) // TICK
        end = None if edges in ("end", "both") or kind != "X" else (int(time) + int(length)) // TICK
        if category == "thread_state":
            yield (STATES.get(name, name), own, fields["cpu"] if name == "Running" else None, fields.get("reason", ""),
                   fields.get("waker_goroutine", fields.get("waker")), start, end)
        elif name.startswith("GC ("):
            yield name, own, start
        elif category in ("go.region", "go.gc"):
            yield name, own if category == "go.region" or name == "GC assist" else None, start, end
        elif kind == "C":
            yield name, fields["value"], start
        elif category == "go.log":
            yield name, own, fields.get("task", "0"), fields["message"], start
        elif category == "go.task":
            yield name or "end", own if name else None, fields["@id"], start
        elif category == "cpu":
            yield "sample", own, fields["@stack"], fields["@source"]


def main():
    theirs, ours = collections.Counter(expected(sys.argv[1])), collections.Counter(given(sys.stdin))
    for sign, events in ("-", theirs - ours), ("+", ours - theirs):
        for event in list(events)[:10]:
            print(sign, event)
    print(*sorted({event[0] for event in theirs}), sep="\n")
    sys.exit(ours != theirs)


main()
