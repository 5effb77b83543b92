#!/usr/bin/env bats
# The quick paths for JSON change nothing but the time.

load support/common

@test "jobs read a trace and a profile as the general code does" {
	json_templates 2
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

@test "a pipe shows each event at once, also after enough of them for jobs" {
	make_trace
	mkfifo pipe
	EVTOOLS_THREADS=2 json2ev -kq <pipe >out 3>&- &
	exec 4>pipe
	sed '$d' trace.json >&4
	for name in first second; do
		printf '{"ph":"X","ts":1,"dur":1,"name":"%s"},' "$name" >&4
		await grep -q "$name" out
	done
	exec 4>&-
	wait $!
}

@test "a crossing slice is found at every place in a block" {
	# In each 100 ns, the short slice gives way to the long one that crosses its end.
	awk 'BEGIN {
		for (i = 0; i < 20000; i++) {
			printf "X\t%d\t90\t1\t1\touter\nX\t%d\t20\t1\t1\tshort\n", 100 * i, 100 * i + 10
			printf "X\t%d\t50\t1\t1\tlong\nX\t%d\t5\t1\t1\tlast\n", 100 * i + 20, 100 * i + 80
		}
	}' >overlaps.ev
	for count in 1 2; do
		EVTOOLS_THREADS=$count evsort -l overlaps.ev >out
		assert_equal "$(grep @lane out | cut -f 6 | uniq -c | awk '{ print $1, $2 }')" '20000 short'
	done
}
