/* An event's fields as typed debug annotations, and a fact's as attributes. */
#ifndef FORMAT_PFTRACE_WRITE_ARGS_H
#define FORMAT_PFTRACE_WRITE_ARGS_H

#include "ev/args.h"
#include "format/pftrace/write/writer.h"

/*
 * Appends a field as an annotation under a field number, or as an event's category; @lane not at
 * all. Returns the bytes that an argument's name took, and else 0.
 */
size_t pf_add_field(
    struct pf_writer *writer, struct buf *message, uint32_t number, const struct ev_field *field);

/* The same for all of some fields. */
void pf_add_fields(
    struct pf_writer *writer, struct buf *message, uint32_t number, struct text fields);

/* Appends an event's argument with a name that is already encoded. */
void pf_add_value(
    struct pf_writer *writer, struct buf *message, struct str name, struct text value);

/* An M line, as attributes of the trace. */
void pf_write_fact(struct pf_writer *writer, const struct ev *fact);

/* Appends the nearest double to a value of a type that is a number. */
void pf_add_double(struct buf *message, uint32_t number, struct text value);

#endif
