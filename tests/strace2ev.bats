#!/usr/bin/env bats
# strace's logs, with its own summary as the judge.

load support/common

needs_strace() {
	needs strace
	strace -o /dev/null true || skip 'strace may not trace here'
}

# Reads its arguments after the first, which is the exit status, as the lines of a log.
log() {
	printf '%s\n' "${@:2}" >in.txt
	run "-$1" --separate-stderr strace2ev in.txt
}

# Its shell has children, threads, a signal and errors, and writes whole and half lines to standard error.
write_job() {
	cat >job.sh <<-'END'
		printf 'half a line, f(x) = 5' >&2
		sort --parallel=2 -S 50M numbers | wc -l >&2
		cat missing
		sh -c 'kill -9 $$'
		echo 'a(b) = 1' >&2
	END
	seq 300000 >numbers
}

# Holds the calls, errors and times in a log to the summary at its end, which lacks calls that never returned.
assert_as_summary() {
	strace2ev -q "$1" | grep -E $'^#|\t(result|error)=' >returned.ev
	awk -F'\t' -v slack="$2" '
		FILENAME == "returned.ev" { if ($1 == "X") { calls[$6]++; time[$6] += $3; errors[$6] += /\terror=/ }; next }
		/^% time/ { inside = 1 }
		inside && (n = split($0, cell, " ")) > 4 && cell[1] ~ /^[0-9]/ && (name = cell[n]) != "total" {
			off = time[name] - cell[2] * 1e9
			if (calls[name] != cell[4] || errors[name] != (n == 6 ? cell[5] : 0) || off * off > (slack * cell[4] + 1000) ^ 2)
				wrong = wrong "\n" $0 ", but we have " calls[name] " " errors[name] " " time[name]
			delete calls[name]
			rows++
		}
		END { for (name in calls) wrong = wrong "\nonly we have " name; print wrong; exit wrong != "" || rows < 10 }
	' returned.ev "$1"
}

# The threads that ended, as "NAME in PROCESS".
threads_of() {
	evstat -q -e instants -b track -b process -b category -c count "$1" | awk -F'\t' '$4 == "exit" { print $1, $2, "in", $3 }' |
		sort | paste -s -d ,
}

@test "calls, errors and times are those of strace -c -w, however the log was recorded" {
	needs_strace
	write_job
	for options in '-ttt -T' '-t -T -yy -i -n' '-r -T -y' '-tt -r -T -s 200' '--timestamps=unix,s -T -x'; do
		echo "$options"
		read -ra words <<<"$options"
		strace -f -C -w "${words[@]}" -o file.txt sh job.sh 2>/dev/null
		assert_as_summary file.txt 1000
	done
	strace -C -w --timestamps=time,ns --syscall-times=ns -o alone.txt sh job.sh 2>/dev/null
	assert_as_summary alone.txt 1
}

@test "a log from standard error has the same calls and threads, among the program's output" {
	needs_strace
	write_job
	strace -f -tt -T -o file.txt sh job.sh 2>/dev/null
	assert_equal "$(threads_of file.txt)" '1 cat in cat,1 wc in wc,2 sh in sh,2 sort in sort'
	for options in -tt '-ttt -q' '-r -Y'; do
		echo "$options"
		read -ra words <<<"$options"
		strace -f -C -w -T "${words[@]}" sh job.sh 2>&1 | cat >mixed.txt
		assert_as_summary mixed.txt 1000
		assert_equal "$(threads_of mixed.txt)" "$(threads_of file.txt)"
		assert_equal "$(strace2ev -q mixed.txt | awk -F'\t' '$1 == "X" { print $4 }' | sort -u | grep -c '^[1-9][0-9]*$')" 5
	done
}

@test "the files of -ff are read together, each as its thread" {
	needs_strace
	mkdir parts
	strace -ff -ttt -T -o parts/log sh -c 'cat /dev/null; cat /dev/null; true'
	for part in parts/*; do
		assert_equal "$(strace2ev "$part" | awk -F'\t' '$1 == "X" { print $5 }' | sort -u)" "${part##*.}"
	done
	assert_equal "$(evstat -q -c count parts | awk '$2 == "execve" { print $1 }')" 3
	assert_regex "$(evstat -q parts | tail -n 3)" wait4
}

@test "with -k each call's stack is a sample of its length" {
	needs_strace
	strace -k -o /dev/null true || skip 'this strace cannot unwind'
	strace -k -tt -T -e trace=write -o log sh -c 'echo a; echo b' >/dev/null
	assert_equal "$(ev2fold -q -e samples log | awk '/;write / { sum += $NF } END { print sum }')" \
		"$(evstat -q -c total log | awk '$2 == "write" { print $1 }')"
	assert_regex "$(ev2fold -q -e samples log)" '__libc_start_main;.*;write '
}

@test "a call has its arguments, file, result and error" {
	log 0 '1.500000 openat(AT_FDCWD</w>, "a) = 1 \"b", O_RDONLY) = 3</w/a> <0.000002>' \
		'0.000010 read(3<TCP:[1.2.3.4:5->6.7.8.9:10]>, 0x7f00, 9) = ? ERESTARTSYS (To be restarted) <0.000001>' \
		'0.000010 stat("x", 0x7f00)      = -1 ENOENT (No such file or directory) <0.000001>' \
		'0.000010 brk(NULL) = 0x55aa <0.000001>'
	assert_events 'X|1500000000|2000|0|0|openat|@cat=syscall|args=AT_FDCWD</w>, "a) = 1 \\"b", O_RDONLY|path=a) = 1 \\"b|result=3|detail=</w/a>' \
		"X|1500010000|1000|0|0|read|@cat=syscall|args='3<TCP:[1.2.3.4:5->6.7.8.9:10]>, 0x7f00, 9|path=TCP:[1.2.3.4:5->6.7.8.9:10]|error=ERESTARTSYS" \
		'X|1500020000|1000|0|0|stat|@cat=syscall|args="x", 0x7f00|path=x|result=-1|error=ENOENT' \
		'X|1500030000|1000|0|0|brk|@cat=syscall|args=NULL|result=0x55aa'
}

@test "unfinished calls are joined, past midnight, and a thread that runs early gets its process" {
	run -0 strace2ev "$FIXTURES/build.strace"
	assert_has_events 'P|-|-|701|-|cc' 'T|-|-|701|702|writer' \
		"X|86399998000000|6000000|701|702|fsync|@cat=syscall|args='4|result=0" \
		'X|86399996600000|10000|701|702|prctl|@cat=syscall|args=PR_SET_NAME, "writer"|result=0' \
		'I|86400005000000|-|701|701|exited with 0|@cat=exit'
}

@test "the top row is the work, and waits for other traced threads come last" {
	run -0 --separate-stderr evstat -c total "$FIXTURES/build.strace"
	assert_equal "$(cut -f 2 <<<"$output" | sed -n '2p; 13,$p' | xargs)" 'fsync wait4 futex vfork'
	run -0 --separate-stderr evstat "$FIXTURES/build.strace"
	assert_said 'such as wait4, are listed last'
	assert_regex "$(evinfo "$FIXTURES/build.strace" | grep -A 1 ^hottest)" fsync
	run -0 --separate-stderr ev2fold "$FIXTURES/build.strace"
	refute_output --partial wait4
	assert_said 'left out a call that only waits'
	assert_regex "$(ev2fold -e waits "$FIXTURES/build.strace")" wait4
	assert_regex "$(ev2speedscope "$FIXTURES/build.strace")" wait4

	# With no child in the log, the wait is the answer.
	log 0 '1.0 fork() = 8 <0.1>' '1.0 wait4(8, NULL, 0, NULL) = 8 <5.0>'
	assert_equal "$(evstat -c total in.txt | sed -n 2p | xargs)" '5000000000 wait4'
}

@test "evstat adds up a log in bulk as it does one by one" {
	awk 'BEGIN { for (i = 0; i < 30000; i++)
		printf "%d 1700000000.%06d %s(1) = 0 <%d.%06d>\n", 7 + i % 3, i, i % 7 ? "c" i % 5 : "futex", i % 9000 ? 0 : 5, i % 977 }' >log
	assert_same_as_through_text log evstat
	assert_same_as_through_text log evstat -H
}

@test "without -T a call has no length but a bound, and rows go by count" {
	log 0 '7 10:00:00.000000 brk(NULL) = 0' '7 10:00:02.000000 read(0,  <unfinished ...>' '8 10:00:02.100000 sync() = 0' \
		'7 10:00:02.500000 <... read resumed>"", 1) = 0' '8 10:00:03.000000 sync() = 0'
	assert_said 'record with -T'
	assert_has_events 'X|36000000000000|0|7|7|brk|@cat=syscall|@open=end|args=NULL|result=0|at_most_ns=2000000000' \
		"X|36002000000000|500000000|7|7|read|@cat=syscall|args='0, \"\", 1|result=0|at_most_ns=500000000" \
		'X|36003000000000|0|8|8|sync|@cat=syscall|@open=end|result=0'
	assert_equal "$(evstat -q in.txt | sed -n 2p | cut -f 1,2,8 | xargs)" '2 0 sync'
}

@test "calls in one whole second do not nest" {
	log 0 '7 10:00:00 a() = 0 <0.300000>' '7 10:00:00 b() = 0 <0.200000>'
	assert_events 'X|36000000000000|300000000|7|7|a|@cat=syscall|result=0' 'X|36000300000000|200000000|7|7|b|@cat=syscall|result=0'
	assert_said 'end to end'
}

@test "a call that never returns is open, and one whose start is missing is placed by its length" {
	log 0 '7 0.0 <... poll resumed>) = 1 <2.0>' '7 1.0 pause( <unfinished ...>) = ?' '8 0.0 sync( <detached ...>' \
		'7 3.0 +++ killed by SIGKILL +++' '7 1.0 sync() = 0 <1.0>'
	assert_events 'X|-2000000000|2000000000|7|7|poll|@cat=syscall|result=1' 'X|1000000000|3000000000|7|7|pause|@cat=syscall|@open=end' \
		'I|4000000000|-|7|7|killed by SIGKILL|@cat=exit' 'X|5000000000|1000000000|7/2|7/2|sync|@cat=syscall|result=0' \
		'X|1000000000|4000000000|8|8|sync|@cat=syscall|@open=end'
}

@test "with -z the end of a call may have a line of its own" {
	log 0 '7 1.0 read(0,  <unfinished ...>' '"", 1)    = 0 <0.5>'
	assert_events "X|1000000000|500000000|7|7|read|@cat=syscall|args='0, \"\", 1|result=0"
}

@test "a thread that starts a program goes on as its process" {
	log 0 '7 0.0 clone(flags=CLONE_THREAD) = 8 <0.5>' '8 1.0 execve("/bin/new", [], NULL <pid changed to 7 ...>' \
		'7 1.0 +++ superseded by execve in pid 8 +++' '7 1.0 <... execve resumed>) = 0 <2.0>' '7 1.0 sync() = 0 <1.0>'
	assert_has_events 'P|-|-|7|-|new' 'X|1000000000|2000000000|7|8|execve|@cat=syscall|args="/bin/new", [], NULL|path=/bin/new|result=0'
}

@test "threads that strace attached to share their process, and a line may follow a prompt" {
	log 0 'strace: Process 7 attached with 2 threads' '[pid     8] 10:00:00.0 sync() = 0 <0.1>' \
		'50%[pid     7] 10:00:01.0 sync() = 0 <0.1>' 'its own line' '[pid     8] 10:00:02.0 +++ exited with 0 +++' \
		'step 110:00:03.0 sync() = 0 <0.1>' 'strace: Process 7 detached'
	assert_equal "$(awk -F'\t' '$1 == "X" { print $4 "." $5 }' <<<"$output" | xargs)" '7.8 7.7 7.7'
	assert_trailer status=ok strace.output_lines=1
}

@test "blanks and returns at the ends of lines change nothing" {
	assert_equal "$(sed 's/$/  \r/' "$FIXTURES/build.strace" | strace2ev)" "$(strace2ev "$FIXTURES/build.strace")"
}

@test "a log with no times is told how to record" {
	for line in 'execve("/bin/true", ["true"], 0x7ffd /* 9 vars */) = 0' '712   close(3) = 0 <0.000010>' \
		'openat(AT_FDCWD, "x", O_RDONLY) = 3' '% time     seconds  usecs/call     calls    errors syscall'; do
		run -1 --separate-stderr evstat <<<"$line"
		assert_said '(has no times|only strace.s summary); record with strace -f -ttt -T'
	done
}

@test "damage is counted with its line, and a log that stops inside a call keeps that call" {
	log 3 '7 0.0 a() = 0 <0.1>' 'noise' '7 10:00:00.0 b() = 0 <0.1>' '7 1.0 c(1, ' '7 1.0 d() = 0 <0.1>'
	assert_said 'line 2: this is not a line of strace'
	assert_trailer strace.bad_lines=2 strace.broken_calls=1
	assert_equal "$(grep -c ^X <<<"$output")" 3
	run -3 --separate-stderr strace2ev < <(printf '7 0.0 a() = 0 <0.1>\n7 1.0 read(0, ')
	assert_said 'line 2: the log stops inside a call'
	assert_line --regexp $'\tread\t.*@open=end'
}
