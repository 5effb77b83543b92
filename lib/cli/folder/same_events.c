#include "cli/folder/same_events.h"

#include <stdlib.h>

#include "base/table.h"
#include "cli/input_file.h"
#include "format/format.h"

struct digest {
	struct ev_sink sink;
	uint64_t sum;
	struct diag diag;
};

/* A begin counts as the slice that it becomes, and ends not at all. */
static void
add_event(struct ev_sink *sink, const struct ev *ev)
{
	const struct text texts[] = {ev->process, ev->track, ev->name};
	uint64_t hash = stable_hash(STR_OF(ev->time), 0);

	if (!ev_is_timed(ev->kind) || ev->kind == EV_END || ev->kind == EV_ASYNC_END)
		return;
	for (size_t i = 0; i < COUNT_OF(texts); i++)
		hash = stable_hash(text_str(texts[i]), hash);
	((struct digest *)sink)->sum += hash;
}

/* 0 if there is no event, or the file cannot be read. */
static uint64_t
digest_of(const char *path, const struct diag *diag)
{
	struct digest *digest = malloc(sizeof *digest);
	struct input in;

	if (!digest)
		return 0;
	digest->sink = (struct ev_sink){add_event, .needs.ignores_slice_arguments = true};
	digest->sum = 0;
	diag_mute(diag, &digest->diag);
	if (input_file_open(&in, path, &digest->diag))
		any_decode(&in, NULL, &digest->sink);
	input_close(&in);

	uint64_t sum = digest->diag.stopped ? 0 : digest->sum;
	free(digest);
	return sum;
}

bool
same_events(const char *path, const char *other, const struct diag *diag)
{
	uint64_t sum = digest_of(path, diag);

	return sum && sum == digest_of(other, diag);
}
