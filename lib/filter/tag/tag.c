/* Context can come anywhere in a stream, so the events wait while it is gathered. */
#include "filter/tag/tag.h"

#include <inttypes.h>
#include <stdlib.h>

#include "device/traces.h"
#include "filter/tag/tags.h"
#include "store/ev_spool.h"
#include "timeline/collector.h"

/* What the first pass learns of an event. It waits with the event, as one word. */
union note {
	struct {
		uint64_t track : 32; /* 1 plus its index; 0 if untimed, a begin or an end */
		uint64_t role : 16, class : 16;
	};
	uint64_t word;
};

/* A begin is tagged as the slice that it makes with its end. */
struct pair {
	struct short_time time, duration;
	uint64_t note;
} __attribute__((packed, may_alias));

/* Work that was queued before the recording began has no launch, and comes first on its stream. */
struct stream {
	ev_time first_launched, last_missing;
	bool has_launched, has_missing;
};

struct tagger {
	struct collector collector;
	struct ev_sink sink;
	struct ev_sink *next;
	const struct tag_options *options;
	struct diag *diag;
	struct traces traces;
	struct tags tags;
	struct class_patterns no_patterns;
	struct classifier classifier;
	struct ev_spool waiting;
	struct pair pair; /* the next that the collector has kept */
	int64_t pair_serial;
	uint64_t missing_launches;
	struct buf streams; /* by track */
	struct buf fields, piece_tags, next_tags;
};

/* Takes each timed event but begins and ends, and later each pair. */
ALWAYS_INLINE union note
survey(struct tagger *tagger, const struct ev_track *track, const struct ev *ev,
    const struct clues *clues, uint64_t serial)
{
	struct contexts *contexts = &tagger->tags.contexts;
	const struct slice_facts *facts = &clues->slice;
	union note note = {{track->index + 1}};

	if (ev_is_flow(ev->kind))
		launches_add_flow(&contexts->launches, track, ev, &clues->flow);
	if (ev->kind != EV_SLICE)
		return note;

	struct site site = site_of(ev, track);
	layout_observe(&contexts->layout, track, facts->role);
	if (tagger->options->launches && is_operator(ev, facts))
		launches_add_operator(&contexts->launches, &site, facts, ev->name, serial);
	else
		launches_add_slice(&contexts->launches, &site, facts, serial);
	tags_offer(&tagger->tags, ev, &site, facts, serial);
	note.role = (uint8_t)facts->role;
	if (tagger->options->launches && may_be_work(facts->role))
		note.class = (uint8_t)classify(&tagger->classifier, ev->name, facts);
	return note;
}

/* The collector also has the events with no time, which need nothing. */
static void
survey_pair(struct collector *collector, const struct ev_track *track, const struct ev *slice,
    uint64_t serial)
{
	struct tagger *tagger = (struct tagger *)collector;
	struct clues clues;

	if (!track)
		return;
	clues_of(true, slice, &clues);

	struct pair pair = {shorten_time(slice->time), shorten_time(slice->duration),
	    survey(tagger, track, slice, &clues, serial).word};
	sorter_add_bytes(collector->kept, (struct sort_key){(int64_t)serial}, STR_OF(pair));
}

ALWAYS_INLINE void
see(struct ev_sink *sink, const struct ev *ev, const struct clues *clues)
{
	struct tagger *tagger = OWNER_OF(sink, struct tagger, sink);
	struct collector *collector = &tagger->collector;

	if (!ev_check_time(ev, tagger->diag))
		return;

	const struct ev *placed = traces_place(&tagger->traces, ev);
	if (!ev_is_timed(ev->kind) || is_paired(ev->kind, PAIR_ASYNC_TOO)) {
		ev_spool_add(&tagger->waiting, ev, 0);
		ev_tracks_name(&collector->tracks, placed);
		collector_put(collector, placed, survey_pair);
		return;
	}

	const struct ev_track *track = ev_tracks_find(&collector->tracks, placed, clues->lane);
	if (track)
		ev_spool_add(&tagger->waiting, ev,
		    survey(tagger, track, ev, clues, collector_pass(collector, track, ev)).word);
}

static void
put(struct ev_sink *sink, const struct ev *ev)
{
	clues_put(sink, ev, see);
}

static void
take(struct ev_sink *sink, const struct ev_block *block)
{
	clues_take(sink, block, OWNER_OF(sink, struct tagger, sink)->diag, see);
}

/* A lone end is passed on, so it is not ours to report. */
static void
pair_begins(struct tagger *tagger)
{
	bool was_dry = tagger->diag->dry_run;

	tagger->diag->dry_run = true;
	collector_finish(&tagger->collector);
	tagger->diag->dry_run = was_dry;
}

/* The pair that a begin is part of. */
static const struct pair *
find_pair(struct tagger *tagger, int64_t serial)
{
	struct sort_key key;
	struct str record;

	while (tagger->pair_serial < serial && sorter_next(tagger->collector.kept, &key, &record)) {
		tagger->pair = *(const struct pair *)record.ptr;
		tagger->pair_serial = key.major;
	}
	return tagger->pair_serial == serial ? &tagger->pair : NULL;
}

static void
put_piece(struct tagger *tagger, const struct ev *whole, ev_time start, ev_time end)
{
	struct ev piece = *whole;
	int cut = (start > whole->time ? EV_OPEN_START : 0) |
	    (end < ev_end_time(whole) ? EV_OPEN_END : 0);
	struct ev_attrs attrs;

	text_keep(&tagger->fields, whole->fields);
	if (cut) {
		ev_attrs_of(whole, &attrs);
		tagger->fields.len = 0;
		ev_add_fields_except(&tagger->fields, whole->fields, TEXT("@open"));
		ev_add_open(&tagger->fields, (enum ev_open)((int)ev_open_of(&attrs) | cut));
	}
	text_add(&tagger->fields, text_in(&tagger->piece_tags));
	piece.time = start;
	piece.duration = end - start;
	piece.fields = text_in(&tagger->fields);
	ev_put(tagger->next, &piece);
}

/* Gives out a slice in as many pieces as it has contexts. */
static void
put_in_pieces(struct tagger *tagger, const struct ev *slice, const struct ev_track *track)
{
	struct site rest = site_of(slice, track);
	ev_time piece_start = rest.start;

	while (rest.start < rest.end && !tagger->diag->stopped) {
		struct context_query query = {.site = {rest.start, rest.start + 1, track}};
		ev_time change = rest.end;

		tagger->next_tags.len = 0;
		tags_add(&tagger->tags, slice, WORK_NONE, &query, &tagger->next_tags);
		if (rest.start > piece_start &&
		    !str_equal(buf_str(&tagger->next_tags), buf_str(&tagger->piece_tags))) {
			put_piece(tagger, slice, piece_start, rest.start);
			piece_start = rest.start;
		}
		text_keep(&tagger->piece_tags, text_in(&tagger->next_tags));
		for (size_t rule = 0; rule < tagger->tags.count; rule++) {
			ev_time next = contexts_next_change(&tagger->tags.contexts, rule, &rest);

			change = MIN(change, next);
		}
		rest.start = change;
	}
	put_piece(tagger, slice, piece_start, rest.end);
}

static inline void
note_launch(struct tagger *tagger, const struct context_query *query)
{
	ev_time start = query->site.start;
	struct stream *stream = BUF_SLOT(&tagger->streams, struct stream, query->site.track->index);

	if (stream && query->launched == LAUNCH_FOUND) {
		stream->first_launched =
		    stream->has_launched ? MIN(stream->first_launched, start) : start;
		stream->has_launched = true;
	} else if (stream && query->launched == LAUNCH_MISSING) {
		stream->last_missing =
		    stream->has_missing ? MAX(stream->last_missing, start) : start;
		stream->has_missing = true;
		tagger->missing_launches++;
	}
}

static inline void
put_tagged(struct tagger *tagger, struct ev *ev, struct context_query *query, union note note,
    uint64_t serial)
{
	struct contexts *contexts = &tagger->tags.contexts;
	bool is_work = layout_is_work(&contexts->layout, query->site.track, note.role, note.class);

	query->launched = launches_find(&contexts->launches, &query->site, serial, &query->launch);
	if (is_work)
		note_launch(tagger, query);
	if (tagger->options->splits && ev->kind == EV_SLICE && ev->duration && !is_work &&
	    query->launched == LAUNCH_NONE) {
		put_in_pieces(tagger, ev, query->site.track);
		return;
	}

	enum work_class class = is_work ? note.class : WORK_NONE;
	text_keep(&tagger->fields, ev->fields);
	tags_add(&tagger->tags, ev, class, query, &tagger->fields);
	ev->fields = text_in(&tagger->fields);
	ev_put(tagger->next, ev);
}

/* A counter's arguments are its series, so it gets none. */
static void
put_all(struct tagger *tagger)
{
	struct ev ev;
	struct context_query query;
	struct site *site = &query.site;
	union note note;

	for (int64_t serial = 0; ev_spool_next(&tagger->waiting, &ev, &note.word); serial++) {
		const struct pair *pair;

		site->start = ev.time;
		site->end = ev_end_time(&ev);
		if ((ev.kind == EV_BEGIN || ev.kind == EV_ASYNC_BEGIN) &&
		    (pair = find_pair(tagger, serial))) {
			site->start = whole_time(pair->time);
			site->end = site->start + whole_time(pair->duration);
			note.word = pair->note;
		}
		if (!note.track || ev.kind == EV_COUNTER || ev_is_flow(ev.kind)) {
			ev_put(tagger->next, &ev);
			continue;
		}
		site->track = table_at(&tagger->collector.tracks.tracks, note.track - 1U);
		put_tagged(tagger, &ev, &query, note, (uint64_t)serial);
	}
}

static bool
has_lost_launches(const struct tagger *tagger)
{
	BUF_EACH (const struct stream, stream, &tagger->streams) {
		if (stream->has_launched && stream->has_missing &&
		    stream->last_missing > stream->first_launched)
			return true;
	}
	return false;
}

static void
report(struct tagger *tagger)
{
	const struct tag_options *options = tagger->options;
	const struct contexts *contexts = &tagger->tags.contexts;
	bool found_no_launch =
	    (options->launches || options->follows_any_flow) && !contexts->launches.found;

	/* Damage may be why something was not found, so that is said first. */
	diag_report(tagger->diag);
	if (!options->is_default || found_no_launch)
		tags_report_unmatched(&tagger->tags, tagger->diag);
	if (found_no_launch && !contexts->layout.has_device)
		diag_raise(tagger->diag, STATUS_OK,
		    "found no flow between two slices, and no device; looked for " WORK_LOOKED_FOR);
	else if (contexts->lacks_tpu_launches || (found_no_launch && contexts->layout.has_tpu))
		diag_raise(tagger->diag, STATUS_OK, TPU_LAUNCHES_LACKING "; " WHOLE_CAPTURE_ADVICE);
	else if (found_no_launch)
		diag_raise(tagger->diag, STATUS_OK,
		    "found no launch; looked for a correlation or correlation_id that a host call "
		    "shares with device work, and for flows");
	if (options->splits && contexts->overlapping & ((1U << options->rule_count) - 1))
		diag_raise(tagger->diag, STATUS_OK,
		    "slices that match overlap, and the later one got the time that they share; "
		    "evcut(1) can take all the time of one");
	if (has_lost_launches(tagger))
		diag_raise(tagger->diag, STATUS_OK,
		    "the launch of %" PRIu64 " of the device's slices is not in the trace",
		    tagger->missing_launches);
	diag_count_note(tagger->diag, "tag.missing_launches", tagger->missing_launches);
}

static void
end(struct ev_sink *sink)
{
	struct tagger *tagger = OWNER_OF(sink, struct tagger, sink);
	struct contexts *contexts = &tagger->tags.contexts;

	pair_begins(tagger);
	if (layout_finish(&contexts->layout)) {
		contexts->launches.follows_any_flow |=
		    tagger->options->launches && !contexts->layout.has_device;
		contexts_finish(contexts);
		put_all(tagger);
		launches_await_join(&contexts->launches);
		report(tagger);
	}
	tagger->next->end(tagger->next);
	ev_spool_free(&tagger->waiting);
	classifier_finish(&tagger->classifier);
	traces_free(&tagger->traces);
	tags_free(&tagger->tags);
	collector_free(&tagger->collector);
	BUFS_FREE(&tagger->streams, &tagger->fields, &tagger->piece_tags, &tagger->next_tags);
	free(tagger);
}

static struct ev_needs
needs_of(const struct tag_options *options)
{
	struct ev_needs needs = {
	    .device_work = true, .launches = true, .flows = options->follows_any_flow};

	for (size_t i = 0; i < options->rule_count; i++) {
		const struct tag_rule *rule = &options->rules[i];

		selector_need(&rule->context.selector, &needs);
		for (size_t key = 0; key < rule->copied_count; key++)
			ev_need_argument(&needs, str_from(rule->copied[key]));
	}
	return needs;
}

struct ev_sink *
tag_open(const struct tag_options *options, struct ev_sink *next, struct diag *diag)
{
	struct tagger *tagger = ev_filter_allocate(sizeof *tagger, next, diag);

	if (!tagger)
		return NULL;
	tagger->sink = (struct ev_sink){put, end, needs_of(options), clues_prepare, take};
	tagger->next = next;
	tagger->options = options;
	tagger->diag = diag;
	tagger->pair_serial = -1;
	tagger->fields = tagger->piece_tags = tagger->next_tags = tagger->streams = buf_new(diag);
	tagger->traces = traces_new(diag);
	ev_spool_start(&tagger->waiting, diag);
	classifier_start(&tagger->classifier, &tagger->no_patterns, diag);

	bool can_pair =
	    collector_open(&tagger->collector, PAIR_ASYNC_TOO, SHARE_MEDIUM, survey_pair, diag);
	if (!tags_open(&tagger->tags, options, &tagger->collector.tracks, diag) || !can_pair) {
		end(&tagger->sink);
		return NULL;
	}
	tagger->tags.contexts.launches.follows_any_flow = options->follows_any_flow;
	return &tagger->sink;
}
