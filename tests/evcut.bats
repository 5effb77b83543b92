#!/usr/bin/env bats

load support/common

given() {
	ev "$@" >in.ev
}

# From a pipe, so that a second pass has to spool.
cut_with() {
	run -0 --separate-stderr evcut "$@" < <(cat in.ev)
}

@test "slices are clipped at a window, which holds its begin and not its end" {
	given 'X|0|100|1|2|all' 'X|5|5|1|2|before' 'X|12|3|1|2|inside' 'X|18|5|1|2|late|@open=start' 'X|20|1|1|2|after' \
		'I|10|-|1|2|first' 'I|20|-|1|2|last' 'T|-|-|1|2|name'
	cut_with -b 10ns -e 20ns
	assert_events 'X|12|3|1|2|inside' 'I|10|-|1|2|first' 'T|-|-|1|2|name' 'X|10|10|1|2|all|@open=both' 'X|18|2|1|2|late|@open=both'
	assert_trailer cut.dropped_events=3
}

@test "a window can count from the trace's start, wherever that line is" {
	given 'I|1000000500|-|1|2|b' 'I|1000002000|-|1|2|c' 'I|1000000000|-|1|2|a' 'M|-|-|-|-|clock|epoch=5|kind=boottime'
	cut_with -b +0.5us -e +2us -z
	assert_events 'I|0|-|1|2|b' 'M|-|-|-|-|clock|kind=boottime|epoch=1000000505'
	cut_with -z -i '[ac]'
	assert_has_events 'I|2000|-|1|2|c' 'I|0|-|1|2|a'
}

@test "the Nth slice of a name is counted in time, of any kind, and its parent stays its parent" {
	given 'X|50|10|1|2|step' 'E|40|-|1|2' 'B|30|-|1|2|step' 'b|10|-|1|2|step|@id=1' 'e|20|-|1|2||@id=1' 'X|0|99|1|2|main'
	cut_with -w step -n 2
	assert_events 'X|30|10|1|2|main|@open=both' 'X|30|10|1|2|step'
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
	assert_events 'X|1|8|1|2|outer|n=1' 'b|2|-|1|2|job|@id=2' 'e|20|-|1|2||@id=2'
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
	assert_events 'C|15|-|1|-|heap|used=3' 'C|10|-|1|-|heap|used=2' 'C|10|-|1|-|heap|free=9' 'C|10|-|1|-|heap|@id=b|used=7'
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
	assert [ "${#output}" -gt 700 ]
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
	assert_said 'even with no slices there are 7 events'
}

@test "each piece has the names, the counters and its share of each slice" {
	given 'X|0|25|1|2|a' 'C|3|-|1|-|heap|used=1' 'T|-|-|1|2|main'
	evcut -p 10ns -o part.ev.gz in.ev
	assert_equal "$(echo part*)" 'part.001.ev.gz part.002.ev.gz part.003.ev.gz'
	run -0 evcut part.002.ev.gz
	assert_events 'T|-|-|1|2|main' 'X|10|10|1|2|a|@open=both' 'C|10|-|1|-|heap|used=1'
}

@test "the pieces of a split add up to the whole" {
	cut_pieces
}

@test "options that make no sense are refused" {
	given 'X|0|1000000|1|2|a'
	for options in '-d 5' '-d -1s' '-b 2s -e 1s' '-w a -b 1s' '-n 2' '-p 1s' '-p 1s -P 2 -o a' '-N 0'; do
		read -ra words <<<"$options"
		run -2 evcut "${words[@]}" in.ev
	done
	run -1 evcut -p 1ns -o part.ev in.ev
	assert_output --partial 'over the limit of 100000 pieces'
}
