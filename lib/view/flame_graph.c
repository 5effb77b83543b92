#include "view/flame_graph.h"

#include "format/svg/figures.h"

/* Weights may be of any size, and are stored as parts of this. */
#define WHOLE_LENGTH 0x1p50

static void
add_frame(struct output *out, const struct call_profile *profile, const struct svg_figures *figures,
    const struct call_walk *walk, struct buf *text)
{
	uint32_t node = walk ? walk->node : profile->root;

	page_add(&out->buf, walk ? walk->depth : 0);
	page_add(&out->buf, (uint64_t)(svg_width(figures, node) * WHOLE_LENGTH));
	page_add(&out->buf,
	    (uint64_t)((double)svg_self(&figures->now, node) / (double)figures->now.all *
		WHOLE_LENGTH));
	text->len = 0;
	if (walk)
		call_frame_add_label(text,
		    call_tree_frame_at(profile->tree, call_tree_node(profile->tree, node)->frame));
	page_add_text(&out->buf, walk ? text_in(text) : TEXT("all"));
	text->len = 0;
	if (walk) {
		svg_add_figures(text, figures, node);
	} else {
		svg_add_weight(text, figures->now.all, profile->unit);
		buf_add(text,
		    profile->is_slices	    ? STR(" in slices")
			: profile->type.len ? STR(" of ")
					    : STR(""));
		text_add(text, profile->is_slices ? TEXT("") : profile->type);
	}
	page_add_text(&out->buf, text_in(text));
	output_tick(out);
}

static void
write_frames(struct call_profile *profile, struct output *out, const void *context)
{
	struct svg_figures figures;
	struct buf text = buf_new(out->diag);

	(void)context;
	if (svg_figures_make(&figures, profile, NULL) && figures.now.all) {
		struct call_walk walk = call_walk_start(profile->tree, profile->root, CALL_BY_NAME);

		add_frame(out, profile, &figures, NULL, &text);
		while (call_walk_next(&walk)) {
			if (!walk.leaving && svg_width(&figures, walk.node) * FLAME_FINEST < 1)
				call_walk_skip(&walk);
			else if (!walk.leaving)
				add_frame(out, profile, &figures, &walk, &text);
		}
		call_walk_free(&walk);
	}
	svg_figures_free(&figures);
	buf_free(&text);
}

struct ev_sink *
flame_graph_open(const struct call_options *options, struct output *out)
{
	return call_profile_open(
	    options, &(struct call_writer){write_frames, .detail = CALL_ANONYMOUS_LINES}, out);
}

/* Children lie side by side from their parent's start. Then come those left out, then its own. */
void
flame_graph_read(struct flame_graph *graph, struct str bytes)
{
	struct page page = {bytes};

	graph->frames.len = graph->depths = 0;
	for (uint32_t count = 0; page_has_more(&page); count++) {
		struct flame_frame *frames = BUF_ITEMS(&graph->frames, struct flame_frame);
		struct flame_frame frame = {
		    .depth = (uint32_t)page_number(&page, count ? frames[count - 1].depth + 1 : 0)};
		ev_time length = page_length(&page);

		frame.unshown = length - page_length(&page);
		frame.name = page_text(&page);
		frame.figures = page_text(&page);
		if (!page_expect(&page, length && !frame.depth == !count) ||
		    graph->frames.diag->stopped)
			return;
		if (count) {
			frame.parent = count - 1;
			frame.span.start = frames[count - 1].span.start;
			for (; frames[frame.parent].depth >= frame.depth;
			     frame.parent = frames[frame.parent].parent)
				frame.span.start = frames[frame.parent].span.end;
			frames[frame.parent].unshown -= length;
		}
		frame.span.end = frame.span.start + length;
		BUF_PUSH(&graph->frames, frame);
		graph->depths = MAX(graph->depths, frame.depth + (size_t)1);
	}
}

/* Rounding leaves less than this unshown. */
#define LEAST_UNSHOWN FLAME_FINEST

void
flame_graph_add_depth(const struct flame_graph *graph, uint32_t depth, struct strip *strip)
{
	struct bar unshown = {0};

	for (uint32_t i = 0; i <= flame_frame_count(graph); i++) {
		const struct flame_frame *frame =
		    i < flame_frame_count(graph) ? flame_frame(graph, i) : NULL;

		if (unshown.count && (!frame || frame->depth < depth)) {
			unshown.end = unshown.start + unshown.busy;
			strip_add_bar(strip, &unshown);
			unshown.count = 0;
		}
		if (frame && frame->depth + 1 == depth && frame->unshown >= LEAST_UNSHOWN) {
			unshown = bar_new(frame->span.start, frame->span.start + frame->unshown,
			    label_of(i, BAR_DRAWN));
			unshown.count = 2;
		}
		if (frame && frame->depth == depth) {
			struct bar bar =
			    bar_new(frame->span.start, frame->span.end, label_of(i, BAR_DRAWN));

			strip_add_bar(strip, &bar);
			unshown.start = bar.end;
		}
	}
}
