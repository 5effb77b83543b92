#include "format/fold/fold.h"

#include <inttypes.h>
#include <stdlib.h>

#include "format/fold/stacks.h"
#include "order/nester.h"

struct folder {
	struct nest_visitor visitor;
	struct fold_options options;
	struct output *out;
	struct frames frames;
	struct table stacks;
	struct buf roots; /* by track: the stack of its process and track frames, if made */
	struct buf title;
	struct nest_number frame;
	uint64_t async_slices;
};

static void
note(struct nest_visitor *visitor, const struct ev *ev)
{
	((struct folder *)visitor)->async_slices += ev->kind == EV_ASYNC_BEGIN;
}

static struct str
digest(struct nest_visitor *visitor, const struct ev *slice)
{
	struct folder *folder = (struct folder *)visitor;

	if (!slice->duration)
		return (struct str){0};
	return nest_number(&folder->frame, frames_number(&folder->frames, slice->name));
}

static struct stack *
add_title(struct folder *folder, const struct stack *parent)
{
	uint32_t frame = frames_number(&folder->frames, text_in(&folder->title));

	folder->title.len = 0;
	return stacks_add(&folder->stacks, parent, frame);
}

/* NULL if stacks start with slices. */
static const struct stack *
root_of(struct folder *folder, const struct ev_track *track)
{
	const struct stack **root = BUF_SLOT(&folder->roots, const struct stack *, track->index);

	if (!root || *root)
		return root ? *root : NULL;
	if (folder->options.processes) {
		ev_add_process_title(&folder->title, track->process, false);
		*root = add_title(folder, NULL);
	}
	if (folder->options.tracks) {
		ev_add_track_title(&folder->title, track, false);
		*root = add_title(folder, *root);
	}
	return *root;
}

static void
enter(struct nest_visitor *visitor, const struct ev_track *track, struct str frame,
    struct nest_slice *slice, const struct nest_slice *parent)
{
	struct folder *folder = (struct folder *)visitor;
	struct diag *diag = folder->out->diag;

	if (diag->stopped)
		return;

	struct stack *outer = parent ? table_at(&folder->stacks, parent->tag) : NULL;
	if (outer && outer->depth == folder->options.depth) {
		diag_warn(diag, "fold.deep_slices",
		    "a slice is over %" PRIu32 " deep (-d); gave its time to the one at that depth",
		    outer->depth);
		slice->tag = parent->tag;
		return;
	}

	struct stack *stack = stacks_add(
	    &folder->stacks, outer ? outer : root_of(folder, track->home), load_u32(frame.ptr));
	if (!stack)
		return;
	stack->depth = outer ? outer->depth + 1 : 1;
	stack->self += slice->end - slice->start;
	if (outer)
		outer->self -= slice->end - slice->start;
	slice->tag = table_index(stack);
}

static void
end(struct nest_visitor *visitor, struct ev_tracks *tracks)
{
	struct folder *folder = (struct folder *)visitor;
	struct diag *diag = folder->out->diag;

	(void)tracks;
	if (!folder->options.async)
		diag_count(diag, "fold.async_slices", folder->async_slices);
	if (!diag->stopped)
		stacks_write(&folder->stacks, &folder->frames, folder->out);
	if (!output_size(folder->out))
		diag_warn(diag, "fold.empty_results",
		    "no slice takes time, so there are no stacks%s",
		    folder->options.async ? "" : "; -a takes async slices too");
	frames_free(&folder->frames);
	table_free(&folder->stacks);
	buf_free(&folder->roots);
	buf_free(&folder->title);
	free(folder);
}

struct ev_sink *
fold_open(struct output *out, const void *given)
{
	static const struct fold_options defaults = {SORT_DEFAULT_BUDGET, FOLD_DEFAULT_DEPTH};
	const struct fold_options *options = given ? given : &defaults;
	struct diag *diag = out->diag;
	struct folder *folder = allocate(diag, sizeof *folder);

	if (!folder)
		return NULL;
	*folder = (struct folder){.visitor = {note, digest, enter, .end = end},
	    .options = *options,
	    .out = out,
	    .frames = frames_new(diag),
	    .stacks = table_new(sizeof(struct stack), diag),
	    .roots = buf_new(diag),
	    .title = buf_new(diag)};
	return nester_open(
	    options->async ? PAIR_ASYNC_TOO : PAIR_BEGINS, options->budget, &folder->visitor, diag);
}
