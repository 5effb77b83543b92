#include "format/speedscope/outline.h"

#include "base/utf8.h"

static uint32_t
keep_text(struct outline *outline, struct str bytes)
{
	struct text text = text_of(&outline->text, bytes);

	return text.len ? interner_add(&outline->texts, text_str(text)) + 1 : 0;
}

static uint32_t
take_text(struct outline *outline, struct json_walk *walk)
{
	bool is_null = json_peek(walk->in) == 'n';
	struct str text;

	return json_walk_text(walk, &text) && !is_null
	    ? keep_text(outline, json_unescape(text, &outline->bytes))
	    : 0;
}

static uint32_t
text_member(struct outline *outline, const struct json *json, json_token *frame, struct str key)
{
	json_token *value = json_member(json, frame, key);

	return value && value->type == JSMN_STRING
	    ? keep_text(outline, json_bytes(json, value, &outline->bytes))
	    : 0;
}

/* Frames are known by their places, so one that is damaged keeps its own. */
static void
read_frames(struct outline *outline, struct json_walk *walk)
{
	const struct json *json = &walk->json;

	while (json_walk_element(walk)) {
		json_token *record = json_walk_record(walk);

		if (!record)
			record = json_walk_salvage(walk, "a frame", STR("name"));

		struct outline_frame frame = {text_member(outline, json, record, STR("name")),
		    text_member(outline, json, record, STR("file")), .is_known = record != NULL};
		parse_index(member_span(json, record, STR("line")), &frame.line);
		parse_index(member_span(json, record, STR("col")), &frame.column);
		BUF_PUSH(&outline->frames, frame);
	}
}

static uint64_t
skip_array(struct json_walk *walk)
{
	uint64_t inside = json_peek(walk->in) == '[' ? input_offset(walk->in) + 1 : 0;

	if (inside)
		walk->lost = !json_skip(walk->in);
	else
		json_walk_skip(walk);
	return inside;
}

static void
read_profile(struct outline *outline, struct json_walk *walk)
{
	struct outline_profile profile = {0};

	while (json_walk_key(walk)) {
		if (json_walk_key_is(walk, STR("name")))
			profile.name = take_text(outline, walk);
		else if (json_walk_key_is(walk, STR("unit")))
			profile.unit = take_text(outline, walk);
		else if (json_walk_key_is(walk, STR("startValue")))
			profile.start = take_text(outline, walk);
		else if (json_walk_key_is(walk, STR("endValue")))
			profile.end = take_text(outline, walk);
		else if (json_walk_key_is(walk, STR("events")))
			profile.events = skip_array(walk);
		else if (json_walk_key_is(walk, STR("samples")))
			profile.samples = skip_array(walk);
		else if (json_walk_key_is(walk, STR("weights")))
			profile.weights = skip_array(walk);
		else
			json_walk_skip(walk);
	}
	if (profile.events || profile.samples)
		BUF_PUSH(&outline->profiles, profile);
	else if (!walk->lost)
		diag_damage(walk->in->diag, "speedscope.bad_profiles",
		    "a profile has no \"events\" or \"samples\"; skipped it");
}

static void
read_profiles(struct outline *outline, struct json_walk *walk)
{
	outline->has_profiles = true;
	while (json_walk_element(walk)) {
		if (json_accept(walk->in, '{'))
			read_profile(outline, walk);
		else
			json_walk_lose(walk, "a profile");
	}
}

static void
read_shared(struct outline *outline, struct json_walk *walk)
{
	while (json_walk_key(walk)) {
		if (json_walk_enter(walk, STR("frames"), '['))
			read_frames(outline, walk);
		else
			json_walk_skip(walk);
	}
}

struct outline
outline_read(struct json_walk *walk)
{
	struct diag *diag = walk->in->diag;
	struct outline outline = {.texts = interner_new(diag)};

	outline.frames = outline.profiles = outline.text = outline.bytes = buf_new(diag);
	input_accept(walk->in, STR(UTF8_BOM));
	if (!json_accept(walk->in, '{'))
		json_walk_lose(walk, "an object");
	while (json_walk_key(walk)) {
		if (json_walk_enter(walk, STR("profiles"), '['))
			read_profiles(&outline, walk);
		else if (json_walk_enter(walk, STR("shared"), '{'))
			read_shared(&outline, walk);
		else if (json_walk_key_is(walk, STR("name")))
			outline.name = take_text(&outline, walk);
		else
			json_walk_skip(walk);
	}
	if (!walk->lost && json_peek(walk->in) >= 0)
		json_walk_lose(walk, "nothing after the object");
	return outline;
}

void
outline_free(struct outline *outline)
{
	interner_free(&outline->texts);
	BUFS_FREE(&outline->frames, &outline->profiles, &outline->text, &outline->bytes);
}
