/*
 * What a job of json/records.h does: it turns the records that start in one part of the text into
 * results. It reports nothing. A record that it has no template for is left for the general code.
 */
#ifndef JSON_CHUNK_H
#define JSON_CHUNK_H

#include "base/limits.h"
#include "json/shapes.h"

#define JSON_CHUNK_SIZE (128 * KIB)

/* These two bound the memory of a chunk. */
#define JSON_CHUNK_MOST_RESULTS (4 * JSON_CHUNK_SIZE)
#define JSON_LONGEST_TEMPLATED (32 * KIB)

struct json_chunk;

/* What a format does with records. The functions that take a chunk may run on any thread. */
struct json_record_format {
	const char *key; /* that each record has, and the objects inside one seldom do */
	const char *fixed_keys[4]; /* whose values are part of a shape, ended by NULL */

	/* Appends a template for the record in `json`. False if its shape can have none. */
	bool (*make_template)(struct json_chunk *chunk, json_token *root);

	/* The VECTOR_VERSIONS() of a function that calls json_chunk_parse(). */
	void (*const *parse)(struct json_chunk *chunk);
};

/* A record for the general code. */
struct json_leftover {
	uint32_t start; /* in the text */
	uint32_t results_before; /* in bytes */
};

struct json_chunk {
	const struct json_record_format *format;
	const void *options; /* the format's */
	struct str text; /* as json_shapes_match() needs it */
	const char *at; /* the next record */
	const char *limit; /* a record that starts here or later is another chunk's */
	struct buf results, leftovers;

	/* These are kept from one text to the next. */
	struct json_shapes shapes;
	unsigned pause; /* unknown records to go before the next is learned */
	struct buf templates; /* the format's, for each shape */
	struct buf scratch[2]; /* the format's */
	struct json json;
};

struct json_chunk json_chunk_new(const struct json_record_format *format, struct diag *diag);
void json_chunk_free(struct json_chunk *chunk);

/* Moves `at` to what looks like the first record, or else to the limit. */
void json_chunk_guess_start(struct json_chunk *chunk);

/* For a record of no known shape: learns that, or else leaves the record over. NULL to stop. */
const char *json_chunk_take_unknown(struct json_chunk *chunk, const char *at);

MUST_USE bool json_chunk_leave(struct json_chunk *chunk, const char *record);

/* Appends the result for a record, unless its values are unusual. */
typedef bool json_template_filler(enum vector_path path, struct json_chunk *chunk,
    const void *holes, const struct json_values *values, struct str record);

/* Moves `at` past the limit, or else to something that is not a whole, plain object. */
ALWAYS_INLINE void
json_chunk_parse(enum vector_path path, struct json_chunk *chunk, json_template_filler *fill)
{
	static const char nothing[VECTOR_SLACK];
	struct json_values values;
	const char *at = chunk->at;

	values.at[0] = (struct json_value){nothing, 0, 0, true};
	chunk->results.len = chunk->leftovers.len = 0;
	for (;;) {
		while (*at != '{' && (*at == ',' || json_is_blank(*at)))
			at++;
		if (at >= chunk->limit || chunk->results.len > JSON_CHUNK_MOST_RESULTS)
			break;

		const char *end = at;
		const struct json_step *last =
		    json_shapes_match(path, &chunk->shapes, &end, &values);
		if (!last) {
			if (!(end = json_chunk_take_unknown(chunk, at)))
				break;
		} else if (!last->template_at || (size_t)(end - at) > JSON_LONGEST_TEMPLATED ||
		    !fill(path, chunk, chunk->templates.data + last->template_at - 1, &values,
			str_between(at, end))) {
			if (!json_chunk_leave(chunk, at))
				break;
		}
		at = end;
	}
	chunk->at = at;
}

#endif
