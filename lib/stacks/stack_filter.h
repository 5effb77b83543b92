/*
 * --focus and --hide as a filter, for a report that has no call tree. A sample's stack is rewritten
 * as call_shape.h would. A slice or an instant goes if it is hidden, or lies in no slice in focus.
 */
#ifndef STACKS_STACK_FILTER_H
#define STACKS_STACK_FILTER_H

#include "select/selector.h"

/* The selector must outlast it. With no tests in that, this is `next` itself. */
MUST_USE struct ev_sink *stack_filter_open(
    const struct selector *selector, struct ev_sink *next, struct diag *diag);

#endif
