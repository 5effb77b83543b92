/* The usual records, straight to lines of ev text. It takes half the time of going by events. */
#ifndef FORMAT_SPE_LINES_H
#define FORMAT_SPE_LINES_H

#include "format/spe/stream.h"

/*
 * Puts the records that start some bytes of a stream in sync, while they are whole, timed and as
 * known cores write them. Returns the rest, which is all of them unless the sink writes ev text.
 */
struct str spe_put_lines(struct spe_stream *stream, struct str bytes, bool may_wait);

#endif
