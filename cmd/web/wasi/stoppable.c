/* Stands in for symbols/stoppable.c, with a JavaScript exception in place of longjmp(). */
#include "symbols/stoppable.h"

#define FROM_WORKER(name) __attribute__((import_module("worker"), import_name(name)))

/* Calls start_stoppable(), and catches what throw_stop() throws. */
FROM_WORKER("catchStop") bool catch_stop(stoppable *work, void *context, struct stop *stop);
FROM_WORKER("throwStop") _Noreturn void throw_stop(void);

__attribute__((export_name("startStoppable"))) bool start_stoppable(
    stoppable *work, void *context, struct stop *stop);

struct stop {
	char unused;
};

bool
start_stoppable(stoppable *work, void *context, struct stop *stop)
{
	return work(stop, context);
}

/* Having a variable on the stack, this puts the stack pointer back when it returns. */
bool
stoppable_run(stoppable *work, void *context)
{
	struct stop stop;

	return catch_stop(work, context, &stop);
}

void
stoppable_stop(struct stop *stop)
{
	(void)stop;
	throw_stop();
}
