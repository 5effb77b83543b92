#include "ev/writer.h"

#include <stdlib.h>

#include "ev/block.h"
#include "ev/fields.h"
#include "ev/millisecond.h"

#define MARKER_COLUMNS "\t%d\t-\t-\t-\t-"

struct writer {
	struct ev_sink sink;
	struct output *out;
	struct millisecond latest;
};

ALWAYS_INLINE char *
put_time(struct millisecond *latest, char *to, ev_time time)
{
	uint32_t ps;
	char *after = put_whole_microseconds(latest, to, time, &ps);

	return after ? put_fraction(put_triple(after, ps / 1000), ps % 1000, 0)
		     : put_nanoseconds(to, time);
}

/* Writes the first three columns, with room for the rest. NULL if the event cannot be written. */
ALWAYS_INLINE char *
start_line(struct buf *buf, struct millisecond *latest, const struct ev *ev)
{
	char *to = buf_room(buf, ev_text_size(ev) + 3 * (size_t)NUMBER_SIZE);

	if (!to || !ev_check_time(ev, buf->diag))
		return NULL;
	buf_claim_ahead(buf, USUAL_LINE_SIZE);
	*to++ = (char)ev->kind;
	*to++ = '\t';
	to = ev_is_timed(ev->kind) ? put_time(latest, to, ev->time) : PUT(to, "-");
	if (ev->kind != EV_SLICE)
		return PUT(to, "\t-\t");

	struct ev_span span = ev_span_of(ev->duration);
	return PUT(put_fraction(put_uint(PUT(to, "\t"), span.ns), span.ps, 0), "\t");
}

static void
write_event(struct ev_sink *sink, const struct ev *ev)
{
	struct writer *writer = (struct writer *)sink;
	struct output *out = writer->out;
	char *to = start_line(&out->buf, &writer->latest, ev);

	if (to)
		ev_end_line(&out->buf, put_ev_texts(to, ev));
	output_tick(out);
}

/* A block has the other columns as they are written. */
void
ev_spell_block(struct ev_block *block)
{
	struct millisecond latest = {0};

	for (size_t i = 0; i < ev_block_count(block) && !block->diag->stopped; i++) {
		struct ev ev = ev_block_at(block, i);
		struct str rest = str_between(ev.process.ptr, ev.fields.ptr + ev.fields.len);
		char *to = start_line(&block->result, &latest, &ev);

		if (to)
			ev_end_line(&block->result, put_usual_text(to, text_trusted(rest), 96));
	}
}

static void
spell_block(const struct ev_sink *sink, struct ev_block *block)
{
	(void)sink;
	ev_spell_block(block);
}

static void
write_block(struct ev_sink *sink, const struct ev_block *block)
{
	output_add(((struct writer *)sink)->out, buf_str(&block->result));
}

bool
ev_is_writer(const struct ev_sink *sink)
{
	return sink->take == write_block;
}

struct str
ev_status_word(enum status status)
{
	static const char *const words[] = {
	    [STATUS_OK] = "ok", [STATUS_PARTIAL] = "partial", [STATUS_ERROR] = "error"};

	return str_from(words[status]);
}

void
ev_add_header(struct buf *to, const char *fields)
{
	buf_printf(to, "#ev" MARKER_COLUMNS, EV_VERSION);
	ev_add_string(to, TEXT("source"), str_from(to->diag->program));
	buf_printf(to, "%s\n", fields);
}

void
ev_add_trailer(struct buf *to)
{
	const struct diag *diag = to->diag;
	struct buf name = buf_new(to->diag);

	buf_printf(to, "#end" MARKER_COLUMNS, EV_VERSION);
	ev_add_string(to, TEXT("status"), ev_status_word(diag->status));
	for (const struct tally *tally = diag->tallies; tally < diag->tallies + diag->tally_count;
	     tally++)
		ev_add_uint(to, text_of(&name, str_from(tally->name)), tally_total(tally));
	buf_add_byte(to, '\n');
	buf_free(&name);
}

static void
write_trailer(struct ev_sink *sink)
{
	ev_add_trailer(&((struct writer *)sink)->out->buf);
	free(sink);
}

struct ev_sink *
ev_writer_open(struct output *out, const void *options)
{
	struct writer *writer = allocate(out->diag, sizeof *writer);

	(void)options;
	if (!writer)
		return NULL;
	*writer = (struct writer){{write_event, write_trailer, {0}, spell_block, write_block}, out};
	ev_add_header(&out->buf, "");
	return &writer->sink;
}
