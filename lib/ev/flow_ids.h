/* Flow ids as Perfetto needs them: numbers, each used by one flow only. */
#ifndef EV_FLOW_IDS_H
#define EV_FLOW_IDS_H

#include "base/table.h"
#include "ev/ev.h"

/* An id is forgotten once this many others have come, so memory does not grow with the flows. */
#define FLOW_IDS_REMEMBERED 100000

struct flow_ids {
	struct table recent;
	size_t oldest; /* its index, once the table is full */
};

struct flow_ids flow_ids_new(struct diag *diag);
void flow_ids_free(struct flow_ids *ids);

/*
 * The number for an s, t or f with this @id. A flow's points may come in any order, but two flows
 * with one id must come one after the other. A point after a finish gets another number.
 */
uint64_t flow_ids_number(struct flow_ids *ids, const struct ev *ev, struct text id);

#endif
