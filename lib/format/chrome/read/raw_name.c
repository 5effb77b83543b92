#include "format/chrome/read/raw_name.h"

#include "base/limits.h"

/* Such a slice is {"ph": "X", "cat": "...", "name": "RAW", "pid": ...}, spaced just so. */
#define MOST_BEFORE_NAME 256
#define MOST_NAME (16 * KIB)
#define MOST_EVENT (64 * KIB)

/* The index of `sought` among the first `most` bytes, or SIZE_MAX. */
static size_t
find(struct str s, size_t most, struct str sought)
{
	struct str found = str_find((struct str){s.ptr, MIN(s.len, most)}, sought);

	return found.len ? (size_t)(found.ptr - s.ptr) : SIZE_MAX;
}

static bool
find_name(struct str event, struct str *name)
{
	struct str opening = STR("\"name\": \"");
	size_t start = find(event, MOST_BEFORE_NAME, opening);

	if (start == SIZE_MAX || find(event, start, STR("\"ph\": \"X\"")) == SIZE_MAX)
		return false;
	*name = str_after(event, start + opening.len);
	name->len = find(*name, MOST_NAME, STR("\", \"pid\": "));

	/* What looks like a long name may be a cut event and the start of the next. */
	return name->len != SIZE_MAX && find(*name, name->len, STR("\"ph\": ")) == SIZE_MAX;
}

/* The name's quotes lie around it. */
static bool
is_escaped(struct str name, struct json *json, struct buf *store)
{
	return json_parse_value(json_parse, json, (struct str){name.ptr - 1, name.len + 2}, store);
}

json_token *
chrome_mend_raw_name(struct json_walk *walk, struct buf *store)
{
	struct input *in = walk->in;
	bool long_enough = input_need(in, MOST_EVENT);
	struct str event = {in->at, long_enough ? MOST_EVENT : input_left(in)};
	struct str name;

	if (!str_starts(event, STR("{")) || !find_name(event, &name) ||
	    is_escaped(name, &walk->json, store))
		return NULL;
	store->len = 0;
	buf_add(store, str_between(event.ptr, name.ptr));
	for (size_t i = 0; i < name.len; i++) {
		if (name.ptr[i] == '"' || name.ptr[i] == '\\')
			buf_add_byte(store, '\\');
		buf_add_byte(store, name.ptr[i]);
	}

	struct str after_name = str_between(name.ptr + name.len, event.ptr + event.len);
	buf_add(store, after_name);

	/* If the event ends before the name does, the name is a later event's. */
	struct input mended = input_over(store, 0);
	struct str framed;
	if (!json_frame(&mended, &framed) || input_left(&mended) >= after_name.len)
		return NULL;

	json_token *root = json_parse_leniently(&walk->json, framed);
	if (root) {
		diag_note(
		    in->diag, "json.raw_names", "a slice's name is not escaped; took it as it is");
		in->at += event.len - input_left(&mended);
	}
	return root;
}
