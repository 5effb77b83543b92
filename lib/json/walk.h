/*
 * Following the outer objects and arrays of JSON of any size, and taking the records inside one at
 * a time. Commas may be missing or spare. A cut, or punctuation that makes no sense, is counted as
 * damage and loses the walk; every loop over it then ends.
 */
#ifndef JSON_WALK_H
#define JSON_WALK_H

#include "json/stream.h"

struct json_walk {
	struct input *in;
	struct json json; /* the record in hand, which lasts until the walk moves */
	struct buf key;
	uint64_t searched; /* bytes looked through in vain, after damage */
	bool lost;
};

struct json_walk json_walk_new(struct input *in);
void json_walk_free(struct json_walk *walk);

/* Reports that the input ends, or has something other than `expected`. */
void json_walk_lose(struct json_walk *walk, const char *expected);

/* Consumes blanks and commas, and returns the next byte, or -1 at the end. */
static inline int
json_walk_peek(struct json_walk *walk)
{
	int next;

	while ((next = json_peek(walk->in)) == ',')
		walk->in->at++;
	input_mark(walk->in);
	return next;
}

/* Whether another element follows. If not, the closing bracket is consumed. */
MUST_USE bool json_walk_element(struct json_walk *walk);

/* Consumes the next key. If there is none, the closing brace is consumed. */
MUST_USE bool json_walk_key(struct json_walk *walk);

static inline bool
json_walk_key_is(const struct json_walk *walk, struct str key)
{
	return str_equal(buf_str(&walk->key), key);
}

/* Whether the key is this one, and its value opens with the mark, which is then consumed. */
static inline bool
json_walk_enter(struct json_walk *walk, struct str key, char mark)
{
	return json_walk_key_is(walk, key) && json_accept(walk->in, mark);
}

void json_walk_skip(struct json_walk *walk);

/* Consumes a value, and gives its text; a string's without quotes and still escaped. */
MUST_USE bool json_walk_text(struct json_walk *walk, struct str *text);

/* Consumes the next value if it is an object that parses as it stands. Else NULL. */
MUST_USE json_token *json_walk_record(struct json_walk *walk);

/*
 * For when that fails: parses leniently, or else counts damage to `what`, passes over it, and
 * returns NULL. Where its end cannot be told, the walk goes on at the next object that has `key`.
 */
MUST_USE json_token *json_walk_salvage(struct json_walk *walk, const char *what, struct str key);

/* Finds a lost walk the next object that has `key`, which is not consumed. */
void json_walk_recover(struct json_walk *walk, struct str key);

#endif
