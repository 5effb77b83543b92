#!/usr/bin/env bats
# The quick paths change nothing but the time.

load support/common

@test "each vector path of this machine finds what a loop over the bytes finds" {
	vectors
}

@test "JSON gives the same events and messages on each path, and in jobs, as through jsmn" {
	json_planned
}

# Some megabytes of nested slices, so that jobs read most of them. Slice N is N ns long.
make_trace() {
	awk 'BEGIN {
		print "{\"traceEvents\":["
		for (i = 1; i <= 30000; i++) {
			printf "{\"ph\":\"X\",\"pid\":1,\"tid\":%d,\"ts\":%d,\"dur\":%d.%03d,", i % 3, 40 * i, i / 1000, i % 1000
			printf "\"name\":\"caf\\u00e9 %d\",\"args\":{\"n\":%d,\"list\":[{},{\"ph\":1}]}},\n", i % 2, i
			if (i == 25000) print "{\"ph\":\"X\",\"ts\":oops},"
		}
		print "{}]}"
	}' >trace.json
}

@test "programs give the same bytes and messages on each vector path, from a file, gzip or a pipe" {
	make_trace
	gzip -1 -c trace.json >trace.json.gz
	EVTOOLS_THREADS=1 EVTOOLS_VECTORS=portable json2ev -k <trace.json >expected 2>said
	assert_regex "$(cat said)" "byte $(grep -b oops trace.json | cut -d : -f 1): an event does not parse"
	for path in portable baseline avx2; do
		export EVTOOLS_VECTORS=$path EVTOOLS_THREADS=3
		json2ev -k <trace.json 2>said.file | cmp - expected
		json2ev -k <trace.json.gz 2>said.gzip | cmp - expected
		gzip -dc trace.json.gz | json2ev -k 2>said.pipe | cmp - expected
		for source in file gzip pipe; do
			cmp said "said.$source"
		done

		# The sums of the even and of the odd numbers up to 30,000.
		run -0 evstat -kq -c count,total trace.json
		assert_line $'15000\t225015000\tcafé 0'
		assert_line $'15000\t225000000\tcafé 1'
	done
}
