/*
 * A span on its way from JSON to events:
 *
 * decode.c   walks the input, and tells each span its resource and scope.
 * family.c   sorts the spans by trace, and settles how each is related to its parent.
 * timeline.c sorts them by time, gives them lanes, and puts their events.
 */
#ifndef FORMAT_OTLP_SPAN_H
#define FORMAT_OTLP_SPAN_H

#include "format/otlp/scalars.h"
#include "json/records.h"

struct span {
	uint64_t id, parent; /* 0 for none */
	uint64_t start, end; /* in ns */
	uint32_t name, track, scope; /* numbers of the timeline's texts and tracks */
	uint8_t kind;
	bool is_open;
	bool has_arguments, has_details;
};

struct traced_span {
	uint64_t trace[OTLP_TRACE_WORDS];
	struct span span;
};

/* The bytes of a span's members, each with slack. One that is absent is empty. */
struct span_texts {
	struct str trace_id, id, parent_id, kind, start, end;
};

/* Fills in all but the numbers and what the span has. False if it has no start. */
MUST_USE bool span_from_texts(struct traced_span *to, const struct span_texts *texts);

/* The quick way to spans that have no events, for a sink that needs no arguments. */
extern const struct json_record_format quick_spans;

/* Consumes the first of that format's results. False if none is left. */
MUST_USE bool quick_span_next(struct str *results, struct traced_span *span, struct text *name);

#endif
