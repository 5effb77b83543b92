#include "format/perf/pending.h"

#include "base/limits.h"

#define PENDING_LIMIT (16 * MIB)

struct thread {
	struct buf records; /* each is a perf_record, and then its body */
	uint64_t cookie; /* which the samples of one stay in the kernel share; 0 for a sleep */
	bool has_callers;
	struct buf callers; /* kept, since a sample can still follow them */
};

struct perf_pending
perf_pending_new(const struct perf_attrs *attrs, struct diag *diag)
{
	return (struct perf_pending){
	    .attrs = attrs, .threads = table_new(sizeof(struct thread), diag)};
}

/* `now` is when a sleep ended, or 0 if that is not known. */
static void
complete(struct perf_pending *pending, const struct thread *thread, struct perf_sample *sample,
    uint64_t now)
{
	struct diag *diag = thread->records.diag;

	if (sample->event->starts_sleep) {
		sample->period = now - MIN(sample->origin.time, now);
		diag_count_note(diag, "perf.unfinished_sleeps", !now);
	} else if (thread->has_callers) {
		sample->user_chain = buf_str(&thread->callers);
	} else {
		diag_warn(diag, "perf.missing_callers",
		    "the kernel put off a sample's callers in user space, and they did not come in "
		    "time; kept the sample without them");
	}
	pending->put(pending->context, sample);
}

static void
release(struct perf_pending *pending, struct thread *thread, uint64_t now)
{
	struct perf_record record;
	struct perf_sample sample;

	for (size_t at = 0; at < thread->records.len; at += sizeof record + record.body.len) {
		memcpy(&record, thread->records.data + at, sizeof record);
		record.body.ptr = thread->records.data + at + sizeof record;
		if (perf_sample_parse(pending->attrs, &record, &sample))
			complete(pending, thread, &sample, now);
	}
	pending->size -= thread->records.len;
	buf_free(&thread->records);
}

static void
finish_thread(struct perf_pending *pending, struct thread *thread)
{
	release(pending, thread, 0);
	buf_free(&thread->callers);
}

void
perf_pending_finish(struct perf_pending *pending)
{
	for (size_t i = 0; i < table_count(&pending->threads); i++)
		finish_thread(pending, table_at(&pending->threads, i));
	table_free(&pending->threads);
}

/* What waits under another cookie has lost its callers. NULL without memory. */
static struct thread *
thread_with_cookie(struct perf_pending *pending, uint32_t tid, uint64_t cookie)
{
	struct thread *thread = table_add(&pending->threads, STR_OF(tid), NULL);

	if (!thread)
		return NULL;
	thread->records.diag = thread->callers.diag = pending->threads.entries.diag;
	if (thread->cookie != cookie) {
		release(pending, thread, 0);
		thread->cookie = cookie;
		thread->has_callers = false;
	}
	return thread;
}

void
perf_pending_add(
    struct perf_pending *pending, const struct perf_record *record, struct perf_sample *sample)
{
	uint64_t cookie = sample->event->starts_sleep ? 0 : perf_sample_cookie(sample);
	struct thread *thread = thread_with_cookie(pending, sample->origin.tid, cookie);
	size_t size = sizeof *record + record->body.len;
	char *to;

	if (!thread)
		return;
	/* A thread has one sleep at a time, so those need no limit. */
	if (cookie && (thread->has_callers || pending->size + size > PENDING_LIMIT)) {
		complete(pending, thread, sample, 0);
	} else if ((to = buf_room(&thread->records, size)) != NULL) {
		buf_commit(&thread->records,
		    put_bytes(
			put_bytes(to, record, sizeof *record), record->body.ptr, record->body.len));
		pending->size += size;
	}
}

/* A cookie, a count, and the addresses. */
void
perf_pending_add_callers(struct perf_pending *pending, const struct perf_record *record)
{
	struct perf_cursor cursor = {record->body};
	struct thread *thread =
	    thread_with_cookie(pending, record->trailer.tid, perf_take_u64(&cursor));

	if (!thread)
		return;
	thread->callers.len = 0;
	buf_add(&thread->callers, perf_take(&cursor, perf_take_u64(&cursor), sizeof(uint64_t)));
	thread->has_callers = !cursor.is_short;
	release(pending, thread, 0);
}

void
perf_pending_wake(struct perf_pending *pending, const struct perf_trailer *running)
{
	struct thread *thread = table_find(&pending->threads, STR_OF(running->tid));

	if (thread && !thread->cookie)
		release(pending, thread, running->time);
}

void
perf_pending_exit(struct perf_pending *pending, uint32_t tid)
{
	struct thread *thread = table_find(&pending->threads, STR_OF(tid));

	if (thread) {
		finish_thread(pending, thread);
		table_remove(&pending->threads, thread);
	}
}
