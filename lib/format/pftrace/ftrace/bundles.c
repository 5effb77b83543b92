/* The first pass: bundles, in file order, to runs. Only here has damage a position. */
#include "format/pftrace/ftrace/reader.h"
#include "proto/message.h"

enum {
	BUNDLE_CPU = 1,
	BUNDLE_EVENT,
	BUNDLE_LOST,
	BUNDLE_COMPACT,
	BUNDLE_CLOCK,
	BUNDLE_FTRACE_TIME,
	BUNDLE_BOOT_TIME,
	BUNDLE_ERROR,
	BUNDLE_DESCRIPTOR = 11,
};
enum { FTRACE_TIME = 1, FTRACE_TID };
enum { COMPACT_NAME = 5, COMPACT_FIELDS = 13 };

/* The columns of compact events, and for each form the field that holds each. */
enum { TIMES, TIDS, PRIORITIES, DETAILS, NAMES, COLUMNS };
static const uint8_t switch_columns[COLUMNS] = {1, 3, 4, 2, 6};
static const uint8_t waking_columns[COLUMNS] = {7, 8, 10, 9, 11};

/* The replay holds one run of each form and CPU, so they are kept short. */
#define RUN_SIZE (32 * KIB)

struct bundle {
	struct pf_ftrace *ftrace;
	uint16_t cpu;
	enum run_form form; /* of the run in hand */
	int64_t first, last; /* of its times */
	int64_t earliest; /* of the bundle's */
};

static void
report_damage(struct pf_ftrace *ftrace, const char *what)
{
	diag_damage(ftrace->diag, "pftrace.bad_ftrace", "%s; kept what could be read", what);
}

static void
end_run(struct bundle *bundle)
{
	struct pf_ftrace *ftrace = bundle->ftrace;
	uint64_t serial = ++ftrace->run_count;
	struct run_head head = {
	    bundle->form == RUN_LOSS ? 0 : serial, {bundle->cpu, (uint16_t)bundle->form}};

	pf_merge_add(&ftrace->runs, head, buf_str(&ftrace->run));
	bundle->earliest = MIN(bundle->earliest, bundle->first);
	ftrace->run.len = 0;
}

/* Room for an entry, which buf_commit() then adds to the run; or NULL. */
static inline char *
start_entry(struct bundle *bundle, enum run_form form, uint64_t timestamp, size_t size)
{
	struct buf *run = &bundle->ftrace->run;
	int64_t time = (int64_t)timestamp;

	if (time < 0) {
		report_damage(bundle->ftrace, "an ftrace event has no time, or one out of range");
		return NULL;
	}
	if (run->len && (form != bundle->form || time < bundle->last || run->len > RUN_SIZE))
		end_run(bundle);
	if (!run->len)
		bundle->first = time;
	bundle->form = form;
	bundle->last = time;
	return buf_room(run, size);
}

/* The kernel's functions are interned, if the trace was recorded with their names. */
static struct str
symbol_of(const struct pf_event_type *type, struct str message, const struct pf_sequence *sequence)
{
	uint64_t iid = type->symbol_field ? pb_number(message, type->symbol_field) : 0;

	return iid && pf_sequence_slot(sequence, INTERNED_KERNEL_SYMBOL, iid)
	    ? text_str(pf_sequence_text(sequence, INTERNED_KERNEL_SYMBOL, iid))
	    : STR("");
}

static void
read_event(struct bundle *bundle, struct str bytes, const struct pf_sequence *sequence)
{
	uint64_t time = UINT64_MAX, tid = 0;
	struct wire_field field, message = {0}; /* whose number tells the event's type */

	while (wire_next(&bytes, &field)) {
		if (wire_type(&field) == WIRE_BYTES)
			message = field;
		else if (wire_number(&field) == FTRACE_TIME)
			time = field.value;
		else if (wire_number(&field) == FTRACE_TID)
			tid = field.value;
	}
	if (bytes.len || !message.tag || !pb_is_message(message.bytes)) {
		report_damage(bundle->ftrace, "an ftrace event is damaged");
		return;
	}

	struct pf_event_type *type = pf_event_type(bundle->ftrace, wire_number(&message));
	if (!type)
		return;
	if (type->is_described && !type->kind && !bundle->ftrace->keeps_all) {
		type->skipped++;
		return;
	}

	struct str symbol = symbol_of(type, message.bytes, sequence);
	struct event_entry *entry = (struct event_entry *)start_entry(
	    bundle, RUN_EVENTS, time, sizeof *entry + message.bytes.len + symbol.len);
	if (!entry)
		return;
	*entry = (struct event_entry){(int64_t)time, (uint32_t)tid, wire_number(&message),
	    (uint32_t)message.bytes.len, (uint32_t)symbol.len};

	char *to = put_padded((char *)(entry + 1), message.bytes.ptr, message.bytes.len);
	buf_commit(&bundle->ftrace->run, put_bytes(to, symbol.ptr, symbol.len));
}

/* Times are given as the step from the one before. */
static void
read_columns(
    struct bundle *bundle, enum run_form form, const struct str *fields, const uint8_t *numbers)
{
	const struct buf *names = &bundle->ftrace->bundle_names;
	struct str times = fields[numbers[TIMES]], tids = fields[numbers[TIDS]];
	struct str priorities = fields[numbers[PRIORITIES]], details = fields[numbers[DETAILS]];
	struct str indexes = fields[numbers[NAMES]];
	uint64_t time = 0, step, tid, priority, detail, name;
	bool is_whole = true;

	while (wire_varint(&times, &step)) {
		if (!wire_varint(&tids, &tid) || !wire_varint(&priorities, &priority) ||
		    !wire_varint(&details, &detail) || !wire_varint(&indexes, &name)) {
			is_whole = false;
			break;
		}
		time += step;
		is_whole &= name < BUF_COUNT(names, uint32_t);

		struct compact_entry *entry =
		    (struct compact_entry *)start_entry(bundle, form, time, sizeof *entry);
		if (!entry)
			continue;
		*entry = (struct compact_entry){(int64_t)time, (uint32_t)tid,
		    name < BUF_COUNT(names, uint32_t) ? BUF_ITEMS(names, uint32_t)[name] : 0,
		    (int16_t)priority, (uint16_t)detail};
		bundle->ftrace->run.len += sizeof *entry;
	}
	if (!is_whole || times.len || tids.len || priorities.len || details.len || indexes.len)
		report_damage(
		    bundle->ftrace, "the columns of compact scheduling events do not agree");
}

static void
read_compact(struct bundle *bundle, struct str rest)
{
	struct pf_ftrace *ftrace = bundle->ftrace;
	struct str fields[COMPACT_FIELDS] = {{0}};
	struct wire_field field;
	bool is_sound = true;

	ftrace->bundle_names.len = 0;
	while (wire_next(&rest, &field)) {
		if (wire_number(&field) == COMPACT_NAME) {
			uint32_t name = interner_add(
			    &ftrace->names, text_str(text_of(&ftrace->scratch, field.bytes)));

			BUF_PUSH(&ftrace->bundle_names, name);
		} else if (wire_number(&field) < COMPACT_FIELDS) {
			is_sound &=
			    wire_type(&field) == WIRE_BYTES && !fields[wire_number(&field)].len;
			fields[wire_number(&field)] = field.bytes;
		}
	}
	if (rest.len || !is_sound)
		report_damage(ftrace, "compact scheduling events are damaged");
	read_columns(bundle, RUN_SWITCHES, fields, switch_columns);
	read_columns(bundle, RUN_WAKINGS, fields, waking_columns);
}

static void
add_clock_pair(struct pf_ftrace *ftrace, uint64_t own, uint64_t boot)
{
	struct clock_pair pair = {(int64_t)own, (int64_t)boot};
	struct buf *pairs = &ftrace->clock_pairs;

	if (pair.ftrace > 0 && pair.boot > 0 &&
	    (!pairs->len || BUF_LAST(pairs, struct clock_pair)->ftrace < pair.ftrace))
		BUF_PUSH(pairs, pair);
}

static void
add_loss(struct bundle *bundle, int64_t time)
{
	struct compact_entry entry = {time};
	char *to = start_entry(bundle, RUN_LOSS, (uint64_t)time, sizeof entry);

	if (to) {
		buf_commit(&bundle->ftrace->run, put_bytes(to, &entry, sizeof entry));
		end_run(bundle);
	}
}

/* A loss is marked at the first event after it. */
static void
end_bundle(struct bundle *bundle, bool follows_loss)
{
	struct pf_ftrace *ftrace = bundle->ftrace;
	bool *is_waiting = BUF_SLOT(&ftrace->losses, bool, bundle->cpu);

	if (ftrace->run.len)
		end_run(bundle);
	ftrace->earliest = MIN(ftrace->earliest, bundle->earliest);
	ftrace->saw_loss |= follows_loss;
	if (!is_waiting)
		return;
	*is_waiting |= follows_loss;
	if (*is_waiting && bundle->earliest != INT64_MAX) {
		*is_waiting = false;
		add_loss(bundle, bundle->earliest);
	}
}

void
pf_ftrace_read(struct pf_ftrace *ftrace, struct str bytes, struct pf_origin origin,
    const struct pf_sequence *sequence)
{
	(void)origin;

	uint64_t numbers[BUNDLE_ERROR] = {0};
	struct str rest = bytes, compact = {0};
	struct wire_field field;

	while (wire_next(&rest, &field)) {
		if (wire_type(&field) != WIRE_BYTES && wire_number(&field) < BUNDLE_ERROR)
			numbers[wire_number(&field)] = field.value;
		else if (wire_number(&field) == BUNDLE_COMPACT)
			compact = field.bytes;
		else if (wire_number(&field) == BUNDLE_ERROR)
			numbers[BUNDLE_LOST] = true;
		else if (wire_number(&field) == BUNDLE_DESCRIPTOR)
			pf_event_types_describe(ftrace, field.bytes);
	}
	if (rest.len)
		report_damage(ftrace, "a bundle of ftrace events is damaged");
	if (numbers[BUNDLE_CPU] >= MOST_CPUS) {
		diag_damage(ftrace->diag, "pftrace.bad_ftrace",
		    "a CPU's number is over the limit of %d; skipped its events", MOST_CPUS - 1);
		return;
	}
	ftrace->clock = numbers[BUNDLE_CLOCK] ? numbers[BUNDLE_CLOCK] : ftrace->clock;
	add_clock_pair(ftrace, numbers[BUNDLE_FTRACE_TIME], numbers[BUNDLE_BOOT_TIME]);

	struct bundle bundle = {ftrace, (uint16_t)numbers[BUNDLE_CPU], .earliest = INT64_MAX};
	read_compact(&bundle, compact);
	while (wire_next(&bytes, &field)) {
		if (field.tag == WIRE_TAG(BUNDLE_EVENT, WIRE_BYTES))
			read_event(&bundle, field.bytes, sequence);
	}
	end_bundle(&bundle, numbers[BUNDLE_LOST] != 0);
}
