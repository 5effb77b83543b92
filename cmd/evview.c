#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/sheet_options.h"
#include "cli/viewer/print.h"
#include "cli/viewer/terminal.h"
#include "cli/viewer/viewer.h"
#include "cli/window_options.h"

#define USUAL_WIDTH 100
#define LEAST_WIDTH 20

struct request {
	struct view_options view;
	struct cli_sheet sheet;
	bool prints;
};

static const struct cli_option options[] = {
    {.offset = REQUEST(view.window), .shared = cli_window_options},
    {'t', "tracks", REQUEST(view.tracks)},
    {'p', "print", REQUEST(prints)},
    {0, "width", REQUEST(sheet)},
    {0, "rows", REQUEST(sheet)},
    {0, "ascii", REQUEST(view.is_ascii)},
    {0},
};

static bool
prepare_printing(struct cli *cli, struct request *request)
{
	if (request->sheet.has_width && request->sheet.given.width < LEAST_WIDTH)
		cli_refuse(cli, "a picture needs a --width of at least 20");
	if (cli->misused || !cli_open_output(cli))
		return false;
	request->sheet.has_form = true;
	request->sheet.given.form = SHEET_ALIGNED;

	struct sheet_options size = sheet_options_for(cli->file.fd, &request->sheet);
	request->view.width = size.width ? (int)MAX(size.width, LEAST_WIDTH) : USUAL_WIDTH;
	request->view.most_lines =
	    size.most_rows ? (size_t)MIN(size.most_rows, SIZE_MAX) : SIZE_MAX;
	return true;
}

static void
run(struct cli *cli)
{
	static struct request request; /* too large for a small stack */
	static struct trace trace;

	if (!cli_parse(cli, &request) || !cli_check_window(cli, &request.view.window))
		return;
	request.prints |= cli->output_path || !terminal_is_there();
	request.view.is_ascii |= !terminal_speaks_utf8();
	if (!request.prints) {
		cli_note_inputs(cli);
		cli_open_archives(cli);
	} else if (!prepare_printing(cli, &request)) {
		return;
	}

	/* An index may turn out to be damaged at any page. */
	for (bool is_open = trace_open(&trace, cli); is_open; is_open = trace_mend(&trace)) {
		if (request.prints)
			view_print(&trace, &request.view, cli->out);
		else
			viewer_run(&trace, &request.view);
	}
	trace_close(&trace);
}

const struct program evview_program = {
    .name = "evview",
    .about = "look at a trace of any size, in a terminal",
    .example = "evview trace.json",
    .operands = "[file|folder ...]",
    .most_operands = INT_MAX,
    .always_shows_progress = true,
    .run = run,
    .options = options,
};
