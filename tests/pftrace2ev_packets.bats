#!/usr/bin/env bats
# pftrace2ev: the packets of Android's probes, of GPUs, of Chrome and of stack samplers.

load support/common
load support/pftrace

@test "logcat: a line is on its thread, at the trace's time, with its priority and its values" {
	convert "snapshot((6, 100), (1, 5000)) + packet(f39=each(1, m(f1=3, f2=1, f3=2, f4=1000, f5=5300, f6='Tag', f7=6, f8='a\tb'),
		m(each(9, m(f1='n', f2=-4), m(single(3, 0.5), f1='x'), m(f1='s', f4='7')), f1=2, f2=1, f3=1, f5=5001, f6='am_pss')) +
		field(2, m(f1=9, f2=7)))"
	keep I
	assert_events "I|101|-|1|1|am_pss|@cat=logcat|buffer=events|n=-4|x=0.5|s='7" \
		'I|400|-|1|2|Tag|@cat=logcat|priority=error|message=a\tb|buffer=system|uid=1000'
	assert_said 'could not read 7 lines'
}

@test "statistics: each of the system's has Perfetto's name, in bytes where it was in kilobytes" {
	convert "packet(at=1, f7=m(each(1, m(f1=3, f2=2), m(f1=90, f2=1)), f2=m(f1=188, f2=5), f3=m(f1=2, f5=6), f4=7, f6=m(f1=30, f2=8),
		f10=m(f1='bus', f2=9), f11=300, f12=m(each(3, 1, 2), f1='0', f2='DMA'), f13=m(f1='sda', f4=10), f14=m(f1=5, f2=11),
		f15=m(f2=40, f3='skin'), f16=m(f1=1, f2=m(f1='C1', f2=12)), f17=500, f18=m(f1='inode', f2=2, f3=7)))"
	keep C 4-
	assert_events 'System|-|MemAvailable|@unit=bytes|value=2048' 'System|-|meminfo 90|@unit=bytes|value=1024' \
		'System|-|workingset_restore_file|value=5' 'System|-|num_irq (id: 30)|value=8' 'System|-|psi.mem.some|@unit=ns|value=11' \
		'System|-|num_forks|value=7' 'CPUs|CPU 2|cpu.times.idle_ns|@unit=ns|value=6' 'CPUs|CPU 0|cpufreq|value=300' \
		'CPUs|CPU 1|cpuidle.C1|@unit=us|value=12' 'System|-|bus Frequency|value=9' 'System|-|diskstat.[sda].write_sectors|value=10' \
		'System|-|skin|@unit=C|value=40' 'GPU 0|-|gpufreq|@unit=MHz|value=500' 'System|-|mem.buddyinfo[0][DMA][order 0]|value=1' \
		'System|-|mem.buddyinfo[0][DMA][order 1]|value=2' 'System|-|mem.slab.inode|@unit=pages|value=14'
}

@test "statistics: a process has its memory, its score and its CPU time" {
	convert "packet(at=1, f9=field(1, m(f4=3, f10=-900, f21=50, f1=7)))"
	assert_events 'C|1|-|7|-|mem.rss.anon|@unit=bytes|value=3072' 'C|1|-|7|-|oom_score_adj|value=-900' 'C|1|-|7|-|runtime.user_ns|@unit=ns|value=50'
}

@test "power: a battery's power follows from current and voltage, and a rail has its own time and a late name" {
	convert "packet(at=1, f38=m(f3=-500000, f5='main', f7=4000000)) + packet(at=9, f40=each(2, m(f1=3, f2=2, f3=10), m(f1=4, f3=20), m(f1=5, f3=30))) +
		packet(f40=each(1, m(f1=3, f2='S4M_VDD_CPUCL0', f3='CPU'), m(f1=4, f2='L1')))"
	keep C 2,6-
	assert_events '1|batt.main.current_ua|value=-500000' '1|batt.main.voltage_uv|value=4000000' '1|batt.main.power_mw|value=2000.0' \
		'9|power.L1_uws|@unit=uWs|@description=L1|value=20' '9|power.rail 5|@unit=uWs|value=30' \
		'2000000|power.rails.cpu.little|@unit=uWs|@description=S4M_VDD_CPUCL0, CPU|value=10'
}

@test "packages: a process of any user gets the package of its uid, unless several share that" {
	convert "tree(1, m(each(3, 'app', '-v'), f1=5, f5=1010042), m(f1=6, f5=1000)) +
		packet(f47=each(1, m(f1='com.a', f2=10042, f3=1, f5=3), m(f1='x', f2=1000), m(f1='y', f2=1000)))"
	keep M 4,6-8
	assert_events '-|packages|com.a={"uid":10042,"version_code":3,"debuggable":true,"profileable":false}|x={"uid":1000,"version_code":0,"debuggable":false,"profileable":false}' \
		'5|process|uid=1010042|cmdline=app -v' '6|process|uid=1000'
	pftrace2ev in.pftrace | grep $'^M\t-\t-\t5\t.*\tpackage=com.a$'
}

@test "the system's description is a fact, a trigger an instant, and a property a counter or an instant" {
	convert "packet(f45=m(f1=m(f1='Linux'), f7=-60)) + packet(at=1, f46=m(f1='jank', f2='sf')) + packet(at=2, f70=m(f1=2)) +
		packet(at=3, f86=each(1, m(f1='debug.tracing.screen_state', f2='1'), m(f1='debug.tracing.device_state', f2='open')))"
	assert_events 'M|-|-|-|-|system|utsname.sysname=Linux|timezone_off_mins=-60' 'I|1|-|System|Trace Triggers|jank|trigger_name=jank|producer_name=sf' \
		'C|2|-|System|-|ScreenState|value=2' 'C|3|-|System|-|ScreenState|value=1' 'I|3|-|System|Properties|device_state|value=open'
}

@test "GPU counters: descriptors that are late, interned or missing; and memory" {
	convert "packet(at=1, f52=each(2, m(f1=1, f2=5), m(f1=2, f3=0.5))) + packet(f52=m(f1=field(1, m(f1=1, f2='Read', f3='from memory', f7=7, f8=22)))) +
		packet(at=2, f12=field(47, m(f1=9, f2=field(1, m(f1=1, f2='Other')), f3=1)), f52=m(f4=9, f2=m(f1=1, f2=6))) +
		packet(at=3, f71=m(f2=0, f3=64)) + packet(at=3, f71=m(f2=20, f3=32))"
	keep C 2,4,6-
	assert_events '1|GPU 0|Read|@unit=B/s|@description=from memory|value=5' '1|GPU 0|gpu_counter 2|value=0.5' '2|GPU 1|Other|value=6' \
		'3|System|GPU Memory|@unit=bytes|value=64' '3|20|GPU Memory|@unit=bytes|value=32'
}

@test "GPU stages: slices on their queues, named by a list or by interned names" {
	convert "packet(f53=m(f7=m(f1=m(f1=8, f2=20), f2=m(f1='3D', f2='draws'), f3=m(f1='Binning')))) +
		packet(at=10, f53=m(f1=1, f2=5, f3=0, f4=0, f5=8, f9=255, f6=m(f1='width', f2='640'))) + packet(at=20, f53=m(f1=2, f2=5, f3=7, f4=7)) +
		packet(at=30, f12=each(24, m(f1=1, f2='copy'), m(f1=2, f2='Blit')) + field(23, m(f1=3, f2=21)),
			f53=m(each(18, 1, 2), f1=3, f2=5, f5=3, f11=1, f13=1, f14=2, f17='upload')) + packet(at=40, f63=m(f1=5, f2='t', f3='hang'))"
	output=${output//$'\t@cat=gpu_render_stage'/}
	assert_events "T|-|-|GPU 0|3D||@description=draws" "X|10|5|GPU 0|3D|Binning|event_id=1|context_id=8|pid=20|render_pass=0xff|width='640" \
		'X|20|5|GPU 0|queue 7|render stage 7|event_id=2' 'X|30|5|GPU 1|copy|upload|event_id=3|context_id=3|pid=21|waits_for=[1,2]|stage=Blit' \
		'I|40|-|GPU 0|GPU Log|ERROR|tag=t|message=hang'
}

@test "Chrome: a bundle's metadata is a fact, and its events are those of Chrome's JSON" {
	convert "packet(f5=m(each(2, m(f1='os', f2='Linux'), m(f1='cpus', f4=8), m(f1='config', f5='{\"a\":1}')), field(3, m(f1='shared', f2=4)),
		each(1, m(each(14, m(f1='n', f4=-1), m(f9=4, f8='[1]'), m(f1='d', f10=m(f1=0, f2='k', f3=m(f1=1, f4=m(f5=2))))),
			f1='a', f2=2, f3=ord('X'), f4=2, f5=3, f10='c', f11=1, f12=7),
		m(f15=4, f2=9, f3=ord('b'), f4=2, f8=16, f11=1), m(f1='thread_name', f3=ord('M'), f4=2, f11=1, f14=m(f1='name', f6='main')))))"
	assert_has_events 'M|-|-|-|-|chrome|os=Linux|cpus=8|config={"a":1}' 'T|-|-|1|2|main' 'C|2000|-|1|2|thread_time|@unit=ns|value=7000' \
		'X|2000|3000|1|2|a|n=-1|shared=[1]|d={"k":[2]}|@cat=c' 'b|9000|-|1|2|shared|@id=0x10|@scope=global'
}

@test "Chrome: typed arguments have their names, and unknown ones their numbers" {
	convert "packet(at=1, f12=field(25, m(f1=1, f2='Paint')) + field(4, m(f1=1, f2='a.cc', f4=3)), f11=m(f9=INSTANT, f28=m(f3=-5, f4=1), f35=m(f2=1),
		f29=m(each(4, m(f1=5), m(f2=8)), f2=99, f10=varint(1) + varint(2)), f1002=m(f3=2), f2000=m(each(1, 4, 5), f2='text', f3=m(f1=1), f4=b'\0')))"
	keep I 7-
	output=${output//$'\t'/$'\n'}
	assert_events chrome_histogram_sample.{sample=-5,name=Paint} chrome_message_pump.io_handler_location.{file=a.cc,line=3} \
		chrome_latency_info.{step=99,'coalesced_trace_ids[0]=1','coalesced_trace_ids[1]=2'} \
		chrome_latency_info.component_info{'[0].component_type=COMPONENT_INPUT_EVENT_LATENCY_UI','[1].time_us=8'} \
		chrome_task_annotator.delay_policy=PRECISE field_2000.{field_2=text,field_3.field_1=1,"field_4='00",field_1=4,'field_1[1]=5'}
}

@test "a trace's own descriptors name its extensions, plain or gzipped, before or after the events" {
	local set="field(1, m(f2='app', f4=m(each(2, m(f1='delta', f3=1, f5=18), m(f1='state', f3=2, f5=14, f6='.app.Job.State')),
		f1='Job', f4=m(f1='State', f2=m(f1='DONE', f2=3))), f7=m(f1='job', f2='.perfetto.protos.TrackEvent', f3=1002, f5=11, f6='.app.Job')))"
	local job="event(1, INSTANT, 'i', field(1002, m(f1=5, f2=3)))" order
	for order in "packet(f72=m(f1=$set)) + $job" "$job + packet(f72=m(f2=gzip.compress($set)))"; do
		convert "$order"
		assert_events 'I|1|-|-|-|i|job.delta=-3|job.state=DONE'
	done
	convert "packet(f72=m(f1=$set)) + event(1, INSTANT, 'i', arg('p', f14=m(f1=2), f16='.app.Job'))"
	assert_events "I|1|-|-|-|i|p='0802|p.proto_type_name=.app.Job|p.delta=1"
}

@test "an event keeps its log priority, its correlation, its call stack and its thread's times" {
	convert "packet(f44=m(f1=1, f2=2, f7=10)) + packet(at=1, f12=stacks((1, 2)) + field(20, m(f1=1, f2='hi')),
		f11=m(f9=INSTANT, f23='i', f2=5, f21=m(f2=1, f3=5), f52=6, f56=1))"
	assert_events 'C|1|-|1|2|thread_time|@unit=ns|value=15000' 'I|1|-|1|2|i|message=hi|priority=warning|callstack=main;Map::draw|correlation_id=6'
}

@test "samples: frames are demangled, and get the symbols that were appended, inlined ones too" {
	run -0 --separate-stderr ev2fold -e samples "$FIXTURES/probes.pftrace"
	assert_events 'main;Map::draw 1' 'main;Map::draw;fill;clip 2'
	run -0 pftrace2ev "$FIXTURES/probes.pftrace"
	assert_has_events 'I|500|-|20|21|clip|@stack=main;Map::draw;fill;clip|@weight=1|@unit=samples|@source=;;fill.c:90;clip.h:4|@cat=cpu-clock|cpu=0'
}

@test "samples: perf's counts are counters, a bare address has its file, and losses are counted" {
	convert "packet(f13=1, f12=stacks((3,)), f59=m(f12=m(f1=m(f4=10), f4=m(f1=11)))) +
		packet(at=1, f66=m(f1=2, f2=5, f3=6, f4=1, f5=1, f6=100, f7=80, f16=6)) + packet(at=2, f66=m(f1=2, f17=9)) + packet(at=3, f66=m(f2=5, f18=1))"
	assert_events 'I|1|-|5|6|libmap.so+0x30|@stack=libmap.so+0x30|@weight=1|@unit=samples|@cat=cpu-cycles|cpu=2|mode=kernel|unwind_error=max_frames_exceeded' \
		'C|1|-|CPUs|CPU 2|cpu-cycles|value=100' 'C|1|-|CPUs|CPU 2|instructions|value=80' 'I|2|-|CPUs|CPU 2|lost|@cat=ev.loss|samples=9'
	assert_trailer pftrace.{unnamed_frames,sample_losses,stackless_samples}=1
}

@test "samples: Chrome's add up their times on their thread, and a new state has new stacks" {
	convert "snapshot((6, 0), (3, 0)) + packet(f13=1, f60=m(f1=1, f4=m(f1=5, f2=6, f6=10))) +
		packet(f12=stacks((1,), (1, 2)), f54=each(1, 2, 1) + each(2, 1, 2)) + packet(f13=1, f12=stacks((2,)), f54=m(f1=1, f2=3))"
	keep I 2,4,5,7
	assert_events '11000|5|6|@stack=main;Map::draw' '13000|5|6|@stack=main' '16000|5|6|@stack=Map::draw'
}

@test "samples: the general kind has its own frames, weights and units" {
	convert "packet(f59=m(f100=m(f2=m(f2='wall', f3=1, f5=1000), f3=m(f2='faults')))) +
		packet(at=1, f135=m(f1=m(f2=5, f3=6), f3=m(f2=0, f3=1), f5=each(1, m(f1='a;b', f2='a.py', f3=7), m(f1='c')), f11=3, f14=4))"
	assert_events 'I|1|-|5|6|c|@stack=a\x3bb;c|@weight=3000|@unit=ns|@source=a.py:7;|@cat=wall|faults=4|cpu=0|mode=user'
}

@test "a heap profile's samples are the changes between its dumps, whose stacks may come later" {
	local dump="lambda at, *samples: m(each(2, *samples), f1=5, f9=at, f11='libc.malloc')"
	convert "snapshot((6, 100), (4, 0)) + packet(f13=1, f37=m(f6=1, f7=0, f5=($dump)(1, m(f1=1, f2=64, f5=2), m(f1=2, f2=8, f5=1)))) +
		packet(f12=stacks((1,), (1, 2)), f37=m(f7=1)) + packet(f37=m(f6=1, f7=2, f5=($dump)(2, m(f1=1, f2=80, f3=48, f5=3, f6=1), m(f1=2, f2=8, f5=1))))"
	keep I 2,4,7-
	assert_events '101|5|@stack=main|@weight=64|@unit=bytes|@cat=libc.malloc|allocated=64|freed=0|allocations=2|frees=0' \
		'101|5|@stack=main;Map::draw|@weight=8|@unit=bytes|@cat=libc.malloc|allocated=8|freed=0|allocations=1|frees=0' \
		'102|5|@stack=main|@weight=-32|@unit=bytes|@cat=libc.malloc|allocated=16|freed=48|allocations=1|frees=1'
}

@test "real: Android's traces have Perfetto's counts of counter values, samples and log lines" {
	needs_corpus
	local each
	for each in 'pftrace/android12-emulator-frametimeline=19574 684 349' 'pftrace/android-gpu-counters=11564 0 0' 'system/android12-app-startup=19111 0 0'; do
		assert_equal "$(pftrace2ev -q "$EVTOOLS_CORPUS/${each%=*}.pftrace.gz" |
			awk '/^C/ { c++ } /\t@stack=/ { s++ } /\t@cat=logcat/ { l++ } END { print c + 0, s + 0, l + 0 }')" "${each#*=}"
	done
}

@test "real: polled counters, log lines and stack depths are those of Perfetto's engine" {
	needs_corpus
	needs node
	[ -n "${PERFETTO_UI:-}" ] || skip "PERFETTO_UI is not set"
	local trace=$EVTOOLS_CORPUS/pftrace/android12-emulator-frametimeline.pftrace.gz
	node "$ROOT/tests/support/perfetto_sql.mjs" "$trace" \
		"select ts, name, printf('%d', value) from counter join counter_track t on t.id = track_id where name != 'cpuidle'" \
		'select ts, tid, tag from android_logs join thread using (utid)' \
		'select ts, tid, depth + 1 from perf_sample join thread using (utid) join stack_profile_callsite c on c.id = callsite_id' | sort >theirs
	pftrace2ev -q "$trace" | awk -F'\t' -v OFS='|' '/^C/ && $6 != "cpuidle" { print $2, $6, substr($NF, 7) }
		$7 == "@cat=logcat" { print $2, $5, $6 } $7 ~ /^@stack=/ { print $2, $5, split($7, frames, ";") }' | sort | diff theirs -
}

@test "real: every typed argument of Chromium's has a name" {
	needs_corpus
	cat <(pftrace2ev -q "$EVTOOLS_CORPUS/pftrace/chrome-page-loads.pftrace.gz") <(pftrace2ev -q "$EVTOOLS_CORPUS/pftrace/chromium156-compressed.pftrace") >out.ev
	# The numbers of events with such a field are those of the packets.
	assert_equal "$(grep -c $'\tchrome_mojo_event_info\\.' out.ev) $(grep -c $'\tblink_task_scope\\.' out.ev) $(grep -c 'field_[0-9]' out.ev)" '451 1085 0'
}
