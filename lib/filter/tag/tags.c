#include "filter/tag/tags.h"

#include "ev/args.h"
#include "ev/fields.h"
#include "ev/sample.h"
#include "ev/value.h"

/* Makes `start` the start of an argument whose key is `key`, and any `part` after a dot. */
static void
make_start(struct buf *start, struct str key, const char *part, struct diag *diag)
{
	struct buf whole = buf_new(diag);

	text_of(&whole, key);
	if (part) {
		text_add(&whole, TEXT("."));
		text_add_bytes(&whole, str_from(part));
	}
	*start = buf_new(diag);
	ev_add_literal(start, text_in(&whole), TEXT(""));
	buf_free(&whole);
}

static struct rule_state *
add_rule(struct tags *tags, enum context_kind kind, enum reach reach)
{
	tags->rules[tags->count].kind = kind;
	tags->rules[tags->count].reach = reach;
	tags->states[tags->count].search = key_search_new(tags->data.diag);
	return &tags->states[tags->count++];
}

static void
add_given_rule(struct tags *tags, const struct tag_rule *rule, struct diag *diag)
{
	struct rule_state *state = add_rule(tags, CONTEXT_PATTERN, rule->context.reach);
	struct buf key = buf_new(diag);

	tags->rules[tags->count - 1].selector = rule->context.selector;
	key_search_add_tests(&state->search, &rule->context.selector);
	buf_add(&key, str_from(rule->key ? rule->key : "within"));
	if (!rule->key && tags->count > 1)
		text_add_uint(&key, tags->count);
	make_start(&state->name, buf_str(&key), NULL, diag);
	make_start(&state->number, buf_str(&key), "number", diag);
	state->copied_count = rule->copied_count;
	for (size_t i = 0; i < rule->copied_count; i++) {
		make_start(&state->copied[i], buf_str(&key), rule->copied[i], diag);
		state->copied_keys[i] = buf_new(diag);
		key_search_add(
		    &state->search, text_of(&state->copied_keys[i], str_from(rule->copied[i])));
	}
	buf_free(&key);
}

bool
tags_open(struct tags *tags, const struct tag_options *options, const struct ev_tracks *tracks,
    struct diag *diag)
{
	tags->data = tags->recent = buf_new(diag);
	for (size_t i = 0; i < options->rule_count; i++)
		add_given_rule(tags, &options->rules[i], diag);
	if (options->steps)
		make_start(
		    &add_rule(tags, CONTEXT_STEP, REACH_INPUT)->number, STR("step"), NULL, diag);

	/* PyTorch's backward pass runs on another thread than the annotation around it. */
	if (options->launches)
		make_start(&add_rule(tags, CONTEXT_ANNOTATION, REACH_PROCESS)->name,
		    STR("annotation"), NULL, diag);
	return contexts_open(&tags->contexts, tags->rules, tags->count, tracks, diag);
}

void
tags_free(struct tags *tags)
{
	for (struct rule_state *state = tags->states; state < tags->states + tags->count; state++) {
		BUFS_FREE(&state->name, &state->number);
		key_search_free(&state->search);
		for (size_t i = 0; i < state->copied_count; i++)
			BUFS_FREE(&state->copied[i], &state->copied_keys[i]);
	}
	contexts_free(&tags->contexts);
	BUFS_FREE(&tags->data, &tags->recent);
}

static void
add_name(struct buf *to, struct text start, struct text name)
{
	text_add(to, start);
	if (ev_value_needs_quote(text_str(name)))
		text_add(to, TEXT("'"));
	text_add(to, name);
}

static struct str
data_of(struct tags *tags, struct rule_state *state, const struct ev *slice)
{
	struct buf *data = &tags->data;

	data->len = 0;
	if (state->name.len)
		add_name(data, text_in(&state->name), slice->name);
	for (size_t i = 0; i < state->copied_count; i++) {
		struct text value = ev_find_field(slice->fields, text_in(&state->copied_keys[i]));

		if (!value.ptr)
			continue;
		state->was_copied[i] = true;
		text_add(data, text_in(&state->copied[i]));
		text_add(data, value);
	}
	return buf_str(data);
}

static bool
passes_tests(struct tags *tags, size_t rule, const struct ev *slice)
{
	const struct selector *selector = &tags->rules[rule].selector;

	key_search_see(&tags->states[rule].search, slice);
	if (!set_has(selector->keys, KEY_ARGUMENT) ||
	    selector_passes(selector, SET_OF(KEY_ARGUMENT), slice, &tags->data))
		return true;
	tags->states[rule].has_failed_tests = true;
	return false;
}

void
tags_offer(struct tags *tags, const struct ev *slice, const struct site *site,
    const struct slice_facts *facts, uint64_t serial)
{
	for (unsigned rules = contexts_fitting(&tags->contexts, slice, facts); rules;
	     rules &= rules - 1) {
		size_t rule = (size_t)__builtin_ctz(rules);

		if (passes_tests(tags, rule, slice))
			contexts_add(&tags->contexts, rule, site, facts,
			    data_of(tags, &tags->states[rule], slice), serial);
	}
}

static void
add_op(
    const struct ev *ev, enum work_class class, const struct context_query *query, struct buf *to)
{
	if (query->launched == LAUNCH_FOUND && query->launch.operator_name.ptr) {
		add_name(to, TEXT("\top="), query->launch.operator_name);
		return;
	}
	if (!class)
		return;

	/* XLA's work says itself which op it is. */
	struct text name = ev_find_field(ev->fields, TEXT("op_name"));
	if (!name.len)
		name = ev_find_field(ev->fields, TEXT("hlo_op"));
	if (name.len)
		ev_add_literal(to, TEXT("op"), name);
}

static void
add_number(const struct rule_state *state, const struct ev *ev, uint64_t number, struct buf *to)
{
	char *at = state->number.len ? buf_room(to, state->number.len + 1 + NUMBER_SIZE) : NULL;

	if (!at)
		return;
	at = put_text(at, text_in(&state->number));

	/* A sample's numbers are what it measured. */
	if (ev_has_stack(ev))
		at = PUT(at, "'");
	buf_commit(to, put_uint(at, number));
}

static void
find_tags(struct tags *tags, const struct ev *ev, enum work_class class,
    const struct context_query *query, struct buf *to)
{
	bool on_device = layout_on_device(&tags->contexts.layout, query->site.track);

	for (size_t rule = 0; rule < tags->count; rule++) {
		const struct rule_state *state = &tags->states[rule];

		if (tags->rules[rule].kind == CONTEXT_ANNOTATION) {
			/* A device's marker has a launch too, but none of an operator's time. */
			if (!class && (query->launched != LAUNCH_FOUND || on_device))
				continue;
			add_op(ev, class, query, to);
		}

		const struct interval *found = contexts_find(&tags->contexts, rule, query);
		if (!found)
			continue;
		intervals_read(&tags->contexts.slices, found, to);
		add_number(state, ev, found->number, to);
	}
	if (class)
		ev_add_literal(to, TEXT("work"), work_class_name(class));
}

void
tags_add(struct tags *tags, const struct ev *ev, enum work_class class,
    const struct context_query *query, struct buf *to)
{
	const struct site *site = &query->site;

	if (class || query->launched != LAUNCH_NONE || ev_has_stack(ev)) {
		find_tags(tags, ev, class, query, to);
		return;
	}
	if (site->track != tags->recent_track ||
	    !time_range_holds(&tags->recent_starts, site->start)) {
		tags->contexts.slices.alike = ALL_TIMES;
		tags->recent.len = 0;
		find_tags(tags, ev, class, query, &tags->recent);
		tags->recent_track = site->track;
		tags->recent_starts = tags->contexts.slices.alike;
	}
	text_add(to, text_in(&tags->recent));
}

static void
report_failed_tests(struct tags *tags, size_t rule, struct diag *diag)
{
	const struct selector *selector = &tags->rules[rule].selector;

	tags->data.len = 0;
	selector_describe(selector, SET_OF(KEY_ARGUMENT), &tags->data);
	diag_raise(diag, STATUS_OK, "no slice that matches passes the test \"%.*s\"%s",
	    STR_ARG(buf_str(&tags->data)),
	    key_search_advice_on_tests(&tags->states[rule].search, selector));
}

void
tags_report_unmatched(struct tags *tags, struct diag *diag)
{
	for (size_t rule = 0; rule < tags->count; rule++) {
		struct rule_state *state = &tags->states[rule];

		if (!tags->contexts.matches[rule] && state->has_failed_tests)
			report_failed_tests(tags, rule, diag);
		else if (!tags->contexts.matches[rule] && tags->rules[rule].kind <= CONTEXT_STEP)
			contexts_report_unmatched(&tags->contexts, rule, STATUS_OK);
		for (size_t i = 0; tags->contexts.matches[rule] && i < state->copied_count; i++) {
			struct text key = text_in(&state->copied_keys[i]);

			if (!state->was_copied[i])
				diag_raise(diag, STATUS_OK,
				    "no slice that matches has the argument \"%.*s\"%s",
				    STR_ARG(key), key_search_advice(&state->search, key, false));
		}
	}
}
