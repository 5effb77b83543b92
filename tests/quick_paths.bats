#!/usr/bin/env bats
# Each tuned path gives what the general path gives.

load support/common

make_pair() {
	PYTHONPATH=$FIXTURES python3 "$ROOT/tests/support/random_traces.py" "$1"
}

# The output, the exit status and the messages, but for offsets, which differ between the spellings.
assert_same_for_pair() {
	local side
	for side in quick general; do
		{ "$@" <$side 2>&1 >$side.out || echo "exit $?"; } | sed 's/byte [0-9]*//' >$side.said
	done
	cmp quick.out general.out
	assert_equal "$(cat quick.said)" "$(cat general.said)"
	(($(wc -l <quick.out) > 5000))
}

@test "ev text is read alike by each vector path and by the general reader" {
	make_pair lines
	for path in portable baseline avx2; do
		EVTOOLS_VECTORS=$path assert_same_for_pair evcut
	done
	grep -q 'skipped the line' quick.said
}

@test "plain slices are written to JSON as any event is" {
	make_pair slices
	assert_same_for_pair ev2json
}

@test "an XSpace's recent stats give the arguments and flows that parsing them does" {
	make_pair xspace
	for option in -f -a -s; do
		assert_same_for_pair xplane2ev $option
	done
}

@test "Fuchsia's bare calls are read as any event is" {
	make_pair fxt
	assert_same_for_pair fxt2ev
}

@test "ISA-L unpacks what zlib does, however gzip is damaged or arrives" {
	gzip_damage
}
