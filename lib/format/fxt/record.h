/* A cursor over the words of one record, or of one argument inside it. */
#ifndef FORMAT_FXT_RECORD_H
#define FORMAT_FXT_RECORD_H

#include "base/bytes.h"
#include "base/str.h"

#define FXT_WORD 8

/* Reading past the end gives zeros and sets `overrun`, so a caller checks once, afterwards. */
struct fxt_record {
	uint64_t header;
	struct str body;
	bool overrun;
};

static inline uint32_t
fxt_bits(const struct fxt_record *record, int low, int high)
{
	return (uint32_t)bits(record->header, low, high);
}

static inline size_t
fxt_padded(size_t len)
{
	return (len + FXT_WORD - 1) & ~(size_t)(FXT_WORD - 1);
}

static inline struct str
fxt_bytes(struct fxt_record *record, size_t len)
{
	struct str bytes = {record->body.ptr, len};

	if (len > record->body.len) {
		record->overrun = true;
		return STR("");
	}
	record->body = str_after(record->body, fxt_padded(len));
	return bytes;
}

static inline uint64_t
fxt_word(struct fxt_record *record)
{
	struct str word = fxt_bytes(record, FXT_WORD);

	return word.len ? load_u64(word.ptr) : 0;
}

/* Consumes an argument, which has a header and a size as a record does. */
static inline void
fxt_take_inner(struct fxt_record *record, struct fxt_record *inner)
{
	inner->header = fxt_word(record);
	inner->body = fxt_bytes(record, (fxt_bits(inner, 4, 15) - 1) * FXT_WORD);
	inner->overrun = false;
}

/* A string reference is an index, or with this bit the length of bytes in the record. */
#define FXT_INLINE_STRING 0x8000

static inline size_t
fxt_inline_length(uint64_t ref)
{
	return ref & FXT_INLINE_STRING ? ref & (FXT_INLINE_STRING - 1) : 0;
}

#endif
