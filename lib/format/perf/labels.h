/*
 * The ids under which threads and processes are shown. A track has one name in ev, so a thread that
 * is renamed once it has samples goes on in another: "40", then "40/2". So does a process that
 * starts another program. Going back to a name is going back to its label.
 */
#ifndef FORMAT_PERF_LABELS_H
#define FORMAT_PERF_LABELS_H

#include "base/number.h"
#include "base/table.h"
#include "ev/text.h"

struct perf_label {
	uint32_t number; /* 1 for the plain id */
	bool is_sampled; /* set by the user; until then a new name keeps the label */
	bool has_threads; /* for the user */
	const struct perf_label *process; /* of a thread, if it is known */
	const void *name; /* that it stands for; NULL if that is not known yet */

	/* For the user: the last name that the sink was given, and since when that held. */
	const void *shown;
	uint64_t shown_since;

	struct text text;
	char digits[sizeof "4294967295/4294967295" + NUMBER_SIZE];
};

/* Those of threads, or those of processes. */
struct perf_labels {
	struct table all, by_name, last;
};

struct perf_labels perf_labels_new(struct diag *diag);
void perf_labels_free(struct perf_labels *labels);

/* Names are compared by their addresses. A label never moves. NULL without memory. */
MUST_USE struct perf_label *perf_label_for(
    struct perf_labels *labels, uint32_t id, const struct perf_label *process, const void *name);

/* What perf_label_for() last gave for an id, or NULL. */
struct perf_label *perf_last_label(const struct perf_labels *labels, uint32_t id);

#endif
