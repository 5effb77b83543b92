/*
 * The one table of formats. Detection, the programs that read and write, evconv, completion, the
 * make rules and the fuzz targets all follow from it.
 */
#ifndef FORMAT_FORMAT_H
#define FORMAT_FORMAT_H

#include "ev/ev.h"

/* Lists of suffixes have blanks between them. What a format lacks is NULL. */
struct format {
	const char *name;
	const char *description; /* to follow "this is" */
	const char *suffixes; /* by which evconv takes a file from a folder without -r */
	const char *other_suffixes;
	format_probe *probe;

	const char *reader; /* the program's name */
	ev_decoder *decode;

	const char *writer;
	ev_encoder *encode;
	const char *output_suffix;
};

/* In the order in which they are probed. A row with no name ends it. */
extern const struct format formats[];

/* NULL for none. */
const struct format *format_named(const char *name);

/* The format for which there is strong evidence, or NULL. Consumes nothing and says nothing. */
const struct format *format_certain(struct input *in);

/*
 * The decoder for an input. `wanted` is the format that the user named, which is tried unless the
 * input is clearly something else; or NULL for any. If the input cannot be read, this is NULL and
 * the run has failed with what the input is and what to do about it.
 */
MUST_USE ev_decoder *format_choose(struct input *in, const struct format *wanted);

/* Whether a decoder has the other cores busy itself, which leaves its caller free for the sink. */
bool format_parses_in_jobs(ev_decoder *decode);

/* Runs a decoder, and lets only those events through that ev text could hold. */
void format_run(ev_decoder *decode, struct input *in, const void *options, struct ev_sink *sink);

/* Reads an input of any format as its reader would with no options. It takes none itself. */
ev_decoder any_decode;

/* The longest of a list's suffixes that such a name ends in; empty for none. */
struct str format_suffix_in(const char *list, struct str name);

/* A file's name less any .gz or .zst, and less the suffix of any format. */
struct str format_stem(struct str name);

#endif
