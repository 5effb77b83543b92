#!/usr/bin/env bats

load support/common

# Converts the bytes that a Python expression makes, which must give exit status $1.
convert() {
	build spall "$2" >in
	run "-$1" --separate-stderr spall2ev in
}

@test "version 3 gives names, slices across buffers, and the slice left open" {
	run -0 --separate-stderr spall2ev "$FIXTURES/engine.spall"
	# A tick is 2.5 ns.
	assert_has_events 'P|-|-|40|-|engine' 'T|-|-|40|41|main' 'T|-|-|40|42|loader' \
		'X|2500|2250|40|41|frame|args=number 1' 'X|2500|750|40|41|update' \
		'X|2750|3502.5|40|42|load|args=café.png' 'X|6500|500|40|42|wait|@open=end'
	assert_equal "$(grep -c '^X' <<<"$output")" 9
	assert_silent
}

@test "version 1 counts in microseconds, with fractions, and mixes threads" {
	run -0 --separate-stderr spall2ev "$FIXTURES/engine-v1.spall"
	assert_events 'X|6250|2750|40|41|draw' 'X|5500|4000|40|42|load' \
		'X|5000|5000|40|41|frame|args=number 1'
	assert_silent
}

@test "times never pass through a double" {
	convert 0 'header(3, 1) + buffer(1, 1, begin(2**63 - 2, b"a"), end(2**63 - 1))'
	assert_events 'X|9223372036854775806|1|1|1|a'
	convert 0 'header(1, 0.001) + begin_v1(1, 1, -3, b"a") + end_v1(1, 1, 2**53 - 1)'
	assert_events 'X|-3|9007199254740994|1|1|a'
}

@test "of slices with the same edges the parent comes first, so stacks stay upright" {
	convert 0 'header(3, 1) + buffer(1, 1, begin(0, b"a"), begin(0, b"b"), begin(0, b"c"), end(5),
		end(5), begin(5, b"none"), end(5), end(5), begin(6, b"d"), begin(6, b"e"), end(7))'
	assert_events 'X|5|0|1|1|none' 'X|0|5|1|1|a' 'X|0|5|1|1|b' 'X|0|5|1|1|c' \
		'X|6|1|1|1|d|@open=end' 'X|6|1|1|1|e'
}

@test "any bytes stay text, and padding is passed over" {
	convert 0 'header(3, 1) + buffer(1, 1, begin(0, b"a\tb\xff", b"42"), pad(9), end(1))'
	assert_events "X|0|1|1|1|a\\tb\\xff|args='42"
}

@test "an end with no begin, and one before its begin, are counted" {
	convert 0 'header(3, 1) + buffer(1, 1, end(1), begin(5, b"a"), end(4))'
	assert_events 'X|5|0|1|1|a'
	assert_trailer order.lone_ends=1 spall.backward_slices=1
}

@test "a time out of range costs its slice alone" {
	convert 3 'header(1, 1) + begin_v1(1, 1, 1, b"a") + begin_v1(1, 1, float("nan"), b"b") +
		end_v1(1, 1, 2) + begin_v1(1, 1, 2, b"c") + end_v1(1, 1, 1e300) + end_v1(1, 1, 3)'
	assert_events 'X|1000|2000|1|1|a'
	assert_trailer spall.bad_times=2
}

@test "a bad record costs the rest of its buffer, or in version 1 of the file" {
	convert 3 'header(3, 1) + buffer(1, 1, begin(0, b"a"), b"\5junk") + buffer(1, 1, end(3)[:4]) +
		buffer(1, 1, end(4))'
	assert_events 'X|0|4|1|1|a'
	assert_said '^spall2ev: in: byte 64: a record has the unknown type 5.*\(2 in all\)$'
	convert 3 'header(1, 1) + begin_v1(1, 1, 0, b"a") + b"\0" + end_v1(1, 1, 1)'
	assert_events 'X|0|0|1|1|a|@open=end'
	assert_said 'byte 53: .* skipped the rest of the file'
}

@test "another version, a bad tick and an auto-tracing file are refused by name" {
	convert 1 'header(2, 1)'
	assert_said 'this is Spall version 2'
	convert 1 'header(3, 0)'
	assert_said 'gives a tick the length 0'
	convert 1 'b"\x0d\xf0\xad\xab" + bytes(28)'
	assert_said 'auto-tracing'
}

# Prints the lengths at which a cut file passes for whole.
unseen_cuts() {
	local size status
	for size in $(seq "$(wc -c <"$1")"); do
		status=0
		head -c "$size" "$1" | spall2ev -q >/dev/null 2>&1 || status=$?
		[[ $status == [13] ]] || printf '%s ' "$size"
	done
}

@test "a cut is seen everywhere but between records, or in version 3 between buffers" {
	assert_equal "$(unseen_cuts "$FIXTURES/engine-v1.spall")" '32 65 89 113 130 147 164 '
	convert 0 'header(3, 1) + buffer(1, 1, thread_name(b"t"), begin(0, b"a")) + buffer(1, 1, end(1))'
	assert_equal "$(unseen_cuts in)" '32 67 96 '
}

@test "real captures are read to the last byte, with a slice for each begin" {
	needs_corpus
	for file in "$EVTOOLS_CORPUS"/spall/*; do
		spall2ev -q "$file" >out
		assert_equal "$(grep -c '^X' out)" "$(gzip -dcf "$file" | python3 -c '
import sys
data = sys.stdin.buffer.read()
v1, at, end, begins = data[8] == 1, 32, 32, 0
while at < len(data):
    if not v1 and at == end:
        at, end = at + 20, at + 20 + int.from_bytes(data[at:at + 4], "little")
    elif data[at] == 3:
        at, begins = at + (20 if v1 else 11), begins + 1
        at += data[at - 2] + data[at - 1]
    else:
        at += (17 if v1 else 9) if data[at] == 4 else 2 + data[at + 1]
print(begins)')"
	done
}
