#include "report/stat/ranking.h"

#include "base/heap.h"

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
	return (struct ranking){options, buf_new(diag), 0, 0};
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

static bool
before_by_figure(const void *a, const void *b)
{
	const struct row *left = a;
	const struct row *right = b;

	if (left->comes_last != right->comes_last)
		return right->comes_last;
	if (left->figure != right->figure)
		return left->figure > right->figure;
	return str_compare(text_str(key_of(left)), text_str(key_of(right))) < 0;
}

static bool
before_by_key(const void *a, const void *b)
{
	const struct row *left = a;
	const struct row *right = b;

	if (left->comes_last != right->comes_last)
		return right->comes_last;
	return keys_compare(key_of(left), key_of(right)) < 0;
}

void
ranking_add(struct ranking *ranking, uint32_t number, struct text key, int128 figure)
{
	const struct stat_options *options = ranking->options;
	bool comes_last = (options->sheet.form == SHEET_ALIGNED || options->sorts_by_key) &&
	    keys_lack_value(&options->keys, key);
	struct row row = {figure, key.ptr, number, key.len & INT32_MAX, comes_last};

	if (options->sorts_by_key)
		heap_push(&ranking->rows, &row, sizeof row, before_by_key);
	else
		heap_push(&ranking->rows, &row, sizeof row, before_by_figure);
	ranking->count++;
	if (!comes_last)
		ranking->greatest = MAX(ranking->greatest, figure);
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
