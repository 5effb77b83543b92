/* OpenTelemetry's spans as JSON. See otlp2ev(1). */
#ifndef FORMAT_OTLP_OTLP_H
#define FORMAT_OTLP_OTLP_H

#include "ev/ev.h"

format_probe otlp_probe;

/* Whether the text at hand is what Python's console exporter prints: bare spans. */
bool otlp_is_console(struct input *in);

/* Slices come once all is read, nearly in order of start. */
ev_decoder otlp_decode;

#endif
