#include "format/pftrace/read/records.h"

#include "base/limits.h"

/* Events with no site only take longer. */
#define MOST_SITES 16384
#define MOST_SITE_BYTES (2 * MIB)

/* A record with no site is this, and then the four runs of bytes. */
struct packed {
	struct pf_head head;
	uint64_t duration;
	uint32_t flows_len, message_len, name_len;
} __attribute__((packed, may_alias));

struct pf_records
pf_records_new(struct diag *diag)
{
	return (struct pf_records){pf_clocks_new(diag), table_new(sizeof(struct pf_site), diag), 0,
	    pf_chronicle_new(diag), sorter_open(SHARE_MEDIUM, diag), sorter_open(SHARE_SMALL, diag),
	    INT64_MIN, false, diag};
}

void
pf_records_free(struct pf_records *records)
{
	pf_clocks_free(&records->clocks);
	table_free(&records->sites);
	spool_free(&records->in_order.spool);
	sorter_close(records->overtaken);
	sorter_close(records->waiting);
}

struct pf_site *
pf_records_site(struct pf_records *records, const struct pf_record *record, struct buf *scratch)
{
	text_keep(scratch, record->name);
	text_add(scratch, record->fields);
	BUF_PUSH(scratch, record->head);

	struct pf_site *site = table_find(&records->sites, buf_str(scratch));
	if (site || table_count(&records->sites) == MOST_SITES ||
	    records->site_bytes + scratch->len > MOST_SITE_BYTES || records->diag->stopped ||
	    !(site = table_add(&records->sites, buf_str(scratch), NULL)))
		return site;

	const char *texts = table_key(&records->sites, site).ptr;
	records->site_bytes += scratch->len;
	records->has_slices |= record->head.kind != RECORD_VALUE;
	*site = (struct pf_site){record->head, (uint16_t)table_count(&records->sites),
	    .name = {texts, record->name.len}, {texts + record->name.len, record->fields.len}};
	return site;
}

/* One that waits starts with this. */
struct wait {
	struct pf_reading time;
	char kind;
	uint16_t site;
};

ALWAYS_INLINE char *
room_for(struct pf_records *records, struct pf_reading time, char kind, uint16_t site, size_t len)
{
	char *to;

	if (time.valid && time.clock && !pf_clocks_convert(&records->clocks, &time)) {
		to = sorter_add(records->waiting, (struct sort_key){0}, sizeof(struct wait) + len);
		return to ? put_bytes(to, &(struct wait){time, kind, site}, sizeof(struct wait))
			  : NULL;
	}
	if (!time.valid) {
		diag_warn(records->diag, "pftrace.bad_times",
		    "an event has no time, or one out of range; skipped it");
		return NULL;
	}
	if (time.ns < PF_NEVER && kind != RECORD_TASK)
		records->latest = MAX(records->latest, time.ns);
	if (time.ns >= records->in_order.added)
		return pf_chronicle_add(&records->in_order, time.ns, site, len);
	to = sorter_add(records->overtaken, (struct sort_key){.major = time.ns}, sizeof site + len);
	return to ? put_bytes(to, &site, sizeof site) : NULL;
}

char *
pf_records_room(struct pf_records *records, struct pf_clock *clock, int64_t ns, bool valid,
    uint16_t site, size_t len)
{
	return room_for(records, (struct pf_reading){clock, ns, valid}, 0, site, len);
}

void
pf_records_add(
    struct pf_records *records, const struct pf_reading *time, const struct pf_record *record)
{
	struct pf_reading copy;

	pf_reading_copy(&copy, time);

	struct packed *packed = (struct packed *)room_for(records, copy, record->head.kind, 0,
	    sizeof *packed + record->flows.len + record->message.len + record->name.len +
		record->fields.len);
	if (!packed)
		return;
	records->has_flows |= record->flows.len > 0;
	records->has_slices |= record->head.where != AT_PLACE &&
	    (record->head.kind == EV_BEGIN || record->head.kind == EV_SLICE ||
		record->head.kind == RECORD_STATE);
	packed->head = record->head;
	packed->duration = record->duration;
	packed->flows_len = (uint32_t)record->flows.len;
	packed->message_len = (uint32_t)record->message.len;
	packed->name_len = (uint32_t)record->name.len;

	char *to = put_bytes((char *)(packed + 1), record->flows.ptr, record->flows.len);
	to = put_bytes(to, record->message.ptr, record->message.len);
	put_text(put_text(to, record->name), record->fields);
}

void
pf_records_settle(struct pf_records *records)
{
	struct sort_key key;
	struct wait wait;

	for (struct str bytes; sorter_next(records->waiting, &key, &bytes);) {
		memcpy(&wait, bytes.ptr, sizeof wait);
		bytes = str_after(bytes, sizeof wait);
		if (!pf_clocks_convert(&records->clocks, &wait.time)) {
			diag_note(records->diag, "pftrace.unsynced_times",
			    "no snapshot ties an event's clock to the trace's; kept it on its own");
			pf_clocks_approximate(&wait.time);
			wait.time.clock = NULL;
		}

		char *to = room_for(records, wait.time, wait.kind, wait.site, bytes.len);
		if (to)
			put_bytes(to, bytes.ptr, bytes.len);
	}
}

bool
pf_records_next_overtaken(struct pf_records *records, struct pf_entry *entry)
{
	struct sort_key key;
	struct str bytes;

	if (!sorter_next(records->overtaken, &key, &bytes))
		return false;
	*entry =
	    (struct pf_entry){key.major, load_u16(bytes.ptr), str_after(bytes, sizeof entry->tag)};
	return true;
}

void
pf_record_unpack(struct str bytes, struct pf_record *record)
{
	const struct packed *packed = (const struct packed *)bytes.ptr;
	const char *flows = (const char *)(packed + 1);
	const char *message = flows + packed->flows_len;
	const char *name = message + packed->message_len;

	record->head = packed->head;
	record->duration = packed->duration;
	record->flows = (struct str){flows, packed->flows_len};
	record->message = (struct str){message, packed->message_len};
	record->name = (struct text){name, packed->name_len};
	record->fields = text_trusted(str_between(name + packed->name_len, bytes.ptr + bytes.len));
	record->site = NULL;
}
