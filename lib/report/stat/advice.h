/* What a reader of a report should know. */
#ifndef REPORT_STAT_ADVICE_H
#define REPORT_STAT_ADVICE_H

#include "report/stat/gather.h"

#define ADVICE_OF_NOTHING "the input has no samples, and no other events to measure"

/* Names the keys that match nothing, and says what to ask of a stream that has no slices. */
void advise_of_subject(struct gathered *gathered, const struct subject *chosen);

/* Counts them, and says so if they matter. Scheduling is open at each edge of a trace. */
void advise_of_open_slices(const struct stat_options *options, const struct subject *subject,
    bool they_matter, struct diag *diag);

/* Says why the largest row is not the first, if that is because it waits. */
void advise_of_waits(
    const struct stat_options *options, const struct subject *subject, struct diag *diag);

#endif
