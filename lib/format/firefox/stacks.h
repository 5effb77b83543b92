/* The strings, frames and stacks of one thread, or those that all threads share. */
#ifndef FORMAT_FIREFOX_STACKS_H
#define FORMAT_FIREFOX_STACKS_H

#include "format/firefox/labels.h"
#include "format/firefox/meta.h"
#include "format/firefox/outline.h"

struct stack {
	uint32_t frame;
	uint32_t prefix; /* an earlier stack, or NO_INDEX */
	uint32_t depth : 30; /* 0 for a root */
	uint32_t is_judged : 1, is_at_lock : 1;
	uint32_t category; /* of its innermost frame that has one; or NO_INDEX */
};

/* The stack that was spelled last, whose callers the next one mostly shares. */
struct speller {
	struct ev_stack stack;
	struct buf callers; /* from the root */
};

struct stacks {
	struct stack_places places; /* of what is loaded */
	struct labels labels;
	struct buf all; /* of struct stack */
	bool adds_sources, adds_libraries;

	struct speller of_samples, of_causes;
};

struct stacks gecko_stacks_new(struct libraries *libraries);
void gecko_stacks_free(struct stacks *stacks);

/* Reads the tables, unless they are those in hand. */
void gecko_stacks_load(struct stacks *stacks, const struct stack_places *places,
    const struct meta *meta, struct json_walk *walk, struct rows *rows);

/* NULL if there is no such one. */
static inline const struct stack *
gecko_stacks_at(const struct stacks *stacks, uint32_t index)
{
	return index < BUF_COUNT(&stacks->all, struct stack)
	    ? &BUF_ITEMS(&stacks->all, const struct stack)[index]
	    : NULL;
}

/* Whether a stack that is there ends in one of Firefox's locks. */
bool gecko_stacks_is_at_lock(struct stacks *stacks, uint32_t index);

/* The frames of a stack, to be finished by the caller. NO_INDEX has none. */
struct ev_stack *gecko_stacks_spell(struct stacks *stacks, uint32_t index, struct speller *speller);

#endif
