/* From an input to its decoder. */
#include "ev/reader.h"
#include "ev/writer.h"
#include "format/format.h"
#include "format/unreadable.h"

struct finding {
	const struct format *format; /* the first with the best evidence; NULL for none */
	enum evidence evidence;
	const struct unreadable *unreadable;
};

static struct finding
examine(struct input *in)
{
	struct finding found = {.unreadable = unreadable_by_magic(in)};

	if (found.unreadable)
		return found;
	for (const struct format *format = formats; format->name; format++) {
		enum evidence evidence = format->probe ? format->probe(in) : EVIDENCE_NONE;

		if (evidence > found.evidence)
			found = (struct finding){format, evidence};
		if (evidence == EVIDENCE_STRONG)
			return found;
	}
	found.unreadable = unreadable_by_content(in);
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

static ev_decoder *
choose_any(struct input *in, struct finding found)
{
	/* ev text is the one format that may start with anything. Its reader soon gives up. */
	if (found.evidence < EVIDENCE_FAIR)
		return ev_decode;
	if (!found.format->decode)
		diag_fail(in->diag, "this is %s, which this release does not read",
		    found.format->description);
	return found.format->decode;
}

static ev_decoder *
choose_wanted(struct input *in, struct finding found, const struct format *wanted)
{
	if (found.evidence >= EVIDENCE_FAIR && found.format->decode == wanted->decode)
		return wanted->decode;
	if (found.evidence < EVIDENCE_STRONG && wanted->probe(in))
		return wanted->decode;
	if (found.evidence < EVIDENCE_FAIR)
		diag_fail(in->diag, "this is not %s", wanted->description);
	else if (choose_any(in, found))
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
	if (is_empty)
		refuse_nothing(in, wanted);
	else if (found.unreadable)
		unreadable_refuse(found.unreadable, in);
	else
		return wanted ? choose_wanted(in, found, wanted) : choose_any(in, found);
	return NULL;
}

struct checker {
	struct ev_sink sink;
	struct ev_sink *next;
	struct diag *diag;
};

static void
check(struct ev_sink *sink, const struct ev *ev)
{
	struct checker *checker = (struct checker *)sink;

	if (ev->name.len + ev->fields.len + ev->process.len + ev->track.len > LIMIT_LINE)
		diag_fail_limit(checker->diag, "an event's line", LIMIT_LINE);
	else if (ev_check_time(ev, checker->diag))
		ev_put(checker->next, ev);
}

void
format_run(ev_decoder *decode, struct input *in, const void *options, struct ev_sink *sink)
{
	struct checker checker = {{check, NULL, sink->needs}, sink, in->diag};

	/* The reader and the writer of ev text make these checks themselves. */
	decode(in, options, decode == ev_decode || ev_writer_output(sink) ? sink : &checker.sink);
	input_nowhere(in);
}

void
any_decode(struct input *in, const void *options, struct ev_sink *sink)
{
	ev_decoder *decode = format_choose(in, NULL);

	(void)options;
	if (decode)
		format_run(decode, in, NULL, sink);
}
