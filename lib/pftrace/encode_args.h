/* An event's fields as typed debug annotations. */
#ifndef PFTRACE_ENCODE_ARGS_H
#define PFTRACE_ENCODE_ARGS_H

#include "base/json.h"
#include "ev/args.h"
#include "pftrace/writer.h"

struct pf_args {
	struct pf_writer *writer;
	struct buf list, key, annotation, bytes;
	struct json json;
	struct buf memos;
};

struct pf_args pf_args_new(struct pf_writer *writer);
void pf_args_free(struct pf_args *args);

/* Gives the open event a name, its category and its other fields. */
void pf_args_describe(struct pf_args *args, struct text name, struct text fields);

/* Appends all fields but @lane, as annotations under a field number. */
void pf_args_add(struct pf_args *args, struct buf *message, uint32_t number, struct text fields);

/* A key as numbers.h says that ev2pftrace writes it. It lasts until the next call. */
struct text pf_own_key(struct pf_args *args, const struct ev_field *field);

/* The bits of the nearest double to a value of a type that is a number. */
uint64_t pf_double_bits(struct text number);

#endif
