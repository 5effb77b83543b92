#include "filter/cut/names.h"

#include "ev/args.h"

struct name {
	struct buf fields; /* with no diag until a P or T has come */
	uint64_t last_piece;
};

struct names
names_new(struct diag *diag)
{
	struct buf empty = buf_new(diag);

	return (struct names){ev_tracks_new(diag), empty, empty, empty, empty};
}

static void
free_all(struct buf *list)
{
	BUF_EACH (struct name, name, list)
		buf_free(&name->fields);
	buf_free(list);
}

void
names_free(struct names *names)
{
	free_all(&names->of_processes);
	free_all(&names->of_tracks);
	ev_tracks_free(&names->tracks);
	BUFS_FREE(&names->joined, &names->list);
}

void
names_note(struct names *names, const struct ev *ev)
{
	const struct ev_track *track = ev_tracks_find(&names->tracks, ev, 0);

	if (!track)
		return;

	struct name *name = ev->kind == EV_TRACK_NAME
	    ? BUF_SLOT(&names->of_tracks, struct name, track->index)
	    : BUF_SLOT(&names->of_processes, struct name, track->process->index);
	if (!name)
		return;
	ev_tracks_name(&names->tracks, ev);
	name->fields.diag = names->list.diag;
	text_keep(&names->joined, text_in(&name->fields));
	text_add(&names->joined, ev->fields);
	ev_keep_last_fields(&name->fields, text_in(&names->joined), &names->list);
}

/* False if the piece has it already. */
static bool
write_once(struct name *name, struct ev ev, uint64_t number, struct ev_sink *piece)
{
	if (!name || name->last_piece == number)
		return false;
	name->last_piece = number;
	ev.fields = text_in(&name->fields);
	if (name->fields.diag)
		ev_put(piece, &ev);
	return true;
}

void
names_write(struct names *names, const struct ev *ev, uint64_t number, struct ev_sink *piece)
{
	const struct ev_track *track = ev_tracks_find(&names->tracks, ev, 0);

	if (!track)
		return;

	const struct ev_process *process = track->process;
	write_once(BUF_SLOT(&names->of_processes, struct name, process->index),
	    ev_new(EV_PROCESS_NAME, process->id, TEXT(""), process->naming.name), number, piece);
	while (track &&
	    write_once(BUF_SLOT(&names->of_tracks, struct name, track->index),
		ev_new(EV_TRACK_NAME, process->id, track->id, track->naming.name), number, piece))
		track = track->parent;
}

static uint64_t
count_unused(const struct buf *list)
{
	uint64_t count = 0;

	BUF_EACH (const struct name, name, list)
		count += name->fields.diag && !name->last_piece;
	return count;
}

uint64_t
names_count_unused(const struct names *names)
{
	return count_unused(&names->of_processes) + count_unused(&names->of_tracks);
}
