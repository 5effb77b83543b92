#!/usr/bin/env bats

load support/common

# Prints a node: id, function name, and any more members.
node() {
	printf '{"id":%s,"callFrame":{"functionName":"%s"}%s}' "$1" "$2" "${3:+,$3}"
}

# The root has a (which calls b), c, and V8's own three.
NODES="$(node 1 '(root)' '"children":[2,4,5,6,7]'),$(node 2 a '"children":[3]'),$(node 3 b),$(node 4 c)"
NODES+=",$(node 5 '(program)'),$(node 6 '(garbage collector)'),$(node 7 '(idle)')"

# Converts a profile of nodes $1, samples $2 and deltas $3, and expects the status $4.
convert() {
	run "-${4:-0}" --separate-stderr cpuprof2ev \
		<<<"{\"nodes\":[$1],\"startTime\":0,\"endTime\":90,\"samples\":[$2],\"timeDeltas\":[$3]}"
}

# The slices in $output, as "name start duration" in microseconds, are the arguments.
assert_frames() {
	assert_equal "$(awk -F '\t' '/^X/ { print $6, $2 / 1000, $3 / 1000 }' <<<"$output")" \
		"$(printf '%s\n' "$@")"
}

@test "frames come by start, parents first, with their URL and their line and column from 1" {
	run -0 --separate-stderr cpuprof2ev <"$FIXTURES/build.cpuprofile"
	assert_silent
	assert_events \
		'X|5000001000000|1000000|1|1|(program)' \
		'X|5000002000000|10000000|1|1|(anonymous)|url=file:///app/build.js|line=1|column=1' \
		'X|5000003000000|8000000|1|1|compile|url=file:///app/build.js|line=12|column=17' \
		'X|5000003000000|5000000|1|1|parse|url=file:///app/parser.js|line=41|column=15' \
		'X|5000006000000|1000000|1|1|(garbage collector)' \
		'X|5000009000000|2000000|1|1|emit|url=file:///app/build.js|line=30|column=14' \
		'X|5000011000000|1000000|1|1|writeFileSync|url=node:fs|line=2361|column=23' \
		'X|5000012000000|1000000|1|1|(idle)'
}

@test "samples are sorted stably, and the last lasts the mean interval" {
	convert "$NODES" 2,4,3,7 30,-20,20,10
	assert_frames 'c 10 20' 'a 30 10' 'b 30 10' '(idle) 40 10'
}

@test "an only sample lasts until the profile ends" {
	convert "$NODES" 4 10
	assert_frames 'c 10 80'
}

@test "garbage collection is drawn on the stack before it, first and last too" {
	convert "$NODES" 6,3,6,6,4,6 10,10,10,10,10,10
	assert_frames '(garbage collector) 10 10' 'a 20 30' 'b 20 30' '(garbage collector) 30 20' \
		'c 50 20' '(garbage collector) 60 10'
}

@test "(program) is a failed walk only when alone between samples with one bottom frame" {
	convert "$NODES" 3,5,2,5,4,5,5,4,6,5,4 0,1,1,1,1,1,1,1,1,1,1
	assert_frames 'a 0 3' 'b 0 2' '(program) 3 1' 'c 4 1' '(program) 5 2' 'c 7 2' \
		'(garbage collector) 8 1' '(program) 9 1' 'c 10 1'
}

@test "V8's own names are special only under the root" {
	convert "$(node 1 '(root)'),$(node 2 a '"parent":1'),$(node 3 '(garbage collector)' '"parent":2'),$(node 4 c '"parent":1')" 4,3 1,1
	assert_frames 'c 1 1' 'a 2 1' '(garbage collector) 2 1'
}

@test "ids may be sparse, unsorted or written as doubles, and nodes may name their parent" {
	convert "$(node 9007199254740991 b '"parent":70.0'),$(node 70 a '"parent":0'),$(node 0 '(root)')" \
		9007199254740991,70 1,1
	assert_frames 'a 1 2' 'b 1 1'
}

@test "a profile as people save it gives the same events" {
	whole=$(cpuprof2ev <"$FIXTURES/build.cpuprofile")
	python3 -c 'import json, sys; print(json.dumps(json.load(sys.stdin), indent=2, sort_keys=True))' \
		<"$FIXTURES/build.cpuprofile" >sorted
	assert_equal "$(printf '\357\273\277' | cat - sorted | sed $'s/$/\r/' | cpuprof2ev)" "$whole"
	assert_equal "$(cpuprof2ev <<<"{\"profile\":$(cat sorted)}")" "$whole"
	assert_equal "$(cpuprof2ev <<<"{\"id\":4,\"result\":{\"profile\":$(cat sorted)},\"x\":[]}")" "$whole"
	run -0 cpuprof2ev <<<"{\"timeDeltas\":[1,1],\"samples\":[4,2],\"startTime\":5,\"nodes\":[$NODES]}"
	assert_frames 'c 6 1' 'a 7 1'
}

@test "every JSON escape is read, and text stays text" {
	convert "$(node 1 '(root)'),"'{"\u0069d":2,"parent":1,"callFrame":{"url":"1","lineNumber":3,
		"functionName":"\"\\\/\b\f\n\r\t\u00e9\ud83d\ude00\u0000"}}' 2,2 1,1
	assert_events "X|1000|2000|1|1|\"\\\\/\\x08\\x0c\\n\\r\\té😀\\x00|url='1|line=4"
}

HEAD='"head":{"children":[{"functionName":"a","children":[{"id":3,"functionName":"b","children":[]}],
	"id":2,"url":"u","lineNumber":4,"columnNumber":0}],"functionName":"(root)","id":1}'

@test "a legacy profile counts lines from 1, and may have a spare timestamp" {
	run -0 --separate-stderr cpuprof2ev <<<"{$HEAD,\"samples\":[3,2],\"timestamps\":[10,14,99]}"
	assert_silent
	assert_events 'X|10000|8000|1|1|a|url=u|line=4' 'X|10000|4000|1|1|b'
}

@test "legacy samples with no times are spread between a start and an end in seconds" {
	run -0 cpuprof2ev <<<"{\"startTime\":1.5,\"endTime\":1.50003,$HEAD,\"samples\":[2,3,2]}"
	assert_events 'X|1500000000|30000|1|1|a|url=u|line=4' 'X|1500010000|10000|1|1|b'
}

@test "times far past 2^31 microseconds are exact" {
	run -0 cpuprof2ev <<<"{\"nodes\":[$NODES],\"startTime\":1700000000000001,\"samples\":[4,2],
		\"timeDeltas\":[0.001,5000000000]}"
	assert_events 'X|1700000000000001001|5000000000000|1|1|c' 'X|1700005000000001001|5000000000000|1|1|a'
}

@test "the process and track come from the options, else from Node's file name" {
	name=CPU.20260101.120000.4242.3.001.cpuprofile.gz
	gzip <"$FIXTURES/build.cpuprofile" >"$name"
	assert_equal "$(cpuprof2ev "./$name" | events | cut -d '|' -f 4,5 | uniq)" '4242|3'
	assert_equal "$(cpuprof2ev -t 9 "$name" | events | cut -d '|' -f 4,5 | uniq)" '4242|9'
	assert_equal "$(cpuprof2ev -p $'a\tb' -t - "$name" | events | cut -d '|' -f 4,5 | uniq)" "a\\tb|'-"
}

@test "a tree 100,000 deep needs no C stack, flat or nested" {
	awk 'BEGIN {
		printf "{\"nodes\":[{\"id\":0}" >"flat"
		for (i = 1; i <= 100000; i++) printf ",{\"id\":%d,\"parent\":%d}", i, i - 1 >"flat"
		printf "],\"startTime\":0,\"samples\":[100000,1],\"timeDeltas\":[1,1]}" >"flat"
		printf "{\"samples\":[100000,1],\"timestamps\":[1,2],\"head\":" >"nested"
		for (i = 0; i <= 100000; i++) printf "{\"id\":%d,\"children\":[", i >"nested"
		for (i = 0; i <= 100000; i++) printf "]}" >"nested"
		printf "}" >"nested"
	}'
	for file in flat nested; do
		assert_equal "$(ulimit -s 256 && cpuprof2ev $file | grep ^X | cut -f 2,3 | uniq -c | xargs)" \
			'1 1000 2000 99999 1000 1000'
	done
}

@test "samples cost no memory" {
	needs_plain_build
	{
		echo "{\"nodes\":[$NODES],\"startTime\":0,\"samples\":["
		yes 2,3, | head -n 1000000 || true
		echo '2],"timeDeltas":['
		yes 1, | head -n 2000000 || true
		echo '1]}'
	} >long
	assert_equal "$(within_memory 32 cpuprof2ev long | grep ^X | cut -f 3,6 | uniq -c | xargs)" \
		'1 2000001000 a 1000000 1000 b'
}

@test "a missing node is named; its samples are gaps, and its callees are drawn" {
	convert "$NODES,$(node 9 d '"parent":8')" 4,8,9 1,1,1 3
	assert_said 'node 8 is missing'
	assert_frames 'c 1 1' 'd 3 1'
}

@test "a cycle is reported and opened" {
	convert "$NODES,$(node 8 d '"parent":9'),$(node 9 e '"parent":8')" 4,8 1,1 3
	assert_said '"e" is in a cycle'
	assert_frames 'c 1 1' 'e 2 1' 'd 2 1'
	convert "$(node 1 '(root)' '"children":[2]'),$(node 2 a '"children":[3]'),$(node 3 b '"children":[2,1]')" 3,2 1,1 3
	assert_said 'node 2 has a second parent, or is in a cycle'
	assert_said '"\(root\)" is in a cycle'
	assert_frames 'a 1 2' 'b 1 1'
}

@test "arrays of unequal length are reported, and what pairs up is drawn" {
	convert "$NODES" 4,2,3 1,1 3
	assert_said '3 samples but 2 times'
	assert_frames 'c 1 1' 'a 2 1'
	convert "$NODES" 4,2 1,1,7 3
	assert_frames 'c 1 1' 'a 2 1'
}

@test "a damaged node or time costs only itself" {
	convert "{},{\"id\":8,\"x\":\"a\"b\"},$NODES,$(node 4 again)" 4,4,2 1,null,2 3
	assert_trailer json.bad_records=1 cpuprofile.bad_nodes=1 cpuprofile.repeated_nodes=1 cpuprofile.bad_times=1
	assert_frames 'c 1 2' 'a 3 1'
}

@test "a cut profile keeps the samples that have a time" {
	run -3 --separate-stderr cpuprof2ev <<<"{\"nodes\":[$NODES],\"startTime\":0,\"samples\":[4,2,3],\"timeDeltas\":[1,1,"
	assert_said '^cpuprof2ev: byte [0-9]+: the input is cut; kept what came before$'
	assert_frames 'c 1 1' 'a 2 1'
}

@test "bytes after the profile are reported" {
	run -3 --separate-stderr cpuprof2ev < <(cat "$FIXTURES/build.cpuprofile"{,})
	assert_said 'expected nothing after the profile'
}

@test "what has no timeline, or is other JSON, is refused with its cause" {
	run -1 --separate-stderr cpuprof2ev <<<"{\"nodes\":[$NODES]}"
	assert_said 'no "samples", so there is no timeline'
	run -1 --separate-stderr cpuprof2ev "$FIXTURES/page.json"
	assert_said 'use json2ev'
	run -1 --separate-stderr cpuprof2ev <<<'{"name":"a package"}'
	assert_said 'this is not a V8 CPU profile'
	convert "$NODES" '' ''
	assert_said 'are empty'
}

@test "real profiles give the frames that DevTools gives" {
	needs_corpus
	for file in "$EVTOOLS_CORPUS"/cpuprofile/*.cpuprofile*; do
		name=${file##*/}
		[[ $name != hermes* ]] || continue
		cpuprof2ev "$file" | grep ^X | cut -f 1-6 | ev2json -q >ours.json
		assert_same_slices "$EVTOOLS_CORPUS/answers/${name%%.*}.json.gz" ours.json 2 name
	done
}

@test "the process and the track are named for the file, unless options name them" {
	gzip <"$FIXTURES/build.cpuprofile" >tsc.cpuprofile.gz
	run -0 cpuprof2ev tsc.cpuprofile.gz
	assert_has_events 'P|-|-|1|-|tsc' 'T|-|-|1|1|tsc'
	run -0 cpuprof2ev -p 5 -t main tsc.cpuprofile.gz
	refute_line --regexp '^[PT]'
}
