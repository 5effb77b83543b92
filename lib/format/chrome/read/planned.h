/* The quick way to the events of records whose shapes have a plan. */
#ifndef FORMAT_CHROME_READ_PLANNED_H
#define FORMAT_CHROME_READ_PLANNED_H

#include "format/chrome/read/timed.h"
#include "json/records.h"

extern const struct json_record_format chrome_planned_events;

/* Gives the sink the events in that format's results, with the input's position at each. */
void chrome_put_planned(
    struct timed_decoder *decoder, struct input *in, struct str results, uint64_t offset);

#endif
