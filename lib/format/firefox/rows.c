#include "format/firefox/rows.h"

#include "base/decimal.h"
#include "base/number.h"

/* MOST_COLUMNS if the key in hand is none of them. */
static size_t
column_of_key(const struct column *columns, const struct json_walk *walk)
{
	for (size_t i = 0; columns[i].key; i++) {
		if (json_walk_key_is(walk, str_from(columns[i].key)))
			return i;
	}
	return MOST_COLUMNS;
}

static void
read_schema(struct table_place *table, struct json_walk *walk)
{
	table->has_schema = true;
	memset(table->at, 0, sizeof table->at);
	for (struct str text; json_walk_key(walk) && json_walk_text(walk, &text);) {
		size_t column = column_of_key(table->columns, walk);
		uint64_t place;

		if (column < MOST_COLUMNS && parse_uint(json_without_point(text), &place))
			table->at[column] = place + 1;
	}
}

static void
read_weight_type(struct table_place *table, struct json_walk *walk)
{
	struct str text;

	if (!json_walk_text(walk, &text))
		return;
	if (str_equal(text, STR("bytes")))
		table->weight_type = WEIGHT_BYTES;
	else if (str_equal(text, STR("tracing-ms")))
		table->weight_type = WEIGHT_MILLISECONDS;
}

static void
note_array(struct table_place *table, struct json_walk *walk)
{
	size_t column = column_of_key(table->columns, walk);
	uint64_t inside = input_offset(walk->in) + 1;

	if (json_walk_key_is(walk, STR("data")))
		table->rows = inside;
	if (column < MOST_COLUMNS && !table->has_schema)
		table->at[column] = inside;
	skim_past(walk);
}

void
table_place_read(struct table_place *table, const struct column *columns, struct json_walk *walk)
{
	*table = (struct table_place){columns};
	if (!json_accept(walk->in, '{')) {
		if (json_peek(walk->in) == '[')
			diag_damage(walk->in->diag, "firefox.bad_records",
			    "\"%.*s\" is not a table; skipped it", STR_ARG(buf_str(&walk->key)));
		skim_past(walk);
		return;
	}
	while (json_walk_key(walk)) {
		if (json_walk_enter(walk, STR("schema"), '{'))
			read_schema(table, walk);
		else if (json_walk_key_is(walk, STR("weightType")))
			read_weight_type(table, walk);
		else if (json_peek(walk->in) == '[')
			note_array(table, walk);
		else
			skim_past(walk);
	}
}

void
gecko_rows_init(struct rows *rows, struct input *in)
{
	rows->in = in;
	rows->path = vector_path(in->diag);
	rows->kept_payload = buf_new(in->diag);
	for (size_t i = 0; i < MOST_COLUMNS; i++)
		rows->cursors[i] = input_beside(in);
}

void
gecko_rows_free(struct rows *rows)
{
	for (size_t i = 0; i < MOST_COLUMNS; i++)
		buf_free(&rows->cursors[i].window);
	buf_free(&rows->kept_payload);
}

static void
open_cursor(struct rows *rows, size_t which, uint64_t offset)
{
	if ((rows->is_open[which] = offset && !rows->in->diag->stopped))
		input_seek(&rows->cursors[which], offset);
}

void
gecko_rows_start(struct rows *rows, const struct table_place *table)
{
	rows->table = table;
	rows->most = MOST_ROWS;
	memset(rows->is_open, 0, sizeof rows->is_open);
	memset(rows->column_at, 0, sizeof rows->column_at);
	if (table->has_schema)
		open_cursor(rows, 0, table->rows);
	for (size_t i = 0; table->columns && table->columns[i].key; i++) {
		if (table->columns[i].type == CELL_PAYLOAD)
			rows->most = 1;
		if (!table->has_schema)
			open_cursor(rows, i, table->at[i]);
		else if (table->at[i] - 1 < sizeof rows->column_at)
			rows->column_at[table->at[i] - 1] = (uint8_t)(i + 1);
	}
}

/* Consumes what comes before the next element of an array, or else its end. Returns that byte. */
static inline int
next_in_array(struct input *in)
{
	int next = (unsigned char)*in->at;

	if (next == ',')
		next = (unsigned char)*++in->at;
	while (next <= ' ' && (next = json_peek(in)) == ',')
		next = (unsigned char)*++in->at;
	in->at += json_closes(next);
	return next;
}

static inline bool
has_element(struct input *in)
{
	int next = next_in_array(in);

	return next >= 0 && !json_closes(next);
}

static COLD void
count_bad_cell(struct rows *rows, uint64_t offset, const char *what)
{
	input_at_byte(rows->in, offset);
	diag_damage(
	    rows->in->diag, "firefox.bad_cells", "expected %s in a table; skipped it", what);
}

/* A stray comma is passed over as a value, so that a loop always goes on. */
static bool
take_value(struct rows *rows, struct input *in, struct str *text)
{
	if (!skim_frame(in, rows->path, text)) {
		in->at = in->end;
		return false;
	}
	in->at += !text->len;
	return true;
}

static NOINLINE bool
take_any_number(struct rows *rows, struct input *in, enum cell_type type, int64_t *cell)
{
	uint64_t offset = input_offset(in);
	struct str text;
	int128 value;

	if (!take_value(rows, in, &text))
		return false;
	*cell = NO_CELL;
	if (parse_scaled(text, type == CELL_AMOUNT ? AMOUNT_PLACES : 0, &value) &&
	    value > NO_CELL && value <= INT64_MAX)
		*cell = (int64_t)value;
	else if (!str_equal(text, STR("null")))
		count_bad_cell(rows, offset, "a number in range");
	return true;
}

/* The end of a number in the usual spelling, or of null; or NULL. Zeros follow the window. */
ALWAYS_INLINE const char *
take_usual_number(const char *at, enum cell_type type, int64_t *cell)
{
	uint64_t number = 0;
	int128 value;

	if (is_digit(*at) && type == CELL_WHOLE) {
		take_eight_digits(&at, &number);
		*cell = (int64_t)number;
	} else if (is_digit(*at)) {
		if (!(at = take_decimal(at, AMOUNT_PLACES, &value)) || value > INT64_MAX)
			return NULL;
		*cell = (int64_t)value;
	} else if (memcmp(at, "null", 4) == 0) {
		*cell = NO_CELL;
		at += 4;
	} else {
		return NULL;
	}
	return *at == ',' || *at == ']' ? at : NULL;
}

/* These are false if the input ends first. */
ALWAYS_INLINE bool
take_number(struct rows *rows, struct input *in, enum cell_type type, int64_t *cell)
{
	const char *end = take_usual_number(in->at, type, cell);

	if (!end)
		return take_any_number(rows, in, type, cell);
	in->at = end;
	return true;
}

/* If more of its row follows, the window may move. */
static bool
take_payload(struct rows *rows, struct input *in)
{
	struct buf *kept = &rows->kept_payload;
	struct str text;

	if (!take_value(rows, in, &text))
		return false;
	if (rows->table->has_schema && *in->at != ']') {
		kept->len = 0;
		buf_add(kept, text);
		if (!buf_room(kept, INPUT_SLACK))
			return false;
		memset(kept->data + kept->len, 0, INPUT_SLACK);
		text = buf_str(kept);
	}
	rows->payload = text;
	return true;
}

ALWAYS_INLINE size_t
take_numbers(struct rows *rows, size_t column, enum cell_type type)
{
	struct input *in = &rows->cursors[column];
	int64_t *cells = rows->cells[column];
	struct number_run run = {NULL, cells, cells + rows->most, type == CELL_AMOUNT};

	while (run.cells < run.cells_end && has_element(in) &&
	    take_number(rows, in, type, run.cells)) {
		run.cells++;
		if (*in->at == ',' && is_digit(in->at[1]) &&
		    run.cells_end - run.cells >= VECTOR_WIDTH) {
			run.at = in->at;
			number_run_read(&run, rows->path);
			in->at = run.at;
		}
	}
	return (size_t)(run.cells - cells);
}

static size_t
take_column(struct rows *rows, size_t column)
{
	struct input *in = &rows->cursors[column];

	switch (rows->table->columns[column].type) {
	case CELL_WHOLE:
		return take_numbers(rows, column, CELL_WHOLE);
	case CELL_AMOUNT:
		return take_numbers(rows, column, CELL_AMOUNT);
	default:
		return has_element(in) && take_payload(rows, in);
	}
}

static void
take_columns(struct rows *rows)
{
	size_t counts[MOST_COLUMNS];

	for (size_t i = 0; i < MOST_COLUMNS; i++) {
		counts[i] = rows->is_open[i] ? take_column(rows, i) : 0;
		rows->is_open[i] = counts[i] == rows->most;
		rows->count = MAX(rows->count, counts[i]);
	}
	for (size_t i = 0; rows->count && rows->table->columns[i].key; i++) {
		for (size_t row = counts[i]; row < rows->count; row++)
			rows->cells[i][row] = NO_CELL;
	}
}

ALWAYS_INLINE bool
take_cell(struct rows *rows, struct input *in, size_t place)
{
	size_t column = place < sizeof rows->column_at ? rows->column_at[place] : 0;
	int64_t unused;
	struct str text;

	if (!column--) {
		const char *end = take_usual_number(in->at, CELL_AMOUNT, &unused);

		in->at = end ? end : in->at;
		return end || take_value(rows, in, &text);
	}
	switch (rows->table->columns[column].type) {
	case CELL_WHOLE:
		return take_number(rows, in, CELL_WHOLE, &rows->cells[column][rows->count]);
	case CELL_AMOUNT:
		return take_number(rows, in, CELL_AMOUNT, &rows->cells[column][rows->count]);
	default:
		return take_payload(rows, in);
	}
}

/* Rows are known by their numbers, so one that is damaged keeps its own. */
static bool
take_row(struct rows *rows, struct input *in)
{
	struct str text;

	for (size_t i = 0; i < MOST_COLUMNS; i++)
		rows->cells[i][rows->count] = NO_CELL;
	if (*in->at != '[') {
		count_bad_cell(rows, input_offset(in), "a row");
		return take_value(rows, in, &text);
	}
	in->at++;
	for (size_t place = 0;; place++) {
		int next = next_in_array(in);

		if (next < 0 || json_closes(next) || !take_cell(rows, in, place))
			return json_closes(next);
	}
}

bool
gecko_rows_next(struct rows *rows)
{
	struct input *in = rows->cursors;

	rows->count = rows->payload.len = 0;
	if (!rows->table->has_schema)
		take_columns(rows);
	while (rows->table->has_schema && rows->is_open[0] && rows->count < rows->most)
		rows->count += rows->is_open[0] = has_element(in) && take_row(rows, in);
	return rows->count && !in->diag->stopped;
}
