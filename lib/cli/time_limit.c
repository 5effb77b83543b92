#if defined(__linux__) && !defined(EVTOOLS_PORTABLE)
#define USE_LINUX_CALLS
#define _GNU_SOURCE
#endif

#include "cli/time_limit.h"

#ifdef USE_LINUX_CALLS
#include <setjmp.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>

/* glibc has no public name for this before 2.41. */
#ifndef sigev_notify_thread_id
#define sigev_notify_thread_id _sigev_un._tid
#endif

static _Thread_local sigjmp_buf *volatile way_out;

static void
leave(int number)
{
	(void)number;
	if (way_out)
		siglongjmp(*way_out, 1);
}

static bool
run_until_signal(bool (*work)(void *context), void *context)
{
	sigjmp_buf back;

	if (sigsetjmp(back, 0)) {
		way_out = NULL;
		return false;
	}
	way_out = &back;

	bool result = work(context);
	way_out = NULL;
	return result;
}

bool
time_limit_run(unsigned milliseconds, bool (*work)(void *context), void *context)
{
	struct sigaction action = {.sa_handler = leave, .sa_flags = SA_NODEFER | SA_RESTART};
	struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGVTALRM};
	struct itimerspec limit = {
	    .it_value = {milliseconds / 1000, milliseconds % 1000 * 1000000L}};
	timer_t timer;

	event.sigev_notify_thread_id = gettid();
	if (sigaction(SIGVTALRM, &action, NULL) != 0 ||
	    timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer) != 0)
		return work(context);
	timer_settime(timer, 0, &limit, NULL);

	bool result = run_until_signal(work, context);
	timer_delete(timer);
	return result;
}
#else
bool
time_limit_run(unsigned milliseconds, bool (*work)(void *context), void *context)
{
	(void)milliseconds;
	return work(context);
}
#endif
