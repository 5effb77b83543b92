/* What a slice is, by the conventions of PyTorch, Nsight Systems and XLA. evgpu(1) lists them. */
#ifndef SELECT_ROLES_H
#define SELECT_ROLES_H

#include "ev/args.h"

/* By category. XLA's slices have none, so layout.h tells what they are by their tracks. */
enum slice_role {
	ROLE_UNKNOWN,
	ROLE_KERNEL,
	ROLE_TRANSFER, /* a copy or a fill */
	ROLE_DEVICE_MARKER, /* on a device, but no work */
	ROLE_RUNTIME_CALL,
	ROLE_OPERATOR,
	ROLE_ANNOTATION,
	ROLE_PYTHON_CALL,
	ROLE_SYSTEM_CALL, /* most of whose time is waiting */
	ROLE_PROFILER,
};

enum slice_role category_role(struct text category);

/* How the name of PyTorch's slice for a step begins. */
#define PYTORCH_STEP "ProfilerStep#"

enum step_evidence { NO_STEP, STEP_IF_ON_STEPS_TRACK, STEP };

#define NO_NUMBER UINT64_MAX

struct slice_facts {
	enum slice_role role;
	enum step_evidence step;
	uint64_t step_number; /* or NO_NUMBER */
	uint64_t correlation; /* which a launch shares with its work; 0 for none */
	struct text hlo_category, hlo_op;
};

/* For a caller that has found the slice's @cat already. */
void slice_facts_in(const struct ev *slice, struct text category, struct slice_facts *facts);

static inline void
slice_facts_of(const struct ev *slice, struct slice_facts *facts)
{
	slice_facts_in(slice, ev_find_attr(slice->fields, TEXT("@cat")), facts);
}

/* PyTorch repeats an annotation, under the same name, on each stream that it launched work on. */
static inline bool
is_gpu_annotation(struct text category)
{
	return text_equal(category, TEXT("gpu_user_annotation"));
}

/* PyTorch's slice over all that it recorded. Other tracers may use the category for real work. */
static inline bool
is_recording_span(struct text category, struct text name)
{
	return text_equal(category, TEXT("Trace")) &&
	    str_starts(text_str(name), STR("PyTorch Profiler ("));
}

/* Whether work that is launched inside a slice may be named after it. */
bool is_operator(const struct ev *slice, const struct slice_facts *facts);

/* Whether the layout is needed to tell that a slice is no device work. */
static inline bool
may_be_work(enum slice_role role)
{
	return role <= ROLE_TRANSFER;
}

/* For messages. */
#define WORK_LOOKED_FOR \
	"slices in the categories kernel, gpu_memcpy and gpu_memset (or Kernel, Memcpy and " \
	"Memset), the Stream tracks of /device:GPU, and the XLA Ops track of /device:TPU"

#endif
