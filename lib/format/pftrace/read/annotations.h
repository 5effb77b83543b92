/* Debug annotations as the fields of an event. */
#ifndef FORMAT_PFTRACE_READ_ANNOTATIONS_H
#define FORMAT_PFTRACE_READ_ANNOTATIONS_H

#include "format/pftrace/read/sequence.h"
#include "json/json.h"

struct pf_annotations {
	const struct pf_sequence *sequence; /* set before each use */
	struct buf key, json_text, bytes, wrapped;
	struct json json;
};

struct pf_annotations pf_annotations_new(struct diag *diag);
void pf_annotations_free(struct pf_annotations *reader);

/* Lasts until the next call of either function. */
struct text pf_annotation_name(struct pf_annotations *reader, struct str annotation);

/* Appends one field. What is damaged or too deep is counted, and becomes null. */
void pf_add_annotation(struct pf_annotations *reader, struct buf *fields, struct str annotation);

/* Appends a value as ev spells it, under a name that ev2pftrace wrote. */
void pf_add_own_field(struct buf *fields, struct text name, struct text value);

#endif
