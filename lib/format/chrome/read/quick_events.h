/* The quick way to the events of records whose shapes have a template. */
#ifndef FORMAT_CHROME_READ_QUICK_EVENTS_H
#define FORMAT_CHROME_READ_QUICK_EVENTS_H

#include "format/chrome/read/timed.h"
#include "json/records.h"

/* Its options are a struct ev_needs. */
extern const struct json_record_format chrome_quick_events;

/* Gives the sink the events in that format's results, with the input's position at each. */
void chrome_put_quick_events(
    struct timed_decoder *decoder, struct input *in, struct str results, uint64_t offset);

#endif
