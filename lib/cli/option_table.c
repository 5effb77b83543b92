/* The one table of options. */
#include "cli/options.h"
#include "cli/sheet_options.h"
#include "report/stat/columns.h"
#include "select/keys.h"

static const char *
target_name(size_t index)
{
	const struct format *format = formats;

	while (format->name && (!format->encode || index--))
		format++;
	return format->name;
}

static const char *
column_name(size_t index)
{
	return STAT_COUNT + index < STAT_COLUMNS
	    ? stat_column_name((enum stat_column)(STAT_COUNT + index))
	    : NULL;
}

static const char *
order_name(size_t index)
{
	return index ? column_name(index - 1) : "key";
}

/* clang-format off */
static const struct option_meaning table[] = {
    /* Of every program */
    {"output", "FILE", "write FILE once it is whole; .gz and .zst compress", cli_string},
    {"keep-partial", NULL, "count a partial result as success"},
    {"quiet", NULL, "say nothing but failures"},
    {"verbose", NULL, "give all counts, the time and the throughput"},
    {"buffer-size", "SIZE", "hold this much in memory (64M), the rest in $TMPDIR", cli_budget},
    {"help", NULL, "print this help"},
    {"version", NULL, "print the version"},

    /* Reading */
    {"symbols", "DIR", "look here for the recorded programs and libraries", cli_string},
    {"no-demangle", NULL, "leave C++, Rust and OCaml names mangled"},
    {"add-sources", NULL, "give frames their library and line, and add inlined functions"},
    {"keep-all", NULL, "keep what is otherwise only counted, or hidden"},
    {"add-flows", NULL, "draw flows between linked events"},
    {"op-names", NULL, "give each op its framework name and scope"},
    {"match-xla", NULL, "write values as strings, exactly as XLA does"},
    {"sample-type", "TYPE", "weigh by this type of value (the profile's default)", cli_string},
    {"input-unit", "UNIT", "the counts are ns, us, ms, s, bytes ... (samples)", cli_string},
    {"set-process", "PROCESS", "its pid or name (from Node's file name, else 1)", cli_string},
    {"set-track", "TRACK", "its tid or name (from Node's file name, else 1)", cli_string},

    /* Choosing a time or a slice */
    {"begin", "TIME", "begin at TIME; +TIME counts from the trace's start"},
    {"end", "TIME", "end at TIME or +TIME"},
    {"during", "PATTERN", "take the span of a slice of this name", selector_keep},
    {"slice-where", "TEST", "that slice's arguments must pass a test, as step=3",
	selector_keep_argument},
    {"slice-matches", "PATTERN", "a further pattern for that slice, as track=main"},
    {"nth", "N", "take the Nth such slice (1)", cli_count},

    /* Choosing events */
    {"include", "PATTERN", "keep only this name, or track=PATTERN, duration>1ms and so on",
	selector_keep},
    {"exclude", "PATTERN", "drop what this pattern matches", selector_drop},
    {"where", "TEST", "keep by argument: KEY=PATTERN, KEY>N, KEY<=N or KEY; !TEST drops",
	selector_keep_argument},
    {"kind", "KIND", "take only this kind of event, such as", cli_string, kind_choice},
    {"exclude-kind", "KIND", "drop this kind", selector_drop_kinds, kind_choice},
    {"with-async", NULL, "take async slices too"},
    {"with-scheduling", NULL, "take scheduling too"},
    {"min-duration", "DURATION", "drop slices that are shorter", cli_duration},
    {"max-size", "SIZE", "drop the shortest slices, or thin more, until the ev text fits",
	cli_size},
    {"max-events", "COUNT", "the same, for a number of events", cli_count},

    /* Changing events */
    {"no-arguments", NULL, "drop arguments"},
    {"from-zero", NULL, "shift time so that the result starts at zero"},
    {"split-every", "DURATION", "split into numbered files of this length", cli_length},
    {"split-into", "COUNT", "split into this many", cli_count},
    {"pair", NULL, "pair B and E into X"},
    {"lanes", NULL, "sort, pair B and E, and move slices that overlap without nesting to lanes"},

    /* Merging */
    {"label", "LABEL", "label the inputs, once for each in turn (their file names)"},
    {"shift", "LABEL=TIME", "add TIME to the times of one input; may be repeated"},
    {"align-on", "NAME", "align on the start of each input's first slice of this name", cli_string},
    {"align-clocks", NULL, "align on wall clocks"},
    {"align-starts", NULL, "align on the start of each input"},

    /* Tagging */
    {"tag-steps", NULL, "add the training step, as step"},
    {"tag-launches", NULL, "add what launched device work, as op and annotation"},
    {"within-track", "PATTERN", "add the track's enclosing slice of this name"},
    {"within-process", "PATTERN", "the same, from any track of the process"},
    {"within-trace", "PATTERN", "the same, from anywhere in the trace"},
    {"tag-as", "KEY", "add it as KEY (within), and its number as KEY.number"},
    {"copy", "ARGUMENT", "add this argument of it too, as KEY.ARGUMENT"},
    {"cut-slices", NULL, "cut slices into pieces where their context changes"},
    {"follow-flows", NULL, "follow flows to any slice, not only to device work"},

    /* Stacks */
    {"focus", "PATTERN", "keep only these frames and what they call"},
    {"hide", "PATTERN", "hide these frames"},
    {"reverse", NULL, "reverse the stacks, to show each function's callers"},
    {"merge-recursion", NULL, "drop frames that repeat those before them"},
    {"lines", NULL, "label frames with their file and line"},
    {"by-process", NULL, "start each stack with its process"},
    {"by-track", NULL, "start each stack with its track, after any process"},
    {"max-depth", "DEPTH", "count deeper frames as their ancestor (4096)", cli_count},
    {"as-tree", NULL, "with a focus, give the tree under it"},
    {"source", "DIR", "look here for source files", cli_string},
    {"count-samples", NULL, "count samples, whatever they weigh"},

    /* Reports */
    {"measure", "ARGUMENT", "measure this argument in place of the usual value", cli_string},
    {"group-by", "KEY", "group by an argument, or by one of these", keys_take, keys_choice},
    {"columns", "COLUMNS", "show these, with commas between them", NULL, column_name},
    {"sort", "COLUMN", "sort, and compare, by one of these", NULL, order_name},
    {"histogram", NULL, "give a histogram of each group"},
    {"busy", NULL, "give the busy share of each track, or of each group"},
    {"overview", NULL, "give the stream's facts, span and losses"},
    {"compare-shares", NULL, "compare each group's share of its run"},
    {"max-growth", "PERCENT", "fail a comparison if a row grew by more than this"},
    {"ignore-growth", "AMOUNT", "but let growth up to this much pass, such as 1ms", cli_string},
    {"report", "FILE", "also write the comparison here, even if it fails", cli_string},
    {"format", "FORMAT", "print in this form (a table on a terminal)",
	cli_sheet_form, cli_sheet_form_name},
    {"rows", "COUNT", "show this many rows; 0 for all (a screenful, unless TSV or CSV)", cli_sheet_rows},
    {"width", "WIDTH", "fit in this (the terminal's); for a table, 0 is no limit", cli_sheet_width},

    /* Devices */
    {"by-step", NULL, "give a row for each step"},
    {"stragglers", NULL, "give the skew between ranks, and name the straggler"},
    {"gaps", NULL, "give the longest idle gaps, and what the host did"},
    {"step-name", "PATTERN", "take slices of this name as the steps"},
    {"as-communication", "PATTERN", "class kernels of this name as communication"},
    {"as-memory", "PATTERN", "as memory"},
    {"as-compute", "PATTERN", "as compute"},
    {"as-no-work", "PATTERN", "as no work at all"},

    /* Viewing */
    {"print", NULL, "draw one picture as text, as it does without a terminal"},
    {"tracks", "WORDS", "show only tracks whose titles have one of these, as GPU,main", cli_string},
    {"ascii", NULL, "draw with ASCII alone, as it does unless the locale is UTF-8"},

    /* Writing */
    {"title", "TITLE", "the heading of the picture", cli_string},
    {"add-column", "ARGUMENT", "add a column for this argument; may be repeated"},
    {"raw-text", NULL, "for SQL: put no apostrophe before formulas"},
    {"spall-v1", NULL, "write version 1, which has no thread names"},

    /* Converting many files */
    {"to", "FORMAT", "write this format (spall) for the files that follow, as -FORMAT does",
	NULL, target_name},
    {"delete", NULL, "delete each input that follows, once its output holds all its events"},
    {"jobs", "COUNT", "convert this many at a time (one for each core)", cli_count},
    {"recursive", NULL, "search folders at any depth, and by content"},
};
/* clang-format on */

const struct option_meaning *
option_named(const char *name)
{
	for (size_t i = 0; i < COUNT_OF(table); i++) {
		if (strcmp(table[i].name, name) == 0)
			return &table[i];
	}
	return NULL;
}
