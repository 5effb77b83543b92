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
	run -2 evtag -t a -i b in.ev
}

@test "memory does not grow with the events" {
	needs_plain_build
	many_launches 2000 >big.ev
	within_memory 32 evtag -S 4M big.ev >out.ev
	# The kernel kN with the id i was launched by opN, in step (i - 1) / 100.
	assert_equal "$(awk -F '[\t=]' '/work=/ && $12 == int(($10 - 1) / 100) && $14 == "op" substr($6, 2)' out.ev |
		wc -l)" 200000
}
