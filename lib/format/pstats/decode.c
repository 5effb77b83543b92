#include "ev/fields.h"
#include "ev/reader_options.h"
#include "ev/sample.h"
#include "format/pstats/detours.h"
#include "format/pstats/pstats.h"

#define TIME_TYPE TEXT("time")

struct speller {
	struct ev_sink *sink;
	const struct stack_node *nodes;
	struct ev_stack stack;
	struct buf path; /* of the stack in hand */
	bool adds_sources;
};

static void
put_units(struct speller *speller)
{
	struct buf *fields = &speller->stack.fields;
	struct ev ev = ev_new(EV_FACT, TEXT(""), TEXT(""), EV_UNITS_FACT);

	ev_add_text(fields, EV_CALLS, EV_UNIT_COUNT);
	ev_add_text(fields, TIME_TYPE, EV_UNIT_TIME);
	ev.fields = text_in(fields);
	if (!fields->diag->stopped)
		ev_put(speller->sink, &ev);
}

/* False for a node that makes no sample. */
static bool
find_path(struct speller *speller, const struct stack_node *leaf)
{
	speller->path.len = 0;
	if ((!leaf->calls && !leaf->self) || speller->path.diag->stopped ||
	    !BUF_SLOT(&speller->path, const struct edge *, leaf->depth - 1))
		return false;
	for (const struct stack_node *node = leaf; node->edge; node = &speller->nodes[node->parent])
		BUF_ITEMS(&speller->path, const struct edge *)[node->depth - 1] = node->edge;
	return true;
}

static void
put_sample(struct speller *speller, const struct stack_node *leaf)
{
	const struct function *function = leaf->edge->callee;
	struct ev_stack *stack = &speller->stack;

	ev_stack_clear(stack);
	BUF_EACH (const struct edge *, edge, &speller->path) {
		const struct function *frame = (*edge)->callee;

		if (speller->adds_sources)
			ev_stack_add(stack, frame->label, frame->file, frame->line);
		else
			ev_stack_add(stack, frame->label, TEXT(""), 0);
	}
	ev_stack_finish(stack, TIME_TYPE, leaf->self * EV_WEIGHT_ONE, EV_UNIT_TIME);
	ev_add_int(&stack->fields, EV_CALLS, leaf->calls);
	ev_add_int(&stack->fields, TIME_TYPE, leaf->self);
	if (function->file.len) {
		ev_add_text(&stack->fields, TEXT("file"), function->file);
		ev_add_uint(&stack->fields, TEXT("line"), function->line);
	}

	struct ev ev = ev_stack_event(stack, 0, TEXT(""), TEXT(""));
	if (!stack->fields.diag->stopped)
		ev_put(speller->sink, &ev);
}

static void
put_samples(struct speller *speller, const struct graph *graph, const struct buf *nodes)
{
	struct detours detours = detours_new(graph);

	BUF_EACH (const struct stack_node, node, nodes) {
		if (find_path(speller, node))
			detours_count(&detours, &speller->path, node->self);
	}
	detours_find_lacks(&detours);
	BUF_EACH (const struct stack_node, node, nodes) {
		if (find_path(speller, node)) {
			detours_mend(&detours, &speller->path, node->self);
			put_sample(speller, node);
		}
	}
	detours_free(&detours);
}

static void
put_stacks(const struct graph *graph, bool adds_sources, struct ev_sink *sink)
{
	struct diag *diag = graph->diag;
	struct buf nodes = buf_new(diag);

	pstats_estimate_stacks(graph, &nodes);

	struct speller speller = {sink, BUF_ITEMS(&nodes, struct stack_node), ev_stack_new(diag),
	    buf_new(diag), adds_sources};
	if (graph->edges.len)
		put_units(&speller);
	put_samples(&speller, graph, &nodes);
	if (graph->edges.len) {
		diag_note(diag, "pstats.estimated_stacks", "%s",
		    graph->lacks_edge_times
			? "the file has no stacks, nor times by caller, so those are estimated"
			: "cProfile records only direct callers, so deeper stacks are estimated");
	}
	ev_stack_free(&speller.stack);
	BUFS_FREE(&speller.path, &nodes);
}

void
pstats_decode(struct input *in, const void *options, struct ev_sink *sink)
{
	static void (*const steps[])(struct graph *) = {pstats_label, pstats_link, pstats_balance};
	struct diag *diag = in->diag;
	struct graph graph = {
	    diag, table_new(sizeof(struct function), diag), buf_new(diag), table_new(1, diag)};

	pstats_read(&graph, in);
	for (size_t i = 0; i < COUNT_OF(steps) && !diag->stopped; i++)
		steps[i](&graph);
	if (!diag->stopped)
		put_stacks(&graph,
		    EV_OPTIONS(struct reader_options, options)->sources || sink->needs.source_lines,
		    sink);
	table_free(&graph.functions);
	table_free(&graph.texts);
	buf_free(&graph.edges);
}
