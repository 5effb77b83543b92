#include "format/perf/script_line.h"

#include "base/decimal.h"
#include "base/number.h"

/* perf pads these to a width, which with the blank before them tells them from other numbers. */
enum { PERIOD_WIDTH = 11, ADDRESS_WIDTH = 17 };

struct word {
	struct str text;
	size_t width; /* with the blanks before it */
};

static struct word
first_word(struct str s)
{
	struct str text = str_trim_start(s);
	size_t len = 0;

	while (len < text.len && !is_blank(text.ptr[len]))
		len++;
	return (struct word){{text.ptr, len}, s.len - text.len + len};
}

static struct word
last_word(struct str s)
{
	size_t start = s.len;

	while (start && !is_blank(s.ptr[start - 1]))
		start--;
	return (struct word){
	    str_after(s, start), s.len - str_trim_end((struct str){s.ptr, start}).len};
}

/* Consumes a word of hex digits, which has no "0x". */
static bool
take_address(struct str *s, uint64_t *address)
{
	size_t len = str_take_number(s, 16, address);

	return len && len <= 16 && (!s->len || is_blank(*s->ptr));
}

/* Less "+0x1f". */
static struct str
without_offset(struct str s)
{
	struct str start = s;

	while (start.len && hex_value(start.ptr[start.len - 1]) >= 0)
		start.len--;
	return start.len < s.len && str_ends(start, STR("+0x")) ? str_without(start, STR("+0x"))
								: s;
}

/* The index of the bracket that the last byte closes, or 0. What is inside may have its own. */
static size_t
find_opening(struct str s)
{
	size_t depth = 0;

	if (!str_ends(s, STR(")")))
		return 0;
	for (size_t at = s.len; at-- > 1;) {
		depth += s.ptr[at] == ')';
		if (s.ptr[at] == '(' && !--depth)
			return at;
	}
	return 0;
}

/* Takes " (FILE)" off the end. */
static bool
take_file(struct str *s, struct str *file)
{
	size_t at = find_opening(*s);

	if (!at || !is_blank(s->ptr[at - 1]))
		return false;
	*file = str_between(s->ptr + at + 1, s->ptr + s->len - 1);
	s->len = at;
	return true;
}

/* As perf names a function. */
static struct str
without_parameters(struct str symbol)
{
	size_t at = find_opening(str_without(symbol, STR(" const")));

	return at && !is_blank(symbol.ptr[at - 1]) ? (struct str){symbol.ptr, at} : symbol;
}

static struct str
if_known(struct str s)
{
	s = without_offset(s);
	return str_equal(s, STR("[unknown]")) || str_equal(s, STR("unknown")) ? STR("") : s;
}

bool
script_parse_frame(struct str line, struct script_frame *frame)
{
	struct str rest = str_trim_start(line);
	struct str file = {0};

	if (!take_address(&rest, &frame->address))
		return false;
	rest = str_trim_end(rest);
	frame->names_file = take_file(&rest, &file);
	frame->file = if_known(file);
	frame->symbol = without_offset(str_trim(rest));
	if (str_starts(rest, STR("\t"))) /* as older versions of simpleperf have it */
		frame->symbol = without_parameters(frame->symbol);
	if (str_equal(frame->symbol, STR("[unknown]")))
		frame->symbol.len = 0;
	return true;
}

/* Seconds, a point, their fraction and a colon. */
static bool
parse_time(struct str word, ev_time *time)
{
	size_t whole = scan(word.ptr, word.len, find_non_digit);

	if (!whole || whole + 2 >= word.len || word.ptr[whole] != '.' || !str_ends(word, STR(":")))
		return false;

	size_t places = word.len - whole - 2;
	if (scan(word.ptr + whole + 1, places, find_non_digit) < places)
		return false;
	if (whole > 8 || places > 9)
		return parse_scaled(str_without(word, STR(":")), 12, time);

	/* perf gives 6 places or 9. */
	uint64_t ns = (uint64_t)value_of_digits(word.ptr + whole + 1, (unsigned)MIN(places, 8)) *
	    powers_of_ten[9 - MIN(places, 8)];
	ns += places == 9 ? (uint64_t)(word.ptr[word.len - 2] - '0') : 0;
	*time = (value_of_digits(word.ptr, (unsigned)whole) * 1000000000ULL + ns) * EV_NS;
	return true;
}

/* -1 is a thread that has ended. */
static bool
parse_id(struct str word, uint32_t *id)
{
	int64_t number;

	if (!parse_int(word, &number) || number < -1 || number > UINT32_MAX)
		return false;
	*id = (uint32_t)number;
	return true;
}

static bool
parse_thread(struct str word, struct script_heading *heading)
{
	const char *slash = word.len ? memchr(word.ptr, '/', word.len) : NULL;
	uint32_t pid = NO_ID;

	if ((slash && !parse_id(str_between(word.ptr, slash), &pid)) ||
	    !parse_id(slash ? str_between(slash + 1, word.ptr + word.len) : word, &heading->tid))
		return false;
	heading->pid = pid;
	return true;
}

static bool
parse_cpu(struct str word, uint32_t *cpu)
{
	return word.len > 2 && *word.ptr == '[' && str_ends(word, STR("]")) &&
	    parse_id((struct str){word.ptr + 1, word.len - 2}, cpu);
}

/* The letters of -F misc, or the date or the time of -F tod. */
static bool
is_extra(struct str word)
{
	bool is_mode = word.len;

	for (size_t i = 0; i < word.len; i++)
		is_mode &= word.ptr[i] && strchr("KUHGgMESp", word.ptr[i]);
	return is_mode || (str_digits(word).len == 4 && word.len == 10 && word.ptr[4] == '-') ||
	    (str_digits(word).len == 2 && word.len >= 8 && word.ptr[2] == ':' &&
		word.ptr[5] == ':');
}

/* What comes before the time. A comm may have any characters, so this works from the end. */
static void
parse_origin(struct str s, struct script_heading *heading)
{
	struct str whole = s = str_trim_end(s);
	struct word word = last_word(s);

	for (; is_extra(word.text); word = last_word(s))
		s.len -= word.width;
	if (parse_cpu(word.text, &heading->cpu)) {
		whole.len = s.len -= word.width;
		word = last_word(s);
	}
	heading->has_tid = parse_thread(word.text, heading);
	heading->comm =
	    str_trim(heading->has_tid ? (struct str){s.ptr, s.len - word.width} : whole);
}

/* Takes a frame off the end, where an address in its column or a file shows that there is one. */
static struct str
take_frame(struct str s, bool may_be_first, struct script_heading *heading)
{
	bool has_file = str_ends(str_trim_end(s), STR(")"));
	struct str frame = {0};
	struct str rest = s;
	uint64_t address;

	for (int index = 0; rest.len; index++) {
		struct word word = first_word(rest);
		bool is_in_column = word.width >= ADDRESS_WIDTH - (rest.ptr == s.ptr);

		if ((is_in_column ? has_file || index < 2 || !may_be_first
				  : has_file && !index && may_be_first) &&
		    take_address(&word.text, &address))
			frame = rest;
		rest = str_after(rest, word.width);
	}
	heading->has_frame = frame.len && script_parse_frame(frame, &heading->frame);
	return (struct str){s.ptr, s.len - frame.len};
}

static bool
is_event(struct str word)
{
	return word.len > 1 && str_ends(word, STR(":"));
}

/* What comes after the time. */
static void
parse_event(struct str s, struct script_heading *heading)
{
	struct word word = first_word(s);
	struct word next = first_word(str_after(s, word.width));

	heading->has_period |= (is_event(next.text) || word.width < ADDRESS_WIDTH) &&
	    parse_uint(word.text, &heading->period);
	if (heading->has_period && !is_event(word.text)) {
		s = str_after(s, word.width);
		word = next;
	}
	if (is_event(word.text)) {
		heading->event = str_without(word.text, STR(":"));
		s = str_after(s, word.width);
	}
	heading->details = str_trim(take_frame(s, true, heading));
}

/* With no time, `start` is what comes before the event, or else the whole line. */
static void
parse_untimed(struct str line, struct str start, struct script_heading *heading)
{
	struct str rest = str_after(line, start.len);

	if (!rest.len)
		start = take_frame(line, false, heading);
	start = str_trim_end(start);

	struct word word = last_word(start);
	heading->has_period = word.width >= PERIOD_WIDTH - (word.width == start.len) &&
	    parse_uint(word.text, &heading->period);
	start.len -= heading->has_period ? word.width : 0;
	parse_origin(start, heading);
	if (rest.len)
		parse_event(rest, heading);
}

void
script_parse_heading(struct str line, struct script_heading *heading)
{
	struct str before_event = line;

	*heading = (struct script_heading){.pid = NO_ID, .tid = NO_ID, .cpu = NO_ID};
	for (struct str rest = line; rest.len;) {
		struct word word = first_word(rest);
		struct str start = {line.ptr, line.len - rest.len};

		rest = str_after(rest, word.width);
		if (!is_event(word.text))
			continue;
		heading->has_time = parse_time(word.text, &heading->time);
		if (heading->has_time) {
			parse_origin(start, heading);
			parse_event(rest, heading);
			return;
		}
		if (before_event.len == line.len)
			before_event = start;
	}
	parse_untimed(line, before_event, heading);
}
