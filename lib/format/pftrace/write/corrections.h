/* The end of the system's sequence: what its packets could not hold. See corrections.proto. */
#ifndef FORMAT_PFTRACE_WRITE_CORRECTIONS_H
#define FORMAT_PFTRACE_WRITE_CORRECTIONS_H

#include "ev/ev.h"
#include "format/pftrace/write/writer.h"

/* Has all that a writer writes from here on read back. False with the run failed. */
MUST_USE bool pf_corrections_open(struct pf_writer *writer);

/* Takes an event that the writer's packets are to stand for, in any order. */
void pf_corrections_expect(struct pf_writer *writer, const struct ev *ev);

/* After the last packet: writes the corrections, unless there was no event, and frees all.
 */
void pf_corrections_finish(struct pf_writer *writer, uint64_t time_shift);

#endif
