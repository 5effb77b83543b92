#include "store/runs.h"

struct runs
runs_new(struct diag *diag)
{
	return (struct runs){.starts = buf_new(diag), .unwritten = buf_new(diag)};
}

void
runs_free(struct runs *runs)
{
	scratch_free(&runs->file);
	BUFS_FREE(&runs->starts, &runs->unwritten);
}

void
runs_flush(struct runs *runs)
{
	scratch_append(&runs->file, buf_str(&runs->unwritten), runs->starts.diag);
	runs->unwritten.len = 0;
}

void
runs_add(struct runs *runs, struct str records, const char *last)
{
	if (!runs->size || key_before(record_key(records.ptr), runs->last_key))
		BUF_PUSH(&runs->starts, runs->size);
	runs->last_key = record_key(last);
	runs->size += records.len;
	if (runs->unwritten.len + records.len > RUNS_CHUNK)
		runs_flush(runs);
	if (records.len > RUNS_CHUNK)
		scratch_append(&runs->file, records, runs->starts.diag);
	else
		buf_add(&runs->unwritten, records);
}
