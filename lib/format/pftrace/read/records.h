/* What the first pass, in file order, keeps for the second, in time order. */
#ifndef FORMAT_PFTRACE_READ_RECORDS_H
#define FORMAT_PFTRACE_READ_RECORDS_H

#include "ev/text.h"
#include "format/pftrace/read/clocks.h"
#include "order/sorter.h"

/* Beside ev's own kinds. The `fields` of a value are its digits, and of a frame its message. */
enum { RECORD_STATE = 1, RECORD_VALUE, RECORD_GRAPHICS_FRAME, RECORD_FRAME_TIMELINE };

/* From here a time stands for "never", as that of a fence that did not signal. */
#define PF_NEVER (INT64_MAX - 10000000000)

struct pf_flow {
	uint64_t id;
	char role; /* enum pf_flow_role */
} __attribute__((packed));

struct pf_head {
	uint64_t track; /* a uuid, or a tid */
	uint64_t duration;
	int32_t pid;
	bool by_thread;
	char kind;
} __attribute__((packed));

struct pf_record {
	struct pf_head head;
	struct str flows; /* of pf_flow */
	struct text name, fields;
};

struct pf_records {
	struct pf_clocks clocks;
	struct sorter *timed;
	struct sorter *waiting; /* for a snapshot that ties their clock to the trace's */
	int64_t latest; /* before PF_NEVER */
	struct diag *diag;
};

struct pf_records pf_records_new(size_t budget, struct diag *diag);
void pf_records_free(struct pf_records *records);

/* A record whose time is not valid is counted and dropped. */
void pf_records_add(
    struct pf_records *records, struct pf_reading time, const struct pf_record *record);

/* Ends adding. */
void pf_records_settle(struct pf_records *records);

/* Ties are in file order. The record lasts until the next call. */
MUST_USE bool pf_records_next(struct pf_records *records, int64_t *time, struct pf_record *record);

#endif
