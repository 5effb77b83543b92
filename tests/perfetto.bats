#!/usr/bin/env bats
# Perfetto's own engine judges what the writers make. PERFETTO_UI names the folder of its UI, version 47, and
# TRACE_PROCESSOR a current trace_processor_shell. Each test runs on all that are set.

load support/common

needs_engine() {
	needs node
	[ -n "${PERFETTO_UI:-}${TRACE_PROCESSOR:-}" ] || skip "neither PERFETTO_UI nor TRACE_PROCESSOR is set"
}

# Runs node with each engine. They must print the same, which is printed once.
on_each_engine() {
	local old current status=0
	[ -z "${PERFETTO_UI:-}" ] || old=$(node "$@") || status=$?
	[ -z "${TRACE_PROCESSOR:-}" ] || current=$(PERFETTO_UI='' node "$@") || status=$?
	echo "${old-$current}"
	[ "${old-$current}" = "${current-$old}" ] || { printf '%s\n' 'but the current engine has:' "$current" && status=1; }
	return "$status"
}

# Makes $output the rows of some queries on a trace. Optimizing the engine would take longer than it saves.
sql() {
	run on_each_engine --liftoff-only "$ROOT/tests/support/perfetto_sql.mjs" "$@"
	assert_success
}

assert_rows() {
	assert_output "$(printf '%s\n' "$@")"
}

# Writes out.ev and out.pftrace from some lines.
write() {
	ev "$@" >out.ev
	ev2pftrace -q out.ev -o out.pftrace
}

assert_engine_agrees() {
	on_each_engine --liftoff-only "$ROOT/tests/support/perfetto_agrees.mjs" "$@"
}

# Each real trace in these folders, through both writers. Samples are no slices in ev text, and are left out.
# LINES_KEPT shortens traces that only repeat themselves, since the judge is slow, unless there is a current engine.
assert_real_traces_agree() {
	local folder file name
	[ -z "${TRACE_PROCESSOR:-}" ] || LINES_KEPT=
	for folder; do
		for file in "$EVTOOLS_CORPUS/$folder"/*; do
			name=${file##*/}
			any2ev -qk "$file" | sed -e $'/\t@stack=/d' -e "${LINES_KEPT:+$LINES_KEPT,\$d}" >"$name.ev"
			ev2pftrace -qk "$name.ev" -o "$name.pftrace"
			ev2json -qkl "$name.ev" -o "$name.json"
		done
	done
	on_each_engine --max-semi-space-size=128 "$ROOT/tests/support/perfetto_agrees.mjs" ./*.ev
}

ERRORS="select name from stats where severity != 'info' and value"
ARROWS='select a.name, b.name from flow join slice a on a.id = slice_out join slice b on b.id = slice_in order by 1, 2'
RUNS='select cpu, ts, dur, tid, end_state from sched join thread using (utid) where tid and dur order by 1, 2'
STATES='select t.tid, ts, dur, state, w.tid, io_wait, blocked_function from thread_state s
	join thread t using (utid) left join thread w on w.utid = waker_utid where dur order by 1, 2'

# $1 says which counters to compare.
assert_system_traces_come_back() {
	local trace states original totals='count(*), sum(max(dur, 0)), sum(dur < 0), sum(ts % 1000003)'
	set -- "select cpu, $totals from sched group by 1" "select $totals from slice" \
		"select count(*), sum(length(msg)) from android_logs" \
		"select $totals from expected_frame_timeline_slice" \
		"select jank_tag, $totals from actual_frame_timeline_slice group by 1" \
		"select count(*), sum(ts % 1000003) from counter join counter_track k on k.id = track_id where $1"
	for trace in "$EVTOOLS_CORPUS"/system/*.pftrace.gz "$EVTOOLS_CORPUS"/pftrace/*frametimeline*; do
		echo "$trace"
		states="select state, $totals, count(waker_utid), count(blocked_function) from thread_state group by 1"
		# The emulator's clock is coarse. Where two CPUs have events at one time, their order is anyone's guess.
		[[ $trace != *emulator* ]] || states="select $totals from thread_state where state = 'Running'"
		sql "$trace" "$states" "$@"
		original=$output
		pftrace2ev -q "$trace" | sed $'/\t@stack=/d' | ev2pftrace -q >out.pftrace
		sql out.pftrace "$ERRORS" "$states" "$@"
		assert_output "$original"
	done
}

# Thread 11 runs, waits for a disk, is woken by 21 and runs again. Then 21 is preempted by it.
SYSTEM=('P|-|-|10|-|app' 'T|-|-|10|11|main' 'T|-|-|10|state 11|main state|@parent=11'
	'X|100|100|CPUs|CPU 0|main|@cat=sched|pid=10|tid=11|priority=120|end_state=D'
	'X|100|100|10|state 11|Running|@cat=thread_state|state=Running|cpu=0|priority=120'
	'X|200|200|10|state 11|Uninterruptible|@cat=thread_state|state=D|cpu=0|io_wait=true|blocked_function=read_page'
	'X|400|100|10|state 11|Runnable|@cat=thread_state|state=R|cpu=1|waker=21'
	'X|500|300|CPUs|CPU 1|main|@cat=sched|pid=10|tid=11|priority=120|@open=end'
	'X|500|300|10|state 11|Running|@cat=thread_state|state=Running|cpu=1|priority=120|@open=end'
	'X|150|350|CPUs|CPU 1|disk|@cat=sched|pid=20|tid=21|priority=100|end_state=R+'
	'X|150|350|20|state 21|Running|@cat=thread_state|state=Running|cpu=1|priority=100'
	'X|500|300|20|state 21|Preempted|@cat=thread_state|state=R+|cpu=1|@open=end')

@test "the judge tells a trace from one that differs in a time, a name, an argument, a parent, a value or an arrow" {
	needs_engine
	write 'X|0|9|1|2|a|n=1' 'X|0|9|1|2|b' 'X|20|5|1|3|c' 'C|1|-|1|-|heap|value=7' 's|1|-|1|2|go|@id=1' 'f|21|-|1|3|go|@id=1'
	set -- 's/^X\t20\t5/X\t20\t6/' 's/\tc$/\td/' 's/n=1/n=2/' '1{h;d};2G' 's/value=7/value=8/' '/^f/s/@id=1/@id=2/'
	for ((i = 1; i <= $#; i++)); do
		sed "${!i}" out.ev >"$i.ev"
		cp out.pftrace "$i.pftrace"
	done
	run -1 assert_engine_agrees ./*.ev
	assert_equal "$(grep -o '^\./[^.]*' <<<"$output" | uniq | xargs)" './1 ./2 ./3 ./4 ./5 ./6'
}

@test "every kind of event, and seeded streams of overlapping slices with flows, are what their ev text says" {
	needs_engine
	cp "$FIXTURES/every-kind.ev" .
	seq 0 699 | awk -v OFS='\t' '{ print "X", $1, 5000 - 2 * $1, 1, 2, "f" } END {
		print "s", 900, "-", 1, 2, "go", "@id=1"; print "f", 4990, "-", 1, 2, "go", "@id=1" }' >deep.ev
	sed -e $'s/^s\t900/s\t10/' -e $'s/^f\t4990/f\t900/' deep.ev >inward.ev
	ev2json -l inward.ev -o inward.json
	awk -v OFS='\t' 'function pick(n) { return (seed = seed * 16807 % 2147483647) % n } BEGIN {
		for (seed = 5; i++ < 3000;) {
			kind = substr("XXXXICstf", 1 + pick(9), 1)
			# No two slices start together, since ev(5) does not say which of them is the later.
			time = kind == "X" ? 10 * i : 10 * i - 5 * pick(4)
			print kind, time, kind == "X" ? 5 * pick(40) : "-", 1, pick(3) ? 1 + pick(2) : "q", "e" i,
				kind ~ /[stf]/ ? "@id=" pick(5) : "n=" pick(99)
		} }' >seeded.ev
	for name in every-kind deep inward seeded; do
		ev2pftrace -q "$name.ev" -o "$name.pftrace"
	done
	assert_engine_agrees ./*.ev
}

@test "an arrow joins its own two slices, whatever else starts, ends or happens then" {
	needs_engine
	write 'X|0|50|1|1|launch' 'I|5|-|1|1|mark' 'X|60|5|2|1|kernel' 'X|60|5|2|2|other' \
		's|10|-|1|1|go|@id=1' 'f|60|-|2|1|go|@id=1' \
		'X|50|5|1|3|unrelated' 's|50|-|1|1|go|@id=1b' 'f|65|-|2|2|go|@id=1b' \
		'X|100|50|1|1|post' 'X|120|20|2|1|outer' 'X|120|10|2|1|inner' 'X|170|1|2|1|later' \
		's|110|-|1|1|go|@id=1' 'f|120|-|2|1|go|@id=1|@bind=next' \
		's|130|-|1|1|go|@id=2' 'f|135|-|2|1|go|@id=2|@bind=next' 'f|171|-|2|1|go|@id=2'
	sql out.pftrace "$ERRORS" "$ARROWS" 'select count(*) from slice'
	assert_rows 'launch|kernel' 'launch|other' 'post|later' 'post|outer' 9
}

@test "a flow that fans out has each of its arrows, in both formats" {
	needs_engine
	json2ev "$ROOT/tests/cases/flow-fans-out.json" >out.ev
	ev2pftrace out.ev -o out.pftrace
	ev2json -l out.ev -o out.json
	for trace in out.pftrace out.json; do
		sql "$trace" "$ERRORS" 'select count(distinct slice_out), count(distinct slice_in), count(*) from flow'
		assert_rows '1|3|3'
	done
}

@test "processes, threads and tracks have their names, and a thread's lanes come after it" {
	needs_engine
	write 'P|-|-|7|-|demo' 'T|-|-|7|8|main' 'T|-|-|7|q|queue|@parent=8' 'T|-|-|7|0|idle' 'T|-|-|GPUs|gpu||@sort=3' \
		'X|0|10|7|8|a' 'X|5|10|7|8|b' 'X|1|1|7|q|c' 'X|2|1|7|0|d' 'X|3|1|GPUs|gpu|e' 'X|4|1|7|My Timeline|f' \
		'b|6|-|7|8|g|@cat=net|@id=1' 'e|9|-|7|9|g|@cat=net|@id=1'
	sql out.pftrace "$ERRORS" 'select count(*) from clock_snapshot' \
		'select s.name, p.name, t.name, k.name from slice s join thread_track k on k.id = track_id
			join thread t using (utid) join process p using (upid) order by 1' \
		"select s.name, k.name glob '* Timeline', trim(k.name) from slice s join process_track k on k.id = track_id order by 1" \
		"select s.name, tid from slice s join thread_track k on k.id = track_id join thread using (utid)
			where s.name < 'c' order by utid"
	assert_rows 0 'a|demo|main|-' 'b|demo|main|main (lanes)' 'c|demo|main|queue' 'd|demo|idle [0]|-' 'e|GPUs|gpu|-' \
		'f|0|My Timeline' 'g|0|async net' 'a|8' 'b|8'
}

@test "values keep all 64 bits, counters their units, and negative times are moved" {
	needs_engine
	write 'I|-5|-|1|2|a|pc=0xffffba66eda1c2d0|n=-9223372036854775807|small=0x10' \
		'C|1|-|1|-|heap|@id=young|@unit=bytes|used=1|free=2.5' 'C|2|-|1|2|load|value=3'
	sql out.pftrace "$ERRORS" "select key, display_value from args where key glob 'debug.*' order by 1" \
		'select ts, name, unit, value from counter join counter_track k on k.id = track_id order by 2'
	assert_rows 'debug.n|-9223372036854775807' 'debug.pc|0xffffba66eda1c2d0' 'debug.small|0x10' \
		'6|heap young free|bytes|2.5' '6|heap young used|bytes|1' '7|load|-|3'
}

@test "timed samples are a flame chart" {
	needs_engine
	write 'I|0|-|1|2|f|@stack=main;f|@weight=10|@unit=ns' 'I|10|-|1|2|f|@stack=main;f|@weight=10|@unit=ns' \
		'I|20|-|1|2|g|@stack=main;g|@weight=10|@unit=ns' 'I|90|-|1|2|main|@stack=main|@weight=10|@unit=ns'
	sql out.pftrace "$ERRORS" 'select name, ts, dur, depth from slice order by ts, depth'
	assert_rows 'main|0|30|0' 'f|0|20|1' 'g|20|10|1' 'main|90|10|0'
}

@test "scheduling becomes runs on CPUs and the states of threads, with wakers and reasons" {
	needs_engine
	write "${SYSTEM[@]}" 'C|120|-|CPUs|CPU 1|cpufreq|value=300000' 'X|600|200|10|11|never ends|@open=end'
	sql out.pftrace "$ERRORS" "$RUNS" "$STATES" 'select name, dur from slice' 'select start_ts, end_ts from trace_bounds' \
		'select tid, t.name, pid from thread t join process using (upid) where tid in (11, 21) order by 1' \
		'select name, cpu, ts, value from counter join cpu_counter_track k on k.id = track_id'
	assert_rows '0|100|100|11|D' '1|150|350|21|R+' '1|500|-1|11|-' \
		'11|100|100|Running|-|-|-' '11|200|200|D|-|1|read_page' '11|400|100|R|21|-|-' '11|500|-1|Running|-|-|-' \
		'21|150|350|Running|-|-|-' '21|500|-1|R+|-|-|-' 'never ends|-1' '100|800' '11|main|10' '21|disk|20' 'cpufreq|1|120|300000'
}

@test "a window opens with each CPU and thread in its state at the edge, and lasts to its end" {
	needs_engine
	ev "${SYSTEM[@]}" | evcut -b 300ns -e 450ns | ev2pftrace -o out.pftrace
	sql out.pftrace "$ERRORS" "$RUNS" "$STATES" 'select start_ts, end_ts from trace_bounds'
	assert_rows '1|300|-1|21|-' '11|300|100|D|-|1|read_page' '11|400|-1|R|21|-|-' '21|300|-1|Running|-|-|-' '300|450'
}

@test "kernel threads have their parent, by which the UI groups them" {
	needs_engine
	write "${SYSTEM[@]}" 'P|-|-|20|-|kblockd' 'M|-|-|20|-|process|ppid=2' 'M|-|-|10|-|process|ppid=1'
	sql out.pftrace "$ERRORS" 'select p.pid, p.name, parent.pid from process p join process parent on parent.upid = p.parent_upid'
	assert_rows '20|kblockd|2'
}

@test "a thread that takes the id of a dead one is another thread" {
	needs_engine
	write 'T|-|-|10|11|old' 'T|-|-|10|state 11||@parent=11' 'T|-|-|20|11/2|new' 'T|-|-|20|state 11/2||@parent=11/2' \
		'X|100|100|10|state 11|Running|@cat=thread_state|state=Running|cpu=0' 'X|110|10|10|11|a' \
		'X|200|0|10|state 11|Dead|@cat=thread_state|state=X|@open=end' \
		'X|300|100|20|state 11/2|Running|@cat=thread_state|state=Running|cpu=0' 'X|310|10|20|11/2|b'
	sql out.pftrace "$ERRORS" 'select pid, tid, t.name, r.ts, s.name from sched r join thread t using (utid)
		join process using (upid) join thread_track k using (utid) join slice s on s.track_id = k.id order by 1'
	assert_rows '10|11|old|100|a' '20|11|new|300|b'
}

@test "logcat becomes Android's log, and no slice" {
	needs_engine
	write 'M|-|-|-|-|clock|epoch=1700000000000000000' 'I|50|-|10|11|app|@cat=logcat|priority=error|message=no disk|uid=3' \
		'I|60|-|10|11|am_kill|@cat=logcat|buffer=events|victim=7' 'I|70|-|10|11|app|@cat=logcat|message=late|ms=3'
	sql out.pftrace "$ERRORS" 'select count(*) from slice' \
		'select ts, tid, prio, tag, trim(msg) from android_logs join thread using (utid)'
	assert_rows 0 '50|11|6|app|no disk' '60|11|4|am_kill|victim=7' '70|11|4|app|ms=3 message="late"'
}

@test "frames come back to Perfetto with their jank" {
	needs_engine
	set -- 'select ts, dur, name, pid from expected_frame_timeline_slice
			join (select upid, pid from process) using (upid) order by 1, 4, 3' \
		'select ts, dur, name, layer_name, jank_type, jank_tag, present_type
			from actual_frame_timeline_slice order by 1, 3, 4'
	sql "$FIXTURES/frames.pftrace" "$@"
	assert_output --partial 'Deadline Missed'
	original=$output
	ev2pftrace -q "$FIXTURES/frames.pftrace" -o out.pftrace
	sql out.pftrace "$@"
	assert_output "$original"
}

@test "real: a system trace comes back to Perfetto with the same rows, in count and time" {
	needs_engine
	needs_corpus
	[ -z "${PERFETTO_UI:-}" ] || TRACE_PROCESSOR='' assert_system_traces_come_back true
	# A current engine also derives counters from stack samples, and from the memory of processes that are dying.
	[ -z "${TRACE_PROCESSOR:-}" ] || PERFETTO_UI='' assert_system_traces_come_back \
		"k.name not glob 'mem.*' and k.name not glob '*cpu-clock' and k.name not glob '*steal*'"
}

@test "real: each piece of a system trace has the scheduling of its ev text" {
	needs_engine
	needs_corpus
	evcut -q -P 3 -o piece.ev "$EVTOOLS_CORPUS/system/android12-app-startup.pftrace.gz"
	for piece in piece.*.ev; do
		ev2pftrace -q "$piece" -o "${piece%.ev}.pftrace"
	done
	assert_engine_agrees piece.*.ev
}

@test "real: CPU profiles, Fuchsia and Spall traces and SPE records are what their ev text says" {
	needs_engine
	needs_corpus
	LINES_KEPT=35000 assert_real_traces_agree cpuprofile fxt spall spe
}

@test "real: JSON traces and GPU captures are what their ev text says" {
	needs_engine
	needs_corpus
	assert_real_traces_agree json gpu xspace
}

@test "real: Perfetto and system traces are what their ev text says" {
	needs_engine
	needs_corpus
	assert_real_traces_agree pftrace system
}

@test "real: training runs are what their ev text says" {
	needs_engine
	needs_corpus
	LINES_KEPT=35000 assert_real_traces_agree training
}

@test "real: samples are drawn alike in both formats, and each function has its slices" {
	needs_engine
	needs_corpus
	for file in "$EVTOOLS_CORPUS"/{simpleperf/*,stacks/*.perf.txt.gz,pftrace/*frametimeline*}; do
		echo "$file"
		any2ev -qk "$file" | grep -E $'^[PT]\t|\t@stack=' >in.ev
		ev2pftrace -q in.ev -o out.pftrace
		ev2json -ql in.ev -o out.json
		functions=$(grep -o $'\t@stack=[^\t]*' in.ev | cut -d = -f 2- | tr ';' '\n' | sort -u | grep -c .)
		sql out.pftrace "$ERRORS" 'select count(distinct name) from slice' 'select count(*), max(depth) from slice'
		assert_line --index 0 "$functions"
		first=$output
		sql out.json "$ERRORS" 'select count(distinct name) from slice' 'select count(*), max(depth) from slice'
		assert_output "$first"
	done
}

# Version 47 reads neither format.
@test "real: a current engine finds the same weight in a pprof profile as in folded stacks" {
	needs node
	needs_corpus
	[ -n "${TRACE_PROCESSOR:-}" ] || skip 'TRACE_PROCESSOR is not set'
	for file in "$EVTOOLS_CORPUS"/{cpuprofile,fxt,gpu,json,pftrace,simpleperf,spall,spe,stacks,system,training,xspace}/*; do
		ev2fold -qk "$file" -o out.folded && [ -s out.folded ] || continue
		# Perfetto knows folded stacks by the semicolons of their first lines.
		sed -i 's/^/all;/' out.folded
		ev2pprof -qk "$file" -o out.pprof
		for trace in out.folded out.pprof; do
			echo "$file: $trace"
			PERFETTO_UI='' sql "$trace" "$ERRORS" 'select cast(sum(value) as int) from __intrinsic_aggregate_sample
				where aggregate_profile_id = (select max(id) from __intrinsic_aggregate_profile)'
			# Each folded line is rounded by itself, whereas pprof's total is exact.
			assert_regex "$output" '^[0-9]+$'
			awk -v found="$output" '{ sum += $NF } END { exit (found - sum) ^ 2 > (NR / 2) ^ 2 }' out.folded
		done
	done
}
