#include "ev/numbering.h"

#define PID_SCOPE UINT64_MAX

struct ev_numbering
ev_numbering_new(uint32_t least, uint32_t most, struct diag *diag)
{
	return (struct ev_numbering){.least = least,
	    .most = most,
	    .pids = buf_new(diag),
	    .tids = buf_new(diag),
	    .taken = table_new(0, diag),
	    .next_free = EV_FIRST_FREE_NUMBER};
}

void
ev_numbering_free(struct ev_numbering *numbering)
{
	BUFS_FREE(&numbering->pids, &numbering->tids);
	table_free(&numbering->taken);
}

/* The scope of a tid is its pid. Without memory any number will do, as the run has failed. */
static bool
claim(struct ev_numbering *numbering, uint64_t scope, uint64_t number)
{
	bool alias = numbering->zero_is_pid && scope != PID_SCOPE && number == 0;
	uint64_t key[] = {scope, alias ? scope : number};
	bool added;

	/* Ids are unique already, so only an alias or a free number can be in the way. */
	if (number < EV_FIRST_FREE_NUMBER && key[1] != scope)
		return true;
	return !table_add(&numbering->taken, STR_OF(key), &added) || added;
}

static struct ev_number
give(struct ev_numbering *numbering, struct buf *known, size_t index, uint64_t scope,
    struct text id, uint32_t *next_free)
{
	struct ev_number *number = BUF_SLOT(known, struct ev_number, index);
	uint64_t value;

	if (!number)
		return (struct ev_number){0};
	if (number->given)
		return *number;
	number->own = ev_is_id(id, &value) && value >= numbering->least &&
	    value <= numbering->most && claim(numbering, scope, value);
	if (!number->own) {
		do
			value = (*next_free)++;
		while (!claim(numbering, scope, value));
	}
	number->value = (uint32_t)value;
	number->given = true;
	return (struct ev_number){number->value, number->own, true, .is_new = true};
}

struct ev_number
ev_pid(struct ev_numbering *numbering, const struct ev_process *process)
{
	return give(numbering, &numbering->pids, process->index, PID_SCOPE, process->id,
	    &numbering->next_free);
}

struct ev_number
ev_tid(struct ev_numbering *numbering, const struct ev_track *track)
{
	return give(numbering, &numbering->tids, track->index,
	    ev_pid(numbering, track->process).value, track->lane ? TEXT("") : track->id,
	    &numbering->next_free);
}

struct ev_number
ev_new_tid(struct ev_numbering *numbering, const struct ev_track *track, uint32_t wanted)
{
	return give(numbering, &numbering->tids, track->index,
	    ev_pid(numbering, track->process).value, TEXT(""),
	    wanted ? &wanted : &numbering->next_free);
}
