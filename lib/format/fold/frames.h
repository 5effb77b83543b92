/* Names as frames, spelled so that no reader of folded stacks takes one for anything else. */
#ifndef FORMAT_FOLD_FRAMES_H
#define FORMAT_FOLD_FRAMES_H

#include "base/table.h"
#include "ev/text.h"

struct frames {
	struct table by_name; /* of uint32_t: names that are spelled alike share a frame */
	struct table spellings;
	struct buf spelling;
};

struct frames frames_new(struct diag *diag);
void frames_free(struct frames *frames);

/* The number of a name's frame. Meaningless once the run has failed. */
uint32_t frames_number(struct frames *frames, struct text name);

static inline struct str
frames_spelling(const struct frames *frames, uint32_t number)
{
	return table_key(&frames->spellings, table_at(&frames->spellings, number));
}

#endif
