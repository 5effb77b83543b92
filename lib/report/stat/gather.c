/* An event is added to its group as it comes, or once it is paired. Only self time needs order. */
#include "report/stat/gather.h"

#include <stdlib.h>

#include "ev/args.h"
#include "ev/value.h"
#include "order/nester.h"

struct counter {
	struct nest_visitor visitor;
	const struct stat_options *options;
	struct table *groups;
	struct diag *diag;
	bool self_times;
	struct buf key;
	struct nest_number group;
	uint64_t open_slices, without_argument;
};

static bool
parse_number(struct text value, int128 *number)
{
	uint64_t whole;

	if (parse_uint(text_str(value), &whole) && (value.len == 1 || *value.ptr != '0')) {
		*number = whole * FIGURE_ONE;
		return true;
	}
	return ev_type_is_number(ev_value_type(&value)) &&
	    parse_scaled(text_str(value), FIGURE_PLACES, number);
}

static bool
measure(struct counter *counter, const struct ev *ev, int128 *number)
{
	struct text key = counter->options->argument;

	if (!key.len) {
		*number = ev->duration;
		return true;
	}

	struct text value = ev_find_field(ev->fields, key);
	if (!value.ptr)
		counter->without_argument++;
	else if (parse_number(value, number))
		return true;
	else
		diag_warn(counter->diag, "stat.not_numbers",
		    "%.*s=%.*s is not a number below 1e21; left it out", STR_ARG(key),
		    STR_ARG(value));
	return false;
}

/* NULL if the event is left out. */
static struct group *
tally(struct counter *counter, const struct ev *ev)
{
	struct group *group;
	int128 number;

	if (!measure(counter, ev, &number) ||
	    !(group = groups_find(counter->groups, counter->options, ev, &counter->key)))
		return NULL;
	group_add(group, number, counter->diag);
	return group;
}

static void
note(struct nest_visitor *visitor, const struct ev *ev)
{
	struct counter *counter = (struct counter *)visitor;

	if (ev->kind == EV_INSTANT || ev->kind == EV_ASYNC_INSTANT ||
	    (ev->kind == EV_COUNTER && counter->options->argument.len))
		tally(counter, ev);
}

static struct str
digest(struct nest_visitor *visitor, const struct ev *slice)
{
	struct counter *counter = (struct counter *)visitor;
	const struct group *group = tally(counter, slice);

	counter->open_slices += group && ev_find_attr(slice->fields, TEXT("@open")).len;
	if (!group || !counter->self_times || !slice->duration)
		return (struct str){0};
	return nest_number(&counter->group, table_index(group));
}

/* A slice's tag is the index of its group. */
static void
enter(struct nest_visitor *visitor, const struct ev_track *track, struct str group,
    struct nest_slice *slice, const struct nest_slice *parent)
{
	struct table *groups = ((struct counter *)visitor)->groups;
	ev_time duration = slice->end - slice->start;

	(void)track;
	slice->tag = load_u32(group.ptr);
	((struct group *)table_at(groups, slice->tag))->self += duration;
	if (parent)
		((struct group *)table_at(groups, parent->tag))->self -= duration;
}

static void
end(struct nest_visitor *visitor, struct ev_tracks *tracks)
{
	struct counter *counter = (struct counter *)visitor;

	diag_count(counter->diag, "stat.open_slices", counter->open_slices);
	diag_count(counter->diag, "stat.without_argument", counter->without_argument);
	if (counter->without_argument && !table_count(counter->groups))
		diag_warn(counter->diag, "stat.empty_results", "no event has a number in \"%.*s\"",
		    STR_ARG(counter->options->argument));
	groups_take_titles(counter->groups, counter->options, tracks);
	buf_free(&counter->key);
	free(counter);
}

struct ev_sink *
gather_open(
    const struct stat_options *options, bool self_times, struct table *groups, struct diag *diag)
{
	struct counter *counter = allocate(diag, sizeof *counter);

	if (!counter)
		return NULL;
	*counter = (struct counter){.visitor = {note, digest, enter, .end = end},
	    .options = options,
	    .groups = groups,
	    .diag = diag,
	    .self_times = self_times,
	    .key = buf_new(diag)};
	return nester_open(PAIR_ASYNC_TOO, options->budget, &counter->visitor, diag);
}
