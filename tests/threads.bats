#!/usr/bin/env bats
# Threads change nothing but the time.

load support/common
load support/threads

# Many batches of JSON, in which the reader and the writers each find things to report.
# 4285 of its slices are named n6. One of them lasts 32 us, and the others 5: 21,452 us in all.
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
		print "{\"ph\":\"X\",\"cat\":\"kernel\",\"pid\":0,\"tid\":7,\"ts\":1,\"dur\":123,\"name\":\"gemm\"}"
	}' >trace.json
}

# What program $1 made of that trace, in "out", has the time of n6, or of the one kernel.
assert_has_total() {
	case $1 in
	evgpu) grep -q $'\t123000\t' out ;;
	evstat) grep -q $'^4285\t21452000\t.*\tn6$' out ;;
	evinfo) grep -q ' 21\.5ms .* n6$' out ;;
	evtree) grep -q $'^21452000\t.*\tn6$' out ;;
	evview) grep -q ': +0ns to +300ms' out ;;
	ev2svg) grep -q '^21\.452 ms' out ;;
	ev2csv) assert_equal "$(awk -F , '$14 == "n6" { sum += $3 } END { print sum }' out)" 21452000 ;;
	*) evstat -kq -c total out | grep -x $'21452000\tn6' ;;
	esac
}

@test "every filter and writer gives the same bytes, messages and positions with any number of threads" {
	make_trace
	json2ev -k -q trace.json | sed '12345s/^X/?/' >trace.ev
	programs=$(evtools --programs | grep '^ev' | grep -v evconv)
	for program in $programs; do
		for input in trace.json trace.ev; do
			echo "$program $input"
			run_with_any_input 3 $input "$program"
			assert_has_total "$program"
		done
		grep -q 'line 12345: ' said
	done
	run_with_any_threads 3 ev2json trace.json
	assert_equal "$(cut -d ' ' -f 5- said | cut -c 1-22 | paste -sd '|' -)" \
		'skipped an event about|viewers drop this time|a counter'"'"'s "text" is |two slices of a track |an event does not pars'
}

@test "slices that are spelled ahead as JSON keep their lanes, ends, warnings and samples" {
	awk 'BEGIN {
		for (i = 1; i <= 10000; i++) {
			printf "B\t%d\t-\t1\t%d\tb\"\t@cat=c\tk=1\tk=2\n", 9000 * i, 1 + i % 2
			printf "X\t%d\t500\t1\t1\t%s\t@lane=1\n", 9000 * i, i % 4000 ? "x" : "\\xff"
			printf "E\t%d\t-\t1\t%d\t\n", 9000 * i + 1000, 1 + i % 2
			if (i == 7000 || i == 7001) printf "I\t%d\t-\t2\t2\tf\t@stack=f\n", 9000 * i
		}
	}' >slices.ev
	run_with_any_input 0 slices.ev ev2json
	assert_regex "$(cat said)" '^ev2json: line 11999: a text is not UTF-8.*2 in all'
	assert_equal "$(jq -r '.traceEvents[] | select(.ph != "M") | [.ph, .name, .cat, .args.k, .dur, .tid > 2] | @json' out |
		sort | uniq -c | xargs -d '\n' | tr -s ' ')" \
		' 10000 ["B","b\"","c",2,null,false] 10000 ["E","b\"","c",null,null,false] 1 ["X","f","ev.samples",null,18,true] 9998 ["X","x",null,null,0.5,true] 2 ["X","�",null,null,0.5,true]'
}

@test "a failure in the writer's thread stops the reader, and is said once" {
	[ -w /dev/full ] || skip 'there is no /dev/full'
	make_trace
	json2ev -kq trace.json >trace.ev
	run_with_any_input 1 trace.ev sh -c 'ev2json -q >/dev/full'
	assert_equal "$(cat said)" 'ev2json: cannot write standard output: No space left on device'
}

@test "compressed output is one gzip stream or zstd frames of a MiB, with the same bytes for any number of threads" {
	make_trace
	ev2json -kq trace.json >plain.json
	assert_equal "$(grep -c '"name":"n6"' plain.json)" 4285
	for packer in gzip:gz zstd:zst; do
		run_with_any_input 0 trace.json sh -c "ev2json -kq -o x.${packer#*:} && cat x.${packer#*:}"
		"${packer%:*}" -dc out | cmp - plain.json
	done
	assert_regex "$(zstd -l x.zst | tail -n 1)" "^ +$(($(wc -c <plain.json) / 1048576 + 1)) +0 "
	python3 -c 'import zlib; assert zlib.decompress(open("x.gz", "rb").read(), 31) == open("plain.json", "rb").read()'
}

@test "compressed input that is cut or damaged gives the same with any number of threads" {
	make_trace
	json2ev -kq trace.json >trace.ev
	for packer in gzip zstd; do
		for file in trace.json trace.ev; do
			$packer <$file >packed
			run_with_any_input 3 packed evcut
			assert_has_total evcut

			head -c $(($(wc -c <packed) * 9 / 10)) packed >short
			{ cat short && head -c 999 /dev/zero | tr '\0' '\377' && cat packed; } >damaged
			for input in short damaged; do
				run_with_any_input 3 $input evcut
				grep -q 'of the compressed data' said
				grep -qx $'X\t150000000\t32000\t1\t0\tn6' out
			done
		done
	done
}

@test "a file that cannot be written by a job fails the run, and leaves no output" {
	make_trace
	for name in x.json x.json.gz x.json.zst; do
		run_with_any_input 1 trace.json sh -c "ulimit -f 40 && exec ev2json -q -o $name"
		assert_equal "$(cat said)" "ev2json: cannot write $name: File too large"
		[ ! -e $name ]
	done
}

@test "every real trace gives the same with any number of threads" {
	needs_corpus
	for file in "$EVTOOLS_CORPUS"/{xspace,fxt,json,pftrace,spall,cpuprofile,system,stacks}/*; do
		echo "$file"
		run_with_any_input 0 "$file" ev2json -k
		assert_regex "$(tail -n 1 out)" '^\],"displayTimeUnit"'
		case ${file##*/} in
		tsc59-trace.json) json2ev out | assert_totals "$EVTOOLS_CORPUS/answers/tsc59-trace.csv" ;;
		kineto-resnet50.*) json2ev out | assert_totals "$EVTOOLS_CORPUS/answers/kineto-resnet50.csv" ;;
		esac
	done
}
