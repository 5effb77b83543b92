/* Chrome trace-event JSON, in both directions. ev2json(1) and json2ev(1) list the mappings. */
#ifndef FORMAT_CHROME_CHROME_H
#define FORMAT_CHROME_CHROME_H

#include "ev/ev.h"

/* All flows are written in this category, since viewers join them by category and name too. */
#define CHROME_FLOW_CATEGORY "ev.flow"

/*
 * Metadata events of our own, which viewers ignore. Each holds for the rest of its trace. The first
 * says what "ts" counts from, and the others what a pid or a tid stands for.
 */
#define CHROME_TIME_BASE "ev.time_base"
#define CHROME_PROCESS "ev.process"
#define CHROME_TRACK "ev.track"

format_probe chrome_probe;

/* Events stream in the file's order; slices made from samples follow them. */
ev_decoder chrome_decode;

struct chrome_options {
	bool streams; /* events stay as they come; else they are sorted, paired and given lanes */
};

/* The JSON is valid whatever the status of the run. */
MUST_USE ev_encoder chrome_encoder_open;

#endif
