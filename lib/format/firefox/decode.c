#include <stdlib.h>

#include "ev/fields.h"
#include "format/firefox/decoder.h"
#include "format/firefox/firefox.h"
#include "store/saved_input.h"

/*
 * samply calls the second user of an id "7.1". As in perf's recordings, a thread is then "7/2", and
 * a process keeps its number.
 */
static struct text
place_named(struct buf *store, struct text id, bool is_track)
{
	struct str number = str_digits(text_str(id));
	struct str rest = str_after(text_str(id), number.len);
	uint64_t value, reuses = 0;

	store->len = 0;
	if (!parse_uint(number, &value) ||
	    (rest.len && (*rest.ptr != '.' || !parse_uint(str_after(rest, 1), &reuses))))
		return id.len ? ev_label(store, id) : id;
	text_add_uint(store, value);
	if (reuses && is_track) {
		buf_add_byte(store, '/');
		text_add_uint(store, reuses + 1);
	}
	return text_in(store);
}

static const struct outline_process *
process_at(const struct decoder *decoder, uint32_t number)
{
	return &BUF_ITEMS(&decoder->outline.processes, const struct outline_process)[number];
}

static void
enter_process(struct decoder *decoder, uint32_t number, uint32_t pid)
{
	const struct outline_process *process = process_at(decoder, number);
	struct text id = gecko_outline_text(&decoder->outline, pid ? pid : process->pid);

	decoder->start = process->start;
	decoder->process = place_named(&decoder->process_id, id, false);
	if (!id.len) {
		text_add_uint(&decoder->process_id, number + 1);
		decoder->process = text_in(&decoder->process_id);
	}
}

static void
put_name(struct decoder *decoder, enum ev_kind kind, struct text track, struct text name)
{
	struct ev naming = ev_new(kind, decoder->process, track, name);

	if (name.len && !decoder->diag->stopped)
		ev_put(decoder->sink, &naming);
}

/* Only the main thread of one of Firefox's processes knows its name and its site. */
static void
put_names(struct decoder *decoder, const struct outline_thread *thread)
{
	const struct outline *outline = &decoder->outline;
	struct text name = gecko_outline_text(outline, thread->name);
	bool is_main = text_equal(name, TEXT("GeckoMain"));
	struct buf *title = &decoder->fields;

	text_keep(title, gecko_outline_text(outline, thread->process_name));
	if (!title->len && is_main)
		text_add(title, gecko_outline_text(outline, thread->process_type));
	if (thread->site) {
		buf_add_byte(title, ' ');
		text_add(title, gecko_outline_text(outline, thread->site));
	}
	put_name(decoder, EV_PROCESS_NAME, TEXT(""), text_in(title));
	put_name(decoder, EV_TRACK_NAME, decoder->track, name);
}

static struct stack_places
places_of(const struct decoder *decoder, const struct outline_thread *thread)
{
	const struct stack_places *shared = &decoder->outline.shared;
	struct stack_places places = thread->own;

	for (size_t i = 0; i < STACK_PARTS; i++) {
		if (!places.tables[i].columns)
			places.tables[i] = shared->tables[i];
	}
	if (!places.strings)
		places.strings = shared->strings;
	if (!places.libraries)
		places.libraries = process_at(decoder, thread->process)->libraries;
	return places;
}

/* samply's --per-cpu-threads repeats each sample, twice, in a process of its own. */
static bool
is_copy(const struct decoder *decoder, const struct outline_thread *thread)
{
	return text_equal(decoder->process, TEXT("0")) &&
	    text_equal(gecko_outline_text(&decoder->outline, thread->process_name), TEXT("CPU"));
}

static void
count_copies(struct decoder *decoder, const struct table_place *table)
{
	for (gecko_rows_start(&decoder->rows, table); gecko_rows_next(&decoder->rows);)
		diag_count_note(decoder->diag, "firefox.copied_samples", decoder->rows.count);
}

static void
put_thread(struct decoder *decoder, const struct outline_thread *thread, size_t number)
{
	struct stack_places places = places_of(decoder, thread);

	enter_process(decoder, thread->process, thread->pid);
	decoder->track = place_named(
	    &decoder->track_id, gecko_outline_text(&decoder->outline, thread->tid), true);
	if (!decoder->track.len) {
		text_add_uint(&decoder->track_id, number);
		decoder->track = text_in(&decoder->track_id);
	}
	put_names(decoder, thread);
	gecko_stacks_load(
	    &decoder->stacks, &places, &decoder->meta, &decoder->walk, &decoder->rows);
	if (is_copy(decoder, thread))
		count_copies(decoder, &thread->samples);
	else
		gecko_samples_put(decoder, &thread->samples, TEXT(""));
	gecko_samples_put(decoder, &thread->js_allocations, TEXT("js_allocations"));
	gecko_samples_put(decoder, &thread->native_allocations, TEXT("native_allocations"));
	gecko_markers_put(decoder, &thread->markers);
}

static void
add_amount(struct buf *fields, struct text key, int128 amount)
{
	char *to = ev_start_arg(fields, key, NUMBER_SIZE);

	if (to)
		buf_commit(fields, put_scaled(to, amount, AMOUNT_PLACES));
}

/* The file has each change. Those of memory are added up, as the Firefox Profiler draws them. */
static void
put_counter(struct decoder *decoder, const struct outline_counter *counter)
{
	const struct outline *outline = &decoder->outline;
	struct text category = gecko_outline_text(outline, counter->category);
	bool is_memory = text_equal(category, TEXT("Memory"));
	bool adds_up = counter->graph
	    ? text_equal(gecko_outline_text(outline, counter->graph), TEXT("line-accumulated"))
	    : is_memory;
	struct rows *rows = &decoder->rows;
	struct buf *fields = &decoder->fields;
	int64_t time = 0;
	int128 value = 0;

	enter_process(decoder, counter->process, counter->pid);
	fields->len = 0;
	ev_add_attr(fields, TEXT("cat"), category);
	ev_add_attr(fields, TEXT("id"), gecko_outline_text(outline, counter->group));
	ev_add_attr(fields, TEXT("description"), gecko_outline_text(outline, counter->description));

	size_t shared = fields->len;
	struct ev ev = ev_new(
	    EV_COUNTER, decoder->process, TEXT(""), gecko_outline_text(outline, counter->name));
	for (gecko_rows_start(rows, &counter->samples); gecko_rows_next(rows);) {
		for (size_t i = 0; i < rows->count && !decoder->diag->stopped; i++) {
			if (!take_time(rows, i, &time) ||
			    rows->cells[COUNTER_CHANGE][i] == NO_CELL) {
				diag_damage(decoder->diag, "firefox.bad_counters",
				    "a counter's sample has no time or no value; skipped it");
				continue;
			}
			value = (adds_up ? value : 0) + rows->cells[COUNTER_CHANGE][i];
			fields->len = shared;
			add_amount(fields, TEXT("value"), value);
			if (rows->cells[COUNTER_OPERATIONS][i] != NO_CELL)
				ev_add_int(
				    fields, TEXT("operations"), rows->cells[COUNTER_OPERATIONS][i]);
			ev.time = decoder_time(decoder, time);
			ev.fields = text_in(fields);
			ev_put(decoder->sink, &ev);
		}
	}
}

static void
read_metas(struct decoder *decoder)
{
	struct json_walk *walk = &decoder->walk;

	BUF_EACH (struct outline_process, process, &decoder->outline.processes) {
		if (!process->meta)
			continue;
		walk_from(walk, process->meta);

		json_token *root = gecko_take_object(walk, "the \"meta\"");
		if (root && process == process_at(decoder, 0))
			gecko_meta_read(&decoder->meta, &walk->json, root, decoder->sink);
		process->start = gecko_meta_add_process(&decoder->meta, &walk->json, root);
	}
}

static void
put_profile(struct decoder *decoder)
{
	const struct outline *outline = &decoder->outline;
	size_t number = 0;

	input_nowhere(decoder->walk.in);
	if (!outline->has_threads && !decoder->walk.lost)
		diag_fail(decoder->diag, "this is not a Firefox profile: it has no \"threads\"");
	if (!outline->has_threads || decoder->diag->stopped)
		return;
	read_metas(decoder);
	if (decoder->meta.cpu_unit != CPU_UNKNOWN && !gecko_samples_have_cpu_time(decoder))
		decoder->meta.cpu_unit = CPU_UNKNOWN;
	gecko_samples_put_facts(decoder);
	BUF_EACH (const struct outline_thread, thread, &outline->threads)
		put_thread(decoder, thread, ++number);
	BUF_EACH (const struct outline_counter, counter, &outline->counters)
		put_counter(decoder, counter);
	input_nowhere(decoder->walk.in);
}

static void
start(struct decoder *decoder, struct input *in, const struct reader_options *options)
{
	struct diag *diag = decoder->diag = in->diag;
	const struct ev_needs *needs = &decoder->sink->needs;

	decoder->walk = json_walk_new(in);
	decoder->meta = gecko_meta_new(diag);
	gecko_libraries_init(&decoder->libraries, in, options, needs);
	decoder->stacks = gecko_stacks_new(&decoder->libraries);
	decoder->stacks.adds_sources = !needs->ignores_slice_arguments || needs->source_lines;
	decoder->stacks.adds_libraries = options->sources || needs->libraries;
	gecko_rows_init(&decoder->rows, in);
	decoder->fields = decoder->branches = buf_new(diag);
	decoder->process_id = decoder->track_id = buf_new(diag);
}

static void
finish(struct decoder *decoder)
{
	json_walk_free(&decoder->walk);
	gecko_outline_free(&decoder->outline);
	gecko_meta_free(&decoder->meta);
	gecko_stacks_free(&decoder->stacks);
	gecko_libraries_finish(&decoder->libraries);
	gecko_rows_free(&decoder->rows);
	BUFS_FREE(&decoder->fields, &decoder->branches, &decoder->process_id, &decoder->track_id);
	free(decoder);
}

void
firefox_decode(struct input *in, const void *options, struct ev_sink *sink)
{
	uint64_t offset = input_offset(in);
	struct decoder *decoder;

	/* A copy must have the stray lines too, which are still in the window. */
	input_seek(in, 0);
	if (!input_make_seekable(in) || !(decoder = allocate(in->diag, sizeof *decoder)))
		return;
	input_seek(in, offset);
	decoder->sink = sink;
	start(decoder, in, EV_OPTIONS(struct reader_options, options));
	decoder->outline = gecko_outline_read(&decoder->walk);
	put_profile(decoder);
	finish(decoder);
}
