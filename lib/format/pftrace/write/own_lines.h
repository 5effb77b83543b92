/* Events as ev text in packets of our own: see PACKET_OWN_LINES. */
#ifndef FORMAT_PFTRACE_WRITE_OWN_LINES_H
#define FORMAT_PFTRACE_WRITE_OWN_LINES_H

#include "ev/ev.h"
#include "format/pftrace/write/writer.h"

/* Zeros but for `writer` are a start. It must not move once it has a line. */
struct pf_own_lines {
	struct pf_writer *writer;
	struct destination packets;
	struct output text;
	struct ev_sink *sink;
	struct codec *packer;
	struct buf packed;
};

void pf_own_lines_add(struct pf_own_lines *lines, const struct ev *ev);

/* Writes what is left, and frees all. */
void pf_own_lines_finish(struct pf_own_lines *lines);

#endif
