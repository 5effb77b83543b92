/*
 * Values, as their types describe them; and the constants, such as threads, stacks and methods,
 * that they refer to by key. Constants are kept as the file has them, and are read when they are
 * needed.
 */
#ifndef FORMAT_JFR_VALUES_H
#define FORMAT_JFR_VALUES_H

#include "format/jfr/metadata.h"

#define JFR_MOST_DEPTH 32 /* of values inside values */

/* It borrows its bytes. The zero value stands for a field that a type lacks. */
struct jfr_value {
	const struct jfr_field *field;
	uint64_t number; /* an integer, the bits of a float, a key, or the length of an array */
	struct str bytes; /* of a string or a record, or of the items of an array */
};

/* Consumes one. */
struct jfr_value jfr_read_value(struct jfr_cursor *cursor, const struct jfr_field *field);

/* Consumes a record, and fills in the fields that have slots. */
void jfr_read_slots(
    struct jfr_cursor *cursor, const struct jfr_type *type, struct jfr_value slots[JFR_SLOTS]);

struct jfr_constants {
	struct buf bytes; /* which the owner fills with checkpoints, and then leaves alone */
	struct table places;
	uint64_t missing; /* keys that were looked for in vain */
};

struct jfr_constants jfr_constants_new(struct diag *diag);
void jfr_constants_free(struct jfr_constants *constants);

/* Takes a checkpoint's pools, in `bytes`. False at damage; what came before is kept. */
MUST_USE bool jfr_constants_add(
    struct jfr_constants *constants, const struct jfr_metadata *metadata, struct str pools);

/* The bytes of a constant, or none. */
struct str jfr_constant(struct jfr_constants *constants, const struct jfr_type *type, uint64_t key);

/* The bytes of a string or a record that is no array, wherever they are. */
static inline struct str
jfr_bytes_of(struct jfr_constants *constants, const struct jfr_value *value)
{
	return value->field->is_key ? jfr_constant(constants, value->field->type, value->number)
				    : value->bytes;
}

/* Appends a string, or what wraps just one, as a symbol does. False for null and for all else. */
bool jfr_add_text(struct buf *to, struct jfr_constants *constants, struct jfr_value value);

#endif
