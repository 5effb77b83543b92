#include <unistd.h>

#include "base/shell.h"
#include "cli/archive/members.h"
#include "cli/os.h"
#include "cli/recording_folder.h"
#include "cli/sheet_options.h"
#include "report/info/info.h"

#define USUAL_WIDTH 80
#define LEAST_WIDTH 60

static const struct cli_option options[] = {{'W', "width"}, {0}};

/* A lone copy of evtools, as from `make static`, has no links for the programs' own names. */
static void
add_runner(const struct cli *cli, struct buf *to)
{
	struct str self = str_from(cli->called_as);
	struct str folder = str_without(self, str_file_name(self));
	struct buf link = buf_new(to->diag);

	if (folder.len && buf_printf(&link, "%.*sevtree", (int)folder.len, folder.ptr) &&
	    access(link.data, X_OK) != 0)
		shell_add_word(to, self, true);
	buf_free(&link);
}

/* Whether the input can be read again by its name. */
static bool
has_path(const struct cli *cli)
{
	const char *path = cli->typed_operands[0];
	struct stat file;

	return names_file(path) && (archive_len_in(path, &file) || stat(path, &file) == 0) &&
	    (S_ISREG(file.st_mode) || S_ISDIR(file.st_mode));
}

/* The commands read the same files in the same way. */
static void
add_operands(const struct cli *cli, struct buf *to)
{
	for (size_t i = 0; i < READER_OPTIONS; i++) {
		if (cli->reading.given[i])
			buf_printf(to, " --%s", cli->reading.given[i]);
		if (cli->reading_values[i])
			shell_add_word(to, str_from(cli->reading_values[i]), true);
	}
	if (has_path(cli))
		shell_add_path(to, cli->typed_operands[0], true);
}

/* As it is stored, which a pipe's is not. */
static uint64_t
size_of(const struct cli *cli)
{
	uint64_t size = 0;
	struct stat file;

	for (char **path = cli->operands; *path; path++) {
		if (!names_file(*path) || recording_stat(*path, &file) != 0 ||
		    !S_ISREG(file.st_mode))
			return cli->bytes_read;
		size += (uint64_t)file.st_size;
	}
	return size ? size : cli->bytes_read;
}

static void
end_file(void *findings)
{
	findings_end_file(findings);
}

static void
run(struct cli *cli)
{
	struct cli_sheet sheet = {0};
	struct findings *findings;

	if (!cli_start(cli, &sheet) || !(findings = findings_open(&cli->format, &cli->diag)))
		return;

	size_t width = sheet_options_for(cli->file.fd, &sheet).width;
	struct buf runner = buf_new(&cli->diag);
	struct buf operands = buf_new(&cli->diag);
	cli->after_file = end_file;
	cli->context = findings;
	cli_run(cli, info_survey_open(findings));
	add_runner(cli, &runner);
	add_operands(cli, &operands);
	if (!cli->diag.stopped && cli->diag.status != STATUS_ERROR)
		info_write(findings,
		    &(struct info_input){has_path(cli) ? cli->operands[0] : NULL,
			(size_t)cli->operand_count, size_of(cli), buf_str(&runner),
			buf_str(&operands), MAX(width ? width : USUAL_WIDTH, LEAST_WIDTH),
			cli->verbose},
		    cli->out);
	diag_report(&cli->diag);
	findings_close(findings);
	BUFS_FREE(&runner, &operands);
}

const struct program evinfo_program = {
    .name = "evinfo",
    .about = "say on one screen what a trace is, and what to run next",
    .example = "evinfo trace.json",
    .operands = "[file|folder]",
    .run = run,
    .options = options,
};
