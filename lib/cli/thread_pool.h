/* The process's threads, which start as jobs come for them. */
#ifndef CLI_THREAD_POOL_H
#define CLI_THREAD_POOL_H

#include "run/pool.h"

extern struct pool thread_pool;

/* Sets the number of threads to $EVTOOLS_THREADS, or else to the cores that may be used. */
void thread_pool_setup(void);

/* In a child after fork(), which inherits no threads and shares the cores with its siblings. */
void thread_pool_share(unsigned processes);

/* The host's call_deep(), on a thread of its own if the caller's stack may be too small. */
void thread_call_deep(void *(*function)(void *context), void *context);

#endif
