/*
 * An X or an instant is added to its group as it comes. Only two things need order: the pairing of
 * begins and ends, whose group is not known until then, and self time.
 */
#include "stat/gather.h"

#include <stdlib.h>

#include "ev/value.h"
#include "order/outline.h"

struct tallier {
	struct nest_visitor visitor;
	const struct stat_options *options;
	struct table *groups;
	struct diag *diag;
	struct buf key;
	uint64_t open_slices, without_argument;
};

struct gather {
	struct ev_sink sink;
	struct tallier tallier;
	struct outline outline;
	struct ev_tracks names;
	bool self_times;
};

static bool
parse_number(struct text value, int128 *number)
{
	uint64_t whole;

	if (parse_uint(text_str(value), &whole) && (value.len == 1 || *value.ptr != '0')) {
		*number = whole * STAT_ONE;
		return true;
	}
	return ev_type_is_number(ev_value_type(&value)) &&
	    parse_scaled(text_str(value), STAT_PLACES, number);
}

static bool
measure(struct tallier *tallier, const struct ev *ev, int128 *number)
{
	struct text key = tallier->options->argument;

	if (!key.len) {
		*number = ev->duration;
		return true;
	}

	struct text value = ev_find_field(ev->fields, key);
	if (!value.ptr)
		tallier->without_argument++;
	else if (parse_number(value, number))
		return true;
	else
		diag_warn(tallier->diag, "stat.not_numbers",
		    "%.*s=%.*s is not a number below 1e21; left it out", STR_ARG(key),
		    STR_ARG(value));
	return false;
}

/* NULL if the event is left out. */
static struct group *
tally(struct tallier *tallier, const struct ev *ev, const struct ev_attrs *attrs)
{
	struct group *group;
	int128 number;

	if (!measure(tallier, ev, &number) ||
	    !(group = groups_find(tallier->groups, tallier->options, ev, &tallier->key)))
		return NULL;
	group_add(group, number, tallier->diag);
	tallier->open_slices += attrs && attrs->open.len;
	return group;
}

static void
enter(struct nest_visitor *visitor, const struct ev_track *track, const struct ev *ev,
    struct nest_slice *slice, const struct nest_slice *parent)
{
	struct tallier *tallier = (struct tallier *)visitor;
	struct group *group;
	struct ev_attrs attrs;
	uint32_t number;

	(void)track;
	if (outline_number(ev, &number)) {
		group = table_at(tallier->groups, number);
	} else {
		ev_attrs_of(ev, &attrs);
		group = tally(tallier, ev, &attrs);
	}
	if (!group || tallier->options->argument.len)
		return;
	slice->tag = table_index(group);
	group->self += ev->duration;
	if (parent)
		((struct group *)table_at(tallier->groups, parent->tag))->self -= ev->duration;
}

static void
report_counts(struct nest_visitor *visitor, const struct ev_tracks *tracks)
{
	struct tallier *tallier = (struct tallier *)visitor;

	(void)tracks;
	diag_count(tallier->diag, "stat.open_slices", tallier->open_slices);
	diag_count(tallier->diag, "stat.without_argument", tallier->without_argument);
	if (tallier->without_argument && !table_count(tallier->groups))
		diag_warn(tallier->diag, "stat.empty_results", "no event has a number in \"%.*s\"",
		    STR_ARG(tallier->options->argument));
}

static void
put(struct ev_sink *sink, const struct ev *ev)
{
	struct gather *gather = (struct gather *)sink;
	struct tallier *tallier = &gather->tallier;
	struct ev_attrs attrs;

	if (ev->kind == EV_SLICE) {
		ev_attrs_of(ev, &attrs);

		const struct group *group = tally(tallier, ev, &attrs);
		if (group && gather->self_times) {
			outline_add(&gather->outline, ev, &attrs, (uint32_t)table_index(group));
			return;
		}
	} else if (ev->kind == EV_INSTANT || ev->kind == EV_ASYNC_INSTANT ||
	    (ev->kind == EV_COUNTER && tallier->options->argument.len)) {
		tally(tallier, ev, NULL);
	} else if (!ev_is_timed(ev->kind)) {
		ev_tracks_name(&gather->names, ev);
		return;
	}
	outline_put(&gather->outline, ev);
}

static void
end(struct ev_sink *sink)
{
	struct gather *gather = (struct gather *)sink;

	outline_end(&gather->outline);
	groups_take_titles(gather->tallier.groups, gather->tallier.options, &gather->names);
	ev_tracks_free(&gather->names);
	buf_free(&gather->tallier.key);
	free(gather);
}

static bool
needs_arguments(const struct stat_options *options)
{
	for (size_t i = 0; i < options->key_count; i++) {
		if (options->keys[i].kind == KEY_FIELD)
			return true;
	}
	return options->argument.len > 0;
}

struct ev_sink *
gather_open(
    const struct stat_options *options, bool self_times, struct table *groups, struct diag *diag)
{
	struct gather *gather = allocate(diag, sizeof *gather);
	struct outline_options outline = {
	    .budget = options->budget, .async = true, .keep_arguments = needs_arguments(options)};

	if (!gather)
		return NULL;
	*gather = (struct gather){.sink = {put, end},
	    .tallier = {.visitor = {.enter = enter, .end = report_counts},
		.options = options,
		.groups = groups,
		.diag = diag,
		.key = buf_new(diag)},
	    .names = ev_tracks_new(diag),
	    .self_times = self_times};
	if (outline_open(&gather->outline, outline, &gather->tallier.visitor, diag))
		return &gather->sink;
	free(gather);
	return NULL;
}
