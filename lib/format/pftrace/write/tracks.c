#include "format/pftrace/write/tracks.h"

#include "format/pftrace/pftrace.pb-c.h"

/* A track further down a line of parents, or in a ring of them, goes under its process. */
#define MOST_ANCESTORS 8

/* It is also long enough to keep the trace's texts out of the bytes that Perfetto sniffs. */
#define NOTE \
	"evtools: each field 25974 says what its message was in ev text. Viewers may ignore it."

#define SET(message, field, value) ((message).has_##field = true, (message).field = (value))

struct pf_descriptors
pf_descriptors_new(struct pf_writer *writer)
{
	struct diag *diag = writer->out->diag;
	struct buf empty = buf_new(diag);

	return (struct pf_descriptors){writer, ev_numbering_new(1, INT32_MAX, diag), empty, empty,
	    table_new(sizeof(uint64_t), diag), 0, empty, empty, empty};
}

void
pf_descriptors_free(struct pf_descriptors *descriptors)
{
	ev_numbering_free(&descriptors->numbering);
	buf_free(&descriptors->processes);
	buf_free(&descriptors->tracks);
	table_free(&descriptors->others);
	buf_free(&descriptors->key);
	buf_free(&descriptors->title);
	buf_free(&descriptors->bytes);
}

void
pf_describe_trace(struct pf_descriptors *descriptors, uint64_t time_shift)
{
	Pf__Track root = PF__TRACK__INIT;
	Pf__Origin origin = PF__ORIGIN__INIT;
	uint8_t note[] = NOTE;

	SET(root, uuid, 0);
	SET(root, process_ordering, ORDER_BY_RANK);
	SET(root, thread_ordering, ORDER_BY_RANK);
	if (time_shift)
		SET(origin, time_shift, time_shift);
	else
		SET(origin, note, ((ProtobufCBinaryData){sizeof note - 1, note}));
	root.origin = &origin;
	pf_write_message(descriptors->writer, PACKET_TRACK, &root.base);
}

/* A descriptor in the making. Its texts lie in the descriptors' `bytes`. */
struct draft {
	Pf__Track track;
	Pf__Origin origin;
	ProtobufCBinaryData title;
};

/* Takes the title, and makes room for `more` bytes of other texts. */
static bool
start_draft(struct pf_descriptors *descriptors, struct draft *draft, struct text process,
    struct text track, size_t more)
{
	struct buf *bytes = &descriptors->bytes;

	if (!pf_room_for(bytes, descriptors->title.len + process.len + track.len + more))
		return false;
	*draft = (struct draft){
	    PF__TRACK__INIT, PF__ORIGIN__INIT, pf_binary(bytes, text_in(&descriptors->title))};
	draft->track.origin = &draft->origin;
	SET(draft->origin, process, pf_binary(bytes, process));
	SET(draft->origin, track, pf_binary(bytes, track));
	return true;
}

static void
add_naming(struct pf_descriptors *descriptors, struct draft *draft, const struct ev_naming *naming)
{
	if (naming->name.len)
		SET(draft->origin, name, pf_binary(&descriptors->bytes, text_in(&naming->name)));
	if (naming->has_sort) {
		SET(draft->origin, sort, naming->sort);
		SET(draft->track, sibling_order_rank,
		    (int32_t)MAX(INT32_MIN, MIN(naming->sort, INT32_MAX)));
	}
}

static uint64_t
write_draft(struct pf_descriptors *descriptors, struct draft *draft, uint64_t parent)
{
	SET(draft->track, uuid, ++descriptors->last_uuid);
	if (parent)
		SET(draft->track, parent_uuid, parent);
	if (!draft->track.process && !draft->track.thread)
		SET(draft->track, name, draft->title);
	pf_write_message(descriptors->writer, PACKET_TRACK, &draft->track.base);
	return descriptors->last_uuid;
}

static uint64_t
process_uuid(struct pf_descriptors *descriptors, const struct ev_process *process)
{
	uint64_t *uuid = BUF_SLOT(&descriptors->processes, uint64_t, process->index);
	Pf__Process message = PF__PROCESS__INIT;
	struct draft draft;

	if (!uuid || *uuid)
		return uuid ? *uuid : 0;

	struct ev_number pid = ev_pid(&descriptors->numbering, process);
	descriptors->title.len = 0;
	if (!pid.own || process->naming.name.len)
		ev_add_process_title(&descriptors->title, process, !pid.own);
	if (!start_draft(descriptors, &draft, process->id, TEXT(""), process->naming.name.len))
		return 0;
	add_naming(descriptors, &draft, &process->naming);
	SET(message, pid, (int32_t)pid.value);
	message.has_process_name = draft.title.len > 0;
	message.process_name = draft.title;
	message.has_legacy_sort_index = draft.track.has_sibling_order_rank;
	message.legacy_sort_index = draft.track.sibling_order_rank;
	draft.track.process = &message;
	return *uuid = write_draft(descriptors, &draft, 0);
}

/* Perfetto ranks the threads of a process, but not its other tracks. */
static bool
is_thread(const struct ev_track *home)
{
	uint64_t id;

	return ev_is_id(home->id, &id) || (home->id.len && home->naming.has_sort && !home->parent);
}

static bool
has_usable_parent(const struct ev_track *home)
{
	const struct ev_track *ancestor = home->parent;

	for (int count = 0; ancestor && count < MOST_ANCESTORS; count++)
		ancestor = ancestor->parent;
	return home->parent && !ancestor;
}

/* Further lanes go under a thread, and beside any other track, with which they then merge. */
static uint64_t
parent_uuid(struct pf_descriptors *descriptors, const struct ev_track *home, bool is_first)
{
	if (is_thread(home) && !is_first)
		return pf_track_uuid(descriptors, home, 0);
	if (!is_thread(home) && has_usable_parent(home))
		return pf_track_uuid(descriptors, home->parent, 0);
	return is_thread(home) || home->process->id.len ? process_uuid(descriptors, home->process)
							: 0;
}

static void
make_title(struct pf_descriptors *descriptors, const struct ev_track *home, bool is_first)
{
	struct buf *title = &descriptors->title;
	bool renumbered = is_thread(home) && !ev_tid(&descriptors->numbering, home).own;

	title->len = 0;
	if (!is_thread(home) || !is_first || renumbered || home->naming.name.len)
		ev_add_track_title(title, home, renumbered);
	if (!home->id.len && !title->len)
		text_add(title, home->process->id.len ? TEXT("process") : TEXT("global"));
	if (is_thread(home) && !is_first)
		text_add(title, TEXT(" (lanes)"));
}

static uint64_t
describe_track(struct pf_descriptors *descriptors, const struct ev_track *track, uint64_t tier)
{
	const struct ev_track *home = track->home;
	bool is_first = !track->lane && !tier;
	struct text above = home->parent ? home->parent->id : TEXT("");
	uint64_t parent = parent_uuid(descriptors, home, is_first);
	Pf__Thread thread = PF__THREAD__INIT;
	struct draft draft;

	make_title(descriptors, home, is_first);
	if (!start_draft(descriptors, &draft, home->process->id, home->id,
		home->naming.name.len + above.len))
		return 0;
	if (home->id.len)
		add_naming(descriptors, &draft, &home->naming);
	if (above.len)
		SET(draft.origin, parent, pf_binary(&descriptors->bytes, above));
	if (track->lane)
		SET(draft.origin, lane, track->lane);
	if (is_thread(home) && is_first) {
		SET(thread, pid, (int32_t)ev_pid(&descriptors->numbering, home->process).value);
		SET(thread, tid, ev_tid(&descriptors->numbering, home).value);
		thread.has_thread_name = draft.title.len > 0;
		thread.thread_name = draft.title;
		thread.has_legacy_sort_index = draft.track.has_sibling_order_rank;
		thread.legacy_sort_index = draft.track.sibling_order_rank;
		draft.track.thread = &thread;
	} else {
		SET(draft.track, child_ordering, CHILDREN_BY_RANK);
		SET(draft.track, sibling_merge_behavior, MERGE_BY_KEY);
		SET(draft.track, sibling_merge_key, draft.origin.track);
	}
	return write_draft(descriptors, &draft, parent);
}

static uint64_t *
other_uuid(struct pf_descriptors *descriptors, const struct ev_track *track)
{
	BUF_PUSH(&descriptors->key, track->index);
	return table_add(&descriptors->others, buf_str(&descriptors->key), NULL);
}

static uint64_t *
track_slot(struct pf_descriptors *descriptors, const struct ev_track *track, uint64_t tier)
{
	if (!tier)
		return BUF_SLOT(&descriptors->tracks, uint64_t, track->index);
	descriptors->key.len = 0;
	text_add_uint(&descriptors->key, tier);
	return other_uuid(descriptors, track);
}

uint64_t
pf_find_track_uuid(struct pf_descriptors *descriptors, const struct ev_track *track, uint64_t tier)
{
	uint64_t *slot = track_slot(descriptors, track, tier);

	if (!slot || *slot)
		return slot ? *slot : 0;

	/* Describing its parents may move the slot. */
	uint64_t uuid = describe_track(descriptors, track, tier);
	if ((slot = track_slot(descriptors, track, tier)))
		*slot = uuid;
	return uuid;
}

void
pf_describe_named(struct pf_descriptors *descriptors, const struct ev_tracks *tracks)
{
	for (size_t i = 0; i < table_count(&tracks->processes); i++) {
		const struct ev_process *process = table_at(&tracks->processes, i);

		if (process->naming.name.len || process->naming.has_sort)
			process_uuid(descriptors, process);
	}
	for (size_t i = 0; i < table_count(&tracks->tracks); i++) {
		const struct ev_track *track = table_at(&tracks->tracks, i);

		if (track->naming.name.len || track->naming.has_sort || track->parent)
			pf_track_uuid(descriptors, track, 0);
	}
}

static void
add_word(struct buf *title, struct text word)
{
	if (title->len && word.len)
		buf_add_byte(title, ' ');
	text_add(title, word);
}

static uint64_t
describe_series(struct pf_descriptors *descriptors, const struct ev_track *home, struct text name,
    const struct ev_attrs *attrs, struct text key)
{
	uint64_t parent = home->id.len ? pf_track_uuid(descriptors, home, 0)
				       : parent_uuid(descriptors, home, true);
	struct buf *bytes = &descriptors->bytes;
	Pf__Counter counter = PF__COUNTER__INIT;
	struct draft draft;

	text_keep(&descriptors->title, name);
	add_word(&descriptors->title, attrs->id);
	if (!name.len || !text_equal(key, TEXT("value")))
		add_word(&descriptors->title, key);
	if (!start_draft(descriptors, &draft, home->process->id, home->id,
		name.len + attrs->id.len + attrs->cat.len + key.len))
		return 0;
	SET(draft.origin, name, pf_binary(bytes, name));
	SET(draft.origin, id, pf_binary(bytes, attrs->id));
	SET(draft.origin, key, pf_binary(bytes, key));

	ProtobufCBinaryData category = pf_binary(bytes, attrs->cat);
	counter.categories = &category;
	counter.n_categories = category.len > 0;
	draft.track.counter = &counter;
	return write_draft(descriptors, &draft, parent);
}

uint64_t
pf_series_uuid(struct pf_descriptors *descriptors, const struct ev_track *track, struct text name,
    const struct ev_attrs *attrs, struct text key)
{
	text_keep(&descriptors->key, name);
	buf_add_byte(&descriptors->key, '\t');
	text_add(&descriptors->key, attrs->id);
	buf_add_byte(&descriptors->key, '\t');
	text_add(&descriptors->key, key);

	uint64_t *uuid = other_uuid(descriptors, track->home);
	if (uuid && !*uuid)
		*uuid = describe_series(descriptors, track->home, name, attrs, key);
	return uuid ? *uuid : 0;
}
