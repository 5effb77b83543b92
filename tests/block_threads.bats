#!/usr/bin/env bats
# Events go in blocks, whose edges must not show in any result.

load support/common
load support/threads

# 20,000 calls on each of three tracks. A call of 900 ns holds a leaf of 1 to 100 ns, and a step of 300 ns
# that begins inside a wait of 100 ns and ends after it.
make_calls() {
	awk 'BEGIN {
		for (i = 0; i < 60000; i++) {
			at = 1000 * int(i / 3)
			printf "X\t%d\t900\t1\t%d\tcall\t@cat=c\tn=%d\n", at, i % 3, i
			printf "X\t%d\t%d\t1\t%d\tleaf\n", at + 10, 1 + i % 100, i % 3
			if (i < 57000) continue
			printf "X\t%d\t100\t1\t%d\twait\nX\t%d\t300\t1\t%d\tstep\n", at + 200, i % 3, at + 250, i % 3
		}
	}' >calls.ev
}

@test "the queue keeps the order of its jobs, and their failures" {
	for threads in 1 2 5; do
		EVTOOLS_THREADS=$threads queue
	done
}

@test "sums of blocks and nesting by track give the figures of arithmetic" {
	make_calls
	run_with_any_input 0 calls.ev evstat -q -c count,total,self,min,median,max
	# The leaves are 600 times 5,050 ns. The wait gives way, so only they and the steps are the calls' children.
	assert_equal "$(tail -n +2 out | sort -k 7)" "$(ev \
		"60000|54000000|$((54000000 - 3030000 - 900000))|900|900|900|call" \
		'60000|3030000|3030000|1|50|100|leaf' \
		'3000|900000|900000|300|300|300|step' \
		'3000|300000|300000|100|100|100|wait')"
}

@test "slices that are dropped ahead are those that awk drops, and are counted" {
	make_calls
	run_with_any_input 0 calls.ev evcut -d 51ns -x 'w*' -x step -a '!n>=30000'
	awk -F '\t' '$6 == "leaf" && $3 >= 51 || $6 == "call" && substr($8, 3) + 0 < 30000' calls.ev | cmp - <(grep '^X' out)
	assert_regex "$(tail -n 1 out)" $'\tcut.dropped_events=66000$'
}

@test "lines of JSON that are spelled ahead have the ids and the base that come before them" {
	# Runs of 50 on an id, a label and a lane. Halfway, the clock goes back to before the base.
	awk 'BEGIN {
		for (i = 0; i < 60000; i++) {
			run = int(i / 50) % 3
			printf "%s\t%s%09d\t%s\t1\t%s\tn%s\ti=%d%s\n", i % 7 ? "X" : "I", (i < 30000 || i >= 50000) ? 1700000000 : 1,
				1001 * i, i % 7 ? 5 : "-", run == 1 ? "label" : 2, i == 40001 ? "\\xff" : "", i, run == 2 ? "\t@lane=1" : ""
		}
	}' >runs.ev
	run_with_any_input 0 runs.ev ev2json
	assert_regex "$(cat said)" 'line 40002: a text is not UTF-8'
	assert_equal "$(grep -c '"seconds"' out)" 3
	python3 -c '
import json
events = [e for e in json.load(open("out"))["traceEvents"] if e["ph"] != "M"]
assert [e["args"]["i"] for e in events] == list(range(60000))
assert len({(i // 50 % 3, e["tid"]) for i, e in enumerate(events)}) == len({e["tid"] for e in events}) == 3'
}

@test "lines that need the reader keep their numbers and their places among the blocks" {
	make_calls
	head -n 40000 calls.ev >clean.ev
	sed '7s/$/\r/; 9000s/^/# a comment\n\n/; 20000s/\tleaf/\tl\xe9af/; 31000s/^X/?/; 39000s/^X/?/' clean.ev >mixed.ev
	run_with_any_input 3 mixed.ev evcut
	assert_equal "$(cut -d : -f 2,3 said | paste -sd '|' -)" \
		' line 20002: the line is not UTF-8; kept its bytes| line 31002: the first column is not a kind of event, or no tab follows it; skipped the line (2 in all)'
	sed '20000s/\tleaf/\tl\\xe9af/; 31000d; 39000d' clean.ev | cmp - <(grep '^X' out)
}

@test "a pipe of ev text shows each event at once, also after many blocks" {
	make_calls
	mkfifo live
	EVTOOLS_THREADS=4 evcut -x call <live >out 3>&- &
	exec 6>live
	cat calls.ev >&6
	for name in first second; do
		ev "I|1|-|1|1|$name" >&6
		await grep -q "$name\$" out
	done
	exec 6>&-
	wait $!
	assert_equal "$(grep -c '^[XI]' out)" 66002
}
