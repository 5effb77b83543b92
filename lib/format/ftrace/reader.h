/* Whole lines of ftrace's text, bare or inside systrace's page, to events. */
#ifndef FORMAT_FTRACE_READER_H
#define FORMAT_FTRACE_READER_H

#include "format/ftrace/events.h"
#include "format/ftrace/ftrace.h"

enum ftrace_section {
	SECTION_START,
	SECTION_EVENTS,
	SECTION_MARKUP, /* of a page, outside its data */
	SECTION_UNKNOWN, /* data of which no line has been seen */
	SECTION_TASKS, /* what ps printed */
	SECTION_SKIPPED,
};

struct ftrace_reader {
	struct diag *diag;
	struct ev_sink *sink;
	struct ftrace_events events;
	struct ftrace_model *model; /* NULL until the first line that needs it */

	enum ftrace_section section;
	bool is_embedded, is_page;
	bool is_finished; /* a header has shown that this is no live stream */
	bool saw_event, saw_count;
	int64_t time; /* of the last event */
	size_t name_column; /* in a list of processes; 0 in one of threads */
	struct buf losses; /* that wait for the next event to give them a time */
};

/* A line has no line end. */
void ftrace_read_line(struct ftrace_reader *reader, struct str line);

/* In place of that in SECTION_EVENTS, for a whole event with none of a page's marks at its end. */
void ftrace_take_parsed(struct ftrace_reader *reader, const struct ftrace_parsed *read);

/* Whether a line shows by itself that nothing is missing from its end. */
bool ftrace_is_whole_line(const struct ftrace_reader *reader, struct str line);

/* Reports a page that has been cut. */
void ftrace_check_end(struct ftrace_reader *reader);

/* Gives out what was held, and frees the reader. */
void ftrace_reader_finish(struct ftrace_reader *reader);

#endif
