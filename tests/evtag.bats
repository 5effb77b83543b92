#!/usr/bin/env bats

load support/common
load support/devices

# Runs evtag with the options in $1 on the events after it.
tag() {
	ev "${@:2}" >in.ev
	set -f
	# shellcheck disable=SC2086
	run -0 --separate-stderr evtag $1 in.ev
	set +f
}

@test "GPU time by operator, in real traces, is what a join of their JSON gives" {
	needs_corpus
	for file in "$EVTOOLS_CORPUS"/gpu/* "$EVTOOLS_CORPUS"/json/kineto*; do
		evtag -l "$file" | grep $'\twork=' | evstat -b op | assert_sweep ops "$file"
	done
}

@test "a real trace's compute by operator is what TraceLens finds" {
	needs_corpus
	evtag "$EVTOOLS_CORPUS/training/resnet-ddp.json.gz" | evcut -a work=compute -a op | evstat -b op -c total -n 4 >ours
	# It has a second row for an operator's recomputation, and microseconds as floats.
	awk -F '[,\t]' 'NR == FNR { theirs[$1] += 1000 * $3; next }
		FNR > 1 { rows++; if (($1 - theirs[$2]) ^ 2 < 100 ^ 2) near++ } END { exit near != 4 || rows != 4 }' \
		"$EVTOOLS_CORPUS/answers/resnet-ddp.operators.csv" ours
}

@test "a real trace's flows give the same tags as its correlation ids" {
	needs_corpus
	json2ev "$EVTOOLS_CORPUS/gpu/nccl-ns.json.gz" >in.ev
	sed 's/\tcorrelation=[0-9]*//' in.ev >flows.ev
	assert_equal "$(evtag flows.ev | grep $'\twork=' | cksum)" \
		"$(evtag in.ev | grep $'\twork=' | sed 's/\tcorrelation=[0-9]*//' | cksum)"
}

@test "TensorFlow's kernels get the op that their own annotation names" {
	needs_corpus
	evtag -l "$EVTOOLS_CORPUS"/xspace/tf-nvidia* | grep $'\tkernel_details=.*\twork=' >kernels
	assert_equal "$(grep -cE $'\tannotation=[^\t]*:([A-Za-z0-9]+)[#\t].*\top=\\1\t' kernels)" 1330
}

@test "patterns agree with a plain search on random streams" {
	python3 "$ROOT/tests/support/random_context.py"
}

@test "launches and their operators agree with a plain search on random streams" {
	python3 "$ROOT/tests/support/random_launches.py"
}

@test "every event comes out in its place, with nothing changed but its new arguments" {
	run -0 evtag -q -w '*' "$FIXTURES/every-kind.ev"
	assert_equal "$(events <<<"$output" | sed 's/|within=.*//')" "$(any2ev -q "$FIXTURES/every-kind.ev" | events)"
	refute_line --regexp $'^[CEestfPTM]\t.*within'
	assert_line --regexp $'^B\t.*within'
}

@test "a kernel gets the step, operator and annotation of its launch, from any thread" {
	evtag "$FIXTURES/ranks/rank0.json" | grep $'\twork=' | sed -n '1,8s/.*\tstep=/step=/p' >tags
	assert_equal "$(events <tags)" "\
step=1|op=aten::copy_|work=memory
step=1|op=aten::addmm|annotation=forward|work=compute
step=1|op=aten::relu|annotation=forward|work=compute
step=1|op=aten::mm|annotation=backward|work=compute
step=1|op=nccl:all_reduce|annotation=nccl:all_reduce|work=communication
step=1|op=aten::mm|annotation=backward|work=compute
step=1|op=aten::_fused_adam_|annotation=Optimizer.step#Adam.step|work=compute
step=2|op=aten::copy_|work=memory"
}

@test "ranks with the same ids do not mix in a merged stream" {
	evmerge -d rank1=4ms -l rank0 -l rank1 "$FIXTURES"/ranks/* | evtag -w forward -s -l |
		grep $'\trank1:' | grep -o $'\t\\(within\\|step\\)=.*' >merged
	assert_equal "$(cat merged)" "$(evtag -w forward -s -l "$FIXTURES/ranks/rank1.json" |
		grep -o $'\t\\(within\\|step\\)=.*')"
}

@test "nor do ranks whose traces follow one another" {
	sed 's/"pid": 4101/"pid": 4100/; s/ProfilerStep#/&1/' "$FIXTURES/ranks/rank1.json" >other.json
	assert_equal "$(cat "$FIXTURES/ranks/rank0.json" other.json | evtag | grep ^X)" \
		"$(evtag "$FIXTURES/ranks/rank0.json" | grep ^X && evtag other.json | grep ^X)"
}

@test "a GPU's copy of an annotation matches only by its category, unlike its other markers" {
	run -0 evtag -w 'ProfilerStep*' "$ROOT/tests/cases/step-copy.json"
	assert_equal "$(grep gemm <<<"$output" | grep -o 'number=.*')" $'number=1\nnumber=2'
	tag '-t cat=gpu_user* -t Sync' 'X|0|9|0|7|a|@cat=gpu_user_annotation' 'X|1|5|0|7|Sync|@cat=cuda_sync' 'I|2|-|0|7|tick'
	assert_has_events 'I|2|-|0|7|tick|within=a|within.number=1|within2=Sync|within2.number=1'
}

@test "work that was queued before the recording is counted in silence" {
	tag '' 'X|0|1|0|7|queued|@cat=kernel|correlation=1' 'X|9|1|0|7|a|@cat=kernel|correlation=2' \
		'X|5|1|9|9|launch|@cat=cuda_runtime|correlation=2'
	assert_trailer tag.missing_launches=1
	assert_silent
}

@test "a TPU's capture needs no options, and ev text that lacks its launches is told" {
	capture=$ROOT/tests/cases/tpu-launches-ahead.xplane.pb
	run -0 --separate-stderr evtag "$capture"
	assert_has_events 'X|1101000|790000|1|3|fusion.1|step=0|op=Execute|work=compute' \
		'X|2100000|800000|1|4|all-gather-start|step=1|op=Execute|work=communication'
	assert_silent
	run -0 --separate-stderr evtag -s <(xplane2ev "$capture")
	assert_said 'no flow shows where .* launched; .*give the .xplane.pb file'
}

@test "a host that has the pid of its GPU, as in a container, changes nothing" {
	sed 's/"pid": 4101/"pid": 1/' "$FIXTURES/ranks/rank1.json" >shared.json
	assert_equal "$(evtag shared.json | cut -f 1-3,5- | grep ^X)" \
		"$(evtag "$FIXTURES/ranks/rank1.json" | cut -f 1-3,5- | grep ^X)"
	assert_equal "$(evgpu -g shared.json)" "$(evgpu -g "$FIXTURES/ranks/rank1.json")"
}

@test "all kernels of a graph have its launch, even one that seems to start before it" {
	tag -l 'X|8|1|0|7|a|@cat=kernel|correlation=5' 'X|90|1|0|7|b|@cat=kernel|correlation=5' \
		'X|0|30|9|9|replay|@cat=cpu_op' 'X|10|5|9|9|cudaGraphLaunch|@cat=cuda_runtime|correlation=5' \
		'X|95|1|0|7|c|@cat=kernel|correlation=6'
	assert_has_events 'X|8|1|0|7|a|@cat=kernel|correlation=5|op=replay|work=compute' \
		'X|90|1|0|7|b|@cat=kernel|correlation=5|op=replay|work=compute' \
		'X|95|1|0|7|c|@cat=kernel|correlation=6|work=compute'
	assert_said 'the launch of 1 of'
}

@test "flows alone lead to launches: fanned out, bound to the next slice, or with a reused id" {
	run -0 evtag -l "$ROOT/tests/cases/flow-fans-out.json"
	assert_equal "$(grep -c $'\tk[012]\top=graphLaunch$' <<<"$output")" 3
	tag -l 'X|0|9|9|9|first' 's|1|-|9|9|f|@id=1' 'f|15|-|0|7|f|@id=1|@bind=next' 'X|20|5|0|7|a|@cat=kernel' \
		'X|30|9|9|9|second' 'X|31|1|9|9|cudaLaunchKernel' \
		's|31|-|9|9|f|@id=1' 'f|45|-|0|7|f|@id=1' 'X|40|5|0|7|b|@cat=kernel' \
		'f|52|-|0|7|f|@id=1' 'X|50|5|0|7|c|@cat=kernel'
	assert_has_events 'X|20|5|0|7|a|@cat=kernel|op=first|work=compute' \
		'X|40|5|0|7|b|@cat=kernel|op=second|work=compute' 'X|50|5|0|7|c|@cat=kernel|work=compute'
}

@test "an operator with no category names work that any lane of its track launched" {
	tag -l 'X|0|9|9|8|idle' 'X|0|9|9|9|outer' 'X|1|1|9|9|launch|@lane=1|correlation=5' \
		'X|20|5|0|7|a|@cat=kernel|correlation=5'
	assert_has_events 'X|20|5|0|7|a|@cat=kernel|correlation=5|op=outer|work=compute'
}

@test "a TPU's ops have the launch of their module" {
	tag '' 'P|-|-|1|-|/device:TPU:0' 'T|-|-|1|2|XLA Modules' 'T|-|-|1|3|XLA Ops' \
		'X|0|20|9|9|train|step_num=7' 'X|5|5|9|9|Execute' 's|5|-|9|9|f|@id=1' \
		'X|50|30|1|2|jit_step' 'f|50|-|1|2|f|@id=1' 'X|60|5|1|3|dot'
	assert_has_events 'X|60|5|1|3|dot|step=7|op=Execute|work=compute'
}

@test "XLA's work that no host operator launched has its own op" {
	tag -l 'P|-|-|1|-|/device:GPU:0' 'T|-|-|1|1|Stream #1' 'X|0|1|1|1|a|hlo_op=dot.1' 'X|1|1|1|1|b|hlo_op=x|op_name=f/add'
	assert_has_events 'X|0|1|1|1|a|hlo_op=dot.1|op=dot.1|work=compute' \
		'X|1|1|1|1|b|hlo_op=x|op_name=f/add|op=f/add|work=compute'
}

@test "with -f a request reaches the task that it posted, and what that calls" {
	trace=('X|0|10|1|1|request|id=a' 's|5|-|1|1|post|@id=1' 'X|50|10|1|2|task' 'f|50|-|1|2|post|@id=1' 'X|52|1|1|2|query')
	tag '-t request' "${trace[@]}"
	assert_has_events 'X|52|1|1|2|query'
	tag '-f -t request -n r -a id' "${trace[@]}"
	assert_has_events 'X|52|1|1|2|query|r=request|r.id=a|r.number=1'
}

@test "pairs and async slices give and get tags, and a lone end passes in silence" {
	tag '-p frame -a jank -t 42' 'E|0|-|1|1|stray' 'b|10|-|1|-|frame|@id=1' 'e|30|-|1|-|frame|@id=1|jank=late' \
		'B|12|-|1|1|outer' 'B|12|-|1|1|42' 'I|13|-|1|1|tick' 'E|14|-|1|1|' 'E|20|-|1|1|'
	frame='within=frame|within.jank=late|within.number=1'
	assert_has_events 'E|0|-|1|1|stray' "B|12|-|1|1|outer|$frame" \
		"I|13|-|1|1|tick|$frame|within2='42|within2.number=1"
	assert_silent
}

@test "a slice is chosen by track, process and category, with names that come last" {
	tag '-w track=Act* -i process=app -i cat=gfx' 'X|0|9|1|1|a|@cat=x,gfx' 'X|1|7|1|1|b' 'X|2|5|2|1|c|@cat=gfx' \
		'X|3|3|1|2|d|@cat=gfx' 'I|4|-|3|3|tick' 'T|-|-|1|1|Actual' 'T|-|-|2|1|Actual' 'P|-|-|1|-|app'
	assert_has_events 'I|4|-|3|3|tick|within=a|within.number=1'
}

@test "-c cuts a slice where its context changes, and marks the cut edges" {
	tag '-c -p frame' 'X|10|10|1|1|frame' 'X|20|10|1|1|frame' 'X|0|25|1|2|Sleeping'
	assert_has_events 'X|0|10|1|2|Sleeping|@open=end' \
		'X|10|10|1|2|Sleeping|@open=both|within=frame|within.number=1' \
		'X|20|5|1|2|Sleeping|@open=start|within=frame|within.number=2'
}

@test "the states of a thread in a janky frame add up to the frame, though a later frame overlaps it" {
	ev 'X|10|30|1|Actual|7|tag=Self Jank' 'X|25|30|1|Actual|8|tag=No Jank|@lane=1' \
		'X|0|30|1|state 1|Sleeping|@cat=thread_state' 'X|30|70|1|state 1|Running|@cat=thread_state' >in.ev
	evtag -c -p track=Actual -W 'tag=Self*' -n frame in.ev | evcut -a frame >janky.ev
	run -0 --separate-stderr evstat -e states -b frame -b name janky.ev
	assert_rows 'frame name total_ns' '7|Sleeping|20' '7|Running|10'
	run -0 --separate-stderr evtag -p track=Actual -W tag=typo in.ev
	assert_said 'passes the test "tag=typo"'
}

@test "-c warns where the slices that match overlap, as the earlier one loses time" {
	tag '-c -p frame' 'X|10|30|1|1|frame' 'X|25|30|1|1|frame|@lane=1' 'X|0|60|1|2|Running'
	assert_said 'slices that match overlap.*evcut.1.'
	tag '-c -p frame' 'X|10|30|1|1|frame' 'X|15|5|1|1|frame' 'X|40|5|1|1|frame' 'X|0|60|1|2|Running'
	assert_silent
}

@test "in a real trace, a main thread's states fill its janky frames exactly" {
	needs_corpus
	pftrace2ev -q "$EVTOOLS_CORPUS"/pftrace/android12-emulator-* >in.ev
	# The first frame is older than the scheduling data.
	start=$(awk -F '\t' '$1 == "X" && $5 == "state 980" { print $2 }' in.ev | sort -n | sed -n 1p)
	union=$(grep $'^X\t[^\t]*\t[^\t]*\t980\tActual Timeline\t.*\tJank tag=Self' in.ev | sort -k 2,2n |
		awk -v end="$start" '{ from = $2 > end ? $2 : end; if ($2 + $3 > end) { end = $2 + $3; sum += end - from } }
			END { printf "%.0f", sum }')
	assert_equal "$(evtag -q -c -p 'track=Actual Timeline' -W 'Jank tag=Self*' in.ev |
		awk -F '\t' '$5 == "state 980" && /within=/ { sum += $3 } END { printf "%.0f", sum }')" "$union"
}

@test "a sample's step is text, so that it is not taken for something measured" {
	tag -s 'X|0|9|1|1|ProfilerStep#3' 'I|1|-|1|1|f|@stack=main;f'
	assert_has_events "I|1|-|1|1|f|@stack=main;f|step='3"
}

@test "what is not found is named, and the events pass all the same" {
	tag '' 'X|0|1|1|1|a'
	assert_events 'X|0|1|1|1|a'
	assert_said 'found no step; looked for .*ProfilerStep.*found no flow.*no device; looked for .*kernel'
	tag -l 'X|0|1|0|7|a|@cat=kernel'
	assert_said 'found no launch; looked for a correlation'
	tag '-t typo -i track=x -t a -a nosuch' 'X|0|1|1|1|a'
	assert_said 'no slice matches name=typo and track=x.*has the argument "nosuch"'
	run -2 evtag -n key in.ev
}

# At a cost that grows with the square, each of these would take hours.
@test "slices at one instant, and deep ones, are searched in logarithmic time" {
	awk 'BEGIN { n = 300000; for (i = 0; i < n; i++) printf "X\t0\t%d\t1\t1\tf\n", n - i }' >instant.ev
	assert_equal "$(evtag -p f instant.ev | awk -F '[\t=]' '$3 + $10 == 300001' | wc -l)" 300000
	awk 'BEGIN { n = 300000; for (i = 0; i < n; i++)
		printf "X\t%d\t%d\t1\t1\tf\nI\t%d\t-\t1\t1\ttick\n", i, 2 * (n - i), 2 * n - i }' >deep.ev
	assert_equal "$(evtag -t f deep.ev | awk -F '[\t=]' '/^I/ && $2 + $10 == 600001' | wc -l)" 300000
}

@test "so are operators that start or end with their launches" {
	awk 'BEGIN { n = 200000; for (i = 1; i <= n; i++) {
		printf "X\t%d\t%d\t9\t9\tended\t@cat=cpu_op\nX\t0\t%d\t9\t9\top%d\t@cat=cpu_op\n", -i, i, i, i
		printf "X\t0\t%d\t9\t9\tlaunch\t@cat=cuda_runtime\tcorrelation=%d\n", 2 * i, i
		printf "X\t%d\t1\t0\t7\tk\t@cat=kernel\tcorrelation=%d\n", i, i } }' >in.ev
	assert_equal "$(evtag in.ev | awk -F '[\t=]' '/\top=/ { right += $12 == "op" 2 * $2; all++ } END { print right, all }')" \
		'100000 100000'
}

@test "memory does not grow with the events" {
	needs_plain_build
	many_launches 2000 >big.ev
	within_memory 32 evtag -S 4M big.ev >out.ev
	# The kernel kN with the id i was launched by opN, in step (i - 1) / 100.
	assert_equal "$(awk -F '[\t=]' '/work=/ && $12 == int(($10 - 1) / 100) && $14 == "op" substr($6, 2)' out.ev |
		wc -l)" 200000
}
