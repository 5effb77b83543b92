/*
 * The event of any record that has a certain shape, with holes for the values that vary. rules.c
 * makes it, and quick_events.c fills it. A value is named by the index of its token; 0 is none.
 */
#ifndef FORMAT_CHROME_READ_TEMPLATE_H
#define FORMAT_CHROME_READ_TEMPLATE_H

#include "format/chrome/read/record.h"
#include "json/shapes.h"

enum hole {
	HOLE_NUMBER, /* as it is */
	HOLE_ARGUMENT, /* a string, with a quote if it looks like another type */
	HOLE_ATTRIBUTE, /* a string, which must not be empty */
	HOLE_INSIDE, /* a string in an array or an object, which must have no escape */
};

/* Some fixed text of the fields, and the hole after it. */
struct template_part {
	char text[VECTOR_WIDTH];
	uint16_t value;
	uint8_t len, hole;
};

/* Its parts follow it. */
struct event_template {
	uint16_t time, duration, process, track, name;
	uint16_t flow_category; /* which must not be CHROME_FLOW_CATEGORY */
	uint16_t part_count;
	uint8_t kind;
};

struct template_maker {
	const struct json *json;
	struct buf *to; /* that the parts are appended to */
	struct event_template head;
	json_token *inside; /* the last token taken of a container */
	bool has_failed; /* since the event depends on a value in a way that no hole can hold */
};

/* The index of a token that varies, or 0 for NULL. With any other token the template fails. */
uint16_t template_value(struct template_maker *maker, json_token *token);

/* Moves the fixed text to the template, and then adds a hole for the token, unless it is NULL. */
void template_add_hole(
    struct template_maker *maker, struct buf *text, json_token *token, enum hole hole);

/* Appends an array or an object to the fixed text, with a hole for each value in it. */
void template_add_container(struct template_maker *maker, struct buf *text, json_token *container);

#endif
