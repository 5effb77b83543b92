#!/usr/bin/env bats
# Scripts written against a release keep working, and the files that it wrote keep opening.
# See released/README.md.

load support/common

transcripts() {
	python3 "$ROOT/tests/released/transcripts.py" "$@"
}

@test "released command lines and stored files give what they gave, or its marked correction" {
	transcripts run "$BUILD"
}

@test "no released case, input or stored file was edited or removed" {
	transcripts seals
}

@test "every released program and option has a case" {
	transcripts coverage
}
