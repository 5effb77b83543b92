#include "format/pftrace/read/places.h"

#include "ev/fields.h"
#include "store/ev_sorter.h"

struct pf_places
pf_places_new(struct diag *diag)
{
	return (struct pf_places){ev_tracks_new(diag), buf_new(diag), buf_new(diag)};
}

void
pf_places_free(struct pf_places *places)
{
	BUF_EACH (struct pf_place, state, &places->states)
		BUFS_FREE(&state->lanes.returned, &state->description);
	ev_tracks_free(&places->named);
	BUFS_FREE(&places->states, &places->fields);
}

struct pf_place *
pf_place_of(struct pf_places *places, const struct ev_track *place)
{
	struct pf_place *state =
	    place ? BUF_SLOT(&places->states, struct pf_place, place->index) : NULL;

	if (state && !state->description.diag) {
		state->lanes.returned.diag = state->description.diag = places->states.diag;
		state->latest_begin = state->reach = PF_NO_TIME;
	}
	return state;
}

static struct ev_naming *
naming_of(struct ev_track *place)
{
	return place->id.len ? &place->naming : &place->process->naming;
}

void
pf_place_name(
    struct pf_places *places, struct ev_track *place, struct text name, enum pf_name_rank rank)
{
	struct pf_place *state = name.len ? pf_place_of(places, place) : NULL;

	/* What Android calls an app's process until it knows the app. */
	if (rank != NAMED_BY_ORIGIN && text_equal(name, TEXT("<pre-initialized>")))
		rank = NAMED_PROVISIONALLY;
	if (state && rank >= state->rank) {
		state->rank = rank;
		ev_naming_rename(naming_of(place), name, places->named.key.diag);
	}
}

void
pf_place_describe(struct pf_places *places, struct ev_track *place, struct text description)
{
	struct pf_place *state = description.len ? pf_place_of(places, place) : NULL;

	if (state)
		text_keep(&state->description, description);
}

void
pf_place_sort(struct ev_track *place, int64_t sort)
{
	if (place) {
		naming_of(place)->has_sort = true;
		naming_of(place)->sort = sort;
	}
}

void
pf_places_take_name(struct pf_places *places, const struct ev *ev, enum pf_name_rank rank)
{
	struct ev nameless = *ev;

	nameless.name.len = 0;
	ev_tracks_name(&places->named, &nameless);
	pf_place_name(
	    places, ev_tracks_add(&places->named, ev->process, ev->track, 0), ev->name, rank);
}

uint32_t
pf_lane_take(struct pf_places *places, const struct ev_track *place)
{
	struct pf_place *state = pf_place_of(places, place);

	return state ? lane_pool_take(&state->lanes) : 0;
}

void
pf_lane_release(struct pf_places *places, const struct ev_track *place, uint32_t lane)
{
	struct pf_place *state = pf_place_of(places, place);

	if (state)
		lane_pool_return(&state->lanes, lane);
}

static void
give_name(struct pf_places *places, struct sorter *events, struct ev_track *place)
{
	const struct pf_place *state = pf_place_of(places, place);

	if (!state)
		return;

	const struct ev_naming *naming = naming_of(place);
	struct ev ev = ev_new(place->id.len ? EV_TRACK_NAME : EV_PROCESS_NAME, place->process->id,
	    place->id, naming->name);
	places->fields.len = 0;
	if (naming->has_sort)
		ev_add_attr_int(&places->fields, TEXT("sort"), naming->sort);
	if (place->id.len && place->parent)
		ev_add_attr(&places->fields, TEXT("parent"), place->parent->id);
	ev_add_attr(&places->fields, TEXT("description"), text_in(&state->description));
	ev.fields = text_in(&places->fields);
	if (ev.name.len || ev.fields.len)
		sorter_add_ev(events, &ev, 0);
}

void
pf_places_give_names(struct pf_places *places, struct sorter *events)
{
	TABLE_EACH (const struct ev_process, process, &places->named.processes)
		give_name(places, events, ev_tracks_add(&places->named, process->id, TEXT(""), 0));
	TABLE_EACH (struct ev_track, place, &places->named.tracks) {
		if (place->id.len && !place->lane)
			give_name(places, events, place);
	}
}
