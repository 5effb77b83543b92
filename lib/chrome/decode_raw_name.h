/* Many releases of PyTorch's profiler do not escape a slice's name. */
#ifndef CHROME_DECODE_RAW_NAME_H
#define CHROME_DECODE_RAW_NAME_H

#include "base/json_walk.h"

/* Consumes the next event if it is such a slice, and parses a mended copy in `store`. Else NULL. */
MUST_USE json_token *chrome_mend_raw_name(struct json_walk *walk, struct buf *store);

#endif
