#!/usr/bin/env bats

load support/common

# protoc, with annotations spelled out. $1 is --decode or --encode.
judge() {
	sed 's/bytes debug_annotations/Annotation debug_annotations/' "$ROOT/lib/format/pftrace/pftrace.proto" >whole.proto
	protoc "$1=pf.Trace" whole.proto
}

# Writes the trace of some lines, and makes $output its packets, one a line.
packets() {
	needs protoc
	ev "$@" | ev2pftrace -q >out.pftrace
	output=$(judge --decode <out.pftrace | sed 's/^ *//' | tr '\n' ' ' | sed $'s/ packet {/\\\npacket {/g')
}

# pftrace.proto lacks the packets of ftrace and of the log, and kernel symbols. perfetto.bats judges those.
round_trip() {
	needs protoc
	ev2pftrace -q "$1" >out.pftrace
	judge --decode <out.pftrace >decoded
	sed -E '/^  (1|39) \{/,/^  \}/d; /^    26 \{/,/^    \}/d; /^  1: /d' decoded >known
	run -1 grep -E '^ *[0-9]+[: ]' known
	pftrace2ev out.pftrace | python3 "$ROOT/tests/support/same_events.py" "$1"
}

@test "the fixtures of every format with slices come back the same, and protoc knows each field" {
	round_trip "$FIXTURES/every-kind.ev"
	for file in "$FIXTURES"/*.{cpuprofile,fxt,pftrace,spall,spe,xplane.pb} "$FIXTURES/page.json"; do
		echo "$file"
		# Samples are drawn as slices, and do not come back.
		any2ev -qk "$file" | sed $'/\t@stack=/d' >in.ev
		round_trip in.ev
	done
}

@test "seeded streams of overlapping slices, flows and counters come back the same, through a spill" {
	awk -v OFS='\t' 'function pick(n) { return (seed = seed * 16807 % 2147483647) % n } BEGIN {
		for (seed = 7; i++ < 9000;) {
			kind = substr("XXXXXBEICstfben", 1 + pick(15), 1)
			fields = kind ~ /[stfben]/ ? "@id=" pick(9) (kind == "f" && pick(2) ? "\t@bind=next" : "") : "n=" pick(3000)
			print kind, pick(3000) - 100 "." pick(10), kind == "X" ? pick(80) : "-", pick(2), pick(3) ? pick(3) : "q", "e" pick(50), fields
		} }' >in.ev
	round_trip in.ev
	ev2pftrace -q -S 1M in.ev | cmp - out.pftrace
	pftrace2ev -S 1M out.pftrace | cmp - <(pftrace2ev out.pftrace)
}

@test "names, ranks and parents come back" {
	names=('P|-|-|7|-|demo|@sort=1' 'T|-|-|7|8|main|@sort=-2' 'T|-|-|7|q|queue|@parent=8' 'T|-|-|7|0|idle' 'T|-|-|GPUs|gpu||@sort=3')
	packets "${names[@]}" 'X|1|1|7|q|a'
	assert_output --partial 'uuid: 0 process_ordering: 1 thread_ordering: 1'
	assert_output --partial 'thread { pid: 7 tid: 8 legacy_sort_index: -2 thread_name: "main" } parent_uuid: 1 sibling_order_rank: -2'
	run -0 pftrace2ev out.pftrace
	assert_has_events "${names[@]}"
}

@test "texts are interned once, and arguments are typed" {
	packets 'X|1|1|1|2|twice|@cat=c|i=-1|u=18446744073709551615|d=0.5|b=true|p=0x10|s=text|j=[1]' 'I|5|-|1|2|twice|s=text'
	assert_equal "$(grep -o 'name: "twice"\|name: "text"' <<<"$output" | xargs)" 'name: twice name: text'
	for value in 'int_value: -1' 'uint_value: 18446744073709551615' 'double_value: 0.5' 'bool_value: true' \
		'pointer_value: 16' 'string_value_iid: 1' 'legacy_json_value: "[1]"' 'category_iids: 1'; do
		assert_output --partial " $value "
	done
}

@test "the lanes of a track merge in a viewer, unless it has flows, which could not bind then" {
	packets 'X|20|10|1|q|a' 'X|25|10|1|q|b' 'X|20|10|1|r|c' 'X|25|10|1|r|d' 's|26|-|1|r|go|@id=1'
	assert_equal "$(grep -c 'name: "q".* sibling_merge_behavior: 3 sibling_merge_key: "q"' <<<"$output")" 2
	assert_equal "$(grep -c 'name: "r".* sibling_merge_behavior: 2 ' <<<"$output")" 2
}

@test "no track is deeper than the 255 levels of Perfetto 47" {
	seq 0 1199 | awk -v OFS='\t' '{ print "X", $1, 5000 - 2 * $1, 1, 2, "f" }' >in.ev
	round_trip in.ev
	assert_equal "$(grep 'track_uuid' decoded | sort | uniq -c | awk '{ print $1 / 2 }' | xargs)" '250 250 250 250 200'
}

@test "a counter's unit, description and arguments are written, and come back" {
	pftrace2ev "$ROOT/tests/cases/counter-units.pftrace" >in.ev
	grep -q '@unit=.*@description=' in.ev
	run -0 --separate-stderr ev2pftrace in.ev -o out.pftrace
	assert_silent
	diff <(grep ^C in.ev) <(pftrace2ev out.pftrace | grep ^C)
	packets 'C|1|-|1|-|a|@unit=bytes|@description=in use|@arg.why=gc|value=1' 'C|1|-|1|-|b|@unit=mW|value=2'
	assert_output --partial 'counter { unit: 3 } description: "in use"'
	assert_output --partial 'counter { unit_name: "mW" }'
	assert_output --regexp 'debug_annotations \{ [^}]*\} type: 4'
}

@test "scheduling, logs, frames and unfinished slices come back as they were, though Perfetto's packets hold less" {
	events=('X|-5|10.5|CPUs|CPU 0|main|@cat=sched|tid=2|weight=5|@open=start|step=3' 'X|0|90|1|2|never ends|@open=end'
		'C|1|-|CPUs|CPU 0|cpuidle|value=-1' 'I|2|-|1|2|tag|@cat=logcat|message=hello|uid=3'
		'X|7|20|1|Expected Timeline|8|Display frame token=8|@open=both')
	ev "${events[@]}" | ev2pftrace -q >out.pftrace
	run -0 pftrace2ev out.pftrace
	assert_events "${events[@]}"
}

@test "scheduling that ftrace cannot hold is written as slices, or said" {
	packets 'X|0|9|CPUs|CPU 1024|far|@cat=sched|tid=2' 'X|0|9|1|state 2|odd|@cat=thread_state|state=?'
	assert_equal "$(grep -c 'type: 1 ' <<<"$output")" 2
	ev 'X|0|9|CPUs|CPU 0|a|@cat=sched|tid=2' 'X|5|9|CPUs|CPU 0|b|@cat=sched|tid=3' \
		'X|6|1|1|state 4|Sleeping|@cat=thread_state|state=S' >in.ev
	run -0 --separate-stderr ev2pftrace in.ev -o out.pftrace
	assert_said 'two threads run on CPU 0 at once'
	assert_said 'no CPU is free'
}

@test "edges are rounded, and negative times are moved, said and moved back" {
	ev 'X|-5.5|3.999|1|2|a' 'X|0.499|0.002|1|2|b' >in.ev
	run -0 --separate-stderr ev2pftrace -o out.pftrace in.ev
	assert_said 'Perfetto drops negative times, so all are 5 ns later'
	run -0 pftrace2ev out.pftrace
	assert_events 'X|-5|3|1|2|a' 'X|0|1|1|2|b'
	ev 'I|-9223372036854775808|-|1|2|a' 'I|5|-|1|2|b' >in.ev
	run -3 --separate-stderr ev2pftrace -o out.pftrace in.ev
	assert_said 'spans more than'
}

@test "what has no place is counted, and a cut input gives a trace that says so" {
	ev '#ev|1|-|-|-|-' 'P|-|-|1|-|p|x=1' 'C|1|-|1|-|c|word=a' >in.ev
	run -3 --separate-stderr ev2pftrace -o out in.ev
	assert_said 'arguments of a P or T'
	assert_said '"word" is not a number'
	run -0 pftrace2ev out.partial
	assert_has_events 'M|-|-|-|-|incomplete'
}

@test "seeded events of a few names come back the same, however their fields differ from the last" {
	awk -v OFS='\t' 'function pick(n) { return (seed = seed * 16807 % 2147483647) % n } BEGIN {
		split("a ab @cat @lane @note \\x40b", keys, " ")
		split("1 12 1.5 x xy [1] 0x1f", values, " ")
		values[8] = sprintf("%0120d", 0) "z"; values[9] = "[" sprintf("1%0100d", 0) "]"
		for (seed = 11; i++ < 6000;) {
			name = pick(6); fields = ""
			count = pick(20) ? name : pick(20)
			for (k = 1; k <= count; k++) {
				key = pick(12) ? (k > 6 ? "k" k : keys[k]) : keys[1 + pick(6)]
				fields = fields "\t" key "=" values[pick(4) ? 1 + (name + k) % 7 : 1 + pick(9)]
			}
			# These names agree in their length and at both ends.
			print "X", 2 * i, 1, 1, 2, "the name " (pick(30) ? "" name : "-") (pick(50) ? " of a slice" : "") fields
		} }' >in.ev
	round_trip in.ev
}

@test "texts are spelled out once their table is full, and come back the same" {
	awk -v OFS='\t' 'BEGIN { while (n++ < 5000) {
		text = sprintf("t%0999d", n)
		print "I", n, "-", 1, 2, text, "@cat=" text, "@note=" text, text "=" text } }' >in.ev
	round_trip in.ev
	# 4 MiB hold 3883 texts of 1000 bytes, at 80 bytes more for each.
	assert_equal "$(grep -c '^    name_iid' decoded) $(grep -c '^    name: ' decoded)" '3883 1117'
	for field in categories string_value; do
		grep -q "^ *$field: " decoded
	done
}

@test "lost packets do not change the times of the others" {
	awk -v OFS='\t' 'BEGIN { while (n++ < 20000) print "I", 10 * n, "-", 1, 2, "tick", "n=" n }' >in.ev
	ev2pftrace in.ev >out.pftrace
	{ head -c 5000 out.pftrace && tail -c +8000 out.pftrace; } >damaged
	assert_equal "$(pftrace2ev -qk damaged | grep -v '^#' | tail -n 16000 | cksum)" "$(tail -n 16000 in.ev | cksum)"
}

@test "real: a JAX capture and Chrome's flows come back the same" {
	needs_corpus
	xplane2ev -q "$EVTOOLS_CORPUS/xspace/jax-te-fused-attn.xplane.pb" >in.ev
	round_trip in.ev
	pftrace2ev -q "$EVTOOLS_CORPUS/pftrace/chromium156-compressed.pftrace" >in.ev
	round_trip in.ev
}

@test "null is a name with no value, and no JSON text stands alone unless it is a container" {
	# In JSON text, Perfetto 58 crashes on a bare null and drops a bare number.
	set -- 'X|0|9|1|2|a|n=null|huge=123456789012345678901234567890|list=[null]' 'X|9|1|1|2|a|n=null|huge=1e999|list=[]' \
		's|1|-|1|2|go|@id=1|n=null' 'f|9|-|1|2|go|@id=1' 'I|3|-|1|2|b|n=null' 'b|4|-|1|2|c|@id=1|n=null'
	ev "$@" | ev2pftrace -q >out.pftrace
	# A field 9 of four bytes, and each number as a field 6 too.
	run -1 grep -ac $'\x4a\x04null' out.pftrace
	grep -aq $'\x32\x05''1e999' out.pftrace
	grep -aq $'\x32\x1e''123456789012345678901234567890' out.pftrace
	run -0 pftrace2ev out.pftrace
	assert_has_events "${@:1:5}"
}

@test "a container with a number that Perfetto 58 would garble is given to it as text" {
	while read -r copies value; do
		ev "X|0|9|1|2|a|v=$value" | ev2pftrace >out.pftrace
		assert_equal "$(grep -aoF -e "$value" out.pftrace | grep -c .)" "$copies"
		run -0 pftrace2ev out.pftrace
		assert_events "X|0|9|1|2|a|v=$value"
	done <<-END
		1 [9223372036854775807,-0.123456789012345678,"12345678901234567890",true]
		2 {"a":[9223372036854775808]}
		2 [1,0.00995024875621890547]
	END
}

@test "a million flows that wait for slices with one start are written in linear time" {
	needs_plain_build
	# The square of this would take an hour.
	awk -v OFS='\t' 'BEGIN { print "X", 0, 8, 1, 1, "post"; for (i = 0; i < 1000000; i++) {
		print "X", 100, 8, 1, 2, "task"; print "f", 100, "-", 1, 2, "f", "@id=" i, "@bind=next" } }' >in.ev
	ev2pftrace in.ev -o out.pftrace
	assert_equal "$(pftrace2ev -q out.pftrace | grep -c task)" 1000000
}
