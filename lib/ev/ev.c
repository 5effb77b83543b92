#include "ev/ev.h"

void
ev_need_argument(struct ev_needs *needs, struct str key)
{
	needs->op_names |= str_equal(key, STR("op_name")) || str_equal(key, STR("scope")) ||
	    str_equal(key, STR("pass"));
	needs->hidden_arguments |= str_equal(key, STR("flops")) ||
	    str_equal(key, STR("program_id")) || str_equal(key, STR("symbol_id")) ||
	    str_equal(key, STR("stack"));
}

void
ev_mark_next_trace(struct ev_sink *sink)
{
	if (sink->needs.trace_starts)
		ev_put(sink, &(struct ev){.kind = EV_FACT, .name = TEXT(EV_NEXT_TRACE)});
}

void *
ev_filter_allocate(size_t size, struct ev_sink *next, struct diag *diag)
{
	void *filter = next ? allocate(diag, size) : NULL;

	if (next && !filter)
		next->end(next);
	return filter;
}

bool
ev_is_id(struct text place, uint64_t *id)
{
	return parse_uint(text_str(place), id) && (place.len == 1 || *place.ptr != '0');
}

bool
ev_label_needs_quote(struct text name)
{
	uint64_t id;

	return !name.len || *name.ptr == '\'' || text_equal(name, TEXT("-")) || ev_is_id(name, &id);
}

void
ev_add_label(struct buf *to, struct text name)
{
	if (ev_label_needs_quote(name))
		buf_add_byte(to, '\'');
	text_add(to, name);
}

struct text
ev_label(struct buf *store, struct text name)
{
	store->len = 0;
	ev_add_label(store, name);
	return text_in(store);
}
