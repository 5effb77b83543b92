/* Instants in the category "logcat" as Android's log, which Perfetto keeps apart from slices. */
#ifndef FORMAT_PFTRACE_WRITE_LOGS_H
#define FORMAT_PFTRACE_WRITE_LOGS_H

#include "ev/ev.h"
#include "format/pftrace/write/writer.h"

struct pf_logs {
	uint64_t epoch; /* the Unix time of time 0, or 0 */
	bool has_snapshot;
};

/* False if the event is no line of the log. */
MUST_USE bool pf_write_log(
    struct pf_writer *writer, struct pf_logs *logs, const struct ev *ev, uint64_t time);

#endif
