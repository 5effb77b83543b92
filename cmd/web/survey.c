/*
 * The page's first look at a trace: evstat -i, and in the same pass what the page draws its
 * controls from. After evstat's lines come these, with tabs between their parts:
 *
 *	@format, @description   from the table of formats
 *	@stem                   the file's name without its suffixes
 *	@activity               how many events start in each of equal stretches of the span
 *	@device                 if there is an accelerator
 *	@process                for each: its count of events, its title, and a pattern for evcut
 */
#include <stdlib.h>

#include "activity.h"
#include "cli/cli.h"
#include "device/layout.h"
#include "ev/window.h"
#include "report/stat/stat.h"

#define COLUMNS 240

/* More would only keep the page busy. */
#define MOST_FACTS 500
#define MOST_PROCESSES ((size_t)3000)

struct survey {
	struct ev_sink sink;
	struct ev_sink *overview;
	struct output *out;
	const struct format *format;
	struct str stem;
	uint64_t facts;
	struct ev_window span;
	struct ev_tracks tracks;
	struct layout layout;
	struct buf counts; /* of uint64_t, by process */
	struct activity activity;
};

static void
put(struct ev_sink *sink, const struct ev *ev)
{
	struct survey *survey = (struct survey *)sink;

	if (ev->kind != EV_FACT || survey->facts++ < MOST_FACTS)
		ev_put(survey->overview, ev);
	if (!ev_is_timed(ev->kind)) {
		ev_tracks_name(&survey->tracks, ev);
		return;
	}

	const struct ev_track *track = ev_tracks_find(&survey->tracks, ev, 0);
	uint64_t *count = track ? BUF_SLOT(&survey->counts, uint64_t, track->process->index) : NULL;
	if (!count)
		return;
	++*count;
	ev_window_include(&survey->span, ev);
	activity_add(&survey->activity, ev->time);
	if (ev->kind == EV_SLICE || ev->kind == EV_BEGIN) {
		struct slice_facts facts;

		slice_facts_of(ev, &facts);
		layout_observe(&survey->layout, track, facts.role);
	}
}

static void
write_line(struct buf *to, const char *label, struct str value)
{
	buf_add(to, str_from(label));
	buf_add_byte(to, '\t');
	text_add_bytes(to, value);
	buf_add_byte(to, '\n');
}

static void
write_activity(const struct survey *survey, struct buf *to)
{
	uint64_t columns[COLUMNS] = {0};

	activity_columns(&survey->activity, survey->span, columns, COLUMNS);
	buf_add(to, STR("@activity"));
	for (size_t i = 0; i < COLUMNS; i++) {
		buf_add_byte(to, '\t');
		text_add_uint(to, columns[i]);
	}
	buf_add_byte(to, '\n');
}

/* A byte that ev text escapes could not be typed, and becomes "?". */
static void
add_pattern(struct buf *to, struct text id)
{
	for (size_t i = 0; i < id.len; i++) {
		char byte = id.ptr[i];

		if (byte == '\\') {
			i += id.ptr[i + 1] == 'x' ? 3 : 1;
			byte = '?';
		} else if (strchr("*?[", byte)) {
			buf_add_byte(to, '\\');
		}
		buf_add_byte(to, byte);
	}
}

static void
write_processes(struct survey *survey, struct buf *to)
{
	for (size_t i = 0; i < MIN(BUF_COUNT(&survey->counts, uint64_t), MOST_PROCESSES); i++) {
		const struct ev_process *process = table_at(&survey->tracks.processes, i);
		uint64_t count = BUF_ITEMS(&survey->counts, uint64_t)[i];

		if (!count)
			continue;
		buf_add(to, STR("@process\t"));
		text_add_uint(to, count);
		buf_add_byte(to, '\t');
		ev_add_process_title(to, process, true);
		buf_add_byte(to, '\t');
		add_pattern(to, ev_unquoted(process->id));
		buf_add_byte(to, '\n');
		output_tick(survey->out);
	}
}

static void
end(struct ev_sink *sink)
{
	struct survey *survey = (struct survey *)sink;
	struct buf *to = &survey->out->buf;

	survey->overview->end(survey->overview);
	if (!to->diag->stopped) {
		write_line(to, "@format", str_from(survey->format->name));
		write_line(to, "@description", str_from(survey->format->description));
		write_line(to, "@stem", survey->stem);
		if (ev_window_exists(survey->span))
			write_activity(survey, to);
		if (layout_finish(&survey->layout) && survey->layout.has_device)
			write_line(to, "@device", STR("yes"));
		write_processes(survey, to);
	}
	layout_free(&survey->layout);
	ev_tracks_free(&survey->tracks);
	buf_free(&survey->counts);
	free(survey);
}

/* As any_decode(), but it notes the format. Its options are the cli, and its sink the survey. */
static void
decode(struct input *in, const void *options, struct ev_sink *sink)
{
	struct survey *survey = (struct survey *)sink;
	const struct cli *cli = options;
	ev_decoder *chosen = format_choose(in, NULL);
	const struct format *format = formats;

	if (!chosen)
		return;
	while (format->name && format->decode != chosen)
		format++;
	/* The traces of an archive have been merged by now. */
	survey->format = cli->format ? cli->format : format;
	survey->stem = format_stem(str_file_name(str_from(cli->typed_operands[0])));
	format_run(chosen, in, NULL, sink);
}

static struct ev_sink *
survey_open(const struct stat_options *options, struct output *out)
{
	struct ev_sink *overview = stat_overview_open(options, out);
	struct survey *survey = ev_filter_allocate(sizeof *survey, overview, out->diag);

	if (!survey)
		return NULL;
	survey->sink = (struct ev_sink){put, end};
	survey->overview = overview;
	survey->out = out;
	survey->span = EV_NO_WINDOW;
	survey->tracks = ev_tracks_new(out->diag);
	survey->layout = layout_new(&survey->tracks, out->diag);
	survey->counts = buf_new(out->diag);
	return &survey->sink;
}

static void
run(struct cli *cli)
{
	const struct stat_options options = {0};
	bool ignored;

	cli->diag.program = "evstat";
	if (cli_start(cli, &ignored))
		cli_decode(cli, decode, cli, survey_open(&options, cli->out));
}

const struct program survey_program = {
    .name = "survey",
    .about = "tell the page what a trace holds",
    .example = "survey -i trace.fxt",
    .run = run,
    .options = (const struct cli_option[]){{'i', "overview"}, {0}},
};
