/* What each of a chunk's events becomes: a sample, a slice, a counter or an instant. */
#ifndef FORMAT_JFR_EVENTS_H
#define FORMAT_JFR_EVENTS_H

#include "format/jfr/arguments.h"

/* It must not move once it is started. The owner fills in the first three for each chunk. */
struct jfr_events {
	struct jfr_metadata metadata;
	struct jfr_constants constants;
	struct jfr_clock clock;

	struct ev_sink *sink;
	struct diag *diag;
	struct jfr_names names;
	struct jfr_arguments arguments;
	struct table incarnations; /* of uint64_t, by process, OS thread and Java thread */
	struct ev_stack stack;
	struct buf process, track, name, fields;
	uint64_t pid;
	uint64_t with_arguments, hidden_frames, truncated_stacks;
	bool has_wall_samples;
};

void jfr_events_start(
    struct jfr_events *events, struct ev_sink *sink, bool adds_libraries, struct diag *diag);

/* Counts what is still to be counted, and frees them. */
void jfr_events_finish(struct jfr_events *events);

/* Gives the facts that hold for all of a recording, once its first metadata is read. */
void jfr_put_facts(struct jfr_events *events, int64_t epoch);

/* Takes the process of the events that follow from one whose role is JFR_PROCESS. */
void jfr_take_process(struct jfr_events *events, const struct jfr_type *type, struct str bytes);

void jfr_put_event(struct jfr_events *events, const struct jfr_type *type, struct str bytes);

#endif
