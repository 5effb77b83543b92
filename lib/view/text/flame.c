#include "view/text/flame.h"

struct frame_names {
	struct bar_names names;
	const struct flame_graph *graph;
};

static struct text
name_of(struct bar_names *names, uint32_t label)
{
	return flame_frame(((struct frame_names *)names)->graph, label_name(label))->name;
}

void
flame_draw_depth(struct pen pen, const struct flame_graph *graph, size_t zoomed, uint32_t depth,
    struct text sought, struct strip *strip)
{
	struct frame_names names = {{name_of, sought}, graph};

	strip_start(strip, flame_frame(graph, zoomed)->span, (size_t)pen_room(&pen));
	flame_graph_add_depth(graph, depth, strip);
	draw_slices(pen, strip, &names.names);
}

void
flame_draw_all(const struct flame_graph *graph, struct canvas *canvas, int width, size_t most_lines,
    struct text title)
{
	struct strip strip = strip_new(canvas->text.diag);
	size_t shown = MIN(graph->depths, most_lines);

	canvas_start(canvas, width, 1 + (int)shown + (shown < graph->depths));

	struct pen pen = pen_on_line(canvas, 0, INK_PLAIN);
	pen.end = width / 2;
	pen_text_to_fit(&pen, title);
	pen.end = width;
	pen_print(&pen, ": ");
	pen_text(&pen,
	    graph->depths ? flame_frame(graph, 0)->figures : TEXT("there is nothing to draw"));
	for (uint32_t depth = 0; depth < shown; depth++)
		flame_draw_depth(pen_on_line(canvas, 1 + (int)depth, INK_PLAIN), graph, 0, depth,
		    TEXT(""), &strip);
	pen = pen_on_line(canvas, 1 + (int)shown, INK_PLAIN);
	pen_print(&pen, "and %zu more lines; --rows 0 shows all", graph->depths - shown);
	strip_free(&strip);
}
