#!/usr/bin/env bats
# The jobs and the quick paths of the readers and of evtag, on inputs large enough to reach them.

load support/common
load support/devices
load support/threads

# On each of 4 CPUs, two threads take 3000 turns of 1000 ns, and mark a slice of 100 ns in each.
make_system_trace() {
	with_builders ftrace '
def turn(number, cpu):
    at, tid = 1000 * (number + 1) + cpu, 2000 + 2 * cpu + number % 2
    return [switch(at, cpu, tid ^ 1, "S", tid), marker(at + 10, cpu, tid, f"B|2000|turn {number}"),
            marker(at + 110, cpu, tid, "E|2000")]
for first in range(0, 3000, 100):
    events = [e for number in range(first, first + 100) for cpu in range(4) for e in turn(number, cpu)]
    sys.stdout.buffer.write(bundles(events, compacted=True))' >system.pftrace
}

@test "the sorter sorts alike when a job spills it" {
	EVTOOLS_THREADS=2 sorter
}

@test "a system trace is merged and held alike with any threads and any budget, damaged or not" {
	make_system_trace
	run_with_any_input 0 system.pftrace pftrace2ev -S 1M
	assert_equal "$(awk '/@cat=atrace/ { n++; ns += $3 } END { print n, ns }' out)" '12000 1200000'
	# A CPU's first compact switch begins no slice, and its last has no end.
	assert_equal "$(awk '/@cat=sched.*end_state=S/ && $3 == 1000' out | wc -l)" $((4 * 2998))
	grep '^X' out | sort -c -s -n -k 2,2
	pftrace2ev system.pftrace | cmp - out

	python3 -c '
data = open("system.pftrace", "rb").read()
open("damaged.pftrace", "wb").write(data.replace(b"\x11B|2000|turn 1500", b"\x12B|2000|turn 1500", 1)[:-9])'
	run_with_any_input 3 damaged.pftrace pftrace2ev -S 1M
	assert_regex "$(cat said)" 'byte [0-9]+: an ftrace event is damaged.*past the end'
}

# evcut takes the events one by one, so that it never reaches the quick path.
@test "pftrace2ev's lines are those that its events make" {
	make_system_trace
	for input in system.pftrace "$FIXTURES"/*.pftrace ${EVTOOLS_CORPUS:+"$EVTOOLS_CORPUS"/system/*.pftrace*}; do
		evcut -k -q "$input" | events >expected
		[ "$input" != system.pftrace ] || assert_equal "$(grep -c @cat=atrace expected)" 12000
		pftrace2ev -k -q "$input" | events | cmp - expected
	done
}

@test "a job that cannot write its scratch file fails the run, with one message" {
	make_system_trace
	many_launches 200 >launches.ev
	for command in 'pftrace2ev system.pftrace' 'pftrace2ev -S 1M system.pftrace' 'evtag launches.ev'; do
		# shellcheck disable=SC2086
		run_with_any_threads 1 env TMPDIR=/nonexistent $command
		assert_regex "$(cat said)" $'^[a-z2]+: cannot make a scratch file in /nonexistent[^\n]*$'
	done
}

@test "evtag gives the same tags with any threads" {
	many_launches 200 >launches.ev
	run_with_any_input 0 launches.ev evtag -S 2M
	assert_equal "$(awk -F '[\t=]' '/work=/ && $14 == "op" substr($6, 2)' out | wc -l)" 20000
}

@test "spe2ev's lines are those that its events make, on each vector path and around damage" {
	with_builders spe '
rng = random.Random(1)
def some(tick):
    pc = rng.choice((TEXT, KERNEL, 0)) + rng.randrange(1 << rng.randrange(24))
    return sample(None if rng.random() < 0.01 else tick, pc, rng.choice((LOAD, STORE, OTHER, BRANCH)),
                  tid=rng.choice((None, 500, 501, 999)), total=rng.randrange(5000),
                  va=rng.choice((None, rng.getrandbits(rng.randrange(1, 57))))) + bytes(rng.choice((0, 0, 3, 40)))
data = bytearray(b"".join(some(2000 + 977 * i) for i in range(5000)))
for at in (30000, 65530, 65536, 131070, 262140, 262144):
    data[at:at + 4] = b"\xb0\xb0\x71\x20"
open("raw.spe", "wb").write(data)
write_file(open("perf.data", "wb"), [START, processes(), buffer(0, bytes(data), 10**7), ROUND])'
	for input in raw.spe perf.data; do
		evcut -k -q "$input" | events >expected
		[ "$(grep -c @cat=spe expected)" -gt 4978 ]
		for path in portable baseline avx2; do
			EVTOOLS_VECTORS=$path spe2ev -k -q "$input" | events | cmp - expected
		done
	done
}

@test "an XSpace's long lines give the same with any threads, around events that need a message" {
	build xspace 'plane(0, "/host:CPU", event_names("call", "MemoryAllocation"), stat_names("n", "_p", "file"),
	event_metadata(3, "x" * 300000), *(line(tid, "t", 0, *(
		field(4, b"\xff") if i == 30000 else
		event({10000: 9, 10001: 9, 50000: 8}.get(i, 3 if 20000 <= i < 20010 else 2 if i % 10 == 9 else 1), 1000 * i, 1000,
		      stat(1, INT, i), stat(2, UINT, i), stat(3, REF, 1))
		for i in range(60000))) for tid in (1, 2)))' >long.pb
	run_with_any_input 3 long.pb xplane2ev
	assert_equal "$(awk -F '[\t=]' '$6 == "call" && $8 == "n" && $2 == $10' out | wc -l)" $((2 * (54000 - 4 - 9)))
	assert_regex "$(tail -n 1 out)" 'missing_names=2.*bad_events=2.*hidden_stats=108000.*hidden_events=11998'
	run_with_any_threads 3 evstat -c count,total long.pb
	grep -Eq '^107974\s107974\scall$' out
}

@test "SPE samples that other threads spell are those that one thread gives" {
	python3 "$FIXTURES/make_spe.py" 40000 long.data
	run_with_any_input 0 long.data spe2ev
	assert_equal "$(grep -c $'^I\t[0-9]*\t-\t500\t50[0-3]\t[a-z]*\t@cat=spe\tcpu=[0-3]\tpc=.*\toffset=0x[0-9a-f]*$' out)" 40000
}

@test "SPE samples keep their thread, file, function and words, though these change before they are spelled" {
	# There are more sets of events than can be kept. Half way, another file is mapped at the same place.
	with_builders spe '
for name in "old", "new":
    open(name, "wb").write(elf({b"%s%d" % (name.encode(), n): (8 * n, 8) for n in range(3000)}, b""))
data = b"".join(sample(i + 1, TEXT + i // 10 * 8, STORE, tid=500 + i // 7 % 4, events=i % 9001, source=i % 256, total=i)
                for i in range(30000))
write_file(open("perf.data", "wb"), [START, processes(), mmap(500, b"/no/old", offset=0x1000, tick=0),
    mmap(500, b"/no/new", offset=0x1000, tick=15001), buffer(0, data, 10**7), ROUND])'
	run_with_any_input 0 perf.data spe2ev -s .
	awk -F '[\t=]' '$1 == "I" { file = n < 15000 ? "old" : "new"
			right += $5 == 500 + int(n / 7) % 4 && $20 == n && $24 == n % 256 && $26 == "/no/" file && $30 == file int(n / 10); n++ }
		END { exit right != 30000 }' out
	run_with_any_threads 0 ev2json perf.data
	assert_equal "$(grep -c '"file":"/no/new"' out)" 15000
}

@test "a profile's frames that share their texts in a block keep their own times and lines" {
	# 700 chains of 100 calls hang from the root, and each is sampled once. There are 600 functions.
	python3 -c '
import json
def node(n):
    frame = {"functionName": f"f{n % 600}" + "x" * 20000 * (n == 50000), "url": "u", "lineNumber": n % 600, "columnNumber": 0}
    return {"id": n + 2, "callFrame": frame, "children": [n + 3] * (n % 100 < 99)}
root = {"id": 1, "callFrame": {"functionName": "(root)"}, "children": list(range(2, 70002, 100))}
print(json.dumps({"nodes": [root, *map(node, range(70000))], "startTime": 0, "endTime": 700,
                  "samples": list(range(101, 70002, 100)), "timeDeltas": [0] + [1] * 699}, separators=",:"))' >deep.cpuprofile
	run_with_any_input 0 deep.cpuprofile cpuprof2ev
	awk -F '[\t=]' '$1 == "X" { right += $2 == 1000 * int(n / 100) && $3 == 1000 && $10 == n % 600 + 1 && substr($6, 2) + 0 == n % 600; n++ }
		END { exit right != 70000 }' out
	run_with_any_input 0 deep.cpuprofile ev2spall
	assert_equal "$(spall2ev out | grep -c $'^X\t.*\tf7: u\t.*Location: 7:0')" 117
}

@test "compressed packets that other threads unpack are read in their order, damaged or not" {
	with_builders pftrace '
def slices(first):
    return b"".join(event(at, BEGIN, "a") + event(at + 1, END) for at in range(first, first + 2000, 2))
parts = [deflated(slices(2000 * number)) for number in range(20)]
parts[12] += event(10**6, INSTANT, "plain")
parts[14] = field(1, field(50, zlib.compress(packet(field(4, bytes(7 << 20))) + slices(28000))))
open("whole.pftrace", "wb").write(b"".join(parts))
parts[16] = parts[16][:-1] + bytes([parts[16][-1] ^ 1])
open("damaged.pftrace", "wb").write(b"".join(parts)[:-9])
print(len(b"".join(parts[:16])))' >offset
	run_with_any_input 0 whole.pftrace pftrace2ev
	assert_equal "$(awk '$1 == "X" && $2 == 2 * n && $3 == 1 { n++ } END { print n }' out)" 20000
	run_with_any_input 3 damaged.pftrace pftrace2ev
	assert_regex "$(cat said)" "byte $(cat offset): a compressed packet is damaged.*past the end"
}

@test "a track's slices get their ends though their begins have gone to scratch space" {
	with_builders pftrace '
n = 30000
sys.stdout.buffer.write(b"".join([event(at, BEGIN, "a") for at in range(n)] + [event(n + at, END) for at in range(n)]))' >deep.pftrace
	run_with_any_input 0 deep.pftrace pftrace2ev -S 1M
	assert_equal "$(awk '$1 == "X" && $2 == n && $3 == 59999 - 2 * n { n++ } END { print n }' out)" 30000
}
