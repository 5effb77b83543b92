#include "format/pftrace/write/system.h"

/* In an excerpt, this comes before the frame's message. */
struct frame {
	enum pf_frame_kind kind;
	int32_t pid;
	bool is_unfinished;
};

bool
pf_system_open(struct pf_system *system, struct pf_descriptors *descriptors)
{
	struct output *out = descriptors->writer->out;

	*system = (struct pf_system){
	    descriptors, pf_writer_new(out, OWN_SYSTEM_SEQUENCE), .excerpt = buf_new(out->diag)};
	system->switches = pf_switches_new(&system->writer);
	return pf_corrections_open(&system->writer);
}

void
pf_system_finish(struct pf_system *system, uint64_t time_shift)
{
	pf_switches_finish(&system->switches);
	pf_corrections_finish(&system->writer, time_shift);
	pf_writer_close(&system->writer);
	buf_free(&system->excerpt);
}

static struct str
make_excerpt(struct pf_system *system, enum pf_excerpt_kind kind, struct str head, struct str rest)
{
	system->excerpt.len = 0;
	buf_add_byte(&system->excerpt, (char)kind);
	buf_add(&system->excerpt, head);
	buf_add(&system->excerpt, rest);
	return system->excerpt.len == 1 + head.len + rest.len ? buf_str(&system->excerpt)
							      : (struct str){0};
}

static struct str
excerpt_frame(struct pf_system *system, const struct ev *slice)
{
	enum pf_frame_kind kind =
	    pf_frame_pack(slice, &system->writer.message, &system->writer.bytes);
	struct pf_task_id process;
	struct ev_attrs attrs;

	if (!kind || !pf_parse_task_id(slice->process, &process))
		return (struct str){0};
	ev_attrs_of(slice, &attrs);

	struct frame frame = {kind, process.number, ev_open_of(&attrs) & EV_OPEN_END};
	return make_excerpt(system, EXCERPT_FRAME, STR_OF(frame), buf_str(&system->writer.message));
}

struct str
pf_system_excerpt(struct pf_system *system, const struct ev *slice)
{
	struct pf_scheduling_slice scheduling;
	struct str excerpt;

	if (pf_read_scheduling_slice(slice, &system->writer, &scheduling)) {
		system->descriptors->has_scheduling = true;
		excerpt = make_excerpt(system, EXCERPT_SCHEDULING, STR_OF(scheduling),
		    scheduling.thread.generation ? STR("")
						 : text_bytes(slice->name, &system->writer.bytes));
	} else {
		excerpt = excerpt_frame(system, slice);
	}
	if (excerpt.ptr)
		pf_corrections_expect(&system->writer, slice);
	return excerpt;
}

/* The writer's `message` holds the rest of its fields. */
static void
write_frame_event(struct pf_system *system, uint64_t time, enum pf_frame_kind kind)
{
	pb_add_number(&system->writer.message, FRAME_COOKIE, system->last_cookie);
	pf_write_inside(&system->writer, time, PACKET_FRAME_TIMELINE, kind);
}

static void
enter_frame(struct pf_system *system, struct str excerpt, uint64_t start, uint64_t end)
{
	struct frame frame;

	memcpy(&frame, excerpt.ptr, sizeof frame);
	system->last_cookie++;
	system->writer.message.len = 0;
	buf_add(&system->writer.message, str_after(excerpt, sizeof frame));
	pb_add_number(&system->writer.message, pf_frame_pid_field(frame.kind), (uint64_t)frame.pid);
	write_frame_event(system, start, frame.kind);
	if (!frame.is_unfinished)
		write_frame_event(system, end, FRAME_END);
}

void
pf_system_enter(struct pf_system *system, const struct ev_track *track, struct str excerpt,
    uint64_t start, uint64_t end)
{
	const struct ev_track *thread = track->home->parent;
	struct pf_scheduling_slice slice;

	if (*excerpt.ptr == EXCERPT_FRAME) {
		enter_frame(system, str_after(excerpt, 1), start, end);
		return;
	}
	memcpy(&slice, excerpt.ptr + 1, sizeof slice);

	/* A descriptor is of the thread that has the tid at its time, so it cannot wait. */
	struct str name = str_after(excerpt, 1 + sizeof slice);
	if (thread && slice.thread.generation && pf_track_uuid(system->descriptors, thread, 0))
		name = text_bytes(thread->naming.name, &system->writer.bytes);
	pf_switches_add(&system->switches, &slice, name, start, end);
}

/* The end of an idle state is -1. */
static bool
add_cpu_counter(struct pf_system *system, const struct ev *ev, uint64_t time)
{
	bool is_idle = text_equal(ev->name, TEXT("cpuidle"));
	int32_t cpu = pf_cpu_of_track(ev);
	int64_t value;

	if (cpu < 0 || (!is_idle && !text_equal(ev->name, TEXT("cpufreq"))) ||
	    !parse_int(text_str(ev_find_field(ev->fields, TEXT("value"))), &value) ||
	    value < (is_idle ? -1 : 0) || value > UINT32_MAX)
		return false;
	pf_switches_add_counter(&system->switches, time, (uint32_t)cpu,
	    is_idle ? CPU_IDLE : CPU_FREQUENCY, (uint32_t)value);
	return true;
}

bool
pf_system_point(struct pf_system *system, const struct ev *ev, uint64_t time)
{
	bool is_taken;

	if (ev->kind == EV_COUNTER)
		is_taken = add_cpu_counter(system, ev, time);
	else if (ev->kind == EV_INSTANT)
		is_taken = pf_write_log(system, ev, time);
	else /* Perfetto draws the arrows between frames by itself, from their tokens. */
		is_taken = system->last_cookie && pf_is_frame_flow(ev);
	if (is_taken)
		pf_corrections_expect(&system->writer, ev);
	return is_taken;
}
