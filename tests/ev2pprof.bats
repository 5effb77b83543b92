#!/usr/bin/env bats

load support/common
load support/calls
load support/stacks

# The "name,self,inclusive" of each function, as pprof finds them.
judge() {
	go tool pprof -top -unit=ns -nodefraction=0 "$@" |
		awk 'listing { gsub(/ns/, "", $1); gsub(/ns/, "", $4); print $6 "," $1 "," $4 } $1 == "flat" { listing = 1 }' | sort
}

@test "pprof finds the self and inclusive times of a random call tree" {
	needs go
	make_calls
	ev2pprof calls.ev -o calls.pb.gz
	diff <(judge calls.pb.gz) <(by_function <calls.self)
}

@test "pprof finds the lines of samples, and has nothing to complain of" {
	needs go
	samples '0 a;b 5 @unit=ns|@source=x.c:1;y.c:7' '0 a 2 @unit=ns|@source=x.c:2' | ev2pprof >out
	run -0 --separate-stderr go tool pprof -top -lines out
	assert_line --regexp '^ +5ns .* 5ns .* b y.c:7$'
	assert_line --regexp '^ +2ns .* 2ns .* a x.c:2$'
	assert_silent
}

@test "type, unit, names and sources come back as they were" {
	samples '0 a\x3b\t;<b> -5 @cat=inuse|@unit=bytes|@source=x.c:1;' | ev2pprof >out
	run -0 pprof2ev out
	assert_has_events 'I|0|-|-|-|<b>|@stack=a\x3b\t;<b>|@weight=-5|@unit=bytes|@cat=inuse|@source=x.c:1;|inuse=-5'
}

@test "rounding keeps the total" {
	run -0 ev2fold < <(ev 'X|0|0.4|1|1|a' 'X|1|0.4|1|1|b' 'X|2|0.4|1|1|c' 'X|3|0.8|1|1|d' | ev2pprof)
	assert_stacks 'b 1' 'd 1'
}

@test "a weight beyond 64 bits is partial" {
	run -3 --separate-stderr ev2pprof -o out < <(ev 'X|0|9000000000000000000|1|'{1,2}'|long')
	assert_said "more than pprof's 64 bits"
}

@test "-m merges a function that calls itself from several lines" {
	run -0 ev2fold < <(samples '0 a;a;a 1 @source=x.c:1;x.c:2;x.c:3' | ev2pprof -m)
	assert_stacks 'a 1'
}

@test "pprof demangles our names, and cuts nothing out of the others" {
	needs go
	printf '%s\n' '_ZN2kv5Table4findEi 3' '<built-in method sum> 2' 'aten::mm(int) 1' | ev2pprof >out
	run -0 go tool pprof -top out
	assert_line --regexp ' kv::Table::find$'
	assert_line --regexp ' <built-in method sum>$'
	assert_line --regexp ' aten::mm\(int\)$'
}
