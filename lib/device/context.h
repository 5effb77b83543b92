/*
 * The slice that an event belongs to: its step, its annotation, or one that the user describes.
 * Device work belongs where it was launched. evtag(1) gives the rules.
 */
#ifndef DEVICE_CONTEXT_H
#define DEVICE_CONTEXT_H

#include "device/launches.h"
#include "select/selector.h"

enum context_kind { CONTEXT_PATTERN, CONTEXT_STEP, CONTEXT_ANNOTATION, CONTEXT_KINDS };

/* How far from an event its context may be. layout.h says what an input is. */
enum reach { REACH_TRACK, REACH_PROCESS, REACH_INPUT, REACHES };

struct context_rule {
	enum context_kind kind;
	enum reach reach;
	struct selector selector; /* for CONTEXT_PATTERN. The owner tries its tests of arguments */
};

#define MOST_CONTEXT_RULES 15

struct contexts {
	struct layout layout;
	struct launches launches;
	struct intervals slices; /* that match a rule. Each has its number, and the owner's data */
	uint64_t matches[MOST_CONTEXT_RULES]; /* after contexts_finish() */
	unsigned overlapping; /* a bit for each rule whose slices cross on a track */
	bool lacks_tpu_launches; /* so that an op got the context of the time at which it ran */

	const struct context_rule *rules;
	size_t rule_count;
	unsigned rules_of_kind[CONTEXT_KINDS]; /* a bit for each */
	struct buf scratch;
};

/* Call contexts_free() whatever the result. The rules and tracks must last until then. */
MUST_USE bool contexts_open(struct contexts *contexts, const struct context_rule *rules,
    size_t rule_count, const struct ev_tracks *tracks, struct diag *diag);
void contexts_free(struct contexts *contexts);

/* A bit for each rule that a slice fits, as far as is known before the names of the tracks are. */
unsigned contexts_fitting(
    struct contexts *contexts, const struct ev *slice, const struct slice_facts *facts);

/* Adds a slice for such a rule. */
void contexts_add(struct contexts *contexts, size_t rule, const struct site *site,
    const struct slice_facts *facts, struct str data, uint64_t serial);

/* Call this once the layout is finished. */
void contexts_finish(struct contexts *contexts);

/* Says what a rule of steps or of patterns looked for. */
void contexts_report_unmatched(const struct contexts *contexts, size_t rule, enum status status);

/* For messages on what a TPU's trace lacks. */
#define TPU_LAUNCHES_LACKING "no flow shows where the TPU's ops were launched"
#define WHOLE_CAPTURE_ADVICE "if this trace was converted, give the .xplane.pb file itself"

/* An event, with what launches_find() says of it. */
struct context_query {
	struct site site;
	struct launch launch;
	enum launch_result launched;
};

/* The slice, which lasts until the next call; or NULL. */
MUST_USE const struct interval *contexts_find(
    struct contexts *contexts, size_t rule, const struct context_query *query);

/* The first time after its start at which a site's context may change; at most its end. */
ev_time contexts_next_change(struct contexts *contexts, size_t rule, const struct site *site);

#endif
