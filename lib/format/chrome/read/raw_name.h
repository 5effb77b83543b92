/* Many releases of PyTorch's profiler do not escape a slice's name. */
#ifndef FORMAT_CHROME_READ_RAW_NAME_H
#define FORMAT_CHROME_READ_RAW_NAME_H

#include "json/walk.h"

/* Consumes the next event if it is such a slice, and parses a mended copy in `store`. Else NULL. */
MUST_USE json_token *chrome_mend_raw_name(struct json_walk *walk, struct buf *store);

#endif
