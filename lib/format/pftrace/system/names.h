/* The kernel's names for the statistics that Perfetto numbers. */
#ifndef FORMAT_PFTRACE_SYSTEM_NAMES_H
#define FORMAT_PFTRACE_SYSTEM_NAMES_H

#include "ev/text.h"

/* The result lies in `store`. An unknown key gives a name such as "vmstat 200". */
typedef struct text pf_namer(struct buf *store, uint32_t key);

pf_namer pf_meminfo_name, pf_vmstat_name, pf_pressure_name;

#endif
