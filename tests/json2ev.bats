#!/usr/bin/env bats

load support/common

# Converts an array of the events after $1, which is the status to expect.
convert() {
	run "-$1" --separate-stderr json2ev <<<"[$(IFS=, && echo "${*:2}")]"
}

A='{"ph":"i","ts":1,"name":"a"}'
B='{"ph":"i","ts":2,"name":"b"}'

assert_a_and_b() {
	assert_events 'I|1000|-|-|-|a' 'I|2000|-|-|-|b'
}

@test "each kind of event in a page's trace" {
	run -0 --separate-stderr json2ev "$FIXTURES/page.json"
	assert_silent
	assert_has_events 'P|-|-|40|-|Renderer' 'T|-|-|40|41|Main|@sort=-1' \
		'M|-|-|40|-|process_labels|labels=Shop' \
		'I|1000000|-|40|41|navigationStart|@cat=timing' \
		'b|1010000|-|40|41|fetch|@cat=net|@id=0x1|url=/café' \
		'X|1400500|600250|40|41|ParseHTML|@cat=loading|data={"lines":[1,90],"title":"\\"Shop\\""}|tdur=580' \
		'B|2100000|-|40|41|EvaluateScript|@cat=script|cached=false' \
		'C|2600000|-|40|-|heap|used=1500000|free=2.5' \
		'f|3050000|-|40|42|commit|@cat=paint|@id=paint:commit:7' \
		'I|3300000|-|40|42|firstPaint|@cat=timing|@scope=process' \
		'M|-|-|-|-|metadata|source=typed|cores=8'
}

@test "every shape of file is whole" {
	for file in "[$A,$B" "[$A,$B," "[$A,$B,]" "[$A,$B,{}]" "$A"$'\n'"$B" "$A,"$'\n'"$B," "[$A][$B]" \
		"{\"traceEvents\":[$A]}{\"traceEvents\":[$B,]}" '{"args":{},"name":"a","ts":1,"ph":"i"}'"$B"; do
		run -0 --separate-stderr json2ev < <(printf %s "$file")
		assert_silent
		assert_a_and_b
	done
}

@test "a cut event or an unclosed object is partial, and keeps the events before" {
	for file in "[$A,$B,{\"ph\":\"i" "{\"traceEvents\":[$A,$B" "{\"traceEvents\":[$A,$B]" \
		"{\"traceEvents\":[$A,$B],\"meta" "{\"traceEvents\":[$A,$B],\"x\":[1" "$A$B{"; do
		run -3 --separate-stderr json2ev <<<"$file"
		assert_said '^json2ev: byte [0-9]+: the input is cut; kept what came before$'
		assert_a_and_b
	done
}

@test "a trace as people save it gives the same events" {
	python3 -c 'import json, sys; print(json.dumps(json.load(sys.stdin), indent="\t", sort_keys=True))' \
		<"$FIXTURES/page.json" | sed $'1s/^/\357\273\277/; s/$/\r/' >saved
	# Arguments stay in the file's order.
	in_order() { json2ev "$1" | python3 -c 'import sys; print(sorted(sorted(line.split()) for line in sys.stdin))'; }
	in_order saved >got
	in_order "$FIXTURES/page.json" | cmp - got
	assert_equal "$(json2ev saved | grep ^X | grep -vc 'samples of')" "$(grep -o '"ph": *"X"' saved | wc -l)"
}

@test "times are exact decimals, in numbers or strings" {
	convert 0 '{"ph":"X","ts":1700000000000000.123456,"dur":"0.0000015"}' \
		'{"ph":"X","ts":"-2.5e3","dur":0.92200000000000004}' '{"ph":"X","ts":373347.89799999999,"dur":1E1}'
	assert_events 'X|1700000000000000123.456|0.002|-|-|' 'X|-2500000|922|-|-|' 'X|373347898|10000|-|-|'
}

@test "a pid or tid is an id if it is a number, else a label" {
	convert 0 '{"ph":"i","ts":0,"pid":"7","tid":8.0}' '{"ph":"i","ts":0,"pid":"Spans","tid":-1}' \
		'{"ph":"i","ts":0,"pid":"","tid":null}' '{"ph":"i","ts":0,"pid":18446744073709551615,"tid":"-"}'
	assert_events 'I|0|-|7|8|' 'I|0|-|Spans|-1|' 'I|0|-|-|-|' "I|0|-|18446744073709551615|'-|"
}

@test "arguments keep their types" {
	convert 0 '{"ph":"i","ts":0,"cname":"good","tts":5,"args":{"s":"42","w":"true","n":1.50,"z":null,"@k=":"a\tb",
		"a":NaN,"b":Infinity,"c":-Infinity,"o":{ "x" : [ Infinity, "\u00e9", {} ] },"odd":1x}}' \
		'{"ph":"i","ts":0,"args":"__stripped__"}'
	assert_events "I|0|-|-|-||s='42|w='true|n=1.50|z=null|\\x40k\\x3d=a\\tb|a=nan|b=inf|c=-inf|o={\"x\":[\"inf\",\"é\",{}]}|odd='1x|tts=5|cname=good" \
		'I|0|-|-|-|'
}

@test "a counter's strings are numbers, and its thread time is no series" {
	convert 0 '{"ph":"C","ts":0,"pid":1,"tid":2,"tts":9,"id":3,"name":"n","args":{"a":"1.5","b":"x"}}'
	assert_events 'C|0|-|1|-|n|@id=3|a=1.5|b=x'
}

@test "a slice with no duration is open" {
	convert 0 '{"ph":"X","ts":1}' '{"ph":"X","ts":2,"dur":-1}'
	assert_events 'X|1000|0|-|-||@open=end' 'X|2000|0|-|-||@open=end'
	convert 3 '{"ph":"X","ts":1,"dur":-5}'
	assert_said 'not a duration'
	assert_events 'X|1000|0|-|-||@open=end'
}

@test "an async id holds all that pairs it" {
	convert 0 '{"ph":"b","ts":0,"id":0,"scope":"ns"}' '{"ph":"n","ts":0,"id2":{"global":"g"}}' \
		'{"ph":"e","ts":0,"id2":{"local":1}}' '{"ph":"S","ts":0,"id":1,"name":"x"}' \
		'{"ph":"T","ts":0,"id":1,"name":"x","args":{"step":"s"}}' '{"ph":"p","ts":0,"id":1,"name":"x"}' \
		'{"ph":"F","ts":0,"id":1,"name":"x"}'
	assert_events 'b|0|-|-|-||@id=ns:0|@scope=global' 'n|0|-|-|-||@id=g|@scope=global' 'e|0|-|-|-||@id=1' \
		'b|0|-|-|-|x|@id=x:1|@scope=global' 'n|0|-|-|-|x|@id=x:1|@scope=global|step=s' \
		'n|0|-|-|-|x|@id=x:1|@scope=global' 'e|0|-|-|-|x|@id=x:1|@scope=global'
}

@test "flows bind as JSON says, and a slice can carry its own" {
	convert 0 '{"ph":"f","ts":0,"cat":"c","name":"n","id":1}' \
		'{"ph":"X","ts":1,"dur":1,"bind_id":"0x5","flow_out":true,"flow_in":false}' \
		'{"ph":"B","ts":2,"bind_id":"0x5","flow_out":true,"flow_in":true}' \
		'{"ph":"X","ts":3,"dur":1,"bind_id":"0x5","flow_in":true}'
	assert_events 'f|0|-|-|-|n|@cat=c|@id=c:n:1|@bind=next' 'X|1000|1000|-|-|' 's|1000|-|-|-|flow|@id=0x5' \
		'B|2000|-|-|-|' 't|2000|-|-|-|flow|@id=0x5' 'X|3000|1000|-|-|' 'f|3000|-|-|-|flow|@id=0x5'
}

@test "what ev has no kind for is counted" {
	convert 0 '{"ph":"N"}' '{"ph":"O"}' '{"ph":"D"}' '{"ph":"v"}' '{"ph":"V"}' '{"ph":"c"}' '{"ph":"("}' \
		'{"ph":")"}' '{"ph":"T","ts":1,"dur":1}' '{"ph":"XX"}' '{"ph":"P","ts":1}'
	assert_events
	assert_trailer json.object_events=3 json.memory_dumps=2 json.clock_syncs=1 json.context_events=2 \
		json.thread_states=1 json.unknown_phases=1 json.stackless_samples=1
}

@test "the keys beside the events are facts, before them or after" {
	run -0 --separate-stderr json2ev <<<'{"schemaVersion":1,"otherData":{"v":"x"},"traceEvents":[],
		"systemTraceEvents":{"name":"ETW"},"devices":[{"id":0}],"baseTimeNanoseconds":1700000000123456789,
		"file_info":"'"$(head -c 1100000 /dev/zero | tr '\0' x)"'","beginningOfTime":5}'
	assert_events 'M|-|-|-|-|schemaVersion|value=1' 'M|-|-|-|-|otherData|v=x' 'M|-|-|-|-|devices|value=[{"id":0}]' \
		'M|-|-|-|-|clock|epoch=1700000000123456789' 'M|-|-|-|-|clock|epoch=5000'
	assert_trailer json.system_traces=1 json.large_facts=1
}

@test "unknown escapes, control bytes and bytes that are not UTF-8 are kept and counted" {
	convert 0 '{"ph":"i","ts":0,"name":"a\qb"}' $'{"ph":"i","ts":0,"name":"\xff\n","args":{"a":["\xfe"]}}'
	assert_events 'I|0|-|-|-|a\\qb' 'I|0|-|-|-|\xff\n|a=["\xfe"]'
	assert_trailer json.bad_escapes=1 json.raw_bytes=1
}

@test "the names that PyTorch does not escape are taken as they are" {
	slice() { printf '{\n "ph": "X", "cat": "c", "name": "%s", "pid": 1, "tid": 2,\n "ts": 0, "dur": 0\n}' "$1"; }
	convert 0 "$(slice 'torch\nn\utils')" "$(slice '{"a": "b"}')" "$(slice '5" disk')" "$(slice "dir\\")" "$(slice 'a\"b')"
	assert_events 'X|0|0|1|2|torch\\nn\\utils|@cat=c' 'X|0|0|1|2|{"a": "b"}|@cat=c' 'X|0|0|1|2|5" disk|@cat=c' \
		'X|0|0|1|2|dir\\|@cat=c' 'X|0|0|1|2|a"b|@cat=c'
	assert_trailer json.raw_names=4
}

@test "such a name does not disturb the event before it" {
	for count in $(seq 80); do
		quotes=$(printf "%${count}s" | tr ' ' '"')
		convert 0 '{"ph":"i","ts":1,"name":"\q"}' '{"ph": "X", "name": "'"$quotes"'", "pid": 1, "ts": 2, "dur": 0}'
		assert_events 'I|1000|-|-|-|\\q' "X|2000|0|1|-|$quotes"
	done
}

@test "a damaged event costs only itself" {
	for bad in '{"ph":"i","ts":}' '{"ph":"i","name":"5" x"}' '{"ph":"i","na' '{"ph":"i","ts":3' '7' '"' '[' '}' \
		'{"ts":3}' '{"ph":"i"}' '{"ph":"i","ts":1e30}' '{"ph":"i","args":{"a":[{"b":1}],"c":"""}}'; do
		convert 3 "$A" "$bad" "$B"
		assert_said '^json2ev: byte 30: '
		assert_a_and_b
	done
}

@test "many events that lack their end cost only themselves" {
	for _ in {1..50}; do echo "$A,{\"ph\":\"i\",\"ts\":3,"; done >part
	assert_equal "$(for _ in {1..100}; do cat part; done | json2ev -qk | grep -c ^I)" 5000
}

@test "an event over the limit is named, and the next one is read" {
	run -3 --separate-stderr json2ev < <(echo "[$A,{\"a\":\"" && head -c $((64 << 20)) /dev/zero && echo "\"},$B]")
	assert_said 'byte 30: an event is over the limit of 64 MiB'
	assert_a_and_b
}

@test "deep nesting, and damage upon damage, take no long time" {
	repeat() { yes "$1" | head -n "$2" | tr -d '\n' || true; }
	{ echo "[$A,{\"a\":" && repeat '[' 1000000 && repeat ']' 1000000 && echo "},$B]"; } >deep
	run -3 --separate-stderr json2ev deep
	assert_said 'nested too deep'
	assert_a_and_b
	{ echo "[$A,$B," && repeat '{"a":[' 500000; } >unclosed
	run -3 --separate-stderr json2ev unclosed
	assert_a_and_b
}

@test "other JSON is refused with its cause" {
	run -1 --separate-stderr json2ev "$FIXTURES/build.cpuprofile"
	assert_said 'use cpuprof2ev'
	run -1 --separate-stderr json2ev <<<'{"name":"a package"}'
	assert_said 'this is not Chrome trace JSON'
}

@test "profile chunks join by process and id, in order of time, under the sampled thread" {
	chunk() { echo "{\"ph\":\"P\",\"name\":\"ProfileChunk\",\"pid\":1,\"tid\":9,\"id\":$1,\"ts\":$2,\"args\":{\"data\":
		{\"cpuProfile\":{\"nodes\":[$3],\"samples\":[$4]},\"timeDeltas\":[$5]}}}"; }
	start() { echo "{\"ph\":\"P\",\"name\":\"Profile\",\"pid\":1,\"tid\":2,\"id\":$1,\"ts\":0,\"args\":{\"data\":{\"startTime\":$2}}}"; }
	nodes='{"id":1},{"id":2,"parent":1,"callFrame":{"functionName":"f"}}'
	convert 0 "$(chunk 1 20 '{"id":3,"parent":2,"callFrame":{"functionName":"g"}}' 3 4)" \
		"$(chunk 1 10 "$nodes" 2 1)" "$(start 1 100)" "$(start 2 200)" "$(chunk 2 10 "$nodes" 2,2 1,1)"
	assert_events 'T|-|-|1|samples of 2|samples of 2|@parent=2' \
		'X|101000|8000|1|samples of 2|f' 'X|105000|4000|1|samples of 2|g' \
		'T|-|-|1|samples of 2 (2)|samples of 2 (2)|@parent=2' 'X|201000|2000|1|samples of 2 (2)|f'
}

@test "an instant that holds a whole profile gives what cpuprof2ev gives" {
	convert 0 '{"ph":"I","name":"CpuProfile","pid":1,"tid":1,"ts":5,"args":{"data":{"cpuProfile":'"$(cat "$FIXTURES/build.cpuprofile")}}}"
	assert_has_events 'I|5000|-|1|1|CpuProfile'
	assert_equal "$(grep ^X <<<"$output" | cut -f 2,3,6-)" "$(cpuprof2ev "$FIXTURES/build.cpuprofile" | grep ^X | cut -f 2,3,6-)"
}

@test "samples of stack frames become slices for each thread" {
	run -0 --separate-stderr json2ev <<<'{"samples":[{"ts":"20","pid":1,"tid":"2","sf":"leaf"},
		{"ts":10,"pid":1,"tid":2,"sf":1},{"ts":10,"pid":1,"tid":3,"sf":1}],
		"traceEvents":[{"ph":"P","ts":15,"pid":1,"tid":3,"sf":"1"}],
		"stackFrames":{"leaf":{"name":"g","parent":1},"1":{"name":"f","category":"JS"}}}'
	assert_silent
	assert_events 'T|-|-|1|samples of 2|samples of 2|@parent=2' \
		'X|10000|20000|1|samples of 2|f|@cat=JS' 'X|20000|10000|1|samples of 2|g' \
		'T|-|-|1|samples of 3|samples of 3|@parent=3' 'X|10000|10000|1|samples of 3|f|@cat=JS'
}

@test "ev2json's output reads back as the same events" {
	ev 'M|-|-|-|-|clock|kind=boottime' 'M|-|-|7|-|command|argv=["a",1]' 'P|-|-|7|-|demo' 'T|-|-|7|8|main' \
		"X|0.001|9|7|8|a\\t\\\\ é|@cat=c|n=2.0|s='2|e=|\\x40k=null|@open=both" 'B|1|-|7|8|b' 'E|2|-|7|8|b|r=true' \
		'I|3|-|7|8|i|@scope=global' 'C|3|-|7|-|c|@id=x|v=-3' 'b|4|-|7|8|r|@cat=n|@id=j 1' \
		'e|5|-|7|8|r|@cat=n|@id=j 1' 'n|5|-|7|8|r|@cat=n|@id=1|@scope=global' 's|6|-|7|8|go|@cat=k|@id=5|a=1' \
		't|7|-|7|8||@id=5|@bind=next' 'f|8|-|7|8|go|@id=5|@bind=next' 'f|8|-|7|8|go|@id=6' >in
	assert_equal "$(ev2json in | json2ev | events)" "$(events <in)"
}

@test "every kind of event comes through ev2json, and so does a partial status" {
	timed() { grep -v '^[#PTM]' | cut -f 1-3,6; }
	assert_equal "$(ev2json "$FIXTURES/every-kind.ev" | json2ev | timed)" "$(timed <"$FIXTURES/every-kind.ev")"
	sed '$d' "$FIXTURES/every-kind.ev" | ev2json -qk >cut.json
	run -3 --separate-stderr json2ev cut.json
	assert_said 'marked incomplete'
}

@test "events and samples cost no memory" {
	needs_plain_build
	{
		echo '{"stackFrames":{"1":{"name":"f"}},"traceEvents":['
		yes '{"ph":"P","ts":1,"sf":1},{"ph":"X","ts":1,"dur":1},' | head -n 1000000 || true
		echo ']}'
	} | within_memory 32 json2ev | grep -c ^X >count
	assert_equal "$(cat count)" 1000001
}

@test "the direct scanner and number parser agree with the general ones" {
	json_direct
}

@test "real traces have the slices that Perfetto finds" {
	needs_corpus
	answers=$EVTOOLS_CORPUS/answers
	cd "$EVTOOLS_CORPUS/json"
	for file in clang19* devtools116* kineto* ninja* node20* tsc59*; do
		json2ev -q "$file" | assert_totals "$answers/${file%%.*}.csv"
	done
	# Its profile was trimmed, and lacks nodes.
	json2ev -qk chrome-unchunked.json | assert_totals "$answers/chrome-unchunked.csv"
	# Perfetto drops the four and the one of these that have no "dur".
	json2ev -q devtools70-worker.json.gz | assert_totals "$answers/devtools70-worker.csv" \
		MessageLoop::RunTask=1148,406829000 ThreadControllerImpl::RunTask=168,153253000
}

@test "real profiles inside traces are drawn" {
	needs_corpus
	for file in cpuprofile/hermes-{fib25,nested}.cpuprofile json/devtools116.json.gz; do
		run -0 --separate-stderr json2ev "$EVTOOLS_CORPUS/$file"
		assert_line --regexp $'^X\t.*\tsamples of [0-9]+\t(fib|__guard|alpha)'
	done
	# Most of its chunks were taken out, and two have no data.
	run -3 --separate-stderr json2ev "$EVTOOLS_CORPUS/json/devtools141-no-arg-data.json"
	assert_trailer json.stackless_samples=2 cpuprofile.missing_nodes=3
}

@test "a process's label joins its name, once, and pid 0 is a process" {
	cat >in.json <<-END
		[{"ph":"M","name":"process_labels","pid":0,"args":{"labels":"GPU 0"}},
		{"ph":"M","name":"process_name","pid":0,"args":{"name":"python"}},
		{"ph":"M","name":"process_name","pid":7,"args":{"name":"python"}},
		{"ph":"M","name":"process_labels","pid":7,"args":{"labels":"CPU"}},
		{"ph":"X","name":"a","pid":0,"ts":0,"dur":2},{"ph":"X","name":"a","pid":7,"ts":0,"dur":1}]
	END
	run -0 json2ev in.json
	assert_has_events 'M|-|-|0|-|process_labels|labels=GPU 0'
	ev2json in.json >again.json
	for file in in.json again.json; do
		assert_equal "$(evstat -b process "$file" | awk -F '\t' 'NR > 1 { print $NF }' | paste -sd '|' -)" \
			'python (GPU 0)|python (CPU)'
	done
}

@test "events under a second traceEvents are read, and anything else there is named" {
	run -0 json2ev "$ROOT/tests/cases/traceevents-inside-traceevents.json"
	assert_events 'X|1000|2000|1|1|a'
	run -1 json2ev -o out <<<'{"traceEvents":"none"}'
	assert_output --partial 'it has no array under the key "traceEvents"'
}

@test "a chunk that gives its times twice is whole" {
	run -0 json2ev "$ROOT/tests/cases/time-deltas-twice.json"
	assert_has_events 'X|10000|20000|1|samples of 1|f'
}

@test "a decimal comma is read as a point, and said" {
	run -0 --separate-stderr json2ev "$ROOT/tests/cases/decimal-comma-in-ts.json"
	assert_events 'X|12500|3250|1|1|a' 'X|20000|3000|1|1|b'
	assert_said 'byte 16: a number has a decimal comma.*\(2 in all\)'
	run -0 json2ev -q "$ROOT/tests/cases/decimal-comma-in-args.json"
	assert_has_events 'X|5250|3000|0|7|gemm|@cat=kernel|blocks per SM=2.500000|warps per SM=10.000000|grid=[4,1,1]'
}

@test "a comma that may separate thousands is not guessed at" {
	for number in 1,250 1,250,000 1.250,5 1,250.5; do
		run -3 --separate-stderr json2ev <<<"[{\"ph\":\"I\",\"ts\":$number},{\"ph\":\"I\",\"ts\":1}]"
		assert_events 'I|1000|-|-|-|'
		assert_said 'a decimal comma or a separator of thousands'
	done
	run -0 json2ev -q <<<'[{"ph":"I","ts":0,5},{"ph":"I","ts":1,250}]'
	assert_events 'I|500|-|-|-|' 'I|1250|-|-|-|'
}

# An event of the phase $1 with about $2 MB of numbers in an argument.
huge_event() {
	printf '[{"ph":"%s","ts":1,"name":"a","args":{"n":NaN,"data":{"k":[ ' "$1"
	yes '[1, 2],' | head -n $(($2 * 125000)) || true
	printf '{"s":"\\u00e9]","inf":Infinity}]},"last":true}}]'
}

@test "a huge event is read as a small one is" {
	run -0 json2ev < <(huge_event I 0)
	assert_events 'I|1000|-|-|-|a|n=nan|data={"k":[{"s":"é]","inf":"inf"}]}|last=true'
	huge_event I 3 | json2ev | sed 's/\[1,2\],//g' | cmp - <(echo "$output")
}

@test "an event of 30 MB of numbers takes at most four times that, read, skipped or written" {
	needs_plain_build
	huge_event I 30 >huge.json
	within_memory 136 json2ev huge.json -o huge.ev
	assert [ "$(wc -c <huge.ev)" -gt $((30 * 125000 * 6)) ]
	within_memory 136 ev2json huge.ev -o again.json
	run -0 within_memory 136 json2ev -q < <(huge_event O 30)
	assert_trailer json.object_events=1
}

@test "the ftrace text of systemTraceEvents is read, however the input is divided" {
	awk 'BEGIN {
		printf "{\"traceEvents\":[],\"systemTraceEvents\":\"# tracer: nop\\n"
		for (i = 1; i <= 3000; i++) {
			printf " app-7 (7) [000] .... %d.000001: tracing_mark_write: B|7|\\\"\\ud83d\\ude00\\u00e9\\n", i
			printf " app-7 (7) [000] .... %d.000003: tracing_mark_write: E|7\\n", i
		}
		printf "\"}"
	}' >in.json
	assert_equal "$(evstat in.json | cut -f 1,2,8 | sed 1d)" $'3000\t6000000\t"😀é'
	dd bs=7 if=in.json 2>/dev/null | json2ev | cmp - <(json2ev in.json)
	run -3 json2ev -o out < <(head -c -2 in.json)
	assert_output --partial 'the input is cut'
}

@test "a flow id that two joined traces both use is two flows" {
	run -0 json2ev < <(cat "$FIXTURES"/ranks/rank?.json)
	assert_equal "$(grep -c ^s <<<"$output")" "$(cat "$FIXTURES"/ranks/rank?.json | grep -o '"ph": *"s"' | grep -c .)"
}
