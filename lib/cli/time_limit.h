/* The host's run_briefly(). Only Linux has a timer for one thread; elsewhere there is no limit. */
#ifndef CLI_TIME_LIMIT_H
#define CLI_TIME_LIMIT_H

#include <stdbool.h>

bool time_limit_run(unsigned milliseconds, bool (*work)(void *context), void *context);

#endif
