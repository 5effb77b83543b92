/* Flow ids as Perfetto needs them: numbers, each used by one flow only. */
#ifndef EV_FLOW_IDS_H
#define EV_FLOW_IDS_H

#include "base/table.h"
#include "ev/ev.h"

struct flow_ids {
	struct table started; /* recent ids only, so that memory does not grow with the flows */
	struct table reused;
};

struct flow_ids flow_ids_new(struct diag *diag);
void flow_ids_free(struct flow_ids *ids);

/* The number for an s, t or f with this @id. */
uint64_t flow_ids_number(struct flow_ids *ids, const struct ev *ev, struct text id);

#endif
