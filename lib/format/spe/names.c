#include "format/spe/names.h"

#include "ev/fields.h"
#include "format/spe/packet.h"

#define STORE 1

/* A subclass is of the first form that matches it. */
static const struct form {
	enum spe_class class;
	uint8_t mask, value;
	const char *name;
	const char *flags[8]; /* by bit */
} forms[] = {
    {SPE_OTHER, 0xf8, 0x00, NULL, {"cond", "fp", "simd"}},
    {SPE_OTHER, 0x89, 0x08, "sve", {[1] = "fp", [2] = "pred"}},
    {SPE_MEMORY, 0xfe, 0x00, "gp"},
    {SPE_MEMORY, 0xfe, 0x04, "simd"},
    {SPE_MEMORY, 0xfe, 0x10, "unspecified"},
    {SPE_MEMORY, 0xfe, 0x14, "tag"},
    {SPE_MEMORY, 0xfe, 0x20, "memcpy"},
    {SPE_MEMORY, 0xff, 0x25, "memset"},
    {SPE_MEMORY, 0xfe, 0x30, "sysreg"},
    {SPE_MEMORY, 0xfa, 0x40, "gcs", {[2] = "common"}},
    {SPE_MEMORY, 0xfe, 0x02, "extended"},
    {SPE_MEMORY, 0xe2, 0x02, NULL, {[2] = "atomic", [3] = "exclusive", [4] = "acq_rel"}},
    {SPE_MEMORY, 0x0a, 0x08, "sve", {[2] = "pred", [7] = "gather"}},
    {SPE_BRANCH, 0xf8, 0x00, NULL, {"cond", "indirect", "gcs"}},
    {SPE_BRANCH, 0xf8, 0x08, "call", {"cond", "indirect", "gcs"}},
    {SPE_BRANCH, 0xf8, 0x10, "return", {"cond", "indirect", "gcs"}},
    {SPE_BRANCH, 0xf8, 0x18, "jump", {"cond", "indirect", "gcs"}},
};

static const char *const event_names[64] = {"exception", "retired", "l1d", "l1d_miss", "tlb",
    "tlb_miss", "not_taken", "mispredicted", "llc", "llc_miss", "remote",
    "misaligned", [16] = "transaction", "partial_pred", "empty_pred", "l2", "l2_miss", "modified",
    "recently_fetched", "snooped", "streaming_sve", "smcu"};

static const struct text no_sources[SPE_SOURCE_COUNT];

static const struct text arm_sources[SPE_SOURCE_COUNT] = {
    [0] = TEXT_INIT("l1d"),
    [8] = TEXT_INIT("l2"),
    [9] = TEXT_INIT("peer_core"),
    [10] = TEXT_INIT("local_cluster"),
    [11] = TEXT_INIT("system_cache"),
    [12] = TEXT_INIT("peer_cluster"),
    [13] = TEXT_INIT("remote"),
    [14] = TEXT_INIT("dram"),
};

static const struct text ampere_sources[SPE_SOURCE_COUNT] = {
    [0] = TEXT_INIT("local_chip"),
    [3] = TEXT_INIT("system_cache"),
    [5] = TEXT_INIT("remote"),
    [7] = TEXT_INIT("dram"),
    [8] = TEXT_INIT("l1d"),
    [9] = TEXT_INIT("l2"),
};

static const struct text hisilicon_sources[SPE_SOURCE_COUNT] = {
    [0] = TEXT_INIT("peer_core"),
    [1] = TEXT_INIT("peer_core_modified"),
    [2] = TEXT_INIT("l3"),
    [3] = TEXT_INIT("l3_modified"),
    [4] = TEXT_INIT("peer_cluster"),
    [5] = TEXT_INIT("peer_cluster_modified"),
    [6] = TEXT_INIT("remote"),
    [7] = TEXT_INIT("remote_modified"),
    [8] = TEXT_INIT("dram"),
    [9] = TEXT_INIT("remote_dram"),
    [13] = TEXT_INIT("uncached"),
    [16] = TEXT_INIT("l2"),
    [17] = TEXT_INIT("l2_modified"),
    [18] = TEXT_INIT("l1d"),
};

/* The implementer, then three digits of the part. */
static const uint32_t arm_cores[] = {
    0x41d0c, 0x41d49, /* Neoverse N1, N2 */
    0x41d40, 0x41d4f, 0x41d84, 0x41d83, /* Neoverse V1, V2, V3, V3AE */
    0x41d4b, 0x41d4d, 0x41d81, 0x41d89, 0x41d87, /* Cortex-A78C, A715, A720, A720AE, A725 */
    0x41d44, 0x41d4c, 0x41d4e, 0x41d82, 0x41d85, /* Cortex-X1, X1C, X3, X4, X925 */
    0x4e010, /* NVIDIA Olympus */
};

enum { AMPERE_ONE = 0xc0ac4, HISILICON_HIP12 = 0x48d06 };

struct text
spe_operation_name(uint64_t operation)
{
	switch (operation >> 8) {
	case SPE_OTHER:
		return TEXT("other");
	case SPE_MEMORY:
		return operation & STORE ? TEXT("store") : TEXT("load");
	case SPE_BRANCH:
		return TEXT("branch");
	default:
		return TEXT("unknown");
	}
}

/* *lead is what goes before the word: the key at first, and then a comma. */
static void
add_word(struct buf *fields, struct str *lead, const char *word)
{
	if (!word)
		return;
	buf_add(fields, *lead);
	buf_add(fields, str_from(word));
	*lead = STR(",");
}

void
spe_add_subclass(struct buf *fields, uint64_t operation)
{
	uint64_t subclass = bits(operation, 0, 7);
	struct str lead = STR("\tsub=");

	for (const struct form *form = forms; form < forms + COUNT_OF(forms); form++) {
		if (form->class != operation >> 8 || (subclass & form->mask) != form->value)
			continue;
		add_word(fields, &lead, form->name);
		for (int bit = 0; bit < 8; bit++) {
			if (subclass >> bit & 1)
				add_word(fields, &lead, form->flags[bit]);
		}
		if (str_equal(str_from(form->name), STR("sve")))
			ev_add_uint(fields, TEXT("vector"), 32U << bits(subclass, 4, 6));
		return;
	}
	if (operation >> 8 == SPE_OTHER && (subclass & 0x89) == 0x88)
		add_word(fields, &lead, "sme");
	ev_add_address(fields, TEXT("subclass"), subclass);
}

void
spe_add_events(struct buf *fields, uint64_t events)
{
	struct str lead = STR("\tevents=");

	if (!events)
		add_word(fields, &lead, "none");
	for (; events; events &= events - 1) {
		int bit = __builtin_ctzll(events);

		add_word(fields, &lead, event_names[bit] ? event_names[bit] : "bit");
		if (!event_names[bit])
			text_add_int(fields, bit);
	}
}

const struct text *
spe_source_names(uint64_t midr)
{
	uint64_t core = bits(midr, 24, 31) << 12 | bits(midr, 4, 15);

	for (size_t i = 0; i < COUNT_OF(arm_cores); i++) {
		if (core == arm_cores[i])
			return arm_sources;
	}
	if (core == AMPERE_ONE)
		return ampere_sources;
	return core == HISILICON_HIP12 ? hisilicon_sources : no_sources;
}
