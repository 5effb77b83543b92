/*
 * The file is one dictionary in the form of Python's marshal:
 *
 *   {function: (primitive calls, calls, self, inclusive, {caller: figures})}
 *
 * A function is (file, line, name). A caller's figures are (calls, primitive calls, self,
 * inclusive), or only the calls. Times are in seconds.
 */
#include "ev/sample.h"
#include "format/pstats/graph.h"
#include "format/pstats/marshal.h"
#include "format/pstats/pstats.h"

#define FIGURES 4

/* Of all the figures together, so that no sum of them overflows. In nanoseconds it is 36 years. */
#define MOST_IN_ALL 0x1p60

struct reader {
	struct marshal marshal;
	struct graph *graph;
	double sum;
};

enum evidence
pstats_probe(struct input *in)
{
	if ((probe_byte(in, 0) & ~MARSHAL_IS_KEPT) != MARSHAL_DICTIONARY)
		return EVIDENCE_NONE;

	int type = probe_byte(in, 1) & ~MARSHAL_IS_KEPT;
	size_t file_at = type == ')' && probe_byte(in, 2) == 3 ? 3
	    : type == '(' && probe_has(in, 2, STR("\3\0\0\0")) ? 6
							       : 0;
	if (file_at && is_one_of(probe_byte(in, file_at) & ~MARSHAL_IS_KEPT, MARSHAL_STRINGS))
		return EVIDENCE_STRONG;
	return type == *MARSHAL_END && probe_byte(in, 2) < 0 ? EVIDENCE_FAIR : EVIDENCE_NONE;
}

/* NULL if something else comes. */
static struct function *
take_function(struct reader *reader)
{
	const struct marshal_value *parts =
	    marshal_items(&reader->marshal, marshal_take(&reader->marshal), 3);

	if (!parts || parts[0].kind != VALUE_STRING || parts[1].kind != VALUE_NUMBER ||
	    parts[2].kind != VALUE_STRING)
		return NULL;

	struct text file = parts[0].string, name = parts[2].string;
	uint64_t line =
	    parts[1].number > 0 && parts[1].number < UINT32_MAX ? (uint64_t)parts[1].number : 0;
	uint64_t key[] = {(uintptr_t)file.ptr, line, (uintptr_t)name.ptr};
	struct function *function = table_add(&reader->graph->functions, STR_OF(key), NULL);
	if (function) {
		function->file = text_equal(file, TEXT("~")) ? TEXT("") : file;
		function->index = table_index(function);
		function->line = line;
		function->name = name.len ? name : EV_UNKNOWN_FRAME;
	}
	return function;
}

/* False for what is no number, or is too large. */
static bool
round_figure(struct reader *reader, struct marshal_value value, double scale, int64_t *whole)
{
	if (value.kind != VALUE_NUMBER)
		return false;

	double figure = value.number * scale;
	reader->sum += figure < 0 ? -figure : figure;
	if (!(reader->sum < MOST_IN_ALL))
		return false;
	*whole = (int64_t)(figure + (figure < 0 ? -0.5 : 0.5));
	return true;
}

/* A profiler that was calibrated can make a self time negative, and that is kept. */
static bool
convert(struct reader *reader, const struct marshal_value *figures, struct figures_of_calls *to)
{
	int64_t whole[FIGURES];

	for (size_t i = 0; i < FIGURES; i++) {
		if (!round_figure(reader, figures[i], i < 2 ? 1 : 1e9, &whole[i]))
			return false;
	}
	*to = (struct figures_of_calls){
	    MAX(MAX(whole[0], whole[1]), 0), whole[2], MAX(whole[3], 0), whole[0] != whole[1]};
	return true;
}

static bool
take_caller(struct reader *reader, struct function *callee)
{
	struct edge edge = {take_function(reader), callee};

	if (!edge.caller)
		return false;

	struct marshal_value value = marshal_take(&reader->marshal);
	const struct marshal_value *figures = marshal_items(&reader->marshal, value, FIGURES);
	if (figures ? !convert(reader, figures, &edge.is)
		    : !round_figure(reader, value, 1, &edge.is.calls) || edge.is.calls < 0)
		return false;
	reader->graph->lacks_edge_times |= !figures;
	BUF_PUSH(&reader->graph->edges, edge);
	return true;
}

static bool
take_entry(struct reader *reader)
{
	struct marshal *marshal = &reader->marshal;
	struct marshal_value figures[FIGURES];

	input_mark(marshal->in);

	struct function *function = take_function(reader);
	if (!function || function->is_listed || !marshal_start_tuple(marshal, FIGURES + 1))
		return false;
	for (size_t i = 0; i < FIGURES; i++)
		figures[i] = marshal_take(marshal);
	function->is_listed = convert(reader, figures, &function->is);

	bool is_sound = function->is_listed && marshal_start_dictionary(marshal);
	while (is_sound && !input_accept(marshal->in, STR(MARSHAL_END)))
		is_sound = take_caller(reader, function);
	return is_sound;
}

void
pstats_read(struct graph *graph, struct input *in)
{
	struct reader reader = {marshal_new(in, &graph->texts), graph};
	bool is_sound = table_add(&graph->functions, STR(""), NULL) &&
	    marshal_start_dictionary(&reader.marshal);

	while (is_sound && !input_accept(in, STR(MARSHAL_END)))
		is_sound = take_entry(&reader);
	if (reader.marshal.is_cut) {
		diag_damage(graph->diag, "pstats.cuts", "the input is cut; kept what came before");
	} else if (!is_sound) {
		diag_damage(graph->diag, "pstats.bad_entries",
		    "a function's entry is damaged; kept what came before");
	} else if (input_need(in, 1)) {
		input_mark(in);
		diag_damage(graph->diag, "pstats.extra_bytes",
		    "more follows the profile, and was skipped; give several profiles as files");
	}
	input_nowhere(in);
	marshal_free(&reader.marshal);
}
