/*
 * Work that may take long. It runs in a process of its own, so it never holds up the screen, can be
 * ended at any point, and gives all its memory back. It sees the viewer as it was at the start.
 */
#ifndef CLI_VIEWER_TASK_H
#define CLI_VIEWER_TASK_H

#include <poll.h>
#include <sys/types.h>

#include "io/output.h"

enum { TASK_RESULT, TASK_MESSAGES, TASK_PIPES };

struct task {
	pid_t pid; /* 0 unless it is running */
	double start_time;
	int pipes[TASK_PIPES]; /* -1 once it has ended */
	struct buf heard[TASK_PIPES];
	bool has_failed;
};

typedef void task_work(void *context, struct output *out);

struct task task_new(struct diag *diag);

/* Ends any work that is running, and forgets its results. */
void task_stop(struct task *task);
void task_free(struct task *task);

/* Stops earlier work. False if the new cannot start, with the reason among the messages. */
bool task_start(struct task *task, task_work *work, void *context);

/* Fills in TASK_PIPES entries, with which to wait for it. */
void task_watch(const struct task *task, struct pollfd *fds);

/* Takes what those say is ready. True if the work has now ended. */
bool task_hear(struct task *task, const struct pollfd *fds);

#endif
