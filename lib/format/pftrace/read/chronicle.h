/* Entries that come in time order, in a spool. Each takes 8 bytes beside its body. */
#ifndef FORMAT_PFTRACE_READ_CHRONICLE_H
#define FORMAT_PFTRACE_READ_CHRONICLE_H

#include "store/spool.h"

struct pf_chronicle {
	struct spool spool;
	int64_t added, taken; /* the last time of each */
};

struct pf_entry {
	int64_t time;
	uint16_t tag;
	struct str body; /* has slack */
};

struct pf_step {
	uint32_t ns; /* since the entry before, or PF_LEAP */
	uint16_t tag, len;
} __attribute__((packed, may_alias));

/* Follows a step that cannot hold these. */
#define PF_LEAP UINT32_MAX
struct pf_leap {
	int64_t time;
	uint32_t len;
} __attribute__((packed, may_alias));

static inline struct pf_chronicle
pf_chronicle_new(struct diag *diag)
{
	return (struct pf_chronicle){spool_new(diag), INT64_MIN, INT64_MIN};
}

/* Where to write a body of `len` bytes, with slack; NULL with the run failed. */
MUST_USE ALWAYS_INLINE char *
pf_chronicle_add(struct pf_chronicle *chronicle, int64_t time, uint16_t tag, size_t len)
{
	uint64_t ns = (uint64_t)time - (uint64_t)chronicle->added;
	char *to =
	    spool_room(&chronicle->spool, sizeof(struct pf_step) + sizeof(struct pf_leap) + len);
	struct pf_step *step = (struct pf_step *)to;

	if (!to)
		return NULL;
	*step = (struct pf_step){(uint32_t)ns, tag, (uint16_t)len};
	to += sizeof *step;
	if (ns >= PF_LEAP || len > UINT16_MAX) {
		step->ns = PF_LEAP;
		*(struct pf_leap *)to = (struct pf_leap){time, (uint32_t)len};
		to += sizeof(struct pf_leap);
	}
	chronicle->added = time;
	spool_commit(&chronicle->spool, to + len);
	return to;
}

/* The first call ends adding. The body lasts until the next. */
MUST_USE ALWAYS_INLINE bool
pf_chronicle_next(struct pf_chronicle *chronicle, struct pf_entry *entry)
{
	const struct pf_step *step = SPOOL_TAKE(&chronicle->spool, struct pf_step);
	const struct pf_leap *leap;

	if (!step)
		return false;
	entry->tag = step->tag;
	entry->body = (struct str){(const char *)(step + 1), step->len};
	if (step->ns != PF_LEAP) {
		entry->time = chronicle->taken + step->ns;
	} else if ((leap = SPOOL_TAKE(&chronicle->spool, struct pf_leap))) {
		entry->time = leap->time;
		entry->body.len = leap->len;
	} else {
		return false;
	}
	chronicle->taken = entry->time;
	return !entry->body.len ||
	    (entry->body.ptr = spool_take(&chronicle->spool, entry->body.len));
}

/* Whether the next entry is sure to be later than the last that was taken. */
static inline bool
pf_chronicle_moves_on(const struct pf_chronicle *chronicle)
{
	const struct pf_step *step = (const struct pf_step *)chronicle->spool.unread.ptr;

	return chronicle->spool.unread.len >= sizeof *step && step->ns && step->ns != PF_LEAP;
}

#endif
