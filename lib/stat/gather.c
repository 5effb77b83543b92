/* An event is added to its group as it comes, or once it is paired. Only self time needs order. */
#include "stat/gather.h"

#include <stdlib.h>

#include "ev/args.h"
#include "ev/value.h"
#include "order/nester.h"

struct tallier {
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
tally(struct tallier *tallier, const struct ev *ev)
{
	struct group *group;
	int128 number;

	if (!measure(tallier, ev, &number) ||
	    !(group = groups_find(tallier->groups, tallier->options, ev, &tallier->key)))
		return NULL;
	group_add(group, number, tallier->diag);
	return group;
}

static void
note(struct nest_visitor *visitor, const struct ev *ev)
{
	struct tallier *tallier = (struct tallier *)visitor;

	if (ev->kind == EV_INSTANT || ev->kind == EV_ASYNC_INSTANT ||
	    (ev->kind == EV_COUNTER && tallier->options->argument.len))
		tally(tallier, ev);
}

static struct str
digest(struct nest_visitor *visitor, const struct ev *slice)
{
	struct tallier *tallier = (struct tallier *)visitor;
	const struct group *group = tally(tallier, slice);

	tallier->open_slices += group && ev_find_attr(slice->fields, TEXT("@open")).len;
	if (!group || !tallier->self_times || !slice->duration)
		return (struct str){0};
	return nest_number(&tallier->group, table_index(group));
}

/* A slice's tag is the index of its group. */
static void
enter(struct nest_visitor *visitor, const struct ev_track *track, struct str group,
    struct nest_slice *slice, const struct nest_slice *parent)
{
	struct table *groups = ((struct tallier *)visitor)->groups;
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
	struct tallier *tallier = (struct tallier *)visitor;

	diag_count(tallier->diag, "stat.open_slices", tallier->open_slices);
	diag_count(tallier->diag, "stat.without_argument", tallier->without_argument);
	if (tallier->without_argument && !table_count(tallier->groups))
		diag_warn(tallier->diag, "stat.empty_results", "no event has a number in \"%.*s\"",
		    STR_ARG(tallier->options->argument));
	groups_take_titles(tallier->groups, tallier->options, tracks);
	buf_free(&tallier->key);
	free(tallier);
}

struct ev_sink *
gather_open(
    const struct stat_options *options, bool self_times, struct table *groups, struct diag *diag)
{
	struct tallier *tallier = allocate(diag, sizeof *tallier);

	if (!tallier)
		return NULL;
	*tallier = (struct tallier){.visitor = {note, digest, enter, .end = end},
	    .options = options,
	    .groups = groups,
	    .diag = diag,
	    .self_times = self_times,
	    .key = buf_new(diag)};
	return nester_open(PAIR_ASYNC_TOO, options->budget, &tallier->visitor, diag);
}
