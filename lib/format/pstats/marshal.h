/* The values of Python's marshal, as far as a profile has them. */
#ifndef FORMAT_PSTATS_MARSHAL_H
#define FORMAT_PSTATS_MARSHAL_H

#include "base/table.h"
#include "ev/text.h"
#include "io/input.h"

#define MARSHAL_IS_KEPT 0x80 /* in a type: later values may refer to this one by its number */
#define MARSHAL_DICTIONARY '{'
#define MARSHAL_END "0" /* of a dictionary */
#define MARSHAL_STRINGS "zZaAuts"

struct marshal_value {
	enum { VALUE_BAD, VALUE_NUMBER, VALUE_STRING, VALUE_TUPLE, VALUE_OTHER } kind;
	uint32_t count; /* of a tuple's items */
	union {
		double number;
		struct text string; /* equal ones have one address. A code object is its name */
		size_t first; /* the index of a tuple's first item */
	};
};

struct marshal {
	struct input *in;
	struct table *texts; /* gets the strings */
	struct buf items; /* of the tuples */
	struct buf kept, interned; /* what may be referred to. Only Python 2 uses the second */
	struct buf text;
	size_t code_words; /* at the start of a code object; 0 until one is seen */
	bool is_cut;
};

struct marshal marshal_new(struct input *in, struct table *texts);
void marshal_free(struct marshal *marshal);

/* Consumes any value but a dictionary. It is bad if it is damaged or cut. */
struct marshal_value marshal_take(struct marshal *marshal);

/* These consume only the start, so that the caller can take the parts as they come. */
MUST_USE bool marshal_start_dictionary(struct marshal *marshal);
MUST_USE bool marshal_start_tuple(struct marshal *marshal, size_t count);

/* Those of a tuple that has so many, or NULL. They last until the next value is taken. */
static inline const struct marshal_value *
marshal_items(const struct marshal *marshal, struct marshal_value tuple, size_t count)
{
	return tuple.kind == VALUE_TUPLE && tuple.count == count
	    ? BUF_ITEMS(&marshal->items, struct marshal_value) + tuple.first
	    : NULL;
}

#endif
