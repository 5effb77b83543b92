/* The table of each device's time, or of each step's. */
#ifndef REPORT_GPU_BREAKDOWN_H
#define REPORT_GPU_BREAKDOWN_H

#include "report/gpu/devices.h"
#include "report/gpu/usage.h"

/* `rows` holds pointers to usage. This closes the sheet. */
void breakdown_write(
    const struct buf *rows, bool by_step, const struct devices *devices, struct sheet *sheet);

#endif
