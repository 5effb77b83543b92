#include "format/pftrace/write/own_lines.h"

#include "ev/writer.h"
#include "format/pftrace/own.h"

/* An output is flushed between lines, so each packet can be read alone. */
static bool
write_packet(struct destination *to, struct str text, struct diag *diag)
{
	struct pf_own_lines *lines = OWNER_OF(to, struct pf_own_lines, packets);

	if (text.len) {
		lines->packed.len = 0;
		codec_pack(lines->packer, text, true, &lines->packed);
		pf_write_packed(lines->writer, PACKET_OWN_LINES, buf_str(&lines->packed));
	}
	return !diag->stopped;
}

static COLD bool
start(struct pf_own_lines *lines)
{
	struct diag *diag = lines->writer->out->diag;

	if (diag->stopped || !(lines->packer = packer_open(CODEC_ZSTD, diag)))
		return false;
	lines->packets.write = write_packet;
	lines->packed = buf_new(diag);
	lines->text = output_new(&lines->packets, CODEC_NONE, diag);
	lines->sink = ev_writer_open(&lines->text, NULL);
	lines->text.buf.len = 0; /* the lines are no stream, and have no header */
	return lines->sink != NULL;
}

void
pf_own_lines_add(struct pf_own_lines *lines, const struct ev *ev)
{
	if (lines->sink || start(lines))
		ev_put(lines->sink, ev);
}

void
pf_own_lines_finish(struct pf_own_lines *lines)
{
	if (lines->sink) {
		output_flush(&lines->text);
		lines->sink->end(lines->sink);
		lines->text.buf.len = 0; /* nor a trailer */
	}
	output_close(&lines->text);
	codec_close(lines->packer);
	buf_free(&lines->packed);
}
