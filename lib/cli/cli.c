#include "cli/cli.h"

#include <inttypes.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/os.h"
#include "cli/version.h"

#define PROGRESS_DELAY 1.0

void
cli_misuse(struct cli *cli, const char *format, ...)
{
	char message[DIAG_MESSAGE_SIZE];
	va_list args;

	va_start(args, format);
	vsnprintf(message, sizeof message, format, args);
	va_end(args);
	cli->diag.source = NULL;
	diag_fail(&cli->diag, "%s; see %s --help", message, cli->spec->name);
	cli->misused = true;
}

static void
print_about(struct cli *cli, const struct cli_option *options, bool help)
{
	const struct cli_spec *spec = cli->spec;

	if (help) {
		printf("%s: %s\n\nusage: %s [options] %s\n\n", spec->name, spec->about, spec->name,
		    spec->operands ? spec->operands : "[file]");
		options_print(options);
		printf("\nexample: %s\n", spec->example);
	} else {
		printf("%s (evtools) %s\n", spec->name, EVTOOLS_VERSION);
	}
	if (fflush(stdout) != 0)
		diag_fail_errno(&cli->diag, "cannot write standard output");
}

bool
cli_parse(struct cli *cli, const struct cli_spec *spec, const struct cli_option *options, int argc,
    char **argv)
{
	const struct cli_option output[] = {
	    {'o', "FILE", "write FILE, only once it is whole; .gz and .zst compress", cli_string,
		&cli->output_path},
	    {0},
	};
	const struct cli_option common[] = {
	    {'k', NULL, "count a partial result as success", cli_flag, &cli->keep_partial},
	    {'q', NULL, "say nothing but failures", cli_flag, &cli->diag.quiet},
	    {'v', NULL, "give all counts, the time and the throughput", cli_flag, &cli->verbose},
	    {0},
	};
	struct cli_option all[OPTIONS_MOST + 1] = {0};
	struct options_result result;

	*cli = (struct cli){.spec = spec,
	    .diag = {.program = spec->name, .fd = STDERR_FILENO},
	    .start_time = os_seconds()};
	/* A closed pipe ends the program quietly, and a file size limit is a write error. */
	signal(SIGPIPE, SIG_DFL);
	signal(SIGXFSZ, SIG_IGN);

	options_append(all, options);
	options_append(all, spec->names_outputs ? NULL : output);
	options_append(all, common);
	options_parse(all, argc, argv, &result);
	cli->operands = argv + result.first_operand;
	cli->operand_count = argc - result.first_operand;
	if (result.error[0])
		cli_misuse(cli, "%s", result.error);
	else if (result.help || result.version)
		print_about(cli, all, result.help);
	else if (cli->operand_count > MAX(spec->most_operands, 1))
		cli_misuse(cli, "too many files");
	else if (!cli->operand_count && !spec->reads_ev && !spec->names_outputs &&
	    isatty(STDIN_FILENO))
		cli_misuse(cli, "name a file, or pipe one in");
	else
		return true;
	return false;
}

static bool
stat_operand(const char *path, int standard_fd, struct stat *file)
{
	return (path && strcmp(path, "-") != 0 ? stat(path, file) : fstat(standard_fd, file)) == 0;
}

static bool
output_is_an_input(const struct cli *cli)
{
	struct stat out;
	struct stat in;

	if (!stat_operand(cli->output_path, STDOUT_FILENO, &out) || !S_ISREG(out.st_mode))
		return false;
	for (int i = 0; i < MAX(cli->operand_count, 1); i++) {
		if (stat_operand(cli->operands[i], STDIN_FILENO, &in) && in.st_dev == out.st_dev &&
		    in.st_ino == out.st_ino)
			return true;
	}
	return false;
}

bool
cli_open_output(struct cli *cli)
{
	if (output_is_an_input(cli)) {
		cli_misuse(cli, "the output is the input file");
		return false;
	}
	cli->output_opened = true;
	if (!output_open(&cli->out, cli->output_path, &cli->diag))
		return false;
	cli->out.keep_partial = cli->keep_partial;
	if (cli->spec->writes_binary && isatty(cli->out.fd))
		cli_misuse(cli, "will not write binary data to a terminal; use -o FILE");
	return !cli->misused;
}

bool
cli_start(struct cli *cli, const struct cli_spec *spec, const struct cli_option *options, int argc,
    char **argv)
{
	return cli_parse(cli, spec, options, argc, argv) && cli_open_output(cli);
}

bool
cli_open_part(struct cli *cli, struct input *in, const char *path, struct diag *part)
{
	if (!input_open(in, path, part))
		return false;

	bool original = in->source.seekable || !cli->spec->reads_ev;
	bool shares_terminal = cli->output_opened && isatty(cli->out.fd);
	if (original && !cli->diag.quiet && !shares_terminal && isatty(STDERR_FILENO))
		in->source.progress_due = cli->start_time + PROGRESS_DELAY;
	if (cli->output_opened && !cli->out.target)
		in->source.flush_before_wait = &cli->out;
	return true;
}

bool
cli_open_input(struct cli *cli, struct input *in, const char *path)
{
	return cli_open_part(cli, in, path, &cli->diag);
}

bool
cli_check_operands(struct cli *cli)
{
	int count = 0;

	for (int i = 0; i < cli->operand_count; i++)
		count += strcmp(cli->operands[i], "-") == 0;
	if (count > 1)
		cli_misuse(cli, "standard input can be read only once");
	return count <= 1;
}

void
cli_close_input(struct cli *cli, struct input *in)
{
	cli->bytes_read += MAX(in->source.size, in->window_offset + in->window.len);
	input_close(in);
}

void
cli_run_with(struct cli *cli, cli_decoder *decode, const void *options, struct ev_sink *sink)
{
	struct input in;

	if (!sink)
		return;
	if (cli_open_input(cli, &in, cli->operands[0]))
		decode(&in, options, sink);
	cli_close_input(cli, &in);
	sink->end(sink);
}

static void
decode_plainly(struct input *in, const void *decoder, struct ev_sink *sink)
{
	(*(ev_decoder *const *)decoder)(in, sink);
}

void
cli_run(struct cli *cli, ev_decoder *decode, struct ev_sink *sink)
{
	cli_run_with(cli, decode_plainly, &decode, sink);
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
	    cli->bytes_read, cli->out.flushed, seconds, (double)cli->bytes_read / 1e6 / seconds);
}

int
cli_finish(struct cli *cli)
{
	if (cli->output_opened)
		output_close(&cli->out);
	diag_report(&cli->diag);
	if (cli->misused)
		return EXIT_USAGE;
	if (cli->verbose)
		say_figures(cli);
	if (cli->diag.status == STATUS_ERROR)
		return EXIT_FAILED;
	return cli->diag.status == STATUS_PARTIAL && !cli->keep_partial ? EXIT_PARTIAL : EXIT_WHOLE;
}
