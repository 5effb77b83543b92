/* The number that a linker gives to one build of a program, and to its debug file. */
#ifndef SYMBOLS_BUILD_ID_H
#define SYMBOLS_BUILD_ID_H

#include "base/bytes.h"
#include "base/str.h"

/* Cut or padded with zeros, as perf does. All zeros for none. */
struct build_id {
	char bytes[20];
};

static inline struct build_id
build_id_of(struct str bytes)
{
	struct build_id id = {0};

	put_bytes(id.bytes, bytes.ptr, MIN(bytes.len, sizeof id.bytes));
	return id;
}

static inline bool
build_id_equal(const struct build_id *a, const struct build_id *b)
{
	return str_equal(STR_OF(*a), STR_OF(*b));
}

static inline bool
build_id_is_set(const struct build_id *id)
{
	return !build_id_equal(id, &(struct build_id){0});
}

/* Less its padding. Linkers make ids of 8, 16 and 20 bytes. */
static inline struct str
build_id_bytes(const struct build_id *id)
{
	size_t len = load_u32(id->bytes + 16) ? 20 : load_u64(id->bytes + 8) ? 16 : 8;

	return (struct str){id->bytes, build_id_is_set(id) ? len : 0};
}

/* The id among some ELF notes, whose parts are padded to `alignment`; or none. */
static inline struct build_id
build_id_in_notes(struct str notes, uint64_t alignment)
{
	enum { HEAD_SIZE = 12, GNU_BUILD_ID = 3 };

	while (notes.len >= HEAD_SIZE) {
		struct str name = {notes.ptr + HEAD_SIZE, load_u32(notes.ptr)};
		uint64_t start =
		    (HEAD_SIZE + (uint64_t)name.len + alignment - 1) & ~(alignment - 1);
		uint64_t end = start + load_u32(notes.ptr + 4);

		if (end > notes.len)
			break;
		if (load_u32(notes.ptr + 8) == GNU_BUILD_ID && str_equal(name, STR("GNU\0")))
			return build_id_of(str_between(notes.ptr + start, notes.ptr + end));
		notes = str_after(
		    notes, (size_t)MIN((end + alignment - 1) & ~(alignment - 1), notes.len));
	}
	return (struct build_id){0};
}

#endif
