#include "store/saved_input.h"

#include <stdlib.h>

static size_t
read_saved(struct source *source, char *to, size_t room, uint64_t offset, struct diag *diag)
{
	return spool_read_at(&((struct saved *)source)->bytes, offset, to, room, diag);
}

static void
close_saved(struct source *source)
{
	spool_free(&((struct saved *)source)->bytes);
	free(source);
}

static bool
write_saved(struct destination *to, struct str bytes, struct diag *diag)
{
	spool_add(&OWNER_OF(to, struct saved, destination)->bytes, bytes);
	return !diag->stopped;
}

struct saved *
saved_open(struct diag *diag)
{
	struct saved *saved = allocate(diag, sizeof *saved);

	if (saved)
		*saved =
		    (struct saved){{read_saved, close_saved, true}, {write_saved}, spool_new(diag)};
	return saved;
}

void
saved_settle(struct saved *saved)
{
	spool_settle(&saved->bytes);
	saved->source.size = spool_size(&saved->bytes);
}

bool
input_make_seekable(struct input *in)
{
	struct saved *saved;

	if (!input_need(in, 1) || input_can_read_at(in) || !(saved = saved_open(in->diag)))
		return !in->diag->stopped;
	for (; input_need(in, 1); in->at = in->end)
		spool_add(&saved->bytes, input_window(in));
	saved_settle(saved);
	in->source->close(in->source);
	in->source = &saved->source;
	in->source_offset = input_offset(in);
	input_seek(in, 0);
	return !in->diag->stopped;
}
