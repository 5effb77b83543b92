/* Giving a sink the slices, instants, counters, async events and flows. */
#ifndef FORMAT_CHROME_READ_TIMED_H
#define FORMAT_CHROME_READ_TIMED_H

#include "format/chrome/read/rules.h"
#include "timeline/flow_ids.h"

struct timed_decoder {
	struct event_maker maker;
	struct ev_sink *sink;
	struct fan_out flows;
};

struct timed_decoder timed_decoder_new(struct chrome_record *record, const struct ev_needs *needs,
    struct ev_sink *sink, struct diag *diag);

/* First gives the sink the further arrows of flows that fan out. */
void timed_decoder_free(struct timed_decoder *decoder);

/* Gives the sink the record in hand. One whose phase ev has no kind for is counted. */
void timed_decoder_put_record(struct timed_decoder *decoder);

static inline void
timed_decoder_put(struct timed_decoder *decoder, const struct ev *ev)
{
	if (ev_is_flow(ev->kind))
		fan_out_put(&decoder->flows, ev);
	else
		ev_put(decoder->sink, ev);
}

#endif
