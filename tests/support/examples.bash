# The examples of the manual and the README.
#
# In a literal block, a line that starts with "$ " is a command; it goes on while it ends in "|" or
# "\". Any lines after it are its whole output, with runs of blanks as one.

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
