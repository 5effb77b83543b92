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
	convert 'X|1700000000123456789.012|0.001|1|2|a' 'X|-1500|1000|1|2|b'
	assert_line --partial '"ts":1700000000123456.789012,"dur":0.000001,'
	assert_line --partial '"ts":-1.5,"dur":1,'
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

@test "what a viewer will drop or blur is said once, with the filter that mends it" {
	convert 'I|-1|-|1|2|a' 'I|-2|-|1|2|a' "I|$((2 ** 42 * 1000))|-|1|2|a" 'E|9|-|1|2|a' 'B|5|-|1|2|a'
	assert_said $'^ev2json: line 1: [^\n]*negative time; use evcut -z \\(2 in all\\)\n'
	assert_said $'\nev2json: line 3: [^\n]*blur[^\n]*use evcut -z\nev2json: line 5: [^\n]*use ev2json -l$'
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
		if [ -n "$cause" ]; then assert_said "^ev2json: in.ev: line [34]: .*$cause.*; use ev2json -l\$"; else assert_silent; fi
		run -0 --separate-stderr ev2json -l in.ev
		refute_regex "${stderr?}" 'ev2json -l'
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

@test "with -l a named tid 0 gets another number, since Perfetto would not show its name" {
	ev 'X|0|1|2|0|a' 'T|-|-|2|0|stream 0' | ev2json -l >out.json
	assert_equal "$(jq -c '[.traceEvents[] | .tid, .args.name // empty]' out.json)" '[1000000000,1000000000,"stream 0 [0]"]'
}
