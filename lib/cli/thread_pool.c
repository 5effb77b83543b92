#include "cli/thread_pool.h"

#include <stdlib.h>

#include "base/limits.h"
#include "base/number.h"
#include "cli/os.h"

#define DEEP_STACK_SIZE (4 * MIB)

/* No stage has use for more, and each costs memory. */
#define MOST_THREADS 16

struct pool thread_pool = POOL_OF(1);

void
thread_pool_setup(void)
{
	uint64_t count;

	if (!parse_uint(str_from(getenv("EVTOOLS_THREADS")), &count) || !count)
		count = os_core_count();
	thread_pool.size = (unsigned)MIN(count, MOST_THREADS);
}

void
thread_pool_share(unsigned processes)
{
	thread_pool = (struct pool)POOL_OF(MAX(thread_pool.size / processes, 1));
}

void
thread_call_deep(void *(*function)(void *context), void *context)
{
	bool is_shallow = pool_is_in_job() || os_stack_size() < DEEP_STACK_SIZE;

	if (!is_shallow || !pool_call_on_stack(DEEP_STACK_SIZE, function, context))
		function(context);
}
