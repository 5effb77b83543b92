#include "format/chrome/read/plan.h"

#include "format/chrome/read/samples.h"
#include "format/chrome/read/timed.h"
#include "select/kind.h"

struct planner {
	struct chrome_record record;
	const struct json *json;
	struct buf *plans;
	struct buf text; /* for the next part */
	json_token *inside; /* the last token taken of a container */
	enum ev_kind kind;
	bool omits_arguments;
	bool is_possible;
};

static uint16_t
index_of(struct planner *planner, json_token *token)
{
	if (!token)
		return 0;
	planner->is_possible &= json_is_value(planner->json, token);
	return (uint16_t)(token - BUF_ITEMS(&planner->json->tokens, json_token));
}

static uint16_t
index_of_number(struct planner *planner, json_token *token)
{
	planner->is_possible &= token && token->type == JSMN_PRIMITIVE;
	return index_of(planner, token);
}

static bool
says(const struct planner *planner, json_token *token, struct str word)
{
	return token && str_equal(json_span(planner->json, token), word);
}

/* Ends the text so far with a value. */
static void
add_value(struct planner *planner, json_token *token, enum plan_use use)
{
	struct str text = buf_str(&planner->text);

	do {
		struct plan_part part = {.len = (uint8_t)MIN(text.len, VECTOR_WIDTH)};

		put_bytes(part.text, text.ptr, part.len);
		text = str_after(text, part.len);
		if (!text.len && token) {
			part.value = index_of(planner, token);
			part.use = (uint8_t)(token->type == JSMN_STRING ? use : USE_NUMBER);
		}
		BUF_PUSH(planner->plans, part);
	} while (text.len);
	planner->text.len = 0;
}

static void
add_inner_scalar(void *context, struct buf *to, struct str text, jsmntype_t type)
{
	struct planner *planner = context;
	struct str quote = type == JSMN_STRING ? STR("\"") : STR("");

	while (json_is_container(++planner->inside))
		continue;
	buf_add(to, quote);
	if (json_is_value(planner->json, planner->inside))
		add_value(planner, planner->inside, USE_INSIDE);
	else
		buf_add(to, text);
	buf_add(to, quote);
}

static void
add_arg(struct planner *planner, struct text key, json_token *value, bool is_series)
{
	struct str text = json_span(planner->json, value);

	if (planner->omits_arguments)
		return;
	planner->is_possible &= !is_series || value->type != JSMN_STRING;
	ev_add_literal(&planner->text, key, TEXT(""));
	planner->inside = value;
	if (json_is_container(value))
		json_add_container(&planner->text, text, add_inner_scalar, planner);
	else if (json_is_value(planner->json, value))
		add_value(planner, value, USE_ARGUMENT);
	else
		buf_add(&planner->text, text);
}

static void
add_qualifier(struct planner *planner, json_token *qualifier)
{
	if (qualifier) {
		add_value(planner, qualifier, USE_ATTRIBUTE);
		buf_add_byte(&planner->text, ':');
	}
}

/* Returns whether the id is local to its process. */
static bool
add_id(struct planner *planner)
{
	const struct chrome_members *has = &planner->record.has;
	json_token *local = json_member(planner->json, has->id2, STR("local"));
	json_token *global = json_member(planner->json, has->id2, STR("global"));
	json_token *id = local ? local : global ? global : has->id;
	bool is_flow = ev_is_flow(planner->kind);

	if (!id) {
		planner->is_possible &= !is_flow && !has->scope;
		return false;
	}
	buf_add(&planner->text, STR("\t@id="));
	if (is_flow) {
		planner->is_possible &= !local;
		add_qualifier(planner, has->cat);
		add_qualifier(planner, has->name);
	}
	add_qualifier(planner, has->scope);
	add_value(planner, id, USE_ATTRIBUTE);
	return local;
}

static void
add_attrs(struct planner *planner)
{
	const struct chrome_members *has = &planner->record.has;
	enum ev_kind kind = planner->kind;

	if (has->cat) {
		buf_add(&planner->text, STR("\t@cat="));
		add_value(planner, has->cat, USE_ATTRIBUTE);
	}
	if (kind == EV_INSTANT && says(planner, has->s, STR("p")))
		ev_add_attr(&planner->text, TEXT("scope"), TEXT("process"));
	else if (kind == EV_COUNTER || ev_is_flow(kind))
		add_id(planner);
	else if (kind == EV_INSTANT ? says(planner, has->s, STR("g"))
				    : ev_is_async(kind) && !add_id(planner))
		ev_add_attr(&planner->text, TEXT("scope"), TEXT("global"));
	if (kind == EV_FLOW_FINISH && !says(planner, has->bp, STR("e")))
		ev_add_attr(&planner->text, TEXT("bind"), TEXT("next"));
}

static void
add_args(struct planner *planner)
{
	const struct chrome_members *has = &planner->record.has;
	bool is_counter = planner->kind == EV_COUNTER;

	if (has->args && has->args->type == JSMN_OBJECT) {
		JSON_EACH (member, has->args) {
			struct str key = json_span(planner->json, member);

			planner->is_possible &= !str_starts(key, STR("@"));
			add_arg(planner, text_trusted(key), member + 1, is_counter);
		}
	}
	if (has->tts && !is_counter)
		add_arg(planner, TEXT("tts"), has->tts, true);
	if (has->tdur && !is_counter)
		add_arg(planner, TEXT("tdur"), has->tdur, true);
	if (has->cname && !is_counter)
		add_arg(planner, TEXT("cname"), has->cname, false);
}

static bool
make_plan(void *context, struct json_chunk *chunk)
{
	struct planner *planner = context;
	const struct chrome_members *has = &planner->record.has;
	size_t start = chunk->plans.len;

	if (!planner->kind || has->bind_id || chrome_held_profile(&planner->record) ||
	    !BUF_NEW(&chunk->plans, struct plan))
		return false;
	add_attrs(planner);
	add_args(planner);
	if (planner->text.len)
		add_value(planner, NULL, USE_NUMBER);
	*(struct plan *)(void *)(chunk->plans.data + start) =
	    (struct plan){.time = index_of_number(planner, has->ts),
		.duration = planner->kind == EV_SLICE ? index_of_number(planner, has->dur) : 0,
		.process = index_of(planner, has->pid),
		.track = planner->kind == EV_COUNTER ? 0 : index_of(planner, has->tid),
		.name = index_of(planner, has->name),
		.flow_category = ev_is_flow(planner->kind) ? index_of(planner, has->cat) : 0,
		.part_count = (uint16_t)((chunk->plans.len - start - sizeof(struct plan)) /
		    sizeof(struct plan_part)),
		.kind = (uint8_t)planner->kind};
	return planner->is_possible;
}

/* 0 for the old async phases, whose ids hold their names, as for those that have no kind. */
static enum ev_kind
kind_of(struct str phase)
{
	enum ev_kind kind = phase.len == 1 ? chrome_kind_of(*phase.ptr) : 0;

	return ev_is_async(kind) && (char)kind != *phase.ptr ? 0 : kind;
}

bool
chrome_learn_shape(struct json_chunk *chunk, json_token *root)
{
	const struct plan_options *options = chunk->options;
	struct diag *diag = chunk->plans.diag;
	struct planner planner = {chrome_record_new(&chunk->json, diag), &chunk->json,
	    &chunk->plans, chunk->scratch[0], .is_possible = true};
	const struct chrome_members *has = &planner.record.has;

	chrome_record_find_members(&planner.record, root);
	planner.kind = kind_of(chrome_span(&planner.record.reader, has->ph));
	planner.omits_arguments = options->omits_slice_arguments &&
	    (planner.kind == EV_SLICE || planner.kind == EV_BEGIN || planner.kind == EV_END) &&
	    !json_member(&chunk->json, has->args, STR(LLVM_TOTAL_KEY));
	planner.text.len = 0;

	json_token *const fixed[] = {has->ph, has->s, has->bp};
	bool added = json_chunk_add_shape(chunk, fixed, COUNT_OF(fixed), make_plan, &planner);
	chunk->scratch[0] = planner.text;
	chrome_record_free(&planner.record);
	return added;
}
