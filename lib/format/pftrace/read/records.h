/* What the first pass, in file order, keeps for the second, in time order. */
#ifndef FORMAT_PFTRACE_READ_RECORDS_H
#define FORMAT_PFTRACE_READ_RECORDS_H

#include "base/number.h"
#include "ev/ev.h"
#include "format/pftrace/read/chronicle.h"
#include "format/pftrace/read/clocks.h"
#include "store/sorter.h"

struct ev_track;
struct pf_track;

/* Beside ev's own kinds. */
enum {
	RECORD_STATE = 1,
	RECORD_VALUE, /* of a counter track: its message, or a site's body, is a pf_number */
	RECORD_TASK, /* its message is a pf_task_news */
	RECORD_SAMPLE, /* the message is its frames, the duration its weight, the name its unit */
	RECORD_GRAPHICS_FRAME,
	RECORD_FRAME_TIMELINE,
};

/* From here a time stands for "never", as that of a fence that did not signal. */
#define PF_NEVER (INT64_MAX - 10000000000)

struct pf_flow {
	uint64_t id;
	char role; /* enum pf_flow_role */
} __attribute__((packed, may_alias));

/* A counter's value, which is spelled only as its event is given. */
struct pf_number {
	union {
		int64_t integer;
		double real;
	};
	bool is_real;
} __attribute__((packed, may_alias));

/* Appends the digits of a pf_number. */
static inline void
pf_add_digits(struct buf *fields, struct str bytes)
{
	const struct pf_number *number = (const struct pf_number *)bytes.ptr;
	char *to = buf_room(fields, NUMBER_SIZE);

	if (to)
		buf_commit(fields,
		    number->is_real ? put_double(to, number->real) : put_int(to, number->integer));
}

enum pf_where { ON_TRACK, ON_THREAD, IN_PROCESS, AT_PLACE };

/* A pid or a tid gets its place in the second pass, since it may be reused. */
struct pf_head {
	union {
		struct pf_track *track;
		int64_t tid;
		struct ev_track *place;
	};
	int32_t pid;
	char where; /* enum pf_where */
	char kind;
	uint16_t zero; /* so that equal heads have equal bytes */
};

/* What many events share, so that each need hold only its number. */
struct pf_site {
	struct pf_head head; /* of a begin, an end, an instant or a value */
	uint16_t number; /* from 1 */
	struct text name, fields;

	/* As the first of them was played. The event has the fields and the lane, and no time. */
	const struct ev_track *place;
	uint32_t lane;
	struct ev ev;
};

struct pf_record {
	struct pf_head head;
	uint64_t duration;
	struct str flows; /* of pf_flow */
	struct str message; /* a frame, or an event's typed arguments that wait for their names */
	struct text name, fields;
	struct pf_site *site; /* or NULL. Its fields come before the record's */
};

/* An initializer that leaves members out is slow in gcc. */
static inline struct pf_record
pf_record_new(struct pf_head head, char kind, struct text name, struct text fields)
{
	head.kind = kind;
	return (struct pf_record){head, 0, {NULL, 0}, {NULL, 0}, name, fields, NULL};
}

static inline struct pf_head
pf_on_track(struct pf_track *track)
{
	return (struct pf_head){.track = track, .where = ON_TRACK};
}

static inline struct pf_head
pf_on_thread(int32_t pid, int64_t tid)
{
	return (struct pf_head){.tid = tid, .pid = pid, .where = ON_THREAD};
}

static inline struct pf_head
pf_in_process(int32_t pid)
{
	return (struct pf_head){.pid = pid, .where = IN_PROCESS};
}

struct pf_records {
	struct pf_clocks clocks;
	struct table sites;
	size_t site_bytes;
	struct pf_chronicle in_order; /* by site */
	struct sorter *overtaken; /* those that came after a later one */
	struct sorter *waiting; /* for a snapshot that ties their clock to the trace's */
	int64_t latest; /* before PF_NEVER */
	bool has_flows;
	struct diag *diag;
	bool has_slices; /* that may lie on the track of a thread */
};

struct pf_records pf_records_new(struct diag *diag);
void pf_records_free(struct pf_records *records);

/* The site with a record's head, name and fields. NULL once there are too many. */
MUST_USE struct pf_site *pf_records_site(
    struct pf_records *records, const struct pf_record *record, struct buf *scratch);

static inline struct pf_site *
pf_site_at(const struct pf_records *records, uint16_t number)
{
	return table_at(&records->sites, number - 1U);
}

/* A record whose time is not valid is counted and dropped. It must have no site. */
void pf_records_add(
    struct pf_records *records, const struct pf_reading *time, const struct pf_record *record);

/* For pf_records_add_at(). A time goes in words, where its struct would go through memory. */
MUST_USE char *pf_records_room(struct pf_records *records, struct pf_clock *clock, int64_t ns,
    bool valid, uint16_t site, size_t len);

/* As pf_records_add(), for one that has a site. Returns where to write its body, or NULL. */
MUST_USE ALWAYS_INLINE char *
pf_records_add_at(struct pf_records *records, struct pf_reading time, uint16_t site, size_t len)
{
	if (!time.valid || time.clock || time.ns < records->in_order.added || time.ns >= PF_NEVER)
		return pf_records_room(records, time.clock, time.ns, time.valid, site, len);
	records->latest = time.ns; /* as none was later */
	return pf_chronicle_add(&records->in_order, time.ns, site, len);
}

/* Ends adding. */
void pf_records_settle(struct pf_records *records);

/* As pf_chronicle_next(). At one time, these came after those that are in order. */
MUST_USE bool pf_records_next_overtaken(struct pf_records *records, struct pf_entry *entry);

/* The record in the body of an entry that has no site. */
void pf_record_unpack(struct str bytes, struct pf_record *record);

#endif
