/* The latest value of each counter series, to carry across the start of a window or a frame. */
#ifndef TIMELINE_COUNTER_VALUES_H
#define TIMELINE_COUNTER_VALUES_H

#include "base/table.h"
#include "ev/args.h"

struct counter_values {
	struct table series; /* of a stack with one event */
	struct buf key, attrs, fields;
};

struct counter_values counter_values_new(struct diag *diag);
void counter_values_free(struct counter_values *values);

/* Takes C events in any order. */
void counter_values_note(struct counter_values *values, const struct ev *ev);

/* A series' latest event, with that one value. Series are counted from 0; false past the last. */
MUST_USE bool counter_values_at(const struct counter_values *values, size_t series, struct ev *ev);

/* As ev_key_of(), for the series of one of an event's arguments. `id` is its @id. */
struct str counter_series_key(
    struct buf *store, const struct ev *ev, struct text id, struct text key);

#endif
