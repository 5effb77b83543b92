/* The labels of a merge's inputs. No two are equal and none has a colon, so prefixes are unique. */
#ifndef FILTER_MERGE_LABELS_H
#define FILTER_MERGE_LABELS_H

#include "base/table.h"
#include "ev/ev.h"

struct label {
	struct text text;
	ev_time offset;
	uint64_t repeats; /* how often it was asked for again */
};

struct labels {
	struct table table; /* of label, in the order added */
	struct buf spelling;
};

struct labels labels_new(struct diag *diag);
void labels_free(struct labels *labels);

/* One that is taken gets "#2" and so on. */
void labels_add(struct labels *labels, struct str wanted);

/* Adds the path less its suffixes; for a path that says nothing, or NULL, the input's number. */
void labels_add_path(struct labels *labels, const char *path);

/* The label that a merge put before a process, or before its name, as it is spelled there. */
struct str label_within(struct text merged);

/* NULL if there is none. */
struct label *labels_find(struct labels *labels, struct str name);

#endif
