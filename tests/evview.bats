#!/usr/bin/env bats
# What evview prints, and what it does on a terminal.

load support/common
load support/screen

random_picture() {
	python3 "$ROOT/tests/support/random_picture.py" "$@"
}

# Prints the events that are its arguments, with 40 columns for time, and leaves out the heading and the ruler.
draws() {
	ev "$@" >in.ev
	evview --width 52 "${options[@]}" in.ev | tail -n +3
}

# A millisecond on two threads. On 80 columns, time starts at the 19th.
given_step() {
	ev 'P|-|-|1|-|app' 'T|-|-|1|1|main' 'T|-|-|1|2|worker' 'X|0|1000000|1|1|step|@cat=loop|number=7' \
		'X|100000|200000|1|1|load|file=a.txt' 'X|400000|500000|1|1|compute' 'X|450000|10000|1|1|launch' \
		'X|910000|50000|1|1|load|file=b.txt' 'X|600000|300000|1|2|kernel|grid=64' \
		's|455000|-|1|1|go|@id=9' 'f|600000|-|1|2|go|@id=9' 'C|0|-|1|-|heap|used=5' >step.ev
}

view_step() {
	given_step
	on_screen "evview $* step.ev"
	sees 'compute'
}

@test "slices, shade, instants and lost data are drawn where they are" {
	run -0 draws 'P|-|-|1|-|app' 'T|-|-|1|1|main' 'X|0|400|1|1|outer' 'X|50|100|1|1|inner' 'X|200|1|1|1|a' 'X|220|5|1|1|a' \
		'X|240|9|1|1|a' 'I|300|-|1|1|tick' 'I|320|-|1|1|lost|@cat=ev.loss' 'X|348|34|1|1|edges'
	assert_output - <<-'END'
		- app [1]
		 main       [outer=================================]
		                 [inner===]     . : #     ^ ! '[e]'
	END
}

@test "a counter keeps its spike and its dip, and a sleeping thread is not busy" {
	mapfile -t values < <(seq 0 3999 | awk '{ print "C|" $1 "|-|1|-|heap|value=" ($1 == 1050 ? 70 : $1 == 3050 ? 0 : 30) }')
	options=(--rows 4)
	run -0 draws "${values[@]}" 'X|0|1000|1|state 1|Running|@cat=thread_state' 'X|1000|3000|1|state 1|Sleeping|@cat=thread_state'
	assert_output - <<-'END'
		- 1
		 state 1    [Running=] Sleeping
		 heap                 #
		         70 ##############################_#########
	END
}

@test "samples are a flame chart, async slices have a track, and slices that cross have a lane" {
	run -0 draws 'I|0|-|1|1|f|@stack=main;f|@weight=200|@unit=ns' 'I|200|-|1|1|g|@stack=main;g|@weight=200|@unit=ns' \
		'b|100|-|1|1|fetch|@cat=n|@id=1' 'e|300|-|1|2|fetch|@cat=n|@id=1'
	assert_line --regexp '^ 1 +\[main=+\]$'
	assert_line '            [f=================][g=================]'
	assert_line ' async n              [fetch=============]'
	run -0 draws 'X|0|300|1|1|first' 'X|100|300|1|1|second'
	assert_line ' 1          [first=======================]'
	assert_line '                      [second======================]'
}

@test "the picture in the index has every slice at its depth, as the manual describes it" {
	random_picture trace 1 | evindex >t.ev.zst
	cmp <(python3 "$ROOT/tests/support/index_file.py" bars t.ev.zst | sort) <(random_picture bars 1 | sort)
}

@test "at any zoom a column is empty just where nothing happened, and each long slice is where it belongs" {
	random_picture trace 2 | evindex >t.ev.zst
	while read -r start end; do
		width=$((40 + start % 200))
		evview -b "${start}ns" -e "${end}ns" --width $width t.ev.zst | random_picture check 2 "$start" "$end" $width
	done < <(echo 0 1000000000 && random_picture windows 2 14)
}

@test "-b, -e and -w choose the window as in evcut, and --tracks the tracks" {
	given_step
	run -0 evview -w load -n 2 step.ev
	assert_line --index 0 'step.ev: +910us to +960us (50us)'
	assert_line --regexp '^ main +<step=+>$'
	refute_output --partial worker
	run -0 evview -b +500us -t WORK,nothing step.ev
	assert_line --index 0 'step.ev: +500us to +1ms (500us)'
	assert_output --partial '[kernel'
	refute_output --partial main
	run -1 evview -w nothing step.ev
	run -2 evview -w load -b 1ms step.ev
}

@test "of very many tracks the busiest is shown, and the rest are folded and counted" {
	awk 'BEGIN { for (p = 1; p <= 300; p++) for (i = 0; i < (p == 217 ? 50 : 2); i++) printf "X\t%d\t5\t%d\t1\tw\n", 10 * i, p }' >in.ev
	run -0 evview --rows 10 in.ev
	assert_line --index 2 '- 217'
	assert_line --index 12 --regexp '^and 29[0-9] more lines'
	assert_equal "$(evview --rows 0 in.ev | grep -c '^- ')" 300
}

@test "a profile with no times is drawn as a flame graph" {
	printf 'main;parse 3\nmain;emit 1\n' >in.folded
	run -0 evview --width 40 in.folded
	assert_output - <<-'END'
		in.folded: 4 samples
		[all===================================]
		[main==================================]
		[emit====][parse=======================]
	END
	on_screen 'evview in.folded'
	sees 'emit.*parse'
	press Down Down
	sees '3 samples \(75.00%\), self 3 samples'
	press w
	loses emit
	press q
	assert_ends 0
}

@test "control characters are shown as text, and wide ones keep the columns" {
	printf 'T\t-\t-\t1\t1\t\\x1b[2J\nX\t0\t10\t1\t1\t\\x1b]0;x\\x07\\n\342\200\256\nX\t10\t10\t1\t1\t漢字\n' >in.ev
	run -0 env LC_ALL=C.UTF-8 evview --width 77 in.ev
	assert_line ' \x1b[2J         [\x1b]0;x\x07\n\xe2\x80\xae──][漢字────────────────────────]'
	assert_equal "$(evview in.ev | tr -d ' -~\n' | wc -c)" 0
	on_screen 'LC_ALL=C.UTF-8 evview in.ev'
	sees keys
	press Down
	sees '^ \\x1b\]0;x\\x07\\n\\xe2\\x80\\xae *$'
	sees '漢字'
	assert_equal "$(in_tmux display -p '#{pane_title}' | grep -cx x)" 0
}

@test "the screen agrees with the events at 80 by 24 in ASCII without colour, and follows a resize" {
	random_picture trace 3 >t.ev
	on_screen 'TERM=vt100 evview -b 1ms -e 201ms t.ev'
	sees 'keys'
	screen | head -n 23 | random_picture check 3 1000000 201000000 80
	assert_equal "$(in_tmux capture-pane -p -e | grep -c $'\033\\[[34][0-8]')" 0
	in_tmux resize-window -x 150 -y 30
	await eval 'screen | sed -n 30p | grep -q keys'
	screen | head -n 29 | random_picture check 3 1000000 201000000 150
}

@test "Perfetto's keys, the arrows and the mouse zoom and pan" {
	view_step
	while read -r key window; do
		press "$key"
		sees "step.ev +$window"
	done <<-'END'
		w \+250us to \+750us
		d \+375us to \+875us
		Left \+250us to \+750us
		W \+375us to \+625us
		a \+313us to \+563us
		0 \+0ns to \+1ms
	END
	mouse 64 19 5
	sees '\+4us to \+504us'
	mouse 0 70 5
	mouse 32 39 5
	mouse 0 39 5 m
	sees '\+254us to \+754us'
	press s s
	sees '\+0ns to \+1ms'
	press -l $'\033[M`3%' # the same turn of the wheel, as older terminals send it
	sees '\+4us to \+504us'
}

@test "a chosen slice shows its times and arguments, and leads to its relatives and along its flow" {
	view_step
	press Down
	sees 'start \+0ns +duration 1ms +self 250us +cat loop +number 7'
	press Down
	sees 'start \+400us +duration 500us +self 490us'
	press ']'
	sees 'start \+600us +duration 300us +self 300us +grid 64'
	press '['
	sees 'start \+450us +duration 10us'
	press u
	sees 'start \+400us'
	press ,
	sees 'file a.txt'
	press '*'
	sees 'file b.txt'
	press '*'
	sees 'went on from the start'
	press 0
	click 60 "$(screen | grep -n worker | cut -d : -f 1)"
	sees 'grid 64'
	press f
	sees '\+563us to \+938us'
	press i
	sees 'on the clock +600000ns'
}

@test "a search goes from slice to slice, and says when there is none" {
	view_step
	press / L O A Enter
	sees 'file a.txt'
	press n
	sees 'file b.txt'
	press N
	sees 'file a.txt'
	press / z z Enter
	sees 'no slice has "zz" in its name'
}

@test "tracks fold, pin and filter, and ? lists the keys" {
	view_step
	press Down Enter
	loses compute
	sees '^ main +\+2 '
	press Tab p
	await eval 'screen | sed -n 3p | grep -q "^.worker"'
	press '&' h e a p Enter
	loses main
	sees 'heap used'
	click 3 4
	loses 'heap used'
	press '?'
	sees 'pin the track'
	sees 'save for Perfetto'
}

@test "the table and the flame graph are those of the visible or marked range" {
	view_step -b 200us -e 700us
	press t
	sees '1 +500us +100us .* step'
	sees '1 +300us +290us .* compute'
	sees '1 +100us +100us .* kernel'
	press s
	sees 'by self'
	await eval 'screen | sed -n 3p | grep -q compute'
	press Enter
	sees 'start \+400us'
	press m g
	sees '800 .*s in slices'
	press o
	sees '500 .*s in slices'
}

@test "x saves the range for Perfetto, and shows a command that does the same" {
	given_step
	mv step.ev "./-it's a \$step.ev"
	echo mine >"./-it's a \$step.1.pftrace"
	on_screen 'evview -w compute ./-it*.ev'
	sees compute
	press x
	sees 'does the same'
	press q q
	assert_ends 0
	assert_equal "$(cat ./*.1.pftrace)" mine
	mv ./*.2.pftrace saved
	assert_equal "$(evstat -q -c total saved | grep -c $'^500000\t\\(step\\|compute\\)')" 2
	sh -c "$(in_tmux capture-pane -p -J | grep evcut)"
	cmp saved ./*.2.pftrace
}

# The query may end before it is caught, and is then asked for again.
has_stopped_a_query() {
	press t
	pkill -STOP -P "$(cat pid)"
}

@test "keys are answered while a long query runs, and leaving the table ends it" {
	needs pkill
	awk 'BEGIN { for (i = 0; i < 1000000; i++) printf "X\t%d\t5\t1\t1\tn%d\n", 10 * i, i % 50000 }' | evindex >t.ev.zst
	on_screen 'sh -c "echo \$\$ >pid; exec evview t.ev.zst"'
	sees keys
	await has_stopped_a_query
	sees 'adding up, [0-9]+ s'
	press '?'
	sees 'go to its longest slice'
	press q q w
	sees '\+2.5ms to \+7.5ms'
	run -1 pkill -0 -P "$(cat pid)"
}

@test "a trace from a pipe is shown, and one that is partial says so" {
	on_screen "head -c 500 '$FIXTURES/before.ev' | evview"
	sees 'standard input +partial'
	press q
	assert_ends 3
}

@test "the terminal is as it was after quitting, Ctrl-C, and any signal that can be caught" {
	given_step
	for way in q C-c TERM HUP ABRT; do
		on_screen 'sh -c "ulimit -c 0; echo \$\$ >pid; exec evview step.ev"'
		sees compute
		await has_flags '1 0 1 1'
		case $way in
		q | C-c) press "$way" && assert_ends 0 ;;
		*) kill "-$way" "$(cat pid)" && assert_ends $((128 + $(kill -l "$way"))) ;;
		esac
	done
}

@test "a tiny terminal, and one that terminfo lacks, take every key" {
	given_step
	for size in '1 1' '9 3' '30 6'; do
		on_screen 'TERM=no-such-terminal LC_ALL=C.UTF-8 evview step.ev'
		sees compute
		in_tmux resize-window -x "${size% *}" -y "${size#* }"
		press Down Down w f . , u m M p Enter z PgDn PgUp Tab BTab '*' ']' i Escape '?' Escape
		press t Down s Escape g Down Right w r Escape
		mouse 64 1 1
		click 2 2
		in_tmux resize-window -x 80 -y 24
		press '?'
		sees 'the flame graph'
		press C-c
		assert_ends 0
	done
}

@test "an XSpace gets its flows, and the command that saves it asks for them too" {
	on_screen "evview '$FIXTURES/train.xplane.pb'"
	sees keys
	press x
	sees 'ev2pftrace --add-flows'
	assert [ "$(any2ev train.1.pftrace | grep -c '^s')" -gt 0 ]
}
