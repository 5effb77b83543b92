#!/usr/bin/env bats
# The table of formats, and telling them apart.

load support/common

CASES=$ROOT/tests/cases

# The input on standard input is refused by every kind of program, with a message that matches $1.
assert_refused() {
	cat >input
	for program in any2ev evstat json2ev pftrace2ev xplane2ev cpuprof2ev; do
		run -1 --separate-stderr "$program" input
		assert_said "^$program: input: $1\$"
	done
}

@test "the table names programs that exist, and each reader is in it" {
	while IFS=$'\t' read -r _ reader writer _; do
		for program in $reader $writer; do
			[ "$program" = - ] || assert [ -f "$ROOT/cmd/$program.c" ]
		done
	done < <(evtools --formats)
	for program in $(evtools --programs | grep '2ev$\|^ev2'); do
		evtools --formats | grep -w "$program" >/dev/null || fail "$program is not in the table"
	done
}

@test "evtools runs a program by its name, as a link does" {
	assert_equal "$(evtools evstat "$FIXTURES/calls.fxt")" "$(evstat "$FIXTURES/calls.fxt")"
	assert_equal "$(evtools --format-of "$FIXTURES/calls.fxt")" fxt
	run -1 evtools --format-of "$FIXTURES/README.md"
	run -2 evtools nosuch
	run -2 evtools
}

@test "any2ev reads each format as its own reader does, from a pipe and compressed" {
	while read -r program fixture _; do
		[[ $program == *2ev ]] || continue
		assert_equal "$(gzip <"$FIXTURES/$fixture" | any2ev | sed 1d)" "$("$program" <"$FIXTURES/$fixture" | sed 1d)"
	done <"$ROOT/tests/programs.tsv"
	assert_equal "$(any2ev <"$FIXTURES/every-kind.ev" | events)" "$(events <"$FIXTURES/every-kind.ev")"
}

@test "the format of every real trace is told from its content" {
	needs_corpus
	for file in "$EVTOOLS_CORPUS"/{xspace,fxt,json,gpu,pftrace,spall,spe,cpuprofile,system,stacks}/*; do
		format=$(basename "${file%/*}")
		case $file in
		*/hermes-* | */gpu/*) format=json ;;
		*.pftrace*) format=pftrace ;;
		*/system/*) format=ftrace ;;
		*.perf.txt*) format=perf-script ;;
		*.pprof) format=pprof ;;
		*.speedscope.json) format=speedscope ;;
		*.folded*) format=folded ;;
		esac
		assert_equal "${file##*/}: $(evtools --format-of - <"$file")" "${file##*/}: $format"
	done
}

@test "filters and writers make of every real trace what they make of its ev text" {
	needs_corpus
	needs_plain_build
	for file in "$EVTOOLS_CORPUS"/{xspace,fxt,json,gpu,pftrace,spall,spe,cpuprofile,system,stacks}/*; do
		for command in evstat 'evcut -z -d 1us' ev2json ev2pftrace; do
			echo "$command $file"
			# shellcheck disable=SC2086
			assert_same_as_through_text "$file" $command
		done
	done
}

@test "a Perfetto trace is known whatever the length of its first packet" {
	with_builders pftrace "
rest = open('$CASES/looks-like-html.pftrace', 'rb').read()
for length in range(5, 300):
    # A uid, and a field that nobody knows.
    body = field(3, 1) + field(2000, bytes(length - 5))
    length = len(body)
    size = bytes([length]) if length < 128 else bytes([length & 127 | 128, length >> 7])
    open(f'{length}.in', 'wb').write(b'\n' + size + body + rest)"
	cp "$CASES/looks-like-html.pftrace" 0.in
	evconv -q -ev ./*.in
	assert_equal "$(cat ./*.ev | cut -f 1,3 | grep -c $'^X\t100$')" 296
	pftrace2ev 0.in | grep -c $'^X\t[0-9]*\t100\t'
}

@test "formats that look alike are known for what they are" {
	assert_equal "$(evtools --format-of "$CASES/looks-like-xspace.pprof")" pprof
	run -1 xplane2ev -o out "$CASES/looks-like-xspace.pprof"
	assert_output --partial 'this is a pprof profile'
	run -1 json2ev -o out <<<'[unknown];main;work 12'
	assert_output --partial 'this is folded stacks'
	run -1 json2ev -o out < <(printf '# tracer: nop\n#\n bash-7 [000] ...1 1.5: sched_wakeup: comm=a pid=8 prio=120 target_cpu=000\n')
	assert_output --partial 'this is ftrace text'
}

@test "raw SPE data that starts inside a record is read by any program" {
	tail -c +4 "$FIXTURES/raw.spe" >inside
	assert_equal "$(any2ev -q <inside | events)" "$(spe2ev -q <inside | events)"
	assert [ "$(any2ev -q <inside | grep -c ^I)" -gt 1 ]
}

TEXTS=(page.json:json build.cpuprofile:json worker.speedscope.json:json late-frame.ftrace:ftrace cpu.perf.txt:perf
	server.folded:fold build.strace:strace before.ev:ev)

@test "every text format is read after stray lines, by any program and by its own, and they are counted" {
	for text in "${TEXTS[@]}"; do
		file=$FIXTURES/${text%:*}
		format=$(evtools --format-of "$file")
		reader=$(evtools --formats | awk -v format="$format" '$1 == format { print $2 }')
		{ printf '\nnohup: ignoring input\n[INFO] \e[1;32mpid\e[0m 12\r\n{"level": "info"}\n<hi>\a\n\n1%%\r99%%\n' && cat "$file"; } >in
		assert_equal "$(evtools --format-of in)" "$format"
		for program in any2ev "$reader"; do
			run -3 --separate-stderr "$program" < <(gzip <in)
			assert_equal "$(events <<<"$output")" "$(any2ev -q <"$file" | events)"
			assert_trailer status=partial "${text#*:}.bad_lines=5"
			assert_said "^$program: line 2: \"nohup: ignoring input\" is not [^;]*; skipped the line \\(5 in all\\)"
		done
		# This reads its input twice.
		assert_equal "$(evcut -qkz <in | events)" "$(evcut -qz <"$file" | events)"
	done
}

@test "100 lines may be stray, and no more" {
	for text in "${TEXTS[@]}"; do
		run -3 any2ev < <(seq -f 'step %g done' 100 && cat "$FIXTURES/${text%:*}")
		run -1 any2ev < <(seq -f 'step %g done' 101 && cat "$FIXTURES/${text%:*}")
	done
	{ printf '\n' && seq -f 'step %g done' 101 && cat "$FIXTURES/page.json"; } |
		assert_refused 'this is JSON after other text, which starts "step 1 done"; take that off with tail -n \+103'
	assert_equal "$(tail -n +103 input | any2ev | events)" "$(any2ev "$FIXTURES/page.json" | events)"
}

@test "lines keep their numbers after stray ones, and comments are not stray" {
	for text in late-frame.ftrace cpu.perf.txt server.folded before.ev; do
		run -3 --separate-stderr any2ev < <(printf '# one\n\n# three\n' && sed '6a noise' "$FIXTURES/$text")
		assert_said '^any2ev: line 10: [^(]*$'
	done
	run -0 any2ev < <(seq -f '# comment %g' 9000 && ev 'X|0|10|1|1|a')
	assert_events 'X|0|10|1|1|a'
}

@test "a live pipe flows after a stray line" {
	mkfifo in out
	for first in 'B\t5\t-\t7\t7\twork' 'sh-7 [001] 5.000001: tracing_mark_write: B|7|work' \
		'{io} 7 5.000001: cycles:\n\t10 work (/bin/sh)\n' 'a;work 1\nb;c 2\nd;e 3'; do
		any2ev -qk <in >out &
		exec 7>in 8<out
		printf 'nohup: ignoring input\n%b\n' "$first" >&7
		timeout 20 grep -m 1 work <&8
		exec 7>&-
		cat <&8 >/dev/null
		exec 8<&-
		wait $!
	done
}

@test "line ends of CR alone are named in every format of lines" {
	for text in late-frame.ftrace cpu.perf.txt server.folded before.ev; do
		tr '\n' '\r' <"$FIXTURES/$text" | assert_refused 'line 1: there is a carriage return with no newline; convert .*'
	done
}

@test "what other tools write is not claimed" {
	while read -r text; do
		printf '%b\n' "$text" >input
		run -1 evtools --format-of input
		for program in any2ev evstat ev2json; do
			run -1 --separate-stderr "$program" input
			assert_said "^$program: input: this is not ev text, nor a trace in any known format\$"
		done
	done <<-'END'
		# started on Monday\n\n Performance counter stats:\n\n                 0      context-switches
		# only a comment
		#!/bin/sh\necho no; exit 1
		all:\n\tcc -o app $(FILES) (all)
		X\tY\tZ\tW\tV\n1\t2\t3\t4\t5
		1 2\n3 4\n5 6
		cpu0 10 0 31 4\ncpu1 12 0 20 5
		[{"name": "get", "timestamp": 1556604172355737, "duration": 1431}]
		{"level": "info"}\n{"level": "debug"}
		{"nodes": [{"id": "a"}], "links": []}
		{"result": "ok"}
		{"shared": {"strings": []}, "profiles": {"a": {}}}
		[[1, 2], [3, 4]]
		\x1a\x012\x00\x02\x00
	END
}

@test "OpenTelemetry's protobuf is not taken for Perfetto's" {
	scope='field(2, field(1, field(1, "lib")) + field(2, field(1, bytes(16)) + field(5, "get")))'
	for spans in "$scope" "field(1, field(1, field(1, 'service.name'))) + $scope"; do
		build pftrace "field(1, $spans)" | assert_refused "this is OpenTelemetry's protobuf; .*"
		build pftrace "b'\0\0\0' + bytes([len(field(1, $spans))]) + field(1, $spans)" |
			assert_refused "this is OpenTelemetry's protobuf; .*"
	done
}

@test "profiles that are not read are refused by name" {
	while IFS='|' read -r message text; do
		printf '%b' "$text" >input
		for program in evstat fxt2ev; do
			run -1 --separate-stderr "$program" input
			assert_said "^$program: input: this is $message"
		done
	done <<-'END'
		an Nsight Systems report; .*nsys export|NVIDIA Tegra Profiler Report 2025@1@3@140v0.\n\v
		rocprofv3's JSON; .*pftrace|{"rocprofiler-sdk-tool":[{"metadata":{}}]}
		rocprofv3's CSV; .*pftrace|"Kind","Agent_Id","Queue_Id"\n"KERNEL_DISPATCH",1,1\n
		callgrind's output|# callgrind format\nversion: 1\n
		callgrind's output|version: 1\ncreator: xdebug\ncmd: a.php\n\nevents: Time\n\nfl=a.php\nfn=main\n1 20\n
		massif's output|desc: (none)\ncmd: ls\ntime_unit: i\n#-----------\nsnapshot=0\n
		a memray capture; .*memray transform|memray\0\f\0\0\0
		pprof's old text form; .*pprof -proto|heap profile: 1: 8 [2: 16] @ heap/1048576\n1: 8 [2: 16] @ 0x40 0x50\n
		pprof's old text form|goroutine profile: total 1\n1 @ 0x40 0x50\n
		pprof's old text form|--- mutex:\ncycles/second=1000\n
		pprof's old binary form|\0\0\0\0\0\0\0\0\03\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\x10\x27\0\0\0\0\0\0
		an ART method trace|*version\n3\nclock=dual\n*threads\n1\tmain\n
		an ART method trace|SLOW\xf3\0\x20\0
		DTrace's output; .*stackcollapse|CPU     ID                    FUNCTION:NAME\n  0  64091      :tick-60s\n
		DTrace's output|\n\n              libc.so.1`read+0x15\n              app`main+0x20\n                7\n
		a Tracy capture|tr\xfdP\01\04
		a trace of Zipkin or Jaeger|[{"id": "352b", "traceId": "5af7", "name": "get"}]
		a trace of Zipkin or Jaeger|{"data": [{"traceID": "5af7", "spans": []}]}
	END
	ev2svg "$FIXTURES/server.folded" | assert_refused "this is a flame graph's SVG; .*"
}

@test "damage with no event is a failure with one message, but an empty trace is whole" {
	for text in '{"traceEvents": [{"na' '[{"ph": "X", "ts": "soon"}' 'X\t1,5\t2\t1\t1\ta\n' '# tracer: nop\nnoise\n' \
		'app 7 5.000001: cycles:\n\t10 ma'; do
		printf '%b' "$text" >input
		for program in any2ev evstat ev2json evsort; do
			run -1 --separate-stderr "$program" input
			assert_said "^$program: input: (byte|line) [0-9]+: [^"$'\n'"]*; no event could be read\$"
		done
	done
	for text in '[]' '{"traceEvents": []}' '# tracer: nop\n' '#ev\t1\t-\t-\t-\t-\n#end\t1\t-\t-\t-\t-\tstatus=ok\n'; do
		run -0 --separate-stderr any2ev < <(printf '%b' "$text")
		assert_silent
	done
}

@test "large JSON that is no trace gets one message" {
	printf '{"sites": "%02000000d"}' 0 >input
	run -1 --separate-stderr evstat input
	assert_said '^evstat: input: this is not Chrome trace JSON[^'$'\n'']*$'
}

@test "V8's heap snapshots are refused by name" {
	assert_refused 'this is a V8 heap snapshot; .*' <<<'{"snapshot":{"meta":{}},"nodes":[1,2]}'
}

@test "ev text is read whatever its first line looks like" {
	for first in 'Welcome to node1' '[INFO] started' '{oops' 'main;work 12' '<hello>' '# tracer: nop'; do
		run --separate-stderr evcut < <(echo "$first" && ev 'X|0|10|1|1|a')
		assert_events 'X|0|10|1|1|a'
		assert_equal "$status" "$([[ $first == '#'* ]] && echo 0 || echo 3)"
	done
}

@test "zstd's long windows are read, up to the stated limit" {
	needs_plain_build
	any2ev "$CASES/long-window.json.zst" | grep -c ^X
	# A frame whose header asks for a window of 4 GiB.
	printf '\x28\xb5\x2f\xfd\x00\xb0\x09\x00\x00x' | assert_refused ".*zstd's window is over the limit of 2048 MiB"
}
