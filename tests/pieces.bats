#!/usr/bin/env bats
# The files that a split makes.

load support/common

@test "no piece replaces the input, and then there is no piece" {
	cp "$FIXTURES/rank0.ev" run.002.ev
	run -2 evcut -P 3 -o run.ev run.002.ev
	assert_output --partial 'the piece run.002.ev is the input file'
	cmp run.002.ev "$FIXTURES/rank0.ev"
	assert_equal "$(ls -A)" run.002.ev
}

@test "a split that fails midway leaves the old pieces as they were, and no new one" {
	echo old >st.001.ev
	mkdir st.003.ev
	run -1 evcut -P 3 -o st.ev "$FIXTURES/rank0.ev"
	assert_output --partial 'cannot write st.003.ev'
	assert_equal "$(cat st.001.ev) $(find . ! -name . | sort | xargs)" 'old ./st.001.ev ./st.003.ev'
}

@test "pieces that an earlier split left are named" {
	evcut -P 5 -o st.ev "$FIXTURES/rank0.ev"
	touch st.0001.ev st.notes.ev other.003.ev
	run -0 evcut -P 2 -o st.ev "$FIXTURES/rank0.ev"
	assert_line 'evcut: pieces of an earlier split are still there: st.0001.ev, st.003.ev, st.004.ev, st.005.ev (4 in all)'
}

@test "a folder is no name for pieces" {
	mkdir folder
	run -2 evcut -P 2 -o folder/ "$FIXTURES/rank0.ev"
	run -2 evcut -P 2 -o folder "$FIXTURES/rank0.ev"
	assert_equal "$(find . ! -name .)" ./folder
}
