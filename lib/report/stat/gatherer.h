/* What gather.c and gather_samples.c share. */
#ifndef REPORT_STAT_GATHERER_H
#define REPORT_STAT_GATHERER_H

#include "ev/sample.h"
#include "report/stat/gather.h"
#include "report/stat/nesting.h"
#include "report/stat/profile_evidence.h"

struct last_stack {
	const struct subject *subject;
	struct buf text;
	size_t count; /* of its outermost callers that are noted here */
	struct {
		uint32_t end; /* in the text, after its semicolon */
		uint32_t group;
	} callers[256];
};

struct gatherer {
	struct nest_visitor visitor;
	const struct stat_options *options;
	struct gathered *into;
	struct ev_sink *nester;
	struct diag *diag;
	unsigned needs;
	kind_set picked; /* else instants count among the slices, and flows not at all */
	bool spe_as_samples, counters_as_points, has_frames, has_calls;
	bool chooses_by_rank;
	uint32_t best_rank; /* of the samples so far, if it does */

	struct slice_classifier classifier;
	struct profile_evidence evidence;

	struct buf last_sample; /* uint64_t by group: the latest sample that was added to it */
	struct last_stack last_stack;
	uint64_t sample_count; /* of records */
	uint64_t counted; /* the samples that they stand for */

	struct buf key, frame, source, library, fields, spe_stack;
	struct nested excerpt;
	char slack[SCAN_SLACK];
};

static inline bool
read_number(struct gatherer *gatherer, struct ev_field field, int128 *number)
{
	if (parse_figure(field.value, number))
		return true;
	diag_warn(gatherer->diag, "stat.not_numbers",
	    "%.*s=%.*s is not a number below 1e21; left it out", STR_ARG(field.key),
	    STR_ARG(field.value));
	return false;
}

static inline bool
read_argument(struct gatherer *gatherer, const struct ev *ev, int128 *number)
{
	struct text key = gatherer->options->argument;
	struct ev_field field = {key, ev_find_field(ev->fields, key)};

	return field.value.ptr && read_number(gatherer, field, number);
}

/* Counts an event, and says whether it is measured. An argument takes the place of *value. */
ALWAYS_INLINE bool
admit(struct gatherer *gatherer, struct subject *subject, const struct ev *ev, int128 *value)
{
	if (!subject)
		return false;
	subject->is.events++;
	if (!subject->is.is_wanted)
		return false;
	if (!gatherer->options->argument.len || read_argument(gatherer, ev, value))
		return true;
	subject->is.without_argument++;
	return false;
}

ALWAYS_INLINE uint32_t
group_of_frame(struct gatherer *gatherer, struct subject *subject, const struct ev *ev,
    const struct ev_frame *frame)
{
	const struct keys *keys = &gatherer->options->keys;

	return groups_find(&subject->groups,
	    keys->count ? keys_of_event(keys, ev, subject->is.kind, frame, &gatherer->key,
			      &subject->keys_found)
			: ev->name);
}

ALWAYS_INLINE uint32_t
group_of(struct gatherer *gatherer, struct subject *subject, const struct ev *ev)
{
	struct gathered *into = gatherer->into;

	if (!into->add_place || subject->is.kind != KIND_SLICES)
		return group_of_frame(gatherer, subject, ev, NULL);
	gatherer->key.len = 0;
	into->add_place(into, ev, &gatherer->key);
	text_add(&gatherer->key, ev->name);
	return groups_find(&subject->groups, text_in(&gatherer->key));
}

/* `lines` is how many events of the stream it stands for. */
void gatherer_add_sample(
    struct gatherer *gatherer, const struct ev *ev, struct ev_sample *sample, size_t lines);

#endif
