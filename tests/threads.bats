#!/usr/bin/env bats
# Threads change nothing but the time.

load support/common

# Standard output, the messages and the exit status of a command are the same with any number of threads.
assert_same_with_threads() {
	local count
	for count in 1 2 5; do
		EVTOOLS_THREADS=$count "$@" >"out$count" 2>"said$count" || echo "exit $?" >>"said$count"
	done
	for count in 2 5; do
		cmp out1 "out$count"
		assert_equal "$(cat "said$count")" "$(cat said1)"
	done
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

@test "every filter and writer gives the same bytes, messages and positions with any number of threads" {
	make_trace
	json2ev -k -q trace.json | sed '12345s/^X/?/' >trace.ev
	for program in $(evtools --programs | grep '^ev' | grep -v evconv); do
		echo "program: $program"
		assert_same_with_threads "$program" trace.json
		assert_same_with_threads "$program" trace.ev
	done
	assert_same_with_threads ev2json trace.json
	assert_equal "$(cut -d ' ' -f 5- said2 | cut -c 1-22 | paste -sd '|' -)" \
		'skipped an event about|viewers drop this time|a counter'"'"'s "text" is |two slices of a track |an event does not pars|'
}

@test "a failure in the writer's thread stops the reader, and is said once" {
	[ -w /dev/full ] || skip 'there is no /dev/full'
	make_trace
	assert_same_with_threads sh -c 'json2ev -kq trace.json >trace.ev; ev2json -q trace.ev >/dev/full'
	assert_equal "$(cat said2)" $'ev2json: cannot write standard output: No space left on device\nexit 1'
}

@test "compressed output is one stream, with the same bytes for any number of threads" {
	make_trace
	ev2json -kq trace.json >plain.json
	for packer in gzip:gz zstd:zst; do
		assert_same_with_threads sh -c "ev2json -kq trace.json -o x.${packer#*:} && cat x.${packer#*:}"
		"${packer%:*}" -dc out1 | cmp - plain.json
	done
	python3 -c 'import zlib; assert zlib.decompress(open("x.gz", "rb").read(), 31) == open("plain.json", "rb").read()'
}

@test "compressed input that is cut or damaged gives the same with any number of threads" {
	make_trace
	json2ev -kq trace.json >trace.ev
	for packer in gzip zstd; do
		for file in trace.json trace.ev; do
			$packer <$file >packed
			head -c $(($(wc -c <packed) * 9 / 10)) packed >short
			{ cat short && head -c 999 /dev/zero | tr '\0' '\377' && cat packed; } >damaged
			for input in packed short damaged; do
				assert_same_with_threads evcut $input
			done
			grep -q 'of the compressed data' said1
			(($(wc -l <out1) > 15000))
		done
	done
}

@test "a file that cannot be written by a job fails the run, and leaves no output" {
	make_trace
	for name in x.json x.json.gz x.json.zst; do
		assert_same_with_threads sh -c "ulimit -f 40 && exec ev2json -q trace.json -o $name"
		assert_equal "$(cat said2)" "ev2json: cannot write $name: File too large"$'\nexit 1'
		[ ! -e $name ]
	done
}

@test "every real trace gives the same with any number of threads" {
	needs_corpus
	for file in "$EVTOOLS_CORPUS"/{xspace,fxt,json,pftrace,spall,cpuprofile,system,stacks}/*; do
		echo "$file"
		assert_same_with_threads ev2json "$file"
	done
}
