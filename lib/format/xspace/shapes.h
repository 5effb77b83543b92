/*
 * The quick way through an event. Most have the same stats as an earlier one, in the same places,
 * with other numbers. Such a shape is kept with the order of its arguments.
 */
#ifndef FORMAT_XSPACE_SHAPES_H
#define FORMAT_XSPACE_SHAPES_H

#include "format/xspace/plane.h"

#define XSHAPE_BITS 7
#define XSHAPE_SIZE 128
#define XSHAPE_ARGUMENTS 12

struct xshape {
	uint8_t len, hidden_count, argument_count;
	struct xshape_argument {
		uint32_t metadata; /* an index */
		uint8_t type, at; /* of its number */
	} arguments[XSHAPE_ARGUMENTS];
	char example[XSHAPE_SIZE];
	char fixed[XSHAPE_SIZE]; /* the bits that are not those of a number */
};

/* For the events of one plane. It starts as zero. */
struct xshapes {
	unsigned misses;
	struct xshape known[1 << XSHAPE_BITS];
};

static inline size_t
xshape_index(struct str rest)
{
	return (load_u32(rest.ptr) + (uint32_t)rest.len) * 0x9e3779b1U >> (32 - XSHAPE_BITS);
}

/* `rest` is what xevent_take_head() left, of 4 bytes or more and with slack. NULL if unknown. */
static inline const struct xshape *
xshapes_find(const struct xshapes *shapes, struct str rest)
{
	const struct xshape *shape = &shapes->known[xshape_index(rest)];
	scan_block differences = {0};

	if (shape->len != rest.len)
		return NULL;
	for (size_t at = 0; at < rest.len; at += SCAN_WIDTH)
		differences |= (scan_load(rest.ptr + at) ^ scan_load(shape->example + at)) &
		    scan_load(shape->fixed + at);
	return scan_bits(differences != 0) ? NULL : shape;
}

/* view.c. As xview_finish(), but it sets no links. */
void xview_finish_by_shape(
    struct xplane *plane, const struct xshape *shape, struct str rest, struct xview *view);

/* May keep the shape of an event whose `stats` xview_finish() has just been given. */
void xshapes_learn(
    struct xshapes *shapes, const struct xplane *plane, struct str rest, const struct buf *stats);

#endif
