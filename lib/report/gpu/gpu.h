/* What the accelerators did. evgpu(1) defines each figure. */
#ifndef REPORT_GPU_GPU_H
#define REPORT_GPU_GPU_H

#include "device/classes.h"
#include "device/context.h"
#include "report/gpu/devices.h"
#include "report/gpu/usage.h"

/* It lasts for the call that it is given to. */
struct gpu_summary {
	const struct devices *devices;
	const struct buf *wholes; /* pointers to the usage of each device that worked */
	bool is_tpu;
};

struct gpu_options {
	bool by_step, skew, gaps; /* gaps go with neither of the others */
	struct context_rule step;
	struct class_patterns classes;
	struct sheet_options sheet;

	/* NULL, or in place of the table and its messages, if there is any work. */
	void (*use)(void *context, const struct gpu_summary *summary);
	void *context;
};

/* A sink that reports at its end, until which the options must last. `use` needs no `out`. */
MUST_USE struct ev_sink *gpu_report_open(const struct gpu_options *options, struct output *out, struct diag *diag);

#endif
