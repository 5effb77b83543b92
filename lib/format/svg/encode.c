/*
 * Each frame is a small svg element, which clips its own label, with its place in percent. So the
 * picture fits any width and is whole without its script, which only adds zoom and search.
 */
#include <inttypes.h>
#include <math.h>

#include "base/table.h"
#include "base/utf8.h"
#include "format/svg/invert.h"

/* In pixels. The script reads the top and the height of the rows from the picture. */
#define HEADER_HEIGHT 88
#define ROW_HEIGHT 20
#define FOOTER_HEIGHT 12

/* The widest frames are drawn, up to this many bytes. */
#define MOST_BYTES (2560 * KIB)
#define BYTES_BESIDE_TEXT 260 /* of a frame, with those of a gap beside it */
#define MOST_INVERTED 65536 /* frames: more than can be drawn */
#define LEAST_WIDTH 1e-5
#define LEAST_SHOWN_WIDTH 3e-4 /* narrower frames wait for a zoom, which keeps loading quick */
#define LETTERS_ACROSS 140 /* about as many as fit, until the script has measured them */
#define LONGEST_NAME 1000
#define LONGEST_TITLE 240

#define COLOURS 12

static const unsigned char style[] = {
#include <format/svg/flame.css.inc>
};

static const unsigned char script[] = {
#include <format/svg/flame.js.inc>
};

struct picture {
	const struct call_profile *profile;
	const struct svg_options *options;
	struct output *out;
	struct svg_figures figures;
	struct buf depths; /* by node; 0 if it is not drawn */
	uint32_t depth;
	uint64_t omitted;
	bool omits_more; /* than were counted */
	struct buf text, bytes;
};

/* A level of the walk, from the root down. */
struct level {
	double next; /* where its next child goes */
	double omitted_width;
	uint64_t omitted;
};

/* XML cannot hold a control character, which keeps its ev spelling, nor U+FFFE or U+FFFF. */
static void
add_escaped(struct buf *to, struct str text, size_t most)
{
	static const struct {
		const char *from, *to;
	} changes[] = {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\\\\", "\\"},
	    {"\xef\xbf\xbe", "\\ufffe"}, {"\xef\xbf\xbf", "\\uffff"}};

	for (struct str rest = utf8_prefix(text, most); rest.len;) {
		size_t i = 0;

		while (i < COUNT_OF(changes) &&
		    (*rest.ptr != *changes[i].from || !str_starts(rest, str_from(changes[i].from))))
			i++;

		bool is_plain = i == COUNT_OF(changes);
		buf_add(to, is_plain ? (struct str){rest.ptr, 1} : str_from(changes[i].to));
		rest = str_after(rest, is_plain ? 1 : strlen(changes[i].from));
	}
	if (text.len > most)
		buf_add(to, STR("…"));
}

static struct call_frame
frame_of(const struct picture *picture, uint32_t node)
{
	const struct call_tree *tree = picture->profile->tree;

	if (node == picture->profile->root)
		return (struct call_frame){TEXT("all")};
	return call_tree_frame_at(tree, call_tree_node(tree, node)->frame);
}

/* The name on one line and the figures on the next, and then the label if there is room for one. */
static void
add_texts(struct picture *picture, struct buf *to, uint32_t node, double width)
{
	struct call_frame frame = frame_of(picture, node);

	picture->text.len = 0;
	call_frame_add_label(&picture->text, frame);
	buf_add(to, STR("<title>"));
	add_escaped(to, buf_str(&picture->text), LONGEST_NAME);
	buf_add_byte(to, '\n');
	picture->text.len = 0;
	svg_add_figures(&picture->text, &picture->figures, node);
	add_escaped(to, buf_str(&picture->text), LONGEST_NAME);
	buf_add(to, STR("</title><rect width=\"100%\" height=\"100%\"/>"));

	size_t letters = (size_t)(width * LETTERS_ACROSS);
	if (letters < 4)
		return;
	frame.source = text_trusted(str_file_name(text_str(frame.source)));
	picture->text.len = 0;
	call_frame_add_label(&picture->text, frame);
	buf_add(to, STR("<text x=\"5\" y=\"14\">"));
	add_escaped(
	    to, buf_str(&picture->text), picture->text.len < letters ? letters : letters - 2);
	buf_add(to, STR("</text>"));
}

static bool
choose_frames(struct picture *picture)
{
	const struct call_tree *tree = picture->profile->tree;
	struct buf candidates = buf_new(tree->diag);
	size_t bytes = 0;

	if (!BUF_SLOT(&picture->depths, uint32_t, call_tree_size(tree)))
		return false;
	for (uint32_t node = picture->profile->root + 1; node < call_tree_size(tree); node++) {
		struct svg_candidate candidate = {svg_width(&picture->figures, node), node};

		picture->omitted += candidate.width > 0;
		if (candidate.width >= LEAST_WIDTH)
			BUF_PUSH(&candidates, candidate);
	}
	BUF_SORT(&candidates, struct svg_candidate, svg_by_width);

	uint32_t *depths = BUF_ITEMS(&picture->depths, uint32_t);
	for (size_t i = 0; i < BUF_COUNT(&candidates, struct svg_candidate) && bytes < MOST_BYTES;
	     i++) {
		struct svg_candidate candidate = BUF_ITEMS(&candidates, struct svg_candidate)[i];

		picture->bytes.len = 0;
		add_texts(picture, &picture->bytes, candidate.node, candidate.width);
		bytes += picture->bytes.len + BYTES_BESIDE_TEXT;
		depths[candidate.node] = depths[call_tree_node(tree, candidate.node)->parent] + 1;
		picture->depth = MAX(picture->depth, depths[candidate.node]);
		picture->omitted--;
	}
	buf_free(&candidates);
	return !tree->diag->stopped;
}

static void
add_percentage(struct buf *to, struct str before, double fraction)
{
	char digits[NUMBER_SIZE];

	buf_add(to, before);
	buf_add(to, str_between(digits, put_scaled(digits, llround(fraction * 1e9), 7)));
	buf_add_byte(to, '%');
}

/* It leaves the attribute of the class open. */
static void
start_box(struct buf *to, double x, double width, uint32_t depth)
{
	add_percentage(to, STR("<svg x=\""), x);
	add_percentage(to, STR("\" width=\""), width);
	buf_add(to, STR("\" y=\""));
	text_add_uint(to, (uint64_t)depth * ROW_HEIGHT);
	buf_add(to, STR("\" height=\"19\" class=\""));
	if (width < LEAST_SHOWN_WIDTH)
		buf_add(to, STR("away "));
}

/* The colour follows from the name alone, or in a comparison from how far the share has moved. */
static void
add_colour(const struct picture *picture, struct buf *to, uint32_t node)
{
	static const double steps[] = {0.01, 0.05, 0.15, 0.4};
	double change = picture->figures.compares ? svg_change(&picture->figures, node) : 0;
	size_t step = 0;

	while (step < COUNT_OF(steps) && fabs(change) >= steps[step])
		step++;
	if (!picture->figures.compares && node != picture->profile->root) {
		buf_add_byte(to, 'c');
		text_add_uint(to, stable_hash(text_str(frame_of(picture, node).name), 0) % COLOURS);
	} else if (step) {
		buf_add(to, change > 0 ? STR("more") : STR("less"));
		text_add_uint(to, step);
	} else {
		buf_add(to, STR("same"));
	}
}

static void
write_frame(struct picture *picture, uint32_t node, double x, double width, uint32_t depth)
{
	struct buf *to = &picture->out->buf;

	start_box(to, x, width, depth);
	add_colour(picture, to, node);
	buf_add(to, STR("\">"));
	add_texts(picture, to, node, width);
	buf_add(to, STR("</svg>\n"));
	output_tick(picture->out);
}

/* One box stands for the children that are not drawn, so that they do not look like self weight. */
static void
write_omitted(struct picture *picture, const struct level *level, uint32_t depth)
{
	struct buf *to = &picture->out->buf;

	if (level->omitted_width < LEAST_WIDTH)
		return;
	start_box(to, level->next, level->omitted_width, depth);
	buf_add(to, STR("rest\"><title>"));
	text_add_uint(to, level->omitted);
	buf_add(to, STR(" more\nnot drawn</title><rect width=\"100%\" height=\"100%\"/></svg>\n"));
}

static void
write_frames(struct picture *picture)
{
	const struct call_profile *profile = picture->profile;
	struct call_walk walk = call_walk_start(profile->tree, profile->root, CALL_BY_NAME);
	struct buf levels = buf_new(picture->out->diag);

	write_frame(picture, profile->root, 0, 1, 0);
	while (call_walk_next(&walk) && BUF_SLOT(&levels, struct level, walk.depth)) {
		struct level *outer = &BUF_ITEMS(&levels, struct level)[walk.depth - 1];
		double width = svg_width(&picture->figures, walk.node);

		if (walk.leaving) {
			write_omitted(picture, &outer[1], walk.depth + 1);
		} else if (BUF_ITEMS(&picture->depths, uint32_t)[walk.node]) {
			write_frame(picture, walk.node, outer->next, width, walk.depth);
			outer[1] = (struct level){outer->next};
			outer->next += width;
		} else {
			outer->omitted += width > 0;
			outer->omitted_width += width;
			call_walk_skip(&walk);
		}
	}
	if (levels.len)
		write_omitted(picture, BUF_ITEMS(&levels, struct level), 1);
	buf_free(&levels);
	call_walk_free(&walk);
}

static void
add_summary(const struct picture *picture, struct buf *to)
{
	const struct call_profile *profile = picture->profile;
	const struct svg_figures *figures = &picture->figures;

	if (profile->type.len && !text_equal(profile->type, profile->unit)) {
		text_add(to, profile->type);
		buf_add(to, STR(": "));
	}
	if (figures->compares) {
		svg_add_weight(to, figures->before.all, figures->before.unit);
		buf_add(to, STR(" before, "));
	}
	svg_add_weight(to, figures->now.all, figures->now.unit);
	buf_add(to, figures->compares ? STR(" after") : STR(" in all"));
	if (profile->options->inverted)
		buf_add(to, STR(" · callers below"));
	if (picture->omitted)
		buf_printf(to, " · narrow frames not drawn: %s%" PRIu64,
		    picture->omits_more ? "at least " : "", picture->omitted);
}

static void
write_header(struct picture *picture)
{
	struct buf *to = &picture->out->buf;
	const char *title = picture->options->title;

	if (!title)
		title = picture->figures.compares ? "Change in share" : "Flame graph";
	buf_add(to,
	    STR("<g id=\"header\"><rect class=\"page\" width=\"100%\" height=\"84\"/>\n"
		"<text id=\"heading\" x=\"12\" y=\"27\">"));
	add_escaped(to, text_str(text_of(&picture->text, str_from(title))), LONGEST_TITLE);
	buf_add(to, STR("</text>\n<text id=\"name\" x=\"12\" y=\"54\">"));
	picture->text.len = 0;
	add_summary(picture, &picture->text);
	add_escaped(to, buf_str(&picture->text), LONGEST_NAME);
	buf_add(to, STR("</text>\n<text id=\"figures\" x=\"12\" y=\"73\">"));
	if (picture->figures.compares)
		buf_add(to,
		    STR("<tspan class=\"more4\">■</tspan> a larger share of the whole  "
			"<tspan class=\"less4\">■</tspan> a smaller share"));
	buf_add(to, STR("</text></g>\n"));
}

static void
write_picture(struct picture *picture)
{
	struct buf *to = &picture->out->buf;
	uint64_t rows = (uint64_t)picture->depth + 1 + (picture->omitted > 0);

	buf_printf(to,
	    "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
	    "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"1000\" height=\"%" PRIu64 "\">\n"
	    "<style><![CDATA[\n%.*s]]></style>\n"
	    "<rect class=\"page\" width=\"100%%\" height=\"100%%\"/>\n"
	    "<svg id=\"frames\" x=\"12\" width=\"976\" y=\"%d\"%s>\n",
	    HEADER_HEIGHT + rows * ROW_HEIGHT + FOOTER_HEIGHT, (int)sizeof style, style,
	    HEADER_HEIGHT, picture->omitted ? " class=\"partial\"" : "");
	write_frames(picture);
	buf_add(to, STR("</svg>\n"));
	write_header(picture);
	buf_printf(to, "<script><![CDATA[\n%.*s]]></script>\n</svg>\n", (int)sizeof script, script);
}

static void
draw(struct call_profile *profile, struct output *out, const void *context)
{
	const struct svg_options *options = EV_OPTIONS(struct svg_options, context);
	struct picture picture = {profile, options, out};

	picture.depths = picture.text = picture.bytes = buf_new(out->diag);
	if (svg_figures_make(&picture.figures, profile, options->baseline) &&
	    options->calls.inverted)
		picture.omits_more = !svg_invert(&picture.figures, profile, MOST_INVERTED);
	if (!out->diag->stopped && choose_frames(&picture))
		write_picture(&picture);
	diag_count(out->diag, "svg.narrow_frames", picture.omitted);
	svg_figures_free(&picture.figures);
	BUFS_FREE(&picture.depths, &picture.text, &picture.bytes);
}

static struct ev_sink *
open_profile(
    const struct svg_options *options, const struct call_writer *writer, struct output *out)
{
	struct call_options calls = options->calls;

	calls.writer_inverts = true;
	return call_profile_open(&calls, writer, out);
}

struct ev_sink *
svg_open(struct output *out, const void *given)
{
	const struct svg_options *options = EV_OPTIONS(struct svg_options, given);
	struct call_writer writer = {draw, given, CALL_ANONYMOUS_LINES,
	    .tree = options->baseline ? options->baseline->tree : NULL};

	return open_profile(options, &writer, out);
}

static void
keep_baseline(struct call_profile *profile, struct output *out, const void *context)
{
	struct svg_baseline *baseline = ((const struct svg_options *)context)->baseline;

	baseline->root = profile->root;
	baseline->unit = buf_new(out->diag);
	text_add(&baseline->unit, profile->unit);
}

struct ev_sink *
svg_baseline_open(struct output *out, const struct svg_options *options)
{
	struct call_writer writer = {keep_baseline, options, CALL_ANONYMOUS_LINES};

	writer.tree = options->baseline->tree = call_tree_open(out->diag);
	return writer.tree ? open_profile(options, &writer, out) : NULL;
}

void
svg_baseline_free(struct svg_baseline *baseline)
{
	call_tree_close(baseline->tree);
	buf_free(&baseline->unit);
}
