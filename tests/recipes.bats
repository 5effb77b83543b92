#!/usr/bin/env bats
# Runs the README's jobs and the recipes, as they are printed, on real traces. Each real file takes the name of a
# fixture. The first row must be what an outside judge finds.

load support/common
load support/devices
load support/examples

# Gives a real file the name that an example uses.
stand_in() {
	mkdir -p "$(dirname "$1")"
	ln -sf "$EVTOOLS_CORPUS/$2" "$1"
}

# Runs the examples of the README, or of one recipe, after the edits of sed's options, which put in the real ids.
# Example N leaves its exact figures in N.out and its messages in N.said.
cook() {
	local example
	if [ "$1" = README ]; then
		split_examples "$ROOT/README.md"
	else
		sed -n "/^\.Sh $1\$/,/^\.Sh /p" "$ROOT/man/evtools-recipes.7" >section
		split_examples section
	fi
	for example in [0-9]*.sh; do
		sed -e 's/-f table/-f tsv/' "${@:2}" "$example" >edited
		cat edited
		bash -e edited >"$((10#${example%.sh})).out" 2>"$((10#${example%.sh})).said" </dev/null
	done
	rm [0-9]*.sh
}

# The first row of an example's table, in these columns.
assert_first_row() {
	assert_equal "$(columns "$2" <"$1.out" | sed -n 1p)" "$3"
}

# Of lines "NUMBER<tab>NAME", the name with the greatest sum, as "SUM|NAME".
greatest() {
	awk -F '\t' '{ sum[$2] += $1 } END { for (name in sum) printf "%.0f|%s\n", sum[name], name }' | sort -nr | sed -n 1p
}

# Gives the slices of a JSON trace to a program for jq.
slices() {
	gzip -dcf "$EVTOOLS_CORPUS/$1" | jq -r "[.traceEvents[] | select(.ph == \"X\")] | $2"
}

hottest_by_devtools() {
	slices answers/node20.json.gz '.[] | [1000 * .args.self, .name] | @tsv' | greatest
}

# Each box of a flame graph but its root, as "FIGURE<tab>NAME".
boxes() {
	awk '/<title>/ && count++ { sub(/.*<title>/, ""); name = $0; getline; gsub(/,/, ""); print $1 "\t" name }' "$1"
}

@test "the README's jobs" {
	needs_corpus
	stand_in words.folded stacks/go-cpu.pprof
	stand_in ranks/host.xplane.pb.gz xspace/tpu-inference.xplane.pb.gz
	stand_in server.folded stacks/vertx.folded.gz
	cook README -e 's/tally -F table/main.fib/' -e 's/ | tail -n 4//'
	assert_first_row 1 'name self_ns inclusive_ns' "$(sed -n '2s/,/|/gp' "$EVTOOLS_CORPUS/answers/go-cpu.csv")"
	assert_first_row 2 verdict -
	assert_equal "$(boxes flame.svg | sed -n 1p | greatest)" "$(gzip -dc <server.folded | sed -E 's/^([^;]*).* ([0-9]+)$/\2\t\1/' | greatest)"
}

@test "a slow training step: one that waits for its data" {
	needs python3
	needs_corpus
	stand_in ranks/rank1.json json/kineto-resnet50.pt.trace.json.gz
	stand_in scopes.xplane.pb xspace/jax-te-fused-attn.xplane.pb
	cook 'A SLOW TRAINING STEP' -e s/step=2/step=9/
	assert_sweep steps ranks/rank1.json <1.out
	evgpu -g ranks/rank1.json | tee gaps | assert_sweep gaps ranks/rank1.json
	assert_first_row 2 'step idle_ns host' "$(columns 'step idle_ns' <gaps | sed -n 1p)|$(slices \
		json/kineto-resnet50.pt.trace.json.gz 'map(select(.name | test("DataLoader"))) | max_by(.dur).name')"
	assert_equal "$(evstat -c count step2.pftrace | grep -o 'ProfilerStep.*')" ProfilerStep#9

	# XLA's converter gives each kernel's place in the program. These are of the backward pass, in no scope.
	assert_first_row 4 'total_ns scope pass' "$(slices answers/jax-te-fused-attn.json.gz \
		'map(select(.pid == 1 and (.args.name // "" | contains("/transpose(jvp())/"))).dur) | add * 1000 | round')|/|backward"
}

@test "a slow training step: one that is busy" {
	needs_corpus
	stand_in ranks/rank1.json training/resnet-ddp.json.gz
	stand_in scopes.xplane.pb xspace/jax-te-fused-attn.xplane.pb
	cook 'A SLOW TRAINING STEP' -e s/step=2/step/

	# TraceLens has microseconds, as floats.
	assert_equal "$(columns 'total_ns op' <3.out | awk -F '|' 'NR == 1 { print int($1 / 1000), $2 }')" \
		"$(awk -F , 'NR == 2 { print int($3), $1 }' "$EVTOOLS_CORPUS/answers/resnet-ddp.operators.csv")"
}

@test "a straggler: none is named among 2 ranks of 128, and the compute is that of Holistic Trace Analysis" {
	needs_corpus
	stand_in ranks/rank0.json.gz gpu/ddp-rank0.json.gz
	stand_in ranks/rank1.json.gz gpu/ddp-rank1.json.gz
	cook 'A STRAGGLER' -e 's/Step#2/Step#552/'
	assert_first_row 1 'rank compute_ns verdict' "1|$(awk -F , '/rank1/ { print $4 }' "$EVTOOLS_CORPUS/answers/gpu.csv")000|-"
	assert_first_row 2 'step rank' '551|-'
	grep -q 'missing: 2-127' 1.said
	assert_equal "$(pftrace2ev ranks.pftrace | grep $'^X.*\tProfilerStep#552\t' | cut -f 2 | uniq -c | awk '{ print $1 }')" 2
}

# No real job here has a straggler. So a real trace is both ranks, but one rank's collectives start later and end as
# they did, which is what a late rank records.
@test "a straggler: a real rank that enters each collective late is named, with the sum of its delays" {
	needs_corpus
	mkdir ranks
	# Each of the three steps has two long collectives. Three more were queued before the recording.
	for rank in 0 1; do
		gzip -dc "$EVTOOLS_CORPUS/training/resnet-ddp.json.gz" | jq --argjson rank $rank '
			.distributedInfo += {$rank, world_size: 2} |
			(.traceEvents[] | select(.cat == "kernel" and (.name | test("^nccl")) and .dur > 1000)) |=
				(.ts += 900 * $rank | .dur -= 900 * $rank)' >ranks/rank$rank.json
	done
	cook 'A STRAGGLER' -e 's/Step#2/Step#16/'
	assert_first_row 1 'rank skew_ns verdict' "1|$((3 * 2 * 900000))|straggler"
}

@test "a hot function in Node" {
	needs_corpus
	stand_in build.cpuprofile cpuprofile/node20.cpuprofile
	cook 'A HOT FUNCTION IN NODE' -e 's/-F table --focus parse/--focus sortMany/'
	assert_first_row 1 'self_ns name' "$(hottest_by_devtools)"
	assert_first_row 2 'self_ns name' "$(hottest_by_devtools)"
	boxes build.svg | grep $'\tsortMany$'
}

@test "native code" {
	needs_corpus
	mkdir symbols
	stand_in cpu.data simpleperf/display-bitmaps.data.gz
	cook 'NATIVE CODE'
	hottest=$(gzip -dc "$EVTOOLS_CORPUS/answers/display-bitmaps.perf.txt.gz" | awk '/cpu-clock:$/ { weight = $(NF - 1)
		getline; sub(/^[ \t]*[0-9a-f]+ /, ""); sub(/ \([^(]*\)$/, ""); print weight "\t" $0 }' | greatest)
	assert_first_row 1 'self_ns name' "$hottest"
	boxes cpu.svg | grep -F "${hottest#*|}"
	assert_equal "$(evstat -n 1 cpu.pb.gz | columns 'self_ns name')" "$hottest"
}

# The figures are Perfetto's: the longest of actual_frame_timeline_slice, and thread_state within that frame.
@test "a janky frame" {
	needs_corpus
	stand_in late-frame.pftrace pftrace/android12-emulator-frametimeline.pftrace.gz
	cook 'A JANKY FRAME' -e 's/com.example.map/com.android.chrome\\s*$/' -e 's/-w 42/-w 13537/' -e s/Map/chrome/ -e s/2000/10296/
	assert_first_row 1 'max_ns process name' '1481115736|com.android.chrome|13537'
	assert_equal "$(cat 2.out)" 10296
	assert_equal "$(columns 'total_ns name' <3.out | xargs)" \
		'484954900|Sleeping 397977736|Running 332682500|Runnable 260438700|Preempted 5061900|Uninterruptible'
}

# The published decoding has one load, from source 0, which takes 12 cycles and reaches only the first cache.
@test "cache misses" {
	needs_corpus
	stand_in perf.data spe/quipper-el2.spe
	cook 'CACHE MISSES' -e s/llc_miss/l1d/
	assert_first_row 1 'count total source' '1|12|0'
	assert_first_row 2 'count total name' '1|12|[unknown]'
}

@test "a regression gate" {
	needs_corpus
	stand_in before.ev gpu/ddp-rank0.json.gz
	stand_in after.ev gpu/ddp-rank1.json.gz
	cook 'A REGRESSION GATE'
	grew=$({
		slices gpu/ddp-rank0.json.gz '.[] | select(.cat != "Trace") | [-1000 * .dur, .name] | @tsv'
		slices gpu/ddp-rank1.json.gz '.[] | select(.cat != "Trace") | [1000 * .dur, .name] | @tsv'
	} | greatest)
	assert_first_row 1 'change_ns name' "$grew"
	assert_equal "$(cat 2.out) $(columns 'change_ns name' <report.tsv | sed -n 1p)" "failed $grew"
	stand_in after.ev gpu/ddp-rank0.json.gz
	cook 'A REGRESSION GATE'
	assert_equal "$(cat 2.out)" ''
}

@test "other questions" {
	needs python3
	needs_corpus
	stand_in ranks/rank0.json training/resnet-ddp.json.gz
	cook 'OTHER QUESTIONS'
	run -0 python3 -c 'import csv
rows = [row for row in csv.DictReader(open("rank0.csv")) if row["work"] == "compute"]
print(sum(int(row["duration_ns"]) for row in rows if row["op"] == "aten::convolution_backward") // 1000)'
	assert_output "$(awk -F , 'NR == 2 { print int($3) }' "$EVTOOLS_CORPUS/answers/resnet-ddp.operators.csv")"
	# shellcheck disable=SC2016 # a variable of jq
	assert_equal "$(sed -n 1p 3.out)" "$(slices training/resnet-ddp.json.gz \
		'(map(.ts) | min) as $start | map(select(.cat == "user_annotation" and .name == "ProfilerStep#15"))[0] |
			"\(.name) ends at \((.ts - $start + .dur) * 1000 | round)"')"
}
