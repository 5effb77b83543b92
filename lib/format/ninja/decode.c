#include "ev/fields.h"
#include "format/ninja/log.h"
#include "format/ninja/ninja.h"
#include "io/lines.h"
#include "timeline/free_lanes.h"
#include "json/json.h"

#define HEADER STR("# ninja log v")
#define OLDEST_VERSION 4
#define NEWEST_VERSION 7
#define PROCESS TEXT("ninja")

enum evidence
ninja_probe(struct input *in)
{
	return probe_has(in, probe_text_start(in), HEADER) ? EVIDENCE_STRONG : EVIDENCE_NONE;
}

static void
take_header(struct ninja_log *log, struct str version, struct diag *diag)
{
	if (!parse_uint(str_trim(version), &log->version) || log->version < OLDEST_VERSION ||
	    log->version > NEWEST_VERSION)
		diag_fail(diag, "the log has version %.*s, and only %d to %d are read",
		    STR_ARG(version), OLDEST_VERSION, NEWEST_VERSION);
	log->last_break = log->entries;
}

/* Consumes a column and its tab. False if it is the last. */
static bool
take_column(struct str *line, struct str *column)
{
	const char *tab = memchr(line->ptr, '\t', line->len);

	if (!tab)
		return false;
	*column = str_between(line->ptr, tab);
	*line = str_after(*line, column->len + 1);
	return true;
}

static bool
take_number(struct str *line, int64_t least, int64_t most, int64_t *number)
{
	struct str column;

	return take_column(line, &column) && parse_int(column, number) && *number >= least &&
	    *number <= most;
}

/* The last column is the command in version 4, and after that its hash. */
static void
take_entry(struct ninja_log *log, struct str line, struct diag *diag)
{
	struct ninja_output output;
	struct str path;

	if (!take_number(&line, 0, INT32_MAX, &output.start) ||
	    !take_number(&line, output.start, INT32_MAX, &output.end) ||
	    !take_number(&line, INT64_MIN, INT64_MAX, &output.stamp) ||
	    !take_column(&line, &path)) {
		diag_damage(diag, "ninja.bad_lines",
		    "the line is not a start, an end, a time, an output and a command, with tabs "
		    "between them; skipped it");
		return;
	}
	output.command = stable_hash(str_trim_end(line), 0);
	ninja_log_add(log, path, output);
}

static void
read_log(struct ninja_log *log, struct input *in)
{
	struct line line = {.number = input_lines_read(in)};

	while (input_next_line(in, &line)) {
		if (!line.has_end)
			input_skip_cut_line(in, "ninja.cut_input");
		else if (str_starts(line.text, HEADER))
			take_header(log, str_after(line.text, HEADER.len), in->diag);
		else if (str_trim(line.text).len && *line.text.ptr != '#')
			take_entry(log, line.text, in->diag);
	}
	input_nowhere(in);
}

static bool
are_of_one_step(const struct ninja_output *a, const struct ninja_output *b)
{
	return a->start == b->start && a->end == b->end && a->command == b->command;
}

static int
by_start(const void *a, const void *b)
{
	const struct ninja_output *left = *(const struct ninja_output *const *)a;
	const struct ninja_output *right = *(const struct ninja_output *const *)b;

	if (left->start != right->start)
		return left->start < right->start ? -1 : 1;
	if (left->end != right->end)
		return left->end < right->end ? -1 : 1;
	if (left->command != right->command)
		return left->command < right->command ? -1 : 1;
	return (left->number > right->number) - (left->number < right->number);
}

struct painter {
	const struct ninja_log *log;
	struct ev_sink *sink;
	struct free_lanes lanes;
	uint32_t named_lanes;
	struct buf name, list, fields;
};

/* Each lane is a track, so that a report can say how busy it was. */
static struct text
take_track(struct painter *painter, const struct ninja_output *step, struct ev_digits *digits)
{
	uint32_t lane =
	    free_lanes_take(&painter->lanes, (uint64_t)step->start, (uint64_t)step->end);
	struct text track = ev_id(digits, lane + 1ULL);

	if (lane == painter->named_lanes) {
		painter->named_lanes++;
		text_keep(&painter->name, TEXT("job "));
		text_add(&painter->name, track);
		ev_put(painter->sink,
		    &(struct ev){
			0, 0, PROCESS, track, text_in(&painter->name), {0}, EV_TRACK_NAME});
	}
	return track;
}

static void
put_step(struct painter *painter, const struct ninja_output *const *outputs, size_t count)
{
	const struct table *paths = &painter->log->outputs;
	const struct ninja_output *first = *outputs;
	struct ev_digits digits;
	struct text track = take_track(painter, first, &digits);

	painter->list.len = painter->fields.len = 0;
	for (size_t i = 1; i < count; i++) {
		buf_add_byte(&painter->list, i > 1 ? ',' : '[');
		json_add_string(&painter->list, table_key(paths, outputs[i]));
	}
	if (count > 1) {
		buf_add_byte(&painter->list, ']');
		ev_add_literal(&painter->fields, TEXT("other_outputs"),
		    text_of(&painter->name, buf_str(&painter->list)));
	}

	struct ev slice = {first->start * EV_MS, (first->end - first->start) * EV_MS, PROCESS,
	    track, text_of(&painter->name, table_key(paths, first)), text_in(&painter->fields),
	    EV_SLICE};
	if (!painter->fields.diag->stopped)
		ev_put(painter->sink, &slice);
}

static void
put_build(const struct ninja_log *log, struct buf *build, struct ev_sink *sink)
{
	struct buf empty = buf_new(build->diag);
	struct painter painter = {log, sink, {empty, empty}, 0, empty, empty, empty};
	const struct ninja_output *const *outputs = BUF_ITEMS(build, const struct ninja_output *);
	size_t count = BUF_COUNT(build, const void *);

	BUF_SORT(build, const void *, by_start);
	for (size_t first = 0, next = 1; first < count && !build->diag->stopped; next++) {
		if (next < count && are_of_one_step(outputs[first], outputs[next]))
			continue;
		put_step(&painter, outputs + first, next - first);
		first = next;
	}
	BUFS_FREE(&painter.lanes.lent, &painter.lanes.returned, &painter.name, &painter.list,
	    &painter.fields);
}

void
ninja_decode(struct input *in, const void *options, struct ev_sink *sink)
{
	struct ninja_log log = {table_new(sizeof(struct ninja_output), in->diag)};
	struct buf build = buf_new(in->diag);

	(void)options;
	read_log(&log, in);
	ninja_log_last_build(&log, &build);
	diag_skip(in->diag, "ninja.earlier_outputs", log.entries - BUF_COUNT(&build, const void *),
	    "left out an output of an earlier build");
	if (!log.entries && in->diag->status == STATUS_OK)
		diag_warn(in->diag, "ninja.empty", "the log has no steps");
	put_build(&log, &build, sink);
	buf_free(&build);
	table_free(&log.outputs);
}
