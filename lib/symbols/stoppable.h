/* A call that can be left from any depth. It is apart because WebAssembly has no longjmp(). */
#ifndef SYMBOLS_STOPPABLE_H
#define SYMBOLS_STOPPABLE_H

#include <stdbool.h>

struct stop;

typedef bool stoppable(struct stop *stop, void *context);

/* What `work` returns, or false if it was stopped. */
bool stoppable_run(stoppable *work, void *context);

_Noreturn void stoppable_stop(struct stop *stop);

#endif
