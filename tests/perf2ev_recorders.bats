#!/usr/bin/env bats
# What perf record's less usual options write, and what simpleperf does.

load support/common
load support/perf

@test "a tracepoint is named from its format, which follows perf's record and lies inside simpleperf's" {
	run -0 --separate-stderr perf2ev "$ROOT/tests/cases/perf-pipe-tracepoint-named-only-in-formats.data"
	assert_picked @cat demo:tick demo:tick
	run -0 --separate-stderr perf2ev "$ROOT/tests/cases/simpleperf-tracepoint-formats-inside-record.data"
	assert_equal "$(pick @cat <<<"$output" | uniq -c | xargs)" '20 demo:tick'
}

@test "simpleperf's file names its own functions, wherever it is cut" {
	file=$ROOT/tests/cases/simpleperf-symbols-in-file.data
	run -0 --separate-stderr ev2fold "$file"
	assert_output $'add_item 500\ntotal 250'
	assert_silent
	run -0 replay perf "$file" cuts
	assert_output ''
}

# Writes "file" as a newer simpleperf would. $2 is its facts, and $3 its files: path, type and functions.
simpleperf() {
	with_builders perf "
def sized(data): return pack('<I', len(data)) + data
files = b''.join(sized(field(1, path) + field(2, kind) + field(3, 0x5000) + field(6, field(1, 0x1000)) +
    b''.join(field(4, field(1, at) + field(2, 0x100) + field(3, name)) for at, name in functions.items()))
    for path, kind, functions in [${3:-}])
events = {CLOCK: (b'', attr()), 2: (b'', attr(91, kind=2))}
open('file', 'wb').write(recording([$1], events, features={129: b'$2', 132: files}))"
}

@test "simpleperf's stacks leave out the runtime between methods of Java, and keep the parameters of C++" {
	simpleperf 'mmap(b"/apex/libart.so"), mmap(b"/a.dex", JIT, 0), mmap(b"cache", 2**32, 0, permissions=0x4005),
	sample(1, [FIND, HASH, 2**32, SERVE, JIT + 0x100, SERVE, SERVE, JIT, MAIN]), sample(2, [SERVE, MAIN])' '' \
		'(b"/apex/libart.so", 2, {0x5000: b"invoke", 0x5100: b"interpret", 0x5200: b"_ZN3art5SleepEi.llvm.7",
		0x5300: b"art_jni_trampoline"}), (b"/a.dex", 3, {0: b"A.main", 0x100: b"A.rest"}), (b"cache", 2, {2**32: b"A.rest"})'
	run -0 --separate-stderr perf2ev file
	assert_picked @stack 'A.main;A.rest;art::Sleep(int) (.llvm.7)' 'invoke;interpret'
	assert_trailer perf.runtime_frames=6
	assert_silent
}

@test "simpleperf's sleep lasts until its thread runs again" {
	simpleperf 'record(32774, words([1, 1, 77])), sample(10, event=77, period=1), switch(11, 500, "out"),
	sample(20, event=2, tid=501, period=1), switch(40, 500, "in"), sample(50, period=9), sample(90, tid=501, period=9),
	sample(95, event=2, period=1)' 'trace_offcpu\0true\0event_type_info\0cpu-clock,1,0\nsched:sched_switch,2,91\0'
	run -0 --separate-stderr perf2ev file
	assert_picked '2 5 @weight @unit @cat' '1000010000 500 30000 ns sched:sched_switch' '1000050000 500 9 ns cpu-clock' \
		'1000020000 501 70000 ns sched:sched_switch' '1000090000 501 9 ns cpu-clock' '1000095000 500 0 ns sched:sched_switch'
	assert_trailer perf.unfinished_sleeps=1
}

@test "real files of simpleperf give its own report" {
	needs_corpus
	# Its demangler spells these two templates otherwise.
	alike() { sed -E 's/[^;]*(art::CheckedCall<|>::assign<GLSL)[^;]*/template/'; }
	gzip -dc "$EVTOOLS_CORPUS/answers/display-bitmaps.perf.txt.gz" | awk '
		function put() { if (head) print head, stack; head = stack = "" }
		/^\t/ { sub(/^[ \t]*[0-9a-f]+ /, ""); sub(/ \([^()]*\)$/, ""); stack = (/\[\+[0-9a-f]+\]$/ ? "?" : $0) (stack ? ";" : "") stack; next }
		NF { put(); sub(/.*\//, "", $(NF - 4)); head = $(NF - 4) " " $(NF - 1) }
		END { put() }' | alike >theirs
	assert_equal "$(wc -l <theirs | xargs)" 525
	perf2ev -q "$EVTOOLS_CORPUS/simpleperf/display-bitmaps.data.gz" | pick 5 @weight @stack | hide_unresolved |
		sed -E 's|^([0-9]+)/[0-9]+|\1|' | alike | diff - theirs

	run -0 --separate-stderr perf2ev "$EVTOOLS_CORPUS/simpleperf/tracepoint.data"
	assert_equal "$(grep -c @stack= <<<"$output")" 45
	assert_equal "$(pick @cat <<<"$output" | sort -u | xargs)" 'cpu-cycles sched:sched_switch'

	# The states come from other records, which are some microseconds later than the samples.
	perf2ev -q "$EVTOOLS_CORPUS/simpleperf/off-cpu.data.gz" >off
	sampled=$(pick @cat @weight <off | awk '/^sched/ { sum += $2 } END { printf "%.0f", sum }')
	slept=$(awk -F'\t' '$6 ~ /^(Sleeping|Preempted)$/ && !/@open/ { sum += $3 } END { printf "%.0f", sum }' off)
	assert [ "$sampled" -ge "$slept" ]
	assert [ "$sampled" -le $((slept + slept / 50)) ]
}

@test "the sums of --off-cpu weigh the time slept, and end with the recording" {
	recording 'comm(b"app"), mmap(), switch(5, 500, "in"), sample(100, [MAIN], period=7), ROUND, sample(900, [MAIN], period=7), ROUND,
	record(9, words([2, HASH, 501 << 32 | 500, 2**64 - 2**32, 0, 600_000, 3, IN_USER, HASH, MAIN]), 2)' \
		'{1: EVENTS[CLOCK], 2: (b"offcpu-time", attr(10))}'
	assert_both '2 4 5 @stack @weight @unit @cat cpu' '1000100000 500 500 main 7 ns cpu-clock 0' \
		'1000900000 500 500 main 7 ns cpu-clock 0' '1000300000 500 501 main;hash 600000 ns offcpu-time -'
	assert_line --regexp $'^X\t1000005000\t895000\t.*Running'
	assert_silent
}

@test "a newer perf's sleep is in the raw data, and not on the thread of its record" {
	recording 'mmap(), *(record(9, words([2, SYSCALL, 0, time, 3, 1]) +
	pack("<I7Q4x", 60, 501 << 32 | 500, ns, 3, IN_USER, HASH, MAIN, 0), 1)
	for time, ns in ((nanoseconds(900), 600_000), (2**64 - 2**32, 50))), ROUND' \
		'{2: (b"offcpu-time", attr(10, USUAL - CHAIN | RAW))}'
	assert_both '2 4 5 @stack @weight @unit' '1000300000 500 501 main;hash 600000 ns' '1000899950 500 501 main;hash 50 ns'
	assert_silent
}

@test "deferred callers are joined to their samples by thread and cookie" {
	recording 'kernel_mmap(), mmap(), deferred(1, 7, [VFS_WRITE, SYSCALL]), deferred(2, 7, tid=501), ROUND,
	deferred(3, 7, [SYSCALL]), ROUND, ROUND, callers(4, 7, [HASH, COMPACT], tid=501), callers(5, 7, [WRITE, MAIN]),
	deferred(6, 7, [FAULT]), deferred(7, 8, [SYSCALL]), callers(8, 9, [MAIN]), deferred(9, 10), ROUND'
	assert_both '2 @stack' '1000002000 compact;hash' '1000001000 main;write_all;entry_SYSCALL_64;vfs_write' \
		'1000003000 main;write_all;entry_SYSCALL_64' '1000006000 main;write_all;asm_exc_page_fault' \
		'1000007000 entry_SYSCALL_64' '1000009000 hash'
	assert_trailer status=ok perf.missing_callers=2
}

@test "samples whose callers never come are all kept, in bounded memory" {
	needs_plain_build
	build perf 'recording([*(1000 * deferred(time, 7) + ROUND for time in range(600))], pipe=True)' >pipe
	assert_equal "$(within_memory 64 perf2ev -q pipe | grep -c @stack=)" 600000
}

# $1 is the samples: the chain in user space, the link register, and the chain in the kernel.
arm64_recording() {
	recording "kernel_mmap(), mmap(${2:-}), *(sample(1, user, kernel, after=words([2, link])) for user, link, kernel in [$1]), ROUND" \
		'{1: (b"cycles", attr(0, USUAL | REGS, registers=1 << 30))}, machine=b"aarch64"'
}

@test "on arm64 the link register gives a leaf's caller, unless it is stale or in the chain" {
	arm64_recording '([HASH, MAIN], 0x2a << 48 | FIND, []), ([HASH, MAIN], FIND, [FAULT]), ([HASH], FIND, []),
	([HASH, MAIN], MAIN, []), ([HASH, MAIN], HASH - 4, []), ([HASH, MAIN], 42, [])'
	assert_both @stack 'main;kv::Table::find;hash' 'main;kv::Table::find;hash;asm_exc_page_fault' 'kv::Table::find;hash' \
		'main;hash' 'main;hash' 'main;hash'
}

@test "a program's own rules say whether the link register has the caller" {
	needs clang ld.lld
	cat >app.s <<-'END'
		main: .cfi_startproc; nop; nop; .cfi_endproc
		middle: .cfi_startproc; nop; nop; .cfi_endproc
		leaf: .cfi_startproc; nop; nop; .cfi_endproc
		framed: .cfi_startproc; stp x29, x30, [sp, -16]!; .cfi_def_cfa_offset 16; .cfi_offset 30, -8; nop; .cfi_endproc
	END
	clang --target=aarch64-linux-gnu -c app.s
	ld.lld -shared -z separate-code -z max-page-size=4096 -Ttext=0x1000 -o app app.o
	arm64_recording '([APP + 20, APP + 4], APP + 12, []), ([APP + 28, APP + 4], APP + 12, []),
	([APP + 24, APP + 4], APP + 12, []), ([APP + 16, APP + 4], APP + 20, [])' 'b"/app"'
	run -0 --separate-stderr perf2ev -s . file
	assert_picked @stack 'main;middle;leaf' 'main;framed' 'main;middle;framed' 'main;leaf;leaf'
}

threads_folder() {
	mkdir -p runs/cpu.data
	with_builders perf 'for name, data in {"data": recording([mmap(APP_PATH), comm(b"app")], features={24: words([1])}),
    "data.0": sample(1, [MAIN]) + sample(4, [HASH]), "data.1": b"", "data.2": sample(2, [FIND], cpu=2)}.items():
    Path("runs/cpu.data", name).write_bytes(data)'
}

@test "the folder of --threads is one recording, in every program" {
	threads_folder
	for path in runs/cpu.data runs/cpu.data/ runs/cpu.data/data; do
		run -0 --separate-stderr perf2ev -s "$FIXTURES/symbols" $path
		assert_picked 6 main kv::Table::find hash
		assert_silent
	done
	expected=$'kvstore+0x1010 1000000\nkvstore+0x1210 1000000\nkvstore+0x1310 1000000'
	assert_equal "$(ev2fold -q runs/cpu.data)" "$expected"
	for path in runs runs/cpu.data; do assert_equal "$(evmerge -q $path | ev2fold)" "$expected"; done
	for arguments in '-r runs' '-d runs/cpu.data/'; do
		# shellcheck disable=SC2086
		evconv -q -folded $arguments
		assert_equal "$(<runs/cpu.folded)" "$expected"
		rm runs/cpu.folded
	done
	assert_equal "$(cd runs/cpu.data && echo *)" 'data data.0 data.1 data.2'
}

@test "a file that is cut or missing in that folder is named, and any other folder is no recording" {
	threads_folder
	printf 'cut' >>runs/cpu.data/data.0
	run -3 --separate-stderr perf2ev runs/cpu.data
	assert_said 'runs/cpu.data/data.0: byte 160: a record is cut'
	rm runs/cpu.data/data.0
	run -3 --separate-stderr perf2ev runs/cpu.data
	assert_said 'data.0 cannot be opened'
	assert_picked cpu 2
	run -1 --separate-stderr perf2ev <runs/cpu.data/data
	assert_said 'name the folder that perf wrote'

	mkdir plain
	cp "$FIXTURES/cpu.data" plain/data
	cp "$FIXTURES/cpu.perf.txt" plain
	assert_equal "$(evmerge -q plain | grep -c @stack=)" 16
}

@test "a fresh folder of --threads has the samples that perf script finds" {
	needs_recording
	build_app -fno-omit-frame-pointer
	record_faults --threads -g -o plain ./app || skip 'this perf has no --threads'
	assert_as_perf plain
	if record_faults --threads -z -g -o packed ./app; then assert_as_perf packed; fi
}
