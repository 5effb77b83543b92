/* What a process gives the library: standard error, scratch files and the files of this machine. */
#ifndef CLI_HOST_H
#define CLI_HOST_H

#include "base/host.h"

extern const struct host process_host;

/* Redraws the progress line, which the next message erases. A total of 0 is unknown. */
void progress_show(const char *program, uint64_t done, uint64_t total);
void progress_erase(void);

#endif
