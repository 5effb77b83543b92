/* XEvent and XStat, which are nearly all of an XSpace, straight from the wire. */
#ifndef FORMAT_XSPACE_XEVENT_H
#define FORMAT_XSPACE_XEVENT_H

#include "base/buf.h"

/* By field number. */
enum xstat_type {
	XSTAT_NONE,
	XSTAT_DOUBLE = 2,
	XSTAT_UINT,
	XSTAT_INT,
	XSTAT_STRING,
	XSTAT_OPAQUE,
	XSTAT_REF,
	XSTAT_GZIPPED,
};

struct xstat {
	uint64_t metadata_id;
	enum xstat_type type;
	uint64_t number;
	struct str bytes; /* inside the message */
};

struct xevent {
	uint64_t metadata_id;
	bool is_aggregate; /* it has occurrences instead of an offset */
	int64_t offset_ps, occurrences, duration_ps;
};

/* Both append each xstat to `stats`, and are false if the message is damaged. */
MUST_USE bool xstat_parse(struct str message, struct buf *stats);
MUST_USE bool xevent_parse(struct str message, struct xevent *event, struct buf *stats);

#endif
