#!/usr/bin/env bats

load support/common
load support/calls

# Prints the named columns of CSV on standard input, with "|" between them, in the order of "id".
columns() {
	python3 -c '
import csv, sys
sys.stdin.reconfigure(newline="", encoding="utf-8")
for row in sorted(csv.DictReader(sys.stdin, strict=True), key=lambda row: int(row["id"])):
    assert None not in row and None not in row.values()
    print("|".join(row[name] for name in sys.argv[1:]))' "$@"
}

assert_lines() {
	assert_output "$(printf '%s\n' "$@")"
}

@test "each slice has its depth, its parent and its self time, however it was written" {
	ev 'X|20|5.5|1|2|leaf' 'E|100|-|1|2||n=2' 'X|10|30|1|2|child|@cat=c' 'B|0|-|1|2|root' 'X|90|20|1|2|late|@lane=1' \
		'b|3|-|1|2|get|@id=1' 'e|9|-|1|3||@id=1' 'B|95|-|1|3|open' 'I|99|-|1|3|mark' >in
	run -0 columns kind start_ns duration_ns self_ns depth id parent_id parent name lane open n < <(ev2csv -a n in)
	assert_lines 'slice|0|100|70|0|1|||root|0||2' 'slice|3|6|6|0|2|||get|0||' 'slice|10|30|24.5|1|3|1|root|child|0||' \
		'slice|20|5.5|5.5|2|4|3|child|leaf|0||' 'slice|90|20|20|0|5|||late|1||' 'slice|95|4|4|0|6|||open|0|end|' \
		'instant|99|||1|7|6|open|mark|0||'
}

@test "processes and tracks have their names, even if those come last" {
	run -0 columns process track process_id track_id category < <(
		ev 'X|0|1|7|8|a|@cat=c' "X|1|1|CPUs|'3|b" 'X|2|1|-|-|c' 'T|-|-|7|8|main' 'P|-|-|7|-|shop' | ev2csv)
	assert_lines 'shop|main|7|8|c' 'CPUs|3|CPUs|3|' '||||'
}

@test "a counter has a row for each value, and a sample its weight and stack" {
	ev 'X|0|9|1|1|step' 'C|1|-|1|1|heap|used=5|free=-2.5' 'C|2|-|1|-|heap|@id=young|used=1' \
		'I|3|-|1|1|f|@stack=main;f|@weight=2.5|@unit=ns|@cat=cpu' 'I|4|-|1|2|load|@cat=spe|func=g' >in
	run -0 columns kind name series value unit stack category parent < <(ev2csv in)
	assert_lines 'slice|step||||||' 'counter|heap|used|5||||' 'counter|heap|free|-2.5||||' \
		'counter|heap|used [young]|1||||' 'sample|f||2.5|ns|main;f|cpu|step' 'sample|load||1|samples|g|spe|'
}

@test "what has no row is counted, and a key that matches nothing is said" {
	run -0 --separate-stderr ev2csv -v -a typo < <(ev 's|0|-|1|1|x|@id=1' 'f|1|-|1|1|x|@id=1' 'C|0|-|1|-|c|v=text')
	assert_equal "${#lines[@]}" 1
	assert_said 'csv.flows: 2'
	assert_said 'csv.counter_texts: 1'
	assert_said '-a typo matches nothing'
}

@test "arguments get columns whose headings are their own" {
	run -0 columns name arg_Name attr_id 'a,b' < <(
		ev "X|0|1|1|1|f|Name='42|@id=7|a,b=[1,\"x\"]" | ev2csv -a Name -a @id -a a,b)
	assert_output 'f|42|7|[1,"x"]'
}

@test "no text is a formula, in any column, unless -r asks for it unchanged" {
	ev 'X|0|9|=p|+t|=cmd()|@cat=@c|k=-x|n=-3' 'X|1|1|=p|+t|"q",\\\n|k='"''a" >in
	run -0 columns process track parent name category k n < <(ev2csv -a k -a n in)
	assert_lines "'=p|'+t||'=cmd()|'@c|'-x|-3" "'=p|'+t|'=cmd()|\"q\",\\" "||''a|"
	run -0 columns process track parent category k < <(ev2csv -r -a k in)
	assert_lines '=p|+t||@c|-x' "=p|+t|=cmd()||'a"
}

@test "DuckDB rebuilds the stacks of a shuffled random call tree from the parents, in any memory" {
	needs duckdb
	make_calls
	ev2csv -S 4K calls.ev -o calls.csv
	ev2csv calls.ev | cmp - calls.csv
	duckdb -list -noheader -separator $'\t' -c "
		with recursive stacks as (
			select id, name as stack, self_ns from 'calls.csv' where parent_id is null and kind = 'slice'
			union all
			select c.id, s.stack || ';' || c.name, c.self_ns from 'calls.csv' c join stacks s on c.parent_id = s.id)
		select stack, self_ns from stacks" | sort | cmp - <(sort calls.self)
}

# Prints the statement of the manual that starts with $1.
manual_sql() {
	sed -n -e "s/\\\\(aq/'/g" -e "/^$1 /,/;\$/p" "$ROOT/man/ev2csv.1"
}

@test "the manual's query works" {
	needs duckdb
	ev 'X|0|9|1|1|request' 'X|'{1,4}'|2|1|1|query' 'X|20|5|1|1|query' | ev2csv -o after.csv
	run -0 duckdb -list -noheader -c "$(manual_sql select)"
	assert_output '1|query|4'
}

@test "Parquet made as the manual says keeps epoch times exact, and names as text" {
	needs duckdb
	ev 'X|1700000000123456789.001|2.5|1|1|42' 'C|1700000000123456799|-|1|1|7|v=inf' | ev2csv -r -o rank0.csv.gz
	ev 'X|-5|9|1|1|=f' 'X|0|1|1|1|a\n"b"' | ev2csv -r -o rank1.csv.gz
	duckdb -c "$(manual_sql copy)"
	run -0 duckdb -list -noheader -nullvalue - -c \
		"select filename[-8], start_ns, self_ns, hex(name), parent, value from 'ranks.parquet' order by filename, id"
	assert_lines '0|1700000000123456789.001|2.500|3432|-|-' '0|1700000000123456799.000|-|37|-|inf' \
		'1|-5.000|8.000|3D66|-|-' '1|0.000|1.000|610A226222|=f|-'
}

@test "on real traces DuckDB finds the counts and times that evstat does" {
	needs duckdb
	needs_corpus
	for trace in "$EVTOOLS_CORPUS"/{json/kineto-resnet50,pftrace/chrome-page-loads,fxt/eio-multicore}*; do
		ev2csv -qk "$trace" -o rows.csv
		evstat -qk -f csv -c count,total,self "$trace" -o sums.csv
		# The profiler's own span is no work, so evstat gives it no self time.
		run -0 duckdb -list -noheader -c "
			with ours as (select name, count(*), coalesce(sum(duration_ns), 0), coalesce(sum(self_ns), 0)
				from read_csv('rows.csv', sample_size = -1) where kind in ('slice', 'instant') group by name)
			select count(*) from (select name, count, total_ns, self_ns from 'sums.csv'
				where name is distinct from 'PyTorch Profiler (0)' except from ours)"
		assert_output 0
	done
}

@test "memory does not follow the number of events" {
	needs_plain_build
	run -0 wc -l < <(awk 'BEGIN { for (i = 600000; i > 0; i--) print "X\t" i "0\t5\t1\t1\tf" }' |
		within_memory 24 ev2csv -S 8M)
	assert_output --partial 600001
}

@test "a counter may have a million series" {
	awk 'BEGIN { printf "C\t0\t-\t1\t-\tc"; for (i = 0; i < 1000000; i++) printf "\tk%d=%d", i, i; print "\t@cat=x" }' >in
	assert_equal "$(ev2csv -a k999999 in | grep -c ',c,x,,k[0-9]*,[0-9]*,,,999999$')" 1000000
}

@test "-a asks an XSpace's reader for what it gives only on request" {
	xplane2ev -n "$FIXTURES/scopes.xplane.pb" | ev2csv -a scope >expected
	assert [ -n "$(tail -n +2 expected | grep -v ',$')" ]
	ev2csv -a scope "$FIXTURES/scopes.xplane.pb" | cmp - expected
}

@test "a counter's unit has its column, and its other attributes are no series" {
	run -0 ev2csv <<<$'C\t1\t-\t1\t-\theap\t@unit=bytes\t@description=in use\tvalue=5'
	assert_regex "${lines[1]}" ',heap,,,value,5,bytes,$'
	assert_equal "${#lines[@]}" 2
}
