/*
 * Most track events start with the same few bytes as an earlier one: a type, a track, a name and
 * categories. Only annotations follow. So a cache takes such a start straight to its site.
 */
#include "format/pftrace/read/payloads.h"
#include "select/kind.h"

#define CACHE_BITS 12

/* Three words hold a start, and overlap in a shorter one. */
#define LONGEST_START 24

#define ANNOTATION_TAG WIRE_TAG(EVENT_ANNOTATION, WIRE_BYTES)

struct start {
	uint64_t words[3];
	uint64_t changes; /* that the sequence and the tracks have had */
	uint32_t sequence;
	uint8_t len; /* 0 for none */
	bool omits_arguments;
	uint16_t site; /* 0 if it has none */
};

struct pf_usual {
	struct start starts[1 << CACHE_BITS];
};

/* `bytes` need slack. */
ALWAYS_INLINE struct start
start_of(const struct pf_reader *reader, struct str bytes)
{
	size_t last = MAX(bytes.len, 8) - 8;
	uint64_t mask = UINT64_MAX >> 8 * (8 - MIN(bytes.len, 8));

	return (struct start){{load_u64(bytes.ptr) & mask, load_u64(bytes.ptr + last / 2) & mask,
				  load_u64(bytes.ptr + last) & mask},
	    reader->sequence->changes + reader->tracks.replaced, reader->sequence->id,
	    (uint8_t)bytes.len};
}

ALWAYS_INLINE struct start *
slot_of(struct pf_usual *usual, const struct start *start)
{
	uint64_t hash = (start->words[0] + start->sequence) * 0x9e3779b97f4a7c15 +
	    start->words[1] * 0xc2b2ae3d27d4eb4f + start->words[2] * 0xd6e8feb86659fd93;

	return &usual->starts[hash >> (64 - CACHE_BITS)];
}

ALWAYS_INLINE bool
is_same(const struct start *a, const struct start *b)
{
	return !((a->words[0] ^ b->words[0]) | (a->words[1] ^ b->words[1]) |
	    (a->words[2] ^ b->words[2]) | (a->changes ^ b->changes) | (a->sequence ^ b->sequence) |
	    (uint32_t)(a->len ^ b->len));
}

/* The fields before the first annotation. Empty if one of them is no part of a site. */
static struct str
find_start(struct str event)
{
	struct str rest = event;

	for (struct wire_field field; rest.len && *rest.ptr != ANNOTATION_TAG;) {
		if (!wire_next(&rest, &field))
			return STR("");
		switch (wire_number(&field)) {
		case EVENT_TYPE:
		case EVENT_TRACK:
		case EVENT_NAME_IID:
		case EVENT_NAME:
		case EVENT_CATEGORY_IID:
		case EVENT_CATEGORY:
			break;
		default:
			return STR("");
		}
	}
	return str_between(event.ptr, rest.ptr);
}

/* Slices with no category may be the frames of a profile, which only their arguments tell. */
static bool
may_omit_arguments(const struct pf_site *site)
{
	return site->head.kind == EV_BEGIN && site->fields.len &&
	    !is_llvm_total(&(struct ev){.name = site->name, TEXT("\t" LLVM_TOTAL_KEY "=")});
}

static NOINLINE const struct start *
learn_start(struct pf_reader *reader, struct str event)
{
	struct str bytes = find_start(event);

	if (!bytes.len || bytes.len > LONGEST_START ||
	    (!reader->usual && !(reader->usual = allocate(reader->diag, sizeof *reader->usual))))
		return NULL;

	struct start start = start_of(reader, bytes);
	struct start *slot = slot_of(reader->usual, &start);
	if (is_same(slot, &start))
		return slot;

	const Pf__Event *unpacked = arena_unpack(&reader->arena, &pf__event__descriptor, bytes);
	const struct pf_site *site = unpacked ? pf_site_of_event(reader, unpacked) : NULL;
	if (site) {
		start.site = site->number;
		start.omits_arguments = reader->omits_slice_arguments && may_omit_arguments(site);
	}
	*slot = start;
	return slot;
}

static inline scan_block
find_annotation_tag(scan_block block)
{
	return block == ANNOTATION_TAG;
}

/* If the first such byte lies inside a field, what comes before it is not in the cache. */
ALWAYS_INLINE const struct start *
find_known_start(struct pf_reader *reader, struct str event)
{
	size_t len = scan(event.ptr, MIN(event.len, LONGEST_START + 1), find_annotation_tag);

	if (reader->usual && len - 1 < LONGEST_START) {
		struct start start = start_of(reader, (struct str){event.ptr, len});
		const struct start *slot = slot_of(reader->usual, &start);

		if (is_same(slot, &start))
			return slot;
	}
	return learn_start(reader, event);
}

bool
pf_read_usual_event(struct pf_reader *reader, struct str event)
{
	const struct start *start = find_known_start(reader, event);
	struct pf_reading time = reader->time;

	reader->fields.len = 0;
	if (!start || !start->site ||
	    (start->len < event.len &&
		!pf_add_simple_annotations(&reader->args,
		    start->omits_arguments ? NULL : &reader->fields, str_after(event, start->len))))
		return false;
	time.valid &= !__builtin_sub_overflow(time.ns, reader->sequence->time_shift, &time.ns);
	pf_records_add_at(&reader->records, &time, start->site, text_in(&reader->fields));
	return true;
}
