#include <limits.h>

#include "cli/cli.h"
#include "ev/writer.h"
#include "filter/merge/labels.h"
#include "filter/merge/merge.h"

struct request {
	struct labels labels;
	struct buf offsets; /* of struct offset */
	bool wall_clocks, starts;
	const char *slice;
};

struct offset {
	struct str label;
	ev_time time;
};

static const char *
take_label(const char *text, void *labels)
{
	labels_add(labels, str_from(text));
	return *text ? NULL : "some text";
}

static const char *
take_offset(const char *text, void *offsets)
{
	const char *equals = strrchr(text, '=');
	struct offset offset = {0};

	if (!equals || cli_time(equals + 1, &offset.time))
		return "a label and a time, such as rank1=-250us";
	offset.label = str_between(text, equals);
	BUF_PUSH(offsets, offset);
	return NULL;
}

static bool
check_request(struct cli *cli, const struct request *request)
{
	if (request->wall_clocks + request->starts + (request->slice != NULL) > 1)
		cli_refuse(cli, "give only one of --align-on, --align-clocks and --align-starts");
	return !cli->misused;
}

/* Only once any archives are open is it known how many inputs there are. */
static bool
label_inputs(struct cli *cli, struct request *request)
{
	size_t count = (size_t)MAX(cli->operand_count, 1);
	size_t given = table_count(&request->labels.table);

	if (given && given != count)
		cli_refuse(cli, "give --label once for each input, or not at all");
	for (size_t i = 0; !given && i < count; i++)
		labels_add_path(
		    &request->labels, cli->operands[i] ? cli->operands[i] + cli->folder_len : NULL);
	BUF_EACH (const struct offset, offset, &request->offsets) {
		struct label *label = labels_find(&request->labels, offset->label);

		if (label)
			label->offset = offset->time;
		else
			cli_misuse(cli, "no input has the label \"%.*s\"", STR_ARG(offset->label));
	}
	return !cli->misused;
}

static void
work(struct cli *cli, const struct request *request)
{
	struct buf slice = buf_new(&cli->diag);
	struct merge_options options = {.slice = text_of(&slice, str_from(request->slice))};

	if (request->slice)
		options.alignment = ALIGN_SLICES;
	else if (request->wall_clocks)
		options.alignment = ALIGN_WALL_CLOCKS;
	else if (request->starts)
		options.alignment = ALIGN_STARTS;
	cli_merge(cli, &request->labels,
	    merger_open(&options, ev_writer_open(cli->out, NULL), &cli->diag));
	buf_free(&slice);
}

static const struct cli_option options[] = {
    {'l', "label", REQUEST(labels), take_label},
    {'d', "shift", REQUEST(offsets), take_offset},
    {'n', "align-on", REQUEST(slice)},
    {'w', "align-clocks", REQUEST(wall_clocks)},
    {'z', "align-starts", REQUEST(starts)},
    {0},
};

static void
run(struct cli *cli)
{
	struct request request = {.labels = labels_new(&cli->diag), .offsets = buf_new(&cli->diag)};

	if (cli_parse(cli, &request) && check_request(cli, &request) && cli_open_output(cli) &&
	    label_inputs(cli, &request))
		work(cli, &request);
	labels_free(&request.labels);
	buf_free(&request.offsets);
}

const struct program evmerge_program = {
    .name = "evmerge",
    .about = "put many traces on one timeline",
    .example = "evmerge -n allreduce rank*.json.gz | ev2json -o all.json",
    .operands = "[file|folder ...]",
    .most_operands = INT_MAX,
    .run = run,
    .options = options,
};
