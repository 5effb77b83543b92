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

# Reads out.pftrace as a viewer does, which knows nothing of the field that says what was what in ev.
as_viewer() {
	needs protoc
	judge --decode <out.pftrace | sed '/^    origin {/,/^    }/d' >plain.txt
	judge --encode <plain.txt >plain.pftrace
	run -0 pftrace2ev plain.pftrace
	output=$(grep -v '^[#M]' <<<"$output" | sed $'s/\t\\\\x40flow=[^\t]*//g')
}

round_trip() {
	needs protoc
	ev2pftrace -q "$1" >out.pftrace
	judge --decode <out.pftrace >decoded
	run -1 grep -E '^ *[0-9]+[: ]' decoded
	pftrace2ev out.pftrace | python3 "$ROOT/tests/support/same_events.py" "$1"
}

@test "every fixture of every reader comes back the same, and protoc knows each field" {
	round_trip "$FIXTURES/every-kind.ev"
	while read -r -u 5 program fixture _; do
		[[ $program == *2ev ]] || continue
		for file in "$FIXTURES"/*."${fixture##*.}"; do
			echo "$program $file"
			"$program" -qk "$file" >in.ev
			round_trip in.ev
		done
	done 5< <(grep -v '^any2ev' "$ROOT/tests/programs.tsv")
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

@test "names, ranks and parents come back, and are where a viewer looks for them" {
	names=('P|-|-|7|-|demo|@sort=1' 'T|-|-|7|8|main|@sort=-2' 'T|-|-|7|q|queue|@parent=8' 'T|-|-|7|0|idle' 'T|-|-|GPUs|gpu||@sort=3')
	packets "${names[@]}" 'X|1|1|7|q|a'
	assert_output --partial 'uuid: 0 process_ordering: 1 thread_ordering: 1'
	assert_output --partial 'thread { pid: 7 tid: 8 legacy_sort_index: -2 thread_name: "main" } parent_uuid: 1 sibling_order_rank: -2'
	run -0 pftrace2ev out.pftrace
	assert_has_events "${names[@]}"
	as_viewer
	assert_has_events 'P|-|-|7|-|demo|@sort=1' 'P|-|-|1000000001|-|GPUs' 'T|-|-|7|1000000000|idle [0]' \
		'T|-|-|1000000001|1000000002|gpu|@sort=3' 'T|-|-|7|queue||@parent=8' 'X|1|1|7|queue|a'
}

@test "texts are interned once, and arguments are typed" {
	packets 'X|1|1|1|2|twice|@cat=c|i=-1|u=18446744073709551615|d=0.5|b=true|p=0x10|s=text|j=[1]' 'I|5|-|1|2|twice|s=text'
	assert_equal "$(grep -o 'name: "twice"\|name: "text"' <<<"$output" | xargs)" 'name: twice name: text'
	for value in 'int_value: -1' 'uint_value: 18446744073709551615' 'double_value: 0.5' 'bool_value: true' \
		'pointer_value: 16' 'string_value_iid: 1' 'legacy_json_value: "[1]"' 'category_iids: 1'; do
		assert_output --partial " $value "
	done
}

@test "slices that overlap all survive, on lanes under their thread or merged with their track" {
	packets 'T|-|-|1|2|main' 'X|0|10|1|2|a' 'X|5|10|1|2|b' 'X|7|10|1|2|c' 'X|20|10|1|q|d' 'X|25|10|1|q|e' 'X|10|0|1|2|empty'
	as_viewer
	assert_events 'T|-|-|1|2|main' 'T|-|-|1|main (lanes)||@parent=2' 'X|0|10|1|2|a' 'X|5|10|1|main (lanes)|b' \
		'X|7|10|1|main (lanes)|c|@lane=1' 'X|10|0|1|2|empty' 'X|20|10|1|q|d' 'X|25|10|1|q|e|@lane=1'
}

@test "no track is deeper than Perfetto's 512 levels" {
	seq 0 1199 | awk -v OFS='\t' '{ print "X", $1, 5000 - 2 * $1, 1, 2, "f" }' >in.ev
	round_trip in.ev
	assert_equal "$(grep 'track_uuid' decoded | sort | uniq -c | awk '{ print $1 / 2 }' | xargs)" '500 500 200'
}

@test "a viewer sees counters as tracks, and async slices under their process" {
	packets 'C|1|-|1|-|heap|used=1|free=2.5|@id=young' 'C|2|-|1|2|load|value=3' 'b|3|-|1|2|get|@cat=net|@id=1' 'e|9|-|1|3|get|@cat=net|@id=1'
	as_viewer
	assert_events 'C|1|-|1|-|heap young used|value=1' 'C|1|-|1|-|heap young free|value=2.5' 'C|2|-|1|2|load|value=3' \
		"X|3|6|1|async net|get|@cat=net|\\x40id='1"
}

@test "a viewer sees flows on their slices, on instants within them, or on the next, and reused ids apart" {
	packets 'X|10|10|1|2|a' 's|10|-|1|2|go|@id=x' 't|15|-|1|2|go|@id=x' 'f|16|-|1|3|go|@id=x|@bind=next' 'X|30|10|1|3|b' \
		's|17|-|1|2|go|@id=x' 's|18|-|1|2|go|@id=x' 'f|35|-|1|3|go|@id=x'
	as_viewer
	assert_has_events 'X|15|0|1|2|go|@cat=ev.flow'
	output=$(awk -F'\t' '/^[stf]/ { print $1, $2, $5, $6, $7 in flow ? flow[$7] : flow[$7] = ++n }' <<<"$output")
	assert_events 's 10 2 a 1' 't 15 2 go 1' 's 17 2 go 2' 's 18 2 go 3' 'f 30 3 b 1' 'f 35 3 go 3'
}

@test "edges are rounded, and negative times are moved, said and moved back" {
	ev 'X|-5.5|3.999|1|2|a' 'X|0.499|0.002|1|2|b' >in.ev
	run -0 --separate-stderr ev2pftrace -o out.pftrace in.ev
	assert_said 'Perfetto drops negative times, so all are 5 ns later'
	run -0 pftrace2ev out.pftrace
	assert_events 'X|-5|3|1|2|a' 'X|0|1|1|2|b'
	as_viewer
	assert_events 'X|0|3|1|2|a' 'X|5|1|1|2|b'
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

@test "time recovers from a lost packet" {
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
