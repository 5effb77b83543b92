/* speedscope's JSON: a list of frames, and profiles that are either sampled or evented. */
#ifndef FORMAT_SPEEDSCOPE_SPEEDSCOPE_H
#define FORMAT_SPEEDSCOPE_SPEEDSCOPE_H

#include "ev/ev.h"

format_probe speedscope_probe;

/* Reads the input twice, since keys come in any order. Only the frames are held. */
ev_decoder speedscope_decode;

/* Its options are a struct call_options. */
MUST_USE ev_encoder speedscope_open;

#endif
