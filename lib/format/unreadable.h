/* What people give by mistake for a trace, so that the message can say what to do. */
#ifndef FORMAT_UNREADABLE_H
#define FORMAT_UNREADABLE_H

#include "io/probe.h"

#define MAGIC(literal) \
	{ \
		literal, sizeof(literal) - 1 \
	}

struct unreadable {
	const char *description, *advice;
	struct str magic;
	format_probe *probe; /* if it has no magic number */
};

#define TAR_HEADER_SIZE 512

/* An archive is opened as a folder, before any decoder is chosen. */
format_probe zip_probe, tar_probe;

/* By its magic number. NULL for none. */
const struct unreadable *unreadable_by_magic(struct input *in);

/* By what lies further in, for an input for which no format has strong evidence. */
const struct unreadable *unreadable_by_content(struct input *in);

/* Either of those, but only for the format of another profiler. */
const struct unreadable *unreadable_profile(struct input *in);

/* Fails the run with what the input is. */
void unreadable_refuse(const struct unreadable *found, struct input *in);

#endif
