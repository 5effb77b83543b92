/* How the sorter lays out a record, in memory and on disk alike: key, length, bytes. */
#ifndef ORDER_RECORD_H
#define ORDER_RECORD_H

#include "base/bytes.h"
#include "order/sorter.h"

#define RECORD_HEAD_SIZE (sizeof(struct sort_key) + sizeof(uint32_t))

static inline struct sort_key
record_key(const char *record)
{
	struct sort_key key;

	memcpy(&key, record, sizeof key);
	return key;
}

static inline struct str
record_at(const char *record)
{
	return (struct str){record, RECORD_HEAD_SIZE + load_u32(record + sizeof(struct sort_key))};
}

static inline bool
key_before(struct sort_key a, struct sort_key b)
{
	if (a.major != b.major)
		return a.major < b.major;
	return a.minor[0] != b.minor[0] ? a.minor[0] < b.minor[0] : a.minor[1] < b.minor[1];
}

#endif
