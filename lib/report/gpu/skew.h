/* Which device keeps the others waiting. It compares lengths only, so clocks need not agree. */
#ifndef REPORT_GPU_SKEW_H
#define REPORT_GPU_SKEW_H

#include "report/gpu/devices.h"
#include "report/gpu/usage.h"

/* `rows` holds pointers to usage, in order of step. These all take such rows. */
bool skew_has_shared_step(const struct buf *rows);

/* A row for each device, summed over the steps that it shares. These two close the sheet. */
void skew_write_devices(const struct buf *rows, const struct devices *devices, struct sheet *sheet);

/* A row for each shared step, with its straggler. */
void skew_write_steps(const struct buf *rows, const struct devices *devices, struct sheet *sheet);

#endif
