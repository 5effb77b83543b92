#!/usr/bin/env bats

load support/common
load support/stacks

# Each box of the picture on standard input, which must be sound XML, as "row|x|width|class|name|figures".
boxes() {
	python3 -c 'import sys, xml.etree.ElementTree as tree
for box in tree.parse(sys.stdin.buffer).find("*[@id=\"frames\"]"):
	print(int(box.get("y")) // 20, box.get("x"), box.get("width"), box.get("class"), *box[0].text.split("\n"), sep="|")'
}

without_colours() {
	boxes | cut -d '|' -f 1-3,5-
}

@test "a box lies under its caller, as wide as its share, with exact figures" {
	run -0 without_colours < <(ev 'X|0|4000001|1|1|m' 'X|0|1000000.25|1|1|z' 'X|2000000|2000000.5|1|1|a' | ev2svg)
	assert_stacks '0|0%|100%|all|4.000001 ms (100.00%), self 0 ns' '1|0%|100%|m|4.000001 ms (100.00%), self 1.00000025 ms' \
		'2|0%|50%|a|2.0000005 ms (50.00%), self 2.0000005 ms' '2|50%|25%|z|1.00000025 ms (25.00%), self 1.00000025 ms'
	run -0 without_colours < <(samples '0 a 1234567 @unit=bytes' '0 a;b 1 @unit=bytes' | ev2svg)
	assert_line '1|0%|100%|a|1,234,568 bytes (100.00%), self 1,234,567 bytes'
}

@test "a name has one colour, wherever and whenever it is drawn" {
	ev2svg "$FIXTURES/server.folded" | boxes >one
	samples '0 x;compare_keys 1' | ev2svg | boxes >other
	assert_equal "$(grep -hF '|compare_keys|' one other | cut -d '|' -f 4 | uniq -c | awk '{ print $1 }')" 3
	assert [ "$(cut -d '|' -f 4 one | sort -u | wc -l)" -gt 6 ]
}

@test "two inputs are compared by share, and what has gone is still drawn" {
	printf '%s\n' 'm;gone 10' 'm;grew 10' 'm;same 20' >before
	printf '%s\n' 'm;grew 500' 'm;same 500' >after
	run -0 boxes < <(ev2svg before after)
	assert_line '2|0%|12.5%|less4|gone|-25.00 points · before 10 samples (25.00%), self 10 samples · after 0 samples (0.00%), self 0 samples'
	assert_line --partial '2|12.5%|37.5%|more3|grew|+25.00 points'
	assert_line --partial '2|50%|50%|same|same|+0.00 points'
	run -1 ev2svg missing after
	run -1 ev2svg before missing
	run -2 ev2svg before after after
}

@test "anonymous functions are shown with their places" {
	run -0 without_colours < <(ev2svg "$FIXTURES/build.cpuprofile")
	assert_line --partial '|(anonymous) (file:///app/build.js:1)|10 ms'
	assert_line --partial '|compile|8 ms'
}

@test "negative weights and empty input give a warning and a sound picture" {
	run -0 --separate-stderr ev2svg -o out < <(samples '0 a 3' '0 a;b -5')
	assert_said 'negative weight'
	assert_equal "$(without_colours <out | tail -n 1)" '1|0%|100%|a|3 samples (100.00%), self 3 samples'
	run -0 --separate-stderr ev2svg -o out < <(ev 'I|0|-|1|1|mark')
	assert_said 'no stacks'
	assert_equal "$(boxes <out | wc -l)" 1
}

@test "the file stays under 3 MB, keeps the widest boxes, and says what it lacks" {
	awk 'BEGIN { long = sprintf("%2000s", ""); gsub(/ /, "\\&", long)
		for (i = 0; i < 60000; i++) print "m;f" i (i % 50 ? "" : long), 1; print "m;wide 40000" }' >in
	run -0 --separate-stderr ev2svg -v in -o out
	assert [ "$(wc -c <out)" -lt 3000000 ]
	boxes <out >drawn
	missing=$((60000 - $(grep -c '^2|.*|f[0-9]' drawn)))
	assert_said "svg.narrow_frames: $missing"
	grep -q "|rest|$missing more|" drawn
	grep -qF '|wide|40,000 samples (40.00%)' drawn
}

@test "in a browser it shows figures, zooms and searches, is legible in light and dark, and names stay text" {
	needs_browser
	name='<script>alert(1)</script>]]><img src=x onerror=alert(2)>&amp"'
	printf '%s\n' 'main;parse;read 20' 'main;parse 5' 'main;read;read 50' "main;$name"$'\x01\xef\xbf\xbf 25' >in
	ev2svg -T "$name" in -o out.svg
	run -0 browser flame out.svg hover=parse hover=alert 'search=^re' 'search=(1' contrast=light contrast=dark \
		click=parse key=Escape
	assert_line -n 0 'parse: 25 samples (25.00%), self 5 samples'
	assert_line -n 1 "$name"'\x01\uffff: 25 samples (25.00%), self 25 samples'
	assert_line -n 2 '3 boxes, 70.00% matched'
	assert_line -n 3 '1 boxes, 25.00% matched'
	assert_line -n 4 'legible on rgb(255, 255, 255)'
	assert_line -n 5 'legible on rgb(13, 17, 23)'
	assert_line -n 6 'all:100 main:100 parse:100 read:80'
	assert_line -n 7 --regexp '^all:100 main:100 <script>.*…:25 parse:25 read:20 read:50 read:50$'
}

@test "-r draws the reverse of the stacks, under any titles, and for two profiles" {
	diff <(ev2svg -r -t -d 2 -q "$FIXTURES/before.ev" | boxes | cut -d '|' -f 1-5) \
		<(ev2svg <(ev2fold -r -t -d 2 -q "$FIXTURES/before.ev") | boxes | cut -d '|' -f 1-5)
	printf '%s\n' 'm;a;x 1' 'm;b;x 3' >before
	printf '%s\n' 'm;a;x 2' 'm;y 2' >after
	printf '%s\n' 'x;a;m 1' 'x;b;m 3' >before.reversed
	printf '%s\n' 'x;a;m 2' 'y;m 2' >after.reversed
	diff <(ev2svg -r before after | boxes) <(ev2svg before.reversed after.reversed | boxes)
}

@test "-r on deep slices does not make the square of their boxes" {
	needs_plain_build
	awk 'BEGIN { for (i = 0; i < 4000; i++) printf "X\t%d\t%d\t1\t1\tf%d\n", i, 2 * (4000 - i), i }' >in
	within_memory 64 ev2svg -r in -o out
	grep -q 'not drawn: at least' out
	assert_equal "$(boxes <out | grep -c '^1|.*|f[0-9]*|2 ns (0.03%)')" 4000
}
