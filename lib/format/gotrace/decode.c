#include <inttypes.h>

#include "ev/fields.h"
#include "ev/reader_options.h"
#include "format/gotrace/gotrace.h"
#include "format/gotrace/merge.h"

/* "go 1.26 trace", and zeros. The number is that of the last release that changed the format. */
#define HEADER_SIZE 16
#define BEFORE_VERSION STR("go 1.")
#define AFTER_VERSION STR(" trace\0")

/* 0 if the input has no such header. */
static unsigned
version_of(struct input *in)
{
	size_t at = BEFORE_VERSION.len;
	unsigned version = 0;

	if (!probe_has(in, 0, BEFORE_VERSION))
		return 0;
	for (; at + AFTER_VERSION.len < HEADER_SIZE && is_one_of(probe_byte(in, at), "0123456789");
	     at++)
		version = 10 * version + (unsigned)(probe_byte(in, at) - '0');
	return probe_has(in, at, AFTER_VERSION) ? version : 0;
}

enum evidence
gotrace_probe(struct input *in)
{
	return version_of(in) ? EVIDENCE_STRONG : EVIDENCE_NONE;
}

/* Returns the version, or 0 with the run failed. */
static unsigned
read_header(struct input *in)
{
	unsigned version = version_of(in);

	if (!version)
		diag_fail(in->diag, "this is not a Go execution trace");
	else if (version < GO_OLDEST_VERSION)
		diag_fail(in->diag,
		    "this is a Go execution trace in the format of Go 1.%u; record it again with "
		    "Go "
		    "1.%d or later, or make a profile of it with go tool trace -pprof=sync",
		    version, GO_OLDEST_VERSION);
	else if (version > GO_NEWEST_VERSION)
		diag_fail(in->diag,
		    "this is a Go execution trace in the format of Go 1.%u, and the newest that is "
		    "read "
		    "is that of Go 1.%d; look for a newer evtools",
		    version, GO_NEWEST_VERSION);
	else if (!input_skip(in, HEADER_SIZE) || !input_need(in, 1))
		diag_fail(in->diag,
		    "this Go execution trace has only a header; its program must call trace.Stop "
		    "before it exits");
	return in->diag->stopped ? 0 : version;
}

static void
put_clock(struct go_runtime *runtime, int64_t epoch)
{
	struct ev fact = ev_new(EV_FACT, TEXT(""), TEXT(""), TEXT("clock"));

	runtime->fields.len = 0;
	ev_add_int(&runtime->fields, TEXT("epoch"), epoch);
	fact.fields = text_in(&runtime->fields);
	ev_put(runtime->sink, &fact);
}

static void
play(struct go_generation *generation, struct go_runtime *runtime)
{
	if (runtime->generation && generation->number != runtime->generation + 1) {
		go_report_gap(runtime);
		go_runtime_forget(runtime);
	}
	if (!runtime->generation)
		runtime->start = runtime->now =
		    MAX(runtime->now, go_time(generation, generation->first_ticks));
	runtime->generation = generation->number;
	if (!generation->tables.is_whole)
		go_expect_gaps(runtime);
	go_merge(generation, runtime);
	if (runtime->has_gaps)
		go_runtime_forget(runtime);
}

void
gotrace_decode(struct input *in, const void *options, struct ev_sink *sink)
{
	unsigned version = read_header(in);

	if (!version)
		return;

	struct go_generation generation = go_generation_new(in, version);
	struct go_runtime *runtime = go_runtime_open(&generation.tables,
	    EV_OPTIONS(struct reader_options, options)->keeps_all, sink, in->diag);
	for (bool is_first = true; runtime && go_generation_read(&generation); is_first = false) {
		if (is_first && generation.has_epoch)
			put_clock(runtime, generation.epoch);
		play(&generation, runtime);
	}
	input_nowhere(in);
	if (runtime)
		go_runtime_close(runtime);
	go_generation_free(&generation);
}
