/* The first pass: bundles, in file order, to the merge. Only here has damage a position. */
#include "format/pftrace/ftrace/skim.h"

/* The merge holds all of a skimmed bundle at once, for each CPU. */
#define LONGEST_SKIMMED (128 * KIB)
#define MOST_SKIMMED_CPUS 128

struct bundle {
	struct run_maker maker;
	struct str bytes, compact;
	uint16_t cpu;
	bool follows_loss;
	bool is_usual; /* as far as it has been skimmed */
	struct skimmed times;
};

static void
report_damage(struct run_maker *maker, const char *what)
{
	diag_damage(maker->ftrace->diag, "pftrace.bad_ftrace", "%s; kept what could be read", what);
}

static void
keep_run(struct run_maker *maker)
{
	struct bundle *bundle = (struct bundle *)maker;
	struct pf_ftrace *ftrace = maker->ftrace;
	int64_t first = BUF_ITEMS(maker->run, struct entry)->time;

	pf_merge_add_run(&ftrace->runs,
	    (struct run_head){first, ++ftrace->run_count, {bundle->cpu, (uint16_t)maker->form}},
	    buf_str(maker->run));
	bundle->times.earliest = MIN(bundle->times.earliest, first);
	maker->run->len = 0;
}

static void
keep_place(struct bundle *bundle, struct pf_origin origin)
{
	struct pf_ftrace *ftrace = bundle->maker.ftrace;
	struct bundle_place place = {origin.offset, (uint32_t)bundle->bytes.len,
	    bundle->compact.len ? (uint32_t)(bundle->compact.ptr - bundle->bytes.ptr) : 0,
	    (uint32_t)bundle->compact.len};

	BUF_EACH (const uint32_t, number, &ftrace->skimmed_over)
		ftrace->numbered[*number]->skipped++;
	if (bundle->times.earliest == INT64_MAX)
		return;
	ftrace->source = origin.source;
	pf_merge_add_place(&ftrace->runs,
	    (struct run_head){bundle->times.earliest, ftrace->run_count, {bundle->cpu, RUN_FORMS}},
	    place, bundle->maker.names);
	ftrace->run_count += RUN_EVENTS;
}

static void
add_clock_pair(struct pf_ftrace *ftrace, uint64_t own, uint64_t boot)
{
	struct clock_pair pair = {(int64_t)own, (int64_t)boot};
	struct buf *pairs = &ftrace->clock_pairs;

	if (pair.ftrace > 0 && pair.boot > 0 &&
	    (!pairs->len || BUF_LAST(pairs, struct clock_pair)->ftrace < pair.ftrace))
		BUF_PUSH(pairs, pair);
}

/* Takes in all but the events, which it skims while they are usual. False if unreadable. */
static bool
read_head(struct bundle *bundle)
{
	struct pf_ftrace *ftrace = bundle->maker.ftrace;
	uint64_t numbers[BUNDLE_ERROR] = {0};
	struct str rest = bundle->bytes;

	for (struct wire_field field;;) {
		if (bundle->is_usual)
			bundle->is_usual =
			    pf_skim_events(ftrace, &rest, bundle->maker.sequence, &bundle->times);
		if (!wire_next(&rest, &field))
			break;
		bundle->is_usual &= wire_number(&field) != BUNDLE_EVENT;
		if (wire_type(&field) != WIRE_BYTES && wire_number(&field) < BUNDLE_ERROR)
			numbers[wire_number(&field)] = field.value;
		else if (wire_number(&field) == BUNDLE_COMPACT)
			bundle->compact = field.bytes;
		else if (wire_number(&field) == BUNDLE_ERROR)
			numbers[BUNDLE_LOST] = true;
		else if (wire_number(&field) == BUNDLE_DESCRIPTOR)
			pf_event_types_describe(ftrace, field.bytes);
	}
	if (rest.len)
		report_damage(&bundle->maker, "a bundle of ftrace events is damaged");
	if (numbers[BUNDLE_CPU] >= MOST_CPUS) {
		diag_damage(ftrace->diag, "pftrace.bad_ftrace",
		    "a CPU's number is over the limit of %d; skipped its events", MOST_CPUS - 1);
		return false;
	}
	ftrace->clock = numbers[BUNDLE_CLOCK] ? numbers[BUNDLE_CLOCK] : ftrace->clock;
	add_clock_pair(ftrace, numbers[BUNDLE_FTRACE_TIME], numbers[BUNDLE_BOOT_TIME]);
	bundle->cpu = (uint16_t)numbers[BUNDLE_CPU];
	bundle->follows_loss = numbers[BUNDLE_LOST] != 0;
	bundle->is_usual &= bundle->cpu < MOST_SKIMMED_CPUS;
	return true;
}

static void
read_events(struct bundle *bundle, struct pf_origin origin)
{
	struct pf_ftrace *ftrace = bundle->maker.ftrace;
	struct buf *names = &ftrace->bundle_names;
	struct compact_events compact;

	names->len = 0;
	if (!pf_split_compact(bundle->compact, &compact, &ftrace->names, names))
		report_damage(&bundle->maker, "compact scheduling events are damaged");
	bundle->maker.names = buf_str(names);
	if (bundle->is_usual &&
	    pf_skim_columns(&compact.switches, BUF_COUNT(names, uint32_t), &bundle->times) &&
	    pf_skim_columns(&compact.wakings, BUF_COUNT(names, uint32_t), &bundle->times)) {
		keep_place(bundle, origin);
	} else {
		bundle->times.earliest = INT64_MAX;
		pf_make_runs(&bundle->maker, bundle->bytes, &compact);
	}
}

/* A loss is marked at the first event after it. */
static void
end_bundle(const struct bundle *bundle)
{
	struct pf_ftrace *ftrace = bundle->maker.ftrace;
	bool *is_waiting = BUF_SLOT(&ftrace->losses, bool, bundle->cpu);
	struct entry loss = {bundle->times.earliest, sizeof loss};

	ftrace->earliest = MIN(ftrace->earliest, bundle->times.earliest);
	ftrace->saw_loss |= bundle->follows_loss;
	if (!is_waiting)
		return;
	*is_waiting |= bundle->follows_loss;
	if (*is_waiting && bundle->times.earliest != INT64_MAX) {
		*is_waiting = false;
		pf_merge_add_run(&ftrace->runs,
		    (struct run_head){loss.time, 0, {bundle->cpu, RUN_LOSS}}, STR_OF(loss));
	}
}

void
pf_ftrace_read(struct pf_ftrace *ftrace, struct str bytes, struct pf_origin origin,
    const struct pf_sequence *sequence)
{
	struct bundle bundle = {
	    {ftrace, &ftrace->run, keep_run, report_damage, .sequence = sequence}, bytes,
	    .is_usual = origin.source && bytes.len <= LONGEST_SKIMMED, .times.earliest = INT64_MAX};

	ftrace->skimmed_over.len = 0;
	if (!ftrace->shapes)
		ftrace->shapes = pf_shapes_open(ftrace->diag);
	if (ftrace->shapes && read_head(&bundle)) {
		read_events(&bundle, origin);
		end_bundle(&bundle);
	}
}
