#!/usr/bin/env bats

load support/common
load support/calls
load support/stacks

# Each profile as a line: its name, unit and end, and its events or samples.
profiles() {
	jq -r '.shared.frames as $f | .profiles[] | [.name, .unit, .endValue,
		(.events[]? | "\(.type)\($f[.frame].name)@\(.at)"),
		([.samples // [], .weights // []] | transpose[] | "\(.[0] | map($f[.].name) | join(";"))=\(.[1])")] | join(" ")'
}

@test "speedscope finds the exact stacks of slices that touch, of a random call tree, and of samples" {
	needs_browser
	make_calls
	ev2speedscope calls.ev -o calls.speedscope.json
	ev2speedscope "$ROOT/tests/cases/slices-touch.ev" -o touch.speedscope.json
	ev2speedscope "$FIXTURES/server.folded" -o server.speedscope.json
	{ cat calls.self "$FIXTURES/server.folded" && printf '%s\n' 'first 100' 'a 200' 'b 100' 'c 9600'; } | add_stacks >want
	browser speedscope ./*.speedscope.json | add_stacks | diff - want
}

@test "slices keep their order and their gaps, from the first of all tracks, however late the clock" {
	run -0 profiles < <(ev 'X|1700000000000000003|2|1|2|b' 'X|1700000000000000001|2|1|2|b' \
		'X|1700000000000000001|9.5|1|2|a' 'X|1700000000000000020|1|1|3|c' 'T|-|-|1|2|main' | ev2speedscope)
	assert_stacks '1: main [2] nanoseconds 9.5 Oa@0 Ob@0 Cb@2 Ob@2 Cb@4 Ca@9.5' '1: 3 nanoseconds 20 Oc@19 Cc@20'
}

@test "a slice that overlaps goes to a profile of its own, and the busiest is shown first" {
	ev 'X|0|10|1|t|a' 'X|5|20|1|t|b' | ev2speedscope >out
	run -0 profiles <out
	assert_stacks '1: t nanoseconds 10 Oa@0 Ca@10' '1: t (lane 1) nanoseconds 25 Ob@5 Cb@25'
	assert_equal "$(jq .activeProfileIndex out)" 1
}

@test "samples come in time order, without those that speedscope would refuse" {
	samples '9 a;b 2 @unit=bytes' '1 a 3 @unit=bytes' '5 c -1 @unit=bytes' >in
	run -0 --separate-stderr ev2speedscope -o out in
	assert_said 'negative weight'
	assert_equal "$(profiles <out)" '1 bytes 5 a=3 a;b=2'
}

@test "the shared options give the stacks that they give in ev2fold, in any memory" {
	make_calls
	for options in '-S 8K' '-r' '-f f1 -x f2' '-m -d 3' '-x f? -t'; do
		read -ra words <<<"$options"
		diff <(ev2speedscope -q "${words[@]}" calls.ev | ev2fold) <(ev2fold -q "${words[@]}" calls.ev)
	done
}

@test "names stay text, and anonymous functions stay apart" {
	ev 'X|0|9|1|1|"}\\\n\xff' 'X|1|1|1|1|(anonymous)|url=a.js|line=1' 'X|2|1|1|1|(anonymous)|url=a.js|line=2' >in
	run -0 --separate-stderr ev2speedscope in
	assert_said 'not UTF-8'
	assert_equal "$(jq -ac '.shared.frames' <<<"$output")" \
		'[{"name":"\"}\\\n\ufffd"},{"name":"(anonymous)","file":"a.js","line":1},{"name":"(anonymous)","file":"a.js","line":2}]'
}

@test "with nothing to show there is still a profile, and a warning" {
	run -0 --separate-stderr ev2speedscope < <(ev 'I|0|-|1|1|mark')
	assert_said 'no stacks'
	assert_equal "$(profiles <<<"$output")" 'profile nanoseconds 0'
}

@test "only the stacks that samples have are rewritten, however deep they are" {
	needs_plain_build
	awk 'BEGIN { for (j = 0; j < 20; j++) {
		printf "I\t%d\t-\t1\t1\tz\t@stack=", j; for (i = 0; i < 4000; i++) printf "f%d;", i + j; print "z" } }' >in
	within_memory 64 ev2speedscope -r in -o out
	assert_equal "$(speedscope2ev out | ev2fold | cksum)" "$(ev2fold -r in | cksum)"
}

@test "slices may be a million deep" {
	awk 'BEGIN { for (i = 0; i < 1000000; i++) printf "X\t%d\t%d\t1\t1\tf\n", i, 2 * (1000000 - i) }' >in
	assert_equal "$(ev2speedscope -d 1000000 in | grep -c '"O"')" 1000000
}
