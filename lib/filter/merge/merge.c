#include "filter/merge/merge.h"

#include <stdlib.h>

#include "ev/relabel.h"
#include "ev/sample.h"
#include "ev/window.h"
#include "select/roles.h"
#include "store/ev_spool.h"

#define NEVER (4 * EV_TIME_MAX) /* later than any time, however it is shifted */

struct member {
	struct text label;
	ev_time offset;
	ev_time start;
	ev_time anchor; /* the time that is the same moment in every input */
	ev_time gpu_anchor; /* the same, from a GPU's copy of an annotation */
	bool has_times; /* unlike a profile whose samples are all at 0, which stay there */
	bool clock_is_global, clocks_differ;
	bool failed, repeats_another;
	uint64_t held;
};

struct merger {
	struct ev_sink sink; /* of the input being read */
	struct ev_sink *next;
	struct diag *diag, *part;
	const struct merge_options *options;
	struct buf members;
	struct relabeller relabeller;
	struct ev_spool held;
	const struct labels *expected; /* or NULL */
};

/* The clock of the whole trace outranks those of its processes, of which the first is taken. */
static void
survey_clock(struct member *member, const struct ev *ev)
{
	ev_time epoch;

	if (!ev_epoch_of(ev, &epoch))
		return;
	if (member->anchor != NEVER && member->anchor != -epoch)
		member->clocks_differ = true;
	if (member->anchor == NEVER || !ev->process.len)
		member->anchor = -epoch;
	member->clock_is_global |= !ev->process.len;
}

static bool
begins_slice(const struct ev *ev, struct text name)
{
	struct ev_attrs attrs;

	if (ev->kind != EV_SLICE && ev->kind != EV_BEGIN && ev->kind != EV_ASYNC_BEGIN &&
	    ev->kind != EV_INSTANT)
		return false;
	if (!text_equal(ev->name, name))
		return false;
	ev_attrs_of(ev, &attrs);
	return !(ev_open_of(&attrs) & EV_OPEN_START);
}

static void
survey(struct member *member, const struct merge_options *options, const struct ev *ev)
{
	if (ev_is_timed(ev->kind)) {
		member->start = MIN(member->start, ev->time);
		member->has_times = member->has_times || ev->time || !ev_has_stack(ev);
	}
	if (options->alignment == ALIGN_WALL_CLOCKS) {
		survey_clock(member, ev);
	} else if (options->alignment == ALIGN_STARTS) {
		member->anchor = member->start;
	} else if (begins_slice(ev, options->slice)) {
		bool is_copy = is_gpu_annotation(ev_find_attr(ev->fields, TEXT("@cat")));
		ev_time *anchor = is_copy ? &member->gpu_anchor : &member->anchor;

		*anchor = MIN(*anchor, ev->time);
	}
}

/* A merge leaves its labels in the names of processes, which every format keeps. */
static void
check_for_repeat(const struct merger *merger, struct member *member, struct text name)
{
	struct str label = label_within(name);
	const struct label *other =
	    label.len < name.len ? table_find(&merger->expected->table, label) : NULL;

	if (!other || text_equal(other->text, member->label) || member->repeats_another)
		return;
	member->repeats_another = true;
	diag_warn(merger->part, "merge.repeated_inputs",
	    "this holds a merge of input %.*s, whose events are thus here twice", STR_ARG(label));
}

static void
put(struct ev_sink *sink, const struct ev *ev)
{
	struct merger *merger = (struct merger *)sink;
	struct member *member = BUF_LAST(&merger->members, struct member);

	if (ev->kind == EV_PROCESS_NAME && merger->expected)
		check_for_repeat(merger, member, ev->name);
	if (merger->options->alignment == ALIGN_NOTHING) {
		relabel(&merger->relabeller, ev, merger->next);
	} else {
		survey(member, merger->options, ev);
		ev_spool_add(&merger->held, ev, 0);
		member->held++;
	}
	merger->part->stopped |= merger->diag->stopped;
}

static void
end_input(struct ev_sink *sink)
{
	struct merger *merger = (struct merger *)sink;
	struct diag *diag = merger->diag;

	diag_join(diag, merger->part);
	diag->status = MAX(diag->status, MIN(merger->part->status, STATUS_PARTIAL));
	BUF_LAST(&merger->members, struct member)->failed = merger->part->status == STATUS_ERROR;
}

struct merger *
merger_open(const struct merge_options *options, struct ev_sink *next, struct diag *diag)
{
	struct merger *merger = ev_filter_allocate(sizeof *merger, next, diag);

	if (!merger)
		return NULL;
	*merger = (struct merger){.sink = {put, end_input, next->needs},
	    .next = next,
	    .diag = diag,
	    .options = options,
	    .members = buf_new(diag),
	    .relabeller = relabeller_new(diag)};
	ev_spool_start(&merger->held, diag);
	return merger;
}

void
merger_expect(struct merger *merger, const struct labels *all)
{
	merger->expected = all;
}

struct ev_sink *
merger_add(struct merger *merger, struct text label, ev_time offset, struct diag *part)
{
	struct member member = {
	    .label = label, .offset = offset, .start = NEVER, .anchor = NEVER, .gpu_anchor = NEVER};

	BUF_PUSH(&merger->members, member);
	relabeller_set(&merger->relabeller, label, offset);
	diag_branch(merger->diag, part);
	merger->part = part;
	return merger->diag->stopped ? NULL : &merger->sink;
}

/* The earliest time of all inputs, counted from their anchors. NEVER if none has one. */
static ev_time
find_origin(const struct buf *members)
{
	ev_time origin = NEVER;

	BUF_EACH (const struct member, member, members) {
		if (member->has_times && member->anchor != NEVER)
			origin = MIN(origin, member->start - member->anchor + member->offset);
	}
	return origin;
}

/* With no anchor in any input, the request itself is wrong. */
static void
report_unaligned(struct merger *merger, const struct member *member, bool is_fatal)
{
	bool by_clock = merger->options->alignment == ALIGN_WALL_CLOCKS;
	const char *lack = by_clock ? "clock line with an epoch" : "slice named ";
	struct text name = by_clock ? TEXT("") : merger->options->slice;

	if (is_fatal)
		diag_fail(merger->diag, "no input has a %s%.*s", lack, STR_ARG(name));
	diag_raise(merger->diag, STATUS_PARTIAL, "input %.*s has no %s%.*s; put its start at 0",
	    STR_ARG(member->label), lack, STR_ARG(name));
	diag_count(merger->diag, "merge.unaligned_inputs", 1);
}

static ev_time
find_shift(struct merger *merger, const struct member *member, ev_time origin)
{
	if (!member->has_times)
		return 0;
	if (member->anchor == NEVER) {
		report_unaligned(merger, member, origin == NEVER);
		return member->offset - member->start;
	}
	if (member->clocks_differ && !member->clock_is_global)
		diag_warn(merger->diag, "merge.mixed_clocks",
		    "the processes of input %.*s have different clocks; aligned it on the first",
		    STR_ARG(member->label));
	return member->offset - member->anchor - origin;
}

static void
put_wall_clock(struct merger *merger, ev_time epoch)
{
	struct buf fields = buf_new(merger->diag);

	text_add(&fields, TEXT("\tkind=realtime"));
	ev_add_time(&fields, TEXT("epoch"), epoch);
	ev_put(merger->next,
	    &(struct ev){.kind = EV_FACT, .name = TEXT("clock"), .fields = text_in(&fields)});
	buf_free(&fields);
}

static void
give_aligned(struct merger *merger)
{
	ev_time origin = find_origin(&merger->members);
	struct ev ev;
	uint64_t note;

	/* A GPU's copies of an annotation count only if no input has the host's. */
	if (origin == NEVER) {
		BUF_EACH (struct member, member, &merger->members)
			member->anchor = MIN(member->anchor, member->gpu_anchor);
		origin = find_origin(&merger->members);
	}
	if (merger->options->alignment == ALIGN_WALL_CLOCKS && origin != NEVER)
		put_wall_clock(merger, origin);
	BUF_EACH (const struct member, member, &merger->members) {
		relabeller_set(
		    &merger->relabeller, member->label, find_shift(merger, member, origin));
		for (uint64_t i = 0; i < member->held && ev_spool_next(&merger->held, &ev, &note);
		     i++)
			relabel(&merger->relabeller, &ev, merger->next);
	}
}

/* Each cause has been said, with the file's name; but that of a pipe tells nothing. */
static void
report_failures(struct diag *diag, const struct buf *members)
{
	size_t failures = 0;

	BUF_EACH (const struct member, member, members)
		failures += member->failed;
	diag_count(diag, "merge.failed_inputs", failures);
	if (failures && failures == BUF_COUNT(members, struct member)) {
		diag->status = STATUS_ERROR;
		return;
	}
	BUF_EACH (const struct member, member, members) {
		if (member->failed)
			diag_raise(diag, STATUS_PARTIAL, "input %.*s failed; merged the others",
			    STR_ARG(member->label));
	}
}

void
merger_end(struct merger *merger)
{
	if (merger->options->alignment != ALIGN_NOTHING)
		give_aligned(merger);
	report_failures(merger->diag, &merger->members);
	merger->next->end(merger->next);
	ev_spool_free(&merger->held);
	relabeller_free(&merger->relabeller);
	buf_free(&merger->members);
	free(merger);
}
