#!/usr/bin/env bats
# evconv, any2ev beneath it, and the rules for make.

load support/common

files() {
	find "${1:-.}" -type f ! -name 'separate-stderr*' | sort | xargs
}

@test "any2ev reads each format as its own reader does, from a pipe and compressed" {
	while read -r program fixture _; do
		[[ $program == *2ev ]] || continue
		assert_equal "$(gzip <"$FIXTURES/$fixture" | any2ev | sed 1d)" "$("$program" <"$FIXTURES/$fixture" | sed 1d)"
	done <"$ROOT/tests/programs.tsv"
	assert_equal "$(any2ev <"$FIXTURES/every-kind.ev" | events)" "$(events <"$FIXTURES/every-kind.ev")"
}

@test "any2ev tells the format of every real trace" {
	needs_corpus
	for pair in xspace:xplane2ev fxt:fxt2ev json:json2ev pftrace:pftrace2ev spall:spall2ev spe:spe2ev cpuprofile:cpuprof2ev; do
		for file in "$EVTOOLS_CORPUS/${pair%:*}"/*; do
			reader=${pair#*:}
			[[ $file != */hermes-* ]] || reader=json2ev
			# This one starts inside a record, so nothing marks it as SPE.
			[[ $file != */linux-load.spe ]] || continue
			echo "$file"
			cmp <(any2ev -q <"$file" | sed 1d) <("$reader" -q <"$file" | sed 1d)
		done
	done
}

@test "xform's words act on the files after them, and outputs have xform's names" {
	cp "$FIXTURES/build.cpuprofile" a.1.cpuprofile
	cp "$FIXTURES/calls.fxt" b.fxt
	gzip <"$FIXTURES/train.xplane.pb" >c.xplane.pb.gz
	run -0 --separate-stderr evconv a.1.cpuprofile -gtrace a.1.cpuprofile -d b.fxt -pftrace c.xplane.pb.gz -ev b.fxt
	assert_line --regexp $'^[0-9.]+ s\ta.1_gtrace.json$'
	assert_equal "$(files)" './a.1.cpuprofile ./a.1.spall ./a.1_gtrace.json ./b.ev ./b_gtrace.json ./c.pftrace'
	cpuprof2ev a.1.cpuprofile | ev2spall -q | cmp - a.1.spall
	fxt2ev "$FIXTURES/calls.fxt" | ev2json | cmp - b_gtrace.json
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

@test "a bad file stops no other, and only whole results delete their input" {
	cp "$FIXTURES/calls.fxt" good.fxt
	head -c 1001 good.fxt >cut.fxt
	echo nonsense >bad.fxt
	run -1 --separate-stderr evconv -d -ev bad.fxt missing.fxt cut.fxt good.fxt
	assert_said 'bad.fxt: this is not a trace'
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
	run -1 --separate-stderr evconv -d a.fxt ./a.cpuprofile b.spall
	assert_said 'a.spall is already the output of a.fxt'
	assert_said 'b.spall: its output would replace an input'
	assert_equal "$(files)" './a.cpuprofile ./a.spall ./b.spall'
	cmp b.spall "$FIXTURES/engine.spall"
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
	fxt2ev calls.fxt.gz | ev2json | cmp - calls.json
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
