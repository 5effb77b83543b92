#include "format/ftrace/reader.h"

#include "base/utf8.h"

struct loss {
	int cpu;
	uint64_t count;
};

/* NULL with the run failed. */
static struct ftrace_model *
model_of(struct ftrace_reader *reader)
{
	struct ftrace_settings settings = {reader->events.keeps_all, reader->is_finished,
	    reader->is_embedded ? NULL : reader->sink};

	if (!reader->model)
		reader->model = ftrace_model_open(&settings, reader->sink, reader->diag);
	return reader->model;
}

static void
play_losses(struct ftrace_reader *reader)
{
	BUF_EACH (const struct loss, loss, &reader->losses) {
		if (model_of(reader))
			ftrace_play_loss(reader->model, reader->time, loss->cpu, loss->count);
	}
	reader->losses.len = 0;
}

static void
add_loss(struct ftrace_reader *reader, int cpu, uint64_t count)
{
	struct loss loss = {cpu, count};

	if (BUF_COUNT(&reader->losses, struct loss) == MOST_CPUS)
		play_losses(reader);
	BUF_PUSH(&reader->losses, loss);
}

/* "# entries-in-buffer/entries-written: 140/25000 #P:4" tells how many were overwritten. */
static void
read_comment(struct ftrace_reader *reader, struct str line)
{
	struct str counts = str_past(line, STR("entries-written: "));
	uint64_t kept, written;

	if (!counts.ptr)
		return;
	reader->is_finished = true;
	if (parse_uint(str_digits(counts), &kept) &&
	    parse_uint(str_digits(str_past(counts, STR("/"))), &written) && written > kept)
		add_loss(reader, FTRACE_EVERY_CPU, written - kept);
}

static void
report_bad_line(struct ftrace_reader *reader, struct str line)
{
	diag_damage(reader->diag, "ftrace.bad_lines",
	    "this is no whole ftrace event: \"%.*s\"; skipped it",
	    STR_ARG(text_of(&reader->events.name, (struct str){line.ptr, MIN(line.len, 60)})));
}

static void
read_other_line(struct ftrace_reader *reader, struct str line)
{
	uint16_t cpu;
	uint64_t count;

	if (str_starts(line, STR("# tracer: function_graph")))
		diag_fail(reader->diag, "the text of the function_graph tracer is not read");
	else if (str_starts(line, STR("#")))
		read_comment(reader, line);
	else if (ftrace_parse_loss(line, &cpu, &count))
		add_loss(reader, cpu, count);
	else if (ftrace_is_report_header(line) || str_ends(line, STR("TRACE:")))
		reader->is_finished = true;
	else if (str_starts(str_trim_start(line), STR("=> ")))
		diag_skip(
		    reader->diag, "ftrace.stack_frames", 1, "skipped a frame of a stack trace");
	else if (str_trim_start(line).len && !ftrace_is_message(line))
		report_bad_line(reader, line);
}

/* False with the run failed. */
static inline bool
move_on_to(struct ftrace_reader *reader, const struct ftrace_line *event)
{
	if (event->is_count && !reader->saw_count)
		diag_note(reader->diag, "ftrace.tick_clocks",
		    "the trace clock counts ticks, not seconds; took each for a nanosecond");
	if (event->time < reader->time)
		diag_note(reader->diag, "ftrace.backward_times",
		    "an event is earlier than the one before it; took it in the order of the text");
	reader->saw_count |= event->is_count;
	reader->saw_event = true;
	reader->time = event->time;
	if (reader->losses.len)
		play_losses(reader);
	return reader->model || model_of(reader);
}

static void
read_event_line(struct ftrace_reader *reader, struct str line)
{
	struct ftrace_parsed read;

	if (!ftrace_parse_event(line, &read.line))
		read_other_line(reader, line);
	else if (!move_on_to(reader, &read.line))
		return;
	else if (ftrace_read_values(&reader->events, &read))
		ftrace_play_line(&reader->events, reader->model, &read);
	else
		report_bad_line(reader, line);
}

void
ftrace_take_parsed(struct ftrace_reader *reader, const struct ftrace_parsed *read)
{
	if (move_on_to(reader, &read->line))
		ftrace_play_line(&reader->events, reader->model, read);
}

/* Under "USER PID TID CMD", or under "USER PID PPID VSZ RSS WCHAN PC S NAME COMM". */
static void
read_task_line(struct ftrace_reader *reader, struct str line)
{
	struct str user = str_next_word(&line);
	struct str first = str_next_word(&line);
	struct str word = str_next_word(&line);
	uint64_t pid, tid;

	if (str_equal(user, STR("USER"))) {
		reader->name_column = 0;
		for (size_t i = 2; word.len; i++, word = str_next_word(&line)) {
			if (str_equal(word, STR("NAME")))
				reader->name_column = i;
		}
		return;
	}
	if (!parse_uint(first, &pid) || !parse_uint(word, &tid) || !model_of(reader))
		return;
	for (size_t i = 2; i < reader->name_column; i++)
		word = str_next_word(&line);
	if (reader->name_column)
		ftrace_list_process(reader->model, reader->time, (uint32_t)pid,
		    text_of(&reader->events.name, word));
	else
		ftrace_list_thread(reader->model, reader->time, (uint32_t)pid, (uint32_t)tid,
		    text_of(&reader->events.name, str_trim_start(line)));
}

/* Each of a page's recorders leaves a script element of its own. */
static enum ftrace_section
section_starting(struct ftrace_reader *reader, struct str line)
{
	struct str start = str_trim_start(line);
	struct ftrace_line event;

	if (!start.len)
		return SECTION_UNKNOWN;
	if (str_starts(start, STR("PROCESS DUMP")))
		return SECTION_TASKS;
	if (str_starts(line, STR("#")) || ftrace_parse_event(line, &event))
		return SECTION_EVENTS;
	diag_skip(reader->diag, "ftrace.page_sections", 1,
	    "skipped a part of the page that is not ftrace");
	return SECTION_SKIPPED;
}

/* Pages from before 2015 keep the text in one JavaScript string, whose lines end in "\n\". */
static void
read_page_line(struct ftrace_reader *reader, struct str line)
{
	struct str start = str_trim_start(line);

	if (reader->section == SECTION_MARKUP) {
		if (str_starts(start, STR("<script class=\"trace-data\"")) ||
		    str_starts(start, STR("var linuxPerfData = \"")))
			reader->section = SECTION_UNKNOWN;
		return;
	}

	struct str data = str_without(str_without(line, STR("</script>")), STR("\\n\";"));
	bool is_last = data.len < line.len;
	data = str_without(data, STR("\\n\\"));
	if (reader->section == SECTION_UNKNOWN)
		reader->section = section_starting(reader, data);
	if (reader->section == SECTION_EVENTS)
		read_event_line(reader, data);
	else if (reader->section == SECTION_TASKS)
		read_task_line(reader, data);
	if (is_last)
		reader->section = SECTION_MARKUP;
}

static struct str
read_start(struct ftrace_reader *reader, struct str line)
{
	struct ftrace_line event;

	if (str_starts(line, STR(UTF8_BOM)))
		line = str_after(line, strlen(UTF8_BOM));
	if (!str_trim_start(line).len)
		return line;
	reader->is_page = *str_trim_start(line).ptr == '<' && !ftrace_parse_event(line, &event);
	reader->is_finished |= reader->is_page;
	reader->section = reader->is_page ? SECTION_MARKUP : SECTION_EVENTS;
	return line;
}

void
ftrace_read_line(struct ftrace_reader *reader, struct str line)
{
	if (reader->section == SECTION_START)
		line = read_start(reader, line);
	if (reader->is_page)
		read_page_line(reader, line);
	else
		read_event_line(reader, line);
}

bool
ftrace_is_whole_line(const struct ftrace_reader *reader, struct str line)
{
	struct ftrace_line event;

	if (reader->is_page)
		return str_ends(line, STR("</script>")) || str_ends(line, STR("\\n\";"));
	return ftrace_parse_event(line, &event) && ftrace_has_last_field(&event);
}

void
ftrace_check_end(struct ftrace_reader *reader)
{
	if (reader->is_page && (reader->section != SECTION_MARKUP || !reader->saw_event))
		diag_damage(reader->diag, "ftrace.cut_pages",
		    reader->saw_event ? "the page ends inside its data; kept all before that"
				      : "the page ends with no ftrace event in it");
}

void
ftrace_reader_finish(struct ftrace_reader *reader)
{
	play_losses(reader);
	if (reader->model)
		task_output_give_until(
		    ftrace_model_finish(reader->model), EV_TIME_MAX, reader->sink);
	ftrace_model_close(reader->model);
	ftrace_events_free(&reader->events);
	buf_free(&reader->losses);
}
