#include "filter/cut/links.h"

#include "store/event_key.h"
#include "store/short_time.h"

/* The packed event follows each of these. */
struct point {
	struct short_time time;
	uint32_t track;
	bool binds_next;
} __attribute__((packed, may_alias));

struct edge {
	ev_time time;
	cut_priority priority;
} __attribute__((packed, may_alias));

bool
links_open(struct links *links, struct receiver *receiver, struct diag *diag)
{
	links->points = sorter_open(SHARE_LARGE, diag);
	links->edges = sorter_open(SHARE_MEDIUM, diag);
	links->mender = mender_new(receiver, diag);
	links->mender.weighs = links->cut->thinning.is_trial;
	return kept_slices_open(&links->kept, diag) && links->points && links->edges;
}

void
links_free(struct links *links)
{
	sorter_close(links->points);
	sorter_close(links->edges);
	kept_slices_free(&links->kept);
}

/* Without ranks their order does not matter, so they need not wait once a flow has come. */
void
links_note_slice(struct links *links, const struct slice_note *note)
{
	struct cut *cut = links->cut;

	if (cut->thinning.scale == SCALE_NONE && slice_notes_has_flows(&cut->notes, note->track))
		kept_slices_add(&links->kept, note, PRIORITY_ALWAYS);
	else
		slice_notes_add(&cut->notes, note);
}

void
links_add(struct links *links, const struct ev *ev)
{
	struct sort_key key = sort_key_of_time(ev->time, links->serial++);
	struct ev_attrs attrs;

	if (!ev_is_flow(ev->kind)) {
		sorter_add_bytes(links->points, key, STR(""));
		return;
	}
	ev_attrs_of(ev, &attrs);

	const struct ev_track *track = ev_tracks_find(&links->cut->tracks, ev, ev_lane(attrs.lane));
	struct point *point = track
	    ? (struct point *)sorter_add(links->points, key, sizeof *point + ev_packed_size(ev))
	    : NULL;
	if (!point)
		return;
	if (!slice_notes_has_flows(&links->cut->notes, track->index))
		slice_notes_mark_flow(&links->cut->notes, track);
	*point = (struct point){
	    shorten_time(ev->time), track->index, text_equal(attrs.bind, TEXT("next"))};
	put_packed_ev((char *)(point + 1), ev);
}

void
links_keep_edge(struct links *links, const struct ev *ev, cut_priority priority, uint64_t number)
{
	struct edge *edge = (struct edge *)sorter_add(
	    links->edges, (struct sort_key){(int64_t)number}, sizeof *edge + ev_packed_size(ev));

	if (!edge)
		return;
	*edge = (struct edge){ev->time, priority};
	put_packed_ev((char *)(edge + 1), ev);
}

/* The real pass has them from the last trial, which spares finding the slices again. */
static bool
knows_bindings(const struct cut *cut)
{
	return cut->has_exact_bindings && !cut->thinning.is_trial;
}

static void
keep_slice(void *owner, const struct slice_note *note)
{
	struct links *links = owner;

	kept_slices_add(&links->kept, note, priority_of_rank(&links->cut->thinning, note->rank));
}

static void
recall_slices(struct links *links)
{
	struct cut *cut = links->cut;

	if (knows_bindings(cut))
		return;
	slice_notes_replay(&cut->notes, cut->thinning.is_trial, keep_slice, links);
	spool_free(&cut->bindings);
	cut->has_exact_bindings = cut->thinning.is_trial && !links->kept.is_rough;
}

static cut_priority
priority_of_binding(struct links *links, const struct point *point)
{
	struct cut *cut = links->cut;

	if (knows_bindings(cut)) {
		const cut_priority *known = SPOOL_TAKE(&cut->bindings, cut_priority);

		return known && *known >= least_priority(&cut->thinning) ? *known
									 : PRIORITY_DROPPED;
	}

	cut_priority priority = kept_slices_priority(
	    &links->kept, point->track, whole_time(point->time), point->binds_next);
	if (cut->thinning.is_trial)
		SPOOL_ADD(&cut->bindings, priority);
	return priority;
}

static void
give_out_point(struct links *links, struct str record)
{
	const struct point *point = (const struct point *)record.ptr;
	struct ev ev = ev_new(EV_FLOW_STEP, TEXT(""), TEXT(""), TEXT(""));
	cut_priority priority = PRIORITY_ALWAYS;

	ev.time = whole_time(point->time);
	ev_unpack(str_after(record, sizeof *point), &ev);
	if (!window_meets(links->cut->window, &ev) ||
	    (links->selection && !selection_keeps(links->selection, &ev)))
		priority = PRIORITY_DROPPED;
	else if (links->thins_tracks)
		priority =
		    thinner_rank_flow(links->thinner, &ev, priority_of_binding(links, point));
	mender_put(&links->mender, &ev, priority);
}

static void
give_out_edge(struct links *links, struct str record)
{
	const struct edge *edge = (const struct edge *)record.ptr;
	struct receiver *receiver = links->mender.receiver;
	struct ev ev = {.time = edge->time};

	ev_unpack(str_after(record, sizeof *edge), &ev);
	receiver->put(receiver, &ev, edge->priority);
}

void
links_give_out(struct links *links)
{
	struct sort_key key, edge_key;
	struct str edge;
	bool has_edge = sorter_next(links->edges, &edge_key, &edge);
	int64_t number = 0;
	char *to;

	recall_slices(links);
	for (struct str record; sorter_next(links->points, &key, &record);) {
		if (record.len) {
			give_out_point(links, record);
			if (links->cut->thinning.is_trial &&
			    (to = spool_add_record(&links->cut->flows, record.len)))
				put_padded(to, record.ptr, record.len);
		} else if (has_edge && edge_key.major == number++) {
			give_out_edge(links, edge);
			has_edge = sorter_next(links->edges, &edge_key, &edge);
		}
	}
}

void
links_give_out_again(struct links *links)
{
	recall_slices(links);
	for (struct str record; spool_next_record(&links->cut->flows, &record);)
		give_out_point(links, record);
}
