#include "format/perf/tracepoints.h"

#include "base/number.h"

/* Longer than any that the kernel has. */
#define SYSTEM_LIMIT 255

static struct str
take_file(struct perf_cursor *cursor)
{
	return perf_take(cursor, perf_take_u64(cursor), 1);
}

/* Consumes a line, and returns what follows its key; empty if it has another. */
static struct str
take_line(struct str *text, struct str key)
{
	const char *end = str_starts(*text, key) ? memchr(text->ptr, '\n', text->len) : NULL;

	if (!end)
		return STR("");

	struct str value = str_between(text->ptr + key.len, end);
	*text = str_after(*text, key.len + value.len + 1);
	return value;
}

static void
take_system(struct perf_attrs *attrs, struct str system, struct perf_cursor *cursor)
{
	struct buf name = buf_new(attrs->events.diag);

	for (uint32_t count = perf_take_u32(cursor); count && !cursor->is_short; count--) {
		struct str format = take_file(cursor);
		struct str own = take_line(&format, STR("name: "));
		struct perf_kind kind = {PERF_TRACEPOINT};

		if (!own.len || system.len > SYSTEM_LIMIT ||
		    !parse_uint(take_line(&format, STR("ID: ")), &kind.config))
			continue;
		name.len = 0;
		buf_add(&name, system);
		buf_add_byte(&name, ':');
		buf_add(&name, own);
		perf_attrs_name_kind(attrs, kind, buf_str(&name));
	}
	buf_free(&name);
}

void
perf_name_tracepoints(struct perf_attrs *attrs, struct str tracing_data)
{
	struct perf_cursor cursor = {tracing_data};

	/* A version ends the string. The byte order and the sizes of a long and a page follow. */
	if (!str_starts(perf_take_string(&cursor), STR("\x17\x08\x44tracing")))
		return;
	perf_take(&cursor, 1 + 1 + sizeof(uint32_t), 1);

	/* The files header_page and header_event, each after its name. */
	for (int i = 0; i < 2; i++) {
		perf_take_string(&cursor);
		take_file(&cursor);
	}
	take_system(attrs, STR("ftrace"), &cursor);
	for (uint32_t count = perf_take_u32(&cursor); count && !cursor.is_short; count--)
		take_system(attrs, perf_take_string(&cursor), &cursor);
}
