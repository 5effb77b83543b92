/* Slices, instants, counters, async events and flows. plan.c must make the same events. */
#ifndef FORMAT_CHROME_READ_TIMED_H
#define FORMAT_CHROME_READ_TIMED_H

#include "format/chrome/read/record.h"
#include "timeline/flow_ids.h"

struct timed_decoder {
	struct chrome_record *record;
	struct ev_sink *sink;
	struct fan_out flows;
	struct buf fields, id, part;
};

/* 0 if ev has none for the phase. */
enum ev_kind chrome_kind_of(char phase);

struct timed_decoder timed_decoder_new(
    struct chrome_record *record, struct ev_sink *sink, struct diag *diag);

/* First gives the sink the further arrows of flows that fan out. */
void timed_decoder_free(struct timed_decoder *decoder);

/* Gives the sink the record in hand. One whose phase ev has no kind for is counted. */
void timed_decoder_put(struct timed_decoder *decoder, char phase);

#endif
