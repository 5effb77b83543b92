/*
 * The fields that nearly all events have, turned into JSON in one pass: perhaps a category first,
 * and then arguments with different keys, whose values are numbers or text that needs no escape.
 */
#ifndef FORMAT_CHROME_WRITE_PLAIN_FIELDS_H
#define FORMAT_CHROME_WRITE_PLAIN_FIELDS_H

#include "ev/args.h"

#define PLAIN_MOST_BYTES 8192

struct plain_fields {
	struct text category;
	struct text args; /* the member "args" with a comma before it, or nothing */

	uint32_t event; /* counts the calls */
	uint32_t last_use[1024]; /* the event that last had a key with this hash */
	char room[3 * PLAIN_MOST_BYTES + 64];
};

MUST_USE bool plain_fields_take_args(struct plain_fields *plain, struct text fields);

/* False for any other fields. The texts last until the next call. */
MUST_USE static inline bool
plain_fields_take(struct plain_fields *plain, struct text fields)
{
	const struct str start = STR("\t@cat=");

	plain->category.len = plain->args.len = 0;
	if (str_starts(text_str(fields), start)) {
		fields = text_after(fields, start.len);
		plain->category = (struct text){fields.ptr, scan(fields.ptr, fields.len, find_tab)};
		fields = text_after(fields, plain->category.len);
	}
	return !fields.len || plain_fields_take_args(plain, fields);
}

#endif
