/* evtree's reports, on one input or on what changed between two. evtree(1) defines each figure. */
#ifndef REPORT_TREE_TREE_H
#define REPORT_TREE_TREE_H

#include "report/table/sheet.h"
#include "stacks/call_profile.h"

struct tree_options {
	struct call_options calls;
	bool as_tree; /* even with a focus */
	const char *source_folder; /* or NULL */
	int64_t recorded; /* in seconds since 1970, at the latest; 0 if unknown */
	struct sheet_options sheet;
};

struct tree_report;

/* NULL with the run failed. The options must outlast it. */
MUST_USE struct tree_report *tree_report_open(
    const struct tree_options *options, struct output *out);

/* A sink for the next input, of at most two. */
MUST_USE struct ev_sink *tree_report_add(struct tree_report *report);

/* Writes it, unless the run has failed, and frees it. */
void tree_report_close(struct tree_report *report);

#endif
