#!/usr/bin/env bats
# How the writers of timelines draw samples.

load support/common
load support/stacks

# The slices that ev2json draws, as "start duration track name", in the order written.
chart() {
	ev2json -q | json2ev | sort -s -k 1,1 | awk -F '\t' '$1 == "T" && $6 != "" { name[$5] = $6 }
		$1 == "X" { print $2, $3, $5 in name ? name[$5] : $5, $6 }'
}

@test "samples last until the next, but leave a gap where the thread did not run, in any order" {
	samples '100 m;a 10 @unit=ns' '111 m;a 10 @unit=ns' '120 m;b;c 10 @unit=ns' '200 m;b 10 @unit=ns' >in
	run -0 chart <in
	assert_stacks '100 30 1 m' '100 20 1 a' '120 10 1 b' '120 10 1 c' '200 10 1 m' '200 10 1 b'
	assert_equal "$(sort -r in | chart)" "$output"
}

@test "samples that weigh no time last their usual distance" {
	run -0 chart < <(samples '1000 a 7' '1100 a 90' '1200 b 7' '1300 b 7' '9000 b 7' && TRACK=2 samples '50 c 1')
	assert_stacks '1000 200 1 a' '1200 200 1 b' '9000 100 1 b' '50 100 2 c'
}

@test "samples share no track with slices, or with samples of another event" {
	run -0 chart < <(ev 'X|5|10|1|1|work' && samples '1 a 8 @unit=ns|@cat=cpu-clock')
	assert_stacks '5 10 1 work' '1 8 cpu-clock 1 a'
	run -0 chart < <(samples '1 a 8 @unit=ns|@cat=cpu' '2 b 8 @unit=ns|@cat=wall')
	assert_stacks '1 8 cpu 1 a' '2 8 wall 1 b'
}

@test "samples with no times are left out, and the message says what to use" {
	for writer in ev2json ev2pftrace ev2spall; do
		run -0 --separate-stderr "$writer" "$FIXTURES/heap.pprof" -o out
		assert_said 'no time.*use ev2svg.*3 in all'
		assert_equal "$(any2ev -q out | grep -c '^[XBI]')" 0
	done
}

@test "each writer draws the times that the samples weigh" {
	for writer in ev2json ev2pftrace ev2spall; do
		run -0 ev2fold < <("$writer" "$FIXTURES/worker.speedscope.json")
		assert_stacks 'main;load 10000000' 'main;load;decode 20000000' 'main;train 20000000' 'upload 10000000'
	done
}

@test "SPE records stay instants" {
	run -0 json2ev < <(ev 'I|1|-|1|1|load|@cat=spe|func=get' | ev2json)
	assert_has_events 'I|1|-|1|1|load|@cat=spe|func=get'
}
