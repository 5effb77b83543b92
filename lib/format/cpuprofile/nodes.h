/* V8's nodes, flat or nested, into a profile's tree. */
#ifndef FORMAT_CPUPROFILE_NODES_H
#define FORMAT_CPUPROFILE_NODES_H

#include "format/cpuprofile/profile.h"

/* After the bracket that opens "nodes". */
void profile_read_nodes(struct profile *profile, struct json_walk *walk);

/* After the brace that opens "head". No depth of nesting uses the C stack. */
void profile_read_head(struct profile *profile, struct json_walk *walk);

#endif
