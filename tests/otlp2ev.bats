#!/usr/bin/env bats

load support/common

SHOP=$FIXTURES/shop.otlp.jsonl

judge() {
	python3 "$ROOT/tests/support/otel_judge.py" "$@"
}

# Prints a span of trace 1: its id, its parent, its name, its start, its end, and any more members.
span() {
	printf '{"traceId":"1","spanId":"%s","parentSpanId":"%s","name":"%s","startTimeUnixNano":%s,"endTimeUnixNano":%s%s}' \
		"${@:1:5}" "${6:+,$6}"
}

# Prints a line with the spans that are its arguments.
batch() {
	local IFS=,
	printf '{"resourceSpans":[{"resource":{},"scopeSpans":[{"spans":[%s]}]}]}\n' "$*"
}

# The trace $1 has the figures, stacks, arrows and spans of the table $2.
assert_agrees() {
	evstat -q -c count,total,self "$1" | sed '1d; /exception$/d' | sort | diff - <(judge totals "$2")
	ev2fold -q "$1" | sort | diff - <(judge stacks "$2")
	otlp2ev -q "$1" >spans.ev
	judge bound spans.ev | diff - <(judge arrows "$2")
	assert_equal "$(grep -c '^I' spans.ev)" "$(awk -F '\t' '{ n += $8 } END { print n }' "$2")"
	assert_equal "$(grep -c 'otel.status_code=ERROR' spans.ev)" "$(cut -f 7 "$2" | grep -c 2)"
	diff <(awk -F '\t' '/^X/ { print $4, $6, $2 }' spans.ev | sort) <(awk -F '\t' '{ print $3, $4, $5 }' "$2" | sort)
	assert_same_as_through_text "$1" evstat
}

record_with_python() {
	assert_can_skip
	[ -n "${OTHER_PYTHON:-}" ] || skip 'OTHER_PYTHON is not set'
	"$OTHER_PYTHON" "$ROOT/tests/support/otel_record.py"
}

# Spans of few different times, in any relation to their parents, and their table.
write_random_spans() {
	with_builders otlp '
import random
rng = random.Random(1)
rows = []
for own in range(1, 1501):
    first = own - (own - 1) % 15
    parent = rng.randrange(first, own) if own > first else 0
    start = rng.randrange(300) + 10 if not parent else rows[parent - 1][4] + rng.randrange(-1, 4)
    length = rng.randrange(12) if not parent else rng.randrange(rows[parent - 1][5] - rows[parent - 1][4] + 2)
    rows.append((first, own, parent, rng.choice("aaab"), start, start + length, f"f{rng.randrange(5)}"))
rng.shuffle(rows)
with open("random.jsonl", "w") as spans, open("random.tsv", "w") as table:
    for trace, own, parent, service, start, end, name in rows:
        spans.write(batch(service, span((trace, own, parent), name, (start, end))))
        print(f"{own:016x}", f"{parent:016x}", service, name, time(start), time(end), 0, 0, sep="\t", file=table)'
}

@test "spans are slices by service, with their attributes, status, events and links" {
	run -0 --separate-stderr otlp2ev "$SHOP"
	assert_silent
	local a=0000000000000000000000000000000a id=000000000000000 t=1800000000
	assert_has_events \
		'M|-|-|web|-|resource|service.name=web' \
		"X|${t}000000000|100000000|web|web|GET /cart|@cat=server|@waits=30000000|otel.scope.name=shop|items=3|trace_id='$a|span_id='${id}1" \
		"X|${t}025000000|35000000|stock|stock|SELECT|@cat=client|otel.scope.name=shop|otel.status_code=ERROR|otel.status_description=slow|trace_id='$a|span_id='${id}5|parent_span_id='${id}4" \
		"I|${t}058000000|-|stock|stock|exception|@cat=event|exception.type=Timeout|trace_id='$a|span_id='${id}5"
	assert_line --partial "links=[{\"trace_id\":\"$a\",\"span_id\":\"${id}1\"}]"
}

@test "self time leaves out children that overlap or run in another service, and stacks go through them" {
	run -0 ev2fold "$SHOP"
	assert_output "$(printf '%s000000\n' 'GET /cart 40' 'GET /cart;GET 4' 'GET /cart;GET;GET /stock 11' \
		'GET /cart;GET;GET /stock;SELECT 35' 'GET /cart;price 30' 'GET /health 5')"
	assert_equal "$(evstat -c self --focus GET "$SHOP" | sed '1d; /exception/d' | sort -n | xargs)" \
		'4000000 GET 11000000 GET /stock 35000000 SELECT'
}

@test "a window that cuts a span off leaves it no self time below zero" {
	run -0 evstat -q -c self < <(evcut -b +31ms -e +32ms "$SHOP")
	assert_line $'0\tGET /cart'
	refute_line --regexp '^-'
}

@test "the Python SDK's spans come out as it has them, in each form" {
	record_with_python
	for form in pretty snake lines; do
		assert_agrees "$form.json" spans.tsv
	done
	grep -Fq $'\trows=3\ttables=["a","b"]\tshare=0.5\t' spans.ev
}

@test "what its console exporter prints has the same spans, to the microsecond" {
	record_with_python
	for form in console lines; do
		otlp2ev "$form.json" | sed -n 's/\t\(@lane\|@waits\|@callers\|otel.scope.[a-z]*\)=[^\t]*//g; /^[XI]/p' |
			awk -F '\t' '{ time = substr($2, 1, 10) " " substr($2, 11); $2 = $3 = ""; print $0 "\t" time }' | sort >"$form"
	done
	diff <(cut -f 1 console) <(cut -f 1 lines)
	paste <(cut -f 2 console) <(cut -f 2 lines) |
		awk '{ apart = ($1 - $3) * 1e9 + $2 - $4 } apart > 1000 || apart < -1000 { exit 1 } END { if (NR < 300) exit 1 }'
}

@test "the JavaScript SDK's spans come out as it has them" {
	needs node
	node -e "require('@opentelemetry/otlp-transformer')" 2>/dev/null || skip "OpenTelemetry's SDK is not in NODE_PATH"
	node "$ROOT/tests/support/otel_record.mjs" 200 lines.json spans.tsv
	assert_agrees lines.json spans.tsv
}

@test "spans that tie, outlast their parents or start before them keep their figures and arrows" {
	write_random_spans
	assert_agrees random.jsonl random.tsv
}

@test "Perfetto nests a span only in its parent, and has each arrow between the right two" {
	needs node
	[ -n "${PERFETTO_UI:-}${TRACE_PROCESSOR:-}" ] || skip "neither PERFETTO_UI nor TRACE_PROCESSOR is set"
	write_random_spans
	ev2pftrace -q random.jsonl -o random.pftrace
	local id="extract_arg(a.arg_set_id, 'debug.span_id')" other="extract_arg(b.arg_set_id, 'debug.span_id')"
	# A current Perfetto turns an arrow around if the child starts first. A parent has the lower id.
	node "$ROOT/tests/support/perfetto_sql.mjs" random.pftrace \
		"select min($id, $other), max($id, $other) from flow
		join slice a on a.id = slice_out join slice b on b.id = slice_in" \
		"select 'false parent', $id from slice a join slice b on b.parent_id = a.id
		where $id is not extract_arg(b.arg_set_id, 'debug.parent_span_id')" | sort | diff - <(judge arrows random.tsv)
}

@test "self times and stacks stay true through JSON and through Perfetto's format" {
	for writer in ev2json ev2pftrace; do
		assert_equal "$("$writer" -q "$SHOP" | evstat -c self)" "$(evstat -c self "$SHOP")"
		assert_equal "$("$writer" -q "$SHOP" | ev2fold)" "$(ev2fold "$SHOP")"
	done
}

@test "keys may come in any order, under older names, and inside what Tempo and Jaeger wrap them in" {
	otlp2ev "$SHOP" | sort >expected
	while read -r change; do
		sed "$change" "$SHOP" | any2ev | sed 's/=any2ev/=otlp2ev/' | sort | diff - expected
	done <<-'EOF'
		s/{\("resource":[^]]*]}\),\(.*\)}]}$/{\2,\1}]}/; s/{\("scope":{[^}]*}\),\(.*]\)}]\(,"resource"\)/{\2,\1}]\3/
		s/resourceSpans/batches/; s/scopeSpans/instrumentationLibrarySpans/; s/"scope"/"instrumentationLibrary"/
		s/.*/{"result":&}/
		s/^{"resourceSpans":\[\(.*\)]}$/\1/
		1s/.*/[&,/; 2s/$/]/
		s/\(UnixNano":\)"\([0-9]*\)"/\1\2/g; s/"kind":2/"kind":"SPAN_KIND_SERVER"/g; s/"code":2/"code":"STATUS_CODE_ERROR"/
		s/"\(kind\|code\)":[0-9]/&.0/g
		s/"0000000000000004"/"AAAAAAAAAAQ\\u003d"/; s/"0*a"/"AAAAAAAAAAAAAAAAAAAACg=="/; s/"0*3"/"3"/; s/0a"/0A"/
	EOF
}

@test "a time may be a double, or the two halves that an old SDK writes" {
	run -0 otlp2ev < <(batch "$(span 1 '' a 4.294967296e9 '{"low":-1,"high":1}')")
	assert_line --regexp $'^X\t4294967296\t4294967295\t'
}

@test "attributes keep their types, and text stays text" {
	local pairs='{"key":"a\tb","value":{"stringValue":"7\n"}},{"key":"@lane","value":{"boolValue":true}}'
	pairs+=',{"key":"n","value":{"doubleValue":"NaN"}},{"key":"e","value":{}}'
	pairs+=',{"key":"m","value":{"kvlistValue":{"values":[{"key":"k","value":{"arrayValue":{"values":[{"intValue":"-1"}]}}}]}}}'
	run -0 otlp2ev < <(batch "$(span 1 '' a 1 2 "\"attributes\":[$pairs],\"droppedEventsCount\":4")")
	assert_line --partial "$(ev "|a\\tb='7\\n|\\x40lane=true|n=nan|e=null|m={\"k\":[-1]}|")"
	assert_line --partial otel.dropped_events_count=4
}

@test "spans that come twice, lack a parent or an end, or are their own ancestors, are counted" {
	run -3 --separate-stderr otlp2ev < <(batch "$(span 1 9 a 1 5)" "$(span 1 9 a 1 5)" "$(span 2 '' b 7 0)" \
		"$(span 3 4 c 1 5)" "$(span 4 3 d 2 4)" '{"name":"e"}')
	assert_trailer otlp.repeated_spans=1 otlp.missing_parents=1 otlp.unended_spans=1 otlp.cycles=1 otlp.bad_spans=1
	assert_equal "$(awk -F '\t' '/^X/ { print $6 }' <<<"$output" | sort | xargs)" 'a b c d'
}

@test "after a line that is cut, the next is read, and its spans keep their service" {
	for length in 30 35 115 125 150 400 545 700 767; do
		run -3 --separate-stderr otlp2ev < <(head -c "$length" "$SHOP" && echo && tail -n 1 "$SHOP")
		assert_equal "$(grep -c $'^X.*\tweb\tweb\t' <<<"$output")" 4
	done
}

@test "logs and metrics among the spans are skipped and counted, and alone they are refused" {
	echo '{"resourceMetrics":[{"resource":{}}]}' >metrics
	run -0 --separate-stderr any2ev < <(cat metrics "$SHOP")
	assert_trailer otlp.other_signals=1
	run -1 --separate-stderr any2ev metrics
	assert_said "logs or metrics, and no spans"
}

@test "a long chain of spans needs no stack, and lists only so many callers" {
	with_builders otlp 'print(batch("a", *(span((1, i, i - 1), "f", (i, i + 1)) for i in range(1, 20001))))' >chain
	run -0 --separate-stderr evstat -c count,self chain
	assert_line $'20000\t20000000000\tf'
	assert_said 'over 128 ancestors.*19871'
}

@test "one long list of spans gives the same figures on any number of threads, from a file or a pipe" {
	with_builders otlp '
spans = [span((i // 4 + 1, i + 1, i % 4 and i), f"f{i % 7}", (i, i + 9 - i % 4 * 2)) for i in range(30000)]
print(batch("a", *({**each, "events": [{"name": "e"}]} if i % 50 == 0 else each for i, each in enumerate(spans))))' >long
	otlp2ev long | evstat >expected
	for threads in 1 4; do
		EVTOOLS_THREADS=$threads evstat long | cmp - expected
		gzip -1 <long | EVTOOLS_THREADS=$threads evstat | cmp - expected
	done
	diff <(evstat -i long | grep -i flow) <(otlp2ev long | evstat -i | grep -i flow)
}

@test "memory does not follow the traces" {
	needs_plain_build
	awk -v first="$(batch | sed 's/]}]}]}$//')" 'BEGIN {
		print first
		for (i = 1; i <= 400000; i++)
			printf "{\"traceId\":\"%x\",\"name\":\"a\",\"startTimeUnixNano\":%d,\"endTimeUnixNano\":%d},\n", i * 7919 % 400009, i, i + 3
		print "]}]}]}" }' >many
	EVTOOLS_THREADS=1 run -0 within_memory 40 evstat -S 4M -c count,self many
	assert_line $'400000\t1200000\ta'
}
