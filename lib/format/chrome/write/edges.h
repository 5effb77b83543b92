/* The B and E of a thread. Viewers pair an end with its begin by name and category; ev does not. */
#ifndef FORMAT_CHROME_WRITE_EDGES_H
#define FORMAT_CHROME_WRITE_EDGES_H

#include "format/chrome/write/spell.h"

/* Deeper begins are only counted, so that a stream with no ends costs no memory. */
#define MOST_REMEMBERED_BEGINS 65536

struct edges {
	ev_time latest;
	struct buf begins; /* for each, its name, its category and their lengths */
	uint64_t depth;
	bool is_unordered;
};

static inline struct edges
edges_new(struct diag *diag)
{
	return (struct edges){.latest = EV_TIME_MIN, .begins = buf_new(diag)};
}

COLD void edges_go_back(struct edges *edges, ev_time time);

/* Takes a B or an E. An E's caption becomes that of its begin, which lasts until the next call. */
ALWAYS_INLINE void
edges_follow(struct edges *edges, const struct ev *ev, struct caption *caption)
{
	struct buf *begins = &edges->begins;
	uint32_t lengths[2];

	if (ev->time < edges->latest)
		edges_go_back(edges, ev->time);
	edges->latest = ev->time;
	if (ev->kind == EV_BEGIN) {
		lengths[0] = (uint32_t)caption->name.len;
		lengths[1] = (uint32_t)caption->category.len;

		char *to = edges->depth++ < MOST_REMEMBERED_BEGINS
		    ? buf_room(begins, caption->name.len + caption->category.len + sizeof lengths)
		    : NULL;
		if (to) {
			to = put_text(put_text(to, caption->name), caption->category);
			buf_commit(begins, put_bytes(to, lengths, sizeof lengths));
		}
	} else if (edges->depth && --edges->depth < MOST_REMEMBERED_BEGINS && begins->len) {
		memcpy(lengths, begins->data + begins->len - sizeof lengths, sizeof lengths);
		begins->len -= sizeof lengths + lengths[0] + lengths[1];

		/* Once edges are out of order, the innermost begin may not be this end's own. */
		struct text name = {begins->data + begins->len, lengths[0]};
		if (!edges->is_unordered || !ev->name.len || text_equal(name, ev->name))
			*caption = (struct caption){name, {name.ptr + name.len, lengths[1]}};
	}
}

#endif
