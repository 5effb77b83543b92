#include "format/otlp/span.h"

#include "format/otlp/names.h"

bool
span_from_texts(struct traced_span *to, const struct span_texts *texts)
{
	struct span *span = &to->span;

	*span = (struct span){.kind = otlp_read_kind(json_without_point(texts->kind))};
	if (!otlp_read_time(texts->start, &span->start))
		return false;
	span->is_open = !otlp_read_time(texts->end, &span->end) || span->end < span->start;
	if (span->is_open)
		span->end = span->start;
	otlp_read_id(texts->trace_id, OTLP_TRACE_WORDS, to->trace);
	otlp_read_id(texts->id, OTLP_SPAN_WORDS, &span->id);
	otlp_read_id(texts->parent_id, OTLP_SPAN_WORDS, &span->parent);
	return true;
}

static const enum otlp_key hole_keys[] = {
    OTLP_TRACE_ID, OTLP_SPAN_ID, OTLP_PARENT_ID, OTLP_KIND, OTLP_START, OTLP_END, OTLP_NAME};

/* Where those values are in a shape, as indexes of tokens. 0 stands for none. */
struct span_template {
	uint16_t holes[COUNT_OF(hole_keys)];
};

static bool
make_template(struct json_chunk *chunk, json_token *root)
{
	const struct json *json = &chunk->json;
	struct span_template template;
	struct otlp_members has;

	otlp_find_members(json, root, &has);
	if (has.at[OTLP_RESOURCE] || (has.at[OTLP_EVENTS] && has.at[OTLP_EVENTS]->size))
		return false;
	for (size_t i = 0; i < COUNT_OF(hole_keys); i++) {
		json_token *token = has.at[hole_keys[i]];

		if (token && !json_is_value(json, token))
			return false;
		template.holes[i] = json_index(json, token);
	}
	BUF_PUSH(&chunk->templates, template);
	return true;
}

/* A result is a traced_span, with the length of the name for its number, and then the name. */
ALWAYS_INLINE bool
fill(enum vector_path path, struct json_chunk *chunk, const void *given,
    const struct json_values *values, struct str record)
{
	const struct span_template *template = given;
	struct str texts[COUNT_OF(hole_keys)];
	struct traced_span span;

	(void)record;
	for (size_t i = 0; i < COUNT_OF(hole_keys); i++) {
		if (!values->at[template->holes[i]].is_simple)
			return false;
		texts[i] = json_value_str(&values->at[template->holes[i]]);
	}

	struct str name = texts[COUNT_OF(hole_keys) - 1];
	char *to = buf_room(&chunk->results, sizeof span + name.len + VECTOR_SLACK);
	if (!to ||
	    !span_from_texts(&span,
		&(struct span_texts){texts[0], texts[1], texts[2], texts[3], texts[4], texts[5]}))
		return false;
	span.span.name = (uint32_t)name.len;
	buf_commit(&chunk->results,
	    vector_put(path, put_bytes(to, &span, sizeof span), name.ptr, name.len));
	return true;
}

ALWAYS_INLINE void
parse(enum vector_path path, struct json_chunk *chunk)
{
	json_chunk_parse(path, chunk, fill);
}

VECTOR_VERSIONS(parsers, parse, struct json_chunk *);

const struct json_record_format quick_spans = {"startTimeUnixNano", {NULL}, make_template, parsers};

bool
quick_span_next(struct str *results, struct traced_span *span, struct text *name)
{
	if (!results->len)
		return false;
	memcpy(span, results->ptr, sizeof *span);
	*name = (struct text){results->ptr + sizeof *span, span->span.name};
	*results = str_after(*results, sizeof *span + name->len);
	return true;
}
