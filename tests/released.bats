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

# Between them, these have every field of our own that the release wrote.
@test "the Perfetto traces of release 3192748 give back the ev text that went in" {
	cd "$ROOT/tests/released/3192748"
	for source in {mixed,window,every-record.fxt,frames.pftrace,late-frame.ftrace,late-frame.pftrace}.ev; do
		trace=$source.pftrace
		[ -f "$trace" ] || trace=${source%.ev}.pftrace
		run -0 pftrace2ev "$trace"
		python3 "$ROOT/tests/support/same_events.py" "$source" <<<"$output"
		diff <(grep '^[PT]' "$source" | sort -u) <(grep '^[PT]' <<<"$output" | sort)
	done
}

@test "such a trace is partial if the text that holds its scheduling is gone" {
	python3 "$ROOT/tests/support/pftrace_fields.py" packets 25974 <"$ROOT/tests/released/3192748/window.ev.pftrace" >in
	run -3 --separate-stderr pftrace2ev in
	assert_said "the ev text that holds this trace's scheduling, frames or logs is missing"
}
