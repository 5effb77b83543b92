# For the tests of evgpu and evtag.

# Prints the columns of TSV on standard input that have these headings, with "|" between them.
columns() {
	awk -F '\t' -v wanted="$*" '
		NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i; count = split(wanted, names, " "); next }
		{ for (i = 1; i <= count; i++) printf "%s%s", $at[names[i]], i < count ? "|" : "\n" }'
}

# The TSV in $output has these rows, in the columns that $1 lists.
assert_rows() {
	assert_equal "$(columns "$1" <<<"${output?}")" "$(printf '%s\n' "${@:2}")"
}

# Holds TSV on standard input to an independent sweep: the question, and a trace as JSON.
assert_sweep() {
	python3 "$ROOT/tests/support/device_sweep.py" "$@"
}

# A stream of $1 steps with 100 launches each, whose kernels come last and in reverse order.
many_launches() {
	awk -v steps="$1" 'BEGIN {
		for (i = 0; i < 100 * steps; i++) {
			if (i % 100 == 0) printf "X\t%d\t10000\t9\t9\tProfilerStep#%d\n", 100 * i, i / 100
			printf "X\t%d\t50\t9\t9\top%d\t@cat=cpu_op\n", 100 * i, i % 7
			printf "X\t%d\t9\t9\t9\tlaunch\t@cat=cuda_runtime\tcorrelation=%d\n", 100 * i + 5, i + 1
		}
		while (i--) printf "X\t%d\t60\t0\t7\tk%d\t@cat=kernel\tcorrelation=%d\n", 100 * i + 25000, i % 7, i + 1
	}'
}
