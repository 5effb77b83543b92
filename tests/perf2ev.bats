#!/usr/bin/env bats
# In the recordings made here, times are in microseconds from 1 s. Fresh ones are judged by perf.

load support/common
load support/perf

# Reads its arguments as the lines of a text.
read_text() {
	printf '%b\n' "${@:2}" >text
	run "-$1" --separate-stderr perf2ev text
}

@test "the file, the pipe and the text give the samples of the run, in time order" {
	for name in cpu.data cpu-pipe.data cpu.perf.txt; do
		symbols=(-s "$FIXTURES/symbols")
		[[ $name == *.data ]] || symbols=()
		run -0 --separate-stderr perf2ev "${symbols[@]}" "$FIXTURES/$name"
		assert_silent
		assert_picked '2 5 cpu @stack' \
			'1001000000 500 0 main;kv::Server::serve;kv::Table::find;hash' \
			'1001500000 501 1 compact' \
			'1002000000 500 0 main;kv::Server::serve;kv::Table::find;hash' \
			'1002500000 501 1 compact;write_all;entry_SYSCALL_64;vfs_write' \
			'1003000000 500 0 main;kv::Server::serve;kv::Table::find' \
			'1003500000 501 1 compact;write_all;entry_SYSCALL_64;vfs_write' \
			'1009000000 500 0 main;kv::Server::serve' \
			'1010000000 500 0 main;kv::Server::serve;kv::Table::find;hash'
		assert_has_events 'P|-|-|500|-|kvstore' 'T|-|-|500|501|compactor' \
			'I|1001500000|-|500|501|compact|@stack=compact|@weight=1000000|@unit=ns|@cat=cpu-clock|cpu=1'
	done
}

@test "a recording cut at any byte gives sound events, and only whole samples" {
	run -0 replay perf "$FIXTURES/cpu.data" cuts
	assert_output ''
	replay perf "$FIXTURES/cpu-pipe.data" cuts >/dev/null
	replay perf-script "$FIXTURES/cpu.perf.txt" cuts >/dev/null

	# The end of a round has 8 bytes.
	size=$(wc -c <"$FIXTURES/cpu-pipe.data")
	run -3 --separate-stderr perf2ev < <(head -c $((size - 8)) "$FIXTURES/cpu-pipe.data")
	assert_said 'the stream ends before perf had finished'
	assert_equal "$(grep -c @stack= <<<"$output")" 8
	run -3 --separate-stderr perf2ev < <(head -c $((size - 9)) "$FIXTURES/cpu-pipe.data")
	assert_said 'byte [0-9]+: a record is cut'
	assert_equal "$(grep -c @stack= <<<"$output")" 7
}

@test "records are put in order across CPUs and rounds, so a late mapping still applies" {
	recording 'sample(30, [MAIN]), sample(50, [HASH]), ROUND, mmap(time=20), sample(10, [MAIN]),
	sample(40, [FIND]), sample(60, [MAIN]), ROUND, sample(55, [WRITE]), ROUND'
	assert_both '2 6' '1000010000 [unknown]' '1000030000 main' '1000040000 kv::Table::find' \
		'1000050000 hash' '1000055000 write_all' '1000060000 main'
}

@test "megabytes of large samples in one round come in order, from a file, a pipe and gzip" {
	recording 'mmap(), *(sample(t, [(MAIN, FIND, HASH)[t % 3]], after=pack("<I4092s", 4092, b""))
	for t in range(900, 0, -1)), ROUND' '{1: (b"sched:x", attr(7, USUAL | RAW, kind=2))}'
	gzip -k file pipe
	names=(main kv::Table::find hash)
	for t in {1..900}; do echo "$((1000000000 + 1000 * t)) ${names[t % 3]}"; done >expected
	for form in file pipe file.gz pipe.gz; do
		perf2ev -s "$FIXTURES/symbols" $form | pick '2 6' | diff expected -
		perf2ev -s "$FIXTURES/symbols" < <(cat $form) | pick '2 6' | diff expected -
	done
}

@test "a child has its parent's mappings and name until it starts another program" {
	recording 'comm(b"sh"), mmap(), fork(10, 600, 600), sample(20, [HASH, MAIN], pid=600),
	comm(b"cc", 600, time=30, execs=True), sample(35, [WRITE], [SYSCALL], pid=600),
	mmap(b"/no/cc", pid=600, time=40), sample(50, [HASH], pid=600), sample(60, [HASH]), ROUND'
	assert_both '4 @stack' '600 main;hash' '600/2 write_all;[unknown]' '600/2 cc+0x1310' '500 hash'
	assert_equal "$(events <<<"$output" | grep '^T' | xargs)" 'T|-|-|600|600|sh T|-|-|600/2|600/2|cc T|-|-|500|500|sh'
}

@test "a sample counts under the name that its thread had at the time" {
	recording 'comm(b"sh"), sample(1), sample(2), comm(b"gzip", time=3, execs=True), sample(4),
	fork(5, 500, 501), comm(b"idle", tid=501, time=6), sample(7, tid=501), comm(b"job", tid=501, time=8),
	sample(9, tid=501), comm(b"idle", tid=501, time=10), sample(11, tid=501),
	comm(b"gzip: done", time=12), sample(13), sample(14, tid=501), ROUND'
	assert_both '4 5' '500 500' '500 500' '500/2 500/2' '500/2 501' '500/2 501/2' '500/2 501' '500/2 500/3' '500/2 501'
	assert_equal "$(evstat -f csv -b track -c self file | sed 1d | sort | xargs)" \
		'1000000,gzip 1000000,gzip: done 1000000,job 2000000,sh 3000000,idle'
	assert_equal "$(evstat -f csv -b process -c self file | sed 1d | sort | xargs)" '2000000,sh 6000000,gzip: done'
}

@test "a renamed thread's states go on beside its samples" {
	recording 'comm(b"sh"), switch(10, 500, "in"), sample(12), comm(b"gzip", time=20, execs=True), sample(25),
	fork(26, 500, 501), switch(27, 501, "in", 1), comm(b"pool", tid=501, time=28), switch(29, 501, "out", 1),
	switch(50, 500, "out"), ROUND'
	run -0 --separate-stderr perf2ev file
	refute_output --partial sched.missing_switches
	assert_equal "$(grep ^X <<<"$output" | cut -f 2-6 | tr '\t' ' ' | sort)" "$(printf '%s\n' \
		'1000010000 10000 500 state 500 Running' '1000010000 10000 CPUs CPU 0 sh' \
		'1000020000 30000 500/2 state 500/2 Running' '1000020000 30000 CPUs CPU 0 gzip' \
		'1000026000 1000 500/2 state 501 Runnable' '1000027000 2000 500/2 state 501 Running' \
		'1000027000 2000 CPUs CPU 1 pool' '1000029000 21000 500/2 state 501 Sleeping' \
		'1000050000 0 500/2 state 500/2 Sleeping')"
	assert_has_events 'T|-|-|500/2|state 500/2|gzip state|@parent=500/2' 'T|-|-|500|state 500|sh state|@parent=500'
}

@test "each event has its own name, unit and period, whatever its layout" {
	recording 'mmap(), sample(1, [MAIN], period=250), sample(2, [HASH], event=FAULTS, period=3),
	record(9, pack("<2Q2I3Q", 3, FIND, 500, 500, nanoseconds(3), 0x7000, 42), 2), ROUND' \
		'EVENTS | {3: (b"cycles:u", attr(0, IDENTIFIER | IP | TID | TIME | ADDR | WEIGHT, kind=0, period=4000))}'
	assert_both '6 @cat @weight @unit addr lat' 'main cpu-clock 250 ns - -' 'hash page-faults 3 events - -' \
		'kv::Table::find cycles:u 4000 events 0x7000 42'
}

@test "each member of a group weighs what it counted since its last sample" {
	recording 'mmap(), *(sample(time, [MAIN], before=words([2, ns, CLOCK, faults, FAULTS]))
	for time, ns, faults in ((1, 100, 7), (2, 250, 7), (3, 300, 9))), ROUND' \
		'EVENTS | {CLOCK: (b"cpu-clock", attr(0, USUAL | READ, counts=12))}'
	assert_both '@cat @weight' 'cpu-clock 100' 'page-faults 7' 'cpu-clock 150' 'cpu-clock 50' 'page-faults 2'
}

@test "the processor's record of calls is the stack, and other details are counted" {
	recording 'mmap(), sample(1, [HASH], after=words([2, FIND, HASH - 16, 0, MAIN, FIND - 16, 0])),
	sample(2, [HASH], event=2, after=pack("<I4s", 4, b"data")), ROUND' \
		'{1: (b"cycles", attr(0, USUAL | BRANCHES, branches=1 << 11)), 2: (b"sched:x", attr(7, USUAL | RAW, kind=2))}'
	assert_both @stack 'main;kv::Table::find;hash' hash
	assert_trailer perf.unread_details=1
	assert_silent
}

@test "what has no function is shown by file and offset, and counted" {
	recording 'kernel_mmap(), mmap(), mmap(b"/no/libz;1.so", JIT, 0x4000), mmap(b"//anon", JIT + 2**20),
	sample(1, [JIT + 0xf20, JIT + 2**20 + 8, APP + 0x9000, 0x1234, IN_GUEST, MAIN]), ROUND'
	assert_both @stack '[unknown];[unknown];kvstore+0xa000;[jit]+0x7f0000100008;libz\x3b1.so+0x4f20'
	assert_trailer status=ok perf.unresolved_frames=3 perf.unmapped_frames=2
	assert_said 'are shown by file and offset'
}

@test "a call at the end of a function belongs to that function" {
	recording 'mmap(), sample(1, [APP + 0x300, APP + 0x300]), ROUND'
	assert_both @stack 'kv::Table::find;hash'
}

@test "a file of another build is not used, but perf's cache is, by any program" {
	recording 'mmap(build_id=bytes(20 * [0xab])), sample(1, [HASH]), ROUND'
	assert_both 6 kvstore+0x1310
	assert_said 'kvstore here is not the build that was recorded'

	cached=.debug/.build-id/ab/$(printf 'ab%.0s' {1..19})
	mkdir -p "$cached"
	build perf 'program(bytes(20 * [0xab]))' >"$cached/elf"
	assert_both 6 hash
	run -0 ev2fold file
	assert_output 'hash 1000000'
}

@test "with no build id, a file here names nothing for another host, another kernel or another inode" {
	cp "$FIXTURES/symbols/kvstore" .
	for elsewhere in 'host=b"far.example"' 'release=b"2.6.32-far"'; do
		recording "mmap(b'$PWD/kvstore'), sample(1, [HASH]), ROUND" "$elsewhere"
		for form in file pipe; do
			run -0 --separate-stderr perf2ev $form
			assert_picked 6 kvstore+0x1310
			assert_said 'from another host or kernel, so supply its files .see --symbols.'
		done
		run -0 --separate-stderr perf2ev -s . file
		assert_picked 6 hash
		mkdir -p empty
		run -0 --separate-stderr perf2ev -s empty file
		assert_picked 6 kvstore+0x1310
		recording "mmap(b'$PWD/kvstore', build_id=APP_ID), sample(1, [HASH]), ROUND" "$elsewhere"
		run -0 --separate-stderr perf2ev pipe
		assert_picked 6 hash
	done

	recording "*(part for extra in (0, 1) for part in (mmap(b'$PWD/kvstore', pid=500 + extra,
	inode=Path('kvstore').stat().st_ino + extra), sample(1, [HASH], pid=500 + extra))), ROUND"
	run -0 --separate-stderr perf2ev pipe
	assert_picked 6 hash kvstore+0x1310
	assert_said 'kvstore here is not the build that was recorded'
}

@test "the kernel's list serves after another boot, but not for modules" {
	mkdir same other
	build perf 'kallsyms(KERNEL + 2**21) + b"%x t ext4_write\t[ext4]\n" % MODULE' >same/kallsyms
	build perf 'kallsyms() + b"%x t ext4_write\t[ext4]\n" % MODULE' >other/kallsyms
	recording 'kernel_mmap(KERNEL + 2**21), mmap(b"/lib/modules/ext4.ko", MODULE, 0, pid=NOBODY),
	notice(17, pack("<QI2H", MODULE + 2**20, 64, 1, 0) + b"bpf_prog_count\0", 1),
	sample(2, kernel=[MODULE + 2**20 + 8, MODULE + 8, VFS_WRITE + 2**21]), ROUND'
	run -0 --separate-stderr perf2ev -s same file
	assert_picked @stack 'vfs_write;ext4_write;bpf_prog_count'
	run -0 --separate-stderr perf2ev -s other file
	assert_picked @stack 'vfs_write;ext4.ko+0x8;bpf_prog_count'
}

@test "this machine's map of a JIT is not taken for another host's" {
	pid=$((4000000000 + $$))
	echo '7f0000000000 20 here' >/tmp/perf-$pid.map
	for host in '' far.example; do
		recording "mmap(b'//anon', JIT, pid=$pid), sample(1, [JIT], pid=$pid), ROUND" "host=b'$host'"
		perf2ev -q file | pick 6
	done >names
	rm /tmp/perf-$pid.map
	assert_equal "$(xargs <names)" 'here [jit]+0x7f0000000000'
}

@test "a JIT's map names its code, the last entry wins, and a child uses its parent's" {
	printf '%s\r\n' '7f0000000000 20 old' '0x7f0000000000 0x40 JS:*fib /app/a.js:3' 'noise' \
		'7f0000000100 100 outer' '7f0000000110 8 inner' >perf-500.map
	recording 'mmap(b"//anon", JIT), fork(1, 600, 600), sample(2, [JIT + 0x30, JIT + 0x180]),
	sample(3, [JIT + 0x112], pid=600), sample(4, [JIT + 0x40]), ROUND'
	run -0 --separate-stderr perf2ev -s . file
	assert_picked @stack 'outer;JS:*fib /app/a.js:3' inner '[jit]+0x7f0000000040'
}

@test "a live pipe shows its samples as they come, and follows a JIT's map as it grows" {
	echo '7f0000000000 10 first' >perf-500.map
	mkfifo live
	perf2ev -s . <live >out 3>&- &
	exec 6>live
	build perf 'recording([mmap(b"//anon", JIT), sample(1, [JIT]), ROUND, ROUND], pipe=True)' >&6
	await grep -q @stack=first out
	echo '7f0000000010 10 second' >>perf-500.map
	build perf 'sample(2, [JIT + 16]) + ROUND' >&6
	exec 6>&-
	wait $!
	assert_equal "$(pick 6 <out | xargs)" 'first second'
}

@test "lost samples are marked and counted once, though perf repeats their total" {
	recording 'sample(1), lost(2, 5), notice(13, words([2]), 3), notice(5, words([0, 0, 0]), 4), ROUND,
	notice(13, words([6]), None)'
	run -0 --separate-stderr perf2ev file
	assert_has_events 'I|1000002000|-|500|500|lost|@cat=ev.loss|cpu=0|why=kernel|records=5'
	assert_trailer status=ok perf.lost_samples=8 perf.throttled=1
	assert_said 'the kernel dropped a sample.*8 in all'
}

@test "context switches give each thread its states, and each CPU its threads" {
	recording 'comm(b"app"), switch(10, 500, "in"), fork(15, 500, 501), switch(20, 500, "preempt"),
	switch(21, 501, "in"), switch(30, 500, "in", 1), exits(40, 500, 501), switch(50, 500, "out", 1), sample(70), ROUND'
	run -0 --separate-stderr perf2ev file
	assert_equal "$(grep ^X <<<"$output" | cut -f 2,3,5,6 | tr '\t' ' ' | sort)" "$(printf '%s\n' \
		'1000010000 10000 CPU 0 app' '1000010000 10000 state 500 Running' \
		'1000015000 6000 state 501 Runnable' '1000020000 10000 state 500 Preempted' \
		'1000021000 19000 CPU 0 app' '1000021000 19000 state 501 Running' \
		'1000030000 20000 CPU 1 app' '1000030000 20000 state 500 Running' \
		'1000040000 0 state 501 Dead' '1000050000 20000 state 500 Sleeping')"
}

@test "in a recording of all CPUs, idle time has no slice, and a thread ends at its exit" {
	recording 'comm(b"app"), exits(20, 500, 500), *(notice(15, bytes(8), time, tid, misc=leaves << 13)
	for time, tid, leaves in ((9, 0, 1), (10, 500, 0), (21, 500, 1), (22, 0, 0))), sample(30, pid=0), ROUND'
	run -0 --separate-stderr perf2ev file
	refute_output --partial sched.missing_switches
	assert_equal "$(grep ^X <<<"$output" | cut -f 2,3,5,6 | sort | xargs)" \
		'1000010000 10000 CPU 0 app 1000010000 10000 state 500 Running 1000020000 0 state 500 Dead'
	assert_has_events 'T|-|-|0|0|swapper'
}

@test "a bad sample is skipped with its position, and an unknown record or trace is counted" {
	recording 'record(70, words([1])), mmap(), sample(1, [MAIN], event=99), record(40),
	record(9, sample(2, [MAIN, MAIN])[8:-8]), record(71, words([8, 0, 0, 0, 0])) + bytes(8), sample(3, [HASH]), ROUND'
	for form in file pipe; do
		run -3 --separate-stderr perf2ev -s "$FIXTURES/symbols" $form
		assert_picked 6 hash
		assert_trailer perf.bad_records=2 perf.unknown_records=1 perf.other_traces=1
		assert_said 'byte [0-9]+: a sample is too short, or of no recorded event'
	done
}

@test "SPE records are as spe2ev gives them, beside any ordinary samples" {
	for name in perf.data perf-pipe.data; do
		perf2ev "$FIXTURES/$name" | sed 1d | cmp - <(spe2ev "$FIXTURES/$name" | sed 1d)
	done
	with_builders spe 'write_file(open("both", "wb"), [*short_run(),
	record(9, pack("<2Q2I4Q", DUMMY_ID, TEXT + 8, 500, 501, time_of(5), 1, 0, 0), 2)])'
	run -0 --separate-stderr perf2ev both
	assert_picked '5 @stack' '501 kvstore+0x8'
	assert_equal "$(grep -c @cat=spe <<<"$output")" 32
	run -1 --separate-stderr spe2ev "$FIXTURES/cpu.data"
	assert_said 'use perf2ev'
}

@test "the stack of another machine keeps its leaf, and the message says how to get the rest" {
	recording 'mmap(), record(9, words([1, HASH, 500 << 32 | 500, 5, 0, 1, 0, 2, HASH, 8, 0, 8]), 2), ROUND' \
		'{1: (b"cycles", attr(0, USUAL | REGS | STACK, registers=1))}, machine=b"riscv64"'
	assert_both @stack hash
	assert_said 'pipe perf script'
}

@test "an arm64 stack with no rules is unwound by its frame pointer, less the signature" {
	recording 'mmap(), record(9, words([1, HASH, 500 << 32 | 500, 5, 0, 1, 0,
	2, *29 * [0], 0x7010, 0, 0x7000, HASH, 48, 0, 0, 0x7020, 0x2a << 48 | FIND, 0, MAIN, 48]), 2), ROUND' \
		'{1: (b"cycles", attr(0, USUAL | REGS | STACK, registers=2**33 - 1))}, machine=b"aarch64"'
	assert_both @stack 'main;kv::Table::find;hash'
	assert_silent
}

@test "a recording with no rounds spills, and memory does not follow the samples" {
	needs_plain_build
	build perf 'recording([mmap(), 200_000 * (sample(2, [HASH, MAIN]) + sample(1, [MAIN]))], pipe=True)' >pipe
	within_memory 40 perf2ev -s "$FIXTURES/symbols" pipe | pick 6 | uniq -c | xargs >counts
	assert_equal "$(<counts)" '200000 main 200000 hash'
}

@test "a heading is read whatever its comm, and whichever fields it has" {
	frame='\t            1310 hash+0x10 (/bin/app)\n'
	read_text 0 \
		'Web Content 2 77/78 [003] U  12.000000005:        250 cycles:u: ' "$frame" \
		'kworker/0:1-ev    9 12.5: cpu-clock: ' "$frame" \
		'pool-1    10 [001] 13.000001: sched:sched_wakeup: comm=a b pid=3 (x)' "$frame" \
		':-1    -1/-1    [002] 14.000000:          7 task-clock:ppp: ' "$frame" \
		'#hash    11 15.000000:          9 ' "$frame"
	assert_picked '2 4 5 cpu @weight @unit @cat details' \
		'12000000005 77 78 3 250 events cycles:u -' '12500000000 - 9 - 1 samples cpu-clock -' \
		'13000001000 - 10 1 1 samples sched:sched_wakeup comm=a b pid=3 (x)' \
		'14000000000 - :-1 2 7 ns task-clock:ppp -' '15000000000 - 11 - 9 events - -'
	assert_has_events 'T|-|-|77|78|Web Content 2' 'T|-|-|-|9|kworker/0:1-ev'
}

@test "a frame is read whatever its symbol and its file" {
	read_text 0 'app 1 1.000000: cycles: ' \
		'\t              10 f(int, char const*) const+0x1f (/opt/my app (x86)/lib.so (deleted))' \
		'  src/f.cc:12' \
		'\t              20 Lio/netty/Loop;::run (/tmp/perf-1.map)' \
		'  perf-1.map[20]' \
		'\t              30 [unknown] (/usr/lib/libz.so.1)' \
		'\t              40 _ZN4core3fmt5write17h0123456789abcdefE+0x4 (inlined)' \
		'\t              50 _RNvCs1234_7mycrate4main (/bin/app)' \
		'\t              60 _ZNSt6vectorIiSaIiEE5clearEv@plt+0x0 (/bin/app)' \
		'\t              70 [unknown] ([unknown])' ''
	assert_picked '@stack @source' '[unknown];std::vector<int, std::allocator<int> >::clear@plt;mycrate::main;core::fmt::write;libz.so.1+0x30;Lio/netty/Loop\x3b::run;f(int, char const*) const ;;;;;;src/f.cc:12'
	assert_trailer perf.unresolved_frames=1 perf.unmapped_frames=1
	run -0 --separate-stderr perf2ev -m text
	assert_output --partial ';_RNvCs1234_7mycrate4main;'
}

@test "a name that would demangle to gigabytes stays mangled" {
	name=$(python3 -c 'print("_Z1fISt4pairIiiE" + "".join(f"S0_IS{c}_S{c}_E" for c in "123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ") + "Evv")')
	read_text 0 'app 1 1.000000: cycles: ' "\t              10 $name (/bin/app)" ''
	assert_picked 6 "$name"
}

@test "a name that would take years to demangle stays mangled, and one that only looks so does not" {
	run -0 --separate-stderr timeout 60 ev2fold "$ROOT/tests/cases/slow-to-demangle.perf.txt"
	assert_output '_RNvMINvC1a1bFGzzzzzzzzzz_EuEu1f 1000'
	names=(_RNvMINvC1a1bDGzzzzzzzzzz_EL_Eu1f)
	# These print nothing as they double their work: a search for a pack, and a parser that goes back.
	[[ $OSTYPE != linux* ]] || names+=("_ZN1Acv$(printf 'T_I%.0s' {1..60})"
		"_Z1fIDp1aIS0_IiiE$(for c in {1..9} {A..Z}; do printf 'S0_IS%s_S%s_S%s_E' "$c" "$c" "$c"; done)EEvv")
	for name in "${names[@]}"; do
		read_text 0 'app 1 1.000000: cycles: ' "\t              10 $name (/bin/app)" ''
		assert_picked 6 "$name"
	done

	long=$(printf 'x%.0s' {1..3000})
	read_text 0 'app 1 1.000000: cycles: ' '\t              10 _RNvC3rir10CFGBuilder (/bin/app)' \
		'\t              20 _RINvC1a1bFG0_RL0_hRL1_hEuE (/bin/app)' "\t              30 _ZN1a3000${long}Ev (/bin/app)" ''
	assert_picked @stack "a::$long;a::b::<for<'a, 'b> fn(&'b u8, &'a u8)>;rir::CFGBuilder"
}

@test "text as people save it gives the same samples" {
	text=$FIXTURES/cpu.perf.txt
	perf2ev "$text" >clean
	sed 's/$/\r/' "$text" | perf2ev | cmp - clean
	{ printf '\357\273\277\n' && cat "$text"; } | perf2ev | cmp - clean
	head -c -2 "$text" | perf2ev | cmp - clean
	expand "$text" | perf2ev | cmp - clean
	sed 's/ *$//' "$text" | perf2ev | cmp - clean
	grep . "$text" | perf2ev | cmp - clean
	sed 's/  *500/\t500/' "$text" | perf2ev | cmp - clean
	{ echo '# ========' && seq -f '# cpu %g' 9000 && cat "$text"; } | perf2ev | cmp - clean
}

@test "a bad line is reported with its number" {
	run -3 --separate-stderr perf2ev < <(sed '6a Processed 8 events and lost 1 chunks!' "$FIXTURES/cpu.perf.txt")
	assert_said 'line 7: this line is neither'
	assert_equal "$(grep -c @stack= <<<"$output")" 8
}

@test "ftrace text, folded stacks and logs are not taken for perf script" {
	for line in 'bash-1977  [000] 17284.993652: sched_switch: prev_comm=bash (x)' \
		'  Binder 2-77 (  70) [001] d..2 5.000001: irq_handler_entry: irq=3' \
		'main;work 12' 'error: no such file (2)' '[   12.345678] usb 1-1: new device'; do
		read_text 1 "$line" "$line"
		refute_regex "${stderr?}" 'neither a sample'
	done
}

@test "real texts have the stacks that awk finds in them" {
	needs_corpus
	for file in "$EVTOOLS_CORPUS"/stacks/*.perf.txt.gz; do
		gzip -dc "$file" | awk '/^#/ { next }
			/^\t/ { sub(/\+0x[0-9a-f]+$/, "", $2); stack = ($2 == "[unknown]" ? "?" : $2) (stack ? ";" : "") stack; next }
			NF { period = $(NF - 1); next }
			period { print period, stack ? stack : "?"; period = stack = "" }
			END { if (period) print period, stack }' >theirs
		perf2ev -m "$file" | pick @weight @stack | hide_unresolved | cmp - theirs
		run -1 grep -E '[=;]_[RZ]' < <(perf2ev "$file")
	done
}

@test "fresh recordings have the samples that perf script finds" {
	needs_recording
	build_app -fno-omit-frame-pointer
	record_faults -g -o chains ./app
	record_faults -o leaves ./app
	record -e cpu-clock,page-faults/period=1/ -g --switch-events -o two ./app
	record_faults -g -o - ./app >pipe
	for name in chains leaves two pipe; do assert_as_perf $name; done
	perf2ev two | grep -c Sleeping

	# A perf that is killed leaves the size of its records at 0, and no build ids or release.
	with_builders perf 'whole = open("chains", "rb").read()
start, size = int.from_bytes(whole[40:48], "little"), int.from_bytes(whole[48:56], "little")
open("killed", "wb").write(whole[:48] + bytes(8) + whole[56:start + size])'
	run -3 --separate-stderr perf2ev killed
	assert_equal "$(pick 2 <<<"$output")" "$(perf2ev chains | pick 2)"
	assert_output --regexp ';work;(descend;){8,9}touch'
	if record_faults -z -g -o packed ./app; then assert_as_perf packed; fi
}

@test "perf's text gives what its recording gives, in every layout" {
	needs perf
	recording 'kernel_mmap(), comm(b"my app"), mmap(), switch(10, 500, "in"), sample(12, [HASH, MAIN], period=7),
	fork(15, 500, 501), switch(20, 500, "preempt"), switch(21, 501, "in"), sample(25, [WRITE], [VFS_WRITE], tid=501),
	switch(30, 500, "in", 1), sample(35, [FIND, SERVE], cpu=1), exits(40, 500, 501), switch(50, 500, "out", 1),
	switch(60, 500, "in"), sample(70, [MAIN]), ROUND' '{CLOCK: EVENTS[CLOCK]}'
	perf2ev file >whole
	assert_equal "$(pick 5 <whole | xargs)" '500 501 500 500'
	while read -r fields options; do
		# shellcheck disable=SC2086
		perf script --ns --no-inline -i file $options | perf2ev | pick "${fields//,/ }" |
			cmp - <(pick "${fields//,/ }" <whole) || fail "$options"
	done <<-END
		2,4,5,cpu,@weight,@unit,@cat --header -F +pid,+misc --show-mmap-events --show-task-events
		2,5,@weight -G
		5,@weight,@cat -F comm,tid,period,event,ip,sym
		5,@weight -F comm,tid,period,ip,sym -G
		4,5 -F comm,pid,tid,ip
		2,@weight -F time,period,ip,sym,dso -G
		1 -F ip,sym
	END
	perf script --ns -i file -F +pid --show-switch-events --show-task-events | perf2ev | grep ^X | grep -v @open |
		cut -f 2-5 | sort | cmp - <(grep ^X whole | grep -v @open | cut -f 2-5 | sort)
}

@test "a copied stack is unwound to its root, through libc, the vdso and a signal" {
	needs_recording
	[[ $(uname -m) =~ x86_64|aarch64 ]] || skip 'stacks are not unwound on this machine'
	for flags in '' -fno-asynchronous-unwind-tables; do
		build_app -fomit-frame-pointer $flags
		record_faults --call-graph dwarf,16384 -o data ./app
		perf2ev data | pick @stack >all
		grep ';touch$' all >stacks
		grep -Eq '^_start;.*;main;work;(descend;){9}touch$' stacks
		grep -Eq ';work;.*;on_signal;touch$' stacks
		run -1 grep -Ev '.;work;((descend;){1,9}|.*;on_signal;)touch$' stacks
		grep -Eq ';work;[^;]*clock_gettime[^;]*;.' all
	done
	record_faults --call-graph dwarf,64 -o data ./app
	run -0 --separate-stderr perf2ev data
	assert_said 'deeper than the part that perf copied'
}

@test "a stripped or rebuilt program is named from its debug file or from perf's cache" {
	needs_recording
	needs objcopy readelf
	build_app -Wl,--build-id
	objcopy --only-keep-debug app app.sym
	cp app full
	objcopy --strip-all --add-gnu-debuglink=app.sym app
	record_faults -N -o data ./app
	record_faults -N -o - ./app >pipe
	for name in data pipe; do perf2ev $name | grep -c @stack=touch; done

	id=$(readelf -n app | awk '/Build ID/ { print $3 }')
	mkdir -p "by-id/.build-id/${id:0:2}"
	mv app.sym "by-id/.build-id/${id:0:2}/${id:2}.debug"
	run -1 grep -c @stack=touch < <(perf2ev data)
	perf2ev -s by-id data | grep @stack=touch >with-program
	rm app
	perf2ev -s by-id data | grep @stack=touch | cmp - with-program

	record_faults -o data ./full
	echo 'int main(void) { return 0; }' | cc -x c -o full -
	ev2fold data | grep '^touch '
}

@test "stubs have the names that objdump gives them" {
	needs cc objdump
	[[ $(uname -m) =~ x86_64|aarch64 ]] || skip 'stubs are not named on this machine'
	for flags in -Wl,-z,lazy -Wl,-z,now -Wl,-z,ibtplt -no-pie; do
		build_app -Wl,-z,lazy $flags
		objdump -dF app | sed -n 's/^[0-9a-f]* <\([a-z_]*@plt\)> (File Offset: \(.*\)):/\1 \2/p' >stubs
		recording "mmap(b'$PWD/app', offset=0), *(sample(1, [APP + at + 4]) for at in ($(cut -d' ' -f2 stubs | tr '\n' ,)))"
		grep -q usleep stubs
		perf2ev file | pick 6 | cmp - <(cut -d' ' -f1 stubs)
	done
}

@test "OCaml's names are shown as perf shows them" {
	# shellcheck disable=SC2016
	build perf 'elf({b"camlStdlib__List__map_123": (0, 256), b"camlA__$2b$2b_9": (256, 256),
	b"caml_alloc": (512, 256)}, APP_ID)' >kvstore
	recording 'mmap(), sample(1, [FIND, SERVE, MAIN]), ROUND'
	run -0 --separate-stderr perf2ev -s . file
	assert_picked @stack 'Stdlib.List.map_123;A.++_9;caml_alloc'
	run -0 --separate-stderr perf2ev -m -s . file
	assert_output --partial '=camlStdlib__List__map_123;'
}

@test "a stripped program is named from the symbols that are packed inside it, and from those it exports" {
	needs cc objcopy nm xz
	echo 'static int hidden(void) { return 1; } int main(void) { return hidden(); }' |
		cc -x c -rdynamic -pie -fPIE -o app -
	recording "mmap(b'/app', offset=0), sample(1, [$(nm app | awk '/ (hidden|main)$/ { printf "APP + 0x%s + 1, ", $1 }')])"
	objcopy --only-keep-debug app inner
	objcopy --strip-all --keep-symbol=hidden inner
	xz inner
	objcopy --strip-all app
	run -0 --separate-stderr perf2ev -s . file
	assert_output --regexp '@stack=main;app\+0x'
	objcopy --add-section .gnu_debugdata=inner.xz app
	run -0 --separate-stderr perf2ev -s . file
	assert_picked @stack 'main;hidden'
}

@test "a file of symbols that does not fit in memory is a failure, and not a missing file" {
	needs_plain_build
	cp "$FIXTURES/symbols/kvstore" .
	with_builders perf 'open("kvstore", "ab").truncate(2**28)'
	recording 'mmap(), sample(1, [HASH]), ROUND'
	run -0 --separate-stderr perf2ev -s . file
	assert_picked 6 hash
	run -1 --separate-stderr within_memory 100 perf2ev -s . file
	assert_equal "${stderr?}" 'perf2ev: out of memory'
}

@test "a thread is found by its id and a time, however often the id is used and in any order of news" {
	tasks
}
