#include "format/chrome/read/timed.h"

struct timed_decoder
timed_decoder_new(struct chrome_record *record, const struct ev_needs *needs, struct ev_sink *sink,
    struct diag *diag)
{
	return (struct timed_decoder){
	    event_maker_new(record, needs, diag), sink, fan_out_new(sink, diag)};
}

void
timed_decoder_free(struct timed_decoder *decoder)
{
	fan_out_finish(&decoder->flows);
	event_maker_free(&decoder->maker);
}

static void
count_skipped(struct diag *diag, char phase)
{
	if (phase == 'N' || phase == 'O' || phase == 'D')
		diag_skip(diag, "json.object_events", 1, "skipped an event about an object's life");
	else if (phase == 'v' || phase == 'V')
		diag_skip(diag, "json.memory_dumps", 1, "skipped a memory dump");
	else if (phase == 'c')
		diag_skip(diag, "json.clock_syncs", 1, "skipped a clock sync");
	else if (phase == '(' || phase == ')')
		diag_skip(diag, "json.context_events", 1, "skipped the edge of a context");
	else if (phase == 'T')
		diag_skip(diag, "json.thread_states", 1, "skipped a thread state");
	else
		diag_warn(diag, "json.unknown_phases", "skipped an event of unknown phase");
}

void
timed_decoder_put_record(struct timed_decoder *decoder)
{
	struct chrome_record *record = decoder->maker.record;
	struct diag *diag = decoder->maker.fields.diag;

	if (!(record->ev.kind = chrome_kind_of(record))) {
		count_skipped(diag, record->phase);
		return;
	}
	if (!chrome_record_time(record))
		return;
	chrome_make_event(&decoder->maker);
	if (!ev_check_time(&record->ev, diag))
		return;
	timed_decoder_put(decoder, &record->ev);
	if (chrome_make_bound_flow(&decoder->maker))
		timed_decoder_put(decoder, &record->ev);
}
