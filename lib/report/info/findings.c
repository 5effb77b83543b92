#include "report/info/findings.h"

#include <stdlib.h>

struct findings *
findings_open(const struct format *const *format, struct diag *diag)
{
	struct findings *findings = allocate(diag, sizeof *findings);

	if (!findings)
		return NULL;
	findings->diag = diag;
	findings->format = format;
	findings->census.span = EV_NO_WINDOW;
	findings->recorder = findings->holds = findings->figures = findings->keys = buf_new(diag);
	for (struct leaders *list = findings->lists; list < findings->lists + LEADER_LISTS;
	     list++) {
		list->name_heading = buf_new(diag);
		for (size_t i = 0; i < MOST_LEADERS; i++)
			list->at[i].name = buf_new(diag);
	}
	return findings;
}

void
findings_close(struct findings *findings)
{
	for (struct leaders *list = findings->lists; list < findings->lists + LEADER_LISTS;
	     list++) {
		buf_free(&list->name_heading);
		for (size_t i = 0; i < MOST_LEADERS; i++)
			buf_free(&list->at[i].name);
	}
	BUFS_FREE(&findings->recorder, &findings->holds, &findings->figures, &findings->keys);
	free(findings);
}

void
findings_end_file(struct findings *findings)
{
	struct ev_window *span = &findings->census.span;

	findings->longest_span = MAX(findings->longest_span, span->end - span->start);
	*span = EV_NO_WINDOW;
}

struct buf *
findings_add_figure(struct findings *findings, const char *label)
{
	buf_printf(&findings->figures, "%s%s\t", findings->figures.len ? "\n" : "", label);
	return &findings->figures;
}

/* Of equal figures, the first that was offered leads. */
struct buf *
leaders_offer(struct leaders *leaders, int128 figure, double whole)
{
	size_t place = leaders->count;

	while (place && leaders->at[place - 1].figure < figure)
		place--;
	if (place == MOST_LEADERS || figure <= 0)
		return NULL;
	leaders->count += leaders->count < MOST_LEADERS;

	struct buf spare = leaders->at[leaders->count - 1].name;
	for (size_t i = leaders->count - 1; i > place; i--)
		leaders->at[i] = leaders->at[i - 1];
	spare.len = 0;
	leaders->at[place] = (struct leader){figure, share_of(figure, whole), spare};
	return &leaders->at[place].name;
}

void
add_figure(struct buf *to, int128 value, enum unit unit)
{
	char *at = buf_room(to, NUMBER_SIZE);

	if (at)
		buf_commit(to, put_figure(at, value, unit));
}

void
add_count(struct buf *to, uint64_t count, const char *one, const char *many)
{
	char digits[NUMBER_SIZE];
	struct str number = str_between(digits, put_uint(digits, count));

	for (size_t i = 0; i < number.len; i++) {
		buf_add(to, i && (number.len - i) % 3 == 0 ? STR(",") : STR(""));
		buf_add_byte(to, number.ptr[i]);
	}
	buf_printf(to, " %s", count == 1 ? one : many);
}
