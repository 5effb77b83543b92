/* The small things that the parts of a profile have in common. */
#ifndef FORMAT_FIREFOX_VALUES_H
#define FORMAT_FIREFOX_VALUES_H

#include "ev/text.h"
#include "format/firefox/rows.h"

/* A member's text, with its escapes. Empty for null, or if there is none. `object` may be NULL. */
struct str gecko_member_text(const struct json *json, json_token *object, struct str key);

/* A member's number times 10^places, or NO_CELL. */
int64_t gecko_member_number(
    const struct json *json, json_token *object, struct str key, int places);

/* A member that is an array or an object, or else a token with no items. */
json_token *gecko_member_items(const struct json *json, json_token *object, struct str key);

/* Consumes an object, or NULL with the damage counted. A cut was counted by the first pass. */
json_token *gecko_take_object(struct json_walk *walk, const char *what);

/* Starts a walk anew, at a value that the first pass found. */
static inline void
walk_from(struct json_walk *walk, uint64_t offset)
{
	input_seek(walk->in, offset);
	walk->lost = false;
}

/* A list of texts. */
struct strings {
	struct buf texts, ends, scratch;
};

struct strings gecko_strings_new(struct diag *diag);
void gecko_strings_free(struct strings *strings);

/* Appends a JSON string, given without its quotes. */
void gecko_strings_add(struct strings *strings, struct str escaped);

/* Consumes an array of strings, after its bracket. */
void gecko_strings_read(struct strings *strings, struct json_walk *walk);

static inline size_t
gecko_strings_count(const struct strings *strings)
{
	return BUF_COUNT(&strings->ends, size_t);
}

/* It lasts until the list grows. Empty if there is no such one. */
static inline struct text
gecko_strings_at(const struct strings *strings, uint32_t index)
{
	const size_t *ends = BUF_ITEMS(&strings->ends, size_t);

	if (index >= gecko_strings_count(strings) || !ends[index])
		return TEXT("");

	size_t start = index ? ends[index - 1] : 0;
	return (struct text){strings->texts.data + start, ends[index] - start};
}

#endif
