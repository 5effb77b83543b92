#include <limits.h>
#include <stdlib.h>

#include "cli/cli.h"
#include "cli/convert/conv.h"
#include "cli/os.h"

/* An argument, and the mode that the words before it chose. */
struct argument {
	const char *text;
	struct conv_mode mode;
};

/* A format that can be written is a word, and xform's for JSON is -gtrace. */
static bool
take_word(const char *word, struct conv_mode *mode)
{
	if (*word++ != '-')
		return false;

	const struct format *format = format_named(strcmp(word, "gtrace") == 0 ? "json" : word);
	if (format && format->encode)
		mode->target = format;
	else if (strcmp(word, "d") == 0)
		mode->delete_input = true;
	else
		return false;
	return true;
}

/* Takes the words, which act on what follows them, out of the program's arguments. */
static void
take_words(struct cli *cli, struct argument *arguments)
{
	struct conv_mode mode = {.target = format_named("spall")};
	bool only_files = false;
	int kept = 1;

	for (int i = 1; i < cli->argc; i++) {
		only_files |= strcmp(cli->argv[i], "--") == 0;
		if (only_files || !take_word(cli->argv[i], &mode)) {
			*arguments++ = (struct argument){cli->argv[i], mode};
			cli->argv[kept++] = cli->argv[i];
		}
	}
	cli->argv[kept] = NULL;
	cli->argc = kept;
}

static void
convert(struct cli *cli, const struct argument *argument, struct conv_list *list,
    struct conv_settings *settings)
{
	for (char **operand = cli->operands; *operand; operand++) {
		while (argument->text != *operand)
			argument++;
		conv_add_path(list, *operand, argument->mode);
	}
	settings->keep_partial = cli->keep_partial;
	cli->bytes_read = list->input_bytes;
	cli->bytes_written = conv_run(list, settings, cli->out);
}

static void
run(struct cli *cli)
{
	struct conv_settings settings = {.workers = os_core_count()};
	struct conv_list list = conv_list_new(&cli->diag);
	const struct cli_option options[] = {
	    {'j', "N", "convert N files at a time (one for each core)", cli_count,
		&settings.workers},
	    {'r', NULL, "go into folders at any depth, and know a trace by its content", cli_flag,
		&list.descends},
	    {0},
	};
	struct argument *arguments = allocate(&cli->diag, (size_t)cli->argc * sizeof *arguments);

	if (arguments)
		take_words(cli, arguments);
	if (arguments && cli_parse(cli, options)) {
		if (!cli->operand_count)
			cli_misuse(cli, "name a file or a folder");
		else if (cli_open_output(cli))
			convert(cli, arguments, &list, &settings);
	}
	conv_list_free(&list);
	free(arguments);
}

const struct program evconv_program = {
    .name = "evconv",
    .about = "convert files and folders of traces, each to a file beside it",
    .example = "evconv -gtrace profiles/",
    .run = run,
    .operands = "[-spall|-gtrace|-FORMAT] [-d] file|folder ...",
    .most_operands = INT_MAX,
    .names_outputs = true,
};
