#!/usr/bin/env bats

load support/common

view() {
	python3 "$ROOT/tests/support/spall_slices.py" "$@"
}

# Both versions of the file "in" must open, and hold its slices, whose number goes to $kept.
assert_kept() {
	ev2spall -q -1 "$@" in >out.spall
	view out.spall in
	ev2spall -q "$@" in >out.spall
	kept=$(view out.spall in)
	assert_equal "$(spall2ev out.spall | grep -c '^X')" "$kept"
}

# Converts the arguments as lines, and leaves what the viewer would show in $output.
show() {
	ev "$@" | ev2spall >out.spall 2>said
	run -0 view out.spall
	# shellcheck disable=SC2034 # for assert_said
	stderr=$(cat said)
}

@test "every slice of each reader's fixture is kept, in a file that the viewer opens" {
	cp "$FIXTURES/every-kind.ev" in
	assert_kept
	# 14 X, one B, two b.
	assert_equal "$kept" 17
	while read -r -u 5 program fixture _; do
		[[ $program == *2ev ]] || continue
		echo "program: $program"
		# Samples are no slices until they are drawn, which other tests cover.
		"$program" -q "$FIXTURES/$fixture" | sed $'/\t@stack=/d' >in
		assert_kept
	done 5<"$ROOT/tests/programs.tsv"
}

@test "a scrambled, overlapping stream since the epoch is kept through spills and many buffers" {
	awk 'BEGIN {
		srand(1)
		for (i = 0; i < 4000; i++) {
			kind = substr("XXXBEbe", 1 + int(rand() * 7), 1)
			printf "%s\t1700000000000%06d.%d\t%s\t1\t%d\tslice %d\t@id=%d\n", kind, rand() * 1e5,
			    rand() * 10, kind == "X" ? int(rand() * 300) : "-", rand() * 3, i, rand() * 9
		}
	}' >in
	assert_kept -S 16K
	assert [ "$kept" -gt 2500 ]
}

@test "a thread of over 10 MiB is written in buffers that the viewer takes" {
	awk 'BEGIN { for (i = 0; i < 21000; i++) printf "X\t%d\t1\t1\t1\t%0255d\targs=%0255d\n", i, 0, 0 }' >in
	ev2spall in >out.spall
	assert [ "$(wc -c <out.spall)" -gt $((10 << 20)) ]
	assert_equal "$(view out.spall in)" 21000
}

@test "a profile's frames read as function, path and location from 0" {
	show 'X|0|9|1|1|parse|url=file:///app/a.js|line=41|column=15' \
		'X|1|7|1|1|read|url=node:fs|line=1|column=1' 'X|2|5|1|1|eval|line=3|column=4' \
		'X|3|3|1|1|(garbage collector)' 'X|4|1|1|1|half|line=3'
	assert_output "$(printf '%s\n' '1|1|0|0|9|parse: /app/a.js|Location: 40:14' \
		'1|1|1|1|8|read: node:fs|Location: 0:0' '1|1|2|2|7|eval|Location: 2:3' \
		'1|1|3|3|6|(garbage collector)|' '1|1|4|4|5|half|line=3')"
	assert_silent
}

@test "arguments become one text, in which the last of a key wins" {
	show "B|0|-|1|1|step|@cat=train|n=1|id='42" 'E|5|-|1|1||n=2'
	assert_output '1|1|0|0|5|step|@cat=train, id=42, n=2'
}

@test "of slices with the same edges the first is the parent, and edges are rounded, not lengths" {
	show 'X|0.4|1.2|1|1|outer' 'X|0.4|1.2|1|1|inner'
	assert_output $'1|1|0|0|2|outer|\n1|1|1|0|2|inner|'
}

@test "names, labels, lanes, async slices and large ids become named threads" {
	ev 'X|0|10|7|8|a' 'X|5|10|7|8|b' 'b|6|-|7|8|get|@cat=net|@id=1' 'e|9|-|7|9||@cat=net|@id=1' \
		'X|20|1|GPU|4294967296|c' 'P|-|-|7|-|demo' 'T|-|-|7|8|main' >in
	ev2spall in >out.spall
	run -0 spall2ev out.spall
	assert_has_events 'P|-|-|7|-|demo' 'T|-|-|7|8|main' 'X|0|10|7|8|a' \
		'T|-|-|7|1000000000|main [8] (lane 1)' 'X|5|10|7|1000000000|b' \
		'T|-|-|7|1000000001|async net' 'P|-|-|1000000002|-|GPU' \
		'T|-|-|1000000002|1000000003|4294967296'
	run -0 --separate-stderr ev2spall -1 -o out.spall in
	assert_said '^ev2spall: in: version 1 has no names .*\(6 in all\)$'
}

@test "negative times and times since the epoch start from 0, exactly, and it is said" {
	show 'X|1700000000000000001|3|1|1|a' 'X|1700000000000000002|1|1|1|b'
	assert_output $'1|1|0|0|3|a|\n1|1|1|1|2|b|'
	assert_said 'its 0 stands for 1700000000000000001 ns$'
	show 'X|-5|7|1|1|a'
	assert_output '1|1|0|0|7|a|'
}

@test "a trace too long for Spall's clock still opens, and it is said" {
	show 'X|-9223372036854775808|1|1|1|first' 'X|9223372036854775806|1|1|1|last'
	assert_equal "${#lines[@]}" 2
	assert_said 'too far from the first'
	ev 'X|0|1|1|1|a' 'X|9007199254740993|1|1|1|b' >in
	run -0 ev2spall -1 -o out.spall in
	assert_output --partial 'too far from the first'
}

@test "a long text is cut between characters, and it is said once" {
	fill=$(printf '%0253d' 0)
	show "X|0|1|1|1|${fill}é|args=x${fill}é" "X|1|1|1|1|${fill}漢"
	assert_output "1|1|0|0|1|${fill}é|x$fill"$'\n'"1|1|0|1|2|$fill|"
	assert_said '^ev2spall: line 1: Spall holds 255 bytes .*\(2 in all\)$'
}

@test "slices deeper than the viewer goes are left out and counted" {
	awk 'BEGIN { for (i = 0; i < 65537; i++) print "X\t0\t1\t1\t1\tf" }' >in
	run -0 ev2spall -o out.spall in
	assert_output --regexp 'more than 65535 deep; left it out \(2 in all\)$'
	assert_equal "$(view out.spall | wc -l)" 65535
}

@test "each kind that Spall cannot show is said once, with its count" {
	run -0 ev2spall -o out.spall <"$FIXTURES/every-kind.ev"
	assert_output "$(printf 'ev2spall: Spall cannot show %s; left it out (%d in all)\n' \
		'an instant' 5 'a counter' 2 'a flow' 3)"
}

@test "a Spall file's slices come back as they were" {
	spall2ev "$FIXTURES/engine-v1.spall" | evsort >want
	ev2spall -1 want | spall2ev | evsort | cmp - want
}
