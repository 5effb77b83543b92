#!/usr/bin/env bats
# Scheduling, CPU counters, frames and the log are written once, as Perfetto's packets, and read from those.

load support/common

FTRACE=1 LOG=39 FRAMES=76 CORRECTIONS=25976

without() {
	python3 "$ROOT/tests/support/pftrace_fields.py" "$@"
}

# Of the ev text on standard input, in a fixed order.
system_events() {
	sed -nE $'/\t@cat=(sched|thread_state|logcat)(\t|$)|^C\t.*\tcpu(freq|idle)\t|^[Xsf]\t.*\t(Actual|Expected) Timeline\t/p' | sort
}

# Writes in.ev and out.pftrace from any trace. Samples are drawn as slices, and do not come back.
write() {
	any2ev -qk "$@" | sed $'/\t@stack=/d' >in.ev
	ev2pftrace -qk in.ev -o out.pftrace
}

# To the byte.
assert_system_comes_back() {
	pftrace2ev out.pftrace >back.ev
	system_events <in.ev >expected
	[ -s expected ]
	system_events <back.ev | diff expected -
}

@test "with every field of our own taken out, scheduling, frames and the log are all there" {
	for name in late-frame.ftrace late-frame.pftrace frames.pftrace probes.pftrace; do
		write "$FIXTURES/$name"
		without private <out.pftrace >public.pftrace
		mv public.pftrace out.pftrace
		assert_system_comes_back
	done
}

@test "with Perfetto's packets taken out, their events are gone and the trace is partial" {
	write "$ROOT/tests/released/3192748/mixed.ev"
	while read -r packet pattern; do
		grep -q "$pattern" in.ev
		without packets "$packet" <out.pftrace >less.pftrace
		run -3 --separate-stderr pftrace2ev less.pftrace
		refute_output --partial "$pattern"
		assert_said 'that ev2pftrace wrote are missing'
	done <<-END
		$FTRACE @cat=sched
		$FTRACE blocked_function=
		$LOG @cat=logcat
		$FRAMES Jank tag=
	END
}

@test "what Perfetto's packets can hold is nowhere else" {
	ev 'T|-|-|1|2|AAAA' 'X|0|9|1|state 2|Uninterruptible|@cat=thread_state|state=D|io_wait=true|blocked_function=AAAA|n=1' \
		'X|9|9|1|state 2|Running|@cat=thread_state|state=Running|cpu=0|waker=3|latency_ns=4' \
		'X|9|9|CPUs|CPU 0|AAAA|@cat=sched|tid=2|weight=5' 'I|2|-|1|2|AAAA|@cat=logcat|message=AAAA|@open=start' \
		'I|3|-|1|2|b|@cat=logcat|buffer=events|uid=7|who=AAAA|n=2|x=0.5' >in.ev
	run -0 pftrace2ev <(ev2pftrace in.ev | sed s/AAAA/BBBB/g)
	diff <(sed s/AAAA/BBBB/g in.ev | sort) <(grep -v '^#' <<<"$output" | sort)
	run -0 pftrace2ev <(ev2pftrace in.ev | without private)
	assert_output --partial $'\twaker=3\tlatency_ns=4'
	assert_output --partial $'\tbuffer=events\tuid=7\twho=AAAA\tn=2\tx=0.5'
}

@test "without its corrections, a trace has what the packets hold, and is partial" {
	ev 'X|0|9|CPUs|CPU 0|a|@cat=sched|tid=2|weight=5' | ev2pftrace | without packets $CORRECTIONS >less.pftrace
	run -3 --separate-stderr pftrace2ev less.pftrace
	assert_has_events 'X|0|9|CPUs|CPU 0|a|@cat=sched|tid=2|priority=120|end_state=S'
	assert_said 'what ev2pftrace added to scheduling, frames or logs is missing'
}

@test "a correction that is no valid event is reported, and the rest is kept" {
	needs protoc zstd
	ev 'X|0|9|CPUs|CPU 0|a|@cat=sched|tid=2' | ev2pftrace | without packets $CORRECTIONS >start
	for correction in 'added_kind: 80' 'added_kind: 73 name: "a\nb"' 'added_kind: 73 fields: "\tn=\\q"' 'row: "XCPU 9"'; do
		protoc -I "$ROOT/lib/format/pftrace" --encode=pf.Corrections corrections.proto \
			<<<"corrections { $correction } event_count: 3" | zstd -q >packed
		size=$(wc -c <packed)
		# A packet of the sequence 25974, with a field 25976.
		{ cat start && printf '%b' "\\x0a$(printf '\\x%02x' $((size + 8)))\\x50\\xf6\\xca\\x01\\xc2\\xd7\\x0c$(printf '\\x%02x' "$size")" &&
			cat packed; } >bad.pftrace
		run -3 --separate-stderr pftrace2ev bad.pftrace
		assert_equal "$(grep -c '^[A-Z]' <<<"$output")" 3
		assert_trailer pftrace.bad_corrections=1
		refute_output --partial missing
	done
}

@test "seeded scheduling that no kernel would give comes back to the byte, through a spill" {
	awk -v OFS='\t' 'function pick(n) { return (seed = seed * 16807 % 2147483647) % n }
		function maybe(field) { return pick(4) ? "" : "\t" field } BEGIN {
		split("Running Running R R+ S D I X", states, " ")
		split("start end both", edges, " ")
		for (seed = 3; i++ < 12000;) {
			time = pick(9000) - 50 (pick(9) ? "" : ".5"); duration = pick(5) ? pick(30) : 0; tid = 1 + pick(9); cpu = pick(4)
			more = maybe("priority=" pick(3)) maybe("@open=" edges[1 + pick(3)]) maybe("n=" i) maybe("n=again")
			kind = pick(10); token = pick(20)
			if (kind < 3)
				print "X", time, duration, "CPUs", "CPU " cpu, "t" pick(3), "@cat=sched", "tid=" tid maybe("end_state=D") more
			else if (kind < 7)
				print "X", time, duration, pick(3) ? 1 + pick(2) : "Threads", "state " tid (pick(9) ? "" : "/2"), "s",
					"@cat=thread_state", "state=" states[1 + pick(8)], "cpu=" cpu \
					maybe("waker=" pick(9)) maybe("latency_ns=" pick(99)) maybe("io_wait=true") more
			else if (kind == 7)
				print "C", time, "-", "CPUs", "CPU " cpu, pick(2) ? "cpuidle" : "cpufreq", "value=" pick(3) more
			else if (kind == 8)
				print "I", time, "-", pick(3), pick(2) ? tid : "q", "tag", "@cat=logcat" maybe("message=m\\t" i) more
			else
				print "X", time, duration, 1 + pick(2), "Expected Timeline", token, "Surface frame token=" token,
					"Display frame token=" pick(5) maybe("@open=end")
		} }' >in.ev
	ev2pftrace -q in.ev -o out.pftrace
	assert_system_comes_back
	assert_equal "$(grep -c '^[XCI]' back.ev)" 12000
	ev2pftrace -q -S 1M in.ev | cmp - out.pftrace
	pftrace2ev -S 1M out.pftrace | cmp - back.ev
}

@test "pieces that are joined with cat have the scheduling of each" {
	evcut -q -P 3 -o piece.ev "$FIXTURES/late-frame.pftrace"
	cat piece.*.ev >in.ev
	for piece in piece.*.ev; do
		ev2pftrace -q "$piece"
	done >out.pftrace
	assert_system_comes_back
}

# Corrections are to what the reader makes of the packets, so that must not change for a stored trace.
@test "a stored trace with corrections gives back the ev text that went in" {
	cp "$ROOT/tests/released/3192748/mixed.ev" in.ev
	cp "$ROOT/tests/cases/own-corrections.pftrace" out.pftrace
	assert_system_comes_back
	python3 "$ROOT/tests/support/same_events.py" in.ev <back.ev
}

@test "real: system traces come back to the byte, with under 1% of corrections, and need none for their CPUs" {
	needs_corpus
	for trace in "$EVTOOLS_CORPUS"/{system/{android,systrace}*,pftrace/*frametimeline*}; do
		echo "$trace"
		write "$trace"
		assert_system_comes_back
		(($(without packets $CORRECTIONS <out.pftrace | wc -c) * 100 > $(wc -c <out.pftrace) * 99))
		without private <out.pftrace | pftrace2ev -q | grep $'\t@cat=sched\t' | cut -f 1-5 | sort >public
		grep $'\t@cat=sched\t' in.ev | cut -f 1-5 | sort | diff - public
	done
}

@test "real: so do perf's and Fuchsia's scheduling, windows and merged traces" {
	needs_corpus
	evcut -q -b +100ms -e +300ms -o window.ev "$EVTOOLS_CORPUS/system/android12-app-startup.pftrace.gz"
	evmerge -q -o merged.ev window.ev "$EVTOOLS_CORPUS/system/systrace.html.gz"
	for trace in "$EVTOOLS_CORPUS"/{simpleperf/off-cpu*,fxt/eio*,fxt/fxt-cpp*} window.ev merged.ev; do
		echo "$trace"
		write "$trace"
		pftrace2ev out.pftrace | python3 "$ROOT/tests/support/same_events.py" in.ev
		[ "$trace" = merged.ev ] || assert_system_comes_back
	done
}
