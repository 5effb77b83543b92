/* A program's inputs, on their way to its sink. */
#include <stdlib.h>
#include <unistd.h>

#include "cli/cli.h"
#include "cli/input_file.h"
#include "cli/signals.h"
#include "ev/writer.h"
#include "filter/merge/labels.h"
#include "filter/merge/merge.h"
#include "store/saved_input.h"

static bool
open_file(struct cli *cli, struct input *in, const char *path, struct diag *diag)
{
	struct input_file *file = input_file_open(in, path, diag);

	if (!file)
		return false;

	bool original = file->source.seekable || cli->program->reads ||
	    cli->program->run == cli_run_reader || cli->program->always_shows_progress;
	bool shares_terminal = cli->out && isatty(cli->file.fd);
	if (original && !cli->diag.quiet && !shares_terminal && isatty(STDERR_FILENO))
		input_file_show_progress(file, diag->program, cli->start_time);
	if (cli->out && !cli->file.draft)
		file->flush_before_wait = cli->out;
	if (!file->source.seekable)
		interrupt_hold();
	return true;
}

void
cli_close_input(struct cli *cli, struct input *in)
{
	cli->bytes_read += MAX(in->source ? input_size(in) : 0, in->window_offset + in->window.len);
	input_close(in);
}

static void
note_format(struct cli *cli, ev_decoder *decode)
{
	const struct format *format = formats;

	while (format->name && format->decode != decode)
		format++;
	cli->format = format->name && (!cli->files_read++ || format == cli->format) ? format : NULL;
}

static void
finish_input(struct cli *cli, struct input *in, struct ev_sink *sink)
{
	input_nowhere(in);
	sink->end(sink);
	cli_close_input(cli, in);
}

static void
decode_file(struct cli *cli, const char *path, struct diag *diag, struct ev_sink *sink)
{
	const char *wanted = cli->program->reads;
	ev_decoder *decode;
	struct input in;

	if (!sink)
		return;

	bool is_open = open_file(cli, &in, path, diag);
	if (is_open && cli->program->decode) {
		cli->program->decode(&in, &cli->reading, sink);
	} else if (is_open && (decode = format_choose(&in, wanted ? format_named(wanted) : NULL))) {
		note_format(cli, decode);
		format_run(decode, &in, &cli->reading, sink);
	}
	finish_input(cli, &in, sink);
}

static void
merge_files(struct cli *cli, char **paths, const struct labels *labels, struct merger *merger)
{
	if (!merger)
		return;

	struct diag *part = allocate(&cli->diag, sizeof *part);
	merger_expect(merger, labels);
	for (size_t i = 0; part && i < table_count(&labels->table); i++) {
		const struct label *label = table_at(&labels->table, i);

		decode_file(
		    cli, paths[i], part, merger_add(merger, label->text, label->offset, part));
		if (cli->after_file)
			cli->after_file(cli->context);
	}
	merger_end(merger);
	free(part);
}

void
cli_merge(struct cli *cli, const struct labels *labels, struct merger *merger)
{
	merge_files(cli, cli->operands, labels, merger);
}

static void
run_files(struct cli *cli, struct operand_files files, struct ev_sink *sink)
{
	const struct merge_options unaligned = {0};
	struct labels labels = labels_new(&cli->diag);
	char **paths = cli->operands + files.first;

	if (files.count <= 1) {
		decode_file(cli, *paths, &cli->diag, sink);
		return;
	}
	for (int i = 0; i < files.count; i++)
		labels_add_path(&labels, paths[i] + files.folder_len);
	merge_files(cli, paths, &labels, merger_open(&unaligned, sink, &cli->diag));
	labels_free(&labels);
}

void
cli_run(struct cli *cli, struct ev_sink *sink)
{
	run_files(cli, (struct operand_files){0, cli->operand_count, cli->folder_len}, sink);
}

void
cli_run_operand(struct cli *cli, size_t index, struct ev_sink *sink)
{
	struct operand_files files = BUF_ITEMS(&cli->files, struct operand_files)[index];

	if (files.count) {
		run_files(cli, files, sink);
		return;
	}
	diag_fail(&cli->diag, "%s: no trace could be read", cli->typed_operands[index]);
	if (sink)
		sink->end(sink);
}

/* The text's trailer hands on the counts, as it would in a pipe. */
static struct source *
merge_to_scratch(struct cli *cli)
{
	struct saved *text = saved_open(&cli->diag);

	if (!text)
		return NULL;

	struct output out = output_new(&text->destination, CODEC_NONE, &cli->diag);
	cli_run(cli, ev_writer_open(&out, NULL));
	output_close(&out);
	saved_settle(text);
	diag_report(&cli->diag);
	cli->diag.tally_count = 0;
	cli->reading = (struct reader_options){0};
	return &text->source;
}

bool
cli_open_input(struct cli *cli, struct input *in)
{
	if (cli->operand_count > 1)
		return input_open(in, merge_to_scratch(cli), NULL, &cli->diag) &&
		    !cli->diag.stopped;
	return open_file(cli, in, cli->operands[0], &cli->diag);
}

void
cli_decode(struct cli *cli, ev_decoder *decode, const void *options, struct ev_sink *sink)
{
	struct input in;

	if (!sink)
		return;
	if (cli_open_input(cli, &in))
		decode(&in, options, sink);
	finish_input(cli, &in, sink);
}

void
cli_run_reader(struct cli *cli)
{
	if (cli_start(cli, NULL))
		cli_run(cli, ev_writer_open(cli->out, NULL));
}
