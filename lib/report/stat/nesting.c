#include "report/stat/nesting.h"

#include <stdlib.h>

#include "report/stat/pair_set.h"

/* An open slice is a word: its group, its subject above that, and these. */
#define IS_OPEN ((uint64_t)1 << 61)
#define IS_OUTERMOST_OF_GROUP ((uint64_t)1 << 62)

/* A slice's tag keeps the word of its parent, and this. */
#define AMONG_ANNOTATIONS ((uint64_t)1 << 63)

struct row {
	/* GPU annotations share their track with kernels, but nest only with each other. */
	uint64_t innermost, innermost_annotation;
	ev_time in_profiler; /* so far. It is in no other slice's total */
};

/* What this part of the tracks adds to a subject's groups. */
struct amounts {
	struct buf in_children, to_inclusive, loads;
	struct subject *subject;
	enum kind kind;
};

struct nesting {
	struct nest_visitor visitor;
	struct buf rows; /* by track */
	struct pair_set open; /* the tracks and groups that have a slice open */
	struct buf covered; /* ev_time by track, if it adds loads: the end of what they count */
	bool adds_loads;
	size_t count;
	struct amounts of[]; /* by nested.subject */
};

static struct nested
nested_of(uint64_t word)
{
	return (struct nested){(uint32_t)word, (uint32_t)(word % IS_OPEN >> 32)};
}

/* Slices come in order of start, so each adds its part past those before it, in any lane. */
static NOINLINE void
add_load(struct nesting *nesting, struct amounts *of, uint32_t track, const struct nest_slice *slice)
{
	ev_time *covered = BUF_SLOT(&nesting->covered, ev_time, track);
	ev_time end = slice->end - EV_TIME_MIN;

	if (covered && end > *covered) {
		groups_add_to(&of->loads, track, end - MAX(*covered, slice->start - EV_TIME_MIN));
		*covered = end;
	}
}

static void
enter(struct nest_visitor *visitor, const struct ev_track *track, struct str excerpt,
    struct nest_slice *slice, const struct nest_slice *outer)
{
	struct nesting *nesting = (struct nesting *)visitor;
	struct nested own = {load_u32(excerpt.ptr), 0};
	struct row *row = BUF_SLOT(&nesting->rows, struct row, track->index);
	ev_time duration = slice->end - slice->start;

	(void)outer;
	if (excerpt.len == sizeof own)
		memcpy(&own, excerpt.ptr, sizeof own);
	if (!row)
		return;

	bool is_annotation = nesting->of[own.subject].kind == KIND_GPU_ANNOTATIONS;
	uint64_t *innermost = is_annotation ? &row->innermost_annotation : &row->innermost;
	struct nested parent = nested_of(*innermost);

	if (nesting->adds_loads && !*innermost && nesting->of[own.subject].kind <= KIND_DRAWN)
		add_load(nesting, &nesting->of[own.subject], track->home->index, slice);
	if (*innermost && parent.group != NO_GROUP)
		groups_add_to(&nesting->of[parent.subject].in_children, parent.group, duration);
	slice->tag = *innermost | (is_annotation ? AMONG_ANNOTATIONS : 0);
	*innermost = IS_OPEN | (uint64_t)own.subject << 32 | own.group;
	if (own.group == NO_GROUP)
		return;

	bool is_outermost = pair_set_add(&nesting->open, (struct pair){track->index, *innermost});
	*innermost |= is_outermost ? IS_OUTERMOST_OF_GROUP : 0;
	if (!is_outermost || row->in_profiler)
		groups_add_to(&nesting->of[own.subject].to_inclusive, own.group,
		    is_outermost ? row->in_profiler : -duration);
}

static void
leave(struct nest_visitor *visitor, const struct ev_track *track, const struct nest_slice *slice)
{
	struct nesting *nesting = (struct nesting *)visitor;

	if (nesting->rows.diag->stopped)
		return;

	struct row *row = &BUF_ITEMS(&nesting->rows, struct row)[track->index];
	uint64_t *innermost =
	    slice->tag & AMONG_ANNOTATIONS ? &row->innermost_annotation : &row->innermost;
	struct nested own = nested_of(*innermost);

	if (*innermost & IS_OUTERMOST_OF_GROUP) {
		pair_set_remove(&nesting->open,
		    (struct pair){track->index, *innermost ^ IS_OUTERMOST_OF_GROUP});
		if (row->in_profiler)
			groups_add_to(
			    &nesting->of[own.subject].to_inclusive, own.group, -row->in_profiler);
	}
	*innermost = slice->tag & ~AMONG_ANNOTATIONS;
	if (nesting->of[own.subject].kind == KIND_PROFILER && *innermost &&
	    nesting->of[nested_of(*innermost).subject].kind != KIND_PROFILER)
		row->in_profiler += slice->end - slice->start;
}

static void
move_amounts(struct buf *to, struct buf *from)
{
	if (!to->len)
		buf_swap(to, from);
	for (uint32_t group = 0; group < BUF_COUNT(from, int128); group++)
		groups_add_to(to, group, BUF_ITEMS(from, int128)[group]);
	buf_free(from);
}

static void
end(struct nest_visitor *visitor, struct ev_tracks *tracks)
{
	struct nesting *nesting = (struct nesting *)visitor;

	(void)tracks;
	for (struct amounts *of = nesting->of; of < nesting->of + nesting->count; of++) {
		if (of->subject) {
			move_amounts(&of->subject->groups.in_children, &of->in_children);
			move_amounts(&of->subject->groups.to_inclusive, &of->to_inclusive);
			move_amounts(&of->subject->loads, &of->loads);
		}
	}
	BUFS_FREE(&nesting->rows, &nesting->covered, &nesting->open.slots);
	free(nesting);
}

struct nest_visitor *
nesting_open(struct subjects *subjects, bool adds_loads, struct diag *diag)
{
	size_t count = table_count(&subjects->choice.all) + 1;
	struct nesting *nesting = allocate(diag, sizeof *nesting + count * sizeof *nesting->of);

	if (!nesting)
		return NULL;
	nesting->visitor = (struct nest_visitor){.enter = enter, .leave = leave, .end = end};
	nesting->rows = nesting->covered = buf_new(diag);
	nesting->adds_loads = adds_loads;
	nesting->open = pair_set_new(diag);
	nesting->count = count;
	for (size_t i = 0; i < count; i++) {
		struct subject *subject = i ? table_at(&subjects->choice.all, i - 1)
					    : subjects_find(subjects, KIND_SLICES);

		nesting->of[i] = (struct amounts){buf_new(diag), buf_new(diag), buf_new(diag), subject,
		    subject ? subject->is.kind : KIND_SLICES};
	}
	return &nesting->visitor;
}
