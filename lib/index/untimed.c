#include "index/untimed.h"

#include "ev/store.h"

#define MOST_SEEN_SIZE (4 * MIB)

struct untimed
untimed_new(struct framer *framer, struct diag *diag)
{
	return (struct untimed){framer, frame_batch_new(diag),
	    .seen = table_new(sizeof(uint64_t), diag), .packed = buf_new(diag)};
}

void
untimed_flush(struct untimed *untimed)
{
	framer_add(untimed->framer, CLASS_UNTIMED, &untimed->batch);
}

static void
add(struct untimed *untimed, const struct ev *ev)
{
	ev_block_add(&untimed->batch.block, ev, 0, 0);
	if (frame_batch_is_full(&untimed->batch))
		untimed_flush(untimed);
}

static int
by_last_coming(const void *a, const void *b)
{
	return **(const uint64_t *const *)a < **(const uint64_t *const *)b ? -1 : 1;
}

/* The last name counts. So if a repeat was left out, all are given again, as they last came. */
static void
forget(struct untimed *untimed)
{
	struct buf lines = buf_new(untimed->packed.diag);
	struct ev ev = {0};

	for (size_t i = 0; untimed->has_left_out && i < table_count(&untimed->seen); i++)
		BUF_PUSH(&lines, (void *){table_at(&untimed->seen, i)});
	BUF_SORT(&lines, void *, by_last_coming);
	BUF_EACH (void *, line, &lines) {
		ev_unpack(table_key(&untimed->seen, *line), &ev);
		if (ev.kind != EV_FACT) {
			add(untimed, &ev);
			untimed->repeats--;
		}
	}
	buf_free(&lines);
	table_free(&untimed->seen);
	untimed->seen_size = 0;
	untimed->has_left_out = false;
}

static bool
is_repeat(struct untimed *untimed, const struct ev *ev)
{
	char *packed = buf_room(&untimed->packed, ev_packed_size(ev));
	bool is_new = true;
	uint64_t *last = packed
	    ? table_add(&untimed->seen, str_between(packed, put_packed_ev(packed, ev)), &is_new)
	    : NULL;

	if (last)
		*last = untimed->size;
	untimed->seen_size += is_new ? frame_line_size(ev) : 0;
	return !is_new;
}

void
untimed_put(struct untimed *untimed, const struct ev *ev)
{
	untimed->size += frame_line_size(ev);
	if (untimed->size > FRAME_SIZE && is_repeat(untimed, ev)) {
		untimed->repeats++;
		untimed->has_left_out = true;
		return;
	}
	add(untimed, ev);
	if (untimed->seen_size > MOST_SEEN_SIZE)
		forget(untimed);
}

void
untimed_finish(struct untimed *untimed)
{
	forget(untimed);
	untimed_flush(untimed);
	diag_count_note(
	    untimed->packed.diag, "index.repeated_lines", (uint64_t)MAX(untimed->repeats, 0));
	frame_batch_free(&untimed->batch);
	buf_free(&untimed->packed);
}
