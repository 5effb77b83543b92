/*
 * Stack samples. A sample is an instant that is named after its leaf, and has these attributes:
 *
 * @stack   The frames from the root to the leaf, with ";" between them and "\x3b" for one inside.
 * @source  Optional. A list of the same form and length: "FILE:LINE", "FILE" or nothing for each.
 * @library Optional. Another such list, with the name of each frame's program or library.
 * @weight  What the sample stands for, with up to three places. 1 if absent.
 * @unit    "ns" for any time, "bytes", or another word, such as "events". "samples" if absent.
 * @cat     What was sampled, if it has a name: perf's event, or pprof's sample type.
 *
 * Weights may be added up only where both @cat and @unit agree. Further values and labels are
 * arguments. A sample with no time is at 0. An SPE record is read as a sample of one frame.
 */
#ifndef EV_SAMPLE_H
#define EV_SAMPLE_H

#include "ev/args.h"

/* Of the slices drawn for samples, so that reports know them. A comma and their type follow. */
#define FLAME_CHART_CATEGORY "ev.samples"

/* How the fields of a sample start, as readers write them. */
#define EV_STACK_KEY "\t@stack="

/* In thousandths of a unit, so that a weight in nanoseconds is an ev_time. It may be negative. */
typedef int128 ev_weight;

#define EV_WEIGHT_PLACES 3
#define EV_WEIGHT_ONE ((ev_weight)1000)

#define EV_UNIT_TIME TEXT("ns")
#define EV_UNIT_BYTES TEXT("bytes")
#define EV_UNIT_COUNT TEXT("count")
#define EV_UNIT_SAMPLES TEXT("samples")
#define EV_UNKNOWN_FRAME TEXT("[unknown]")

/* A fact whose arguments give the unit of each further value that samples have. */
#define EV_UNITS_FACT TEXT("units")

/* A fact whose argument `samples` lists the types that a report should take first, with commas. */
#define EV_PREFER_FACT TEXT("prefer")

/* Such a value, for a profile that counts calls. Those of a sample with a weight may be 0. */
#define EV_CALLS TEXT("calls")

/* Whether a unit has this name, or its plural, in any case. */
bool ev_unit_is(struct text unit, const char *name);

/*
 * Changes a unit of time, such as "ms" or "seconds", into EV_UNIT_TIME, and leaves others alone.
 * Returns the decimal places to move a number in the old unit by, to make it a weight in the new.
 */
int ev_take_unit(struct text *unit);

/* Writing: ev_stack_clear(), ev_stack_add() from the root, ev_stack_finish(), ev_stack_event(). */
struct ev_stack {
	struct buf fields; /* after ev_stack_finish(), arguments may be added */
	struct buf sources, libraries;
	struct text leaf;
	size_t depth, sources_depth, libraries_depth;
};

struct ev_stack ev_stack_new(struct diag *diag);
void ev_stack_free(struct ev_stack *stack);

static inline void
ev_stack_clear(struct ev_stack *stack)
{
	stack->fields.len = stack->sources.len = stack->depth = stack->sources_depth = 0;
	stack->libraries.len = stack->libraries_depth = 0;
}

/*
 * `file` may be empty, and `line` 0. The leaf's name must last as long as the event. A stack that
 * no line could hold fails the run.
 */
void ev_stack_add(struct ev_stack *stack, struct text name, struct text file, uint64_t line);

/* What a stack held, so that the next one can start from the callers that they share. */
struct ev_stack_mark {
	size_t fields_len, sources_len, libraries_len, depth, sources_depth, libraries_depth;
};

static inline struct ev_stack_mark
ev_stack_mark(const struct ev_stack *stack)
{
	return (struct ev_stack_mark){stack->fields.len, stack->sources.len, stack->libraries.len,
	    stack->depth, stack->sources_depth, stack->libraries_depth};
}

static inline void
ev_stack_return_to(struct ev_stack *stack, const struct ev_stack_mark *mark)
{
	stack->fields.len = mark->fields_len;
	stack->sources.len = mark->sources_len;
	stack->libraries.len = mark->libraries_len;
	stack->depth = mark->depth;
	stack->sources_depth = mark->sources_depth;
	stack->libraries_depth = mark->libraries_depth;
}

/* Frames that many samples share, spelled once. It borrows from the stack that it came from. */
struct ev_frames {
	struct text names, sources; /* lists; the sources may be empty */
	size_t depth;
};

/* All that was added to a stack that is not finished. */
struct ev_frames ev_stack_frames(struct ev_stack *stack);

/* Quicker than adding them one by one. They leave the stack's `leaf` for the caller to set. */
void ev_stack_add_frames(struct ev_stack *stack, const struct ev_frames *frames);

/* Says which file, if any, holds the code of the frames since the last call. */
void ev_stack_add_library(struct ev_stack *stack, struct text path);

/* `type` and `unit` may be empty. A stack with no frame gets EV_UNKNOWN_FRAME. */
void ev_stack_finish(struct ev_stack *stack, struct text type, ev_weight weight, struct text unit);

static inline struct ev
ev_stack_event(const struct ev_stack *stack, ev_time time, struct text process, struct text track)
{
	return (struct ev){
	    time, 0, process, track, stack->leaf, text_in(&stack->fields), EV_INSTANT};
}

/* Reading. */
struct ev_sample {
	struct text stack, sources, libraries; /* lists, for ev_next_frame() */
	struct text type, unit; /* the unit is never empty */
	ev_weight weight;
	bool is_spe, has_bad_weight;
};

/* Whether an event has a @stack, which an SPE record has not. */
static inline bool
ev_has_stack(const struct ev *ev)
{
	return ev->kind == EV_INSTANT &&
	    (str_starts(text_str(ev->fields), STR(EV_STACK_KEY)) ||
		ev_find_attr(ev->fields, TEXT("@stack")).ptr);
}

static inline bool
ev_is_spe_record(const struct ev *ev)
{
	return ev->kind == EV_INSTANT &&
	    text_equal(ev_find_attr(ev->fields, TEXT("@cat")), TEXT("spe"));
}

/*
 * False if the event is no sample. The texts last as long as the event and `scratch` do. A @weight
 * that is no number counts as damage in the diag of `scratch`, and as 0.
 */
MUST_USE bool ev_read_sample(const struct ev *ev, struct ev_sample *sample, struct buf *scratch);

/* The same in steps. The first counts nothing, and gives an SPE record no stack. */
MUST_USE bool ev_peek_sample(const struct ev *ev, struct ev_sample *sample);
COLD void ev_count_bad_weight(struct diag *diag);

/* Its function, or else its file in brackets, as perf shows code that has no symbol. */
struct text ev_spe_frame(struct text fields, struct buf *scratch);

/* Whether a sample can have this weight: the whole part is within 64 bits, with either sign. */
static inline bool
ev_weight_fits(ev_weight weight)
{
	const ev_weight limit = ((ev_weight)1 << 64) * EV_WEIGHT_ONE;

	return weight > -limit && weight < limit;
}

/* Reads a number as a weight. False if it is none, or does not fit. */
MUST_USE bool ev_parse_weight(struct text number, ev_weight *weight);

/* To the nearest whole unit, and away from zero at a half. */
static inline ev_weight
ev_round_weight(ev_weight weight)
{
	return (weight + (weight < 0 ? -EV_WEIGHT_ONE : EV_WEIGHT_ONE) / 2) / EV_WEIGHT_ONE *
	    EV_WEIGHT_ONE;
}

/* Needs NUMBER_SIZE of room. */
char *put_weight(char *to, ev_weight weight);

/* A further value, as an argument. */
void ev_add_weight(struct buf *fields, struct text key, ev_weight value);

static inline scan_block
find_semicolon(scan_block block)
{
	return block == ';';
}

/* Consumes the first item of a list, as it is spelled there. False when none is left. */
MUST_USE ALWAYS_INLINE bool
ev_next_frame(struct text *list, struct text *frame)
{
	*frame = (struct text){list->ptr, scan(list->ptr, list->len, find_semicolon)};
	*list = frame->len < list->len ? text_after(*list, frame->len + 1) : (struct text){0};
	return frame->ptr != NULL;
}

/* Such an item as a text, with ";" for "\x3b": the item itself, or the contents of scratch. */
struct text ev_frame_text(struct text frame, struct buf *scratch);

/* Appends a text as an item of a list. */
void ev_add_frame(struct buf *list, struct text name);

/* Takes ":LINE" off a source, and returns the line, or 0. */
uint64_t ev_take_line(struct text *source);

/* Each part but the name may be empty. */
struct ev_frame {
	struct text name, source, library;
};

/* The length of the name in a label "NAME (FILE:LINE)"; or of all of a text that is none. */
size_t ev_label_name_length(struct text label);

/* py-spy and `ev2fold -l` write frames as such labels. This is a frame's name without its line. */
static inline struct text
ev_function_of(struct text name)
{
	if (str_ends(text_str(name), STR(")")))
		name.len = ev_label_name_length(name);
	return name;
}

/* Takes such a name apart. A frame that has a source of its own keeps that. */
static inline void
ev_split_label(struct ev_frame *frame)
{
	struct text label = frame->name;

	frame->name = ev_function_of(label);
	if (frame->name.len < label.len && !frame->source.len)
		frame->source =
		    text_after((struct text){label.ptr, label.len - 1}, frame->name.len + 2);
}

/* V8's profiles give a function's `url`, and others its `file`. */
static inline struct text
ev_file_of_slice(const struct ev *slice)
{
	struct text url = ev_find_field(slice->fields, TEXT("url"));

	return ev_unquoted(url.len ? url : ev_find_field(slice->fields, TEXT("file")));
}

/* That with ":" and its `line`, in `store`. Empty unless it has both. */
struct text ev_source_of_slice(const struct ev *slice, struct buf *store);

/* Appends the name of a function that has none: "(anonymous) app.js:12". */
void ev_add_anonymous(struct buf *to, struct text source);

#define EV_ANONYMOUS TEXT("(anonymous)")

#endif
