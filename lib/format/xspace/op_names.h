/* An op's name in JAX or TensorFlow, and the scope in that name. xplane2ev(1) has the rules. */
#ifndef FORMAT_XSPACE_OP_NAMES_H
#define FORMAT_XSPACE_OP_NAMES_H

#include "format/xspace/hlo.h"
#include "format/xspace/plane.h"

struct op_names {
	struct hlo hlo;
	uint64_t named; /* events */
	struct buf fields, scope;
};

struct op_names op_names_new(struct diag *diag);
void op_names_free(struct op_names *names);

/* Adds to the view's fields, which then last until the next call. Its `args` do not follow. */
void op_names_add(struct op_names *names, struct xview *view, bool on_device);

#endif
