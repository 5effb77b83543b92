/*
 * The quick way through a big array of records. Jobs parse chunks of it, and the calling thread
 * takes their results in order. A job has to guess where its first record starts; the guess stands
 * only if the chunk before it ends there. Damage, and all else that is unusual, is left to
 * json/walk.h, so nothing that comes out depends on the number of threads.
 */
#ifndef JSON_RECORDS_H
#define JSON_RECORDS_H

#include "run/queue.h"
#include "json/chunk.h"
#include "json/walk.h"

/*
 * A member of its owner's struct, with these set and the rest zero. On the calling thread:
 *
 * take_results  gets some of what the format wrote for a chunk, whose text starts at `offset`.
 * take_record   gets a record that has no result. Its tokens are in the walk's json.
 */
struct json_records {
	const struct json_record_format *format;
	void (*take_results)(struct json_records *records, struct str results, uint64_t offset);
	void (*take_record)(struct json_records *records, json_token *root);
	const void *options; /* for each chunk */

	struct queue queue;
	uint64_t parallel_from; /* an offset */
};

/* Consumes any number of records, and the commas between them. False if that is none. */
MUST_USE bool json_records_read(struct json_records *records, struct json_walk *walk);

void json_records_free(struct json_records *records);

#endif
