#!/usr/bin/env bats
# Faults of the system around a program. programs.bats has those of its output.

load support/common

# Each command that needs $TMPDIR, after the file that it reads from a pipe.
SPOOLERS=(
	'many.xplane.pb xplane2ev' 'many.xplane.pb any2ev' 'many.data spe2ev'
	'many.pftrace pftrace2ev -S 1K' 'many.fxt fxt2ev -S 1K' 'many.cpuprofile cpuprof2ev' 'many.json json2ev'
	'many.ev evsort -S 1K' 'many.ev ev2spall -S 1K' 'many.ev ev2pftrace -S 1K'
	'many.ev evstat -S 1K' 'many.ev ev2fold -S 1K' 'many.ev evcut -z' 'many.ev evmerge -z -S 1K'
)

# Each holds more than its reader keeps in memory.
make_large_inputs() {
	local samples
	{ cat "$FIXTURES/train.xplane.pb" && build xspace 'field(4, "host" * 1000) * 1000'; } >many.xplane.pb
	head -c 4000000 /dev/zero | cat "$FIXTURES/perf.data" - >many.data
	seq -f $'X\t%g\t1\t1\t2\t'"$(printf %01000d 0)" 30000 >many.ev
	ev2pftrace many.ev >many.pftrace
	build fxt "MAGIC + b''.join(blob('p', 3, piece) for file in [open('many.pftrace', 'rb')]
		for piece in iter(lambda: file.read(30000), b''))" >many.fxt
	samples=$(seq 300000 | sed 's/.*/1/' | paste -sd , -)
	echo "{\"nodes\":[{\"id\":1}],\"startTime\":0,\"samples\":[$samples],\"timeDeltas\":[$samples]}" >many.cpuprofile
	echo "[{\"ph\":\"I\",\"ts\":0,\"name\":\"CpuProfile\",\"args\":{\"data\":{\"cpuProfile\":$(cat many.cpuprofile)}}}]" >many.json
}

# The arguments come before each command, and $1 is the reason that it must give.
each_spooler_fails() {
	local spooler words
	make_large_inputs
	for spooler in "${SPOOLERS[@]}"; do
		read -ra words <<<"$spooler"
		echo old >result
		run -1 "${@:2}" "${words[@]:1}" -q -o result < <(cat "${words[0]}")
		assert_output --regexp "^${words[1]}: cannot [a-z]+ a scratch file in .*TMPDIR.*: $1\$"
		assert_equal "$(cat result)" old
	done
	gzip many.xplane.pb
	echo old >many.ev
	run -1 "${@:2}" evconv -ev many.xplane.pb.gz
	assert_output --regexp "^evconv: cannot [a-z]+ a scratch file in .*TMPDIR.*: $1\$"
	assert_equal "$(cat many.ev)" old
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
	needs_proc
	while read -r program fixture _; do
		[[ $program != '#'* ]] || continue
		# The gap of zeros takes no space, and far longer to read than the test waits.
		gzip <"$FIXTURES/$fixture" >in
		truncate -s 1T in
		size=$(gzip <"$FIXTURES/$fixture" | wc -c)
		"$program" -o out <in 2>said 3>&- &
		await is_reading $!
		truncate -s "$size" in
		status=0
		wait $! || status=$?
		assert_regex "$status $(cat said)" "^3 .*$program: .*the file shrank"
		assert [ ! -e out ]
	done <"$ROOT/tests/programs.tsv"
}

@test "nor is it for evconv, which then keeps the input" {
	needs_proc
	needs pgrep
	gzip <"$FIXTURES/calls.fxt" >in.fxt
	size=$(wc -c <in.fxt)
	truncate -s 1T in.fxt
	evconv -d -ev in.fxt 2>said 3>&- &
	await pgrep -P $!
	await is_reading "$(pgrep -P $!)"
	truncate -s "$size" in.fxt
	wait $! || status=$?
	assert_regex "$status $(cat said)" '^3 .*the file shrank'
	assert_equal "$(echo in.*)" 'in.ev.partial in.fxt'
}
