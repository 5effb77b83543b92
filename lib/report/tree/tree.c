/* The profiles share one call tree, so that their frames have the same numbers. */
#include "report/tree/tree.h"

#include <stdlib.h>

#include "report/tree/focus.h"
#include "report/tree/outline.h"
#include "stacks/frame_marks.h"

struct side {
	uint32_t root, end; /* of its nodes */
	struct buf unit;
	bool is_slices;
};

struct tree_report {
	struct tree_options options;
	struct output *out;
	struct call_tree *tree;
	struct side sides[2];
	struct side *last; /* NULL before the first input */
};

struct tree_report *
tree_report_open(const struct tree_options *options, struct output *out)
{
	struct call_tree *tree = call_tree_open(out->diag);
	struct tree_report *report = tree ? allocate(out->diag, sizeof *report) : NULL;

	if (!report) {
		call_tree_close(tree);
		return NULL;
	}
	*report = (struct tree_report){*options, out, tree};

	struct call_options *calls = &report->options.calls;
	calls->takes_parts = true;
	calls->writer_focuses = calls->selector && selector_has_focus(calls->selector) &&
	    !calls->inverted && !options->as_tree;
	return report;
}

static void
keep_side(struct call_profile *profile, struct output *out, const void *context)
{
	struct side *side = ((const struct tree_report *)context)->last;

	*side = (struct side){
	    profile->root, call_tree_size(profile->tree), buf_new(out->diag), profile->is_slices};
	text_add(&side->unit, profile->unit);
}

struct ev_sink *
tree_report_add(struct tree_report *report)
{
	bool focuses = report->options.calls.writer_focuses;
	struct call_writer writer = {keep_side, report, focuses ? CALL_LINES : CALL_ANONYMOUS_LINES,
	    .names_functions = true, .needs_inlined = true, .needs_hot_lines = focuses,
	    .tree = report->tree};

	report->last = report->last ? report->last + 1 : report->sides;
	return call_profile_open(&report->options.calls, &writer, report->out);
}

static void
write_report(struct tree_report *report)
{
	struct diag *diag = report->out->diag;
	const struct side *first = report->sides;
	const struct side *last = report->last;
	struct weights weights = {report->tree, last->root, first != last, text_in(&last->unit),
	    buf_new(diag), buf_new(diag), buf_new(diag)};

	if (!text_equal(text_in(&first->unit), weights.unit))
		diag_fail(diag, "cannot compare weights in %.*s with weights in %.*s",
		    STR_ARG(text_in(&first->unit)), STR_ARG(weights.unit));
	if (weights.compares)
		weights_add_before(&weights, first->root, first->end);
	call_tree_trim(report->tree);
	if (!diag->stopped && weights_add_up(&weights)) {
		if (report->options.calls.writer_focuses)
			focus_write(&weights, &report->options,
			    !first->is_slices && !last->is_slices, report->out);
		else
			outline_write(&weights, &report->options, report->out);
	}
	BUFS_FREE(&weights.totals, &weights.totals_before, &weights.selves_before);
}

void
tree_report_close(struct tree_report *report)
{
	if (!report->out->diag->stopped && report->last)
		write_report(report);
	for (size_t i = 0; i < COUNT_OF(report->sides); i++)
		buf_free(&report->sides[i].unit);
	call_tree_close(report->tree);
	free(report);
}
