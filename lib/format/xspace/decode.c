/* Which planes are shown, under which pid, and the facts around them. */
#include <inttypes.h>

#include "base/table.h"
#include "ev/args.h"
#include "ev/fields.h"
#include "format/xspace/line.h"
#include "store/saved_input.h"

#define HOST_PID 701

enum {
	XSPACE_PLANE = WIRE_TAG(1, WIRE_BYTES),
	XSPACE_ERROR = WIRE_TAG(2, WIRE_BYTES),
	XSPACE_WARNING = WIRE_TAG(3, WIRE_BYTES),
	XSPACE_HOST_NAME = WIRE_TAG(4, WIRE_BYTES),
};

/* Of the three kinds of device, the first that the space has is shown. */
enum plane_kind { GPU, TPU, CUSTOM, HOST, METADATA, ENVIRONMENT, OTHER };

struct space {
	const struct reader_options *options;
	struct ev_sink *sink;
	struct diag *diag;
	enum plane_kind device_kind;
	bool host_seen, has_tpu, device_has_events;
	struct op_names op_names;
	struct table pids;
	uint64_t next_free_pid;
	struct xlines lines;

	/* Of the plane in hand. */
	uint64_t id;
	struct buf name, fields;
};

static enum plane_kind
kind_of(struct str name)
{
	if (str_starts(name, STR("/device:GPU:")))
		return GPU;
	if (str_starts(name, STR("/device:TPU:")))
		return TPU;
	if (str_starts(name, STR("/device:CUSTOM:")))
		return CUSTOM;
	if (str_equal(name, STR("/host:CPU")))
		return HOST;
	if (str_equal(name, STR("/host:metadata")))
		return METADATA;
	return str_equal(name, STR("Task Environment")) ? ENVIRONMENT : OTHER;
}

static enum plane_kind
survey_plane(struct space *space, struct walk walk)
{
	struct wire_field field;
	struct str name;

	space->id = 0;
	space->name.len = 0;
	for (struct walk body; walk_next(&walk, &field, &body);) {
		if (field.tag == XPLANE_ID)
			space->id = field.value;
		else if (field.tag == XPLANE_NAME && walk_bytes(&body, &name))
			text_of(&space->name, name);
	}
	return kind_of(buf_str(&space->name));
}

static void
emit(struct space *space, enum ev_kind kind, struct text process, struct text name)
{
	ev_put(space->sink,
	    &(struct ev){
		.kind = kind, .process = process, .name = name, .fields = text_in(&space->fields)});
	space->fields.len = 0;
}

static void
emit_remark(struct space *space, uint32_t tag, struct str text)
{
	if (tag == XSPACE_HOST_NAME) {
		ev_add_string(&space->fields, TEXT("name"), text);
		emit(space, EV_FACT, TEXT(""), TEXT("host"));
		return;
	}
	ev_add_string(&space->fields, TEXT("message"), text);
	emit(space, EV_FACT, TEXT(""), tag == XSPACE_ERROR ? TEXT("error") : TEXT("warning"));
	diag_warn(space->diag, tag == XSPACE_ERROR ? "xplane.errors" : "xplane.warnings",
	    "the profiler says: %.*s", STR_ARG(text));
}

/* Gives out the remarks, and finds the kind of device to show. */
static void
survey_space(struct space *space, struct walk walk)
{
	struct wire_field field;
	struct str text;

	for (struct walk body; walk_next(&walk, &field, &body);) {
		if (field.tag == XSPACE_PLANE) {
			enum plane_kind kind = survey_plane(space, walk_again(body));

			space->device_kind = MIN(space->device_kind, kind);
			space->has_tpu |= kind == TPU;
			if (space->options->op_names && kind == METADATA)
				hlo_read_plane(&space->op_names.hlo, body);
			if ((space->options->op_names || space->sink->needs.launches) &&
			    kind <= TPU)
				space->device_has_events |= xlines_have_events(walk_again(body));
		} else if (field.tag != XSPACE_ERROR && field.tag != XSPACE_WARNING &&
		    field.tag != XSPACE_HOST_NAME) {
			diag_warn(space->diag, "xplane.unknown_fields",
			    "field %" PRIu32 " of an XSpace is unknown; skipped it",
			    wire_number(&field));
		} else if (walk_bytes(&body, &text)) {
			emit_remark(space, field.tag, text);
		}
	}
}

static bool
claim_pid(struct space *space, uint64_t pid)
{
	bool added;

	return !table_add(&space->pids, STR_OF(pid), &added) || added;
}

/* 0 for a plane that is not shown. */
static uint64_t
choose_pid(struct space *space, enum plane_kind kind)
{
	if (kind == HOST && !space->host_seen) {
		space->host_seen = true;
		return HOST_PID;
	}
	if (kind != space->device_kind && !space->options->keeps_all &&
	    !(kind == TPU && space->sink->needs.device_work))
		return 0;
	if (kind == space->device_kind && space->id < INT32_MAX && claim_pid(space, space->id + 1))
		return space->id + 1;
	while (!claim_pid(space, space->next_free_pid))
		space->next_free_pid++;
	return space->next_free_pid;
}

/* The plane's own stats: with -a all of them, and always the moment that times count from. */
static void
emit_plane_stats(struct space *space, struct xplane *plane, struct walk walk, struct text process)
{
	struct buf stats = buf_new(space->diag);
	struct wire_field field;
	struct str message;
	int64_t epoch;

	for (struct walk body; walk_next(&walk, &field, &body); stats.len = 0) {
		struct xview view = {0};

		if (field.tag != XPLANE_STAT || !walk_bytes(&body, &message))
			continue;
		if (!xstat_parse(message, &stats))
			diag_damage(space->diag, "xplane.bad_stats", "a plane's stat is damaged");
		xview_apply(plane, &stats, &view);
		if (parse_int(text_str(ev_unquoted(
				  ev_find_field(view.fields, TEXT("profile_start_time")))),
			&epoch)) {
			ev_add_int(&space->fields, TEXT("epoch"), epoch);
			emit(space, EV_FACT, TEXT(""), TEXT("clock"));
		}
		if (space->options->keeps_all && view.fields.len) {
			text_add(&space->fields, view.fields);
			emit(space, EV_FACT, process, TEXT("stat"));
		}
	}
	buf_free(&stats);
}

/* An op is named only where it ran. Its launch and the derived lines would count its time again. */
static void
choose_op_lines(struct space *space, enum plane_kind kind)
{
	static const char *const starts[] = {[GPU] = "Stream", [TPU] = "XLA Ops", [HOST] = ""};
	bool has_ops = kind <= TPU || (kind == HOST && !space->device_has_events);

	space->lines.op_names = space->options->op_names && has_ops ? &space->op_names : NULL;
	space->lines.op_lines = str_from(has_ops ? starts[kind] : "");
}

static void
emit_plane(struct space *space, struct walk walk)
{
	enum plane_kind kind = survey_plane(space, walk_again(walk));
	uint64_t pid = choose_pid(space, kind);
	struct ev_digits digits;
	struct text process = ev_id(&digits, pid);
	struct xnames names;
	struct xplane plane;

	if (pid) {
		ev_add_attr(&space->fields, TEXT("sort"), process);
		emit(space, EV_PROCESS_NAME, process, text_in(&space->name));
	} else {
		diag_count(space->diag, "xplane.hidden_planes", 1);
	}
	space->lines.plane = pid ? &plane : NULL;
	space->lines.pid = pid;
	space->lines.on_device = kind < HOST;
	choose_op_lines(space, kind);
	if (!pid && kind != ENVIRONMENT) {
		xlines_emit(&space->lines, walk);
		return;
	}
	xplane_load(&plane, &names, walk, space->options, pid != 0);
	if (kind == ENVIRONMENT || space->options->keeps_all)
		emit_plane_stats(space, &plane, walk_again(walk), process);
	xlines_emit(&space->lines, walk);
	xplane_free(&plane);
}

static void
emit_planes(struct space *space, struct walk walk)
{
	struct xlines *lines = &space->lines;
	struct wire_field field;

	walk.again = true;
	for (struct walk body; walk_next(&walk, &field, &body);) {
		body.again = false;
		if (field.tag == XSPACE_PLANE)
			emit_plane(space, body);
	}
	input_nowhere(walk.in);
	diag_count(space->diag, "xplane.hidden_events", lines->hidden);
	if (lines->hidden && !lines->shown)
		diag_raise(space->diag, STATUS_OK,
		    "all %" PRIu64 " events are hidden, as in XLA's own view (see --keep-all)",
		    lines->hidden);
	if (space->options->op_names && !space->op_names.named)
		diag_raise(space->diag, STATUS_OK,
		    "no op has a framework name; looked in the HLO of /host:metadata, and for the "
		    "stats name, tf_op and annotation");
	if (lines->flows)
		xlinks_emit(lines->flows, space->sink, space->diag);
}

/* A GPU's kernels share a correlation id with their launches. All else is linked only by flows. */
static bool
wants_flows(const struct space *space)
{
	const struct ev_needs *needs = &space->sink->needs;

	return space->options->flows || needs->flows ||
	    (needs->launches && (space->has_tpu || !space->device_has_events));
}

void
xspace_decode(struct input *in, const void *given, struct ev_sink *sink)
{
	struct reader_options options = *EV_OPTIONS(struct reader_options, given);
	struct diag *diag = in->diag;

	if (!input_make_seekable(in))
		return;
	options.keeps_hidden_arguments |= options.keeps_all || sink->needs.hidden_arguments;
	options.op_names |= sink->needs.op_names;

	struct walk whole = {.in = in, .end = input_size(in)};
	struct space space = {.options = &options,
	    .sink = sink,
	    .diag = diag,
	    .device_kind = CUSTOM,
	    .op_names = op_names_new(diag),
	    .pids = table_new(0, diag),
	    .next_free_pid = HOST_PID,
	    .lines = {.sink = sink},
	    .name = buf_new(diag),
	    .fields = buf_new(diag)};
	claim_pid(&space, HOST_PID);
	survey_space(&space, whole);

	struct flows flows = flows_new(SHARE_LARGE, false, diag);
	space.lines.flows = wants_flows(&space) ? &flows : NULL;
	emit_planes(&space, whole);
	flows_free(&flows);
	op_names_free(&space.op_names);
	table_free(&space.pids);
	BUFS_FREE(&space.name, &space.fields);
}
