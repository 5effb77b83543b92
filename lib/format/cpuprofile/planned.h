/* The quick way to the nodes that are written as V8 writes them. It must agree with nodes.c. */
#ifndef FORMAT_CPUPROFILE_PLANNED_H
#define FORMAT_CPUPROFILE_PLANNED_H

#include "format/cpuprofile/profile.h"
#include "json/records.h"

extern const struct json_record_format profile_planned_nodes;

/* Adds the nodes in that format's results, with the input's position at each. */
void profile_add_planned(
    struct profile *profile, struct input *in, struct str results, uint64_t offset);

#endif
