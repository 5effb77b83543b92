/* Conditions on an event's arguments, such as "step_num=25" or "!lat>100". */
#ifndef SELECT_CONDITION_H
#define SELECT_CONDITION_H

#include "ev/ev.h"

#define MOST_CONDITIONS 64

/* Which orders of a value and the operand pass. With none, any value does. */
enum { IF_LESS = 1, IF_EQUAL = 2, IF_GREATER = 4 };

/* Integers are compared exactly, whatever their size. */
struct operand {
	enum { NOT_A_NUMBER, INTEGER, REAL } type;
	int128 integer;
	double real;
};

struct conditions {
	struct condition {
		const char *spelling;
		struct str key;
		const char *pattern; /* for "=" */
		struct operand number;
		unsigned passes;
		bool is_negated;
		uint64_t group; /* a bit, shared by the alternatives for one key */
	} items[MOST_CONDITIONS];
	size_t count;
};

/* Returns NULL, or what was expected instead. The text is borrowed. */
MUST_USE const char *conditions_add(struct conditions *conditions, const char *text);

/* Asks the decoder for the arguments that are tested. */
void conditions_need(const struct conditions *conditions, struct ev_needs *needs);

/* The value that a condition is about. Its ptr is NULL if there is none. */
struct text condition_value(
    const struct condition *condition, struct text fields, struct buf *scratch);

/* Whether there is such a value and it passes, before any negation. */
bool condition_passes(const struct condition *condition, struct text value, struct buf *scratch);

/* All must hold, except that one is enough of several that give a pattern for the same key. */
bool conditions_hold(const struct conditions *conditions, struct text fields, struct buf *scratch);

#endif
