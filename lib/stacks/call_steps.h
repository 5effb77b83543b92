/* The stacks of many tracks over time. They are all added, and then read a track at a time. */
#ifndef STACKS_CALL_STEPS_H
#define STACKS_CALL_STEPS_H

#include "stacks/call_profile.h"

struct call_steps;

/* NULL with the run failed. */
MUST_USE struct call_steps *call_steps_open(struct diag *diag);
void call_steps_close(struct call_steps *steps);

/* A track has either changes of its stack, which must come in time order, or samples. */
void call_steps_add_change(struct call_steps *steps, uint32_t track, ev_time time, uint32_t node);
void call_steps_add_sample(
    struct call_steps *steps, uint32_t track, ev_time time, uint32_t node, ev_weight weight);

/* Sets all but the root. False at the end, and once the run has failed. */
MUST_USE bool call_steps_next(struct call_steps *steps, struct call_step *step);

#endif
