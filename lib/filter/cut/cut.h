/* Making a trace smaller while it stays whole. evcut(1) gives the rules. */
#ifndef FILTER_CUT_CUT_H
#define FILTER_CUT_CUT_H

#include "filter/cut/select.h"

#define CUT_MOST_PIECES 100000

struct cut_edge {
	enum { CUT_UNBOUNDED, CUT_ABSOLUTE, CUT_FROM_START } kind;
	ev_time time;
};

/* The zero value, with a budget, changes nothing. */
struct cut_options {
	struct cut_edge begin, end;
	const char *window_name; /* a pattern */
	uint64_t window_number; /* from 1 */
	struct selectors selectors;
	ev_time shortest;
	bool no_args, to_zero;
	size_t most_bytes;
	uint64_t most_events;
	size_t budget; /* of memory */
};

/* A decoder of ev text, as it may have to read its input more than once. */
void cut_decode(struct input *in, const struct cut_options *options, struct ev_sink *sink);

/* Either a length or a count. Piece 1 of "a.ev.gz" is "a.001.ev.gz". */
struct cut_pieces {
	ev_time length;
	uint64_t count;
	const char *path;
	bool keep_partial;
};

/* The same, into a file for each piece. Returns the bytes written. */
uint64_t cut_split(
    struct input *in, const struct cut_options *options, const struct cut_pieces *pieces);

#endif
