# For the tests of evstat's tables.

# The rows of $output, without the headings, are the arguments.
assert_rows() {
	assert_equal "$(sed 1d <<<"${output?}" | tr '\t' '|')" "$(printf '%s\n' "$@")"
}
