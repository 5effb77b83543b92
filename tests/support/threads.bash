# For the tests of threads. Runs that only agree could all be wrong, so each also has a known exit
# status, and the test goes on to look for a known value in "out" or "said".

# Runs the rest of the arguments with $1 threads, into "$2out" and "$2said". It must exit with $3.
run_with_threads() {
	local status=0
	EVTOOLS_THREADS=$1 "${@:4}" >"$2out" 2>"$2said" || status=$?
	[ "$status" = "$3" ] || fail "with $1 threads, ${*:4} exits $status, not $3: $(cat "$2said")"
}

assert_same_as_first() {
	cmp out other_out
	assert_equal "$(cat other_said)" "$(cat said)"
}

# A command exits with $1, and gives the same bytes and messages with any number of threads.
run_with_any_threads() {
	local count
	run_with_threads 1 '' "$@"
	for count in 2 5; do
		run_with_threads "$count" other_ "$@"
		assert_same_as_first
	done
}

from_file() {
	"${@:2}" <"$1"
}

from_pipe() {
	"${@:2}" < <(cat "$1")
}

# The same for a command that reads the file $2, whether as a file or through a pipe.
run_with_any_input() {
	run_with_any_threads "$1" from_file "${@:2}"
	run_with_threads 3 other_ "$1" from_pipe "${@:2}"
	assert_same_as_first
}
