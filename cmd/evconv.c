#include <limits.h>
#include <stdlib.h>

#include "format/any.h"
#include "cli/os.h"
#include "format/chrome/chrome.h"
#include "cli/cli.h"
#include "cli/convert/conv.h"
#include "ev/writer.h"
#include "order/sorter.h"
#include "format/pftrace/pftrace.h"
#include "format/spall/spall.h"

static const struct cli_spec spec = {
    .name = "evconv",
    .about = "convert files and folders of traces, each to a file beside it",
    .example = "evconv -gtrace profiles/",
    .operands = "[-spall|-gtrace|-pftrace|-ev] [-d] file|folder ...",
    .most_operands = INT_MAX,
    .names_outputs = true,
};

static struct ev_sink *
open_spall(struct output *out)
{
	return spall_encoder_open(out, SPALL_V3, SORT_DEFAULT_BUDGET);
}

static struct ev_sink *
open_pftrace(struct output *out)
{
	return pftrace_encoder_open(out, SORT_DEFAULT_BUDGET);
}

static const struct conv_target targets[] = {
    {"-spall", ".spall", open_spall},
    {"-gtrace", "_gtrace.json", chrome_encoder_open},
    {"-pftrace", ".pftrace", open_pftrace},
    {"-ev", ".ev", ev_writer_open},
};

/* An argument, and the mode that the words before it chose. */
struct argument {
	const char *text;
	struct conv_mode mode;
};

static bool
take_word(const char *word, struct conv_mode *mode)
{
	for (size_t i = 0; i < COUNT_OF(targets); i++) {
		if (strcmp(word, targets[i].word) == 0) {
			mode->target = &targets[i];
			return true;
		}
	}
	if (strcmp(word, "-d") != 0)
		return false;
	mode->delete_input = true;
	return true;
}

/* Takes xform's words, which act on what follows them, out of argv. Returns the new argc. */
static int
take_words(int argc, char **argv, struct argument *arguments)
{
	struct conv_mode mode = {.target = targets};
	bool only_files = false;
	int kept = 1;

	for (int i = 1; i < argc; i++) {
		only_files |= strcmp(argv[i], "--") == 0;
		if (only_files || !take_word(argv[i], &mode)) {
			*arguments++ = (struct argument){argv[i], mode};
			argv[kept++] = argv[i];
		}
	}
	argv[kept] = NULL;
	return kept;
}

static void
run(struct cli *cli, const struct argument *argument, struct conv_settings *settings)
{
	struct conv_list list = conv_list_new(&cli->diag);

	for (char **operand = cli->operands; *operand; operand++) {
		while (argument->text != *operand)
			argument++;
		conv_add_path(&list, *operand, argument->mode);
	}
	settings->keep_partial = cli->keep_partial;
	cli->bytes_read = list.input_bytes;
	cli->out.flushed = conv_run(&list, settings, &cli->out);
	conv_list_free(&list);
}

int
main(int argc, char **argv)
{
	struct conv_settings settings = {.decode = any_decode, .workers = os_core_count()};
	const struct cli_option options[] = {
	    {'j', "N", "convert N files at a time (one for each core)", cli_count,
		&settings.workers},
	    {0},
	};
	struct argument *arguments = calloc((size_t)argc, sizeof *arguments);
	struct cli cli;

	if (cli_parse(
		&cli, &spec, options, arguments ? take_words(argc, argv, arguments) : 1, argv)) {
		if (!arguments)
			diag_fail_memory(&cli.diag);
		else if (!cli.operand_count)
			cli_misuse(&cli, "name a file or a folder");
		else if (cli_open_output(&cli))
			run(&cli, arguments, &settings);
	}
	free(arguments);
	return cli_finish(&cli);
}
