#include "format/strace/line.h"

#include "base/decimal.h"

#define BILLION 1000000000
#define LEAST_UNIX_TIME 100000000 /* in seconds. Less is a time since the line before */
#define MOST_SECONDS 9000000000

ALWAYS_INLINE bool
take(struct str *text, struct str start)
{
	bool has_it = str_starts(*text, start);

	*text = str_after(*text, has_it ? start.len : 0);
	return has_it;
}

ALWAYS_INLINE bool
take_blanks(struct str *text)
{
	size_t len = text->len;

	while (text->len && *text->ptr == ' ')
		*text = str_after(*text, 1);
	return text->len < len;
}

/* Consumes up to the first such byte, and that too. Returns what came before it. */
static struct str
take_through(struct str *text, char end)
{
	const char *found = memchr(text->ptr, end, text->len);
	struct str before = found ? str_between(text->ptr, found) : *text;

	*text = str_after(*text, before.len + (found != NULL));
	return before;
}

/* Of up to 16 digits. Returns how many. */
ALWAYS_INLINE unsigned
take_number(struct str *text, uint64_t *value)
{
	const char *at = text->ptr;

	*value = 0;

	unsigned digits = take_eight_digits(&at, value);
	if (digits == 8)
		digits += take_eight_digits(&at, value);
	*text = str_after(*text, MIN(digits, text->len));
	return digits;
}

/* Adds any point and fraction to some seconds. Returns its places, or -1 for a time out of range.
 */
ALWAYS_INLINE int
take_fraction(struct str *text, uint64_t seconds, int64_t *time)
{
	uint64_t fraction = 0;
	unsigned places = take(text, STR(".")) ? take_number(text, &fraction) : 0;

	if (seconds > MOST_SECONDS || places > 9)
		return -1;
	*time = (int64_t)(seconds * BILLION + (places ? fraction * powers_of_ten[9 - places] : 0));
	return (int)places;
}

uint32_t
strace_tid_in(struct str text)
{
	uint64_t tid;

	return parse_uint(str_digits(text), &tid) && tid <= STRACE_MOST_TID ? (uint32_t)tid : 0;
}

/* A number in a column is an id if it starts the line, and is too small for a time. */
ALWAYS_INLINE void
take_thread(struct str *text, struct strace_line *line)
{
	struct str rest = *text;
	bool is_in_brackets = take(&rest, STR("[pid "));
	uint64_t tid;

	if (is_in_brackets)
		take_blanks(&rest);
	take_number(&rest, &tid);

	struct str comm = take(&rest, STR("<")) ? take_through(&rest, '>') : STR("");
	if (!tid || tid > STRACE_MOST_TID || (is_in_brackets && !take(&rest, STR("]"))) ||
	    !take_blanks(&rest))
		return;
	line->tid = (uint32_t)tid;
	line->is_in_column = !is_in_brackets;
	line->comm = comm;
	*text = rest;
}

ALWAYS_INLINE bool
take_time(struct str *text, struct strace_line *line)
{
	uint64_t seconds;

	take_blanks(text);

	unsigned digits = take_number(text, &seconds);
	if (!digits)
		return true;
	line->clock = seconds < LEAST_UNIX_TIME ? CLOCK_SINCE_LAST : CLOCK_UNIX;
	if (text->len > 6 && text->ptr[0] == ':' && text->ptr[3] == ':') {
		for (int i = 0; i < 2; i++, *text = str_after(*text, 3)) {
			if (digits != 2 || !is_digit(text->ptr[1]) || !is_digit(text->ptr[2]))
				return false;
			seconds =
			    60 * seconds + (unsigned)(10 * text->ptr[1] + text->ptr[2] - 11 * '0');
		}
		line->clock = CLOCK_OF_DAY;
	}

	int places = take_fraction(text, seconds, &line->time);
	line->places = (unsigned)places;
	return places >= 0 && take(text, STR(" "));
}

static inline scan_block
find_end_of_name(scan_block block)
{
	return ((block < 'a') | (block > 'z')) & find_non_digit(block) & (block != '_');
}

ALWAYS_INLINE bool
take_name(struct str *text, struct strace_line *line)
{
	line->name = (struct text){text->ptr, scan(text->ptr, text->len, find_end_of_name)};
	if (!line->name.len && str_starts(*text, STR("???"))) /* the thread died as it entered */
		line->name.len = 3;
	*text = str_after(*text, line->name.len);
	return line->name.len && !is_digit(*line->name.ptr);
}

static bool
take_marks(struct str *text, struct str start, struct str end)
{
	if (text->len <= start.len + end.len || !str_ends(*text, end) || !take(text, start))
		return false;
	text->len -= end.len;
	return true;
}

static bool
parse_other(struct str text, struct strace_line *line)
{
	if (take_marks(&text, STR("--- "), STR(" ---")) &&
	    (str_starts(text, STR("SIG")) || str_starts(text, STR("stopped by "))))
		line->kind = LINE_SIGNAL;
	else if (take_marks(&text, STR("+++ "), STR(" +++")) &&
	    (str_starts(text, STR("exited with ")) || str_starts(text, STR("killed by ")) ||
		str_starts(text, STR("superseded by "))))
		line->kind = LINE_EXIT;
	else if (take_marks(&text, STR("[ Process PID="), STR(" mode. ]")))
		line->kind = LINE_NOTICE;
	else
		return false;
	line->rest = text;
	return true;
}

bool
strace_parse_line(struct str text, struct strace_line *line)
{
	line->tid = line->places = 0;
	line->is_in_column = false;
	line->comm.len = 0;
	line->clock = CLOCK_NONE;
	line->time = 0;
	take_thread(&text, line);
	if (!take_time(&text, line))
		return false;
	while (text.len && (*text.ptr == '(' || *text.ptr == '[') &&
	    !str_starts(text, STR("[ Process"))) {
		take_through(&text, *text.ptr == '(' ? ')' : ']');
		if (!take(&text, STR(" ")))
			return false;
	}
	line->kind = take(&text, STR("<... ")) ? LINE_RESUMED : LINE_CALL;
	if (!take_name(&text, line))
		return parse_other(text, line);
	if (line->kind == LINE_CALL ? !take(&text, STR("(")) : !take(&text, STR(" resumed>")))
		return false;
	line->rest = text;
	return true;
}

/* Takes off " <0.000012>". */
ALWAYS_INLINE int64_t
take_length(struct str *rest)
{
	if (!str_ends(*rest, STR(">")))
		return NO_LENGTH;

	const size_t usual = strlen("<0.000012>");
	size_t start = rest->len > usual && rest->ptr[rest->len - usual] == '<'
	    ? rest->len - usual + 1
	    : rest->len - 1;
	while (start && (is_digit(rest->ptr[start - 1]) || rest->ptr[start - 1] == '.'))
		start--;

	struct str number = str_after(*rest, start);
	uint64_t seconds;
	int64_t length;
	if (!str_ends((struct str){rest->ptr, start}, STR(" <")) ||
	    !take_number(&number, &seconds) || take_fraction(&number, seconds, &length) < 0 ||
	    number.len != 1)
		return NO_LENGTH;
	rest->len = start - strlen(" <");
	return length;
}

/* Takes off the words by which a call is left unfinished. */
static bool
take_pause(struct str *rest)
{
	const struct str usual = STR(" <unfinished ...>");
	size_t start = rest->len;

	if (str_ends(*rest, usual)) {
		rest->len -= usual.len;
		return true;
	}
	if (!str_ends(*rest, STR(" ...>")))
		return false;
	while (start && rest->ptr[start - 1] != '<')
		start--;

	struct str words = str_after(*rest, start);
	if (!start ||
	    !(str_starts(words, STR("detached")) || str_starts(words, STR("pid changed"))))
		return false;
	*rest = str_without((struct str){rest->ptr, start - 1}, STR(" "));
	return true;
}

/* Its index, among the first `len` bytes. 0 for none. */
static inline size_t
last_equals(const char *text, size_t len)
{
	while (len) {
		size_t start = len - MIN(len, SCAN_WIDTH);
		unsigned found =
		    scan_bits(scan_load(text + start) == '=') & ((1U << (len - start)) - 1);

		if (found)
			return start + 31 - (size_t)__builtin_clz(found);
		len = start;
	}
	return 0;
}

/* The arguments can hold any text, and the result seldom does. So this looks from the end. */
bool
strace_parse_ending(struct str rest, struct strace_ending *ending)
{
	ending->length = take_length(&rest);
	ending->kind = CALL_RETURNED;
	if (ending->length == NO_LENGTH && take_pause(&rest)) {
		*ending = (struct strace_ending){CALL_UNFINISHED, rest, STR(""), NO_LENGTH};
		return true;
	}
	for (size_t at = rest.len > 2 ? rest.len - 2 : 0; (at = last_equals(rest.ptr, at));) {
		const char *sign = rest.ptr + at;

		if (sign[1] != ' ' || sign[-1] != ' ' ||
		    !(is_digit(sign[2]) || sign[2] == '-' || sign[2] == '?'))
			continue;

		struct str arguments = str_trim_end(str_between(rest.ptr, sign));
		if (!str_ends(arguments, STR(")")))
			continue;
		arguments.len--;
		ending->result = str_after(rest, at + strlen("= "));
		if (*ending->result.ptr == '?')
			take_pause(&arguments);
		ending->arguments = arguments;
		return true;
	}
	return false;
}

struct strace_message
strace_find_message(struct str text)
{
	struct str message = str_find(text, STR("strace: Process "));
	struct str words = message;

	if (!take(&words, STR("strace: Process ")))
		return (struct strace_message){NULL};
	return (struct strace_message){message.ptr,
	    str_find(words, STR(" attached")).len ? strace_tid_in(words) : 0,
	    str_ends(words, STR(" threads"))};
}
