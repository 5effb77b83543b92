# Loaded by every bats file.

bats_require_minimum_version 1.5.0
bats_load_library bats-support
bats_load_library bats-assert

ROOT=$(cd "$BATS_TEST_DIRNAME/.." && pwd)
BUILD=${EVTOOLS_BUILD:-$ROOT/build}
export ROOT BUILD FIXTURES=$ROOT/fixtures PATH=$BUILD/bin:$BUILD/test:$PATH LC_ALL=C
export PYTHONDONTWRITEBYTECODE=1

# Each test runs in an empty folder of its own, and sees a failure anywhere in a pipe.
# scripts/run-bats may choose the tests of a file by their numbers.
common_setup() {
	[[ -z ${EVTOOLS_CHOSEN:-} || " $EVTOOLS_CHOSEN " == *" $BATS_TEST_NUMBER "* ]] || skip 'not chosen'
	set -o pipefail
	cd "$BATS_TEST_TMPDIR" || return
}

setup() {
	common_setup
}

# Under `run`, in a pipe or in $(...), skip would end only that subshell. Refusing this whether or not
# anything is missing shows the mistake on a machine that has every tool.
assert_can_skip() {
	[ "$BASHPID" != $$ ] || return 0
	echo "${FUNCNAME[1]} cannot skip from a subshell; call it from the test itself" >&2
	exit 1
}

# For the tools that `scripts/packages build test` does not give.
needs() {
	local command
	assert_can_skip
	for command; do
		command -v "$command" >/dev/null || skip "$command is not installed"
	done
}

needs_corpus() {
	assert_can_skip
	[ -n "${EVTOOLS_CORPUS:-}" ] || skip "EVTOOLS_CORPUS is not set"
}

# Sanitizers and emulators need memory of their own, which a cap would count.
needs_plain_build() {
	assert_can_skip
	[ -z "${EVTOOLS_INSTRUMENTED:-}" ] || skip "the build is instrumented"
}

# The files under a folder, or under this one, on one line.
files() {
	find "${1:-.}" -type f ! -name 'separate-stderr*' | sort | xargs
}

# Prints its arguments as lines, with "|" for a tab.
ev() {
	printf '%s\n' "$@" | tr '|' '\t'
}

# The events of a stream on standard input, with "|" for a tab.
events() {
	sed '/^#/d' | tr '\t' '|'
}

# The events in $output are the arguments, in order.
assert_events() {
	assert_equal "$(events <<<"${output?}")" "$(printf '%s\n' "$@")"
}

# The events in $output include each argument.
assert_has_events() {
	local event
	for event; do
		events <<<"${output?}" | grep -Fx -e "$event" >/dev/null ||
			fail "no event $event in:"$'\n'"$(events <<<"$output")"
	done
}

# The trailer in $output has each argument as a field, such as "status=ok".
assert_trailer() {
	local field
	for field; do
		assert_regex "$(grep '^#end' <<<"${output?}")"$'\t' $'\t'"$field"$'\t'
	done
}

# After `run --separate-stderr`.
assert_said() {
	assert_regex "${stderr?}" "$1"
}

assert_silent() {
	assert_equal "${stderr?}" ''
}

# Runs a command until it succeeds. The limit is only there to end a test that has failed.
await() {
	local limit=$((SECONDS + 120))
	until "$@"; do
		((SECONDS < limit)) || fail "waited in vain for: $*" || return
		sleep 0.02
	done
}

needs_proc() {
	assert_can_skip
	[ -r /proc/self/io ] || skip 'there is no /proc to watch the reading in'
}

# Whether process $1 has read far more than any fixture or library holds.
is_reading() {
	local bytes
	read -r _ bytes <"/proc/$1/io" && ((bytes > 20000000))
}

# Runs a command with its address space capped at $1 MiB, and 3 more for the code of SQLite and libarchive.
within_memory() {
	(ulimit -v $((($1 + 3) * 1024)) && shift && exec "$@")
}

# Holds ev text on standard input to the `name,count,total_ns` rows of a file of answers.
assert_totals() {
	python3 "$ROOT/tests/support/totals.py" "$@"
}

# Whether two Chrome JSON traces hold the same slices: expected, actual, tolerance in ns, keys.
assert_same_slices() {
	python3 "$ROOT/tests/support/same_slices.py" "$@"
}

# Runs the Python in $2 with the names of fixtures/make_$1.py.
with_builders() {
	PYTHONPATH=$FIXTURES python3 -c "
import gzip, sys
from wire import *
from make_$1 import *
$2"
}

# The same for an expression, whose bytes it prints.
build() {
	with_builders "$1" "sys.stdout.buffer.write($2)"
}

# Runs make on a copy of the build, in "built", so that tests side by side do not meet.
make_here() {
	needs_plain_build
	[ -d built ] || { mkdir built && cp -Rp "$BUILD"/{obj,gen,bin,libevtools.a} built; }
	make -s -C "$ROOT" BUILD="$PWD/built" "$@"
}

# The rest of the arguments are a command, which must make of the trace $1 what it makes of its ev text.
assert_same_as_through_text() {
	local direct=0 piped=0
	any2ev -q <"$1" >through.ev || true
	"${@:2}" -q <through.ev >through.out 2>/dev/null || piped=$?
	"${@:2}" -q <"$1" >direct.out 2>/dev/null || direct=$?
	assert_equal "$direct" "$piped"
	# The counts of a trailer come in the order in which they arose.
	cmp <(sed '/^#end/d' direct.out) <(sed '/^#end/d' through.out)
	cmp <(grep -a '^#end' direct.out | tr '\t' '\n' | sort) <(grep -a '^#end' through.out | tr '\t' '\n' | sort)
}
