/*
 * Slices of work that a sink takes in bulk. Their tracks' stacks have nested them, so they need no
 * order. A job gathers those that share a name and fields, and keeps each group in a spool.
 */
#ifndef KERNEL_NESTED_BULK_H
#define KERNEL_NESTED_BULK_H

#include "ev/block.h"
#include "run/queue.h"

#define NESTED_BULK_BATCH (128 * KIB)

/* Its times are as in ev_bulk, in ns. Its name and its fields follow. */
struct nested_slice {
	uint64_t in_children;
	uint32_t length;
	uint32_t texts_len;
	bool is_recursive;
	bool is_put; /* by itself, so that only its children count here */
} __attribute__((packed, may_alias));

/* It must not move once it has a slice. */
struct nested_bulk {
	struct buf slices; /* that the job has not had */
	struct queue queue;
};

struct nested_bulk nested_bulk_new(struct diag *diag);
void nested_bulk_free(struct nested_bulk *bulk);

void nested_bulk_hand_over(struct nested_bulk *bulk);

/* `texts` is its name and then its fields. Returns the rest to fill in, or NULL. */
MUST_USE static inline struct nested_slice *
nested_bulk_add(struct nested_bulk *bulk, struct text texts)
{
	if (bulk->slices.len > NESTED_BULK_BATCH)
		nested_bulk_hand_over(bulk);

	struct nested_slice *slice = buf_new_item(&bulk->slices, sizeof *slice + texts.len);
	if (!slice)
		return NULL;
	buf_claim_ahead(&bulk->slices, CACHE_LINE);
	*slice = (struct nested_slice){.texts_len = (uint32_t)texts.len};
	put_usual_text((char *)(slice + 1), texts, 48);
	return slice;
}

/* Ends adding, and gives all. `latest` is the latest end of any event in bulk. */
void nested_bulk_give(struct nested_bulk *bulk, int64_t latest, struct ev_sink *sink);

#endif
