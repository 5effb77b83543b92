#include "select/key_search.h"

#include "ev/args.h"

/* Past this many, a key is kept only if it is the nearest yet to one that is sought. */
#define MOST_KEPT 1000
#define LONGEST_KEY 120
#define LIST_SIZE 300 /* in bytes */

struct known_key {
	bool is_lacking;
	size_t distance; /* if so, that of the nearest key that was kept past MOST_KEPT */
};

struct key_search
key_search_new(struct diag *diag)
{
	return (struct key_search){
	    .keys = table_new(sizeof(struct known_key), diag), .text = buf_new(diag)};
}

void
key_search_free(struct key_search *search)
{
	table_free(&search->keys);
	buf_free(&search->text);
}

void
key_search_add(struct key_search *search, struct text key)
{
	struct known_key *known = key.len ? table_add(&search->keys, text_str(key), NULL) : NULL;

	if (known) {
		*known = (struct known_key){true, SIZE_MAX};
		search->sought = search->lacking = table_count(&search->keys);
	}
}

void
key_search_add_tests(struct key_search *search, const struct selector *selector)
{
	for (size_t i = 0; i < selector->count; i++) {
		if (selector->tests[i].key == KEY_ARGUMENT)
			key_search_add(search, text_of(&search->text, selector->tests[i].argument));
	}
}

/* SIZE_MAX for two that are not near. */
static size_t
distance_between(struct str wrong, struct str key)
{
	struct nearest nearest = {.wrong = wrong};

	return nearest_offer(&nearest, key) ? nearest.distance : SIZE_MAX;
}

static bool
is_worth_keeping(struct key_search *search, struct str key)
{
	bool is_nearest = false;

	if (table_count(&search->keys) < MOST_KEPT)
		return key.len <= LONGEST_KEY;
	for (size_t i = 0; i < search->sought; i++) {
		struct known_key *known = table_at(&search->keys, i);
		size_t distance = known->is_lacking
		    ? distance_between(table_key(&search->keys, known), key)
		    : SIZE_MAX;

		is_nearest |= distance < known->distance;
		known->distance = MIN(known->distance, distance);
	}
	return is_nearest;
}

/* Returns the copy that is kept, or an empty text. */
static NOINLINE struct text
note_key(struct key_search *search, struct str key)
{
	struct known_key *known = table_find(&search->keys, key);

	if (!known && is_worth_keeping(search, key))
		known = table_add(&search->keys, key, NULL);
	if (!known) {
		search->has_more = true;
		return TEXT("");
	}
	search->lacking -= known->is_lacking;
	known->is_lacking = false;
	return text_trusted(table_key(&search->keys, known));
}

void
key_search_look(struct key_search *search, struct text fields)
{
	for (struct ev_field field; ev_next_field(&fields, &field);) {
		struct text key = field.key;
		const char *last = key.ptr + key.len - 1; /* for an empty key, the tab before it */
		size_t place = key.len + 5 * (size_t)*key.ptr + 17 * (size_t)*last;
		struct text *recent = &search->recent[place % COUNT_OF(search->recent)];

		if (!text_equal(*recent, key))
			*recent = note_key(search, text_str(key));
	}
}

bool
key_search_lacks(const struct key_search *search, struct text key)
{
	const struct known_key *known = table_find(&search->keys, text_str(key));

	return known && known->is_lacking;
}

struct listed {
	size_t distance;
	struct str key;
};

/* Then arguments before attributes, and each in the order of their bytes. */
static int
nearest_first(const void *a, const void *b)
{
	const struct listed *left = a;
	const struct listed *right = b;
	int is_later = str_starts(left->key, STR("@")) - str_starts(right->key, STR("@"));

	if (left->distance != right->distance)
		return left->distance < right->distance ? -1 : 1;
	return is_later ? is_later : str_compare(left->key, right->key);
}

/* Appends the keys to search->text, and offers them. */
static void
list_keys(struct key_search *search, struct str wrong, struct nearest *nearest)
{
	struct buf *to = &search->text;
	struct buf list = buf_new(to->diag);
	size_t count = 0;

	TABLE_EACH (const struct known_key, known, &search->keys) {
		struct str key = table_key(&search->keys, known);
		struct listed item = {distance_between(wrong, key), key};

		if (!known->is_lacking)
			BUF_PUSH(&list, item);
	}
	BUF_SORT(&list, struct listed, nearest_first);
	for (; count < BUF_COUNT(&list, struct listed) && to->len < LIST_SIZE; count++) {
		buf_add(to, count ? STR(", ") : STR("; the keys are "));
		buf_add(to, BUF_ITEMS(&list, struct listed)[count].key);
		nearest_offer(nearest, BUF_ITEMS(&list, struct listed)[count].key);
	}
	if (count && (search->has_more || count < BUF_COUNT(&list, struct listed)))
		buf_add(to, STR(" and more"));
	buf_free(&list);
}

const char *
key_search_advice(struct key_search *search, struct text key, bool takes_words)
{
	if (!key_search_lacks(search, key))
		return "";

	/* The caller's copy may lie in search->text. */
	struct str wrong = table_key(&search->keys, table_find(&search->keys, text_str(key)));
	struct nearest nearest =
	    takes_words ? nearest_key(wrong) : (struct nearest){.wrong = wrong};

	search->text.len = 0;
	list_keys(search, wrong, &nearest);
	if (!takes_words && key_named(wrong) != KEY_ARGUMENT)
		buf_add(&search->text,
		    STR("; here that word is an argument's key (see evtools-select(7))"));
	return buf_printf(&search->text, NEAREST_FORMAT, NEAREST_ARG(nearest)) ? search->text.data
									       : "";
}

const char *
key_search_advice_on_tests(struct key_search *search, const struct selector *selector)
{
	const char *advice = "";

	for (size_t i = 0; i < selector->count && !*advice; i++) {
		if (selector->tests[i].key == KEY_ARGUMENT)
			advice = key_search_advice(
			    search, text_of(&search->text, selector->tests[i].argument), false);
	}
	return advice;
}
