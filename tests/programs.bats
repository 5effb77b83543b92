#!/usr/bin/env bats
# What every program does. PROGRAMS limits the run to some rows of programs.tsv.

load support/common

# Runs a function in a new folder for each row, with $program, $writes, $flow, the file "in", and
# the file "whole" that the program makes of it.
for_each_program() {
	while read -r -u 5 program fixture writes flow; do
		[[ $program != '#'* && " ${PROGRAMS:-$program} " == *" $program "* ]] || continue
		echo "program: $program"
		mkdir "$BATS_TEST_TMPDIR/$program"
		cd "$BATS_TEST_TMPDIR/$program" || return
		cp "$FIXTURES/$fixture" in
		"$program" -q <in >whole
		"$1"
	done 5<"$ROOT/tests/programs.tsv"
}

# Runs the program, which must exit with status $1. Its output goes to "out", its messages to "said".
exits() {
	local status=0
	"$program" "${@:2}" >out 2>said || status=$?
	stderr=$(cat said)
	assert_equal "$status: $stderr" "$1: $stderr"
}

reads_ev() {
	[[ $program == ev* && $fixture == *.ev ]]
}

# Writes "short": all of the input, in a gzip stream that lacks its end.
make_cut() {
	gzip <in >whole.gz
	head -c $(($(wc -c <whole.gz) - 4)) whole.gz >short
}

# Starts the program on a named pipe, which descriptor 6 writes to.
start_on_pipe() {
	mkfifo pipe
	"$program" -q "$@" <pipe >out 3>&- &
	child=$!
	exec 6>pipe
}

assert_no_drafts() {
	assert_equal "$(find . -name '*evtools*')" ''
}

@test "every program is in the table, and has a manual page" {
	for source in "$ROOT"/cmd/*.c; do
		name=$(basename "$source" .c)
		assert [ -f "$ROOT/man/$name.1" ]
		[ "$name" = evconv ] || grep -q "^$name"$'\t' "$ROOT/tests/programs.tsv"
	done
}

same_from_any_source() {
	exits 0 - <in
	cmp out whole
	exits 0 < <(cat in)
	cmp out whole
	exits 0 < <(dd bs=1 <in 2>/dev/null)
	cmp out whole
	for packer in gzip zstd; do
		"$packer" <in >packed
		exits 0 <packed
		cmp out whole
		exits 0 < <(head -c 100 in | "$packer" && tail -c +101 in | "$packer")
		cmp out whole
	done
	exits 0 in
	case $program in
	evmerge | evview | evinfo) ;; # they show the input's name
	evindex) cmp in.ev.zst whole ;;
	*) cmp out whole ;;
	esac
}

@test "a file, a pipe, a byte at a time, gzip, zstd and their concatenations give the same bytes" {
	for_each_program same_from_any_source
}

writes_files() {
	exits 0 -o plain <in
	assert [ ! -s out ]
	cmp plain whole
	exits 0 -o packed.zst <in
	if [ "$program" = evindex ]; then
		cmp packed.zst whole
	else
		zstd -dc packed.zst | cmp - whole
		exits 0 -o packed.gz <in
		gzip -dc packed.gz | cmp - whole
	fi

	echo old >target
	chmod 640 target
	ln -s target link
	exits 0 -o link <in
	cmp target whole
	assert_equal "$(find target -perm 640)" target

	mkfifo pipe
	cat pipe >piped &
	exits 0 -o pipe <in
	wait $!
	cmp piped whole
	assert_no_drafts
}

writes_through() {
	ln -s later dangling
	exits 0 -o dangling <in
	assert [ -L dangling ]
	cmp later whole
	echo first >log
	exits 0 -o /dev/fd/7 <in 7>>log
	{ echo first && cat whole; } | cmp - log
}

@test "-o writes through a dangling link, and appends to a descriptor that appends" {
	for_each_program writes_through
}

keeps_messages_out() {
	make_cut
	exits 0 -k <short
	"$program" -k -o result < <(cat short) 2>&-
	cmp result out
}

@test "with standard error closed, no message lands in the output" {
	for_each_program keeps_messages_out
}

spares_partial_input() {
	make_cut
	cp short result.partial
	exits 3 -o result result.partial
	assert_said 'left the partial result as result.2.partial'
	cmp short result.partial
	assert [ -s result.2.partial ]
}

@test "a partial result does not replace an input that is named as one" {
	for_each_program spares_partial_input
}

opens_any_trace() {
	[[ $program == ev* && $program != evinfo ]] || return 0 # it names the format
	for trace in calls.fxt train.xplane.pb build.cpuprofile page.json frames.pftrace engine.spall perf.data; do
		echo "trace: $trace"
		assert_same_as_through_text "$FIXTURES/$trace" "$program"
	done
}

@test "every filter and writer opens any trace itself, as it would through any2ev" {
	for_each_program opens_any_trace
}

@test "-o writes a file, compresses by suffix, and keeps a link, a mode and a named pipe" {
	for_each_program writes_files
}

sets_partial_aside() {
	make_cut
	echo old >result
	exits 3 -o result short
	assert_said "^$program: short: byte [0-9]+: the input is cut"
	assert_equal "$(cat result)" old
	exits 0 -k -o result short
	cmp result result.partial
	if [ "$writes" = ev ]; then
		grep -q $'^#end\t.*status=partial' result
		assert_equal "$(events <result | wc -l)" "$(events <whole | wc -l)"
	fi
	exits 3 -q short
	assert_silent
}

@test "a partial result is exit 3 and FILE.partial, or with -k success" {
	for_each_program sets_partial_aside
}

reports_damaged_packing() {
	for packer in gzip zstd; do
		{ "$packer" <in && echo 'this is no more of it'; } >packed
		exits 3 packed
		assert_said 'of the compressed data'
	done
}

@test "damaged gzip and zstd are partial" {
	for_each_program reports_damaged_packing
}

explains_itself() {
	exits 0 --help
	grep -q "^usage: $program " out
	grep -q "^example: .*$program" out
	"$program" -h | cmp - out
	exits 0 --version
	assert_regex "$(cat out)" "^$program \(evtools\) [0-9]+\.[0-9]+\.[0-9]+\$"
}

@test "--help has an example, and --version a version" {
	for_each_program explains_itself
}

refuses_misuse() {
	exits 2 --no-such-option
	assert_said "^$program: unknown option --no-such-option; see $program --help\$"
	exits 2 -o
	assert_said 'needs a value'
	assert [ ! -s out ]
	cp in copy
	exits 2 -o ./in in
	assert_said 'the output is the input'
	exits 2 -o ./in <in
	cmp in copy
}

@test "wrong usage is exit 2, and so is an output that is the input" {
	for_each_program refuses_misuse
}

# $1 is the input, $2 what is said of it.
fails_on() {
	echo old >result
	exits 1 -o result "$1"
	assert_said "^$program: $1: $2"
	assert_equal "$(cat result)" old
	assert [ ! -e result.partial ]
	assert_no_drafts
	exits 1 "$1"
	[ "$writes" != ev ] || [ -d "$1" ] || grep -q $'^#end\t.*status=error' out
}

names_the_cause() {
	fails_on missing 'No such file'
	mkdir folder
	fails_on folder 'there is no trace in this folder'
	: >empty
	fails_on empty 'the input is empty'
	printf 'PK\3\4 an archive' >archive
	fails_on archive 'byte 15: the input is cut.*there is no trace in this archive'
	echo 'Permission denied (publickey).' >words
	exits 1 words
	assert_said 'this is not '
	if [[ $program == *2ev && $program != any2ev ]]; then
		cp "$FIXTURES/every-kind.ev" other
		fails_on other 'this is ev text; use '
	fi
}

@test "no file, a folder, no bytes or another format is exit 1 with its cause, and spares the old output" {
	for_each_program names_the_cause
}

passes_on_status() {
	reads_ev || return 0
	exits 3 < <(sed 's/status=ok/status=partial/' in)
	exits 3 < <(sed '$d' in)
	assert_said 'no #end'
	exits 1 < <(sed 's/status=ok/status=error/' in)
	[ "$writes" != ev ] || grep -q $'^#end\t.*status=error.*\tfrozen.things_hidden=3' out
}

@test "the last program of a pipe knows what went wrong before it" {
	for_each_program passes_on_status
}

gives_figures() {
	exits 0 -v <in
	assert_said "$program: read $(wc -c <in | tr -d ' ') bytes and wrote [0-9]+ in [0-9.]+ s, [0-9]+ MB/s"
	! reads_ev || assert_said 'frozen.things_hidden: 3'
	exits 0 -q <in
	assert_silent
}

@test "-v gives counts, time and throughput, and -q nothing" {
	for_each_program gives_figures
}

reports_full_disk() {
	run -1 sh -c "$program -q <in >/dev/full"
	assert_output "$program: cannot write standard output: No space left on device"
	echo old >result
	# ThreadSanitizer would start by writing a file in TMPDIR.
	run -1 env TMPDIR=missing sh -c "ulimit -f 0 && exec $program -q -o result <in"
	assert_output "$program: cannot write result: File too large"
	assert_equal "$(cat result)" old
	assert_no_drafts
}

@test "a full disk is exit 1, and spares the old output" {
	[ -w /dev/full ] || skip 'there is no /dev/full'
	for_each_program reports_full_disk
}

ends_quietly() {
	mkfifo input output
	(trap '' PIPE && exec "$program" -q >output <input 2>said) &
	: <output
	cat in >input || true
	wait $! || status=$?
	assert_equal "$status: $(cat said)" "$((128 + 13)): "
}

@test "a closed pipe ends a program quietly, even where SIGPIPE was ignored" {
	for_each_program ends_quietly
}

# Sends the signal $1 once all the input has been read, while the pipe stays open.
interrupt_on_pipe() {
	# More than a pipe holds, so the program is reading when this returns.
	{ gzip <in && head -c 2000000 /dev/zero; } >&6
	kill "-$1" "$child"
	[ "${2:-}" = open ] || exec 6>&-
	wait "$child" || status=$?
	exec 6>&-
	assert_equal "$status" $((128 + $(kill -l "$1")))
}

keeps_what_arrived() {
	make_cut
	exits 3 <short
	mv out all
	echo old >result
	start_on_pipe -k -o result
	interrupt_on_pipe TERM
	assert_equal "$(cat result)" old
	unpack='cat'
	[ "$program" != evindex ] || unpack='zstd -dc'
	cmp <($unpack <result.partial | sed '/^#end/d') <($unpack <all | sed '/^#end/d')
	[ "$writes" != ev ] || grep -q $'^#end\t.*status=partial.*input.interrupted=1' result.partial
	assert_no_drafts
}

@test "a signal leaves all that came through a pipe as FILE.partial, and still ends the program" {
	for_each_program keeps_what_arrived
}

@test "an interrupt closes the JSON on standard output, even if the pipe stays open" {
	[ -z "$(trap -p HUP)" ] || skip 'SIGHUP is ignored, as under nohup'
	cp "$FIXTURES/rank0.ev" in
	program=ev2json start_on_pipe
	interrupt_on_pipe HUP open
	assert_equal "$(jq -c '[.metadata.incomplete, ([.traceEvents[] | select(.ph == "X")] | length)]' out)" \
		"[true,$(grep -c ^X in)]"
}

@test "an interrupt ends a program whose own reader has stalled" {
	mkfifo stalled
	exec 7<>stalled
	run -124 timeout -k 20 0.5 sh -c 'exec evcut -q >stalled' < <(yes "$(ev 'I|1|-|1|2|a')")
}

@test "a signal while a file is read leaves nothing, since the file is still there" {
	needs_proc
	gzip <"$FIXTURES/calls.fxt" >in
	truncate -s 1T in
	echo old >result
	fxt2ev -o result in 3>&- &
	await is_reading $!
	kill -TERM $!
	wait $! || status=$?
	assert_equal "$status" $((128 + 15))
	assert_equal "$(cat result) $(find . -name 'result?*' -o -name '*evtools*')" 'old '
}

shows_over_half() {
	(($(wc -l <out) * 2 > $(wc -l <whole)))
}

shows_at_once() {
	[ "$flow" = streams ] || return 0
	start_on_pipe
	cat in >&6
	await shows_over_half
	exec 6>&-
	wait "$child"
	cmp out whole
}

@test "a program that streams shows what it has before it waits for more" {
	for_each_program shows_at_once
}

on_terminal() {
	python3 -c 'import os, pty, sys; sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:])))' \
		"$@" </dev/null
}

minds_the_terminal() {
	if [ "$writes" = binary ]; then
		run -2 on_terminal "$program" -o - in
		assert_output --partial 'will not write binary data to a terminal'
	elif [ "$program" = ev2svg ]; then
		run -2 on_terminal "$program" in
		assert_output --partial 'will not write a picture to a terminal'
		refute_output --partial '<svg'
	fi
	run -2 on_terminal "$program" -o result
	assert_output --partial 'name a file, or pipe one in'
}

@test "no program waits on a terminal for a file, or writes binary data or a picture to one" {
	for_each_program minds_the_terminal
}

@test "a terminal is read if the file is -" {
	{ ev 'X|1|5|1|2|typed' && printf '\004'; } >keys
	python3 -c 'import pty; pty.spawn(["ev2fold", "-o", "result", "-"])' <keys
	assert_equal "$(cat result)" 'typed 5'
}

@test "progress shows on a terminal after a second, from the first program only, and is erased" {
	in=$FIXTURES/calls.fxt
	# The pause begins only once the program has opened the pipe.
	mkfifo slow
	{ head -c 64 "$in" && sleep 1.5 && tail -c +65 "$in"; } >slow 3>&- &
	run -0 on_terminal sh -c 'fxt2ev slow | evsort >out'
	assert_output --regexp $'^(\r\033\\[Kfxt2ev: 0 MB)+\r\033\\[K$'
	run -0 on_terminal sh -c "fxt2ev '$in' >out"
	assert_output ''
}

@test "a file name cannot put control bytes on the terminal" {
	run -1 fxt2ev -o out $'\033[2J\n.fxt'
	assert_output 'fxt2ev: \x1b[2J\x0a.fxt: No such file or directory'
}
