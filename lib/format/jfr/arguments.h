/* An event's fields as arguments, by what the metadata says of them. */
#ifndef FORMAT_JFR_ARGUMENTS_H
#define FORMAT_JFR_ARGUMENTS_H

#include "format/jfr/clock.h"
#include "format/jfr/names.h"

struct jfr_arguments {
	struct jfr_names *names;
	const struct jfr_clock *clock;
	struct buf key, text;
	struct ev_stack stack;
	struct buf *to;
	size_t steps_left;
};

struct jfr_arguments jfr_arguments_new(
    struct jfr_names *names, const struct jfr_clock *clock, struct diag *diag);
void jfr_arguments_free(struct jfr_arguments *arguments);

/* Appends all fields but its times and its thread, and a sample's stack and weight. */
void jfr_add_arguments(struct buf *to, struct jfr_arguments *arguments, const struct jfr_type *type,
    struct str event, bool is_sample);

#endif
