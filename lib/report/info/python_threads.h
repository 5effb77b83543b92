/*
 * PyTorch traces the Python of every thread. One that only sleeps, as a progress bar's does, would
 * have the hottest slice. So a thread's Python counts only if the thread also calls PyTorch.
 */
#ifndef REPORT_INFO_PYTHON_THREADS_H
#define REPORT_INFO_PYTHON_THREADS_H

#include "ev/tracks.h"
#include "report/stat/groups.h"
#include "select/roles.h"

struct python_threads {
	struct ev_tracks tracks;
	struct buf at_work; /* a bool by track */
};

static inline struct python_threads
python_threads_new(struct diag *diag)
{
	return (struct python_threads){ev_tracks_new(diag), buf_new(diag)};
}

/* Starts the key of a slice on a thread. A call of Python is kept apart while it is in doubt. */
void python_threads_place(
    struct python_threads *threads, const struct ev *slice, enum slice_role role, struct buf *key);

/* Gives PLACE_THREAD the self time of those that count after all. Without PyTorch, all do. */
void python_threads_settle(const struct python_threads *threads, struct groups *groups);

void python_threads_free(struct python_threads *threads);

#endif
