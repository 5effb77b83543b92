#!/usr/bin/env bats
# evindex, and what its index does for the other programs.

load support/common

index_file() {
	python3 "$ROOT/tests/support/index_file.py" "$@"
}

# Makes t.ev, of some ten megabytes, and t.ev.zst. A seed of 1 is shuffled, and one of 2 sorted.
given_random() {
	python3 "$ROOT/tests/support/random_index.py" trace "$1" >t.ev
	evindex -q t.ev
}

sorted_events() {
	grep -v '^#' | sort
}

# How many bytes of text a command takes in its last pass.
bytes_read() {
	"$@" -v 2>&1 >/dev/null | sed -n 's/.*: read \([0-9]*\) bytes.*/\1/p'
}

# Sets $offset, $size and $count to those of frame $2 among the frames of kind $1 in t.ev.zst.
find_frame() {
	read -r _ offset size count < <(index_file frames t.ev.zst | grep "^$1" | sed -n "$2p")
}

@test "the result is named after the input, and is plain ev to zstd, with begins and ends paired" {
	mkdir in
	ev 'T|-|-|1|2|main' 'B|10|-|1|2|outer|a=1' 'X|12|3|1|2|inner' 'E|20|-|1|2||b=2' 'B|30|-|1|2|open' 'I|35|-|1|2|last' \
		'E|5|-|1|3|' | gzip >in/run.ev.gz
	run -0 --separate-stderr evindex in/run.ev.gz
	assert_said 'an end has no begin'
	run -0 zstd -dc in/run.ev.zst
	assert_equal "$(events <<<"$output" | sort | xargs -d '\n')" \
		'I|35|-|1|2|last T|-|-|1|2|main X|10|10|1|2|outer|a=1|b=2 X|12|3|1|2|inner X|30|5|1|2|open|@open=end'
	assert_trailer status=ok order.lone_ends=1
	assert_line --index 0 --regexp '^#ev'
}

@test "a folder is merged, and a later look at the folder does not count an index twice" {
	cp -R "$FIXTURES/ranks" ranks
	evindex ranks/
	cmp <(evmerge ranks | evsort -p | sorted_events) <(zstd -dc ranks.ev.zst | sorted_events)
	evgpu -q ranks >before
	evindex ranks/rank0.json
	evindex ranks -o ranks/all.ev.zst
	evgpu -q ranks | cmp - before
	mkdir copied && cp ranks/* copied # which drops the mark of where each came from
	evgpu -q copied | cmp - before
	(cd ranks && rm ./*.zst && evindex . && [ "$(files)" = './rank0.json ./rank1.json' ])
}

@test "it replaces its own earlier result, keeps a stranger's file, and never its input" {
	cp "$FIXTURES/before.ev" run.ev
	echo mine >run.ev.zst
	run -0 evindex run.ev
	assert_equal "$(cat run.ev.zst.~1~)" mine
	evindex run.ev
	assert [ ! -e run.ev.zst.~2~ ]
	run -2 evindex run.ev.zst
	assert_output --partial 'needs one from -o'
	run -2 evindex run.ev "$FIXTURES/after.ev"
	run -2 evindex run.ev -o run.gz
}

@test "the directory is as the manual says, and every event lies within its frame's entry" {
	given_random 0
	index_file check t.ev.zst
	cmp <(evsort -qp t.ev | sorted_events) <(zstd -dc t.ev.zst | sorted_events)
}

@test "any cut gives the same events, counts and messages with the index as without" {
	for seed in 0 1 2; do
		given_random $seed
		zstd -dc t.ev.zst >plain.ev
		python3 "$ROOT/tests/support/random_index.py" compare $seed plain.ev t.ev.zst
	done
}

@test "the order of the lines keeps their meaning: parents, pairs, flows and last values" {
	for seed in 0 1 2; do
		given_random $seed
		for command in 'ev2fold --with-async' 'evcut -b 5ms -e 6ms' 'evcut -d 3us' 'ev2fold -f track=main' \
			'ev2fold -f track=CPU*' 'ev2fold -f track=timed'; do
			read -ra words <<<"$command"
			cmp <("${words[@]}" -q t.ev | sorted_events) <("${words[@]}" -q t.ev.zst | sorted_events)
		done
	done
}

@test "real traces give the same table, and the same window, once they are indexed" {
	needs_corpus
	for trace in training/qwen-h100.json.gz system/android12-app-startup.pftrace.gz fxt/fxt-go.fxt.gz \
		pftrace/chrome-page-loads.pftrace.gz cpuprofile/node20.cpuprofile xspace/tpu-inference.xplane.pb.gz; do
		echo "$trace"
		any2ev -q "$EVTOOLS_CORPUS/$trace" >t.ev
		evindex -q t.ev
		cmp <(evstat -q t.ev | sort) <(evstat -q t.ev.zst | sort)
		read -r start end < <(grep '^[XIB]' t.ev | cut -f 2 | sort -n | awk '{ t[NR] = $0 } END { print t[int(NR / 2)], t[int(NR * 0.6)] }')
		cmp <(evcut -q -b "${start}ns" -e "${end}ns" t.ev | grep -v '^[#PTM]' | sort) \
			<(evcut -q -b "${start}ns" -e "${end}ns" t.ev.zst | grep -v '^[#PTM]' | sort)
	done
}

@test "a window, a slice, a track, a name, a kind and -d each read a small part, in whatever order the lines came" {
	awk 'BEGIN { for (i = 0; i < 120000; i++) {
		printf "X\t%d\t%d\t1\t%d\t%s\tpad=%0150d\n", 10000 * i, i % 100 ? 500 : 9000, 1 + i % 8, i == 90001 ? "rare" : "usual", i
		if (i % 4 == 0) printf "C\t%d\t-\t1\t-\theap\tused=%d\tpad=%0100d\n", 10000 * i, i, 0
	} print "X\t0\t1200000000\t1\t1\tall"; print "C\t5\t-\t1\t-\tonce\tv=7" }' >sorted.ev
	awk 'BEGIN { srand(1) } { print rand() "\t" $0 }' sorted.ev | sort | cut -f 2- >shuffled.ev
	whole=$(wc -c <sorted.ev)
	for order in sorted shuffled; do
		evindex $order.ev
		for command in 'evcut -w rare' 'evcut -i track=3' 'evcut -i rare' 'evcut -t counters' 'evcut -d 5us' 'ev2fold -f track=3'; do
			read -ra words <<<"$command"
			part=$(bytes_read "${words[@]}" $order.ev.zst)
			((part * 3 < whole)) || fail "$command reads $part of $whole bytes of $order"
		done
		run -0 evcut -b 900010000ns -e 900010100ns $order.ev.zst
		assert_equal "$(events <<<"$output" | grep -v '^M' | cut -d '|' -f 1-7 | cut -c 1-40 | sort | xargs -d '\n')" \
			"C|900010000|-|1|-|heap|pad=0000000000000 C|900010000|-|1|-|heap|used=90000 C|900010000|-|1|-|once|v=7 X|900010000|100|1|1|all|@open=both X|900010000|100|1|2|rare|pad=00000000000"
		assert_trailer cut.dropped_events=150000
	done
}

@test "names that are repeated without end are given once more, and the last still counts" {
	awk 'BEGIN { for (i = 0; i < 20000; i++) printf "T\t-\t-\t1\t1\t%s\nX\t%d\t1\t1\t1\ta\n", i % 3 ? "odd" : "third", i
		print "T\t-\t-\t1\t1\tlate"; print "T\t-\t-\t1\t1\tthird" }' | evindex >t.ev.zst
	names=$(zstd -dc t.ev.zst | grep -c ^T)
	assert [ "$names" -lt 6000 ]
	run -0 evcut -i track=third t.ev.zst
	assert_trailer "index.repeated_lines=$((20002 - names))"
	assert_equal "$(grep -c ^X <<<"$output")" 20000
}

@test "a damaged frame loses only its own lines, from a file or a pipe, with exit 3" {
	given_random 0
	zstd -dc t.ev.zst >plain.ev
	find_frame T 9
	before=$(index_file frames t.ev.zst | awk 'NR < 9 { sum += $4 } END { print sum }')
	sed "$((before + 1)),$((before + count))d" plain.ev | events >wanted
	cp t.ev.zst flipped && index_file flip flipped $((offset + size / 2))
	{ head -c $((offset + 50)) t.ev.zst && tail -c +$((offset + size - 9)) t.ev.zst; } >shortened
	{ head -c "$offset" t.ev.zst && tail -c +$((offset + size + 1)) t.ev.zst; } >gone
	{ head -c "$offset" t.ev.zst && head -c "$size" /dev/zero && tail -c +$((offset + size + 1)) t.ev.zst; } >zeroed
	for file in flipped shortened gone zeroed; do
		for command in "any2ev $file" "cat $file | any2ev" "evcut -b -1s $file"; do
			run -3 --separate-stderr sh -c "$command >out"
			assert_said "byte $offset: a compressed frame is damaged.*\\($count in all\\)"
			grep -q "^#end.*status=partial.*input.lost_lines=$count" out
			[[ $command == evcut* ]] || events <out | cmp - wanted
		done
	done
}

@test "a frame that is damaged where only the search for a slice reads is still reported" {
	awk 'BEGIN { for (i = 0; i < 30000; i++) printf "X\t%d\t5\t1\t1\tstep\tpad=%0100d\n", 10 * i, i }' | evindex >t.ev.zst
	find_frame T 3
	index_file flip t.ev.zst $((offset + size / 2))
	run -3 --separate-stderr evcut -w step -n 20000 t.ev.zst
	assert_said "byte $offset: a compressed frame is damaged"
}

@test "a damaged or cut index is not trusted: it is said once, and all the events are read" {
	given_random 2
	evcut -q -b 5ms -e 6ms t.ev.zst | sort >wanted
	zstd -dc t.ev.zst | evview -q -b 5ms -e 6ms >picture
	length=$(wc -c <t.ev.zst)
	find_frame T 5
	head=$((offset + 20))
	find_frame P 1
	head -c $((offset + 40)) t.ev.zst >file0
	head -c $((length - 1)) t.ev.zst >file1
	cp t.ev.zst file2 && index_file flip file2 $((length - 12))
	cp t.ev.zst file3 && index_file frames t.ev.zst | grep ^P | while read -r _ at _; do index_file flip file3 $((at + 40)); done
	for file in file?; do
		run -0 --separate-stderr evcut -b 5ms -e 6ms -o out "$file"
		assert_regex "$(grep -v 'no time' <<<"${stderr?}")" "^evcut: $file: the index is damaged or cut at byte [0-9]+, so the events are read without it\$"
		sort out | cmp - wanted
		evview -q -b 5ms -e 6ms <"$file" | cmp - picture
	done
	index_file flip t.ev.zst "$head"
	run -0 --separate-stderr any2ev -o out t.ev.zst
	assert_said 'the index is damaged'
	cmp <(events <out) <(zstd -dc t.ev.zst | events)
}

@test "whichever frame of the index is damaged, a cut and a picture come out the same" {
	given_random 2
	evcut -q -w step3 -i process=1 t.ev.zst | sort >wanted
	evview -q --rows 0 <t.ev.zst >picture
	zstd -dc t.ev.zst | evview -q --rows 0 >drawn_afresh
	index_file frames t.ev.zst | grep ^P | awk '{ line[NR] = $0 } END { for (i = NR; i > 0; i -= i > NR - 3 || i < 9 ? 1 : 7) print line[i] }' >pages
	while read -r _ at length _; do
		cp t.ev.zst damaged && index_file flip damaged $((at + length - 5))
		evcut -q -w step3 -i process=1 damaged | sort | cmp - wanted
		evview --rows 0 <damaged >out 2>said
		if grep -q 'index is damaged' said; then cmp out drawn_afresh; else cmp out picture; fi
	done <pages
}

@test "a file that is cut in its text is partial, and gives the frames before the cut" {
	given_random 0
	find_frame T 9
	head -c $((offset + size / 2)) t.ev.zst >short
	run -3 --separate-stderr evcut -b -1s -o out short
	assert_said 'a compressed frame is damaged or cut'
	assert_equal "$(any2ev -qk short | grep -vc '^#')" "$(head -c "$offset" t.ev.zst | zstd -dc | grep -vc '^#')"
}

@test "files that are joined with cat give all their events, whether or not each is indexed" {
	evindex -o a.zst "$FIXTURES/before.ev"
	evindex -o b.zst "$FIXTURES/after.ev"
	zstd -q <"$FIXTURES/rank0.ev" >c.zst
	for names in 'a b' 'a a' 'a c b' 'c a'; do
		for name in $names; do cat "$name.zst"; done >joined
		run -0 --separate-stderr evcut -b -1s joined
		assert_silent
		assert_equal "$(events <<<"$output")" "$(zstd -dc <joined | evcut -b -1s | events)"
	done
	cat a.zst "$FIXTURES/after.ev" >joined
	run -3 any2ev joined
}

@test "a file that version 1 of the index stored still opens, and its index is used" {
	stored=$ROOT/tests/cases/index-1.ev.zst
	run -0 --separate-stderr evcut -w request -n 2 "$stored"
	assert_silent
	assert_equal "$(sorted_events <<<"$output")" "$(evcut -w request -n 2 "$ROOT/tests/released/inputs/before.ev" | sorted_events)"
	assert [ "$(bytes_read evcut -t counters "$stored")" -lt "$(bytes_read any2ev "$stored")" ]
	cmp <(evview <"$stored" 2>&1) <(evview <"$ROOT/tests/released/inputs/before.ev")
}
