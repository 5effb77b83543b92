/* How the sorter lays out a record, in memory and on disk alike: key, length, bytes. */
#ifndef STORE_RECORD_H
#define STORE_RECORD_H

#include "base/bytes.h"
#include "base/str.h"

struct sort_key {
	int64_t major;
	uint64_t minor[2]; /* for ties, and slower to reach */
};

/* Taken word by word: a wider load of what was just stored stalls the processor. */
struct record_head {
	int64_t major;
	uint64_t minor[2];
	uint32_t len;
} __attribute__((packed, may_alias));

#define RECORD_HEAD_SIZE sizeof(struct record_head)

static inline struct sort_key
record_key(const char *record)
{
	const struct record_head *head = (const struct record_head *)record;

	return (struct sort_key){head->major, {head->minor[0], head->minor[1]}};
}

static inline struct str
record_at(const char *record)
{
	return (struct str){record, RECORD_HEAD_SIZE + ((const struct record_head *)record)->len};
}

static inline char *
put_record_head(char *to, struct sort_key key, size_t len)
{
	struct record_head *head = (struct record_head *)to;

	head->major = key.major;
	head->minor[0] = key.minor[0];
	head->minor[1] = key.minor[1];
	head->len = (uint32_t)len;
	return to + RECORD_HEAD_SIZE;
}

static inline bool
key_before(struct sort_key a, struct sort_key b)
{
	if (a.major != b.major)
		return a.major < b.major;
	return a.minor[0] != b.minor[0] ? a.minor[0] < b.minor[0] : a.minor[1] < b.minor[1];
}

#endif
