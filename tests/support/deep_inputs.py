"""Writes inputs that nest as deep as the limits allow, and far deeper, into the current folder."""

from pathlib import Path

from make_pftrace import INSTANT, event, track
from wire import field

FAR = 5000


def write(name, data):
    Path(name).write_bytes(data.encode() if isinstance(data, str) else data)


def values():
    for depth in (255, 256, 1020, FAR):
        yield "[" * depth + "]" * depth
        yield '{"k":' * depth + "1" + "}" * depth


def annotation(depth, number):
    inner = field(4, 1)
    for _ in range(depth):
        inner = field(10, "k") + field(number, inner)
    return field(4, inner)


write("values.ev", "".join(f"X\t1\t1\t1\t1\ta\tv={value}\n" for value in values()))
write("values.json", "[" + ",".join(f'{{"ph":"X","ts":1,"dur":1,"args":{{"v":{v}}}}}' for v in values()) + "]")
write(
    "values.pftrace",
    b"".join(event(1, INSTANT, "a", annotation(depth, number)) for depth in (255, 1000) for number in (11, 12)),
)

write(
    "tracks.ev",
    "".join(f"T\t-\t-\t1\tt{i}\tt\t@parent=t{i + 1}\nX\t1\t1\t1\tt{i}\ta\n" for i in range(FAR)),
)
write(
    "tracks.pftrace",
    b"".join(track(i, "t", i + 1) for i in range(1, FAR)) + event(1, INSTANT, "a", track=1),
)

write("slices.ev", "".join(f"X\t{i}\t{2 * (FAR - i)}\t1\t1\tf\n" for i in range(FAR)))
write("stack.ev", "I\t1\t-\t1\t1\tf\t@unit=ns\t@stack=" + ";".join(f"f{i}" for i in range(FAR)) + "\n")
nodes = (f'{{"id":{i},"callFrame":{{"functionName":"f"}},"children":[{i + 1}]}}' for i in range(1, FAR))
write(
    "nodes.cpuprofile",
    f'{{"nodes":[{",".join(nodes)},{{"id":{FAR},"callFrame":{{"functionName":"f"}}}}],'
    f'"startTime":0,"endTime":9,"samples":[{FAR}],"timeDeltas":[1]}}',
)
frames = (f'"{i}":{{"name":"f","parent":"{i + 1}"}}' for i in range(FAR))
write(
    "frames.json",
    f'{{"traceEvents":[],"stackFrames":{{{",".join(frames)},"{FAR}":{{"name":"f"}}}},'
    '"samples":[{"tid":1,"ts":1,"sf":"0","name":"s","weight":1}]}',
)

names = [f"_Z1fI{'P' * size}iEvv" for size in (190, 600, 4000)]
names += [f"_Z1fI{'1aI' * size}i{'E' * size}Evv" for size in (47, 1000)]
names += [f"_ZN{'9aaaaaaaaa' * 400}Ev", f"_RINvC1a1f{'R' * 4000}uE"]
write("names.perf.txt", "a 1 1.000000: 1 cycles:\n" + "".join(f"\t1234 {name}+0x1 (/a)\n" for name in names) + "\n")
