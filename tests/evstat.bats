#!/usr/bin/env bats

load support/common
load support/calls
load support/table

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
	assert_rows '1|70|70|70|70|70|70|get' '1|60|60|-|-|-|-|open' '1|20|20|20|20|20|20|a' '1|10|10|10|10|10|10|b'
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
	run -0 evstat -f table -b name -b category < <(ev 'X|0|999600|1|1|é\x1b[2J\n|@cat=d' 'X|0|123456|1|2|b|@cat=c')
	assert_output - <<-'END'
		count  total   self   mean  median    p99    max              name        category
		    1    1ms    1ms    1ms     1ms    1ms    1ms  ##########  é\x1b[2J\n  d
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
		'-t -i before' '-t before after' '-a n -s self before' '-s slow before' '-f xml before' '-c count,,total before' '-c count -H before' '-H before after' \
		'-p before' '-r out before' '-p -s max before after' '-t -e samples before' '-t -s max before' '-i -b name before' \
		'before vs vs after' 'vs before after' 'before after vs' '-r after before after' '-r - before after' \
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

@test "open slices stay out of the mean and the percentiles, and are counted" {
	run -0 --separate-stderr evstat -b track -n 1 -c count,open,total,min,mean,median,p99,max \
		"$ROOT/tests/cases/frame-never-ends.pftrace"
	assert_rows '4|1|21599971000000|10000000|10000000|10000000|10000000|10000000|Actual Timeline'
	assert_said '1 open slice lacks'
	run -0 --separate-stderr evstat -a n -c count,mean < <(ev 'X|0|9|1|1|a|n=1|@open=end' 'X|9|1|1|1|a|n=2')
	assert_rows '2|1.5|a'
	assert_silent
}

@test "-c chooses columns, and inclusive time counts recursion once" {
	ev 'X|0|100|1|1|f' 'X|10|60|1|1|g' 'X|20|30|1|1|f' 'X|100|20|1|1|f' 'X|0|80|1|2|f' >in
	run -0 evstat -c total,inclusive,share,self,self_share,min in
	assert_output "$(ev 'total_ns|inclusive_ns|share|self_ns|self_share|min_ns|name' \
		'230|200|100|170|85|20|f' '60|60|30|30|15|60|g')"
	run -0 evstat -c min in
	assert_rows '60|g' '20|f'
	run -0 evstat -s inclusive -n 1 in
	assert_rows '4|230|170|57.5|30|100|100|200|f'
}

@test "the inclusive times of a random call tree are those of the stacks that hold each name" {
	make_calls
	awk -F '[;\t]' -v OFS='\t' '{ split("", seen); for (i = 1; i < NF; i++) if (!seen[$i]++) sum[$i] += $NF }
		END { for (name in sum) print sum[name], name }' calls.self | sort >want
	evstat -S 4K -c inclusive calls.ev | sed 1d | sort | diff - want
}

@test "tracks of one name share their figures, whether they have one value or many" {
	ev 'X|0|5|1|1|a' 'X|0|7|1|2|a' 'X|9|1|1|2|a' 'X|'{0,10,20}'|3|1|3|a' 'X|0|9|1|4|a' 'X|10|2|1|4|a' \
		'X|20|4|1|4|a' 'X|0|50|1|5|a|@open=end' 'T|-|-|1|'{1,2,3,4,5}'|pool' >in
	run -0 evstat -q -b track -c count,total,min,median,max in
	assert_rows '10|87|1|3|9|pool'
}

@test "-s key puts numbers in order of value, inside names too" {
	run -0 evstat -s key -c count -b n < <(ev 'X|0|1|1|1|a|n='{10,step10,9,-2.5,step9,0x0b,1e2} 'X|0|1|1|1|a')
	assert_rows '1|'{-2.5,9,10,0x0b,1e2,step9,step10,-}
}

@test "-H counts values between round edges, exactly" {
	run -0 evstat -H < <(ev 'X|0|'{10,11,19.999,20,49}'|1|1|even')
	assert_output "$(ev 'from_ns|below_ns|count|percent|name' '10|15|2|40|even' '15|20|1|20|even' '20|25|1|20|even' \
		'25|30|0|0|even' '30|35|0|0|even' '35|40|0|0|even' '40|45|0|0|even' '45|50|1|20|even')"
	run -0 evstat -H -a n < <(ev 'I|0|-|1|1|wide|n='{0,3,19,199.99,200})
	assert_rows '0|2|1|20|wide' '2|5|1|20|wide' '5|10|0|0|wide' '10|20|1|20|wide' '20|50|0|0|wide' '50|100|0|0|wide' \
		'100|200|1|20|wide' '200|500|1|20|wide'
}

@test "each bin of random values holds what awk counts there" {
	awk 'BEGIN { srand(1); for (g = 0; g < 40; g++) { size = 10 ^ (g % 8); base = (g % 5 - 1) * size * g
		for (i = g * g; i >= 0; i--) printf "I\t0\t-\t1\t1\t%d\tn=%.2f\n", g, base + size * rand() ^ 3 } }' >in
	evstat -H -a n in | sed 1d >bins
	awk -F '\t' 'NR == FNR { value[$6, ++n[$6]] = substr($7, 3) + 0; next }
		{ c = 0; for (i = 1; i <= n[$5]; i++) c += value[$5, i] >= $1 && value[$5, i] < $2; if (c != $3) print; all += c }
		END { print all }' in bins >wrong_bins_and_sum
	assert_equal "$(cat wrong_bins_and_sum)" "$(wc -l <in | xargs)"
}

@test "a key that matches nothing is said" {
	run -0 --separate-stderr evstat -b nosuch -b path -b other "$FIXTURES/before.ev"
	assert_said '-b nosuch matches nothing.*-b other matches nothing'
	refute_regex "$stderr" '-b path'
	run -0 --separate-stderr evstat -t -b nosuch "$FIXTURES/before.ev"
	assert_said '-b nosuch matches nothing'
	run -0 --separate-stderr evstat -b nosuch "$FIXTURES/before.ev" "$FIXTURES/after.ev"
	assert_said '-b nosuch matches nothing'
}

@test "a stream with no slices says what to ask" {
	run -0 --separate-stderr evstat -s self -f table < <(ev 'C|0|-|1|-|heap|@id=1|used=5')
	assert_output ''
	assert_said 'no slices; -e counters'
	run -0 --separate-stderr evstat -f table < <(ev 'I|0|-|1|1|'{b,a,b})
	assert_output $'count              name\n    2  ##########  b\n    1  #####       a'
	assert_said 'only instants'
	run -0 --separate-stderr evstat -t < <(ev 'I|0|-|1|1|a')
	assert_said 'no slices'
}

@test "counters are measured series by series, if they are all there is or are picked" {
	ev 'C|0|-|1|-|heap|@id=old|used=5|free=1' 'C|1|-|1|-|heap|@id=old|used=8' 'C|2|-|1|-|load|value=2.5' >in
	set -- '2|5|6.5|8|heap old used' '1|2.5|2.5|2.5|load' '1|1|1|1|heap old free'
	run -0 --separate-stderr evstat in
	assert_rows "$@"
	assert_silent
	ev 'X|0|9|1|1|f' 'C|3|-|1|-|load|value=2.5' | cat in - >both
	run -0 --separate-stderr evstat both
	assert_rows '1|9|9|9|9|9|9|f'
	assert_silent
	run -0 evstat -e counters both
	assert_rows "$1" "2${2#1}" "$3"
	run -0 evstat -e counters -a used -c max both
	assert_rows '8|heap old used'
}

@test "-t takes its share of the window that the stream was cut to" {
	ev 'X|0|100|1|host|step' 'X|30|10|1|gpu|kernel' 'X|200|100|1|host|step' >in
	run -0 evstat -t < <(evcut -w step -i track=gpu in)
	assert_rows '10|10|1|gpu'
	run -0 evstat -t < <(ev 'X|30|10|1|gpu|k' 'M|-|-|-|-|window|start=0|end=50' 'M|-|-|2|-|window|start=20|end=200')
	assert_rows '10|5|1|gpu'
}

@test "-t with -b gives the union of each group's slices, over all tracks" {
	ev 'X|0|40|1|1|a|@cat=x' 'X|30|20|1|2|b|@cat=x' 'X|35|5|1|1|c|@cat=y' 'X|90|10|2|1|a|@cat=y' \
		'T|-|-|1|'{1,2}'|pool' 'P|-|-|1|-|app' >in
	run -0 evstat -t -b category in
	assert_output "$(ev 'busy_ns|percent|category' '50|50|x' '15|15|y')"
	run -0 evstat -t -b process -b track -s key in
	assert_rows '10|10|2|1' '50|50|app|pool'
}

scheduled() {
	ev 'X|0|30|CPUs|CPU 0|main|@cat=sched|tid=2' 'X|0|30|1|state 2|Running|@cat=thread_state|state=Running' \
		'X|30|70|1|state 2|Sleeping|@cat=thread_state|state=S' "$@"
}

@test "scheduling stays out of the table and of busy time until it is asked for" {
	scheduled 'X|5|10|1|2|work' >in
	run -0 --separate-stderr evstat -f table -c total in
	assert_output $'total              name\n 10ns  ##########  work'
	assert_said 'left out 1 slice on a CPU \(-e cpus\), 2 thread states \(-e states\)'
	run -0 --separate-stderr evstat -t in
	assert_rows '10|10|1|2'
	run -0 --separate-stderr evstat -b process -c total in
	assert_rows '10|1'
	run -0 evstat -e states -c total,share in
	assert_rows '70|70|Sleeping' '30|30|Running'
	run -0 evstat -t -e cpus in
	assert_rows '30|30|CPUs|CPU 0'
}

@test "scheduling is measured if nothing else fits, and scripts still get its rows" {
	run -0 --separate-stderr evstat -c total < <(scheduled 'X|5|10|1|2|work')
	assert_rows '10|work' '70|Sleeping' '30|Running' '30|main'
	run -0 --separate-stderr evstat -c total -b state < <(scheduled 'X|5|10|1|2|work')
	assert_rows '70|S' '30|Running'
	run -0 --separate-stderr evstat -t < <(scheduled)
	assert_rows '30|30|CPUs|CPU 0'
}

# Arguments: a track, a stack, a weight, and further fields.
sample() {
	local IFS='|'
	ev "I|0|-|1|$1|${2##*;}|@stack=$2|@weight=$3|${*:4}"
}

cpu_samples() {
	sample 1 'main;f;g;f' 30 @unit=ns @cat=cpu
	sample 1 'main;g' 10 @unit=ns @cat=cpu
	sample 2 'main;a\x3bb' 60 @unit=ns @cat=cpu
}

@test "samples give self and inclusive weight by function, with the unit" {
	run -0 --separate-stderr evstat < <(cpu_samples)
	assert_output "$(ev 'self_ns|self_share|inclusive_ns|share|name' '60|60|60|60|a;b' '30|30|30|30|f' \
		'10|10|40|40|g' '0|0|100|100|main')"
	assert_silent
	run -0 evstat -c count,self < <(sample 1 f 1.5 @unit=bytes)
	assert_output "$(ev 'count|self_bytes|name' '1|1.5|f')"
}

@test "samples are grouped by -b, and weighed by -a" {
	run -0 evstat -b track -c self,inclusive < <(cpu_samples)
	assert_rows '60|60|2' '40|40|1'
	run -0 evstat -b track -b name -c inclusive < <(cpu_samples)
	assert_rows '60|2|a;b' '60|2|main' '40|1|g' '40|1|main' '30|1|f'
	run -0 evstat -a objects -c self,inclusive < <(sample 1 'main;f' 9 objects=2 && sample 1 main 9 objects=5)
	assert_rows '5|7|main' '2|2|f'
}

@test "slices, samples and units are never added: one is chosen, and -e picks another" {
	{ sample 1 f 7 @unit=bytes @cat=heap && cpu_samples; } >samples
	run -0 --separate-stderr evstat -n 1 -c self samples
	assert_rows '60|a;b'
	assert_said 'measured the samples of cpu in ns; left out 1 sample of heap in bytes \(-e heap\)'
	for word in heap bytes heap/bytes; do
		run -0 evstat -e $word -c self samples
		assert_rows '7|f'
	done
	{ cat samples && ev 'X|0|5|1|1|f'; } >both
	run -0 --separate-stderr evstat -c count,self both
	assert_rows '1|5|f'
	assert_said 'measured the slices.*-e heap.*-e cpu'
	run -1 --separate-stderr evstat -e cycles both
	assert_said '-e cycles matches nothing.*-e cpu'
}

@test "SPE records are samples of their function, and with -a or -b instants" {
	ev 'I|0|-|1|1|load|@cat=spe|lat='{300,4}'|func=f' 'I|0|-|1|1|store|@cat=spe|lat=9|func=g' >in
	run -0 --separate-stderr evstat in
	assert_rows '2|66.666667|2|66.666667|f' '1|33.333333|1|33.333333|g'
	assert_silent
	run -0 --separate-stderr evstat -b name -c count in
	assert_rows '2|load' '1|store'
	run -0 evstat -e spe -c self in
	assert_rows '2|f' '1|g'
	run -0 evstat -e spe -a lat -c self,max in
	assert_rows '304|300|f' '9|9|g'
}

@test "real Go profiles give the figures of go tool pprof" {
	needs_corpus
	for profile in go-cpu go-heap; do
		evstat -f csv -c self,inclusive "$EVTOOLS_CORPUS/stacks/$profile.pprof" >ours.csv
		python3 -c '
import csv, sys
ours = {name: (own, inclusive) for own, inclusive, name in list(csv.reader(open("ours.csv")))[1:]}
assert ours == {row["name"]: (row["self"], row["inclusive"]) for row in csv.DictReader(open(sys.argv[1]))}
' "$EVTOOLS_CORPUS/answers/$profile.csv"
	done
}

@test "samples compare by self weight, and two units only by share" {
	cpu_samples >before
	{ cpu_samples && sample 1 'main;g' 100 @unit=ns @cat=cpu; } >after
	run -1 --separate-stderr evstat -n 1 -x 50 -m 99ns before after
	assert_rows '10|110|100|1000|g'
	sample 1 'main;g' 8 @unit=bytes >heap
	run -1 --separate-stderr evstat before heap
	assert_said 'heap: cannot compare its samples in bytes with samples of cpu in ns'
	run -0 --separate-stderr evstat -p -n 1 before heap
	assert_rows '10|100|90|900|g'
	run -1 --separate-stderr evstat -p before "$FIXTURES/before.ev"
	assert_said 'cannot compare its slices'
	run -0 evstat -x 10 -m 8 heap <(cat heap heap)
}

@test "-p compares shares, so a slower machine passes" {
	ev 'X|0|30|1|1|a' 'X|30|70|1|1|b' >before
	run -0 evstat -p -x 0 before <(ev 'X|0|90|1|1|a' 'X|90|210|1|1|b')
	ev 'X|0|45|1|1|a' 'X|50|55|1|1|b' >after
	run -1 --separate-stderr evstat -p -x 10 -m 14% before after
	assert_rows '30|45|15|50|a' '70|55|-15|-21.4|b'
	assert_said 'from 30% to 45%'
	run -0 evstat -p -x 10 -m 15 before after
}

# Makes a file for each duration, named $1.N.
runs() {
	local side=$1 number=0 duration
	shift
	rm -f "$side".*
	for duration; do
		number=$((number + 1))
		ev "X|0|$duration|1|1|f" >"$side.$number"
	done
}

@test "over several runs a side, noise passes and real growth fails" {
	runs old 80 100 140
	runs new 90 120 135
	run -0 --separate-stderr evstat -x 10 old.* vs new.*
	assert_rows '100|120|20|20|no|f'
	assert_said 'no more than the runs vary'
	runs new 141 150 160 900
	run -1 --separate-stderr evstat -x 10 old.* vs new.*
	assert_rows '100|155|55|55|yes|f'
	runs old 100 101 102 103 500
	runs new 90 120 121 122 123
	run -1 evstat -x 10 old.* vs new.*
	run -0 evstat -x 20 old.* vs new.*
}

@test "-r keeps a report when the gate fails" {
	two_runs
	run -1 evstat -x 5 -r report -o target before after
	evstat before after | diff - report
	assert [ ! -e target ]
}

@test "a gate on two empty streams fails" {
	ev 'P|-|-|1|-|app' >empty
	run -1 --separate-stderr evstat -x 10 empty empty
	assert_said 'nothing on either side'
	run -1 evstat -x 10 -a typo "$FIXTURES/before.ev" "$FIXTURES/after.ev"
	run -0 evstat empty empty
}

@test "a gate names a group of several keys readably" {
	run -1 --separate-stderr evstat -x 1 -b name -b category <(ev 'X|0|1|1|1|a|@cat=c') <(ev 'X|0|2|1|1|a|@cat=c')
	assert_said 'the total of "a", "c" grew'
}

@test "CSV has a row for each name, and no cell that a spreadsheet would run" {
	ev 'X|0|9|1|1|"a' 'X|0|8|1|2|=1+1' 'X|0|7|1|3|b,\\c\n' 'X|0|6|1|4|-2+3' 'X|0|5|1|5| @x' 'X|0|4|1|6|-5' \
		'X|0|3|1|7|\t=1' >in
	evstat -f csv -c total in >out.csv
	run -0 python3 -c 'import csv; print([row[1] for row in csv.reader(open("out.csv", newline=""))])'
	assert_output - <<-'END'
		['name', '"a', "'=1+1", 'b,\\c\n', "'-2+3", "' @x", '-5', "'\t=1"]
	END
}

@test "a table escapes invisible characters, and aligns wide ones" {
	run -0 evstat -f table -c count -b name -b category < <(ev $'X|0|1|1|1|a\xe2\x80\xaeb|@cat=c' 'X|0|1|1|2|漢字|@cat=d')
	assert_output - <<-'END'
		count              name            category
		    1  ##########  a\xe2\x80\xaeb  c
		    1  ##########  漢字            d
	END
}

@test "a table is shortened to the terminal" {
	ev "X|0|1|1|1|kern$(printf 'é%.0s' {1..200})_of_type|op=mm" 'X|0|9|1|2|other' >in
	run -0 evstat -f table -W 50 -c total -b name -b op in
	assert_output - <<-'END'
		total  name                                     op
		  9ns  other                                    -
		  1ns  kernéééééééééééééééééééé...éééé_of_type  mm
	END
	run -0 python3 -c '
import fcntl, os, pty, struct, subprocess, termios
reader, terminal = pty.openpty()
fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 24, 90, 0, 0))
subprocess.run(["evstat", "in"], stdout=terminal, check=True)
os.close(terminal)
print(max(map(len, os.read(reader, 4096).decode().splitlines())))'
	assert_output 90
}

@test "a name takes at most 120 bytes beyond its own" {
	needs_plain_build
	# 250,000 names of 7 bytes come to 31 MiB, beside the program and its sorting.
	run -0 within_memory $((31 + 16)) evstat -S 2M -n 1 < <(
		awk 'BEGIN { for (i = 1; i <= 250000; i++) printf "X\t%d000000\t%d\t1\t1\tf%06d\n", i, i, i }')
	assert_line --regexp $'^1\t250000\t.*f250000'
}

@test "recursion is counted once in the default order, the table and the gate" {
	ev 'X|0|30|1|1|fib'{,,,} 'X|30|50|1|1|sort' >before
	run -0 evstat before
	assert_equal "$(cut -f 2,8 <<<"$output")" "$(ev 'total_ns|name' '50|sort' '120|fib')"
	run -0 evstat -f table before
	assert_output - <<-'END'
		count  inclusive  self  mean  median   p99   max              name
		    1       50ns  50ns  50ns    50ns  50ns  50ns  ##########  sort
		    4       30ns  30ns  30ns    30ns  30ns  30ns  ######      fib
	END
	run -0 evstat -s total before
	assert_equal "$(cut -f 2,8 <<<"$output")" "$(ev 'total_ns|name' '120|fib' '50|sort')"
	{ cat before && ev 'X|0|30|1|1|fib'; } >deeper
	run -0 evstat -x 0 before deeper
	ev 'X|0|45|1|1|fib' 'X|45|50|1|1|sort' >slower
	run -1 --separate-stderr evstat -x 10 before slower
	assert_said 'the inclusive of "fib" grew from 30ns to 45ns'
}

@test "recursion is counted once with thousands of names open on many tracks" {
	awk 'BEGIN { for (t = 1; t <= 3; t++) for (i = 0; i < 4000; i++) print "X\t" i "\t" 2 * (4000 - i) "\t1\t" t "\t" i % 2000 }' >in
	evstat -c inclusive in | sed 1d | awk '$1 != 3 * 2 * (4000 - $2) { print } END { print NR }' >wrong_rows_and_count
	assert_equal "$(cat wrong_rows_and_count)" 2000
}

@test "a CPU profile is led by its hottest function, as a file, as text and when cut" {
	run -0 evstat -f table -n 1 "$FIXTURES/build.cpuprofile"
	assert_line -n 0 --regexp '^self +self_share +inclusive +share +name$'
	assert_line -n 1 --regexp '^ 4ms .* parse$'
	for command in cat cpuprof2ev ev2json 'evcut -i name=[cp]*e'; do
		set -f
		run -0 evstat -n 1 < <($command "$FIXTURES/build.cpuprofile")
		assert_equal "$(sed 1d <<<"$output" | cut -f 8)" parse
	done
	run -0 evstat -n 1 < <(cpuprof2ev "$FIXTURES/build.cpuprofile" && ev 'X|0|1|5|5|task|@cat=toplevel')
	assert_equal "$(sed 1d <<<"$output" | cut -f 8)" '(anonymous)'
}

@test "real CPU profiles are led by the function with the most self time" {
	needs_corpus
	for pair in node20/sortMany deno2/sortMany 'hermes-fib25/fib(test.js:7:13)'; do
		run -0 evstat -n 1 "$EVTOOLS_CORPUS/cpuprofile/${pair%/*}.cpuprofile"
		assert_equal "$(sed 1d <<<"$output" | cut -f 8)" "${pair#*/}"
	done
	# The profile lasts 845 ms.
	evstat "$EVTOOLS_CORPUS/cpuprofile/node20.cpuprofile" | awk 'NR > 1 && $2 > 845e6' >too_long
	assert [ ! -s too_long ]
}

@test "a shortened comparison has the largest changes in both directions" {
	printf '%s\n' {a,b,c,d,e,same1,same2}' 100' 'digest 550' 'tiny 9' >before
	printf '%s\n' 'a 150' 'b 140' 'c 130' 'd 120' 'e 110' same{1,2}' 100' 'digest 320' 'tiny 8' >after
	run -0 evstat -f table -n 3 before after
	assert_output - <<-'END'
		before_samples  after_samples  change_samples  percent              name
		           100            150             +50     +50%  ##          a
		           100            140             +40     +40%  ##          b
		           550            320            -230   -41.8%  ----------  digest
		and 6 more; -n 0 shows all
	END
	assert_equal "$(evstat -n 7 before after | cut -f 5 | xargs)" 'name a b c d e tiny digest'
	assert_equal "$(evstat -n 4 <(grep -v digest before) <(grep -v digest after) | cut -f 5 | xargs)" 'name a b c tiny'
}

@test "a shortened table has its largest rows, whatever keys they lack, and its bars have one scale" {
	ev 'X|0|100|1|1|Sleeping' 'X|0|20|1|2|Runnable|waker=7' 'X|0|10|1|3|Runnable|waker=8' 'X|0|1|1|4|Runnable|waker=9' >in
	run -0 evstat -f table -n 2 -c total -b name -b waker in
	assert_output - <<-'END'
		total              name      waker
		100ns  ##########  Sleeping  -
		 20ns  ##          Runnable  7
		and 2 more; -n 0 shows all
	END
	run -0 evstat -f table -n 2 -c total -b waker in
	assert_output - <<-'END'
		total              waker
		 20ns  ##          7
		100ns  ##########  -
		and 2 more; -n 0 shows all
	END
}

@test "a table marks open rows, and a frame that never ended is shown but does not lead" {
	ev 'X|0|20|1|Frames|1' 'X|20|10|1|Frames|2' 'X|30|5|1|Frames|3' 'X|40|100|1|Frames|4|@open=end' >in
	run -0 --separate-stderr evstat -f table -n 3 -c total in
	assert_output - <<-'END'
		total  open              name
		 20ns     0  ##          1
		 10ns     0  #           2
		100ns     1  ##########  4
		and 1 more; -n 0 shows all
	END
	assert_silent
	run -0 --separate-stderr evstat -n 1 -c total in
	assert_rows '20|1'
}

@test "a thread that hangs leads, and so does a slice that a window cut" {
	run -0 --separate-stderr evstat -n 1 -c total < <(ev 'X|0|20|1|1|work' 'X|20|100|1|1|hang|@open=end')
	assert_rows '100|hang'
	run -0 --separate-stderr evstat -n 1 -c total < <(ev 'X|0|20|1|Frames|1' 'X|20|100|1|Frames|2' | evcut -b 0ns -e 90ns)
	assert_rows '70|2'
}

@test "scheduling alone is led by what ran, and its open slices get no warning" {
	run -0 --separate-stderr evstat -c total < <(scheduled 'X|100|5|1|state 2|Runnable|@cat=thread_state|@open=end')
	assert_rows '30|main' '70|Sleeping' '30|Running' '5|Runnable'
	run -0 --separate-stderr evstat -e states < <(scheduled 'X|100|5|1|state 2|Runnable|@cat=thread_state|@open=end')
	assert_silent
}

@test "a number is rounded to nine places in any spelling, and what only looks like one is left out" {
	for value in 1.5 15e-1 0.0000000005 0.00000000049 1.999999999500 1234567890123456.25 12345678901234567.25 \
		-0.125 01 1. 1.5x 1.2.3; do
		printf 'I\t1\t-\t1\t1\t%s\tn=%s\n' "$value" "$value"
	done >numbers.ev
	run -0 --separate-stderr evstat -a n -c max numbers.ev
	assert_equal "$(tail -n +2 <<<"$output" | tr '\t' ' ' | sort)" "$(sort <<-'EOF'
		1.5 1.5
		1.5 15e-1
		0.000000001 0.0000000005
		0 0.00000000049
		2 1.999999999500
		1234567890123456.25 1234567890123456.25
		12345678901234567.25 12345678901234567.25
		-0.125 -0.125
	EOF
	)"
	assert_regex "$stderr" 'n=01 is not a number.*4 in all'
}

@test "--focus and --hide give the figures of the stacks that ev2fold makes with them" {
	load support/calls
	load support/stacks
	make_calls
	add_stacks <calls.self >calls.folded
	for options in '--focus f2' '--focus f1 --focus f3 --hide f4' '--hide f[01]' '--focus track=2 --focus f5'; do
		for file in calls.ev calls.folded; do
			[[ $options$file != *track*folded ]] || continue
			read -r -a words <<<"$options"
			diff <(evstat -c self,inclusive "${words[@]}" "$file" | awk 'NR > 1 && $3 != "(hidden)" { print $3 "," $1 "," $2 }' | sort) \
				<(ev2fold "${words[@]}" "$file" | grep -v '^(hidden)' | by_function)
		done
	done
	run -0 evstat -c count --focus a < <(ev 'X|0|9|1|1|a' 'I|5|-|1|1|inside' 'I|12|-|1|1|outside')
	assert_rows '1|a' '1|inside'
	run -0 --separate-stderr evstat --focus missing calls.ev
	assert_said 'no stack has a frame to focus on'
}

@test "many files, or a folder, are added up, and two folders are compared" {
	mkdir old new
	for file in old/1 old/2 old/3 new/1 new/5; do
		echo "[{\"ph\":\"X\",\"pid\":1,\"tid\":1,\"ts\":0,\"dur\":${file#*/},\"name\":\"parse\"}]" >"$file.json"
	done
	echo 'not a trace' >old/1.o
	run -0 --separate-stderr evstat -c count,total,self old/*.json
	assert_rows '3|6000|6000|parse'
	assert_said 'added up 3 files; to compare them, put "vs"'
	run -0 evstat -c total -b process old
	assert_rows '3000|3:1' '2000|2:1' '1000|1:1'
	run -0 evstat -s count old new
	assert_rows '3|2|-1|-33.3|parse'
}

@test "a long name loses its template arguments, then its scopes or folders, and its own name last" {
	while IFS='|' read -r name shown; do
		assert_equal "$(ev "X|0|1|1|1|$name" | evstat -f table -W 37 -c count | sed -n '2s/^ *1  //p')" "$shown"
	done <<-'END'
		std::vector<std::pair<int, int>, std::allocator<int> >::push_back|std::vector<...>::push_back
		ns::map<aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa>::at<int>|ns::map<...>::at<int>
		void kernel<float, 128>(float const*, float*, int)|void kernel<float, 128>(...)
		outer::middle::inner::Class<long long>::operator<<|...::Class<...>::operator<<
		/usr/include/c++/12/bits/hashtable_policy.h:16|.../bits/hashtable_policy.h:16
		<built-in method run_backward of Engine>|<built-in method r...f Engine>
	END
}

@test "on a terminal each report fits in rows and columns, with its messages under it" {
	load support/screen
	awk -v OFS='\t' 'BEGIN { for (i = 1; i <= 900; i++) {
		print "X", 1e6 * i, 1000 * i + 1, 1, i % 50, "some::long_function_name_" i % 300 "<std::string, int>"
		print "M", "-", "-", "-", "-", "fact", "text=" sprintf("%0200d", i)
		print "X", i, 1, "CPUs", "CPU 0", "app", "@cat=sched" } print "X", "oops" }' >in
	for command in 'evstat in' 'evstat -t in' 'evstat -H in' 'evstat in in' 'evstat -i in'; do
		on_screen "$command"
		await test -s status
		sees '^and [0-9]+ more'
		sees '^evstat: in: line 2701'
		assert_regex "$(screen | grep -v '^before$' | sed -n 1p)" '^ *(count|busy|from|before|start) '
		assert_equal "$(screen | sed '/^and /,$d' | grep -cv '^before$\|^ *[^ ]*  ')" 0
	done
	teardown
}
