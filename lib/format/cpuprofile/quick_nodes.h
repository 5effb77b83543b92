/* The quick way to the nodes whose shapes have a template, and whose ids are small numbers. */
#ifndef FORMAT_CPUPROFILE_QUICK_NODES_H
#define FORMAT_CPUPROFILE_QUICK_NODES_H

#include "format/cpuprofile/profile.h"
#include "json/records.h"

extern const struct json_record_format profile_quick_nodes;

/* Adds the nodes in that format's results, with the input's position at each. */
void profile_add_quick_nodes(
    struct profile *profile, struct input *in, struct str results, uint64_t offset);

#endif
