/*
 * The fields that nearly all events have, turned into JSON in one pass: perhaps a category first,
 * and then arguments with different keys, whose values are numbers or text that needs no escape.
 */
#ifndef FORMAT_CHROME_WRITE_PLAIN_H
#define FORMAT_CHROME_WRITE_PLAIN_H

#include "ev/args.h"

#define PLAIN_MOST_BYTES 8192

struct plain_fields {
	struct text category;
	struct text args; /* the member "args" with a comma before it, or nothing */

	uint32_t event; /* counts the calls */
	uint32_t last_use[1024]; /* the event that last had a key with this hash */
	char room[3 * PLAIN_MOST_BYTES + 64];
};

/* False for any other fields. The texts last until the next call. */
MUST_USE bool plain_fields_take(struct plain_fields *plain, struct text fields);

#endif
