/* M lines as the attributes of a trace. */
#ifndef FORMAT_PFTRACE_WRITE_FACTS_H
#define FORMAT_PFTRACE_WRITE_FACTS_H

#include "ev/ev.h"
#include "format/pftrace/write/writer.h"

struct pf_facts {
	struct pf_writer *writer;
	struct buf attributes, part, list, key, bytes;
};

struct pf_facts pf_facts_new(struct pf_writer *writer);
void pf_facts_free(struct pf_facts *facts);

void pf_write_fact(struct pf_facts *facts, const struct ev *fact);

#endif
