/* The lines of a plane, as tracks with their slices. */
#ifndef FORMAT_XSPACE_LINE_H
#define FORMAT_XSPACE_LINE_H

#include "format/xspace/op_names.h"
#include "format/xspace/shapes.h"
#include "timeline/flows.h"

struct xlines {
	struct xplane *plane; /* NULL if it is not shown; its events are then only counted */
	struct ev_sink *sink;
	struct flows *flows; /* NULL to give none */
	struct op_names *op_names; /* NULL to give none */
	struct str op_lines; /* how the names of the lines start that hold the ops */
	uint64_t pid;
	bool on_device;
	uint64_t shown, hidden; /* events */
};

/* One thread's hold on the line in hand. */
struct xline {
	struct xlines *lines;
	uint32_t tid;
	ev_time start;
	struct text process, track;
	bool has_ops; /* that are to get their framework names */
	bool is_bare; /* its slices need no arguments */
	bool is_skimmed; /* most of them need only those that tell of steps and work */
	struct buf stats, fields;
	struct xshapes *shapes; /* may be NULL */
};

struct xline xline_new(struct xlines *lines, struct diag *diag);
void xline_free(struct xline *line);

/* `walk` is some of the line's fields. */
void xline_emit_events(struct xline *line, struct walk walk);

/* `walk` is the plane. */
void xlines_emit(struct xlines *lines, struct walk walk);
bool xlines_have_events(struct walk walk);

/* links.c. Where an event with links is. */
struct xlink_end {
	ev_time time;
	uint64_t pid, tid;
};

void xlinks_add(
    struct flows *flows, const struct xlinks *links, bool on_device, struct xlink_end end);

/* Each consumer gets a flow from the latest producer before it, or else from the first. */
void xlinks_emit(struct flows *flows, struct ev_sink *sink, struct diag *diag);

#endif
