#include "format/xspace/shapes.h"

/* Where shapes do not repeat, little time goes on keeping them. */
#define MISSES_FOR_EACH 8

void
xshapes_learn(
    struct xshapes *shapes, const struct xplane *plane, struct str rest, const struct buf *stats)
{
	size_t count = BUF_COUNT(&plane->shown, struct xshown);

	if (++shapes->misses % MISSES_FOR_EACH || rest.len > XSHAPE_SIZE ||
	    count > XSHAPE_ARGUMENTS)
		return;

	struct xshape shape = {
	    (uint8_t)rest.len, (uint8_t)(BUF_COUNT(stats, struct xstat) - count)};
	const char *end = rest.ptr;
	memcpy(shape.example, rest.ptr, rest.len);
	memset(shape.fixed, 0xff, rest.len);
	BUF_EACH (const struct xstat, stat, stats) {
		if (!stat->is_usual)
			return;
		memset(shape.fixed + (stat->bytes.ptr - rest.ptr), 0x80, stat->bytes.len);
		end = stat->bytes.ptr + stat->bytes.len;
	}
	for (size_t i = 0; i < count; i++) {
		const struct xshown *shown = BUF_ITEMS(&plane->shown, struct xshown) + i;

		if (xplane_stat_at(plane, shown->metadata)->role == XROLE_STEP_NAME)
			return;
		if (i + 1 == count || shown[1].rank != shown->rank)
			shape.arguments[shape.argument_count++] =
			    (struct xshape_argument){shown->metadata, (uint8_t)shown->stat->type,
				(uint8_t)(shown->stat->bytes.ptr - rest.ptr)};
	}
	if (end == rest.ptr + rest.len)
		shapes->known[xshape_index(rest)] = shape;
}
