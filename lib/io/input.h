/*
 * A window that slides over a file or a pipe, with any compression undone.
 *
 * Decoders parse in place between `at` and `end`, and consume by moving `at`. Any call that takes
 * more input may move the window, and so ends the life of pointers into it. The window grows only
 * as bytes really arrive, so a false length costs nothing. INPUT_SLACK zeros follow `end`.
 *
 * A read error fails the run, and damaged compression makes it partial; both read as the end.
 */
#ifndef IO_INPUT_H
#define IO_INPUT_H

#include "base/buf.h"
#include "io/source.h"

#define INPUT_SLACK 64

/* Is told before a read that may wait or report, which is tried first without either. */
struct input_listener {
	void (*before_wait)(struct input_listener *listener);
};

struct input {
	const char *at, *end;
	struct diag *diag;
	struct position position; /* for messages; the decoder keeps it current */

	struct input_listener *listener; /* or NULL */
	struct source *source;
	uint64_t source_offset; /* of the next read */
	struct buf window;
	uint64_t window_offset; /* of its first byte */
	size_t read_limit; /* small after a seek, and growing with each read */
	size_t probe_start; /* how far past `at` the probes take the input to start */
	bool started, ended, is_packed;
};

/*
 * Takes over a source, which is NULL if the run has failed. The diag's messages give this input's
 * name and position until it is closed. Call input_close() whatever the result.
 */
MUST_USE bool input_open(
    struct input *in, struct source *source, const char *name, struct diag *diag);

/* An input that reads a buf, as if it lay at `offset` in a file. It needs no closing. */
struct input input_over(struct buf *bytes, uint64_t offset);

/* A second window on a seekable input, to seek and read by itself. Free only its `window`. */
struct input input_beside(const struct input *in);

void input_close(struct input *in);

static inline size_t
input_left(const struct input *in)
{
	return (size_t)(in->end - in->at);
}

static inline struct str
input_window(const struct input *in)
{
	return str_between(in->at, in->end);
}

/* Of `at`, in the bytes as unpacked. */
static inline uint64_t
input_offset(const struct input *in)
{
	return in->window_offset + (uint64_t)(in->at - in->window.data);
}

/* These set the position that messages give. */
static inline void
input_at_byte(struct input *in, uint64_t offset)
{
	in->position.unit = "byte";
	in->position.at = offset;
}

static inline void
input_at_line(struct input *in, uint64_t number)
{
	in->position.unit = "line";
	in->position.at = number;
}

static inline void
input_nowhere(struct input *in)
{
	in->position.unit = NULL;
}

/* The same, at the offset of `at`. */
static inline void
input_mark(struct input *in)
{
	input_at_byte(in, input_offset(in));
}

MUST_USE bool input_fill(struct input *in, size_t len);

/* Waits until the window holds `len` bytes. If false, it holds all that remain. */
MUST_USE static inline bool
input_need(struct input *in, size_t len)
{
	return input_left(in) >= len || input_fill(in, len);
}

/* Waits until the window holds more than it does. */
MUST_USE static inline bool
input_more(struct input *in)
{
	return input_fill(in, input_left(in) + 1);
}

/* Fills the window toward `len` bytes, with what comes without a wait or a message. */
void input_gather(struct input *in, size_t len);

/*
 * Consumes `len` bytes of the window without copying them. They replace the contents of `to`, from
 * the offset that is returned, and INPUT_SLACK zeros follow them there.
 */
size_t input_hand_over(struct input *in, size_t len, struct buf *to);

/* Consumes `prefix` if it comes next. Waits for no byte beyond the first that differs. */
bool input_accept(struct input *in, struct str prefix);

/* Consumes any number of bytes without holding them. False if fewer remain. */
MUST_USE bool input_skip(struct input *in, uint64_t len);

/* Whether input_seek() and input_size() work, and jobs may read its source. See saved_input.h. */
static inline bool
input_can_read_at(const struct input *in)
{
	return in->started && in->source->seekable;
}

void input_seek(struct input *in, uint64_t offset);

/* For a source that has been made to start again: forgets all that it gave before. */
void input_restart(struct input *in);

static inline uint64_t
input_size(const struct input *in)
{
	return in->source->size;
}

#endif
