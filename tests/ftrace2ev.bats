#!/usr/bin/env bats
# ftrace, as text and in Perfetto's traces. One model is under both.

load support/common

# Reads its arguments after the first, which is the exit status, as the lines of a finished recording.
# Each is "TID CPU MICROSECONDS EVENT", or is taken as it stands if it starts with no digit.
recording() {
	local status=$1
	shift
	printf '%s\n' cpus=2 "$@" | sed -E 's/^([0-9]+) ([0-9]) ([0-9]{2}) /<...>-\1 [00\2] 0.0000\3: /' >in.txt
	run "-$status" --separate-stderr ftrace2ev ${OPTIONS:+"$OPTIONS"} in.txt
}

# The same for the Perfetto trace that a Python expression makes.
packets() {
	build ftrace "$2" >in.pftrace
	run "-$1" --separate-stderr pftrace2ev ${OPTIONS:+"$OPTIONS"} in.pftrace
}

switch() {
	echo "sched_switch: prev_comm=t$1 prev_pid=$1 prev_prio=120 prev_state=$2 ==> next_comm=t$3 next_pid=$3 next_prio=120"
}

# The slices of one track in $output, as "NAME START END", with a "+" if open.
slices_on() {
	awk -F'\t' -v track="$1" '$1 == "X" && $5 == track { print $6, $2, $2 + $3 ($NF == "@open=end" ? "+" : "") }' \
		<<<"$output" | paste -s -d ,
}

timed() {
	grep -v '^[#PTM]' | sort
}

@test "real system traces have the slices and thread states that Perfetto finds" {
	needs_corpus
	for file in system/{android-sched.pftrace,android12-app-startup.pftrace,systrace.html}.gz \
		pftrace/android12-emulator-frametimeline.pftrace.gz; do
		name=${file#*/}
		answers=$EVTOOLS_CORPUS/answers/${name%%.*}
		any2ev -q "$EVTOOLS_CORPUS/$file" >out.ev
		grep -v $'\t@cat=\(sched\|thread_state\)\t' out.ev | assert_totals "$answers.csv"
		awk -F'\t' -v OFS='\t' '$7 == "@cat=thread_state" { $6 = substr($8, 7); print }' out.ev |
			assert_totals "$answers.states.csv"
		grep '^"\(name\|Running\)"' "$answers.states.csv" >running.csv
		awk -F'\t' -v OFS='\t' '$7 == "@cat=sched" { $6 = "Running"; print }' out.ev | assert_totals running.csv
		awk -F'\t' '!/^[#PTM]/ { print $2 }' out.ev | sort -c -n
	done
}

@test "and its counter values, flow arrows and reasons for waiting" {
	needs_corpus
	counts() {
		pftrace2ev -q "$EVTOOLS_CORPUS/$1" | awk '{ n[$1]++ } /\tio_wait=/ { reasons++ } /\tio_wait=true/ { io++ }
			END { print n["C"], n["f"], reasons + 0, io + 0 }'
	}
	assert_equal "$(counts system/android12-app-startup.pftrace.gz)" '19111 938 1219 25'
	assert_equal "$(counts pftrace/android12-emulator-frametimeline.pftrace.gz)" '19574 161 0 0'
}

@test "every event of a real trace-cmd report is kept with -a, and kept or counted without" {
	needs_corpus
	report=$EVTOOLS_CORPUS/system/trace-cmd-report.txt.gz
	events=$(gzip -dc "$report" | grep -c ' \[00[0-9]\] ')
	assert_equal "$(ftrace2ev -q "$report" | awk -F'\t' '$1 == "C" { n++ }
		$1 == "#end" { for (i = 8; i <= NF; i++) n += substr($i, index($i, "=") + 1) } END { print n }')" "$events"
	assert_equal "$(ftrace2ev -a "$report" | grep -c $'^I\t\\|\tcpufreq\t\\|\tcpuidle\t')" "$events"
}

@test "a late frame's thread did, ran and waited as its events say" {
	run -0 --separate-stderr ftrace2ev "$FIXTURES/late-frame.ftrace"
	assert_silent
	state='2000|state 2000'
	assert_has_events 'P|-|-|2000|-|com.example.map' 'T|-|-|900|state 910|binder:900_1 state|@parent=910' \
		'X|1017000000|26000000|2000|2000|Choreographer#doFrame 42|@cat=atrace' \
		'X|1025500000|2500000|CPUs|CPU 0|com.example.map|@cat=sched|pid=2000|tid=2000|priority=120|end_state=D' \
		"X|1028000000|9000000|$state|Uninterruptible|@cat=thread_state|state=D|cpu=0|priority=120|io_wait=true|blocked_function=folio_wait_bit" \
		"X|1037000000|500000|$state|Runnable|@cat=thread_state|state=R|cpu=0|priority=120|waker=60" \
		"X|1039000000|2000000|$state|Preempted|@cat=thread_state|state=R+|cpu=0|priority=120" \
		'X|1019000000|7000000|2000|2000|binder transaction|@cat=binder|transaction=501|node=7|code=3|flags=0x10|to_pid=900|to_tid=910' \
		'X|1020000000|5000000|900|910|binder reply|@cat=binder|transaction=501|from_tid=2000|to_pid=2000|to_tid=2000' \
		's|1019000000|-|2000|2000|binder|@cat=binder|@id=binder.501' 'f|1020000000|-|900|910|binder|@cat=binder|@id=binder.501' \
		'X|1036000000|100000|CPUs|irq 1|IRQ (ufshcd)|@cat=irq|irq=31|handled=true' \
		'X|1036200000|200000|CPUs|softirq 1|BLOCK|@cat=irq|vector=4' \
		'X|1036600000|600000|60|60|blk_mq_run_work_fn|@cat=workqueue|cpu=1' \
		'C|1000000000|-|CPUs|CPU 0|cpufreq|value=1800000' 'C|1038000000|-|2000|-|mem.rss.anon|@unit=bytes|value=52428800'
}

@test "every form of one trace gives the same events" {
	ftrace2ev "$FIXTURES/late-frame.ftrace" | timed >want
	text='trace_file(late_frame())'
	for form in "b'capturing trace... done\nTRACE:\n' + $text" "atrace_z($text)" "page($text)" \
		"atrace_z($text).replace(b'\n', b'\r\n')" "atrace_z($text).replace(b'\n', b'\r\r\n')" \
		"b'\xef\xbb\xbf' + $text.replace(b'\n', b'\r\n')[:-2]" "gzip.compress($text)" \
		"page().replace(b'</html>', b'var linuxPerfData = \"\\\\\n' + $text.replace(b'\n', b'\\\\n\\\\\n') + b'\\\\n\";')" \
		'kernel() + bundles(late_frame()) + process_tree(TASKS)' \
		'process_tree(TASKS) + kernel() + bundles(late_frame(), compacted=True)' \
		'kernel() + b"".join(bundles([e for e in late_frame() if e.at == at]) for at in {e.at for e in late_frame()}) + process_tree(TASKS)'; do
		echo "$form"
		build ftrace "$form" | dd bs=97 status=none | any2ev -q | timed | diff want -
	done
}

@test "a live stream shows each event as it comes" {
	mkfifo in out
	any2ev <in >out &
	exec 7>in 8<out
	echo '  sh-7 [001] ...1  5.000001: tracing_mark_write: B|7|work' >&7
	assert_equal "$(timeout 20 grep -m 1 ^B <&8 | events)" 'B|5000001000|-|7|7|work|@cat=atrace'
	exec 7>&-
	cat <&8 >/dev/null
}

@test "a live stream has the slices of a recording, and keeps a begin and its end together" {
	build ftrace 'lines(late_frame())' | ftrace2ev | evsort -p | timed | cut -f 1-6 >live
	ftrace2ev "$FIXTURES/late-frame.ftrace" | timed | cut -f 1-6 | diff live -

	run -0 ftrace2ev <<-END
		a-7 [000] 1.0: workqueue_execute_start: work struct 1: function flush
		a-7 [000] 2.0: tracing_mark_write: I|5|seen
		a-7 [000] 3.0: workqueue_execute_end: work struct 1
	END
	assert_has_events 'B|1000000000|-|Threads|7|flush|@cat=workqueue|cpu=0' 'E|3000000000|-|Threads|7|flush'
}

@test "the probe leaves other text alone" {
	run -1 ftrace2ev <<<'pool-1 123 [000] 1.000: cycles: ffff main'
	run -1 --separate-stderr any2ev <<<'<!DOCTYPE html><title>Sign in</title>'
	assert_said HTML
	run -1 --separate-stderr any2ev <<<'# tracer: function_graph'
	assert_said 'function_graph tracer is not read'
}

@test "a thread's name may hold blanks, dashes and brackets" {
	recording 0 ' a-1 [2] (b)-7   (    5) [001] d..2  1.5: sched_switch: prev_comm=a-1 [2] (b) prev_pid=7 prev_prio=98 prev_state=D|K ==> next_comm=x=y z next_pid=8 next_prio=-1'
	assert_has_events 'T|-|-|5|7|a-1 [2] (b)' 'X|1500000000|0|CPUs|CPU 1|x=y z|@cat=sched|tid=8|priority=-1|@open=end' \
		'X|1500000000|0|5|state 7|Uninterruptible|@cat=thread_state|state=DK|cpu=1|priority=98|@open=end'
}

@test "trace-cmd's short forms are read" {
	recording 0 '0 0 10 sched_waking:   kworker/0:1:7 [120] success=1 CPU:001' \
		'0 1 12 sched_switch:   swapper/1:0 [120] R ==> kworker/0:1:7 [100]' \
		'7 1 13 print:          tracing_mark_write: B|7|work' \
		'7 1 15 sched_switch:   kworker/0:1:7 [100] S ==> swapper/1:0 [120]'
	assert_has_events 'X|10000|2000|7|state 7|Runnable|@cat=thread_state|state=R|cpu=1|priority=120|waker=0' \
		'X|12000|3000|CPUs|CPU 1|kworker/0:1|@cat=sched|pid=7|tid=7|priority=100|end_state=S' \
		'X|13000|2000|7|7|work|@cat=atrace|@open=end'
}

@test "trace-cmd's own letters for states are read as the kernel means them" {
	while read -r given meant; do
		lines=()
		for state in ${given//,/ }; do
			lines+=("1 0 10 sched_switch: a:$((${#lines[@]} + 1)) [120] $state ==> swapper/0:0 [120]")
		done
		recording 0 "${lines[@]}"
		assert_equal "$(grep -o $'\tstate=[^\t]*' <<<"$output" | cut -d = -f 2 | sort | paste -s -d ,)" "$meant"
	done <<-END
		W,x,X I,P,Z
		I,P,X I,P,X
		D|W,x DK,x
	END
}

@test "blanks at the ends of lines change nothing" {
	sed 's/$/ \t /' "$FIXTURES/late-frame.ftrace" | any2ev | cmp - <(any2ev "$FIXTURES/late-frame.ftrace")
}

@test "a last line with no newline is dropped, unless nothing can be missing from it" {
	start='a-7 (7) [000] 1.0: tracing_mark_write: B|7|work\na-7 (7) [000] 2.0:'
	for last in 'tracing_mark_write: B|7|dra' 'workqueue_execute_start: work struct 1: function dra' \
		"$(switch 7 S 8 | sed 's/0$//')"; do
		run -3 --separate-stderr ftrace2ev < <(printf '%b' "$start $last")
		assert_equal "$(timed <<<"$output" | cut -f 1,6 | xargs)" 'B work E work'
		assert_said 'line 2: the text is cut'
	done
	for last in 'tracing_mark_write: E|7' "$(switch 7 S 8)" 'sched_waking: b:8 [120] CPU:001'; do
		printf '%b' "$start $last" | ftrace2ev | cmp - <(printf '%b\n' "$start $last" | ftrace2ev)
	done
}

@test "a page, compressed text and a large machine's report are known after a stray line" {
	text='trace_file(late_frame())'
	for form in "page($text)" "atrace_z($text)" "b'CPU 1 is empty\n' * 200 + $text"; do
		run -3 --separate-stderr any2ev < <(echo 'nohup: ignoring input' && build ftrace "$form")
		assert_trailer ftrace.bad_lines=1
		assert_equal "$(timed <<<"$output")" "$(ftrace2ev "$FIXTURES/late-frame.ftrace" | timed)"
	done
}

@test "sched_wakeup alone tells who woke a thread, and how long it then waited" {
	recording 0 "7 0 10 $(switch 7 S 0)" '9 1 20 sched_wakeup: comm=t7 pid=7 prio=120 target_cpu=000' "0 0 23 $(switch 0 R 7)"
	assert_has_events 'X|23000|0|Threads|state 7|Running|@cat=thread_state|state=Running|cpu=0|priority=120|waker=9|latency_ns=3000|@open=end'
	assert_equal "$(slices_on 'state 7')" 'Sleeping 10000 23000,Running 23000 23000+'
}

@test "every kind of marker" {
	mark='7 0 10 tracing_mark_write:'
	later='8 1 20 tracing_mark_write:'
	recording 0 "$mark B|5|outer|x" "$mark B|5|inner" "$mark S|5|load|1" "$mark S|5|load|2" "$mark S|5|load|2" \
		"$mark G|5|net|get|3" "$mark I|5|now" "$mark N|5|net|ping" "$mark C|5|n|-4|group" "$mark C|5|r|0.5" "$mark hello" \
		"$later F|5|load|1" "$later F|5|load|2" "$later H|5|net|3" "$later E|5" '7 0 30 0: E' '7 0 30 print: E|5'
	assert_equal "$(slices_on 7)" 'outer|x 10000 30000,inner 10000 30000'
	assert_has_events 'X|10000|10000|5|load|load|@cat=atrace|tid=7|cookie=1' \
		'X|10000|10000|5|load|load|@cat=atrace|tid=7|cookie=2|@lane=1' 'X|10000|10000|5|net|get|@cat=atrace|tid=7|cookie=3' \
		'I|10000|-|5|7|now|@cat=atrace' 'I|10000|-|5|net|ping|@cat=atrace|tid=7' 'I|10000|-|5|7|hello|@cat=atrace' \
		'C|10000|-|5|-|n|@cat=atrace|value=-4' 'C|10000|-|5|-|r|@cat=atrace|value=0.5'
	assert_trailer ftrace.repeated_begins=1 order.lone_ends=1
}

@test "vendors' markers have fields in place of text" {
	packets 0 'bundle(0, *(field(2, m(f1=at, f2=7, **{f"f{number}": body})) for at, number, body in [
		(1, 348, m(f1=99, f4="dpu", f5=ord("B"))), (2, 80, m(f2="mdss", f3=1)), (3, 80, m(f3=0)),
		(4, 331, m(f1=2)), (5, 350, m(f1="mali", f2=5, f3=ord("C"), f4=-2))]))'
	assert_has_events 'X|1|3|Threads|7|dpu|@cat=atrace' 'X|2|1|Threads|7|mdss|@cat=atrace' 'C|5|-|5|-|mali|@cat=atrace|value=-2'
}

@test "tasks start, are renamed, exit, and leave their ids to others" {
	recording 0 '5 0 10 task_newtask: pid=7 comm=t5 clone_flags=3d0f00 oom_score_adj=0' "0 1 11 $(switch 0 R 7)" \
		'5 0 12 tracing_mark_write: I|5|placed' '7 1 13 tracing_mark_write: B|5|never ends' "7 1 14 $(switch 7 X 0)" \
		'0 1 15 sched_process_free: comm=t7 pid=7 prio=120' \
		'5 0 20 task_newtask: pid=7 comm=t5 clone_flags=1200000 oom_score_adj=0' "0 1 22 $(switch 0 R 7)" \
		'7 1 23 task_rename: pid=7 oldcomm=t7 newcomm=new name oom_score_adj=0'
	assert_equal "$(slices_on 'state 7')" 'Runnable 10000 11000,Running 11000 14000,Dead 14000 14000+'
	assert_equal "$(slices_on 'state 7/2')" 'Runnable 20000 22000,Running 22000 23000+'
	assert_has_events 'T|-|-|5|7|t7' 'P|-|-|7/2|-|new name' 'X|13000|2000|5|7|never ends|@cat=atrace|@open=end' \
		'X|22000|1000|CPUs|CPU 1|new name|@cat=sched|pid=7|tid=7|priority=120|@open=end'
}

@test "a page's list of processes names them" {
	build ftrace 'page(b"PROCESS DUMP\nUSER PID PPID VSZ RSS WCHAN PC S NAME COMM\nu0 5 1 9 9 0 0 S com.example.long long\n"
		b"USER PID TID CMD\nu0 5 7 pool 1\n", b"<...>-7 [000] 1.0: tracing_mark_write: hello\n")' >in.html
	run -0 ftrace2ev in.html
	assert_events 'P|-|-|5|-|com.example.long' 'T|-|-|5|7|pool 1' 'I|1000000000|-|5|7|hello|@cat=atrace'
}

@test "one-way and failed binder calls" {
	call='dest_node=1 dest_proc=9 dest_thread=0 reply=0'
	recording 0 "7 0 10 binder_transaction: transaction=1 $call flags=0x11 code=0x2" '9 1 12 binder_transaction_received: transaction=1' \
		"7 0 20 binder_transaction: transaction=2 $call flags=0x10 code=0x2" '7 0 25 binder_return: cmd=0x7205 BR_DEAD_REPLY'
	assert_equal "$(slices_on 7)" 'binder transaction async 10000 10000,binder transaction 20000 25000'
	assert_has_events 'f|12000|-|Threads|9|binder|@cat=binder|@id=binder.1' \
		'X|12000|0|Threads|9|binder async rcv|@cat=binder|transaction=1|from_tid=7'
}

@test "counters of power and memory" {
	recording 0 '0 0 10 cpu_idle: state=4294967295 cpu_id=1' '0 0 10 clock_set_rate: bus state=5000000000 cpu_id=0' \
		'0 0 10 clk_set_rate: pll 19200000' '7 0 11 tracing_mark_write: I|5|x' \
		'7 0 12 rss_stat: mm_id=3 curr=1 type=MM_FILEPAGES size=4096B' '9 0 13 rss_stat: mm_id=3 curr=0 member=2 size=8192B' \
		'9 0 14 rss_stat: mm_id=4 curr=0 member=2 size=1B' '9 0 15 oom_score_adj_update: pid=7 comm=a oom_score_adj=-900' \
		'9 0 16 suspend_resume: CPU_OFF[1] begin' '9 0 18 suspend_resume: CPU_OFF[1] end'
	assert_has_events 'C|10000|-|CPUs|CPU 1|cpuidle|value=-1' 'C|10000|-|System|-|bus Frequency|value=5000000000' \
		'C|10000|-|System|-|pll Frequency|value=19200000' 'C|12000|-|5|-|mem.rss.file|@unit=bytes|value=4096' \
		'C|13000|-|5|-|mem.swap|@unit=bytes|value=8192' 'C|15000|-|5|-|oom_score_adj|value=-900' \
		'X|16000|2000|System|Suspend and resume|CPU_OFF(1)|@cat=power'
	assert_trailer ftrace.skipped.rss_stat=1
}

@test "other events are counted by name, or with -a are instants with their fields" {
	other=('7 1 10 block_plug: disk sda bytes=4096 at=0x10 mode=read ahead' '7 1 11 block_plug: x' '7 1 12 kfree <-release')
	recording 0 "${other[@]}"
	assert_events
	assert_said 'skipped the ftrace event block_plug, .*\(2 in all\), and 1 of other kinds, which -v lists$'
	assert_trailer ftrace.skipped.block_plug=2
	OPTIONS=-a recording 0 "${other[@]}"
	assert_silent
	assert_has_events 'I|10000|-|Threads|7|block_plug|@cat=ftrace|common_cpu=1|text=disk sda|bytes=4096|at=0x10|mode=read ahead'

	# A numbered event, one that names itself, one that its bundle describes, and one that is unknown.
	trace='bundle(1, *(field(2, m(f1=at, f2=7, **{f"f{number}": body})) for at, number, body in [
		(1, 241, m(f1="sh", f2=-1)), (2, 327, m(f1="odd", f2=m(f1="n", f4=-3))), (3, 65536, m(f1=-5)), (4, 9999, m(f3=8))]),
		f11=m(f1=65536, f2=m(f1="new", f2=m(f1="delta", f3=1, f5=3))))'
	packets 0 "$trace"
	assert_trailer ftrace.skipped.{sched_process_hang,odd,new,event_9999}=1
	OPTIONS=-a packets 0 "$trace"
	common='@cat=ftrace|common_cpu=1'
	assert_events "I|1|-|Threads|7|sched_process_hang|$common|comm=sh|pid=-1" "I|2|-|Threads|7|odd|$common|n=-3" \
		"I|3|-|Threads|7|new|$common|delta=-5" "I|4|-|Threads|7|event_9999|$common|field_3=8"
}

@test "lost events are marked, and no slice is drawn across them" {
	for loss in 'CPU:0 [LOST 12 EVENTS]' 'CPU:0 [12 EVENTS DROPPED]'; do
		recording 0 "0 0 10 $(switch 0 R 7)" '7 0 15 cpu_idle: state=1 cpu_id=1' "$loss" "8 0 50 $(switch 8 S 7)"
		assert_said 'line 5: the kernel lost events'
		assert_has_events 'I|50000|-|CPUs|CPU 0|lost|@cat=ev.loss|events=12'
		assert_equal "$(slices_on 'CPU 0')" 't7 10000 15000+,t7 50000 50000+'
	done
	recording 0 '# entries-in-buffer/entries-written: 1/40   #P:2' "0 0 10 $(switch 0 R 7)"
	assert_has_events 'I|10000|-|CPUs|-|lost|@cat=ev.loss|@scope=global|events=39'

	packets 0 'bundle(0, compact([switch(1, 0, 0, "R", 0), switch(10, 0, 0, "R", 7)]))
		+ bundle(0, compact([switch(50, 0, 8, "S", 9), switch(60, 0, 9, "S", 0)]), f3=1)'
	assert_has_events 'I|50|-|CPUs|CPU 0|lost|@cat=ev.loss'
	assert_equal "$(slices_on 'CPU 0')" 'task7 10 10+,task9 50 60'
}

@test "the bits of a state are read as the trace's kernel means them" {
	for case in 6.1.0:0x100:R+ 6.1.0:0x80:I 4.9.1:0x1000:R+ 4.9.1:0x82:DK 4.4.0:0x800:R+ 4.4.0:0x402:I 4.4.0:0x40:x; do
		IFS=: read -r release bits letters <<<"$case"
		packets 0 "bundle(0, field(2, m(f1=5, f2=7, f4=m(f2=7, f4=$bits, f6=0)))) + kernel('$release')"
		assert_output --partial $'\t'"state=$letters"$'\t'
	done
}

@test "ftrace's times move to the trace's clock" {
	hello='plain([marker(1500, 0, 7, "hello")])'
	packets 0 "bundle(0, $hello) + snapshot((6, 1000), (3, 200), primary=3)"
	assert_has_events 'I|700|-|Threads|7|hello|@cat=atrace'
	packets 0 "bundle(1, $hello, f5=2) + bundle(0, f5=2, f6=2000, f7=9000)"
	assert_has_events 'I|8500|-|Threads|7|hello|@cat=atrace'
}

@test "lines that go back in time are read, with a warning" {
	recording 0 '7 0 20 tracing_mark_write: B|7|work' '7 1 10 tracing_mark_write: E'
	assert_said 'line 3: an event is earlier than the one before it'
	assert_equal "$(slices_on 7)" 'work 20000 20000+'
}

@test "damage has its position, and all that can be read is kept" {
	recording 3 '7 0 10 tracing_mark_write: before' '7 0 11 sched_switch: prev_comm=a prev_pid=7' 'noise' '7 0 12 tracing_mark_write: after'
	assert_said 'in.txt: line 3: this is no whole ftrace event.*2 in all'
	assert_events 'I|10000|-|Threads|7|before|@cat=atrace' 'I|12000|-|Threads|7|after|@cat=atrace'

	packets 3 'bundles([marker(1, 0, 7, "before")]) + bundle(0, field(2, m(f1=2, f3=b"\x12\x7fx")),
		plain([marker(3, 0, 7, "after")]), f4=m(f1=b"\x05\x05", f2=b"\x00"))'
	assert_said 'in.pftrace: byte 25: .*2 in all'
	assert_events 'I|1|-|Threads|7|before|@cat=atrace' 'I|3|-|Threads|7|after|@cat=atrace'
}

@test "compressed text and a page that are cut at any byte of their data are known to be cut" {
	build ftrace 'atrace_z(trace_file(late_frame()))' >in.atrace
	assert [ "$(replay ftrace in.atrace cuts | tail -n 1)" -le 31 ]
	build ftrace 'page(trace_file(late_frame()[:8]))' >in.html
	assert [ "$(replay ftrace in.html cuts | awk '$1 > 0' | head -n 1)" -ge $(($(wc -c <in.html) - 9)) ]
}

@test "slices that outlast the memory for them still come in time order, and whole" {
	awk 'BEGIN { print "cpus=1"; print "a-1 [000] 0.000001: tracing_mark_write: B|1|long"
		for (i = 1; i <= 150000; i++) printf "a-1 [000] %d.0: tracing_mark_write: %s\n", i, i % 2 ? "B|1|short" : "E"
		print "a-1 [000] 200000.000001: tracing_mark_write: E" }' | ftrace2ev | grep ^X >out
	assert_equal "$(head -n 1 out | events)" 'X|1000|200000000000000|1|1|long|@cat=atrace'
	assert_equal "$(cut -f 3,6 out | uniq -c | tail -n +2 | xargs)" '75000 1000000000 short'
	cut -f 2 out | sort -c -n
}
