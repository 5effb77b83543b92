#!/usr/bin/env bats
# Python's cProfile, with pstats as the judge.

load support/common

# Runs a function with $python as each version that is here.
with_each_python() {
	for python in python3 ${OTHER_PYTHON:+"$OTHER_PYTHON"}; do
		echo "with $python"
		"$1"
	done
}

agrees() {
	"$python" "$ROOT/tests/support/pstats_agrees.py" "$@"
}

# Its clock counts the times that it is read, so the figures are the same in every run.
record() {
	"$python" -c "
import cProfile, itertools
profile = cProfile.Profile(itertools.count().__next__, 1e-6)
profile.runcall(exec, compile(open('$1').read(), '$1', 'exec'), {})
profile.dump_stats('$2')"
}

write_plain_program() {
	cat >plain.py <<-'END'
		class Row:
		    def __init__(self, n): self.cells = [str(i) for i in range(n)]
		class Table:
		    def __init__(self, n): self.rows = [Row(i) for i in range(n)]
		def widest(row): return max(map(len, row.cells), default=0)
		def measure(table): return sum(widest(row) for row in table.rows)
		def small(): return measure(Table(5))
		def größer(): return measure(Table(60)) + widest(Row(900))
		for _ in range(7): small()
		größer()
	END
}

without_recursion() {
	"$python" -m cProfile -o plain.prof plain.py
	agrees plain.prof 0 measure widest small größer '__init__ plain.py:2' '__init__ plain.py:4'
}

@test "with no recursion every figure, caller and callee is that of pstats" {
	write_plain_program
	with_each_python without_recursion
}

added_up() {
	"$python" -m cProfile -o one.prof plain.py
	"$python" -m cProfile -o two.prof plain.py
	"$python" -c 'import pstats; pstats.Stats("one.prof", "two.prof").strip_dirs().dump_stats("both.prof")'
	agrees both.prof 0 measure widest
}

@test "profiles that pstats has added up are read" {
	write_plain_program
	with_each_python added_up
}

with_recursion() {
	record deep.py deep.prof
	agrees deep.prof 0.03 fib even odd main
}

@test "with recursion and imports, calls and self times are exact and inclusive times are close" {
	cat >deep.py <<-'END'
		import argparse, ast, email.parser, json, logging, unittest
		def fib(n): return n if n < 2 else fib(n - 1) + fib(n - 2)
		def even(n): return n == 0 or odd(n - 1)
		def odd(n): return fib(8) and n != 0 and even(n - 1)
		def main():
		    import http.client
		    ast.unparse(ast.parse(open(json.decoder.__file__).read()))
		    return fib(17), even(200)
		main()
	END
	with_each_python with_recursion
}

by_profile() {
	"$python" -m profile -o plain.prof plain.py 2>/dev/null
	agrees plain.prof 1
	run -0 --separate-stderr pstats2ev plain.prof
	assert_said 'nor times by caller'
	assert_line --partial '<module> plain.py;größer'
}

@test "the module profile, which stores the script's code and no times by caller, has exact calls and self times" {
	write_plain_program
	echo 'unused = lambda a=(1, 2.5, 3j, 10**30, -10**20, b"x", None, ...): a[1:2] in {"a", "b", True}' >>plain.py
	with_each_python by_profile
}

@test "a graph with 2^40 paths gives few stacks, and exact figures" {
	with_builders pstats '
stats = {("a.py", 0, "top"): (1, 1, 0.0, 80.0, {})}
for level in range(40):
    callers = [key for key in stats if key[1] == level]
    for name in "left", "right":
        share = 1 / len(callers)
        edges = {key: (3, 3, share, (40 - level) * share) for key in callers}
        stats["a.py", level + 1, f"{name}{level}"] = (3 * len(callers), 3 * len(callers), 1.0, 40.0 - level, edges)
sys.stdout.buffer.write(dumps(stats))' >wide.prof
	python=python3 agrees wide.prof 0 left20 right39
	assert [ "$(pstats2ev -q wide.prof | wc -l)" -lt 20000 ]
}

@test "a very long chain, and a cycle that nothing calls, keep their calls and self times" {
	with_builders pstats '
name = lambda i: ("a.py", i + 1, f"f{i}")
stats = {name(i): (1, 1, 1.0, 2500.0 - i, {name(i - 1): (1, 1, 1.0, 2500.0 - i)} if i else {}) for i in range(2500)}
for a, b in (3000, 3001), (3001, 3000):
    stats[name(a)] = (2, 2, 1.0, 9.0, {name(b): (2, 2, 1.0, 9.0)})
sys.stdout.buffer.write(dumps(stats))' >chain.prof
	python=python3 agrees chain.prof 1
	assert_equal "$(ev2fold -q chain.prof | awk -F';' 'NF > most { most = NF } END { print most }')" 1000
}

@test "a function is told from others of its name by its file, then its line, then its path" {
	build pstats 'dumps(stats_of(*(Call(key, 1) for key in [("a/x.py", 1, "alone"), ("a/x.py", 2, "f"), ("a/y.py", 2, "f"),
		("a/y.py", 9, "f"), ("a/z.py", 3, "g"), ("b/z.py", 3, "g"), ("p/q/__init__.py", 1, "<module>"), ("~", 0, "<a;b\t>")])))' >in
	assert_equal "$(ev2fold -q in | sed 's/ 1000$//' | sort | paste -s -d '|')" \
		'<a:b\t>|<module> q/__init__.py|alone|f x.py|f y.py:2|f y.py:9|g a/z.py:3|g b/z.py:3'
}

@test "evstat shows the calls by default, and the estimate is mentioned once in a pipe" {
	pstats2ev "$FIXTURES/words.prof" 2>first | evstat >table 2>second
	assert_equal "$(cut -f 1,3,5,6 table | sed -n '1p; /walk/p' | xargs)" 'self_ns inclusive_ns count name 300000 9300000 3 walk'
	assert_equal "$(cat first second | grep -c 'deeper stacks are estimated')" 1
	assert_same_as_through_text "$FIXTURES/words.prof" evstat
}

@test "a cut or damaged profile keeps the functions before that place" {
	run -3 --separate-stderr pstats2ev < <(head -c 400 "$FIXTURES/words.prof")
	assert_said 'byte [0-9]+: the input is cut'
	assert_line --partial $'\ttidy\t'
	for figure in 'float("nan")' 1e300; do
		build pstats "dumps({('a', 1, 'good'): (1, 1, 1.0, 1.0, {}), ('a', 2, 'bad'): (1, 1, $figure, 1.0, {})})" >in
		run -3 --separate-stderr pstats2ev in
		assert_said "byte 49: a function's entry is damaged"
		assert_line --partial $'\tgood\t'
	done
	run -3 --separate-stderr pstats2ev < <(cat "$FIXTURES/words.prof" "$FIXTURES/words.prof")
	assert_said 'more follows the profile'
}

@test "a profile of nothing is whole" {
	run -0 pstats2ev < <(python3 -c 'import marshal, sys; marshal.dump({}, sys.stdout.buffer)')
	assert_events
}
