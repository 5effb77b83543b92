#include <stdlib.h>

#include "base/limits.h"
#include "ev/fields.h"
#include "format/xspace/shapes.h"
#include "io/codec.h"

/* Up to this many are sorted as they come. */
#define FEW_STATS 32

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

static NOINLINE void
add_any_argument(struct xplane *plane, uint32_t index, const struct xstat *stat)
{
	struct text key = xstat_name(plane, xplane_stat_at(plane, index));
	struct buf *fields = &plane->fields;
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
		ev_add_text(fields, xstat_name(plane, xplane_stat_at(plane, index)),
		    text_in(&plane->value));
	}
}

/* Most stats are integers and references, whose texts were looked at as the plane was loaded. */
ALWAYS_INLINE void
add_argument(
    struct xplane *plane, uint32_t index, enum xstat_type type, uint64_t number, struct str bytes)
{
	const struct xstat_metadata *referred =
	    type == XSTAT_REF ? xplane_stat(plane, number) : NULL;
	const struct xstat_metadata *metadata = xplane_stat_at(plane, index);
	bool is_integer = xstat_is_integer(type) && !plane->options->as_xla;

	if (!metadata->is_plain_key || !(referred || is_integer)) {
		add_any_argument(
		    plane, index, &(struct xstat){.type = type, .number = number, .bytes = bytes});
		return;
	}

	struct text key = xstat_name(plane, metadata);
	struct text value = referred ? xstat_name(plane, referred) : (struct text){0};
	bool needs_quote = referred && referred->needs_quote;
	char *to = buf_room(&plane->fields, key.len + value.len + 2 * (size_t)NUMBER_SIZE);
	if (!to)
		return;
	to = PUT(put_text(PUT(to, "\t"), key), "='") - !needs_quote;
	if (referred)
		to = put_text(to, value);
	else
		to = type == XSTAT_UINT ? put_uint(to, number) : put_int(to, (int64_t)number);
	buf_commit(&plane->fields, to);
}

static int
by_rank_then_position(const void *a, const void *b)
{
	const struct xshown *left = a;
	const struct xshown *right = b;

	if (left->rank != right->rank)
		return left->rank < right->rank ? -1 : 1;
	return (left->stat > right->stat) - (left->stat < right->stat);
}

ALWAYS_INLINE void
insert_by_rank(struct xshown *list, size_t gap, struct xshown shown)
{
	for (; gap - 1 < FEW_STATS && shown.rank < list[gap - 1].rank; gap--)
		list[gap] = list[gap - 1];
	list[gap] = shown;
}

/* Acts on the stats that have a role, and lists those to show in order. Returns how many. */
ALWAYS_INLINE size_t
select_stats(struct xplane *plane, const struct buf *stats, struct xview *view)
{
	size_t most = BUF_COUNT(stats, struct xstat);
	plane->shown.len = 0;

	struct xshown *list = (void *)buf_room(&plane->shown, most * sizeof *list);
	size_t count = 0;

	for (size_t i = 0; list && i < most; i++) {
		const struct xstat *stat = BUF_ITEMS(stats, struct xstat) + i;
		const struct xstat_metadata *metadata =
		    stat->type ? xplane_stat(plane, stat->metadata_id) : NULL;

		if (!metadata)
			continue;
		if (metadata->hidden)
			plane->hidden_stats++;
		else
			insert_by_rank(list, count++,
			    (struct xshown){metadata->rank,
				(uint32_t)(metadata - xplane_stat_at(plane, 0)), stat});
		if (metadata->role < XROLE_LINKS && xstat_is_integer(stat->type)) {
			xlinks_set(&view->links, metadata->role, stat->number);
		} else if (metadata->role == XROLE_STEP_NAME) {
			plane->name.len = 0;
			add_as_text(plane, &plane->name, stat);
			view->name = text_in(&plane->name);
		}
	}
	if (count > FEW_STATS)
		qsort(list, count, sizeof *list, by_rank_then_position);
	plane->shown.len = count * sizeof *list;
	return count;
}

static void
end_arg(struct xplane *plane, uint32_t rank)
{
	struct xarg *arg = BUF_NEW(&plane->args, struct xarg);

	if (arg)
		*arg = (struct xarg){rank, (uint32_t)plane->fields.len};
}

/* Takes the view's own arguments from *next up to a rank, and keeps those below it. */
ALWAYS_INLINE void
copy_own_args(
    struct xplane *plane, const struct xview *view, size_t *next, uint32_t rank, bool lists_args)
{
	const struct xarg *args = view->args;

	for (; *next < view->arg_count && args[*next].rank <= rank; ++*next) {
		size_t start = *next ? args[*next - 1].end : 0;

		if (args[*next].rank == rank)
			continue;
		text_add(&plane->fields,
		    (struct text){view->fields.ptr + start, args[*next].end - start});
		if (lists_args)
			end_arg(plane, args[*next].rank);
	}
}

/* Whether to spell it may say or count something. */
static inline bool
has_effects(const struct xplane *plane, enum xstat_type type, uint64_t number)
{
	return type == XSTAT_REF ? xids_find(&plane->names->stat_ids, number) == INTERNER_NONE
				 : type == XSTAT_OPAQUE || type == XSTAT_GZIPPED;
}

ALWAYS_INLINE void
apply(struct xplane *plane, const struct buf *stats, struct xview *view, bool lists_args)
{
	size_t count = select_stats(plane, stats, view);
	const struct xshown *shown = BUF_ITEMS(&plane->shown, struct xshown);
	size_t next = view->is_bare ? view->arg_count : 0;

	plane->fields.len = 0;
	for (size_t i = 0; i < count; i++) {
		const struct xstat *stat = shown[i].stat;
		uint32_t rank = shown[i].rank;

		if ((i + 1 < count && shown[i + 1].rank == rank) ||
		    (view->is_bare && !has_effects(plane, stat->type, stat->number)))
			continue;
		copy_own_args(plane, view, &next, rank, lists_args);
		add_argument(plane, shown[i].metadata, stat->type, stat->number, stat->bytes);
		if (lists_args)
			end_arg(plane, rank);
		if (plane->fields.len > LIMIT_LINE) {
			diag_fail_limit(plane->diag, "an event's line", LIMIT_LINE);
			break;
		}
	}
	copy_own_args(plane, view, &next, UINT32_MAX, lists_args);
	view->fields = text_in(&plane->fields);
}

void
xview_apply(struct xplane *plane, const struct buf *stats, struct xview *view)
{
	plane->args.len = 0;
	apply(plane, stats, view, true);
	view->args = BUF_ITEMS(&plane->args, struct xarg);
	view->arg_count = BUF_COUNT(&plane->args, struct xarg);
}

void
xview_finish(struct xplane *plane, const struct buf *stats, struct xview *view)
{
	apply(plane, stats, view, false);
}

void
xview_finish_by_shape(
    struct xplane *plane, const struct xshape *shape, struct str rest, struct xview *view)
{
	size_t next = view->is_bare ? view->arg_count : 0;

	plane->hidden_stats += shape->hidden_count;
	plane->fields.len = 0;
	for (size_t i = 0; i < shape->argument_count; i++) {
		struct xshape_argument argument = shape->arguments[i];
		enum xstat_type type = (enum xstat_type)argument.type;
		struct str bytes = {rest.ptr + argument.at, WIRE_VARINT_SIZE};
		uint64_t number;

		if (!wire_varint(&bytes, &number) ||
		    (view->is_bare && !has_effects(plane, type, number)))
			continue;
		if (next < view->arg_count)
			copy_own_args(plane, view, &next,
			    xplane_stat_at(plane, argument.metadata)->rank, false);
		add_argument(plane, argument.metadata, type, number, STR(""));
	}
	copy_own_args(plane, view, &next, UINT32_MAX, false);
	view->fields = text_in(&plane->fields);
}
