/* A protobuf message as arguments, one for each value, with keys such as "frame.steps[0].name". */
#ifndef FORMAT_PFTRACE_READ_TYPED_H
#define FORMAT_PFTRACE_READ_TYPED_H

#include "format/pftrace/read/schema.h"
#include "format/pftrace/read/sequence.h"

struct pf_annotations;

struct pf_typed {
	struct pf_schema schema;
	struct pf_annotations *annotations; /* for those inside messages; set before use */

	/* During a call. */
	struct buf key;
	struct buf *fields; /* NULL between calls */
	const struct pf_sequence *sequence;
};

struct pf_typed pf_typed_new(struct diag *diag);
void pf_typed_free(struct pf_typed *typed);

/*
 * Appends the arguments, with keys that start with `prefix`. A field that the type lacks is named
 * "field_N", and so are all if the type is NULL. With no sequence, iids stay numbers.
 */
void pf_add_typed(struct pf_typed *typed, struct buf *fields, const struct pf_sequence *sequence,
    struct text prefix, const struct pf_type_info *type, struct str message);

#endif
