# Completion for the programs of evtools. What they take comes from their help and from the table
# of formats.

_evtools_options() {
	"$1" --help | grep -E '^(usage:|  -)' | sed 's/^\(  -.\{12\}\).*/\1/' |
		grep -Eo '[[| ]--?[[:alnum:]]+' | cut -c 2- | grep -v FORMAT
	[[ $1 != *evconv ]] || evtools --formats | awk '$3 != "-" && $1 != "spall" { print "-" $1 }'
}

# The files that start with $2 and are named as the reader $1 expects. Bash offers any file if none is.
_evtools_files() {
	local suffix file
	for suffix in $(evtools --formats | awk -F '\t' -v reader="${1##*/}" '$2 == reader && $1 != "ev" { print $5 }'); do
		for file in "$2"*"$suffix"{,.gz,.zst}; do
			[ ! -f "$file" ] || echo "$file"
		done
	done | sort -u
}

_evtools() {
	local word=${COMP_WORDS[COMP_CWORD]} choice
	COMPREPLY=()
	if [[ $word == -* ]]; then
		while read -r choice; do
			[[ $choice != "$word"* ]] || COMPREPLY+=("$choice")
		done < <(_evtools_options "$1")
	elif [[ ${COMP_WORDS[COMP_CWORD - 1]} != -[os] ]]; then
		mapfile -t COMPREPLY < <(_evtools_files "$1" "$word")
		[ ${#COMPREPLY[@]} = 0 ] || mapfile -t -O ${#COMPREPLY[@]} COMPREPLY < <(compgen -d -- "$word")
	fi
}

# shellcheck disable=SC2046
complete -o default -o filenames -F _evtools $(evtools --programs)
