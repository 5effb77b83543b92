/* The text of perf script, to samples. script_line.h has the form of its lines. */
#include <stdlib.h>

#include "base/limits.h"
#include "base/table.h"
#include "ev/fields.h"
#include "format/perf/frames.h"
#include "format/perf/script_line.h"
#include "format/perf/switches.h"
#include "io/lines.h"
#include "symbols/demangle.h"

#define MOST_ROOTS 4096
#define RECENT_BITS 12
#define LONGEST_RECENT KIB

/* Where a frame's texts end in the reader's `texts`. They start where the last frame's ended. */
struct frame {
	size_t name_end, source_end;
	size_t library_end; /* in its `libraries` */
};

/* What a frame's line came to. Most lines have come before. */
struct recent_frame {
	struct buf texts; /* the line, and then the name */
	uint32_t line_len;
	bool names_file, is_unresolved, is_unmapped;
};

struct reader {
	struct input *in;
	struct ev_sink *sink;
	const struct reader_options *options;
	struct line line;
	ev_time latest;
	uint64_t unresolved, unmapped;

	/* What the samples so far have shown. */
	struct table roots; /* the outermost frames of their chains */
	bool saw_sample, has_times, has_files, has_chains;
	bool has_gaps; /* an empty line after a chain */

	/* The sample that is being read. */
	bool is_open, is_whole; /* whole: it is one even if no frame follows */
	uint64_t heading_line;
	struct script_heading heading; /* its strings are gone, and are kept below */
	struct buf comm, event, details;
	struct buf frames, texts, libraries;
	bool adds_libraries;

	struct ev_stack stack;
	struct perf_switches switches;
	struct tasks tasks;
	struct ev_digits pid_digits;
	struct table demangled; /* of bufs */
	struct buf scratch;
	struct recent_frame *recent;
};

/* With no tid, the threads of one name share a track. */
static struct perf_origin
origin_of(struct reader *reader, const struct script_heading *heading)
{
	struct text name = text_in(&reader->comm);
	struct perf_origin origin = perf_origin_of(heading->time, heading->cpu,
	    heading->tid == NO_ID
		? NULL
		: tasks_find_named(&reader->tasks, heading->pid, heading->tid, name));

	if (heading->time <= EV_TIME_MAX)
		reader->latest = MAX(reader->latest, heading->time);
	if (origin.task)
		return origin;
	if (heading->pid != NO_ID)
		origin.process = ev_id(&reader->pid_digits, heading->pid);
	if (name.len)
		origin.track = ev_label(&reader->scratch, name);
	return origin;
}

/* Modifiers may follow, as in "cpu-clock:u" and "task-clock/period=1000/". */
static bool
counts_time(struct str event)
{
	size_t len = 0;

	while (len < event.len && event.ptr[len] != ':' && event.ptr[len] != '/')
		len++;
	event.len = len;
	return str_equal(event, STR("cpu-clock")) || str_equal(event, STR("task-clock"));
}

/* A frame that was inlined is in the library of the one around it. */
static void
add_library(struct reader *reader, size_t index, struct text *outer)
{
	const struct frame *frames = BUF_ITEMS(&reader->frames, struct frame);
	struct text path =
	    text_after((struct text){reader->libraries.data, frames[index].library_end},
		index ? frames[index - 1].library_end : 0);

	if (!text_equal(path, TEXT("inlined")))
		*outer = path;
	ev_stack_add_library(&reader->stack, *outer);
}

static void
put_sample(struct reader *reader)
{
	const struct frame *frames = BUF_ITEMS(&reader->frames, struct frame);
	const struct script_heading *heading = &reader->heading;
	struct perf_origin origin = origin_of(reader, heading);
	struct ev_stack *stack = &reader->stack;
	bool is_off_cpu = perf_is_off_cpu(text_in(&reader->event));
	struct text library = {0};

	if (is_off_cpu)
		origin.time = perf_sleep_start(heading->time, heading->period, reader->latest);
	ev_stack_clear(stack);
	for (size_t i = BUF_COUNT(&reader->frames, struct frame); i-- > 0;) {
		const char *texts = reader->texts.data;
		size_t start = i ? frames[i - 1].source_end : 0;

		ev_stack_add(stack,
		    text_trusted(str_between(texts + start, texts + frames[i].name_end)),
		    text_trusted(
			str_between(texts + frames[i].name_end, texts + frames[i].source_end)),
		    0);
		if (reader->adds_libraries)
			add_library(reader, i, &library);
	}
	perf_finish_stack(stack,
	    &(struct perf_weight){text_in(&reader->event),
		is_off_cpu || counts_time(buf_str(&reader->event)), heading->has_period,
		heading->period},
	    heading->cpu);
	if (reader->details.len)
		ev_add_text(&stack->fields, TEXT("details"), text_in(&reader->details));
	perf_put_sample(reader->sink, stack, &origin);
}

static void
report_bad_line(struct reader *reader, uint64_t number)
{
	input_at_line(reader->in, number);
	diag_damage(reader->in->diag, "perf.bad_lines",
	    "this line is neither a sample's heading nor one of its frames; skipped it");
}

static struct str
frame_name(const struct reader *reader, const struct frame *frame)
{
	size_t start = frame > BUF_ITEMS(&reader->frames, struct frame) ? frame[-1].source_end : 0;

	return (struct str){reader->texts.data + start, frame->name_end - start};
}

/* The name of the outermost frame so far. */
static struct str
last_frame(const struct reader *reader)
{
	return frame_name(reader, BUF_LAST(&reader->frames, struct frame));
}

static bool
has_chain(const struct reader *reader)
{
	return reader->frames.len && !reader->heading.has_frame;
}

static void
end_sample(struct reader *reader)
{
	if (reader->is_open && (reader->is_whole || reader->frames.len) &&
	    !reader->in->diag->stopped) {
		reader->has_times = reader->heading.has_time;
		reader->saw_sample = true;
		reader->has_chains |= has_chain(reader);
		if (has_chain(reader) && table_count(&reader->roots) < MOST_ROOTS &&
		    !table_add(&reader->roots, last_frame(reader), NULL))
			return;
		put_sample(reader);
	} else if (reader->is_open) {
		report_bad_line(reader, reader->heading_line);
	}
	reader->is_open = false;
	reader->frames.len = reader->texts.len = reader->libraries.len = 0;
}

static void
add_symbol(struct reader *reader, struct str symbol)
{
	bool is_new = false;
	struct buf *name = may_be_mangled(symbol) && !reader->options->keeps_mangled
	    ? table_add(&reader->demangled, symbol, &is_new)
	    : NULL;

	if (!name) {
		text_add_bytes(&reader->texts, symbol);
		return;
	}
	if (is_new) {
		*name = buf_new(reader->in->diag);
		text_add_bytes(name, demangle(symbol, &reader->scratch));
	}
	text_add(&reader->texts, text_in(name));
}

static void
end_frame(struct reader *reader)
{
	struct frame *frame = BUF_NEW(&reader->frames, struct frame);

	if (frame)
		*frame =
		    (struct frame){reader->texts.len, reader->texts.len, reader->libraries.len};
	if (reader->texts.len + reader->frames.len + reader->libraries.len > LIMIT_RECORD)
		diag_fail_limit(reader->texts.diag, "a sample", LIMIT_RECORD);
}

static void
add_frame(struct reader *reader, const struct script_frame *frame)
{
	struct buf *texts = &reader->texts;
	char *to;

	reader->has_files = frame->names_file;
	if (reader->adds_libraries)
		text_add_bytes(&reader->libraries, frame->file);
	if (frame->symbol.len) {
		add_symbol(reader, frame->symbol);
	} else if (frame->file.len) {
		perf_add_file_and_offset(texts, frame->file, frame->address);
		reader->unresolved++;
	} else if (frame->names_file) {
		text_add(texts, EV_UNKNOWN_FRAME);
		reader->unmapped++;
	} else if ((to = buf_room(texts, NUMBER_SIZE)) != NULL) {
		buf_commit(texts, put_hex(to, frame->address));
		reader->unresolved++;
	}
	end_frame(reader);
}

static void
start_sample(struct reader *reader, const struct script_heading *heading)
{
	reader->is_open = true;
	reader->is_whole = heading->has_time || (heading->event.len && heading->has_tid);
	reader->heading_line = reader->line.number;
	reader->heading = *heading;
	text_of(&reader->comm, heading->comm);
	text_of(&reader->event, heading->event);
	text_of(&reader->details, heading->details);
}

/* "(PID:TID):(PARENT:TID)" */
static bool
parse_child(struct str s, struct script_heading *heading)
{
	struct str pid = str_digits(str_after(s, s.len > 0));
	uint64_t numbers[2];

	if (s.len < pid.len + 2 || !parse_uint(pid, &numbers[0]) ||
	    !parse_uint(str_digits(str_after(s, pid.len + 2)), &numbers[1]))
		return false;
	heading->pid = heading->pid == NO_ID ? NO_ID : (uint32_t)numbers[0];
	heading->tid = (uint32_t)numbers[1];
	return true;
}

static bool
take_word(struct str *s, struct str word)
{
	if (!str_starts(*s, word))
		return false;
	*s = str_trim(str_after(*s, word.len));
	return true;
}

/* What the options --show-switch-events, --show-task-events and --show-lost-events add. */
static void
take_record(struct reader *reader, struct script_heading *heading, struct str record)
{
	enum perf_change_kind kind = PERF_EXITS;
	uint64_t count;

	text_of(&reader->comm, heading->comm);
	if (take_word(&record, STR("LOST lost")) && parse_uint(record, &count)) {
		struct perf_origin origin = origin_of(reader, heading);

		perf_put_loss(reader->sink, &origin, count, &reader->details);
		perf_switches_lose(&reader->switches, &origin);
		return;
	}
	if (take_word(&record, STR("SWITCH_CPU_WIDE")) || take_word(&record, STR("SWITCH")))
		kind = !take_word(&record, STR("OUT"))	 ? PERF_RUNS
		    : take_word(&record, STR("preempt")) ? PERF_IS_PREEMPTED
							 : PERF_SLEEPS;
	else if (take_word(&record, STR("FORK")) && parse_child(record, heading))
		kind = PERF_IS_BORN;
	else if (!str_starts(record, STR("EXIT")))
		return;

	struct perf_origin origin = origin_of(reader, heading);
	perf_switches_take(&reader->switches, &origin, kind);
}

static void
take_heading(struct reader *reader, struct str line, struct script_heading *heading)
{
	const struct str mark = STR("PERF_RECORD_");
	struct str start = heading->event.len ? heading->event : heading->details;
	bool is_record = str_starts(start, mark) || str_starts(line, mark);

	/* A warning can land inside a call chain, which then goes on. */
	if (!is_record && !heading->has_time &&
	    (reader->has_times || (reader->is_open && reader->heading.has_time))) {
		report_bad_line(reader, reader->line.number);
		return;
	}
	end_sample(reader);
	if (str_starts(start, mark)) {
		take_record(reader, heading,
		    str_trim(str_between(start.ptr + mark.len, line.ptr + line.len)));
	} else if (!is_record) {
		start_sample(reader, heading);
		if (heading->has_frame)
			add_frame(reader, &heading->frame);
	}
}

static void
take_frame(struct reader *reader, const struct script_frame *frame)
{
	/* A heading that ends in an address is that of the data, if a call chain follows. */
	if (reader->is_open && reader->heading.has_frame) {
		reader->heading.has_frame = false;
		reader->frames.len = reader->texts.len = reader->libraries.len = 0;
	}
	if (!reader->is_open && reader->has_times) {
		report_bad_line(reader, reader->line.number);
		return;
	}
	if (!reader->is_open)
		start_sample(
		    reader, &(struct script_heading){.pid = NO_ID, .tid = NO_ID, .cpu = NO_ID});
	add_frame(reader, frame);
}

/* -F srcline adds a line to each frame: "FILE:LINE", or else "FILE[OFFSET]" or "??:0". */
static bool
take_source(struct reader *reader, struct str line)
{
	if (!reader->frames.len || line.len < 3 || !str_starts(line, STR("  ")) ||
	    line.ptr[2] == ' ')
		return false;

	struct str source = str_without(str_trim(line), STR(" (inlined)"));
	struct str file = str_without_digits(source);
	if (!str_ends(file, STR(":")) || file.len == source.len)
		return str_ends(source, STR("]")) && !memchr(source.ptr, ' ', source.len);

	struct frame *frame = BUF_LAST(&reader->frames, struct frame);
	if (frame->source_end == frame->name_end && file.len > 1 && !str_starts(file, STR("??")))
		text_add_bytes(&reader->texts, str_without(source, STR(":0")));
	frame->source_end = reader->texts.len;
	return true;
}

/* Parses a line that is not the recent one, and makes it that. False if it is no frame. */
static NOINLINE bool
take_new_frame(struct reader *reader, struct str line, struct recent_frame *recent)
{
	uint64_t unresolved = reader->unresolved;
	uint64_t unmapped = reader->unmapped;
	size_t start = reader->texts.len;
	struct script_frame frame;

	if (!script_parse_frame(line, &frame))
		return false;
	add_frame(reader, &frame);
	*recent = (struct recent_frame){
	    {recent->texts.data, 0, recent->texts.capacity, reader->in->diag}, (uint32_t)line.len,
	    frame.names_file, reader->unresolved > unresolved, reader->unmapped > unmapped};
	buf_add(&recent->texts, line);
	buf_add(&recent->texts, str_after(buf_str(&reader->texts), start));
	return true;
}

/* The quick way, for a frame in its usual place. Its address is in the 16 bytes after the tab. */
static inline bool
take_usual_frame(struct reader *reader, struct str line)
{
	if (line.len - 17 >= LONGEST_RECENT || *line.ptr != '\t' || !reader->is_open ||
	    reader->heading.has_frame || reader->adds_libraries)
		return false;

	uint64_t hash =
	    (load_u64(line.ptr + 1) * 31 + __builtin_bswap64(load_u64(line.ptr + 9)) + line.len) *
	    0x9e3779b97f4a7c15;
	struct recent_frame *recent = &reader->recent[hash >> (64 - RECENT_BITS)];
	if (!text_equal(text_trusted(line), (struct text){recent->texts.data, recent->line_len}))
		return take_new_frame(reader, line, recent);
	text_add(&reader->texts, text_after(text_in(&recent->texts), line.len));
	reader->has_files = recent->names_file;
	reader->unresolved += recent->is_unresolved;
	reader->unmapped += recent->is_unmapped;
	end_frame(reader);
	return true;
}

static void
take_line(struct reader *reader, struct str line)
{
	struct script_heading heading;
	struct script_frame frame;

	if (take_usual_frame(reader, line))
		return;
	if (line.len && *line.ptr == '\t' && script_parse_frame(line, &frame)) {
		take_frame(reader, &frame);
		return;
	}
	if (!str_trim(line).len) {
		reader->has_gaps |= has_chain(reader);
		end_sample(reader);
		return;
	}
	script_parse_heading(line, &heading);
	if (*line.ptr == '#' && !(heading.has_time && heading.has_tid))
		return;
	if (!heading.has_time && take_source(reader, line))
		return;

	/* An editor or a web page may have turned a frame's tab into blanks, or taken it away. */
	bool may_be_frame = !heading.has_time && reader->is_open && !reader->heading.has_frame;
	if (may_be_frame && script_parse_frame(line, &frame) &&
	    (reader->heading.has_time || !heading.event.len) &&
	    (*line.ptr == ' ' || frame.names_file || strspn(line.ptr, "0123456789abcdef") >= 4))
		take_frame(reader, &frame);
	else
		take_heading(reader, line, &heading);
}

/* Whether a line with no newline ends as only a whole one does: in its file, or a known root. */
static bool
is_whole_line(const struct reader *reader, struct str line)
{
	struct script_heading heading;
	struct script_frame frame;

	script_parse_heading(line, &heading);
	if (*line.ptr == '#' && !heading.has_time)
		return true;
	if (heading.has_frame || heading.has_time)
		return heading.has_frame && heading.frame.names_file;
	return script_parse_frame(line, &frame) &&
	    (frame.names_file || (!reader->has_files && table_find(&reader->roots, frame.symbol)));
}

static bool
reaches_main(const struct reader *reader)
{
	BUF_EACH (const struct frame, frame, &reader->frames) {
		if (str_equal(frame_name(reader, frame), STR("main")))
			return true;
	}
	return false;
}

/*
 * perf ends each call chain with an empty line, but editors take the last one off. So a chain is
 * also whole at the root of an earlier one. In a text that has no such lines, it is whole at a
 * newline, or once it has reached main.
 */
static bool
is_whole_sample(const struct reader *reader)
{
	if (!has_chain(reader))
		return reader->heading.has_frame ||
		    (!reader->has_chains && (reader->saw_sample || reader->details.len));
	return (!reader->has_gaps && (reader->line.has_end || reaches_main(reader))) ||
	    table_find(&reader->roots, last_frame(reader));
}

static void
skip_cut_sample(struct reader *reader)
{
	diag_damage(reader->in->diag, "perf.cut_input",
	    "the text ends inside a sample, or lacks the line ends after it; skipped that sample");
	reader->is_open = false;
}

static void
read_lines(struct reader *reader)
{
	struct line *line = &reader->line;

	while (input_next_line(reader->in, line)) {
		if (line->has_end || (line->text.len && is_whole_line(reader, line->text))) {
			take_line(reader, line->text);
			continue;
		}
		/* The line is a frame of the open sample, or else starts the next. */
		if (!str_starts(line->text, STR("\t")) && !has_chain(reader) &&
		    is_whole_sample(reader))
			end_sample(reader);
		skip_cut_sample(reader);
	}
	if (reader->is_open && !is_whole_sample(reader))
		skip_cut_sample(reader);
	end_sample(reader);
}

void
perf_script_decode(struct input *in, const void *options, struct ev_sink *sink)
{
	struct diag *diag = in->diag;
	struct reader *reader = allocate(diag, sizeof *reader);

	if (!reader)
		return;
	*reader = (struct reader){in, sink, EV_OPTIONS(struct reader_options, options),
	    .line.number = input_lines_read(in), .roots = table_new(1, diag),
	    .stack = ev_stack_new(diag), .switches = {&reader->tasks, diag},
	    .demangled = table_new(sizeof(struct buf), diag)};
	tasks_init(&reader->tasks, sink, diag);
	reader->comm = reader->event = reader->details = reader->frames = reader->texts =
	    reader->libraries = reader->scratch = buf_new(diag);
	reader->adds_libraries = reader->options->sources || sink->needs.libraries;
	if ((reader->recent = allocate(diag, sizeof *reader->recent << RECENT_BITS)))
		read_lines(reader);
	input_nowhere(in);
	perf_switches_finish(&reader->switches, reader->latest);
	diag_count_note(diag, "perf.unresolved_frames", reader->unresolved);
	diag_count_note(diag, "perf.unmapped_frames", reader->unmapped);
	BUFS_FREE(&reader->comm, &reader->event, &reader->details, &reader->frames, &reader->texts,
	    &reader->libraries, &reader->scratch);
	ev_stack_free(&reader->stack);
	tasks_free(&reader->tasks);
	table_free(&reader->roots);
	table_free_bufs(&reader->demangled);
	for (size_t i = 0; reader->recent && i < 1 << RECENT_BITS; i++)
		free(reader->recent[i].texts.data);
	free(reader->recent);
	free(reader);
}
