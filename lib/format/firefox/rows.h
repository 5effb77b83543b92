/*
 * A profile is made of tables. In the raw form each is a list of rows, with a "schema" that says
 * which cell is which. In the processed form it is an array for each column. Both are read alike,
 * some rows at a time, and straight from the file.
 */
#ifndef FORMAT_FIREFOX_ROWS_H
#define FORMAT_FIREFOX_ROWS_H

#include "format/firefox/numbers.h"
#include "format/firefox/skim.h"

#define MOST_COLUMNS 7
#define MOST_ROWS 1024

#define NO_CELL INT64_MIN /* null, missing or unreadable */
#define NO_INDEX UINT32_MAX

enum cell_type { CELL_WHOLE, CELL_AMOUNT, CELL_PAYLOAD };

/* The columns that are read of one kind of table. A key of NULL ends them. */
struct column {
	const char *key;
	enum cell_type type;
};

enum weight_type { WEIGHT_SAMPLES, WEIGHT_MILLISECONDS, WEIGHT_BYTES };

/* Where a table lies. Offsets are those just inside an array, or 0. The zero value is empty. */
struct table_place {
	const struct column *columns;
	uint64_t rows;
	uint64_t at[MOST_COLUMNS]; /* of each column; or with a schema, 1 plus its place in a row */
	bool has_schema;
	enum weight_type weight_type;
};

/* Consumes a table, and notes where its parts are. */
void table_place_read(
    struct table_place *table, const struct column *columns, struct json_walk *walk);

struct rows {
	size_t count;
	int64_t cells[MOST_COLUMNS][MOST_ROWS];
	struct str payload; /* a table that has those gives one row at a time. It has INPUT_SLACK */

	struct input *in; /* whose position is kept current */
	enum vector_path path;
	const struct table_place *table;
	size_t most;
	struct input cursors[MOST_COLUMNS];
	bool is_open[MOST_COLUMNS];
	uint8_t column_at[16]; /* by place in a row: 1 plus the column, or 0 */
	struct buf kept_payload;
};

/* *rows must be zeroed, and the input seekable. */
void gecko_rows_init(struct rows *rows, struct input *in);
void gecko_rows_free(struct rows *rows);

void gecko_rows_start(struct rows *rows, const struct table_place *table);

/* Gives the next rows. A table is as long as its longest column. A cut just ends it. */
MUST_USE bool gecko_rows_next(struct rows *rows);

/* A cell that refers to a row of another table. */
static inline uint32_t
gecko_rows_index(const struct rows *rows, size_t column, size_t row)
{
	return (uint32_t)MIN((uint64_t)rows->cells[column][row], NO_INDEX);
}

#endif
