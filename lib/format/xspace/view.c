#include "base/limits.h"
#include "ev/fields.h"
#include "format/xspace/plane.h"
#include "io/codec.h"

struct shown {
	struct xstat_metadata metadata;
	const struct xstat *stat;
};

static struct str
gunzip(struct xplane *plane, struct str packed)
{
	enum unpacked result = unpack_all(CODEC_GZIP, packed, &plane->unpacked, LIMIT_RECORD);

	if (result == UNPACKED_TOO_BIG)
		diag_fail_limit(plane->diag, "a compressed stat", LIMIT_RECORD);
	if (result == UNPACKED_DAMAGED)
		diag_damage(plane->diag, "xplane.bad_stats", "a compressed stat is damaged");
	return result == UNPACKED_TOO_BIG ? STR("") : buf_str(&plane->unpacked);
}

/* Appends a value as text, spelled as XLA does. */
static void
add_as_text(struct xplane *plane, struct buf *to, const struct xstat *stat)
{
	const struct xstat_metadata *referred;
	char *at;

	switch (stat->type) {
	case XSTAT_DOUBLE:
		if ((at = buf_room(to, NUMBER_SIZE)))
			buf_commit(to, put_double_g(at, load_double(&stat->number)));
		break;
	case XSTAT_UINT:
		text_add_uint(to, stat->number);
		break;
	case XSTAT_INT:
		text_add_int(to, (int64_t)stat->number);
		break;
	case XSTAT_STRING:
		text_add_bytes(to, stat->bytes);
		break;
	case XSTAT_GZIPPED:
		text_add_bytes(to, gunzip(plane, stat->bytes));
		break;
	case XSTAT_REF:
		if ((referred = xplane_stat(plane, stat->number)))
			text_add(to, xstat_name(plane, referred));
		break;
	case XSTAT_OPAQUE:
		text_add(to, TEXT("<opaque bytes>"));
		plane->opaque_stats++;
		break;
	case XSTAT_NONE:
		break;
	}
}

void
xstat_add_argument(struct xplane *plane, struct buf *fields, const struct xstat_metadata *metadata,
    const struct xstat *stat)
{
	struct text key = xstat_name(plane, metadata);
	bool typed = !plane->options->as_xla;

	if (typed && stat->type == XSTAT_UINT) {
		ev_add_uint(fields, key, stat->number);
	} else if (typed && stat->type == XSTAT_INT) {
		ev_add_int(fields, key, (int64_t)stat->number);
	} else if (typed && stat->type == XSTAT_DOUBLE) {
		ev_add_double(fields, key, load_double(&stat->number));
	} else {
		plane->value.len = 0;
		add_as_text(plane, &plane->value, stat);
		/* A reference to a stat with no name makes one up, which may move the key. */
		ev_add_text(fields, xstat_name(plane, metadata), text_in(&plane->value));
	}
}

static int
by_rank_then_position(const void *a, const void *b)
{
	const struct shown *left = a;
	const struct shown *right = b;

	if (left->metadata.rank != right->metadata.rank)
		return left->metadata.rank < right->metadata.rank ? -1 : 1;
	return (left->stat > right->stat) - (left->stat < right->stat);
}

/* Acts on the stats that have a role, and lists those to show in order. */
static void
select_stats(struct xplane *plane, const struct buf *stats, struct xview *view)
{
	plane->shown.len = 0;
	BUF_EACH (const struct xstat, stat, stats) {
		const struct xstat_metadata *metadata =
		    stat->type ? xplane_stat(plane, stat->metadata_id) : NULL;

		if (!metadata)
			continue;

		struct shown *shown =
		    metadata->hidden ? NULL : BUF_NEW(&plane->shown, struct shown);
		if (shown)
			*shown = (struct shown){*metadata, stat};
		plane->hidden_stats += metadata->hidden;

		enum xrole role = metadata->role;
		if (xstat_is_link(metadata, stat)) {
			xlinks_set(&view->links, role, stat->number);
		} else if (role == XROLE_STEP_NAME) {
			plane->name.len = 0;
			add_as_text(plane, &plane->name, stat);
			view->name = text_in(&plane->name);
		}
	}
	BUF_SORT(&plane->shown, struct shown, by_rank_then_position);
}

static void
end_arg(struct xplane *plane, uint32_t rank)
{
	struct xarg *arg = BUF_NEW(&plane->args, struct xarg);

	if (arg)
		*arg = (struct xarg){rank, (uint32_t)plane->fields.len};
}

/* Takes the view's own arguments from *next up to a rank, and keeps those below it. */
static void
copy_own_args(struct xplane *plane, const struct xview *view, size_t *next, uint32_t rank)
{
	const struct xarg *args = view->args;

	for (; *next < view->arg_count && args[*next].rank <= rank; ++*next) {
		size_t start = *next ? args[*next - 1].end : 0;

		if (args[*next].rank == rank)
			continue;
		text_add(&plane->fields,
		    (struct text){view->fields.ptr + start, args[*next].end - start});
		end_arg(plane, args[*next].rank);
	}
}

void
xview_apply(struct xplane *plane, const struct buf *stats, struct xview *view)
{
	size_t next = 0;

	plane->fields.len = plane->args.len = 0;
	select_stats(plane, stats, view);

	const struct shown *shown = BUF_ITEMS(&plane->shown, struct shown);
	size_t count = BUF_COUNT(&plane->shown, struct shown);
	for (size_t i = 0; i < count; i++) {
		uint32_t rank = shown[i].metadata.rank;

		if (i + 1 < count && shown[i + 1].metadata.rank == rank)
			continue;
		copy_own_args(plane, view, &next, rank);
		xstat_add_argument(plane, &plane->fields, &shown[i].metadata, shown[i].stat);
		end_arg(plane, rank);
		if (plane->fields.len > LIMIT_LINE) {
			diag_fail_limit(plane->diag, "an event's line", LIMIT_LINE);
			break;
		}
	}
	copy_own_args(plane, view, &next, UINT32_MAX);
	view->fields = text_in(&plane->fields);
	view->args = BUF_ITEMS(&plane->args, struct xarg);
	view->arg_count = BUF_COUNT(&plane->args, struct xarg);
}
