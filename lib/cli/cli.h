/* What every program does: options, input, output, messages and exit status. See evtools(7). */
#ifndef CLI_CLI_H
#define CLI_CLI_H

#include "io/output.h"
#include "cli/options.h"
#include "ev/ev.h"

enum cli_exit { EXIT_WHOLE, EXIT_FAILED, EXIT_USAGE, EXIT_PARTIAL };

struct cli_spec {
	const char *name;
	const char *about;
	const char *example;
	const char *operands; /* for the usage line; NULL for "[file]" */
	int most_operands; /* 0 for one */
	bool reads_ev; /* so its input may be typed, and is no original file if piped */
	bool writes_binary;
	bool names_outputs; /* so it has no -o */
};

struct cli {
	const struct cli_spec *spec;
	struct diag diag;
	struct output out;
	char **operands; /* ends with NULL */
	int operand_count;

	const char *output_path;
	bool verbose, keep_partial, misused, output_opened;
	double start_time;
	uint64_t bytes_read;
};

/*
 * Parses the arguments and opens the output. `options` ends with a zeroed one, or is NULL.
 * False if there is no work to do. Either way, return cli_finish() from main().
 */
MUST_USE bool cli_start(struct cli *cli, const struct cli_spec *spec,
    const struct cli_option *options, int argc, char **argv);

/* The two halves of cli_start(), for a program with more to check, or outputs of its own. */
MUST_USE bool cli_parse(struct cli *cli, const struct cli_spec *spec,
    const struct cli_option *options, int argc, char **argv);
MUST_USE bool cli_open_output(struct cli *cli);

/* For a program that reads each operand: false, as wrong usage, if two are standard input. */
MUST_USE bool cli_check_operands(struct cli *cli);

/* Reports wrong usage. */
void cli_misuse(struct cli *cli, const char *format, ...) PRINTF_LIKE(2);

/* As input_open(), with progress and live output. Call cli_close_input() whatever the result. */
MUST_USE bool cli_open_input(struct cli *cli, struct input *in, const char *path);
void cli_close_input(struct cli *cli, struct input *in);

/* The same for an input with a diag of its own, from diag_branch(). */
MUST_USE bool cli_open_part(struct cli *cli, struct input *in, const char *path, struct diag *part);

/* Decodes the program's one input into a sink, which may be NULL after a failure, and ends it. */
void cli_run(struct cli *cli, ev_decoder *decode, struct ev_sink *sink);

/* The same for a decoder that takes options. */
typedef void cli_decoder(struct input *in, const void *options, struct ev_sink *sink);
void cli_run_with(struct cli *cli, cli_decoder *decode, const void *options, struct ev_sink *sink);

/* Closes the output, says what is left to say, and returns the exit status. */
MUST_USE int cli_finish(struct cli *cli);

#endif
