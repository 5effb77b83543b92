#include "ev/writer.h"

#include <stdlib.h>

#include "ev/fields.h"

struct writer {
	struct ev_sink sink;
	struct output *out;
};

static char *
put_place(char *to, struct text place)
{
	*to++ = '\t';
	return place.len ? put_text(to, place) : PUT(to, "-");
}

static void
write_event(struct ev_sink *sink, const struct ev *ev)
{
	struct output *out = ((struct writer *)sink)->out;
	size_t text_size = ev->process.len + ev->track.len + ev->name.len + ev->fields.len;
	char *line = buf_room(&out->buf, text_size + 3 * (size_t)NUMBER_SIZE);
	char *to = line;

	if (!to || !ev_check_time(ev, out->diag))
		return;
	*to++ = (char)ev->kind;
	*to++ = '\t';
	to = ev_is_timed(ev->kind) ? put_nanoseconds(to, ev->time) : PUT(to, "-");
	*to++ = '\t';
	to = ev->kind == EV_SLICE ? put_nanoseconds(to, ev->duration) : PUT(to, "-");
	to = put_place(put_place(to, ev->process), ev->track);
	*to++ = '\t';
	to = put_text(put_text(to, ev->name), ev->fields);
	if ((size_t)(to - line) > LIMIT_LINE) {
		diag_fail_limit(out->diag, "an event's line", LIMIT_LINE);
		return;
	}
	*to++ = '\n';
	buf_commit(&out->buf, to);
	output_tick(out);
}

struct str
ev_status_word(enum status status)
{
	static const char *const words[] = {
	    [STATUS_OK] = "ok", [STATUS_PARTIAL] = "partial", [STATUS_ERROR] = "error"};

	return str_from(words[status]);
}

static void
start_marker(struct buf *to, struct str marker)
{
	buf_add(to, marker);
	buf_add_byte(to, '\t');
	text_add_uint(to, EV_VERSION);
	buf_add(to, STR("\t-\t-\t-\t-"));
}

static void
write_trailer(struct ev_sink *sink)
{
	struct output *out = ((struct writer *)sink)->out;
	const struct diag *diag = out->diag;
	struct buf name = buf_new(out->diag);

	start_marker(&out->buf, STR("#end"));
	ev_add_string(&out->buf, TEXT("status"), ev_status_word(diag->status));
	for (const struct tally *tally = diag->tallies; tally < diag->tallies + diag->tally_count;
	     tally++)
		ev_add_uint(&out->buf, text_of(&name, str_from(tally->name)), tally_total(tally));
	buf_add_byte(&out->buf, '\n');
	buf_free(&name);
	free(sink);
}

struct ev_sink *
ev_writer_open(struct output *out, const void *options)
{
	struct writer *writer = allocate(out->diag, sizeof *writer);

	(void)options;
	if (!writer)
		return NULL;
	*writer = (struct writer){{write_event, write_trailer}, out};
	start_marker(&out->buf, STR("#ev"));
	ev_add_string(&out->buf, TEXT("source"), str_from(out->diag->program));
	buf_add_byte(&out->buf, '\n');
	return &writer->sink;
}

struct output *
ev_writer_output(const struct ev_sink *sink)
{
	return sink->put == write_event ? ((const struct writer *)sink)->out : NULL;
}
