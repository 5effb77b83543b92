#include "format/chrome/read/samples.h"

enum source_kind {
	SOURCE_STACKS, /* a thread's samples; each part is the number of a stack frame */
	SOURCE_CHUNKS, /* a V8 profile; each part is the JSON of a chunk */
	SOURCE_WHOLE, /* the same, in one part */
};

struct source_of_samples {
	enum source_kind kind;
	struct buf process, thread;
};

struct sample_decoder
sample_decoder_new(struct chrome_record *record, struct diag *diag)
{
	struct sample_decoder decoder = {.record = record,
	    .sources = table_new(sizeof(struct source_of_samples), diag),
	    .stacks = profile_new(diag),
	    .key = buf_new(diag),
	    .scratch = buf_new(diag)};

	decoder.stacks.tree.has_no_root = true;
	return decoder;
}

void
sample_decoder_free(struct sample_decoder *decoder)
{
	TABLE_EACH (struct source_of_samples, source, &decoder->sources)
		BUFS_FREE(&source->process, &source->thread);
	table_free(&decoder->sources);
	sorter_close(decoder->parts);
	profile_free(&decoder->stacks);
	BUFS_FREE(&decoder->key, &decoder->scratch);
}

/* The source of a kind that has this id in the process of the record in hand. */
static struct source_of_samples *
find_source(struct sample_decoder *decoder, enum source_kind kind, struct str id)
{
	const struct ev *ev = &decoder->record->ev;
	struct diag *diag = decoder->key.diag;
	bool added;

	text_keep(&decoder->key, ev->process);
	buf_add_byte(&decoder->key, (char)kind);
	buf_add(&decoder->key, id);

	struct source_of_samples *source =
	    table_add(&decoder->sources, buf_str(&decoder->key), &added);
	if (added) {
		*source = (struct source_of_samples){kind, buf_new(diag), buf_new(diag)};
		text_add(&source->process, ev->process);
		text_add(&source->thread, ev->track);
	}
	return source;
}

/* Parts sort by source, and then by the time of the record in hand. */
static void
add_part(struct sample_decoder *decoder, const struct source_of_samples *source, struct str part)
{
	struct diag *diag = decoder->key.diag;
	struct ev_span time = ev_span_of(decoder->record->ev.time - EV_TIME_MIN);

	if (source && (decoder->parts || (decoder->parts = sorter_open(SHARE_MEDIUM, diag))))
		sorter_add_bytes(decoder->parts,
		    (struct sort_key){(int64_t)table_index(source), {time.ns, diag->position->at}},
		    part);
}

static void
add_stack_sample(struct sample_decoder *decoder)
{
	struct chrome_record *record = decoder->record;
	uint32_t node = node_tree_find(&decoder->stacks.tree,
	    &(struct node_id){json_bytes(record->reader.json, record->has.sf, &decoder->scratch)});

	add_part(
	    decoder, find_source(decoder, SOURCE_STACKS, text_str(record->ev.track)), STR_OF(node));
}

/* Chunks come from the profiler's thread. Only Profile comes from the one that was sampled. */
static void
add_chunk(struct sample_decoder *decoder, json_token *data, bool names_thread)
{
	struct chrome_record *record = decoder->record;
	json_token *id = record->has.id ? record->has.id : record->has.id2;
	struct source_of_samples *source =
	    find_source(decoder, SOURCE_CHUNKS, chrome_span(&record->reader, id));

	if (source && names_thread)
		text_keep(&source->thread, record->ev.track);
	add_part(decoder, source, chrome_span(&record->reader, data));
}

void
sample_decoder_add(struct sample_decoder *decoder)
{
	struct chrome_record *record = decoder->record;
	json_token *data = chrome_record_arg(record, STR("data"));
	bool first = text_equal(record->ev.name, TEXT("Profile"));
	bool chunk = first || text_equal(record->ev.name, TEXT("ProfileChunk"));

	if (!chrome_record_time(record))
		return;
	if (record->has.sf)
		add_stack_sample(decoder);
	else if (chunk && data && data->type == JSMN_OBJECT)
		add_chunk(decoder, data, first);
	else
		diag_skip(decoder->key.diag, "json.stackless_samples", 1,
		    "skipped a sample that has no \"sf\" and no profile");
}

json_token *
chrome_held_profile(const struct chrome_record *record)
{
	json_token *data = chrome_record_arg(record, STR("data"));
	json_token *profile = json_member(record->reader.json, data, STR("cpuProfile"));

	return profile && profile->type == JSMN_OBJECT ? profile : NULL;
}

void
sample_decoder_add_instant(struct sample_decoder *decoder)
{
	struct chrome_record *record = decoder->record;

	if (!text_equal(record->ev.name, TEXT("CpuProfile")))
		return;

	json_token *profile = chrome_held_profile(record);
	size_t serial = table_count(&decoder->sources);
	if (profile) {
		add_part(decoder, find_source(decoder, SOURCE_WHOLE, STR_OF(serial)),
		    chrome_span(&record->reader, profile));
		record->has.args = NULL;
	}
}

static void
add_stack_frame(struct sample_decoder *decoder, struct node_id id, json_token *root)
{
	struct args_reader *reader = &decoder->record->reader;
	struct node_tree *tree = &decoder->stacks.tree;
	json_token *name = json_member(reader->json, root, STR("name"));
	json_token *category = json_member(reader->json, root, STR("category"));
	json_token *parent = json_member(reader->json, root, STR("parent"));
	uint32_t named = node_tree_intern(tree, chrome_text(reader, name, &decoder->scratch));

	decoder->key.len = 0;
	ev_add_attr(&decoder->key, TEXT("cat"), chrome_text(reader, category, &decoder->scratch));
	if (node_tree_define(tree, &id, named, node_tree_intern(tree, text_in(&decoder->key))) &&
	    !chrome_is_null(reader, parent)) {
		struct node_id parent_id = {json_bytes(reader->json, parent, &decoder->scratch)};

		node_tree_adopt(tree, node_tree_find(tree, &parent_id), &id);
	}
}

void
sample_decoder_read_frames(struct sample_decoder *decoder, struct json_walk *walk)
{
	struct str text;

	while (json_walk_key(walk)) {
		json_token *frame = json_walk_record(walk);

		if (!frame && json_walk_text(walk, &text) &&
		    !(frame = json_parse_leniently(&walk->json, text)))
			diag_damage(walk->in->diag, "json.bad_records",
			    "a stack frame does not parse; skipped it");
		if (frame)
			add_stack_frame(decoder, (struct node_id){buf_str(&walk->key)}, frame);
	}
}

static void
read_chunk(struct sample_decoder *decoder, struct profile *profile, struct str json, uint64_t at)
{
	decoder->scratch.len = 0;
	buf_add(&decoder->scratch, json);

	struct input in = input_over(&decoder->scratch, at);
	struct json_walk walk = json_walk_new(&in);
	profile_read(profile, &walk);
	json_walk_free(&walk);
}

/* The track is "samples of 7", and for further profiles of that thread "samples of 7 (2)". */
static void
draw_source(struct sample_decoder *decoder, const struct source_of_samples *source,
    struct profile *profile, struct table *uses, struct ev_sink *sink)
{
	struct ev ev = {.kind = EV_TRACK_NAME, .process = text_in(&source->process)};
	struct text thread = text_in(&source->thread);
	struct buf *key = &decoder->key;

	text_keep(key, ev.process);
	text_add(key, thread.len ? TEXT("samples of ") : TEXT("samples"));
	text_add(key, ev_unquoted(thread));

	size_t *count = profile_sample_count(profile) ? table_add(uses, buf_str(key), NULL) : NULL;
	if (!count)
		return;
	if (++*count > 1)
		buf_printf(key, " (%zu)", *count);
	decoder->scratch.len = 0;
	ev_add_attr(&decoder->scratch, TEXT("parent"), thread);
	ev.name = ev.track = text_trusted(str_after(buf_str(key), ev.process.len));
	ev.fields = text_in(&decoder->scratch);
	ev_put(sink, &ev);
	profile_draw(profile, ev.process, ev.track, sink);
}

void
sample_decoder_draw(struct sample_decoder *decoder, struct ev_sink *sink)
{
	struct diag *diag = decoder->key.diag;
	struct table uses = table_new(sizeof(size_t), diag);
	struct sort_key key;
	struct str part;
	bool more = decoder->parts && sorter_next(decoder->parts, &key, &part);

	while (more) {
		int64_t index = key.major;
		const struct source_of_samples *source = table_at(&decoder->sources, (size_t)index);
		struct profile own = profile_new(diag);
		struct profile *profile = source->kind == SOURCE_STACKS ? &decoder->stacks : &own;

		for (; more && key.major == index;
		     more = sorter_next(decoder->parts, &key, &part)) {
			if (source->kind == SOURCE_STACKS)
				profile_add_sample(profile, load_u32(part.ptr),
				    EV_TIME_MIN + key.minor[0] * EV_NS);
			else
				read_chunk(decoder, profile, part, key.minor[1]);
		}
		draw_source(decoder, source, profile, &uses, sink);
		profile_free(&own);
	}
	table_free(&uses);
}
