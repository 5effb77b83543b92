/* The state of a Fuchsia trace being read, and the readers of each family of records. */
#ifndef FORMAT_FXT_DECODER_H
#define FORMAT_FXT_DECODER_H

#include "ev/fields.h"
#include "format/fxt/providers.h"
#include "format/pftrace/pftrace.h"
#include "kernel/scheduling.h"
#include "timeline/flows.h"

struct fxt_flows {
	struct open_flows open; /* the pid that started each */
	struct flows points;
	uint64_t count;
	const struct fxt_provider *provider; /* of the first */
	bool waits; /* all from here on wait for the end */
};

struct fxt_decoder {
	struct input *in;
	struct diag *diag;
	struct ev_sink *sink;
	struct fxt_providers providers;
	struct tasks tasks;
	struct sorter *changes; /* of scheduling; NULL until the first */
	struct fxt_flows flows;
	struct pftrace_feed *perfetto; /* NULL until the first Perfetto blob */
	ev_time latest;

	/* Of the record in hand. */
	struct buf fields, name, category, key, value;
	const struct buf *bare_category; /* that `fields` holds, in fxt_read_bare_calls() */
	uint64_t slices_with_arguments;
};

/* Whether all that was read lay inside the record. If not, the damage is counted. */
static inline bool
fxt_is_whole(struct fxt_decoder *decoder, const struct fxt_record *record)
{
	if (record->overrun)
		diag_damage(decoder->diag, "fxt.bad_records",
		    "a record is too short for what its header promises; skipped it");
	return !record->overrun;
}

/* Gives out an event with the fields built so far. */
static inline void
fxt_emit(struct fxt_decoder *decoder, struct ev *ev)
{
	ev->fields = text_in(&decoder->fields);
	ev_put(decoder->sink, ev);
}

struct fxt_flows fxt_flows_new(struct diag *diag);

/* Takes a flow event that lacks only its id, with the fields built so far. */
void fxt_read_flow(
    struct fxt_decoder *decoder, struct ev *ev, uint64_t id, const struct fxt_thread *thread);

/* Gives out the flows that wait, and frees them. */
void fxt_finish_flows(struct fxt_decoder *decoder);

/* An empty name changes nothing. */
void fxt_place_thread(struct fxt_decoder *decoder, uint64_t pid, uint64_t tid, struct text name);

/* Gives out the scheduling, once every record has been read. */
void fxt_play_scheduling(struct fxt_decoder *decoder);

/* Gives out an instant with the fields built so far, if the record is whole. */
void fxt_emit_instant(struct fxt_decoder *decoder, const struct fxt_record *record, uint64_t ticks,
    const struct fxt_thread *thread, struct text name);

/* Counts a record, or a variant of one, that this release does not know. */
void fxt_skip_unknown(struct fxt_decoder *decoder, const char *what, uint64_t number);

enum fxt_arg_type {
	FXT_NULL,
	FXT_INT32,
	FXT_UINT32,
	FXT_INT64,
	FXT_UINT64,
	FXT_DOUBLE,
	FXT_STRING,
	FXT_POINTER,
	FXT_KOID,
	FXT_BOOL,
	FXT_BLOB,
};

/* Its name lasts until the next argument is read. */
struct fxt_arg {
	enum fxt_arg_type type;
	struct text name;
	uint64_t word; /* of a number; an int32 is sign-extended */
	size_t start; /* in the decoder's fields */
};

/* Adds the next readable one of *count arguments to the fields. Others are counted. */
MUST_USE bool fxt_next_arg(
    struct fxt_decoder *decoder, struct fxt_record *record, uint64_t *count, struct fxt_arg *arg);

void fxt_add_args(struct fxt_decoder *decoder, struct fxt_record *record, uint64_t count);

/* The same for a slice whose arguments are ignored: it only checks them, unless they tell. */
void fxt_pass_args(struct fxt_decoder *decoder, struct fxt_record *record, uint64_t count);

/* Takes the latest back out of the fields. */
static inline void
fxt_drop_arg(struct fxt_decoder *decoder, const struct fxt_arg *arg)
{
	decoder->fields.len = arg->start;
}

typedef void fxt_reader(struct fxt_decoder *decoder, struct fxt_record *record);

fxt_reader fxt_read_metadata, fxt_read_initialization, fxt_read_string, fxt_read_thread;
fxt_reader fxt_read_event, fxt_read_log;
fxt_reader fxt_read_userspace_object, fxt_read_kernel_object, fxt_read_profiler;
fxt_reader fxt_read_scheduling;
fxt_reader fxt_read_blob;

/* Reads the begins and ends without arguments that come next in the window, more quickly. */
void fxt_read_bare_calls(struct fxt_decoder *decoder);

/* `record` holds only the start of a large one, and `unread` more bytes follow. */
void fxt_read_large(struct fxt_decoder *decoder, struct fxt_record *record, uint64_t unread);

#endif
