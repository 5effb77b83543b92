#include "report/info/landmarks.h"

struct landmarks
landmarks_new(struct diag *diag)
{
	return (struct landmarks){table_new(sizeof(ev_time), diag), table_new(sizeof(bool), diag),
	    table_new(sizeof(uint64_t), diag), .app = buf_new(diag), .key = buf_new(diag)};
}

void
landmarks_see_step(struct landmarks *landmarks, const struct ev *slice, bool is_of_steps)
{
	struct slice_facts facts;

	slice_facts_of(slice, &facts);

	ev_time *longest =
	    facts.step == STEP || (facts.step == STEP_IF_ON_STEPS_TRACK && is_of_steps)
	    ? table_add(&landmarks->steps, STR_OF(facts.step_number), NULL)
	    : NULL;
	if (longest)
		*longest = MAX(*longest, slice->duration);
}

/* An app's frame has a slice for each of its layers. The display's own frames have no layer. */
static void
see_frame(struct landmarks *landmarks, const struct ev *slice)
{
	struct text jank = ev_find_field(slice->fields, TEXT("Jank type"));

	if (!ev_find_field(slice->fields, TEXT(FRAME_LAYER)).ptr)
		return;
	text_keep(&landmarks->key, slice->process);
	buf_add_byte(&landmarks->key, '\t');
	text_add(&landmarks->key, slice->name);

	bool *is_janky = table_add(&landmarks->frames, buf_str(&landmarks->key), NULL);
	if (!is_janky || *is_janky || !jank.len || text_equal(jank, TEXT("None")) ||
	    text_equal(jank, TEXT("Unspecified")))
		return;

	uint64_t *count = table_add(&landmarks->janks, text_str(jank), NULL);
	*is_janky = true;
	landmarks->janky++;
	if (count)
		++*count;
}

void
landmarks_see(struct landmarks *landmarks, const struct ev *slice)
{
	if (text_equal(slice->track, TEXT(FRAME_ACTUAL_TRACK))) {
		see_frame(landmarks, slice);
	} else if (!str_starts(text_str(slice->name), STR(APP_START))) {
		landmarks_see_step(landmarks, slice, false);
	} else if (slice->duration > landmarks->start) {
		landmarks->start = slice->duration;
		text_keep(&landmarks->app, text_after(slice->name, strlen(APP_START)));
	}
}

static int
ascending(const void *a, const void *b)
{
	return (*(const ev_time *)a > *(const ev_time *)b) -
	    (*(const ev_time *)a < *(const ev_time *)b);
}

static void
tell_of_steps(const struct table *steps, struct findings *findings)
{
	struct buf lengths = buf_new(findings->diag);

	TABLE_EACH (const ev_time, length, steps)
		BUF_PUSH(&lengths, *length);
	BUF_SORT(&lengths, ev_time, ascending);
	findings->step_count = BUF_COUNT(&lengths, ev_time);
	if (!findings->step_count)
		return;

	struct buf *to = findings_add_figure(findings, "steps");
	add_count(to, findings->step_count, "step, of ", "steps; the median is ");
	add_figure(to, BUF_ITEMS(&lengths, ev_time)[(findings->step_count - 1) / 2], UNIT_TIME);
	if (findings->step_count > 1) {
		buf_add(to, STR(" and the longest "));
		add_figure(to, *BUF_LAST(&lengths, ev_time), UNIT_TIME);
	}
	buf_free(&lengths);
}

static void
tell_of_frames(const struct landmarks *landmarks, struct findings *findings)
{
	struct buf *to = findings_add_figure(findings, "frames");
	const uint64_t *commonest = NULL;

	add_count(to, landmarks->janky, "of ", "of ");
	add_count(to, table_count(&landmarks->frames), "is janky", "are janky");
	TABLE_EACH (const uint64_t, count, &landmarks->janks)
		commonest = !commonest || *count > *commonest ? count : commonest;
	if (commonest) {
		buf_add(to, STR("; "));
		add_count(to, *commonest, "for ", "for ");
		buf_add(to, table_key(&landmarks->janks, commonest));
	}
	findings->has_jank = landmarks->janky;
}

void
landmarks_finish(struct landmarks *landmarks, struct findings *findings)
{
	tell_of_steps(&landmarks->steps, findings);
	if (landmarks->start) {
		struct buf *to = findings_add_figure(findings, "app start");

		findings->has_app_start = true;
		add_figure(to, landmarks->start, UNIT_TIME);
		buf_add(to, STR(" for "));
		buf_add(to, buf_str(&landmarks->app));
	}
	if (table_count(&landmarks->frames))
		tell_of_frames(landmarks, findings);
	table_free(&landmarks->steps);
	table_free(&landmarks->frames);
	table_free(&landmarks->janks);
	BUFS_FREE(&landmarks->app, &landmarks->key);
}
