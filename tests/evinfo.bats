#!/usr/bin/env bats

load support/common
load support/devices
load support/screen
load support/threads

# The text of the line with a label, in $output.
item() {
	sed -n "s/^$1  *//p" <<<"${output?}"
}

# The first row under a heading, with runs of blanks as one.
first_of() {
	grep -A 1 "^$1 " <<<"${output?}" | sed -n 2p | tr -s ' ' | cut -c 2-
}

# The summary of a file fits the screen, and each of its commands works in sh and finds something.
assert_first_contact() {
	local command said=0
	echo "file: $1"
	evinfo "$1" >screen 2>said || said=$?
	[ $said = 3 ] || assert_equal "$said: $(cat said)" '0: '
	assert [ "$(wc -l <screen)" -lt 24 ]
	assert [ "$(LC_ALL=C.UTF-8 wc -L <screen)" -le 80 ]
	assert_regex "$(sed '1,/^$/d' screen | cut -c 1-2 | tr -d '\n')" '^(\$ ){2,4}$'
	while read -r command; do
		echo "$command"
		run --separate-stderr sh -c "$command" </dev/null
		assert_regex "$status" "^(0|$said)\$"
		assert [ "${#lines[@]}" -gt 1 ]
		refute_regex "${stderr?}" 'matches nothing|no stack has'
	done < <(sed -n 's/^\$ //p' screen)
}

@test "each fixture's summary fits the screen, and its commands work" {
	cp -R "$FIXTURES"/* .
	for file in ranks words.folded late-frame.pftrace every-record.fxt $(awk '!/^#/ { print $2 }' "$ROOT/tests/programs.tsv" | sort -u); do
		assert_first_contact "$file"
	done
}

@test "so does that of each real file" {
	needs_corpus
	for file in "$EVTOOLS_CORPUS"/{xspace,fxt,json,gpu,pftrace,spall,spe,cpuprofile,system,stacks,simpleperf,training}/* "$EVTOOLS_CORPUS/gpu"; do
		ln -sfn "$file" "trace"
		assert_first_contact trace
	done
}

@test "evtools FILE is evinfo FILE, and a word that is neither gets the usage" {
	cp "$FIXTURES/before.ev" .
	diff <(evtools before.ev) <(evinfo before.ev)
	run -2 --separate-stderr evtools missing.ev
	assert_said 'no such program or file'
}

@test "a lone copy of evtools suggests commands that start with itself" {
	cp "$FIXTURES/before.ev" "$BUILD/bin/evtools" .
	run -0 ./evtools before.ev
	assert_line '$ ./evtools evview before.ev'
}

@test "names, paths and a reader's options reach the commands as they are" {
	path="-it's \$(a) \"b\""
	for name in "x'; touch owned; '\$(touch owned)" 'track=main' '-f *' "$(printf 'ns%s::' {1..30})own<int>"; do
		ev "X|0|9|1|1|$name" 'X|9|1|1|1|other' >"./$path"
		assert_first_contact "./$path"
		evinfo -- "$path" | sed -n 's/^\$ \(evtree --focus\)/\1/p' | sh | columns 'inclusive_ns name' | grep -Fx -e "9|$name"
	done
	assert [ ! -e owned ]
	ev 'X|0|9|1|1|a\x1b[2Jb' >escape.ev
	assert_first_contact escape.ev
	refute grep -q $'\033' screen
	run -0 evinfo --input-unit ms "$FIXTURES/words.folded"
	assert_line --partial '$ evtree --input-unit ms '
	assert_equal "$(item sampled)" 500ms
}

@test "threads lead where requests last longer, and busy time counts overlap once" {
	run -0 evinfo < <(ev 'T|-|-|1|2|worker' 'X|0|1000|1|requests|get' 'X|0|300|1|2|run' 'X|100|100|1|2|parse' \
		'X|250|150|1|2|late' 'X|0|50|1|3|other' 'C|5|-|1|-|heap|used=1' 'I|7|-|1|2|mark')
	assert_equal "$(item holds)" '5 slices, 1 counter value, 1 instant'
	assert_equal "$(first_of busiest)" '400ns 40% worker [2]'
	assert_equal "$(first_of hottest)" '200ns 40% run'
	assert_line 'Give the same input to:'
}

@test "the Python of a thread that never calls PyTorch is not the hottest, in any order" {
	python=('X|0|1000|1|2|wait|@cat=python_function' 'X|0|300|1|1|load|@cat=python_function'
		'X|500|100|1|1|wait|@cat=python_function' 'X|700|100|1|1|load|@cat=python_function')
	operator='X|600|100|1|1|aten::mm|@cat=cpu_op'
	for at in 0 2 4; do
		run -0 evinfo < <(ev "${python[@]:0:at}" "$operator" "${python[@]:at}")
		assert_equal "$(first_of hottest)" '400ns 66.67% load'
	done
	run -0 evinfo < <(ev "${python[@]}")
	assert_equal "$(first_of hottest)" '1.1us 73.33% wait'
}

@test "it says whether anything was lost" {
	run -0 evinfo < <(ev 'X|0|1|1|1|f')
	assert_equal "$(item lost)" nothing
	run -0 evinfo < <(ev 'X|0|1|1|1|f' 'I|0|-|1|1|lost|@cat=ev.loss')
	assert_regex "$(item lost)" '^yes: the recorder dropped'
	run -0 evinfo < <(ev '#ev|1|-|-|-|-' 'X|0|1|1|1|f' '#end|1|-|-|-|-|status=ok|perf.lost_samples=4')
	assert_regex "$(item lost)" '^yes: the recorder dropped'
	run -3 --separate-stderr evinfo < <(ev 'X|0|1|1|1|f' 'X|oops')
	assert_regex "$(item lost)" '^yes: the input is cut or damaged'
	assert_said 'line 2: '
	run -0 --separate-stderr evinfo < <(ev 'X|0|1|1|1|f' 'E|5|-|1|1|g')
	assert_regex "$(item note)" '^1 time: the end of "g" has no begin'
	assert_silent
}

@test "the keys to group by are those whose few values repeat" {
	run -0 evinfo < <(seq 300 | awk -v OFS='\t' '{ print "X", $1, 1, 1, 1, "f", "serial=" $1, "same=1", "shard=" $1 % 4, "verb=" ($1 % 2 ? "get" : "put") }')
	assert_equal "$(item 'group by')" 'verb, shard'
	assert_line '$ evstat -b verb'
}

@test "steps, idle time and kernels are those of arithmetic, with any number of threads" {
	# In each of 30,000 steps of 100 ns, two streams cover 60 ns between them. The last 40 are past the span.
	awk -v OFS='\t' 'BEGIN { for (i = 0; i < 30000; i++) {
		print "X", 100 * i, i == 7 ? 99 : 90, 5, 5, "ProfilerStep#" i, "@cat=user_annotation"
		print "X", 100 * i, 40, 0, 7, "gemm", "@cat=kernel"
		print "X", 100 * i + 30, 30, 0, 8, "nccl", "@cat=kernel" } }' >in
	run_with_any_input 0 in evinfo
	output=$(cat out)
	assert_equal "$(item steps)" '30,000 steps; the median is 90ns and the longest 99ns'
	assert_regex "$(item 'GPU idle')" '^40% '
	assert_equal "$(first_of busiest)" '1.8ms 60% GPU:0'
	assert_equal "$(first_of kernels)" '1.2ms 57.14% gemm'
}

@test "ranks that follow one another in a stream keep their own devices" {
	run -0 evinfo < <(cat "$FIXTURES"/ranks/rank0.json "$FIXTURES"/ranks/rank0.json)
	assert_line --regexp '^busiest .* 2 devices$'
}

@test "on real traces, idle time is that of evgpu and of Holistic Trace Analysis" {
	needs_corpus
	for file in "$EVTOOLS_CORPUS"/{xspace,gpu,training}/*; do
		evgpu -q "$file" >rows || continue
		output=$(evinfo "$file")
		assert_equal "$file $(item '.PU idle' | cut -d % -f 1)" "$file $(columns 'span_ns idle_ns' <rows |
			awk -F '|' '{ span += $1; idle += $2 } END { print sprintf("%.2f", 100 * idle / span) + 0 }')"
	done
	output=$(evinfo "$EVTOOLS_CORPUS/gpu/ddp-rank0.json.gz")
	assert_equal "$(item 'GPU idle' | cut -d % -f 1)" "$(awk -F , '/rank0/ { printf "%.2f", 100 * $3 / $2 }' "$EVTOOLS_CORPUS/answers/gpu.csv")"
}

@test "skimmed arguments still give XLA's steps and kinds of work, directly or from Perfetto" {
	# Each of 5,000 steps has a loop of 100 ns, which is no work, around ops that take 25.
	awk -v OFS='\t' 'BEGIN {
		print "P", "-", "-", 1, "-", "/device:TPU:0"; print "T", "-", "-", 1, 1, "XLA Ops"; print "P", "-", "-", 2, "-", "/host:CPU"
		for (i = 0; i < 5000; i++) {
			print "X", 100 * i, 90, 2, 1, "train", "step_num=" i
			print "X", 100 * i, 100, 1, 1, "loop", "hlo_category=while"
			print "X", 100 * i, 25, 1, 1, "fusion", "hlo_category=fusion" } }' >in
	ev2pftrace in -o in.pftrace
	for file in in in.pftrace; do
		run -0 evinfo "$file"
		assert_regex "$(item steps)" '^5,000 steps'
		assert_regex "$(item 'TPU idle')" '^75% '
	done
}

@test "Android's frames and its start are those that the trace has" {
	run -0 evinfo "$FIXTURES/late-frame.pftrace"
	assert_equal "$(item frames)" '1 of 2 are janky; 1 for App Deadline Missed'
	needs_corpus
	run -0 evinfo "$EVTOOLS_CORPUS/system/android12-app-startup.pftrace.gz"
	assert_regex "$(item 'app start')" "^$(awk -F , '/^"launching: / { printf "%.0f", $3 / 1e6 }' \
		"$EVTOOLS_CORPUS/answers/android12-app-startup.csv")ms for androidx"
}

@test "a profile's summary has its types of sample, and the function that pprof puts first" {
	needs_corpus
	run -0 evinfo "$EVTOOLS_CORPUS/stacks/go-cpu.pprof"
	assert_regex "$(first_of hottest)" "^720ms .* $(sed -n '2s/,.*//p' "$EVTOOLS_CORPUS/answers/go-cpu.csv")\$"
	run -0 evinfo "$EVTOOLS_CORPUS/stacks/go-heap.pprof"
	assert_regex "$(item sampled)" 'of inuse_space; also alloc_objects, alloc_space'
}

@test "a name tells the recorder only in that recorder's own format" {
	run -0 evinfo < <(echo '[{"ph":"X","pid":1,"tid":1,"ts":0,"dur":1,"name":"ExecuteCompiler"}]')
	assert_equal "$(item 'this is')" 'Chrome trace JSON, recorded by clang -ftime-trace'
	run -0 evinfo <(echo 'main;ExecuteCompiler 1')
	assert_equal "$(item 'this is')" 'folded stacks'
	refute_output --partial /dev/fd
}

@test "all of it is on a terminal of 80 by 24, even where a long path wraps" {
	folder=$(printf 'long%.0s' {1..20})
	cp -R "$FIXTURES/ranks" "$folder"
	on_screen "evinfo $folder"
	await test -s status
	sees '^\$ evview '
	sees '^this is '
}
