#!/usr/bin/env bats
# Filters and writers that take events a block at a time.

load support/common
load support/threads

@test "stacks of slices that come in blocks have the weights of arithmetic" {
	# 30,000 calls of 900 ns hold a leaf of 1 to 100 ns. Every third is from a file, and every fifth empty.
	awk 'BEGIN {
		for (i = 0; i < 30000; i++) {
			printf "X\t%d\t900\t1\t%d\tcall\t@cat=c%s\n", 1000 * i, i % 2, i % 3 ? "" : "\tfile=a.c\tline=7"
			printf "X\t%d\t%d\t1\t%d\tleaf\n", 1000 * i + 10, 1 + i % 100, i % 2
			if (i % 5 == 0) printf "X\t%d\t0\t1\t%d\tcall\t@cat=c\n", 1000 * i + 950, i % 2
			if (i % 1000 == 0) printf "b\t%d\t-\t1\t1\tjob\t@id=1\ne\t%d\t-\t1\t1\tjob\t@id=1\n", 1000 * i, 1000 * i + 5
		}
	}' >calls.ev
	run_with_any_input 0 calls.ev ev2fold
	assert_equal "$(cat out)" "call $((27000000 - 1515000))"$'\ncall;leaf 1515000'
	run_with_any_input 0 calls.ev ev2fold --lines
	assert_equal "$(cat out)" "call $((18000000 - 1010000))"$'\ncall;leaf 1010000\n'"call (a.c:7) $((9000000 - 505000))"$'\ncall (a.c:7);leaf 505000'
	run_with_any_input 0 calls.ev ev2speedscope
	assert_equal "$(grep -c '"type":"O"' out) $(grep -c '"type":"C"' out)" '60000 60000'
	assert_equal "$(grep -o '"endValue":[0-9]*' out | paste -sd ' ' -)" '"endValue":29998900 "endValue":29999900'
}

@test "samples that come in blocks are all weighed, and a bad one keeps its line" {
	awk 'BEGIN {
		for (i = 0; i < 40000; i++)
			printf "I\t%d\t-\t1\t1\tf%d\t@stack=main;f%d\t@weight=%s\n", i, i % 2, i % 2, i == 30000 ? "x" : 2 + i % 2
	}' >samples.ev
	run_with_any_input 3 samples.ev ev2fold
	assert_equal "$(cat out)" $'main;f0 39998\nmain;f1 60000'
	assert_regex "$(cat said)" 'line 30001: a sample.s @weight is not a number'

	awk 'BEGIN { for (i = 0; i < 40000; i++) printf "I\t%d\t-\t1\t1\tload\t@cat=spe\tfile=/lib/%d.so\n", i, i / 10000 }' >spe.ev
	run_with_any_input 0 spe.ev ev2fold
	assert_equal "$(cat out)" "$(printf '[%d.so] 10000\n' 0 1 2 3)"
}

@test "a cut to fit keeps the longest slices with their flows, and thins points to the rest" {
	# Slice i lasts i ns, and has an instant and a flow to a twin on another track.
	awk 'BEGIN {
		for (i = 1; i <= 20000; i++) {
			at = 30000 * i
			printf "X\t%d\t%d\t1\t1\twork\nX\t%d\t%d\t1\t2\twork\n", at, i, at, i
			printf "s\t%d\t-\t1\t1\tgo\t@id=%d\nf\t%d\t-\t1\t2\tgo\t@id=%d\n", at, i, at, i
			printf "I\t%d\t-\t1\t3\tmark\n", at
		}
	}' >pairs.ev
	run_with_any_input 0 pairs.ev evcut -N 24000
	assert_equal "$(grep -c '^I' out) $(grep -c '^X' out) $(grep -c '^[sf]' out)" '20000 2000 2000'
	assert_equal "$(grep -m 1 '^X' out | cut -f 3)" 19001

	# The points do not fit, so the slices and their flows get half of the room.
	run_with_any_input 0 pairs.ev evcut -N 8000
	assert_equal "$(grep -c '^X' out) $(grep -c '^[XIsf]' out)" '2000 8000'
}
