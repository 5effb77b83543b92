#include "fold/fold.h"

#include <inttypes.h>
#include <stdlib.h>

#include "fold/stacks.h"
#include "order/outline.h"

struct folder {
	struct nest_visitor visitor;
	struct fold_options options;
	struct output *out;
	struct frames frames;
	struct table stacks;
	struct buf roots; /* by track: the stack of its process and track frames, if made */
	struct buf title;
};

struct fold {
	struct ev_sink sink;
	struct outline outline;
	struct folder folder;
	uint64_t async_slices;
};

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
enter(struct nest_visitor *visitor, const struct ev_track *track, const struct ev *ev,
    struct nest_slice *slice, const struct nest_slice *parent)
{
	struct folder *folder = (struct folder *)visitor;
	struct diag *diag = folder->out->diag;
	uint32_t frame;

	if (diag->stopped || !ev->duration)
		return;

	struct stack *outer = parent ? table_at(&folder->stacks, parent->tag) : NULL;
	if (outer && outer->depth == folder->options.depth) {
		diag_warn(diag, "fold.deep_slices",
		    "a slice is over %" PRIu32 " deep (-d); gave its time to the one at that depth",
		    outer->depth);
		slice->tag = parent->tag;
		return;
	}
	if (!outline_number(ev, &frame))
		frame = frames_number(&folder->frames, ev->name);

	struct stack *stack =
	    stacks_add(&folder->stacks, outer ? outer : root_of(folder, track->home), frame);
	if (!stack)
		return;
	stack->depth = outer ? outer->depth + 1 : 1;
	stack->self += ev->duration;
	if (outer)
		outer->self -= ev->duration;
	slice->tag = table_index(stack);
}

static void
write_stacks(struct nest_visitor *visitor, const struct ev_tracks *tracks)
{
	struct folder *folder = (struct folder *)visitor;
	struct diag *diag = folder->out->diag;

	(void)tracks;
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
}

static void
put(struct ev_sink *sink, const struct ev *ev)
{
	struct fold *fold = (struct fold *)sink;
	struct ev_attrs attrs;

	if (ev->kind == EV_SLICE && ev->duration) {
		ev_attrs_of(ev, &attrs);
		outline_add(
		    &fold->outline, ev, &attrs, frames_number(&fold->folder.frames, ev->name));
	} else {
		fold->async_slices += ev->kind == EV_ASYNC_BEGIN;
		outline_put(&fold->outline, ev);
	}
}

static void
end(struct ev_sink *sink)
{
	struct fold *fold = (struct fold *)sink;

	if (!fold->folder.options.async)
		diag_count(fold->folder.out->diag, "fold.async_slices", fold->async_slices);
	outline_end(&fold->outline);
	free(fold);
}

struct ev_sink *
fold_open(const struct fold_options *options, struct output *out)
{
	struct diag *diag = out->diag;
	struct fold *fold = allocate(diag, sizeof *fold);
	struct outline_options outline = {.budget = options->budget, .async = options->async};

	if (!fold)
		return NULL;
	fold->sink = (struct ev_sink){put, end};
	fold->folder = (struct folder){.visitor = {.enter = enter, .end = write_stacks},
	    .options = *options,
	    .out = out,
	    .frames = frames_new(diag),
	    .stacks = table_new(sizeof(struct stack), diag),
	    .roots = buf_new(diag),
	    .title = buf_new(diag)};
	if (outline_open(&fold->outline, outline, &fold->folder.visitor, diag))
		return &fold->sink;
	free(fold);
	return NULL;
}
