/* M lines as the attributes of a trace. */
#ifndef FORMAT_PFTRACE_WRITE_FACTS_H
#define FORMAT_PFTRACE_WRITE_FACTS_H

#include "ev/ev.h"
#include "format/pftrace/write/writer.h"

void pf_write_fact(struct pf_writer *writer, const struct ev *fact);

#endif
