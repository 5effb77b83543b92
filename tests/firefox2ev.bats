#!/usr/bin/env bats

load support/common
load support/perf

RAW=$FIXTURES/browser.firefox.json
PROCESSED=$FIXTURES/kvstore.samply.json

# Prints the fixture that the function $1 of make_firefox.py gives, after the Python in $2 has changed it.
# There it is p, and its first thread is t.
changed() {
	with_builders firefox "p = $1(); t = p['threads'][0]; options = {}
$2
print(json.dumps(p, **options))"
}

named() {
	firefox2ev -s "$FIXTURES/symbols" "$@"
}

assert_as_python() {
	firefox2ev -q "$1" | python3 "$ROOT/tests/support/firefox_profile.py" "$1"
}

@test "a raw profile gives the samples, markers and counters of all its processes, on one clock" {
	run -0 --separate-stderr named "$RAW"
	assert_silent
	assert_has_events 'M|-|-|-|-|clock|epoch=1700000000000500000' 'P|-|-|701|-|Web Content' 'T|-|-|701|701|GeckoMain' \
		'I|11000000|-|701|701|sortRows|@stack=(root);(anonymous) app.js:4;sortRows|@weight=1000000|@unit=ns|@cat=cpu|@source=;file:///app.js:4;file:///app.js:31|samples=1|wall=1000000|activity=JavaScript' \
		'B|10500000|-|701|701|DOMEvent|@cat=Other|type=DOMEvent|eventType=click' \
		'X|11000000|500000|701|701|GCMinor|@cat=JavaScript|type=GCMinor|nursery={"reason":"full \\"]"}' \
		'I|11600000|-|701|701|SetNeedStyleFlush|@cat=Other|cause=(root);(anonymous) app.js:4|type=Text' \
		'E|13500000|-|701|701|DOMEvent|@cat=Other' \
		'C|2000000|-|700|-|malloc|@cat=Memory|value=3072|operations=1'
	assert_as_python "$RAW"
}

@test "a wait weighs nothing, and the CPU time before it goes to the next sample that runs" {
	run -0 named "$RAW"
	assert_picked '6 @weight' 'PollWrapper 0' 'Paint 500000' 'PollWrapper 0' 'Paint 1000000' 'PollWrapper 0' \
		'sortRows 1000000' 'sortRows 1000000' 'hash 900000'

	run -0 named < <(changed browser "t['stringTable'][1] = 'mozilla::detail::MutexImpl::lock()'
t['frameTable']['data'][1] = frame(1, OTHER); p['processes'] = []")
	assert_picked @weight 0 500000 0 1000000 0

	# With no category to tell, a thread that stays put and uses no CPU time is waiting.
	run -0 named < <(changed kvstore "t['samples'] = columns(stack=[4, 4, 3, 4], time=[1, 9, 10, 11],
	weight=[1, 8, 1, 1], threadCPUDelta=[300, 0, 600, 20])")
	assert_picked '6 @weight samples wall' 'compact 0 1 1000000' 'compact 0 8 8000000' 'hash 900000 1 1000000' \
		'compact 20000 1 1000000'
}

@test "every report leads with the CPU time, and the waits and markers are a word away" {
	run -0 evinfo "$RAW"
	assert_output --regexp 'hottest +self +share +function.*2ms +45.45% +sortRows'
	refute_output --partial PollWrapper
	run -0 --separate-stderr evstat -n 1 "$RAW"
	assert_line --index 1 --regexp $'^2000000\t.*\tsortRows$'
	assert_said 'left out 5 slices and instants \(-e slices\)'
	assert_equal "$(evtree -q "$RAW" | awk 'NR == 2 { print $1, $NF }')" '4400000 (root)'
	assert_equal "$(ev2svg -q "$RAW" | grep -c 'PollWrapper\|DOMEvent')" 0
	assert_equal "$(ev2json -q "$RAW" | grep -c PollWrapper)" 0
	assert_equal "$(evstat -q -e wall -n 1 -c self "$RAW" | tail -1)" $'3000000\tPollWrapper'

	run -0 evinfo < <(changed browser "p['processes'] = []; del t['samples']")
	assert_output --regexp 'hottest +self +share +slice.*3ms +75% +Load 1'
}

@test "a marker takes time from one around it only if both are declared to nest" {
	run -0 evstat -q -e slices -c total,self "$RAW"
	assert_line $'3000000\t3000000\tLoad 1: index.html'
	assert_line $'3000000\t2500000\tDOMEvent'

	# Starts and ends that cross are paired by name.
	run -0 evstat -q -e slices -c total,self < <(changed browser "t['markers'] = rows(MARKER,
	[3, 1, 0, START], [4, 2, 0, START], [3, 0, 4, END], [4, 0, 8, END], [3, 2, 3, INTERVAL])")
	assert_line $'4000000\t4000000\tLoad 2: style.css'
	assert_line $'6000000\t6000000\tLoad 1: index.html'
}

@test "weights follow the profile's units, and need no CPU times" {
	first() { named < <(changed "$1" "$2") | pick @cat @weight @unit wall | sed -n "${3:-1}p"; }
	assert_equal "$(first browser "del p['meta']['sampleUnits']" 1,2 | xargs)" 'active 0 ns 1000000 active 1000000 ns 1000000'
	assert_equal "$(first browser "p['meta']['sampleUnits']['threadCPUDelta'] = 'variable CPU cycles'" 2)" 'cpu 500000 cycles 1000000'
	assert_equal "$(first kvstore "t['samples'].update(threadCPUDelta=[0] * 4, weight=[-3] * 4)")" 'active -3000000 ns -3000000'
	for case in 'tracing-ms/active 2500000 ns 2500000' 'bytes/- 2.5 bytes -'; do
		assert_equal "$(first kvstore "t['samples'].update(threadCPUDelta=None, weight=[2.5] * 4, weightType='${case%/*}')")" "${case#*/}"
	done
	assert_equal "$(first kvstore "t['samples'].update(threadCPUDelta=None, weight=None, weightType='tracing-ms')")" 'active 1000000 ns 1000000'
	assert_equal "$(first kvstore "t['nativeAllocations'] = columns(time=[1], weight=[64], stack=[3])" 5)" 'native_allocations 64 bytes -'
}

@test "each version of the processed form gives the same events" {
	local step steps="t['funcTable'].update(fileName=[5] * 5, lineNumber=[7] * 5)"
	changed kvstore "$steps" | named >first
	assert grep -q '@stack=main;kv::Server::serve;kv::Table::find;hash' first
	for step in "t['samples']['time'] = [1, 2, 3.25, 4]; del t['samples']['timeDeltas']" \
		"t['libs'] = p.pop('libs')" \
		"p['libs'] = t.pop('libs'); s = p['shared'] = {'stringArray': t.pop('stringArray')}" \
		"s['sources'] = columns(filename=[0, 5]); t['funcTable'].update(fileName=None, source=[1] * 5)" \
		"s.update({key: t.pop(key) for key in list(t) if key.endswith('Table')})" \
		"s['stackTable'] = columns(frame=list(range(5)), prefixOffset=[0, 1, 1, 1, 4])" \
		"s['frameTable']['lib'] = [0] * 5; del s['resourceTable']['lib']"; do
		steps+=$'\n'$step
		changed kvstore "$steps" | named | diff first -
	done

	run -0 --separate-stderr named < <(changed kvstore "p['meta']['preprocessedProfileVersion'] = 71")
	assert_said 'version 71 of the processed form'
	run -0 named -q < <(changed kvstore "p['profilerOverhead'] = []; t['jsTracer'] = columns(events=[0])")
	assert_trailer firefox.unread_tables=1
}

@test "keys may come in any order, with any blanks, from a pipe or packed" {
	local reverse="p = json.loads(json.dumps(p), object_pairs_hook=lambda pairs: dict(pairs[::-1]))"
	sorted() { grep -v '^[PT]' | tr '\t' '\n' | sort; }
	for fixture in browser kvstore; do
		changed $fixture '' | named | sorted >first
		for change in "$reverse" "options = {'sort_keys': True, 'indent': 2}"; do
			changed $fixture "$change" | gzip | any2ev --symbols "$FIXTURES/symbols" | sed s/any2ev/firefox2ev/ | sorted | diff first -
		done
	done
	changed browser "t['markers'] = rows(' '.join(MARKER.split()[::-1]), *(row[::-1] for row in t['markers']['data']))" |
		named | diff - <(named "$RAW")
}

@test "long columns, strings and payloads are read alike wherever a window ends" {
	changed kvstore "import random; rng = random.Random(1); n = 30000; p['meta']['startTime'] = 0
digits = lambda: rng.randrange(10 ** rng.randrange(1, 11))
t['samples'] = columns(stack=[rng.choice([0, 1, 2, 3, 4, None]) for _ in range(n)], time=[digits() / 10 ** rng.randrange(7) for _ in range(n)],
	threadCPUDelta=[digits() for _ in range(n)])
t['markers'] = columns(name=[5] * n, phase=[1] * n, startTime=[1] * n, endTime=list(range(1, n + 1)),
	data=[{'a': [{'b': ''.join(rng.choices('\\\\\"]}[{x', k=rng.randrange(90)))}]} for _ in range(n)])
options = {'separators': (',', ':')}" >long.json
	assert_as_python long.json
	firefox2ev -q long.json >first
	for path in portable baseline; do
		EVTOOLS_VECTORS=$path firefox2ev -q long.json | cmp first -
	done

	# These take the samples of a stack all at once.
	assert_same_as_through_text long.json evstat
	assert_same_as_through_text long.json evstat -e wall
	assert_same_as_through_text long.json evstat -c count,max
	diff <(evinfo long.json | grep -A9 '^holds\|^sampled' | grep -v 'note\|^\$\|[a-z];\|symbols') \
		<(evinfo first | grep -A9 '^holds\|^sampled' | grep -v 'note\|^\$\|[a-z];\|symbols')
}

@test "names come from samply's file of symbols, and else from the recorded build alone" {
	leaves() { pick 6 <<<"$output" | uniq | xargs; }
	gzip <"$PROCESSED" >profile.json.gz
	run -0 --separate-stderr firefox2ev profile.json.gz
	assert_equal "$(leaves)" 'kvstore+0x300 kvstore+0x210 kvstore+0x410'
	assert_said 'addresses with no function, mostly in kvstore, .*\.syms\.json'

	for name in profile.json.syms.json profile.syms.json; do
		echo '{"string_table": ["UNKNOWN", "mix(int)"], "data": [{"debug_name": "kvstore", "code_id": "",
			"debug_id": "04030201-0605-0807-090a-0b0c0d0e0f10", "known_addresses": [[768, 1]],
			"symbol_table": [{"rva": 0, "symbol": 0}, {"rva": 768, "size": 256, "symbol": 1}]}]}' >$name
		run -0 named profile.json.gz
		assert_equal "$(leaves)" 'mix(int) kv::Table::find compact'
		sed -i s/04030201/04030202/ $name
		run -0 named -m profile.json.gz
		assert_equal "$(leaves)" 'hash _ZN2kv5Table4findERKSs compact'
		truncate -s 60 $name
		run -3 --separate-stderr named profile.json.gz
		assert_said "$name: byte [0-9]+: the input is cut"
		rm $name
	done

	run -0 named < <(changed kvstore "del KVSTORE['codeId']")
	assert_equal "$(leaves)" 'hash kv::Table::find compact'
	for change in "KVSTORE['codeId'] = 'ff' * 20" "KVSTORE.update(codeId=None, breakpadId='F' * 33)"; do
		run -0 --separate-stderr named < <(changed kvstore "$change")
		assert_said 'kvstore here is not the build that was recorded'
		refute_output --partial hash
	done
}

@test "a raw profile's return address belongs to the call before it" {
	run -0 named < <(changed browser "c = p['processes'][0]['threads'][0]; p['threads'] = []
c['stringTable'][1] = c['stringTable'][3] = '0x7f0000000300'; c['stringTable'][2] = 'read (in libc.so) + 12'")
	assert_picked @stack '(root);kv::Table::find;read' '(root);kv::Table::find;read' '(root);kv::Table::find;hash'
}

@test "damage is counted and placed, and the rest is kept" {
	check() {
		run -3 --separate-stderr named < <(changed "$1" "$2")
		assert_trailer "firefox.$3=1"
		assert_equal "$(pick 6 <<<"$output" | wc -l)" "$4"
	}
	check kvstore "t['samples']['stack'][1] = 'x'" bad_cells 4
	assert_said 'byte [0-9]+: expected a number'
	check kvstore "t['samples']['stack'][1] = 99" missing_stacks 4
	check kvstore "t['samples']['timeDeltas'].pop()" bad_samples 3
	check kvstore "t['stackTable']['prefix'][0] = 3" bad_stacks 4
	check kvstore "t['stackTable']['frame'][4] = 99" missing_frames 4
	check kvstore "t['markers']['phase'] = [7]" bad_markers 4
	check kvstore "p['threads'].insert(0, 7)" bad_records 4
	check kvstore "t['samples'] = [{}]" bad_records 0
	check browser "t['samples']['data'][0] = {}" bad_cells 7
	check browser "p['counters'][0]['samples']['data'][0] = [1]" bad_counters 8

	run -3 --separate-stderr named < <(head -c 1200 "$RAW")
	assert_said 'the input is cut'
	assert_line --partial '@stack=(root);Paint'

	run -1 firefox2ev <<<'{"meta": {"stackwalk": 1}}'
	assert_output --partial 'it has no "threads"'
	run -1 firefox2ev < <(changed browser "for _ in range(20): p = {'libs': [KVSTORE], 'processes': [p]}")
	assert_output --partial 'nested over 16 deep'
}

@test "memory does not follow the samples or the markers" {
	needs_plain_build
	changed kvstore "n = 1500000; t['samples'] = columns(stack=[3] * n, timeDeltas=[1] * n, threadCPUDelta=[1000] * n)
t['markers'] = columns(name=[5] * n, phase=[0] * n, startTime=[1] * n, data=[None] * n)" >many.json
	EVTOOLS_THREADS=1 within_memory 24 firefox2ev -q many.json | grep -c '^I' >count
	assert_equal "$(<count)" 3000000
}

@test "every sample and marker of the Firefox Profiler's own old profiles is read" {
	needs_corpus
	assert_as_python "$EVTOOLS_CORPUS/firefox/gecko.json"
	assert_as_python "$EVTOOLS_CORPUS/firefox/processed.json"
}

@test "samply's import of a recording has the functions that perf reports" {
	needs samply
	needs_recording
	for flags in '' -no-pie '-Wl,--build-id=none'; do
		build_app -fno-omit-frame-pointer ${flags:+"$flags"}
		record_faults -g -o app.data ./app
		samply import --save-only -o profile.json app.data 2>/dev/null
		assert_as_python profile.json
		perf report -i app.data --stdio --no-children -g none -F sample,sym --dsos app 2>/dev/null |
			awk '$2 == "[.]" && $3 !~ /^0x|^_init$/ { print $1 "\t" $3 }' | sort >theirs
		assert grep -q $'^3[0-9]\ttouch$' theirs
		evstat -q -b library -b name -c count profile.json | sed -n "s,\tapp\t,\t,p" | sort | comm -23 theirs - | diff /dev/null -
	done

	record -e cpu-clock -F 2000 --sample-cpu -g -o timed.data awk 'BEGIN { while (i++ < 3e6); }'
	samply import --save-only --per-cpu-threads -o profile.json timed.data 2>/dev/null
	assert_equal "$(evstat -q -b category -c count,self profile.json | tail -1)" \
		"$(perf script -i timed.data -F period | awk 'NF { n++; sum += $1 } END { print n "\t" sum "\tcpu" }')"
}
