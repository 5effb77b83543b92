/* Words for SPE's operations, events and data sources. spe2ev(1) lists them. */
#ifndef FORMAT_SPE_NAMES_H
#define FORMAT_SPE_NAMES_H

#include "ev/text.h"

#define SPE_SOURCE_COUNT 19

/* `operation` is the payload of SPE_OPERATION. */
struct text spe_operation_name(uint64_t operation);

/* These append fields. */
void spe_add_subclass(struct buf *fields, uint64_t operation);
void spe_add_events(struct buf *fields, uint64_t events);

/* The names of a core's SPE_SOURCE_COUNT data sources, by its MIDR. Unknown ones are empty. */
const struct text *spe_source_names(uint64_t midr);

#endif
