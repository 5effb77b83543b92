/* From the text of an event's fields to the model. */
#ifndef FORMAT_FTRACE_EVENTS_H
#define FORMAT_FTRACE_EVENTS_H

#include "format/ftrace/line.h"
#include "kernel/ftrace/ftrace.h"

struct ftrace_events {
	bool keeps_all;
	bool is_ahead; /* of the reader, so it refuses a line that depends on earlier ones */
	struct table types; /* by name */
	struct buf name, fields;
};

struct ftrace_events ftrace_events_new(bool keeps_all, struct diag *diag);
void ftrace_events_free(struct ftrace_events *events);

/* A line with the values that its kind asks for. */
struct ftrace_parsed {
	struct ftrace_line line;
	const struct ftrace_kind *kind; /* or NULL */
	struct ftrace_event event;
};

/* Fills in the rest from the line. False if that lacks what its kind needs, as when cut short. */
MUST_USE bool ftrace_read_values(struct ftrace_events *events, struct ftrace_parsed *read);

void ftrace_play_line(
    struct ftrace_events *events, struct ftrace_model *model, const struct ftrace_parsed *read);

/* Whether an event ends in a field that is its last, and that could be no longer. */
bool ftrace_has_last_field(const struct ftrace_line *line);

#endif
