/* Whether device work computes, communicates or moves memory. evgpu(1) lists the patterns. */
#ifndef DEVICE_CLASSES_H
#define DEVICE_CLASSES_H

#include "select/roles.h"

enum work_class { WORK_NONE, WORK_COMPUTE, WORK_COMMUNICATION, WORK_MEMORY, WORK_CLASSES };

/* For a slice's name or hlo_category. */
struct class_pattern {
	const char *pattern;
	enum work_class class;
};

#define MOST_CLASS_PATTERNS 64

/* The user's, which are tried in order and before ours. */
struct class_patterns {
	struct class_pattern items[MOST_CLASS_PATTERNS];
	size_t count;
};

struct classifier {
	const struct class_patterns *given;
	bool has_matched[MOST_CLASS_PATTERNS];
	uint64_t known_letters[MOST_CLASS_PATTERNS]; /* that each of our patterns needs */
	struct buf scratch;
	uint64_t recent[4096]; /* the hash of a name, with its class in the lowest bits */
	uint64_t last_hash; /* of the name that was classified last, and what else decided */
};

/* The class that a slice has if it is device work. */
enum work_class classify(
    struct classifier *classifier, struct text name, const struct slice_facts *facts);

void classifier_start(
    struct classifier *classifier, const struct class_patterns *given, struct diag *diag);

/* Warns of the given patterns that matched nothing, and frees all. */
void classifier_finish(struct classifier *classifier);

struct text work_class_name(enum work_class class);

#endif
