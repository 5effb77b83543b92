#include "cli/convert/census.h"

static const char *const sort_names[CENSUS_SORTS] = {
    [CENSUS_SLICES] = "slices",
    [CENSUS_TIMED_SAMPLES] = "samples and their times",
    [CENSUS_WEIGHT] = "samples",
    [CENSUS_SAMPLE_VALUES] = "the further values and labels of samples",
    [CENSUS_SOURCES] = "the files and lines of frames",
    [CENSUS_INSTANTS] = "instants",
    [CENSUS_COUNTER_VALUES] = "counters",
    [CENSUS_FLOWS] = "flows",
    [CENSUS_ARGUMENTS] = "arguments or categories",
    [CENSUS_FACTS] = "facts about the trace",
};

static size_t
count_arguments(struct text fields)
{
	struct ev_field field;
	size_t count = 0;

	while (ev_next_field(&fields, &field))
		count += !ev_is_attr(&field);
	return count;
}

static void *
add_pair(struct table *set, struct text first, struct text second, struct buf *key)
{
	text_keep(key, first);
	buf_add_byte(key, '\t');
	text_add(key, second);
	return table_add(set, buf_str(key), NULL);
}

/* Writers add up equal stacks, so samples are counted by their weight. */
static void
count_sample(struct census *census, const struct ev *ev, const struct ev_sample *sample)
{
	ev_weight weight = sample->weight < 0 ? -sample->weight : sample->weight;

	census->counts[CENSUS_TIMED_SAMPLES] += ev->time != 0;
	census->counts[CENSUS_WEIGHT] += weight;
	census->counts[CENSUS_SAMPLE_VALUES] += count_arguments(ev->fields);
	census->counts[CENSUS_SOURCES] += sample->sources.len ? weight : 0;

	add_pair(&census->threads, ev->process, ev->track, &census->key);
	/* A plain count means the same in any format. */
	if (!text_equal(sample->unit, EV_UNIT_SAMPLES) || sample->type.len)
		add_pair(&census->kinds, sample->type, sample->unit, &census->key);
}

static void
count(struct ev_sink *sink, const struct ev *ev)
{
	struct census *census = (struct census *)sink;
	int128 *counts = census->counts;
	struct ev_sample sample;

	if (ev_has_stack(ev) && ev_read_sample(ev, &sample, &census->scratch)) {
		count_sample(census, ev, &sample);
	} else if (ev->kind == EV_COUNTER) {
		counts[CENSUS_COUNTER_VALUES] += count_arguments(ev->fields);
	} else if (ev_is_flow(ev->kind)) {
		counts[CENSUS_FLOWS]++;
	} else if (ev->kind == EV_FACT) {
		counts[CENSUS_FACTS]++;
	} else if (ev->kind != EV_END && ev->kind != EV_ASYNC_END && ev_is_timed(ev->kind)) {
		bool is_instant = ev->kind == EV_INSTANT || ev->kind == EV_ASYNC_INSTANT;

		counts[is_instant ? CENSUS_INSTANTS : CENSUS_SLICES]++;
		/* Spall makes one text of them all. */
		counts[CENSUS_ARGUMENTS] +=
		    count_arguments(ev->fields) || ev_find_attr(ev->fields, TEXT("@cat")).len;
	}
}

struct census
census_new(struct diag *diag)
{
	return (struct census){.sink = {count},
	    .kinds = table_new(0, diag),
	    .threads = table_new(0, diag),
	    .scratch = buf_new(diag),
	    .key = buf_new(diag)};
}

void
census_free(struct census *census)
{
	table_free(&census->kinds);
	table_free(&census->threads);
	BUFS_FREE(&census->scratch, &census->key);
}

bool
census_is_empty(const struct census *census)
{
	for (int sort = 0; sort < CENSUS_FACTS; sort++) {
		if (census->counts[sort])
			return false;
	}
	return true;
}

const char *
census_lack(const struct census *copy, const struct census *original)
{
	for (int sort = 0; sort < CENSUS_SORTS; sort++) {
		if (copy->counts[sort] < original->counts[sort])
			return sort_names[sort];
	}
	TABLE_EACH (const void, kind, &original->kinds) {
		if (!table_find(&copy->kinds, table_key(&original->kinds, kind)))
			return "the types and units of samples";
	}
	return table_count(&copy->threads) < table_count(&original->threads)
	    ? "the threads of samples"
	    : NULL;
}
