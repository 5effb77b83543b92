#!/usr/bin/env bats
# What evstat and the writers of stacks take for work, and what they count as one sample.

load support/common
load support/stacks
load support/table

# A step of 100 ns, whose kernel and whose copy on the GPU take $1 ns, inside the profiler's span.
pytorch_step() {
	ev 'X|0|500|Spans|PyTorch Profiler|PyTorch Profiler (0)|@cat=Trace' 'X|0|100|9|9|step|@cat=user_annotation' \
		"X|10|$1|0|7|gemm|@cat=kernel" "X|10|$1|0|7|step|@cat=gpu_user_annotation"
}

@test "the GPU's copy of an annotation is not added to the host's" {
	pytorch_step 60 >in
	run -0 --separate-stderr evstat -f table -c count,total,self in
	assert_output - <<-'END'
		count  total   self              name
		    1  100ns  100ns  ##########  step
		    1   60ns   60ns  ######      gemm
	END
	assert_equal "${stderr?}" 'evstat: measured the slices and instants; left out 1 GPU annotation (-e gpu_annotations)'
	run -0 --separate-stderr evstat -H -n 1 in
	assert_rows '100|101|1|100|step'
	run -0 --separate-stderr ev2fold in
	assert_stacks 'gemm 60' 'step 100'
	assert_silent
	run -0 evstat -e gpu_annotations -c total,self in
	assert_rows '60|60|step'
	run -0 ev2fold -e gpu_annotations in
	assert_stacks 'step 60'
}

@test "copies of annotations do not flip the gate, or keep a stream busy" {
	ev 'X|0|100|9|9|step' 'X|0|90|0|7|step|@cat=gpu_user_annotation' 'X|0|5|0|7|gemm' >before
	ev 'X|0|130|9|9|step' 'X|0|50|0|7|step|@cat=gpu_user_annotation' 'X|0|5|0|7|gemm' >after
	run -1 --separate-stderr evstat -x 10 before after
	assert_said '"step" grew from 100ns to 130ns'
	run -0 --separate-stderr evstat -t before
	assert_rows '100|100|9|9' '5|5|0|7'
}

@test "kernels and annotations on one stream each nest among themselves, in any order" {
	ev 'X|0|90|0|7|outer|@cat=gpu_user_annotation' 'X|10|50|0|7|gemm' 'X|10|50|0|7|inner|@cat=gpu_user_annotation' \
		'X|20|10|0|7|part' >in
	for order in cat 'sort -r'; do
		$order in >sorted
		run -0 --separate-stderr evstat -c self sorted
		assert_rows '40|gemm' '10|part' '0|inner' '0|outer'
		run -0 evstat -e gpu_annotations -c self sorted
		assert_rows '50|inner' '40|outer'
		run -0 ev2fold sorted
		assert_stacks 'gemm 40' 'gemm;part 10'
		assert_equal "$(ev2speedscope sorted | ev2fold)" "$output"
	done
}

@test "the span of the recording is no work, and scripts find it last" {
	run -0 --separate-stderr evstat -s self -c total,self,self_share < <(pytorch_step 25)
	assert_rows '100|100|80|step' '25|25|20|gemm' '500|0|0|PyTorch Profiler (0)'
	run -0 ev2fold -e profiler < <(pytorch_step 25)
	assert_stacks 'PyTorch Profiler (0) 500'
	run -0 ev2fold < <(ev 'X|0|5|1|1|load|@cat=Trace')
	assert_stacks 'load 5'
}

@test "the time that JAX takes to stop its profiler is not that of the callers" {
	ev 'X|0|1000|1|1|main' 'X|0|40|1|1|train' 'X|50|940|1|1|exit' "X|55|930|1|1|\$profiler.py:193 stop_trace" >in
	run -0 --separate-stderr evstat -e slices -c inclusive,self in
	assert_rows '70|20|main' '40|40|train' '10|10|exit'
	run -0 ev2fold in
	assert_stacks 'main 20' 'main;exit 10' 'main;train 40'
	assert_equal "$(ev2speedscope in | ev2fold)" "$output"
}

@test "XLA's tracks that repeat a device's time are summaries, and its ops are work only on a TPU" {
	ev 'P|-|-|1|-|/device:TPU:0' 'T|-|-|1|2|XLA Modules' 'T|-|-|1|3|XLA Ops' 'X|0|50|1|2|jit_f' 'X|0|40|1|3|dot' \
		'P|-|-|2|-|/device:GPU:0' 'T|-|-|2|3|XLA Ops' 'T|-|-|2|4|Stream #4' 'X|0|30|2|3|fusion' 'X|0|20|2|4|kernel' \
		'P|-|-|3|-|app' 'T|-|-|3|1|Steps' 'X|0|10|3|1|own' >in
	run -0 ev2fold in
	assert_stacks 'dot 40' 'kernel 20' 'own 10'
	run -0 evstat -e summaries -c total in
	assert_rows '50|jit_f' '30|fusion'
	run -0 ev2fold < <(evcut -i 'track=XLA Modules' in)
	assert_stacks 'jit_f 50'
}

@test "clang's totals are summaries, and a slice that is only named so is work" {
	printf '{"ph":"X","pid":1,"tid":%s,"ts":0,"dur":%s,"name":"%s","args":{%s}},\n' 1 3 Frontend '' 2 2 'Total cost' '"count":1' \
		3 3 'Total Frontend' '"count":1,"avg ms":0' 4 9 'Total Source' '"count":7,"avg ms":0' | sed '1s/^/[/; $s/,$/]/' >in.json
	run -0 ev2fold in.json
	assert_stacks 'Frontend 3000' 'Total cost 2000'
	run -0 --separate-stderr evstat -c total in.json
	assert_rows '3000|Frontend' '2000|Total cost' '9000|Total Source' '3000|Total Frontend'
}

@test "samples that a timeline drew as slices are still kept apart, by their type" {
	{ samples {0,10,20}' main;f 10 @unit=ns|@cat=cpu' '30 main;g 10 @unit=ns|@cat=cpu' '50 h 10 @unit=ns|@cat=wall'; } >sampled
	{ cat sampled && ev 'X|0|5|1|1|f'; } >both
	for writer in ev2json ev2pftrace ev2spall; do
		$writer both >drawn
		run -0 --separate-stderr evstat -c self drawn
		assert_rows '5|f'
		assert_said '-e cpu.*-e wall'
		run -0 --separate-stderr ev2fold drawn
		assert_stacks 'f 5'
		run -0 ev2fold -e wall drawn
		assert_stacks 'h 10'
		run -0 evstat -e cpu -c inclusive,self drawn
		assert_rows '30|30|f' '10|10|g' '40|0|main'
		run -0 --separate-stderr ev2fold < <($writer sampled | ev2speedscope -q)
		assert_stacks 'main;f 30' 'main;g 10'
	done
}

@test "real traces are led by work, with the step that the host measured" {
	needs_corpus
	first() {
		evstat -q -s self -n 1 "$EVTOOLS_CORPUS/$1" | sed 1d | cut -f 8
	}
	assert_equal "$(first gpu/ddp-rank0.json.gz)" '## backward ##'
	assert_equal "$(first xspace/jax-te-fused-attn.xplane.pb)" "\$api.py:3105 block_until_ready"
	assert_equal "$(first xspace/tpu-inference.xplane.pb.gz)" 'Acquire semaphore'
	assert_equal "$(first json/clang19-time-trace.json)" Source
	run -0 --separate-stderr evstat -f table -n 0 -c count,total "$EVTOOLS_CORPUS/training/qwen-h100.json.gz"
	assert_line --regexp '^ +1 +47.2ms +#+ +ProfilerStep#6$'
}

# Prints a profile from the fields in $1, which may use the Profile p.
profile() {
	with_builders pprof "p = Profile(); sys.stdout.buffer.write(b''.join([$1,
		p.location(1, (1, 0)), p.function(1, 'f'), p.location(2, (2, 0)), p.function(2, 'g')]) + p.strings())"
}

heap() {
	profile "*(p.sample_type(f'{a}_{b}', c) for a in ('alloc', 'inuse') for b, c in (('objects', 'count'), ('space', 'bytes'))),
		p.sample([1], [6, 3 << 20, 2, 1000]), p.sample([2], [4, 2048, 0, 0])"
}

@test "a record counts as the samples that it stands for" {
	profile "p.sample_type('contentions', 'count'), p.sample_type('delay', 'nanoseconds'),
		p.sample([1], [20, 2000]), p.sample([1], [5, 3000]), p.sample([2], [3, 10])" >in
	pprof2ev in >in.ev
	for file in in in.ev; do
		run -0 evstat -c count,mean,min,median,max $file
		assert_rows '25|200|100|100|600|f' '3|3.333|3.333|3.333|3.333|g'
		run -0 ev2fold -c $file
		assert_stacks 'f 25' 'g 3'
	done
	run -0 evstat -c count,mean < <(heap)
	assert_rows '2|500|f' '0|-|g'
	run -0 evstat -c count <<<'main;f 7'
	assert_rows '7|f' '0|main'
	run -0 ev2fold -c <<<'main;f 7'
	assert_stacks 'main;f 7'
	run -1 --separate-stderr evstat -c count <<<'main;f 9000000000000000000'
	assert_said 'too large'
}

@test "-e takes any type of a profile, in every program and through ev text" {
	heap >in
	pprof2ev in >in.ev
	for file in in in.ev; do
		for word in alloc_space alloc_space/bytes 'alloc_s*'; do
			run -0 --separate-stderr evstat -e "$word" -c count,self $file
			assert_output "$(ev 'count|self_bytes|name' '6|3145728|f' '4|2048|g')"
			assert_silent
			run -0 ev2fold -e "$word" $file
			assert_stacks 'f 3145728' 'g 2048'
		done
	done
	run -0 ev2fold -e bytes in
	assert_stacks 'f 1000'
	for program in evstat ev2fold; do
		run -1 --separate-stderr $program -e space in
		assert_said 'alloc_objects, alloc_space, inuse_objects, inuse_space'
	done
}

@test "a table gives bytes a unit" {
	run -0 evstat -f table -e alloc_space -c self,mean < <(heap)
	assert_output - <<-'END'
		self    mean              name
		3MiB  512KiB  ##########  f
		2KiB    512B              g
	END
}

@test "an empty profile says that it has no samples" {
	profile "p.sample_type('cpu', 'nanoseconds')" >empty.pprof
	cat >empty.json <<-'END'
		{"$schema":"https://www.speedscope.app/file-format-schema.json","shared":{"frames":[]},"profiles":[
		{"type":"sampled","name":"p","unit":"seconds","startValue":0,"endValue":0,"samples":[],"weights":[]}]}
	END
	for file in empty.pprof empty.json; do
		for program in evstat 'evstat -t' ev2fold ev2svg ev2pprof ev2speedscope; do
			# shellcheck disable=SC2086
			run -0 --separate-stderr $program $file -o out
			assert_said 'has no samples'
			refute_regex "$stderr" $'slice| -a|\n'
		done
	done
}

@test "a writer of stacks that has no options names the program that has them" {
	{ ev 'X|0|5|1|1|a' && samples '0 f 1'; } >in.ev
	run -0 --separate-stderr evconv -folded in.ev
	assert_said 'added up .see --kind in ev2fold.1..'
}
