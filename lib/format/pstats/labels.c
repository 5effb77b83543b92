/* Reports add up frames by name, and Python has many an __init__. So a label tells them apart. */
#include "format/pstats/graph.h"

enum detail { WITH_NOTHING, WITH_FILE, WITH_LINE, WITH_PATH, DETAILS };

/* The file of a package is known by its folder. */
static struct text
short_file(struct text path)
{
	struct str name = str_file_name(text_str(path));
	size_t start = path.len - name.len;

	if (start && (str_equal(name, STR("__init__.py")) || str_equal(name, STR("__main__.py"))))
		start -= 1 + str_file_name((struct str){path.ptr, start - 1}).len;
	return text_after(path, start);
}

/* Names such as <module> and __init__ say little even where they are alone. */
static struct str
spell(const struct function *function, enum detail detail, struct buf *to)
{
	struct str name = text_str(text_keep(to, function->name));

	if (!function->file.len ||
	    (detail == WITH_NOTHING && *function->name.ptr != '<' && !str_ends(name, STR("__"))))
		return name;
	buf_add_byte(to, ' ');
	text_add(to, detail == WITH_PATH ? function->file : short_file(function->file));
	if (detail >= WITH_LINE) {
		buf_add_byte(to, ':');
		text_add_uint(to, function->line);
	}
	return buf_str(to);
}

/* Labels each function that has no label yet, and that so much detail tells from the others. */
static void
label_with(struct graph *graph, enum detail detail, struct buf *scratch)
{
	struct table uses = table_new(sizeof(size_t), graph->diag);

	for (int pass = 0; pass < 2; pass++) {
		TABLE_EACH (struct function, function, &graph->functions) {
			if (function->label.len || !function->name.len)
				continue;

			struct str label = spell(function, detail, scratch);
			size_t *count = table_add(&uses, label, NULL);
			void *kept;
			if (count && !pass)
				++*count;
			else if (count && (*count == 1 || detail == WITH_PATH) &&
			    (kept = table_add(&graph->texts, label, NULL)))
				function->label = text_trusted(table_key(&graph->texts, kept));
		}
	}
	table_free(&uses);
}

void
pstats_label(struct graph *graph)
{
	struct buf scratch = buf_new(graph->diag);

	for (enum detail detail = 0; detail < DETAILS; detail++)
		label_with(graph, detail, &scratch);
	buf_free(&scratch);
}
