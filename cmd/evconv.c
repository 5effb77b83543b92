#include <limits.h>
#include <stdlib.h>

#include "cli/cli.h"
#include "cli/convert/conv.h"
#include "cli/os.h"

/* --to and --delete act on the operands that follow them. */
struct request {
	struct cli *cli;
	struct conv_list list;
	struct conv_mode *changes; /* made just before each operand, and after the last */
};

static struct conv_mode *
next_change(struct request *request)
{
	return &request->changes[request->cli->operand_count];
}

/* xform's name for JSON is gtrace. */
static const char *
take_target(const char *text, void *request)
{
	const struct format *format = format_named(strcmp(text, "gtrace") == 0 ? "json" : text);

	if (!format || !format->encode)
		return "a format that can be written";
	next_change(request)->target = format;
	return NULL;
}

static const char *
take_delete(const char *text, void *request)
{
	(void)text;
	next_change(request)->delete_input = true;
	return NULL;
}

static void
convert(struct cli *cli, struct request *request)
{
	struct conv_list *list = &request->list;

	list->mode.target = format_named("spall");
	for (int i = 0; i < cli->operand_count; i++) {
		if (request->changes[i].target)
			list->mode.target = request->changes[i].target;
		list->mode.delete_input |= request->changes[i].delete_input;
		conv_add_path(list, cli->operands[i]);
	}
	cli->reading.may_not_apply = table_count(&list->jobs) > 1;
	list->reading = &cli->reading;
	list->keep_partial = cli->keep_partial;
	cli->bytes_read = list->input_bytes;
	cli->bytes_written = conv_run(list, cli->out);
}

static const struct cli_option options[] = {
    {0, "to", 0, take_target},
    {'d', "delete", 0, take_delete},
    {'j', "jobs", REQUEST(list.most_workers)},
    {'r', "recursive", REQUEST(list.descends)},
    {0},
};

static void
run(struct cli *cli)
{
	struct request request = {cli, conv_list_new(&cli->diag),
	    allocate(&cli->diag, (size_t)cli->argc * sizeof *request.changes)};

	request.list.most_workers = os_core_count();
	if (request.changes && cli_parse(cli, &request)) {
		const struct conv_mode *last = next_change(&request);

		/* xform's own command line may end in a word that does nothing. */
		if (!cli->operand_count)
			cli_misuse(cli, "name a file or a folder");
		else if (cli->has_long_names && (last->target || last->delete_input))
			cli_misuse(cli, "--to and --delete must come before their files");
		else if (cli_open_output(cli))
			convert(cli, &request);
	}
	conv_list_free(&request.list);
	free(request.changes);
}

const struct program evconv_program = {
    .name = "evconv",
    .about = "convert files and folders of traces, each to a file beside it",
    .example = "evconv -gtrace profiles/",
    .run = run,
    .options = options,
    .take_word = take_target,
    .operands = "[-spall|-gtrace|-FORMAT] [-d] file|folder ...",
    .most_operands = INT_MAX,
    .names_outputs = true,
};
