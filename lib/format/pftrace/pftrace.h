/* Perfetto's protobuf traces, in both directions. See pftrace2ev(1) and ev2pftrace(1). */
#ifndef FORMAT_PFTRACE_PFTRACE_H
#define FORMAT_PFTRACE_PFTRACE_H

#include "ev/ev.h"
#include "ev/reader_options.h"

format_probe pftrace_probe;

/* Events come in time order, once all of the input is read. */
ev_decoder pftrace_decode;

/* The same decoder, for a trace that arrives in pieces. */
struct pftrace_feed;

/* The input is only for its diag and its position. NULL with the run failed. */
MUST_USE struct pftrace_feed *pftrace_feed_open(
    const struct reader_options *options, struct input *in);

/* A piece may end anywhere. `offset` is that of its first byte, for messages. */
void pftrace_feed_add(struct pftrace_feed *feed, struct str piece, uint64_t offset);

/* Gives all the events to a sink, which it does not end, and frees the feed. NULL is ignored. */
void pftrace_feed_finish(struct pftrace_feed *feed, struct ev_sink *sink);

/* Takes events in any order, and writes them when it is ended. */
MUST_USE ev_encoder pftrace_encoder_open;

#endif
