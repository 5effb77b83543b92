/* Brings the spans of each trace together, and finds what they are to each other. */
#ifndef FORMAT_OTLP_FAMILY_H
#define FORMAT_OTLP_FAMILY_H

#include "format/otlp/timeline.h"

/* The two have the same keys, so that only the spans of a trace need be held, and not their texts.
 */
struct families {
	struct sorter *spans, *details;
};

/* False with the run failed. Call families_finish() in any case. */
MUST_USE bool families_open(struct families *families, struct diag *diag);

void families_add(struct families *families, struct traced_span *traced, struct text details);

/* Gives the timeline every span, and frees the families. */
void families_finish(struct families *families, struct span_timeline *timeline);

#endif
