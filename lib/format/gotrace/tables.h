/* The strings and the stacks of one generation, by their ids. */
#ifndef FORMAT_GOTRACE_TABLES_H
#define FORMAT_GOTRACE_TABLES_H

#include "base/table.h"
#include "ev/text.h"

struct go_frame {
	uint64_t function, file; /* ids of strings */
	uint64_t line;
};

struct go_stack {
	size_t leaf; /* the index of its first frame */
	uint8_t depth;

	/* go_stack() works these out. */
	bool is_judged;
	bool is_idle; /* it is one of the runtime's goroutines, in none of the program's code */
	uint8_t caller; /* the frame that tells best where it waits */
};

struct go_tables {
	struct buf strings, texts, stacks, frames;
	struct table kept; /* the texts that outlast their generations */
	bool is_whole; /* else an id that is missing needs no message */
};

struct go_tables go_tables_new(struct diag *diag);
void go_tables_clear(struct go_tables *tables);
void go_tables_free(struct go_tables *tables);

/* These take the records of a batch, whose ids must be below a limit. False at a bad one. */
MUST_USE bool go_read_strings(struct go_tables *tables, struct str records, uint64_t limit);
MUST_USE bool go_read_stacks(struct go_tables *tables, struct str records, uint64_t limit);

/* It is empty for the id 0, and "[unknown]" if it is missing. */
struct text go_string(struct go_tables *tables, uint64_t id);

/* These give a copy that lasts as long as the tables do. Equal texts have one address. */
struct text go_keep(struct go_tables *tables, struct text text);
struct text go_kept_string(struct go_tables *tables, uint64_t id);

/* NULL if it is missing, or has no frames. */
const struct go_stack *go_stack(struct go_tables *tables, uint64_t id);

/* The leaf is frame 0. */
static inline const struct go_frame *
go_frame(const struct go_tables *tables, const struct go_stack *stack, size_t index)
{
	return &BUF_ITEMS(&tables->frames, struct go_frame)[stack->leaf + index];
}

/* Whether a goroutine that starts in this function is the runtime's, and not the program's. */
bool go_is_of_runtime(struct text function);

#endif
