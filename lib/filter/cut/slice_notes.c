/* Each number is kept as the bits in which it differs from the one before, less leading zeros. */
#include "filter/cut/slice_notes.h"

struct head {
	uint32_t track;
	uint16_t start_len : 5, duration_len : 5, rank_len : 5, is_instant : 1;
} __attribute__((packed, may_alias));

struct slice_notes
slice_notes_new(struct diag *diag)
{
	return (struct slice_notes){spool_new(diag), .has_flows = buf_new(diag)};
}

void
slice_notes_free(struct slice_notes *notes)
{
	spool_free(&notes->spool);
	buf_free(&notes->has_flows);
}

/* Returns how many bytes it took, which is never 0. */
ALWAYS_INLINE unsigned
put_change(char **to, int128 *latest, int128 value)
{
	uint64_t low = (uint64_t)(value ^ *latest);
	uint64_t high = (uint64_t)((value ^ *latest) >> 64);
	unsigned len = (high ? 16U : 8U) - (unsigned)__builtin_clzll(high ? high : low | 1) / 8;

	put_bytes(put_bytes(*to, &low, sizeof low), &high, sizeof high);
	*to += len;
	*latest = value;
	return len;
}

ALWAYS_INLINE const char *
take_change(const char *from, int128 *latest, size_t len)
{
	scan_block bytes = scan_load(from) & scan_first(len);
	int128 change;

	memcpy(&change, &bytes, sizeof change);
	*latest ^= change;
	return from + len;
}

void
slice_notes_add(struct slice_notes *notes, const struct slice_note *note)
{
	struct head *head =
	    (struct head *)spool_room(&notes->spool, sizeof *head + 3 * sizeof(int128));

	if (!head)
		return;

	char *to = (char *)(head + 1);
	unsigned start_len = put_change(&to, &notes->latest.start, note->start);
	unsigned duration_len = put_change(&to, &notes->latest.duration, note->duration);
	unsigned rank_len = put_change(&to, &notes->latest.rank, note->rank);
	*head = (struct head){
	    note->track, start_len & 31, duration_len & 31, rank_len & 31, note->is_instant};
	spool_commit(&notes->spool, to);
}

void
slice_notes_mark_flow(struct slice_notes *notes, const struct ev_track *track)
{
	bool *has_flows = BUF_SLOT(&notes->has_flows, bool, track->index);

	if (has_flows)
		*has_flows = true;
}

/* `note` holds the one before. */
ALWAYS_INLINE bool
take_note(struct spool *spool, struct slice_note *note)
{
	const struct head *taken = SPOOL_TAKE(spool, struct head);

	if (!taken)
		return false;

	struct head head = *taken;
	const char *from =
	    spool_take(spool, (size_t)head.start_len + head.duration_len + head.rank_len);
	if (!from)
		return false;
	from = take_change(from, &note->start, head.start_len);
	from = take_change(from, &note->duration, head.duration_len);
	take_change(from, &note->rank, head.rank_len);
	note->track = head.track;
	note->is_instant = head.is_instant;
	return true;
}

void
slice_notes_replay(struct slice_notes *notes, bool keeps,
    void (*use)(void *owner, const struct slice_note *note), void *owner)
{
	struct spool spool = notes->spool;
	struct slice_note note = {0};

	notes->spool = spool_new(notes->has_flows.diag);
	notes->latest = note;
	while (notes->has_flows.len && take_note(&spool, &note)) {
		if (!slice_notes_has_flows(notes, note.track))
			continue;
		use(owner, &note);
		if (keeps)
			slice_notes_add(notes, &note);
	}
	spool_free(&spool);
}
