#include "report/info/group_keys.h"

#include "ev/sample.h"
#include "ev/value.h"

#define MOST_KEYS_KEPT 500
#define LONGEST_KEY 40
#define MOST_VALUES 64 /* a key with more makes too long a table */
#define LEAST_REPEATS 3
#define RAREST 200 /* one in so many of the events with the commonest key */

struct key_values {
	uint64_t events;
	uint32_t hashes[MOST_VALUES];
	size_t count;
	bool is_ruled_out, has_words;
};

struct group_keys
group_keys_new(struct diag *diag)
{
	return (struct group_keys){table_new(sizeof(struct key_values), diag)};
}

/* NULL for one that is not kept. */
static struct key_values *
values_of(struct group_keys *keys, struct text key)
{
	if (key.len > LONGEST_KEY)
		return NULL;
	return table_count(&keys->keys) < MOST_KEYS_KEPT
	    ? table_add(&keys->keys, text_str(key), NULL)
	    : table_find(&keys->keys, text_str(key));
}

static void
add_value(struct key_values *values, struct text value)
{
	uint32_t hash = (uint32_t)stable_hash(text_str(value), 0);

	values->events++;
	for (size_t i = 0; i < values->count; i++) {
		if (values->hashes[i] == hash)
			return;
	}
	values->is_ruled_out = values->count == MOST_VALUES;
	if (!values->is_ruled_out)
		values->hashes[values->count++] = hash;
	values->has_words |= ev_value_type(&value) == EV_TEXT && value.len && !is_digit(*value.ptr);
}

void
group_keys_look(struct group_keys *keys, const struct ev *ev)
{
	struct text fields = ev->fields;
	bool is_sample = ev_has_stack(ev);

	if (keys->heeds_only_samples && !is_sample)
		return;
	for (struct ev_field field; ev_next_field(&fields, &field);) {
		bool is_category = !is_sample && text_equal(field.key, TEXT("@cat"));
		struct key_values *values = is_category || !ev_is_attr(&field)
		    ? values_of(keys, is_category ? TEXT("category") : field.key)
		    : NULL;

		keys->has_sources |= text_equal(field.key, TEXT("@source"));
		if (values && !values->is_ruled_out)
			add_value(values, field.value);
	}
}

void
group_keys_rule_out(struct group_keys *keys, struct text fields)
{
	for (struct ev_field field; ev_next_field(&fields, &field);) {
		struct key_values *values = values_of(keys, field.key);

		if (values)
			values->is_ruled_out = true;
	}
}

struct candidate_key {
	struct str key;
	const struct key_values *values;
};

/* Words tell more than numbers do. */
static int
best_first(const void *a, const void *b)
{
	const struct candidate_key *left = a;
	const struct candidate_key *right = b;

	if (left->values->has_words != right->values->has_words)
		return left->values->has_words ? -1 : 1;
	if (left->values->events != right->values->events)
		return left->values->events > right->values->events ? -1 : 1;
	return str_compare(left->key, right->key);
}

/* A number that only names a thing, or a place in its source, makes rows that say nothing. */
static bool
is_worth_it(struct str key, const struct key_values *values, uint64_t most_events)
{
	bool is_id = str_ends(key, STR("id")) || str_ends(key, STR("Id")) ||
	    str_equal(key, STR("line")) || str_equal(key, STR("column"));

	return !values->is_ruled_out && values->count > 1 &&
	    values->events >= LEAST_REPEATS * values->count &&
	    values->events * RAREST >= most_events && (values->has_words || !is_id);
}

void
group_keys_finish(struct group_keys *keys, struct buf *to)
{
	struct buf list = buf_new(to->diag);
	uint64_t most_events = 0;

	TABLE_EACH (const struct key_values, values, &keys->keys)
		most_events = MAX(most_events, values->events);
	TABLE_EACH (const struct key_values, values, &keys->keys) {
		struct candidate_key candidate = {table_key(&keys->keys, values), values};

		if (is_worth_it(candidate.key, values, most_events))
			BUF_PUSH(&list, candidate);
	}
	BUF_SORT(&list, struct candidate_key, best_first);
	BUF_EACH (const struct candidate_key, candidate, &list) {
		buf_add_byte(to, '\t');
		buf_add(to, candidate->key);
	}
	buf_add(to, keys->has_sources ? STR("\tsource_line\tsource_file") : STR(""));
	buf_free(&list);
	table_free(&keys->keys);
}
