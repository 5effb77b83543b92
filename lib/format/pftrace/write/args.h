/* An event's fields as typed debug annotations. */
#ifndef FORMAT_PFTRACE_WRITE_ARGS_H
#define FORMAT_PFTRACE_WRITE_ARGS_H

#include "ev/args.h"
#include "format/pftrace/write/texts.h"
#include "json/json.h"

struct pf_args {
	struct pf_texts texts;
	struct buf list, key, annotation, bytes;
	struct json json;
};

struct pf_args pf_args_new(struct pf_writer *writer);
void pf_args_free(struct pf_args *args);

/*
 * Appends a field as an annotation under a field number, or as an event's category; @lane not at
 * all. Returns the bytes that an annotation's name took, and else 0.
 */
size_t pf_add_field(
    struct pf_args *args, struct buf *message, uint32_t number, const struct ev_field *field);

/* The same for all of some fields. */
void pf_add_fields(struct pf_args *args, struct buf *message, uint32_t number, struct text fields);

/* Appends an event's annotation with a name that is already encoded. */
void pf_add_value(
    struct pf_args *args, struct buf *message, struct str name, const struct ev_field *field);

/* A key as numbers.h says that ev2pftrace writes it. It lies in the field or in `store`. */
struct text pf_own_key(const struct ev_field *field, struct buf *store);

/* Appends the nearest double to a value of a type that is a number. */
void pf_add_double(struct buf *message, uint32_t number, struct text value);

#endif
