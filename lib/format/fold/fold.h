/* Folded stacks: a line for each stack, with its frames, a blank and its own weight. */
#ifndef FORMAT_FOLD_FOLD_H
#define FORMAT_FOLD_FOLD_H

#include "ev/ev.h"
#include "ev/reader_options.h"

format_probe fold_probe;

/* Gives a sample with no time for each line, as it comes. */
ev_decoder fold_decode;

/* Its options are a struct call_options. */
MUST_USE ev_encoder fold_open;

#endif
