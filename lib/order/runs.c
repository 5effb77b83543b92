#include "order/runs.h"

#include <unistd.h>

#include "io/spool.h"

struct runs
runs_new(struct diag *diag)
{
	return (struct runs){.fd = -1, .starts = buf_new(diag), .unwritten = buf_new(diag)};
}

void
runs_free(struct runs *runs)
{
	if (runs->fd >= 0)
		close(runs->fd);
	buf_free(&runs->starts);
	buf_free(&runs->unwritten);
}

static void
write_out(struct runs *runs, struct str bytes)
{
	struct diag *diag = runs->starts.diag;

	if (runs->fd < 0 && !diag->stopped)
		runs->fd = spool_open(diag);
	if (!diag->stopped)
		spool_write(runs->fd, bytes, diag);
}

void
runs_flush(struct runs *runs)
{
	write_out(runs, buf_str(&runs->unwritten));
	runs->unwritten.len = 0;
}

void
runs_add(struct runs *runs, struct str records, struct sort_key last)
{
	if (!runs->size || key_before(record_key(records.ptr), runs->last_key))
		BUF_PUSH(&runs->starts, runs->size);
	runs->last_key = last;
	runs->size += records.len;
	if (runs->unwritten.len + records.len > RUNS_CHUNK)
		runs_flush(runs);
	if (records.len > RUNS_CHUNK)
		write_out(runs, records);
	else
		buf_add(&runs->unwritten, records);
}
