#!/usr/bin/env bats

load support/common
load support/calls
load support/devices
load support/screen
load support/stacks

# From evtree's TSV, each stack that has a self weight, with that weight.
fold_rows() {
	columns "depth self_ns name" | awk -F '|' '{ stack[$1] = ($1 > 1 ? stack[$1 - 1] ";" : "") $3 } $2 { print stack[$1], $2 }' | sort
}

@test "TSV has each call of a random tree, with the sum of those under it, the heaviest first" {
	make_calls
	evtree calls.ev >tree
	diff <(fold_rows <tree) <(add_stacks <calls.self)
	# shellcheck disable=SC2016 # fields of awk
	run -0 awk -F '\t' 'NR > 1 {
		for (d = depth; d >= $5; d--) if (left[d]) print "line " NR ": the call at depth " d " lacks " left[d]
		if ($5 <= depth && $1 > last[$5]) print "line " NR " is heavier than the call before it"
		depth = $5; last[depth] = $1; left[depth] = $1 - $3; left[depth - 1] -= $1 }' tree
	assert_output ''
}

@test "a table marks forks, keeps chains narrow, and gives shares of the whole" {
	printf '%s\n' 'main;load;read 30' 'main;load;parse;lex 20' 'main;run;step;add 40' 'main 10' >in
	run -0 evtree -F table in
	assert_output - <<-'END'
		inclusive  share  self  self_share  name (figures in samples)
		      100   100%    10         10%  main
		       50    50%     0          0%  + load
		       30    30%    30         30%  | + read
		       20    20%     0          0%  | + parse
		       20    20%    20         20%  |   lex
		       40    40%     0          0%  + run
		       40    40%     0          0%    step
		       40    40%    40         40%    add
	END
}

@test "small calls are folded, and so is the middle of a chain that has no room" {
	{ seq -f 'main;tiny%g 1' 100 && echo "main;big;$(seq -s ';' -f 'f%g' 30) 900"; } >in
	run -0 evtree -F table -n 6 in
	assert_output - <<-'END'
		inclusive  share  self  self_share  name (figures in samples)
		     1000   100%     0          0%  main
		      900    90%     0          0%  + big
		      900    90%     -           -  | (29 calls in a row)
		      900    90%   900         90%  | f30
		      100    10%     -           -  + (100 smaller)
		and 129 more; -n 0 shows all
	END
	assert_equal "$(evtree -F table -n 0 in | wc -l)" 133
	assert_equal "$(evtree -n 3 in | columns 'depth name' | xargs)" '1|main 2|big 3|f1'
}

@test "it takes the options of the writers of stacks" {
	make_calls
	for options in -r '-r -f f3' '-T -f f2' '-x f1 -m' '-t -d 3' '-f track=2'; do
		# shellcheck disable=SC2086
		diff <(evtree -q $options calls.ev | fold_rows) <(ev2fold -q ${options#-T} calls.ev | sort)
	done
	diff <(evtree -r -f F3 calls.ev) <(evtree -r -f f3 calls.ev)
}

@test "a function's callers and callees count each stack once, in a random tree with recursion" {
	make_calls
	run -0 evtree --focus f2 calls.ev
	assert_equal "$(columns 'relation name inclusive_ns' <<<"$output" | sort)" "$(awk '{
		depth = split($1, frames, ";"); frames[0] = "(no caller)"; split("", rows)
		for (i = 1; i <= depth; i++) {
			if (frames[i] == "f2") rows["function|f2"]
			if (frames[i] == "f2" && frames[i - 1] != "f2") rows["caller|" frames[i - 1]]
			if (frames[i] != "f2" && frames[i - 1] == "f2") rows["callee|" frames[i]]
		}
		for (row in rows) sum[row] += $2
	} END { for (row in sum) print row "|" sum[row] }' calls.self | sort)"
}

@test "part of a name is enough, a whole name wins, and several are listed" {
	printf '%s\n' 'main;parse 1' 'main;parse_int 5' 'main;Lexer::next 2' 'main;op[] 3' 'main;op[x] 4' >in
	run -0 evtree -f lexer in
	assert_rows 'relation name' 'function|Lexer::next' 'caller|main'
	for name in parse 'op[]'; do
		assert_equal "$(evtree -f "$name" in | columns name | sed -n 1p)" "$name"
	done
	for name in pars 'parse*'; do
		run -0 --separate-stderr evtree -f "$name" in
		assert_rows 'relation inclusive_samples name' 'function|5|parse_int' 'function|1|parse'
		assert_said '2 functions match'
	done
	run -1 --separate-stderr evtree -f parze in
	assert_said 'no function has "parze" in its name; did you mean parse\?'
	run -1 evtree -f parse_ -x parse_int in
}

@test "hot lines have their own weight, that of their calls, and their text" {
	printf 'one\n\t  two(); /* \033[31m */\r\nthree' >a.c
	samples '0 f 2 @source=a.c:3' '0 f;g 5 @source=a.c:2;b.c:1' '0 f;f 1 @source=a.c:2;a.c:2' '0 f 2 @source=a.c:9' >in
	run -0 --separate-stderr evtree -f f in
	assert_rows 'relation inclusive_samples share self_samples name text' 'function|10|100|5|f|' \
		'caller|10|100|-|(no caller)|' 'callee|5|50|-|g|' 'line|6|60|1|a.c:2|two(); /* \x1b[31m */' \
		'line|2|20|2|a.c:3|three' 'line|2|20|2|a.c:9|'
	assert_silent
	touch -t 200001010000 in
	run -0 --separate-stderr evtree -f f in
	assert_said 'a\.c is newer than the profile'
}

@test "source is found by a URL or in a folder, and only if it is named as code" {
	mkdir -p 'my app' copy/src
	echo found | tee 'my app/a.js' copy/src/b.c key.pem >id_rsa
	mkfifo pipe.c
	for source in "file://$PWD/my%20app/a.js" /build/src/b.c key.pem id_rsa pipe.c; do
		samples "0 f 1 @source=$source:1"
	done >in
	run -0 evtree -q --source copy -f f in
	assert_equal "$(columns 'name text' <<<"$output" | sed -n 's/.*\///; s/:1|found//p' | xargs)" 'b.c a.js'
}

@test "two inputs give what changed, also where the changes cancel out" {
	printf '%s\n' 'main;a 50' 'main;b;c 30' 'main;gone 20' 'main;same 7' >before
	printf '%s\n' 'main;a 20' 'main;b;c 70' 'main;new 10' 'main;same 7' >after
	run -0 evtree before after
	assert_rows 'before_samples after_samples change_samples percent self_change_samples depth name' \
		'107|107|0|0|0|1|main' '30|70|40|133.3|0|2|b' '30|70|40|133.3|40|3|c' '0|10|10|new|10|2|new' \
		'7|7|0|0|0|2|same' '20|0|-20|gone|-20|2|gone' '50|20|-30|-60|-30|2|a'
	run -0 evtree -F table -n 4 before after
	assert_equal "$(sed '1d;$d;s/.* //' <<<"$output" | xargs)" 'main b c a'
	run -0 evtree -f c before after
	assert_rows 'relation change_samples name' 'function|40|c' 'caller|40|b'
	run -0 --separate-stderr evtree before before
	assert_said 'no stack has changed'
	run -1 --separate-stderr evtree before "$FIXTURES/before.ev"
	assert_said 'cannot compare weights in samples with weights in ns'
}

@test "a function whose weights cancel out is still found, and is still a caller" {
	printf '%s\n' 'main;even;up 5' 'main;even;down -5' 'main;rest 1' >in
	run -0 evtree -f even in
	assert_rows 'relation inclusive_samples name' 'function|0|even' 'callee|-5|down' 'callee|5|up'
	run -0 evtree -f up in
	assert_rows 'relation inclusive_samples name' 'function|5|up' 'caller|5|even'
}

@test "a folder is added up" {
	mkdir runs
	ev '#ev|1|-|-|-|-' 'X|0|5|1|1|f' '#end|1|-|-|-|-|status=ok' >runs/a.ev
	sed 's/5/7/' runs/a.ev >runs/b.ev
	run -0 evtree runs
	assert_rows 'inclusive_ns name' '12|f'
}

@test "the tree and a function each fill one screen, with the heading on it" {
	awk 'BEGIN { for (i = 1; i <= 60; i++) {
		printf "main;caller%d;hot (a.c:%d);callee%d %d\n", i, i, i, 100 + i
		printf "main;std::map<std::string, std::vector<int, std::allocator<int>>>::find %d\n", i } }' >in
	on_screen 'evtree in'
	sees '^and [0-9]+ more'
	sees '^inclusive '
	sees '\+ std::map<\.\.\.>::find$'
	on_screen 'evtree -f hot in'
	sees ' 160 .* 60$'
	await test -s status
	sees '^inclusive .* name'
	sees ' caller60$'
	sees ' callee60$'
	assert_equal "$(screen | grep -c '^and [0-9]* more')" 3
}

@test "a stack that is very deep costs no more than its length" {
	seq -s ';' -f 'f%g' 4000 | sed 's/$/ 1/' >in
	assert_equal "$(evtree in | tail -n 1 | cut -f 5,6)" $'4000\tf4000'
	assert_equal "$(evtree -F table -n 0 in | wc -L)" 61
}

@test "each function of a real Go profile has the callers, callees and lines that pprof gives it" {
	needs go
	needs_corpus
	profile=$EVTOOLS_CORPUS/stacks/go-cpu.pprof
	judge() {
		go tool pprof -unit=ns -nodefraction=0 -edgefraction=0 "$@" "$profile" 2>/dev/null
	}
	for name in $(evstat -n 12 -s inclusive "$profile" | columns name) main.fib; do
		evtree -q -f "$name" "$profile"
	done | awk -F '\t' '$1 == "function" { name = $6 } $1 != "relation" && $6 != "(no caller)" { print name, $1, $6, $2, $4 }' | sort -u >ours
	judge -peek . | sed -E 's/ \((partial-)?inline\)$//; s/ns / /g' | awk '
		/^-+\+/ { name = count = 0 }
		/%.*%.*%/ { print name = $NF, "function", name, $4, $1; while (count) print name, "caller", held[count--], "-"; next }
		/% \|/ { if (name) print name, "callee", $NF, $1, "-"; else held[++count] = $NF " " $1 }' >theirs
	judge -top -lines | sed -E 's/ \((partial-)?inline\)$//; s/ns / /g' | awk '/%.*%.*%.*:/ { print $6, "line", $7, $4, $1 }' >>theirs
	awk 'NR == FNR { ours[$1]; next } $1 in ours' ours theirs | sort | diff - ours
	assert [ "$(grep -c ' line ' ours)" -gt 30 ]
}
