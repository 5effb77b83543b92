#!/usr/bin/env bats

load support/common

given() {
	ev "$@" >in.ev
}

# From a pipe, so that a second pass has to spool.
cut_with() {
	run -0 --separate-stderr evcut "$@" < <(cat in.ev)
}

# The names of the timed events that a cut leaves.
names() {
	evcut "$@" in.ev | awk -F'\t' '/^[^#PTM]/ { print $6 }' | xargs
}

# The result in $output is within a budget, and uses 90% of it.
assert_fills() {
	local used=$((${#output} + 1))
	[ "$1" = -B ] || used=$(grep -vc '^#' <<<"$output")
	assert [ "$used" -le "$2" ]
	assert [ $((used * 10)) -ge $(($2 * 9)) ]
}

@test "slices are clipped at a window, which holds its begin and not its end" {
	given 'X|0|100|1|2|all' 'X|5|5|1|2|before' 'X|12|3|1|2|inside' 'X|18|5|1|2|late|@open=start' 'X|20|1|1|2|after' \
		'I|10|-|1|2|first' 'I|20|-|1|2|last' 'T|-|-|1|2|name'
	cut_with -b 10ns -e 20ns
	assert_events 'X|12|3|1|2|inside' 'I|10|-|1|2|first' 'T|-|-|1|2|name' 'X|10|10|1|2|all|@open=both' 'X|18|2|1|2|late|@open=both' \
		'M|-|-|-|-|window|start=10|end=20'
	assert_trailer cut.dropped_events=3
}

@test "a window can count from the trace's start, wherever that line is" {
	given 'I|1000000500|-|1|2|b' 'I|1000002000|-|1|2|c' 'I|1000000000|-|1|2|a' 'M|-|-|-|-|clock|epoch=5|kind=boottime'
	cut_with -b +0.5us -e +2us -z
	assert_events 'I|0|-|1|2|b' 'M|-|-|-|-|clock|kind=boottime|epoch=1000000505' 'M|-|-|-|-|window|start=0|end=1500'
	cut_with -z -i '[ac]'
	assert_has_events 'I|2000|-|1|2|c' 'I|0|-|1|2|a'
}

@test "the Nth slice of a name is counted in time, of any kind, and its parent stays its parent" {
	given 'X|50|10|1|2|step' 'E|40|-|1|2' 'B|30|-|1|2|step' 'b|10|-|1|2|step|@id=1' 'e|20|-|1|2||@id=1' 'X|0|99|1|2|main'
	cut_with -w step -n 2
	assert_events 'X|30|10|1|2|main|@open=both' 'X|30|10|1|2|step' 'M|-|-|-|-|window|start=30|end=40'
	run -1 --separate-stderr evcut -w 'st*' -n 4 in.ev
	assert_said 'there is no slice 4 named "st\*": the trace has 3'
}

@test "names, categories, processes and tracks are kept and dropped by pattern" {
	given 'I|1|-|1|2|f32[8]|@cat=a,b' 'I|2|-|1|3|f328|@cat=ab' 'I|3|-|GPU|2|g' 'T|-|-|1|3|worker' 'P|-|-|1|-|host'
	times() {
		cut_with "$@"
		grep -v '^#' <<<"$output" | cut -f 1,2 | tr -d '\t-' | xargs
	}
	assert_equal "$(times -i 'f32[8]')" 'I1 I2 T P'
	assert_equal "$(times -i 'f*' -x name=f328)" 'I1 T P'
	assert_equal "$(times -i cat=b -i cat=nothing)" 'I1 T P'
	assert_equal "$(times -i track=worker)" 'I2 T P'
	assert_equal "$(times -i track=2 -i process=host)" 'I1 P'
	assert_equal "$(times -x process=1)" 'I3'
}

@test "a begin and its end stay or go together, in any order" {
	given 'E|9|-|1|2|other|n=1' 'E|4|-|1|2|outer' 'B|3|-|1|2|inner' 'B|1|-|1|2|outer' \
		'e|8|-|1|2||@id=1' 'b|2|-|1|2|inner|@id=1' 'b|2|-|1|2|job|@id=2' 'e|30|-|1|2||@id=2'
	cut_with -x inner -e 20ns
	assert_events 'X|1|8|1|2|outer|n=1' 'b|2|-|1|2|job|@id=2' 'e|20|-|1|2||@id=2' 'M|-|-|-|-|window|start=1|end=20'
}

@test "short slices go, but not instants or open slices, and arguments can go too" {
	given 'X|0|999.999|1|2|short' 'X|0|1000|1|2|long|@cat=c|n=1' 'X|0|1|1|2|open|@open=end' 'I|1|-|1|2|mark|n=1' \
		'C|1|-|1|-|heap|used=1' 'b|1|-|1|2|brief|@id=1' 'e|2|-|1|2||@id=1'
	cut_with -d 1us -A
	assert_events 'X|0|1000|1|2|long|@cat=c' 'X|0|1|1|2|open|@open=end' 'I|1|-|1|2|mark' 'C|1|-|1|-|heap|used=1'
}

@test "each series starts the window with its last value" {
	given 'C|5|-|1|-|heap|used=2' 'C|1|-|1|-|heap|used=1|free=9' 'C|2|-|1|-|heap|@id=b|used=7' 'C|15|-|1|-|heap|used=3' \
		'C|25|-|1|-|heap|used=4'
	cut_with -b 10ns -e 20ns
	assert_events 'C|15|-|1|-|heap|used=3' 'C|10|-|1|-|heap|used=2' 'C|10|-|1|-|heap|free=9' 'C|10|-|1|-|heap|@id=b|used=7' \
		'M|-|-|-|-|window|start=10|end=20'
}

@test "no flow dangles" {
	given 'X|0|10|1|2|a' 'X|20|10|1|3|b' 'X|40|10|1|4|c' \
		's|5|-|1|2||@id=long' 't|25|-|1|3||@id=long' 'f|45|-|1|4||@id=long' 's|6|-|1|2||@id=short' 'f|26|-|1|3||@id=short'
	flows() {
		cut_with "$@"
		grep '^[stf]' <<<"$output" | cut -f 1,2 | tr -d '\t' | sort | xargs
	}
	assert_equal "$(flows -b 15ns)" 'f45 s25'
	assert_equal "$(flows -e 35ns)" 'f25 f26 s5 s6'
	assert_equal "$(flows -x b)" 'f45 s5'
	assert_equal "$(flows -x track=2)" 'f45 s25'
	assert_equal "$(flows -i c)" ''
}

@test "a budget drops the shortest slices, no more than it must, and says the threshold" {
	for n in $(seq 100); do ev "X|$((n * 1000))|$((n * 37 % 101))|1|2|slice"; done >in.ev
	cut_with -N 10
	assert_said 'dropped the slices shorter than 91ns$'
	assert_equal "$(grep -c ^X <<<"$output")" 10
	cut_with -B 1K
	assert [ "${#output}" -lt 1024 ]
	assert [ "${#output}" -gt 921 ]
	cut_with -N 100
	assert_silent
}

@test "a budget counts the flows that go with their slices, and refuses what cannot fit" {
	xplane2ev -f "$FIXTURES/train.xplane.pb" >in.ev
	for most in 8 20 30 45; do
		cut_with -N "$most"
		assert [ "$(events <<<"$output" | wc -l)" -le "$most" ]
	done
	run -1 --separate-stderr evcut -N 6 in.ev
	assert_said 'alone are 7 events'
}

@test "flows that the cut drops take no room, and go before their slice does" {
	cp "$ROOT/tests/cases/fit-with-a-flow.ev" in.ev
	cut_with -N 2
	assert_events 'X|0|9|1|1|a' 'I|1|-|1|1|i'
	assert_said 'dropped some flows'
	given 'X|0|99|1|1|step' 'X|1|2|1|1|launch' 'X|0|98|1|2|stream' 'X|9|5|1|2|kernel' 'X|20|50|1|1|wait' \
		's|1|-|1|1|arrow|@id=1' 'f|9|-|1|2|arrow|@id=1'
	assert_equal "$(names -N 4)" 'step stream kernel wait'
}

@test "ties are broken evenly, and a track is not missed" {
	awk 'BEGIN { for (i = 0; i < 10000; i++) printf "X\t%d\t5\t1\t%d\tsame\n", i * 10, i % 2 }' >in.ev
	cut_with -N 9999
	assert_fills -N 9999
	cut_with -N 1000
	assert_said 'shorter than 5ns, and some of just that length$'
	# Each tenth of the time has a twentieth of them on each track.
	fair=$(awk -F'\t' '/^X/ { n[int($2 / 10000), $5]++ } END { for (k in n) fair += n[k] >= 45 && n[k] <= 55; print fair }' <<<"$output")
	assert_equal "$fair" 20
}

@test "counters and instants are thinned when dropping slices is not enough, and long slices stay" {
	awk 'BEGIN { for (i = 1; i <= 3000; i++) printf "C\t%d\t-\t1\t-\theap\tv=%d\nI\t%d\t-\t1\t1\ttick\n", i, i, i }' >in.ev
	ev 'X|0|5000|1|1|main' 'C|7|-|1|-|rare|v=1' 'I|9|-|1|1|lost|@cat=ev.loss' >>in.ev
	cut_with -N 100
	assert_fills -N 100
	assert_has_events 'X|0|5000|1|1|main' 'C|7|-|1|-|rare|v=1' 'C|1|-|1|-|heap|v=1' 'I|9|-|1|1|lost|@cat=ev.loss'
	assert_said 'thinned the instants and counter values evenly, from 6002 to 99$'
}

@test "random traces of every kind fill a budget, and no flow dangles" {
	for seed in 1 2 3 4; do
		awk -v seed="$seed" 'function r(n) { return int(rand() * n) }
		BEGIN {
			srand(seed); OFS = "\t"
			for (i = 0; i < 600; i++) {
				t = r(5000); k = r(4)
				print "X", t, r(seed * 9), 1, k, "x"
				print "b", t, "-", 1, k, "a", "@id=" i; print "e", t + r(9), "-", 1, k, "", "@id=" i
				for (n = r(seed * 2); n; n--) print r(2) ? "I" : "C", r(5000), "-", 1, k, "p", "v=" n
				print "s", t, "-", 1, k, "f", "@id=" i
				print "t", t + 1 + r(9), "-", 1, r(4), "a step with a long name", "@id=" i
				print "f", t + 10 + r(9), "-", 1, r(4), "f", "@id=" i, r(2) ? "@bind=next" : "n=1"
			}
		}' >in.ev
		for budget in '-N 150' '-N 2500' '-B 4000' '-B 60000'; do
			read -ra words <<<"$budget"
			cut_with "${words[@]}"
			assert_fills "${words[@]}"
			assert_equal "$(grep -c ^s <<<"$output")" "$(grep -c ^f <<<"$output")"
		done
	done
}

@test "a size leaves room for the counts in the trailer" {
	for n in $(seq 100); do ev "X|$n|$n|1|1|slice"; done >in.ev
	ev "#end|1|-|-|-|-|status=ok$(seq -f '|reader.things_of_kind_%g=1' 20 | tr -d '\n')" >>in.ev
	sed -i "1i $(ev '#ev|1|-|-|-|-')" in.ev
	cut_with -B 1500
	assert_fills -B 1500
	assert_trailer reader.things_of_kind_20=1
}

@test "a real PyTorch trace fits a megabyte" {
	needs_corpus
	run -0 --separate-stderr evcut -B 1M "$EVTOOLS_CORPUS"/json/kineto*
	assert_fills -B 1048576
}

@test "the window travels with the stream, and narrows and shifts with it" {
	given 'X|100|100|1|cpu|step' 'X|120|10|1|gpu|kernel' 'X|900|10|1|gpu|later'
	windows() {
		grep window | cut -f 7- | xargs
	}
	evcut -w step -i track=gpu in.ev -o step.ev
	assert_equal "$(windows <step.ev)" 'start=100 end=200'
	assert_equal "$(evstat -t step.ev | sed 1d | cut -f 2)" 10
	assert_equal "$(evcut -b 110ns step.ev | windows)" 'start=110 end=200'
	assert_equal "$(evcut -z step.ev | windows)" 'start=-20 end=80'
	assert_equal "$(evmerge -d step=5ns step.ev | evcut -i process=step:1 | windows)" 'start=105 end=205'
	assert_equal "$(evcut -b 150ns in.ev | windows)" 'start=150 end=910'
}

@test "a pattern or a test that matches nothing is named, and one that matches anywhere is not" {
	given 'X|0|10|1|2|train|n=1' 'X|50|10|1|3|test|@cat=c' 'T|-|-|1|3|worker'
	cut_with -i trian -i train -x cat=d -x track=nobody -a m -a 'n>5'
	assert_equal "${stderr?}" 'evcut: the pattern "trian" matches nothing
evcut: the pattern "cat=d" matches nothing
evcut: the pattern "track=nobody" matches nothing
evcut: no event has the argument "m"; the keys are n, @cat
evcut: the test in "n>5" matches nothing'
	cut_with -e 20ns -x test -i cat=c -i track=worker -i process=1 -a n=1 -N 100
	assert_silent
}

@test "-a selects by argument, as text or as an exact number" {
	given 'X|0|1|1|1|a|n=25|Jank tag=Self Jank' "X|1|1|1|1|b|n='25|lat=100" 'I|2|-|1|1|c|n=2.5e1|lat=100.5' \
		'X|3|1|1|1|d|n=250|pc=0xffffffffffffffff|@cat=k' 'B|4|-|1|1|e' 'E|5|-|1|1||lat=101' 'X|6|1|1|1|f|lat=high'
	assert_equal "$(names -a n=25)" 'a b c'
	assert_equal "$(names -a 'Jank tag=Self*')" a
	assert_equal "$(names -a 'lat>100')" 'c e'
	assert_equal "$(names -a 'lat>=100' -a 'lat<101')" 'b c'
	assert_equal "$(names -a 'pc>18446744073709551614')" d
	assert_equal "$(names -a lat=high -a lat=100)" 'b f'
	assert_equal "$(names -a n -a lat -i b)" b
	assert_equal "$(names -a @cat=k)" d
	assert_equal "$(names -a '!lat>100')" 'a b d f'
	assert_equal "$(names -a 'n!=25')" 'd f e'
	assert_equal "$(names -a '!n')" 'f e'
}

@test "an async slice is selected by the arguments of both its edges, and so is a window" {
	given 'b|0|-|1|1|get|@id=1' 'e|5|-|1|1|get|@id=1|status=404' 'b|10|-|1|1|get|@id=2' 'e|15|-|1|1|get|@id=2|status=200' 'I|12|-|1|1|i'
	cut_with -a status=404
	assert_events 'b|0|-|1|1|get|@id=1' 'e|5|-|1|1|get|@id=1|status=404'
	assert_equal "$(names -w get -W status=200)" 'i get get'
}

scheduling() {
	given 'T|-|-|1|state 2|main state|@parent=2' 'T|-|-|1|2|main' 'X|0|4|1|2|work' 'C|0|-|CPUs|-|freq|v=1' 'I|1|-|1|2|leaf|@stack=leaf' \
		'X|0|30|CPUs|CPU 0|main|@cat=sched|pid=1|tid=2' 'X|0|30|1|state 2|Running|@cat=thread_state|cpu=0' \
		'X|30|900|1|state 2|Sleeping|@cat=thread_state|state=S'
}

@test "scheduling and the other types of event are kept or dropped by one word" {
	scheduling
	assert_equal "$(names -t sched)" 'main Running Sleeping'
	assert_equal "$(names -t samples,counters)" 'freq leaf'
	cut_with -T sched -T samples
	assert_events 'T|-|-|1|2|main' 'X|0|4|1|2|work' 'C|0|-|CPUs|-|freq|v=1'
}

@test "a window and a piece start with each CPU and thread in its state, even without arguments" {
	scheduling
	cut_with -b 10ns -e 40ns -A
	assert_has_events 'X|10|20|CPUs|CPU 0|main|@cat=sched|pid=1|tid=2|@open=start' 'C|10|-|CPUs|-|freq|v=1' \
		'X|10|20|1|state 2|Running|@cat=thread_state|cpu=0|@open=start' 'X|30|10|1|state 2|Sleeping|@cat=thread_state|state=S|@open=end'
	evcut -p 400ns -o part.ev in.ev
	run -0 cat part.002.ev
	assert_has_events 'T|-|-|1|2|main' 'X|400|400|1|state 2|Sleeping|@cat=thread_state|state=S|@open=both'
}

@test "scheduling goes before other slices do, a run with its state, and the gaps are told" {
	scheduling
	assert_equal "$(names -N 7)" 'work freq leaf Sleeping'
	cut_with -N 5
	assert_said 'dropped all scheduling and the slices shorter than 4ns$'
	cut_with -d 100ns
	assert_said 'dropped 2 short slices of scheduling'
}

@test "samples with no time survive a window and a shift, and timed ones at 0 do not" {
	given 'I|0|-|1|heap|b|@stack=a;b|@weight=7' 'I|0|-|1|cpu|early|@stack=early' 'I|50|-|1|cpu|c|@stack=x\x3by;c'
	cut_with -b 40ns -e 60ns -z
	assert_events 'I|10|-|1|cpu|c|@stack=x\x3by;c' 'I|0|-|1|heap|b|@stack=a;b|@weight=7' 'M|-|-|-|-|window|start=0|end=20'
	assert_said 'kept 1 samples that have no time'
}

@test "fitting samples says what is left of their weight, and keeps the heaviest that have no time" {
	for n in $(seq 200); do ev "I|$n|-|1|1|f|@stack=f|@weight=10|@unit=ns"; done >in.ev
	cut_with -N 50
	assert_said 'kept 50 of 200 samples; their weights are unchanged, and add up to 25% of the total$'
	given 'I|0|-|-|-|a|@stack=a|@weight=1' 'I|0|-|-|-|b|@stack=b|@weight=6' 'I|0|-|-|-|c|@stack=c|@weight=1'
	cut_with -N 1
	assert_events 'I|0|-|-|-|b|@stack=b|@weight=6'
	assert_said '75% of the total'
}

@test "a piece has only the last name, of only its own tracks" {
	given 'T|-|-|1|2|old|@sort=3' 'T|-|-|1|2|new' 'T|-|-|1|2||@parent=3' 'T|-|-|1|3|above' 'T|-|-|1|4|other' 'T|-|-|1|5|idle' \
		'P|-|-|1|-|app' 'X|0|5|1|2|a' 'X|15|5|1|4|b'
	evcut -P 2 -o part.ev in.ev
	assert_equal "$(grep '^[PT]' part.001.ev | events | xargs)" 'P|-|-|1|-|app T|-|-|1|2|new|@sort=3|@parent=3 T|-|-|1|3|above'
	assert_equal "$(grep '^[PT]' part.002.ev | events | xargs)" 'P|-|-|1|-|app T|-|-|1|4|other'
	run -0 cat part.002.ev
	assert_trailer cut.dropped_events=1
}

@test "half a million renames cost a split no memory" {
	needs_plain_build
	awk 'BEGIN { for (i = 0; i < 5e5; i++) print "T\t-\t-\t1\t1\tname " i; print "X\t0\t9\t1\t1\ta" }' >in.ev
	within_memory 32 evcut -P 3 -o part.ev in.ev
	assert_equal "$(grep ^T part.003.ev | cut -f 6)" 'name 499999'
}

@test "each piece has the names, the counters and its share of each slice" {
	given 'X|0|25|1|2|a' 'C|3|-|1|-|heap|used=1' 'T|-|-|1|2|main'
	evcut -p 10ns -o part.ev.gz in.ev
	assert_equal "$(echo part*)" 'part.001.ev.gz part.002.ev.gz part.003.ev.gz'
	run -0 evcut part.002.ev.gz
	assert_events 'M|-|-|-|-|window|start=10|end=20' 'T|-|-|1|2|main' 'X|10|10|1|2|a|@open=both' 'C|10|-|1|-|heap|used=1'
}

@test "the pieces of a split add up to the whole" {
	cut_pieces
}

@test "options that make no sense are refused" {
	given 'X|0|1000000|1|2|a'
	for options in '-d 5' '-d -1s' '-b 2s -e 1s' '-w a -b 1s' '-n 2' '-p 1s' '-p 1s -P 2 -o a' '-N 0' \
		'-a =1' '-a n>x' '-a !' '-W n=1' '-t slcies' '-i duration>5' '-T sched,'; do
		read -ra words <<<"$options"
		run -2 evcut "${words[@]}" in.ev
	done
	run -1 evcut -p 1ns -o part.ev in.ev
	assert_output --partial 'over the limit of 100000 pieces'
}

@test "PyTorch's GPU copies of annotations are a type of their own, which -w counts only for want of others" {
	trace=$ROOT/tests/cases/step-copy.json
	run -0 evcut -w 'ProfilerStep*' -n 2 "$trace"
	assert_has_events 'M|-|-|-|-|window|start=10000000|end=20000000'
	run -1 evcut -w 'ProfilerStep*' -n 3 "$trace"
	run -0 evcut -w 'ProfilerStep*' -W @cat=gpu_user_annotation -n 2 "$trace"
	assert_has_events 'M|-|-|-|-|window|start=11000000|end=19000000'
	assert_equal "$(evcut -t gpu_annotations "$trace" | grep ^X | cut -f 7 | uniq -c | tr -d ' ')" 2@cat=gpu_user_annotation
	assert_equal "$(evcut -t slices "$trace" | events)" "$(json2ev "$trace" | grep -v gpu_user | events)"
}

@test "what is selected from an XSpace is asked of its reader" {
	assert_equal "$(evcut -a scope=optimizer "$FIXTURES/scopes.xplane.pb" | grep ^X)" \
		"$(xplane2ev -n "$FIXTURES/scopes.xplane.pb" | grep $'\tscope=optimizer')"
	assert_equal "$(evcut -t slices,flows "$FIXTURES/train.xplane.pb" | grep -c '^[sf]')" \
		"$(xplane2ev -f "$FIXTURES/train.xplane.pb" | grep -c '^[sf]')"
	assert_equal "$(evcut -a program_id "$FIXTURES/scopes.xplane.pb" | grep -c ^X)" \
		"$(xplane2ev -a "$FIXTURES/scopes.xplane.pb" | grep -c $'^X.*\tprogram_id=')"
}

@test "a real frame's window has the thread states that Perfetto finds in it, though later frames overlap it" {
	needs_corpus
	run -0 evcut -q -w 13537 -W 'Jank type' -i 'track=state 10296' -i Running "$EVTOOLS_CORPUS"/pftrace/android12-emulator-*
	assert_equal "$(awk -F '\t' '$1 == "X" { sum += $3 } END { print sum }' <<<"$output")" 397977736
}
