/*
 * How to make the event of any record that has a certain shape: what record.c and timed.c would do
 * with it, decided once. A value is named by the index of its token, and 0 stands for none.
 */
#ifndef FORMAT_CHROME_READ_PLAN_H
#define FORMAT_CHROME_READ_PLAN_H

#include "json/chunk.h"

struct plan_options {
	bool omits_slice_arguments;
};

enum plan_use {
	USE_NUMBER, /* as it is */
	USE_ARGUMENT, /* a string, with a quote if it looks like another type */
	USE_ATTRIBUTE, /* a string, which must not be empty */
	USE_INSIDE, /* a string in an array or an object, which must have no escape */
};

/* Some fixed text of the fields, and the value after it. */
struct plan_part {
	char text[VECTOR_WIDTH];
	uint16_t value;
	uint8_t len, use;
};

struct plan {
	uint16_t time, duration, process, track, name;
	uint16_t flow_category; /* to tell the flows that ev2json wrote, which have no plan */
	uint16_t part_count;
	uint8_t kind;
	struct plan_part parts[];
};

/* The `learn` of a json_record_format. */
bool chrome_learn_shape(struct json_chunk *chunk, json_token *root);

#endif
