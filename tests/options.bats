#!/usr/bin/env bats
# The one table of options: names, help, manual, completion, and the options of readers.

load support/common

# Each option of each program: the program, its letter, name, value and choices.
all_options() {
	local program
	for program in $(evtools --programs); do
		evtools --options "$program" | sed "s/^/$program\t/"
	done
}

# What bash offers for the last of the words.
offers() {
	COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
	_evtools "$1"
	echo "${COMPREPLY[@]}"
}

@test "every option has a long name, which is in the help and, with its letter, in the manual" {
	all_options >options
	assert [ "$(wc -l <options)" -gt 400 ]
	for program in $(evtools --programs); do "$program" --help >"$program.help"; done
	awk -F '\t' -v man="$ROOT/man" '
		function text(file,  line) {
			if (!(file in texts))
				while ((getline line <file) > 0) texts[file] = texts[file] line " \n"
			return texts[file]
		}
		$3 !~ /^--[a-z][a-z0-9-]+$/ { print $1, $2, "has no long name" }
		text($1 ".help") !~ ($2 == "-" ? " " : "\n  " $2 ", ") $3 "[ ,]" { print $1, $3, "is not in the help" }
		{
			item = "\n.It Fl " ($2 == "-" ? "" : substr($2, 2) " , Fl ") "\\" substr($3, 2) " "
			if (!index(text(man "/" $1 ".1") text(man "/evtools.7"), item)) print $1, $3, "is not in the manual"
		}' options >faults
	assert_equal "$(head faults)" ''
}

@test "a page lists no option that its program lacks" {
	for program in $(evtools --programs); do
		run -0 comm -23 <(sed -En 's/^\.It (Fl . , )?Fl \\(-[a-z0-9-]+).*/-\2/p' "$ROOT/man/$program.1" | sort -u) \
			<(evtools --options "$program" | cut -f 2 | sort)
		assert_output ''
	done
}

@test "a long name has one value and one help in all programs, and no program has a name or a letter twice" {
	all_options >options
	assert_equal "$(cut -f 3- options | sort -u | cut -f 1 | uniq -d)" ''
	assert_equal "$(cut -f 1,3 options | sort | uniq -d)" ''
	assert_equal "$(cut -f 1,2 options | grep -v -e '-$' | sort | uniq -d)" ''
	for program in $(evtools --programs); do "$program" --help; done |
		awk '/^  (-.,|   ) --/ { printf "\n%s", substr($0, 7) } /^ {28}/ { printf "%s", $0 }' | sort -u >helps
	assert_equal "$(cut -d ' ' -f 1 helps | uniq -d)" ''
	# Nor is a row of the table out of use, or there twice.
	assert_equal "$(sed -n 's/^    {"\([^"]*\)".*/--\1/p' "$ROOT/lib/cli/option_table.c" | sort)" \
		"$(cut -f 3 options | sort -u)"
}

@test "help fits 80 columns, and evconv's says that -d deletes" {
	for program in evtools $(evtools --programs); do "$program" --help; done >helps
	assert_equal "$(awk 'length > 80' helps)" ''
	run -0 evconv --help
	assert_line --regexp '^  -d, --delete +delete each input'
}

# Sets $value, and $rest to the other arguments that the option $2 of the program $1 needs.
choose_arguments() {
	rest=(in)
	case $value in
	-) value= ;;
	ARGUMENT | KEY | TEST) value=bytes ;;
	COLUMN*) value=max ;;
	DIR) value=$FIXTURES/symbols ;;
	DURATION) value=1ms ;;
	FILE) value=/dev/stdout ;;
	FORMAT) value=csv ;;
	KIND) value=slices ;;
	PATTERN) value='*' ;;
	SIZE) value=1M ;;
	TIME) value=+1us ;;
	*) value=1 ;;
	esac
	case $1$2 in
	evcut--nth | evcut--slice-where | evview--nth | evview--slice-where) rest+=(-w '*') ;;
	evcut--split-*) rest+=(-o piece.ev) ;;
	evtag--slice-matches) value=track=1 ;;&
	evtag--slice-* | evtag--tag-as | evtag--copy) rest+=(-t '*') ;;
	evmerge--shift) value=in=1ms ;;
	*--ignore-growth) value=1ms rest+=(in -x 1) ;;
	*--max-growth | *--compare-shares | *--report) rest+=(in) ;;
	esac
}

# The output and the status of a command, which must understand its arguments.
outcome() {
	local status=0
	"$@" 2>said || status=$?
	echo "exit $status"
	[ "$status" != 2 ] || fail "$*: $(cat said)"
}

@test "a letter, its long name and name=value give the same result, after the file too" {
	while read -r -u 5 program fixture _; do
		[[ $program != '#'* ]] || continue
		cp "$FIXTURES/$fixture" in
		while read -r -u 6 letter name value _; do
			[ "$letter" != - ] || continue
			choose_arguments "$program" "$name"
			outcome "$program" "${rest[@]}" "$letter" ${value:+"$value"} >short
			outcome "$program" "${rest[@]}" "$name" ${value:+"$value"} | cmp - short
			[ -z "$value" ] || outcome "$program" "${rest[@]}" "$name=$value" | cmp - short
		done 6< <(evtools --options "$program")
	done 5<"$ROOT/tests/programs.tsv"
}

@test "evconv's --to and --delete act on the files that follow, as xform's words do" {
	for folder in words names; do
		mkdir $folder
		cp "$FIXTURES"/{calls.fxt,build.cpuprofile,page.json} $folder
	done
	(cd words && evconv -j 1 calls.fxt -gtrace page.json -d -ev build.cpuprofile)
	(cd names && evconv --jobs 1 calls.fxt --to json page.json --delete --to=ev build.cpuprofile)
	assert_equal "$(cd names && files)" './build.ev ./calls.fxt ./calls.spall ./page.json ./page_gtrace.json'
	diff -r words names
	run -2 evconv names/calls.fxt --to pftrace
	assert_output --partial 'must come before their files'
}

@test "a wrong option gets the nearest right one, or the programs that have it" {
	run -2 evstat --symbol=x in
	assert_output 'evstat: unknown option --symbol; did you mean --symbols?'
	run -2 evcut --druing x in
	assert_output 'evcut: unknown option --druing; did you mean --during?'
	run -2 evstat -group-by name in
	assert_output 'evstat: unknown option -g; did you mean --group-by?'
	run -2 evtools evstta
	assert_line 'evtools: there is no such program; did you mean evstat?'
	run -2 evcut --title x in
	assert_output 'evcut: --title is not an option of evcut, but of ev2svg; see evcut --help'
	run -2 fxt2ev --symbols . in
	assert_output --partial 'but of firefox2ev, perf2ev, spe2ev;'
	run -2 evconv --output x in
	assert_output --partial '--output is not an option of evconv;'
	run -2 evstat --format cvs in
	assert_output 'evstat: --format needs table, tsv or csv, not "cvs"; did you mean csv?'
	run -2 evstat -c count,meadian in
	assert_output --partial 'did you mean median?'
	run -2 evstat --busy=1 in
	assert_output --partial '--busy takes no value'
	run -2 evstat in --rows
	assert_output --partial '--rows needs a value'
	run -2 evstat -qZ in
	assert_output --partial 'unknown option -Z;'
}

@test "an abbreviation is refused, but a value or a file may look like an option" {
	run -2 evstat --hist in
	assert_output --partial 'did you mean --histogram?'
	ev 'X|1|5|1|2|--hist' 'X|9|1|1|2|other' >./--hist
	run -0 evcut --include --hist -- --hist
	assert_events 'X|1|5|1|2|--hist'
}

@test "options that do not go together are named as they were typed" {
	run -2 evcut -w a -b 1s in
	assert_output --partial 'evcut: -w does not go with -b or -e;'
	run -2 evcut --during a -b 1s in
	assert_output --partial 'evcut: --during does not go with --begin or --end;'
}

# What the command $1 prints or puts in a piece, less any header and trailer.
result_of() {
	: >piece.001.ev
	$1 -q "${@:2}" >printed
	sed '/^#/d' printed piece.001.ev
}

# The reader $1 with the file $2 and the rest as its option, against programs that open the file themselves.
assert_same_as_from_reader() {
	local command
	cp "$2" in
	"$1" -q "${@:3}" in >read.ev
	run -1 cmp -s read.ev <("$1" -q in)
	for command in any2ev 'evcut -z' 'evcut -P 1 -o piece.ev' 'evmerge -l a' evsort evtag evstat ev2json ev2fold; do
		result_of "$command" <read.ev >piped
		result_of "$command" in "${@:3}" >direct
		cmp piped direct || fail "$command ${*:3}"
	done
	evconv -q "${@:3}" -ev in
	cmp <(sed '/^#/d' read.ev) <(sed '/^#/d' in.ev)
}

@test "a reader's option works in any program, as through a pipe from the reader" {
	cp -R "$FIXTURES"/{*.xplane.pb,cpu.data,symbols,late-frame.ftrace,heap.pprof,server.folded,build.cpuprofile} .
	echo ' RenderThread-2010 ( 2000) [001] d..2 1.046000: unheard_of: size=4' >>late-frame.ftrace
	assert_same_as_from_reader perf2ev cpu.data --symbols symbols
	assert_same_as_from_reader perf2ev cpu.data --symbols symbols --no-demangle
	assert_same_as_from_reader ftrace2ev late-frame.ftrace --keep-all
	assert_same_as_from_reader xplane2ev train.xplane.pb --keep-all
	assert_same_as_from_reader xplane2ev train.xplane.pb --add-flows
	assert_same_as_from_reader xplane2ev train.xplane.pb --match-xla
	assert_same_as_from_reader xplane2ev scopes.xplane.pb --op-names
	assert_same_as_from_reader pprof2ev heap.pprof --sample-type alloc_space
	assert_same_as_from_reader fold2ev server.folded --input-unit us
	assert_same_as_from_reader cpuprof2ev build.cpuprofile --set-process tsc --set-track 7
}

@test "an option that the input's format ignores is an error, or a warning if other inputs may use it" {
	cp "$FIXTURES"/{page.json,server.folded,rank0.ev,raw.spe} .
	for program in evstat evcut ev2json any2ev evconv; do
		run -1 --separate-stderr $program --input-unit us page.json
		assert_said "^$program: page.json: --input-unit does not apply to Chrome trace JSON\$"
	done
	run -1 --separate-stderr evstat --symbols . <rank0.ev
	assert_said 'does not apply to ev text; give it where the original is read'
	for program in evmerge evconv; do
		run -0 --separate-stderr $program --input-unit us page.json server.folded
		assert_said 'page.json: --input-unit does not apply to Chrome trace JSON; read it without'
		refute_regex "${stderr?}" 'server.folded: --input-unit'
	done
	run -0 --separate-stderr spe2ev -s . raw.spe
	assert_said '--symbols does not apply to raw Arm SPE data'
	run -1 evstat --symbols missing page.json
	assert_output --partial 'cannot look for symbols in missing'
}

@test "evconv -d keeps an XSpace whose values were rounded" {
	cp "$FIXTURES/train.xplane.pb" .
	run -0 evconv --keep-all --match-xla -d -ev train.xplane.pb
	assert_output --partial 'not deleted, since --match-xla rounds'
	assert [ -f train.xplane.pb ]
}

@test "bash completes every option, the values that are a list, and a reader's files" {
	# shellcheck source=scripts/completion.bash
	. "$ROOT/scripts/completion.bash"
	for program in $(evtools --programs); do
		complete -p "$program" >/dev/null
		assert_equal "$(offers "$program" -- | tr ' ' '\n' | sort)" \
			"$("$program" --help | grep -Eo -e '--[a-z][a-z0-9-]+' | sort -u)"
	done
	assert_equal "$(offers evconv -g)" -gtrace
	assert_equal "$(offers evconv -pf)" -pftrace
	assert_equal "$(offers evconv --to sp)" 'spall speedscope'
	assert_equal "$(offers evstat --sy)" --symbols
	assert_equal "$(offers evstat -f t)" 'tsv table'
	assert_equal "$(offers evgpu --format = c)" csv
	assert_equal "$(offers evgpu --format =)" 'tsv csv table'
	assert_equal "$(offers evstat --columns count,me)" 'count,mean count,median'
	mkdir tree
	touch trace.fxt trace.ftf.gz trace.txt
	assert_equal "$(offers evstat --symbols tr)" tree
	assert_equal "$(offers fxt2ev -q tr)" 'trace.ftf.gz trace.fxt tree'
	assert_equal "$(offers fxt2ev -o tr)" ''
	assert_equal "$(offers evcut tr)" ''
}
