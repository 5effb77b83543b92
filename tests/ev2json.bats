#!/usr/bin/env bats

load support/common

convert() {
	run -0 --separate-stderr ev2json < <(ev "$@")
}

# Applies a jq filter to each event of $output.
assert_each() {
	assert_equal "$(jq -c ".traceEvents[] | $1" <<<"$output" | xargs -d '\n')" "$2"
}

assert_strict_json() {
	python3 -c 'import json, sys; json.loads(sys.stdin.buffer.read().decode(), parse_constant=sys.exit)' <<<"$output"
}

@test "every kind gives strict JSON, one event a line, with the keys that viewers need" {
	run -0 --separate-stderr ev2json "$FIXTURES/every-kind.ev"
	assert_silent
	assert_strict_json
	assert_equal "$(jq '.traceEvents | length' <<<"$output")" $((${#lines[@]} - 2))
	assert_each 'select([.ph, .name, .pid, .tid, if .ph == "M" then 0 else .ts end] | any(. == null))' ''
}

@test "times are exact decimal microseconds" {
	convert 'X|123456789.012|0.001|1|2|a' 'X|1500|1000|1|2|b'
	assert_line --partial '"ts":123456.789012,"dur":0.000001,'
	assert_line --partial '"ts":1.5,"dur":1,'
}

@test "numbers that a viewer would change become strings" {
	convert 'I|1|-|1|2|a|a=9007199254740992|b=9007199254740993|c=-9007199254740993|d=nan|e=-inf|f=1e999|g=0x10|h=007' \
		'I|1|-|1|2|a|a=0.00123456789012345678|b=3.14159265358979323846|c=[9007199254740993,1.5]'
	assert_line --partial '{"a":9007199254740992,"b":"9007199254740993","c":"-9007199254740993","d":"nan","e":"-inf","f":"1e999","g":"0x10","h":"007"}'
	assert_line --partial '{"a":123456789012345678e-20,"b":"3.14159265358979323846","c":["9007199254740993",1.5]}'
}

@test "only JSON that parses is written as JSON" {
	convert 'I|1|-|1|2|a|a=[1 2]|b={"k":}|c=[1,]|d=[tru]|e=[1]],"x":[2|f=[01]|g={ "k" : [ [], {}, "\\ud83d\\ude00\\ud800" ] }'
	assert_strict_json
	assert_each '.args | map_values(type) | add' '"stringstringstringstringstringstringobject"'
	assert_line --partial '"g":{"k":[[],{},"😀'
}

@test "text stays text, and bytes that are not UTF-8 become U+FFFD" {
	convert 'I|1|-|1|2|"},{"\\\n\x00\x1b\xff|@cat="|k"\\="'
	assert_strict_json
	assert_each '[.name, .cat, .args]' '["\"},{\"\\\n\u0000\u001b�","\"",{"k\"\\":"\""}]'
	assert_said 'U\+FFFD'
}

@test "of two fields with one key only the last is written" {
	convert 'I|1|-|1|2|a|k=1|@cat=a|j=2|k=3|@cat=b' "I|1|-|1|2|a$(seq -f '|k%g=0' 40 | tr -d '\n')|k7=1"
	assert_line --partial '"cat":"b","args":{"j":2,"k":3}'
	assert_line --regexp '"k6":0,"k8":0,.*"k40":0,"k7":1}'
}

@test "distinct tracks stay distinct, with the original in the name" {
	convert 'I|1|-|1|label|a' 'I|1|-|1|1000000000|a' 'I|1|-|1|4294967295|a' 'I|1|-|1|4294967296|a' 'I|1|-|1|0|a' \
		'I|1|-|1|1|a' 'X|1|1|1|0|a|@lane=2' 'I|1|-|2|0|a' 'T|-|-|1|4294967296|late'
	assert_each 'select(.ph != "M") | .tid' '1000000000 1000000001 4294967295 1000000002 0 1000000003 1100000402 0'
	assert_each 'select(.name == "thread_name") | .args.name' '"label" "1000000000" "late [4294967296]" "1" "0 (lane 2)"'
}

@test "an end repeats the name and category of its begin" {
	convert 'B|1|-|1|2|outer|@cat=c' 'B|2|-|1|2|inner' 'B|2|-|1|3|other' 'E|3|-|1|2|wrong|@cat=d' 'E|4|-|1|2' \
		'b|5|-|1|2|job|@id=1' 'e|6|-|1|3||@id=1'
	assert_each 'select(.ph == "E" or .ph == "e") | [.name, .cat]' '["inner",null] ["outer","c"] ["job","async"]'
}

@test "a flow has one name, one category and one hex id, which no other flow has" {
	convert 's|1|-|1|2|a|@id=x|@cat=c' 't|2|-|1|2|b|@id=x' 'f|3|-|1|2||@id=x' 's|4|-|1|2||@id=x' 'f|5|-|1|2||@id=x|@bind=next'
	assert_equal "$(jq -c '[.traceEvents | group_by([.name, .cat, .id])[] | map(.ph + (.bp // ""))] | sort' <<<"$output")" \
		'[["s","f"],["s","t","fe"]]'
	assert_each '.id | select(test("^0x[0-9a-f]+$") | not)' ''
}

@test "counters of two tracks stay apart, and hold only numbers" {
	convert 'C|1|-|1|2|heap|used=1|unit=bytes' 'C|1|-|1|3|heap|@id=old|used=2.5'
	assert_each '[.id, .args]' '["2",{"used":1}] ["3 old",{"used":2.5}]'
	assert_said '"unit" is not a number'
}

@test "far and negative times count from a base, so a double holds each nanosecond, and read back as they were" {
	# Each case has its times, and then their distances from the first.
	while IFS='>' read -r times distances; do
		for time in $times; do ev "X|$time|10|1|2|a" 'M|-|-|-|-|fact|ts=5' "I|$time|-|1|3|b"; done >in.ev
		for lanes in '' -l; do
			run -0 --separate-stderr ev2json $lanes in.ev
			assert_silent
			assert_strict_json
			assert_equal "$(json2ev <<<"$output" | events | sort)" "$(events <in.ev | sort)"
			assert_each 'select(.ts) | select(.ts < 0 or .ts >= pow(2; 42))' ''
		done
		assert_equal "$(ev2json in.ev | jq -r '[.traceEvents[] | select(.ph == "X") | .ts * 1000 | round] |
			map(tostring) | join(" ")' | { read -r first rest; for ns in $rest; do echo $((ns - first)); done; } | xargs)" \
			"$distances"
	done <<-END
		1700000000000000001 1700000000000000051>50
		1700000000000000051 1699000000000000001>-1000000000000050
		1700000000000000000 1700000000000001000 1700000000000000050>1000 50
		-500 100>600
		100 200 -500 -7000>100 -600 -7100
		-9223372036854775800 -9223372036854775750>50
	END
}

@test "whole microseconds need no base, however far they are" {
	convert 'X|1700000000000001000|1.5|1|2|a'
	assert_silent
	assert_line --index 1 --partial '"ts":1700000000000001,"dur":0.0015,'
}

@test "traces joined with cat each have their own base and their own numbers" {
	ev 'X|1700000000000000001|1|host|queue|a' | ev2json >far.json
	echo '{"traceEvents":[{"ph":"X","pid":1000000000,"tid":1000000001,"ts":1,"dur":1,"name":"b"}]}' >near.json
	run -0 json2ev < <(cat far.json near.json)
	assert_events 'X|1700000000000000001|1|host|queue|a' 'X|1000|1000|1000000000|1000000001|b'
}

@test "an event on another clock is not dropped, and what a viewer will still get wrong is said once" {
	set -- 'I|1700000000000000001|-|1|2|a' 'I|5|-|1|2|b' 'I|1700000000000000002|-|1|2|c' 'I|6|-|1|2|d'
	convert "$@"
	assert_said '^ev2json: line 2: viewers blur, misplace [^:]*\(2 in all\)$'
	assert_each 'select(.ts) | select(.ts < 0)' ''
	run -0 json2ev <<<"$output"
	assert_events "$@"

	while read -r prefix late fault; do
		{ seq 1000 9999 | sed "s/.*/I|$prefix&000|-|1|2|a/" && echo "I|$late|-|1|2|late"; } | tr '|' '\t' >late.ev
		run -0 --separate-stderr ev2json late.ev
		assert_said "^ev2json: late.ev: line 9001: viewers $fault .*; -l looks at all times first\$"
		run -0 --separate-stderr ev2json -l late.ev
		assert_silent
		assert_line --index 1 --partial ev.time_base
	done <<-END
		1 -1 drop
		170000000000 1700000000010000001 blur
	END

	convert 'E|9|-|1|2|a' 'B|5|-|1|2|a'
	assert_said '^ev2json: line 2: B and E go back in time.*; -l pairs them first$'
}

@test "labels, large ids and lanes read back as they were" {
	set -- 'X|0|9|CPUs|CPU 0|a' 'X|1|9|7|state 9|b|@lane=2' "X|2|1|-|'12|c" 'X|3|1|4294967296|-|d' 'X|4|1|7|4294967297|e'
	convert "$@" 'P|-|-|4294967296|-|big' 'T|-|-|7|4294967297|wide'
	run -0 json2ev <<<"$output"
	assert_has_events "$@" 'P|-|-|4294967296|-|big' 'T|-|-|7|4294967297|wide'
}

@test "a report on the JSON of a system trace is that of the trace" {
	set -- "$FIXTURES/late-frame.pftrace"
	[ -z "${EVTOOLS_CORPUS:-}" ] || set -- "$@" "$EVTOOLS_CORPUS/system/systrace.html.gz"
	for trace; do
		ev2json -q "$trace" -o streamed.json
		ev2json -q -l "$trace" -o sorted.json
		for options in '' '-e states -b track -b name' '-e cpus' '-t'; do
			read -ra options <<<"$options"
			evstat -q "${options[@]}" "$trace" >expected
			(($(wc -l <expected) > 1))
			cmp expected <(evstat -q "${options[@]}" streamed.json)
			cmp expected <(evstat -q "${options[@]}" sorted.json)
		done
	done
}

@test "scheduling is known by its category where only numbers are left of its tracks" {
	ev 'X|0|5|7|9|work' 'X|0|50|7|state 9|Sleeping|@cat=thread_state|state=S' >in.ev
	ev2json in.ev | grep -v '"ev\.' >numbered.json
	ev2spall in.ev -o numbered.spall
	for file in numbered.*; do
		assert_equal "$(evstat -q -c total "$file" | sed -n 2p)" $'5\twork'
		assert_equal "$(evstat -q -c total -e states "$file" | sed 1d)" $'50\tSleeping'
	done
}

@test "a fact cannot rename a process" {
	convert 'M|-|-|1|-|process_name|name=impostor'
	assert_each '.name' '"process_name (fact)"'
}

@test "the JSON is valid for a cut stream, and for none" {
	run -3 --separate-stderr ev2json < <(head -c 700 "$FIXTURES/every-kind.ev")
	assert_strict_json
	run -1 --separate-stderr ev2json </dev/null
	assert_strict_json
}

@test "slices that a viewer would nest wrongly get one warning, and -l mends them" {
	while IFS='>' read -r first second third cause; do
		ev "X|$first|1|1|a" 'X|0|500|1|2|other track' "X|$second|1|1|b" "X|$third|1|1|c" >in.ev
		run -0 --separate-stderr ev2json in.ev
		if [ -n "$cause" ]; then assert_said "^ev2json: in.ev: line [34]: .*$cause.*Perfetto 58.*Perfetto 47 need -l\$"; else assert_silent; fi
		run -0 --separate-stderr ev2json -l in.ev
		assert_silent
	done <<-END
		0|100>10|10>30|70>
		10|10>30|70>0|100>
		0|10>0|10>10|10>
		50|10>0|10>20|10>
		0|100>10|10>90|20>overlap
		10|10>30|10>15|85>overlap
		10|10>15|10>17|10>overlap
		0|10>20|10>0|100>after a child
	END
	ev2json -q -l "$ROOT/tests/cases/slices-overlap.json" >laned.json
	assert_equal "$(jq -c '[.traceEvents[] | select(.ph == "X") | .tid] | unique | length' laned.json)" 2
	run -0 ev2json -l < <(ev 'X|0|10|1|1|child' 'E|100|-|1|1' 'B|0|-|1|1|parent')
	assert_equal "$(jq -c '[.traceEvents[] | [.name, .dur]]' <<<"$output")" '[["parent",0.1],["child",0.01]]'
}

@test "where edges are out of order, an end keeps a name that it has" {
	ev2json -q "$ROOT/tests/cases/ends-out-of-order.ev" >out.json
	assert_equal "$(jq -r '.traceEvents[] | select(.ph == "E") | .name' out.json | xargs)" 'inner outer last'
}

@test "a thread's name is written again only if it changes" {
	ev 'T|-|-|1|2|main' 'T|-|-|1|2|main|@sort=3' 'T|-|-|1|2|worker' | ev2json >out.json
	assert_equal "$(jq -r '.traceEvents[].args[]' out.json | xargs)" 'main 3 worker'
}

@test "lanes and child tracks are ordered under their track, by sort index and among lanes by tid" {
	ev 'T|-|-|1|2|main' 'T|-|-|1|3|other' 'T|-|-|1|4|first|@sort=-1' 'T|-|-|1|kid|kid|@parent=2' \
		'X|0|1|1|3|a|@lane=1' 'X|0|1|1|2|a|@lane=10' 'X|0|1|1|2|a|@lane=2' | ev2json >out.json
	threads='[.traceEvents[] | select(.ph == "M")] | group_by(.tid) | map(map(.args + {tid}) | add)'
	assert_equal "$(jq -r "$threads"' | sort_by(.sort_index) | map(.name) | join(", ")' out.json)" \
		'first, main, main [2] (lane 2), main [2] (lane 10), kid, other, other [3] (lane 1)'
	assert_equal "$(jq -r "$threads"' | map(.name | select(test("lane"))) | join(", ")' out.json)" \
		'main [2] (lane 2), main [2] (lane 10), other [3] (lane 1)'
}

@test "with -l tid 0 gets another number, since Perfetto would hide its name or show the pid" {
	ev 'X|0|1|2|0|a' | ev2json -l >out.json
	assert_equal "$(jq -c '.traceEvents[] | select(.name == "thread_name") | [.tid, .args.name]' out.json)" '[1000000000,"0"]'
	ev 'X|0|1|2|0|a' 'T|-|-|2|0|stream 0' | ev2json -l >out.json
	assert_equal "$(jq -c '[.traceEvents[] | select(.name != "ev.track") | .tid, .args.name // empty]' out.json)" '[1000000000,1000000000,"stream 0 [0]"]'
}

@test "with -l every 250 levels are a thread, with their arrows, and read back as one track" {
	{
		ev 'T|-|-|1|2|main' 's|300|-|1|2|go|@id=1' 'f|9950|-|1|2|go|@id=1'
		seq 0 599 | awk -v OFS='\t' '{ print "X", $1, 10000 - 2 * $1, 1, 2, "f" $1 }'
	} >in.ev
	ev2json -l in.ev -o out.json
	run -0 jq -r '.traceEvents | group_by(.tid)[] | [(.[] | select(.name == "thread_name").args.name),
		(map(select(.ph == "X").name) | first, length), (.[] | select(.name == "flow").ph)] | join(" ")' out.json
	assert_output "$(printf '%s\n' 'main f0 250 f' 'main [2] from depth 250 f250 250 s' 'main [2] from depth 500 f500 100')"
	assert_equal "$(json2ev out.json | grep '^[Xsf]' | cut -f 1,2,5 | sort)" "$(grep '^[Xsf]' in.ev | cut -f 1,2,5 | sort)"
	assert_equal "$(evstat -b track -c self out.json | sed 1d)" $'10000\tmain'
}
