#include "select/words.h"

#include "ev/scheduling.h"

#define KIND(kind) (KEY_ARGUMENT + (kind))

/* The keys, then the kinds, then the words that stand only for several kinds. */
static const struct word {
	const char *spellings[2]; /* the usual one first */
	kind_set kinds;
	const char *one, *many;
} words[] = {
    [KEY_NAME] = {{"name"}},
    [KEY_CATEGORY] = {{"category", "cat"}},
    [KEY_PROCESS] = {{"process"}},
    [KEY_TRACK] = {{"track", "thread"}},
    [KEY_KIND] = {{"kind"}},
    [KEY_DURATION] = {{"duration"}},

    [KIND(KIND_SLICES)] = {{"slices", "slice"},
	SET_OF(KIND_SLICES) | SET_OF(KIND_DRAWN) | SET_OF(KIND_WAITS) | SET_OF(KIND_SUMMARIES) |
	    SET_OF(KIND_PROFILER),
	"slice or instant", "slices and instants"},
    [KIND(KIND_SAMPLES)] = {{"samples", "sample"}, SET_OF(KIND_SAMPLES), "sample", "samples"},
    [KIND(KIND_DRAWN)] = {{"samples"}, 0, "slice drawn from samples", "slices drawn from samples"},
    [KIND(KIND_CPUS)] = {{"cpus"}, SET_OF(KIND_CPUS), "slice on a CPU", "slices on CPUs"},
    [KIND(KIND_STATES)] = {{"states", EV_STATE_CATEGORY}, SET_OF(KIND_STATES), "thread state",
	"thread states"},
    [KIND(KIND_WAITS)] = {{"waits"}, SET_OF(KIND_WAITS), "wait", "waits"},
    [KIND(KIND_GC)] = {{"gc"}, SET_OF(KIND_GC), "slice of the collector",
	"slices of the collector"},
    [KIND(KIND_GPU_ANNOTATIONS)] = {{"gpu_annotations"}, SET_OF(KIND_GPU_ANNOTATIONS),
	"GPU annotation", "GPU annotations"},
    [KIND(KIND_SUMMARIES)] = {{"summaries"}, SET_OF(KIND_SUMMARIES), "summary of other slices",
	"summaries of other slices"},
    [KIND(KIND_PROFILER)] = {{"profiler"}, SET_OF(KIND_PROFILER), "slice of the profiler",
	"slices of the profiler"},
    [KIND(KIND_COUNTERS)] = {{"counters", "counter"}, SET_OF(KIND_COUNTERS), "value of a counter",
	"values of counters"},
    [KIND(KIND_INSTANTS)] = {{"instants", "instant"}, SET_OF(KIND_INSTANTS) | SET_OF(KIND_SPE),
	"instant", "instants"},
    [KIND(KIND_FLOWS)] = {{"flows", "flow"}, SET_OF(KIND_FLOWS), "point of a flow",
	"points of flows"},
    [KIND(KIND_SPE)] = {{"spe"}, SET_OF(KIND_SPE), "SPE record", "SPE records"},

    [KIND(KINDS)] = {{EV_CPU_CATEGORY}, SCHEDULING_KINDS},
};

/* The row with this spelling, or `end`. The spellings before it are offered. */
static size_t
find(struct nearest *nearest, size_t row, size_t end)
{
	for (; row < end; row++) {
		for (size_t i = 0; i < COUNT_OF(words->spellings) && words[row].spellings[i]; i++) {
			if (str_equal(nearest->wrong, str_from(words[row].spellings[i])))
				return row;
			nearest_offer(nearest, str_from(words[row].spellings[i]));
		}
	}
	return end;
}

enum key
key_named(struct str word)
{
	return (enum key)find(&(struct nearest){.wrong = word}, 0, KEY_ARGUMENT);
}

/* Stops with none at an unknown word, for which it has offered all the right ones. */
static kind_set
kinds_in(const char *list, bool for_report, struct nearest *word)
{
	kind_set all = 0;

	do {
		*word = (struct nearest){.wrong = {list, strcspn(list, ",")}};

		size_t row = find(word, KIND(0), COUNT_OF(words));
		if (row == COUNT_OF(words))
			return 0;

		/* In a report, the other sorts of slice need their own words. */
		all |=
		    for_report && row == KIND(KIND_SLICES) ? SET_OF(KIND_SLICES) : words[row].kinds;
		list += word->wrong.len;
	} while (*list++);
	return all;
}

kind_set
kinds_named(const char *list)
{
	return kinds_in(list, false, &(struct nearest){0});
}

/* A report reads an SPE record as a sample of the type "spe". */
bool
is_sample_pattern(const char *list)
{
	return !(kinds_named(list) & ~SET_OF(KIND_SPE));
}

kind_set
kinds_picked(const char *list)
{
	kind_set kinds = kinds_in(list, true, &(struct nearest){0});

	return kinds |
	    (is_sample_pattern(list) || set_has(kinds, KIND_SAMPLES) ? SAMPLED_KINDS : 0);
}

const char *
kind_choice(size_t index)
{
	size_t row = KIND(index + (index >= KIND_DRAWN));

	return row < COUNT_OF(words) ? words[row].spellings[0] : NULL;
}

const char *
key_word(enum key key)
{
	return words[key].spellings[0];
}

const char *
kind_word(enum kind kind)
{
	return words[KIND(kind)].spellings[0];
}

const char *
kind_noun(enum kind kind, bool is_one)
{
	return is_one ? words[KIND(kind)].one : words[KIND(kind)].many;
}

struct nearest
nearest_key(struct str wrong)
{
	struct nearest nearest = {.wrong = wrong};

	return find(&nearest, 0, KEY_ARGUMENT) == KEY_ARGUMENT ? nearest : (struct nearest){0};
}

struct nearest
nearest_kind(const char *list)
{
	struct nearest nearest = {0};

	return list && !kinds_in(list, false, &nearest) ? nearest : (struct nearest){0};
}
