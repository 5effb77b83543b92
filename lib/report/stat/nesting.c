#include "report/stat/nesting.h"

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

void
nesting_start(struct nesting *nesting, struct subjects *subjects, struct diag *diag)
{
	nesting->subjects = subjects;
	nesting->rows = buf_new(diag);
	nesting->crowded_out = table_new(0, diag);
}

void
nesting_free(struct nesting *nesting)
{
	buf_free(&nesting->rows);
	table_free(&nesting->crowded_out);
}

static struct nested
nested_of(uint64_t word)
{
	return (struct nested){(uint32_t)word, (uint32_t)(word % IS_OPEN >> 32)};
}

static struct subject *
subject_of(const struct nesting *nesting, struct nested slice)
{
	return slice.subject ? table_at(&nesting->subjects->choice.all, slice.subject - 1)
			     : subjects_find(nesting->subjects, KIND_SLICES);
}

static struct groups *
groups_of(const struct nesting *nesting, struct nested slice)
{
	return &subject_of(nesting, slice)->groups;
}

static bool
is_of_kind(const struct nesting *nesting, struct nested slice, enum kind kind)
{
	return slice.subject && subject_of(nesting, slice)->is.kind == kind;
}

static size_t
slot_index(struct nesting_pair pair)
{
	return (pair.track * 0x85ebca6bU + pair.slice.group * 0x9e3779b1U) >>
	    (32 - NESTING_SLOT_BITS);
}

static bool
holds(const struct nesting_slot *slot, struct nesting_pair pair)
{
	return slot->is_taken && slot->pair.slice.group == pair.slice.group &&
	    slot->pair.track == pair.track && slot->pair.slice.subject == pair.slice.subject;
}

NOINLINE static bool
add_crowded_out(struct nesting *nesting, struct nesting_slot *slot, struct nesting_pair pair)
{
	bool added = false;

	if (table_add(&nesting->crowded_out, STR_OF(pair), &added))
		slot->crowded_out += added;
	return added;
}

NOINLINE static void
remove_crowded_out(struct nesting *nesting, struct nesting_slot *slot, struct nesting_pair pair)
{
	table_remove(&nesting->crowded_out, table_find(&nesting->crowded_out, STR_OF(pair)));
	slot->crowded_out--;
}

/* False if the pair is there already. */
static bool
add_pair(struct nesting *nesting, struct nesting_pair pair)
{
	struct nesting_slot *slot = &nesting->slots[slot_index(pair)];

	if (holds(slot, pair))
		return false;
	if (slot->is_taken || slot->crowded_out)
		return add_crowded_out(nesting, slot, pair);
	slot->pair = pair;
	slot->is_taken = true;
	return true;
}

static void
remove_pair(struct nesting *nesting, struct nesting_pair pair)
{
	struct nesting_slot *slot = &nesting->slots[slot_index(pair)];

	if (holds(slot, pair))
		slot->is_taken = false;
	else
		remove_crowded_out(nesting, slot, pair);
}

void
nesting_enter(struct nesting *nesting, const struct ev_track *track, struct str excerpt,
    struct nest_slice *slice)
{
	struct nested own = {load_u32(excerpt.ptr), 0};
	struct row *row = BUF_SLOT(&nesting->rows, struct row, track->index);
	ev_time duration = slice->end - slice->start;

	if (excerpt.len == sizeof own)
		memcpy(&own, excerpt.ptr, sizeof own);
	if (!row)
		return;

	bool is_annotation = is_of_kind(nesting, own, KIND_GPU_ANNOTATIONS);
	uint64_t *innermost = is_annotation ? &row->innermost_annotation : &row->innermost;
	struct nested parent = nested_of(*innermost);

	if (*innermost && parent.group != NO_GROUP)
		groups_add_to(&groups_of(nesting, parent)->in_children, parent.group, duration);
	slice->tag = *innermost | (is_annotation ? AMONG_ANNOTATIONS : 0);
	*innermost = IS_OPEN | (uint64_t)own.subject << 32 | own.group;
	if (own.group == NO_GROUP)
		return;

	bool is_outermost = add_pair(nesting, (struct nesting_pair){track->index, own});
	*innermost |= is_outermost ? IS_OUTERMOST_OF_GROUP : 0;
	if (!is_outermost || row->in_profiler)
		groups_add_to(&groups_of(nesting, own)->to_inclusive, own.group,
		    is_outermost ? row->in_profiler : -duration);
}

void
nesting_leave(struct nesting *nesting, const struct ev_track *track, const struct nest_slice *slice)
{
	if (nesting->rows.diag->stopped)
		return;

	struct row *row = &BUF_ITEMS(&nesting->rows, struct row)[track->index];
	uint64_t *innermost =
	    slice->tag & AMONG_ANNOTATIONS ? &row->innermost_annotation : &row->innermost;
	struct nested own = nested_of(*innermost);

	if (*innermost & IS_OUTERMOST_OF_GROUP) {
		remove_pair(nesting, (struct nesting_pair){track->index, own});
		if (row->in_profiler)
			groups_add_to(
			    &groups_of(nesting, own)->to_inclusive, own.group, -row->in_profiler);
	}
	*innermost = slice->tag & ~AMONG_ANNOTATIONS;
	if (is_of_kind(nesting, own, KIND_PROFILER) && *innermost &&
	    !is_of_kind(nesting, nested_of(*innermost), KIND_PROFILER))
		row->in_profiler += slice->end - slice->start;
}
