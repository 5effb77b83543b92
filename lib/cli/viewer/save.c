/* Saving a range for Perfetto, in the current folder, and the command that does the same. */
#include <unistd.h>

#include "base/shell.h"
#include "cli/os.h"
#include "cli/trace_name.h"
#include "cli/viewer/viewer.h"

#define FORMAT "pftrace"

struct saving {
	struct viewer *viewer;
	struct ev_window window;
	struct buf path;
};

/* NAME.1.pftrace, or the first such that is free. */
static void
name_file(struct buf *path, const char *input)
{
	struct buf stem = buf_new(path->diag);

	trace_add_stem(&stem, names_file(input) ? input : "trace");
	for (unsigned number = 1; number == 1 || (path->len && access(path->data, F_OK) == 0);
	     number++) {
		path->len = 0;
		buf_add(path, str_file_name(buf_str(&stem)));
		if (!buf_printf(path, ".%u%s", number, format_named(FORMAT)->output_suffix))
			path->len = 0;
	}
	buf_free(&stem);
}

static void
add_inputs(struct buf *to, const struct cli *cli, bool keeps_utf8)
{
	for (size_t i = 0; i < READER_OPTIONS; i++) {
		if (cli->reading.given[i])
			buf_printf(to, " --%s", cli->reading.given[i]);
		if (cli->reading_values[i])
			shell_add_word(to, str_from(cli->reading_values[i]), keeps_utf8);
	}
	for (char **operand = cli->typed_operands; *operand; operand++)
		shell_add_path(to, *operand, keeps_utf8);
}

static void
add_edge(struct buf *to, const char *option, ev_time time, ev_time origin)
{
	char digits[NUMBER_SIZE + 4];

	buf_printf(to, " %s %s", option, time < origin ? "" : "+");
	buf_add(
	    to, str_between(digits, put_duration(digits, time < origin ? time : time - origin)));
}

static void
add_command(struct buf *to, const struct saving *saving)
{
	const struct cli *cli = saving->viewer->trace->cli;
	bool keeps_utf8 = !saving->viewer->canvas.is_ascii;
	bool is_merged = cli->operand_count > 1;

	if (is_merged) {
		buf_add(to, STR("evmerge"));
		add_inputs(to, cli, keeps_utf8);
		buf_add(to, STR(" | "));
	}
	if (window_is_bounded(saving->window)) {
		buf_add(to, STR("evcut"));
		add_edge(to, "-b", saving->window.start, saving->viewer->picture->extent.start);
		add_edge(to, "-e", saving->window.end, saving->viewer->picture->extent.start);
		if (!is_merged)
			add_inputs(to, cli, keeps_utf8);
		buf_add(to, STR(" | "));
	}
	buf_add(to, str_from(format_named(FORMAT)->writer));
	if (!is_merged && !window_is_bounded(saving->window))
		add_inputs(to, cli, keeps_utf8);
	buf_add(to, STR(" -o"));
	shell_add_path(to, saving->path.data, keeps_utf8);
}

/* The trace may be partial, and the user has seen that. So the file gets its name all the same. */
static void
write_file(void *context, struct output *out)
{
	struct saving *saving = context;
	struct cli *cli = saving->viewer->trace->cli;
	struct lineage lineage = {
	    cli->lineage.audience, saving->path.data, .is_name_derived = true};
	struct output_file file;

	if (output_file_open(&file, saving->path.data, lineage, out->diag))
		range_read(saving->viewer, saving->window, NO_TRACK,
		    format_named(FORMAT)->encode(&file.out, NULL));
	output_file_close(&file);
	output_file_name(&file, true, &cli->inputs);
	output_file_free(&file);
	buf_add(&out->buf, STR("Saved"));
	shell_add_path(&out->buf, saving->path.data, !saving->viewer->canvas.is_ascii);
	buf_add(&out->buf, STR(". This command does the same:\n "));
	add_command(&out->buf, saving);
	buf_add_byte(&out->buf, '\n');
}

static void
add_last_saved(struct viewer *viewer, struct buf *to)
{
	struct str result = viewer_result(viewer, FOR_SAVING);

	if (!result.len)
		return;
	buf_add_byte(to, '\n');
	buf_add(to, result);
	buf_add(to, STR("\n It is printed again when you quit.\n"));
}

static void
show_command(struct viewer *viewer, struct str result)
{
	buf_add(&viewer->saved, result);
	text_pane_open(viewer, add_last_saved);
}

void
save_range(struct viewer *viewer, int way)
{
	struct saving saving = {viewer, range_window(viewer), buf_new(viewer->canvas.text.diag)};

	(void)way;
	name_file(&saving.path, viewer->trace->cli->typed_operands[0]);
	if (trace_is_timeless(viewer->trace))
		viewer_say(
		    viewer, "this profile has no times for Perfetto; use ev2speedscope or ev2svg");
	else if (viewer->work[FOR_SAVING].task.pid)
		viewer_say(viewer, "another range is still being saved");
	else if (saving.path.len)
		viewer_start(viewer, FOR_SAVING, (struct work){.doing = "saving", show_command},
		    write_file, &saving);
	buf_free(&saving.path);
}
