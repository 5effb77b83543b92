/* What the accelerators did. evgpu(1) defines each figure. */
#ifndef REPORT_GPU_GPU_H
#define REPORT_GPU_GPU_H

#include "device/classes.h"
#include "device/context.h"
#include "report/table/sheet.h"

struct gpu_options {
	bool by_step, skew, gaps; /* gaps go with neither of the others */
	struct context_rule step;
	struct class_patterns classes;
	struct sheet_options sheet;
};

/* A sink that writes the report at its end. The options must last until then. */
MUST_USE struct ev_sink *gpu_report_open(const struct gpu_options *options, struct output *out);

#endif
