/* The kinds of line in ftrace's text. A line must have slack for scan(). */
#ifndef FORMAT_FTRACE_LINE_H
#define FORMAT_FTRACE_LINE_H

#include <stdint.h>

#include "base/scan.h"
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

static inline scan_block
find_space(scan_block block)
{
	return block == ' ';
}

static inline scan_block
find_non_blank(scan_block block)
{
	return (block != ' ') & (block != '\t');
}

/* Consumes up to the first byte that passes a test, and returns what came before that. */
ALWAYS_INLINE struct str
str_take_until(struct str *rest, scan_test *test)
{
	struct str taken = {rest->ptr, scan(rest->ptr, rest->len, test)};

	*rest = (struct str){rest->ptr + taken.len, rest->len - taken.len};
	return taken;
}

/* Consumes a word, and the blanks before it. */
ALWAYS_INLINE struct str
str_next_word(struct str *rest)
{
	str_take_until(rest, find_non_blank);
	return str_take_until(rest, find_space);
}

/* What follows the first `sought`. Its ptr is NULL if there is none. */
struct str str_past(struct str s, struct str sought);

#endif
