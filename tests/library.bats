#!/usr/bin/env bats
# The library's own properties, and ev text as ev(5) defines it. evcut with no option copies a stream.

load support/common

@test "any event, with any bytes in its texts, survives a round trip" {
	ev_round_trip
}

@test "numbers and times are written and read as the C library would" {
	numbers
}

@test "a caller's locale with a decimal comma changes no number" {
	needs localedef
	[ -f /usr/share/i18n/locales/de_DE ] || skip 'locales is not installed'
	localedef -i de_DE -f ISO-8859-1 "$PWD/comma"
	env LOCPATH="$PWD" LC_ALL=comma decimal_comma
}

@test "the hash table and the vector searches agree with plain code" {
	containers
}

@test "a spool gives back what it was given, in order or by offset" {
	spool
}

@test "a paged file holds what an array would" {
	paged_file
}

@test "events come out of a spool as they went in" {
	ev_spool
}

@test "the fixtures are what their scripts make" {
	cp "$FIXTURES"/*.py .
	for script in make_*.py; do python3 "$script"; done
	rm ./*.py
	for made in *; do diff -r "$made" "$FIXTURES/$made"; done
}

@test "the frozen stream of version 1 is read whole and unchanged" {
	assert_equal "$(cksum <"$FIXTURES/every-kind.ev")" '1437049725 1635'
	run -0 --separate-stderr evcut "$FIXTURES/every-kind.ev"
	assert_silent
	assert_equal "$(events <<<"$output")" "$(events <"$FIXTURES/every-kind.ev")"
	assert_trailer status=ok frozen.things_hidden=3
}

@test "a stream as people save it gives the same events" {
	in=$FIXTURES/every-kind.ev
	evcut "$in" >clean
	sed 's/$/\r/' "$in" | evcut | cmp - clean
	{ printf '\357\273\277' && cat "$in"; } | evcut | cmp - clean
	{ echo && sed G "$in" && printf ' \t\n'; } | evcut | cmp - clean
	sed 's/$/\t\t\t\t\t\t\t\t\t\t/' "$in" | evcut | cmp - clean
	assert_equal "$(printf %s "$(sed '/^#/d' "$in")" | evcut | events)" "$(events <clean)"
}

@test "loose spellings become the one spelling" {
	run -0 evcut < <(ev 'X|1.23456|+02.50||' 'I|-0.0004||1|2' "I|5|-|'a|'7|\\x41\\xC3\\xa9|\\x6b\\x3D=\\x09" \
		$'I|6|-|1|2|\xc2\x9b')
	assert_events 'X|1.235|2.5|-|-|' 'I|0|-|1|2|' "I|5|-|a|'7|Aé|k\\x3d=\\t" 'I|6|-|1|2|\xc2\x9b'
}

@test "times are exact over 64 bits of nanoseconds, and no further" {
	edges=('X|-9223372036854775808|18446744073709551615.999|1|2|all' 'I|9223372036854775807.999|-|1|2|last')
	run -0 evsort < <(ev "${edges[@]}")
	assert_events "${edges[@]}"
	run -3 --separate-stderr evcut < <(ev 'I|9223372036854775808|-|1|2|a' 'X|1|9223372036854775807|1|2|b' \
		'I|-9223372036854775808.001|-|1|2|c' "${edges[1]}")
	assert_events "${edges[1]}"
	assert_said 'line 1: the time is beyond 64 bits.*\(3 in all\)'
}

@test "a malformed line is named, skipped and counted" {
	while IFS='>' read -r line cause; do
		run -3 --separate-stderr evcut < <(ev 'I|1|-|1|2|before' "$line" 'I|2|-|1|2|after')
		assert_events 'I|1|-|1|2|before' 'I|2|-|1|2|after'
		assert_trailer status=partial ev.bad_lines=1
		assert_said "^evcut: line 2: .*$cause"
	done <<-END
		Z|1|-|1|2|a>not a kind
		X 1 2 3 4 a>no tab
		X|1|2|3>fewer than five
		X|1|-|1|2|a>missing
		X|1|-2|1|2|a>negative
		I|1|2|1|2|a>no such time or duration
		P|1|-|1|-|a>no such time or duration
		X|1,5|2|1|2|a>not a decimal
		X|4.18162e+12|2|1|2|a>exponent.*evcut
		I|1|-|1|2|C:\\users>unknown escape
		I|1|-|1|2|a|key>no "="
		I|1|-|1|2|a|k=v|a key of sixteen|j=w>no "="
		I|1|-|1|2|a|key=0123456|key>no "="
		I|1|-|1|2|a$(printf '\033')>control byte
	END
}

@test "bytes that are not UTF-8 are kept, and UTF-16 is named" {
	run -0 --separate-stderr evcut < <(ev $'I|1|-|1|2|caf\xe9')
	assert_events 'I|1|-|1|2|caf\xe9'
	assert_said 'line 1: the line is not UTF-8'
	run -1 evcut -o out < <(printf '\377\376I\0\t\0')
	assert_output --partial 'this is UTF-16 text; convert it'
}

@test "streams that follow one another add their counts, and pass on the worst status" {
	header='#ev|1|-|-|-|-' trailer='#end|1|-|-|-|-'
	run -3 evcut -q < <(ev "$header" "$trailer|status=partial|a.b=2" "$header" "$trailer|status=ok|a.b=3|c=1")
	assert_trailer status=partial a.b=5 c=1
	run -3 --separate-stderr evcut < <(ev "$header" 'I|1|-|1|2|a' "$header" "$trailer|status=ok")
	assert_said 'no #end'
}

@test "a line that may be cut is not taken for an event" {
	run -3 --separate-stderr evcut < <(printf '#ev\t1\t-\t-\t-\t-\nI\t1\t-\t1\t2\ta\tn=12')
	assert_events
	assert_said 'line 2: the stream is cut'
	assert_trailer ev.cut_streams=1
}

@test "line ends of CR alone, and blanks at the ends of lines, are named" {
	run -1 --separate-stderr evcut < <(tr '\n' '\r' <"$FIXTURES/rank0.ev")
	assert_said 'line 1: there is a carriage return with no newline'
	run -3 --separate-stderr evcut < <(sed 's/$/ /' "$FIXTURES/rank0.ev")
	assert_said 'the trailer has no known status, or has blanks after it'
}

@test "a later version is refused by name" {
	run -1 --separate-stderr evcut < <(ev '#ev|2|-|-|-|-' 'I|1|-|1|2|a')
	assert_events
	assert_said 'line 1: this is ev version 2'
}

@test "bytes that are no text get one message, which says that they are not ev" {
	printf '\211PNG\r\n\032\n' >picture
	run -1 --separate-stderr evstat picture
	assert_said '^evstat: picture: this is not ev text, nor a trace in any known format$'
}
