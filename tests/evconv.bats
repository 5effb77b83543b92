#!/usr/bin/env bats
# evconv, and the rules for make.

load support/common

@test "xform's words act on the files after them, and outputs have xform's names" {
	cp "$FIXTURES/build.cpuprofile" a.1.cpuprofile
	cp "$FIXTURES/calls.fxt" b.fxt
	gzip <"$FIXTURES/train.xplane.pb" >c.xplane.pb.gz
	run -0 --separate-stderr evconv a.1.cpuprofile -gtrace a.1.cpuprofile -d b.fxt -pftrace c.xplane.pb.gz -ev b.fxt
	assert_line --regexp $'^[0-9.]+ s\ta.1_gtrace.json$'
	assert_equal "$(files)" './a.1.cpuprofile ./a.1.spall ./a.1_gtrace.json ./b.ev ./b_gtrace.json ./c.pftrace ./c.xplane.pb.gz'
	cpuprof2ev a.1.cpuprofile | ev2spall -q | cmp - a.1.spall
	fxt2ev "$FIXTURES/calls.fxt" | ev2json -l | cmp - b_gtrace.json
	xplane2ev "$FIXTURES/train.xplane.pb" | ev2pftrace -q | cmp - c.pftrace
}

@test "a folder gives the traces directly inside, and a second run the same outputs" {
	mkdir -p in/deeper
	cp "$FIXTURES/build.cpuprofile" "$FIXTURES/calls.fxt" in
	cp "$FIXTURES/calls.fxt" in/deeper
	echo '{}' >in/package.json
	for _ in 1 2; do
		evconv -q -pftrace in/
		assert_equal "$(files in)" 'in/build.cpuprofile in/build.pftrace in/calls.fxt in/calls.pftrace in/deeper/calls.fxt in/package.json'
	done
}

@test "-r goes into folders, knows a trace by its content, and converts each trace once" {
	run=logs/plugins/profile/2026_01_01
	mkdir -p "$run" logs/.git
	cp "$FIXTURES/train.xplane.pb" "$run/host.xplane.pb"
	ev2json "$FIXTURES/train.xplane.pb" -o "$run/host.trace.json.gz"
	cp "$run/host.trace.json.gz" "$run/perfetto_trace.json.gz"
	cp "$FIXTURES/calls.fxt" logs/capture
	cp "$FIXTURES/page.json" logs/rank0.json
	touch -t 202601010000 logs/rank0.json
	cp "$FIXTURES/calls.fxt" logs/.git/object
	echo '{"name":"a"}' >logs/package.json
	echo '[{"name":"a"}]' >logs/list.json
	printf 'step 1\nstep 2\n' >logs/notes.txt
	ln -s .. logs/plugins/up
	for _ in 1 2; do
		run -0 --separate-stderr evconv -r -pftrace logs
		assert_equal "$(cut -f 2 <<<"$output" | sort | xargs)" "logs/capture.pftrace $run/host.pftrace logs/rank0.pftrace"
		assert_said 'host.trace.json.gz: passed over, as another form of host.xplane.pb'
	done
}

@test "-d keeps an input that was not all read, or whose output has no event" {
	echo '[{"ph":"X","ts":1,"dur":1,"name":"a"},{"ph":"N","ts":1,"name":"object"}]' >unread.json
	echo '[{"ph":"C","ts":1,"name":"heap","args":{"used":1}}]' >counters.json
	cp counters.json shown.json
	run -0 --separate-stderr evconv -d unread.json counters.json -pftrace shown.json
	assert_said 'unread.json: not deleted, since some of it was not read \(json.object_events\)'
	assert_said 'counters.json: not deleted, since no event can be read from its output'
	assert_equal "$(files)" './counters.json ./counters.spall ./shown.pftrace ./unread.json ./unread.spall'
}

@test "-d keeps an input unless the output holds its events, and says what it lacks" {
	ev 'X|1|5|1|1|a|n=1' >arguments.ev
	ev 'X|1|5|1|1|a' 'I|2|-|1|1|b' >instant.ev
	ev "X|1|5|1|1|$(printf '%0300d' 1)" >long.ev
	ev 'I|5|-|1|1|a|@stack=a|@unit=ns' >timed.ev
	ev 'I|0|-|1|1|a|@stack=a|@unit=bytes' >unit.ev
	ev 'I|0|-|1|1|a|@stack=a|@source=a.c:1' >source.ev
	ev 'I|0|-|1|1|a|@stack=a' 'I|0|-|1|2|a|@stack=a' >threads.ev
	cp "$FIXTURES"/{ranks/rank0.json,heap.pprof,perf.data,cpu.data,cpu.perf.txt,train.xplane.pb,calls.fxt,rank1.ev,server.folded} .
	while read -r format input reason; do
		run -0 --separate-stderr evconv -d "-$format" "$input"
		assert_said "$input: not deleted, since .*$reason"
		assert [ -f "$input" ]
	done <<-END
		folded rank0.json lacks slices
		pprof rank0.json lacks slices
		folded heap.pprof lacks the further values
		pftrace cpu.data (not read|lacks samples)
		ev perf.data only it can give its functions
		ev cpu.data perf.unresolved_frames
		pftrace train.xplane.pb xplane.hidden
		pftrace cpu.perf.txt (not read|lacks samples and their times)
		pftrace timed.ev lacks samples and their times
		pprof timed.ev lacks samples and their times
		spall calls.fxt lacks counters
		spall rank1.ev lacks flows
		spall instant.ev lacks instants
		spall long.ev spall.long_texts
		speedscope arguments.ev lacks arguments
		folded unit.ev lacks the types and units
		folded source.ev lacks the files and lines
		folded threads.ev lacks the threads
		svg server.folded cannot be read back
		csv calls.fxt cannot be read back
	END
}

@test "-d deletes an input that its output holds" {
	for pair in spall:build.cpuprofile gtrace:build.cpuprofile pftrace:ranks/rank0.json ev:heap.pprof \
		gtrace:engine.spall pprof:server.folded; do
		mkdir "in$((++count))"
		cp "$FIXTURES/${pair#*:}" "in$count"
		input=$(files "in$count")
		evconv -q -d "-${pair%:*}" "$input"
		assert [ ! -e "$input" ]
	done
}

@test "-d deletes every real CPU profile, as xform does" {
	needs_corpus
	for format in spall gtrace; do
		mkdir "$format" && cp "$EVTOOLS_CORPUS"/cpuprofile/* "$format"
		evconv -q -d "-$format" "$format"
	done
	assert_equal "$(find . -name '*.cpuprofile*')" ''
}

@test "-d keeps an input that is written to while the others are converted" {
	cp "$FIXTURES/calls.fxt" first.fxt
	mkfifo second.fxt
	evconv -j 1 -ev -d first.fxt second.fxt >/dev/null 2>said 3>&- &
	exec 6>second.fxt
	cat "$FIXTURES/calls.fxt" >>first.fxt
	cat "$FIXTURES/calls.fxt" >&6
	exec 6>&-
	wait $!
	assert_equal "$(cat said)" 'evconv: first.fxt: not deleted, since it has changed meanwhile'
	assert [ -f first.fxt ]
}

@test "a bad file stops no other, and only whole results delete their input" {
	cp "$FIXTURES/calls.fxt" good.fxt
	head -c 1001 good.fxt >cut.fxt
	echo nonsense >bad.fxt
	run -1 --separate-stderr evconv -d -ev bad.fxt missing.fxt cut.fxt good.fxt
	assert_said 'bad.fxt: this is not ev text, nor a trace'
	assert_said 'missing.fxt: No such file'
	assert_equal "$(files)" './bad.fxt ./cut.ev.partial ./cut.fxt ./good.ev'
	run -3 evconv -ev cut.fxt
	run -0 evconv -k -d -ev cut.fxt
	assert_equal "$(files)" './bad.fxt ./cut.ev ./cut.ev.partial ./cut.fxt ./good.ev'
}

@test "no output replaces an input or another output" {
	cp "$FIXTURES/calls.fxt" a.fxt
	cp "$FIXTURES/build.cpuprofile" a.cpuprofile
	cp "$FIXTURES/engine.spall" b.spall
	run -1 --separate-stderr evconv -d a.cpuprofile ./a.fxt b.spall
	assert_said 'a.spall is already the output of a.cpuprofile'
	assert_said 'b.spall: its output would replace an input'
	assert_equal "$(files)" './a.fxt ./a.spall ./b.spall'
	cmp b.spall "$FIXTURES/engine.spall"
}

@test "a named pipe a byte at a time, and concatenated gzip and zstd, give what a file gives" {
	in=$FIXTURES/calls.fxt
	mkfifo slow.fxt
	dd bs=1 if="$in" of=slow.fxt 2>/dev/null 3>&- &
	for packer in gzip zstd; do
		{ head -c 100 "$in" | "$packer" && tail -c +101 "$in" | "$packer"; } >"$packer.fxt"
	done
	evconv -q -gtrace slow.fxt gzip.fxt zstd.fxt
	for name in slow gzip zstd; do
		fxt2ev "$in" | ev2json -l | cmp - "${name}_gtrace.json"
	done
}

@test "damaged compression and a full disk spare the old output, and the input" {
	echo old >a.ev
	for packer in gzip zstd; do
		{ "$packer" <"$FIXTURES/calls.fxt" && echo 'this is no more of it'; } >a.fxt
		run -3 evconv -d -ev a.fxt
		assert_output --partial 'of the compressed data'
	done
	cp "$FIXTURES/calls.fxt" a.fxt
	run -1 sh -c 'ulimit -f 0 && exec evconv -d -ev a.fxt'
	assert_output 'evconv: cannot write a.ev: File too large'
	assert_equal "$(cat a.ev) $(files)" 'old ./a.ev ./a.ev.partial ./a.fxt'
}

@test "a signal stops the workers too, and spares the old output" {
	echo old >slow.ev
	mkfifo slow.fxt ended
	# Every process holds `ended` open, so its reader learns when all are gone.
	evconv -ev slow.fxt 2>said 3>&- 7>ended &
	child=$!
	exec 8<ended 6>slow.fxt
	kill -TERM "$child"
	wait "$child" || status=$?
	assert_equal "$status" $((128 + 15))
	(trap '' PIPE && cat "$FIXTURES/calls.fxt" >&6) 2>/dev/null || true
	exec 6>&-
	cat <&8
	assert_equal "$(cat slow.ev) $(find . -name '*evtools*')" 'old '
}

@test "a closed pipe ends evconv quietly, and a full disk under its list is exit 1" {
	cp "$FIXTURES/calls.fxt" .
	mkfifo output input.fxt
	evconv -ev input.fxt >output 2>said 3>&- &
	: <output
	cat calls.fxt >input.fxt
	wait $! || status=$?
	assert_equal "$status: $(cat said)" "$((128 + 13)): "
	[ -w /dev/full ] || skip 'there is no /dev/full'
	run -1 sh -c 'evconv -d -ev calls.fxt >/dev/full'
	assert_output 'evconv: cannot write standard output: No space left on device'
	assert [ -f calls.fxt ]
}

@test "any file name is safe" {
	names=('a b' "it's \"x\"" $'new\nline' '-spall' "\$(touch pwned)" '*' $'\033[2J')
	for name in "${names[@]}"; do
		cp "$FIXTURES/calls.fxt" "./$name.fxt"
	done
	run -0 evconv -ev -- "${names[@]/%/.fxt}"
	assert_equal "${#lines[@]}" "${#names[@]}"
	refute_output --partial $'\033'
	for name in "${names[@]}"; do
		cmp "./$name.ev" 'a b.ev'
	done
	assert [ ! -e pwned ]
}

@test "wrong usage is exit 2" {
	run -2 evconv
	run -2 evconv -o out in
	run -2 evconv -j 0 in
	run -0 evconv --help
	assert_line --regexp '^example: evconv'
}

@test "make converts each input to each output, through a filter" {
	cp "$FIXTURES"/{calls.fxt,train.xplane.pb,build.cpuprofile,perf.data,rank0.ev,page.json,frames.pftrace,engine.spall} .
	gzip calls.fxt
	make -s -f "$ROOT/scripts/evtools.mk" {calls,train,build,perf,rank0,frames.pftrace,engine.spall}.json \
		{calls,page.json,engine.spall}.pftrace train.{spall,folded,tsv,json.gz} page.json.ev
	fxt2ev calls.fxt.gz | ev2json -l | cmp - calls.json
	gzip -dc train.json.gz | cmp - train.json
	make -s -f "$ROOT/scripts/evtools.mk" EVFILTER='evcut -i query' calls.folded
	assert_equal "$(cat calls.folded)" 'query 3000000'
}

@test "a failed conversion leaves make no target" {
	head -c 1001 "$FIXTURES/calls.fxt" >"it's cut.fxt"
	: >empty.fxt
	run -2 make -k -f "$ROOT/scripts/evtools.mk" "it's cut.json" empty.spall
	assert_output --partial 'byte 9'
	assert [ ! -e "it's cut.json" ]
	assert [ ! -e empty.spall ]
}
