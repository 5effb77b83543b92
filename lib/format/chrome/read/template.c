#include "format/chrome/read/template.h"

uint16_t
template_value(struct template_maker *maker, json_token *token)
{
	maker->has_failed |= token && !json_is_value(maker->json, token);
	return json_index(maker->json, token);
}

void
template_add_hole(struct template_maker *maker, struct buf *text, json_token *token, enum hole hole)
{
	struct str rest = buf_str(text);

	do {
		struct template_part part = {.len = (uint8_t)MIN(rest.len, VECTOR_WIDTH)};

		put_bytes(part.text, rest.ptr, part.len);
		rest = str_after(rest, part.len);
		if (!rest.len && token) {
			part.value = template_value(maker, token);
			part.hole = (uint8_t)(token->type == JSMN_STRING ? hole : HOLE_NUMBER);
		}
		BUF_PUSH(maker->to, part);
		maker->head.part_count++;
	} while (rest.len);
	text->len = 0;
}

static void
add_inner_scalar(void *context, struct buf *to, struct str text, jsmntype_t type)
{
	struct template_maker *maker = context;
	struct str quote = type == JSMN_STRING ? STR("\"") : STR("");

	while (json_is_container(++maker->inside))
		continue;
	buf_add(to, quote);
	if (json_is_value(maker->json, maker->inside))
		template_add_hole(maker, to, maker->inside, HOLE_INSIDE);
	else
		buf_add(to, text);
	buf_add(to, quote);
}

void
template_add_container(struct template_maker *maker, struct buf *text, json_token *container)
{
	maker->inside = container;
	json_add_container(text, json_span(maker->json, container), add_inner_scalar, maker);
}
