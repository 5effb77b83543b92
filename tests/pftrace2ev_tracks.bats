#!/usr/bin/env bats
# pftrace2ev: which process, thread, track and slice an event belongs to, and what is counted.

load support/common
load support/pftrace

# Thread 1/2 has slices, each "time, kind, name, flow fields". Thread 1/3 ends flow 7 at 900.
flows() {
	convert "thread(2, 1, 2) + thread(3, 1, 3) + b''.join(event(*each, track=2) for each in [$1]) +
		event(900, INSTANT, 'to', fixed(48, 7), track=3)"
	keep s 2
}

@test "a counter keeps its unit, its description and its event's arguments, through ev2pftrace too" {
	convert_case counter-units
	assert_silent
	local expected=('C|100|-|-|-|mem|@unit=bytes|@description=what it means|@arg.why=gc|value=42' 'C|100|-|-|-|power|@unit=mW|value=7')
	assert_events "${expected[@]}"
	run -0 bash -c 'ev2pftrace | pftrace2ev' <<<"$output"
	assert_events "${expected[@]}"
}

@test "a track's and a thread's descriptions are kept" {
	convert "track(1, 'q', f14='a queue') + track(2, f4=m(f1=1, f2=2), f14='a thread') + event(1, INSTANT, 'i', track=1)"
	assert_has_events 'T|-|-|-|q||@description=a queue' 'T|-|-|1|2||@description=a thread'
}

@test "Chrome's types name a process and a thread that have no other name" {
	convert_case chrome-thread-types
	assert_events 'P|-|-|10|-|Renderer' 'T|-|-|10|11|ChromeIOThread' 'X|100|100|10|11|a'
	convert "packet(f43=m(f1=1, f4=6)) + packet(f44=m(f1=1, f2=2, f4=8)) + track(3, f4=m(f1=1, f2=3, f5='own'), f7=m(f1=2)) +
		track(4, f4=m(f1=1, f2=4), f7=m(f1=99))"
	assert_events 'P|-|-|1|-|Gpu' 'T|-|-|1|2|Compositor' 'T|-|-|1|3|own' 'T|-|-|1|4|thread type 99'
}

@test "ids are taken out of their pid namespace, though the process tree comes later" {
	convert_case pid-namespaces
	keep X
	assert_events 'X|100|100|500|500|in-a' 'X|150|100|600|600|in-b'
	convert "packet(at=1, f79=500, f60=m(f1=1, f4=m(f1=1, f2=2))) + event(2, INSTANT, 'i', track=1) +
		tree(9, m(each(6, 40, 1), f1=500), threads=(m(each(4, 41, 2), f1=507, f3=500),))"
	keep I
	assert_events 'I|2|-|500|507|i'
}

@test "the system's name for a process wins, a thread's own name wins, and a provisional name never does" {
	convert_case process-named-twice
	keep P
	assert_events 'P|-|-|10|-|com.example.app'
	convert "process(1, 10, 'app') + thread(2, 10, 11, 'a long name of its own') +
		tree(5, m(f1=10, f3='<pre-initialized>'), threads=(m(f1=11, f2='a long name of', f3=10),))"
	assert_events 'P|-|-|10|-|app' 'T|-|-|10|11|a long name of its own'
}

@test "a second descriptor for an id is a new process or thread, unless they started at one time" {
	convert "process(1, 10, 'old') + thread(2, 10, 11, 'a') + event(1, BEGIN, 'x', track=2) +
		thread(3, 10, 11, 'b') + event(2, INSTANT, 'y', track=3) +
		process(4, 10, 'new') + thread(5, 10, 11, 'c') + event(3, INSTANT, 'z', track=5)"
	assert_events 'P|-|-|10|-|old' 'P|-|-|10/2|-|new' 'T|-|-|10|11|a' 'T|-|-|10|11/2|b' 'T|-|-|10/2|11|c' \
		'X|1|0|10|11|x|@open=end' 'I|2|-|10|11/2|y' 'I|3|-|10/2|11|z'
	convert "track(1, f3=m(f1=10, f6='app', f7=5)) + track(2, f3=m(f1=10, f7=5))"
	keep P
	assert_events 'P|-|-|10|-|app'
}

@test "a process tree shows a reused pid by its start, or by a new parent together with a new name" {
	local use="lambda at, pid: packet(at=at, f9=field(1, m(f1=pid, f10=at)))"
	convert "tree(1, m(f1=5, f3='a', f7=1), m(f1=6, f2=2, f3='b'), m(f1=7, f2=2, f3='c')) + ($use)(2, 5) +
		tree(3, m(f1=5, f3='a', f7=3), m(f1=6, f2=4, f3='d'), m(f1=7, f2=1, f3='c')) + ($use)(4, 5)"
	keep PC 1,4,6
	assert_events 'P|5|a' 'P|6|b' 'P|7|c' 'P|5/2|a' 'P|6/2|d' 'C|5|oom_score_adj' 'C|5/2|oom_score_adj'
}

@test "a flow on an end leaves the slice that ends, and moves only when it must" {
	convert_case flow-on-an-end
	assert_events 'X|100|100|10|11|A' 's|199|-|10|11||@id=1' 'X|200|100|10|11|B' 'X|400|100|10|12|C' 'f|400|-|10|12|C|@id=1'
	flows "(100, BEGIN, 'a'), (200, END, None, fixed(47, 7)), (201, BEGIN, 'b')"
	assert_output 200
	flows "(100, BEGIN, 'a'), (150, BEGIN, 'child'), (200, END), (200, END, None, fixed(47, 7))"
	assert_output 149
}

@test "a flow on a begin stays with its slice when a child starts with it" {
	flows "(100, BEGIN, 'a', fixed(47, 7)), (100, BEGIN, 'child'), (150, END), (200, END)"
	assert_output 151
	flows "(100, BEGIN, 'parent'), (100, BEGIN, 'a', fixed(47, 7)), (150, END), (200, END)"
	assert_output 100
	# Its own time comes after the flow's finish.
	flows "(100, BEGIN, 'a', fixed(47, 7)), (100, BEGIN, 'child'), (950, END), (990, END)"
	assert_output 100
	assert_said 'may bind to the wrong one'
}

@test "names and defaults outlast a loss" {
	convert_case loss-keeps-names
	assert_events 'I|100|-|10|11|work' 'I|100|-|10|11|lost|@cat=ev.loss|sequence=1' 'I|200|-|10|11|work'
}

@test "every payload of a packet is read, and one of an unknown kind hides none" {
	convert_case two-payloads
	assert_events 'I|100|-|10|11|a' 'I|150|-|10|11|b' 'I|200|-|10|11|c'
	convert "packet(field(777, 'new'), field(11, m(f9=INSTANT, f23='a')), field(11, m(f9=INSTANT, f23='b')), at=1)"
	assert_events 'I|1|-|-|-|a' 'I|1|-|-|-|b'
	assert_trailer status=ok pftrace.skipped.field_777=1
}

@test "traces that were joined keep their tracks apart, and are noticed" {
	convert_case two-traces-joined
	assert_events 'X|10|20|10|10|first' 'X|20|80|20|20|second'
	assert_said 'as when traces are joined'
	convert "b''.join(packet(f33=b'') + track(1, name) + event(at, BEGIN, 'x', track=1) + event(at + 20, END, track=1)
		for at, name in [(10, 'a'), (20, 'b')])"
	assert_events 'X|10|20|-|a|x' 'X|20|20|-|b|x'
	assert_said 'another trace starts here'
}

@test "unknown jank bits stay as a number, and their frame is not free of jank" {
	convert_case unknown-jank-bit
	output=$(grep -oE $'Jank (type|tag)=[^\t]*' <<<"$output" | sed -n 3,6p)
	assert_events 'Jank type=1048576' 'Jank tag=Unknown Jank' 'Jank type=App Deadline Missed, 1048576' 'Jank tag=Self Jank'
}

@test "a field that is not read is counted by its message, however deep it lies" {
	convert "track(1, f8=m(f7='shared axis', f99=1)) + packet(f12=field(31, m(f1=1)), f555=1) +
		legacy(1, 'i', 'i', f77=1) + packet(at=1, f76=m(f5=m(f1=1, f9=1))) + packet(at=1, f9=field(1, m(f1=1, f15=b'', f40=1)))"
	assert_trailer status=ok pftrace.unread.Counter.{y_axis_share_key,field_99}=1 pftrace.unread.Interned.field_31=1 \
		pftrace.unread.{Packet.field_555,Legacy.field_77,FrameEnd.field_9}=1 pftrace.unread.ProcessStats.Process.{fds,field_40}=1
	assert_said 'skipped the unknown field Counter.field_99, .*which -v lists$'
}

@test "every kind of packet that Perfetto 58 has is read, or is counted by a name" {
	convert "b''.join(packet(field(kind, b''), at=1) for kind in [1, 2, 4, 5, 6, 7, 9, *range(33, 41), *range(43, 50),
		*range(51, 58), *range(60, 79), *range(80, 85), 86, *range(88, 98), *range(99, 108), *range(109, 133), 134, 135, *range(1000, 1004)])"
	refute_regex "$output" 'field_|other'
	assert_trailer pftrace.skipped.{protolog_message,network_packet_bundle,video_frame}=1
}

@test "events of one time come as slices from the longest and then the rest, however many they are" {
	for count in 3 100; do
		convert "b''.join(event(5, INSTANT, f'i{n}', track=n) + event(5, BEGIN, 'x', track=n) + event(5 + n, END, track=n)
			for n in range(1, $count + 1))"
		keep XI 3,6
		assert_output "$(seq -f $'%g\tx' "$count" -1 1 && seq -f $'-\ti%g' "$count")"
	done
}

@test "two tracks that ev2pftrace wrote for one place each pair their own begins and ends" {
	convert "b''.join(track(n, f25974=m(f1='p', f2='t')) for n in (1, 2)) +
		event(0, BEGIN, 'a', track=1) + event(5, BEGIN, 'b', track=2) + event(10, END, track=1) + event(15, END, track=2)"
	assert_events 'X|0|10|p|t|a' 'X|5|10|p|t|b'
}
