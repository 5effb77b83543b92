/* All of a profile but its samples: what they refer to by number. */
#ifndef FORMAT_PPROF_TABLES_H
#define FORMAT_PPROF_TABLES_H

#include "base/interner.h"
#include "base/table.h"
#include "ev/sample.h"
#include "format/pprof/numbers.h"
#include "proto/wire.h"

#define PPROF_MOST_NUMBERS (MAPPING_FILE + 1)

/* The numeric fields of a small message, by their numbers. Those that are absent are 0. */
struct pprof_record {
	uint64_t field[PPROF_MOST_NUMBERS];
};

/* False if the message is damaged. */
MUST_USE bool pprof_read_record(struct str message, struct pprof_record *record);

/* Appends a repeated field's number, or all that are packed in it, to an array of uint64_t. */
MUST_USE bool pprof_read_numbers(const struct wire_field *field, struct buf *numbers);

/* Records whose first field is an id. */
struct pprof_list {
	struct buf records;
	struct table indexes; /* of size_t, by id, for those whose id is not their index plus 1 */
};

struct pprof_tables {
	struct diag *diag;
	struct buf texts, text_ends;
	struct pprof_list mappings, locations, functions;
	struct buf lines;
	struct interner plain_names; /* of the functions whose given names are not shown */
	struct buf types; /* of pprof_record */
	struct buf comments; /* of uint64_t */
	struct pprof_record period_type;
	uint64_t numbers[PROFILE_DOC_URL + 1]; /* the profile's own numeric fields */
	struct buf name, file;
	bool drops_frames; /* some function is to be dropped, with all that it calls */

	/* The frames of the locations that were used, as they are spelled in a sample. */
	struct buf spelled, spelled_sources;
	struct interner spelled_names;
	struct ev_stack spelling;
	bool omits_sources; /* they are half of a sample's bytes */
	bool adds_libraries;
};

struct pprof_tables pprof_tables_new(struct diag *diag);
void pprof_tables_free(struct pprof_tables *tables);

/* Takes a field of the profile, other than a sample. False if it is damaged. */
MUST_USE bool pprof_tables_add(struct pprof_tables *tables, const struct wire_field *field);

/* Once all are added: gives functions their plain names, and finds those that are dropped. */
void pprof_tables_finish(struct pprof_tables *tables);

/* A string. One that is missing is empty, and counts as damage. */
struct text pprof_text(const struct pprof_tables *tables, uint64_t index);

/*
 * Adds the frames of a sample's locations, less those that the profile says to drop. The leaf's
 * name lasts until the next call.
 */
void pprof_add_frames(
    struct pprof_tables *tables, const uint64_t *locations, size_t count, struct ev_stack *stack);

#endif
