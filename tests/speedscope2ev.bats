#!/usr/bin/env bats

load support/common
load support/stacks

# Prints a file with the frames a, b and c, and one profile with the members in $1.
file_with() {
	echo '{"shared": {"frames": [{"name": "a", "file": "a.rb", "line": 3, "col": 2}, {"name": "b"}, {"name": "c"}]},'
	echo "\"profiles\": [{$1}]}"
}

# Prints the member for events such as O0@5.
with_events() {
	echo "\"events\": [$(sed -E 's/([OC])([0-9]+)@([^ ]+)/{"type": "\1", "frame": \2, "at": \3},/g; s/,$//' <<<"$*")]"
}

@test "samples with times follow one another, and an empty one leaves a gap" {
	run -0 speedscope2ev "$FIXTURES/worker.speedscope.json"
	assert_has_events 'P|-|-|1|-|worker.py' 'T|-|-|1|1|MainThread' 'T|-|-|1|2|Uploader' \
		'I|10000000|-|1|1|decode|@stack=main;load;decode|@weight=10000000|@unit=ns|@source=worker.py:40;worker.py:12;json/decoder.py:337' \
		'I|40000000|-|1|1|train|@stack=main;train|@weight=20000000|@unit=ns|@source=worker.py:40;worker.py:25'
	assert_trailer speedscope.empty_stacks=1
}

@test "other samples have no times, and keys may come in any order" {
	for units in none:samples bytes:bytes; do
		run -0 speedscope2ev < <(file_with '"weights": [2, 3.0], "samples": [[1], [1, 2]], "unit": "'"${units%:*}"'"')
		assert_events "I|0|-|1|1|b|@stack=b|@weight=2|@unit=${units#*:}" "I|0|-|1|1|c|@stack=b;c|@weight=3|@unit=${units#*:}"
	done
}

@test "events become begins and ends, at exact times" {
	run -0 speedscope2ev < <(file_with "$(with_events O0@1700000000000.000001 O1@1700000000001 C1@1700000000002 \
		C0@1.700000000003e12)"', "unit": "milliseconds"')
	assert_events 'B|1700000000000000001|-|1|1|a|file=a.rb|line=3|column=2' 'B|1700000000001000000|-|1|1|b' \
		'E|1700000000002000000|-|1|1|b' 'E|1700000000003000000|-|1|1|a'
}

@test "events in bytes become samples, and those with no unit are times, with a warning" {
	run -0 speedscope2ev < <(file_with "$(with_events O1@0 O2@2 C2@7 C1@7)"', "unit": "bytes"')
	assert_events 'I|0|-|1|1|b|@stack=b|@weight=2|@unit=bytes' 'I|0|-|1|1|c|@stack=b;c|@weight=5|@unit=bytes'
	run -0 --separate-stderr ev2fold < <(file_with "$(with_events O1@0 C1@7)"', "unit": "none"')
	assert_stacks 'b 7'
	assert_said 'took its values as nanoseconds'
}

@test "events that make no sense are reported, and the rest still nest" {
	run -3 --separate-stderr ev2fold < <(
		file_with "$(with_events O0@0 C2@1 O1@2 O7@null C0@5 O2@4 C2@9)"', "unit": "nanoseconds"')
	assert_stacks 'a 2' 'a;b 3' 'c 4'
	assert_said 'byte [0-9]+: an event closes a frame that is not open.*no valid.*before those inside.*lies before'
}

@test "a frame that is never closed lasts until the end of its profile" {
	for case in milliseconds:000000 bytes:; do
		run -0 --separate-stderr ev2fold < <(file_with "$(with_events O0@0 O1@5 C1@9)"', "endValue": 100, "unit": "'"${case%:*}"'"')
		assert_stacks "a 96${case#*:}" "a;b 4${case#*:}"
		assert_said 'a frame is never closed'
	done
}

@test "a bad sample takes its weight with it" {
	run -3 --separate-stderr ev2fold < <(file_with '"samples": [[0], 5, [0, "x"], [9], [1]], "weights": [1, 2, 3, 4, 5, 6]')
	assert_stacks '[frame 9] 4' 'a 1' 'b 5'
	assert_said 'not an array of frames.*2 in all.*lacks frame 9.*more weights than samples'
}

@test "a file that is cut keeps its samples, and never passes for whole" {
	run -3 --separate-stderr ev2fold < <(head -n 4 "$FIXTURES/worker.speedscope.json")
	assert_stacks '[frame 0];[frame 1] 1' '[frame 0];[frame 1];[frame 2] 2' '[frame 0];[frame 3] 1'
	file_with "$(with_events O0@0 O1@2 C1@3 C0@5)" | tr -d '\n' >evented
	run -0 replay speedscope evented cuts
	assert_output ''
}

@test "a byte order mark and CRLF change nothing" {
	{ printf '\xef\xbb\xbf' && sed 's/$/\r/' "$FIXTURES/worker.speedscope.json"; } >saved
	any2ev saved | cmp - <(any2ev "$FIXTURES/worker.speedscope.json")
}

@test "real files have the stacks that speedscope finds" {
	needs_corpus
	needs_browser
	files=("$EVTOOLS_CORPUS"/stacks/{evented,two-sampled}.speedscope.json)
	# The second is in seconds.
	{ ev2fold -q "${files[0]}" && ev2fold "${files[1]}" | sed 's/000000000$//'; } | add_stacks >ours
	browser speedscope "${files[@]}" | add_stacks | diff - ours
}

@test "an event of a known shape is read as one with a further member is" {
	for more in '' ',"x":[1]'; do
		awk -v more="$more" 'BEGIN {
			printf "{\"$schema\":\"https://www.speedscope.app/file-format-schema.json\","
			printf "\"shared\":{\"frames\":[{\"name\":\"a\"},{\"name\":\"b\"}]},"
			printf "\"profiles\":[{\"type\":\"evented\",\"unit\":\"microseconds\",\"events\":[\n"
			for (i = 0; i < 400; i++) {
				at = i % 7 ? i : i % 3 ? i ".25" : i "e0"
				printf i % 5 ? "{\"type\":\"%s\",\"frame\":%d,\"at\":%s%s}" : "{\"type\": \"%s\", \"frame\": %d, \"at\": %s%s}",
					i == 300 ? "?" : i % 2 ? "C" : "O", int(i / 2) % 2, at, more
				print i < 399 ? "," : "]}]}"
			}
		}' >in.json
		run -3 --separate-stderr speedscope2ev in.json
		assert_line $'B\t14250\t-\t1\t1\tb'
		assert_equal "$(grep -c '^[BE]' <<<"$output")" 398
		echo "$output" >"out${#more}"
	done
	cmp out0 out8
}
