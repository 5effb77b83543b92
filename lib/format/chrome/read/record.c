#include "format/chrome/read/record.h"

#include "ev/microseconds.h"

struct chrome_record
chrome_record_new(const struct json *json, struct diag *diag)
{
	return (struct chrome_record){.reader = args_reader_new(json, diag),
	    .process = buf_new(diag),
	    .track = buf_new(diag),
	    .name = buf_new(diag)};
}

void
chrome_record_free(struct chrome_record *record)
{
	args_reader_free(&record->reader);
	BUFS_FREE(&record->process, &record->track, &record->name);
}

/* Where a key's value goes, or NULL. The commonest keys come first. */
static json_token **
slot_of(struct chrome_members *has, struct str key)
{
#define MEMBER(member) \
	if (str_equal(key, STR(#member))) \
	return &has->member

	MEMBER(ph);
	MEMBER(ts);
	MEMBER(pid);
	MEMBER(tid);
	MEMBER(dur);
	MEMBER(cat);
	MEMBER(name);
	MEMBER(args);
	MEMBER(tts);
	MEMBER(tdur);
	MEMBER(id);
	MEMBER(id2);
	MEMBER(s);
	MEMBER(bp);
	MEMBER(sf);
	MEMBER(scope);
	MEMBER(cname);
	MEMBER(bind_id);
	MEMBER(flow_in);
	MEMBER(flow_out);
	return NULL;
#undef MEMBER
}

void
chrome_record_find_members(struct chrome_record *record, json_token *root)
{
	static const struct chrome_members none;
	struct args_reader *reader = &record->reader;
	struct chrome_members *has = &record->has;

	*has = none;
	JSON_EACH (member, root) {
		json_token **slot = slot_of(has, json_bytes(reader->json, member, &reader->key));

		if (slot)
			*slot = chrome_is_null(reader, member + 1) ? NULL : member + 1;
	}

	struct str ph = has->ph ? json_bytes(reader->json, has->ph, &reader->bytes) : STR("");
	record->phase = (char)(ph.len == 1 ? *ph.ptr : '?');
}

void
chrome_record_read(struct chrome_record *record, json_token *root)
{
	struct args_reader *reader = &record->reader;
	const struct chrome_members *has = &record->has;

	chrome_record_find_members(record, root);
	if (reader->json->unplain_len)
		chrome_check_strings(reader->json, root);
	record->ev = (struct ev){.process = chrome_place(reader, has->pid, &record->process),
	    .track = chrome_place(reader, has->tid, &record->track),
	    .name = chrome_text(reader, has->name, &record->name)};
}

bool
chrome_record_time(struct chrome_record *record)
{
	struct str ts = chrome_span(&record->reader, record->has.ts);
	struct diag *diag = record->name.diag;

	if (record->has.ts && parse_microseconds(ts, &record->ev.time)) {
		record->ev.time += record->time_base;
		return ev_check_time(&record->ev, diag);
	}
	diag_damage(diag, "json.bad_times", "an event %s; skipped it",
	    record->has.ts ? "has a \"ts\" that is not a time" : "has no \"ts\"");
	return false;
}
