/* What every program does: options, input, output, messages and exit status. See evtools(7). */
#ifndef CLI_CLI_H
#define CLI_CLI_H

#include "cli/options.h"
#include "cli/output_file.h"
#include "format/format.h"

enum cli_exit { EXIT_WHOLE, EXIT_FAILED, EXIT_USAGE, EXIT_PARTIAL };

struct cli;

/* Each file of cmd/ defines one, as NAME_program. */
struct program {
	const char *name;
	const char *about;
	const char *example;

	/* Parses the arguments with cli_start() or cli_parse(), and does the work. */
	void (*run)(struct cli *cli);
	const struct cli_option *options; /* beside those of every program; may be NULL */

	/* For "-word" in place of letters. One that it does not take is read as letters. */
	cli_parser *take_word;

	const char *reads; /* a reader's format, by its name in the table; NULL for any */
	ev_decoder *decode; /* for a reader that chooses its decoder itself; otherwise NULL */
	const char *operands; /* for the usage line; NULL for "[file]" */
	int most_operands; /* 0 for one */
	const char *unprintable; /* what it writes, if that is not for a terminal */
	bool names_outputs; /* so it has no -o */
	bool always_shows_progress; /* of a pipe too, as nothing else is seen until it ends */
};

/* The files that one operand stands for: a folder or an archive stands for the traces in it. */
struct operand_files {
	int first, count;
	size_t folder_len; /* of what they start with alike, if they came from a folder */
};

struct cli {
	const struct program *program;
	const struct program *const *programs; /* all of them; ends with NULL */
	const char *called_as; /* evtools itself, if it was not called by the program's name */
	int argc;
	char **argv;
	struct diag diag;
	struct output *out; /* once it is open */
	char **operands; /* ends with NULL */
	int operand_count;
	char **typed_operands; /* the same, with folders as they were given */
	size_t folder_len; /* of what the operands start with alike, if all came from one folder */

	struct option_list options;
	struct reader_options reading; /* for every input */
	const char *reading_values[READER_OPTIONS]; /* as they were typed, beside their names */
	const char *output_path;
	size_t budget;
	bool verbose, keep_partial, wants_help, wants_version, has_long_names, misused;
	struct output_file file;
	struct table inputs; /* a file_set */
	struct lineage lineage; /* of every output */
	struct buf expanded; /* holds the operands */
	struct buf files; /* of operand_files, for each one that was typed */
	struct slabs paths; /* hold those */
	const struct format *format; /* of all that were read; NULL if they differ */
	size_t files_read;
	void (*after_file)(void *context); /* NULL, or called for each that is merged */
	void *context;
	double start_time;
	uint64_t bytes_read, bytes_written;
};

/* Runs a program to its end, and returns the exit status. Once in a process. */
MUST_USE int cli_main(const struct program *program, const struct program *const *programs,
    const char *called_as, int argc, char **argv);

/* Parses the arguments into a request, and opens the output. False if there is no work to do. */
MUST_USE bool cli_start(struct cli *cli, void *request);

/* The two halves of cli_start(), for a program with more to check, or outputs of its own. */
MUST_USE bool cli_parse(struct cli *cli, void *request);
MUST_USE bool cli_open_output(struct cli *cli);

/* As output_file_open(), for a further output of a program that has noted its inputs. */
MUST_USE static inline bool
cli_open_file(struct cli *cli, struct output_file *file, const char *path)
{
	return output_file_open(file, path, cli->lineage, &cli->diag);
}

/* For cli_parse(): counts the operands, and replaces folders with their traces. */
MUST_USE bool cli_take_operands(struct cli *cli);

/*
 * For a program that does not call cli_open_output(). The first fills in `inputs` and `lineage`.
 * The second replaces archives with their traces; it reads, so it comes after all checks of usage.
 */
void cli_note_inputs(struct cli *cli);
void cli_open_archives(struct cli *cli);

/* Reports wrong usage. */
void cli_misuse(struct cli *cli, const char *format, ...) PRINTF_LIKE(2);

/*
 * Opens the program's inputs as one, with progress and live output. Several are first merged, into
 * scratch space. Call cli_close_input() whatever the result.
 */
MUST_USE bool cli_open_input(struct cli *cli, struct input *in);
void cli_close_input(struct cli *cli, struct input *in);

/* Gives that input to a decoder of the program's own, and ends the sink. */
void cli_decode(struct cli *cli, ev_decoder *decode, const void *options, struct ev_sink *sink);

struct labels;
struct merger;

/* Gives the merger each operand, under the label with its index, and ends the merger. */
void cli_merge(struct cli *cli, const struct labels *labels, struct merger *merger);

/*
 * Reads the program's inputs into a sink, which may be NULL after a failure, and ends the sink.
 * Several are merged, as the ranks of one run.
 */
void cli_run(struct cli *cli, struct ev_sink *sink);

/* The same for the files of one operand. */
void cli_run_operand(struct cli *cli, size_t index, struct ev_sink *sink);

/* How many operands were typed. */
static inline size_t
cli_typed_count(const struct cli *cli)
{
	return BUF_COUNT(&cli->files, struct operand_files);
}

/* The `run` of a reader. */
void cli_run_reader(struct cli *cli);

#endif
