/*
 * The innermost operator around each launch, on the launch's track.
 *
 * Operators are most of a trace, and nothing else asks for them. So they get no index: they are
 * sorted together with the launches, and one sweep in time order answers for all.
 */
#ifndef DEVICE_OPERATORS_H
#define DEVICE_OPERATORS_H

#include "device/layout.h"
#include "device/site.h"
#include "store/sorter.h"

struct launch {
	struct site site;
	struct text operator_name; /* its ptr is NULL for none */
};

struct operators {
	const struct layout *layout;
	struct sorter *by_time;
	struct buf stacks; /* by track: the operators that may not have ended */
	bool has_any;
};

/* Call operators_free() whatever the result. */
MUST_USE bool operators_open(
    struct operators *operators, const struct layout *layout, size_t budget, struct diag *diag);

/* It may be called twice. */
void operators_free(struct operators *operators);

/* Of two with the same edges, the one with the higher serial number is inside. */
void operators_add(
    struct operators *operators, const struct site *site, struct text name, uint64_t serial);

/* The serial number and the note are the caller's, and come back with the answer. */
void operators_ask(
    struct operators *operators, const struct site *launch, uint64_t serial, struct str note);

/*
 * The next answer, in order of time, which lasts until the next call. The layout must be finished,
 * and all must have been added and asked. False after the last.
 */
MUST_USE bool operators_answer(
    struct operators *operators, struct launch *launch, uint64_t *serial, struct str *note);

#endif
