# For the tests of the programs that read and write stacks.

# The lines of $output are the arguments.
assert_stacks() {
	assert_output "$(printf '%s\n' "$@")"
}

# Prints a sample for each argument: "TIME STACK WEIGHT", and any further fields with "|" between them.
samples() {
	local sample time stack weight more
	for sample; do
		read -r time stack weight more <<<"$sample"
		ev "I|$time|-|1|${TRACK:-1}|${stack##*;}|@stack=$stack|@weight=$weight${more:+|$more}"
	done
}

# Adds up the weights of equal stacks, and sorts them.
add_stacks() {
	awk '{ weight = $NF; sub(/[ \t]+[^ \t]+$/, ""); sum[$0] += weight }
		END { for (stack in sum) if (sum[stack]) printf "%s %.0f\n", stack, sum[stack] }' | sort
}

# From folded stacks, the "name,self,inclusive" of each function, sorted.
by_function() {
	awk '{ weight = $NF; sub(/[ \t][^ \t]+$/, ""); depth = split($0, frames, ";"); self[frames[depth]] += weight
		for (i = 1; i <= depth; i++) if (seen[frames[i]] != NR) { seen[frames[i]] = NR; total[frames[i]] += weight } }
		END { for (name in total) printf "%s,%.0f,%.0f\n", name, self[name], total[name] }' | sort
}

needs_browser() {
	needs node chromium
	needs_plain_build
	for module in playwright-core speedscope; do
		[ -d "${NODE_PATH:-}/$module" ] || skip "$module is not in NODE_PATH"
	done
}

browser() {
	node "$ROOT/tests/support/browser.mjs" "$@"
}
