# Prints the instants on standard input that match $1. Each other argument is a column's number or
# a field's key.
pick_instants() {
	awk -F'\t' -v wanted="$1" -v keys="${*:2}" '$1 == "I" && $0 ~ wanted {
		delete value
		for (i = 1; i <= NF; i++) {
			at = index($i, "=")
			value[i > 6 ? substr($i, 1, at - 1) : i] = substr($i, i > 6 ? at + 1 : 1)
		}
		count = split(keys, key, " ")
		for (i = 1; i <= count; i++)
			printf "%s%s", (key[i] in value ? value[key[i]] : "-"), (i < count ? " " : "\n")
	}'
}
