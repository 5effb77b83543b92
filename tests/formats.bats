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

@test "text before JSON is named, with the way to take it off" {
	{ printf '\nINFO: tracing\n' && cat "$FIXTURES/page.json"; } |
		assert_refused 'this is JSON after other text, which starts "INFO: tracing"; take that off with tail -n \+3'
	assert_equal "$(tail -n +3 input | any2ev | events)" "$(any2ev "$FIXTURES/page.json" | events)"
}

@test "V8's heap profiles are refused by name" {
	assert_refused 'this is a V8 heap profile; .*' <<<'{"head":{"callFrame":{"functionName":"(root)"},"selfSize":0,"id":1,"children":[]},"samples":[]}'
	assert_refused 'this is a V8 heap profile; .*' <<<'{"snapshot":{"meta":{}},"nodes":[1,2]}'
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
