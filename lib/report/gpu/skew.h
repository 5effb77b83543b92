/* The tables of which device keeps the others waiting. */
#ifndef REPORT_GPU_SKEW_H
#define REPORT_GPU_SKEW_H

#include "report/gpu/rounds.h"

/*
 * A row for each device, summed over the steps that it shares. `rows` is as for next_round(), and
 * has its lateness. No straggler is named unless `judges`. This closes the sheet.
 */
void skew_write_devices(
    const struct buf *rows, const struct devices *devices, bool judges, struct sheet *sheet);

/* The same, with a row for each shared step. */
void skew_write_steps(
    const struct buf *rows, const struct devices *devices, bool judges, struct sheet *sheet);

#endif
