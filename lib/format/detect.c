/* From an input to its decoder. */
#include "ev/feed.h"
#include "ev/line.h"
#include "ev/reader.h"
#include "format/format.h"
#include "format/stray_lines.h"
#include "format/unreadable.h"
#include "index/selecting.h"

#define TEXT_FORMS (1U << FORM_JSON | 1U << FORM_LINES)

struct finding {
	const struct format *format; /* the first with the best evidence; NULL for none */
	enum evidence evidence;
	const struct unreadable *unreadable;
	unsigned line_of_returns; /* from which lines end in CR alone; 0 for none */
};

/* Tries the formats of some forms: text at the line in hand, and others at the start. */
static void
try_formats(struct finding *found, const struct stray_walk *walk, unsigned forms)
{
	for (const struct format *format = formats;
	     format->name && found->evidence < EVIDENCE_STRONG; format++) {
		if (!format->probe || !(forms >> format->form & 1))
			continue;

		enum evidence evidence = format_is_text(format)
		    ? stray_walk_probe(walk, format->probe)
		    : format->probe(walk->in);
		if (evidence > found->evidence)
			*found = (struct finding){format, evidence};
	}
}

/* To a format of lines, all such text that is in sight is one line. */
static enum evidence
probe_lone_returns(struct input *in)
{
	size_t next = 0;
	struct str line;

	if (!probe_line(in, &next, &line))
		return EVIDENCE_NONE;
	while (str_ends(line, STR("\r")))
		line.len--;
	return memchr(line.ptr, '\r', line.len) && probe_byte(in, next) < 0 ? EVIDENCE_STRONG
									    : EVIDENCE_NONE;
}

static struct finding
examine(struct input *in)
{
	struct finding found = {.unreadable = unreadable_by_magic(in)};

	if (found.unreadable)
		return found;

	struct stray_walk walk = stray_walk_new(in);
	try_formats(&found, &walk, TEXT_FORMS | 1U << FORM_BINARY);
	while (found.evidence < EVIDENCE_FAIR && stray_walk_next(&walk))
		try_formats(&found, &walk, TEXT_FORMS);
	try_formats(&found, &walk, 1U << FORM_UNMARKED);
	if (found.evidence < EVIDENCE_STRONG)
		found.unreadable = unreadable_by_content(in);
	if (found.evidence < EVIDENCE_FAIR)
		walk = stray_walk_new(in);
	if ((!found.format || found.format->form == FORM_LINES) &&
	    stray_walk_probe(&walk, probe_lone_returns))
		found.line_of_returns = walk.passed + 1;
	return found;
}

const struct format *
format_certain(struct input *in)
{
	struct finding found = examine(in);

	return found.evidence == EVIDENCE_STRONG ? found.format : NULL;
}

/* Damaged compression may be why there is nothing, and has then been said. */
static void
refuse_nothing(struct input *in, const struct format *wanted)
{
	if (in->is_packed && in->diag->status == STATUS_PARTIAL)
		diag_fail(in->diag, "none of the input could be unpacked");
	else if (wanted == format_named("xspace"))
		diag_fail(in->diag, "the input is empty; XLA leaves a profile over 2 GB that way");
	else
		diag_fail(in->diag, "the input is empty");
}

static bool
have_one_reader(const struct format *a, const struct format *b)
{
	return a->reader && strcmp(a->reader, b->reader) == 0;
}

static ev_decoder *
choose_wanted(struct input *in, struct finding found, const struct format *wanted)
{
	if (found.evidence >= EVIDENCE_FAIR && have_one_reader(found.format, wanted))
		return found.format->decode;
	for (const struct format *format = formats;
	     format->name && found.evidence < EVIDENCE_STRONG; format++) {
		if (have_one_reader(format, wanted) && format_is_possible(format, in))
			return format->decode;
	}
	if (found.evidence < EVIDENCE_FAIR)
		diag_fail(in->diag, "this is not %s", wanted->description);
	else
		diag_fail(in->diag, "this is %s; use %s", found.format->description,
		    found.format->decode == ev_decode ? "ev2json, evstat or another reader of ev"
						      : found.format->reader);
	return NULL;
}

ev_decoder *
format_choose(struct input *in, const struct format *wanted)
{
	bool is_empty = !input_need(in, 1);
	struct finding found = examine(in);

	input_nowhere(in);
	if (is_empty) {
		refuse_nothing(in, wanted);
	} else if (found.unreadable) {
		unreadable_refuse(found.unreadable, in);
	} else if (found.line_of_returns) {
		input_at_line(in, found.line_of_returns);
		diag_fail(in->diag, EV_LONE_RETURN "; convert such line ends with tr '\\r' '\\n'");
	} else if (wanted) {
		return choose_wanted(in, found, wanted);
	} else if (found.evidence >= EVIDENCE_FAIR) {
		return found.format->decode;
	} else {
		diag_fail(in->diag, "this is not ev text, nor a trace in any known format");
	}
	return NULL;
}

void
format_run(ev_decoder *decode, struct input *in, const void *options, struct ev_sink *sink)
{
	/* Damage to the compression may have been found by the probes. */
	bool was_whole = in->diag->status == STATUS_OK || in->is_packed;
	struct feed *feed;

	for (const struct format *format = formats; format->name; format++) {
		if (format->decode == decode) {
			format_check_options(format, options, in);
			format_skip_stray_lines(format, in);
		}
	}
	/* The reader of ev text has a feed of its own. */
	if (decode == ev_decode) {
		indexed_decode(in, options, sink);
	} else if ((feed = feed_open(in, sink))) {
		decode(in, options, feed_sink(feed));
		if (!feed_close(feed) && was_whole && in->diag->status == STATUS_PARTIAL)
			feed_fail_for_no_event(in);
	}
	input_nowhere(in);
}

void
any_decode(struct input *in, const void *options, struct ev_sink *sink)
{
	ev_decoder *decode = format_choose(in, NULL);

	if (decode)
		format_run(decode, in, options, sink);
}
