/* The kinds of line in ftrace's text. */
#ifndef FORMAT_FTRACE_LINE_H
#define FORMAT_FTRACE_LINE_H

#include <stdint.h>

#include "base/str.h"

/* As in "bash-1977 ( 1977) [000] d..3 17284.993652: sched_waking: comm=sshd pid=45". */
struct ftrace_line {
	struct str comm; /* empty if the kernel had forgotten it */
	uint32_t tid;
	uint32_t pid; /* 0 if it is not given */
	uint16_t cpu;
	int64_t time;
	bool is_count; /* the time is in a clock's own ticks */
	struct str name, body;
};

MUST_USE bool ftrace_parse_event(struct str text, struct ftrace_line *line);

/* "CPU:3 [LOST 120 EVENTS]", or trace-cmd's "CPU:3 [EVENTS DROPPED]". The count may be 0. */
MUST_USE bool ftrace_parse_loss(struct str text, uint16_t *cpu, uint64_t *count);

/* "CPU 3 is empty" */
bool ftrace_is_idle_cpu(struct str text);

/* Whether it is one that trace-cmd writes before its events, as that is. */
bool ftrace_is_report_header(struct str text);

/* Whether it is one of the messages that adb and atrace write before "TRACE:". */
bool ftrace_is_message(struct str text);

/* Less the returns that a terminal adds, and the blanks that a copy from one has. */
static inline struct str
ftrace_trim_end(struct str s)
{
	while (s.len &&
	    (s.ptr[s.len - 1] == ' ' || s.ptr[s.len - 1] == '\t' || s.ptr[s.len - 1] == '\r'))
		s.len--;
	return s;
}

/* Consumes a word, and the blanks before it. */
static inline struct str
str_next_word(struct str *rest)
{
	struct str word = {(*rest = str_trim_start(*rest)).ptr, 0};

	while (word.len < rest->len && rest->ptr[word.len] != ' ')
		word.len++;
	*rest = str_after(*rest, word.len);
	return word;
}

/* What follows the first `sought`. Its ptr is NULL if there is none. */
struct str str_past(struct str s, struct str sought);

#endif
