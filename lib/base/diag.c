#include "base/diag.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/bytes.h"
#include "base/limits.h"
#include "base/number.h"
#include "base/utf8.h"

#define LONGEST_NAME 300
#define SUFFIX_SIZE 128

static void
hold_line(struct diag *diag, const char *message, const char *suffix)
{
	size_t size = strlen(message) + strlen(suffix) + 1;
	char *held = realloc(diag->held, diag->held_len + size);

	if (!held) {
		diag_fail_memory(diag);
		return;
	}
	snprintf(held + diag->held_len, size, "%s%s", message, suffix);
	diag->held = held;
	diag->held_len += size;
	diag->has_news = true;
}

/* File names and text from a trace reach a terminal here, so control bytes are spelled out. */
static void
print_line(struct diag *diag, const char *message, const char *suffix)
{
	char safe[4 * DIAG_MESSAGE_SIZE + SUFFIX_SIZE];
	char *to = safe;

	if (diag->holds_lines)
		hold_line(diag, message, suffix);
	if (diag->mute)
		return;
	for (struct str rest = str_from(message); rest.len;) {
		size_t len = utf8_printable_length(rest);

		to = len ? put_bytes(to, rest.ptr, len) : put_hex_byte(PUT(to, "\\x"), *rest.ptr);
		rest = str_after(rest, len ? len : 1);
	}
	to = put_bytes(to, suffix, strlen(suffix));
	diag->host->say(diag->program, str_between(safe, to));
}

__attribute__((format(printf, 3, 0))) static void
format_with_position(const struct diag *diag, char *message, const char *format, va_list args)
{
	struct position position = diag->position ? *diag->position : (struct position){0};
	int len = 0;

	if (position.name) {
		size_t name_len = strlen(position.name);
		size_t skipped = name_len > LONGEST_NAME ? name_len - LONGEST_NAME : 0;

		len = snprintf(message, DIAG_MESSAGE_SIZE, "%s%s: ", skipped ? "..." : "",
		    position.name + skipped);
	}
	if (position.unit)
		len += snprintf(message + len, DIAG_MESSAGE_SIZE - (size_t)len, "%s %" PRIu64 ": ",
		    position.unit, position.at);
	vsnprintf(message + len, DIAG_MESSAGE_SIZE - (size_t)len, format, args);
}

static void
stop(struct diag *diag, const char *message, const char *suffix)
{
	if (diag->stopped)
		return;
	if (diag->mute) {
		snprintf(diag->failure, sizeof diag->failure, "%s%s", message, suffix);
	} else {
		diag_report(diag);
		print_line(diag, message, suffix);
	}
	diag->has_news = true;
	diag->status = STATUS_ERROR;
	diag->stopped = true;
}

void
diag_fail(struct diag *diag, const char *format, ...)
{
	char message[DIAG_MESSAGE_SIZE];
	va_list args;

	va_start(args, format);
	format_with_position(diag, message, format, args);
	va_end(args);
	if (!diag->stopped)
		diag->lacks_position = !diag->position;
	stop(diag, message, "");
}

void
diag_fail_errno(struct diag *diag, const char *format, ...)
{
	char message[DIAG_MESSAGE_SIZE];
	char reason[SUFFIX_SIZE];
	va_list args;

	snprintf(reason, sizeof reason, ": %s", strerror(errno));
	va_start(args, format);
	vsnprintf(message, sizeof message, format, args);
	va_end(args);
	stop(diag, message, reason);
}

void
diag_fail_limit(struct diag *diag, const char *what, size_t limit)
{
	diag_fail(diag, "%s is over the limit of %zu MiB", what, limit / MIB);
}

void
diag_fail_memory(struct diag *diag)
{
	stop(diag, "out of memory", "");
}

void
diag_raise(struct diag *diag, enum status status, const char *format, ...)
{
	char message[DIAG_MESSAGE_SIZE];
	va_list args;

	if (diag->stopped || diag->dry_run)
		return;
	va_start(args, format);
	format_with_position(diag, message, format, args);
	va_end(args);
	if (!diag->quiet || status == STATUS_ERROR)
		print_line(diag, message, "");
	diag->status = MAX(diag->status, status);
}

/* NULL when nothing is being counted. */
static struct tally *
find_tally(struct diag *diag, struct str kind)
{
	if (diag->stopped || diag->dry_run)
		return NULL;
	if (kind.len >= DIAG_NAME_SIZE)
		kind = STR("other");
	for (size_t i = 0; i < diag->tally_count; i++) {
		struct tally *tally = &diag->tallies[i];

		if (tally->name[kind.len] == '\0' && str_starts(STR_OF(tally->name), kind))
			return tally;
	}
	if (diag->tally_count == DIAG_KINDS)
		return &diag->tallies[DIAG_KINDS - 1];
	if (diag->tally_count == DIAG_KINDS - 1)
		kind = STR("other");

	struct tally *tally = &diag->tallies[diag->tally_count++];
	*tally = (struct tally){0};
	diag->has_news = true;
	put_bytes(tally->name, kind.ptr, kind.len);
	return tally;
}

static void
keep_message(struct diag *diag, struct tally *tally, const char *message)
{
	if (sizeof diag->messages - diag->messages_len < DIAG_MESSAGE_SIZE)
		diag_report(diag);
	tally->message = memcpy(diag->messages + diag->messages_len, message, strlen(message) + 1);
	diag->messages_len += strlen(message) + 1;
	diag->has_news = true;
}

void
diag_tally(struct diag *diag, enum diag_level level, const char *kind, uint64_t count,
    const char *format, ...)
{
	struct tally *tally = count ? find_tally(diag, str_from(kind)) : NULL;
	char message[DIAG_MESSAGE_SIZE];
	va_list args;

	if (!tally)
		return;
	if (!tally->message) {
		va_start(args, format);
		format_with_position(diag, message, format, args);
		va_end(args);
		keep_message(diag, tally, message);
	}
	tally->own += MIN(count, UINT64_MAX - tally->own);
	tally->is_note |= level == DIAG_NOTE;
	tally->is_routine |= level == DIAG_ROUTINE;
	diag->status = MAX(diag->status, level == DIAG_DAMAGE ? STATUS_PARTIAL : STATUS_OK);
}

void
diag_forget(struct diag *diag, const char *kind)
{
	for (size_t i = 0; i < diag->tally_count; i++) {
		if (strcmp(diag->tallies[i].name, kind) == 0) {
			diag->tallies[i].message = "";
			diag->tallies[i].is_forgotten = true;
		}
	}
}

static void
add_count(struct diag *diag, const char *kind, uint64_t count, bool is_note)
{
	struct tally *tally = count ? find_tally(diag, str_from(kind)) : NULL;

	if (tally) {
		tally->own += MIN(count, UINT64_MAX - tally->own);
		tally->is_note = is_note;
	}
}

void
diag_count(struct diag *diag, const char *kind, uint64_t count)
{
	add_count(diag, kind, count, false);
}

void
diag_count_note(struct diag *diag, const char *kind, uint64_t count)
{
	add_count(diag, kind, count, true);
}

void
diag_inherit(struct diag *diag, struct str kind, uint64_t count)
{
	struct tally *tally = find_tally(diag, kind);

	if (tally)
		tally->inherited += MIN(count, UINT64_MAX - tally->inherited);
}

static void
say_tally(struct diag *diag, const struct tally *tally, uint64_t others)
{
	char suffix[SUFFIX_SIZE] = "";
	int len = 0;

	if (tally->own > 1)
		len = snprintf(suffix, sizeof suffix, " (%" PRIu64 " in all)", tally->own);
	if (others)
		snprintf(suffix + len, sizeof suffix - (size_t)len,
		    ", and %" PRIu64 " of other kinds, which -v lists", others);
	if (!diag->quiet)
		print_line(diag, tally->message, suffix);
}

void
diag_report(struct diag *diag)
{
	const struct tally *commonest = NULL;
	uint64_t routine = 0;

	struct tally *end = diag->tallies + diag->tally_count;
	for (const struct tally *tally = diag->tallies; tally < end; tally++) {
		if (!tally_is_unsaid(tally) || !tally->is_routine)
			continue;
		routine += tally->own;
		if (!commonest || tally->own > commonest->own)
			commonest = tally;
	}
	for (struct tally *tally = diag->tallies; tally < end; tally++) {
		if (tally == commonest)
			say_tally(diag, tally, routine - tally->own);
		else if (tally_is_unsaid(tally) && !tally->is_routine)
			say_tally(diag, tally, 0);
		if (tally->message)
			tally->message = ""; /* said, and never again */
	}
	diag->messages_len = 0;
}

void
diag_branch(const struct diag *diag, struct diag *part)
{
	/* The tallies are large, and each is cleared when it comes into use. */
	memset(part, 0, offsetof(struct diag, tallies));
	part->program = diag->program;
	part->host = diag->host;
	part->quiet = diag->quiet;
	part->mute = diag->mute;
}

void
diag_mute(const struct diag *diag, struct diag *part)
{
	diag_branch(diag, part);
	part->mute = true;
	part->failure[0] = '\0';
}

void
diag_defer(const struct diag *diag, struct diag *part)
{
	diag_mute(diag, part);
	part->holds_lines = true;
	part->position = diag->position;
	part->dry_run = diag->dry_run;
	part->status = diag->status;
	part->stopped = diag->stopped;
}

static void
move_tally(struct diag *diag, struct tally *from)
{
	struct tally *to = from->own || from->inherited || from->is_forgotten
	    ? find_tally(diag, str_from(from->name))
	    : NULL;

	if (!to)
		return;
	if (from->is_forgotten || (from->message && !*from->message && !to->message))
		to->message = "";
	else if (from->message && !to->message)
		keep_message(diag, to, from->message);
	to->own += MIN(from->own, UINT64_MAX - to->own);
	to->inherited += MIN(from->inherited, UINT64_MAX - to->inherited);
	to->is_note = from->is_note;
	to->is_routine |= from->is_routine;
	to->is_forgotten |= from->is_forgotten;
	from->own = from->inherited = 0;
	if (from->message)
		from->message = "";
}

void
diag_move(struct diag *diag, struct diag *part)
{
	for (size_t at = 0; at < part->held_len && !diag->stopped;
	     at += strlen(part->held + at) + 1)
		print_line(diag, part->held + at, "");
	for (size_t i = 0; i < part->tally_count; i++)
		move_tally(diag, &part->tallies[i]);
	if (!diag->stopped)
		diag->status = MAX(diag->status, part->status);
	diag_take_failure(diag, part);
	free(part->held);
	part->held = NULL;
	part->held_len = 0;
	part->messages_len = diag->stopped ? part->messages_len : 0;
	part->has_news = part->stopped;
}

void
diag_take_failure(struct diag *diag, const struct diag *part)
{
	if (part->lacks_position)
		diag_fail(diag, "%s", part->failure);
	else if (part->stopped)
		stop(diag, part->failure, "");
}

void
diag_join(struct diag *diag, struct diag *part)
{
	diag_report(part);
	for (size_t i = 0; i < part->tally_count; i++)
		diag_inherit(diag, str_from(part->tallies[i].name), tally_total(&part->tallies[i]));
}

void
diag_say(struct diag *diag, const char *format, ...)
{
	char message[DIAG_MESSAGE_SIZE];
	va_list args;

	va_start(args, format);
	vsnprintf(message, sizeof message, format, args);
	va_end(args);
	if (!diag->quiet)
		print_line(diag, message, "");
}
