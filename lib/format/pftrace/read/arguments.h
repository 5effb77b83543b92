/* Debug annotations and typed messages, as the fields of an event. Each may hold the other. */
#ifndef FORMAT_PFTRACE_READ_ARGUMENTS_H
#define FORMAT_PFTRACE_READ_ARGUMENTS_H

#include "format/pftrace/read/schema.h"
#include "format/pftrace/read/sequence.h"

struct pf_arguments {
	const struct pf_sequence *sequence; /* the caller's to set. With none, iids stay numbers */
	struct pf_schema schema;
	struct buf name, json_text, bytes, wrapped;

	/* Of the typed message in hand. */
	struct buf key;
	struct buf *fields; /* NULL if there is none */
};

struct pf_arguments pf_arguments_new(struct diag *diag);
void pf_arguments_free(struct pf_arguments *args);

/*
 * Appends an argument for each value in a message, with a key such as "PREFIX.steps[0].name". A
 * field that the type lacks is named "field_N", and so are all if the type is NULL.
 */
void pf_add_typed(struct pf_arguments *args, struct buf *fields, struct text prefix,
    const struct pf_type_info *type, struct str message);

/* Lasts until the next call of either function. */
struct text pf_annotation_name(struct pf_arguments *args, struct str annotation);

/* Appends one field. What is damaged or too deep is counted, and becomes null. */
void pf_add_annotation(struct pf_arguments *args, struct buf *fields, struct str annotation);

/*
 * The same for all the fields of an event, if they are annotations that each have a known iid and
 * a sound value with no parts. Else it is false, and has said nothing. With NULL it only checks.
 */
MUST_USE bool pf_add_simple_annotations(
    struct pf_arguments *args, struct buf *fields, struct str annotations);

/* The same under a given key, which must not be the result of pf_annotation_name(). */
void pf_add_annotation_as(
    struct pf_arguments *args, struct buf *fields, struct text key, struct str annotation);

/* The same for an argument of an event in a ChromeEventBundle. */
void pf_add_chrome_argument(
    struct pf_arguments *args, struct buf *fields, struct text key, struct str argument);

/* Appends the value in a JSON text, or the text itself if it does not parse. */
void pf_add_json_text(
    struct pf_arguments *args, struct buf *fields, struct text key, struct str text);

/* Appends a value as ev spells it, under a name that ev2pftrace wrote. */
void pf_add_own_field(struct buf *fields, struct text name, struct text value);

#endif
