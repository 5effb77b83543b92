#include "device/layout.h"

#include "device/traces.h"

struct layout
layout_new(const struct ev_tracks *tracks, struct diag *diag)
{
	return (struct layout){tracks, interner_new(diag), buf_new(diag), buf_new(diag), false};
}

void
layout_free(struct layout *layout)
{
	interner_free(&layout->labels);
	BUFS_FREE(&layout->processes, &layout->lanes);
}

static struct str
name_or_id(const struct ev_naming *naming, struct text id)
{
	return naming->name.len ? text_str(naming->name) : text_str(ev_unquoted(id));
}

static struct text
id_of(const struct ev_process *process)
{
	return ev_unquoted(without_trace_suffix(process->id));
}

/* "GPU:0" from "/device:GPU:0", wherever that is in the name. */
static struct str
xla_device(const struct ev_process *process)
{
	struct str name = str_find(
	    name_or_id(&process->naming, without_trace_suffix(process->id)), STR("/device:"));

	name = str_after(name, name.len ? strlen("/device:") : 0);
	return str_starts(name, STR("GPU:")) || str_starts(name, STR("TPU:")) ? name : STR("");
}

/*
 * A device's other tracks are derived from these: its modules, name scopes and steps. An async op
 * lasts from its start to its done, and of those only collectives count: a copy there is a
 * prefetch, which may have ended long before its done.
 */
enum track_work
work_by_name_of(const struct ev_track *track)
{
	struct str device = xla_device(track->process);
	struct str name = name_or_id(&track->home->naming, track->id);

	if (str_starts(device, STR("GPU")))
		return str_starts(name, STR("Stream")) ? HOLDS_ANY_WORK : HOLDS_NO_WORK;
	if (!device.len)
		return HOLDS_NO_WORK;
	if (str_equal(name, STR("XLA Ops")) || str_equal(name, STR("Sparse Core Ops")))
		return HOLDS_ANY_WORK;
	return str_equal(name, STR("Async XLA Ops")) ? HOLDS_COMMUNICATION : HOLDS_NO_WORK;
}

/* What evmerge put before a process's own id, with the colon. XLA's names have colons too. */
static struct str
merge_prefix(const struct ev_process *process)
{
	struct str id = text_str(id_of(process));

	id.len -= MAX(str_find(id, STR("/device:")).len, str_find(id, STR("/host:")).len);
	while (id.len && id.ptr[id.len - 1] != ':')
		id.len--;
	return id;
}

/* Of a process in a merged stream. Events that had no process have the bare label as theirs. */
static struct str
label_of(const struct ev_process *process)
{
	struct str prefix = merge_prefix(process);

	return prefix.len ? str_without(prefix, STR(":")) : text_str(id_of(process));
}

/* evmerge puts the label before every process, and before its name too. */
static bool
is_merged(const struct table *processes, struct diag *diag)
{
	struct interner labels = interner_new(diag);
	bool merged = true;

	TABLE_EACH (const struct ev_process, process, processes) {
		struct str name = text_str(process->naming.name);
		struct str prefix = merge_prefix(process);
		struct str outermost = {prefix.ptr, prefix.len - str_find(prefix, STR(":")).len};

		if (merged && prefix.len)
			merged = interner_add(&labels, label_of(process)) != INTERNER_NONE &&
			    (!name.len || str_starts(name, outermost));
	}
	TABLE_EACH (const struct ev_process, process, processes)
		merged = merged && interner_find(&labels, label_of(process)) != INTERNER_NONE;
	interner_free(&labels);
	return merged;
}

bool
layout_finish(struct layout *layout)
{
	const struct table *processes = &layout->tracks->processes;
	struct diag *diag = layout->processes.diag;
	struct buf label = buf_new(diag);
	bool merged = is_merged(processes, diag);

	TABLE_EACH (const struct ev_process, process, processes) {
		struct process_layout *slot =
		    BUF_SLOT(&layout->processes, struct process_layout, process->index);

		if (!slot)
			break;
		text_keep(&label, merged ? text_trusted(label_of(process)) : TEXT(""));
		text_add(&label, trace_suffix(process->id));
		slot->input = interner_add(&layout->labels, buf_str(&label));
		slot->is_tpu = str_starts(xla_device(process), STR("TPU"));
		slot->is_device |= xla_device(process).len > 0;
	}
	buf_free(&label);
	TABLE_EACH (const struct ev_track, track, &layout->tracks->tracks) {
		struct track_layout *lane =
		    BUF_SLOT(&layout->lanes, struct track_layout, track->index);

		if (!lane || diag->stopped)
			return false;

		const struct process_layout *process = layout_of(layout, track->process);
		lane->work = (uint8_t)work_by_name_of(track);
		lane->on_device |=
		    lane->work != HOLDS_NO_WORK || (process->is_device && !process->is_host);
		layout->has_device |= lane->on_device;
		layout->has_tpu |= process->is_tpu;
	}
	return !diag->stopped;
}

static struct text
input_label(const struct layout *layout, const struct ev_process *process)
{
	return text_trusted(interner_at(&layout->labels, layout_of(layout, process)->input));
}

void
layout_add_label(const struct layout *layout, const struct ev_process *process, struct buf *to)
{
	struct text merged = without_trace_suffix(input_label(layout, process));
	struct text suffix = trace_suffix(process->id);

	text_add(to, merged);
	if (suffix.len) {
		text_add(to, merged.len ? TEXT("#") : TEXT(""));
		text_add(to, text_after(suffix, 1));
	} else if (!merged.len && interner_count(&layout->labels) > 1) {
		text_add(to, TEXT("1"));
	}
}

void
layout_add_device_title(
    const struct layout *layout, const struct ev_process *process, struct buf *to)
{
	struct text label = without_trace_suffix(input_label(layout, process));
	struct str id =
	    str_after(text_str(id_of(process)), label.len ? merge_prefix(process).len : 0);
	struct str name = str_after(text_str(process->naming.name),
	    MIN(label.len ? label.len + 2 : 0, process->naming.name.len));
	struct str named = str_find(name, STR("GPU "));
	struct str number = named.len ? str_digits(str_after(named, strlen("GPU "))) : named;

	/* PyTorch makes a device's number its pid. */
	if (!number.len && str_digits(id).len == id.len)
		number = id;
	if (xla_device(process).len) {
		buf_add(to, xla_device(process));
	} else if (number.len) {
		buf_add(to, STR("GPU:"));
		buf_add(to, number);
	} else {
		buf_add(to, name.len ? name : id);
	}
}
