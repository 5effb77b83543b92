/* What a profile's "meta" says of its clock, its samples and its markers. */
#ifndef FORMAT_FIREFOX_META_H
#define FORMAT_FIREFOX_META_H

#include "base/table.h"
#include "ev/ev.h"
#include "format/firefox/values.h"

enum cpu_unit { CPU_UNKNOWN, CPU_NANOSECONDS, CPU_MICROSECONDS, CPU_CYCLES };

struct meta {
	int64_t start; /* Unix time in nanoseconds, or NO_CELL */
	int64_t interval; /* in nanoseconds; 0 if it is not known */
	enum cpu_unit cpu_unit;
	bool has_return_addresses; /* else a caller's address was moved back into its call */
	struct strings categories;
	uint32_t idle; /* the category of waits, or NO_INDEX */
	struct table nested_types; /* of markers */
	struct table string_fields; /* by a type, a NUL and a key */
	struct buf key;
};

struct meta gecko_meta_new(struct diag *diag);
void gecko_meta_free(struct meta *meta);

/* Takes in the first process's, and gives the sink its facts. */
void gecko_meta_read(
    struct meta *meta, const struct json *json, json_token *root, struct ev_sink *sink);

/* Takes in any process's types of marker. Returns its start, as nanoseconds after the first's. */
int64_t gecko_meta_add_process(struct meta *meta, const struct json *json, json_token *root);

/* Whether markers of a type lie inside one another as calls do. */
static inline bool
gecko_meta_is_nested(const struct meta *meta, struct str type)
{
	return table_find(&meta->nested_types, type);
}

/* Whether a field of a type of marker is the number of a string. */
bool gecko_meta_is_string_field(struct meta *meta, struct str type, struct str key);

#endif
