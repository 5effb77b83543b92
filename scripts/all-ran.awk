# Reads the results of runs of scripts/run-bats, and fails if a test skipped in all that it was in.

BEGIN {
	# The only reasons that are excused. The first two are too large to install for one test.
	excused["TRACE_PROCESSOR is not set"]
	excused["JAX_PYTHON is not a Python with jax"]
	excused["perf cannot record here"] # the kernel may forbid it
}

/^# tests\/.*\.bats$/ { file = $2 }

/^ok / {
	test = file " " $2
	if (match($0, / # skip ?/)) {
		line[test] = $0
		reason[test] = substr($0, RSTART + RLENGTH)
	} else {
		ran[test]
		count++
	}
}

END {
	for (test in reason) {
		if (test in ran)
			continue
		print (reason[test] in excused ? "excused: " : "never ran: ") substr(test, 1, index(test, " ")) line[test]
		failed += !(reason[test] in excused)
	}
	exit failed || !count
}
