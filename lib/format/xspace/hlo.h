/* The compiled programs in a capture, of which only the framework's name for each op is kept. */
#ifndef FORMAT_XSPACE_HLO_H
#define FORMAT_XSPACE_HLO_H

#include "base/interner.h"
#include "ev/text.h"
#include "format/xspace/walk.h"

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

#endif
