/* The end of the system's sequence: what its packets could not hold. See corrections.proto. */
#include <stdlib.h>

#include "ev/store.h"
#include "format/pftrace/corrections.pb-c.h"
#include "format/pftrace/readback.h"
#include "format/pftrace/write/system.h"
#include "store/short_time.h"

/* Of the corrections in one packet, before they are compressed. */
#define BATCH_SIZE (256 * KIB)

/* How far a field is looked for among those that were read. */
#define MOST_SEARCHED 32

struct corrector {
	struct pf_readback readback;
	struct pf_writer *writer;
	int64_t last_time; /* in the batch */
	struct buf batch;
};

/* An expected event waits as this, and then its packed texts. */
struct times {
	struct short_time start, duration;
} __attribute__((packed, may_alias));

static void
flush(struct corrector *corrector)
{
	struct codec *packer = packer_open(CODEC_ZSTD, corrector->batch.diag);

	corrector->writer->message.len = 0;
	if (packer)
		codec_pack(packer, buf_str(&corrector->batch), true, &corrector->writer->message);
	codec_close(packer);
	pf_write_packed(
	    corrector->writer, PACKET_OWN_CORRECTIONS, buf_str(&corrector->writer->message));
	corrector->batch.len = 0;
	corrector->last_time = 0;
}

static void
add(struct corrector *corrector, Pf__Correction *correction, int64_t time)
{
	SET(*correction, time_step, (uint64_t)time - (uint64_t)corrector->last_time);
	corrector->last_time = time;
	pb_add_bytes(&corrector->batch, CORRECTIONS_ENTRY,
	    pf_packed(&corrector->writer->message, &correction->base));
	if (corrector->batch.len >= BATCH_SIZE)
		flush(corrector);
}

/* The wanted fields, with only the keys of those that were read as they are. */
static struct text
shorten_fields(struct pf_writer *writer, struct text wanted, struct text read)
{
	struct ev_field field;
	size_t next = 0;

	writer->list.len = writer->key.len = 0;
	while (ev_next_field(&read, &field))
		BUF_PUSH(&writer->list, field);

	const struct ev_field *list = BUF_ITEMS(&writer->list, struct ev_field);
	while (ev_next_field(&wanted, &field)) {
		size_t end = MIN(BUF_COUNT(&writer->list, struct ev_field), next + MOST_SEARCHED);
		struct text text = ev_field_text(&field);
		size_t i = next;

		while (i < end && !text_equal(field.key, list[i].key))
			i++;
		if (i < end && text_equal(field.value, list[i].value)) {
			text.len = 1 + field.key.len;
			next = i + 1;
		}
		text_add(&writer->key, text);
	}
	return text_in(&writer->key);
}

/* False if there is no difference. */
static bool
set_differences(struct pf_writer *writer, Pf__Correction *correction, const struct ev *wanted,
    const struct ev *read)
{
	ev_time start = ev_round_ns(wanted->time) * EV_NS;
	ev_time end = ev_round_ns(ev_end_time(wanted)) * EV_NS;
	size_t count = 0;

	if (end - start != read->duration && ++count)
		SET(*correction, duration_ns, (uint64_t)((end - start) / EV_NS));
	if (start != wanted->time && ++count)
		SET(*correction, start_ps, (int32_t)(wanted->time - start));
	if (end != ev_end_time(wanted) && ++count)
		SET(*correction, end_ps, (int32_t)(ev_end_time(wanted) - end));
	if (!text_equal(wanted->process, read->process) && ++count)
		SET(*correction, process, binary_from_str(text_str(wanted->process)));
	if (!text_equal(wanted->track, read->track) && ++count)
		SET(*correction, track, binary_from_str(text_str(wanted->track)));
	if (!text_equal(wanted->name, read->name) && ++count)
		SET(*correction, name, binary_from_str(text_str(wanted->name)));
	if (!text_equal(wanted->fields, read->fields) && ++count)
		SET(*correction, fields,
		    binary_from_str(
			text_str(shorten_fields(writer, wanted->fields, read->fields))));
	return count > 0;
}

/* Either event may be NULL. */
static NOINLINE void
correct(struct corrector *corrector, const struct pf_address *address, const struct ev *wanted,
    const struct ev *read)
{
	Pf__Correction correction = PF__CORRECTION__INIT;

	if (wanted) {
		if (!set_differences(
			corrector->writer, &correction, wanted, read ? read : &(struct ev){0}) &&
		    read)
			return;
		if (!read)
			SET(correction, added_kind, wanted->kind);
	} else {
		SET(correction, is_dropped, true);
	}
	if (read) {
		struct buf *row = &corrector->writer->bytes;

		row->len = 0;
		buf_add_byte(row, address->kind);
		text_add(row, address->track);
		SET(correction, row, binary_from_str(buf_str(row)));
	}
	if (address->place)
		SET(correction, place, address->place);
	add(corrector, &correction, address->time);
}

/* What was read has whole nanoseconds. */
static inline bool
is_same(const struct ev *wanted, const struct ev *read)
{
	return wanted->time == read->time && wanted->duration == read->duration &&
	    text_equal(wanted->process, read->process) && text_equal(wanted->track, read->track) &&
	    text_equal(wanted->name, read->name) && text_equal(wanted->fields, read->fields);
}

static void
compare(struct pf_readback *readback, const struct pf_address *address, const struct ev *read,
    struct str record)
{
	const struct times *times = (const struct times *)record.ptr;
	struct ev wanted;

	if (record.len) {
		wanted.time = whole_time(times->start);
		wanted.duration = whole_time(times->duration);
		ev_unpack(str_after(record, sizeof *times), &wanted);
		if (read && is_same(&wanted, read))
			return;
	}
	correct((struct corrector *)readback, address, record.len ? &wanted : NULL, read);
}

bool
pf_corrections_open(struct pf_writer *writer)
{
	struct diag *diag = writer->out->diag;
	struct corrector *corrector = pf_readback_open(sizeof *corrector, compare, diag);

	if (!corrector)
		return false;
	corrector->writer = writer;
	corrector->batch = buf_new(diag);
	writer->readback = &corrector->readback;
	return true;
}

void
pf_corrections_expect(struct pf_writer *writer, const struct ev *ev)
{
	char *to =
	    pf_readback_add_for(writer->readback, ev, sizeof(struct times) + ev_packed_size(ev));

	if (to) {
		*(struct times *)to =
		    (struct times){shorten_time(ev->time), shorten_time(ev->duration)};
		put_packed_ev(to + sizeof(struct times), ev);
	}
}

void
pf_corrections_finish(struct pf_writer *writer, uint64_t time_shift)
{
	struct corrector *corrector = (struct corrector *)writer->readback;

	if (!corrector)
		return;
	writer->readback = NULL;
	pf_readback_finish(&corrector->readback, time_shift);
	if (writer->has_started || corrector->batch.len) {
		pb_add_number(
		    &corrector->batch, CORRECTIONS_EVENT_COUNT, corrector->readback.event_count);
		flush(corrector);
	}
	buf_free(&corrector->batch);
	free(corrector);
}
