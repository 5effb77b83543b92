# Holds the #include lines of lib/, as grep prints them, to the two tables of lib/README.md.

# A path's row in the table of layers. Sets `own` to its folder, where there are several of a kind.
function layer_of(path, parts, count) {
	count = split(path, parts, "/")
	own = count > 2 ? parts[1] "/" parts[2] : parts[1]
	return count > 2 && (parts[1] "/NAME") in rank ? parts[1] "/NAME" : parts[1]
}

function refuse(why) {
	print $0 ": " why
	bad = 1
}

FILENAME == "lib/README.md" {
	if (/^\| folder \|/) table++
	if (/^\| `/) {
		split($0, cell, "|")
		count = split(cell[2], names, "`")
		for (i = 2; i < count; i += 2) {
			if (table == 1) rank[names[i]] = FNR
			else beside[names[i]] = cell[3]
		}
	}
	next
}

{
	from = layer_of(substr($0, 5, index($0, ":") - 5))
	from_folder = from ~ /NAME/ ? own : from
	if (!(from in rank)) refuse("its folder is not in lib/README.md")
}

/#include </ && from != "cli" && /<(unistd|fcntl|signal|dirent|poll|locale|langinfo)\.h|<sys\// {
	refuse("only lib/cli may know of descriptors, signals, processes and the locale")
}

/#include <pthread\.h/ && from != "cli" && !/^lib\/run\/pool\./ {
	refuse("work goes to a thread only through run/queue.h")
}

/#include "store\/scratch\.h"/ && !/^lib\/(store\/(scratch|runs|spool|paged_file)|cli\/scratch_file)\./ {
	refuse("only the sorter, the spool and the paged file may open scratch space")
}

/#include "/ && !/\.inc"$/ {
	split($0, quoted, "\"")
	to = layer_of(quoted[2])
	to_folder = to ~ /NAME/ ? own : to
	if (to_folder != from_folder && rank[to] <= rank[from] && !index(beside[from_folder], "`" to_folder "`"))
		refuse("not allowed by lib/README.md")
}

END { exit bad }
