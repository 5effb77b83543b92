/*
 * One line of strace, taken apart. Each of the parts before the call comes from an option:
 *
 *   [pid 12<sh>] 09:41:07.000125 (+ 0.000031) [  3] [00007f0ac2e1] close(3) = 0 <0.000012>
 *   12<sh> 09:41:07.000125 <... close resumed>) = 0 <0.000012>
 *
 * A line must have slack.
 */
#ifndef FORMAT_STRACE_LINE_H
#define FORMAT_STRACE_LINE_H

#include "ev/text.h"
#include "ev/time.h"

#define STRACE_MOST_TID 4194304 /* as Linux has it */
#define STRACE_SUMMARY "% time  " /* how the table of -c starts */
#define NO_LENGTH (-1)

enum strace_clock { CLOCK_NONE, CLOCK_OF_DAY, CLOCK_UNIX, CLOCK_SINCE_LAST };

enum strace_kind { LINE_CALL, LINE_RESUMED, LINE_SIGNAL, LINE_EXIT, LINE_NOTICE };

struct strace_line {
	enum strace_kind kind;
	uint32_t tid; /* 0 if the line has none */
	bool is_in_column; /* its tid, as in a file of -o, which no program's output gets into */
	struct str comm;

	enum strace_clock clock;
	unsigned places; /* of the time */
	int64_t time; /* in nanoseconds */

	struct text name; /* of a call */
	struct str rest; /* after its bracket; or the words of any other line, less their marks */
};

MUST_USE bool strace_parse_line(struct str text, struct strace_line *line);

/* How the text of a call ends. */
struct strace_ending {
	enum { CALL_RETURNED, CALL_UNFINISHED } kind;
	struct str arguments;
	struct str result; /* "3", "-1 ENOENT (No such file or directory)" or "?" */
	int64_t length; /* in nanoseconds, or NO_LENGTH */
};

/* False if it does not end, as when other output breaks the line. */
MUST_USE bool strace_parse_ending(struct str rest, struct strace_ending *ending);

/* For "strace: Process 12 attached", which may follow other text. The result has where it starts.
 */
struct strace_message {
	const char *start; /* NULL for none */
	uint32_t attached; /* or 0 */
	bool has_threads; /* that were attached with it */
};

struct strace_message strace_find_message(struct str text);

/* The number that a text starts with, if a thread can have it; else 0. */
uint32_t strace_tid_in(struct str text);

#endif
