/* A filter that copies context onto events as arguments. evtag(1) says which. */
#ifndef FILTER_TAG_TAG_H
#define FILTER_TAG_TAG_H

#include "device/classes.h"
#include "device/context.h"

/* Steps and annotations are rules too. */
#define MOST_TAG_RULES (MOST_CONTEXT_RULES - 2)
#define MOST_COPIED 16

/* Its texts are any bytes. */
struct tag_rule {
	struct context_rule context;
	const char *key; /* NULL for "within", "within2" and so on */
	const char *copied[MOST_COPIED]; /* keys of the slice's arguments */
	size_t copied_count;
};

struct tag_options {
	struct tag_rule rules[MOST_TAG_RULES];
	size_t rule_count;
	bool steps, launches;
	bool is_default; /* the user named neither, so a trace need not have steps */
	bool follows_any_flow;
	bool splits; /* a slice, wherever its context changes */
};

/*
 * Events wait in a scratch file, and come out in their own order once all are in. The options must
 * last as long as the filter.
 */
MUST_USE struct ev_sink *tag_open(
    const struct tag_options *options, struct ev_sink *next, struct diag *diag);

#endif
