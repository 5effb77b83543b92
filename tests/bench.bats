#!/usr/bin/env bats
# The benchmark's own scripts. Nothing here looks at a time.

load support/common

setup_bench() {
	needs python3 cc
	export PYTHONPATH=$ROOT/scripts/bench PYTHONDONTWRITEBYTECODE=1
}

@test "the benchmark's matrix has every filter, report and writer, and a fixture of every reader" {
	setup_bench
	python3 -c 'import matrix; print(*(c.split()[0] for c in matrix.PROGRAMS.values()), sep="\n")' >columns
	python3 -c 'import matrix; print(*(f.fixture for f in matrix.FORMATS), sep="\n")' >rows
	while read -r program fixture _; do
		case $program in
		'#'*) ;;
		*2ev) grep -qxF "$fixture" rows || fail "the matrix has no row for $program" ;;
		*) grep -qxF "$program" columns || fail "the matrix has no column for $program" ;;
		esac
	done <"$ROOT/tests/programs.tsv"
}

@test "a real trace that the benchmark repeats has its events that many times over, one copy after another" {
	needs_corpus
	setup_bench
	for trace in PYTORCH SDK TENSORFLOW GO PERF_SCRIPT; do
		name=$(python3 -c "import repeat; print(repeat.$trace.name)")
		any2ev -q "$EVTOOLS_CORPUS/$name" | grep -v '^[#PTM]' | cut -f 2 | sort -n >once
		events=$(any2ev -q "$EVTOOLS_CORPUS/$name" | grep -vc '^[#PTM]')
		python3 -c "import pathlib, repeat; repeat.$trace.write(pathlib.Path('long'), 3 * $events, 1e9)"
		any2ev -q long | grep -v '^[#PTM]' | cut -f 2 | sort -n >thrice
		[ "$(wc -l <thrice)" -ge $((3 * $(wc -l <once))) ]
		[ "$(uniq thrice | wc -l)" -ge $((3 * $(uniq once | wc -l))) ]
	done
}
