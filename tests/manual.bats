#!/usr/bin/env bats
# Runs the examples of the manual and the README, in a folder that holds the fixtures.
#
# In a literal block, a line that starts with "$ " is a command; it goes on while it ends in "|" or
# "\". Any lines after it are its whole output, with runs of blanks as one. PAGES limits the run.

load support/common

# Writes each example of a page as N.sh, and any output as N.want.
split_examples() {
	case $1 in
	*.md) cat "$1" ;;
	*) sed -e 's/^\.[BE]d.*/```/' -e 's/\\&//g' -e "s/\\\\(aq/'/g" -e 's/\\-/-/g' -e 's/\\e/\\/g' "$1" ;;
	esac | awk '
		/^```/ { inside = !inside; file = ""; next }
		!inside { next }
		!more && sub(/^\$ /, "") { file = sprintf("%03d", ++count); more = 1 }
		more { print >(file ".sh"); more = /[|\\]$/; next }
		file != "" { print >(file ".want") }'
}

squeeze() {
	tr '\t' ' ' | tr -s ' ' | sed -e 's/^ //' -e 's/ $//' -e '/^$/d'
}

run_examples() {
	mkdir "$BATS_TEST_TMPDIR/$(basename "$1")"
	cd "$BATS_TEST_TMPDIR/$(basename "$1")" || return
	cp -R "$FIXTURES"/* .
	split_examples "$1"
	for example in [0-9]*.sh; do
		[ -f "$example" ] || continue
		echo "$1: $(cat "$example")"
		bash -e "$example" >got </dev/null
		[ ! -f "${example%.sh}.want" ] ||
			assert_equal "$(squeeze <got)" "$(squeeze <"${example%.sh}.want")"
	done
}

@test "each program's page has examples, and they work" {
	for page in "$ROOT"/man/*.1; do
		[[ " ${PAGES:-${page##*/}} " == *" ${page##*/} "* ]] || continue
		run_examples "$page"
		assert [ -f 001.sh ]
	done
}

@test "the examples of ev(5), evtools(7) and the README work" {
	for page in "$ROOT"/man/{ev.5,evtools.7} "$ROOT/README.md"; do
		run_examples "$page"
		assert [ -f 001.sh ]
	done
}
