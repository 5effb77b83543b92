#include "format/pftrace/read/own_lines.h"

#include "ev/reader.h"
#include "store/ev_sorter.h"

struct keeper {
	struct ev_sink sink;
	struct sorter *events;
	struct diag *diag;
};

static void
keep(struct ev_sink *sink, const struct ev *ev)
{
	struct keeper *keeper = (struct keeper *)sink;

	if (ev_check_time(ev, keeper->diag))
		sorter_add_ev(keeper->events, ev, 0);
}

void
pf_read_own_lines(struct str packed, struct sorter *events, struct diag *diag)
{
	struct buf lines = buf_new(diag);
	struct keeper keeper = {{keep}, events, diag};

	if (unpack_all(CODEC_ZSTD, packed, &lines, LIMIT_RECORD) != UNPACKED_WHOLE) {
		diag_damage(
		    diag, "pftrace.bad_compression", "a compressed packet is damaged; skipped it");
	} else if (lines.len) {
		struct input in = input_over(&lines, 0);

		ev_decode(&in, NULL, &keeper.sink);
	}
	buf_free(&lines);
}
