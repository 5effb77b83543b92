#include "store/saved_input.h"

#include <stdlib.h>

#include "store/spool.h"

struct saved {
	struct source source;
	struct spool bytes;
};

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

bool
input_make_seekable(struct input *in)
{
	struct saved *saved;

	if (!input_need(in, 1) || input_can_read_at(in) ||
	    !(saved = allocate(in->diag, sizeof *saved)))
		return !in->diag->stopped;
	saved->bytes = spool_new(in->diag);
	for (; input_need(in, 1); in->at = in->end)
		spool_add(&saved->bytes, input_window(in));
	spool_settle(&saved->bytes);
	saved->source = (struct source){read_saved, close_saved, true, spool_size(&saved->bytes)};
	in->source->close(in->source);
	in->source = &saved->source;
	in->source_offset = input_offset(in);
	input_seek(in, 0);
	return !in->diag->stopped;
}
