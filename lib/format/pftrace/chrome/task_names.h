/* The names of Chrome's processes and threads, where a trace gives only their types. */
#ifndef FORMAT_PFTRACE_CHROME_TASK_NAMES_H
#define FORMAT_PFTRACE_CHROME_TASK_NAMES_H

#include "ev/text.h"

/* The result lies in `store`, and is empty for type 0. */
struct text chrome_process_name(struct buf *store, uint32_t type);
struct text chrome_thread_name(struct buf *store, uint32_t type);

#endif
