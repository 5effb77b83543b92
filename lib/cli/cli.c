#include "cli/cli.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "cli/archive/members.h"
#include "cli/host.h"
#include "cli/os.h"
#include "cli/signals.h"
#include "cli/version.h"
#include "run/budget.h"

void
cli_misuse(struct cli *cli, const char *format, ...)
{
	char message[DIAG_MESSAGE_SIZE];
	va_list args;

	va_start(args, format);
	vsnprintf(message, sizeof message, format, args);
	va_end(args);
	cli->diag.position = NULL;
	if (str_ends(str_from(message), STR("?")))
		diag_fail(&cli->diag, "%s", message);
	else
		diag_fail(&cli->diag, "%s; see %s --help", message, cli->program->name);
	cli->misused = true;
}

static bool
check_reading(struct cli *cli)
{
	const char *folder = cli->reading.symbol_folder;
	struct stat info;

	errno = ENOTDIR;
	if (folder && (stat(folder, &info) != 0 || !S_ISDIR(info.st_mode)))
		diag_fail_errno(&cli->diag, "cannot look for symbols in %s", folder);
	return !cli->diag.stopped;
}

bool
cli_parse(struct cli *cli, void *request)
{
	if (!options_parse(cli, request))
		return false;
	process_host.budget->size = cli->budget;
	if (!cli->wants_help && !cli->wants_version)
		return cli_take_operands(cli) && check_reading(cli);
	if (cli->wants_help)
		help_print(cli->program);
	else
		printf("%s (evtools) %s\n", cli->program->name, EVTOOLS_VERSION);
	if (fflush(stdout) != 0)
		diag_fail_errno(&cli->diag, "cannot write standard output");
	return false;
}

static bool
output_is_an_input(const struct cli *cli)
{
	struct stat out;

	if (names_file(cli->output_path))
		return file_set_has_path(&cli->inputs, cli->output_path);
	return fstat(STDOUT_FILENO, &out) == 0 && file_set_has(&cli->inputs, &out);
}

bool
cli_open_output(struct cli *cli)
{
	cli_note_inputs(cli);
	if (output_is_an_input(cli)) {
		cli_misuse(cli, "the output is the input file");
		return false;
	}
	cli->out = &cli->file.out;
	if (!cli_open_file(cli, &cli->file, cli->output_path))
		return false;
	if (cli->program->unprintable && isatty(cli->file.fd))
		cli_misuse(
		    cli, "will not write %s to a terminal; use -o FILE", cli->program->unprintable);
	if (!cli->program->names_outputs)
		cli_open_archives(cli);
	return !cli->misused;
}

bool
cli_start(struct cli *cli, void *request)
{
	return cli_parse(cli, request) && cli_open_output(cli);
}

static void
say_figures(struct cli *cli)
{
	struct diag *diag = &cli->diag;
	double seconds = os_seconds() - cli->start_time;

	diag->quiet = false;
	for (size_t i = 0; i < diag->tally_count; i++)
		diag_say(
		    diag, "%s: %" PRIu64, diag->tallies[i].name, tally_total(&diag->tallies[i]));
	diag_say(diag, "read %" PRIu64 " bytes and wrote %" PRIu64 " in %.3f s, %.0f MB/s",
	    cli->bytes_read, cli->bytes_written, seconds, (double)cli->bytes_read / 1e6 / seconds);
}

static int
finish(struct cli *cli)
{
	if (cli->out) {
		output_file_close(&cli->file);
		output_file_name(&cli->file, cli->keep_partial, &cli->inputs);
		output_file_free(&cli->file);
		cli->bytes_written += cli->out->flushed;
	}
	progress_erase();
	messages_release();
	diag_report(&cli->diag);
	interrupt_deliver();
	if (cli->misused)
		return EXIT_USAGE;
	if (cli->verbose)
		say_figures(cli);
	if (cli->diag.status == STATUS_ERROR)
		return EXIT_FAILED;
	return cli->diag.status == STATUS_PARTIAL && !cli->keep_partial ? EXIT_PARTIAL : EXIT_WHOLE;
}

int
cli_main(const struct program *program, const struct program *const *programs,
    const char *called_as, int argc, char **argv)
{
	static struct cli cli; /* its diag would take a third of a small stack */

	cli.program = program;
	cli.programs = programs;
	cli.budget = BUDGET_DEFAULT;
	cli.called_as = called_as;
	cli.argc = argc;
	cli.argv = argv;
	cli.diag.program = program->name;
	cli.diag.host = &process_host;
	cli.inputs = table_new(0, &cli.diag);
	cli.expanded = cli.files = buf_new(&cli.diag);
	cli.start_time = os_seconds();
	os_fill_standard_descriptors();
	os_limit_heap();
	signals_start();
	thread_pool_setup();
	program->run(&cli);

	int status = finish(&cli);
	table_free(&cli.inputs);
	BUFS_FREE(&cli.expanded, &cli.files);
	slabs_free(&cli.paths);
	members_free();
	return status;
}
