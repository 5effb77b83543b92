#!/usr/bin/env bats

load support/common
load support/calls
load support/stacks

@test "each stack gets its self time, added up over calls and tracks" {
	run -0 ev2fold < <(ev 'X|10|30|1|1|b' 'X|0|100|1|1|a' 'X|50|20|1|1|b' 'X|55|5|1|1|c' 'X|0|7|1|2|a')
	assert_stacks 'a 57' 'a;b 45' 'a;b;c 5'
}

@test "a shuffled random call tree gives the stacks that it was made from, in any memory" {
	make_calls
	awk '{ self[$1] += $2 } END { for (stack in self) print stack, self[stack] }' calls.self | sort >want
	assert [ "$(wc -l <want)" -gt 1000 ]
	ev2fold calls.ev | sort | diff - want
	ev2fold -S 4K calls.ev | sort | diff - want
}

@test "of two slices with the same times the first is the outer, and no time means no line" {
	run -0 ev2fold < <(ev 'B|0|-|1|1|z' 'X|0|9|1|1|y' 'X|0|9|1|1|x' 'E|9|-|1|1|' 'X|3|0|1|1|none')
	assert_stacks 'z;y;x 9'
}

@test "times are added before they are rounded, and may pass 64 bits" {
	run -0 ev2fold < <(ev 'X|0|0.4|1|1|a' 'X|1|0.4|1|1|a' 'X|2|0.4|1|1|b' \
		'X|0|9000000000000000001|1|'{2,3,4}'|long')
	assert_stacks 'a 1' 'long 27000000000000000003'
}

@test "a slice that overlaps, or is on a lane, starts a stack of its own" {
	run -0 ev2fold -t < <(ev 'X|0|10|1|t|a' 'X|5|10|1|t|b' 'X|1|2|1|t|c|@lane=7')
	assert_stacks 't;a 10' 't;b 10' 't;c 2'
}

@test "a begin with no end lasts to the last event of its track" {
	run -0 ev2fold < <(ev 'B|0|-|1|1|a' 'I|40|-|1|1|mark' 'X|0|90|1|2|b')
	assert_stacks 'a 40' 'b 90'
}

@test "no name makes a frame, a line, a count or a comment" {
	run -0 ev2fold < <(ev 'X|0|1|1|1|a;b' 'X|1|1|1|1|a:b' 'X|2|3|1|1|c 7\nd\re' 'X|5|4|1|1|step 50 ' \
		'X|9|5|1|1|# x' 'X|14|6|1|1|' $'X|20|7|1|1|e\xe2\x80\xa8f' 'X|27|8|1|1|N\\M x1')
	assert_stacks '#_x 5' '(unnamed) 6' 'N\M x1 8' 'a:b 2' 'c 7\nd\re 3' 'e\u2028f 7' 'step_50 4'
}

@test "-p and -t put names first, wherever those are given" {
	ev 'X|0|5|1|2|a' 'X|0|3|1|3|a' 'P|-|-|1|-|p;q' 'T|-|-|1|2|t\nu' >in
	run -0 ev2fold -p in
	assert_stacks 'p:q;a 8'
	run -0 ev2fold -pt in
	assert_stacks 'p:q;3;a 3' 'p:q;t\nu;a 5'
}

@test "async slices are taken if they are all there is, or with -a, and are otherwise counted" {
	ev 'b|0|-|1|1|get|@cat=net|@id=1' 'I|1|-|1|1|mark' 'e|8|-|1|2||@cat=net|@id=1' >in
	run -0 ev2fold in
	assert_stacks 'get 8'
	ev 'B|3|-|1|2|open' >>in
	run -0 --separate-stderr ev2fold -v in
	assert_stacks 'open 5'
	assert_said 'fold.async_slices: 1'
	run -0 ev2fold -at in
	assert_line 'async net;get 8'
}

@test "a stack past the depth keeps its time, with a warning" {
	run -0 --separate-stderr ev2fold -d 2 < <(ev 'X|0|9|1|1|a' 'X|1|7|1|1|b' 'X|2|5|1|1|c' 'X|3|1|1|1|d')
	assert_stacks 'a 2' 'a;b 7'
	assert_said 'over 2 deep.*2 in all'
	awk 'BEGIN { for (i = 0; i < 100000; i++) print "X\t0\t5\t1\t1\tf" }' >deep
	assert_equal "$(ev2fold -q deep | awk -F '[; ]' '{ print NF - 1, $NF }')" '4096 5'
	run -2 ev2fold -d 0 deep
}

@test "memory does not follow the number of events" {
	needs_plain_build
	run -0 within_memory 24 ev2fold -S 8M < <(
		awk 'BEGIN { for (i = 600000; i > 0; i--) print "X\t" i "0\t3\t1\t1\tf" }')
	assert_stacks 'f 1800000'
}

@test "a name takes at most 120 bytes beside itself" {
	needs_plain_build
	awk 'BEGIN { for (i = 0; i < 1000000; i++) printf "X\t%d0\t3\t1\t1\tthe step number %07d\n", i, i }' >in
	peak=$(python3 -c 'import os, sys
print(os.wait4(os.spawnvp(os.P_NOWAIT, "ev2fold", ["ev2fold", "in", "-o", "out"]), 0)[2].ru_maxrss)')
	assert_equal "$(wc -l <out)" 1000000
	assert [ $((peak * 1024)) -le $((1000000 * (120 + 23))) ]
}

@test "samples add their weights, and only times are rounded" {
	run -0 ev2fold < <(samples '0 a;b 2' '5 a 1.25' '9 a;b 3' '9 c -4' '9 d 0' && ev 'I|0|-|1|1|e|@stack=e')
	assert_stacks 'a 1.25' 'a;b 5' 'c -4' 'e 1'
	run -0 ev2fold < <(samples '0 a 1.25 @unit=ns' '0 a 1.25 @unit=ns' '0 b -1.5 @unit=ns')
	assert_stacks 'a 3' 'b -2'
}

@test "a semicolon inside a frame does not split it, through a filter too" {
	run -0 ev2fold < <(samples '0 main;[u8\x3b4];x\\x3b 1' | evsort)
	assert_stacks 'main;[u8:4];x\x3b 1'
}

@test "a weight that is no number is damage" {
	run -3 --separate-stderr ev2fold < <(samples '0 a 2' '0 b heavy' '0 c 1e20')
	assert_stacks 'a 2'
	assert_said 'line 2: .*@weight is not a number.*2 in all'
}

@test "slices, events and units are never added up, and the choice is said" {
	samples '0 a 7 @cat=cycles|@unit=events' '1 a 10 @cat=cpu|@unit=ns' '2 a 20 @cat=cpu|@unit=ns' \
		'3 a 500 @cat=cpu|@unit=bytes' >samples.ev
	ev 'X|0|4|1|1|a' | cat - samples.ev >both.ev
	run -0 --separate-stderr ev2fold both.ev
	assert_stacks 'a 4'
	assert_said 'took slices and left out cycles, cpu'
	run -0 --separate-stderr ev2fold -e samples both.ev
	assert_stacks 'a 30'
	assert_said 'took cpu and left out slices, cycles'
	for choice in cycles:7 bytes:500 cpu/ns:30 slices:4; do
		run -0 --separate-stderr ev2fold -e "${choice%:*}" both.ev
		assert_stacks "a ${choice#*:}"
		assert_silent
	done
	run -0 ev2fold -qc both.ev
	assert_stacks 'a 2'
	run -1 ev2fold -e faults both.ev
	assert_output --regexp '-e faults matches nothing.*-e slices.*-e cycles.*-e ns.*-e bytes'
}

@test "SPE records fold by function, by count or by an argument" {
	ev 'I|1|-|1|1|load|@cat=spe|lat=10|func=get' 'I|2|-|1|1|store|@cat=spe|lat=5|func=get' \
		'I|3|-|1|1|load|@cat=spe|lat=7|file=/lib/libc.so' 'I|4|-|1|1|other|@cat=spe' 'I|5|-|1|1|mark|lat=9' >in
	run -0 ev2fold in
	assert_stacks '[libc.so] 1' '[unknown] 1' 'get 2'
	run -0 --separate-stderr ev2fold -w lat in
	assert_stacks '[libc.so] 7' 'get 15'
	assert_said 'a sample that has no lat'
	run -1 ev2fold -w late in
	run -2 ev2fold -c -w lat in
}

@test "scheduling is counted, and taken with -s" {
	ev 'X|0|9|CPUs|CPU 0|app|@cat=sched' 'X|0|9|1|state 1|Running|@cat=thread_state' 'X|1|2|1|1|work' >in
	run -0 --separate-stderr ev2fold -v in
	assert_stacks 'work 2'
	assert_said 'fold.scheduling_slices: 2'
	run -0 ev2fold -s in
	assert_stacks 'Running 9' 'app 9' 'work 2'
	run -0 ev2fold -e states in
	assert_stacks 'Running 9'
	run -0 --separate-stderr ev2fold < <(head -n 2 in)
	assert_stacks 'app 9'
	assert_silent
}

# Slices with these stacks and self times, and the same as samples, must give the lines on standard input.
assert_shape() {
	cat >want
	ev 'X|0|31|1|1|m' 'X|0|14|1|1|a' 'X|0|12|1|1|b' 'X|0|8|1|1|a' 'X|14|16|1|1|b' | ev2fold -q "$@" | diff - want
	samples '0 m 1' '0 m;a 2' '0 m;a;b 4' '0 m;a;b;a 8' '0 m;b 16' | ev2fold -q "$@" | diff - want
}

@test "-f keeps what a name calls, from its outermost frame" {
	printf '%s\n' 'a 2' 'a;b 4' 'a;b;a 8' | assert_shape -f a
	printf '%s\n' 'a 2' 'a;b 4' 'a;b;a 8' 'b 16' | assert_shape -f a -f '[b]'
	run -0 --separate-stderr ev2fold -f nothing "$FIXTURES/before.ev"
	assert_said 'no stack has a frame to focus on'
}

@test "-x gives a frame's weight to its caller, and loses none" {
	printf '%s\n' 'm 3' 'm;b 28' | assert_shape -x a
	printf '%s\n' '(hidden) 17' 'a 6' 'a;a 8' | assert_shape -x m -x b
}

@test "-r shows callers, with -f those of one name, and -d and -t apply to the result" {
	printf '%s\n' 'a;b;a;m 8' 'a;m 2' 'b;a;m 4' 'b;m 16' 'm 1' | assert_shape -r
	printf '%s\n' 'b;a;m 12' 'b;m 16' | assert_shape -r -f b
	printf '%s\n' '1;a 10' '1;b 20' '1;m 1' | assert_shape -r -d 1 -t
	printf '%s\n' 'm 1' 'm;a 14' 'm;b 16' | assert_shape -d 2
}

@test "-m merges recursion, direct or not, and changes no function's weights" {
	run -0 ev2fold -m < <(samples '0 a;b;b;b;c 1' '0 a;b;a;b;a;b;c 2' '0 a;b;a 4')
	assert_stacks 'a;b;a 4' 'a;b;c 3'
	make_calls
	diff <(ev2fold -m calls.ev | by_function) <(by_function <calls.self)
	assert [ "$(ev2fold -m calls.ev | wc -l)" -lt "$(ev2fold calls.ev | wc -l)" ]
}

@test "-l tells functions apart by file and line, and lets patterns match files" {
	ev 'X|0|5|1|1|(anonymous)|url=a.js|line=3' 'X|1|2|1|1|(anonymous)|url=node:fs|line=9' 'X|9|1|1|1|idle' >in
	run -0 ev2fold -l in
	assert_stacks '(anonymous) (a.js:3) 3' '(anonymous) (a.js:3);(anonymous) (node:fs:9) 2' 'idle 1'
	run -0 ev2fold -l -x 'node:*' in
	assert_stacks '(anonymous) (a.js:3) 5' 'idle 1'
	samples '0 a;b;c 1 @source=x.c:1;;y\x3bz.c' '0 a;b;c 2 @source=x.c:2' >in
	run -0 ev2fold -l in
	assert_stacks 'a (x.c:1);b;c (y:z.c) 1' 'a (x.c:2);b;c 2'
	run -0 ev2fold in
	assert_stacks 'a;b;c 3'
}

@test "-p and -t name the threads of samples, wherever the names are given" {
	run -0 ev2fold -pt < <(samples '0 a 1' && TRACK=2 samples '0 a 2' && ev 'P|-|-|1|-|app' 'T|-|-|1|2|io')
	assert_stacks 'app;1;a 1' 'app;io;a 2'
}

@test "memory does not follow the number of samples" {
	needs_plain_build
	run -0 within_memory 24 ev2fold -S 8M < <(yes "$(samples '1 main;work;leaf 3')" | head -n 600000)
	assert_stacks 'main;work;leaf 1800000'
}
