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
	assert_said 'no sample type cpu \(-e\); it has wall, n'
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
