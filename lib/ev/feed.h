/*
 * The way from a decoder to its sink. Events go in blocks, through one ordered queue: any thread
 * parses a block and prepares it for the sink, and the sink then takes the blocks in order.
 *
 * While a feed is open the input has a diag of its own, and the sink has the run's. What the
 * decoder counts and says travels with the blocks, so messages do not depend on the number of
 * threads. Before the input waits for more bytes, the sink is given all the events so far.
 */
#ifndef EV_FEED_H
#define EV_FEED_H

#include "ev/block.h"

struct feed;

/* NULL with the run failed. The sink must not use the input. */
MUST_USE struct feed *feed_open(struct input *in, struct ev_sink *sink);

/* Gives the sink all that is left, and does not end it. Returns whether there was any event. */
bool feed_close(struct feed *feed);

/* A damaged input that gave none is a failure. This says so, with its first fault. */
COLD void feed_fail_for_no_event(struct input *in);

/*
 * For a decoder that makes one event at a time. It passes on only what ev text could hold, and
 * counts the rest as damage. Unless another thread can take them, events are not copied.
 */
struct ev_sink *feed_sink(struct feed *feed);

/*
 * For a decoder that fills blocks itself, with only what ev text could hold. Given the decoder's
 * sink, this returns its feed if other threads could share the work, and else NULL.
 */
struct feed *feed_of(struct ev_sink *sink);

/* In place of one put: the block to add the event to, with no copy. If NULL, put it after all. */
struct ev_block *feed_block(struct feed *feed);

#define FEED_MOST_IN_PLACE (16 * KIB) /* of such an event's texts */

/* What a decoder has noted of some events, for any thread to spell. */
struct feed_notes {
	struct buf bytes;
	struct ev_block *block; /* to add the events to, with only what ev text could hold */
	bool as_lines; /* in place of that, their lines of ev text go at the end of its `result` */
};

typedef void feed_speller(const struct feed_notes *notes);

/*
 * In place of one put, of about `line_size`: the bytes to append the event's note to. They are
 * empty at the start of a block. NULL unless the sink is a feed's, and still takes events.
 */
struct buf *feed_note(struct ev_sink *sink, feed_speller *spell, size_t line_size);

/* Returns once the sink has all that was noted. What the notes point to may then change. */
void feed_await_notes(struct ev_sink *sink);

/*
 * The decoder's own jobs may prepare blocks of one event or more side by side, and give them in
 * order, which empties them. It must catch up before and after, and in between put nothing and
 * leave its input alone. feed_give() is false once the sink has failed.
 */
void feed_catch_up(struct feed *feed);
void feed_prepare(const struct feed *feed, struct ev_block *block);
bool feed_give(struct feed *feed, struct ev_block *block);

/* Whole lines at the start of a block's text, which zeros follow. The last may lack its newline. */
struct feed_lines {
	size_t at, end; /* of those that are left */
	uint64_t count; /* of those that the block's events come from, with any blank ones */
	struct buf scratch[2];
};

/*
 * For a format whose lines can be read apart. The first member of its owner's struct.
 *
 * parse       runs on any thread. It consumes lines and adds their events to the block, up to the
 *             first line that needs a message or the owner's state.
 * take_other  gets that line, in order, with the run's diag at its position.
 */
struct line_parser {
	void (*parse)(
	    const struct line_parser *parser, struct feed_lines *lines, struct ev_block *block);
	void (*take_other)(struct line_parser *parser, struct str line, bool has_end);
};

/* Reads the rest of the input as lines. */
void feed_read_lines(struct feed *feed, struct line_parser *parser);

#endif
