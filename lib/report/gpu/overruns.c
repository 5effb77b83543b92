#include "report/gpu/overruns.h"

/* One matters from this length on, or from this part of its device's span. */
#define LONG_OVERRUN (100000 * EV_NS)
#define SHARE_OF_SPAN 100

struct stream {
	ev_time start, end; /* of the work that ends last so far */
	ev_time overrun; /* the longest */
	struct extent name, overrun_name;
	uint32_t device;
	bool has_work;
};

void
overruns_see(struct buf *streams, const struct work *work)
{
	struct stream *stream = BUF_SLOT(streams, struct stream, work->stream);

	if (!stream)
		return;
	if (!stream->has_work || work->end > stream->end) {
		stream->start = work->start;
		stream->end = work->end;
		stream->name = work->name;
		stream->device = work->device;
		stream->has_work = true;
	} else if (work->start > stream->start && stream->end - work->start > stream->overrun) {
		stream->overrun = stream->end - work->start;
		stream->overrun_name = stream->name;
	}
}

static bool
matters(const struct stream *stream, struct totals *totals)
{
	return stream->overrun >= LONG_OVERRUN ||
	    (stream->overrun &&
		stream->overrun * SHARE_OF_SPAN >=
		    usage_span(totals_find(totals, stream->device, NO_NUMBER)));
}

void
overruns_report(const struct buf *streams, struct totals *totals, const struct devices *devices,
    struct paged_file *names)
{
	const struct stream *worst = NULL;

	BUF_EACH (const struct stream, stream, streams) {
		if (matters(stream, totals) && (!worst || stream->overrun > worst->overrun))
			worst = stream;
	}
	if (!worst)
		return;

	struct buf device = buf_new(streams->diag);
	struct buf kernel = buf_new(streams->diag);
	char length[NUMBER_SIZE + 1];

	devices_add_name(devices, worst->device, &device);
	paged_file_read(names, worst->overrun_name, &kernel);
	*put_figure(length, worst->overrun, UNIT_TIME) = '\0';
	diag_raise(device.diag, STATUS_OK,
	    "the figures of %.*s may be wrong: a kernel ends %s after later work of its own stream "
	    "began: %.*s",
	    STR_ARG(buf_str(&device)), length, STR_ARG(buf_str(&kernel)));
	BUFS_FREE(&device, &kernel);
}
