#include "format/pftrace/write/tracks.h"

#include "format/pftrace/pftrace.pb-c.h"
#include "proto/arena.h"

/* A track further down a line of parents, or in a ring of them, goes under its process. */
#define MOST_ANCESTORS 8

/* It is also long enough to keep the trace's texts out of the bytes that Perfetto sniffs. */
#define NOTE \
	"evtools: each field 25974 says what its message was in ev text. Viewers may ignore it."

/* The parent of every kernel thread in Linux. */
#define KTHREADD_PID 2

/* ProcessTree, and its Process. */
enum { TREE_PROCESS = 1 };
enum { TREE_PID = 1, TREE_PARENT = 2, TREE_COMMAND = 3 };

struct pf_descriptors
pf_descriptors_new(struct pf_writer *writer)
{
	struct diag *diag = writer->out->diag;
	struct buf empty = buf_new(diag);

	return (struct pf_descriptors){writer, ev_numbering_new(1, INT32_MAX, diag), empty, empty,
	    table_new(sizeof(uint64_t), diag), 0, empty, empty, {0}, table_new(0, diag),
	    table_new(0, diag)};
}

void
pf_descriptors_free(struct pf_descriptors *descriptors)
{
	ev_numbering_free(&descriptors->numbering);
	table_free(&descriptors->others);
	table_free(&descriptors->flow_tracks);
	table_free(&descriptors->kernel_processes);
	BUFS_FREE(
	    &descriptors->processes, &descriptors->tracks, &descriptors->key, &descriptors->title);
	slabs_free(&descriptors->texts);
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

static struct str
place_key(struct pf_descriptors *descriptors, struct text process, struct text track)
{
	text_keep(&descriptors->key, process);
	buf_add_byte(&descriptors->key, '\t');
	text_add(&descriptors->key, track);
	return buf_str(&descriptors->key);
}

void
pf_note_flow(struct pf_descriptors *descriptors, const struct ev *flow)
{
	struct str key = place_key(descriptors, flow->process, flow->track);

	descriptors->has_flows |= table_add(&descriptors->flow_tracks, key, NULL) != NULL;
}

void
pf_note_process(struct pf_descriptors *descriptors, const struct ev *fact)
{
	uint64_t parent;

	if (parse_uint(text_str(ev_find_field(fact->fields, TEXT("ppid"))), &parent) &&
	    parent == KTHREADD_PID)
		descriptors->has_kernel_processes |= table_add(&descriptors->kernel_processes,
							 text_str(fact->process), NULL) != NULL;
}

bool
pf_has_flows(struct pf_descriptors *descriptors, const struct ev_track *track)
{
	return table_find(&descriptors->flow_tracks,
		   place_key(descriptors, track->process->id, track->id)) != NULL;
}

bool
pf_parse_task_id(struct text id, struct pf_task_id *task)
{
	struct str digits = str_digits(text_str(id));
	struct str rest = str_after(text_str(id), digits.len);
	uint64_t number;
	uint64_t generation = 1;

	if (!parse_uint(digits, &number) || number < 1 || number > INT32_MAX ||
	    (rest.len && (*rest.ptr != '/' || !parse_uint(str_after(rest, 1), &generation))))
		return false;
	*task = (struct pf_task_id){(int32_t)number, (uint32_t)generation};
	return true;
}

/* Scheduling knows tasks by number. Perfetto takes a second descriptor of one for a new task. */
static bool
reuses_number(const struct pf_descriptors *descriptors, struct text id, struct ev_number *number)
{
	struct pf_task_id task;

	if (!descriptors->has_scheduling || !pf_parse_task_id(id, &task) || task.generation < 2)
		return false;
	*number = (struct ev_number){.value = (uint32_t)task.number, .own = true};
	return true;
}

static struct ev_number
pid_of(struct pf_descriptors *descriptors, const struct ev_process *process)
{
	struct ev_number pid;

	return reuses_number(descriptors, process->id, &pid)
	    ? pid
	    : ev_pid(&descriptors->numbering, process);
}

static struct ev_number
tid_of(struct pf_descriptors *descriptors, const struct ev_track *home)
{
	struct ev_number tid;

	return reuses_number(descriptors, home->id, &tid) ? tid
							  : ev_tid(&descriptors->numbering, home);
}

/* A descriptor in the making. */
struct draft {
	Pf__Track track;
	Pf__Origin origin;
	ProtobufCBinaryData title;
};

/* A copy of the bytes that a text stands for, which lasts until the next draft. */
static ProtobufCBinaryData
bytes_of(struct pf_descriptors *descriptors, struct text text)
{
	struct str bytes = text_bytes(text, &descriptors->writer->bytes);
	char *copy = slabs_take(&descriptors->texts, bytes.len, 1, descriptors->key.diag);

	if (copy)
		put_bytes(copy, bytes.ptr, bytes.len);
	return (ProtobufCBinaryData){copy ? bytes.len : 0, (uint8_t *)copy};
}

/* Takes the title. */
static void
start_draft(
    struct pf_descriptors *descriptors, struct draft *draft, struct text process, struct text track)
{
	slabs_free(&descriptors->texts);
	*draft = (struct draft){
	    PF__TRACK__INIT, PF__ORIGIN__INIT, bytes_of(descriptors, text_in(&descriptors->title))};
	draft->track.origin = &draft->origin;
	SET(draft->origin, process, bytes_of(descriptors, process));
	if (track.len)
		SET(draft->origin, track, bytes_of(descriptors, track));
}

static void
add_naming(struct pf_descriptors *descriptors, struct draft *draft, const struct ev_naming *naming)
{
	if (naming->name.len)
		SET(draft->origin, name, bytes_of(descriptors, naming->name));
	if (naming->has_sort) {
		SET(draft->origin, sort, naming->sort);
		SET(draft->track, sibling_order_rank,
		    (int32_t)MAX(INT32_MIN, MIN(naming->sort, INT32_MAX)));
	}
}

static uint64_t
write_draft(struct pf_descriptors *descriptors, struct draft *draft, uint64_t parent)
{
	if (draft->title.len &&
	    str_equal(str_from_binary(draft->title), str_from_binary(draft->origin.name))) {
		draft->origin.has_name = false;
		SET(draft->origin, is_named_as_shown, true);
	}
	SET(draft->track, uuid, ++descriptors->last_uuid);
	if (parent)
		SET(draft->track, parent_uuid, parent);
	if (!draft->track.process && !draft->track.thread)
		SET(draft->track, name, draft->title);
	pf_write_message(descriptors->writer, PACKET_TRACK, &draft->track.base);
	return descriptors->last_uuid;
}

/* The UI puts the children of kthreadd into one group. Only a process tree can name a parent. */
static void
describe_kernel_process(struct pf_descriptors *descriptors, const Pf__Process *process)
{
	struct buf *entry = &descriptors->title;
	struct buf *tree = &descriptors->key;

	entry->len = tree->len = 0;
	pb_add_number(entry, TREE_PID, (uint64_t)process->pid);
	pb_add_number(entry, TREE_PARENT, KTHREADD_PID);
	pb_add_bytes(entry, TREE_COMMAND, str_from_binary(process->process_name));
	pb_add_bytes(tree, TREE_PROCESS, buf_str(entry));
	pf_write_timed(
	    descriptors->writer, descriptors->writer->now, PACKET_PROCESS_TREE, buf_str(tree));
}

static uint64_t
process_uuid(struct pf_descriptors *descriptors, const struct ev_process *process)
{
	uint64_t *uuid = BUF_SLOT(&descriptors->processes, uint64_t, process->index);
	Pf__Process message = PF__PROCESS__INIT;
	struct draft draft;

	if (!uuid || *uuid)
		return uuid ? *uuid : 0;

	struct ev_number pid = pid_of(descriptors, process);
	descriptors->title.len = 0;
	if (!pid.own || process->naming.name.len)
		ev_add_process_title(&descriptors->title, process, !pid.own);
	start_draft(descriptors, &draft, process->id, TEXT(""));
	add_naming(descriptors, &draft, &process->naming);
	SET(message, pid, (int32_t)pid.value);
	message.has_process_name = draft.title.len > 0;
	message.process_name = draft.title;
	message.has_legacy_sort_index = draft.track.has_sibling_order_rank;
	message.legacy_sort_index = draft.track.sibling_order_rank;
	draft.track.process = &message;
	*uuid = write_draft(descriptors, &draft, 0);
	if (descriptors->has_kernel_processes && message.has_process_name &&
	    table_find(&descriptors->kernel_processes, text_str(process->id)))
		describe_kernel_process(descriptors, &message);
	return *uuid;
}

/* Perfetto ranks the threads of a process, but not its other tracks. */
static bool
is_thread(const struct pf_descriptors *descriptors, const struct ev_track *home)
{
	struct ev_number tid;
	uint64_t id;

	return ev_is_id(home->id, &id) || reuses_number(descriptors, home->id, &tid) ||
	    (home->id.len && home->naming.has_sort && !home->parent);
}

static bool
has_usable_parent(const struct ev_track *home)
{
	const struct ev_track *ancestor = home->parent;

	for (int count = 0; ancestor && count < MOST_ANCESTORS; count++)
		ancestor = ancestor->parent;
	return home->parent && !ancestor;
}

static uint64_t
parent_uuid(struct pf_descriptors *descriptors, const struct ev_track *home)
{
	if (has_usable_parent(home))
		return pf_track_uuid(descriptors, home->parent, 0);
	return home->process->id.len ? process_uuid(descriptors, home->process) : 0;
}

/* Takes the title, and says what the track was in ev. */
static void
start_track_draft(
    struct pf_descriptors *descriptors, struct draft *draft, const struct ev_track *track)
{
	const struct ev_track *home = track->home;

	start_draft(descriptors, draft, home->process->id, home->id);
	if (home->id.len)
		add_naming(descriptors, draft, &home->naming);
	if (home->parent && home->parent->id.len)
		SET(draft->origin, parent, bytes_of(descriptors, home->parent->id));
	if (track->lane)
		SET(draft->origin, lane, track->lane);
}

static uint64_t
describe_thread(struct pf_descriptors *descriptors, const struct ev_track *home)
{
	uint64_t parent = process_uuid(descriptors, home->process);
	struct ev_number tid = tid_of(descriptors, home);
	Pf__Thread thread = PF__THREAD__INIT;
	struct draft draft;

	descriptors->title.len = 0;
	if (!tid.own || home->naming.name.len)
		ev_add_track_title(&descriptors->title, home, !tid.own);
	start_track_draft(descriptors, &draft, home);
	SET(thread, pid, (int32_t)pid_of(descriptors, home->process).value);
	SET(thread, tid, tid.value);
	thread.has_thread_name = draft.title.len > 0;
	thread.thread_name = draft.title;
	thread.has_legacy_sort_index = draft.track.has_sibling_order_rank;
	thread.legacy_sort_index = draft.track.sibling_order_rank;
	draft.track.thread = &thread;
	return write_draft(descriptors, &draft, parent);
}

/* `key` holds the start of the key. */
static uint64_t *
other_uuid(struct pf_descriptors *descriptors, const struct ev_track *track)
{
	BUF_PUSH(&descriptors->key, track->index);
	return table_add(&descriptors->others, buf_str(&descriptors->key), NULL);
}

/*
 * Perfetto 47 draws the children of a thread above it. So its lanes belong to a second thread with
 * the same ids, which comes right below. That one would take the scheduling, if there were any.
 */
static uint64_t
lanes_parent_uuid(struct pf_descriptors *descriptors, const struct ev_track *home)
{
	uint64_t thread = pf_track_uuid(descriptors, home, 0);

	if (descriptors->has_scheduling)
		return thread;
	descriptors->key.len = 0;

	uint64_t *second = other_uuid(descriptors, home);
	if (second && !*second)
		*second = describe_thread(descriptors, home);
	return second ? *second : 0;
}

static void
make_plain_title(struct pf_descriptors *descriptors, const struct ev_track *home, bool of_thread)
{
	struct buf *title = &descriptors->title;

	title->len = 0;
	ev_add_track_title(title, home, of_thread && !tid_of(descriptors, home).own);
	if (!home->id.len && !title->len)
		text_add(title, home->process->id.len ? TEXT("process") : TEXT("global"));
	if (of_thread)
		text_add(title, TEXT(" (lanes)"));

	/* The UI keeps such names for the FrameTimeline, and hides any other track that has one. */
	if (str_ends(buf_str(title), STR(" Timeline")))
		buf_add_byte(title, ' ');
}

static uint64_t
describe_track(struct pf_descriptors *descriptors, const struct ev_track *track, uint64_t tier)
{
	const struct ev_track *home = track->home;
	bool of_thread = is_thread(descriptors, home);
	struct draft draft;

	if (of_thread && !track->lane && !tier)
		return describe_thread(descriptors, home);

	uint64_t parent =
	    of_thread ? lanes_parent_uuid(descriptors, home) : parent_uuid(descriptors, home);
	make_plain_title(descriptors, home, of_thread);
	start_track_draft(descriptors, &draft, track);
	SET(draft.track, child_ordering, CHILDREN_BY_RANK);

	/* Lanes are shown as one row, but Perfetto binds no flow on a track that may merge. */
	if (pf_has_flows(descriptors, home)) {
		SET(draft.track, sibling_merge_behavior, MERGE_NEVER);
	} else {
		SET(draft.track, sibling_merge_behavior, MERGE_BY_KEY);
		SET(draft.track, sibling_merge_key, draft.origin.track);
	}
	return write_draft(descriptors, &draft, parent);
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
	TABLE_EACH (const struct ev_process, process, &tracks->processes) {
		if (process->naming.name.len || process->naming.has_sort)
			process_uuid(descriptors, process);
	}
	TABLE_EACH (const struct ev_track, track, &tracks->tracks) {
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

static void
add_unit(struct pf_descriptors *descriptors, Pf__Counter *counter, struct text unit)
{
	if (text_equal(unit, TEXT("ns")))
		SET(*counter, unit, UNIT_NS);
	else if (text_equal(unit, TEXT("count")))
		SET(*counter, unit, UNIT_COUNT);
	else if (text_equal(unit, TEXT("bytes")))
		SET(*counter, unit, UNIT_BYTES);
	else if (unit.len)
		SET(*counter, unit_name, bytes_of(descriptors, unit));
}

static uint64_t
describe_series(
    struct pf_descriptors *descriptors, const struct ev_track *home, const struct pf_series *series)
{
	uint64_t parent =
	    home->id.len ? pf_track_uuid(descriptors, home, 0) : parent_uuid(descriptors, home);
	Pf__Counter counter = PF__COUNTER__INIT;
	struct draft draft;

	text_keep(&descriptors->title, series->name);
	add_word(&descriptors->title, series->id);
	if (!series->name.len || !text_equal(series->key, TEXT("value")))
		add_word(&descriptors->title, series->key);
	start_draft(descriptors, &draft, home->process->id, home->id);
	SET(draft.origin, name, bytes_of(descriptors, series->name));
	if (series->id.len)
		SET(draft.origin, id, bytes_of(descriptors, series->id));
	if (!text_equal(series->key, TEXT("value")))
		SET(draft.origin, key, bytes_of(descriptors, series->key));
	if (series->description.len)
		SET(draft.track, description, bytes_of(descriptors, series->description));
	add_unit(descriptors, &counter, series->unit);

	ProtobufCBinaryData category = bytes_of(descriptors, series->cat);
	counter.categories = &category;
	counter.n_categories = category.len > 0;
	draft.track.counter = &counter;
	return write_draft(descriptors, &draft, parent);
}

uint64_t
pf_series_uuid(struct pf_descriptors *descriptors, const struct ev_track *track,
    const struct pf_series *series)
{
	text_keep(&descriptors->key, series->name);
	buf_add_byte(&descriptors->key, '\t');
	text_add(&descriptors->key, series->id);
	buf_add_byte(&descriptors->key, '\t');
	text_add(&descriptors->key, series->key);

	uint64_t *uuid = other_uuid(descriptors, track->home);
	if (uuid && !*uuid)
		*uuid = describe_series(descriptors, track->home, series);
	return uuid ? *uuid : 0;
}
