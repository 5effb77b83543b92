/* V8's nodes, flat or nested, into a profile's tree. */
#ifndef CPUPROFILE_NODES_H
#define CPUPROFILE_NODES_H

#include "cpuprofile/profile.h"

/* After the bracket that opens "nodes". */
void profile_read_nodes(struct profile *profile, struct json_walk *walk);

/* After the brace that opens "head". No depth of nesting uses the C stack. */
void profile_read_head(struct profile *profile, struct json_walk *walk);

#endif
