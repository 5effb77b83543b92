#!/usr/bin/env bats
# The patterns, tests and kinds of evtools-select(7) mean the same in every program.

load support/common
load support/stacks
load support/table

names() {
	awk -F'\t' '/^[^#PTM]/ { print $6 }' | sort | xargs
}

three_slices() {
	ev 'P|-|-|1|-|shop' 'X|0|10|1|1|load|@cat=db,slow' 'X|20|30|1|1|draw|@cat=ui' 'X|60|5|2|2|flush|@cat=log' \
		'T|-|-|2|2|logger' >in
}

every_kind() {
	ev 'P|-|-|5|-|/device:TPU:0' 'T|-|-|5|1|XLA Modules' 'X|0|9|5|1|summaries' 'X|0|9|1|1|slices' 'X|0|9|1|2|slices' \
		'I|1|-|1|1|samples|@stack=samples' 'X|0|9|CPUs|CPU 0|cpus|@cat=sched' 'X|0|9|1|state 1|states|@cat=thread_state' \
		'X|0|9|0|7|gpu_annotations|@cat=gpu_user_annotation' 'X|0|9|3|3|PyTorch Profiler (0)|@cat=Trace' \
		'C|2|-|1|-|counters|value=1' 'I|3|-|1|1|instants' 's|4|-|1|1|flows|@id=1' 'f|5|-|1|2|flows|@id=1' >in
}

@test "a pattern picks the same slice in every program" {
	three_slices
	while read -r pattern name start duration; do
		assert_equal "$(evcut -i "$pattern" in | names)" "$name"
		assert_equal "$(evcut -x "$pattern" in | grep -c ^X)" 2
		assert_equal "$(evcut -w "$pattern" in | grep -o 'start=[0-9]*')" "start=$start"
		assert_equal "$(evtag -t "$pattern" in | grep -o 'within=[a-z]*')" "within=$name"
		assert_equal "$(ev2fold -f "$pattern" in)" "$name $duration"
		assert_equal "$(ev2fold -x "$pattern" in | grep -c "$name")" 0
		run -0 evgpu -w "$pattern" < <(cat in && ev "X|$((start + 1))|2|0|7|gemm|@cat=kernel")
		assert_equal "${#lines[@]}" 2
	done <<-'END'
		dr* draw 20 30
		name=draw draw 20 30
		cat=slow load 0 10
		category=d? load 0 10
		process=2 flush 60 5
		track=log* flush 60 5
		thread=logger flush 60 5
		duration>10ns draw 20 30
		duration=5ns flush 60 5
	END
}

@test "patterns for one key are alternatives, and all else must hold" {
	three_slices
	assert_equal "$(evcut -i load -i process=shop -i flush -i draw -i 'cat!=ui' in | names)" load
	assert_equal "$(evcut -i '!track=1' in | names)" flush
	assert_equal "$(evcut -i 'duration>=5ns' -i 'duration<30ns' in | names)" 'flush load'
	assert_equal "$(evtag -t load -i flush -i draw -i 'cat!=ui' in | grep within= | names)" 'flush load'
}

@test "a begin and its end have the duration of their slice, and an instant has none" {
	ev 'B|0|-|1|1|long' 'E|9|-|1|1' 'b|0|-|1|1|short|@id=1' 'e|2|-|1|1|short|@id=1' 'I|1|-|1|1|mark' >in
	assert_equal "$(evcut -i 'duration<5ns' in | names)" 'short short'
	assert_equal "$(evcut -x 'duration<5ns' in | names)" 'long mark'
}

@test "a name that only looks like a test is a name" {
	for name in 'a=b' 'thread<int>::run' 'duration<long>' '!x' process; do
		ev "X|0|1|1|1|$name" 'X|2|1|1|1|other' >in
		assert_equal "$(evcut -i "$name" in | names)" "$name"
		assert_equal "$(ev2fold -f "$name" in)" "$name 1"
	done
	assert_equal "$(ev 'X|0|1|1|1|cat=x' | evcut -i name=cat=x | names)" cat=x
}

@test "each kind is the same events in a filter and in a report" {
	every_kind
	for kind in samples:samples sample:samples cpus:cpus states:states thread_state:states summaries:summaries \
		gpu_annotations:gpu_annotations 'profiler:PyTorch Profiler (0)' counters:counters counter:counters \
		instants:instants instant:instants; do
		word=${kind%:*} name=${kind#*:}
		assert_equal "$(evcut -t "$word" in | names)" "$name"
		assert_equal "$(evcut -i "kind=$word" in | names)" "$name"
		assert_equal "$(evcut -T "$word" in | grep -c "	$name")" 0
		assert_equal "$(evstat -e "$word" -c count in | sed 1d)" "1	$name"
		case $name in
		counters | instants) run -1 ev2fold -e "$word" in ;;
		*) assert_equal "$(ev2fold -e "$word" in | sed 's/ [0-9]*$//')" "$name" ;;
		esac
	done
	assert_equal "$(evcut -t slice,flow in | names)" 'PyTorch Profiler (0) flows flows slices slices summaries'
	run -0 evstat -e flows -c count in
	assert_rows '2|flows'
	assert_equal "$(evtag -t kind=summaries in | grep within= | names)" summaries
	assert_equal "$(ev2fold -f kind=states in)" 'states 9'
}

@test "of several kinds, a report takes the first that the trace has" {
	every_kind
	assert_equal "$(evcut -t sched in | names)" 'cpus states'
	for kinds in sched states,cpus; do
		run -0 --separate-stderr evstat -e $kinds -c total in
		assert_rows '9|cpus'
		assert_said 'left out 1 thread state'
		assert_equal "$(ev2fold -e $kinds in)" 'cpus 9'
		assert_equal "$(evcut -T cpus in | ev2fold -e $kinds)" 'states 9'
		assert_equal "$(evcut -T cpus in | evstat -t -e $kinds -b name | sed 1d)" "$(ev '9|100|states')"
	done
}

@test "ev2csv's kinds and headings are words that select" {
	ev 'X|0|9|1|2|a|@cat=c' 'I|1|-|3|4|b|@cat=d' 'I|2|-|5|6|f|@stack=f|@cat=e' 'C|3|-|7|8|g|@cat=h|value=1' >in
	ev2csv in >in.csv
	for key in kind name category process track; do
		awk -F, -v key=$key 'NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i; next } { print $at[key], $at["name"] }' in.csv >rows
		assert_equal "$(wc -l <rows | xargs)" 4
		while read -r value name; do
			assert_equal "$(evcut -i "$key=$value" in | names)" "$name"
		done <rows
	done
}

@test "SPE records are a kind, and are instants too" {
	ev 'I|1|-|1|1|load|@cat=spe|func=f' 'I|2|-|1|1|mark' >in
	assert_equal "$(evcut -t spe in | names)" load
	assert_equal "$(evcut -t instants in | names)" 'load mark'
	assert_equal "$(ev2fold -e spe in)" 'f 1'
}

@test "evstat groups by any spelling of a key, under the heading that was given" {
	three_slices
	for pair in cat:category thread:track; do
		for report in '-c total' -t; do
			read -ra words <<<"$report"
			run -0 --separate-stderr evstat "${words[@]}" -b "${pair%:*}" in
			assert_output "$(evstat "${words[@]}" -b "${pair#*:}" in | sed "1s/${pair#*:}/${pair%:*}/")"
			assert_silent
		done
	done
	run -0 evstat -b duration -b thread -c count in
	assert_rows '1|10|1' '1|30|1' '1|5|logger'
	run -0 --separate-stderr evstat -b kind -c count < <(cat in && ev 'I|1|-|1|1|a' 'X|0|1|CPUs|CPU 0|b|@cat=sched')
	assert_rows '3|slices' '1|instants' '1|cpus'
}

@test "an argument that is called like a key is still that argument" {
	for key in cat thread kind duration; do
		ev 'X|0|1|1|1|a|@cat=c' "X|2|2|1|2|b|$key=x" "X|5|4|1|3|c|$key=x" >in
		run -0 evstat -b "$key" -c total in
		assert_rows '6|x' '1|-'
		run -0 evstat -t -b "$key" in
		assert_rows '6|66.7|x' '1|11.1|-'
		assert_equal "$(evcut -a "$key=x" in | names)" 'b c'
	done
	run -0 --separate-stderr evcut -a category=c in
	assert_said "here that word is an argument's key"
}

@test "a wrong key or kind gets the nearest right word" {
	three_slices
	samples '0 f 1 @cat=cycles' >>in
	while read -r status right command; do
		read -ra words <<<"$command"
		run "-$status" --separate-stderr "${words[@]}" in
		assert_said "did you mean $right\\?"
	done <<-'END'
		0 track evcut -i trak=1
		1 track evcut -w trak=1
		0 category evtag -t catgory=db
		0 process ev2fold -f proces=1
		0 process evstat -b proces
		0 thread evstat -t -b thraed
		2 counters evcut -t slices,countres
		2 states evcut -x kind=sttaes
		2 states evcut -i kind!=sttaes
		2 counters evcut -t slice,countres
		1 samples evstat -e states,sampels
		0 track ev2fold -x trak=1
		0 track evtag -t * -i trak=1
		0 track evcut -w * -w trak=1
		1 states evstat -e sttaes
		2 states evstat -t -e sttaes
		1 summaries ev2fold -e sumaries
		1 cycles ev2fold -e cycels
	END
}

@test "for a key that the trace lacks, every program lists those that it has, nearest first" {
	ev 'X|0|9|1|1|a|@cat=c|zone=1|area=2' 'X|10|9|1|1|a|size=3' 'I|1|-|1|1|f|@stack=f|area=1|size=2|zone=3' >in
	while read -r command; do
		read -ra words <<<"$command"
		run --separate-stderr "${words[@]}" in
		assert_said 'the keys are size, area, zone, @[^;]*; did you mean size\?'
	done <<-'END'
		evstat -b sise
		evstat -t -b sise
		evstat -a sise
		evstat -b sise in
		evcut -a sise>1
		evcut -w a -W sise
		evtag -t a -a sise
		evtag -t a -W sise=3
		ev2csv -a sise
		ev2fold -w sise
	END
}

@test "a duration in a pattern may start with its point" {
	ev 'X|0|400000|1|1|a' 'X|500000|600000|1|1|b' >in
	run -0 evcut -i 'duration>.5ms' in
	assert_events 'X|500000|600000|1|1|b'
}

@test "the nearest key is found among very many, and the list stays short" {
	awk 'BEGIN { for (i = 0; i < 50000; i++) printf "I\t%d\t-\t1\t1\ta\tk%d=1\n", i, i; print "I\t0\t-\t1\t1\ta\tlatency=1" }' >in
	run -0 --separate-stderr evcut -a latancy in
	assert_said 'the keys are latency, k0, .* and more; did you mean latency\?'
	assert [ "$(wc -c <<<"${stderr?}")" -lt 500 ]
	run -0 --separate-stderr evcut -a latency in
	assert_silent
}
