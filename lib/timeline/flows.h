/*
 * The one flow tracker. A flow is a chain of points with one id, which is then free for another.
 *
 * Points in any order are gathered in a `struct flows`, taken back by id and time, and followed.
 * Points that come in time order, and must go on at once, find their flow in a `struct open_flows`.
 */
#ifndef TIMELINE_FLOWS_H
#define TIMELINE_FLOWS_H

#include "base/table.h"
#include "store/event_key.h"
#include "store/spool.h"

/* The source of an id is the point that its next arrow leaves. */
enum flow_role {
	FLOW_STARTS, /* no arrow leads to it, and it becomes the source */
	FLOW_STEPS, /* an arrow leads to it, and it becomes the source */
	FLOW_FINISHES, /* an arrow leads to it, and then there is no source */
	FLOW_BRANCHES, /* an arrow leads to it, and the source stays for more */
};

static inline enum flow_role
flow_role_of(enum ev_kind kind)
{
	if (kind == EV_FLOW_START)
		return FLOW_STARTS;
	return kind == EV_FLOW_STEP ? FLOW_STEPS : FLOW_FINISHES;
}

enum { FLOW_SCOPE_BITS = 10, FLOW_TIME_BITS = 74, FLOW_ROLE_BITS = 2 };

struct flow_point {
	ev_time time; /* in range */
	uint64_t id; /* ids that rise with time are sorted fastest */
	uint32_t scope; /* below 2^FLOW_SCOPE_BITS. The same id in another scope is another id */
	enum flow_role role;
	uint64_t serial; /* orders points of one time. Then their roles do, then their arrival */
	struct str data; /* the owner's */
};

struct flow_source {
	struct flow_point point;
	struct buf data;
};

struct flows {
	struct sorter *sorted; /* NULL until it is needed */
	struct spool unsorted;
	enum budget_share share;
	bool sorts_late;

	/* Of the id in hand. */
	struct flow_source sources[2]; /* the present one and the one before, in turns */
	struct flow_source *source; /* NULL for none */
	bool has_finished; /* an arrow from the source has ended its flow, as ev sees it */
	uint64_t branch;
};

/* Where the points are seldom taken back, `sorts_late` spares sorting them until they are. */
struct flows flows_new(enum budget_share share, bool sorts_late, struct diag *diag);

/* Leaves it empty and usable. */
void flows_free(struct flows *flows);

MUST_USE char *flows_add_words(
    struct flows *flows, uint64_t id, uint64_t high, uint64_t low, size_t len);

/* Adds a point. Write its data of `len` bytes at the result, which is NULL with the run failed. */
MUST_USE ALWAYS_INLINE char *
flows_add(struct flows *flows, struct flow_point point, size_t len)
{
	uint128 key = (uint128)point.scope << FLOW_TIME_BITS | (uint128)(point.time - EV_TIME_MIN);

	key = (key << KEY_SERIAL_BITS | point.serial) << FLOW_ROLE_BITS | point.role;
	return flows_add_words(flows, point.id, (uint64_t)(key >> 64), (uint64_t)key, len);
}

/*
 * The next point, by id and then by time. Its data has slack, and lasts until the next call. The
 * first call ends adding. False after the last, and once the run has failed.
 */
MUST_USE bool flows_take(struct flows *flows, struct flow_point *point);

struct flow_arrow {
	const struct flow_point *from; /* NULL if none leads to the point */

	/* In ev an f ends its id. So a further arrow needs the s again, and `branch` in its id. */
	bool repeats_start;
	uint64_t branch; /* 0 before the first such arrow of an id */
};

/*
 * The arrow to a point, which lasts until the next call. Give it the points as they are taken. The
 * caller may leave some out, or change a role or a time first.
 */
struct flow_arrow flows_follow(struct flows *flows, const struct flow_point *point);

/* The source that an arrow to this point would leave, or NULL. */
static inline const struct flow_point *
flows_source(const struct flows *flows, const struct flow_point *point)
{
	const struct flow_point *source = flows->source ? &flows->source->point : NULL;

	return source && source->id == point->id && source->scope == point->scope ? source : NULL;
}

/* Call this after an @id has been added to `fields`. */
void flow_add_branch(struct buf *fields, uint64_t branch);

/* Flows that never finish must not fill the memory. */
#define FLOWS_MOST_OPEN 100000

struct open_flows {
	struct table by_id; /* of the owner's state. Remove a flow from it at its finish */
	size_t most;
	bool has_overflowed;
};

static inline struct open_flows
open_flows_new(size_t state_size, size_t most, struct diag *diag)
{
	return (struct open_flows){table_new(state_size, diag), most, false};
}

/*
 * The state of the flow that an s, t or f belongs to. *starts says that it is the first point of
 * one: an s, or a t whose id is free. The state is then zero, or that of the flow which had the id.
 * NULL for an f whose id is free, and for a flow that started while the most were open.
 */
MUST_USE void *open_flows_find(
    struct open_flows *open, struct str id, enum ev_kind kind, bool *starts);

#endif
