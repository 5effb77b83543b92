#include "format/stray_lines.h"

#include "base/utf8.h"

static void
pass_blank_lines(struct stray_walk *walk)
{
	if (probe_has(walk->in, walk->start, STR(UTF8_BOM)))
		walk->start += strlen(UTF8_BOM);

	int byte;
	for (size_t i = walk->start; is_one_of(byte = probe_byte(walk->in, i), " \t\r\n"); i++) {
		if (byte == '\n') {
			walk->start = i + 1;
			walk->passed++;
		}
	}
}

struct stray_walk
stray_walk_new(struct input *in)
{
	struct stray_walk walk = {in};

	pass_blank_lines(&walk);
	return walk;
}

static bool
is_at_comment(const struct stray_walk *walk)
{
	return probe_byte(walk->in, walk->start) == '#';
}

/* A terminal's control characters may be in a stray line, but a NUL is in no text. */
bool
stray_walk_next(struct stray_walk *walk)
{
	int byte;

	walk->strays += !is_at_comment(walk);
	while ((byte = probe_byte(walk->in, walk->start++)) != '\n') {
		if (byte <= 0)
			return false;
	}
	if (walk->strays > MOST_STRAY_LINES)
		return false;
	walk->passed++;
	pass_blank_lines(walk);
	return probe_byte(walk->in, walk->start) >= 0;
}

enum evidence
stray_walk_probe(const struct stray_walk *walk, format_probe *probe)
{
	walk->in->probe_start = walk->start;

	enum evidence evidence = probe(walk->in);
	walk->in->probe_start = 0;
	return walk->strays && evidence == EVIDENCE_FAIR ? EVIDENCE_WEAK : evidence;
}

static bool
walk_to(struct stray_walk *walk, const struct format *format, enum evidence least)
{
	while (stray_walk_probe(walk, format->probe) < least) {
		if (!stray_walk_next(walk))
			return false;
	}
	return true;
}

bool
format_is_possible(const struct format *format, struct input *in)
{
	if (!format_is_text(format))
		return format->probe(in);

	struct stray_walk walk = stray_walk_new(in);
	return walk_to(&walk, format, EVIDENCE_WEAK);
}

static void
report(const struct stray_walk *walk, const struct format *format)
{
	struct input *in = walk->in;
	struct str line = str_after(input_window(in), walk->start);

	line.len = strcspn(line.ptr, "\r\n");
	input_at_line(in, walk->passed + 1);
	diag_damage(in->diag, format->bad_lines, "\"%.*s\" is not %s; skipped the line",
	    STR_ARG(line), format->description);
}

void
format_skip_stray_lines(const struct format *format, struct input *in)
{
	if (!format_is_text(format))
		return;

	/* A reader of lines is left any that may be its own, as it can pass over a bad one. */
	bool has_lines = format->form == FORM_LINES;
	struct stray_walk found = stray_walk_new(in);
	struct stray_walk walk = found;
	if (!walk_to(&found, format, has_lines ? EVIDENCE_WEAK : EVIDENCE_FAIR))
		return;
	for (bool more = true; more && walk.start < found.start; more = stray_walk_next(&walk)) {
		if (!has_lines || !is_at_comment(&walk))
			report(&walk, format);
	}
	in->at += found.start;
	if (has_lines)
		input_at_line(in, found.passed);
	else
		input_nowhere(in);
}
