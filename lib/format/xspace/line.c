#include "format/xspace/line.h"

#include <stdlib.h>

#include "ev/args.h"
#include "ev/fields.h"
#include "format/xspace/line_jobs.h"

enum {
	XLINE_ID = WIRE_TAG(1, WIRE_VARINT),
	XLINE_NAME = WIRE_TAG(2, WIRE_BYTES),
	XLINE_TIMESTAMP = WIRE_TAG(3, WIRE_VARINT),
	XLINE_EVENT = WIRE_TAG(4, WIRE_BYTES),
	XLINE_DISPLAY_ID = WIRE_TAG(10, WIRE_VARINT),
	XLINE_DISPLAY_NAME = WIRE_TAG(11, WIRE_BYTES),
};

struct description {
	uint32_t tid;
	ev_time start;
	uint64_t event_count;
	struct buf name;
};

static uint64_t
skip_short_events(struct walk *walk)
{
	struct str run = walk_in_window(walk);
	uint64_t count = 0;

	run.len = MIN(run.len, XLINE_CUT_SPACING);

	struct str rest = run;
	for (struct str message; walk_take_short(&rest, XLINE_EVENT, &message);)
		count++;
	walk->at += run.len - rest.len;
	return count;
}

/* Some of what describes a line comes after its events. `jobs` may be NULL. */
static void
read_description(struct description *line, struct walk walk, struct xline_jobs *jobs)
{
	struct wire_field field;
	struct str name;
	bool has_display_name = false;
	uint64_t id = 0;
	uint64_t display_id = 0;

	line->name.len = 0;
	line->start = 0;
	line->event_count = 0;
	for (struct walk body; walk_next(&walk, &field, &body);) {
		bool is_display_name = field.tag == XLINE_DISPLAY_NAME && field.value;

		if (field.tag == XLINE_EVENT) {
			line->event_count += 1 + skip_short_events(&walk);
			if (jobs && !body.cut)
				xline_jobs_offer_cut(jobs, walk.at);
		} else if (field.tag == XLINE_ID) {
			id = field.value;
		} else if (field.tag == XLINE_DISPLAY_ID) {
			display_id = field.value;
		} else if (field.tag == XLINE_TIMESTAMP) {
			line->start = (int64_t)field.value * EV_NS;
		} else if ((is_display_name || (field.tag == XLINE_NAME && !has_display_name)) &&
		    walk_bytes(&body, &name)) {
			text_of(&line->name, name);
			has_display_name = is_display_name;
		}
	}
	line->tid = (uint32_t)(display_id ? display_id : id);
}

static void
emit_aggregate(struct xline *line, const struct xevent *event, const struct xview *view)
{
	char digits[NUMBER_SIZE];

	text_keep(&line->fields, view->fields);
	ev_add_text(&line->fields, TEXT("name"), view->name);
	ev_add_uint(&line->fields, TEXT("tid"), line->tid);
	ev_add_int(&line->fields, TEXT("occurrences"), event->occurrences);
	ev_add_literal(&line->fields, TEXT("duration_ns"),
	    text_trusted(str_between(digits, put_nanoseconds(digits, event->duration_ps))));
	ev_put(line->lines->sink,
	    &(struct ev){.kind = EV_FACT,
		.process = line->process,
		.name = TEXT("aggregate"),
		.fields = text_in(&line->fields)});
	diag_warn(line->fields.diag, "xplane.aggregates",
	    "\"%.*s\" has a count but no time; wrote it as an M line", STR_ARG(view->name));
}

static void
emit_slice(struct xline *line, const struct xevent *event, const struct xview *view)
{
	struct xlines *lines = line->lines;
	uint64_t duration =
	    (uint64_t)MAX(event->duration_ps, lines->plane->options->as_xla ? 1 : 0);
	struct ev ev = {line->start + event->offset_ps, duration, line->process, line->track,
	    text_fresh(&view->name), text_fresh(&view->fields), EV_SLICE};

	if (!ev_check_time(&ev, line->fields.diag))
		return;
	if (event->duration_ps < 0) {
		diag_note(line->fields.diag, "xplane.backward_slices",
		    "\"%.*s\" ends before it starts; left its end open", STR_ARG(ev.name));
		text_keep(&line->fields, view->fields);
		ev_add_open(&line->fields, EV_OPEN_END);
		ev.fields = text_in(&line->fields);
	}
	ev_put(lines->sink, &ev);
	if (lines->flows && view->links.present)
		xlinks_add(lines->flows, &view->links, lines->on_device,
		    (struct xlink_end){ev.time, lines->pid, line->tid});
}

/* One event in 16 keeps all its arguments, chosen so that threads make no difference. */
static bool
may_skim(const struct xline *line, const struct xevent *event, const struct xshape *shape)
{
	const struct xplane *plane = line->lines->plane;
	bool is_needed = (uint64_t)event->offset_ps * 0x9e3779b97f4a7c15 >> 60 == 0;

	for (size_t i = 0; shape && i < shape->argument_count; i++)
		is_needed |= xplane_stat_at(plane, shape->arguments[i].metadata)->tells_of_work;
	BUF_EACH (const struct xstat, stat, &line->stats) {
		uint32_t index = xids_find(&plane->names->stat_ids, stat->metadata_id);

		is_needed |= index != INTERNER_NONE && xplane_stat_at(plane, index)->tells_of_work;
	}
	return !is_needed;
}

/* A TPU's op has that in its metadata. */
static struct text
category_in(const struct xplane *plane, const struct xview *view)
{
	for (size_t i = 0, start = 0; i < view->arg_count; start = view->args[i++].end) {
		if (view->args[i].rank == plane->names->category_rank)
			return (struct text){view->fields.ptr + start, view->args[i].end - start};
	}
	return TEXT("");
}

static void
emit_event(struct xline *line, struct str message)
{
	struct xplane *plane = line->lines->plane;
	struct xevent event = xevent_take_head(&message);
	bool may_have_shape = message.len >= 4 && line->shapes && !line->has_ops;
	const struct xshape *shape = may_have_shape ? xshapes_find(line->shapes, message) : NULL;

	line->stats.len = 0;
	if (!shape && message.len && !xevent_parse_rest(message, &event, &line->stats)) {
		diag_damage(plane->diag, "xplane.bad_events", "an event is damaged; skipped it");
		return;
	}

	struct xview view;
	if (!xplane_event(plane, event.metadata_id, &view) || view.hidden) {
		line->lines->hidden++;
		return;
	}
	view.is_bare = !event.is_aggregate &&
	    (line->is_bare || (line->is_skimmed && may_skim(line, &event, shape)));

	struct text kept = view.is_bare && line->is_skimmed ? category_in(plane, &view) : TEXT("");
	if (shape) {
		xview_finish_by_shape(plane, shape, message, &view);
	} else if (line->stats.len) {
		xview_finish(plane, &line->stats, &view);
		if (may_have_shape)
			xshapes_learn(line->shapes, plane, message, &line->stats);
	}
	if (view.is_bare)
		view.fields = kept;
	if (line->has_ops)
		op_names_add(line->lines->op_names, &view, line->lines->on_device);
	line->lines->shown++;
	if (event.is_aggregate)
		emit_aggregate(line, &event, &view);
	else
		emit_slice(line, &event, &view);
}

/* The one that the walk has just given, and the short ones that follow it in the window. */
static void
emit_run(struct xline *line, struct walk *walk, struct str message)
{
	struct str rest = walk_in_window(walk);

	for (;;) {
		emit_event(line, message);
		if (walk->in->diag->stopped || !walk_take_short(&rest, XLINE_EVENT, &message))
			return;
		input_at_byte(walk->in, walk->at);
		walk->at += 2 + message.len;
	}
}

void
xline_emit_events(struct xline *line, struct walk walk)
{
	struct wire_field field;
	struct str message;

	for (struct walk body; walk_next(&walk, &field, &body);) {
		if (field.tag == XLINE_EVENT && walk_bytes(&body, &message))
			emit_run(line, &walk, message);
	}
}

struct xline
xline_new(struct xlines *lines, struct diag *diag)
{
	struct xline line = {.lines = lines, .stats = buf_new(diag), .fields = buf_new(diag)};

	if (lines->plane && !lines->flows)
		line.shapes = allocate(diag, sizeof *line.shapes);
	return line;
}

void
xline_free(struct xline *line)
{
	BUFS_FREE(&line->stats, &line->fields);
	free(line->shapes);
}

static void
emit_line(struct xline *line, const struct description *is, struct walk walk, uint64_t position,
    struct xline_jobs *jobs)
{
	struct xlines *lines = line->lines;
	struct ev_digits digits[2];

	line->tid = is->tid;
	line->start = is->start;
	line->process = ev_id(&digits[0], lines->pid);
	line->track = ev_id(&digits[1], line->tid);
	line->fields.len = 0;
	ev_add_attr_uint(&line->fields, TEXT("sort"), lines->on_device ? line->tid : position);
	ev_put(lines->sink,
	    &(struct ev){.kind = EV_TRACK_NAME,
		.process = line->process,
		.track = line->track,
		.name = text_in(&is->name),
		.fields = text_in(&line->fields)});
	line->has_ops = lines->op_names && str_starts(buf_str(&is->name), lines->op_lines);
	line->is_bare = lines->sink->needs.ignores_slice_arguments && !line->has_ops &&
	    !lines->plane->names->has_telling_stat;
	line->is_skimmed = lines->sink->needs.skims_arguments && !line->has_ops &&
	    !lines->plane->names->has_telling_stat && lines->shown + is->event_count > EV_SKIMMED;
	if (!lines->plane->options->keeps_all && !lines->sink->needs.device_work &&
	    text_equal(text_in(&is->name), TEXT("Async XLA Ops"))) {
		lines->hidden += is->event_count;
		return;
	}
	if (jobs && !line->has_ops)
		xline_jobs_emit(jobs, &walk);
	xline_emit_events(line, walk);
}

void
xlines_emit(struct xlines *lines, struct walk walk)
{
	struct description description = {.name = buf_new(walk.in->diag)};
	struct xline line = xline_new(lines, walk.in->diag);
	struct wire_field field;
	uint64_t position = 0;
	struct xline_jobs *all = xline_jobs_open(&line, walk.in);

	for (struct walk body; walk_next(&walk, &field, &body);) {
		if (field.tag != XPLANE_LINE)
			continue;

		struct xline_jobs *jobs = xline_jobs_start_line(all, body) ? all : NULL;
		read_description(&description, body, jobs);
		if (lines->plane)
			emit_line(&line, &description, walk_again(body), ++position, jobs);
		else
			lines->hidden += description.event_count;
	}
	xline_jobs_close(all);
	xline_free(&line);
	buf_free(&description.name);
}

bool
xlines_have_events(struct walk walk)
{
	struct wire_field field;

	for (struct walk line, event; walk_next(&walk, &field, &line);) {
		if (field.tag == XPLANE_LINE && walk_find(line, XLINE_EVENT, &field, &event))
			return true;
	}
	return false;
}
