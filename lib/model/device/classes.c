#include "model/device/classes.h"

#include "base/table.h"
#include "ev/pattern.h"

/*
 * XLA's names must start the text, since compilers name a kernel after its neighbours too: Triton's
 * triton_poi_fused_all_reduce_0 only computes.
 */
static const struct class_pattern known[] = {
    {"*nccl*", WORK_COMMUNICATION},
    {"*rccl*", WORK_COMMUNICATION},
    {"*msccl*", WORK_COMMUNICATION},
    {"*nvshmem*", WORK_COMMUNICATION},
    {"*rocshmem*", WORK_COMMUNICATION},
    {"*deep_ep::*", WORK_COMMUNICATION},
    {"*cross_device_reduce*", WORK_COMMUNICATION},
    {"*_all_reduce_kernel*", WORK_COMMUNICATION},
    {"*multimem_*_kernel*", WORK_COMMUNICATION},
    {"*c10d*symmetric_memory*", WORK_COMMUNICATION},
    {"*c10d*intra_node_comm*", WORK_COMMUNICATION},
    {"*AllReduceKernel*", WORK_COMMUNICATION},
    {"*RaggedAllToAll*", WORK_COMMUNICATION},
    {"*MultiGpuBarrier*", WORK_COMMUNICATION},
    {"all-reduce*", WORK_COMMUNICATION},
    {"all-gather*", WORK_COMMUNICATION},
    {"all-to-all*", WORK_COMMUNICATION},
    {"ragged-all-to-all*", WORK_COMMUNICATION},
    {"reduce-scatter*", WORK_COMMUNICATION},
    {"collective-*", WORK_COMMUNICATION},
    {"async-collective-*", WORK_COMMUNICATION},
    {"send", WORK_COMMUNICATION},
    {"send[.-]*", WORK_COMMUNICATION},
    {"recv", WORK_COMMUNICATION},
    {"recv[.-]*", WORK_COMMUNICATION},

    {"Memcpy*", WORK_MEMORY},
    {"Memset*", WORK_MEMORY},
    {"Copy*To*", WORK_MEMORY},
    {"FillBuffer*", WORK_MEMORY},
    {"__amd_rocclr_*Buffer*", WORK_MEMORY},
    {"copy", WORK_MEMORY},
    {"copy[.-]*", WORK_MEMORY},
    {"infeed*", WORK_MEMORY},
    {"outfeed*", WORK_MEMORY},

    /* On a TPU these lie around the ops of their bodies. */
    {"while", WORK_NONE},
    {"while.*", WORK_NONE},
    {"conditional", WORK_NONE},
    {"conditional.*", WORK_NONE},
    {"call", WORK_NONE},
    {"call.*", WORK_NONE},
};

/* The index of the first pattern that matches, or `count`. */
static size_t
find_pattern(const struct class_pattern *patterns, size_t count, struct text name,
    struct text hlo_category, struct buf *scratch)
{
	size_t i = 0;

	while (i < count && !text_matches(name, patterns[i].pattern, scratch) &&
	    !(hlo_category.len && text_matches(hlo_category, patterns[i].pattern, scratch)))
		i++;
	return i;
}

static enum work_class
known_class(struct text name, struct text hlo_category, struct buf *scratch)
{
	size_t i = find_pattern(known, COUNT_OF(known), name, hlo_category, scratch);

	return i < COUNT_OF(known) ? known[i].class : WORK_COMPUTE;
}

static enum work_class
match(struct classifier *classifier, struct text name, const struct slice_facts *facts)
{
	const struct class_patterns *given = classifier->given;
	struct buf *scratch = &classifier->scratch;
	size_t i = find_pattern(given->items, given->count, name, facts->hlo_category, scratch);

	if (i < given->count) {
		classifier->has_matched[i] = true;
		return given->items[i].class;
	}
	if (facts->role == ROLE_TRANSFER)
		return WORK_MEMORY;

	/* A GPU's kernel takes no other class from its op: those of a loop may say "while". */
	if (facts->hlo_op.len &&
	    known_class(facts->hlo_op, TEXT(""), scratch) == WORK_COMMUNICATION)
		return WORK_COMMUNICATION;
	return known_class(name, facts->hlo_category, scratch);
}

/* Thousands of ops may run one kernel, and their numbers say nothing of its class. */
static struct text
without_number(struct text op)
{
	while (op.len && is_digit(op.ptr[op.len - 1]))
		op.len--;
	return op;
}

enum work_class
classify(struct classifier *classifier, struct text name, const struct slice_facts *facts)
{
	uint64_t salt = facts->hlo_category.len ? stable_hash(text_str(facts->hlo_category), 0) : 0;

	if (facts->hlo_op.len)
		salt = stable_hash(text_str(without_number(facts->hlo_op)), salt);

	uint64_t hash = stable_hash(text_str(name), salt + facts->role) / WORK_CLASSES;
	uint64_t *recent = &classifier->recent[hash % COUNT_OF(classifier->recent)];

	classifier->last_hash = hash;
	if (*recent / WORK_CLASSES != hash)
		*recent = hash * WORK_CLASSES + match(classifier, name, facts);
	return (enum work_class)(*recent % WORK_CLASSES);
}

void
classifier_start(
    struct classifier *classifier, const struct class_patterns *given, struct diag *diag)
{
	*classifier = (struct classifier){.given = given, .scratch = buf_new(diag)};
}

void
classifier_finish(struct classifier *classifier)
{
	for (size_t i = 0; i < classifier->given->count; i++) {
		if (!classifier->has_matched[i])
			diag_raise(classifier->scratch.diag, STATUS_OK,
			    "the pattern \"%s\" gave no kernel its class",
			    classifier->given->items[i].pattern);
	}
	buf_free(&classifier->scratch);
}

struct text work_class_name(enum work_class class)
{
	static const struct text names[] = {[WORK_NONE] = TEXT_INIT("none"),
	    [WORK_COMPUTE] = TEXT_INIT("compute"),
	    [WORK_COMMUNICATION] = TEXT_INIT("communication"),
	    [WORK_MEMORY] = TEXT_INIT("memory")};

	return names[class];
}
