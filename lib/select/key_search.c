#include "select/key_search.h"

#include "ev/args.h"
#include "ev/quick_hash.h"

/* Past this many, a key is kept only if it is the nearest yet to one that is sought. */
#define MOST_KEPT 1000
#define LONGEST_KEY 120
#define LIST_SIZE 300 /* in bytes */

struct sought {
	bool is_found;
	size_t distance; /* of the nearest key that was kept past MOST_KEPT */
};

struct key_search
key_search_new(struct diag *diag)
{
	return (struct key_search){
	    .keys = interner_new(diag), .sought = buf_new(diag), .text = buf_new(diag)};
}

void
key_search_free(struct key_search *search)
{
	interner_free(&search->keys);
	buf_free(&search->sought);
	buf_free(&search->text);
}

/* NULL for a key that is not sought. */
static struct sought *
sought_at(const struct key_search *search, uint32_t number)
{
	return number < BUF_COUNT(&search->sought, struct sought)
	    ? &BUF_ITEMS(&search->sought, struct sought)[number]
	    : NULL;
}

void
key_search_add(struct key_search *search, struct text key)
{
	struct sought sought = {false, SIZE_MAX};

	if (key.len && interner_add(&search->keys, text_str(key)) == search->lacking) {
		BUF_PUSH(&search->sought, sought);
		search->lacking++;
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
	struct sought *sought;

	if (interner_count(&search->keys) < MOST_KEPT)
		return key.len <= LONGEST_KEY;
	for (uint32_t i = 0; (sought = sought_at(search, i)); i++) {
		size_t distance = sought->is_found
		    ? SIZE_MAX
		    : distance_between(interner_at(&search->keys, i), key);

		is_nearest |= distance < sought->distance;
		sought->distance = MIN(sought->distance, distance);
	}
	return is_nearest;
}

/* Returns the key's number, or INTERNER_NONE. */
static NOINLINE uint32_t
note_key(struct key_search *search, struct str key)
{
	uint32_t number = interner_find(&search->keys, key);
	struct sought *sought = sought_at(search, number);

	if (sought && !sought->is_found) {
		sought->is_found = search->has_any = true;
		search->lacking--;
	}
	if (number == INTERNER_NONE && is_worth_keeping(search, key))
		number = interner_add(&search->keys, key);
	search->has_more |= number == INTERNER_NONE;
	return number;
}

void
key_search_look(struct key_search *search, struct text fields)
{
	for (struct ev_field field; ev_next_field(&fields, &field);) {
		uint16_t *recent = &search->recent[quick_hash(field.key, 0) >> 56];

		if (!*recent ||
		    !text_equal(text_trusted(interner_at(&search->keys, *recent - 1U)), field.key))
			*recent = (uint16_t)(note_key(search, text_str(field.key)) + 1);
	}
}

static bool
is_lacking(const struct key_search *search, uint32_t number)
{
	return sought_at(search, number) && !sought_at(search, number)->is_found;
}

bool
key_search_lacks(const struct key_search *search, struct text key)
{
	return is_lacking(search, interner_find(&search->keys, text_str(key)));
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

	for (uint32_t i = 0; i < interner_count(&search->keys); i++) {
		struct str key = interner_at(&search->keys, i);
		struct listed item = {distance_between(wrong, key), key};

		if (!is_lacking(search, i))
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
	uint32_t number = interner_find(&search->keys, text_str(key));

	if (!is_lacking(search, number))
		return "";

	struct str wrong = interner_at(&search->keys, number);
	struct nearest nearest =
	    takes_words ? nearest_key(wrong) : (struct nearest){.wrong = wrong};

	search->text.len = 0;
	list_keys(search, wrong, &nearest);
	if (!takes_words && key_named(wrong) != KEY_ARGUMENT)
		buf_add(&search->text,
		    STR("; here that word is an argument's key (see evtools-select(7))"));
	if (nearest.word.len) {
		buf_add(&search->text, STR("; did you mean "));
		buf_add(&search->text, nearest.word);
		buf_add_byte(&search->text, '?');
	}
	return buf_c_string(&search->text) ? search->text.data : "";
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
