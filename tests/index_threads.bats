#!/usr/bin/env bats
# Frames are packed and unpacked side by side.

load support/common
load support/threads

@test "an indexed file, and what is read from it, is the same with any number of threads" {
	awk 'BEGIN { for (i = 0; i < 24000; i++) {
		printf "X\t%d\t%d\t1\t%d\tn%d\tpad=%060d\n", 1000 * i, i % 5 ? 7 : 900, i % 3, i % 7, i
		if (i % 4 == 0) printf "C\t%d\t-\t1\t-\theap\tused=%d\tpad=%080d\n", 1000 * i, i, 0
	} }' >t.ev
	run_with_any_input 0 t.ev evindex
	cp out t.ev.zst
	run_with_any_input 0 t.ev.zst evstat -c count
	grep -qx $'3428\tn6' out
	run_with_any_threads 0 evcut -b 12ms -e 13ms t.ev.zst
	assert_equal "$(grep -c ^X out)" 1000

	read -r _ offset _ count < <(python3 "$ROOT/tests/support/index_file.py" frames t.ev.zst | sed -n 6p)
	python3 "$ROOT/tests/support/index_file.py" flip t.ev.zst $((offset + 99))
	run_with_any_input 3 t.ev.zst any2ev
	assert_equal "$(grep -vc '^#' out)" $((30000 - count))
}
