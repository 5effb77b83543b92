#include <limits.h>

#include "cli/merged_inputs.h"
#include "cli/sheet_options.h"
#include "report/gpu/gpu.h"

#define LONGEST_GAPS 10

static const char *
add_class(struct class_patterns *classes, const char *pattern, enum work_class class)
{
	if (classes->count == MOST_CLASS_PATTERNS)
		return "to be among the first 64 patterns";
	classes->items[classes->count++] = (struct class_pattern){pattern, class};
	return NULL;
}

static const char *
take_compute(const char *text, void *classes)
{
	return add_class(classes, text, WORK_COMPUTE);
}

static const char *
take_communication(const char *text, void *classes)
{
	return add_class(classes, text, WORK_COMMUNICATION);
}

static const char *
take_memory(const char *text, void *classes)
{
	return add_class(classes, text, WORK_MEMORY);
}

static const char *
take_no_work(const char *text, void *classes)
{
	return add_class(classes, text, WORK_NONE);
}

static const char *
take_step(const char *text, void *into)
{
	struct context_rule *step = into;

	step->kind = CONTEXT_PATTERN;
	return context_rule_narrow(step, text) ? NULL : "a kind of pattern not yet given";
}

static void
read_merged(struct cli *cli, struct ev_sink *report)
{
	const struct merge_options unaligned = {0};
	struct merger *merger = merger_open(&unaligned, report, &cli->diag);
	struct labels labels = labels_new(&cli->diag);

	if (!merger)
		return;
	for (int i = 0; i < cli->operand_count; i++)
		labels_add_path(&labels, cli->operands[i] + cli->folder_len);
	cli_merge(cli, &labels, merger);
	labels_free(&labels);
}

static void
run(struct cli *cli)
{
	struct gpu_options gpu = {.step = {CONTEXT_STEP, REACH_INPUT}};
	struct cli_sheet sheet = {0};
	const struct cli_option options[] = {
	    {'s', NULL, "give a row for each step", cli_flag, &gpu.by_step},
	    {'r', NULL, "give the skew between ranks, and name the straggler", cli_flag, &gpu.skew},
	    {'g', NULL, "give the 10 longest idle gaps, with what the host was doing", cli_flag,
		&gpu.gaps},
	    {'w', "PATTERN", "take slices of this name as the steps", take_step, &gpu.step},
	    {'c', "PATTERN", "class kernels of this name as communication", take_communication,
		&gpu.classes},
	    {'m', "PATTERN", "as memory", take_memory, &gpu.classes},
	    {'p', "PATTERN", "as compute", take_compute, &gpu.classes},
	    {'x', "PATTERN", "as no work at all", take_no_work, &gpu.classes},
	    CLI_SHEET_OPTIONS(&sheet),
	    CLI_BUDGET_OPTION(&gpu.budget),
	    {0},
	};

	if (!cli_parse(cli, options))
		return;
	if (gpu.gaps && (gpu.by_step || gpu.skew)) {
		cli_misuse(cli, "-g does not go with -r or -s");
		return;
	}
	if (!cli_open_output(cli))
		return;
	gpu.by_step |= gpu.step.kind == CONTEXT_PATTERN && !gpu.gaps && !gpu.skew;
	gpu.sheet = cli_sheet_options(cli, &sheet);
	if (gpu.gaps && !sheet.has_rows)
		gpu.sheet.most_rows = LONGEST_GAPS;
	if (cli->operand_count > 1)
		read_merged(cli, gpu_report_open(&gpu, cli->out));
	else
		cli_run(cli, gpu_report_open(&gpu, cli->out));
}

const struct program evgpu_program = {
    .name = "evgpu",
    .about = "show what the GPUs or TPUs did, by device, step or rank",
    .example = "evgpu -s rank*.pt.trace.json.gz",
    .operands = "[file|folder ...]",
    .most_operands = INT_MAX,
    .reads_ev = true,
    .takes_folders = true,
    .run = run,
};
