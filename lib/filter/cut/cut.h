/* Making a trace smaller while it stays whole. evcut(1) gives the rules. */
#ifndef FILTER_CUT_CUT_H
#define FILTER_CUT_CUT_H

#include "ev/reader_options.h"
#include "select/selector.h"

#define CUT_MOST_PIECES 100000

struct cut_edge {
	enum { CUT_UNBOUNDED, CUT_ABSOLUTE, CUT_FROM_START } kind;
	ev_time time;
};

/* The zero value changes nothing. */
struct cut_options {
	struct cut_edge begin, end;
	struct selector slice; /* whose span is the window. Never tests of arguments alone */
	uint64_t window_number; /* from 1 */
	struct selector selector;
	ev_time shortest;
	bool no_args, to_zero;
	size_t most_bytes;
	uint64_t most_events;
	const struct reader_options *reading;
};

/* A decoder of any format, as it may have to read its input more than once. It needs options. */
ev_decoder cut_decode;

/* Only works out the window. An edge that the options leave open is that of WINDOW_OF_ALL_TIME. */
struct ev_window cut_find_window(struct input *in, const struct cut_options *options);

/*
 * The first member of its owner's struct. It has either a length or a count.
 *
 * open   gives the output for piece `number` of `count`, from 1. NULL with the run failed.
 * close  follows each open, whatever came of it.
 */
struct cut_pieces {
	struct output *(*open)(struct cut_pieces *pieces, uint64_t number, uint64_t count);
	void (*close)(struct cut_pieces *pieces);
	ev_time length;
	uint64_t count;
};

/* The same, into ev text for each piece. */
void cut_split(struct input *in, const struct cut_options *options, struct cut_pieces *pieces);

#endif
