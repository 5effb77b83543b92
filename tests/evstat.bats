#!/usr/bin/env bats

load support/common
load support/calls

# The rows of $output, without the headings, are the arguments.
assert_rows() {
	assert_equal "$(sed 1d <<<"$output" | tr '\t' '|')" "$(printf '%s\n' "$@")"
}

@test "each name gets its figures, the greatest total first" {
	ev 'X|10|30|1|1|b' 'X|0|100.5|1|1|a' 'X|50|20|1|1|b' 'X|55|5|1|1|b' 'I|3|-|1|1|mark' 'C|0|-|1|-|c|v=1' >in
	run -0 evstat in
	assert_line -n 0 "$(ev 'count|total_ns|self_ns|mean_ns|median_ns|p99_ns|max_ns|name')"
	assert_rows '1|100.5|50.5|100.5|100.5|100.5|100.5|a' '3|55|50|18.333|20|30|30|b' '1|0|0|0|0|0|0|mark'
	run -0 evstat -s count -n 1 in
	assert_rows '3|55|50|18.333|20|30|30|b'
}

@test "a shuffled random call tree gives the self times that it was made from, in any memory" {
	make_calls
	awk -F '[;\t]' -v OFS='\t' '{ count[$(NF - 1)]++; self[$(NF - 1)] += $NF }
		END { for (name in self) print count[name], self[name], name }' calls.self | sort >want
	assert [ "$(wc -l <want)" -eq 6 ]
	evstat calls.ev | sed 1d | cut -f 1,3,8 | sort | diff - want
	evstat -S 4K calls.ev | sed 1d | cut -f 1,3,8 | sort | diff - want
}

@test "percentiles are the values at their ranks, to three digits" {
	percentiles
	run -0 evstat < <(awk 'BEGIN { for (i = 1; i <= 1000; i++) print "X\t0\t" i * 1237 "\t1\t" i "\tf" }')
	# The 500th is 618500, and the 990th 1224630.
	assert_rows '1000|619118500|619118500|619118.5|619000|1220000|1237000|f'
}

@test "totals are exact beyond 64 bits" {
	run -0 evstat < <(ev 'X|0|9000000000000000000.001|1|'{1,2,3}'|f')
	assert_equal "$(cut -f 2 <<<"${lines[1]}")" 27000000000000000000.003
}

@test "async, open and overlapping slices count, and a lone end is said" {
	run -0 --separate-stderr evstat -v < <(ev 'b|0|-|1|1|get|@id=1' 'e|70|-|1|2||@id=1' 'B|0|-|1|3|open' \
		'C|60|-|1|3|c|v=1' 'X|0|20|1|4|a' 'X|15|10|1|4|b' 'E|5|-|1|5|stray')
	assert_rows '1|70|70|70|70|70|70|get' '1|60|60|60|60|60|60|open' '1|20|20|20|20|20|20|a' '1|10|10|10|10|10|10|b'
	assert_said '"stray" has no begin.*stat.open_slices: 1'
}

totals() {
	evstat "$@" | sed 1d | cut -f 2,8- | tr '\t\n' '| '
}

@test "-b groups by process, track, category or arguments, those of an end too" {
	ev 'X|0|8|1|2|a|@cat=x|name=k' 'X|0|4|1|3|b|@cat=x|name=-' 'B|0|-|5|2|a|name=lost' "E|2|-|5|2||name='7" \
		'X|0|1|-|-|c' 'T|-|-|1|2|pool' 'T|-|-|5|2|pool' 'P|-|-|1|-|app' >in
	assert_equal "$(totals -b track in)" '10|pool 4|3 1|- '
	assert_equal "$(totals -b process -b track in)" '8|app|pool 4|app|3 2|5|pool 1|-|- '
	assert_equal "$(totals -b category in)" '12|x 3|- '
	assert_equal "$(totals -b name= -b name in)" "8|k|a 4|'-|b 2|7|a 1|-|c "
}

@test "-a measures an argument of instants, slices and counters" {
	run -0 --separate-stderr evstat -a lat -b func < <(ev 'I|0|-|1|1|load|lat='{369,4,12}'|func=f' \
		'X|0|1|1|1|x|lat=-0.25|func=g' 'B|2|-|1|1|x|func=g' 'E|3|-|1|1||lat=1e-3' 'C|0|-|1|-|c|lat=18446744073709551615' \
		'I|0|-|1|1|load|func=f' 'I|0|-|1|1|load|lat='{nan,"'5",007,1e21})
	assert_rows "1$(printf '|18446744073709551615%.0s' 1 2 3 4 5)|-" '3|385|128.333333333|12|369|369|f' \
		'2|-0.249|-0.1245|-0.25|0.001|0.001|g'
	assert_said 'lat=nan is not a number.*4 in all'
}

@test "an argument that no event has is said" {
	run -0 --separate-stderr evstat -a typo "$FIXTURES/before.ev"
	assert_said 'no event has a number in "typo"'
}

@test "-t gives the union of a track's slices, over the stream's span" {
	run -0 evstat -t < <(ev 'X|100|20|1|2|a' 'X|105|5|1|2|in' 'X|115|15|1|2|over' 'X|125|10|1|2|c|@lane=4' \
		'B|150|-|1|2|d' 'E|155|-|1|2|' 'X|100|1|1|3|e' 'I|400|-|1|4|last' 'T|-|-|1|2|main')
	assert_rows '40|13.3|1|main [2]' '1|0.3|1|3'
}

@test "-i gives facts, span, sizes, status and losses" {
	run -3 --separate-stderr evstat -i < <(ev '#ev|1|-|-|-|-' 'M|-|-|-|-|host|name=h' 'X|-5|20|1|2|a' \
		'I|3|-|1|3|lost|@cat=ev.loss' '#end|1|-|-|-|-|status=partial|x.lost=9')
	assert_output "$(ev 'fact|-|host|name=h' 'start_ns|-5' 'end_ns|15' 'span_ns|20' 'processes|1' 'tracks|2' \
		'events|2' 'slices|1' 'async_slices|0' 'instants|1' 'counters|0' 'flows|0' 'status|partial' \
		'loss_marks|1' 'x.lost|9')"
}

@test "a table is aligned and rounded, and names stay text" {
	run -0 evstat -f table -b name -b category < <(ev 'X|0|999600|1|1|é\x1b[2J\n' 'X|0|123456|1|2|b|@cat=c')
	assert_output - <<-'END'
		count  total   self   mean  median    p99    max              name        category
		    1    1ms    1ms    1ms     1ms    1ms    1ms  ##########  é\x1b[2J\n  -
		    1  123us  123us  123us   123us  123us  123us  #           b           c
	END
}

@test "a terminal gets a table of one screen" {
	awk 'BEGIN { for (i = 1; i <= 45; i++) print "X\t0\t" i "\t1\t" i "\tf" i }' >in
	run -0 python3 -c 'import pty; pty.spawn(["evstat", "in"])' </dev/null
	assert_line --regexp '45ns  ##########  f45'
	assert_line --partial 'and 5 more'
	assert_equal "$(evstat in | wc -l | xargs)" 46
}

two_runs() {
	ev 'X|0|1000|1|1|slower' 'X|0|50|1|2|gone' 'X|0|200|1|3|faster' >before
	ev 'X|0|1100|7|7|slower' 'X|10|30|7|7|new' 'X|0|100|7|9|faster' >after
}

@test "two streams show what grew most first, by any column" {
	two_runs
	run -0 evstat before - <after
	assert_rows '1000|1100|100|10|slower' '0|30|30|new|new' '50|0|-50|gone|gone' '200|100|-100|-50|faster'
	run -0 evstat -s self -n 1 before after
	assert_rows '1000|1070|70|7|slower'
}

@test "growth past the threshold is exit 1, and names the row" {
	two_runs
	run -0 evstat -x 10 -m 30ns before after
	run -0 evstat -x 0 before before
	run -0 evstat -x 0 -s count -m 1 before after
	run -1 --separate-stderr evstat -x 9.999% -m 30ns before after
	assert_line --partial slower
	assert_equal "${stderr?}" 'evstat: the total of "slower" grew from 1us to 1.1us, past the threshold (1 in all)'
	run -1 --separate-stderr evstat -qk -n 1 -x 10 -m 29ns before after
	assert_said '"new" grew from 0 to 30ns'
}

@test "a make rule fails past the threshold, and leaves no target" {
	two_runs
	printf 'report:\n\tevstat -x 5 -o $@ before after\n' >Makefile
	run -2 make
	assert_output --partial 'past the threshold'
	assert [ ! -e report ]
}

@test "a comparison with a cut or missing stream does not pass" {
	two_runs
	run -3 evstat -x 50 before <(ev '#ev|1|-|-|-|-' 'X|0|1|1|1|slower')
	run -1 evstat -x 50 before missing
	assert_output 'evstat: missing: No such file or directory'
}

@test "options that cannot be met are wrong usage" {
	two_runs
	for options in '-x 5 before' '-m 1s before after' '-x 5 -m 1 before after' '-x -1 before after' '- -' \
		'-t -i before' '-t before after' '-a n -s self before' '-s slow before' '-f csv before' \
		"$(printf -- '-b %s ' 1 2 3 4 5 6 7 8 9) before"; do
		# shellcheck disable=SC2086
		run -2 evstat $options
	done
}

@test "memory does not follow the number of events" {
	needs_plain_build
	run -0 within_memory 24 evstat -S 8M < <(
		awk 'BEGIN { for (i = 600000; i > 0; i--) print "X\t" i "000000\t" i "\t1\t1\tf" }')
	assert_line --regexp $'^600000\t180000300000\t180000300000\t'
}
