#!/usr/bin/env bats

load support/common
load support/stacks

# Prints a profile from the fields in $1, which may use the Profile p, and the string table.
profile() {
	with_builders pprof "p = Profile(); sys.stdout.buffer.write(b''.join([$1]) + p.strings())"
}

ONE_FUNCTION="p.location(1, (1, 0)), p.function(1, 'f')"

@test "a sample has its frames from the root, inlined ones too, with their lines, its labels and all its values" {
	run -0 pprof2ev "$FIXTURES/heap.pprof"
	assert_has_events 'M|-|-|-|-|units|alloc_space=bytes|inuse_space=bytes' \
		'I|0|-|-|-|main.grow|@stack=main.serve;main.addItem;main.grow|@weight=4096|@unit=bytes|@cat=inuse_space|@source=main.go:20;cart.go:31;cart.go:8|route=/cart|alloc_space=8192|inuse_space=4096'
}

@test "the weight is the type that is asked for, else the default, else the last" {
	types="p.sample_type('wall', 'milliseconds'), p.sample_type('n', 'count'), p.sample([1], [3, -5]), $ONE_FUNCTION"
	assert_equal "$(profile "$types" | ev2fold)" 'f -5'
	profile "$types, p.default_type('wall')" >in
	assert_equal "$(ev2fold in)" 'f 3000000'
	assert_equal "$(pprof2ev -e n in | ev2fold)" 'f -5'
	run -1 --separate-stderr pprof2ev -e cpu in
	assert_said 'no sample type cpu; it has wall, n'
}

@test "-w in a writer takes another value with its unit" {
	ev2pprof -w alloc_space "$FIXTURES/heap.pprof" >out
	run -0 pprof2ev out
	assert_line --partial $'@stack=main.serve;main.search\t@weight=65536\t@unit=bytes\t@cat=alloc_space'
}

@test "fields may come in any order, ids may be sparse, and numbers need not be packed" {
	profile "p.function(2**63, 'a;b'), p.function(1, 'c'), p.location(9, (2**63, 0)), p.location(2, (1, 0)),
		field(2, field(1, 2) + field(1, 9) + field(2, 4) + p.label('size', 16) + p.label('id', '7')),
		p.sample([], [1]), p.sample_type('samples', 'count')" >in
	run -0 any2ev in
	assert_has_events "I|0|-|-|-|c|@stack=a\\x3bb;c|@weight=4|@unit=samples|@cat=samples|size=16|id='7|samples=4" \
		'I|0|-|-|-|[unknown]|@stack=[unknown]|@weight=1|@unit=samples|@cat=samples|samples=1'
}

@test "a profile whose types come after many samples is still known" {
	profile "p.sample([1], [1]) * 20000, $ONE_FUNCTION, p.sample_type('samples', 'count')" >in
	assert_equal "$(ev2fold in)" 'f 20000'
}

@test "an address with no function is shown by file and offset, and counted" {
	profile "p.sample_type('n', 'count'), p.sample([2, 1], [1]), p.mapping(1, 0x7000, 0x100, '/lib/libc.so'),
		p.location(1, mapping=1, address=0x7020), p.location(2, address=0xabc)" >in
	run -0 --separate-stderr ev2fold -l in
	assert_stacks '[libc.so] (/lib/libc.so+0x120);[unknown] (0xabc) 1'
	assert_said 'an address but no function.*2 in all'
}

@test "a damaged sample gets its position, and the others are kept" {
	profile "p.sample_type('n', 'count'), field(2, b'\x0a\x7f'), p.sample([1], []), p.sample([1, 5], [2]), $ONE_FUNCTION" >in
	run -3 --separate-stderr ev2fold in
	assert_stacks '[location 5];f 2'
	assert_said 'byte 6: a sample is damaged.*byte 10: a sample has 0 values.*location 5'
}

@test "a profile that is cut keeps its samples, and never passes for whole" {
	head -c -30 "$FIXTURES/heap.pprof" >in
	run -3 --separate-stderr ev2fold in
	assert_stacks 'main.serve 2048' 'main.serve;[function 4] 1024' 'main.serve;main.addItem;[function 3] 4096'
	run -0 replay pprof "$FIXTURES/heap.pprof" cuts
	assert_output ''
}

@test "a stack too long for a line is refused" {
	profile "p.sample_type('n', 'count'), p.sample([1] * 100000, [1]), p.location(1, (1, 0)), p.function(1, 'f' * 100000)" >in
	run -1 --separate-stderr pprof2ev in
	assert_said 'stack is over the limit of 64 MiB'
}

@test "Go's profiles have the self and inclusive values that pprof finds" {
	needs_corpus
	for name in go-cpu go-heap; do
		diff <(ev2fold "$EVTOOLS_CORPUS/stacks/$name.pprof" | by_function) \
			<(sed -e 1d -e 's/["\r]//g' -e '/,0,0$/d' "$EVTOOLS_CORPUS/answers/$name.csv" | sort)
	done
}

@test "evstat gets the sources of samples when it groups by them" {
	assert_same_as_through_text "$FIXTURES/heap.pprof" evstat
	assert_same_as_through_text "$FIXTURES/heap.pprof" evstat -b @source
	grep -q '\.go:' direct.out
}

# A profile with a sample of 1 in each of these functions, whose names are their system names.
named() {
	profile "p.sample_type('n', 'count'), *(p.sample([i], [1]) + p.location(i, (i, 0)) + p.function(i, name, system_name=name)
		for i, name in enumerate('$(printf '%s;' "$@")'.split(';')[:-1], 1))"
}

# The functions of the profile in $1 have the self values that pprof finds.
assert_as_in_pprof() {
	assert_equal "$(evstat -q -c self "$1" | sed 1d | grep -v '^0' | sort)" \
		"$(go tool pprof -top -nodefraction=0 "$1" 2>/dev/null | sed -nE 's/ \((partial-)?inline\)$//; s/^ *([1-9][0-9]*)( +[^ ]+){4}  /\1\t/p' | sort)"
}

CPP_NAMES=(_ZN2kv5Table4findEi _ZN2kv5Table4findEPKc __ZN2kv5Table4findEv 'kv::Table::find(long)' _ZNSt6vectorIiSaIiEE9push_backEOi
	_ZN12_GLOBAL__N_13runEv _ZN2kv3KeyltERKS0_ _ZN2kv3CmpclEi 'main.(*T[int]).Get' 'java.lang.Object.<init>')

@test "names that are left as the linker has them are made plain" {
	run -0 ev2fold < <(named "${CPP_NAMES[@]}" '<module>' '<T as Ord>::cmp' _ZN4core3ptr13drop_in_place17h0123456789abcdefE)
	assert_stacks '(anonymous namespace)::run 1' '<T as Ord>::cmp 1' '<module> 1' 'core::ptr::drop_in_place 1' \
		'java.lang.Object.<init> 1' 'kv::Cmp::operator() 1' 'kv::Key::operator< 1' 'kv::Table::find 4' \
		'main.(*T[int]).Get 1' 'std::vector::push_back 1'
	run -0 ev2fold < <(profile "p.sample_type('n', 'count'), p.sample([1], [1]), p.location(1, (1, 0)),
		p.function(1, 'a::f<int>(int)', system_name='_ZN1a1fIiEEvi')")
	assert_stacks 'a::f<int>(int) 1'
}

# A profile that drops $1 and keeps $2. In location 6, malloc is inlined into draw.
dropping() {
	profile "p.sample_type('n', 'count'), field(7, p.index(r'$1')), field(8, p.index(r'${2:-}')),
		*(p.function(i, name) for i, name in enumerate(['main', 'malloc', 'tc_alloc2', 'operator new[](long)', 'draw'], 1)),
		*(p.location(i, (i, 0)) for i in range(1, 6)), p.location(6, (2, 0), (5, 0)),
		p.sample([3, 2, 1], [1]), p.sample([3, 4, 1], [2]), p.sample([3, 6, 1], [4]), p.sample([3, 2], [8])"
}

@test "a frame that the profile drops goes with all that it calls, unless it is kept or comes first" {
	run -0 --separate-stderr ev2fold < <(dropping 'malloc|operator new(\[\])?')
	assert_stacks 'main 3' 'main;draw 4' 'malloc;tc_alloc2 8'
	assert_silent
	run -0 ev2fold < <(dropping '.*alloc.*' 'mal+oc')
	assert_stacks 'main;draw;malloc 4' 'main;malloc 1' 'main;operator new[](long) 2' 'malloc 8'
	run -0 ev2fold < <(dropping alloc)
	assert_line 'main;malloc;tc_alloc2 1'
}

EXPRESSIONS=('(?:tc_)\w+?\d' '(?i)TC_ALLOC2' '^tc[\-_\]]al{2}oc[^\s]$' '[[:lower:]_]+[0-9]')

@test "expressions are in RE2's syntax, and one that is wrong or too complex drops nothing" {
	for expression in "${EXPRESSIONS[@]}"; do
		run -0 ev2fold < <(dropping "$expression")
		assert_line 'main;malloc 1'
	done
	for expression in 'tc_(' 'a)|(.*' '(.*)\1' '((.{60}){60}){60}' '.{99999}' '((((a*|b?)+)+)+)+' '[a'; do
		run -0 --separate-stderr ev2fold < <(dropping "$expression")
		assert_line 'main;malloc;tc_alloc2 1'
		assert_said 'dropped none'
	done
}

@test "pprof finds the same names and drops the same frames" {
	needs go
	named "${CPP_NAMES[@]}" >in
	assert_as_in_pprof in
	dropping 'malloc|operator new(\[\])?' >in
	assert_as_in_pprof in
	dropping '.*alloc.*' 'mal+oc' >in
	assert_as_in_pprof in
}

@test "every unit of time or size that pprof knows is nanoseconds or bytes" {
	with_builders pprof "p = Profile(); units = 'sec Seconds hour hrs μs MS kb Megabytes B cycles'.split()
sys.stdout.buffer.write(b''.join([*(p.sample_type(u, u) for u in units), p.sample([], [2] * 10)]) + p.strings())" >in
	run -0 pprof2ev in
	assert_line --partial "$(ev 'sec=ns|Seconds=ns|hour=ns|hrs=ns|μs=ns|MS=ns|kb=bytes|Megabytes=bytes|B=bytes|cycles=cycles')"
	assert_line --partial "$(ev 'sec=2000000000|Seconds=2000000000|hour=7200000000000|hrs=7200000000000|μs=2000|MS=2000000')"
	assert_line --partial "$(ev 'kb=2048|Megabytes=2097152|B=2|cycles=2')"
}
