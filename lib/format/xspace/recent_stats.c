#include "format/xspace/recent_stats.h"

#include <stdlib.h>

#include "base/limits.h"

#define SLOT_BITS 10
#define MOST_STATS 16
#define LOW_IDS 512
#define LONGEST_ARGUMENT (4 * KIB)

struct recent_stat {
	scan_block bytes; /* the message's length, the message, and zeros */
	struct buf argument; /* empty if it is hidden */
	uint64_t link; /* its value, if it has such a role */
	uint32_t rank;
	enum xrole role;
};

struct recent_stats {
	struct xplane *plane;
	struct buf parsed;
	uint8_t hidden_roles[LOW_IDS]; /* by stat id: 1 + the role of one that is hidden, else 0 */

	/* Of the event in hand. Its hidden integers are not among its recent stats. */
	struct xlinks links;
	size_t hidden_integers, count;
	const struct recent_stat *in_hand[MOST_STATS]; /* by rank, and then as they came */
	struct recent_stat slots[1 << SLOT_BITS];
};

struct recent_stats *
recent_stats_open(struct xplane *plane)
{
	struct recent_stats *recent = allocate(plane->diag, sizeof *recent);

	if (!recent)
		return NULL;
	recent->plane = plane;
	recent->parsed = buf_new(plane->diag);
	for (size_t id = 0; id < LOW_IDS; id++) {
		const struct xstat_metadata *metadata = xplane_find_stat(plane, id);

		if (metadata && metadata->hidden)
			recent->hidden_roles[id] = (uint8_t)(1 + metadata->role);
	}
	return recent;
}

void
recent_stats_close(struct recent_stats *recent)
{
	if (!recent)
		return;
	for (size_t i = 0; i < COUNT_OF(recent->slots); i++)
		free(recent->slots[i].argument.data);
	buf_free(&recent->parsed);
	free(recent);
}

/* Whether showing it says nothing, counts nothing, and does not rename the event. */
static bool
is_simple(struct xplane *plane, const struct xstat *stat)
{
	const struct xstat_metadata *metadata = xplane_find_stat(plane, stat->metadata_id);
	const struct xstat_metadata *referred =
	    stat->type == XSTAT_REF ? xplane_find_stat(plane, stat->number) : metadata;

	return metadata && referred && metadata->role != XROLE_STEP_NAME &&
	    metadata->name_len + (uint64_t)referred->name_len < LONGEST_ARGUMENT &&
	    stat->type != XSTAT_NONE && stat->type != XSTAT_OPAQUE && stat->type != XSTAT_GZIPPED;
}

static NOINLINE bool
fill_slot(struct recent_stats *recent, size_t in_hand, struct recent_stat *slot, struct str message)
{
	struct xplane *plane = recent->plane;

	for (size_t i = 0; i < in_hand; i++) {
		if (recent->in_hand[i] == slot)
			return false;
	}
	recent->parsed.len = 0;
	if (!xstat_parse(message, &recent->parsed))
		return false;

	const struct xstat *stat = BUF_ITEMS(&recent->parsed, struct xstat);
	if (!is_simple(plane, stat))
		return false;

	const struct xstat_metadata *metadata = xplane_find_stat(plane, stat->metadata_id);
	slot->rank = metadata->rank;
	slot->role = xstat_is_link(metadata, stat) ? metadata->role : XROLE_NONE;
	slot->link = stat->number;
	slot->argument.diag = plane->diag;
	slot->argument.len = 0;
	if (!metadata->hidden)
		xstat_add_argument(plane, &slot->argument, metadata, stat);
	return true;
}

/* The byte before the message holds its length. */
static inline const struct recent_stat *
find_stat(struct recent_stats *recent, size_t in_hand, struct str message)
{
	if (!message.len || message.len >= SCAN_WIDTH)
		return NULL;

	scan_block bytes = scan_load(message.ptr - 1) & scan_first(message.len + 1);
	struct recent_stat *slot =
	    &recent->slots[load_u64(&bytes) * 0x9e3779b97f4a7c15 >> (64 - SLOT_BITS)];

	if (scan_bits(slot->bytes == bytes) != (1U << SCAN_WIDTH) - 1) {
		if (!fill_slot(recent, in_hand, slot, message))
			return NULL;
		slot->bytes = bytes;
	}
	return slot;
}

/* Most are ids that never come again, and would only push other stats out of the slots. */
static inline bool
take_hidden_integer(struct recent_stats *recent, struct str message)
{
	uint64_t id, value;

	if (message.len < 4 || *message.ptr != WIRE_TAG(1, WIRE_VARINT))
		return false;
	message = str_after(message, 1);
	if (!wire_varint(&message, &id) || id >= LOW_IDS || !recent->hidden_roles[id] ||
	    !message.len ||
	    (*message.ptr != WIRE_TAG(XSTAT_UINT, WIRE_VARINT) &&
		*message.ptr != WIRE_TAG(XSTAT_INT, WIRE_VARINT)))
		return false;
	message = str_after(message, 1);
	if (!wire_varint(&message, &value) || message.len)
		return false;

	unsigned role = recent->hidden_roles[id] - 1U;
	if (role < XROLE_LINKS)
		xlinks_set(&recent->links, role, value);
	recent->hidden_integers++;
	return true;
}

static inline void
insert_by_rank(const struct recent_stat **list, size_t gap, const struct recent_stat *stat)
{
	for (; gap > 0 && stat->rank < list[gap - 1]->rank; gap--)
		list[gap] = list[gap - 1];
	list[gap] = stat;
}

/* Writers put the fields in the order of their numbers, and leave out those that are 0. */
bool
recent_stats_parse(struct recent_stats *recent, struct str message, struct xevent *event)
{
	uint64_t numbers[3] = {0};

#pragma GCC unroll 3
	for (int i = 0; i < 3; i++) {
		if (!message.len || *message.ptr != WIRE_TAG(i + 1, WIRE_VARINT))
			continue;
		message = str_after(message, 1);
		if (!wire_varint(&message, &numbers[i]))
			return false;
	}
	*event = (struct xevent){numbers[0], false, (int64_t)numbers[1], 0, (int64_t)numbers[2]};

	size_t count = 0;
	recent->links.present = 0;
	recent->hidden_integers = 0;
	for (struct str bytes;
	     count < MOST_STATS && walk_take_short(&message, WIRE_TAG(4, WIRE_BYTES), &bytes);) {
		if (take_hidden_integer(recent, bytes))
			continue;

		const struct recent_stat *stat = find_stat(recent, count, bytes);
		if (!stat)
			return false;
		insert_by_rank(recent->in_hand, count++, stat);
	}
	recent->count = count;
	return !message.len;
}

void
recent_stats_apply(struct recent_stats *recent, struct xview *view)
{
	struct xplane *plane = recent->plane;
	size_t most = view->fields.len + recent->count * (4 * LONGEST_ARGUMENT + NUMBER_SIZE);
	size_t next = 0;
	size_t kept = 0; /* how much of the view's own fields has been dealt with */

	plane->fields.len = 0;
	plane->hidden_stats += recent->hidden_integers;
	for (unsigned roles = recent->links.present; roles; roles &= roles - 1) {
		enum xrole role = (enum xrole)__builtin_ctz(roles);

		xlinks_set(&view->links, role, recent->links.values[role]);
	}

	char *to = recent->count ? buf_room(&plane->fields, most) : NULL;
	if (!to)
		return;
	for (size_t i = 0; i < recent->count; i++) {
		const struct recent_stat *stat = recent->in_hand[i];

		if (stat->role != XROLE_NONE)
			xlinks_set(&view->links, stat->role, stat->link);
		plane->hidden_stats += !stat->argument.len;
		if (!stat->argument.len ||
		    (i + 1 < recent->count && recent->in_hand[i + 1]->rank == stat->rank))
			continue;
		for (; next < view->arg_count && view->args[next].rank <= stat->rank;
		     kept = view->args[next++].end) {
			if (view->args[next].rank < stat->rank)
				to = put_padded(
				    to, view->fields.ptr + kept, view->args[next].end - kept);
		}
		to = put_text(to, text_in(&stat->argument));
	}
	buf_commit(&plane->fields, put_text(to, text_after(view->fields, kept)));
	view->fields = text_in(&plane->fields);
}
