#include "cli/signals.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>

#include "cli/draft.h"
#include "cli/os.h"

/* timeout(1) sends its signal twice, to the program and to its group. */
#define SAME_SIGNAL_MS 200
#define DRAINING_MS 1000

static atomic_bool holding;
static atomic_int held;
static atomic_llong held_since; /* in milliseconds */
static _Atomic pthread_t writer;

static long long
milliseconds(void)
{
	return (long long)(os_seconds() * 1000);
}

static void
die_by(int number)
{
	drafts_remove_all();
	signal(number, SIG_DFL);
	raise(number);
}

static void
on_signal(int number)
{
	bool is_interrupt = number == SIGINT || number == SIGTERM || number == SIGHUP;

	if (is_interrupt && holding && !held) {
		held_since = milliseconds();
		held = number;
		pthread_kill(writer, SIGURG);
	} else if (!is_interrupt || !held || milliseconds() - held_since > SAME_SIGNAL_MS) {
		die_by(number == SIGPIPE && held ? held : number);
	}
}

/* Merely arriving, the signal ends a write that has stalled. */
static void
on_nudge(int number)
{
	(void)number;
}

void
signals_start(void)
{
	static const int fatal[] = {SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGALRM, SIGTERM, SIGXCPU};
	struct sigaction action = {.sa_handler = on_signal};
	struct sigaction before;

	/* A closed pipe ends the program quietly, and a file size limit is a write error. */
	signal(SIGPIPE, SIG_DFL);
	signal(SIGXFSZ, SIG_IGN);
	sigaction(SIGURG, &(struct sigaction){.sa_handler = on_nudge}, NULL);
	interrupt_wakes_caller();
	for (size_t i = 0; i < COUNT_OF(fatal); i++) {
		if (sigaction(fatal[i], NULL, &before) == 0 && before.sa_handler == SIG_DFL)
			sigaction(fatal[i], &action, NULL);
	}
}

void
interrupt_hold(void)
{
	holding = true;
}

void
interrupt_wakes_caller(void)
{
	writer = pthread_self();
}

bool
interrupt_is_pending(void)
{
	return held;
}

bool
interrupt_is_overdue(void)
{
	return held && milliseconds() - held_since > DRAINING_MS;
}

void
interrupt_deliver(void)
{
	if (held)
		die_by(held);
}
