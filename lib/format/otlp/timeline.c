#include "format/otlp/timeline.h"

#include "ev/args.h"
#include "ev/fields.h"
#include "timeline/free_lanes.h"

/* Its key is its process, a tab and its own label. */
struct track {
	struct free_lanes lanes;
	struct text process, label;
};

/* What is sorted. The callers and the details follow. */
struct placed_span {
	struct span span;
	struct span_place place;
	uint32_t callers_len;
};

bool
span_timeline_open(struct span_timeline *timeline, struct ev_sink *sink, struct diag *diag)
{
	*timeline = (struct span_timeline){sink, diag, interner_new(diag),
	    table_new(sizeof(struct track), diag), sorter_open(SHARE_LARGE, diag), buf_new(diag)};
	return timeline->sorter;
}

uint32_t
span_timeline_text(struct span_timeline *timeline, struct text text)
{
	return interner_add(&timeline->texts, text_str(text));
}

/* What tells one instance of a service from the others. */
static struct text
instance_of(struct text fields)
{
	static const struct text keys[] = {
	    TEXT_INIT("k8s.pod.name"), TEXT_INIT("host.name"), TEXT_INIT("service.instance.id")};

	for (size_t i = 0; i < COUNT_OF(keys); i++) {
		struct text value = ev_unquoted(ev_find_field(fields, keys[i]));

		if (value.len)
			return value;
	}
	return TEXT("");
}

uint32_t
span_timeline_track(struct span_timeline *timeline, struct text fields)
{
	struct text service = ev_unquoted(ev_find_field(fields, TEXT("service.name")));
	struct text instance = instance_of(fields);
	struct buf *key = &timeline->fields;
	bool added;

	service = service.len ? service : TEXT("unknown_service");
	key->len = 0;
	ev_add_label(key, service);
	buf_add_byte(key, '\t');
	ev_add_label(key, service);
	if (instance.len) {
		text_add(key, TEXT(" on "));
		text_add(key, instance);
	}

	struct track *track =
	    timeline->diag->stopped ? NULL : table_add(&timeline->tracks, buf_str(key), &added);
	if (!track)
		return 0;
	if (added) {
		track->lanes.lent = track->lanes.returned = buf_new(timeline->diag);
		track->label = text_trusted(table_key(&timeline->tracks, track));
		track->process = take_cell(&track->label);
	}

	uint32_t known = interner_count(&timeline->texts);
	if (fields.len && span_timeline_text(timeline, fields) == known)
		ev_put(timeline->sink,
		    &(struct ev){0, 0, track->process, {0}, TEXT("resource"), fields, EV_FACT});
	return (uint32_t)table_index(track);
}

void
span_timeline_add(struct span_timeline *timeline, const struct span *span,
    const struct span_place *place, struct span_order order, struct text callers,
    struct text details)
{
	struct placed_span placed = {*span, *place, (uint32_t)callers.len};
	struct sort_key key = {(int64_t)order.leader_start, {order.leader_serial, order.serial}};
	char *to = sorter_add(timeline->sorter, key, sizeof placed + callers.len + details.len);

	if (to)
		put_text(put_text(put_bytes(to, &placed, sizeof placed), callers), details);
}

struct painter {
	struct span_timeline *timeline;
	const struct track *track;
	uint32_t lane;

	/* A sink that only adds up gets one whole flow, and then a count. */
	bool counts_flows, has_put_finish;
	size_t counted_flows;
	struct ev counted;
};

static struct text
text_at(const struct painter *painter, uint32_t number)
{
	return text_trusted(interner_at(&painter->timeline->texts, number));
}

/* Returns the fields, for more to be added. */
static struct buf *
start_fields(struct painter *painter, struct text category)
{
	struct buf *fields = &painter->timeline->fields;

	fields->len = 0;
	ev_add_attr(fields, TEXT("cat"), category);
	if (painter->lane)
		ev_add_attr_uint(fields, TEXT("lane"), painter->lane);
	return fields;
}

static void
put(struct painter *painter, enum ev_kind kind, struct text name, uint64_t start, uint64_t end)
{
	struct ev ev = {start * EV_NS, (end - start) * EV_NS, painter->track->process,
	    painter->track->label, name, text_in(&painter->timeline->fields), kind};

	if (!painter->timeline->diag->stopped)
		ev_put(painter->timeline->sink, &ev);
}

static void
put_flow(struct painter *painter, enum ev_kind kind, uint64_t id, uint64_t time)
{
	if (painter->counts_flows && painter->has_put_finish) {
		painter->counted_flows++;
		painter->counted.time = MAX(painter->counted.time, time * EV_NS);
		return;
	}
	ev_add_attr_uint(start_fields(painter, TEXT("")), TEXT("id"), id);
	put(painter, kind, painter->counted.name, time, time);
	painter->has_put_finish |= kind == EV_FLOW_FINISH;
	painter->counted.process = painter->track->process;
	painter->counted.track = painter->track->label;
}

static void
put_flows(struct painter *painter, const struct span *span, const struct span_place *place)
{
	if (place->flow)
		put_flow(painter, EV_FLOW_FINISH, place->flow,
		    place->is_early ? span->end : span->start);
	for (uint32_t i = 0; i < place->flow_count; i++)
		put_flow(painter, EV_FLOW_START, place->first_flow + i, span->start);
}

static void
put_event(struct painter *painter, struct text line)
{
	uint64_t time;

	if (!parse_uint(text_str(take_cell(&line)), &time))
		return;

	struct text name = first_cell(line);
	text_add(start_fields(painter, TEXT("event")), text_after(line, name.len));
	put(painter, EV_INSTANT, name, time, time);
}

static void
put_span(struct painter *painter, const struct placed_span *placed, struct str rest)
{
	const struct span *span = &placed->span;
	struct buf *fields = start_fields(painter, otlp_kind_name(span->kind));
	struct str details = str_after(rest, placed->callers_len);

	ev_add_open(fields, span->is_open ? EV_OPEN_END : EV_CLOSED);
	ev_add_attr(fields, TEXT("callers"), (struct text){rest.ptr, placed->callers_len});
	if (placed->place.waits)
		ev_add_attr_uint(fields, TEXT("waits"), placed->place.waits);
	if (span->has_arguments)
		text_add(fields, text_at(painter, span->scope));
	text_add(fields, text_take_line(&details));
	put(painter, EV_SLICE, text_at(painter, span->name), span->start, span->end);
	put_flows(painter, span, &placed->place);
	while (details.len)
		put_event(painter, text_take_line(&details));
}

/* No other span may start on the lane at a time where this one has a flow's point. */
static void
take_lane(struct painter *painter, const struct placed_span *leader)
{
	const struct span *span = &leader->span;
	struct track *track = table_at(&painter->timeline->tracks, span->track);

	painter->track = track;
	painter->lane = free_lanes_take(&track->lanes, span->start,
	    span->end + (span->end == span->start || leader->place.is_early));
}

void
span_timeline_finish(struct span_timeline *timeline)
{
	struct ev_sink *sink = timeline->sink;
	struct painter painter = {timeline, .counts_flows = sink->put_bulk && !sink->needs.flows,
	    .counted = {.name = TEXT("child"), .kind = EV_FLOW_FINISH}};
	struct sort_key key;

	for (struct str record; timeline->sorter && sorter_next(timeline->sorter, &key, &record);) {
		struct placed_span placed;

		memcpy(&placed, record.ptr, sizeof placed);
		if (!painter.track)
			ev_put(sink,
			    &(struct ev){.name = TEXT("clock"),
				.fields = TEXT("\tepoch=0"),
				.kind = EV_FACT});
		if (key.minor[0] == key.minor[1])
			take_lane(&painter, &placed);
		put_span(&painter, &placed, str_after(record, sizeof placed));
	}
	if (painter.counted_flows && !timeline->diag->stopped)
		sink->put_bulk(sink, &(struct ev_bulk){painter.counted, painter.counted_flows});
	sorter_close(timeline->sorter);
	TABLE_EACH (struct track, track, &timeline->tracks)
		BUFS_FREE(&track->lanes.lent, &track->lanes.returned);
	table_free(&timeline->tracks);
	interner_free(&timeline->texts);
	buf_free(&timeline->fields);
}
