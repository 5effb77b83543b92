/*
 * Threads, classes, methods and stacks as text. Each is spelled when it is first needed, and kept
 * for the next time. Results last until jfr_names_trim() or jfr_names_forget().
 */
#ifndef FORMAT_JFR_NAMES_H
#define FORMAT_JFR_NAMES_H

#include "ev/sample.h"
#include "format/jfr/values.h"

/* Spellings by key. */
struct jfr_memo {
	struct table all;
	struct slabs texts;
	size_t size;
};

struct jfr_names {
	struct jfr_constants *constants;
	bool adds_sources, adds_libraries;
	struct jfr_memo threads, classes, methods, stacks;
	struct buf text, frames;
};

struct jfr_thread {
	struct text name;
	uint64_t os_id, java_id; /* 0 for none */
	struct text track; /* empty until the caller sets it, with jfr_set_track() */
};

/* What a stack lacks. */
struct jfr_gaps {
	size_t hidden_frames;
	bool is_truncated;
};

struct jfr_names jfr_names_new(struct jfr_constants *constants, struct diag *diag);
void jfr_names_free(struct jfr_names *names);

/* For between chunks, each of which has keys of its own. */
void jfr_names_forget(struct jfr_names *names);

/* For between events: forgets what has grown large, since a stack's text is far longer than its
 * key. */
void jfr_names_trim(struct jfr_names *names);

/* NULL unless the value is the key of a thread that the chunk has. */
struct jfr_thread *jfr_thread(struct jfr_names *names, const struct jfr_value *value);
void jfr_set_track(struct jfr_names *names, struct jfr_thread *thread, struct text track);

/* Appends the name of a thread, a class or a method, or a string. False for null and all else. */
bool jfr_add_name(struct buf *to, struct jfr_names *names, const struct jfr_value *value);

/* Makes `stack` hold the frames, if there are any. */
struct jfr_gaps jfr_spell_stack(struct jfr_names *names, const struct jfr_value *value,
    bool with_sources, struct ev_stack *stack);

#endif
