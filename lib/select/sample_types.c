#include "select/sample_types.h"

#include "select/pattern.h"

#define MOST_LISTED 8

struct sample_type {
	struct text name;
	struct buf unit;
	const struct sample_type *counter; /* the value that counts what this one weighs, or NULL */
	bool matches;
};

struct sample_types
sample_types_new(const char *word, struct diag *diag)
{
	return (struct sample_types){word && is_sample_pattern(word) ? word : NULL,
	    table_new(sizeof(struct sample_type), diag), NULL, buf_new(diag), buf_new(diag),
	    buf_new(diag)};
}

void
sample_types_free(struct sample_types *types)
{
	TABLE_EACH (struct sample_type, type, &types->all)
		buf_free(&type->unit);
	table_free(&types->all);
	BUFS_FREE(&types->preferred, &types->text, &types->scratch);
}

bool
sample_types_match(struct sample_types *types, struct text type, struct text unit)
{
	if (!types->pattern)
		return false;
	text_keep(&types->text, type);
	buf_add_byte(&types->text, '/');
	text_add(&types->text, unit);
	return text_matches(type, types->pattern, &types->scratch) ||
	    text_matches(unit, types->pattern, &types->scratch) ||
	    text_matches(text_in(&types->text), types->pattern, &types->scratch);
}

static bool
is_count(struct text unit)
{
	return text_equal(unit, EV_UNIT_COUNT) || text_equal(unit, EV_UNIT_SAMPLES);
}

/*
 * Profiles give a count before what it counts: "contentions, delay", or "alloc_objects,
 * alloc_space, inuse_objects, inuse_space". Of two counts in a row, as in "samples, cycles", the
 * second is a weight.
 */
void
sample_types_note(struct sample_types *types, const struct ev *ev)
{
	const struct sample_type *counter = NULL;
	struct text fields = ev->fields;
	bool follows_count = false;
	bool added;

	if (ev->kind == EV_FACT && text_equal(ev->name, EV_PREFER_FACT))
		text_keep(&types->preferred, ev_unquoted(ev_find_field(fields, EV_UNIT_SAMPLES)));
	if (ev->kind != EV_FACT || !text_equal(ev->name, EV_UNITS_FACT))
		return;
	for (struct ev_field field; ev_next_field(&fields, &field);) {
		struct sample_type *type = table_add(&types->all, text_str(field.key), &added);

		if (!type)
			return;
		if (added)
			*type = (struct sample_type){
			    text_trusted(table_key(&types->all, type)), buf_new(types->text.diag)};

		struct text unit = text_keep(&type->unit, ev_unquoted(field.value));
		if (is_count(unit) && !follows_count)
			counter = type;
		follows_count = is_count(unit);
		type->counter = counter;
		type->matches = sample_types_match(types, type->name, unit);
		if (type->matches)
			types->picked = type;
	}
}

uint32_t
sample_types_rank(const struct sample_types *types, struct text type)
{
	for (struct str rest = buf_str(&types->preferred); rest.len && type.len;) {
		size_t len = rest.len - str_find(rest, STR(",")).len;

		if (str_equal((struct str){rest.ptr, len}, text_str(type)))
			return (uint32_t)rest.len;
		rest = str_after(rest, MIN(len + 1, rest.len));
	}
	return 0;
}

static const struct sample_type *
find_type(const struct sample_types *types, struct text name)
{
	return name.len && table_count(&types->all) ? table_find(&types->all, text_str(name))
						    : NULL;
}

void
sample_types_reweigh(struct sample_types *types, const struct ev *ev, struct ev_sample *sample)
{
	const struct sample_type *own = types->picked ? find_type(types, sample->type) : NULL;
	ev_weight weight;

	if (own && !own->matches &&
	    ev_parse_weight(ev_find_field(ev->fields, types->picked->name), &weight)) {
		sample->type = types->picked->name;
		sample->unit = text_in(&types->picked->unit);
		sample->weight = weight;
	}
}

struct text
sample_types_unit(const struct sample_types *types, struct text name)
{
	const struct sample_type *type = find_type(types, name);

	return type ? text_in(&type->unit) : TEXT("");
}

ev_weight
sample_types_count(const struct sample_types *types, const struct ev *ev,
    const struct ev_sample *sample, struct text value)
{
	const struct sample_type *type = find_type(types, value.len ? value : sample->type);
	ev_weight count;

	if (type && type->counter &&
	    ev_parse_weight(ev_find_field(ev->fields, type->counter->name), &count))
		return count;
	return !value.len && text_equal(sample->unit, EV_UNIT_SAMPLES) ? sample->weight
								       : EV_WEIGHT_ONE;
}

void
sample_types_describe(const struct sample_types *types, struct buf *to, struct nearest *nearest)
{
	size_t count = table_count(&types->all);

	for (size_t i = 0; i < count; i++) {
		const struct sample_type *type = table_at(&types->all, i);

		nearest_offer(nearest, text_str(type->name));
		if (count == 1 || i >= MOST_LISTED)
			continue;
		buf_add(to, i ? STR(", ") : STR("; its samples have "));
		text_add(to, type->name);
	}
	buf_add(to, count > MOST_LISTED ? STR(" and more") : STR(""));
}
