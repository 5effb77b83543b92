#!/usr/bin/env bats

load support/common
load support/pftrace

# Converts buffer events, each "time, type, frame", and keeps the phases: time, length, track, name.
phases() {
	convert "b''.join(buffer(*each) for each in [$1])"
	output=$(awk -F'\t' -v OFS='|' '/^X/ && $5 !~ /^Buffer/ { print $2, $3, $5, $6 (/@open=end/ ? " open" : "") }' <<<"$output")
}

# The values of some arguments on each event that has the first.
values() {
	output=$(awk -F'\t' -v keys="$1" 'BEGIN { n = split(keys, key, ",") }
		{ split("", value); for (i = 7; i <= NF; i++) value[substr($i, 1, index($i, "=") - 1)] = substr($i, index($i, "=") + 1) }
		key[1] in value { for (i = 1; i <= n; i++) printf "%s%s", key[i] in value ? value[key[i]] : "absent", i < n ? "|" : "\n" }' <<<"$output")
}

# Arrows are the steps and finishes of flows that have started.
arrows() {
	awk -F'\t' '/^[tf]/ && $7 in live { n++ } /^[st]/ { live[$7] } /^f/ { delete live[$7] } END { print n }'
}

real() {
	pftrace2ev -q "$EVTOOLS_CORPUS/pftrace/$1".pftrace*
}

@test "the fixtures are what their script makes" {
	build pftrace 'frames()' | cmp - "$FIXTURES/frames.pftrace"
	build pftrace 'probes()' | cmp - "$FIXTURES/probes.pftrace"
	build pftrace 'sdk()' | cmp - "$FIXTURES/sdk.pftrace"
}

@test "frames: packets out of order give each phase, and the latencies at a present" {
	run -0 --separate-stderr pftrace2ev "$FIXTURES/frames.pftrace"
	assert_silent
	assert_has_events 'M|-|-|-|-|clock|kind=boottime|epoch=1700000000000000000' 'P|-|-|20|-|com.example.map' \
		'X|20500000|0|-|Buffer: 9 Map|PresentFenceSignaled|frame_number=41|layer_name=Map|queue_to_acquire_time=2000000|acquire_to_latch_time=2500000|latch_to_present_time=3000000' \
		'X|27000000|0|-|Buffer: 4 Map|PresentFenceSignaled|frame_number=42|layer_name=Map|queue_to_acquire_time=0|acquire_to_latch_time=4000000|latch_to_present_time=5000000'
	output=$(grep -E 'APP_|GPU_|SF_|Display_' <<<"$output")
	assert_events 'X|10000000|3000000|-|APP_9 Map|41|frame_number=41|layer_name=Map' \
		'X|13000000|2000000|-|GPU_9 Map|41|frame_number=41|layer_name=Map' \
		'X|16000000|3000000|-|APP_4 Map|42|frame_number=42|layer_name=Map' \
		'X|17500000|3000000|-|SF_9 Map|41|frame_number=41|layer_name=Map' \
		'X|20500000|6500000|-|Display_Map|41|frame_number=41|layer_name=Map' \
		'X|22000000|5000000|-|SF_4 Map|42|frame_number=42|layer_name=Map' \
		'X|27000000|0|-|Display_Map|42|frame_number=42|layer_name=Map|@open=end'
}

@test "frames: every type has its name and duration, and absent fields their defaults" {
	convert "b''.join(buffer(n, n, duration=n) for n in range(15)) + buffer(15, None, layer=None) + buffer(16, POST, id=None)"
	assert_said 'no buffer id'
	assert_trailer pftrace.bad_buffer_events=1
	assert_has_events 'X|15|0|-|Buffer: 9 |unknown_event|frame_number=0|layer_name=no_layer_name|queue_to_acquire_time=0|acquire_to_latch_time=0|latch_to_present_time=15'
	assert_equal "$(grep 'Buffer: 9 Map' <<<"$output" | cut -f 3,6 | xargs)" \
		'0 unspecified_event 1 Dequeue 2 Queue 3 Post 4 AcquireFenceSignaled 5 Latch 6 HWCCompositionQueued 7 FallbackComposition 8 PresentFenceSignaled 9 ReleaseFenceSignaled 10 Modify 11 Detach 12 Attach 13 Cancel 14 unknown_event'
}

@test "frames: an acquire strictly after the dequeue and before the queue leaves no GPU slice" {
	phases '(10, DEQUEUE), (20, ACQUIRE, 1), (30, QUEUE, 1)'
	assert_events '10|20|APP_9 Map|1'
	phases '(10, DEQUEUE), (10, ACQUIRE, 1), (30, QUEUE, 1), (35, POST)'
	assert_events '10|20|APP_9 Map|1' '30|5|GPU_9 Map|1 open'
}

@test "frames: a queue with no dequeue has no APP slice, and opens GPU even after the acquire" {
	phases '(10, ACQUIRE, 1), (20, QUEUE, 1), (50, ACQUIRE, 2)'
	assert_events '20|30|GPU_9 Map|1'
}

@test "frames: a missing queue or a cancel abandons the APP slice, and later ones nest in it" {
	phases '(10, DEQUEUE, 7), (20, LATCH, 7), (30, PRESENT, 7)'
	assert_events '10|20|APP_9 Map|0 open' '20|10|SF_9 Map|7' '30|0|Display_Map|7 open'
	phases '(10, DEQUEUE), (15, CANCEL), (20, DEQUEUE), (25, DEQUEUE), (30, QUEUE, 8), (40, ACQUIRE, 8)'
	assert_events '10|30|APP_9 Map|0 open' '20|20|APP_9 Map|0 open' '25|5|APP_9 Map|8' '30|10|GPU_9 Map|8'
}

@test "frames: GPU and SF never end if another phase comes first" {
	phases '(1, QUEUE, 1), (2, QUEUE, 2), (3, LATCH, 2), (4, ACQUIRE, 2), (5, LATCH, 3), (6, QUEUE, 4),
		(7, DEQUEUE), (8, LATCH, 5), (9, DEQUEUE), (10, PRESENT, 5)'
	assert_events '1|9|GPU_9 Map|1 open' '2|8|GPU_9 Map|2 open' '3|7|SF_9 Map|2 open' '5|5|SF_9 Map|3 open' \
		'6|4|GPU_9 Map|4 open' '7|3|APP_9 Map|0 open' '8|2|SF_9 Map|5 open' '9|1|APP_9 Map|9 open' \
		'10|0|Display_Map|5 open'
}

@test "frames: a present with no latch changes only the display, which each layer's buffers share" {
	phases "(10, PRESENT, 1, 1, 'a'), (15, PRESENT, 0, 1, 'b'), (20, PRESENT, 2, 2, 'a')"
	assert_events '10|10|Display_a|1' '15|5|Display_b|15 open' '20|0|Display_a|2 open'
}

@test "frames: state belongs to a buffer and its layer, and outlasts a frame" {
	phases "(10, DEQUEUE, 0, 1, '2a'), (20, DEQUEUE, 0, 12, 'a'), (25, DEQUEUE, 0, 1, 'a'),
		(30, QUEUE, 5, 1, '2a'), (40, ACQUIRE, 5, 1, '2a')"
	assert_events '10|20|APP_1 2a|5' '20|20|APP_12 a|20 open' '25|15|APP_1 a|25 open' '30|10|GPU_1 2a|5'
	convert "b''.join(buffer(*each) for each in [(10, QUEUE), (13, ACQUIRE), (20, LATCH), (50, QUEUE), (60, ACQUIRE)])"
	values queue_to_acquire_time,acquire_to_latch_time,latch_to_present_time
	assert_events '0|0|10' '3|-13|13' '3|7|0' '0|7|30' '10|-40|40'
}

@test "timeline: frames overlap on lanes, and each app frame flows to its display frame once" {
	convert "surface(1, ACTUAL, 1, 50, 60) + surface(2, ACTUAL, 2, 51, 60) + frame_end(3, 1) + frame_end(4, 2) \
		+ display(5, EXPECTED, 3, 60) + display(5, ACTUAL, 4, 60) + frame_end(6, 4) + display(7, ACTUAL, 5, 60) + frame_end(8, 5)"
	assert_has_events 'X|5|3|10|Expected Timeline|60|Display frame token=60|@open=end' \
		's|1|-|20|Actual Timeline|50|@id=frame:1' 'f|5|-|10|Actual Timeline|60|@id=frame:1' \
		's|2|-|20|Actual Timeline|51|@id=frame:2|@lane=1' 'f|5|-|10|Actual Timeline|60|@id=frame:2'
	assert_equal "$(grep -c '^[sf]' <<<"$output")" 4
	assert_line --regexp $'^X\t2\t2\t20\tActual Timeline\t51\t.*\t@lane=1$'
}

@test "timeline: a repeated expectation is ignored, and bad starts, ends and times are counted" {
	convert "surface(1, EXPECTED, 1, 50, 60) + surface(2, EXPECTED, 2, 50, 60) + surface(2, EXPECTED, 3, 50, 60, pid=21) \
		+ frame_end(3, 1) + frame_end(4, 2) + frame_end(4, 3) + frame_end(5, 99) + frame_end(5, None) \
		+ surface(6, ACTUAL, None, 1, 1) + surface(6, ACTUAL, 7, None, 1) + surface(6, ACTUAL, 7, 1, None) \
		+ surface(6, ACTUAL, 7, 1, 1, pid=None) + display(6, ACTUAL, 7, None) \
		+ display(2**63 - 10**9, ACTUAL, 8, 1) + display(-5, ACTUAL, 9, 1)"
	assert_events 'X|1|2|20|Expected Timeline|50|Surface frame token=50|Display frame token=60|Layer name=Map' \
		'X|2|2|21|Expected Timeline|50|Surface frame token=50|Display frame token=60|Layer name=Map'
	assert_trailer status=ok pftrace.lone_frame_ends=1 pftrace.bad_frames=6 pftrace.bad_frame_times=1 pftrace.bad_times=1
}

@test "timeline: each argument has its field, its words and its default" {
	keys='Present type,On time finish,GPU composition,Prediction type,Jank severity type,Present Delay (ms),Jank Severity Score'
	keys+=',Jank Metadata (debugging only),Present type (experimental),Jank type (experimental),Jank tag (experimental),Is Buffer?'
	keys+=',Vsync Resynced Jitter (ms),Latched fence state,Animation Time (ms),Latched unsignaled count,Addressable unsignaled latch count'
	convert "surface(1, ACTUAL, 1, 1, 1, single(13, .5), single(14, 1.5), single(15, 2), single(18, 3), single(20, 4), \
			f6=2, f7=1, f8=1, f10=1, f11=1, f12=2, f16=64, f17=3, f19=2) \
		+ surface(2, ACTUAL, 2, 1, 1) + surface(3, ACTUAL, 3, 1, 1, f6=9, f9=1, f10=2, f11=0, f19=3) \
		+ display(4, ACTUAL, 4, 2, single(10, .5), single(11, 2), single(14, 3), f4=5, f5=1, f8=3, f9=3, f12=8, f13=1, f15=6, f16=7)"
	values "$keys"
	assert_events 'Late Present|1|1|Valid Prediction|Partial|0.5|2.0|3.0|Early Present|App Deadline Missed|Self Jank|Yes|1.5|Latched Unsignaled|4.0|absent|absent' \
		'Unspecified Present|0|0|Unspecified Prediction|Unknown|0.0|0.0|0.0|Unspecified Present|Unspecified|Unspecified|Unspecified|0.0|absent|absent|absent|absent' \
		'9|0|0|Expired Prediction|None|0.0|0.0|0.0|Unspecified Present|Unspecified|Unspecified|No|0.0|Delayed Latch Fence Unsignaled|absent|absent|absent' \
		'Unknown Present|1|0|Unknown Prediction|Full|0.5|2.0|3.0|On-time Present|Display HAL|Self Jank|absent|absent|absent|absent|6|7'
}

@test "timeline: a jank mask gives its types in order, and the first tag that fits" {
	masks='enumerate([0, 1, 66, 4096, 32, 128, 512, 1024, 2048, 8192, 16384, 32768, 640])'
	convert "b''.join(surface(n, ACTUAL, n, 1, 1, f9=mask) for n, mask in $masks) + surface(20, ACTUAL, 20, 1, 1, f6=4, f9=1)"
	values 'Jank tag'
	assert_events Unspecified 'No Jank' 'Self Jank' 'Self Jank' 'Other Jank' 'Buffer Stuffing' 'SurfaceFlinger Stuffing' 'No Jank' \
		'Non-perceivable Jank' 'Non-perceivable Jank' 'No Jank' 'Non-perceivable Jank' 'No Jank' 'Dropped Frame'
	convert "b''.join(display(n, ACTUAL, n, 1, f7=mask) for n, mask in enumerate([1, 64, 128, 1024, 65534]))"
	values 'Jank tag,Jank type'
	assert_events 'No Jank|None' 'No Jank|App Deadline Missed' 'No Jank|Buffer Stuffing' 'Dropped Frame|Dropped Frame' \
		'Self Jank|SurfaceFlinger Scheduling, Prediction Error, Display HAL, SurfaceFlinger CPU Deadline Missed, SurfaceFlinger GPU Deadline Missed, App Deadline Missed, App Resynced Jitter, Buffer Stuffing, Unknown Jank, SurfaceFlinger Stuffing, Dropped Frame, Non Animating, Display not ON, ModeChange in progress, PowerModeChange in progress'
}

@test "track events: defaults, interned texts, a clock of steps, counters, flows and deflate" {
	run -0 --separate-stderr pftrace2ev "$FIXTURES/sdk.pftrace"
	assert_silent
	assert_events 'M|-|-|-|-|clock|kind=boottime' 'P|-|-|30|-|game' 'T|-|-|30|31|main' \
		'X|6000|4000|30|31|draw|@cat=game|level=3' 's|6000|-|30|31|draw|@id=7' 'I|7000|-|30|31|tick|size={"w":640,"h":[0.5]}' \
		'C|8000|-|30|-|memory|value=2048' 'X|9000|3000|30|loader|load' 'f|9000|-|30|loader|load|@id=7' 'C|11000|-|30|-|memory|value=3072'
}

@test "a zstd packet is read in its place" {
	zstd <"$FIXTURES/frames.pftrace" >inner
	convert "packet(f133=open('inner', 'rb').read())"
	assert_output "$(pftrace2ev "$FIXTURES/frames.pftrace")"
}

@test "tracks: late descriptors, parents, merged and unmerged siblings, states and process trees" {
	convert "event(1, BEGIN, 'a', track=3) + event(2, BEGIN, 'b', track=4) + event(3, END, track=3) + event(4, END, track=4) \
		+ event(5, INSTANT, 'c', track=5) + event(6, INSTANT, 'first', track=6) + event(7, INSTANT, 'd', track=7) \
		+ event(8, STATE, 'on', track=3) + event(9, STATE, 'off', track=3) + event(11, STATE, track=3) + event(12, END, track=3) \
		+ thread(2, 10, 11) + track(3, 'io', 2, f12=4) + track(4, 'io', 2) + track(5, 'io', 2, f15=2) + track(7, '42', 7) \
		+ packet(f2=m(f1=m(f1=10, f3='app'), f2=m(f1=11, f2='main', f3=10)))"
	assert_events 'P|-|-|10|-|app' 'T|-|-|10|11|main' 'T|-|-|10|io||@sort=4|@parent=11' 'T|-|-|10|io #2|io|@parent=11' \
		'X|1|2|10|io|a' 'X|2|2|10|io|b|@lane=1' 'I|5|-|10|io #2|c' 'I|6|-|-|first|first' "I|7|-|-|'42|d" \
		'X|8|1|10|io|on' 'X|9|2|10|io|off'
	assert_trailer order.lone_ends=1
}

@test "arguments keep their types, and an end's join its begin's" {
	convert "event(1, BEGIN, 'a', arg('b', f2=1), arg('u', f3=2**64 - 1), arg('i', f4=-2), arg('d', f5=2.0), arg('s', f6='12\t'), \
			arg('p', f7=255), arg('j', f9='{\"a\": 1}'), arg('js', f9='\"x\"'), arg('bad', f9='{'), arg('none'), arg('pb', f14=b'\xab'), \
			arg('old', f8=m(f1=1, f2='k', f3=m(field(4, m(f5=1)), field(4, m(f8='x')), f1=2))), \
			arg('odd', field(12, m(f7=16)), field(12, m(f5=float('nan'))), field(12, m(f9='[2]'))), field(22, 'x'), field(22, 'y')) \
		+ event(2, END, None, arg('i', f4=3), field(33, m(f2='a.c', f4=7)))"
	assert_events "X|1|1|-|-|a|@cat=x,y|b=true|u=18446744073709551615|d=2.0|s='12\\t|p=0xff|j={\"a\": 1}|js=x|bad='{|none=null|pb=ab|old={\"k\":[1,\"x\"]}|odd=[\"0x10\",\"nan\",[2]]|i=3|source.file=a.c|source.line=7"
}

@test "arguments nest up to the limit, and are cut past it" {
	nested="lambda n: event(1, INSTANT, 'a', arg('k', __import__('functools').reduce(lambda inner, _: field(12, inner), range(n), m(f4=7))))"
	convert "($nested)(256)"
	assert_output --regexp 'k=(\[{128}){2}7(]{128}){2}'
	convert "($nested)(20000)" 3
	assert_output --regexp 'k=(\[{128}){2}null(]{128}){2}'
	assert_said 'byte 0: an argument nests deeper than the limit of 256'
}

@test "clocks: the last snapshot before a time, a chain, a late snapshot, and no way at all" {
	instant="lambda at, clock, name: packet(at=at, f58=clock, f11=m(f9=INSTANT, f23=name))"
	convert "(lambda at: at(7, 5, 'late') + snapshot((3, 100), (6, 1000)) + snapshot((3, 200), (6, 3000)) + at(50, 3, 'before') \
		+ at(199, 3, 'first') + at(200, 3, 'second') + snapshot((64, 1, 1, 10), (3, 300)) + packet(at=2, f58=64, f39=b'') \
		+ at(3, 64, 'steps') + snapshot((5, 0), (6, 9000)) + at(20000, 4, 'alone'))($instant)"
	assert_said 'no snapshot ties'
	keep I 2,6
	assert_events '950|before' '1099|first' '3000|second' '3150|steps' '9007|late' '20000|alone'
}

@test "a loss is marked, what depends on it is skipped, and each sequence has its own state" {
	convert "(lambda start, use: start(1, 'one') + start(2, 'two') + use(1, 1) + use(2, 2) + use(3, 1, f42=1) + use(4, 1) \
		+ use(5, 2) + use(5, 3) + start(1, 'again') + use(6, 1))( \
		lambda on, name: packet(on=on, f13=1, f42=1 if name != 'again' else None, f12=m(f2=m(f1=1, f2=name))), \
		lambda at, on, **more: packet(at=at, on=on, f13=2, f11=m(f9=INSTANT, f10=1), **more))"
	assert_has_events 'I|1|-|-|-|lost|@cat=ev.loss|sequence=1'
	assert_trailer status=ok pftrace.losses=1 pftrace.stateless_packets=3
	keep I 2,6
	assert_events '1|one' '1|lost' '2|two' '5|two' '6|again'
}

@test "extra counter values pair with their tracks by position, and sums start again with the state" {
	convert "packet(f13=1, f59=m(f11=m(f31=5))) + thread(2, 1, 2) + track(5, None, 2, f8=m(f1=1, f4=1000, f5=1)) + track(6, 'd', f8=b'') \
		+ event(1, INSTANT, 'a', field(12, 2)) + event(2, INSTANT, 'b', field(12, varint(3)), field(45, 6), field(46, .5)) \
		+ packet(f13=1) + event(3, COUNTER, None, field(30, 1), track=5)"
	keep C
	assert_events 'C|1|-|1|2|thread_time|@unit=ns|value=2000' 'C|2|-|1|2|thread_time|@unit=ns|value=5000' 'C|2|-|-|-|d|value=0.5' 'C|3|-|1|2|thread_time|@unit=ns|value=1000'
}

@test "a flow id's first use in time starts it, and a terminating one frees it" {
	convert "b''.join(event(at, INSTANT, 'a', fixed(number, 5)) for at, number in [(2, 47), (1, 47), (4, 47), (3, 48)]) \
		+ b''.join(legacy(at, 'X', 'b', f3=0, f8=6, f13=way) for at, way in [(4, 3), (5, 2), (6, 1), (7, 1)])"
	assert_trailer pftrace.lone_flow_steps=1
	assert_has_events 'X|1|0|-|-|a'
	keep stf 1,2,7
	assert_events 's|1|@id=5' 't|2|@id=5' 'f|3|@id=5' 's|4|@id=5' 's|5|@id=6' 's|5|@id=6.1' 'f|6|@id=6' 'f|7|@id=6.1'
}

@test "legacy events keep their letters, ids, threads and old times" {
	convert "packet(f13=1, f44=m(f1=1, f2=2, f6=10)) + legacy(0, 'X', 'x', field(1, 5), f3=2) + legacy(0, 'i', 'i', field(16, 20), f14=1, f19=3) \
		+ legacy(30000, 'b', 'a', f10=16, f7='s') + legacy(31000, 'F', 'old', f6=1) + legacy(32000, 'f', 'fl', field(22, 'c'), f6=2) \
		+ legacy(33000, 'C', 'n', arg('v', f4=1)) + legacy(34000, 'O', 'object')"
	assert_events 'X|15000|2000|1|2|x' 'I|20000|-|1|3|i|@scope=global' 'b|30000|-|1|2|a|@id=s:0x10' 'e|31000|-|1|2|old|@id=old:0x1|@scope=global' \
		'f|32000|-|1|2|fl|@cat=c|@id=c:fl:0x2|@bind=next' 'C|33000|-|1|2|n|v=1'
	assert_trailer pftrace.other_events=1
}

@test "kinds that are not read are counted by name, and said in one line" {
	convert "packet(f33=b'') + packet(f56=b'') * 3 + packet(f68=b'') + packet(f150=b'') + packet(f9000=b'')"
	assert_said '^pftrace2ev: in.pftrace: skipped the packet heap_graph, .*\(3 in all\), and 3 of other kinds, which -v lists$'
	assert_trailer status=ok pftrace.skipped.heap_graph=3 pftrace.skipped.trace_config=1
}

@test "a cut or damaged packet gives its offset, the rest of the trace, and exit 3" {
	build pftrace "(lambda bad: b''.join((event(1, INSTANT, 'a') + damage + event(3, INSTANT, 'c') + event(4, INSTANT, 'd')).hex().encode() + b'\n'
		for damage in [bad[:-1] + b'\xff', bad[:8] + b'\xff' + bad[9:], b'\x55' + bad[1:], b'\n\x18' + bad[2:], b'\n\x03' + bad[2:],
		b'\n\x7f' + bad[2:], b'\n' + varint(2**40) + bad[2:], bad[:5], bytes(500), deflated(bad)[:-1] + b'x', deflated(deflated(bad))]
		))(packet(at=2, f11=m(f9=INSTANT, f11=1)))" | sed 's/../\\x&/g' >cases
	while read -r -u 5 bytes; do
		printf %b "$bytes" >in.pftrace
		run -3 --separate-stderr pftrace2ev in.pftrace
		# The first packet has 14 bytes.
		assert_said '^pftrace2ev: in.pftrace: byte 14: '
		assert_output --regexp $'I\t1\t-\t-\t-\ta\n.*I\t3\t-\t-\t-\tc\nI\t4\t-\t-\t-\td\n'
	done 5<cases
	assert_equal "$(wc -l <cases)" 11
	convert "(event(1, INSTANT, 'a') * 2)[:-1]" 3
	assert_said 'byte 14: a packet runs past the end of the input'
	assert_events 'I|1|-|-|-|a'
}

@test "a compression bomb is refused, and a field that repeats costs no more than its size" {
	needs_plain_build
	build pftrace 'packet(f50=zlib.compress(bytes(65 << 20), 1))' >bomb
	run -1 pftrace2ev bomb
	assert_output --partial 'over the limit of 64 MiB'
	build pftrace 'packet(f60=field(3, field(2, "")) * 100000)' >merges
	run -1 within_memory 400 pftrace2ev merges
	assert_output --partial 'no event could be read'
}

@test "fxt2ev reads the Perfetto trace in its blobs, wherever they divide it" {
	cp "$FIXTURES/sdk.pftrace" inner
	for size in 1 7 100 9999; do
		build fxt "MAGIC + b''.join(blob('p', 3, open('inner', 'rb').read()[at:at + $size]) + rate(10**9) for at in range(0, 999, $size))" >in.fxt
		run -0 --separate-stderr fxt2ev in.fxt
		assert_silent
		assert_equal "$(grep -v '^[#M]' <<<"$output")" "$(pftrace2ev inner | grep -v '^[#M]')"
	done
	build fxt "MAGIC + blob('p', 3, b'\n\x20cut')" >in.fxt
	run -1 --separate-stderr fxt2ev in.fxt
	assert_said 'byte 24: a packet runs past the end'
}

@test "real: graphics frames have Perfetto's slices, tracks and arguments" {
	needs_corpus
	real graphics-frames | sed $'/\t@open=end/{s///;s/\t[0-9]*\t-\t/\t-1\t-\t/;}' | sed $'s/\t[a-z_]*=/\t/g' |
		awk -F'\t' -v OFS=, '/^X/ { print $2, $3, "\"" $5 "\"", "\"" $6 "\"", $7, $9, $10, $11 }' | sort >ours
	sed 1d "$EVTOOLS_CORPUS/answers/graphics-frames.csv" | sort | diff - ours
}

@test "real: Android's and Chromium's traces have Perfetto's totals and flows" {
	needs_corpus
	for each in android12-emulator-frametimeline=161 chromium156-compressed=944; do
		real "${each%=*}" >out.ev
		assert_totals "$EVTOOLS_CORPUS/answers/${each%=*}.csv" <out.ev
		assert_equal "$(arrows <out.ev)" "${each#*=}"
	done
}

@test "real: Chrome's page loads have Perfetto's totals and flows, but for a fault of Perfetto's" {
	needs_corpus
	real chrome-page-loads >out.ev
	# Chrome ends each phase of a navigation with an empty name, which Perfetto matches to no begin:
	# there they all last until the navigation ends, and those of 0xa for ever. Moving our ends
	# likewise gives its totals.
	awk -F'\t' -v OFS='\t' '/^e/ && $6 == "" { held[$8]++; next }
		$6 == "NavigationRequest" && $8 == "@id=0xa" { $8 = "@id=apart" }
		/^e/ && $6 == "NavigationRequest" { for (; held[$8] > 0; held[$8]--) print } { print }' out.ev |
		assert_totals "$EVTOOLS_CORPUS/answers/chrome-page-loads.csv"
	# These ten rows change when each phase ends where Chrome ends it. The sums are those of the
	# packets' own timestamps, with each end closing the last begin of its id.
	assert_totals "$EVTOOLS_CORPUS/answers/chrome-page-loads.csv" BeginNavigation=10,67531934 \
		DidCommitNavigation=13,14940160 Initializing=14,197302988 OnResponseStarted=9,100039436 \
		ReadyToCommitNavigation=10,912838580 ResponseStarted=1,90625 'Same document=5,51555839' \
		WillCommitWithoutUrlLoader=1,435416 WillProcessResponse=9,58504329 WillStartRequest=9,2759319234 <out.ev
	assert_equal "$(arrows <out.ev)" 6007
}

@test "real: the SDK's counter has all its values" {
	needs_corpus
	assert_equal "$(real sdk-example | awk -F= '/^C/ { n++; sum += $NF } /^[XI]/ { n = "slices" } END { print n, sum }')" '30001 30000'
}
