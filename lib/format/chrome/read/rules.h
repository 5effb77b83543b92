/*
 * What the record of a slice, instant, counter, async event or flow means. The same rules make the
 * event of one record, and the template for all records of its shape.
 */
#ifndef FORMAT_CHROME_READ_RULES_H
#define FORMAT_CHROME_READ_RULES_H

#include "format/chrome/read/template.h"

struct event_maker {
	struct chrome_record *record;
	struct template_maker *draft; /* of a template; NULL for the event of this record alone */
	bool omits_slice_arguments;

	struct buf fields; /* for a template, those since the last hole */
	struct buf scratch;
	bool is_in_id;
};

struct event_maker event_maker_new(
    struct chrome_record *record, const struct ev_needs *needs, struct diag *diag);
void event_maker_free(struct event_maker *maker);

/* 0 if ev has none for the record. */
enum ev_kind chrome_kind_of(const struct chrome_record *record);

/* Completes the record's event, which has its kind, time, process, track and name. */
void chrome_make_event(struct event_maker *maker);

/* Whether that event has a part in a flow too. If so, it becomes the flow's point. */
MUST_USE bool chrome_make_bound_flow(struct event_maker *maker);

#endif
