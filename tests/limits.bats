#!/usr/bin/env bats
# Each limit of evtools(7) from both sides, and inputs that try to cost more than their size.
# The caps on memory and CPU time are far above the need, and catch only growth of the wrong order.

load support/common

MIB=$((1024 * 1024))

capped() {
	if [ -n "${EVTOOLS_INSTRUMENTED:-}" ]; then
		"${@:2}"
	else
		(ulimit -t 60 && within_memory "$@")
	fi
}

repeat() {
	head -c "$2" /dev/zero | tr '\0' "$1"
}

@test "a line of ev may have 64 MiB" {
	start=$'I\t1\t-\t1\t2\t'
	{ printf %s "$start" && repeat a $((64 * MIB - ${#start})) && echo; } >in.ev
	assert_equal "$(capped 400 evcut in.ev | sed '/^#/d' | cksum)" "$(cksum <in.ev)"
	run -1 capped 200 evcut -o out < <(printf 'I\t1\t-\t1\t22' && tail -c +${#start} in.ev)
	assert_output 'evcut: line 1: the line is over the limit of 64 MiB'
}

@test "no program writes a line that the next could not read" {
	build xspace 'plane(0, "/host:CPU", line(1, "", 0, event(1, 0, 0)), event_metadata(1, bytes(17 << 20)))' >in.pb
	run -1 capped 600 xplane2ev -o out in.pb
	assert_output --partial "an event's line is over the limit of 64 MiB"
}

@test "a protobuf message that is held whole may have 64 MiB" {
	space() {
		build xspace "plane(0, '/host:CPU', line(1, '', 0, field(4, field(9, bytes($1 - 5)))), event_metadata(0, 'e'))"
	}
	space $((64 * MIB)) | capped 200 xplane2ev | grep -c ^X
	run -1 capped 16 xplane2ev -o out < <(space $((64 * MIB + 1)))
	assert_output --partial 'a message is over the limit of 64 MiB'

	trace() {
		build pftrace "event(1, INSTANT, 'a') + field(1, field(2000, bytes($1 - 6)))"
	}
	trace $((64 * MIB)) | capped 400 pftrace2ev -q >out
	run -3 capped 100 pftrace2ev -o out < <(trace $((64 * MIB + 1)))
	assert_output --partial 'over the limit of 64 MiB'
}

@test "a JSON event may have 64 MiB" {
	start='{"ph":"i","ts":1,"name":"e","unread":"'
	trace() {
		printf '[{"ph":"C","ts":1,"args":{"n":1}},%s' "$start" && repeat a $(($1 - ${#start} - 2)) && echo '"}]'
	}
	trace $((64 * MIB)) | capped 400 json2ev -q | grep -c ^I
	run -3 capped 200 json2ev -o out < <(trace $((64 * MIB + 1)))
	assert_output --partial 'over the limit of 64 MiB'
}

@test "a value nested over 256 deep is text" {
	nested() {
		ev "I|1|-|1|2|a|v=$(repeat '[' "$1")$(repeat ']' "$1")"
	}
	nested 256 | ev2json | grep -c '"v":\[\['
	nested 257 | ev2json | grep -c '"v":"\[\['
	nested 1000000 >deep.ev
	capped 200 ev2json deep.ev | grep -c '"v":"\[\['
	capped 200 ev2pftrace -o out deep.ev
	{ printf '[{"ph":"i","ts":1},{"ph":"i","ts":1,"args":{"v":' && repeat '[' 1000000 && repeat ']' 1000000 && echo '}}]'; } >deep.json
	capped 200 json2ev -qk deep.json >out
}

@test "a JSON event may nest 1024 deep" {
	nested() {
		echo "[{\"ph\":\"X\",\"ts\":1,\"dur\":1},{\"ph\":\"i\",\"ts\":1,\"unread\":$(repeat '[' $(($1 - 1)))$(repeat ']' $(($1 - 1)))}]"
	}
	run -0 json2ev < <(nested 1024)
	assert_line --regexp '^I'
	run -3 json2ev < <(nested 1025)
	assert_output --partial 'nested too deep'
}

@test "a few bytes that claim a huge length cost nothing" {
	build fxt 'MAGIC + words(15 | (2**32 - 1) << 4, 0)' >huge.fxt
	build xspace 'b"\x0a" + varint(2**62) + field(2, "/host:CPU") + b"\x1a" + varint(2**61) + b"\x22" + varint(2**60)' >huge.pb
	build pftrace 'field(1, field(10, 1)) + b"\x0a" + varint(60 << 20)' >huge.pftrace
	{ head -c 32 "$FIXTURES/engine.spall" && repeat '\377' 20; } >huge.spall
	{ cat "$FIXTURES/perf-pipe.data" && build fxt 'words(71 | 48 << 48, 2**62, 0, 0, 0, 0)'; } >huge.data
	for file in huge.*; do
		run capped 100 any2ev -o out "$file"
		# One that has no event before the claim fails, and the others are partial.
		assert_regex "$status: $output" '^(3: |1: .*no event could be read)'
		refute_output --partial 'out of memory'
	done
}

@test "a compressed field may grow to 64 MiB, and a bomb is refused" {
	space() {
		build xspace "plane(0, '/host:CPU', line(1, '', 0, event(1, 0, 0, stat(1, GZIPPED, $1))), event_names('e'), stat_names('s'))"
	}
	space 'gzip.compress(b"a" * (1 << 20)) * 63' | capped 600 xplane2ev | wc -c | grep -c '^ *660'
	for megabytes in 65 10000; do
		run -1 capped 200 xplane2ev -o out < <(space "gzip.compress(bytes(1 << 20)) * $megabytes")
		assert_output --partial 'a compressed stat is over the limit of 64 MiB'
	done
	run -1 capped 200 pftrace2ev -o out < <(build pftrace 'field(1, field(50, gzip.compress(bytes(1 << 20)) * 10000))')
	assert_output --partial 'over the limit'
}

@test "a stream may count 255 kinds of loss, and more are counted together" {
	run -0 evcut < <(ev "#end|1|-|-|-|-|status=ok$(seq -f '|kind%g=1' 300 | tr -d '\n')")
	assert_trailer kind255=1 other=45
}

@test "300,000 tracks, with ids alike in their low 32 bits, cost what their size warrants" {
	needs_plain_build
	awk 'BEGIN { for (i = 1; i <= 300000; i++) printf "X\t%d\t5\t1\t%.0f\ta\n", i, i * 2 ^ 32 }' >in.ev
	for command in ev2json ev2spall ev2pftrace 'evsort -l' 'evstat -t' ev2fold evmerge 'evcut -x track=7'; do
		read -ra words <<<"$command"
		capped 500 "${words[@]}" -q -o /dev/null in.ev
	done
}

@test "so do slices that all overlap, that all nest, and that never end" {
	needs_plain_build
	awk 'BEGIN { for (i = 1; i <= 100000; i++)
		printf "X\t%d\t1000000\t1\t1\ta\nX\t%d\t%d\t1\t2\tb\nB\t%d\t-\t1\t3\tc\nb\t%d\t-\t1\t4\td\t@id=%d\n", i, i, 400000 - 2 * i, i, i, i
	}' >in.ev
	for command in ev2json ev2spall ev2pftrace 'evsort -l' evstat ev2fold 'evcut -b 50us'; do
		read -ra words <<<"$command"
		capped 500 "${words[@]}" -qk -o /dev/null in.ev
	done
}

@test "running out of memory is an error, never a crash or a short result" {
	needs_plain_build
	awk 'BEGIN { for (i = 1; i <= 50000; i++) printf "B\t%d\t-\t%d\t1\tname %d\n", i, i, i }' >in.ev
	for program in ev2json ev2spall ev2pftrace evsort evstat ev2fold evmerge; do
		"$program" -q -o whole in.ev
		for megabytes in 9 12 20 32 50 76 100; do
			run within_memory "$megabytes" "$program" -q -o out in.ev
			if [ "$status" = 0 ]; then
				cmp out whole
			else
				assert_equal "$status $output" "1 $program: out of memory"
			fi
		done
	done
}

@test "-S holds for a reader and its program together" {
	needs_plain_build
	[ -x /usr/bin/time ] || skip 'time is not installed'
	stacks=$(seq 300000 | awk '{ print 2 + $1 % 2 }' | paste -sd , -)
	nodes='{"id":1,"children":[2,3]},{"id":2,"callFrame":{"functionName":"a"}},{"id":3,"callFrame":{"functionName":"b"}}'
	echo "{\"nodes\":[$nodes],\"startTime\":0,\"samples\":[$stacks],\"timeDeltas\":[$stacks]}" >in.cpuprofile
	ev2pftrace -q in.cpuprofile >in.pftrace
	/usr/bin/time -f %M -o idle evsort </dev/null >/dev/null || true
	for input in in.cpuprofile in.pftrace; do
		/usr/bin/time -f %M -o peak evsort -S 8M "$input" >out.ev
		assert_equal "$(grep -c ^X out.ev)" 300000
		assert [ $(($(cat peak) - $(tail -n 1 idle))) -le $((8 * 1024)) ]
	done
}

@test "what spills changes no byte and no message, in any format" {
	while read -r program fixture _; do
		for command in "$program" evtag ev2spall; do
			for size in 1K 64M; do
				"$command" -S "$size" < <(cat "$FIXTURES/$fixture") >"out.$size" 2>"said.$size" ||
					[ $? = 3 ]
			done
			cmp out.1K out.64M
			cmp said.1K said.64M
		done
	done < <(grep -v '^#' "$ROOT/tests/programs.tsv")
}

# Runs a command with the stack that musl gives a thread. With one thread, every job runs on it too.
small_stack() {
	(ulimit -s 128 && EVTOOLS_THREADS=1 exec "$@" -q -o /dev/null)
}

@test "every program runs in 128 KiB of stack, on every format" {
	needs_plain_build
	while read -r program fixture _; do
		small_stack "$program" "$FIXTURES/$fixture"
		small_stack evmerge "$FIXTURES/$fixture"
		gzip <"$FIXTURES/$fixture" | small_stack evtag
	done < <(grep -v '^#' "$ROOT/tests/programs.tsv")

	deep=$(printf 'd/%.0s' {1..1000})
	mkdir -p "$deep" && cp "$FIXTURES"/ranks/* "$deep"
	(ulimit -s 128 && evconv -q -r -ev d && cp "$deep/rank0.ev" "$deep/rank0.json.ev")
	small_stack evgpu d
}

@test "and on input that nests deeply" {
	needs_plain_build
	PYTHONPATH=$FIXTURES python3 "$ROOT/tests/support/deep_inputs.py"
	for input in *; do
		for program in evtag evstat ev2json ev2pftrace ev2svg; do
			small_stack "$program" -k "$input"
		done
	done
}
