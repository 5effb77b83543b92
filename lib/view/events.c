#include "view/events.h"

#include "ev/reader.h"
#include "ev/store.h"
#include "timeline/flows.h"

struct place {
	struct text process, track;
};

static struct place
place_of(const struct picture *picture, const struct picture_track *track)
{
	return (struct place){picture_process(picture, track->process)->id, track->id};
}

static bool
is_at(const struct ev *ev, struct place place)
{
	return text_equal(ev->track, place.track) && text_equal(ev->process, place.process);
}

static void
read_part(struct index *index, const struct index_part *part, struct ev_sink *sink)
{
	struct diag *diag = index->in->diag;

	index_narrow(index, part);
	diag->dry_run = true;
	ev_decode(index->in, NULL, sink);
	diag->dry_run = false;
}

struct field_finder {
	struct ev_sink sink;
	struct place place;
	struct bar bar;
	struct buf name, key, begin_key;
	struct buf *fields;
	bool is_found;
};

/* An async slice is drawn on a track of its own, and has the arguments of its end too. */
static void
see_async(struct field_finder *finder, const struct ev *ev)
{
	struct ev_attrs attrs;

	ev_attrs_of(ev, &attrs);

	struct str key = ev_async_key(&finder->key, ev, &attrs);
	if (ev->kind == EV_ASYNC_BEGIN && !finder->begin_key.len && ev->time == finder->bar.start &&
	    text_equal(ev->name, text_in(&finder->name)) &&
	    (text_equal(ev->process, finder->place.process) ||
		text_equal(attrs.scope, TEXT("global")))) {
		buf_add(&finder->begin_key, key);
		text_add(finder->fields, ev->fields);
	} else if (ev->kind == EV_ASYNC_END && ev->time == finder->bar.end &&
	    str_equal(key, buf_str(&finder->begin_key))) {
		ev_add_arguments(finder->fields, ev->fields);
		finder->is_found = true;
	}
}

static void
see_slice(struct ev_sink *sink, const struct ev *ev)
{
	struct field_finder *finder = (struct field_finder *)sink;
	enum bar_style style = label_style(finder->bar.label);
	bool is_point = ev->kind == EV_INSTANT || ev->kind == EV_ASYNC_INSTANT;

	if (finder->is_found || !ev_is_timed(ev->kind))
		return;
	if (style == BAR_ASYNC) {
		see_async(finder, ev);
	} else if (ev->time == finder->bar.start && ev_end_time(ev) == finder->bar.end &&
	    (style == BAR_INSTANT || style == BAR_LOSS ? is_point : ev->kind == EV_SLICE) &&
	    is_at(ev, finder->place) && text_equal(ev->name, text_in(&finder->name))) {
		text_add(finder->fields, ev->fields);
		finder->is_found = true;
	}
}

static bool
is_own_track(void *context, const struct ev *place, unsigned flags)
{
	(void)flags;
	return is_at(place, ((struct field_finder *)context)->place);
}

void
events_add_fields(
    struct index *index, struct picture *picture, struct placed_bar slice, struct buf *to)
{
	struct field_finder finder = {{see_slice},
	    place_of(picture, picture_track_of(picture, slice.row)), slice.bar, buf_new(to->diag),
	    buf_new(to->diag), buf_new(to->diag), to};
	struct index_part part = {{slice.bar.start, slice.bar.start + 1},
	    CLASS_BIT(CLASS_SLICES) | CLASS_BIT(CLASS_SCHEDULING) | CLASS_BIT(CLASS_INSTANTS) |
		CLASS_BIT(CLASS_ASYNC),
	    .shortest = slice.bar.end - slice.bar.start};

	text_add(&finder.name, picture_name(picture, slice.bar.label));
	part.tracks = index_mark_tracks(index, is_own_track, &finder);
	read_part(index, &part, &finder.sink);
	BUFS_FREE(&finder.name, &finder.key, &finder.begin_key);
}

/* A point of a flow. */
struct point {
	ev_time time;
	const struct ev_track *track;
	bool binds_next, is_own;
};

struct follower {
	struct ev_sink sink;
	struct place place;
	struct ev_window own; /* the slice */
	ev_time earlier_start; /* of the slice before it, after which a point may bind to it as the
				  next */
	bool goes_back, has_own_point;
	struct ev_tracks tracks;
	struct open_flows open; /* of the latest point of each */
	struct point found;
};

static bool
is_own(const struct follower *follower, const struct ev *ev, bool binds_next)
{
	return is_at(ev, follower->place) &&
	    ev->time <=
	    follower->own.end - binds_next * (follower->own.end > follower->own.start) &&
	    (ev->time >= follower->own.start || (binds_next && ev->time > follower->earlier_start));
}

/* Points come in time order. An arrow that stays inside the slice leads nowhere. */
static void
see_point(struct ev_sink *sink, const struct ev *ev)
{
	struct follower *follower = (struct follower *)sink;
	bool starts;

	if (!ev_is_flow(ev->kind) || follower->found.track)
		return;

	struct point point = {
	    ev->time, ev_tracks_find(&follower->tracks, ev, 0), ev_binds_next(ev)};
	point.is_own = is_own(follower, ev, point.binds_next);
	follower->has_own_point |=
	    point.is_own && ev->kind != (follower->goes_back ? EV_FLOW_START : EV_FLOW_FINISH);

	struct point *latest = open_flows_find(
	    &follower->open, text_str(ev_find_attr(ev->fields, TEXT("@id"))), ev->kind, &starts);
	if (!latest)
		return;
	if (!starts && latest->is_own != point.is_own && point.is_own == follower->goes_back)
		follower->found = follower->goes_back ? *latest : point;
	*latest = point;
	if (ev->kind == EV_FLOW_FINISH || (!follower->goes_back && !point.is_own))
		table_remove(&follower->open.by_id, latest);
}

static struct flow_end
end_at(struct picture *picture, struct point point)
{
	struct flow_end end = {point.track, point.time};
	struct ev place = point.track
	    ? ev_new(EV_FLOW_STEP, point.track->process->id, point.track->id, TEXT(""))
	    : (struct ev){0};

	for (uint32_t i = 0; end.exists && !end.slice.bar.count && i < picture_track_count(picture);
	     i++) {
		const struct picture_track *track = picture_track(picture, i);

		if (!track->is_counter && is_at(&place, place_of(picture, track)))
			end.slice = slice_of_point(picture, i, point.time, point.binds_next);
	}
	return end;
}

static ev_time
earlier_start(struct picture *picture, struct placed_bar slice)
{
	const struct picture_track *track = picture_track_of(picture, slice.row);
	ev_time start = EV_TIME_MIN - 1;

	for (uint32_t row = track->first_row; row < track->first_row + track->row_count; row++) {
		struct bar before = slice_before(picture, row, slice.bar.start);

		start = before.count ? MAX(start, before.start) : start;
	}
	return start;
}

/* Most arrows are short, so it reads ever further from the slice. */
struct flow_end
events_follow_flow(
    struct index *index, struct picture *picture, struct placed_bar slice, bool goes_back)
{
	struct diag *diag = index->in->diag;
	struct follower follower = {{see_point},
	    place_of(picture, picture_track_of(picture, slice.row)), bar_window(&slice.bar),
	    earlier_start(picture, slice), goes_back, .tracks = ev_tracks_new(diag)};
	struct index_part part = {
	    {MAX(follower.earlier_start, index->extent.start), slice.bar.end + 1},
	    CLASS_BIT(CLASS_FLOWS)};

	for (ev_time reach = EV_MS;; reach *= 16) {
		follower.open = open_flows_new(sizeof(struct point), SIZE_MAX, diag);
		read_part(index, &part, &follower.sink);
		table_free(&follower.open.by_id);
		if (follower.found.track || !follower.has_own_point || diag->stopped ||
		    (goes_back ? part.window.start <= index->extent.start
			       : part.window.end > index->extent.end))
			break;
		*(goes_back ? &part.window.start : &part.window.end) += goes_back ? -reach : reach;
	}

	struct flow_end end = end_at(picture, follower.found);
	ev_tracks_free(&follower.tracks);
	return end;
}
