/*
 * Firefox samples a thread whether it runs or waits. So a sample weighs the CPU time that it stands
 * for, and has the time on the wall as a further value.
 */
#include "ev/fields.h"
#include "format/firefox/decoder.h"

#define ROWS_AHEAD 24
#define AMOUNT_PER_WEIGHT (AMOUNT_ONE / (int64_t)EV_WEIGHT_ONE)

/* Of one sample, or of several with one stack. The values are ev_weights. */
struct sums {
	int64_t weight, wall, samples;
	uint64_t rows;
};

/* The stacks that have sums are linked to their callers. A link is 1 plus a stack, or 0. */
struct branch {
	struct sums sums;
	uint32_t first_child, next;
	bool is_linked;
};

struct sample {
	int64_t time;
	int64_t cpu; /* since the sample before; NO_CELL if it was not measured */
	uint32_t stack;
	struct sums sums;
};

struct sampling {
	struct decoder *decoder;
	enum weight_type weight_type;
	bool is_of_time; /* else the weights are all that there is to tell */
	struct text type, unit;
	int64_t owed; /* CPU time that no sample has been given yet */

	bool may_sum;
	uint32_t first_root;
	int64_t earliest, latest; /* of those that were put, and of those in the sums */
};

static bool
has_cpu_time(struct rows *rows, const struct table_place *table)
{
	for (gecko_rows_start(rows, table); table->at[SAMPLE_CPU] && gecko_rows_next(rows);) {
		for (size_t i = 0; i < rows->count; i++) {
			if (rows->cells[SAMPLE_CPU][i] > 0)
				return true;
		}
	}
	return false;
}

bool
gecko_samples_have_cpu_time(struct decoder *decoder)
{
	bool was_dry = decoder->diag->dry_run, has_any = false;

	decoder->diag->dry_run = true;
	BUF_EACH (const struct outline_thread, thread, &decoder->outline.threads)
		has_any = has_any || has_cpu_time(&decoder->rows, &thread->samples);
	decoder->diag->dry_run = was_dry;
	return has_any;
}

static struct text
type_of_time(const struct meta *meta)
{
	return meta->cpu_unit == CPU_UNKNOWN ? TEXT("active") : TEXT("cpu");
}

static struct text
unit_of_time(const struct meta *meta)
{
	return meta->cpu_unit == CPU_CYCLES ? TEXT("cycles") : EV_UNIT_TIME;
}

void
gecko_samples_put_facts(struct decoder *decoder)
{
	struct ev fact = ev_new(EV_FACT, TEXT(""), TEXT(""), EV_UNITS_FACT);

	decoder->fields.len = 0;
	ev_add_text(&decoder->fields, TEXT("samples"), EV_UNIT_COUNT);
	ev_add_text(&decoder->fields, type_of_time(&decoder->meta), unit_of_time(&decoder->meta));
	ev_add_text(&decoder->fields, TEXT("wall"), EV_UNIT_TIME);
	fact.fields = text_in(&decoder->fields);
	ev_put(decoder->sink, &fact);

	/* Markers are mostly of waits and requests, which overlap. */
	decoder->fields.len = 0;
	ev_add_text(&decoder->fields, EV_UNIT_SAMPLES, type_of_time(&decoder->meta));
	fact.name = EV_PREFER_FACT;
	fact.fields = text_in(&decoder->fields);
	ev_put(decoder->sink, &fact);
}

static struct ev
spell(const struct sampling *sampling, uint32_t stack, const struct sums *sums, int64_t time)
{
	struct decoder *decoder = sampling->decoder;
	struct ev_stack *to =
	    gecko_stacks_spell(&decoder->stacks, stack, &decoder->stacks.of_samples);
	const struct stack *known = gecko_stacks_at(&decoder->stacks, stack);
	struct text category =
	    gecko_strings_at(&decoder->meta.categories, known ? known->category : NO_INDEX);

	if (!known && stack != NO_INDEX)
		diag_damage(decoder->diag, "firefox.missing_stacks",
		    "the file lacks a sample's stack; showed it as [unknown]");
	ev_stack_finish(to, sampling->type, sums->weight, sampling->unit);
	if (sampling->is_of_time) {
		ev_add_weight(&to->fields, TEXT("samples"), sums->samples);
		ev_add_weight(&to->fields, TEXT("wall"), sums->wall);
	}
	if (category.len)
		ev_add_text(&to->fields, TEXT("activity"), category);
	return ev_stack_event(to, decoder_time(decoder, time), decoder->process, decoder->track);
}

/* Stacks come in any order, so their records are seldom in the cache. */
static void
expect_stack(const struct decoder *decoder, uint32_t stack)
{
	PREFETCH((uintptr_t)decoder->stacks.all.data + stack * sizeof(struct stack));
	PREFETCH((uintptr_t)decoder->branches.data + stack * sizeof(struct branch));
}

static NOINLINE void
link_to_callers(struct sampling *sampling, uint32_t stack)
{
	const struct decoder *decoder = sampling->decoder;
	struct branch *branches = BUF_ITEMS(&decoder->branches, struct branch);

	while (stack != NO_INDEX && !branches[stack].is_linked) {
		uint32_t caller = gecko_stacks_at(&decoder->stacks, stack)->prefix;
		uint32_t *first =
		    caller == NO_INDEX ? &sampling->first_root : &branches[caller].first_child;

		branches[stack].is_linked = true;
		branches[stack].next = *first;
		*first = stack + 1;
		stack = caller;
	}
}

/* False if it must be put by itself. The earliest is, so that the sink knows when they began. */
ALWAYS_INLINE bool
add_to_sums(struct sampling *sampling, const struct sample *sample)
{
	struct decoder *decoder = sampling->decoder;
	int64_t weight, wall, samples;

	if (!sampling->may_sum || sample->time < sampling->earliest ||
	    !gecko_stacks_at(&decoder->stacks, sample->stack))
		return false;

	struct sums *sums = &BUF_ITEMS(&decoder->branches, struct branch)[sample->stack].sums;
	if (__builtin_add_overflow(sums->weight, sample->sums.weight, &weight) ||
	    __builtin_add_overflow(sums->wall, sample->sums.wall, &wall) ||
	    __builtin_add_overflow(sums->samples, sample->sums.samples, &samples))
		return false;
	*sums = (struct sums){weight, wall, samples, sums->rows + 1};
	if (sums->rows == 1)
		link_to_callers(sampling, sample->stack);
	sampling->latest = MAX(sampling->latest, sample->time);
	return true;
}

/* Depth first, so that each stack is spelled from the one before. It leaves the branches zero. */
static void
put_sums(const struct sampling *sampling)
{
	struct decoder *decoder = sampling->decoder;

	for (uint32_t link = sampling->first_root; link && !decoder->diag->stopped;) {
		uint32_t stack = link - 1;
		struct branch *branch = &BUF_ITEMS(&decoder->branches, struct branch)[stack];

		expect_stack(decoder, branch->first_child - 1);
		expect_stack(decoder, branch->next - 1);
		if (branch->sums.rows) {
			struct ev_bulk bulk = {
			    spell(sampling, stack, &branch->sums, sampling->latest),
			    (size_t)branch->sums.rows};

			decoder->sink->put_bulk(decoder->sink, &bulk);
		}
		if ((link = branch->first_child)) {
			*branch = (struct branch){.next = branch->next};
			continue;
		}
		link = branch->next ? branch->next
				    : gecko_stacks_at(&decoder->stacks, stack)->prefix + 1;
		*branch = (struct branch){0};
	}
}

static NOINLINE void
put_one(struct sampling *sampling, struct sample sample)
{
	struct ev ev = spell(sampling, sample.stack, &sample.sums, sample.time);

	if (ev.time)
		sampling->earliest = MIN(sampling->earliest, sample.time);
	if (!sampling->decoder->diag->stopped)
		ev_put(sampling->decoder->sink, &ev);
}

/*
 * Only Firefox has a category for waits, and leaves its locks out of it. A busy thread is often
 * found at one, since the sampler holds a lock that the thread needs for its markers.
 */
ALWAYS_INLINE bool
is_idle_stack(struct decoder *decoder, uint32_t index)
{
	const struct stack *stack = gecko_stacks_at(&decoder->stacks, index);

	if (!stack)
		return index == NO_INDEX;
	return decoder->meta.idle != NO_INDEX &&
	    (stack->category == decoder->meta.idle ||
		gecko_stacks_is_at_lock(&decoder->stacks, index));
}

/*
 * A thread that is found waiting has used its CPU time elsewhere, on its way there. That time goes
 * to the next sample that finds it running, or else to its last. `next` is NULL for that one.
 */
ALWAYS_INLINE void
weigh_by_cpu(struct sampling *sampling, struct sample *sample, const struct sample *next)
{
	bool is_idle = is_idle_stack(sampling->decoder, sample->stack);
	int64_t cpu = sample->cpu;

	if (cpu == NO_CELL)
		cpu = is_idle || sampling->decoder->meta.cpu_unit == CPU_CYCLES ? 0
										: sample->sums.wall;
	if (__builtin_add_overflow(sampling->owed, cpu, &sampling->owed))
		sampling->owed = INT64_MAX;

	bool waits = next && (is_idle || !cpu || (!next->cpu && next->stack == sample->stack));
	sample->sums.weight = waits ? 0 : sampling->owed;
	sampling->owed -= sample->sums.weight;
}

ALWAYS_INLINE void
give(struct sampling *sampling, struct sample *sample, const struct sample *next)
{
	if (sampling->is_of_time)
		weigh_by_cpu(sampling, sample, next);
	if (!add_to_sums(sampling, sample))
		put_one(sampling, *sample);
}

/* False if a value is out of range. */
ALWAYS_INLINE bool
read_values(const struct sampling *sampling, size_t row, struct sample *sample)
{
	const struct meta *meta = &sampling->decoder->meta;
	const struct rows *rows = &sampling->decoder->rows;
	int64_t given = rows->cells[SAMPLE_WEIGHT][row], cpu = rows->cells[SAMPLE_CPU][row];
	int64_t amount = given == NO_CELL ? AMOUNT_ONE : given;
	int64_t weight = amount / AMOUNT_PER_WEIGHT;

	sample->stack = gecko_rows_index(rows, SAMPLE_STACK, row);
	sample->sums = (struct sums){weight, .samples = weight, .rows = 1};
	if (cpu < 0 || meta->cpu_unit == CPU_UNKNOWN)
		sample->cpu = NO_CELL;
	else
		sample->cpu = meta->cpu_unit == CPU_MICROSECONDS ? cpu : cpu / AMOUNT_PER_WEIGHT;
	if (sampling->weight_type == WEIGHT_SAMPLES)
		return !__builtin_mul_overflow(weight, meta->interval, &sample->sums.wall);
	sample->sums.samples = EV_WEIGHT_ONE;
	return sampling->weight_type == WEIGHT_BYTES ||
	    !__builtin_mul_overflow(amount, (int64_t)EV_NS, &sample->sums.wall);
}

static struct sampling
sampling_of(struct decoder *decoder, const struct table_place *table, struct text type)
{
	const struct ev_sink *sink = decoder->sink;
	struct sampling sampling = {decoder, table->weight_type, .type = type,
	    .unit = EV_UNIT_BYTES, .earliest = INT64_MAX, .latest = INT64_MIN};

	sampling.may_sum = sink->put_bulk && sink->needs.sums_samples &&
	    BUF_SLOT(
		&decoder->branches, struct branch, BUF_COUNT(&decoder->stacks.all, struct stack));
	if (type.len)
		sampling.weight_type = WEIGHT_BYTES;
	if (sampling.weight_type == WEIGHT_SAMPLES && !decoder->meta.interval) {
		sampling.type = type_of_time(&decoder->meta);
		sampling.unit = EV_UNIT_SAMPLES;
	} else if (sampling.weight_type != WEIGHT_BYTES) {
		sampling.is_of_time = true;
		sampling.type = type_of_time(&decoder->meta);
		sampling.unit = unit_of_time(&decoder->meta);
	}
	return sampling;
}

void
gecko_samples_put(struct decoder *decoder, const struct table_place *table, struct text type)
{
	struct sampling sampling = sampling_of(decoder, table, type);
	struct rows *rows = &decoder->rows;
	struct sample held = {0}, next = {0};

	for (gecko_rows_start(rows, table); gecko_rows_next(rows);) {
		for (size_t i = 0; i < rows->count; i++) {
			if (i + ROWS_AHEAD < rows->count)
				expect_stack(
				    decoder, gecko_rows_index(rows, SAMPLE_STACK, i + ROWS_AHEAD));
			if (!take_time(rows, i, &next.time) || !read_values(&sampling, i, &next)) {
				diag_damage(decoder->diag, "firefox.bad_samples",
				    "a sample has no time, or a weight out of range; skipped it");
				continue;
			}
			if (held.sums.rows)
				give(&sampling, &held, &next);
			held = next;
		}
	}
	if (held.sums.rows)
		give(&sampling, &held, NULL);
	put_sums(&sampling);
}
