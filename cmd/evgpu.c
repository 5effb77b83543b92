#include <limits.h>

#include "cli/cli.h"
#include "cli/sheet_options.h"
#include "report/gpu/gpu.h"

#define LONGEST_GAPS 10

struct request {
	struct gpu_options gpu;
	struct cli_sheet sheet;
};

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
	return selector_keep(text, &step->selector);
}

static const struct cli_option options[] = {
    {'s', "by-step", REQUEST(gpu.by_step)},
    {'r', "stragglers", REQUEST(gpu.skew)},
    {'g', "gaps", REQUEST(gpu.gaps)},
    {'w', "step-name", REQUEST(gpu.step), take_step},
    {'c', "as-communication", REQUEST(gpu.classes), take_communication},
    {'m', "as-memory", REQUEST(gpu.classes), take_memory},
    {'p', "as-compute", REQUEST(gpu.classes), take_compute},
    {'x', "as-no-work", REQUEST(gpu.classes), take_no_work},
    {.offset = REQUEST(sheet), .shared = cli_table_options},
    {0},
};

static void
run(struct cli *cli)
{
	struct request request = {.gpu.step = {CONTEXT_STEP, REACH_INPUT}};
	struct gpu_options *gpu = &request.gpu;

	if (!cli_parse(cli, &request))
		return;
	if (gpu->gaps && (gpu->by_step || gpu->skew))
		cli_refuse(cli, "--gaps does not go with --stragglers or --by-step");
	if (cli->misused || !cli_open_output(cli))
		return;
	selector_warn_of_slips(&gpu->step.selector, &cli->diag);
	gpu->by_step |= gpu->step.kind == CONTEXT_PATTERN && !gpu->gaps && !gpu->skew;
	gpu->sheet = cli_sheet_options(cli, &request.sheet);
	if (gpu->gaps && !request.sheet.has_rows) {
		gpu->sheet.most_rows = LONGEST_GAPS;
		gpu->sheet.height = 0;
	}
	cli_run(cli, gpu_report_open(gpu, cli->out));
}

const struct program evgpu_program = {
    .name = "evgpu",
    .about = "show what the GPUs or TPUs did, by device, step or rank",
    .example = "evgpu -s rank*.pt.trace.json.gz",
    .operands = "[file|folder ...]",
    .most_operands = INT_MAX,
    .run = run,
    .options = options,
};
