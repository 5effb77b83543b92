/*
 * Viewers hold "ts" in a double, and Perfetto drops an event where it is negative. So a trace with
 * times that they would blur or drop is counted from a base, which the file records.
 */
#include "ev/microseconds.h"
#include "format/chrome/chrome.h"
#include "format/chrome/write/encoder.h"

#define DAY (86400 * EV_SECOND)
#define TIME_KEY ",\"ts\":"

/* Less than a pipe holds, so that it does not matter how the input arrives. */
#define MOST_REWRITTEN (64 * KIB)

/* Events come in any order, so the base lies this much, and up to a day more, before the first. */
#define ROOM (20 * DAY)

static void
write_base(struct encoder *encoder, struct ids ids, ev_time base)
{
	encoder->base = base;
	encoder->guessed_seconds = (int64_t)(base / EV_SECOND);
	chrome_spell_metadata(&encoder->speller, ids);
	buf_printf(encoder->to, ",\"name\":\"" CHROME_TIME_BASE "\",\"args\":{\"seconds\":%lld}}\n",
	    (long long)(base / EV_SECOND));
}

static void
choose_base(struct encoder *encoder, struct ids ids, ev_time first)
{
	encoder->chosen_base = (first / DAY - (first < 0)) * DAY - ROOM;
	write_base(encoder, ids, encoder->chosen_base);
}

/* An event from long before the chosen base is on another clock, and must not be dropped. */
static void
use_base_for(struct encoder *encoder, struct ids ids, ev_time time)
{
	ev_time base = time >= 0 && time < encoder->chosen_base ? 0 : encoder->chosen_base;
	struct diag *diag = encoder->out->diag;

	if (base != encoder->base)
		write_base(encoder, ids, base);
	if (!encoder->chosen_base && chrome_needs_base(time) && !encoder->is_sorted)
		diag_warn(diag, "json.late_bases",
		    "viewers %s this time, and it comes too late to count from a base; "
		    "-l looks at all times first",
		    time < 0 ? "drop" : "blur");
	else if (base != encoder->chosen_base || chrome_needs_base(time - base))
		diag_warn(diag, "json.huge_times",
		    "viewers blur, misplace or drop an event that is weeks away from the first; "
		    "ev2pftrace has no such limit");
}

/* A line has its phase, pid and tid, and then either its time or its name. */
static void
add_shifted_line(struct encoder *encoder, struct ids ids, struct str line)
{
	struct str rest = str_after(line, strlen(",{"));
	char digits[NUMBER_SIZE];
	ev_time time;

	for (int i = 0; i < 3; i++)
		rest = str_after(rest, 1 + strcspn(rest.ptr + 1, ","));

	struct str number = str_after(rest, strlen(TIME_KEY));
	number.len = strcspn(number.ptr, ",");
	if (str_starts(rest, STR(TIME_KEY)) && parse_microseconds(number, &time)) {
		use_base_for(encoder, ids, time);
		buf_add(encoder->to, str_between(line.ptr, number.ptr));
		buf_add(encoder->to,
		    str_between(digits, put_microseconds(digits, time - encoder->base)));
		line = str_after(rest, strlen(TIME_KEY) + number.len);
	}
	buf_add(encoder->to, line);
}

/* Puts a base in front of the events so far, which are all still in the output's buffer. */
static void
start_again(struct encoder *encoder, struct ids ids, ev_time time)
{
	size_t start = (size_t)(encoder->first_timed - encoder->out->flushed);
	struct buf *written = &encoder->scratch;

	encoder->speller.started = encoder->to->data[start] == ',';
	text_keep(written, encoder->speller.started ? TEXT("") : TEXT(","));
	buf_add(written, str_after(buf_str(encoder->to), start));
	if (written->diag->stopped)
		return;
	encoder->to->len = start;
	choose_base(encoder, ids, time);
	for (struct str rest = buf_str(written); rest.len;) {
		size_t len = strcspn(rest.ptr, "\n") + 1;

		add_shifted_line(encoder, ids, (struct str){rest.ptr, len});
		rest = str_after(rest, len);
	}
}

static bool
can_start_again(const struct encoder *encoder)
{
	const struct output *out = encoder->out;

	return !encoder->chosen_base && !encoder->is_sorted && !out->diag->stopped &&
	    encoder->first_timed >= out->flushed &&
	    output_size(out) - encoder->first_timed < MOST_REWRITTEN;
}

void
chrome_fit_time(struct encoder *encoder, struct ids ids, ev_time time)
{
	if (!encoder->first_timed) {
		if (chrome_needs_base(time) || (encoder->will_need_base && time > ROOM + DAY))
			choose_base(encoder, ids, time);
		encoder->first_timed = output_size(encoder->out);
	} else if (chrome_needs_base(time) && can_start_again(encoder)) {
		start_again(encoder, ids, time);
	}
	use_base_for(encoder, ids, time);
	encoder->safe_span = encoder->base == encoder->chosen_base ? FIRST_BLURRED_TIME : 0;
}
