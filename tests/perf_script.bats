#!/usr/bin/env bats
# The text of perf script, as other tools print it and as people hand it on.

load support/common
load support/stacks

LEAF='\t          401000 leaf+0x4 (/opt/app)'
MAIN='\t          401010 main+0x8 (/opt/app)'

# Folds two samples. Each has the arguments after the first, which is the exit status, as its lines.
fold_twice() {
	printf '%b\n' "${@:2}" '' "${@:2}" '' >text
	run "-$1" --separate-stderr ev2fold text
}

@test "a heading needs no time and no last blank, and may start as JSON does" {
	for heading in 'pool [io] 71 cycles:' 'app' '{io} 71 5.000001: cycles: ' '[io] 71 5.000001: cycles: '; do
		fold_twice 0 "$heading" "$LEAF" "$MAIN"
		assert_stacks 'main;leaf 2'
		assert_silent
	done
}

@test "frames may have any indent, or none" {
	for heading in 'app 71 5.000001: 100 cycles:' 'app 71        100 cycles:'; do
		fold_twice 0 "$heading" 'ffffffff81000010 leaf ([kernel.kallsyms])' '  401010 main (/opt/app)'
		assert_stacks 'main;leaf 200'
	done
}

@test "addresses alone are known by their column" {
	run -0 ev2fold < <(printf ' %16x\n' 0x401000 0x401000)
	assert_stacks '0x401000 2'
}

@test "simpleperf's tabs are read" {
	fold_twice 0 'Render\t71 [001] 5.000001:\t\t1000 task-clock:u:' \
		'        a0001000\tleaf() (/system/lib/libui.so)' '        a0002000\tmain (/system/bin/shop)'
	assert_stacks 'main;leaf 2000'
}

@test "a warning before a sample, or inside its chain, is counted and costs no frame" {
	fold_twice 3 "'trace' not valid for hardware events. Ignoring." 'app 71 5.000001: 100 cycles: ' "$LEAF" \
		'Failed to open /lib/libz.so, continuing without symbols' "$MAIN"
	assert_stacks 'main;leaf 200'
	assert_said 'line 1: .*4 in all'
}

@test "a sample that is cut at any byte is dropped, and those before it are kept" {
	export LC_ALL=C
	printf -v first '%b\n' 'app 71 5.000001: cycles: ' "$LEAF" "$MAIN" ''
	printf -v second '%b\n%b\n%b' 'app 71 5.000002: cycles: ' "$LEAF" "$MAIN"
	for ((length = 1; length < ${#second}; length++)); do
		status=0
		stacks=$(printf %s "$first${second:0:length}" | ev2fold -q) || status=$?
		assert_equal "$length: $status $stacks" "$length: 3 main;leaf 1"
	done
	run -0 ev2fold < <(printf %s "$first$second")
	assert_stacks 'main;leaf 2'
}

@test "a single sample that was saved with no newline is whole if it has reached main" {
	run -0 ev2fold < <(printf '%b\n%b\n%b' 'app 71 5.000001: cycles: ' "$LEAF" "$MAIN")
	assert_stacks 'main;leaf 1'
	run -1 ev2fold < <(printf '%b\n%b' 'app 71 5.000001: cycles: ' "$LEAF")
}

@test "with no call chains, only the line that is cut is dropped" {
	line='app 71 5.000001: cycles:           401000 leaf (/opt/app)'
	run -3 --separate-stderr ev2fold < <(printf '%s\n%s' "$line" "${line%af *}")
	assert_stacks 'leaf 1'
	assert_said 'line 2: the text ends inside a sample'
	run -0 ev2fold < <(printf '%s\n%s' "$line" "$line")
	assert_stacks 'leaf 2'
}

@test "a sample stays with the name that its thread had then" {
	for key in track process; do
		run -0 evstat -b "$key" -c self "$ROOT/tests/cases/name-changes-at-exec.perf.txt"
		assert_equal "$(sed 1d <<<"$output" | xargs)" '2000000 sh 1000000 gzip'
	done
}

@test "time off the CPU is in nanoseconds, whether its own time is real or a dummy" {
	run -0 --separate-stderr perf2ev < <(printf '%b\n' 'app 71 5.000000: 1000 offcpu-time: ' "$LEAF" '' \
		'app 72 18446744069.414584: 3000 offcpu-time: ' "$MAIN" '')
	assert_has_events 'I|4999999000|-|-|71|leaf|@stack=leaf|@weight=1000|@unit=ns|@cat=offcpu-time' \
		'I|4999997000|-|-|72|main|@stack=main|@weight=3000|@unit=ns|@cat=offcpu-time'
	assert_silent
}
