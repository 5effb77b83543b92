#!/usr/bin/env bats
# Each tuned path gives what the general path gives.

load support/common

make_pair() {
	PYTHONPATH=$FIXTURES python3 "$ROOT/tests/support/random_traces.py" "$1"
}

# The output, the exit status and the messages, but for offsets, which differ between the spellings.
assert_same_for_pair() {
	local side
	for side in quick general; do
		{ "$@" <$side 2>&1 >$side.out || echo "exit $?"; } | sed 's/byte [0-9]*//' >$side.said
	done
	cmp quick.out general.out
	assert_equal "$(cat quick.said)" "$(cat general.said)"
	(($(wc -l <quick.out) > 5000))
}

@test "ev text is read alike by each vector path and by the general reader" {
	make_pair lines
	for path in portable baseline avx2; do
		EVTOOLS_VECTORS=$path assert_same_for_pair evcut
	done
	grep -q 'skipped the line' quick.said
}

@test "plain slices are written to JSON as any event is" {
	make_pair slices
	assert_same_for_pair ev2json
}

@test "an XSpace's stats of a known shape give the arguments that parsing them does" {
	make_pair xspace
	for option in -k -a -s; do
		assert_same_for_pair xplane2ev $option
	done
}

@test "Fuchsia's bare calls are read as any event is" {
	make_pair fxt
	assert_same_for_pair fxt2ev
}

@test "the tuned unpacker of messages agrees with protobuf-c" {
	usual_unpack
}

@test "Perfetto's usual track events are read as any event is" {
	make_pair pftrace
	assert_same_for_pair pftrace2ev
	grep -q 'never defined' quick.said
	cmp <(evsort -q quick.out | events) <(any2ev -q quick.out | events)
	cmp <(evstat -q quick) <(evstat -q quick.out)
}

@test "an SPE record of a known layout is read as one that is too long to be remembered" {
	with_builders spe "
rng = random.Random(1)
others = [0x43, 0x64, 0x99, 0x9a, 0xb1, 0xb2, 0xb3]
layouts = [[0xb0, 0x48 + n % 3, 0x42 + 16 * (n % 4), 0x98, *rng.sample(others, 3)] for n in range(40)]
quick, general = open('quick', 'wb'), open('general', 'wb')
for tick in range(6000):
    layout = layouts[tick // 200 + rng.randrange(10)]
    data = b''.join(packet(h, rng.getrandbits(8 << (h >> 4 & 3)) >> 8 * (h == 0xb0)) for h in layout)
    quick.write(data + packet(0x71, tick))
    general.write(data + bytes(64) + packet(0x71, tick))
quick.close(), general.close()"
	assert_same_for_pair spe2ev
}

@test "ISA-L unpacks what zlib does, however gzip is damaged or arrives" {
	gzip_damage
}

@test "gzip's bytes do not depend on where its packer lies in memory, and zlib unpacks them" {
	gzip_same
}

@test "a profile's samples and times are read alike with and without spaces" {
	python3 -c '
import json, random
dice = random.Random(1)
ids = [dice.randrange(2, 10 ** dice.randrange(1, 10)) for _ in range(50)]
nodes = [{"id": n, "callFrame": {"functionName": f"f{n}"}} for n in set(ids[1:])]
root = {"id": 1, "callFrame": {"functionName": "(root)"}, "children": [node["id"] for node in nodes]}
deltas = [dice.choice([0, -1, 2.5, dice.randrange(10 ** dice.randrange(10))]) for _ in range(30000)]
profile = {"nodes": [root, *nodes], "startTime": 0, "samples": dice.choices(ids, k=30000), "timeDeltas": deltas}
open("quick", "w").write(json.dumps(profile, separators=",:"))
open("general", "w").write(json.dumps(profile))'
	assert_same_for_pair cpuprof2ev
}

@test "perf script's recent frames are read as new ones are, and its usual times as any are" {
	python3 -c '
import random
dice = random.Random(1)
names = ["[unknown] ([unknown])", "[unknown] (/lib/a.so)", "f+0x1 (/app)", "_ZN1a1bEv (/app)", "tab\\ (/app)", ""]
frames = [f"{dice.randrange(4096, 9000):16x} {dice.choice(names)}" for _ in range(9000)]
quick, general = open("quick", "w"), open("general", "w")
for n in range(6000):
    time, chain = f"{n}.{dice.getrandbits(40):013}"[:-dice.randrange(4, 13)], dice.choices(frames, k=4)
    quick.write(f"app 1 {time}: cycles:\n" + "".join(f"\t{frame}\n" for frame in chain) + "\n")
    general.write(f"app 1 {time}000000000: cycles:\n" + "".join(f" \t{frame}\n" for frame in chain) + "\n")
quick.close(), general.close()'
	assert_same_for_pair perf2ev
}

@test "a reader that leaves out arguments gives evstat the totals and faults of one that does not" {
	build fxt 'MAGIC + event(COMPLETE, 0, "Total Parse", arg(INT32, "count", 1), arg(13, "odd"), arg(INT32, "avg ms", 1), last=9)
	+ event(COMPLETE, 0, "Parse", arg(13, "odd"), arg(STRING, "file", "a.c"), who=(1, 3), last=5)' >totals.fxt
	build xspace 'plane(0, "/host:CPU", event_names("Total Parse", "Parse"), stat_names("avg ms"),
	line(1, "a", 0, event(1, 0, 9000, stat(1, INT, 1))), line(2, "b", 0, event(2, 0, 5000, stat(2, INT, 1))))' >totals.pb
	for input in totals.fxt totals.pb; do
		evstat -c total "$input" >out 2>said
		any2ev -q "$input" | evstat -q -c total | cmp - out
		assert_regex "$(cat said)" 'left out 1 summar'
		assert_regex "$(cat said)" 'skipped the argument \(2 in all\)|no name for stat 2'
	done
}
