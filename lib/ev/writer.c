#include "ev/writer.h"

#include <stdlib.h>

#include "ev/fields.h"
#include "ev/line_writer.h"

struct writer {
	struct ev_sink sink;
	struct output *out;
	struct line_writer lines;
};

ALWAYS_INLINE void
add_line(struct line_writer *lines, const struct ev *ev)
{
	if (line_writer_start(lines, ev))
		line_writer_end(lines);
}

static void
write_event(struct ev_sink *sink, const struct ev *ev)
{
	struct writer *writer = (struct writer *)sink;

	add_line(&writer->lines, ev);
	output_tick(writer->out);
}

static void
spell_block(const struct ev_sink *sink, struct ev_block *block)
{
	struct line_writer lines = {&block->result};

	(void)sink;
	for (size_t i = 0; i < ev_block_count(block) && !block->diag->stopped; i++) {
		struct ev ev = ev_block_at(block, i);

		add_line(&lines, &ev);
	}
}

static void
write_block(struct ev_sink *sink, const struct ev_block *block)
{
	output_add(((struct writer *)sink)->out, buf_str(&block->result));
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
	*writer = (struct writer){
	    {write_event, write_trailer, {0}, spell_block, write_block}, out, {&out->buf}};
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
