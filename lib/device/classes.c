#include "device/classes.h"

#include "base/table.h"
#include "select/pattern.h"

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

_Static_assert(COUNT_OF(known) <= MOST_CLASS_PATTERNS, "each has its letters");

/* A bit for each letter, and some for other bytes. */
static uint64_t
letters_of(struct str text)
{
	uint64_t letters = 0;

	for (size_t i = 0; i < text.len; i++)
		letters |= (uint64_t)1 << (text.ptr[i] & 63);
	return letters;
}

/* Those that any match has: the pattern's own, up to a choice. */
static uint64_t
letters_needed(const char *pattern)
{
	return letters_of((struct str){pattern, strcspn(pattern, "[")}) & ~letters_of(STR("*"));
}

/* The index of our first pattern that matches. A TPU has too many names for the cache alone. */
static size_t
find_known(struct classifier *classifier, struct text text)
{
	uint64_t lacking = ~letters_of(text_str(text));
	size_t i = text.len ? 0 : COUNT_OF(known);

	while (i < COUNT_OF(known) &&
	    (classifier->known_letters[i] & lacking ||
		!text_matches(text, known[i].pattern, &classifier->scratch)))
		i++;
	return i;
}

static enum work_class
known_class(size_t index)
{
	return index < COUNT_OF(known) ? known[index].class : WORK_COMPUTE;
}

static enum work_class
match(struct classifier *classifier, struct text name, const struct slice_facts *facts)
{
	const struct class_patterns *given = classifier->given;
	struct buf *scratch = &classifier->scratch;
	struct text category = facts->hlo_category;

	for (size_t i = 0; i < given->count; i++) {
		const char *pattern = given->items[i].pattern;

		if (text_matches(name, pattern, scratch) ||
		    (category.len && text_matches(category, pattern, scratch))) {
			classifier->has_matched[i] = true;
			return given->items[i].class;
		}
	}
	if (facts->role == ROLE_TRANSFER)
		return WORK_MEMORY;

	/* A GPU's kernel takes no other class from its op: those of a loop may say "while". */
	if (known_class(find_known(classifier, facts->hlo_op)) == WORK_COMMUNICATION)
		return WORK_COMMUNICATION;

	size_t by_name = find_known(classifier, name);
	size_t by_category = find_known(classifier, category);
	return known_class(MIN(by_name, by_category));
}

enum work_class
classify(struct classifier *classifier, struct text name, const struct slice_facts *facts)
{
	uint64_t salt = facts->hlo_category.len ? stable_hash(text_str(facts->hlo_category), 0) : 0;

	/* Thousands of ops may run one kernel, and their numbers say nothing of its class. */
	if (facts->hlo_op.len)
		salt = stable_hash(str_without_digits(text_str(facts->hlo_op)), salt);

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
	for (size_t i = 0; i < COUNT_OF(known); i++)
		classifier->known_letters[i] = letters_needed(known[i].pattern);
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
