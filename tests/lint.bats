#!/usr/bin/env bats
# The project's own checks in scripts/lint and .ci/run fail when they should.

load support/common

# Prints a C function: its type, its name and its body.
c_function() {
	printf '%s\n%s(void)\n{\n\t%s\n}\n' "$@"
}

@test "a function that no program reaches is named, even if it is inline or called by an unused one" {
	{
		c_function 'static inline int' inline_used 'return 1;'
		echo 'int spare(void);'
		echo '#define CALL() through_macro()'
	} >a.h
	{
		c_function 'static int' in_table 'return inline_used();'
		c_function int through_macro 'return 2;'
		echo 'int (*const table[])(void) = {in_table};'
		c_function int main 'return CALL() + x.spare; /* spare() */'
	} >a.c
	run -0 "$ROOT/scripts/unused-functions" a.h a.c

	c_function 'static inline int' inline_spare 'return 3;' >>a.h
	{
		c_function 'static int' in_table 'return 4;'
		c_function int spare 'return in_table() + spare();'
	} >b.c
	run -1 "$ROOT/scripts/unused-functions" a.h a.c b.c
	assert_output 'a.h:9: no program uses inline_spare()
b.c:2: no program uses in_table()
b.c:7: no program uses spare()'
}

@test "a count that the manual does not explain is named, and so is one that nothing counts" {
	printf '.It Li %s\n' a.given a.passed 'a.kinds. Ns Ar kind' >page
	echo 'diag_warn(diag, "a.given", "why"); skip(in, "a.passed"); name("a.kinds.%s");' >a.c
	run -0 "$ROOT/scripts/count-names" page a.c

	echo '.It Li a.gone' >>page
	printf '%s\n' 'diag_damage(diag,' '"b.new", "why"); skip(in, "a.new");' >>a.c
	run -1 "$ROOT/scripts/count-names" page a.c
	assert_output 'page: a.new is not explained
page: b.new is not explained
page: nothing counts a.gone'
}

@test "exactly the tests that skipped are run again, and one that never runs fails CI" {
	mkdir -p scripts tests/support
	cp "$ROOT/scripts/run-bats" scripts
	cp "$ROOT/tests/support/common.bash" tests/support
	# shellcheck disable=SC2016
	{
		echo 'load support/common'
		printf '@%s\n' 'test "a (b)" { needs_corpus; }' 'test "a b" { echo >>"$ROOT/once"; }' \
			'test "c" { skip "perf cannot record here"; }' 'test "d" { needs tool; }'
	} >tests/a.bats
	inner() {
		env -i PATH="$PWD:${PATH##*"$BATS_LIBEXEC":}" ${BATS_LIB_PATH:+"BATS_LIB_PATH=$BATS_LIB_PATH"} "$@" 3>&-
	}
	inner EVTOOLS_RESULTS=first scripts/run-bats
	inner EVTOOLS_RESULTS=second EVTOOLS_CORPUS=. scripts/run-bats --skipped-in first
	assert_equal "$(wc -l <once)" 1
	run -1 awk -f "$ROOT/scripts/all-ran.awk" first second
	assert_equal "$(sort <<<"$output")" 'excused: tests/a.bats ok 3 c # skip perf cannot record here
never ran: tests/a.bats ok 4 d # skip tool is not installed'

	install /dev/null tool
	inner EVTOOLS_RESULTS=second EVTOOLS_CORPUS=. scripts/run-bats --skipped-in first
	run -0 awk -f "$ROOT/scripts/all-ran.awk" first second
}
