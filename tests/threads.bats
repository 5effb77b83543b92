#!/usr/bin/env bats
# A second thread changes nothing but the time.

load support/common

# Standard output, the messages and the exit status of a command are the same with one thread and two.
assert_same_with_threads() {
	local count
	for count in 1 2; do
		EVTOOLS_THREADS=$count "$@" >"out$count" 2>"said$count" || echo "exit $?" >>"said$count"
	done
	cmp out1 out2
	assert_equal "$(cat said2)" "$(cat said1)"
}

# Many batches of JSON, in which the reader and the writers each find things to report.
make_trace() {
	awk 'BEGIN {
		print "["
		for (i = 1; i <= 30000; i++) {
			printf "{\"ph\":\"X\",\"pid\":1,\"tid\":%d,\"ts\":%d,\"dur\":%d,\"name\":\"n%d\"},\n",
				i % 3, i == 9000 ? -5 : 10 * i, i == 15000 ? 32 : 5, i % 7
			if (i % 4000 == 0) print "{\"ph\":\"N\",\"ts\":1},"
			if (i == 10000) print "{\"ph\":\"C\",\"ts\":1,\"args\":{\"text\":\"a\"}},"
			if (i == 21000) print "{\"ph\":\"X\",\"ts\":oops},"
		}
	}' >trace.json
}

@test "every filter and writer gives the same bytes, messages and positions with one thread or two" {
	make_trace
	json2ev -k -q trace.json | sed '12345s/^X/?/' >trace.ev
	for program in $(evtools --programs | grep '^ev' | grep -v evconv); do
		echo "program: $program"
		assert_same_with_threads "$program" trace.json
		assert_same_with_threads "$program" trace.ev
	done
	assert_same_with_threads ev2json trace.json
	assert_equal "$(cut -d ' ' -f 5- said2 | cut -c 1-22 | paste -sd '|' -)" \
		'skipped an event about|Perfetto drops an even|a counter'"'"'s "text" is |two slices of a track |an event does not pars|'
}

@test "a failure in the writer's thread stops the reader, and is said once" {
	[ -w /dev/full ] || skip 'there is no /dev/full'
	make_trace
	assert_same_with_threads sh -c 'ev2json trace.json >/dev/full'
	assert_equal "$(cat said2)" $'ev2json: cannot write standard output: No space left on device\nexit 1'
}

@test "every real trace gives the same with one thread or two" {
	needs_corpus
	for file in "$EVTOOLS_CORPUS"/{xspace,fxt,json,pftrace,spall,cpuprofile,system,stacks}/*; do
		echo "$file"
		assert_same_with_threads ev2json "$file"
	done
}
