#!/usr/bin/env bats

load support/common

@test "a merge of random streams loses nothing and mixes nothing up" {
	merge_loses_nothing
}

@test "processes, their names, flows and async ids take their input's label" {
	ev 'P|-|-|7|-|app|@sort=1' 'T|-|-|7|8|main' 'X|1|2|7|8|work|n=1' 's|1|-|7|8|f|@id=5' \
		'b|2|-|7|8|job|@id=5|@scope=global' 'C|3|-|7|-|heap|@id=5|used=1' 'I|4|-|-|-|all' >a.ev
	ev 'f|9|-|7|8|f|@id=5' | gzip >b.ev.gz
	run -0 evmerge a.ev b.ev.gz - < <(ev 'I|5|-|-|-|piped')
	assert_events 'P|-|-|a:7|-|a: app|@sort=1' 'T|-|-|a:7|8|main' 'X|1|2|a:7|8|work|n=1' \
		's|1|-|a:7|8|f|@id=a:5' 'b|2|-|a:7|8|job|@scope=global|@id=a:5' \
		'C|3|-|a:7|-|heap|@id=5|used=1' 'I|4|-|a|-|all' 'f|9|-|b:7|8|f|@id=b:5' "I|5|-|'3|-|piped"
}

@test "labels are made unique, and stay text" {
	ev 'I|0|-|1|1|x' >in
	run -0 evmerge -l a -l a -l 'a#2' -l h:22 -l $'t\tn\n' -l "'q" in in in in in in
	assert_events 'I|0|-|'{a,a#2,a#2#2,h_22,'t\tn\n',"''q"}':1|1|x'
}

@test "-d shifts one input exactly, and its epoch stays true" {
	ev 'M|-|-|-|-|clock|epoch=1700000000000000000' 'X|9007199254740993.001|5|1|1|x' >a
	run -0 evmerge -l a -l b -d b=-1.5us a a
	assert_events 'M|-|-|a|-|clock|epoch=1700000000000000000' 'X|9007199254740993.001|5|a:1|1|x' \
		'M|-|-|b|-|clock|epoch=1700000000000001500' 'X|9007199254739493.001|5|b:1|1|x'
}

@test "a time that is shifted out of range is counted" {
	ev 'I|9223372036854775807|-|1|1|x' >a
	run -3 --separate-stderr evmerge -d a=1ns a
	assert_trailer ev.bad_times=1
}

two_ranks() {
	ev 'X|130|5|1|1|sync' 'X|110|5|1|1|sync' 'I|100|-|1|1|first' 'M|-|-|-|-|clock|epoch=5000' >a
	ev 'M|-|-|-|-|clock|epoch=4000' 'X|900|1|1|1|sync|@open=start' 'B|950|-|1|1|sync' >b
}

times_of() {
	evmerge "$@" | awk -F '\t' '/^[XBI]/ { printf "%s ", $2 }'
}

@test "inputs align on their starts, a slice or wall clocks, from 0, in files and pipes" {
	two_ranks
	assert_equal "$(times_of -z a b)" '30 10 0 0 50 '
	assert_equal "$(times_of -n sync a b)" '70 50 40 0 50 '
	assert_equal "$(times_of -n sync <(cat a) <(gzip <b))" '70 50 40 0 50 '
	assert_equal "$(times_of -n sync -d b=7ns a b)" '63 43 33 0 50 '
	assert_equal "$(times_of -w a b)" '230 210 200 0 50 '
	run -0 evmerge -w a b
	assert_has_events 'M|-|-|-|-|clock|kind=realtime|epoch=4900'
}

@test "merges by wall clock can be merged, and others warn of their mixed clocks" {
	two_ranks
	assert_equal "$(times_of -w <(evmerge -w a b) a)" '230 210 200 0 50 230 210 200 '
	run -0 --separate-stderr evmerge -w <(evmerge a b)
	assert_said 'different clocks'
}

@test "an input that cannot be aligned is kept and named; if none can, the merge fails" {
	two_ranks
	ev 'I|77|-|1|1|other' >c
	run -3 --separate-stderr evmerge -n sync a c
	assert_said 'input c has no slice named sync'
	assert_has_events 'I|0|-|c:1|1|other'
	run -3 --separate-stderr evmerge -w a c
	assert_said 'input c has no clock line'
	run -1 --separate-stderr evmerge -n typo a b
	assert_equal "${stderr?}" 'evmerge: no input has a slice named typo'
}

@test "failed inputs are named and make the result partial; if all fail it is a failure" {
	ev 'I|1|-|1|1|kept' >good
	ev '#ev|1|-|-|-|-' 'I|2|-|1|1|early' '#end|1|-|-|-|-|status=error' >broken
	for alignment in '' -z; do
		run -3 --separate-stderr evmerge $alignment missing broken <(:) good
		assert_said 'missing: No such file.*broken: the program that wrote.*input 3 failed'
		assert_equal "$(events <<<"$output" | cut -d '|' -f 6 | xargs)" 'early kept'
		assert_trailer status=partial merge.failed_inputs=3
		run -1 --separate-stderr evmerge $alignment missing broken
		assert_trailer status=error
	done
}

@test "a cut input is not hidden by a whole one, and counts add up" {
	ev '#ev|1|-|-|-|-' 'I|1|-|1|1|x' >short
	ev '#ev|1|-|-|-|-' '#end|1|-|-|-|-|status=ok|x.lost=2' >whole
	run -3 --separate-stderr evmerge whole short whole
	assert_said '^evmerge: short: line 2: the stream is cut'
	assert_trailer status=partial x.lost=4 ev.cut_streams=1
}

@test "a thousand inputs merge under a limit of 256 open files" {
	awk 'BEGIN { for (i = 1; i <= 1000; i++) { f = i ".ev"; print "X\t" i "\t1\t1\t1\tstep" >f; close(f) } }'
	(ulimit -n 256 && evmerge ./*.ev >plain && evmerge -n step ./*.ev >aligned)
	assert_equal "$(grep ^X plain | cut -f 4 | sort -u | wc -l | xargs)" 1000
	assert_equal "$(grep -c $'^X\t0\t' aligned)" 1000
}

@test "memory does not follow the number of events, and a missing scratch folder is a failure" {
	needs_plain_build
	awk 'BEGIN { for (i = 0; i < 500000; i++) print "s\t" i "\t-\t1\t1\tf\t@id=" i }' >in
	assert_equal "$(within_memory 16 evmerge -z in in | grep -c ^s)" 1000000
	TMPDIR=missing run -1 --separate-stderr evmerge -z in in
	assert_said 'scratch file in missing'
}

@test "options that cannot be met are wrong usage" {
	two_ranks
	for options in '-w -z a b' '-l x a b' '-d c=1s a b' '-d a=1 a b' '-d 1s a b' '- a -'; do
		# shellcheck disable=SC2086
		run -2 evmerge $options
	done
}

@test "traces of any format merge as their ev text does" {
	cp "$FIXTURES"/{calls.fxt,train.xplane.pb} .
	gzip <"$FIXTURES/page.json" >page.json.gz
	for trace in calls.fxt train.xplane.pb page.json.gz; do any2ev -q "$trace" >"${trace%%.*}.ev"; done
	evmerge -q -z calls.fxt train.xplane.pb page.json.gz | cmp - <(evmerge -z calls.ev train.ev page.ev)
}

@test "a folder stands for the traces in it, and JAX's copies of a capture are passed over" {
	run=logs/plugins/profile/2026_01_02
	mkdir -p "$run" empty
	for host in a b; do
		cp "$FIXTURES/train.xplane.pb" "$run/$host.xplane.pb"
		ev2json -q "$run/$host.xplane.pb" -o "$run/$host.trace.json.gz"
	done
	cp "$run/a.trace.json.gz" "$run/perfetto_trace.json.gz"
	echo 'loss 0.25' >logs/notes.txt
	run -0 --separate-stderr evmerge logs
	assert_equal "$output" "$(evmerge -q -l a -l b "$run"/?.xplane.pb)"
	assert_said 'a.trace.json.gz: passed over, as another form of a.xplane.pb'

	# The result of an earlier run is no input.
	evmerge -q logs -o logs/all.ev
	evmerge -q logs -o logs/all.ev
	assert_equal "$(cat logs/all.ev)" "$output"
	run -1 evmerge empty
	assert_output --partial 'there is no trace in this folder'
}

@test "samples keep their stacks and weights, and a profile with no times stays at 0" {
	ev 'I|0|-|1|1|b|@stack=a\x3b1;b|@weight=7|@unit=bytes' >heap.ev
	ev 'I|50|-|1|1|c|@stack=c' 'X|60|5|1|1|step' >cpu.ev
	run -0 --separate-stderr evmerge -n step heap.ev cpu.ev
	assert_events 'I|0|-|heap:1|1|b|@stack=a\x3b1;b|@weight=7|@unit=bytes' 'I|0|-|cpu:1|1|c|@stack=c' 'X|10|5|cpu:1|1|step'
	assert_silent
}

@test "-n takes the host's annotation, and a GPU's copy only if there is no other" {
	ev 'X|100|9|1|1|s|@cat=user_annotation' 'X|90|9|0|7|s|@cat=gpu_user_annotation' >a.ev
	ev 'X|500|9|1|1|s|@cat=user_annotation' >b.ev
	assert_equal "$(evmerge -n s a.ev b.ev | grep ^X | cut -f 2 | xargs)" '10 0 10'
	grep gpu_ a.ev >c.ev
	ev 'X|700|9|0|7|s|@cat=gpu_user_annotation' >d.ev
	assert_equal "$(evmerge -n s c.ev d.ev | grep ^X | cut -f 2 | xargs)" '0 0'
}
