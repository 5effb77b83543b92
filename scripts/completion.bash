# Completion for the programs of evtools. What they take comes from the tables of options and of formats.

# The words that start with $2, of the options of the program $1.
_evtools_options() {
	{
		evtools --options "$1" | cut -f 1,2 | tr '\t' '\n'
		[ "$1" != evconv ] || evtools --formats | awk '$3 != "-" { print "-" $1 } END { print "-gtrace" }'
	} | awk -v start="$2" '$0 != "-" && index($0, start) == 1'
}

# The files that start with $2 and are named as the reader $1 expects. Bash offers any file if none is.
_evtools_files() {
	local suffix file
	for suffix in $(evtools --formats | awk -F '\t' -v reader="$1" '$2 == reader && $1 != "ev" { print $5 }'); do
		for file in "$2"*"$suffix"{,.gz,.zst}; do
			[ ! -f "$file" ] || echo "$file"
		done
	done | sort -u
}

_evtools() {
	local program=${1##*/} word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]} value choices
	# Bash makes three words of --name=value.
	[ "$before" != = ] || before=${COMP_WORDS[COMP_CWORD - 2]}
	[ "$word" != = ] || word=
	read -r value choices < <(evtools --options "$program" |
		awk -F '\t' -v option="$before" 'option != "-" && ($1 == option || $2 == option) { print $3, $4 }')
	COMPREPLY=()
	if [ "${choices:--}" != - ]; then
		mapfile -t COMPREPLY < <(compgen -P "${word%"${word##*,}"}" -W "$choices" -- "${word##*,}")
	elif [ "$value" = DIR ]; then
		mapfile -t COMPREPLY < <(compgen -d -- "$word")
	elif [ "${value:--}" != - ]; then
		return
	elif [[ $word == -* ]]; then
		mapfile -t COMPREPLY < <(_evtools_options "$program" "$word")
	else
		mapfile -t COMPREPLY < <(_evtools_files "$program" "$word")
		[ ${#COMPREPLY[@]} = 0 ] || mapfile -t -O ${#COMPREPLY[@]} COMPREPLY < <(compgen -d -- "$word")
	fi
}

# shellcheck disable=SC2046
complete -o default -o filenames -F _evtools $(evtools --programs)
