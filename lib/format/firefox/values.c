#include "format/firefox/values.h"

#include "base/number.h"

struct str
gecko_member_text(const struct json *json, json_token *object, struct str key)
{
	json_token *value = json_member(json, object, key);
	struct str text = value ? json_span(json, value) : STR("");

	return value && value->type == JSMN_PRIMITIVE && str_equal(text, STR("null")) ? STR("")
										      : text;
}

int64_t
gecko_member_number(const struct json *json, json_token *object, struct str key, int places)
{
	int128 number;

	return parse_scaled(gecko_member_text(json, object, key), places, &number) &&
		number > NO_CELL && number <= INT64_MAX
	    ? (int64_t)number
	    : NO_CELL;
}

json_token *
gecko_member_items(const struct json *json, json_token *object, struct str key)
{
	static const jsmntok_t none = {JSMN_ARRAY};
	json_token *value = json_member(json, object, key);

	return value && json_is_container(value) ? value : &none;
}

json_token *
gecko_take_object(struct json_walk *walk, const char *what)
{
	struct input *in = walk->in;
	json_token *root = NULL;
	struct str text;

	input_mark(in);
	if ((walk->lost = !skim_frame(in, vector_path(in->diag), &text)))
		return NULL;
	if (!str_starts(text, STR("{")) || !(root = json_parse_leniently(&walk->json, text)))
		diag_damage(in->diag, "firefox.bad_records", "%s does not parse; skipped it", what);
	return root;
}

struct strings
gecko_strings_new(struct diag *diag)
{
	return (struct strings){buf_new(diag), buf_new(diag), buf_new(diag)};
}

void
gecko_strings_free(struct strings *strings)
{
	BUFS_FREE(&strings->texts, &strings->ends, &strings->scratch);
}

void
gecko_strings_add(struct strings *strings, struct str escaped)
{
	text_add_bytes(&strings->texts, json_unescape(escaped, &strings->scratch));
	BUF_PUSH(&strings->ends, strings->texts.len);
}

void
gecko_strings_read(struct strings *strings, struct json_walk *walk)
{
	for (struct str text; json_walk_element(walk) && json_walk_text(walk, &text);)
		gecko_strings_add(strings, text);
}
