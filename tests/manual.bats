#!/usr/bin/env bats
# Runs the examples of the manual and the README, in a folder that holds the fixtures. PAGES limits the run.

load support/common
load support/examples
load support/sshd

teardown() {
	stop_sshd
}

squeeze() {
	tr '\t' ' ' | tr -s ' ' | sed -e 's/^ //' -e 's/ $//' -e '/^$/d'
}

run_examples() {
	mkdir -p "$BATS_TEST_TMPDIR/$(basename "$1")"
	cd "$BATS_TEST_TMPDIR/$(basename "$1")" || return
	cp -R "$FIXTURES"/* .
	split_examples "$1"
	for example in [0-9]*.sh; do
		[ -f "$example" ] || continue
		echo "$1: $(cat "$example")"
		bash -e "$example" >got </dev/null
		[ ! -f "${example%.sh}.want" ] ||
			assert_equal "$(squeeze <got)" "$(squeeze <"${example%.sh}.want")"
	done
}

@test "each program's page has examples, and they work" {
	for page in "$ROOT"/man/*.1; do
		[[ " ${PAGES:-${page##*/}} " == *" ${page##*/} "* ]] || continue
		run_examples "$page"
		assert [ -f 001.sh ]
	done
}

# mdoc takes a word such as "No" or "In" at the start of a heading or an item for a macro.
@test "headings and items are rendered as they are written" {
	needs mandoc
	for page in "$ROOT"/man/*.[157]; do
		mandoc -Tascii -O width=500 "$page" | sed $'s/.\b//g' >rendered
		while read -r words; do
			grep -Fq -e "$words" rendered || fail "${page##*/} does not show: $words"
		done < <(sed -En -e 's/\\&//g' -e 's/^\.(Sh|Ss|Nd) "?([^\\"]*)"?$/\2/p' \
			-e 's/^\.It ((No|In|An|At|Do|So|Ad|Ms)( [a-z]+)+)$/\1/p' "$page")
	done
}

@test "evtools(7) and the README list every program" {
	for program in $(evtools --programs); do
		grep -q "^\.It Xr $program 1 " "$ROOT/man/evtools.7" || fail "$program is not in evtools(7)"
		grep -qw "$program" "$ROOT/README.md" || fail "$program is not in the README"
	done
}

@test "the examples of ev(5), the recipes and the README work" {
	for page in "$ROOT/man/ev.5" "$ROOT"/man/evtools-{recipes,select}.7 "$ROOT/README.md"; do
		run_examples "$page"
		assert [ -f 001.sh ]
	done
}

@test "the recipes of evtools(7) work, over ssh too" {
	needs parallel
	[ "$(head -c 2 "$BUILD/bin/evtools")" != '#!' ] || skip 'the programs are scripts that start an emulator'
	start_sshd node1 node2
	programs=$BUILD
	if [ -z "${EVTOOLS_INSTRUMENTED:-}" ]; then
		make_here static
		programs=$PWD/built/static
	fi
	mkdir -p evtools.7/build
	ln -s "$programs" evtools.7/build/static
	MAKEFLAGS="-I$ROOT/scripts" PARALLEL_HOME=$PWD run_examples "$ROOT/man/evtools.7"
	assert_equal "$(json2ev all.json | grep -c $'^X.*\ttrain')" $((2 * 3))
}

@test "a connection that drops midway gives valid output and a failing status" {
	start_sshd node1
	fxt2ev "$FIXTURES/calls.fxt" | sed '$d' >hosts/node1/live.ev
	mkfifo silence
	{ ssh node1 "echo \$PPID >session; cat live.ev; read -r never" <>silence 2>/dev/null || true; } 3>&- |
		{ ev2json >out.json 2>said || echo $? >status; } 3>&- &
	await grep -sq '"ph":"E".*"main"' out.json
	kill -KILL "$(cat hosts/node1/session)"
	wait $!
	assert_equal "$(cat status) $(jq '[.traceEvents[] | select(.ph == "X")] | length' out.json)" '3 12'
	grep -q 'the stream is cut' said
}
