/* What a process gives the library: standard error, scratch files and the files of this machine. */
#ifndef CLI_HOST_H
#define CLI_HOST_H

#include "base/host.h"

extern const struct host process_host;

/* In $TMPDIR, else /var/tmp: /tmp is often memory. NULL with the run failed. */
MUST_USE struct scratch_file *scratch_file_open(struct diag *diag);

/* Redraws the progress line, which the next message erases. A total of 0 is unknown. */
void progress_show(const char *program, uint64_t done, uint64_t total);
void progress_erase(void);

/* From the first to the second, messages for a terminal of this width wait, to follow a table. */
void messages_hold(size_t width);
void messages_release(void);

/* Sets the number of threads to $EVTOOLS_THREADS, or else to the cores that may be used. */
void thread_pool_setup(void);

/* In a child after fork(), which inherits no threads and shares the cores with its siblings. */
void thread_pool_share(unsigned processes);

#endif
