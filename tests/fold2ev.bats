#!/usr/bin/env bats

load support/common
load support/stacks

@test "a line is a sample with no time" {
	run -0 fold2ev < <(printf '%s\n' 'main;step 50;a\b 7' 'x 0.25' 'y;;z -3')
	assert_events 'I|0|-|-|-|a\\b|@stack=main;step 50;a\\b|@weight=7|@unit=samples' \
		'I|0|-|-|-|x|@stack=x|@weight=0.25|@unit=samples' 'I|0|-|-|-|z|@stack=y;;z|@weight=-3|@unit=samples'
}

@test "-u turns times into nanoseconds exactly, and keeps other units" {
	run -0 fold2ev -u s <<<'a;b 1234.000000001'
	assert_events 'I|0|-|-|-|b|@stack=a;b|@weight=1234000000001|@unit=ns'
	run -0 --separate-stderr fold2ev -u bytes <<<'a;b 1.0004'
	assert_events 'I|0|-|-|-|b|@stack=a;b|@weight=1|@unit=bytes'
	assert_said 'rounded a count'
}

@test "CRLF, a byte order mark, comments, stray blanks and no last newline change nothing" {
	printf '\xef\xbb\xbf# interval: 100\r\n\r\na;b  1 \r\n#mode\r\n[unknown];c 2' >saved
	run -0 --separate-stderr ev2fold saved
	assert_stacks '[unknown];c 2' 'a;b 1'
	assert_silent
}

@test "a bad line gets its number, even the first, and the rest is kept" {
	printf '%s\n' 'Sampling process 7...' 'a;b 1' 'a;c 2' 'a;d' 'a;e 1e30' 'a;f 3' 'a;g 4' >in
	run -3 --separate-stderr ev2fold in
	assert_stacks 'a;b 1' 'a;c 2' 'a;f 3' 'a;g 4'
	assert_said 'in: line 1: "Sampling process 7..." is not folded stacks.*3 in all'
}

@test "two counts are before and after, but only if every line has them" {
	run -0 --separate-stderr fold2ev < <(printf '%s\n' 'a;b 1 2' 'a 3 0')
	assert_events 'I|0|-|-|-|b|@stack=a;b|@weight=2|@unit=samples|before=1' \
		'I|0|-|-|-|a|@stack=a|@weight=0|@unit=samples|before=3'
	assert_said 'two counts'
	run -0 ev2fold < <(printf '%s\n' 'a;thread 1 2' 'a 3')
	assert_stacks 'a 3' 'a;thread_1 2'
}

@test "a stack that comes twice shows that a number belongs to its frame" {
	run -0 --separate-stderr ev2fold < <(printf '%s\n' 'thread 101 5' 'thread 102 7')
	assert_stacks 'thread_101 5' 'thread_102 7'
	assert_silent
}

@test "a count with no stack is kept" {
	run -0 ev2fold < <(printf '%s\n' 'main;a 3' ' 9' 'main;b 4')
	assert_stacks '[unknown] 9' 'main;a 3' 'main;b 4'
}

@test "stray lines may be half of a small file, and hide no stack and no second count" {
	run -3 --separate-stderr ev2fold < <(printf '%s\n' '// made by a script' 'main;a 3' 'main;b 4' 'end of profile')
	assert_stacks 'main;a 3' 'main;b 4'
	run -3 --separate-stderr ev2fold < <(printf '%s\n' 'idle 5' 'noise' 'main;a 3' 'main;b 4')
	assert_stacks 'idle 5' 'main;a 3' 'main;b 4'
	run -3 --separate-stderr ev2fold < <(printf '%s\n' 'main;a 1 3' 'noise' 'main;b 2 4')
	assert_stacks 'main;a 3' 'main;b 4'
}

@test "a last line with no newline is dropped where anything shows a cut" {
	printf 'a;b 1 2\na;c 3 4\na;' >no-count
	printf 'a;b 1 2\na;c 3 4\na;d 5' >one-count
	printf 'a;b 2\na;c 4\n#%4077s\na;d 5' '' >full-block
	printf 'a;b 2\na;c 4\na;d 5' | gzip | head -c -4 >packed
	for file in no-count one-count full-block packed; do
		run -3 --separate-stderr ev2fold "$file"
		assert_stacks 'a;b 2' 'a;c 4'
		assert_said 'line [34]: the text is cut'
	done
}

@test "a stack longer than the lookahead is known for one" {
	awk 'BEGIN { for (i = 0; i < 3000; i++) printf "a_function_with_a_rather_long_name;"; print "leaf 5" }' >in
	ev2fold in | cmp - in
}

@test "real stacks have the sums that awk finds" {
	needs_corpus
	file=$EVTOOLS_CORPUS/stacks/vertx.folded.gz
	diff <(ev2fold "$file" | sed 's/(unnamed)//' | add_stacks) <(gzip -dc "$file" | add_stacks)
}

@test "line ends of CR alone are named, and not taken for one long stack" {
	run -1 --separate-stderr fold2ev < <(printf 'a;b 1\ra;c 2\r')
	assert_events
	assert_said 'line 1: there is a carriage return with no newline'
}
