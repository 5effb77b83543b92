/* What the first pass, in file order, keeps for the second, in time order. */
#ifndef FORMAT_PFTRACE_READ_RECORDS_H
#define FORMAT_PFTRACE_READ_RECORDS_H

#include "ev/text.h"
#include "format/pftrace/read/clocks.h"
#include "store/sorter.h"

struct ev_track;
struct pf_track;

/* Beside ev's own kinds. */
enum {
	RECORD_STATE = 1,
	RECORD_VALUE, /* of a counter track: its name is the digits */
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

enum pf_where { ON_TRACK, ON_THREAD, IN_PROCESS, AT_PLACE };

/* A pid or a tid gets its place in the second pass, since it may be reused. */
struct pf_head {
	union {
		struct pf_track *track;
		int64_t tid;
		struct ev_track *place;
	};
	uint64_t duration;
	int32_t pid;
	char where; /* enum pf_where */
	char kind;
} __attribute__((packed));

struct pf_record {
	struct pf_head head;
	struct str flows; /* of pf_flow */
	struct str message; /* a frame, or an event's typed arguments that wait for their names */
	struct text name, fields;
};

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
	struct sorter *timed;
	struct sorter *waiting; /* for a snapshot that ties their clock to the trace's */
	int64_t latest; /* before PF_NEVER */
	struct diag *diag;
};

struct pf_records pf_records_new(struct diag *diag);
void pf_records_free(struct pf_records *records);

/* A record whose time is not valid is counted and dropped. */
void pf_records_add(
    struct pf_records *records, struct pf_reading time, const struct pf_record *record);

/* Ends adding. */
void pf_records_settle(struct pf_records *records);

/* Ties are in file order. The record lasts until the next call. */
MUST_USE bool pf_records_next(struct pf_records *records, int64_t *time, struct pf_record *record);

#endif
