"""Write a seeded system trace with ties, losses, deep and unended slices, and perhaps damage.

usage: random_system.py SEED EVENTS [damaged] [shapeless] [tracked]

"shapeless" puts each event's tid before its time, which changes nothing else. "tracked" adds a track
event around all of one thread's slices.
"""

import random
import sys

import make_ftrace as ft
import make_pftrace as pf
from wire import field

dice = random.Random(int(sys.argv[1]))
modes = sys.argv[3:]
CPUS = 4
TIDS = [0, *range(2000, 2012)]


def marker(tid):
    odd = dice.choice(["é\t\\", "", "x" * 200, "$profiler.py:91 start_trace"])
    name = dice.choices(["draw", "layout", f"frame {dice.randrange(9000)}", odd], [9, 9, 9, 2])[0]
    texts = [f"B|2000|{name}", "E|2000", "E", f"C|{tid}|load|{dice.randrange(300)}", f"S|2000|job|{dice.randrange(3)}",
             f"F|2000|job|{dice.randrange(3)}", "plain text", "B|99999999999|x"]
    return dice.choices(texts, [200 if tid == 2001 else 100, 90, 25, 20, 5, 5, 1, 1])[0]


def event(at, cpu, running):
    tid, other, call = running[cpu], dice.choice(TIDS), dice.randrange(6)
    kind = dice.choices(range(13), [20, 10, 60, 4, 3, 3, 3, 3, 3, 2, 0.1, 0.1, 0.3])[0]
    if kind == 0:
        running[cpu] = 0 if other in running else other
        return ft.switch(at, cpu, tid, dice.choice("RSSSDIX"), running[cpu])
    return [
        ft.waking(at, cpu, tid, other, cpu),
        ft.marker(at, cpu, tid, marker(tid)),
        ft.happens(at, cpu, tid, "cpu_idle", state=dice.getrandbits(dice.randrange(1, 64)), cpu_id=cpu),
        ft.transaction(at, cpu, tid, call, 2000, dice.choice([0, other]), dice.choice([0x10, 0x11])),
        ft.received(at, cpu, tid, call),
        ft.happens(at, cpu, tid, "softirq_entry", vec=call),
        ft.happens(at, cpu, tid, "softirq_exit", vec=call),
        ft.happens(at, cpu, tid, "clk_enable", name="skipped"),
        ft.happens(at, cpu, tid, "workqueue_execute_end", work=1),
        ft.happens(at, cpu, tid, "sched_blocked_reason", pid=other, caller=dice.choice([1, 2**63]), io_wait=1),
        ft.happens(at, cpu, tid, "workqueue_execute_start", work=1, function=dice.choice([2, 2**63])),
        ft.happens(at, cpu, tid, "task_newtask", pid=other, comm="new", clone_flags=dice.choice([0, 0x10000])),
    ][kind - 1]


def spell(one):
    """As Perfetto does, it may reserve four bytes for a length."""
    time, payload = field(1, one.at), ft.payload(one)
    data = payload + time if "shapeless" in modes else time + payload
    if one.cpu == 3 and len(data) < 128:
        return bytes([0x12, len(data) | 0x80, 0x80, 0x80, 0]) + data
    return field(2, data)


def bundle(cpu, events):
    if dice.random() < 0.03:
        dice.shuffle(events)
    compacts = sorted((one for one in events if ft.is_compact(one) and cpu), key=lambda one: one.at)
    data = bytearray(ft.compact(compacts) + b"".join(spell(one) for one in events if not (ft.is_compact(one) and cpu)))
    if "damaged" in modes and dice.random() < 0.4:
        data[dice.randrange(len(data))] ^= 1 << dice.randrange(8)
    return ft.bundle(cpu, bytes(data), f3=dice.choices([None, 1], [30, 1])[0])


def packets():
    at, running = 10**9, [0] * CPUS
    yield ft.kernel() + ft.process_tree({tid: (2000, f"thread {tid % 5}") for tid in TIDS[1:]})
    if "tracked" in modes:
        yield pf.packet(f60=pf.m(f1=7, f4=pf.m(f1=2000, f2=2002)))
        yield pf.packet(at=at, on=5, f11=pf.m(f9=1, f11=7, f23="around"))
        yield pf.packet(at=2**50, on=5, f11=pf.m(f9=2, f11=7))
    for _ in range(int(sys.argv[2]) // 500):
        events = [[] for _ in range(CPUS)]
        for cpu in dice.choices(range(CPUS), k=500):
            at += dice.choices([0, 1, dice.randrange(10**5), 2**32], [1000, 500, 2000, 1])[0]
            events[cpu].append(event(at, cpu, running))
        yield from (bundle(cpu, events[cpu]) for cpu in dice.sample(range(CPUS), CPUS))


sys.stdout.buffer.writelines(packets())
