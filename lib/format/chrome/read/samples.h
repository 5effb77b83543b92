/*
 * The sampled profiles in a trace. Their parts may come in any order, so they wait in a sorter,
 * and are drawn one profile at a time when the trace ends.
 */
#ifndef FORMAT_CHROME_READ_SAMPLES_H
#define FORMAT_CHROME_READ_SAMPLES_H

#include "format/chrome/read/record.h"
#include "format/cpuprofile/profile.h"
#include "store/sorter.h"

struct sample_decoder {
	struct chrome_record *record;
	struct table sources; /* of struct source_of_samples */
	struct sorter *parts; /* NULL until there is one */
	struct profile stacks; /* its tree is "stackFrames" */
	struct buf key, scratch;
};

struct sample_decoder sample_decoder_new(struct chrome_record *record, struct diag *diag);
void sample_decoder_free(struct sample_decoder *decoder);

/* Takes the record in hand: an event of phase P, or an element of "samples". */
void sample_decoder_add(struct sample_decoder *decoder);

/* The profile in the arguments of the record in hand, or NULL. */
json_token *chrome_held_profile(const struct chrome_record *record);

/* If the instant in hand holds a whole profile, takes that out of it. */
void sample_decoder_add_instant(struct sample_decoder *decoder);

/* After the brace that opens "stackFrames". */
void sample_decoder_read_frames(struct sample_decoder *decoder, struct json_walk *walk);

/* Gives the sink the slices of each profile, on a track of its own. */
void sample_decoder_draw(struct sample_decoder *decoder, struct ev_sink *sink);

#endif
