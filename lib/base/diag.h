/*
 * All that a run has to tell: its messages, its named counts, and the worst status so far.
 *
 * An error is reported once, where it is found. diag_fail() also stops the run: input then reads
 * as ended and later reports are ignored, so callers only have to unwind. A diag, and the buffers
 * that refer to it, belong to one thread at a time; diag_branch() makes another.
 */
#ifndef BASE_DIAG_H
#define BASE_DIAG_H

#include <stdbool.h>
#include <stdint.h>

#include "base/compiler.h"
#include "base/host.h"
#include "base/str.h"

/* In order of gravity. */
enum status { STATUS_OK, STATUS_PARTIAL, STATUS_ERROR };

#define DIAG_KINDS 256 /* further kinds, and longer names, are counted as "other" */
#define DIAG_NAME_SIZE 96
#define DIAG_MESSAGE_SIZE 640

struct tally {
	char name[DIAG_NAME_SIZE];
	const char *message; /* about the first one, in the diag; NULL for a plain count */
	uint64_t own, inherited;
	bool is_note; /* what it counts was read all the same */
	bool is_routine; /* see diag_skip() */
	bool is_forgotten; /* see diag_forget() */
};

/* Where in an input a reader is. */
struct position {
	const char *name; /* NULL for standard input */
	const char *unit; /* "byte" or "line"; NULL when no position applies */
	uint64_t at;
};

struct diag {
	const char *program;
	const struct host *host;
	const struct position *position; /* of the input that is open, for messages; or NULL */
	bool quiet; /* say only failures */
	bool dry_run; /* in a pass that will be repeated: record only failures */
	bool mute; /* say nothing at all */
	bool holds_lines; /* a mute one keeps them for diag_move() */
	bool has_news; /* since diag_move(): a line, or a new kind of count */
	bool lacks_position; /* its failure is the input's, but could not say where */

	enum status status;
	_Atomic bool stopped;
	char *held; /* lines, each ended by a NUL */
	size_t tally_count, messages_len, held_len;
	struct tally tallies[DIAG_KINDS];

	/* Not on the heap, and small enough that the stack need not grow to report no memory. */
	char messages[24 * DIAG_MESSAGE_SIZE];
	char failure[2 * DIAG_MESSAGE_SIZE]; /* of a mute one */
};

/* The run cannot go on. Said at once, with the input's name and position. */
COLD void diag_fail(struct diag *diag, const char *format, ...) PRINTF_LIKE(2);

/* The same, for a failure that is not the input's: "WHAT: reason", from errno. */
COLD void diag_fail_errno(struct diag *diag, const char *format, ...) PRINTF_LIKE(2);

/* The same, for something past a limit: "WHAT is over the limit of N MiB". */
COLD void diag_fail_limit(struct diag *diag, const char *what, size_t limit);

COLD void diag_fail_memory(struct diag *diag);

/* Worsens the status and says why at once, but lets the run go on. */
COLD void diag_raise(struct diag *diag, enum status status, const char *format, ...) PRINTF_LIKE(3);

enum diag_level { DIAG_DAMAGE, DIAG_WARNING, DIAG_NOTE, DIAG_ROUTINE };

/*
 * Counts more of a kind, such as "fxt.bad_records", unless `count` is 0. diag_report() gives the
 * first message of each kind with its count.
 */
COLD void diag_tally(struct diag *diag, enum diag_level level, const char *kind, uint64_t count,
    const char *format, ...) PRINTF_LIKE(5);

/* One more. Damage makes the result partial. A note is about what the result still holds all of. */
#define diag_damage(diag, kind, ...) diag_tally(diag, DIAG_DAMAGE, kind, 1, __VA_ARGS__)
#define diag_warn(diag, kind, ...) diag_tally(diag, DIAG_WARNING, kind, 1, __VA_ARGS__)
#define diag_note(diag, kind, ...) diag_tally(diag, DIAG_NOTE, kind, 1, __VA_ARGS__)

/*
 * Some more events of a kind that healthy traces lose, such as the end of a slice that began before
 * the recording. All such kinds share one message, that of the commonest.
 */
#define diag_skip(diag, kind, ...) diag_tally(diag, DIAG_ROUTINE, kind, __VA_ARGS__)

/* Drops the message of a kind, when a better one has come up. */
void diag_forget(struct diag *diag, const char *kind);

/* These count without a message, as a warning and as a note would. */
void diag_count(struct diag *diag, const char *kind, uint64_t count);
void diag_count_note(struct diag *diag, const char *kind, uint64_t count);

/* Adds what an earlier program of the pipeline counted, and has already reported. */
void diag_inherit(struct diag *diag, struct str kind, uint64_t count);

/* Says the messages held back for their counts. */
void diag_report(struct diag *diag);

/* Starts `part` for one input of several, whose failure must not stop the run. */
void diag_branch(const struct diag *diag, struct diag *part);

/* Starts `part` for a job. It records as any diag does, but says nothing. */
void diag_mute(const struct diag *diag, struct diag *part);

/* Starts `part` to stand in for the diag, on another thread. diag_move() must come last. */
void diag_defer(const struct diag *diag, struct diag *part);

/* Passes on all that `part` has counted and said since the last time, as if the diag had. */
void diag_move(struct diag *diag, struct diag *part);

/* If a job's diag has failed, the run does too, with the same message and its own position. */
void diag_take_failure(struct diag *diag, const struct diag *part);

/* Says what `part` has held back, and takes over its counts. Its status is left to the caller. */
void diag_join(struct diag *diag, struct diag *part);

/* Says one line now, with no position, unless quiet. */
void diag_say(struct diag *diag, const char *format, ...) PRINTF_LIKE(2);

/* Whether it has a message that diag_report() has yet to give. */
static inline bool
tally_is_unsaid(const struct tally *tally)
{
	return tally->message && *tally->message;
}

static inline uint64_t
tally_total(const struct tally *tally)
{
	return tally->own + MIN(tally->inherited, UINT64_MAX - tally->own);
}

#endif
