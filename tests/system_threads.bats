#!/usr/bin/env bats
# The quick ways through a system trace give what the general ones give, with any number of threads.

load support/common
load support/threads

random_system() {
	PYTHONPATH=$FIXTURES python3 "$ROOT/tests/support/random_system.py" "$@"
}

@test "bundles that are read again from a file give what those from a pipe give, damaged or not" {
	random_system 1 20000 >sound.pftrace
	run_with_any_input 0 sound.pftrace pftrace2ev
	(($(wc -l <out) > 10000))
	random_system 2 20000 damaged >damaged.pftrace
	run_with_any_input 3 damaged.pftrace pftrace2ev
	assert_regex "$(cat said)" 'byte [0-9]+: .*(damaged|do not agree)'
}

@test "an ftrace event of a known shape is read as one that has none" {
	random_system 3 10000 >quick
	random_system 3 10000 shapeless >general
	pftrace2ev -q --keep-all <general >expected
	pftrace2ev -q --keep-all <quick | cmp - expected
	(($(wc -l <expected) > 5000))
}

@test "evstat adds up a system's events in bulk as it does one by one" {
	random_system 4 30000 >system.pftrace
	run_with_any_input 0 system.pftrace evstat
	assert_regex "$(cat said)" 'left out [0-9]{4,} (thread states|slices on CPUs)'
	for options in '' '-c count,inclusive,self,open,min,p99' -H '-e states' '-e cpus -H' '-e counters' '-e flows'; do
		# shellcheck disable=SC2086
		assert_same_as_through_text system.pftrace evstat $options
	done
}

@test "a track event is still the parent of the slices that its thread marks" {
	random_system 5 5000 tracked >system.pftrace
	assert_same_as_through_text system.pftrace evstat
	evstat -q -c total,self system.pftrace | awk '$3 == "around" && $2 < $1 { found = 1 } END { exit !found }'
}

@test "ftrace's text is read alike by jobs, bare or in a page, and around other lines" {
	with_builders ftrace '
import dataclasses
events = [dataclasses.replace(e, at=e.at + turn * 50 * MS) for turn in range(200) for e in late_frame()]
text = lines(events).splitlines(True)
text[4000:4000] = [b"CPU:1 [LOST 12 EVENTS]\n", b"no event\n", *[b"\n"] * 5000, text[0].replace(b"\n", b"\r\n")]
open("bare", "wb").write(b"".join(text))
open("page", "wb").write(page(b"".join(text), b"{}\n" + b"".join(text), lines(events[-1:])))'
	run_with_any_input 3 bare ftrace2ev
	assert_regex "$(cat said)" 'line 4002: this is no whole ftrace event'
	assert_equal "$(grep -c $'^B\t.*decodeBitmap' out)" 200
	run_with_any_input 3 page ftrace2ev
	assert_equal "$(grep -c $'^X\t.*decodeBitmap' out)" 200
}

@test "where the only marked slices are the profiler's own, a flame graph is of the scheduling" {
	# shellcheck disable=SC2016
	with_builders ftrace '
own = [marker(1000, 0, 7, "B|7|$profiler.py:1 start_trace"), marker(2000, 0, 7, "E|7")]
turns = [switch(5000 + 1000 * i, 0, 7 + i % 2, "S", 8 - i % 2) for i in range(11)]
open("own.pftrace", "wb").write(kernel() + bundles(own + turns))'
	assert_same_as_through_text own.pftrace ev2fold
	assert_equal "$(ev2fold -q own.pftrace | awk '{ sum += $NF } END { print sum }')" 10000
}
