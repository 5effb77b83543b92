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
	struct buf in_children, to_inclusive;
	struct subject *subject;
	enum kind kind;
};

struct nesting {
	struct nest_visitor visitor;
	struct nest_visitor *watcher;
	struct buf rows; /* by track */
	struct pair_set open; /* the tracks and groups that have a slice open */
	size_t count;
	struct amounts of[]; /* by nested.subject */
};

static struct nested
nested_of(uint64_t word)
{
	return (struct nested){(uint32_t)word, (uint32_t)(word % IS_OPEN >> 32)};
}

static NOINLINE void
show_watcher(const struct nesting *nesting, const struct ev_track *track, struct nested own,
    struct nest_slice *slice)
{
	const struct amounts *of = &nesting->of[own.subject];

	if (of->kind <= KIND_DRAWN)
		nesting->watcher->enter(nesting->watcher, track,
		    of->kind == KIND_SLICES ? text_str(groups_key(&of->subject->groups, own.group))
					    : STR(""),
		    slice, NULL);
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

	if (*innermost && parent.group != NO_GROUP)
		groups_add_to(&nesting->of[parent.subject].in_children, parent.group, duration);
	slice->tag = *innermost | (is_annotation ? AMONG_ANNOTATIONS : 0);
	*innermost = IS_OPEN | (uint64_t)own.subject << 32 | own.group;
	if (own.group == NO_GROUP)
		return;
	if (nesting->watcher)
		show_watcher(nesting, track, own, slice);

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

	if (nesting->watcher)
		nesting->watcher->end(nesting->watcher, tracks);
	for (struct amounts *of = nesting->of; of < nesting->of + nesting->count; of++) {
		if (of->subject) {
			move_amounts(&of->subject->groups.in_children, &of->in_children);
			move_amounts(&of->subject->groups.to_inclusive, &of->to_inclusive);
		}
	}
	buf_free(&nesting->rows);
	buf_free(&nesting->open.slots);
	free(nesting);
}

struct nest_visitor *
nesting_open(struct subjects *subjects, struct nest_visitor *watcher, struct diag *diag)
{
	size_t count = table_count(&subjects->choice.all) + 1;
	struct nesting *nesting = allocate(diag, sizeof *nesting + count * sizeof *nesting->of);

	if (!nesting && watcher)
		watcher->end(watcher, &(struct ev_tracks){0});
	if (!nesting)
		return NULL;
	nesting->watcher = watcher;
	nesting->visitor = (struct nest_visitor){.enter = enter, .leave = leave, .end = end};
	nesting->rows = buf_new(diag);
	nesting->open = pair_set_new(diag);
	nesting->count = count;
	for (size_t i = 0; i < count; i++) {
		struct subject *subject = i ? table_at(&subjects->choice.all, i - 1)
					    : subjects_find(subjects, KIND_SLICES);

		nesting->of[i] = (struct amounts){buf_new(diag), buf_new(diag), subject,
		    subject ? subject->is.kind : KIND_SLICES};
	}
	return &nesting->visitor;
}
