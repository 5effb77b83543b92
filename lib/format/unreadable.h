/* What people give by mistake for a trace, so that the message can say what to do. */
#ifndef FORMAT_UNREADABLE_H
#define FORMAT_UNREADABLE_H

#include "io/probe.h"

struct unreadable {
	const char *description, *advice;
	struct str magic;
	format_probe *probe; /* if it has no magic number */
};

/* By its magic number. NULL for none. */
const struct unreadable *unreadable_by_magic(struct input *in);

/* By what lies further in, for an input for which no format has strong evidence. */
const struct unreadable *unreadable_by_content(struct input *in);

/* Fails the run with what the input is. */
void unreadable_refuse(const struct unreadable *found, struct input *in);

#endif
