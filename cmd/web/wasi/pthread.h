/* The page has one thread. No other can be made, so the pool runs each job in its caller. */
#ifndef WEB_PTHREAD_H
#define WEB_PTHREAD_H

#include <errno.h>
#include <sys/types.h>

/* Takes the arguments of a call that has nothing to do, so that they count as used. */
static inline int
with_one_thread(int result, ...)
{
	return result;
}

#define PTHREAD_COND_INITIALIZER \
	{ \
		0 \
	}
#define PTHREAD_MUTEX_INITIALIZER \
	{ \
		0 \
	}

#define pthread_create(...) with_one_thread(EAGAIN, __VA_ARGS__)

#define pthread_attr_destroy(...) with_one_thread(0, __VA_ARGS__)
#define pthread_attr_init(...) with_one_thread(0, __VA_ARGS__)
#define pthread_attr_setstacksize(...) with_one_thread(0, __VA_ARGS__)
#define pthread_cond_broadcast(...) with_one_thread(0, __VA_ARGS__)
#define pthread_cond_signal(...) with_one_thread(0, __VA_ARGS__)
#define pthread_cond_wait(...) with_one_thread(0, __VA_ARGS__)
#define pthread_detach(...) with_one_thread(0, __VA_ARGS__)
#define pthread_join(...) with_one_thread(0, __VA_ARGS__)
#define pthread_mutex_lock(...) with_one_thread(0, __VA_ARGS__)
#define pthread_mutex_unlock(...) with_one_thread(0, __VA_ARGS__)

#endif
