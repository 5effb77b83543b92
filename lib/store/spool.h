/*
 * Bytes that are all added, and then read once in order. They stay in memory while they fit a small
 * share of the budget. Past that, a job writes them behind the caller, and later reads them ahead.
 *
 * Add and read them either as plain bytes or as records, which have their lengths before them.
 */
#ifndef STORE_SPOOL_H
#define STORE_SPOOL_H

#include "base/buf.h"
#include "run/budget.h"

/* It may be moved. */
struct spool {
	struct buf last; /* the bytes that are not in scratch space */
	size_t limit; /* of those */
	struct claim claim;
	uint64_t spilled;
	struct queue *jobs; /* NULL until it spills */

	struct str unread; /* of the block in hand */
	struct buf block;
	struct buf joined; /* bytes that lay in more than one block */
};

struct spool spool_new(struct diag *diag);

/* Leaves it empty and usable. Safe on a spool that is all zero. */
void spool_free(struct spool *spool);

/* How many bytes were added. Not once spool_take() has been called. */
static inline uint64_t
spool_size(const struct spool *spool)
{
	return spool->spilled + spool->last.len;
}

MUST_USE bool spool_make_room(struct spool *spool, size_t most);

/* Where to write up to `most` bytes, with slack; NULL with the run failed. */
MUST_USE static inline char *
spool_room(struct spool *spool, size_t most)
{
	if (spool->last.len + most >= spool->limit && !spool_make_room(spool, most))
		return NULL;
	buf_claim_ahead(&spool->last, CACHE_LINE);
	return spool->last.data + spool->last.len;
}

/* Keeps the bytes that were written, which end here. */
static inline void
spool_commit(struct spool *spool, const char *end)
{
	buf_commit(&spool->last, end);
}

static inline void
spool_add(struct spool *spool, struct str bytes)
{
	char *to = spool_room(spool, bytes.len);

	if (to)
		spool_commit(spool, put_bytes(to, bytes.ptr, bytes.len));
}

#define SPOOL_ADD(spool, item) spool_add(spool, STR_OF(item))

/* Where the bytes from an offset on can still be changed, or NULL once they have left memory. */
MUST_USE static inline char *
spool_at_hand(struct spool *spool, uint64_t offset)
{
	return offset >= spool->spilled && offset < spool_size(spool)
	    ? spool->last.data + (offset - spool->spilled)
	    : NULL;
}

MUST_USE const void *spool_take_joined(struct spool *spool, size_t len);

/*
 * The next `len` bytes, which have slack and last until the next call. They are aligned if all
 * items are of one type. The first call ends adding. NULL at the end, or with the run failed.
 */
MUST_USE static inline const void *
spool_take(struct spool *spool, size_t len)
{
	const char *bytes = spool->unread.ptr;

	if (spool->unread.len <= len || spool->last.diag->stopped)
		return spool_take_joined(spool, len);
	FETCH_AHEAD(bytes);
	spool->unread = str_after(spool->unread, len);
	return bytes;
}

#define SPOOL_TAKE(spool, type) ((const type *)spool_take(spool, sizeof(type)))

/* Waits until all that was added is written, or has failed the run. */
void spool_settle(struct spool *spool);

/*
 * Instead of spool_take(): copies bytes from an offset, and returns how many there were. Jobs may
 * do so while the spool is settled. A failure goes to `diag`, unless that is NULL.
 */
size_t spool_read_at(struct spool *spool, uint64_t offset, char *to, size_t len, struct diag *diag);

/* As spool_room() and spool_commit(), for a record. */
MUST_USE static inline char *
spool_record_room(struct spool *spool, size_t most)
{
	char *to = spool_room(spool, sizeof(uint32_t) + most);

	return to ? to + sizeof(uint32_t) : NULL;
}

static inline void
spool_commit_record(struct spool *spool, const char *end)
{
	char *start = spool->last.data + spool->last.len;
	uint32_t len = (uint32_t)(end - start) - (uint32_t)sizeof len;

	memcpy(start, &len, sizeof len);
	spool_commit(spool, end);
}

/* Those two together, for a record of `len` bytes that is then written. */
MUST_USE static inline char *
spool_add_record(struct spool *spool, size_t len)
{
	char *to = spool_record_room(spool, len);

	if (to)
		spool_commit_record(spool, to + len);
	return to;
}

/* As spool_take(). */
MUST_USE static inline bool
spool_next_record(struct spool *spool, struct str *record)
{
	const char *head = spool->unread.ptr;

	if (spool->unread.len > sizeof(uint32_t))
		spool->unread = str_after(spool->unread, sizeof(uint32_t));
	else if (!(head = spool_take_joined(spool, sizeof(uint32_t))))
		return false;

	size_t len = load_u32(head);
	*record = (struct str){spool_take(spool, len), len};
	return record->ptr != NULL;
}

#endif
