/* A second pass over a pipe or a compressed input. */
#ifndef STORE_SAVED_INPUT_H
#define STORE_SAVED_INPUT_H

#include "io/input.h"

/*
 * Allows input_seek() and input_size(), by saving the input in a spool if it is not a plain file.
 * Call it before anything is consumed. False with the run failed.
 */
MUST_USE bool input_make_seekable(struct input *in);

#endif
