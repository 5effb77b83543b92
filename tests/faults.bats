#!/usr/bin/env bats
# Faults of the system around a program. programs.bats has those of its output.

load support/common

# Each command that needs $TMPDIR, after the file that it reads from a pipe.
SPOOLERS=(
	'train.xplane.pb xplane2ev' 'perf.data spe2ev' 'many.pftrace pftrace2ev -S 1K'
	'many.ev evsort -S 1K' 'many.ev ev2spall -S 1K' 'many.ev ev2pftrace -S 1K'
	'many.ev evstat -S 1K' 'many.ev ev2fold -S 1K' 'many.ev evcut -z' 'many.ev evmerge -z'
)

# The arguments come before each command, and $1 is the reason that it must give.
each_spooler_fails() {
	local spooler words
	cp "$FIXTURES"/*.* .
	seq -f $'X\t%g\t1\t1\t2\tname' 100000 >many.ev
	ev2pftrace many.ev >many.pftrace
	for spooler in "${SPOOLERS[@]}"; do
		read -ra words <<<"$spooler"
		echo old >result
		run -1 "${@:2}" "${words[@]:1}" -q -o result < <(cat "${words[0]}")
		assert_output --regexp "^${words[1]}: cannot [a-z]+ a scratch file in .*TMPDIR.*: $1\$"
		assert_equal "$(cat result)" old
	done
}

@test "a missing TMPDIR is named" {
	each_spooler_fails 'No such file or directory' env TMPDIR=missing
}

@test "no room in TMPDIR is exit 1" {
	each_spooler_fails 'File too large' sh -c 'ulimit -f 0 && exec "$@"' -
}

@test "no right to write in TMPDIR is exit 1" {
	mkdir -m 500 locked
	powerless=()
	if [ "$(id -u)" = 0 ]; then
		needs setpriv
		powerless=(setpriv --bounding-set -dac_override)
	fi
	each_spooler_fails 'Permission denied' "${powerless[@]}" env TMPDIR=locked
}

@test "a file that shrinks while it is read is never whole" {
	[ -r /proc/self/io ] || skip 'there is no /proc to watch the reading in'
	while read -r program fixture _; do
		[[ $program != '#'* ]] || continue
		# The gap of zeros takes no space, and far longer to read than the test waits.
		gzip <"$FIXTURES/$fixture" >in
		truncate -s 1T in
		size=$(gzip <"$FIXTURES/$fixture" | wc -c)
		"$program" -o out <in 2>said 3>&- &
		until (($(awk '/^rchar/ { print $2 }' "/proc/$!/io") > 20000000)); do :; done
		truncate -s "$size" in
		status=0
		wait $! || status=$?
		assert_regex "$status $(cat said)" "^3 .*$program: .*the file shrank"
		assert [ ! -e out ]
	done <"$ROOT/tests/programs.tsv"
}
