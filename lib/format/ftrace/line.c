#include "format/ftrace/line.h"

#include "base/decimal.h"
#include "base/number.h"
#include "kernel/scheduling.h"

#define NS_PLACES 9

struct str
str_past(struct str s, struct str sought)
{
	struct str found = str_find(s, sought);

	return found.len ? str_after(found, sought.len) : (struct str){NULL, 0};
}

/* Consumes from the end while the bytes are in a range, and returns those. */
ALWAYS_INLINE struct str
take_last(struct str *rest, char low, char high)
{
	const char *end = rest->ptr + rest->len, *at = end;

	while (at > rest->ptr && at[-1] >= low && at[-1] <= high)
		at--;
	*rest = str_between(rest->ptr, at);
	return str_between(at, end);
}

static inline bool
parse_id(struct str digits, uint32_t *id)
{
	uint64_t value = 0;

	for (size_t i = 0; i < digits.len; i++)
		value = value * 10 + (uint64_t)(digits.ptr[i] - '0');
	*id = (uint32_t)value;
	return digits.len && digits.len <= 10 && value <= UINT32_MAX;
}

/* A thread's name may hold anything, so what comes before the CPU is read from its end. */
static bool
parse_task(struct str text, struct ftrace_line *line)
{
	if (!take_last(&text, ' ', ' ').len)
		return false;
	line->pid = 0;
	if (take_last(&text, ')', ')').len) {
		if (!parse_id(take_last(&text, '0', '9'), &line->pid))
			take_last(&text, '-', '-');
		take_last(&text, ' ', ' ');
		if (!take_last(&text, '(', '(').len)
			return false;
		take_last(&text, ' ', ' ');
	}
	if (!parse_id(take_last(&text, '0', '9'), &line->tid) || !str_ends(text, STR("-")))
		return false;
	line->comm = str_without(text, STR("-"));
	str_take_until(&line->comm, find_non_blank);

	/* In place of a name that is lost, the kernel writes "<...>", and systrace "<1977>". */
	if (str_starts(line->comm, STR("<")) && str_ends(line->comm, STR(">")))
		line->comm.len = 0;
	return true;
}

/* Of up to eight digits, which no other digit follows unless they are eight. */
static inline uint64_t
value_of_few(struct str digits)
{
	uint64_t value = 0;

	if (digits.len)
		take_eight_digits(&digits.ptr, &value);
	return value;
}

/* Seconds, or from a clock such as x86-tsc a whole number. */
static bool
parse_time(struct str text, struct ftrace_line *line)
{
	static const uint32_t scales[NS_PLACES] = {
	    1000000000, 100000000, 10000000, 1000000, 100000, 10000, 1000, 100, 10};
	struct str whole = str_take_until(&text, find_non_digit);
	uint64_t time = value_of_few((struct str){whole.ptr, MIN(whole.len, 8)});

	line->is_count = !text.len;
	if (!whole.len || (whole.len > 8 && !parse_uint(whole, &time)))
		return false;
	if (text.len) {
		struct str fraction = str_after(text, 1),
			   first = {fraction.ptr, MIN(fraction.len, 8)};

		if (*text.ptr != '.' || time > INT64_MAX / scales[0] ||
		    scan(fraction.ptr, fraction.len, find_non_digit) < fraction.len)
			return false;
		time = time * scales[0] + value_of_few(first) * scales[first.len] +
		    (fraction.len > first.len ? (uint64_t)(fraction.ptr[first.len] - '0') : 0);
	}
	line->time = (int64_t)time;
	return time <= INT64_MAX;
}

static inline scan_block
find_end_of_name(scan_block block)
{
	return (block == ':') | (block == ' ') | (block == '(');
}

/* System calls have no colon, and the function tracer writes "callee <-caller". */
static bool
parse_name(struct str text, struct ftrace_line *line)
{
	size_t len = scan(text.ptr, text.len, find_end_of_name);

	line->name = (struct str){text.ptr, len};
	line->body =
	    str_trim_start(str_after(text, len + (len < text.len && text.ptr[len] == ':')));
	if (len < text.len && text.ptr[len] == ':')
		return len > 0;
	if (str_starts(text, STR("<")) && str_ends(text, STR("stack trace>"))) {
		line->name = STR("stack_trace");
		line->body.len = 0;
	} else if (str_starts(line->body, STR("<-"))) {
		line->name = STR("function");
		line->body = text;
	} else {
		return str_starts(text, STR("sys_"));
	}
	return true;
}

/* From after the "[". The flags are left out by trace-cmd, and by the option noirq-info. */
static bool
parse_rest(struct str text, struct ftrace_line *line)
{
	struct str digits = str_digits(text);
	uint32_t cpu;

	text = str_after(text, digits.len);
	if (!parse_id(digits, &cpu) || cpu >= MOST_CPUS || !str_starts(text, STR("]")))
		return false;
	line->cpu = (uint16_t)cpu;
	text = str_after(text, 1);

	struct str time = str_next_word(&text);
	if (!str_ends(time, STR(":")))
		time = str_next_word(&text);
	return str_ends(time, STR(":")) && parse_time(str_without(time, STR(":")), line) &&
	    parse_name(str_trim_start(text), line);
}

static inline scan_block
find_bracket(scan_block block)
{
	return block == '[';
}

bool
ftrace_parse_event(struct str text, struct ftrace_line *line)
{
	/* The CPU comes within this, even after the name of a trace-cmd instance. */
	size_t reach = MIN(text.len, 160);

	for (size_t at = 0; (at += scan(text.ptr + at, reach - at, find_bracket)) < reach; at++) {
		if (parse_task((struct str){text.ptr, at}, line) &&
		    parse_rest(str_after(text, at + 1), line))
			return true;
	}
	return false;
}

bool
ftrace_parse_loss(struct str text, uint16_t *cpu, uint64_t *count)
{
	struct str detail = str_past(text, STR(" ["));
	uint32_t number;

	if (!str_starts(text, STR("CPU:")) || !str_past(detail, STR("EVENTS")).ptr ||
	    !parse_id(str_digits(str_after(text, strlen("CPU:"))), &number) || number >= MOST_CPUS)
		return false;
	*cpu = (uint16_t)number;
	if (str_starts(detail, STR("LOST ")))
		detail = str_after(detail, strlen("LOST "));
	if (!parse_uint(str_digits(detail), count))
		*count = 0;
	return true;
}

bool
ftrace_is_idle_cpu(struct str text)
{
	return str_starts(text, STR("CPU ")) && str_ends(text, STR(" is empty"));
}

bool
ftrace_is_report_header(struct str text)
{
	return (str_starts(text, STR("cpus=")) && str_digits(str_past(text, STR("="))).len) ||
	    (str_starts(text, STR("version = ")) && str_digits(str_past(text, STR("= "))).len) ||
	    ftrace_is_idle_cpu(text);
}

bool
ftrace_is_message(struct str text)
{
	return str_starts(text, STR("capturing trace")) || str_equal(text, STR(" done")) ||
	    str_starts(text, STR("* daemon ")) || str_starts(text, STR("error opening /")) ||
	    str_starts(text, STR("error writing to /")) || str_starts(text, STR("unable to start"));
}
