/* The system's events in a trace that ev2pftrace wrote: see corrections.proto. */
#ifndef FORMAT_PFTRACE_READ_CORRECTIONS_H
#define FORMAT_PFTRACE_READ_CORRECTIONS_H

#include "format/pftrace/read/reader.h"

/* Takes any packet of the sequence OWN_SYSTEM_SEQUENCE. The last adds its events to the output. */
void pf_read_own_system(struct pf_reader *reader, struct pf_packet *packet);

/* Adds the events of such a sequence that has not ended, and reports that. */
void pf_end_own_system(struct pf_reader *reader);

/* Takes the payload of PACKET_OWN_TEXT_COPY. */
void pf_read_text_copy(struct pf_reader *reader, struct str packed);

#endif
