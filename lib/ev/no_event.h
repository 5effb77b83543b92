/* A damaged input that gave no event at all is a failure, and not a partial result. */
#ifndef EV_NO_EVENT_H
#define EV_NO_EVENT_H

#include "io/input.h"

/* Fails the run with one message, which has the first fault that was found. */
COLD void ev_fail_for_no_event(struct input *in);

#endif
