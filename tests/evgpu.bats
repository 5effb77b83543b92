#!/usr/bin/env bats

load support/common
load support/devices

CASES=$ROOT/tests/cases
TIMES='span_ns idle_ns compute_ns communication_ns memory_ns overlap_ns'

# Runs evgpu with the options in $1 on the events after it.
report() {
	ev "${@:2}" >in.ev
	# shellcheck disable=SC2086
	run -0 --separate-stderr evgpu $1 in.ev
}

@test "two real ranks have the figures that Holistic Trace Analysis gives" {
	needs_corpus
	while IFS=, read -r name span idle compute overlap; do
		run -0 evgpu "$EVTOOLS_CORPUS/gpu/$name.json.gz"
		assert_rows 'span_ns idle_ns compute_ns' "${span}000|${idle}000|${compute}000"
		assert_equal "$(columns overlap_ns communication_ns <<<"$output" |
			awk -F '|' '{ printf "%.2f", 100 * $1 / $2 }')" "${overlap%$'\r'}"
	done < <(sed 1d "$EVTOOLS_CORPUS/answers/gpu.csv")
}

@test "real PyTorch traces agree with an independent sweep, by device, step and gap" {
	needs_corpus
	for file in "$EVTOOLS_CORPUS"/gpu/* "$EVTOOLS_CORPUS"/json/kineto*; do
		evgpu "$file" | assert_sweep devices "$file"
		evgpu -g "$file" | assert_sweep gaps "$file"
		[[ $file == *alexnet* ]] || evgpu -s "$file" | assert_sweep steps "$file"
	done
}

@test "real steps that run side by side are idle only when their device is" {
	needs_corpus
	file=$EVTOOLS_CORPUS/training/overlapping-steps.json.gz
	run -0 --separate-stderr evgpu -s "$file"
	assert_silent
	assert_sweep steps "$file" <<<"$output"
	assert_equal "$(columns idle_percent <<<"$output" | awk '$1 < 5' | wc -l)" 7
}

@test "real XSpaces agree with a sweep over XLA's own conversion, which gives the same report" {
	needs_corpus
	for file in "$EVTOOLS_CORPUS"/xspace/*; do
		name=${file##*/}
		answer=$EVTOOLS_CORPUS/answers/${name%%.*}.json.gz
		if [[ $name == *lstm* ]]; then
			run -1 evgpu "$file"
			assert_output --partial 'found no device work'
			continue
		fi
		evgpu "$file" | assert_sweep devices "$answer"
		evgpu "$answer" | assert_sweep devices "$answer"
		evgpu -g "$file" | assert_sweep gaps "$answer"
	done
}

@test "each time is a union over all streams, and markers and annotations are no work" {
	report '' \
		'X|100|100|0|7|gemm|@cat=kernel' 'X|150|100|0|8|gemm|@cat=kernel' \
		'X|220|180|0|9|ncclDevKernel_AllReduce|@cat=kernel' 'X|390|30|0|7|any name|@cat=gpu_memcpy' \
		'B|500|-|0|7|triton_poi_fused_all_reduce_0|@cat=kernel' 'E|600.5|-|0|7|' \
		'X|0|900|0|7|forward|@cat=gpu_user_annotation' 'X|420|80|0|7|Stream Sync|@cat=cuda_sync' \
		'X|0|900|5|5|cudaLaunchKernel|@cat=cuda_runtime|stream=7'
	assert_rows "device $TIMES count" 'GPU:0|500.5|80|250.5|180|30|30|5'
	assert_silent
}

@test "old categories count, and devices come in the order of their numbers" {
	report '' 'X|0|10|10|stream 7|a|@cat=Kernel' 'X|0|4|2|stream 7|b|@cat=Memcpy' 'X|6|1|2|stream 7|c|@cat=Memset'
	assert_rows "device $TIMES" 'GPU:2|7|2|0|0|5|0' 'GPU:10|10|0|10|0|0|0'
}

@test "of XLA's tracks only streams and a TPU's ops are work, whenever they are named" {
	report '' 'X|0|10|1|1|fusion' 'X|0|99|1|2|fusion' 'X|20|5|1|1|MemcpyD2H' \
		'X|0|100|2|1|while.3' 'X|10|20|2|1|fusion.1' 'X|30|40|2|1|psum.7|hlo_category=all-reduce' \
		'X|80|10|2|1|copy-done.2' 'X|0|500|2|2|jit_step' 'X|0|900|701|1|fusion' \
		'P|-|-|1|-|/device:GPU:0' 'T|-|-|1|1|Stream #1(Compute)' 'T|-|-|1|2|XLA Ops' \
		'P|-|-|2|-|/device:TPU:0' 'T|-|-|2|1|XLA Ops' 'T|-|-|2|2|XLA Modules' 'T|-|-|701|1|Stream'
	assert_rows "device $TIMES" 'GPU:0|25|10|10|0|5|0' 'TPU:0|80|10|20|40|10|0'
}

@test "a TPU's async collectives overlap its compute, and its prefetches are no work" {
	report '' 'X|0|2|2|1|all-gather-start.1' 'X|2|30|2|1|fusion.1' 'X|32|8|2|1|all-gather-done.1' \
		'X|0|40|2|2|all-gather-start.1' 'X|50|10|2|1|fusion.2' 'X|10|90|2|2|async-copy' \
		'X|5|80|2|2|copy-start.3' 'P|-|-|2|-|/device:TPU:0' 'T|-|-|2|1|XLA Ops' 'T|-|-|2|2|Async XLA Ops'
	assert_rows "device $TIMES" 'TPU:0|60|10|40|40|0|30'
	assert_silent
	report '' 'X|2|30|2|1|fusion.1' 'X|32|8|2|1|all-gather-done.1' 'P|-|-|2|-|/device:TPU:0' 'T|-|-|2|1|XLA Ops'
	assert_said 'Async XLA Ops is empty.*give the .xplane.pb file'
}

@test "a TPU's capture needs no options, and ev text that lacks its async ops or launches is told" {
	capture=$CASES/tpu-launches-ahead.xplane.pb
	run -0 --separate-stderr evgpu -s "$capture"
	assert_rows 'step communication_ns overlap_ns' '0|800000|790000' '1|800000|790000'
	assert_silent
	cp "$capture" a.xplane.pb
	cp "$capture" b.xplane.pb
	run -0 --separate-stderr evgpu -s a.xplane.pb b.xplane.pb
	assert_rows 'step overlap_ns' '0|790000' '0|790000' '1|790000' '1|790000'
	run -0 --separate-stderr evgpu -g "$capture"
	assert_regex "$(columns 'idle_ns waited_for' <<<"$output")" '^200000\|(host|device)$' # it was launched as the gap began
	run -0 --separate-stderr evgpu -s <(xplane2ev -a -f "$capture")
	assert_silent
	run -0 --separate-stderr evgpu -s <(xplane2ev -f "$capture")
	assert_said 'Async XLA Ops is empty, so overlap is not seen; .*give the .xplane.pb file'
	for option in -s -g; do
		run -0 --separate-stderr evgpu $option <(xplane2ev -a "$capture")
		assert_said ': no flow shows where .* launched; .*give the .xplane.pb file'
	done
}

@test "PyTorch's and XLA's own collective kernels communicate, and so does a kernel of a collective op" {
	run -0 evgpu "$CASES/symm-mem.json"
	assert_rows communication_ns 250000
	run -0 evgpu "$CASES/xla-ragged.ev"
	assert_rows communication_ns 200
	gpu='X|0|1|/device:GPU:0|Stream #1'
	for kernel in 'c10d::symmetric_memory::barrier_kernel(unsigned int**)' '_ZN4c10d16symmetric_memory18wait_signal_kernelEv' \
		'multimem_one_shot_reduce_kernel<float, 16>' 'c10d::intra_node_comm::hybridCubeMeshAllReduceKernel<true>' \
		'stream_executor::gpu::AllReduceKernelImpl<float>' 'stream_executor::gpu::MultiGpuBarrierKernelImpl' \
		'MemcpyP2P|hlo_op=collective-permute-start.2'; do
		report '' "$gpu|$kernel"
		assert_rows communication_ns 1
	done
	for kernel in 'c10d::checkForNaN<float>' 'gemm|hlo_op=while.3' 'gemm|hlo_op=copy.1'; do
		report '' "$gpu|$kernel"
		assert_rows compute_ns 1
	done
}

@test "a kernel that outlasts later work of its stream is named, and one that is let in early is not" {
	run -0 --separate-stderr evgpu "$CASES/kernel-overruns-later-kernels-of-its-stream.json"
	assert_said 'GPU:0 may be wrong: a kernel ends 990us after .*: attn_bwd$'
	report '' 'X|0|100|0|7|a|@cat=kernel' 'X|40|100|0|7|early|@cat=kernel' 'X|140|900|0|7|b|@cat=kernel' \
		'X|140|0|0|7|rounded|@cat=gpu_memset' 'X|1037|2|0|7|jitter|@cat=kernel' 'X|500|9|0|8|c|@cat=kernel'
	assert_silent
}

@test "the user's patterns come first, in order, and one that does nothing is named" {
	set -f
	report '-c ring* -x spin -p nccl* -m r* -c typo' 'X|0|1|0|7|ring_sum|@cat=kernel' \
		'X|1|2|0|7|ncclKernel|@cat=kernel' 'X|3|4|0|7|repack|@cat=kernel' 'X|7|8|0|7|spin|@cat=kernel'
	assert_rows "$TIMES" '7|0|2|1|4|0'
	assert_said '^[^"]*"typo" gave no kernel its class$'
}

@test "the manual lists every pattern" {
	while read -r pattern; do
		grep -qF -- "$pattern" "$ROOT/man/evgpu.1" || fail "no $pattern"
	done < <(sed -n 's/^ *{"\(.*\)", WORK_.*/\1/p' "$ROOT/lib/device/classes.c")
}

@test "work belongs to the step that launched it, though it runs in the next" {
	run -0 evgpu -s "$FIXTURES/ranks/rank1.json"
	assert_rows "step before_ns $TIMES count" \
		'1|0|8100000|50000|5500000|3350000|200000|1000000|7' \
		'2|3400000|6600000|50000|5500000|1850000|200000|1000000|7' \
		'3|1900000|8100000|50000|5500000|3350000|200000|1000000|7'
}

@test "another step's work is not idle time, and hides communication" {
	run -0 evgpu -s "$CASES/prefetch.json"
	assert_rows 'step span_ns idle_ns' '1|10000000|0' '2|19000000|0'
	report -s 'X|0|10|9|9|ProfilerStep#1' 'X|10|10|9|9|ProfilerStep#2' \
		'X|1|1|9|9|launch|@cat=cuda_runtime|correlation=1' 'X|11|1|9|9|launch|@cat=cuda_runtime|correlation=2' \
		'X|20|5|0|7|queued|@cat=kernel|correlation=9' 'X|400|5|0|7|after|@cat=kernel|correlation=9' \
		'X|30|50|0|7|k|@cat=kernel|correlation=1' 'X|90|60|0|7|k|@cat=kernel|correlation=1' \
		'X|70|30|0|8|nccl|@cat=kernel|correlation=2' 'X|157|10|0|7|k|@cat=kernel|correlation=2'
	assert_rows 'step before_ns idle_ns overlap_ns' '1|5|0|0' '2|0|7|20' '-|0|0|0'
}

@test "work whose launch was not recorded has no step; with no launches at all, time decides" {
	steps=('X|0|100|9|9|ProfilerStep#1' 'X|100|100|9|9|ProfilerStep#2')
	kernels=('X|10|5|0|7|early|@cat=kernel|correlation=1' 'X|110|7|0|7|late|@cat=kernel|correlation=2')
	report -s "${steps[@]}" "${kernels[@]}" 'X|90|1|9|9|launch|@cat=cuda_runtime|correlation=2'
	assert_rows 'step span_ns' '1|7' '-|5'
	report -s "${steps[@]}" "${kernels[@]}"
	assert_rows 'step span_ns' '1|5' '2|7'
}

@test "steps are found by step_num, on a device's Steps track, or by the user's pattern" {
	run -0 evgpu -s "$FIXTURES/scopes.xplane.pb"
	assert_rows 'step compute_ns' '0|5900000' '1|5900000'
	report -s 'P|-|-|1|-|/device:TPU:0' 'T|-|-|1|1|XLA Ops' 'T|-|-|1|2|Steps' \
		'X|0|50|1|2|41' 'X|50|50|1|2|42' 'X|10|5|1|1|dot' 'X|60|6|1|1|dot' 'X|0|99|9|9|7'
	assert_rows 'step compute_ns' '41|5' '42|6'
	run -0 evgpu -w forward "$FIXTURES/ranks/rank0.json"
	assert_rows 'step count' '1|2' '2|2' '3|2' '-|15'
}

@test "files, their folder and their merged stream give one report, in which ranks do not mix" {
	cp "$FIXTURES"/ranks/* .
	for option in -q -s -r -rs -g; do
		evgpu $option rank0.json rank1.json >files
		assert_equal "$(evgpu $option "$FIXTURES/ranks")" "$(cat files)"
		assert_equal "$(evmerge rank0.json rank1.json | evsort | evgpu $option)" "$(cat files)"
	done
	assert_equal "$(evmerge rank0.json rank1.json | evmerge -l job | evgpu -s | sed s/^job://)" "$(evgpu -s rank?.json)"
	assert_equal "$(evgpu -s rank0.json rank1.json | grep ^rank1 | cut -f 2-)" \
		"$(evgpu -s rank1.json | sed 1d | cut -f 2-)"
}

@test "traces that follow one another are kept apart, as JSON or as ev text" {
	cat "$CASES"/turns/*.json >both.json
	sed 's/"schemaVersion.*"traceEvents"/"traceEvents"/' both.json >bare.json
	json2ev both.json >both.ev
	for file in "$CASES"/turns/*.json; do json2ev "$file" | grep -v ^M; done >bare.ev
	for file in both.json bare.json both.ev bare.ev; do
		run -0 --separate-stderr evgpu -s "$file"
		assert_rows 'trace device step compute_ns overlap_ns' '1|GPU:0|1|12000000|0' '2|GPU:0|1|12000000|0'
		assert_silent
	done
	run -0 evgpu both.json "$FIXTURES/ranks/rank1.json"
	assert_line --regexp $'^both#2\t1\tGPU:0\t'
	run -0 --separate-stderr evgpu <(evsort both.ev)
	assert_said 'ranks 0 and 1 are mixed'
}

@test "the pieces of one trace are one trace, and the cuts of two ranks are two" {
	evcut -P 3 -o piece.ev "$FIXTURES/ranks/rank0.json"
	assert_equal "$(cat piece.*.ev | evgpu | columns "trace $TIMES")" \
		"$(evgpu "$FIXTURES/ranks/rank0.json" | columns "trace $TIMES")"
	for file in "$FIXTURES"/ranks/*; do evcut -w 'ProfilerStep#2' "$file"; done >cuts.ev
	run -0 evgpu cuts.ev
	assert_rows 'trace rank' '1|0' '2|1'
}

@test "the straggler is the rank that the others wait for, whatever the clocks say" {
	cp "$FIXTURES"/ranks/* .
	evmerge -d rank0=5s rank0.json rank1.json >both.ev
	run -0 evgpu -r both.ev
	assert_rows 'rank skew_ns last_in verdict cause' '1|6000000|3|straggler|idle' '0|0|0|-|-'
	run -0 evgpu -rs both.ev
	assert_rows 'step skew_ns trace' '1|1500000|rank1' '2|3000000|rank1' '3|1500000|rank1'
}

@test "lateness is added up collective by collective" {
	run -0 --separate-stderr evgpu -r "$CASES/turns"
	assert_rows 'rank skew_ns verdict cause' '0|10000000|straggler|compute' '1|10000000|straggler|compute'
	assert_silent
}

@test "collectives are matched by name and process group, whatever their order" {
	report -r 'X|0|50|0|7|nccl_a|@cat=kernel' 'X|1|9|0|8|nccl_b|@cat=kernel' \
		'X|1|49|1|7|nccl_a|@cat=kernel' 'X|0|10|1|8|nccl_b|@cat=kernel' \
		'X|60|30|0|7|nccl|@cat=kernel|Process Group Name=1' 'X|60|5|1|7|nccl|@cat=kernel|Process Group Name=2'
	assert_rows 'skew_ns verdict' '1|-' '1|-'
	report -r 'X|0|50|0|7|nccl|@cat=kernel' 'X|50|5|0|7|nccl|@cat=kernel' 'X|50|5|1|7|nccl|@cat=kernel'
	assert_rows 'skew_ns verdict' '0|-' '0|-'
	assert_said 'a different number of times'
}

@test "a TPU's wait for an async collective is counted once" {
	tpu=/device:TPU
	report -r "X|0|10|$tpu:0|XLA Ops|dot" "X|10|40|$tpu:0|XLA Ops|all-gather-done" "X|0|50|$tpu:0|Async XLA Ops|all-gather-start" \
		"X|30|10|$tpu:1|XLA Ops|dot" "X|40|10|$tpu:1|XLA Ops|all-gather-done" "X|30|20|$tpu:1|Async XLA Ops|all-gather-start"
	assert_rows 'device skew_ns cause' 'TPU:1|30|idle' 'TPU:0|0|-'
}

@test "a straggler is named only if the others waited for a twentieth of the time" {
	for late in '1|-|-' '49|-|-' '50|straggler|memory'; do
		skew=${late%%|*}
		for options in -r -rs; do
			report $options 'X|0|1000|9|9|ProfilerStep#1' 'X|0|100|0|7|c|@cat=gpu_memcpy' 'X|100|900|0|7|nccl|@cat=kernel' \
				"X|0|$((100 + skew))|1|7|c|@cat=gpu_memcpy" "X|$((100 + skew))|$((900 - skew))|1|7|nccl|@cat=kernel"
			assert_equal "$(columns 'skew_ns cause' <<<"$output" | sed -n 1p)" "$skew|${late##*|}"
		done
	done
	report -r 'X|0|10|0|7|k|@cat=kernel' 'X|0|25|1|7|k|@cat=kernel'
	assert_rows 'skew_ns verdict' '0|-' '0|-'
	assert_said 'share no collective'
}

@test "ranks that are repeated, missing or in other steps are named" {
	cp "$CASES"/turns/* .
	sed 's/"rank": 1/"rank": 0/' rank1.json >again.json
	run -0 --separate-stderr evgpu -r rank0.json again.json
	assert_rows verdict - -
	assert_said 'again and rank0 are both of rank 0'
	sed -i 's/"world_size": 2/"world_size": 128/; s/"rank": 1/"rank": 2/' rank?.json
	sed 's/Step#1/Step#7/; s/"rank": 2/"rank": 5/' rank1.json >later.json
	run -0 --separate-stderr evgpu -r rank0.json rank1.json later.json
	assert_said "3 of the job's 128 ranks.*: 1, 3-4, 6-127"
	assert_said 'GPU:0 in trace later shares no step'
}

@test "two real ranks of 128, whose collectives do not match, get no verdict" {
	needs_corpus
	run -0 --separate-stderr evgpu -r "$EVTOOLS_CORPUS"/gpu/ddp-rank?.json.gz
	assert_rows verdict - -
	assert_said 'missing: 2-127.*do not end together'
}

@test "a gap names what the launching thread did, and whether the work was already queued" {
	report -g 'X|0|10|0|7|a|@cat=kernel' 'X|110|10|0|7|b|@cat=kernel|correlation=1' \
		'X|150|10|0|7|c|@cat=kernel|correlation=2' 'X|0|200|9|9|ProfilerStep#4' \
		'X|5|95|9|9|load' 'X|20|70|9|9|decode' 'X|30|5|9|9|malloc' 'X|25|60|9|8|elsewhere' \
		'X|100|2|9|9|launch|correlation=1' 'X|105|2|9|9|launch|correlation=2'
	assert_rows 'step start_ns idle_ns waited_for host host_ns next' \
		'4|10|100|host|decode|70|b' '4|120|30|device|ProfilerStep#4|30|c'
}

@test "a table shows shares and a bar" {
	report '-f table' 'X|0|50|0|7|k|@cat=kernel' 'X|40|35|0|8|nccl|@cat=kernel' 'X|90|10|0|7|c|@cat=gpu_memcpy'
	assert_line --regexp '^GPU:0 +100ns +15% +50% +35% +10% +28.6% +#{10}={5}\+{2}\.{3}$'
}

@test "a trace with no device or no step is told what was looked for" {
	run -1 --separate-stderr evgpu "$FIXTURES/calls.fxt"
	assert_output ''
	assert_said 'found no device work; looked for .*kernel.*XLA Ops'
	run -1 --separate-stderr evgpu -s <(ev 'X|0|1|0|7|k|@cat=kernel')
	assert_said 'found no step; looked for .*ProfilerStep#N.*step_num'
	run -1 --separate-stderr evgpu -w typo "$FIXTURES/ranks"
	assert_said 'no slice matches name=typo'
	run -1 --separate-stderr evgpu -r "$FIXTURES/ranks/rank0.json"
	assert_said 'only one device'
	run -2 evgpu -g -s "$FIXTURES/ranks"
}

@test "a rank that is damaged or missing is named, and the others are reported" {
	head -c 12000 "$FIXTURES/ranks/rank1.json" >cut.json
	run -3 --separate-stderr evgpu "$FIXTURES/ranks/rank0.json" cut.json missing.json
	assert_rows rank 0 1
	assert_said 'cut.json.*missing.json'
}

@test "memory does not grow with the events" {
	needs_plain_build
	many_launches 2000 >big.ev
	run -0 within_memory 32 evgpu -S 4M -s big.ev
	assert_equal "$(columns span_ns idle_ns count <<<"$output" | uniq -c | tr -d ' ')" '20009960|3960|100'
	run -0 within_memory 32 evgpu -S 4M -g -n 1 big.ev
	assert_rows 'start_ns idle_ns next' '25060|40|k1'
	awk 'BEGIN { for (i = 0; i < 300000; i++) printf "X\t%d\t%d\t%d\t7\tnccl\t@cat=kernel\n",
		100 * int(i / 2) + 10 * (i % 2), 50 - 10 * (i % 2), i % 2 }' >ranks.ev
	run -0 within_memory 32 evgpu -S 4M -r ranks.ev
	assert_rows 'device skew_ns' 'GPU:1|1500000' 'GPU:0|0'
}
