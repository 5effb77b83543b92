# Loaded by the tests of pftrace2ev.

# Converts the packets that a Python expression gives, which must end with status $2, or 0.
convert() {
	build pftrace "$1" >in.pftrace
	run "-${2:-0}" --separate-stderr pftrace2ev in.pftrace
}

# Keeps the kinds that $1 lists, and the columns that $2 does.
keep() {
	output=$(grep "^[$1]" <<<"$output" | cut -f "${2:-1-}")
}

# Converts a file of tests/cases, which must be whole.
convert_case() {
	run -0 --separate-stderr pftrace2ev "$ROOT/tests/cases/$1.pftrace"
}
