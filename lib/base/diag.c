#include "base/diag.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/bytes.h"
#include "base/limits.h"
#include "base/number.h"
#include "base/utf8.h"

#define LONGEST_NAME 300
#define SUFFIX_SIZE 128

/* Comes before any use of the counts, the status or the messages. Returns the position, or NULL. */
static const struct position *
take_turn(const struct diag *diag)
{
	return diag->turns ? diag->turns->take(diag->turns) : diag->position;
}

/* File names and text from a trace reach a terminal here, so control bytes are spelled out. */
static void
print_line(struct diag *diag, const char *message, const char *suffix)
{
	char safe[4 * DIAG_MESSAGE_SIZE + SUFFIX_SIZE];
	char *to = safe;

	diag->has_spoken = true;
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
	const struct position *current = take_turn(diag);
	struct position position = current ? *current : (struct position){0};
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
	take_turn(diag);
	if (diag->stopped)
		return;
	diag_report(diag);
	print_line(diag, message, suffix);
	if (diag->mute)
		snprintf(diag->messages, DIAG_MESSAGE_SIZE + SUFFIX_SIZE, "%s%s", message, suffix);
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
		diag->lacks_position = !take_turn(diag);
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

	take_turn(diag);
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
	take_turn(diag);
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
	put_bytes(tally->name, kind.ptr, kind.len);
	return tally;
}

__attribute__((format(printf, 4, 0))) static struct tally *
count_loss(
    struct diag *diag, enum status status, const char *kind, const char *format, va_list args)
{
	struct tally *tally = find_tally(diag, str_from(kind));

	if (!tally)
		return NULL;
	if (!tally->message) {
		if (sizeof diag->messages - diag->messages_len < DIAG_MESSAGE_SIZE)
			diag_report(diag);

		char *message = diag->messages + diag->messages_len;
		format_with_position(diag, message, format, args);
		diag->messages_len += strlen(message) + 1;
		tally->message = message;
	}
	tally->own++;
	diag->status = MAX(diag->status, status);
	return tally;
}

void
diag_damage(struct diag *diag, const char *kind, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	count_loss(diag, STATUS_PARTIAL, kind, format, args);
	va_end(args);
}

void
diag_warn(struct diag *diag, const char *kind, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	count_loss(diag, STATUS_OK, kind, format, args);
	va_end(args);
}

void
diag_note(struct diag *diag, const char *kind, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	struct tally *tally = count_loss(diag, STATUS_OK, kind, format, args);
	va_end(args);
	if (tally)
		tally->is_note = true;
}

void
diag_skip(struct diag *diag, const char *kind, uint64_t count, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	struct tally *tally = count ? count_loss(diag, STATUS_OK, kind, format, args) : NULL;
	va_end(args);
	if (tally) {
		tally->own += count - 1;
		tally->is_routine = true;
	}
}

void
diag_forget(struct diag *diag, const char *kind)
{
	take_turn(diag);
	for (size_t i = 0; i < diag->tally_count; i++) {
		if (strcmp(diag->tallies[i].name, kind) == 0)
			diag->tallies[i].message = "";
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

	take_turn(diag);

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
	part->quiet = false;
	part->mute = true;
}

void
diag_take_failure(struct diag *diag, const struct diag *part)
{
	if (part->lacks_position)
		diag_fail(diag, "%s", part->messages);
	else if (part->stopped)
		stop(diag, part->messages, "");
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
	take_turn(diag);
	if (!diag->quiet)
		print_line(diag, message, "");
}
