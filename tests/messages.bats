#!/usr/bin/env bats
# What the programs say with no options, about every sample and real trace.

load support/common

# Fails if a message on standard input names an option that the program lacks. Those of perf and the like are theirs.
assert_only_own_options() {
	local option
	while read -r option; do
		evtools --options "$1" | cut -f 1,2 | tr '\t' '\n' | grep -Fx -e "$option" >/dev/null ||
			fail "a message of $1 names $option" || return
	done < <(sed -E 's/(perf record|record with|iconv|tail) .*//; s/--[a-z-]+ in ev2fold.1.//' |
		grep -oE '[ (](-[A-Za-z]|--[a-z-]+)([ ),.;]|$)' | tr -d ' (),.;' | sort -u)
}

# Prints what a program says about each file.
messages() {
	local file
	for file in "${@:2}"; do
		[ ! -f "$file" ] || "$1" "$file" -o out 2>&1 || true
	done
}

@test "a message names only options of the program that was run" {
	run -1 assert_only_own_options evstat <<<'evstat: give perf2ev -u a unit'
	run -1 assert_only_own_options fxt2ev <<<'fxt2ev: supply them (see --symbols)'
	for program in any2ev evcut evtag evstat evgpu ev2json ev2pftrace ev2spall ev2svg ev2csv; do
		messages $program "$FIXTURES"/* "$ROOT"/tests/cases/* >said
		assert [ -s said ]
		assert_only_own_options $program <said
	done
	run -0 --separate-stderr evstat "$FIXTURES/cpu.data"
	assert_said 'supply them .see --symbols.'
	run -0 --separate-stderr perf2ev "$FIXTURES/cpu.data"
	assert_said 'supply them .see --symbols.'
}

@test "a real system trace gets at most two messages with its table" {
	needs_corpus
	for file in "$EVTOOLS_CORPUS"/{system,pftrace}/*; do
		run -0 --separate-stderr evstat -f table "$file"
		echo "${stderr?}" >said
		assert [ "$(wc -l <said)" -le 2 ]
		assert_only_own_options evstat <said
	done
}
