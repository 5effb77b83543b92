#include "ev/no_event.h"

void
ev_fail_for_no_event(struct input *in)
{
	struct diag *diag = in->diag;
	const char *fault = NULL;

	for (struct tally *tally = diag->tallies; tally < diag->tallies + diag->tally_count;
	     tally++) {
		if (!fault && tally_is_unsaid(tally) && !tally->is_note)
			fault = tally->message;
		diag_forget(diag, tally->name);
	}
	input_nowhere(in);
	if (!fault) {
		diag_fail(diag, "no event could be read");
		return;
	}

	/* That message starts with the input's name already. */
	const char *name = in->position.name;
	in->position.name = NULL;
	diag_fail(diag, "%s; no event could be read", fault);
	in->position.name = name;
}
