#include "timeline/nester.h"

#include <stdlib.h>

#include "store/event_key.h"
#include "timeline/collector.h"
#include "timeline/lookahead.h"

struct nester {
	struct ev_sink sink;
	struct nest_visitor *visitor;
	struct collector collector;
};

ALWAYS_INLINE char *
add_record(
    struct collector *collector, const struct ev_track *track, struct sort_key key, size_t len)
{
	uint32_t index = track->index;
	char *to = sorter_add(collector->kept, key, RECORD_INDEX_SIZE + len);

	return to ? put_bytes(to, &index, RECORD_INDEX_SIZE) : NULL;
}

/* A wider load of a number that was just stored would stall the processor. */
ALWAYS_INLINE void
put_excerpt(char *to, struct str excerpt)
{
	if (excerpt.len == sizeof(uint32_t))
		memcpy(to, excerpt.ptr, sizeof(uint32_t));
	else
		put_padded(to, excerpt.ptr, excerpt.len);
}

static void
keep(
    struct collector *collector, const struct ev_track *track, const struct ev *ev, uint64_t serial)
{
	struct nest_visitor *visitor = OWNER_OF(collector, struct nester, collector)->visitor;
	char *to;

	if (ev->kind == EV_SLICE) {
		struct sort_key key = event_key(ev, serial);
		struct str excerpt = visitor->excerpt(visitor, ev);

		if (excerpt.ptr && (to = add_record(collector, track, key, excerpt.len)))
			put_excerpt(to, excerpt);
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

static void
end(struct ev_sink *sink)
{
	struct nester *nester = (struct nester *)sink;
	struct collector *collector = &nester->collector;
	struct rows rows = rows_new(nester->visitor, &collector->tracks, collector->diag);

	collector_finish(collector);
	if (collector->kept)
		lookahead_replay(collector->kept, &rows);
	rows_finish(&rows);
	sorter_close(collector->kept);
	collector->kept = NULL; /* so that the visitor's last work has its memory */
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
	*nester = (struct nester){{put, end}, visitor};
	if (collector_open(&nester->collector, pairing, SHARE_MOST, keep, diag))
		return &nester->sink;
	end(&nester->sink);
	return NULL;
}
