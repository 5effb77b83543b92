#include "report/stat/ranking.h"

#include "base/heap.h"
#include "report/stat/subject_figures.h"

/* So few have none to spare for the most negative figure, unless it is among the largest. */
#define FEW_ROWS 3

struct row {
	int128 figure;
	const char *key;
	uint32_t number;
	uint32_t key_len : 31;
	uint32_t comes_last : 1;
};

struct ranking
ranking_new(const struct stat_options *options, struct diag *diag)
{
	return (struct ranking){options, false, buf_new(diag), 0, 0};
}

void
ranking_free(struct ranking *ranking)
{
	buf_free(&ranking->rows);
}

static struct text
key_of(const struct row *row)
{
	return (struct text){row->key, row->key_len};
}

static int128
size_of(int128 figure)
{
	return figure < 0 && figure != NO_FIGURE ? -figure : figure;
}

static bool
is_greater(const void *a, const void *b)
{
	const struct row *left = a;
	const struct row *right = b;

	if (left->figure != right->figure)
		return left->figure > right->figure;
	return str_compare(text_str(key_of(left)), text_str(key_of(right))) < 0;
}

static bool
is_larger(const void *a, const void *b)
{
	int128 left = size_of(((const struct row *)a)->figure);
	int128 right = size_of(((const struct row *)b)->figure);

	return left != right ? left > right : is_greater(a, b);
}

static bool
is_more_negative(const void *a, const void *b)
{
	int128 left = ((const struct row *)a)->figure;
	int128 right = ((const struct row *)b)->figure;

	return (left < 0) != (right < 0) ? left < 0 : is_larger(a, b);
}

static bool
before_by_figure(const void *a, const void *b)
{
	const struct row *left = a;
	const struct row *right = b;

	return left->comes_last != right->comes_last ? right->comes_last : is_greater(a, b);
}

/* Consumes a run of digits, and returns it without leading zeros. */
static struct str
take_digits(struct str *s)
{
	struct str digits = str_digits(*s);

	*s = str_after(*s, digits.len);
	while (digits.len && *digits.ptr == '0')
		digits = str_after(digits, 1);
	return digits;
}

static int
compare_texts(struct str a, struct str b)
{
	while (a.len && b.len) {
		if (is_digit(*a.ptr) && is_digit(*b.ptr)) {
			struct str left = take_digits(&a);
			struct str right = take_digits(&b);

			if (left.len != right.len)
				return left.len < right.len ? -1 : 1;
			if (!str_equal(left, right))
				return str_compare(left, right);
		} else if (*a.ptr == *b.ptr) {
			a = str_after(a, 1);
			b = str_after(b, 1);
		} else {
			break;
		}
	}
	return str_compare(a, b);
}

static bool
parse_cell(struct str cell, int128 *number)
{
	uint64_t address;

	if (!cell.len || (!is_digit(*cell.ptr) && *cell.ptr != '-'))
		return false;
	if (!parse_hex(cell, &address))
		return parse_scaled(cell, FIGURE_PLACES, number);
	*number = address * FIGURE_ONE;
	return true;
}

static int
compare_cells(struct str a, struct str b)
{
	int128 left, right;
	bool a_is_number = parse_cell(a, &left);
	bool b_is_number = parse_cell(b, &right);

	if (a_is_number != b_is_number)
		return a_is_number ? -1 : 1;

	int order = a_is_number ? (left > right) - (left < right) : compare_texts(a, b);
	return order ? order : str_compare(a, b);
}

/* Cell by cell: numbers by their value, and in other text each run of digits as a number. */
static int
compare_keys(struct text a, struct text b)
{
	int order = 0;

	while (!order && (a.len || b.len))
		order = compare_cells(text_str(take_cell(&a)), text_str(take_cell(&b)));
	return order;
}

static bool
before_by_key(const void *a, const void *b)
{
	const struct row *left = a;
	const struct row *right = b;

	if (left->comes_last != right->comes_last)
		return right->comes_last;
	return compare_keys(key_of(left), key_of(right)) < 0;
}

void
ranking_add(struct ranking *ranking, uint32_t number, struct text key, int128 figure, bool may_lead)
{
	const struct stat_options *options = ranking->options;
	bool comes_last = (!may_lead && !options->sorts_by_key) ||
	    ((options->sheet.form == SHEET_ALIGNED || options->sorts_by_key) &&
		keys_lack_values(&options->keys, key));
	struct row row = {figure, key.ptr, number, key.len & INT32_MAX, comes_last};

	BUF_PUSH(&ranking->rows, row);
	ranking->count++;
	ranking->greatest = MAX(ranking->greatest, size_of(figure));
}

size_t
ranking_left(const struct ranking *ranking)
{
	return BUF_COUNT(&ranking->rows, struct row);
}

uint32_t
ranking_at(const struct ranking *ranking, size_t index)
{
	return BUF_ITEMS(&ranking->rows, struct row)[index].number;
}

/* In place: the heap grows over the rows that it has taken. */
ALWAYS_INLINE void
make_heap(struct buf *rows, heap_order *before)
{
	size_t count = BUF_COUNT(rows, struct row);

	rows->len = 0;
	for (size_t i = 0; i < count; i++) {
		struct row row = BUF_ITEMS(rows, struct row)[i];

		heap_push(rows, &row, sizeof row, before);
	}
}

/* Moves rows to `kept`, the first in an order, until it has `count`. */
static void
move_first(struct buf *rows, struct buf *kept, size_t count, heap_order *before)
{
	make_heap(rows, before);
	while (BUF_COUNT(kept, struct row) < count && !kept->diag->stopped) {
		BUF_PUSH(kept, *BUF_ITEMS(rows, struct row));
		heap_pop(rows, sizeof(struct row), before);
	}
}

static bool
has_negative(const struct buf *rows)
{
	BUF_EACH (struct row, row, rows) {
		if (row->figure < 0)
			return true;
	}
	return false;
}

static void
shorten(struct ranking *ranking, size_t room)
{
	struct buf *rows = &ranking->rows;
	struct buf kept = buf_new(rows->diag);

	if (ranking->options->sorts_by_key) {
		move_first(rows, &kept, room, before_by_key);
	} else {
		move_first(rows, &kept, MIN(room, (size_t)1), before_by_figure);
		if (ranking->is_signed && room > FEW_ROWS && has_negative(rows))
			move_first(rows, &kept, 2, is_more_negative);
		move_first(rows, &kept, room, ranking->is_signed ? is_larger : is_greater);
	}
	buf_free(rows);
	*rows = kept;
}

void
ranking_keep(struct ranking *ranking, size_t room)
{
	if (room < ranking_left(ranking))
		shorten(ranking, room);
	if (ranking->options->sorts_by_key)
		make_heap(&ranking->rows, before_by_key);
	else
		make_heap(&ranking->rows, before_by_figure);
}

bool
ranking_next(struct ranking *ranking, uint32_t *number)
{
	if (!ranking->rows.len || ranking->rows.diag->stopped)
		return false;
	*number = BUF_ITEMS(&ranking->rows, struct row)->number;
	if (ranking->options->sorts_by_key)
		heap_pop(&ranking->rows, sizeof(struct row), before_by_key);
	else
		heap_pop(&ranking->rows, sizeof(struct row), before_by_figure);
	return true;
}
