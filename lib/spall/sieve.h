/* The encoder's first stage: it counts what Spall cannot show, and leaves less to sort. */
#ifndef SPALL_SIEVE_H
#define SPALL_SIEVE_H

#include "spall/caption.h"

/* Slices go on with their captions abbreviated. */
MUST_USE struct ev_sink *sieve_open(
    struct captions *captions, struct ev_sink *next, struct diag *diag);

#endif
