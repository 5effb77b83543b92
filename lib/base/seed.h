/* A number that an input cannot foresee. It is no secret. */
#ifndef BASE_SEED_H
#define BASE_SEED_H

#include <stdint.h>
#include <time.h>

static inline uint64_t
random_seed(void)
{
	struct timespec now;

	timespec_get(&now, TIME_UTC);
	return ((uint64_t)now.tv_nsec << 32 ^ (uint64_t)now.tv_sec) + (uintptr_t)&now;
}

#endif
