#!/usr/bin/env bats
# Scripts written against a release keep working, and its ev files keep opening.
# See released/README.md.

load support/common

transcripts() {
	python3 "$ROOT/tests/released/transcripts.py" "$@"
}

@test "released command lines and ev files give what they gave, or its marked correction" {
	transcripts run "$BUILD"
}

@test "no released case, input or ev file was edited or removed" {
	transcripts seals
}

@test "every released program and option has a case" {
	transcripts coverage
}
