#!/usr/bin/env bats

load support/common
load support/calls

# The lines of $output are the arguments.
assert_stacks() {
	assert_output "$(printf '%s\n' "$@")"
}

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

@test "async slices are counted, and taken with -a" {
	ev 'b|0|-|1|1|get|@cat=net|@id=1' 'e|8|-|1|2||@cat=net|@id=1' >in
	run -0 --separate-stderr ev2fold -v in
	assert_output ''
	assert_said 'no stacks; -a takes async slices too.*fold.async_slices: 1'
	run -0 ev2fold -at in
	assert_stacks 'async net;get 8'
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
