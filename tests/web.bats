#!/usr/bin/env bats
# The page of `make web`, opened from disk with the network blocked. Starting a browser is slow, so each
# test does several things in one.

load support/common

PAGE=$ROOT/build/web/evtools.html
export PATIENCE_SECONDS=200

needs_page() {
	needs chromium node
	needs_plain_build
	[ -f "$PAGE" ] || skip 'make web has not been run'
	[ -d "${NODE_PATH:-}/playwright-core" ] || skip 'playwright-core is not in NODE_PATH'
}

# Does the steps of scripts/drive-page.mjs, and sets $output and $lines.
drive() {
	run "$ROOT/scripts/drive-page.mjs" "$PAGE" "$@"
	assert_success
}

# Runs the commands in $output, which the page showed for the $1 files that it saved in "page".
assert_commands_give_the_same() {
	local saved=(page/*)
	assert_equal "${#saved[@]}" "$1"
	sh -ec "$output" 2>/dev/null
	for file in "${saved[@]#page/}"; do
		cmp <(zstd -dcf <"page/$file") <(zstd -dcf <"$file")
	done
}

# The steps for each file: open it, and save it as ev text.
steps_to_read() {
	for file; do
		printf '%s\n' "open=$file" choose=#format,ev save=page
	done
}

@test "the page is one file under 3 MB, and works from a plain host too" {
	needs_page
	assert [ "$(wc -c <"$PAGE")" -lt 3000000 ]
	drive hosted 'text=#formats li' click=#sample 'text=.summary .head'
	assert_equal "${#lines[@]}" $(($(evtools --formats | cut -f 2 | grep -cv '^-$') + 1))
	assert_line 'rank1.json|Chrome trace JSON · 17.8 kB'
}

@test "the page reads every format as the programs do, compressed or not" {
	needs_page
	local count=0 files=() steps
	while read -r fixture; do
		files+=("$((count += 1))-$fixture")
		cp "$FIXTURES/$fixture" "${files[-1]}"
	done < <(awk '$1 ~ /2ev$/ { print $2 }' "$ROOT/tests/programs.tsv" | sort -u &&
		printf '%s\n' cpu.perf.txt raw.spe every-kind.ev)
	assert_equal "$(for file in "${files[@]}"; do evtools --format-of "$file" || true; done | sort -u)" \
		"$(evtools --formats | awk '$2 != "-" { print $1 }' | sort)"

	gzip <"$FIXTURES/page.json" >a.json.gz
	zstd <"$FIXTURES/calls.fxt" >b.fxt.zst
	# Each type is a pair of the one before, so the second name stands for gigabytes, and is given up.
	printf 'app 7 1.000000: 1 cycles:\n\t1 %s (app)\n\t2 %s (app)\n\n' _ZN4shop4cart3addEi \
		"_Z1fISt4pairIiiE$(for id in {1..9} {A..Z}; do printf 'S0_IS%s_S%s_E' "$id" "$id"; done)Evv" >mangled.txt
	xz <"$FIXTURES/page.json" >c.json.xz
	bzip2 <"$FIXTURES/page.json" >d.json.bz2
	lz4 <"$FIXTURES/page.json" >e.json.lz4
	cp "$FIXTURES/rank0.ev" ränk0.ev
	LC_ALL=C.UTF-8 python3 -m zipfile -c f.zip ränk0.ev a.json.gz
	tar -czf g.tar.gz -C "$FIXTURES" ranks
	files+=(a.json.gz b.fxt.zst c.json.xz d.json.bz2 e.json.lz4 f.zip g.tar.gz mangled.txt)
	mapfile -t steps < <(steps_to_read "${files[@]}")
	drive "${steps[@]}"
	assert_commands_give_the_same "${#files[@]}"
	grep -q '@stack=_Z1f.*;shop::cart::add' page/mangled*.ev
}

@test "the page writes every format as the programs do" {
	needs_page
	local steps=()
	cp "$FIXTURES/every-kind.ev" "./-it's.ev"
	for format in $(evtools --formats | awk '$3 != "-" { print $1 }'); do
		steps+=("choose=#format,$format" save=page)
	done
	drive "open=-it's.ev" "${steps[@]}"
	assert_commands_give_the_same $((${#steps[@]} / 2))

	# Chromium lets one page start only ten downloads in a second.
	rm -r page
	drive "open=-it's.ev" choose=#format,csv choose=#packing,.gz save=page choose=#packing,.zst save=page
	assert_commands_give_the_same 2
}

@test "a dropped trace is summed up with no click, and its table sorts and searches" {
	needs_page
	drive "drop=$FIXTURES/before.ev" 'text=.figures' 'text=#names tr' flame 'text=#devices' \
		'click=#names th >> text=count' 'text=#names tbody tr:first-child' \
		'click=#names th >> text=name' 'text=#names tbody tr:first-child' 'type=#search,RE' 'text=#names td.text'
	assert_output - <<-'END'
		span|25.3 ms|events|11|processes|1|tracks|2|slices|11
		name|self|count|total|mean|median|p99|max
		render|9.7 ms|2|9.7 ms|4.85 ms|4.8 ms|4.9 ms|4.9 ms
		query|9.5 ms|3|9.5 ms|3.17 ms|3.2 ms|3.4 ms|3.4 ms
		parse|1.7 ms|2|1.7 ms|850 µs|800 µs|900 µs|900 µs
		flush|1.3 ms|2|1.3 ms|650 µs|600 µs|700 µs|700 µs
		request|1.1 ms|2|22 ms|11 ms|9.6 ms|12.4 ms|12.4 ms
		all
		flush
		request
		parse
		query
		render
		query|9.5 ms|3|9.5 ms|3.17 ms|3.2 ms|3.4 ms|3.4 ms
		flush|1.3 ms|2|1.3 ms|650 µs|600 µs|700 µs|700 µs
		render
		request
	END
}

@test "two files are compared or merged, and accelerators get their breakdown" {
	needs_page
	cp "$FIXTURES"/{before,after}.ev "$FIXTURES"/ranks/* .
	drive open=before.ev,after.ev 'text=#names tbody tr:first-child' click=#swap 'text=#names tbody tr:last-child' \
		open=rank0.json,rank1.json 'text=#devices tbody tr:first-child' choose=#view,merge choose=#alignment,-z \
		choose=#format,json save=page
	assert_line -n 0 'query|+5.7 ms|9.5 ms|15.2 ms|+60.0%'
	assert_line -n 1 'query|-5.7 ms|15.2 ms|9.5 ms|-37.5%'
	# From the first copy at 0.6 ms to the last optimizer at 30.2 ms. Each of 3 steps computes for 5.5 ms,
	# reduces for 4.85 ms, of which 1 ms is hidden, and copies for 0.2 ms.
	assert_line -n 2 'rank0|GPU:0|0|29.6 ms|950 µs|16.5 ms|14.6 ms|600 µs|3 ms'
	output=${lines[3]}
	assert_output 'evmerge -z rank0.json rank1.json | ev2json -l -o merged.json'
	assert_commands_give_the_same 1
}

@test "a trace is cut by a dragged window, by processes and to a size" {
	needs_page
	{
		ev '#ev|1'
		for i in {0..99}; do
			ev "X|$((i * 1000))|$((i == 99 ? 1000 : 100 + i))|$((i % 2 ? 7 : 8))|1|step$i" "I|$((i * 1000))|-|a*|1|tick"
		done
		ev 'I|0|-|ab|1|other' '#end|1|-|-|-|-'
	} >steps.ev
	drive open=steps.ev drag=0.25,0.5 'text=#cut code' 'text=#kept' 'text=#names .rows' \
		click=#uncut 'click=#process-choice summary' 'click=#processes >> text=a*' 'text=#cut code' 'text=#kept' \
		type=#to,10us 'text=#kept' type=#to,soon 'text=#cut .message' \
		type=#to, 'type=#size,1 KB' choose=#format,json save=page
	assert_line -n 0 'evcut -b +25us -e +50us steps.ev'
	assert_line -n 1 --partial 'Kept 50 of 201 events'
	assert_line -n 2 '12 of 26|Show more'
	assert_line -n 3 "evcut -x 'process=a\\*' steps.ev"
	assert_line -n 4 --partial 'Kept 101 of 201 events'
	assert_line -n 5 --partial 'Kept 11 of 201 events'
	assert_line -n 6 "$(evcut -e +soon steps.ev 2>&1)"
	output=${lines[7]}
	assert_output --partial ' -B 1K '
	assert_commands_give_the_same 1
}

@test "a wrong, empty or damaged file gets the programs' message, and the page goes on" {
	needs_page
	printf '\x89PNG\r\n\x1a\n' >picture.png
	: >empty
	head -c 1001 "$FIXTURES/calls.fxt" >cut.fxt
	# A length of 4 GiB and 2 bytes, which 32 bits would take for 2.
	printf '\x32\x82\x80\x80\x80\x10ab' | cat <(gzip -dcf "$FIXTURES/heap.pprof") - >long.pprof
	for file in picture.png empty cut.fxt long.pprof; do
		evstat -i "$file" 2>&1 >/dev/null | grep . || true
	done >want
	assert [ "$(wc -l <want)" -ge 4 ]

	drive open=picture.png text=.message,.figures,#tools open=empty text=.message,.figures,#tools \
		open=cut.fxt 'text=.summary .message' open=long.pprof 'text=.summary .message' \
		open=cut.fxt text=.partial choose=#format,ev save=page
	assert_equal "$(head -n -2 <<<"$output")" "$(cat want)"
	assert_regex "${lines[-2]}" '^Partial'
	output=${lines[-1]}
	assert_commands_give_the_same 1
}

@test "text from a trace stays text, and the page fits a phone and a keyboard" {
	needs_page
	local name='<img src=x onerror=alert(1)></title></script><script>alert(2)</script>'
	ev '#ev|1' "P|-|-|1|-|$name" "M|-|-|1|-|$name" "X|0|5|1|1|$name" "X|0|4|2|1|$(printf '%0500d' 0)" $'X|0|1|3|1|0\xe2\x80\xaegnp.exe' \
		"$name" '#end|1|-|-|-|-' >'<b onclick=alert(3)>.ev'
	drive size=360,700 overflow 'open=<b onclick=alert(3)>.ev' 'click=#process-choice summary' 'click=.summary summary' \
		overflow 'text=.summary h2' 'text=#names tbody tr:first-child .text' 'text=#processes label:first-child bdi' \
		'text=#names tbody tr:last-child .text' 'text=main :is(img, b, script)' flame
	assert_equal "$(head -n 5 <<<"$output")" "$(printf '%s\n' false false '<b onclick=alert(3)>.ev' "$name" "$name [1]")"
	assert_line -n 5 '0\xe2\x80\xaegnp.exe'
	assert_line -n 6 all
	assert_equal "${lines[-1]}" "$name"

	drive keys=Tab,Tab,Enter keys=Tab,Tab,Tab,1,m,s,Enter 'text=#cut code'
	assert_output 'evcut -b +1ms rank1.json'
}

@test "a click hands the trace to Perfetto, and nothing else does" {
	needs_page
	cp "$FIXTURES/page.json" .
	drive open=page.json text=#perfetto-hint "perfetto=$ROOT/tests/web/viewer" viewer-text=output
	assert_line -n 0 'This opens another site, ui.perfetto.dev, and gives it the trace.'
	assert_line -n 1 "$(ev2pftrace -q page.json | sha256sum | cut -d ' ' -f 1) page.pftrace"
}

@test "a large trace can be cancelled, and goes to the browser's storage where it can" {
	needs_page
	# Out of order, and more than is sorted in memory.
	awk 'BEGIN {
		print "#ev\t1"
		for (i = 0; i < 300000; i++) printf "X\t%d\t5\t1\t%d\tf%d\tpad=x%0250d\n", i * 7919 % 300000 * 10, i % 3, i % 7, i
		print "#end\t1\t-\t-\t-\t-"
	}' >large.ev
	# Garbage is collected all the time, which must not lose a read that is waited for.
	drive 'worker=setInterval(() => gc({ type: "major", execution: "async" }), 100)' \
		'open&=large.ev' 'click=#progress button' text=.message focused keys=Enter 'text=.figures div:nth-child(2)' \
		choose=#format,json save=page stored caches
	assert_line -n 0 'Cancelled. Start again'
	assert_line -n 1 'Start again'
	assert_line -n 2 'events|300,000'
	# The result alone is over 80 MB, and no cache has a name by which it could outlast the page.
	assert [ "${lines[4]}" -ge 70 ]
	assert_line -n 5 0
	output=${lines[3]}
	assert_commands_give_the_same 1

	drive 'worker=delete WebAssembly.Suspending' open=large.ev choose=#format,ev save=page stored
	assert_line -n 1 0
	output=${lines[0]}
	assert_commands_give_the_same 2
}

@test "past the browser's limit, the page gives the command to run instead" {
	needs_page
	# Its window is 2 GiB, which needs 64 bits.
	zstd -q --long=31 <"$FIXTURES/before.ev" --no-content-size -o wide.ev.zst
	drive open=wide.ev.zst text=.error
	assert_line --partial 'more memory than the browser gives a page. Run this in a terminal instead:|evstat -i wide.ev.zst'
	evstat -i wide.ev.zst >/dev/null
}

@test "a scratch file of the page reads back what was written at any offset" {
	needs node esbuild
	esbuild --log-level=warning --bundle --format=esm "$ROOT/cmd/web/worker/written_file.js" >written_file.mjs
	node "$ROOT/tests/web/written_file.mjs" "$PWD/written_file.mjs" at-once
	node "$ROOT/tests/web/written_file.mjs" "$PWD/written_file.mjs" waiting
}
