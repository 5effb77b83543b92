#!/usr/bin/env bats

load support/common

# Converts the records of a Python expression, and expects exit status $1.
convert() {
	build fxt "MAGIC + $2" >in.fxt
	run "-$1" --separate-stderr fxt2ev in.fxt
}

@test "real traces have the slices that Perfetto finds" {
	needs_corpus
	for file in "$EVTOOLS_CORPUS"/fxt/*; do
		name=${file##*/} corrections=()
		# Perfetto drops the 50 inner loops of 5 us that overlap an async span's slice.
		[[ $name != ocaml* ]] || corrections=("inner.loop=$((150 + 50)),$((700000 + 50 * 5000))")
		fxt2ev "$file" | tee out.ev | assert_totals "$EVTOOLS_CORPUS/answers/${name%%.*}.csv" "${corrections[@]}"
		ev2json out.ev | jq -e '.traceEvents | length > 0'
	done
}

@test "real traces have the counter values and flow arrows that Perfetto finds" {
	needs_corpus
	while read -r name values arrows; do
		fxt2ev -q "$EVTOOLS_CORPUS/fxt/$name" >out.ev
		assert_equal "$name $(awk -F'\t' '
			$1 == "C" { for (i = 7; i <= NF; i++) values += $i !~ /^@/ }
			$1 ~ /^[tf]$/ { arrows++ }
			END { print values + 0, arrows + 0 }' out.ev)" "$name $values $arrows"
	done <<-END
		ftfrs-sample.ftf 1 0
		ftr-mix.fxt 10 0
		ocaml-trace-t1.fxt 200 0
		fxt-cpp-general.fxt 6 2
		ftr-flows.fxt 0 550
	END
}

@test "all eleven event types and all argument types" {
	run -0 --separate-stderr fxt2ev "$FIXTURES/every-record.fxt"
	assert_has_events "I|1|-|1|2|s|a0=null|a1=-1|a2=2|a3=-3|a4=4|a5=0.5|a6=text|a7=0x70|a8=8|a9=true|a10='0aff" \
		'B|2|-|1|2|span' 'E|30|-|1|2|' 'C|3|-|1|-|count|a1=-1|@id=1' 'X|4|16|1|2|x' \
		'b|5|-|1|2|a|@cat=s|@id=7|@scope=global' 'n|6|-|1|2|a|@cat=s|@id=7|@scope=global' \
		'e|7|-|1|2|a|@cat=s|@id=7|@scope=global' 's|8|-|1|2|a|@cat=s|@id=7' \
		't|9|-|1|2|a|@cat=s|@id=7' 'f|10|-|1|2|a|@cat=s|@id=7'
}

@test "objects, logs, blobs, profiler records and the wall clock" {
	run -0 --separate-stderr fxt2ev "$FIXTURES/every-record.fxt"
	assert_has_events 'P|-|-|1|-|process' 'T|-|-|1|2|thread' "M|-|-|-|-|clock|epoch=$((10 ** 18 - 5))" \
		"M|-|-|-|-|blob|name=b|kind=1|data='726177" 'M|-|-|1|-|userspace_object|pointer=0x70|name=o' \
		'M|-|-|-|-|kernel_object|koid=9|kind=4|name=channel' 'I|14|-|1|2|log|message=hello' \
		'I|15|-|1|2|backtrace|addresses=["0x10","0x20"]' \
		'M|-|-|1|-|module|time=16|module=1|name=libc|build_id=ab' \
		'M|-|-|1|-|mapping|time=17|module=1|start=0x1000|length=64|module_address=0x0|flags=5' \
		'I|18|-|1|2|large|@cat=s|a9=true|length=1' 'M|-|-|-|-|blob|name=bare|length=0'
}

@test "an inline thread of one word or of two is read as fills the record" {
	convert 0 'userspace_object(1, (5, 6), "o", arg(INT32, "n", 3)) + userspace_object(1, (5,), "o", arg(INT32, "n", 3))'
	assert_events 'M|-|-|5|-|userspace_object|pointer=0x1|name=o|n=3' 'M|-|-|5|-|userspace_object|pointer=0x1|name=o|n=3'
}

@test "each provider has its own strings, threads and tick rate, and starts afresh" {
	convert 3 'provider(1, "a") + rate(1000) + string(1, "one") + thread(1, 10, 11) + provider(2, "b")
		+ string(1, "two") + thread(1, 20, 21) + event(INSTANT, 5, 1, who=1) + section(1)
		+ event(INSTANT, 5, 1, who=1) + string(1, "again") + event(INSTANT, 6, 1, who=1)
		+ provider(1, "a") + event(INSTANT, 7, 1, who=1)'
	assert_has_events 'I|5|-|20|21|two' 'I|5000000|-|10|11|one' 'I|6000000|-|10|11|again' 'I|7|-|-|-|string 1'
	assert_trailer fxt.undefined_strings=1 fxt.undefined_threads=1
}

@test "ticks become nanoseconds exactly, up to 2^63" {
	convert 3 'rate(3 * 10**9) + event(INSTANT, 2**64 - 1, "a", who=(2**63 + 1, 2**64 - 1)) + rate(0)
		+ rate(10**9) + event(INSTANT, 2**63 - 1, "b") + event(INSTANT, 2**63, "c")'
	assert_events 'I|6148914691236517205|-|9223372036854775809|18446744073709551615|a' 'I|9223372036854775807|-|1|2|b'
	assert_trailer fxt.bad_tick_rates=1 fxt.bad_times=1
}

@test "switches and wakeups become slices of CPUs and states of threads" {
	convert 0 'named_thread(1, 2, "ui") + switch(10, 3, 0, 99, 2, (IDLE, 7)) + switch(30, 3, 3, 2, 99, (7, IDLE))
		+ wakeup(50, 1, 2, arg(KOID, "waker", 9), arg(INT32, "weight", -20030))
		+ switch(55, 1, 0, 99, 2, (IDLE, 7)) + switch(70, 0, 0, 98, 99, (IDLE, IDLE))'
	assert_events 'T|-|-|1|2|ui' 'T|-|-|1|state 2|ui state|@parent=2' \
		'X|10|20|1|state 2|Running|@cat=thread_state|state=Running|cpu=3|weight=7' \
		'X|10|20|CPUs|CPU 3|ui|@cat=sched|pid=1|tid=2|weight=7|end_state=S' \
		'X|30|20|1|state 2|Blocked|@cat=thread_state|state=S|cpu=3|weight=7' \
		'X|50|5|1|state 2|Waking|@cat=thread_state|state=W|cpu=1|weight=-20030|capacity_ns=20000|deadline_ns=300000|waker=9' \
		'X|55|15|1|state 2|Running|@cat=thread_state|state=Running|cpu=1|weight=7|@open=end' \
		'X|55|15|CPUs|CPU 1|ui|@cat=sched|pid=1|tid=2|weight=7|@open=end'
}

@test "legacy switches do too, in the order of their times" {
	convert 0 'legacy_switch(10, 2, 0, (0, 0), (1, 2), (0, 16)) + legacy_switch(25, 2, 2, (1, 2), (0, 0), (16, 0))
		+ legacy_switch(5, 1, 0, (1, 2), (0, 0), (16, 0))'
	assert_has_events 'X|10|15|CPUs|CPU 2|thread 2|@cat=sched|pid=1|tid=2|weight=16|end_state=T' \
		'X|5|5|1|state 2|Runnable|@cat=thread_state|state=R|cpu=1|weight=16' \
		'X|25|0|1|state 2|Suspended|@cat=thread_state|state=T|cpu=2|weight=16|@open=end'
}

@test "a thread's states follow one another, though each CPU's records come in turn" {
	run -0 --separate-stderr fxt2ev "$ROOT/tests/cases/one-cpu-after-another.fxt"
	assert_silent
	assert_equal "$(awk -F'\t' '$1 == "X" && $5 == "state 50" { print $6, $2, $2 + $3 }' <<<"$output")" \
		"$(printf '%s\n' 'Running 100 200' 'Blocked 200 300' 'Running 300 800' 'Blocked 800 900' \
			'Running 900 1000' 'Blocked 1000 1000')"
}

@test "a thread that is named late has its process and name from the start" {
	run -0 fxt2ev "$ROOT/tests/cases/thread-named-late.fxt"
	refute_output --regexp 'Threads|thread 50'
	assert_has_events 'X|100|100|CPUs|CPU 0|worker|@cat=sched|pid=40|tid=50|weight=5|end_state=S' \
		'X|200|700|40|state 50|Blocked|@cat=thread_state|state=S|cpu=0|weight=5'
}

# The arrows of the ev text on standard input, as "FROM TO" with their times.
arrows() {
	grep '^[stf]' | sort -s -k2,2n | awk -F'\t' '
		$1 != "s" && $NF in at { print at[$NF], $2 }
		{ at[$NF] = $2 }
		$1 == "f" { delete at[$NF] }'
}

@test "a flow id that is used again gives each arrow, whichever provider comes first" {
	run -0 fxt2ev "$ROOT/tests/cases/flow-id-reused.fxt"
	assert_equal "$(arrows <<<"$output")" $'110 210\n1010 1110'

	convert 0 'provider(1, "a") + event(FLOW_BEGIN, 20, 0, last=7) + event(FLOW_END, 30, 0, last=7)
		+ provider(2, "b") + event(FLOW_BEGIN, 10, 0, who=(3, 4), last=7) + event(FLOW_END, 40, 0, who=(5, 6), last=7)'
	assert_equal "$(arrows <<<"$output")" $'20 30\n10 40'
}

@test "two processes can have the same flow id open" {
	convert 0 'event(FLOW_BEGIN, 1, 0, last=7) + event(FLOW_BEGIN, 2, 0, who=(3, 4), last=7)
		+ event(FLOW_END, 3, 0, who=(3, 4), last=7) + event(FLOW_END, 4, 0, who=(5, 6), last=7)'
	assert_events 's|1|-|1|2||@id=7' 's|2|-|3|4||@id=7/3' 'f|3|-|3|4||@id=7/3' 'f|4|-|5|6||@id=7'
}

@test "the slips of ocaml-trace and ftr are read as they were meant" {
	convert 0 'record(0, 1 << 16 | 2 << 52, padded("ocaml-trace")) + string(4, "fib")
		+ event(INSTANT, 1, "a", record(BOOL, 0x8003 << 16, padded("ok")), record(BOOL, 0x8009 << 16, b"8 bytes!"))
		+ event(COUNTER, 2, 4, words(4, 55), last=INT64 | 2 << 4 | 4 << 16)'
	assert_events 'M|-|-|-|-|provider|id=0|name=ocaml-trace' 'I|1|-|1|2|a|ok=true|8 bytes!=true' 'C|2|-|1|-|fib|fib=55|@id=4'
}

@test "what is unknown is skipped by its size and counted, and extra words are legal" {
	convert 0 'record(13, 0, words(1, 2)) + event(12, 1, "a") + event(INSTANT, 2, "b", record(14, 0, words(9)),
		arg(UINT32, "n", 1), last=0) + large_blob(None, 0, "big", bytes(8 * 4000))'
	assert_events 'I|2|-|1|2|b|n=1' 'M|-|-|-|-|blob|name=big|length=32000'
	assert_trailer fxt.unknown_records=2 fxt.unknown_arguments=1
}

@test "a large record is stepped over without being held" {
	needs_plain_build
	build fxt 'MAGIC + large_blob(5, 0, "big", bytes(50_000_000)) + event(INSTANT, 6, "after")' >in.fxt
	run -0 within_memory 16 fxt2ev -q in.fxt
	assert_events 'I|5|-|1|2|big|length=50000000' 'I|6|-|1|2|after'
}

@test "a full buffer reaches the user and the timeline" {
	convert 0 'provider(4, "kernel") + event(INSTANT, 9, "a") + buffer_full(4)'
	assert_said 'byte 64: the buffer of provider 4 "kernel" filled up'
	assert_has_events 'I|9|-|-|-|lost|@cat=ev.loss|@scope=global|provider=kernel'
}

@test "a short record is skipped, and a size of 0 ends the trace" {
	convert 3 'record(4, 0, words(1)) + event(INSTANT, 2, "kept") + words(0) + event(INSTANT, 3, "lost")'
	assert_events 'I|2|-|1|2|kept'
	assert_said 'byte 8: a record is too short.*byte 64: a record has a size of 0'
}

@test "a cut trace keeps its events, and the end of the pipe knows" {
	convert 3 'event(INSTANT, 1, "kept") + event(INSTANT, 2, "cut")[:-3]'
	assert_said 'in.fxt: byte 48: a record needs 40 bytes and 37 remain'
	run -3 --separate-stderr ev2json <<<"$output"
	assert_equal "$(jq -c '[.traceEvents[].name, .metadata.incomplete]' <<<"$output")" '["kept",true]'
}

@test "text from the trace stays text" {
	convert 0 'event(INSTANT, 1, b"a\tb\n\xff", arg(STRING, "@k=", "42"), category="c\\")'
	assert_events "I|1|-|1|2|a\\tb\\n\\xff|@cat=c\\\\|\\x40k\\x3d='42"
}
