#include "spall/sieve.h"

#include <stdlib.h>

struct sieve {
	struct ev_sink sink;
	struct ev_sink *next;
	struct captions *captions;
	struct diag *diag;
	uint64_t instants, counters, flows, facts;
};

static bool
count_if_unshown(struct sieve *sieve, enum ev_kind kind)
{
	if (kind == EV_INSTANT || kind == EV_ASYNC_INSTANT)
		sieve->instants++;
	else if (kind == EV_COUNTER)
		sieve->counters++;
	else if (ev_is_flow(kind))
		sieve->flows++;
	else if (kind == EV_FACT)
		sieve->facts++;
	else
		return false;
	return true;
}

static void
put(struct ev_sink *sink, const struct ev *ev)
{
	struct sieve *sieve = (struct sieve *)sink;
	struct ev light = *ev;

	/* The time and track of what is not shown still say how long a begin with no end lasts. */
	if (ev->kind == EV_SLICE)
		captions_abbreviate(sieve->captions, &light);
	else if (count_if_unshown(sieve, ev->kind))
		light.name.len = light.fields.len = 0;
	ev_put(sieve->next, &light);
}

static void
report(struct diag *diag, const char *kind, const char *what, uint64_t count)
{
	if (!count)
		return;
	diag_warn(diag, kind, "Spall cannot show %s; left it out", what);
	diag_count(diag, kind, count - 1);
}

static void
end(struct ev_sink *sink)
{
	struct sieve *sieve = (struct sieve *)sink;

	report(sieve->diag, "spall.instants", "an instant", sieve->instants);
	report(sieve->diag, "spall.counters", "a counter", sieve->counters);
	report(sieve->diag, "spall.flows", "a flow", sieve->flows);
	diag_count(sieve->diag, "spall.facts", sieve->facts);
	sieve->next->end(sieve->next);
	free(sieve);
}

struct ev_sink *
sieve_open(struct captions *captions, struct ev_sink *next, struct diag *diag)
{
	struct sieve *sieve = ev_filter_allocate(sizeof *sieve, next, diag);

	if (!sieve)
		return NULL;
	*sieve = (struct sieve){{put, end}, next, captions, diag};
	return &sieve->sink;
}
