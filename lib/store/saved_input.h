/* Bytes that are kept to be read from anywhere, such as a pipe's for a second pass. */
#ifndef STORE_SAVED_INPUT_H
#define STORE_SAVED_INPUT_H

#include "io/input.h"
#include "io/output.h"
#include "store/spool.h"

/* Write to the destination, call saved_settle(), and then read and close the source. */
struct saved {
	struct source source;
	struct destination destination;
	struct spool bytes;
};

/* NULL with the run failed. */
MUST_USE struct saved *saved_open(struct diag *diag);
void saved_settle(struct saved *saved);

/*
 * Allows input_seek() and input_size(), by saving the input if it is not a plain file. Call it
 * before anything is consumed. False with the run failed.
 */
MUST_USE bool input_make_seekable(struct input *in);

#endif
