/* Debug annotations as the fields of an event. */
#ifndef FORMAT_PFTRACE_READ_ANNOTATIONS_H
#define FORMAT_PFTRACE_READ_ANNOTATIONS_H

#include "format/pftrace/read/typed.h"
#include "json/json.h"

struct pf_annotations {
	const struct pf_sequence *sequence; /* set before each use */
	struct pf_typed *typed; /* set before the first */
	struct buf key, json_text, bytes, wrapped;
	struct json json;
};

struct pf_annotations pf_annotations_new(struct diag *diag);
void pf_annotations_free(struct pf_annotations *reader);

/* Lasts until the next call of either function. */
struct text pf_annotation_name(struct pf_annotations *reader, struct str annotation);

/* Appends one field. What is damaged or too deep is counted, and becomes null. */
void pf_add_annotation(struct pf_annotations *reader, struct buf *fields, struct str annotation);

/* The same under a given key, which must not be the result of pf_annotation_name(). */
void pf_add_annotation_as(
    struct pf_annotations *reader, struct buf *fields, struct text key, struct str annotation);

/* The same for an argument of an event in a ChromeEventBundle. */
void pf_add_chrome_argument(
    struct pf_annotations *reader, struct buf *fields, struct text key, struct str argument);

/* Appends the value in a JSON text, or the text itself if it does not parse. */
void pf_add_json_text(
    struct pf_annotations *reader, struct buf *fields, struct text key, struct str text);

/* Appends a value as ev spells it, under a name that ev2pftrace wrote. */
void pf_add_own_field(struct buf *fields, struct text name, struct text value);

#endif
