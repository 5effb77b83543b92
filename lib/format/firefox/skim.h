/* Finding the end of a JSON array or object, 64 bytes at a time and with no check of its inside. */
#ifndef FORMAT_FIREFOX_SKIM_H
#define FORMAT_FIREFOX_SKIM_H

#include "base/vector.h"
#include "json/walk.h"

/* As json_walk_skip(). */
void skim_past(struct json_walk *walk);

/* As json_frame(). */
MUST_USE bool skim_frame(struct input *in, enum vector_path path, struct str *value);

/* The length of the array or object that starts a text, which has INPUT_SLACK; or of the text. */
size_t skim_length(struct str text, enum vector_path path);

#endif
