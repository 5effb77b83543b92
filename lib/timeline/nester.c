#include "timeline/nester.h"

#include <stdlib.h>

#include "store/event_key.h"
#include "timeline/collector.h"
#include "timeline/replay.h"

struct nester {
	struct ev_sink sink;
	struct nest_visitor *visitor;
	struct collector collector;
	struct buf loads;
};

/* One event in this many counts toward its track's load. A prime, as tracks may take turns. */
#define LOAD_STRIDE 251

static NOINLINE void
add_load(struct nester *nester, const struct ev_track *track)
{
	uint64_t *load =
	    nester->visitor->divide ? BUF_SLOT(&nester->loads, uint64_t, track->home->index) : NULL;

	if (load)
		++*load;
}

ALWAYS_INLINE char *
add_record(
    struct collector *collector, const struct ev_track *track, struct sort_key key, size_t len)
{
	uint32_t index = track->index;
	char *to = sorter_add(collector->kept, key, RECORD_INDEX_SIZE + len);

	return to ? put_bytes(to, &index, RECORD_INDEX_SIZE) : NULL;
}

ALWAYS_INLINE void
keep_slice(struct collector *collector, const struct ev_track *track, const struct ev *slice,
    uint64_t serial, struct str excerpt)
{
	char *to = excerpt.ptr ? add_record(collector, track, event_key(slice, serial), excerpt.len)
			       : NULL;

	if (to && serial % LOAD_STRIDE == 0)
		add_load(OWNER_OF(collector, struct nester, collector), track);

	/* A wider load of a number that was just stored would stall the processor. */
	if (to && excerpt.len == sizeof(uint32_t))
		memcpy(to, excerpt.ptr, sizeof(uint32_t));
	else if (to)
		put_padded(to, excerpt.ptr, excerpt.len);
}

static void
keep(
    struct collector *collector, const struct ev_track *track, const struct ev *ev, uint64_t serial)
{
	struct nest_visitor *visitor = OWNER_OF(collector, struct nester, collector)->visitor;
	char *to;

	if (ev->kind == EV_SLICE) {
		keep_slice(collector, track, ev, serial, visitor->excerpt(visitor, ev));
	} else if (!track) {
		ev_tracks_name(&collector->tracks, ev);
	} else if (visitor->point &&
	    (to = add_record(collector, track, event_key(ev, serial), ev_packed_size(ev)))) {
		put_packed_ev(to, ev);
	}
}

static FLATTEN void
put(struct ev_sink *sink, const struct ev *ev)
{
	struct nester *nester = (struct nester *)sink;

	if (ev->kind != EV_SLICE && nester->visitor->note)
		nester->visitor->note(nester->visitor, ev);
	collector_put(&nester->collector, ev, keep);
}

const struct ev_track *
nester_track(struct ev_sink *nester, const struct ev *slice)
{
	return ev_tracks_find(
	    &((struct nester *)nester)->collector.tracks, slice, ev_lane_of(slice));
}

void
nester_add(struct ev_sink *nester, const struct ev_track *track, ev_time time, ev_time duration,
    struct str excerpt)
{
	struct collector *collector = &((struct nester *)nester)->collector;
	const struct ev slice = {time, duration, .kind = EV_SLICE};

	keep_slice(collector, track, &slice, collector_pass(collector, track, &slice), excerpt);
}

void
nester_observe(struct ev_sink *nester, const struct ev *place, ev_time time)
{
	const struct ev_track *track = nester_track(nester, place);

	if (track)
		nester_add(nester, track, time, 0, (struct str){0});
}

struct nest_visitor *
nester_visitor(const struct ev_sink *nester)
{
	return ((const struct nester *)nester)->visitor;
}

static void
end(struct ev_sink *sink)
{
	struct nester *nester = (struct nester *)sink;
	struct collector *collector = &nester->collector;

	collector_finish(collector);
	replay_nested(collector, &nester->loads, nester->visitor);
	buf_free(&nester->loads);
	nester->visitor->end(nester->visitor, &collector->tracks);
	collector_free(collector);
	free(nester);
}

struct ev_sink *
nester_open(enum order_pairing pairing, struct nest_visitor *visitor, struct diag *diag)
{
	struct nester *nester = allocate(diag, sizeof *nester);

	if (!nester) {
		visitor->end(visitor, &(struct ev_tracks){0});
		return NULL;
	}
	*nester = (struct nester){{put, end}, visitor, .loads = buf_new(diag)};
	if (collector_open(&nester->collector, pairing, SHARE_MOST, keep, diag))
		return &nester->sink;
	end(&nester->sink);
	return NULL;
}
