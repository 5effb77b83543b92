#!/usr/bin/env bats

load support/common

# Prints $1 slices of 400 bytes a line, at each time from 0 once, scrambled.
scrambled() {
	awk -v n="$1" 'BEGIN { for (i = 0; i < n; i++) printf "X\t%d\t1\t1\t1\t%0384d\n", i * 7919 % n, i }'
}

use_scratch() {
	mkdir scratch
	export TMPDIR=$PWD/scratch
}

assert_no_scratch() {
	assert_equal "$(ls -A scratch)" ''
}

@test "the sorter loses nothing and is stable, whatever its budget" {
	sorter
}

@test "random streams are ordered, paired and nested as plain models say" {
	order
}

@test "names come first, then all by time, parents before children and ties as they came" {
	run -0 evsort < <(ev 'I|5|-|1|1|z' 'X|5|1|1|1|child' 'X|5|9|1|1|parent' 'I|5|-|1|1|a' \
		'E|5|-|1|2|' 'B|5|-|1|2|next' 'X|-0.001|1|1|1|early' 'T|-|-|1|1|main' 'P|-|-|1|-|app')
	assert_events 'T|-|-|1|1|main' 'P|-|-|1|-|app' 'X|-0.001|1|1|1|early' 'E|5|-|1|2|' \
		'B|5|-|1|2|next' 'X|5|9|1|1|parent' 'X|5|1|1|1|child' 'I|5|-|1|1|z' 'I|5|-|1|1|a'
}

@test "-p pairs in time order, merges arguments, leaves a begin open and counts a lone end" {
	run -0 --separate-stderr evsort -p < <(ev 'E|4|-|1|1|other|n=2' 'B|2|-|1|1|a|n=1|m=1' \
		'E|1|-|1|1|lone' 'B|6|-|1|1|open' 'I|9|-|1|1|last')
	assert_events 'X|2|2|1|1|a|m=1|n=2' 'X|6|3|1|1|open|@open=end' 'I|9|-|1|1|last'
	assert_trailer order.lone_ends=1
	assert_said 'the end of "lone" has no begin'
}

@test "-l moves an overlap with its flows, and keeps the stream's own lane apart" {
	run -0 --separate-stderr evsort -l < <(ev 'X|0|10|1|1|a' 'X|5|10|1|1|b' 'X|6|1|1|1|own|@lane=1' \
		'f|5|-|1|1|x|@id=1|@bind=next' 's|8|-|1|1|y|@id=2' 'X|20|1|1|1|c')
	assert_events 'X|0|10|1|1|a' 'X|5|10|1|1|b|@lane=1' 'f|5|-|1|1|x|@id=1|@bind=next|@lane=1' \
		'X|6|1|1|1|own|@lane=2' 's|8|-|1|1|y|@id=2|@lane=1' 'X|20|1|1|1|c'
	assert_silent
}

@test "of two slices with the same edges the first stays the parent, in any mix of X with B and E" {
	for program in evsort 'evsort -p' 'evsort -l' 'evcut -d 1ns' 'evcut -e 1s'; do
		read -ra words <<<"$program"
		run -0 ev2fold < <(ev 'B|0|-|1|1|parent' 'X|0|10|1|1|child' 'E|10|-|1|1|' | "${words[@]}")
		assert_output 'parent;child 10'
		run -0 ev2fold < <(ev 'X|0|10|1|1|a' 'B|0|-|1|1|b' 'X|0|10|1|1|c' 'E|10|-|1|1|' | "${words[@]}")
		assert_output 'a;b;c 10'
	done
}

@test "a step that begins and ends inside calls keeps its children, and its parent" {
	run -0 ev2fold "$ROOT/tests/cases/step-straddles-calls.ev"
	assert_output $'enter 10\nexit 10\nstep 30\nstep;work 70'
	run -0 evsort -l < <(cat "$ROOT/tests/cases/step-straddles-calls.ev"; ev 'X|0|200|1|1|train' 'X|1|2|1|1|setup')
	assert_events 'X|0|200|1|1|train' 'X|0|10|1|1|enter|@lane=1' 'X|1|2|1|1|setup|@lane=1' 'X|5|100|1|1|step' \
		'X|20|70|1|1|work' 'X|100|10|1|1|exit|@lane=1'
}

@test "an async end closes the begin of its name, or else the innermost" {
	totals() {
		evstat | awk -F'\t' 'NR > 1 { print $NF, $2 }' | sort | xargs
	}
	cp "$ROOT/tests/cases/async-names-overlap.json" in.json
	assert_equal "$(totals <in.json)" 'decode 80000 fetch 20000'
	assert_equal "$(ev2json in.json | totals)" 'decode 80000 fetch 20000'
	assert_equal "$(evcut -d 50us in.json | totals)" 'decode 80000'
	evcut -P 2 -o part.ev in.json
	assert_equal "$(totals <part.002.ev)" 'decode 45000'
	assert_equal "$(ev 'b|0|-|1|1|a|@id=1' 'b|1|-|1|1|b|@id=1' 'b|2|-|1|1|c|@id=1' \
		'e|4|-|1|1||@id=1' 'e|8|-|1|1|other|@id=1' 'e|16|-|1|1|a|@id=1' | totals)" 'a 16 b 7 c 2'
}

@test "each arrow of a flow that fans out survives sorting, cutting and merging" {
	arrows() {
		evsort | awk -F'\t' '/^[sf]/ { match($0, /@id=[^\t]*/); id = substr($0, RSTART, RLENGTH) }
			/^s/ { from[id] = $2 } /^f/ && id in from { print from[id] ">" $2; delete from[id] }' | xargs
	}
	cp "$ROOT/tests/cases/flow-fans-out.json" in.json
	all='10000>20000 10000>30000 10000>40000'
	assert_equal "$(evsort -l in.json | arrows)" "$all"
	assert_equal "$(evmerge in.json | arrows)" "$all"
	assert_equal "$(evcut -d 1ns in.json | arrows)" "$all"
	assert_equal "$(evcut -x k0 in.json | arrows)" '10000>30000 10000>40000'
	# PyTorch writes the finishes before the start, and a later launch may use the id again.
	flow() {
		printf '{"ph":"%s","ts":%s,"id":1,"bp":"e","name":"x","pid":1,"tid":1},' "$@"
	}
	assert_equal "$(echo "[$(flow f 3 f 2 s 1 s 4 f 5 f 6)" | arrows)" '1000>2000 1000>3000 4000>5000 4000>6000'
}

@test "the flow tracker and the interval index agree with plain searches" {
	timeline
}

@test "a flow id is remembered for the next 100,000, however many came before" {
	# The id "far" finishes twice, with this many other ids between.
	branches() {
		awk -v between="$1" 'function flow(ph, id) { printf "{\"ph\":\"%s\",\"ts\":%d,\"id\":\"%s\"},\n", ph, t++, id }
			BEGIN { print "["; for (i = 0; i < 50000; i++) flow("f", i); flow("s", "far"); flow("f", "far")
				while (between--) flow("f", i++); flow("f", "far") }' | json2ev | awk '/far\.1/ { n++ } END { print n + 0 }'
	}
	assert_equal "$(branches 99999)" 2
	assert_equal "$(branches 100000)" 0
}

@test "half a million flow ids that are each used twice need bounded memory" {
	needs_plain_build
	awk 'BEGIN { for (i = 0; i < 1e6; i++) printf "s\t%d\t-\t1\t1\t\t@id=%d\nf\t%d\t-\t1\t1\t\t@id=%d\n", i, i / 2, i, i / 2 }' |
		within_memory 32 ev2json >/dev/null
}

@test "100,000 threads nest in under 32 MB" {
	needs_plain_build
	[ -x /usr/bin/time ] || skip 'time is not installed'
	awk 'BEGIN { for (i = 0; i < 1e5; i++) printf "X\t%d\t5\t1\t%d\ta\n", i, i }' >in
	assert_equal "$(/usr/bin/time -f %M -o peak ev2fold in)" 'a 500000'
	assert [ "$(cat peak)" -le $((32 * 1024)) ]
}

@test "-l says when a flow cannot follow a slice that begins after it" {
	run -0 evsort -l < <(ev 'X|0|10|1|1|a' 'f|4|-|1|1|x|@id=1|@bind=next' 'X|5|10|1|1|b')
	assert_trailer order.flows_left_behind=1
}

@test "a stream 20 times the budget is ordered within the budget" {
	needs_plain_build
	[ -x /usr/bin/time ] || skip 'time is not installed'
	use_scratch
	scrambled 1 | /usr/bin/time -f %M -o idle evsort -l >/dev/null
	scrambled 320000 | /usr/bin/time -f %M -o peak evsort -l -S 6M |
		awk '/^X/ && $2 != seen++ { exit 1 } { size += length } END { exit seen != 320000 || size < 120 * 2^20 }'
	assert [ $(($(cat peak) - $(cat idle))) -le $((6 * 1024)) ]
	assert_no_scratch
}

@test "long lines are merged within the budget too" {
	needs_plain_build
	awk 'BEGIN {
		for (name = "x"; length(name) < 1e6;) name = name name
		for (time = 90; time; time--) print "I\t" time "\t-\t1\t1\t" name
	}' |
		within_memory 24 evsort -S 6M | cut -f 2 | sed '1d;$d' | cmp - <(seq 90)
}

@test "a kill leaves no file behind" {
	use_scratch
	mkfifo pipe
	evsort -S 64K -o scratch/out <pipe 3>&- &
	child=$!
	exec 6>pipe
	# More than a pipe holds, so the program has spilled when this returns.
	scrambled 8000 >&6
	[ ! -d /proc/self/fd ] || assert [ "$(find "/proc/$child/fd" -lname "$TMPDIR/*" | wc -l)" -eq 2 ]
	kill -KILL "$child"
	wait "$child" || true
	exec 6>&-
	assert_no_scratch
}

@test "no room in TMPDIR is exit 1, spares the old output and leaves no file" {
	use_scratch
	scrambled 8000 >in
	echo old >result
	run -1 sh -c 'ulimit -f 500 && exec evsort -S 64K -o result in'
	assert_output "evsort: cannot write a scratch file in $TMPDIR (set by TMPDIR): File too large"
	assert_equal "$(cat result)" old
	assert_no_scratch
}

@test "a full disk under the output is exit 1, and leaves no file" {
	[ -w /dev/full ] || skip 'there is no /dev/full'
	use_scratch
	scrambled 8000 >in
	run -1 sh -c 'evsort -S 64K in >/dev/full'
	assert_output 'evsort: cannot write standard output: No space left on device'
	assert_no_scratch
}

@test "a missing TMPDIR matters only to a stream that spills, and then the pipe is told" {
	scrambled 800 >in
	run -0 env TMPDIR=missing evsort in
	run -1 --separate-stderr env TMPDIR=missing evsort -S 64K in
	assert_said '^evsort: cannot make a scratch file in missing \(set by TMPDIR\): No such file'
	assert_trailer status=error
}

@test "a budget too small to sort in is wrong usage" {
	run -2 evsort -S 10 /dev/null
	assert_output --partial '1K or more'
}
