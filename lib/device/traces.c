#include "device/traces.h"

#include "base/table.h"
#include "ev/window.h"

#define SUFFIX_START '\x1f'

/* PyTorch writes these before its events, so they show where a trace starts in ev text too. */
static const struct text opening_facts[OPENING_FACTS] = {
    TEXT_INIT("schemaVersion"), TEXT_INIT("distributedInfo")};

struct traces
traces_new(struct diag *diag)
{
	return (struct traces){.input = buf_new(diag), .process = buf_new(diag)};
}

void
traces_free(struct traces *traces)
{
	BUFS_FREE(&traces->input, &traces->process);
}

static void
start_trace(struct traces *traces, uint64_t earlier)
{
	*traces = (struct traces){earlier, .input = traces->input, .process = traces->process};
}

static void
see_opening(struct traces *traces, size_t which, struct text fields)
{
	uint64_t hash = stable_hash(text_str(fields), 0) | 1;
	uint64_t first = traces->openings[which];

	if (first && traces->has_events && (!traces->is_cut || hash != first))
		start_trace(traces, traces->earlier + 1);
	if (!traces->has_events)
		traces->openings[which] = hash;
}

void
traces_see_fact(struct traces *traces, const struct ev *fact)
{
	struct ev_window window;
	bool is_window = ev_window_of(fact, &window);
	bool is_mark = text_equal(fact->name, TEXT(EV_NEXT_TRACE));
	size_t opening = 0;

	while (opening < OPENING_FACTS && !text_equal(fact->name, opening_facts[opening]))
		opening++;
	if (!is_window && !is_mark && opening == OPENING_FACTS)
		return;
	if (!str_equal(text_str(fact->process), buf_str(&traces->input))) {
		text_keep(&traces->input, fact->process);
		start_trace(traces, 0);
	}
	if (is_window)
		traces->is_cut = true;
	else if (!is_mark)
		see_opening(traces, opening, fact->fields);
	else if (!traces->is_cut)
		start_trace(traces, traces->earlier + 1);
}

const struct ev *
traces_add_suffix(struct traces *traces, const struct ev *ev)
{
	text_keep(&traces->process, ev->process);
	buf_add_byte(&traces->process, SUFFIX_START);
	text_add_uint(&traces->process, traces->earlier + 1);
	traces->moved = *ev;
	traces->moved.process = text_in(&traces->process);
	return &traces->moved;
}

struct text
trace_suffix(struct text id)
{
	size_t start = str_without_digits(text_str(id)).len;

	return start && id.ptr[start - 1] == SUFFIX_START ? text_after(id, start - 1) : TEXT("");
}
