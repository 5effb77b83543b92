#!/usr/bin/env bats
# Cut and damaged input, through the fuzz targets.

load support/common

@test "a fixture cut at any byte gives sound events, and is whole only where no reader could tell" {
	for file in "$FIXTURES"/*.*; do
		[[ $file != *.py && $file != *.md ]] || continue
		python3 "$ROOT/tests/support/boundaries.py" "$file" >unseen
		replay any "$file" cuts >passed
		assert_equal "$file: $(grep -Fxv -f unseen passed | xargs)" "$file: "
	done
}

@test "every reader of ev survives a stream cut at any byte" {
	run -0 replay ev "$FIXTURES/every-kind.ev" cuts
	assert_output ''
}

@test "an indexed file that is cut at any byte gives sound events, and is whole only once its text is" {
	evindex -o indexed "$FIXTURES/every-kind.ev"
	text_end=$(python3 "$ROOT/tests/support/index_file.py" frames indexed | awk '$1 == "P" { print $2; exit }')
	assert_equal "$(replay any indexed cuts | sed -n 1p)" "$text_end"
}

@test "an index with a wrong byte under a right checksum is harmless" {
	for ((i = 0; i < 60; i++)); do
		{ head -c $((i % 10 ? 3001 : 1000)) "$FIXTURES/every-kind.ev" &&
			printf '%b' "\\0000\\0$(printf '%03o' $((i % 3)))\\0$(printf '%03o' $((i * 4)))\\0000\\0$(printf '%03o' $((i * 37 % 256)))"; } >changed
		replay index changed
	done
}

@test "what the fuzzer once found is harmless" {
	for file in "$FIXTURES"/cases/*; do
		name=${file##*/}
		replay "${name%%-*}" "$file"
	done
}
