/*
 * Scheduling as ev events, the same from Linux and from Fuchsia. There are two kinds of X slice:
 *
 *   process  track      name           category      arguments
 *   CPUs     CPU 3      the thread's   sched         pid tid priority end_state
 *   its pid  state TID  the state's    thread_state  state cpu priority waker io_wait
 *                                                    blocked_function
 *
 * Each time that a thread ran gives one of each, with the same edges. Idle time has no slice. A
 * thread whose process is unknown has no `pid`, and its states are in the process "Threads". The T
 * line of a state track has the thread's own track as its @parent. A thread that takes the id of a
 * dead one has the tracks "TID/2" and "state TID/2", and so on.
 *
 * state, end_state  "Running", or Perfetto's letters: R, R+ (preempted), S, D, DK, I, T, Z, X ...
 *                   `end_state` is what the thread left the CPU as, if that was seen.
 * cpu               where the thread runs, was woken to run, or last ran, if that is known.
 * priority          the kernel's number, where lower is more urgent. Fuchsia has `weight` instead.
 * waker             on the state that a wakeup began: the tid that was running. 0 is the idle task.
 * latency_ns        with `waker`, on a Running whose wakeup began no state: how long ago that was.
 * io_wait           true or false, and
 * blocked_function  a kernel function or its address: on an uninterruptible sleep, if recorded.
 *
 * Each slice stands alone, so it still means the same once it is clipped. With @open=start its
 * wakeup or switch came before its time, and with @open=end its `end_state` comes after its end.
 */
#ifndef EV_SCHEDULING_H
#define EV_SCHEDULING_H

#include "ev/args.h"
#include "ev/numbering.h"

#define EV_CPU_CATEGORY "sched"
#define EV_CPU_PROCESS "CPUs"
#define EV_CPU_TRACK "CPU " /* and its number */

#define EV_STATE_CATEGORY "thread_state"
#define EV_STATE_TRACK "state " /* and the thread's track */
#define EV_UNKNOWN_PROCESS "Threads"

enum scheduling_kind { SCHEDULING_NONE, SCHEDULING_ON_CPU, SCHEDULING_STATE };

/*
 * A format such as Spall has turned the track into a number, and kept only the category. For nearly
 * all other events this looks at no more than the first bytes of the track.
 */
static inline enum scheduling_kind
scheduling_kind_of(const struct ev *ev)
{
	struct str track = text_str(ev->track);
	bool on_cpu = str_starts(track, STR(EV_CPU_TRACK));
	bool is_state = str_starts(track, STR(EV_STATE_TRACK));

	if (ev->kind != EV_SLICE || (!on_cpu && !is_state && !ev_may_be_free_number(ev->track)))
		return SCHEDULING_NONE;

	struct text category = ev_find_attr(ev->fields, TEXT("@cat"));
	if (!is_state && text_equal(category, TEXT(EV_CPU_CATEGORY)))
		return SCHEDULING_ON_CPU;
	return !on_cpu && text_equal(category, TEXT(EV_STATE_CATEGORY)) ? SCHEDULING_STATE
									: SCHEDULING_NONE;
}

static inline bool
is_scheduling(const struct ev *ev)
{
	return scheduling_kind_of(ev) != SCHEDULING_NONE;
}

/* Whether a thread in the state of this name wants neither a CPU nor a device. */
static inline bool
is_asleep(struct text state)
{
	static const struct text names[] = {TEXT_INIT("Sleeping"), TEXT_INIT("Blocked"),
	    TEXT_INIT("Idle"), TEXT_INIT("Parked"), TEXT_INIT("Stopped"), TEXT_INIT("Suspended"),
	    TEXT_INIT("Dying"), TEXT_INIT("Zombie"), TEXT_INIT("Dead")};

	for (size_t i = 0; i < COUNT_OF(names); i++) {
		if (text_equal(state, names[i]))
			return true;
	}
	return false;
}

/* The CPU or the tid in the track of such a slice. False if there is none. */
MUST_USE static inline bool
scheduling_track_number(struct text track, uint64_t *number)
{
	const char *blank = track.len ? memchr(track.ptr, ' ', track.len) : NULL;

	return blank &&
	    parse_uint(str_digits(str_between(blank + 1, track.ptr + track.len)), number);
}

#endif
