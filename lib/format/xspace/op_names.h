/* An op's name in JAX or TensorFlow, and the scope in that name. xplane2ev(1) has the rules. */
#ifndef FORMAT_XSPACE_OP_NAMES_H
#define FORMAT_XSPACE_OP_NAMES_H

#include "format/xspace/plane.h"

/* The compiled programs in a capture, of which only the framework's name for each op is kept. */
struct hlo {
	struct interner ops; /* a program's id, and an op's name */
	struct buf names_of_ops; /* of uint32_t, into `names` */
	struct interner names;
	struct interner modules;
	struct buf ids_of_modules; /* of uint64_t: the last program of each name */
	struct buf key;
};

struct hlo hlo_new(struct diag *diag);
void hlo_free(struct hlo *hlo);

/* `walk` is the plane /host:metadata. No program is held whole, so they may have any size. */
void hlo_read_plane(struct hlo *hlo, struct walk walk);

/* For an event that has the name of its program, but no id. */
MUST_USE bool hlo_find_module(const struct hlo *hlo, struct text module, uint64_t *program);

/* Empty if there is none. */
struct text hlo_find_name(struct hlo *hlo, uint64_t program, struct text op);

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
