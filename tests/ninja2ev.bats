#!/usr/bin/env bats

load support/common

# Prints a log of version $1. Each other argument is a start, an end, a stamp and an output, with blanks between
# them. A stamp is in ms from a fixed day, or "-" for none.
log() {
	local entry start end stamp output
	echo "# ninja log v$1"
	for entry in "${@:2}"; do
		read -r start end stamp output <<<"$entry"
		[ "$stamp" = - ] && stamp=0 || stamp=$((1800000000000 + stamp))000000
		printf '%s\t%s\t%s\t%s\t%s\n' "$start" "$end" "$stamp" "$output" "command for $output"
	done
}

# Such a log's last build has the outputs in $1, in order of start.
assert_last_build() {
	run -0 --separate-stderr ninja2ev < <(log "${@:2}")
	assert_equal "$(awk -F '\t' '/^X/ { print $6 }' <<<"$output" | xargs)" "$1"
}

# Twelve objects from sources of their own, a step with two outputs, and a link.
write_project() {
	local i
	{
		# shellcheck disable=SC2016
		printf '%s\n' 'rule make' '  command = sleep $time; touch $out'
		for i in {1..12}; do
			touch "$i.c"
			printf 'build %s.o: make %s.c\n  time = 0.0%s\n' "$i" "$i" $((4 + i % 5))
		done
		printf 'build both.c both.h: make 1.c\n  time = 0.05\n'
		printf 'build app: make both.h %s\n  time = 0.05\n' "$(echo {1..12}.o)"
	} >build.ninja
}

# Runs the ninja in $1, and leaves the lines that it appends in "appended".
build_with() {
	local before=1
	[ ! -e .ninja_log ] || before=$(wc -l <.ninja_log)
	"$1" -j 3 "${@:2}" >/dev/null
	tail -n +$((before + 1)) .ninja_log >appended
}

# The slices are those lines, but for the second output of a step.
assert_is_appended() {
	assert_equal "$(ninja2ev -q .ninja_log | awk -F '\t' '/^X/ { print $2 / 1e6, $3 / 1e6, $6 }' | sed s/both.h/both.c/ | sort)" \
		"$(awk -F '\t' '$4 != "both.h" { print $1, $2 - $1, $4 }' appended | sort)"
}

assert_reads_builds_of() {
	write_project
	build_with "$1"
	assert_is_appended
	assert_equal "$(ninja2ev .ninja_log | grep -c '^T')" \
		"$(awk '$4 != "both.h" { print $1, 1; print $2, -1 }' appended | sort -k 1,1n -k 2,2n |
			awk '(now += $2) > most { most = now } END { print most }')"

	rm {1,5,6,7,8}.o both.c
	build_with "$1"
	assert_is_appended
	run -0 ninja2ev -q .ninja_log
	assert_trailer ninja.earlier_outputs=15

	cp .ninja_log in-order
	for tool in recompact restat; do
		cp in-order .ninja_log
		"$1" -t "$tool"
		assert_is_appended
	done

	rm 2.o
	build_with "$1"
	assert_is_appended
}

@test "each step of the last build is one slice, on the lowest track that is free" {
	run -0 --separate-stderr ninja2ev "$FIXTURES/app.ninja_log"
	assert_events \
		'T|-|-|ninja|1|job 1' \
		'X|2000000|298000000|ninja|1|parser.c|other_outputs=["parser.h"]' \
		'T|-|-|ninja|2|job 2' \
		'X|2000000|798000000|ninja|2|util.o' \
		'X|300000000|2200000000|ninja|1|parser.o' \
		'X|800000000|700000000|ninja|2|main.o' \
		'X|2500000000|150000000|ninja|1|app'
	assert_trailer status=ok ninja.earlier_outputs=3
}

@test "fresh builds come out as ninja logged them, also once it has rewritten the log" {
	needs ninja
	assert_reads_builds_of ninja
}

@test "so do those of another version of ninja" {
	[ -n "${OTHER_NINJA:-}" ] || skip 'OTHER_NINJA is not set'
	assert_reads_builds_of "$OTHER_NINJA"
}

@test "two steps that only share their times stay apart" {
	assert_equal "$(log 5 '0 9 - a' '0 9 - b' | ninja2ev | grep -c '^X')" 2
}

@test "a build is told from a shorter one before it, by an output that comes again or by its stamps" {
	assert_last_build 'b app' 4 '0 100 - a' '100 110 - app' '0 500 - b' '500 510 - app'
	assert_last_build b 5 '0 100 100 a' '1 500 60500 b'
	assert_last_build b 7 '0 100 0 a' '1 5000 1001 b'
}

@test "a step that leaves an old time on its output stays in its build" {
	assert_last_build 'copy a' 5 '0 10 -900000 copy' '10 500 500 a'
	assert_last_build 'a copy b' 5 '0 100 100 a' '100 110 -900000 copy' '110 500 500 b'
	assert_last_build check 5 '0 10 -900000 check' '10 500 500 a' '0 10 -900000 check'
}

@test "a rewritten log gives its newest build, whatever CMake has done to build.ninja since" {
	assert_last_build 'b app' 5 '900 990 60990 app' '0 700 700 a' '0 50 99000 build.ninja' '0 900 60900 b' '0 300 300 c'
	assert_trailer ninja.rewritten_logs=1 ninja.earlier_outputs=3
	# After ninja -t restat, the stamps of version 7 are the outputs' own too.
	assert_last_build 'a b' 7 '1000 9000 69000 b' '0 700 700 c' '0 1000 60900 a'
}

@test "a rewritten log with no stamps gives all its steps, and says so" {
	assert_last_build 'a b c d e' 4 '4 9 - e' '3 8 - d' '2 7 - c' '1 6 - b' '0 5 - a'
	assert_said 'may be of several builds'
}

@test "a bad line and a cut are named, and the other steps are kept" {
	run -3 --separate-stderr ninja2ev < <(log 5 '0 5 - a' '9 7 - b' '5 9 - c' '9 20 - d' | head -c -3)
	assert_said 'line 3: the line is not a start'
	assert_said 'line 5: the text is cut'
	assert_equal "$(grep -c '^X' <<<"$output")" 2
}

@test "an unknown version is refused" {
	run -1 --separate-stderr ninja2ev < <(log 8 '0 5 - a')
	assert_said 'version 8, and only 4 to 7 are read'
}
