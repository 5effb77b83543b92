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

@test "what the fuzzer once found is harmless" {
	for file in "$FIXTURES"/cases/*; do
		name=${file##*/}
		replay "${name%%-*}" "$file"
	done
}
