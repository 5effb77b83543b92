/* One trace can hold several machines. Each has its own CPUs, ids and clocks, and so a reader. */
#ifndef FORMAT_PFTRACE_READ_MACHINES_H
#define FORMAT_PFTRACE_READ_MACHINES_H

#include "format/pftrace/pftrace.h"
#include "format/pftrace/read/reader.h"

#define PF_MOST_MACHINES 256

struct pf_machines {
	struct diag *diag;
	struct reader_options options;
	struct table all; /* of pf_reader */
	struct pf_reader *last; /* most packets are from the machine of the one before */
	struct ev_needs needs; /* the owner's to set */
};

struct pf_machines pf_machines_new(const struct reader_options *options, struct diag *diag);

/* The reader for the packets of a machine. NULL with the run failed. */
MUST_USE struct pf_reader *pf_machine_reader(struct pf_machines *machines, uint32_t id);

/* Runs the second pass, gives the events of one machine after another, and frees all. */
void pf_machines_finish(struct pf_machines *machines, struct ev_sink *sink);

#endif
