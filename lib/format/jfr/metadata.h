/* A chunk's description of its own types. No record can be read without it. */
#ifndef FORMAT_JFR_METADATA_H
#define FORMAT_JFR_METADATA_H

#include "base/table.h"
#include "format/jfr/cursor.h"
#include "format/jfr/known.h"

enum jfr_measure { JFR_NUMBER, JFR_ADDRESS, JFR_TIME_IN_TICKS, JFR_SPAN };

struct jfr_field {
	struct text name;
	const struct jfr_type *type;
	bool is_array, is_unsigned;
	bool is_key; /* it holds the key of a constant, in place of the value */
	unsigned slot;
	enum jfr_measure measure;
	uint32_t unit_ns; /* of a span; 0 for ticks */
};

/* One that is referred to but not described is a record with no fields, which cannot be read. */
struct jfr_type {
	uint64_t id;
	struct text name;
	enum jfr_role role;
	const struct jfr_known *known;
	bool is_event;
	const struct jfr_field *fields;
	size_t first_field, field_count;
};

struct jfr_metadata {
	struct table types; /* by id */
	struct buf fields, texts;
	const struct jfr_type *process; /* whose role is JFR_PROCESS, or NULL */
	bool is_of_async_profiler, has_allocation_samples;
};

struct jfr_metadata jfr_metadata_new(struct diag *diag);
void jfr_metadata_free(struct jfr_metadata *metadata);

/* Replaces the types with those of a record. If that is damaged, there are none. */
MUST_USE bool jfr_metadata_read(struct jfr_metadata *metadata, struct jfr_cursor record);

/* NULL for none. */
static inline const struct jfr_type *
jfr_type_of(const struct jfr_metadata *metadata, uint64_t id)
{
	return table_find(&metadata->types, STR_OF(id));
}

#endif
