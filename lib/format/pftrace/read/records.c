#include "format/pftrace/read/records.h"

/* A record is its head, these, and the four runs of bytes. One that waits starts with its time. */
struct lengths {
	uint32_t flows, message, name;
};

struct pf_records
pf_records_new(struct diag *diag)
{
	return (struct pf_records){pf_clocks_new(diag), sorter_open(SHARE_MEDIUM, diag),
	    sorter_open(SHARE_SMALL, diag), INT64_MIN, diag};
}

void
pf_records_free(struct pf_records *records)
{
	pf_clocks_free(&records->clocks);
	sorter_close(records->timed);
	sorter_close(records->waiting);
}

static char *
add_timed(struct pf_records *records, const struct pf_reading *time, char kind, size_t size)
{
	if (!time->valid) {
		diag_warn(records->diag, "pftrace.bad_times",
		    "an event has no time, or one out of range; skipped it");
		return NULL;
	}
	if (time->ns < PF_NEVER && kind != RECORD_TASK)
		records->latest = MAX(records->latest, time->ns);
	return sorter_add(records->timed, (struct sort_key){.major = time->ns}, size);
}

void
pf_records_add(struct pf_records *records, struct pf_reading time, const struct pf_record *record)
{
	struct lengths lengths = {
	    (uint32_t)record->flows.len, (uint32_t)record->message.len, (uint32_t)record->name.len};
	size_t size = sizeof record->head + sizeof lengths + record->flows.len +
	    record->message.len + record->name.len + record->fields.len;
	char *to;

	if (!time.valid || pf_clocks_convert(&records->clocks, &time))
		to = add_timed(records, &time, record->head.kind, size);
	else if ((to = sorter_add(records->waiting, (struct sort_key){0}, sizeof time + size)))
		to = put_bytes(to, &time, sizeof time);
	if (!to)
		return;
	to = put_bytes(to, &record->head, sizeof record->head);
	to = put_bytes(to, &lengths, sizeof lengths);
	to = put_bytes(to, record->flows.ptr, record->flows.len);
	to = put_bytes(to, record->message.ptr, record->message.len);
	to = put_bytes(to, record->name.ptr, record->name.len);
	put_bytes(to, record->fields.ptr, record->fields.len);
}

void
pf_records_settle(struct pf_records *records)
{
	struct sort_key key;
	struct str bytes;
	struct pf_reading time;

	while (sorter_next(records->waiting, &key, &bytes)) {
		memcpy(&time, bytes.ptr, sizeof time);
		bytes = str_after(bytes, sizeof time);
		if (!pf_clocks_convert(&records->clocks, &time)) {
			diag_note(records->diag, "pftrace.unsynced_times",
			    "no snapshot ties an event's clock to the trace's; kept it on its own");
			pf_clocks_approximate(&time);
		}

		char *to =
		    add_timed(records, &time, bytes.ptr[offsetof(struct pf_head, kind)], bytes.len);
		if (to)
			put_bytes(to, bytes.ptr, bytes.len);
	}
}

bool
pf_records_next(struct pf_records *records, int64_t *time, struct pf_record *record)
{
	struct sort_key key;
	struct str bytes;
	struct lengths lengths;

	if (!sorter_next(records->timed, &key, &bytes))
		return false;
	*time = key.major;
	memcpy(&record->head, bytes.ptr, sizeof record->head);
	memcpy(&lengths, bytes.ptr + sizeof record->head, sizeof lengths);
	bytes = str_after(bytes, sizeof record->head + sizeof lengths);
	record->flows = (struct str){bytes.ptr, lengths.flows};
	bytes = str_after(bytes, lengths.flows);
	record->message = (struct str){bytes.ptr, lengths.message};
	bytes = str_after(bytes, lengths.message);
	record->name = (struct text){bytes.ptr, lengths.name};
	record->fields = text_trusted(str_after(bytes, lengths.name));
	return true;
}
