/*
 * The one table of formats. Detection, the programs that read and write, evconv, completion, the
 * make rules and the fuzz targets all follow from it.
 */
#ifndef FORMAT_FORMAT_H
#define FORMAT_FORMAT_H

#include "ev/ev.h"
#include "ev/reader_options.h"

enum format_form {
	FORM_BINARY,
	FORM_JSON,
	FORM_LINES,
	FORM_UNMARKED, /* binary, and its probe waits for many bytes, so it is tried last */
};

/* Lists have blanks between them. What a format lacks is NULL. */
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

	enum format_form form;
	const char *bad_lines; /* for text: what the stray lines before it are counted as */
	const char *options; /* the long names of the reader's options that its decoder heeds */
};

static inline bool
format_is_text(const struct format *format)
{
	return format->form == FORM_JSON || format->form == FORM_LINES;
}

/* In the order in which they are probed. A row with no name ends it. */
extern const struct format formats[];

/* NULL for none. */
const struct format *format_named(const char *name);

/* Fails the run, or warns, if an option was given that the format ignores. NULL is none. */
void format_check_options(
    const struct format *format, const struct reader_options *options, struct input *in);

/* The format for which there is strong evidence, or NULL. Consumes nothing and says nothing. */
const struct format *format_certain(struct input *in);

/*
 * The decoder for an input. `wanted` is the format that the user named, or NULL for any. It stands
 * for all the formats of its reader, which are tried unless the input is clearly something else. If
 * the input cannot be read, this is NULL and the run has failed with what it is and what to do.
 */
MUST_USE ev_decoder *format_choose(struct input *in, const struct format *wanted);

/*
 * Runs a decoder from after any stray lines, and lets only those events through that ev text could
 * hold. An input that is damaged and gives no event fails the run.
 */
void format_run(ev_decoder *decode, struct input *in, const void *options, struct ev_sink *sink);

/* Reads an input of any format as its reader would. */
ev_decoder any_decode;

/* The longest of a list's suffixes that such a name ends in; empty for none. */
struct str format_suffix_in(const char *list, struct str name);

#define ARCHIVE_SUFFIXES ".zip .tar .tgz .txz .tbz2"

/* A file's name less the suffixes of its compression, of an archive and of any format. */
struct str format_stem(struct str name);

#endif
