/* What a trace says of itself: metadata events, and the keys beside "traceEvents". */
#ifndef FORMAT_CHROME_READ_FACTS_H
#define FORMAT_CHROME_READ_FACTS_H

#include "ev/tracks.h"
#include "format/chrome/read/record.h"
#include "json/walk.h"

struct fact_decoder {
	struct chrome_record *record;
	struct ev_sink *sink;
	struct ev_tracks tracks;
	struct buf labels; /* of struct buf, by process */
	struct buf fields, member, title;
};

struct fact_decoder fact_decoder_new(
    struct chrome_record *record, struct ev_sink *sink, struct diag *diag);
void fact_decoder_free(struct fact_decoder *decoder);

/* For the record in hand, whose phase is M. */
void fact_decoder_put_event(struct fact_decoder *decoder);

/* Consumes the value of the key that the walk has just read. */
void fact_decoder_put_member(struct fact_decoder *decoder, struct json_walk *walk);

#endif
