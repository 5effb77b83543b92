#include "symbols/stoppable.h"

#include <setjmp.h>

struct stop {
	jmp_buf back;
};

bool
stoppable_run(stoppable *work, void *context)
{
	struct stop stop;

	if (setjmp(stop.back))
		return false;
	return work(&stop, context);
}

void
stoppable_stop(struct stop *stop)
{
	longjmp(stop->back, 1);
}
