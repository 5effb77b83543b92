# Completion for the programs of evtools. Their options come from their own help.

_evtools() {
	local word=${COMP_WORDS[COMP_CWORD]} option
	COMPREPLY=()
	[[ $word == -* ]] || return 0
	while read -r option; do
		[[ $option != "$word"* ]] || COMPREPLY+=("$option")
	done < <("$1" --help | grep -E '^(usage:|  -)' | sed 's/^\(  -.\{12\}\).*/\1/' |
		grep -Eo '[[| ]--?[[:alnum:]]+' | cut -c 2-)
}

complete -o default -F _evtools any2ev cpuprof2ev ev2fold ev2json ev2pftrace ev2spall evconv evcut \
	evmerge evsort evstat fxt2ev json2ev pftrace2ev spall2ev spe2ev xplane2ev
