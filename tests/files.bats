#!/usr/bin/env bats
# What the programs do to the files around them: none is lost, exposed, read twice or passed over in silence.

load support/common

modes() {
	stat -c %a "$@" | xargs
}

rules() {
	make -s -f "$ROOT/scripts/evtools.mk" "$@"
}

needs_attributes() {
	python3 -c 'import os; os.setxattr(".", "user.test", b"1")' 2>/dev/null || skip 'there are no extended attributes here'
}

# The labels of the inputs that a merge on standard input has events of.
labels() {
	awk -F '\t' '/^[XBI]/ { sub(/:.*/, "", $4); print $4 }' | sort -u | xargs
}

@test "evconv keeps a file that has an output's name, in every format" {
	while read -r format _ writer suffix _; do
		[ "$writer" != - ] || continue
		mkdir "$format"
		cp "$FIXTURES/build.cpuprofile" "$format/run.cpuprofile"
		name=$format/run${suffix/#.json/_gtrace.json}
		cp "$FIXTURES/sdk.pftrace" "$name"
		run -0 --separate-stderr evconv "-$format" "$format"
		assert_said "kept it as $name.~1~"
		cmp "$name.~1~" "$FIXTURES/sdk.pftrace"
		run -1 cmp -s "$name" "$FIXTURES/sdk.pftrace"
	done < <(evtools --formats)
	assert [ -f spall/run.spall.~1~ ]
}

@test "a fresh profile replaces the conversion of the old one, and nothing else" {
	needs_attributes
	cp "$FIXTURES/build.cpuprofile" run.cpuprofile
	evconv -q -d run.cpuprofile
	sed 's/parse/lex/' "$FIXTURES/build.cpuprofile" >run.cpuprofile
	run -0 --separate-stderr evconv run.cpuprofile
	assert_silent
	assert_equal "$(files)" './run.cpuprofile ./run.spall'
	ev2spall run.cpuprofile | cmp - run.spall

	# cp leaves the attributes of the file that it writes over.
	cp "$FIXTURES/engine.spall" run.spall
	evconv -q -d run.cpuprofile
	cmp run.spall.~1~ "$FIXTURES/engine.spall"

	# This is all that is left of that profile.
	cp run.spall only.copy
	cp "$FIXTURES/calls.fxt" run.fxt
	evconv -q run.fxt
	cmp run.spall.~2~ only.copy
}

@test "a file with the very bytes of the output needs no backup" {
	cp "$FIXTURES/build.cpuprofile" .
	ev2spall build.cpuprofile >build.spall
	evconv -q build.cpuprofile
	assert_equal "$(files)" './build.cpuprofile ./build.spall'
}

@test "a partial result and a piece take no stranger's place" {
	needs_attributes
	head -c 1001 "$FIXTURES/calls.fxt" >cut.fxt
	for name in a.ev.partial cut.ev.partial piece.002.ev; do echo "$name" >"$name"; done
	for size in 1001 801; do
		head -c "$size" "$FIXTURES/calls.fxt" >cut.fxt
		run -3 any2ev cut.fxt -o a.ev
		run -3 evconv -ev cut.fxt
		evcut -q -d "${size}us" -P 2 "$FIXTURES/calls.fxt" -o piece.ev
	done
	assert_equal "$(cat ./*~ | xargs)" 'a.ev.partial cut.ev.partial piece.002.ev'
	any2ev -k -q cut.fxt | cmp - a.ev.partial
}

@test "make never remakes the input of a rule, for any pair of suffixes" {
	sources=$(evtools --formats | awk -F '\t' '$2 != "-" { print $5 }' | tr ' ' '\n' | grep '^\.')
	originals=$(evtools --formats | awk -F '\t' '$2 != "-" && $4 != "-" { print $4 }')
	for original in $originals .json.gz; do
		mkdir "$original" && cd "$original"
		for source in $sources; do
			[ "$source" != "$original" ] || continue
			ev 'X|1|2|1|1|newer' >"run$source"
		done
		[ "$original" != .json.gz ] || rm run.json
		ev 'X|1|2|1|1|original' | tee ../expected >"run$original"
		touch -t 200001010000 "run$original"
		stem=run${original%.gz}
		rules run.tsv "${stem%.ev}.svg"
		cmp "run$original" ../expected
		cd ..
	done
}

@test "make keeps an original that it is asked to make, and remakes its own target" {
	needs_attributes
	cp "$FIXTURES/page.json" run.json
	for name in lex scan; do
		touch -t 200001010000 run.json
		sed "s/parse/$name/" "$FIXTURES/build.cpuprofile" >run.cpuprofile
		rules run.json
		grep -q "\"$name\"" run.json
	done
	assert_equal "$(files)" './run.cpuprofile ./run.json ./run.json.~1~'
	cmp run.json.~1~ "$FIXTURES/page.json"
}

@test "make still makes an input by the user's own rule" {
	printf '%s\n' "include $ROOT/scripts/evtools.mk" '%.json: %.c ; cp $< $@' '%.ev: %.log ; cp $< $@' >Makefile
	cp "$FIXTURES/page.json" a.c
	cp "$FIXTURES/rank0.ev" b.log
	make -s a.json.folded b.folded
	ev2fold a.c | cmp - a.json.folded
	ev2fold b.log | cmp - b.folded
}

@test "make gives JSON lanes" {
	ev 'X|0|10|1|1|a' 'X|5|10|1|1|b' >overlap.ev
	rules overlap.json overlap.json.gz
	for target in overlap.json overlap.json.gz; do
		assert_equal "$(gzip -dcf "$target" | grep '"ph":"X"' | grep -o '"tid":[0-9]*' | sort -u | wc -l)" 2
	done
}

@test "no output is more open than an input" {
	umask 022
	cp "$FIXTURES"/{calls.fxt,build.cpuprofile,rank0.ev,rank1.ev} .
	head -c 1001 calls.fxt >cut.fxt
	chmod 600 calls.fxt build.cpuprofile cut.fxt
	chmod 644 rank0.ev
	chmod 640 rank1.ev
	touch replaced.ev
	evconv -q -ev calls.fxt -spall -d build.cpuprofile
	any2ev calls.fxt -o replaced.ev
	any2ev -o redirected.ev <calls.fxt
	evcut -P 2 calls.fxt -o piece.ev
	run -3 any2ev cut.fxt -o cut.ev
	rules EVFILTER=evsort calls.json
	assert_equal "$(modes calls.ev build.spall replaced.ev redirected.ev piece.00[12].ev cut.ev.partial calls.json)" \
		'600 600 600 600 600 600 600 600'

	evmerge rank0.ev rank1.ev -o all.ev
	evconv -q -pftrace rank0.ev rank1.ev
	evsort rank0.ev -o replaced.ev
	(umask 077 && evsort rank0.ev -o masked.ev)
	assert_equal "$(modes all.ev rank0.pftrace rank1.pftrace replaced.ev masked.ev)" '640 644 640 600 600'
}

@test "what an input allows its own group, an output does not allow another" {
	umask 022
	cp "$FIXTURES/rank0.ev" .
	chmod 640 rank0.ev
	chgrp $(($(id -g) + 1)) rank0.ev 2>/dev/null || skip 'there is no second group'
	evsort rank0.ev -o sorted.ev
	assert_equal "$(modes sorted.ev)" 600
}

@test "each file of a folder that is named as a trace and is not read is named, with exit 3" {
	cp "$FIXTURES"/ranks/rank[01].json .
	: >rank2.json
	head -c 20 rank0.json >rank3.json
	printf '\3757zXZ\0 and so on' >rank4.json.xz
	echo '{"schemaVersion":1}' >rank5.json
	echo '{"traceEvents":[{"p' >rank6.json
	gzip <rank0.json | head -c 15 >rank7.json.gz || true
	ln -s gone rank8.json
	mkfifo rank9.json
	for command in 'evgpu -r' evmerge 'evconv -r'; do
		# shellcheck disable=SC2086
		run -3 --separate-stderr $command .
		assert_output --partial rank1
		for rank in 2 3 4 5 6 7 8 9; do assert_said "rank$rank.json"; done
	done
	run -3 --separate-stderr evmerge .
	assert_trailer status=partial
	run -0 evconv -k -r .
}

@test "without -r too, evconv names what it cannot read" {
	cp "$FIXTURES/calls.fxt" .
	: >empty.fxt
	printf 'BZh9' >packed.cpuprofile.bz2
	run -3 --separate-stderr evconv -ev .
	assert_said 'empty.fxt: the input is empty.*packed.cpuprofile.bz2: none of the input could be unpacked'
	assert [ -f calls.ev ]
}

@test "the logs and databases that lie beside a trace are no loss" {
	cp "$FIXTURES/rank0.ev" .
	printf '{"loss":%d}\n' 3 2 >metrics.jsonl
	echo 'Time and Allocation Profiling Report' >app.prof
	python3 -c 'import sqlite3; sqlite3.connect("runs.sqlite").execute("CREATE TABLE runs (id)")'
	run -0 --separate-stderr evmerge .
	assert_said 'app.prof: passed over.*metrics.jsonl: passed over.*runs.sqlite: passed over'
}

@test "whole JSON of another kind is no loss, and a trace with no mark of its format is read" {
	cp "$FIXTURES/rank0.ev" .
	echo '{"layers":12}' >config.json
	echo 'main;work 1' >short.folded
	run -0 --separate-stderr evmerge .
	assert_equal "$(labels <<<"$output")" 'rank0 short'
	assert_said 'config.json: passed over'
}

@test "traces that only share a name are all read" {
	cp "$FIXTURES/build.cpuprofile" run.cpuprofile
	cp "$FIXTURES/page.json" run.json
	gzip <"$FIXTURES/ranks/rank0.json" >run.json.gz
	cp "$FIXTURES/heap.pprof" run.pprof
	cp "$FIXTURES/train.xplane.pb" run.xplane.pb
	run -0 --separate-stderr evmerge .
	assert_equal "$(labels <<<"$output")" 'run run#2 run#3 run#4 run#5'
	assert_silent
}

@test "JAX's JSON is read if its XSpace is empty" {
	: >host.xplane.pb
	ev2json -q "$FIXTURES/train.xplane.pb" -o host.trace.json.gz
	run -3 --separate-stderr evmerge .
	assert_equal "$(labels <<<"$output")" host
}

@test "conversions that lie beside their inputs are passed over, even once they are copied" {
	mkdir here
	cp "$FIXTURES/ranks/rank0.json" here/a.pt.trace.json
	cp "$FIXTURES/build.cpuprofile" here/b.cpuprofile
	cp "$FIXTURES/calls.fxt" here/c.bin
	cp "$FIXTURES/page.json" here/d.json
	evmerge -q here >expected
	for format in ev pftrace spall speedscope pprof folded gtrace; do
		evconv -q "-$format" here/{a.pt.trace.json,b.cpuprofile,c.bin,d.json}
	done
	ev2json -q here/b.cpuprofile -o here/b.json.gz
	fxt2ev here/c.bin -o here/c.ev.zst
	gzip -k here/d.json
	rules here/d.json.pftrace 2>/dev/null
	cp -R here there
	for folder in here there; do
		evmerge -q "$folder" | cmp - expected
		run -0 evconv -svg "$folder"
	done
}

@test "a conversion of an earlier recording with the same name is passed over" {
	needs_attributes
	cp "$FIXTURES/ranks/rank0.json" run.json
	evconv -q -pftrace run.json
	cp "$FIXTURES/ranks/rank1.json" run.json
	evmerge -q . | cmp - <(evmerge run.json)
}

@test "a backup is named, and not taken for one more rank" {
	cp "$FIXTURES/rank0.ev" .
	cp "$FIXTURES/rank1.ev" rank0.ev.~1~
	run -0 --separate-stderr evmerge .
	assert_equal "$(labels <<<"$output")" rank0
	assert_said 'rank0.ev.~1~: passed over'
}

@test "a merge that lies among its inputs is not read again" {
	mkdir -p job/ranks && cd job
	cp "$FIXTURES"/ranks/rank[01].json ranks
	expected=$(evgpu -r .)
	evmerge . -o all.ev
	evmerge -q . >again.ev
	evmerge ranks/*.json -o all.ev.zst
	run -0 --separate-stderr evgpu -r .
	assert_output "$expected"
	assert_said 'all.ev: passed over, as a merge of the others'

	# It is then the only source of a rank.
	rm again.ev all.ev.zst ranks/rank1.json
	run -0 --separate-stderr evmerge .
	assert_output --partial 'all:rank1'
	assert_said 'all.ev: this is a merge'
}

@test "a merge in another format is known by its processes" {
	cp "$FIXTURES"/ranks/rank[01].json .
	evmerge . | ev2pftrace -q -o all.pftrace
	run -0 --separate-stderr evmerge .
	assert_said 'all.pftrace: .*this holds a merge of input rank0'
}

@test "the output of a merge replaces no recording in its folder" {
	cp "$FIXTURES"/rank[01].ev .
	run -2 evmerge . -o rank0.ev
	cmp rank0.ev "$FIXTURES/rank0.ev"
}

@test "a large output takes no space beyond its bytes, and can follow others in its file" {
	awk 'BEGIN { for (i = 0; i < 100000; i++) printf "X\t%d\t5\t1\t1\ta\n", 10 * i }' >in.ev
	evsort in.ev -o new.ev
	{ echo first && evsort in.ev; } >shared.ev
	evsort in.ev >>shared.ev
	grep -v '^#' new.ev | cmp - in.ev
	{ echo first && cat new.ev new.ev; } | cmp - shared.ev

	# Space is reserved only on ext4, and XFS adds some by itself.
	[ "$(stat -f -c %T .)" = ext2/ext3 ] || return 0
	for file in new.ev shared.ev; do
		assert [ "$(du -k "$file" | cut -f 1)" -le $(($(wc -c <"$file") / 1024 + 128)) ]
	done
}
