/*
 * The lines of perf script. A sample has a heading, in which any field may be missing:
 *
 *   COMM PID/TID [CPU] MODE TIME: PERIOD EVENT: DETAILS ADDRESS SYMBOL+OFFSET (FILE)
 *
 * With a call chain, the last three are instead on a line for each frame, from the leaf.
 */
#ifndef FORMAT_PERF_SCRIPT_LINE_H
#define FORMAT_PERF_SCRIPT_LINE_H

#include "ev/time.h"
#include "format/perf/record.h"

struct script_frame {
	uint64_t address;
	struct str symbol, file; /* each is empty if it is missing or unknown */
	bool names_file; /* known or not */
};

struct script_heading {
	struct str comm, event, details;
	uint32_t pid, tid, cpu; /* or NO_ID */
	ev_time time;
	uint64_t period;
	struct script_frame frame;
	bool has_tid, has_time, has_period, has_frame;
};

/* False if the line does not start with an address. */
MUST_USE bool script_parse_frame(struct str line, struct script_frame *frame);

/* Any line gives some heading, if only a comm. */
void script_parse_heading(struct str line, struct script_heading *heading);

#endif
